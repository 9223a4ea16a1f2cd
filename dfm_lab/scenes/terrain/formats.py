"""One reader for each kind of terrain file. Each imports its library only when it is called."""

import math
import os
import warnings
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyproj

from dfm_lab import limits
from dfm_lab.errors import SceneError
from dfm_lab.files import check_size, decoding
from dfm_lab.scenes.tables.header import Column
from dfm_lab.scenes.terrain.survey import MAX_POINTS, MIN_POINTS, NO_DATA, Sampler, Survey

CHUNK, CHUNK_BYTES = 500_000, 50_000_000
GROUND, NOISE = 2, (7, 18)
UNCLASSIFIED = "The file has no ground class, so every point counts as ground, trees and roofs too."
VERTICAL_UNITS_KEY = 4099
METRES_IN = {9001: 1.0, 9002: 0.3048, 9003: 1200 / 3937}
"""By the GeoTIFF codes for the metre, the foot and the US survey foot."""
BAND_UNITS = {
    "m": 9001,
    "metre": 9001,
    "meter": 9001,
    "ft": 9002,
    "foot": 9002,
    "feet": 9002,
    "us survey foot": 9003,
}
COLUMNS = (
    Column("x", ("//x", "easting", "east", "longitude", "lon", "long"), numeric=True, gaps=True),
    Column("y", ("northing", "north", "latitude", "lat"), numeric=True, gaps=True),
    Column("z", ("elevation", "elev", "altitude", "alt", "height"), numeric=True, gaps=True),
    Column("classification", ("class",), numeric=True, gaps=True, optional=True),
)


def read_las(path: Path) -> Survey:
    from dfm_lab.scenes.terrain.las_layout import open_checked

    ground, everything, count = Sampler(), Sampler(), 0
    with decoding("a LAS or LAZ file"), open_checked(path) as file:
        for chunk in file.chunk_iterator(min(CHUNK, CHUNK_BYTES // file.header.point_format.size)):
            points, classes = np.column_stack([chunk.x, chunk.y, chunk.z]), np.asarray(chunk.classification)
            kept = ~np.isin(classes, NOISE) & ~np.asarray(chunk.withheld, bool)
            ground.add(points[kept & (classes == GROUND)])
            everything.add(points[kept & (not ground.seen)])
            count += len(points)
        if count < file.header.point_count:
            raise SceneError(
                f"It is cut short: it holds {count:,} of its {file.header.point_count:,} points."
            )
    try:
        crs = file.header.parse_crs()
    except pyproj.exceptions.CRSError:
        crs = None  # The terrain's notes then say that the units are unknown.
    keys = {
        key.id: key.value_offset for record in file.header.vlrs for key in getattr(record, "geo_keys", [])
    }
    note = f"Using the {ground.seen:,} ground points of {count:,}." if ground.seen else UNCLASSIFIED
    return Survey(
        ground if ground.seen else everything, crs, METRES_IN.get(keys.get(VERTICAL_UNITS_KEY, 0)), [note]
    )


def read_geotiff(path: Path) -> Survey:
    import rasterio

    with (
        decoding("a GeoTIFF file"),
        warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning),
        rasterio.Env(GDAL_CACHEMAX=128),
        rasterio.open(path, driver="GTiff") as file,
    ):
        if file.count >= 3:
            raise SceneError(
                f"It has {file.count} bands, like a photograph. A terrain has one band of heights."
            )
        limits.SURVEY_POINTS.check(file.width * file.height)
        limits.BLOCK.check(math.prod(file.block_shapes[0]) * np.dtype(file.dtypes[0]).itemsize // 10**6)
        shrink = max((file.width * file.height / MAX_POINTS) ** 0.5, 1)
        shape = max(int(file.height / shrink), 1), max(int(file.width / shrink), 1)
        heights = file.read(1, out_shape=shape, masked=True).astype(float).filled(np.nan)
        # The centres of the very cells that were read.
        rows, columns = ((np.indices(shape) + 0.5).T * np.divide(file.shape, shape)).T // 1 + 0.5
        a, b, c, d, e, f = file.transform[:6]
        z = heights * file.scales[0] + file.offsets[0]
        points = np.stack([a * columns + b * rows + c, d * columns + e * rows + f, z], -1).reshape(-1, 3)
        notes = [f"Sampled from {file.width:,} × {file.height:,} cells."] if shrink > 1 else []
        unit = METRES_IN.get(BAND_UNITS.get((file.units[0] or "").lower(), 0))
        return Survey(
            Sampler.of([points]),
            pyproj.CRS(file.crs.to_wkt()) if file.crs else None,
            unit,
            notes,
            file.transform.is_identity,
        )


def read_text(path: Path) -> Survey:
    from dfm_lab.scenes.tables.rows import read_rows

    ground, everything = Sampler(), Sampler()
    for rows in read_rows(path, COLUMNS, header_optional=True):
        points = rows[["x", "y", "z"]].to_numpy()
        everything.add(points)
        if "classification" in rows:
            ground.add(points[rows["classification"] == GROUND])
    _check_last_height(path, points[-1, 2], rows.index[-1], everything)
    note = f"Using the {ground.seen:,} ground points." if ground.seen else UNCLASSIFIED
    return Survey(ground if ground.seen else everything, notes=[note])


def _check_last_height(path: Path, height: float, line: int, sample: Sampler) -> None:
    """A file that is cut inside its last number would give one deep pit, and flatten all the rest."""
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        if not file.read().isdigit() or sample.seen < MIN_POINTS or height in NO_DATA:
            return
    others = np.concatenate([part[:, 2] for part in sample.parts])[:-1]
    if max(others.min() - height, height - others.max()) > np.ptp(others) / 2 > 0:
        raise SceneError(
            f"It seems cut short: line {line} has no line end, and its height, {height:g}, is far from all "
            "the others. Delete that line, or end it if it is right."
        )


def read_ply(path: Path) -> Survey:
    from trimesh.exchange.ply import load_ply  # VTK's reader would narrow map coordinates to float32.

    with decoding("a PLY file"), path.open("rb") as file:
        header = [
            line.split() for line in takewhile(lambda line: b"end_header" not in line, islice(file, 999))
        ]
        if [b"format", b"ascii", b"1.0"] in header:
            return Survey(Sampler.of(_ply_text(file, header)), notes=[UNCLASSIFIED])
        check_size(path, limits.FILE)  # trimesh reads it whole.
        file.seek(0)
        return _from_rows(load_ply(file, fix_texture=False, skip_materials=True)["vertices"])


def _ply_text(file: BinaryIO, header: list[list[bytes]]) -> Iterator[np.ndarray]:
    """The vertices, which come first, in chunks. Whole, ten million of them would take trimesh 5 GB."""
    count = next(int(words[2]) for words in header if words[:2] == [b"element", b"vertex"])
    names = [words[-1] for words in header if words[:1] == [b"property"]]
    for first in range(0, count, CHUNK):
        lines = list(islice(file, wanted := min(CHUNK, count - first)))
        if len(lines) < wanted:
            raise SceneError(f"It is cut short: it holds {first + len(lines):,} of its {count:,} points.")
        yield np.loadtxt(lines, usecols=[names.index(axis) for axis in (b"x", b"y", b"z")], ndmin=2)


def read_npy(path: Path) -> Survey:
    with decoding("a numeric NPY file"):
        array = np.lib.format.open_memmap(path, "r")
    if array.ndim != 2 or array.shape[1] < 3 or array.dtype.kind not in "fiu":
        raise SceneError(
            f"It holds {array.dtype} of shape {array.shape}, not (n, 3) points or a grid of heights."
        )
    if array.shape[1] <= 10:
        return _from_rows(array)
    step = int(np.ceil((array.size / MAX_POINTS) ** 0.5))
    heights = array[::step, ::step]
    rows, columns = step * np.indices(heights.shape)
    points = np.stack([columns, -rows, heights], -1).reshape(-1, 3).astype(float)
    return Survey(Sampler.of([points]), notes=["Read as a grid of heights, north at the top."], gridded=True)


def _from_rows(rows: np.ndarray) -> Survey:
    chunks = (np.asarray(rows[first : first + CHUNK, :3], float) for first in range(0, len(rows), CHUNK))
    return Survey(Sampler.of(chunks), notes=[UNCLASSIFIED])


READERS: dict[str, Callable[[Path], Survey]] = {
    **dict.fromkeys((".las", ".laz"), read_las),
    **dict.fromkeys((".tif", ".tiff"), read_geotiff),
    **dict.fromkeys((".xyz", ".csv", ".tsv", ".txt"), read_text),
    ".ply": read_ply,
    ".npy": read_npy,
}
