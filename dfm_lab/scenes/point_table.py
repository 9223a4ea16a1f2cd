"""A scene from a table with a row for each point."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from dfm_lab import limits
from dfm_lab.errors import SceneError
from dfm_lab.scenes.scene import MAX_CONDITIONS, SIDES, Scene
from dfm_lab.scenes.tables.header import Column, plain_name
from dfm_lab.scenes.tables.rows import read_rows

COLUMNS = (
    Column("x", numeric=True),
    Column("y", numeric=True),
    Column("z", numeric=True, optional=True, gaps=True),
    Column("condition"),
    Column("domain"),
)

Sides = dict[str, list[pd.DataFrame]]
"""A condition's rows, in parts, by their domain."""


def read_point_table(path: Path) -> Scene:
    conditions: dict[str, Sides] = defaultdict(lambda: defaultdict(list))
    count, kinds = 0, set()
    for rows in read_rows(path, COLUMNS):
        limits.POINTS.check(count := count + len(rows), exact=False)
        for (name, domain), part in rows.groupby(["condition", "domain"], sort=False):
            if (side := plain_name(domain)) not in SIDES:
                raise SceneError(
                    f"Line {part.index[0]} has the domain “{domain:.40}”; it must be source or target."
                )
            kinds.add(name.casefold())
            if len(kinds) > MAX_CONDITIONS:
                raise SceneError(
                    f"Line {part.index[0]} begins one more condition, “{name:.40}”, "
                    f"and the limit is {MAX_CONDITIONS}."
                )
            conditions[name][side].append(part.reindex(columns=["x", "y", "z"]))
    conditions = _joined_by_case(conditions)
    for name, sides in conditions.items():
        for side in SIDES - sides.keys():
            line = min(part.index[0] for parts in sides.values() for part in parts)
            raise SceneError(f"Condition “{name:.40}” has no {side}. Its first row is on line {line}.")
    dim = _dimensions([part for sides in conditions.values() for parts in sides.values() for part in parts])
    return Scene.from_points(
        {
            name: (_points(sides["source"], dim), _points(sides["target"], dim))
            for name, sides in conditions.items()
        }
    )


def _joined_by_case(conditions: dict[str, Sides]) -> dict[str, Sides]:
    """“Red” and “red” are one condition, unless each has a source and a target of its own."""
    joined: dict[str, Sides] = {}
    for name, sides in conditions.items():
        alike = [other for other in conditions if other.casefold() == name.casefold()]
        apart = all(len(conditions[other]) == len(SIDES) for other in alike)
        for side, parts in sides.items():
            joined.setdefault(name if apart else alike[0], {}).setdefault(side, []).extend(parts)
    return joined


def _dimensions(parts: list[pd.DataFrame]) -> int:
    flat = [part.index[part["z"].isna()] for part in parts]
    if sum(map(len, flat)) == sum(map(len, parts)):
        return 2
    if lines := [own[0] for own in flat if len(own)]:
        raise SceneError(f"Line {min(lines)} has no number in column “z”, and other lines have one.")
    return 3


def _points(parts: list[pd.DataFrame], dim: int) -> np.ndarray:
    """In the file's order."""
    return pd.concat(parts).sort_index().to_numpy()[:, :dim]
