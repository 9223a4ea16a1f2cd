"""Scenes as the browser edits them.

A drawing is a scene document, except that a cloud stays on the server. The browser gets a few of its
points and its `ref`, and answers with the `scale` and `shift` that the user has applied.
"""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np

from dfm_lab.errors import SceneError
from dfm_lab.scenes.scene import SIDES, Scene
from dfm_lab.scenes.shapes import Cloud, Shape

PREVIEW_POINTS = 250
KEPT_BYTES = 200_000_000


def _with_shapes(conditions: list[dict[str, Any]], convert: Callable[[Any], Any]) -> list[dict[str, Any]]:
    return [own | {side: [convert(shape) for shape in own[side]] for side in SIDES} for own in conditions]


class Drawings:
    """Converts both ways, and keeps the most recently used clouds."""

    def __init__(self) -> None:
        self.clouds: OrderedDict[str, np.ndarray] = OrderedDict()
        self.lock = threading.Lock()

    def from_scene(self, scene: Scene) -> dict[str, Any]:
        if scene.dim not in (2, 3):
            raise SceneError(
                f"The page shows 2D and 3D scenes, and “{scene.name}” is {scene.dim}D. "
                "`dfm-lab run` and the library take any dimension."
            )
        rest = scene.model_dump(mode="json", exclude={"conditions"})
        conditions = _with_shapes([dict(condition) for condition in scene.conditions], self._draw)
        return rest | {"dim": scene.dim, "conditions": conditions}

    def to_scene(self, drawing: dict[str, Any]) -> Scene:
        rest = {name: drawing[name] for name in Scene.model_fields if name in drawing}
        return Scene(**rest | {"conditions": _with_shapes(drawing["conditions"], self._restore)})

    def _draw(self, shape: Shape) -> dict[str, Any]:
        if not isinstance(shape, Cloud):
            return shape.model_dump(mode="json")
        ref = f"{hashlib.sha256(shape.points.tobytes()).hexdigest()}-{shape.dim}"
        with self.lock:
            self.clouds[ref] = shape.points
            self.clouds.move_to_end(ref)
            while sum(points.nbytes for points in self.clouds.values()) > max(
                KEPT_BYTES, shape.points.nbytes
            ):
                self.clouds.popitem(last=False)
        preview = shape.sample(np.random.default_rng(0), min(len(shape.points), PREVIEW_POINTS))
        moved = {"scale": [1] * shape.dim, "shift": [0] * shape.dim}
        return {"kind": "cloud", "ref": ref, "count": len(shape.points), "points": preview.tolist(), **moved}

    def _restore(self, shape: dict[str, Any]) -> dict[str, Any]:
        if shape["kind"] != "cloud":
            return shape
        with self.lock:
            if shape["ref"] not in self.clouds:
                raise SceneError("The server no longer holds this scene's points. Open its file again.")
            self.clouds.move_to_end(shape["ref"])
            points = self.clouds[shape["ref"]]
        return {"kind": "cloud", "points": points * shape["scale"] + shape["shift"]}
