"""From a file's raw points to a terrain: thinning, units, and the change to the lab's frame."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyproj

from dfm_lab.errors import SceneError
from dfm_lab.scenes.terrain.land import HEIGHT, LENGTH, Terrain

MAX_POINTS = 65_536
POOL = 1_000_000
MIN_POINTS = 30
MAX_ASPECT = 12
NO_DATA = (-9999, -99999, -999999, -32767, -32768)


class Sampler:
    """An even random sample of a stream of points of unknown length, in bounded memory."""

    def __init__(self) -> None:
        self.rng = np.random.default_rng(0)
        self.parts = [np.empty((0, 3))]
        self.share, self.seen, self.missing = 1.0, 0, 0

    def add(self, points: np.ndarray) -> None:
        usable = (np.abs(points) < 1e30).all(1) & ~np.isin(points[:, 2], NO_DATA)
        self.seen += int(usable.sum())
        self.missing += int((~usable).sum())
        self.parts.append(points[usable & (self.rng.random(len(points)) < self.share)])
        while sum(map(len, self.parts)) > POOL:
            self.share /= 2
            self.parts = [part[self.rng.random(len(part)) < 0.5] for part in self.parts]

    @classmethod
    def of(cls, chunks: Iterable[np.ndarray]) -> "Sampler":
        sampler = cls()
        for chunk in chunks:
            sampler.add(chunk)
        return sampler


@dataclass
class Survey:
    """What a reader found. `height_unit` is in metres, where the file states it apart from its CRS.

    `gridded` says that x and y only count cells.
    """

    sample: Sampler
    crs: pyproj.CRS | None = None
    height_unit: float | None = None
    notes: list[str] = field(default_factory=list)
    gridded: bool = False

    def to_terrain(self, name: str) -> Terrain:
        points, notes = np.concatenate(self.sample.parts), list(self.notes)
        if len(points) < MIN_POINTS:
            raise SceneError(
                f"It has {len(points)} usable points, and a terrain needs at least {MIN_POINTS}."
            )
        if self.sample.missing:
            notes.append(f"{self.sample.missing:,} points with no data were left out.")
        crs = self.crs
        if crs is None and not self.gridded and _looks_like_degrees(points):
            crs = pyproj.CRS("EPSG:4326")
            notes.append("x and y were taken for longitude and latitude, and heights for metres.")
        units = _metres_per_unit(crs, self.height_unit, points.mean(0)) if crs else np.ones(3)
        if crs is None:
            notes.append("The file names no units, so all three axes are taken to share one.")
        _check_breadth(points[:, :2] * units[:2])
        points = _thin(points, units)
        if len(points) < self.sample.seen:
            notes.append(f"Thinned from {self.sample.seen:,} to {len(points):,} points.")

        low, high = points.min(0), points.max(0)
        extent = (high - low) * units
        across = extent[:2].max() / LENGTH
        proportions = np.array([across, across, extent[2] / HEIGHT or across])
        origin, scale = np.r_[(low + high)[:2] / 2, low[2]], proportions / units
        return Terrain(
            name=name,
            points=((points - origin) / scale).clip(
                [-LENGTH / 2, -LENGTH / 2, 0], [LENGTH / 2, LENGTH / 2, HEIGHT]
            ),
            origin=tuple(origin),
            scale=tuple(scale),
            proportions=tuple(proportions),
            in_metres=crs is not None,
            crs=crs.name if crs else "",
            notes=tuple(notes),
        )


def _looks_like_degrees(points: np.ndarray) -> bool:
    """Ground is never twenty times as tall as it is wide, unless its width is in degrees."""
    extent = np.ptp(points, axis=0)
    return bool((np.abs(points[:, :2]).max(0) <= (360, 90)).all() and extent[2] > 20 * extent[:2].max())


def _metres_per_unit(crs: pyproj.CRS, height_unit: float | None, middle: np.ndarray) -> np.ndarray:
    """Measured on the ellipsoid, which serves for degrees, feet and stretched projections alike."""
    flat = crs.axis_info[0].unit_conversion_factor
    stated = [axis.unit_conversion_factor for axis in crs.axis_info if axis.direction == "up"]
    units = np.array([flat, flat, height_unit or (stated[0] if stated else 1 if crs.is_geographic else flat)])
    if crs.geodetic_crs and (geod := crs.get_geod()):
        step = 1e-4 if crs.is_geographic else 10.0
        to_degrees = pyproj.Transformer.from_crs(crs.to_2d(), crs.geodetic_crs.to_2d(), always_xy=True)
        lon, lat = to_degrees.transform(
            middle[0] + np.array([0, step, 0]), middle[1] + np.array([0, 0, step])
        )
        units[:2] = geod.inv(lon[[0, 0]], lat[[0, 0]], lon[1:], lat[1:])[2] / step
    if not (units > 0).all() or not np.isfinite(units).all():
        raise SceneError(
            f"Its coordinates, around {middle[0]:g}, {middle[1]:g}, do not fit its system, {crs.name}."
        )
    return units


def _check_breadth(plan: np.ndarray) -> None:
    centred = plan - plan.mean(0)
    breadth, length = np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1], axis=0)
    if breadth * MAX_ASPECT <= length:
        raise SceneError(
            f"Its ground is a strip, {length:.4g} long and only {breadth:.2g} wide, with no room for swarms "
            f"to pass. A terrain can be up to {MAX_ASPECT} times as long as it is wide."
        )


def _thin(points: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Keep one point in each cell of a grid, so that sparse parts stay as they are."""
    if len(points) <= MAX_POINTS:
        return points
    plan = (points[:, :2] - points[:, :2].min(0)) * units[:2]
    cells = (plan / np.sqrt(plan.max(0).prod()) * (MAX_POINTS**0.5 - 4)).astype(np.int64)
    return points[np.sort(np.unique(cells[:, 0] * MAX_POINTS + cells[:, 1], return_index=True)[1])]
