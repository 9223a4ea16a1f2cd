import pytest
import torch

from dfm_lab.flow.interpolants import PathSample
from dfm_lab.flow.strays import MARGIN, PULL, find_strays


def test_strays_lie_beside_the_paths_follow_the_nearest_and_drift_back_to_it():
    """Two streams run opposite ways along the lines y = ±0.2."""
    sides = torch.tensor([1.0, -1.0]).view(2, 1, 1).expand(2, 40, 1)

    def paths_at(t):
        return PathSample(sides * torch.tensor([t, 0.2]), sides * torch.tensor([1.0, 0]))

    z, t, velocity = find_strays(paths_at, torch.Generator().manual_seed(0))
    upper = torch.cat([t, torch.full_like(t, 0.2)], 1)
    side = (z * upper).sum(1, keepdim=True).sign()
    way_back = side * upper - z
    distance, drift = way_back.norm(dim=1), velocity - side * torch.tensor([1.0, 0])
    assert len(z) > 1000 and distance.min() > 0.99 * MARGIN
    assert ((drift * way_back).sum(1) / distance).tolist() == pytest.approx(
        (PULL * (distance - MARGIN)).tolist(), abs=1e-3
    )
