import math
from itertools import combinations, product

import pytest
import torch

from dfm_lab.flow.losses import ETA, collision_loss, flow_matching_loss, kernel


def test_collision_loss_is_equation_14_with_sigma1_in_space_and_sigma2_in_time():
    generator = torch.Generator().manual_seed(0)
    z, t = torch.randn(3, 5, 2, generator=generator), torch.rand(3, 5, 1, generator=generator)

    def k(a, sigma):
        return max(math.exp(-(a**2) / (2 * sigma**2)), ETA)

    expected = sum(
        k(abs(t[i, m] - t[j, n]).item(), 0.2) * k(math.dist(z[i, m], z[j, n]), 1.5) / 25
        for (i, j), m, n in product(combinations(range(3), 2), range(5), range(5))
    )
    assert collision_loss(z, t, 1.5, 0.2).item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("sigma", [1e-300, 1.0])
def test_kernel_runs_from_one_to_its_floor(sigma):
    assert kernel(torch.tensor([0, 1e6]), sigma).tolist() == pytest.approx([1, ETA], rel=1e-4, abs=0)


def test_flow_matching_loss_is_the_mean_squared_norm():
    assert flow_matching_loss(torch.zeros(2, 2), torch.tensor([[3.0, 4.0], [0.0, 1.0]])) == 13
