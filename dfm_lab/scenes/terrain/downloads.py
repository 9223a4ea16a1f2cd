"""The two real surveys of Mt. Rainier: downloading, checking and caching them."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from dfm_lab.cache import DownloadError, cache_folder, transfer
from dfm_lab.errors import SceneError
from dfm_lab.files import saving, write_atomically

Stamp = tuple[Path, int, int]
"""A file, with its length and the time of its last change."""


@dataclass(frozen=True)
class Download:
    """A copy is accepted by its `sha256` or, where none is known for sure, by its ground points."""

    title: str
    file: str
    size: int
    url: str
    credit: str
    sha256: str | None = None
    ground_points: int | None = None

    @property
    def path(self) -> Path:
        return cache_folder() / self.file

    def is_cached(self) -> bool:
        return self.path.is_file() and _is_whole(self, stamp(self.path))

    def accepts(self, path: Path) -> bool:
        if self.sha256:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        from dfm_lab.scenes.terrain.formats import UNCLASSIFIED, read_las

        try:
            survey = read_las(path)
        except SceneError:
            return False
        return survey.sample.seen == self.ground_points and UNCLASSIFIED not in survey.notes


def stamp(path: Path) -> Stamp:
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns


@lru_cache(8)
def _is_whole(download: Download, copy: Stamp) -> bool:
    """A process checks a cached file once, and again only if it changes."""
    return download.accepts(copy[0])


DOWNLOADS = {
    "rainier": Download(
        title="Mt. Rainier LiDAR",
        file="rainier2-thin.las",
        size=1_878_303,
        url="https://rtqichen.com/data/rainier2-thin.las",
        credit="Data: Legg & Anderson (2013), OpenTopography OT.052013.26910.1.",
        ground_points=34_183,
    ),
    "rainier-summit": Download(
        title="Mt. Rainier (USGS map)",
        file="rainier-usgs-30m.tif",
        size=2_920_982,
        url="https://raw.githubusercontent.com/DOI-USGS/python-for-hydrology/"
        "84bbf17fbdc405d78e97fb80a3cafcaf11cf8b43/notebooks/part0_python_intro/data/rasterio/"
        "19700901_ned1_2003_adj_warp.tif",
        credit="Data: USGS National Elevation Dataset at 30 m, public domain; not LiDAR.",
        sha256="e917a0601f1ee36de2415f39b2d06771cfa72e078285191641229cc1da2e767c",
    ),
}


def add(path: Path) -> str:
    """Put a copy that was obtained some other way into the cache, and return its name."""
    if not path.is_file():
        raise SceneError(f"There is no file {path}.")
    for name, download in DOWNLOADS.items():
        if download.accepts(path):
            write_atomically(download.path, path.read_bytes())
            return name
    known = " nor ".join(f"{download.title} ({download.file})" for download in DOWNLOADS.values())
    raise SceneError(f"{path.name} is neither {known}. Other terrains need no adding: open them directly.")


def fetch(name: str, progress: Callable[[float], object] = lambda share: None) -> Path:
    """The cached file, downloaded first if it is missing or damaged."""
    download = DOWNLOADS[name]
    if download.is_cached():
        return download.path
    by_hand = (
        f"Get {download.url} some other way, then run `dfm-lab data add FILE` or put it at {download.path}."
    )
    with saving(download.path), tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, download.file)
        try:
            transfer(download.url, draft, download.size, progress)
        except DownloadError as error:
            cause = str(error)
        else:
            if download.accepts(draft):
                return write_atomically(download.path, draft.read_bytes())
            cause = "what arrived is cut short or is not the expected file"
    raise SceneError(f"Cannot download {download.title}: {cause}. {by_hand}")
