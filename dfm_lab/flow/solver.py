"""The flow (6): dz/dt = v(z, t), from t = 0 to 1."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torchdiffeq import odeint

MIN_STEPS = 32


@torch.no_grad()
def solve(
    field: Callable[[Tensor, Tensor], Tensor],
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
