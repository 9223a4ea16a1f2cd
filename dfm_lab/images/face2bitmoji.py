"""The Face2Bitmoji data: its terms, and downloading it."""

import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from dfm_lab import limits
from dfm_lab.cache import DownloadError, cache_folder, transfer
from dfm_lab.errors import ImageError
from dfm_lab.files import saving

URL = "https://github.com/mosix11/Face2Bitmoji/archive/697e9c33c2830f8b568c59b7a676bb2fd383d830.zip"
BYTES = 280_000_000
TERMS = (
    "Face2Bitmoji (github.com/mosix11/Face2Bitmoji) has 12,017 faces from CelebAMask-HQ and 4,084 Bitmoji. "
    "They are for non-commercial research only. Do not redistribute the pictures, or models trained on them."
)
WANTED = re.compile(r".*/celeba2bitmoji/(train[AB]/\d+\.jpg|(?:celeba|bitmoji)_genders\.npy)")
PARTS = {"trainA", "trainB", "celeba_genders.npy", "bitmoji_genders.npy"}


def folder() -> Path:
    return cache_folder() / "face2bitmoji"


def fetch(progress: Callable[[float], object]) -> Path:
    """The folder with the pictures, downloaded first if need be. It appears only once it is whole.

    GitHub does not promise the same bytes for an archive, so the address pins the commit and no hash is kept.
    """
    if folder().is_dir():
        return folder()
    url = os.environ.get("DFM_LAB_FACES_URL") or URL
    with saving(folder()):
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            archive, draft = Path(scratch, "archive.zip"), Path(scratch, "draft")
            try:
                transfer(url, archive, BYTES, progress)
                _unpack(archive, draft)
            except DownloadError as error:
                raise ImageError(
                    f"Cannot download Face2Bitmoji: {error}. "
                    f"Get {url} some other way, or clone the repository, and name its folder as the data."
                ) from None
            # Another process of the same launch may have been quicker.
            return folder() if folder().is_dir() else draft.rename(folder())


def _unpack(archive: Path, draft: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as packed:
            wanted = {found[1]: one for one in packed.infolist() if (found := WANTED.fullmatch(one.filename))}
            if missing := PARTS - {path.split("/")[0] for path in wanted}:
                raise DownloadError(f"the archive has no {', '.join(sorted(missing))}")
            if (size := sum(one.file_size for one in wanted.values()) / 1e6) > limits.FILE.most:
                raise DownloadError(f"it unpacks to {size:,.0f} MB, and the limit is {limits.FILE.most:,}")
            for path, member in wanted.items():
                (draft / path).parent.mkdir(parents=True, exist_ok=True)
                (draft / path).write_bytes(packed.read(member))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise DownloadError("what arrived is cut short or is not a zip archive") from None
