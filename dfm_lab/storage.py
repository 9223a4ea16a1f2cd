"""A JSON document whose arrays are kept in a safetensors file beside it. Nothing is ever pickled."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from dfm_lab.errors import RunFileError
from dfm_lab.files import write_atomically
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
    current = write_atomically(_tensor_file(path, digest), tensors)
    document = {"format": name, "version": version, "tensors_sha256": digest, **content}
    write_atomically(path, json.dumps(document, ensure_ascii=False).encode())
    for earlier in set(path.parent.glob(f"{path.stem}-{'[0-9a-f]' * 12}.safetensors")) - {current}:
        earlier.unlink()


def fetch(path: Path, name: str, version: int) -> dict[str, Any]:
    """What `store` was given."""
    try:
        content = check_format(json.loads(path.read_bytes()), name, version, RunFileError)
        digest = str(content.pop("tensors_sha256"))
        tensors = _tensor_file(path, digest).read_bytes()
        if hashlib.sha256(tensors).hexdigest() != digest:
            raise RunFileError(f"{_tensor_file(path, digest).name} is damaged.")
        arrays = safetensors.numpy.load(tensors)
        return json.loads(
            json.dumps(content), object_hook=lambda d: arrays[d["tensor"]] if "tensor" in d else d
        )
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError) as error:
        raise RunFileError(f"{path.name} is damaged: {error}.") from None
