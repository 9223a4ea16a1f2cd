"""A terrain: ground points in the lab's frame, and the way back to the file's own coordinates."""

import hashlib
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import PositiveFloat, model_validator
from scipy import ndimage
from scipy.spatial import KDTree

from dfm_lab.records import Record
from dfm_lab.scenes.shapes import Points

LENGTH, HEIGHT = 10.0, 2.0
CELL = 0.0625
MARGIN = 1.0
UNDERGROUND = 0.05
"""A particle is inside the mountain when it is this far below the nearest ground point."""


class Terrain(Record):
    """`points` are centred, 10 units along the longer side, with heights from 0 to 2.

    origin, scale: the file's coordinates are `origin + scale * point`.
    proportions: the true length of one unit along each axis; in metres if `in_metres`.
    notes: what the reader assumed or left out, for the user.
    """

    name: str
    points: Points
    origin: tuple[float, float, float]
    scale: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    proportions: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    in_metres: bool
    crs: str = ""
    notes: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.points.shape[1] != 3 or len(self.points) < 4 or np.abs(self.points).max() > LENGTH:
            raise ValueError("a terrain needs at least four 3D points, in the lab's frame")
        return self

    @property
    def exaggeration(self) -> float:
        """How many times steeper the lab's frame is than the real ground."""
        return self.proportions[0] / self.proportions[2]

    def to_file_coordinates(self, points: np.ndarray) -> np.ndarray:
        return self.origin + points * self.scale

    @cached_property
    def index(self) -> KDTree:
        return KDTree(self.points[:, :2])

    def height_at(self, points: np.ndarray) -> np.ndarray:
        """The height of the ground point nearest in (x, y), as in the paper's equation (19)."""
        return self.points[self.index.query(points[..., :2])[1], 2]

    def drape(self, points: np.ndarray) -> np.ndarray:
        return np.concatenate([points[..., :2], self.height_at(points)[..., None]], -1)

    @cached_property
    def grid(self) -> np.ndarray:
        """The (x, y) of a square grid that covers the ground with a margin, (rows, columns, 2)."""
        reach = np.ceil((np.abs(self.points[:, :2]).max(0) + MARGIN) / CELL)
        return np.stack(np.meshgrid(*(CELL * np.arange(-n, n + 1) for n in reach)), -1)

    @cached_property
    def _nearest(self) -> tuple[np.ndarray, np.ndarray]:
        return self.index.query(self.grid, 4)

    @property
    def heights(self) -> np.ndarray:
        """The height at each grid node, from its nearest points. Past the edge, the edge continues."""
        distances, rows = self._nearest
        return np.average(self.points[rows, 2], axis=-1, weights=1 / (distances**2 + 1e-4))

    @cached_property
    def footprint(self) -> np.ndarray:
        """Which grid nodes are on surveyed ground. Gaps inside it, as under buildings, count as ground."""
        probes = self.points[:: len(self.points) // 2000 + 1, :2]
        spacing = max(float(np.quantile(self.index.query(probes, 4)[0][:, -1], 0.9)), CELL)
        near = ndimage.binary_fill_holes(self._nearest[0][..., 0] <= 2 * spacing)
        return ndimage.distance_transform_edt(np.pad(near, 1))[1:-1, 1:-1] * CELL > 1.5 * spacing

    def lookup(self, values: np.ndarray, points: np.ndarray) -> np.ndarray:
        """A grid of values, read at the node nearest each point."""
        nodes = np.rint((points[..., :2] - self.grid[0, 0]) / CELL).clip(0, np.array(values.shape[::-1]) - 1)
        return values[nodes[..., 1].astype(int), nodes[..., 0].astype(int)]

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(
            self.points.tobytes() + self.model_dump_json(exclude={"points"}).encode()
        ).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Terrain) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return f"Terrain({self.name!r}, {len(self.points):,} points)"

    __str__ = __repr__
