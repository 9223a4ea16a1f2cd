"""The shapes that a source or a target is made of."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from dfm_lab.flow.polyline import along
from dfm_lab.records import Record

MAX_COORDINATE = 1e100
"""Squares of larger numbers would overflow."""


def as_points(values: Any) -> np.ndarray:
    """A read-only float64 copy of shape (n, d), or a `ValueError` that says what is wrong."""
    try:
        points = np.asarray(values).astype(
            np.float64, casting="same_kind" if np.iscomplexobj(values) else "unsafe"
        )
    except (TypeError, ValueError, RuntimeError):
        raise ValueError("the points must be real numbers, with as many coordinates in each row") from None
    if points.size == 0:
        raise ValueError("there are no points")
    if points.ndim != 2:
        raise ValueError(f"the points must have shape (n, d), not {points.shape}")
    if not (usable := np.abs(points) <= MAX_COORDINATE).all():
        row, column = np.argwhere(~usable)[0]
        value = "NaN" if np.isnan(points[row, column]) else f"{points[row, column]:g}"
        raise ValueError(
            f"point {row} holds {value}; coordinates must be finite and under {MAX_COORDINATE:g}"
        )
    points.flags.writeable = False
    return points


Points = Annotated[
    np.ndarray, BeforeValidator(as_points), PlainSerializer(np.ndarray.tolist, when_used="json")
]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Spread = Annotated[float, Field(gt=0, le=MAX_COORDINATE)]


class Blob(Record):
    """A Gaussian. `spread` is its standard deviation along each axis before it is turned.

    `angle` turns it anticlockwise in the x–y plane, in degrees.
    """

    kind: Literal["blob"] = "blob"
    centre: tuple[Coordinate, ...] = Field(min_length=1)
    spread: tuple[Spread, ...]
    angle: float = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.spread) != self.dim:
            raise ValueError(f"the centre has {self.dim} coordinates but the spread has {len(self.spread)}")
        return self

    @property
    def dim(self) -> int:
        return len(self.centre)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return self.placed(rng.standard_normal((count, self.dim)))

    def placed(self, steps: np.ndarray) -> np.ndarray:
        """The points that lie these numbers of standard deviations along the blob's own axes."""
        offsets = steps * self.spread
        if self.dim > 1:
            cos, sin = np.cos(np.radians(self.angle)), np.sin(np.radians(self.angle))
            offsets[:, :2] = offsets[:, :2] @ [[cos, sin], [-sin, cos]]
        return offsets + self.centre


class _Outlined(Record):
    points: Points

    @property
    def dim(self) -> int:
        return self.points.shape[1]


class Stroke(_Outlined):
    """A brush stroke: even along the line through `points`, and blurred by a Gaussian of `spread`."""

    kind: Literal["stroke"] = "stroke"
    spread: Spread

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        line = along(self.points, rng.random(count))
        return line + self.spread * rng.standard_normal(line.shape)


class Cloud(_Outlined):
    """Points that a user brought. A sample repeats none until all have been used."""

    kind: Literal["cloud"] = "cloud"

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        rows = rng.choice(len(self.points), min(count, len(self.points)), replace=False)
        return self.points[np.resize(rows, count)]


Shape = Annotated[Blob | Stroke | Cloud, Field(discriminator="kind")]


def sample_shapes(
    shapes: tuple[Shape, ...], rng: np.random.Generator, count: int, place: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """`count` independent points of a mixture in which every shape weighs the same."""
    counts = rng.multinomial(count, np.full(len(shapes), 1 / len(shapes)))
    parts = [place(shape.sample(rng, share)) for shape, share in zip(shapes, counts, strict=True)]
    return rng.permutation(np.concatenate(parts))


def lone_cloud(shapes: tuple[Shape, ...]) -> np.ndarray | None:
    """The points of a side that is one cloud and nothing else, and so cannot be sampled afresh."""
    return shapes[0].points if len(shapes) == 1 and isinstance(shapes[0], Cloud) else None
