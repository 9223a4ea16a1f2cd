"""How well a flow did. Arrays are NumPy, one for each condition, in the scene's units."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from dfm_lab.flow.assignment import cheapest_order


def emd(a: np.ndarray, b: np.ndarray) -> float:
    """The exact 1-Wasserstein distance between two samples of one size, with Euclidean cost."""
    cost = cdist(a, b)
    return float(cost[np.arange(len(a)), cheapest_order(cost)].mean())


def arrived(ends: Sequence[np.ndarray], targets: Sequence[np.ndarray], slack: float) -> list[np.ndarray]:
    """For each end point, whether it reached its own target.

    It has if no other target's points are nearer, and its own are within twice that target's
    root-mean-square radius plus `slack`. Without the second test a lone condition could never miss.
    """
    verdicts = []
    for own, points in enumerate(ends):
        distances = np.stack([cdist(points, target, "sqeuclidean").min(1) for target in targets])
        reach = 2 * np.sqrt(targets[own].var(0).sum()) + slack
        verdicts.append(distances[own] <= np.minimum(distances.min(0), reach**2))
    return verdicts


def translation_error(ends: np.ndarray, truth: np.ndarray) -> float:
    """TE, the mean of ‖flow(x) − g*(x)‖."""
    return float(np.linalg.norm(ends - truth, axis=-1).mean())


def gaps(paths: Sequence[np.ndarray]) -> np.ndarray:
    """At each moment, the least distance between particles of two conditions. Paths are (frames, n, d)."""
    squared = [
        [cdist(a, b, "sqeuclidean").min() for a, b in zip(one, other, strict=True)]
        for one, other in combinations(paths, 2)
    ]
    return np.sqrt(np.min(squared, 0))


def closest_approach(paths: Sequence[np.ndarray]) -> float | None:
    return float(gaps(paths).min()) if len(paths) > 1 else None


def climb(paths: np.ndarray) -> float:
    """The mean of each path's total ascent."""
    return float(np.diff(paths[..., 2], axis=0).clip(0).sum(0).mean())


def path_length(paths: np.ndarray) -> float:
    """The mean length of paths of shape (frames, n, d)."""
    return float(np.linalg.norm(np.diff(paths, axis=0), axis=-1).sum(0).mean())
