"""The flow (6): dz/dt = v(z, t), from t = 0 to 1."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from scipy.interpolate import make_interp_spline
from torch import Tensor
from torchdiffeq import odeint

MIN_STEPS = 32
STRIDES = (8, 12, 16, 24)
"""The numbers of steps that `quickest` tries."""

Velocity = Callable[[Tensor, Tensor], Tensor]


@torch.no_grad()
def solve(
    field: Velocity,
    start: Tensor,
    frames: int,
    steps: int = MIN_STEPS,
    scheme: str = "rk4",
    backwards: bool = False,
) -> Tensor:
    """Positions at `frames` + 1 even times, (frames + 1, n, d), by one of torchdiffeq's fixed-step schemes.

    Asking for few frames does not coarsen the solve, which takes at least `steps` steps.
    """
    between = math.ceil(steps / frames)
    ends = (1, 0) if backwards else (0, 1)
    times = torch.linspace(*ends, frames * between + 1, dtype=start.dtype, device=start.device)
    return odeint(lambda t, z: field(z, t.expand(len(z), 1)), start, times, method=scheme)[::between]


def quickest(field: Velocity, probe: Tensor, frames: int, tolerance: float) -> Callable[[Tensor], Tensor]:
    """The solver of fewest steps that keeps 99 % of the probe's paths within `tolerance` of `solve`'s."""
    exact = solve(field, probe, frames)
    for steps in STRIDES:
        quick = partial(_stride, field, frames=frames, steps=steps)
        if (quick(probe) - exact).norm(dim=-1).amax(0).quantile(0.99) <= tolerance:
            return quick
    return partial(solve, field, frames=frames)


def _stride(field: Velocity, start: Tensor, frames: int, steps: int) -> Tensor:
    """As `solve`, in exactly `steps` steps. Frames between them are read from a spline."""
    spline = make_interp_spline(np.linspace(0, 1, steps + 1), np.eye(steps + 1), k=5)
    weights = start.new_tensor(spline(np.linspace(0, 1, frames + 1)))
    return torch.tensordot(weights, solve(field, start, steps, steps), 1)
