"""A scene: up to eight conditions, each with an unpaired source and target."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, field_validator, model_validator
from pydantic_core import to_json

from dfm_lab import limits
from dfm_lab.errors import SceneError
from dfm_lab.files import write_atomically
from dfm_lab.records import Record, check_format, plain_errors
from dfm_lab.scenes.maps import TrueMap
from dfm_lab.scenes.overlap import OVERLAPPING, mingling
from dfm_lab.scenes.shapes import (
    MAX_COORDINATE,
    Blob,
    Cloud,
    Shape,
    Shapes,
    Stroke,
    at_most,
    check_clouds,
    lone_cloud,
    sample_shapes,
)
from dfm_lab.scenes.terrain.land import LENGTH, Terrain
from dfm_lab.scenes.terrain.zones import in_zones

FORMAT, VERSION = "dfm-lab-scene", 1
MAX_CONDITIONS = limits.CONDITIONS.most
TRAINING_POINTS = 20_000
"""Points drawn from a side that is made of shapes. A lone cloud is used whole."""

Side = Literal["source", "target"]
SIDES: tuple[Side, Side] = ("source", "target")


class Condition(Record):
    name: Annotated[str, Field(min_length=1), at_most(limits.NAME)]
    source: Shapes = ()
    target: Shapes = ()


class Scene(Record):
    """On a terrain the scene is 3D and in the terrain's frame, and 2D shapes lie on the ground.

    With a true map, a condition may leave out its target, which is then the map's image of its source.
    """

    name: Annotated[str, at_most(limits.NAME)] = ""
    description: Annotated[str, at_most(limits.DESCRIPTION)] = ""
    conditions: tuple[Condition, ...]
    true_map: TrueMap | None = None
    no_go: Annotated[tuple[Stroke, ...], at_most(limits.ZONES)] = ()
    terrain: Terrain | None = None

    def __init__(self, /, **values: Any) -> None:
        with plain_errors(SceneError):
            super().__init__(**values)

    @field_validator("conditions", mode="before")
    @classmethod
    def _counted(cls, conditions: Any) -> Any:
        if isinstance(conditions, list | tuple):
            cls.check_count(len(conditions))
        return conditions

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.check_count(len(self.conditions))
        self._check_limits()
        for condition in self.conditions:
            name = condition.name
            if self.names.count(name) > 1:
                raise ValueError(f"Two conditions are named “{name}”.")
            needed = SIDES[:1] if self.true_map and not self.terrain else SIDES
            if missing := [side for side in needed if not getattr(condition, side)]:
                raise ValueError(f"Condition “{name}” has no {' and no '.join(missing)}.")
            dims = {2, 3} if self.terrain else {self.dim}
            for side in SIDES:
                if other := {shape.dim for shape in getattr(condition, side)} - dims:
                    raise ValueError(
                        f"Mixed dimensions: the {side} of “{name}” is {other.pop()}D, "
                        f"but the scene begins in {self.dim}D."
                    )
        if self.true_map:
            self.true_map.check(self.dim)
        if self.generates_targets and not (np.abs(self.overview) <= MAX_COORDINATE).all():
            raise ValueError(f"The true map sends points beyond {MAX_COORDINATE:g}.")
        if self.no_go and (not self.terrain or any(zone.dim != 2 for zone in self.no_go)):
            raise ValueError("No-go zones are 2D strokes, and need a scene on a terrain.")
        if self.terrain:
            self._check_on(self.terrain)
        return self

    def _check_limits(self) -> None:
        shapes = [*self.all_shapes, *self.no_go]
        limits.SHAPES.check(len(shapes))
        limits.STROKE_POINTS.check(sum(len(shape.points) for shape in shapes if isinstance(shape, Stroke)))
        check_clouds([shape.points.shape for shape in shapes if not isinstance(shape, Blob)])

    def _check_on(self, terrain: Terrain) -> None:
        """Shapes that lie on the ground need ground under them; 3D points only need to be in its frame."""
        for side in SIDES:
            for name, shapes, points in zip(
                self.names, self.shapes(side), self.sample(side, 100), strict=True
            ):
                near = terrain.index.query(points[:, :2])[0] < (0.3 if shapes[0].dim == 2 else LENGTH / 2)
                if (near | terrain.lookup(terrain.footprint, points)).mean() < 0.5:
                    raise ValueError(
                        f"The {side} of “{name}” is off the terrain. Positions are in the terrain's frame, "
                        "which is centred and 10 units long."
                    )

    @staticmethod
    def check_count(conditions: int) -> None:
        if not 1 <= conditions <= MAX_CONDITIONS:
            raise SceneError(f"A scene needs 1 to {MAX_CONDITIONS} conditions, not {conditions}.")

    @classmethod
    def from_points(
        cls, points: Mapping[Any, tuple[ArrayLike | None, ArrayLike | None]], terrain: Terrain | None = None
    ) -> Self:
        """A scene from `{name: (source, target)}`. The arrays are (n, d); n may differ between them."""
        if not isinstance(points, Mapping):
            raise SceneError("The points must be a mapping such as {'red': (source, target)}.")
        cls.check_count(len(points))
        conditions = []
        for name, pair in points.items():
            if not hasattr(pair, "__len__") or len(pair) != 2:
                raise SceneError(f"Condition “{name}” must be a pair of arrays: (source, target).")
            sides: dict[str, list[Cloud]] = {}
            for side, values in zip(SIDES, pair, strict=True):
                try:
                    with plain_errors(SceneError):
                        sides[side] = [] if values is None else [Cloud.model_validate({"points": values})]
                except SceneError as error:
                    cause = str(error).removeprefix("points: ").removesuffix(".")
                    raise SceneError(
                        f"In the {side} of condition “{name}”, {cause[0].lower()}{cause[1:]}."
                    ) from None
            conditions.append({"name": str(name), **sides})
        return cls(conditions=conditions, terrain=terrain)

    def changed(self, **changes: Any) -> Self:
        """A copy with some fields replaced, such as `no_go`, and checked again."""
        return type(self)(**{name: getattr(self, name) for name in Scene.model_fields} | changes)

    def with_true_map(self, **moves: Any) -> Self:
        """A copy whose targets are made from its sources. The keywords are those of `Moves`."""
        conditions = [condition.model_copy(update={"target": ()}) for condition in self.conditions]
        return self.changed(conditions=conditions, true_map=moves, description="")

    @classmethod
    def from_document(cls, document: object) -> Self:
        return cls(**check_format(document, FORMAT, VERSION, SceneError))

    def to_document(self, arrays: bool = False) -> dict[str, Any]:
        """The scene as its file holds it; with `arrays`, points are left as NumPy arrays."""
        content = self.model_dump(mode="python" if arrays else "json", exclude_none=True)
        return {"format": FORMAT, "version": VERSION, **content}

    def to_json(self) -> str:
        return to_json(self.to_document(arrays=True), fallback=np.ndarray.tolist).decode()

    def save(self, path: str | PathLike[str]) -> Path:
        if Path(path).suffix.lower() != ".json":
            raise SceneError(f"Scenes are saved as JSON, so {Path(path).name!r} must end in .json.")
        return write_atomically(Path(path).expanduser(), self.to_json().encode())

    @property
    def names(self) -> list[str]:
        return [condition.name for condition in self.conditions]

    @property
    def dim(self) -> int:
        return 3 if self.terrain else self.conditions[0].source[0].dim

    def shapes(self, side: Side) -> list[tuple[Shape, ...]]:
        return [getattr(condition, side) for condition in self.conditions]

    @property
    def all_shapes(self) -> list[Shape]:
        """Those of every source and target."""
        return [shape for own in self.conditions for shape in (*own.source, *own.target)]

    @property
    def generates_targets(self) -> bool:
        return not all(self.shapes("target"))

    def makers(self, side: Side) -> list[tuple[tuple[Shape, ...], Callable[[np.ndarray], np.ndarray]]]:
        """For each condition, the shapes that this side is drawn from, and what then moves the points."""
        return [
            (own.source, self.true_map) if self.true_map and not shapes else (shapes, self._placed)
            for own, shapes in zip(self.conditions, self.shapes(side), strict=True)
        ]

    def sample(self, side: Side, count: int, seed: int | np.random.Generator = 0) -> list[np.ndarray]:
        """`count` points from this side of each condition."""
        rng = np.random.default_rng(seed)
        drawn = [sample_shapes(shapes, rng, count, place) for shapes, place in self.makers(side)]
        # One seed would otherwise give a generated target in its source's order.
        return [
            own if shapes else rng.permutation(own)
            for own, shapes in zip(drawn, self.shapes(side), strict=True)
        ]

    def _placed(self, points: np.ndarray) -> np.ndarray:
        return self.terrain.drape(points) if self.terrain and points.shape[1] == 2 else points

    def training_points(self, side: Side, rng: np.random.Generator) -> list[np.ndarray]:
        return [
            sample_shapes(shapes, rng, TRAINING_POINTS, place)
            if (cloud := lone_cloud(shapes)) is None
            else place(cloud if own else rng.permutation(cloud))
            for own, (shapes, place) in zip(self.shapes(side), self.makers(side), strict=True)
        ]

    @cached_property
    def overlaps(self) -> bool:
        """Whether conditions overlap at the start or at the end."""
        return any(mingling(self.sample(side, 400)) > OVERLAPPING for side in SIDES)

    @cached_property
    def overview(self) -> np.ndarray:
        """A fixed sample of the whole scene, by which it is centred, scaled and framed."""
        rng = np.random.default_rng(0)
        return np.concatenate([points for side in SIDES for points in self.sample(side, 1000, rng)])

    @property
    def radius(self) -> float:
        """The root-mean-square distance of the scene's points from their centre; 1 if all coincide."""
        return float(np.sqrt((self.overview - self.overview[0]).var(0).sum())) or 1.0

    @cached_property
    def no_go_map(self) -> np.ndarray:
        """Which nodes of the terrain's grid lie in a no-go zone."""
        return in_zones(self.no_go, self.terrain.grid) if self.terrain else np.zeros((0, 0), bool)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for scenes that give equal results, whatever they and their conditions are called."""
        digest = hashlib.sha256(self.true_map.model_dump_json().encode() if self.true_map else b"")
        digest.update(self.terrain.fingerprint.encode() if self.terrain else b"")
        for shapes in (*self.shapes("source"), *self.shapes("target"), self.no_go):
            for shape in shapes:
                digest.update(f"{shape.kind} {shape.dim}".encode())
                digest.update(
                    shape.points.tobytes() if isinstance(shape, Cloud) else shape.model_dump_json().encode()
                )
            digest.update(b"end of side")
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scene) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[str, ...]:
        return self.fingerprint, self.name, self.description, *self.names

    def __repr__(self) -> str:
        return f"Scene({self.name!r}, {self.dim}D, conditions={self.names})"

    __str__ = __repr__
