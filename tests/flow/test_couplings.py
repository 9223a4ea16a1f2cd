from itertools import permutations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dfm_lab.flow.couplings import Coupling, ot_order
from dfm_lab.flow.methods import METHODS


@given(seed=st.integers(0, 999), count=st.integers(1, 6), dim=st.integers(1, 4))
def test_ot_matches_brute_force(seed, count, dim):
    x, y = torch.randn(2, count, dim, generator=torch.Generator().manual_seed(seed))
    y += 5
    order = ot_order(x, y).tolist()
    best = min((x - y[list(other)]).square().sum() for other in permutations(range(count)))
    assert sorted(order) == list(range(count))
    assert (x - y[order]).square().sum().item() == pytest.approx(best.item(), rel=1e-5)


@pytest.mark.parametrize("reuse", [None, 2000])
@pytest.mark.parametrize(
    ("method", "own_share"), [("dfm", 1), ("fm-cond", 1), ("fm-cond-ot", 1), ("fm", 0.5), ("fm-ot", 0)]
)
def test_who_is_paired_with_whom(method, own_share, reuse):
    """Each source lies on the other condition's target, so OT across conditions never picks its own."""
    generator = torch.Generator().manual_seed(0)
    left, right = torch.randn(50, 1, generator=generator) - 9, torch.randn(700, 1, generator=generator) + 9
    coupling = Coupling(METHODS[method], [left, right], [right, left], generator, 100, reuse)
    coupling.draw(2000)
    x, y = coupling.draw(2000)
    assert (x[0] < 0).all() and (x[1] > 0).all()
    assert (x * y < 0).float().mean() == pytest.approx(own_share, abs=0.05)


def test_ot_within_a_condition_keeps_order_on_a_line():
    generator = torch.Generator().manual_seed(0)
    sources, targets = torch.randn(2, 2, 500, 1, generator=generator)
    x, y = Coupling(METHODS["fm-cond-ot"], sources, targets, generator, 40).draw(40)
    assert (y.gather(1, x.argsort(1)).diff(dim=1)[x.sort(1).values.diff(dim=1) > 0] >= 0).all()
