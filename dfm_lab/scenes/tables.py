"""Delimited text as people save it: any common separator, decimal commas, titles and blank rows."""

import csv
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from dfm_lab.errors import SceneError

SEPARATORS = ";\t|, "
"""In order of trust: where several fit, a comma may be a decimal mark and a space mere padding."""
HEADER_WITHIN = 100
CHUNK = 250_000
NUMBER = re.compile(r"[+−-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|nan")
GAPS = ("", "nan", "na", "n/a", "null")


@dataclass(frozen=True)
class Table:
    """Cells as text, under lower-case column names, indexed by their line in the file."""

    cells: pd.DataFrame
    separator: str

    @classmethod
    def joined(cls, tables: Iterator["Table"]) -> "Table":
        parts = list(tables)
        return cls(pd.concat(part.cells for part in parts), parts[0].separator)

    def text(self, column: str) -> pd.Series:
        """A column that must be filled in on every row."""
        values = self.cells[column].str.strip()
        if (values == "").any():
            raise SceneError(f"Line {(values == '').idxmax()} has nothing in column “{column}”.")
        return values

    def numbers(self, columns: list[str], gaps: bool = False) -> np.ndarray:
        """The columns as one (rows, columns) array of finite numbers; with `gaps`, empty cells are NaN."""
        cells = self.cells[columns].to_numpy(object).ravel().tolist()

        def cite(index: int) -> str:
            row, column = divmod(index, len(columns))
            held = f"“{cells[index].strip():.40}”" if cells[index].strip() else "nothing"
            return f"Line {self.cells.index[row]} has {held} in column “{columns[column]}”"

        # One long string is searched and mended far sooner than each cell in turn.
        text = "\0".join(cells)
        plain = _with_decimal_points(text, self.separator)
        if plain is None:
            raise SceneError(
                f"{cite(text.count(chr(0), 0, text.index(',')))}, where the comma could mark decimals or "
                "thousands. Save the numbers with one kind of decimal mark and no thousands separators."
            )
        mended = cells if plain is text else plain.split("\0")[: len(cells)]
        try:
            values = np.array(mended, np.float64)
        except ValueError:
            values = np.array([_number_or_nan(cell) for cell in mended])
        for index in np.flatnonzero(~np.isfinite(values)):
            if not (gaps and cells[index].strip().lower() in GAPS):
                raise SceneError(f"{cite(int(index))}, where a finite number belongs.")
        return values.reshape(-1, len(columns))


def _with_decimal_points(text: str, separator: str) -> str | None:
    """Numbers as Python reads them, or `None` if nothing in them settles what their commas mean."""
    text = text.replace("−", "-").replace("\u00a0", "").replace("\u202f", "")
    if "," not in text:
        return text
    if "." not in text:
        return text.replace(",", ".") if separator == ";" or _is_decimal_mark(",", text) else None
    for group, mark in (",.", ".,"):
        if re.search(rf"\d[{group}]\d{{3}}[{mark}]\d", text) and not _is_decimal_mark(group, text):
            return text.replace(group, "").replace(mark, ".")
    return None


def _is_decimal_mark(mark: str, text: str) -> bool:
    """Whether it stands somewhere that a thousands separator could not."""
    return bool(re.search(rf"[{mark}](?!\d{{3}}(?!\d))|\d{{4}}[{mark}]|(?<!\d)0[{mark}]", text))


def _number_or_nan(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def _cells(line: str, separator: str) -> list[str]:
    text = line[:10_000].lstrip("# ").rstrip("\n ")
    return next(csv.reader([text], delimiter=separator, skipinitialspace=True))


def _find_header(
    lines: list[str], required: Sequence[str], aliases: Mapping[str, str], header_optional: bool
) -> tuple[int, str, list[str]]:
    """How many lines come before the data, the separator, and the columns' names."""
    candidates = [
        (number, separator, [aliases.get(name := c.strip().lower(), name) for c in _cells(line, separator)])
        for number, line in enumerate(lines, 1)
        for separator in SEPARATORS
    ]
    best = max(
        candidates,
        key=lambda found: (len(set(required) & set(found[2])), found[1] != " "),
        default=(0, ",", []),
    )
    missing = [name for name in required if name not in best[2]]
    if not missing:
        return best
    # With no header at all, the first row of numbers is data, and its columns are in the usual order.
    for number, separator, row in candidates if header_optional and len(missing) == len(required) else []:
        if len(row) >= len(required) and all(NUMBER.fullmatch(cell) for cell in row[: len(required)]):
            return number - 1, separator, [*required, *[""] * (len(row) - len(required))]
    raise SceneError(f"It has no column {', '.join(missing)}. The header must name {', '.join(required)}.")


def read_tables(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    header_optional: bool = False,
    first_column: str | None = None,
) -> Iterator[Table]:
    """The file's rows, some hundred thousand at a time.

    first_column: its name, where the header leaves it blank or names only the columns after it.
    """
    with path.open(encoding="utf-8-sig") as file:
        lines = list(islice(file, HEADER_WITHIN))
        skipped, separator, names = _find_header(lines, required, aliases or {}, header_optional)
        if first_column and first_column not in names:
            row = _cells(next((line for line in lines[skipped:] if line.strip()), ""), separator)
            if not names[0] or len(row) > len(names):
                names = [first_column, *names[not names[0] :]]
        wanted = [name for name in (*required, *optional) if name in names]
        if twice := [name for name in wanted if names.count(name) > 1]:
            raise SceneError(f"The header on line {skipped} names column “{twice[0]}” twice.")
        file.seek(0)
        for _ in range(skipped):
            file.readline()
        # One spare column catches rows that are longer than the header, as unquoted decimal commas make them.
        chunks = pd.read_csv(
            file, sep=r"\s+" if separator == " " else separator, names=range(len(names) + 1), index_col=False,
            dtype=object, na_filter=False, skip_blank_lines=False, skipinitialspace=True, chunksize=CHUNK,
        )  # fmt: skip
        found = False
        while (cells := _next_rows(chunks, skipped)) is not None:
            cells.index += skipped + 1
            if (long := cells[len(names)].to_numpy() != "").any():
                raise SceneError(
                    f"Line {cells.index[long.argmax()]} has more cells than the header has names."
                )
            cells = cells[[names.index(name) for name in wanted]].set_axis(wanted, axis=1)
            if (filled := (cells.to_numpy() != "").any(1)).any():
                found = True
                yield Table(cells[filled], separator)
    if not found:
        raise SceneError("It has a header but no rows.")


def _next_rows(chunks: Iterator[pd.DataFrame], skipped: int) -> pd.DataFrame | None:
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            return next(chunks, None)
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        line = re.search(r"in line (\d+)", str(error))
        place = f"Line {int(line[1]) + skipped}" if line else "A row"
        raise SceneError(
            f"{place} has more cells than the header has names, or a quote that is not closed."
        ) from None
