"""Shading a terrain, the same way for the map, the surface and the raw points."""

import numpy as np

from dfm_lab.scenes.terrain.land import CELL, HEIGHT, Terrain

SUN = np.array([-0.55, -0.35, 0.76])


def tones(terrain: Terrain) -> np.ndarray:
    """From 0 to 1 at each grid node: lighter where the ground faces the sun, and where it is high."""
    dy, dx = np.gradient(terrain.heights, CELL)
    light = (SUN[2] - SUN[0] * dx - SUN[1] * dy) / np.sqrt(1 + dx**2 + dy**2)
    return (0.72 * light.clip(0) ** 1.5 + 0.36 * terrain.heights / HEIGHT).clip(0, 1)


def surface(terrain: Terrain) -> np.ndarray:
    """The heights, with NaN outside the footprint."""
    return np.where(terrain.footprint, terrain.heights, np.nan)
