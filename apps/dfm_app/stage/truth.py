"""A scene's true map, made ready to draw: the targets that it generates, and a grid for it to warp."""

from functools import lru_cache
from typing import Any

import numpy as np

from dfm_lab import verdicts
from dfm_lab.scenes.scene import Scene
from dfm_lab.scenes.shapes import Blob, Shape

OUTLINE = 2
"""Standard deviations, as in web/shapes.js."""
MOST_NODES = 320


@lru_cache(maxsize=2)
def lattice(scene: Scene) -> tuple[np.ndarray, list[list[int]]]:
    """The nodes and edges of a grid in x–y. It covers only the sources: no field is taught elsewhere."""
    sources = scene.sample("source", 600)
    size = np.mean([np.sqrt(own[:, :2].var(0).sum()) for own in sources])
    points, spacing = np.concatenate(sources), max(size / 2, 0.01 * scene.radius)
    middle = points.mean(0)
    # In 3D the grid lies at the sources' mean height, among the half of the points that is nearest to it.
    heights = np.abs(points - middle)[:, 2:].sum(1)
    flat = (points - middle)[heights <= np.median(heights), :2]
    while True:
        cells, counts = np.unique(np.rint(flat / spacing).astype(int), axis=0, return_counts=True)
        cells = cells[counts >= min(3, counts.max())]
        if len(cells) <= MOST_NODES:
            break
        spacing *= 1.2
    index = {(i, j): number for number, (i, j) in enumerate(cells.tolist())}
    edges = [
        [at, index[to]] for (i, j), at in index.items() for to in ((i + 1, j), (i, j + 1)) if to in index
    ]
    return middle + np.pad(spacing * cells, ((0, 0), (0, scene.dim - 2))), edges


def _image(scene: Scene, shape: Shape) -> dict[str, Any]:
    """The true map's image of a shape: a blob's outline in each plane of its axes, or else some points."""
    assert scene.true_map
    if not isinstance(shape, Blob):
        return {
            "kind": "cloud",
            "points": scene.true_map(shape.sample(np.random.default_rng(0), 120)).tolist(),
        }
    angles, axes = np.linspace(0, 2 * np.pi, 41)[:, None], np.eye(scene.dim)
    planes = [(0, 1), (1, 2), (2, 0)] if scene.dim == 3 else [(0, 1)]
    rings = [shape.placed(OUTLINE * (np.cos(angles) * axes[a] + np.sin(angles) * axes[b])) for a, b in planes]
    return {"kind": "outline", "rings": len(rings), "points": scene.true_map(np.concatenate(rings)).tolist()}


def survey(scene: Scene) -> dict[str, Any]:
    """What the page shows about a scene before any training: generated targets, and broken assumptions."""
    targets = [
        {"q": q, "side": "target", "shape": _image(scene, shape)}
        for q, condition in enumerate(scene.conditions)
        for shape in (() if condition.target else condition.source)
    ]
    return {"targets": targets, **verdicts.remarks(scene)}
