"""Reading and writing users' files."""

import os
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from dfm_lab import limits
from dfm_lab.errors import LabError, SceneError

Reader = TypeVar("Reader")

DRAFTS = f".{'[0-9a-f]' * 32}.part"
"""The names of the drafts that a killed save leaves behind."""
WAITS = (0.05, 0.2, 0.5)
"""Seconds between tries at replacing a file. Windows refuses while another process is reading it."""


class SaveError(LabError, OSError):
    """A file could not be written. What was there before is still whole."""


def check_size(path: Path, limit: limits.Limit) -> None:
    limit.check(round(path.stat().st_size / 1e6))


@contextmanager
def loading(path: Path, readers: Mapping[str, Reader], limit: limits.Limit) -> Iterator[Reader]:
    """Give the reader for the file's suffix, and put the file's name on whatever goes wrong."""
    try:
        if path.suffix.lower() not in readers:
            raise SceneError(f"Its name must end in one of {', '.join(readers)}.")
        check_size(path, limit)
        if not path.stat().st_size:
            raise SceneError("It is empty.")
        yield readers[path.suffix.lower()]
    except UnicodeDecodeError:
        raise SceneError(f"Cannot load {path.name}. It is not UTF-8 text; save it as UTF-8.") from None
    except MemoryError:
        raise SceneError(f"Cannot load {path.name}. This machine has too little memory for it.") from None
    except SceneError as error:
        raise SceneError(f"Cannot load {path.name}. {error}") from None
    except OSError as error:
        raise SceneError(f"Cannot load {path.name}. {error.strerror or error}.") from None


@contextmanager
def decoding(kind: str) -> Iterator[None]:
    """Around a library that reads a binary format. They report a damaged file with errors of every type."""
    try:
        yield
    except (LabError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a library written in Rust is no Exception.
        raise SceneError(f"It is damaged, cut short or not {kind}: {error!s:.200}") from None


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Name `path` in whatever goes wrong, rather than a draft or a lock that the user never chose."""
    try:
        yield
    except SaveError:
        raise
    except OSError as error:
        in_the_way = next((folder for folder in path.parents if os.path.isfile(folder)), None)  # noqa: PTH113
        cause = f"{in_the_way} is a file, not a folder" if in_the_way else error.strerror or error
        raise SaveError(f"Cannot save {path}: {cause}.") from None


def write_atomically(path: Path, content: bytes, known_as: Path | None = None) -> Path:
    """A save that fails or is interrupted leaves the earlier file whole.

    known_as: the file to name in a message, where `path` is only a part of it.
    """
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        with saving(known_as or path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # Some file systems only now find that the disk is full.
            for seconds in WAITS:
                with suppress(PermissionError):
                    return draft.replace(path)
                time.sleep(seconds)
            return draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
