"""Where a table's rows begin, what separates their cells, and which cell is which column."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from dfm_lab import limits
from dfm_lab.errors import SceneError

SEPARATORS = ";\t|, "
"""In order of trust: where several fit, a comma may be a decimal mark and a space mere padding."""
HEADER_WITHIN = 100
NUMBER = re.compile(r"[+−-]?(\d[\d.,\xa0\u202f]*|[.,]\d+)(e[+-]?\d+)?|nan", re.IGNORECASE)
UNIT = re.compile(r"\s*[(\[][^()\[\]]{0,40}[)\]]$")


@dataclass(frozen=True)
class Column:
    """What a reader wants from a table.

    aliases: other names for it. Where the header has several, the first of these wins.
    gaps: a number may be left out, and is then NaN.
    unnamed: it may be the first column, where the header leaves that blank or names only those after it.
    """

    name: str
    aliases: tuple[str, ...] = ()
    numeric: bool = False
    optional: bool = False
    gaps: bool = False
    unnamed: bool = False

    def among(self, names: list[str]) -> str | None:
        return next((name for name in (self.name, *self.aliases) if name in names), None)


@dataclass(frozen=True)
class Layout:
    """`skipped` lines come before the rows, which have `width` cells. `rows` are the first few."""

    skipped: int
    separator: str
    width: int
    columns: dict[int, Column]
    rows: list[list[str]]


def plain_name(name: str) -> str:
    """In lower case, with one spelling of accents and spaces, and without a unit such as “(m)”."""
    return UNIT.sub("", " ".join(unicodedata.normalize("NFKC", name).lower().split())) or name.strip()


def find_layout(file: TextIO, wanted: Sequence[Column], header_optional: bool) -> Layout:
    lines = list(islice(iter(lambda: file.readline(limits.LINE.most + 1), ""), HEADER_WITHIN))
    limits.LINE.check(max(map(len, lines), default=0), exact=False)
    required = [column for column in wanted if not column.optional]

    def likeness(header: tuple[int, str, list[str]]) -> tuple[int, int, bool]:
        present = [column for column in wanted if column.among(header[2])]
        return sum(column in required for column in present), len(present), header[1] != " "

    headers = (
        (number, separator, [plain_name(cell) for cell in _cells(line.lstrip("# "), separator)])
        for number, line in enumerate(lines, 1)
        for separator in SEPARATORS
    )
    skipped, separator, names = header = max(headers, key=likeness, default=(0, ",", [""]))
    found = likeness(header)[0]
    if found == len(required):
        return _named(lines, skipped, separator, names, wanted)
    if header_optional and found <= 1 and (layout := _bare(lines, required)):
        return layout
    missing = ", ".join(column.name for column in required if not column.among(names))
    raise SceneError(
        f"It has no column {missing}. The header must name {', '.join(column.name for column in required)}."
    )


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.strip("\n ")], delimiter=separator, skipinitialspace=True))


def _named(
    lines: list[str], skipped: int, separator: str, names: list[str], wanted: Sequence[Column]
) -> Layout:
    rows = [_cells(line, separator) for line in lines[skipped:] if line.strip()]
    for column in wanted:
        if (
            column.unnamed
            and not column.among(names)
            and (not names[0] or (rows and len(rows[0]) > len(names)))
        ):
            names = [column.name, *names[not names[0] :]]
    columns = {}
    for column in wanted:
        if name := column.among(names):
            if names.count(name) > 1:
                raise SceneError(f"The header on line {skipped} names column “{name}” twice.")
            columns[names.index(name)] = column
    return Layout(skipped, separator, len(names), columns, rows)


def _bare(lines: list[str], required: list[Column]) -> Layout | None:
    """With no header, the first row of numbers is data, and its columns are in the usual order."""
    for skipped, line in enumerate(lines):
        for separator in SEPARATORS:
            row = _cells(line, separator)
            if len(row) < len(required) or not all(NUMBER.fullmatch(c.strip()) for c in row[: len(required)]):
                continue
            above = next((earlier for earlier in reversed(lines[:skipped]) if earlier.strip()), "")
            names = [plain_name(cell) for cell in _cells(above.lstrip("# "), separator)]
            # Under a header in other words, the first columns may be anything, such as a point's number.
            doubtful = len(list(filter(None, row))) > len(required) or any(c.among(names) for c in required)
            if separator != " " and len(names) == len(row) and all(names[: len(required)]) and doubtful:
                return None
            rows = [_cells(later, separator) for later in lines[skipped:]]
            return Layout(skipped, separator, len(row), dict(enumerate(required)), rows)
    return None
