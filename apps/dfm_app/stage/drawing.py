"""Scenes as the browser edits them.

A drawing is a scene document, except that clouds and terrains stay on the server and are named by a
reference. Of a cloud the browser gets a few points, and answers with the `scale` and `shift` that the
user has applied.
"""

import hashlib
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dfm_app.cue import own_methods
from dfm_app.visitors import HOST, Visitor
from dfm_lab.errors import SceneError
from dfm_lab.scenes.scene import SIDES, Scene
from dfm_lab.scenes.shapes import Cloud, Shape
from dfm_lab.scenes.terrain.land import Terrain
from dfm_lab.scenes.terrain.sources import TERRAINS, load_terrain

PREVIEW_POINTS = 250
KEPT_POINTS = 3 * HOST.points
KEPT_TERRAINS = 48


def _with_shapes(conditions: list[dict[str, Any]], convert: Callable[[Any], Any]) -> list[dict[str, Any]]:
    return [own | {side: [convert(shape) for shape in own[side]] for side in SIDES} for own in conditions]


class Shelf:
    """Recently used clouds or terrains, up to a total `weight`.

    Room is taken from the visitor who holds most, so that one cannot push the others' files out.
    """

    def __init__(self, capacity: int, weight: Callable[[Any], int]) -> None:
        self.capacity, self.weight = capacity, weight
        self.items: OrderedDict[str, tuple[str, Any]] = OrderedDict()
        self.lock = threading.Lock()

    def put(self, ref: str, item: Any, owner: str) -> str:
        with self.lock:
            self.items[ref] = owner, item
            self.items.move_to_end(ref)
            held: Counter[str] = Counter()
            for holder, kept in self.items.values():
                held[holder] += self.weight(kept)
            while held.total() > self.capacity:
                greediest = held.most_common(1)[0][0]
                oldest = next(key for key, (holder, _) in self.items.items() if holder == greediest)
                held[greediest] -= self.weight(self.items.pop(oldest)[1])
        return ref

    def get(self, ref: str) -> Any:
        with self.lock:
            if ref not in self.items:
                raise SceneError("The server no longer holds this scene's points. Open its file again.")
            self.items.move_to_end(ref)
            return self.items[ref][1]


class Drawings:
    """Converts scenes to drawings and back."""

    def __init__(self) -> None:
        self.clouds, self.terrains = Shelf(KEPT_POINTS, len), Shelf(KEPT_TERRAINS, lambda terrain: 1)

    def from_scene(self, scene: Scene, preset: str | None, visitor: Visitor) -> dict[str, Any]:
        if scene.dim not in (2, 3):
            raise SceneError(
                f"The page shows 2D and 3D scenes, and “{scene.name}” is {scene.dim}D. "
                "`dfm-lab run` and the library take any dimension."
            )
        clouds = [shape for shape in scene.all_shapes if isinstance(shape, Cloud)]
        visitor.limits.check_points(sum(len(cloud.points) for cloud in clouds))
        land = scene.terrain
        return scene.model_dump(mode="json", exclude={"conditions", "terrain"}) | {
            "dim": scene.dim,
            "preset": preset,
            "panels": own_methods(scene, preset),
            "conditions": _with_shapes(list(map(dict, scene.conditions)), partial(self._draw, visitor.name)),
            "terrain": self.terrains.put(preset or land.fingerprint, land, visitor.name) if land else None,
        }

    def to_scene(self, drawing: dict[str, Any], visitor: Visitor) -> Scene:
        shapes = [shape for own in drawing["conditions"] for side in SIDES for shape in own[side]]
        visitor.limits.check_points(
            sum(len(self.clouds.get(s["ref"])) for s in shapes if s["kind"] == "cloud")
        )
        content = {name: drawing[name] for name in Scene.model_fields if name in drawing}
        content["conditions"] = _with_shapes(drawing["conditions"], self._restore)
        content["terrain"] = self.terrain(drawing["terrain"]) if drawing.get("terrain") else None
        return Scene(**content)

    def terrain(self, ref: str) -> Terrain:
        if ref in TERRAINS and ref not in self.terrains.items:
            self.terrains.put(ref, load_terrain(ref), owner=ref)
        return self.terrains.get(ref)

    def _draw(self, owner: str, shape: Shape) -> dict[str, Any]:
        if not isinstance(shape, Cloud):
            return shape.model_dump(mode="json")
        ref = self.clouds.put(
            f"{hashlib.sha256(shape.points.tobytes()).hexdigest()}-{shape.dim}", shape.points, owner
        )
        preview = shape.sample(np.random.default_rng(0), min(len(shape.points), PREVIEW_POINTS))
        moved = {"scale": [1] * shape.dim, "shift": [0] * shape.dim}
        return {"kind": "cloud", "ref": ref, "count": len(shape.points), "points": preview.tolist(), **moved}

    def _restore(self, shape: dict[str, Any]) -> dict[str, Any]:
        if shape["kind"] != "cloud":
            return shape
        return {"kind": "cloud", "points": self.clouds.get(shape["ref"]) * shape["scale"] + shape["shift"]}
