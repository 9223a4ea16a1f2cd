import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageSequence

from dfm_lab.errors import ImageError
from dfm_lab.images.animation import morph_gif
from dfm_lab.images.pictures import read_picture

UPRIGHT = np.full((64, 64, 3), 255, np.uint8)
UPRIGHT[:32, :16] = 60


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return io.BytesIO(file.getvalue())


def sideways(side):
    exif = Image.Exif()
    exif[0x0112] = 6
    wide = np.pad(UPRIGHT, ((8, 8), (0, 0), (0, 0)))
    return saved(
        Image.fromarray(wide).resize((side, side * 5 // 4), 0).rotate(90, expand=True), "JPEG", exif=exif
    )


def transparent():
    return saved(
        Image.fromarray(np.dstack([UPRIGHT * (UPRIGHT < 255), 255 * (UPRIGHT[..., 0] < 255)]).astype("u1"))
    )


@pytest.mark.parametrize(
    "source",
    [
        lambda: sideways(64),
        lambda: sideways(3200),
        transparent,
        lambda: saved(Image.fromarray(UPRIGHT).convert("L")),
        lambda: saved(Image.fromarray(UPRIGHT[..., 0].astype(np.uint16) * 257)),
        lambda: saved(Image.fromarray(UPRIGHT).convert("CMYK"), "JPEG"),
        lambda: saved(Image.fromarray(UPRIGHT).quantize(), "GIF"),
        lambda: saved(Image.fromarray(UPRIGHT), "WEBP"),
        lambda: UPRIGHT[..., 0],
    ],
)
def test_a_picture_reads_the_same_however_it_was_saved(source):
    assert np.abs(read_picture(source(), 64) - UPRIGHT.astype(int)).mean() < 3


def test_a_crop_keeps_the_middle():
    assert (read_picture(UPRIGHT, 8, crop=0.3) == 255).all()


def test_what_is_no_whole_picture_is_named(tmp_path):
    whole = saved(Image.effect_noise((64, 64), 50), "JPEG").getvalue()
    for name, content, cause in [("a.jpg", b"text", "not a picture"), ("b.jpg", whole[:900], "truncated")]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(ImageError, match=f"{name}.*{cause}"):
            read_picture(tmp_path / name, 8)
    with pytest.raises(ImageError, match=r"gone\.png: No such file"):
        read_picture(tmp_path / "gone.png", 8)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [9000, 12_000, 1_000_000])
def test_a_picture_that_claims_too_many_pixels_is_refused_by_its_header(side):
    content = bytearray(saved(Image.fromarray(UPRIGHT)).getvalue())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(ImageError, match=r"80,000,000"):
        read_picture(io.BytesIO(content), 8)


def test_a_gif_runs_from_the_first_frame_to_the_last_in_each_column():
    rising = np.stack([np.full((8, 8, 3), level, np.uint8) for level in (0, 100, 200)])
    gif = Image.open(io.BytesIO(morph_gif({"dfm": rising, "fm": rising[::-1]})))
    levels = np.array(
        [np.array(frame.convert("L"))[100, [100, 400]] for frame in ImageSequence.Iterator(gif)], int
    )
    assert np.abs(levels[[0, -1]] - [[0, 200], [200, 0]]).max() <= 2
    assert (np.diff(levels[:, 0]) > 0).all()
