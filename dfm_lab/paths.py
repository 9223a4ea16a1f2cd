"""Traced particles, and writing them as a table."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Paths:
    """`flow` and `interpolant` are (frames, conditions, particles, d), at even times from 0 to 1."""

    method: str
    flow: np.ndarray
    interpolant: np.ndarray


def _as_text(name: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe leads it."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def paths_csv(names: list[str], all_paths: Iterable[Paths]) -> bytes:
    """One row for each particle at each time. docs/formats.md describes the columns."""
    text = io.StringIO()
    writer = csv.writer(text)
    for index, paths in enumerate(all_paths):
        frames, _, _, dim = paths.flow.shape
        if index == 0:
            axes = list("xyz"[:dim]) if dim <= 3 else [f"x{axis + 1}" for axis in range(dim)]
            writer.writerow(["method", "path", "condition", "particle", "t", *axes])
        times = np.linspace(0, 1, frames).tolist()
        for kind, points in (("flow", paths.flow), ("interpolant", paths.interpolant)):
            for name, particles in zip(map(_as_text, names), points.transpose(1, 2, 0, 3), strict=True):
                writer.writerows(
                    (paths.method, kind, name, particle, t, *point)
                    for particle, path in enumerate(particles.tolist())
                    for t, point in zip(times, path, strict=True)
                )
    # The byte-order mark makes Excel read names as UTF-8.
    return text.getvalue().encode("utf-8-sig")
