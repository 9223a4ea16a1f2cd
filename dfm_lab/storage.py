"""A JSON document whose arrays are kept in a safetensors file beside it. Nothing is ever pickled."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from dfm_lab import limits
from dfm_lab.errors import RunFileError, SceneError
from dfm_lab.files import SaveError, check_size, write_atomically
from dfm_lab.records import check_format


def _tensor_file(path: Path, digest: str) -> Path:
    return path.with_name(f"{path.stem}-{digest[:12]}.safetensors")


def store(path: Path, name: str, version: int, content: dict[str, Any]) -> None:
    """The tensors are named by their hash and written first, so a failed save leaves the last one whole."""
    arrays: dict[str, np.ndarray] = {}

    def set_aside(value: Any, key: str) -> Any:
        if isinstance(value, np.ndarray):
            arrays[key] = np.ascontiguousarray(value).reshape(value.shape)
            return {"tensor": key}
        if isinstance(value, dict):
            return {part: set_aside(item, f"{key}/{part}".lstrip("/")) for part, item in value.items()}
        if isinstance(value, list | tuple):
            return [set_aside(item, f"{key}/{index}") for index, item in enumerate(value)]
        return value

    content = set_aside(content, "")
    tensors = safetensors.numpy.save(arrays)
    digest = hashlib.sha256(tensors).hexdigest()
    document = {"format": name, "version": version, "tensors_sha256": digest, **content}
    earlier = set(path.parent.glob(f"{path.stem}-{'[0-9a-f]' * 12}.safetensors"))
    current = write_atomically(_tensor_file(path, digest), tensors, known_as=path)
    try:
        write_atomically(path, json.dumps(document, ensure_ascii=False).encode())
    except SaveError:
        _remove({current} - earlier)
        raise
    _remove(earlier - {current})


def _remove(files: set[Path]) -> None:
    """One that Windows keeps because it is being read goes with the next save."""
    for file in files:
        with suppress(OSError):
            file.unlink()


def _read(path: Path, limit: limits.Limit) -> bytes:
    try:
        check_size(path, limit)
        return path.read_bytes()
    except SceneError as error:
        raise RunFileError(f"{path.name} is too large. {error}") from None


def read_document(path: Path, name: str, version: int) -> dict[str, Any]:
    """The JSON alone, in which each array is still only a name."""
    try:
        document = json.loads(_read(path, limits.FILE))
    except RunFileError:
        raise
    except OSError as error:
        raise RunFileError(f"Cannot read {path.name}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise RunFileError(f"{path.name} is damaged or cut short: {error}.") from None
    return check_format(document, name, version, RunFileError)


def fetch(path: Path, name: str, version: int) -> dict[str, Any]:
    """What `store` was given."""
    for _ in range(2):  # Another process may save between the two reads.
        content = read_document(path, name, version)
        if not re.fullmatch("[0-9a-f]{64}", digest := str(content.pop("tensors_sha256", ""))):
            raise RunFileError(f"{path.name} is damaged: it has no hash of its tensors.")
        file = _tensor_file(path, digest)
        with suppress(FileNotFoundError):
            tensors = _read(file, limits.LARGE_FILE)
            break
    else:
        raise RunFileError(f"{path.name} needs {file.name} beside it.")
    if hashlib.sha256(tensors).hexdigest() != digest:
        raise RunFileError(f"{file.name} is damaged or cut short: it does not have the hash in {path.name}.")
    try:
        arrays = safetensors.numpy.load(tensors)
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise RunFileError(f"{file.name} is damaged: {error}.") from None
    try:
        return json.loads(
            json.dumps(content), object_hook=lambda d: arrays[str(d["tensor"])] if "tensor" in d else d
        )
    except KeyError as error:
        raise RunFileError(f"{path.name} is damaged: {file.name} has no tensor {error}.") from None
