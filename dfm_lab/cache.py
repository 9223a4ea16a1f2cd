"""The folder where the lab keeps what it downloads or prepares, and the downloading itself."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

PATIENCE = (3, 30)
"""Seconds to wait for a connection, and then for each block."""


class DownloadError(Exception):
    """Its text is a clause that names the cause."""


def cache_folder() -> Path:
    return Path(os.environ.get("DFM_LAB_DATA") or platformdirs.user_cache_dir("dfm-lab")).expanduser()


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


def transfer(url: str, file: Path, size: int, progress: Callable[[float], object]) -> None:
    """Download to `file`. `size` is the number of bytes to expect, should the server not say."""
    import pooch
    import requests

    get = pooch.HTTPDownloader(progressbar=_Progress(progress, size), chunk_size=65_536, timeout=PATIENCE)
    try:
        get(url, str(file), None)
    except requests.HTTPError as error:
        raise DownloadError(f"its server answered {str(error).partition(' for url')[0]}") from None
    except requests.exceptions.ChunkedEncodingError:
        raise DownloadError("the download was cut short") from None
    except requests.RequestException:
        raise DownloadError("this machine is offline, or the server cannot be reached") from None
