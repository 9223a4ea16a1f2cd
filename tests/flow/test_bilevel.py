import math

import pytest
import torch

from dfm_lab.flow.bilevel import WarpedBend, private_field
from dfm_lab.flow.interpolants import PrivateBend, interpolate
from dfm_lab.flow.recipes import RECIPES


def seeded():
    return torch.Generator().manual_seed(0)


def shaken(bend, generator):
    for weight in bend.requires_grad_(False).parameters():
        weight.add_(0.2 * torch.randn(weight.shape, generator=generator))
    return bend.double()


@pytest.mark.parametrize("dim", [1, 2, 3, 6])
@pytest.mark.parametrize("kind", ["warped", "private"])
def test_paths_meet_both_ends_and_their_velocity_is_their_derivative(kind, dim):
    generator = seeded()
    x, y = torch.randn(2, 3, 40, dim, generator=generator)
    if kind == "warped":
        bend = WarpedBend(3, dim, generator)
        bend.start(x, 2 * y + 1, generator)
    else:
        bend = PrivateBend(3, dim, RECIPES["default"].architecture, generator)
    bend, x, y, t = (
        shaken(bend, generator),
        x.double(),
        y.double(),
        torch.rand(3, 40, 1, generator=generator).double(),
    )
    for end, points in ((0, x), (1, y)):
        torch.testing.assert_close(interpolate(bend, x, y, 0 * t + end).z, points, atol=1e-5, rtol=0)
    slope = (interpolate(bend, x, y, t + 1e-5).z - interpolate(bend, x, y, t - 1e-5).z) / 2e-5
    torch.testing.assert_close(interpolate(bend, x, y, t).velocity, slope, atol=1e-4, rtol=1e-5)


def test_a_private_field_is_the_minimiser_of_its_own_loss():
    z, noise = torch.randn(2, 2, 4000, 2, generator=seeded())
    true = torch.stack(
        [z[0] @ torch.tensor([[0.0, 1], [-1, 0]]) + 3, z[1].prod(1, keepdim=True).expand(-1, 2)]
    )
    fitted = private_field(z, true + noise)
    assert (fitted - true).square().mean() < 0.005
    # At a minimum, what is left over is at right angles to every field of the class.
    assert ((true + noise - fitted) * z.square()).mean(1).abs().max() < 2e-3


def test_the_gap_closes_at_the_true_map_and_not_at_another_with_the_same_mixture():
    generator, angles = seeded(), torch.arange(3) * 2 * math.pi / 3
    centres = 1.5 * torch.stack([angles.cos(), angles.sin()], 1)[:, None]
    x, y = torch.randn(2, 3, 2000, 2, generator=generator) + torch.stack([centres, centres.roll(-1, 0)])
    bend = WarpedBend(3, 2, generator).requires_grad_(False)
    gaps = bend.start(x, y, generator)
    assert gaps[0] > 2 and gaps[-1] < 0.05
    assert bend.warp.turn[0, 1].item() == pytest.approx(2 * math.pi / 3, abs=0.15)
