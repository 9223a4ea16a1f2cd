"""Delimited text as people save it: any common separator, decimal commas, titles and blank rows."""

import csv
import io
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from dfm_lab.errors import SceneError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 100
GROUPED = r"[+-]?[1-9]\d{0,2},\d{3}"


@dataclass(frozen=True)
class Table:
    """Cells as text, under lower-case column names, indexed by their line in the file."""

    cells: pd.DataFrame
    separator: str

    def text(self, column: str) -> pd.Series:
        """A column that must be filled in on every row."""
        values = self.cells[column].str.strip()
        if (values == "").any():
            raise SceneError(f"Line {(values == '').idxmax()} has nothing in column “{column}”.")
        return values

    def numbers(self, columns: list[str]) -> np.ndarray:
        """The columns as one (rows, columns) array of finite numbers."""
        try:
            values = self.cells[columns].to_numpy(object).astype(np.float64)
            if np.isfinite(values).all():
                return values
        except ValueError:
            pass
        cells = pd.concat({column: self.text(column) for column in columns}).str.replace("−", "-")
        commas = cells[cells.str.contains(",", regex=False)]
        if len(commas):
            self._check_decimal_commas(cells, commas)
        plain = cells.str.replace(",", ".")
        if not (finite := np.isfinite(pd.to_numeric(plain, errors="coerce"))).all():
            raise SceneError(f"{_cite(cells[~finite])}, which is not a finite number.")
        return plain.to_numpy(object).astype(np.float64).reshape(len(columns), -1).T

    def _check_decimal_commas(self, cells: pd.Series, commas: pd.Series) -> None:
        """Refuse where a comma might group thousands instead."""
        mixed = cells.str.contains(".", regex=False).any()
        if mixed or (self.separator != ";" and commas.str.fullmatch(GROUPED).all()):
            raise SceneError(
                f"{_cite(commas)}, where the comma could mark decimals or thousands. "
                "Save the numbers with one kind of decimal mark and no thousands separators."
            )


def _cite(cells: pd.Series) -> str:
    column, line = cells.index[0]
    return f"Line {line} has “{cells.iloc[0]:.40}” in column “{column}”"


def _find_header(text: str, required: Collection[str]) -> tuple[int, str, list[str]]:
    """The line that names the most required columns, with its separator and its names."""
    candidates = [
        (number, separator, [name.strip().lower() for name in row])
        for number, line in enumerate(islice(io.StringIO(text), HEADER_WITHIN), 1)
        for separator in SEPARATORS
        for row in csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
    ]
    number, separator, names = max(
        candidates, key=lambda found: len(set(required) & set(found[2])), default=(0, ",", [])
    )
    if missing := [name for name in required if name not in names]:
        raise SceneError(
            f"It has no column {', '.join(missing)}. The header must name {', '.join(required)}."
        )
    return number, separator, names


def read_table(path: Path, required: Collection[str], optional: Collection[str] = ()) -> Table:
    text = path.read_text("utf-8-sig")
    header, separator, names = _find_header(text, required)
    wanted = [name for name in (*required, *optional) if name in names]
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise SceneError(f"The header on line {header} names column “{twice[0]}” twice.")
    # One spare column catches rows that are longer than the header, as unquoted decimal commas make them.
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            cells = pd.read_csv(
                io.StringIO("\n" * (header - 1) + text.split("\n", header - 1)[-1]),
                sep=separator, names=range(len(names) + 1), index_col=False, dtype=object,
                na_filter=False, skip_blank_lines=False, skipinitialspace=True,
            )  # fmt: skip
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise SceneError(
            f"Its rows do not fit its header: {str(error).split('error: ')[-1].strip()}"
        ) from None
    cells.index += 1
    cells = cells.iloc[header:]
    if (long := cells[len(names)] != "").any():
        raise SceneError(f"Line {long.idxmax()} has more cells than the header has names.")
    cells = cells[[names.index(name) for name in wanted]].set_axis(wanted, axis=1)
    cells = cells[(cells != "").any(axis=1)]
    if cells.empty:
        raise SceneError("It has a header but no rows.")
    return Table(cells, separator)
