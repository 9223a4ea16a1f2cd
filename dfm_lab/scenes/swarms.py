"""A crossing of swarms that suits any terrain."""

import numpy as np

from dfm_lab.scenes.scene import Scene
from dfm_lab.scenes.shapes import Blob
from dfm_lab.scenes.terrain.land import Terrain
from dfm_lab.scenes.terrain.zones import clearance

SPREADS = {"source": 0.14, "target": 0.17}
"""The paper's swarms, of variance 0.02 and 0.03."""


def swarm_scene(terrain: Terrain, swarms: int = 2) -> Scene:
    """Swarms that start well inside the footprint and cross through its middle to the opposite side."""
    Scene.check_count(swarms)
    room = clearance(terrain.footprint)
    free = terrain.grid[room >= min(0.6, 0.6 * room.max())]
    middle = free.mean(0)
    # A long terrain is crossed lengthways; a squarish one from west to east.
    variances, axes = np.linalg.eigh(np.cov(free.T))
    axes = axes[:, ::-1] * np.sign(axes[0, 1] or 1) if variances[1] > 1.5 * variances[0] else np.eye(2)
    half = np.ptp((free - middle) @ axes, axis=0) / 2
    taken: list[np.ndarray] = []

    def blob_near(wish: np.ndarray, spread: float) -> Blob:
        crowding = sum(np.maximum(1.2 - np.linalg.norm(free - spot, axis=1), 0) for spot in taken)
        taken.append(free[np.argmin(np.linalg.norm(free - wish, axis=1) + 5 * crowding)])
        return Blob(centre=tuple(taken[-1].round(2)), spread=(spread, spread))

    conditions = []
    for name, turn in zip("ABCDEFGH", (np.arange(swarms) + 0.5) / swarms - 0.5, strict=False):
        angle = turn * np.radians(min(100 + 15 * swarms, 180))
        way = axes @ (0.9 * half * [np.cos(angle), np.sin(angle)])
        ends = zip(SPREADS.items(), (middle - way, middle + way), strict=True)
        conditions.append({"name": name, **{side: [blob_near(wish, size)] for (side, size), wish in ends}})
    return Scene(name=terrain.name, conditions=conditions, terrain=terrain)
