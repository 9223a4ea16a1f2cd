"""The shapes that a source or a target is made of."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from dfm_lab import limits
from dfm_lab.flow.polyline import along
from dfm_lab.records import Record

MAX_COORDINATE = 1e100
"""Squares of larger numbers would overflow."""


def as_points(values: Any) -> np.ndarray:
    """A read-only float64 copy of shape (n, d), or a `ValueError` that says what is wrong."""
    try:
        given = np.asarray(values)
        points = given.astype(np.float64, casting="same_kind" if np.iscomplexobj(given) else "unsafe")
    except (TypeError, ValueError, RuntimeError, OverflowError):
        raise ValueError("the points must be real numbers, with as many coordinates in each row") from None
    if points.size == 0:
        raise ValueError("there are no points")
    if points.ndim != 2:
        raise ValueError(f"the points must have shape (n, d), not {points.shape}")
    if not -MAX_COORDINATE <= points.min() <= points.max() <= MAX_COORDINATE:
        row, column = np.unravel_index(np.argmin(np.abs(points) <= MAX_COORDINATE), points.shape)
        value = "NaN" if np.isnan(points[row, column]) else f"{points[row, column]:g}"
        raise ValueError(
            f"point {row} holds {value}; coordinates must be finite and under {MAX_COORDINATE:g}"
        )
    points.flags.writeable = False
    return points


def check_clouds(shapes: Sequence[tuple[int, ...]]) -> None:
    """Refuse arrays of these shapes if one scene cannot hold them all."""
    limits.POINTS.check(sum(shape[0] for shape in shapes if shape))
    limits.DIMENSIONS.check(max((shape[1] for shape in shapes if len(shape) > 1), default=0))
    limits.COORDINATES.check(sum(map(math.prod, shapes)))


def _limited_points(values: Any) -> np.ndarray:
    check_clouds([(len(values),) if isinstance(values, list) else getattr(values, "shape", ())])
    return as_points(values)


def at_most(limit: limits.Limit) -> BeforeValidator:
    """Count a field's items before any of them is looked at."""

    def check(values: Any) -> Any:
        limit.check(len(values) if isinstance(values, str | list | tuple) else 0)
        return values

    return BeforeValidator(check)


Points = Annotated[
    np.ndarray, BeforeValidator(_limited_points), PlainSerializer(np.ndarray.tolist, when_used="json")
]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Spread = Annotated[float, Field(gt=0, le=MAX_COORDINATE)]


class Blob(Record):
    """A Gaussian. `spread` is its standard deviation along each axis before it is turned.

    `angle` turns it anticlockwise in the x–y plane, in degrees.
    """

    kind: Literal["blob"] = "blob"
    centre: Annotated[tuple[Coordinate, ...], at_most(limits.DIMENSIONS)] = Field(min_length=1)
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

    points: Annotated[Points, at_most(limits.STROKE_POINTS)]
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
Shapes = Annotated[tuple[Shape, ...], at_most(limits.SHAPES)]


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
