"""Label files: which condition each picture belongs to."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

import numpy as np

from dfm_lab import limits
from dfm_lab.errors import ImageError, SceneError
from dfm_lab.files import decoding, loading
from dfm_lab.images.pictures import SUFFIXES
from dfm_lab.scenes.tables.header import Column, plain_name
from dfm_lab.scenes.tables.rows import read_rows

FILE_COLUMN = "image_id"
FILE_COLUMN_NAMES = [
    thing + part
    for thing in ("file", "image", "img")
    for part in ("", *(joint + word for word in ("name", "path", "id") for joint in ("", "_", " ", "-")))
] + ["path", "name", "id"]
TRUTH = {"true": "yes", "false": "no"}


def picture_key(name: str) -> str:
    """What a row and a file must share: the name without its folder, suffix, case or leading zeros."""
    name = spelt_alike(name).replace("\\", "/").rpartition("/")[2]
    stem = name.rpartition(".")[0] if name.endswith(SUFFIXES) else name
    return (stem.lstrip("0") or "0") if stem.isdecimal() else stem


def spelt_alike(name: str) -> str:
    """In lower case, with accents as Windows and Linux store them, which macOS may not."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").lower()


def read_labels(path: Path, attribute: str) -> dict[str, tuple[str, str]]:
    """By each picture's key: its name as the file has it, and its value of the attribute.

    Each value has one spelling, in lower case.
    """
    readers = {".csv": _table, ".tsv": _table, ".txt": _table, ".npy": _array}
    try:
        with loading(path, readers, limits.FILE) as read:
            names, written = read(path, plain_name(attribute).removeprefix("is_"))
            labels: dict[str, tuple[str, str]] = {}
            for name, value in zip(names, _plain(written), strict=True):
                if labels.setdefault(picture_key(name), (name, value))[1] != value:
                    raise SceneError(f"It gives {name} two different values of “{attribute}”.")
            return labels
    except SceneError as error:
        raise ImageError(str(error)) from None


def _plain(written: list[str]) -> list[str]:
    spelt = {cell: re.sub(r"^\+|(?<=\d)[.,]0+$", "", cell.lower().replace("−", "-")) for cell in set(written)}
    return [spelt[cell] for cell in written]


def in_words(values: Collection[str]) -> dict[str, str]:
    """Values that are all ±1, or 0 and 1, or true and false, become "yes" and "no"."""
    signs = {*values} <= {"1", "0"} or {*values} <= {"1", "-1"}
    words = {"1": "yes", "0": "no", "-1": "no"} if signs else TRUTH
    return {value: words.get(value, value) for value in values}


def _table(path: Path, column: str) -> tuple[list[str], list[str]]:
    files = tuple(name for name in FILE_COLUMN_NAMES if name != column)
    wanted = Column(column, (f"is_{column}",)), Column(FILE_COLUMN, files, optional=True, unnamed=True)
    names, values = [], []
    for rows in read_rows(path, wanted):
        if FILE_COLUMN not in rows:
            raise SceneError(f"It has no column {FILE_COLUMN}, with the pictures' file names.")
        names += rows[FILE_COLUMN].tolist()
        values += rows[column].tolist()
        limits.LABELS.check(len(names), exact=False)
    return names, values


def _array(path: Path, column: str) -> tuple[list[str], list[str]]:
    """Face2Bitmoji's kind: one value for each file number."""
    if "gender" in path.stem and column != "male":
        raise SceneError(f"It has no column {column}: it only says whether each picture is labelled Male.")
    with decoding("a NumPy array of numbers"):
        values = np.lib.format.open_memmap(path, "r")
    if values.ndim != 1:
        raise SceneError("It must hold one value for each file number.")
    limits.LABELS.check(len(values))
    return list(map(str, range(len(values)))), list(map(str, values.tolist()))
