import numpy as np
import ot
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from dfm_lab.flow.assignment import SMALL, cheapest_order
from dfm_lab.flow.metrics import emd


@pytest.mark.parametrize(("scale", "apart"), [(1, 0), (1, 50), (1e-60, 0), (1e60, 3), (0, 0)])
def test_guessing_the_prices_leaves_the_optimum_exact(scale, apart):
    a, b = np.random.default_rng(0).normal(size=(2, SMALL + 20, 2))
    cost, rows = scale * cdist(a, b + apart), np.arange(len(a))
    order = cheapest_order(cost)
    assert sorted(order) == rows.tolist()
    best = cost[linear_sum_assignment(cost)].sum()
    assert cost[rows, order].sum() == pytest.approx(best, rel=1e-12, abs=0)


def test_heaps_of_equal_points_in_unequal_numbers():
    a, b = np.zeros((2, 500, 1))
    a[:1], b[:499] = 1, 1
    cost = cdist(a, b)
    assert cost[np.arange(500), cheapest_order(cost)].sum() == 498


def test_emd_agrees_with_an_independent_solver():
    a, b = np.random.default_rng(1).normal(size=(2, 400, 3))
    assert emd(a, 2 * b + 1) == pytest.approx(ot.emd2([], [], cdist(a, 2 * b + 1)), rel=1e-9)
