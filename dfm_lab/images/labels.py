"""Label files: which condition each picture belongs to."""

import re
from pathlib import Path, PurePosixPath

import numpy as np

from dfm_lab.errors import ImageError, SceneError
from dfm_lab.files import loading
from dfm_lab.images.pictures import SUFFIXES
from dfm_lab.scenes.tables import Table, read_tables

FILE_COLUMN = "image_id"
FILE_COLUMN_NAMES = [
    thing + part
    for thing in ("image", "img", "file")
    for part in ("", *(joint + word for joint in ("", "_", " ", "-") for word in ("id", "name", "path")))
] + ["id", "name", "path"]
TRUTH = {"true": "yes", "false": "no"}


def picture_key(name: str) -> str:
    """What a row and a file must share: the name without its folder, suffix, case or leading zeros."""
    path = PurePosixPath(name.replace("\\", "/").lower())
    stem = path.stem if path.suffix in SUFFIXES else path.name
    return str(int(stem)) if stem.isdecimal() else stem


def read_labels(path: Path, attribute: str) -> dict[str, tuple[str, str]]:
    """By each picture's key: its name as the file has it, and its value of the attribute.

    Values are in lower case. A column of ±1, of 0/1 or of true/false is read as "yes" and "no".
    """
    readers = {".csv": _table, ".tsv": _table, ".txt": _table, ".npy": _array}
    try:
        with loading(path, readers) as read:
            names, written = read(path, attribute.lower().removeprefix("is_"))
            labels: dict[str, tuple[str, str]] = {}
            for name, value in zip(names, _plain(written), strict=True):
                if labels.setdefault(picture_key(name), (name, value))[1] != value:
                    raise SceneError(f"It gives {name} two different values of “{attribute}”.")
            return labels
    except SceneError as error:
        raise ImageError(str(error)) from None


def _plain(written: list[str]) -> list[str]:
    """One spelling for each value."""
    spelt = {cell: re.sub(r"^\+|(?<=\d)[.,]0+$", "", cell.lower().replace("−", "-")) for cell in set(written)}
    signs = set(spelt.values())
    words = {"1": "yes", "0": "no", "-1": "no"} if signs <= {"1", "0"} or signs <= {"1", "-1"} else TRUTH
    return [words.get(spelt[cell], spelt[cell]) for cell in written]


def _table(path: Path, column: str) -> tuple[list[str], list[str]]:
    aliases = {f"is_{column}": column} | {name: FILE_COLUMN for name in FILE_COLUMN_NAMES if name != column}
    table = Table.joined(read_tables(path, [column], [FILE_COLUMN], aliases, first_column=FILE_COLUMN))
    if FILE_COLUMN not in table.cells:
        raise SceneError(f"It has no column {FILE_COLUMN}, with the pictures' file names.")
    return table.text(FILE_COLUMN).tolist(), table.text(column).tolist()


def _array(path: Path, column: str) -> tuple[list[str], list[str]]:
    """Face2Bitmoji's kind: one value for each file number."""
    if "gender" in path.stem and column != "male":
        raise SceneError(f"It has no column {column}: it only says whether each picture is labelled Male.")
    try:
        values = np.load(path)
    except (ValueError, EOFError):
        raise SceneError("It is not a NumPy array of numbers.") from None
    if getattr(values, "ndim", None) != 1:
        raise SceneError("It must hold one value for each file number.")
    return list(map(str, range(len(values)))), list(map(str, values.tolist()))
