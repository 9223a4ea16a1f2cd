"""True maps g*. They make targets and score results; no method ever reads one."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from dfm_lab.records import Record
from dfm_lab.scenes.shapes import Coordinate, Points


class AffineMap(Record):
    """g*(x) = matrix·x + shift."""

    kind: Literal["affine"] = "affine"
    matrix: Points
    shift: tuple[float, ...]

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return points @ self.matrix.T + self.shift

    def check(self, dim: int) -> None:
        if {*self.matrix.shape, len(self.shift)} != {dim}:
            raise ValueError(f"The true map needs a {dim}×{dim} matrix and {dim} shifts.")


def _turned(points: np.ndarray, first: int, degrees: float | np.ndarray) -> np.ndarray:
    """Anticlockwise, in the plane of axis `first` and the next."""
    turned = points.copy()
    plane = (points[..., first] + 1j * points[..., first + 1]) * np.exp(1j * np.radians(degrees))
    turned[..., first], turned[..., first + 1] = plane.real, plane.imag
    return turned


class Moves(Record):
    """These moves about `centre`, in the order of the fields. Lengths are in the scene's units.

    bend: adds bend·x² to y.
    twist: turns each point in x–y, by this many degrees for each unit of its distance in that plane.
    shear: adds shear·y to x.
    scale: one factor, or one for each axis. A negative factor mirrors its axis.
    rotate, tilt: degrees in x–y, and then in y–z.
    """

    kind: Literal["moves"] = "moves"
    centre: tuple[Coordinate, ...] = ()
    bend: Coordinate = 0
    twist: Coordinate = 0
    shear: float = Field(0, ge=-1e6, le=1e6)
    scale: float | tuple[float, ...] = 1
    rotate: float = 0
    tilt: float = 0
    shift: tuple[Coordinate, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not np.all((np.abs(self.scale) >= 1e-6) & (np.abs(self.scale) <= 1e6)):
            raise ValueError("a scale must be from a millionth to a million, with either sign")
        return self

    def __call__(self, points: np.ndarray) -> np.ndarray:
        moved = points - (self.centre or 0.0)
        moved[..., 1] += self.bend * moved[..., 0] ** 2
        moved = _turned(moved, 0, self.twist * np.hypot(moved[..., 0], moved[..., 1]))
        moved[..., 0] += self.shear * moved[..., 1]
        moved = _turned(moved * self.scale, 0, self.rotate)
        moved = _turned(moved, 1, self.tilt) if self.tilt else moved
        return moved + (self.centre or 0.0) + (self.shift or 0.0)

    def check(self, dim: int) -> None:
        if dim < (least := 3 if self.tilt else 2):
            raise ValueError(f"This true map needs a scene of at least {least} dimensions.")
        for name in ("centre", "scale", "shift"):
            if (
                isinstance(value := getattr(self, name), tuple)
                and len(value) != dim
                and (value or name == "scale")
            ):
                raise ValueError(f"The true map's {name} needs {dim} numbers, not {len(value)}.")


def mirrors(true_map: AffineMap | Moves, dim: int) -> bool:
    """Whether it swaps left and right hands. A flow is a gradual motion, so no flow can."""
    linear = true_map.matrix if isinstance(true_map, AffineMap) else np.eye(dim) * true_map.scale
    return bool(np.linalg.slogdet(linear).sign < 0)


def _kind(value: Any) -> str:
    fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return "affine" if "matrix" in fields or fields.get("kind") == "affine" else "moves"


TrueMap = Annotated[
    Annotated[AffineMap, Tag("affine")] | Annotated[Moves, Tag("moves")], Discriminator(_kind)
]
