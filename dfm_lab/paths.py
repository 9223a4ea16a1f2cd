"""Traced particles, and writing them as a table."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dfm_lab.errors import LabError
from dfm_lab.scenes.scene import Scene


@dataclass(frozen=True, eq=False)
class Paths:
    """`flow` and `interpolant` are (frames, conditions, particles, d), at even times from 0 to 1."""

    method: str
    flow: np.ndarray
    interpolant: np.ndarray


def _as_text(name: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe leads it."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def csv_bytes(heading: list[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(heading)
    writer.writerows(rows)
    # The byte-order mark makes Excel read names as UTF-8.
    return text.getvalue().encode("utf-8-sig")


def _table(heading: list[str], names: list[str], blocks: Iterable[tuple[list[str], np.ndarray]]) -> bytes:
    """A row for each particle at each time: a block's own cells, then condition, particle, t and position."""
    rows = (
        (*cells, name, particle, t, *point)
        for cells, points in blocks
        for times in [np.linspace(0, 1, len(points)).tolist()]
        for name, particles in zip(map(_as_text, names), points.transpose(1, 2, 0, 3), strict=True)
        for particle, path in enumerate(particles.tolist())
        for t, point in zip(times, path, strict=True)
    )
    return csv_bytes(heading, rows)


def paths_csv(scene: Scene, all_paths: Iterable[Paths]) -> bytes:
    """The flow and the interpolant, in the scene's units. docs/formats.md describes the columns."""
    axes = list("xyz"[: scene.dim]) if scene.dim <= 3 else [f"x{axis + 1}" for axis in range(scene.dim)]
    blocks = (([p.method, kind], getattr(p, kind)) for p in all_paths for kind in ("flow", "interpolant"))
    return _table(["method", "path", "condition", "particle", "t", *axes], scene.names, blocks)


def waypoints_csv(scene: Scene, all_paths: Iterable[Paths]) -> bytes:
    """Each robot's learned route, in the coordinates of the terrain's own file."""
    if not (land := scene.terrain):
        raise LabError("Waypoints are for scenes on a terrain.")
    blocks = (([paths.method], land.to_file_coordinates(paths.flow)) for paths in all_paths)
    return _table(["method", "swarm", "robot", "t", "x", "y", "z"], scene.names, blocks)
