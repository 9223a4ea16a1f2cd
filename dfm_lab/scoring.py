"""Scoring a flow on a scene. docs/method.md defines each figure."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from dfm_lab.flow import metrics
from dfm_lab.flow.solver import MIN_STEPS
from dfm_lab.scenes.scene import Scene
from dfm_lab.scenes.shapes import lone_cloud
from dfm_lab.scenes.terrain.land import UNDERGROUND, Terrain
from dfm_lab.scenes.terrain.zones import in_zones
from dfm_lab.scores import GroundScores, Scores

APPROACH_POINTS = 100
SLACK = 0.05
"""How far from even a point-like target still counts as there, as a share of the scene's radius."""


def _sample_size(scene: Scene) -> int:
    """Test points for each condition: the paper's 500 for two, and fewer for many, as exact EMD is slow."""
    return int(np.clip(1000 // len(scene.conditions), 200, 500))


def share_arrived(scene: Scene, ends: Sequence[np.ndarray] | np.ndarray) -> float:
    """The share of each condition's end points that reached its own target, averaged."""
    targets = scene.sample("target", 500)
    return float(np.mean(metrics.arrived(list(ends), targets, SLACK * scene.radius)))


@lru_cache(maxsize=1)
def _test_targets(scene: Scene, seed: int) -> tuple[list[np.ndarray], float]:
    """A sample of each target, and the EMD floor. Methods that are compared share both."""
    samples, floors, most = [], [], _sample_size(scene)
    drawn = scene.sample("target", 2 * most, np.random.default_rng([seed, 4]))
    for (shapes, _), points in zip(scene.makers("target"), drawn, strict=True):
        # The floor needs two samples with no point in common, and EMD is taken at the same size.
        cloud = lone_cloud(shapes)
        size = most if cloud is None else int(np.clip(len(cloud) // 2, 1, most))
        samples.append(points[:size])
        floors.append(metrics.emd(points[size : 2 * size], points[:size]))
    return samples, float(np.mean(floors))


def score(scene: Scene, trace: Callable[[np.ndarray, int], np.ndarray], seed: int) -> Scores:
    """Score `trace` on test points that depend on the seed alone, so every method meets the same ones."""
    starts = np.concatenate(scene.sample("source", _sample_size(scene), np.random.default_rng([seed, 2])))
    flown = trace(starts, MIN_STEPS)
    ends = np.split(flown[-1], len(scene.conditions))
    targets, floor = _test_targets(scene, seed)
    distances = [metrics.emd(end[: len(target)], target) for end, target in zip(ends, targets, strict=True)]
    return Scores(
        arrived=share_arrived(scene, ends),
        emd=float(np.mean(distances)),
        emd_floor=floor,
        te=metrics.translation_error(flown[-1], scene.true_map(starts)) if scene.true_map else None,
        closest_approach=_closest_approach(scene, flown),
        path_length=metrics.path_length(flown),
        ground=_on_the_ground(scene, scene.terrain, flown) if scene.terrain else None,
    )


def _closest_approach(scene: Scene, flown: np.ndarray) -> float | None:
    return metrics.closest_approach(
        [own[:, :APPROACH_POINTS] for own in np.split(flown, len(scene.conditions), 1)]
    )


def _on_the_ground(scene: Scene, land: Terrain, flown: np.ndarray) -> GroundScores:
    height = flown[..., 2] - land.height_at(flown)
    sa, climb = float(np.abs(height).mean()), metrics.climb(flown)
    true = flown * land.proportions
    metres = {
        "sa": sa * land.proportions[2],
        "climb": climb * land.proportions[2],
        "closest_approach": _closest_approach(scene, true),
        "path_length": metrics.path_length(true),
    }
    underground = float((height < -UNDERGROUND).mean())
    no_go = float(in_zones(scene.no_go, flown).mean()) if scene.no_go else None
    return GroundScores(sa, underground, climb, no_go, metres if land.in_metres else None)
