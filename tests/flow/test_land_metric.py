import numpy as np
import torch

from dfm_lab.flow.land_metric import LandMetric


def test_the_table_matches_the_exact_sum(crossing):
    ground, rng = crossing.terrain.points, np.random.default_rng(0)
    near = rng.choice(ground, 300) + rng.normal(0, [0.05, 0.05, 0.2], (300, 3))
    spots = np.r_[near, [[0, 0, -3], [9, 9, 9]]]
    exact = []
    for z in spots:
        squares = (ground - z) ** 2
        exact.append(1 / (np.exp(-squares.sum(1) / (2 * 0.125**2)) @ squares + 0.001))
    errors = np.abs(LandMetric(ground)(torch.from_numpy(spots).float()).numpy() / exact - 1)
    assert np.median(errors) < 0.02 and errors.max() < 0.15
