"""Numbers with decimal commas, thousands separators and typographic signs."""

import re
import unicodedata

import numpy as np

GROUPING = " '’"
"""Thousands separators that can be nothing else."""


def read_numbers(cells: list[str], separator: str) -> np.ndarray | None:
    """NaN for what is no number, or `None` if nothing in the cells settles what their commas mean."""
    # One long string is searched and mended far sooner than each cell in turn.
    text = unicodedata.normalize(
        "NFKC", "\0".join(cell.replace("\0", "") for cell in cells).replace("−", "-")
    )
    if any(mark in text for mark in GROUPING):
        text = re.sub(rf"[{GROUPING}](?<=\d.)(?=\d{{3}}(?!\d))", "", text)
    plain = _with_decimal_points(text, separator)
    return None if plain is None else np.fromiter(map(_number, plain.split("\0")), float)


def has_decimal_commas(text: str, separator: str) -> bool:
    return "," in text and "." not in text and (separator == ";" or _is_decimal_mark(",", text))


def _with_decimal_points(text: str, separator: str) -> str | None:
    if "," not in text:
        return text
    if has_decimal_commas(text, separator):
        return text.replace(",", ".")
    for group, mark in (",.", ".,"):
        if re.search(rf"\d[{group}]\d{{3}}[{mark}]\d", text) and not _is_decimal_mark(group, text):
            return text.replace(group, "").replace(mark, ".")
    return None


def _is_decimal_mark(mark: str, text: str) -> bool:
    """Whether it stands somewhere that a thousands separator could not."""
    return bool(re.search(rf"[{mark}](?!\d{{3}}(?!\d))|\d{{4}}[{mark}]|(?<!\d)0[{mark}]", text))


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
