import pytest
import torch

from dfm_lab.flow.interpolants import CurveBend, NetworkBend, interpolate
from dfm_lab.flow.pieces import Pieces
from dfm_lab.flow.recipes import RECIPES, TERRAIN_RECIPES


@pytest.fixture(params=["straight", "network", "curves", "curves with lanes", "tilted curves with lanes"])
def case(request):
    generator = torch.Generator().manual_seed(0)
    x, y = torch.randn(2, 3, 300, 3, generator=generator)
    if "lanes" in request.param:
        x[:, ::2] += 30
    bend = None
    if request.param == "network":
        bend = NetworkBend(3, RECIPES["paper"].architecture, generator).double()
    elif request.param != "straight":
        shape = (TERRAIN_RECIPES if "tilted" in request.param else RECIPES)["default"].architecture
        bend = CurveBend(Pieces.find(x, generator), Pieces.find(y, generator), shape, generator).double()
        for weights in bend.parameters():
            weights.data.normal_(generator=generator)
    return bend, x.double(), y.double(), torch.rand(3, 300, 1, generator=generator).double()


def test_paths_start_at_x_and_end_at_y(case):
    bend, x, y, t = case
    torch.testing.assert_close(interpolate(bend, x, y, torch.zeros_like(t)).z, x)
    torch.testing.assert_close(interpolate(bend, x, y, torch.ones_like(t)).z, y)


def test_velocity_matches_finite_differences(case):
    bend, x, y, t = case
    later, earlier = (interpolate(bend, x, y, t + h).z for h in (1e-7, -1e-7))
    torch.testing.assert_close(
        interpolate(bend, x, y, t).velocity, (later - earlier) / 2e-7, atol=1e-5, rtol=0
    )


def test_separate_blobs_are_separate_pieces_and_a_long_shape_is_one():
    generator = torch.Generator().manual_seed(0)
    noise = torch.randn(2, 1000, 2, generator=generator)
    noise[0, :400] += 12
    noise[1] *= torch.tensor([3, 0.3])
    pieces = Pieces.find(noise, generator)
    assert pieces.counts.tolist() == [2, 1]
    assert pieces(noise)[0].tolist() == [1] * 400 + [0] * 600
