from itertools import permutations

import numpy as np
import pytest

from dfm_lab.flow import metrics
from dfm_lab.flow.budget import structure


@pytest.mark.parametrize("scale", [1e-20, 1, 1e9])
def test_emd_matches_brute_force(scale):
    a, b = scale * np.random.default_rng(0).normal(size=(2, 6, 3))
    best = min(np.linalg.norm(a - b[list(order)], axis=1).mean() for order in permutations(range(6)))
    assert metrics.emd(a, b) / best == pytest.approx(1)


def test_arriving_means_nearest_to_the_own_target_and_not_far_from_it():
    targets = [np.array([[-1.0, 0], [1, 0]]), np.array([[3.0, 0], [5, 0]])]
    ends = [np.array([[0.0, 1], [2.5, 0], [-40, 0]]), np.array([[4.0, 0]])]
    assert [v.tolist() for v in metrics.arrived(ends, targets, 0)] == [[True, False, False], [True]]


def test_closest_approach_compares_only_the_same_moment():
    t = np.linspace(0, 1, 11)[:, None, None]
    leader, follower = (10 * t + 2) * [1, 0], 10 * t * [1, 0]
    assert metrics.closest_approach([leader, follower]) == pytest.approx(2)
    assert metrics.closest_approach([leader]) is None
    assert metrics.path_length(leader) == pytest.approx(10)


def test_structure_tells_a_ring_from_a_stretched_blob():
    rng = np.random.default_rng(1)
    angles = rng.uniform(0, 2 * np.pi, 400)
    ring = np.c_[np.cos(angles), np.sin(angles)] + 0.05 * rng.normal(size=(400, 2))
    assert abs(structure(rng.normal(size=(400, 2)) * [9, 0.1])) < 0.3
    assert structure(ring) > 1
    assert structure(np.ones((400, 2))) == 0
