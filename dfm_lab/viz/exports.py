"""A comparison as a picture or a film."""

import io
import tempfile
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg

from dfm_lab.scenes.scene import Scene
from dfm_lab.viz.plates import Plate, Styling
from dfm_lab.viz.sheet import RC, Sheet

REST_BEFORE, TRAVEL, REST_AFTER = 0.3, 3.6, 1.1
"""Seconds, as the page plays."""
PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none:diff_mode=rectangle"
FILMS: dict[str, tuple[int, dict[str, Any]]] = {
    ".mp4": (
        160,
        {"fps": 30, "quality": 7, "output_params": ["-preset", "veryfast", "-movflags", "faststart"]},
    ),
    ".gif": (100, {"fps": 20, "codec": "gif", "pix_fmt_out": "pal8", "output_params": ["-lavfi", PALETTE]}),
}
"""Each kind's dots per inch, and its options for ffmpeg."""


def still(scene: Scene, plates: Sequence[Plate], styling: Styling, suffix: str) -> bytes:
    file = io.BytesIO()
    with matplotlib.rc_context(RC):
        sheet = Sheet(scene, plates, styling, dpi=200)
        sheet.move(styling.t)
        sheet.figure.savefig(file, format=suffix[1:])
    return file.getvalue()


def film(
    scene: Scene, plates: Sequence[Plate], styling: Styling, suffix: str
) -> Generator[float, None, bytes]:
    """Yield the progress after each frame, and return the file."""
    dpi, options = FILMS[suffix]
    with matplotlib.rc_context(RC):
        sheet = Sheet(scene, plates, styling, dpi)
        canvas = FigureCanvasAgg(sheet.figure)
        for artist in sheet.moving:
            artist.set_animated(True)
        canvas.draw()
    scenery = canvas.copy_from_bbox(sheet.figure.bbox)
    seconds = np.arange(0, REST_BEFORE + TRAVEL + REST_AFTER, 1 / options["fps"])
    times = ((seconds - REST_BEFORE) / TRAVEL).clip(0, 1)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"film{suffix}")
        size = canvas.get_width_height()
        writer = imageio_ffmpeg.write_frames(str(file), size, "rgba", macro_block_size=2, **options)
        with closing(writer):
            writer.send(None)
            for frame, t in enumerate(times):
                if not frame or t != times[frame - 1]:
                    sheet.move(t)
                    canvas.restore_region(scenery)
                    for artist in sheet.moving:
                        sheet.figure.draw_artist(artist)
                writer.send(canvas.buffer_rgba())
                yield frame / len(times)
        return file.read_bytes()
