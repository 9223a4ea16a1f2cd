"""A table's rows, by pandas, as finite numbers and filled-in text."""

import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from dfm_lab.errors import SceneError
from dfm_lab.scenes.tables.header import Column, Layout, find_layout
from dfm_lab.scenes.tables.numerals import has_decimal_commas, read_numbers

CELLS_AT_ONCE = 500_000
GAPS = ("", "nan", "NaN", "NAN", "na", "NA", "n/a", "N/A", "#N/A", "null", "Null", "NULL")
FORMULA_GUARD = re.compile(r"^'(?=\s*[-+=@])")
"""The apostrophe that keeps a name such as =1+1 from running in a spreadsheet. It is no part of the name."""


def read_rows(path: Path, wanted: Sequence[Column], header_optional: bool = False) -> Iterator[pd.DataFrame]:
    """The wanted columns that the file has, a part at a time, indexed by their line in the file."""
    with path.open(encoding="utf-8-sig") as file:
        layout, found = find_layout(file, wanted, header_optional), False
        for cells in _parts(file, layout):
            if len(rows := _converted(cells, layout)):
                found = True
                yield rows
    if not found:
        raise SceneError("It has a header but no rows.")


def _parts(file: TextIO, layout: Layout) -> Iterator[pd.DataFrame]:
    """pandas reads the numbers, until a part has one that it does not know. From there they come as text."""
    done = 0
    with suppress(ValueError):
        for cells in _parsed(file, layout, float):
            done += 1
            yield cells
        return
    yield from islice(_parsed(file, layout, object), done, None)


def _parsed(file: TextIO, layout: Layout, numbers_as: type) -> Iterator[pd.DataFrame]:
    file.seek(0)
    for _ in range(layout.skipped):
        file.readline()
    columns, spare = layout.columns, layout.width
    numeric = {place: column for place, column in columns.items() if column.numeric}
    first = "\0".join(cell for row in layout.rows for place, cell in enumerate(row) if place in numeric)
    # The spare column catches rows that are longer than the header, as unquoted decimal commas make them.
    types = dict.fromkeys(range(spare + 1), "S1") | dict.fromkeys(columns, object)
    gaps = {place: GAPS if column.gaps else [""] for place, column in numeric.items()}
    try:
        parts = pd.read_csv(
            file, sep=r"\s+" if layout.separator == " " else layout.separator, names=range(spare + 1),
            dtype=types | dict.fromkeys(numeric, numbers_as), keep_default_na=False,
            na_values=gaps if numbers_as is float else None,
            decimal="," if has_decimal_commas(first, layout.separator) else ".",
            index_col=False, skip_blank_lines=False, skipinitialspace=True, low_memory=False,
            chunksize=CELLS_AT_ONCE // (spare + 1),
        )  # fmt: skip
        while True:
            with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
                if (cells := next(parts, None)) is None:
                    return
            cells.index += layout.skipped + 1
            if (long := cells[spare].to_numpy() != b"").any():
                raise SceneError(
                    f"Line {cells.index[long.argmax()]} has more cells than the table has columns."
                )
            yield cells
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        if quote := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            line = int(quote[1]) + layout.skipped + 1
            raise SceneError(f"Line {line} has a quote that is not closed.") from None
        # pandas names the line, unless it is the first of the rows.
        place = re.search(r"in line (\d+)", str(error))
        line = layout.skipped + (int(place[1]) if place else 1)
        raise SceneError(f"Line {line} has more cells than the table has columns.") from None


def _converted(cells: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Without the blank rows."""
    columns = list(layout.columns.values())
    cells = pd.DataFrame(
        {column.name: _tidied(cells[place], column) for place, column in layout.columns.items()}
    )
    empty = pd.DataFrame(
        {name: own.isna() if own.dtype == float else own == "" for name, own in cells.items()}
    )
    filled = ~empty.all(axis=1)
    cells, empty = cells[filled], empty[filled]
    if numeric := [column for column in columns if column.numeric]:
        names = [column.name for column in numeric]
        cells = cells.assign(
            **dict(zip(names, _numbers(cells[names], numeric, layout.separator).T, strict=True))
        )
    for column in columns:
        if not column.numeric and empty[column.name].any():
            raise SceneError(f"Line {empty[column.name].idxmax()} has nothing in column “{column.name}”.")
    return cells


def _tidied(cells: pd.Series, column: Column) -> pd.Series:
    if cells.dtype == float:
        return cells
    if column.numeric:
        return pd.Series(list(map(str.strip, cells.tolist())), cells.index, dtype=object)
    # macOS and Windows spell accented letters differently, and web pages are full of no-break spaces.
    codes, spellings = cells.factorize()
    tidy = [
        FORMULA_GUARD.sub("", unicodedata.normalize("NFC", text).replace("\xa0", " ").strip())
        for text in spellings.tolist()
    ]
    return pd.Series(np.array(tidy, object)[codes], cells.index, dtype=object)


def _numbers(cells: pd.DataFrame, columns: list[Column], separator: str) -> np.ndarray:
    written = cells.to_numpy()

    def cite(wrong: np.ndarray) -> str:
        row, place = np.unravel_index(wrong.argmax(), written.shape)
        cell = written[row, place]
        held = "nothing" if pd.isna(cell) or cell == "" else f"“{cell!s:.40}”"
        return f"Line {cells.index[row]} has {held} in column “{columns[place].name}”"

    if written.dtype == float or not written.size:
        values = written.astype(float, copy=False)
        left_out = np.isnan(values)
    else:
        texts = written.ravel().tolist()
        if (read := read_numbers(texts, separator)) is None:
            raise SceneError(
                f"{cite(np.array([',' in text for text in texts]))}, where the comma could mark decimals or "
                "thousands. Save the numbers with one kind of decimal mark and no thousands separators."
            )
        values = read.reshape(written.shape)
        left_out = np.isnan(values)
        left_out[left_out] = [text in GAPS for text in written[left_out]]
    if (wrong := ~np.isfinite(values) & ~(left_out & [column.gaps for column in columns])).any():
        raise SceneError(f"{cite(wrong)}, where a finite number belongs.")
    return values
