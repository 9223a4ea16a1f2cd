"""Reading pictures as people bring them, and writing sheets of them."""

import io
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from dfm_lab import limits
from dfm_lab.errors import ImageError, LabError

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".avif", ".bmp", ".gif", ".tif", ".tiff")
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "BMP", "GIF", "TIFF")

Source = str | PathLike[str] | IO[bytes] | np.ndarray | Image.Image


def pictures_in(folder: Path) -> list[Path]:
    """All the picture files under a folder, but for hidden ones such as macOS's “._” companions."""
    return sorted(
        place / name
        for place in (folder, *sub_folders(folder, deep=True))
        for name in (entry.name for entry in place.iterdir())
        if name.lower().endswith(SUFFIXES) and not name.startswith(".")
    )


def sub_folders(folder: Path, deep: bool = False) -> list[Path]:
    inside = sorted(path for path in folder.glob("*/") if not path.name.startswith((".", "__MACOSX")))
    return [path for one in inside for path in (one, *(sub_folders(one, True) if deep else ()))]


def read_picture(source: Source, side: int, crop: float = 1.0) -> np.ndarray:
    """Upright, in colour, on white where it is transparent, and cut to its central square.

    crop: the share of that square's side to keep.
    """
    name = Path(source).name if isinstance(source, str | PathLike) else "the picture"
    try:
        if isinstance(source, np.ndarray):
            return _square(Image.fromarray(source), side, crop)
        if isinstance(source, Image.Image):
            return _square(source, side, crop)
        with Image.open(source, formats=FORMATS) as image:
            image.draft("RGB", (round(2 * side / crop),) * 2)
            limits.PIXELS.check(image.width * image.height)
            return _square(image, side, crop)
    except Image.UnidentifiedImageError:
        raise ImageError(f"Cannot read {name}: it is not a picture in {', '.join(FORMATS)} format.") from None
    except Image.DecompressionBombError:
        raise ImageError(
            f"Cannot read {name}: it has over {limits.PIXELS.most:,} pixels, the limit."
        ) from None
    except LabError as error:
        raise ImageError(f"Cannot read {name}. {error}") from None
    except Exception as error:  # Pillow's decoders report damage with errors of every type.
        raise ImageError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None


def shorter_side(path: Path) -> int:
    """From the file's header; 0 if it has none."""
    with suppress(Exception), Image.open(path, formats=FORMATS) as image:
        return min(image.size)
    return 0


def _square(image: Image.Image, side: int, crop: float) -> np.ndarray:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode == "F":
        raise ValueError("its values are not whole numbers from 0 to 255")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    square = ImageOps.fit(image.convert("RGB"), (side, side), Image.Resampling.LANCZOS, (1 - crop) / 2)
    return np.array(square)


def sheet(rows: np.ndarray | Sequence[np.ndarray]) -> np.ndarray:
    """Rows of pictures as one picture."""
    return np.vstack([np.hstack(list(row)) for row in rows])


def encoded(picture: np.ndarray, suffix: str = ".png") -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, Image.registered_extensions()[suffix.lower()], quality=95)
    return file.getvalue()
