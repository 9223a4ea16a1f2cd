import math

import pytest
import torch

from dfm_lab.flow.solver import quickest, solve

START = torch.tensor([[1.0, 0.0]], dtype=torch.float64)


def spin(z, t):
    """Turns through 6t² radians by time t."""
    return 12 * t * torch.stack([-z[:, 1], z[:, 0]], 1)


def error(frames):
    return math.dist(solve(spin, START, frames)[-1, 0], (math.cos(6), math.sin(6)))


def test_the_solve_is_of_fourth_order():
    assert math.log2(error(64) / error(128)) == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize("frames", [1, 3, 50])
def test_few_frames_are_as_exact_as_many(frames):
    angles = 6 * torch.linspace(0, 1, frames + 1, dtype=torch.float64) ** 2
    exact = torch.stack([angles.cos(), angles.sin()], 1)[:, None]
    torch.testing.assert_close(solve(spin, START, frames), exact, atol=1e-3, rtol=0)


@pytest.mark.parametrize("frames", [1, 50])
@pytest.mark.parametrize(("speed", "shortened"), [(0.2, True), (2, False)])
def test_a_shortcut_is_taken_only_where_it_keeps_to_the_tolerance(frames, speed, shortened):
    calls = []

    def field(z, t):
        calls.append(t)
        return speed * spin(z, t)

    solver, exact = quickest(field, START, frames, 1e-3), solve(field, START, frames)
    calls.clear()
    torch.testing.assert_close(solver(START), exact, atol=1e-3, rtol=0)
    assert (len(calls) < 4 * 32) == shortened
