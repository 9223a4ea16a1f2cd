"""Scoring a flow on a scene. docs/method.md defines each figure."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dfm_lab.flow import metrics
from dfm_lab.flow.solver import MIN_STEPS
from dfm_lab.scenes.scene import Scene
from dfm_lab.scenes.shapes import lone_cloud, sample_shapes

TEST_POINTS = 500
APPROACH_POINTS = 100
SLACK = 0.05
"""How far from even a point-like target still counts as there, as a share of the scene's radius."""


@dataclass(frozen=True)
class Scores:
    """`te` is `None` without a true map, and `closest_approach` with a single condition."""

    arrived: float
    emd: float
    emd_floor: float
    te: float | None
    closest_approach: float | None
    path_length: float


def score(scene: Scene, trace: Callable[[np.ndarray, int], np.ndarray], seed: int) -> Scores:
    """Score `trace` on test points that depend on the seed alone, so every method meets the same ones."""
    rng = np.random.default_rng([seed, 2])
    starts = np.concatenate(scene.sample("source", TEST_POINTS, rng))
    flown = trace(starts, MIN_STEPS)
    paths = np.split(flown, len(scene.conditions), axis=1)
    ends = [path[-1] for path in paths]
    targets, distances, floors = [], [], []
    for shapes, end in zip(scene.shapes("target"), ends, strict=True):
        # The floor needs two samples with no point in common, and EMD is taken at the same size.
        cloud = lone_cloud(shapes)
        size = TEST_POINTS if cloud is None else int(np.clip(len(cloud) // 2, 1, TEST_POINTS))
        drawn = sample_shapes(shapes, rng, 2 * TEST_POINTS)
        targets.append(drawn[:TEST_POINTS])
        distances.append(metrics.emd(end[:size], drawn[:size]))
        floors.append(metrics.emd(drawn[size : 2 * size], drawn[:size]))
    return Scores(
        arrived=float(np.mean(metrics.arrived(ends, targets, SLACK * scene.radius))),
        emd=float(np.mean(distances)),
        emd_floor=float(np.mean(floors)),
        te=metrics.translation_error(flown[-1], scene.true_map(starts)) if scene.true_map else None,
        closest_approach=metrics.closest_approach([path[:, :APPROACH_POINTS] for path in paths]),
        path_length=metrics.path_length(flown),
    )
