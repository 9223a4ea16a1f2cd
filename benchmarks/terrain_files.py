"""Time and memory to load ten million points in each terrain format: python benchmarks/terrain_files.py"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import laspy
import numpy as np
import pandas as pd
import pyproj
import rasterio
from measure import time_python

CRS = "EPSG:32610"


def write_las(path: Path, points: np.ndarray, classes: np.ndarray | int = 2, crs: str | None = CRS) -> None:
    header = laspy.LasHeader(point_format=6, version="1.4")
    header.offsets, header.scales = points.min(0), np.ptp(points, axis=0) / 1e9
    if crs:
        header.add_crs(pyproj.CRS(crs))
    las = laspy.LasData(header)
    las.x, las.y, las.z = points.T
    las.classification = np.broadcast_to(classes, len(points))
    las.write(path)


def write_geotiff(path: Path, points: np.ndarray, crs: str = CRS) -> None:
    """`points` fill a square grid, row by row. -9999 marks cells with no data."""
    side = round(len(points) ** 0.5)
    dx, dy = (points[-1, :2] - points[0, :2]) / (side - 1)
    transform = rasterio.Affine(dx, 0, points[0, 0] - dx / 2, 0, dy, points[0, 1] - dy / 2)
    with rasterio.open(path, "w", "GTiff", side, side, 1, crs, transform, "float64", nodata=-9999) as file:
        file.write(points[:, 2].reshape(side, side), 1)


def write_ply(path: Path, points: np.ndarray, text: bool = False) -> None:
    encoding = "ascii" if text else "binary_little_endian"
    lines = ["ply", f"format {encoding} 1.0", f"element vertex {len(points)}"]
    with path.open("wb") as file:
        file.write(
            "\n".join([*lines, *(f"property double {axis}" for axis in "xyz"), "end_header\n"]).encode()
        )
        if text:
            np.savetxt(file, points, "%.3f")
        else:
            file.write(points.astype("<f8").tobytes())


WRITERS: dict[str, Callable[[Path, np.ndarray], object]] = {
    "hill.las": write_las,
    "hill.laz": write_las,
    "hill.tif": write_geotiff,
    "hill.npy": np.save,
    "hill.ply": write_ply,
    "text.ply": lambda path, points: write_ply(path, points, text=True),
    "hill.xyz": lambda path, points: np.savetxt(path, points, "%.3f"),
    "hill.csv": lambda path, points: pd.DataFrame(points.round(3), columns=[*"xyz"]).to_csv(
        path, index=False
    ),
    "comma.csv": lambda path, points: pd.DataFrame(points.round(3), columns=[*"xyz"]).to_csv(
        path, index=False, sep=";", decimal=","
    ),
}


def hill(side: int) -> np.ndarray:
    """A hill 3 km across and 800 m high, at map coordinates."""
    x, y = np.meshgrid(*[np.linspace(-1500, 1500, side)] * 2)
    z = 1000 + 800 * np.exp(-(x**2 + y**2) / 700**2) + 20 * np.sin(x / 90)
    return np.stack([x + 594_000, y + 5_189_000, z], -1).reshape(-1, 3).round(3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=10_000_000)
    points = hill(round(parser.parse_args().points ** 0.5))
    print(f"{len(points):,} points; the targets are 20 s and 1500 MB, imports included")
    for name, write in WRITERS.items():
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name), points)
            code = "import sys, dfm_lab; dfm_lab.load_terrain(sys.argv[1])"
            time_python(name, "-c", code, Path(folder, name))


if __name__ == "__main__":
    main()
