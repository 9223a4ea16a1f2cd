"""The two real surveys of Mt. Rainier: downloading, checking and caching them."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from dfm_lab.errors import SceneError
from dfm_lab.files import write_atomically

PATIENCE = (3, 30)
"""Seconds to wait for a connection, and then for each block."""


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
        return self.path.is_file() and self.accepts(self.path)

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


def cache_folder() -> Path:
    return Path(os.environ.get("DFM_LAB_DATA") or platformdirs.user_cache_dir("dfm-lab")).expanduser()


def add(path: Path) -> str:
    """Put a copy that was obtained some other way into the cache, and return its name."""
    for name, download in DOWNLOADS.items():
        if download.accepts(path):
            write_atomically(download.path, path.read_bytes())
            return name
    known = " nor ".join(f"{download.title} ({download.file})" for download in DOWNLOADS.values())
    raise SceneError(f"{path.name} is neither {known}. Other terrains need no adding: open them directly.")


@dataclass
class _Progress:
    """What pooch expects of a progress bar."""

    report: Callable[[float], object]
    size: int
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.report(min(self.done / (self.total or self.size), 1))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.report(1)


def fetch(name: str, progress: Callable[[float], object] = lambda share: None) -> Path:
    """The cached file, downloaded first if it is missing or damaged."""
    download = DOWNLOADS[name]
    if download.is_cached():
        return download.path

    import pooch
    import requests

    by_hand = (
        f"Get {download.url} some other way, then run `dfm-lab data add FILE` or put it at {download.path}."
    )
    get = pooch.HTTPDownloader(
        progressbar=_Progress(progress, download.size), chunk_size=65_536, timeout=PATIENCE
    )
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, download.file)
        try:
            get(download.url, str(draft), None)
        except requests.HTTPError as error:
            cause = f"its server answered {str(error).partition(' for url')[0]}"
        except requests.exceptions.ChunkedEncodingError:
            cause = "the download was cut short"
        except requests.RequestException:
            cause = "this machine is offline, or the server cannot be reached"
        else:
            if download.accepts(draft):
                return write_atomically(download.path, draft.read_bytes())
            cause = "what arrived is cut short or is not the expected file"
    raise SceneError(f"Cannot download {download.title}: {cause}. {by_hand}")
