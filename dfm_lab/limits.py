"""The most that the lab takes. docs/formats.md lists the same numbers."""

from dataclasses import dataclass

from dfm_lab.errors import SceneError


@dataclass(frozen=True)
class Limit:
    most: int
    of: str

    def check(self, count: int, exact: bool = True) -> None:
        """Call it before allocating. A count that is not `exact` is left out of the message."""
        if count > self.most:
            found = f"{count:,}" if exact else "too many"
            raise SceneError(f"There are {found} {self.of}, and the limit is {self.most:,}.")


CONDITIONS = Limit(8, "conditions")
POINTS = Limit(10_000_000, "points in the scene")
COORDINATES = Limit(64_000_000, "coordinates in the scene")
DIMENSIONS = Limit(4096, "dimensions")
SHAPES = Limit(1000, "shapes in the scene")
STROKE_POINTS = Limit(100_000, "points along the scene's strokes")
ZONES = Limit(100, "no-go zones")
NAME = Limit(300, "characters in the name")
DESCRIPTION = Limit(10_000, "characters in the description")

FILE = Limit(2000, "MB in the file")
"""Any scene within the other limits is smaller than this as JSON."""
LARGE_FILE = Limit(20_000, "MB in the file")
"""For weights, and for terrains that are read a part at a time."""
LINE = Limit(100_000, "characters in a line")

SURVEY_POINTS = Limit(2_000_000_000, "points or cells in the terrain")
BLOCK = Limit(1000, "MB in one of its blocks")
"""A GeoTIFF's tile or strip, or a LAZ file's chunk, which is unpacked whole."""

PICTURE_CONDITIONS = Limit(32, "conditions")
LABELS = Limit(5_000_000, "labels")
PIXELS = Limit(80_000_000, "pixels in it")
"""After decoding. A JPEG is decoded at down to an eighth of its width and height."""
