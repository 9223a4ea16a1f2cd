"""A terrain, packed for the browser to draw. web/land.js unpacks it."""

from typing import Any

import numpy as np

from dfm_app.stage.packing import pack
from dfm_lab.scenes.terrain.land import CELL, UNDERGROUND, Terrain
from dfm_lab.viz.relief import tones


def encode(terrain: Terrain) -> dict[str, Any]:
    return {
        "maps": pack(np.stack([terrain.heights, tones(terrain), terrain.footprint], -1)),
        "corner": terrain.grid[0, 0].tolist(),
        "cell": CELL,
        "points": pack(terrain.points),
        "underground": UNDERGROUND,
        "exaggeration": f"{terrain.exaggeration:.2g}",
        "notes": " ".join(terrain.notes),
    }
