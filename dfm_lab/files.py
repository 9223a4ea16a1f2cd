"""Reading and writing users' files."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from dfm_lab.errors import SceneError

Reader = TypeVar("Reader")


@contextmanager
def loading(path: Path, readers: Mapping[str, Reader]) -> Iterator[Reader]:
    """Give the reader for the file's suffix, and put the file's name on whatever goes wrong."""
    try:
        if path.suffix.lower() not in readers:
            raise SceneError(f"Its name must end in one of {', '.join(readers)}.")
        yield readers[path.suffix.lower()]
    except UnicodeDecodeError:
        raise SceneError(f"Cannot load {path.name}. It is not UTF-8 text; save it as UTF-8.") from None
    except (SceneError, OSError) as error:
        raise SceneError(f"Cannot load {path.name}. {error}") from None


def write_atomically(path: Path, content: bytes) -> Path:
    """A save that fails leaves the earlier file whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        return draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
