"""The bilevel criterion (12): minimise Σ_q ‖v_q − v‖², where each v_q minimises (7) for its own condition.

The shared field v is the velocity of a `Warp`, and everything is measured in the frame that moves with it.
There v is zero, a source point stays at x, and a target point starts at Φ₁⁻¹(y). So the criterion asks that
each condition's own best field stands still, which it can do only if the warp carries that condition's source
onto its target.
"""

import math

import torch
from torch import Tensor, nn

from dfm_lab.flow.interpolants import Bend, PathSample, interpolate
from dfm_lab.flow.warp import Warp

TIMES = (0.5 - math.sqrt(1 / 12), 0.5 + math.sqrt(1 / 12))
"""Gauss's two nodes for the integral over t. The interpolant is too smooth to hide anything between them."""
RIDGE = 1e-4
QUADRATIC_UP_TO = 4
"""In more dimensions a private field is affine, as there would be too many products to fit."""
SEARCH_EFFORT, TURN_EFFORT, SHEAR_EFFORT = 0.01, 0.001, 0.01
"""Where the conditions leave the map open, these choose the one that moves least."""


def private_field(z: Tensor, velocity: Tensor) -> Tensor:
    """The lower level of (12): the exact minimiser of (7) over quadratic fields, at the samples z.

    Both are (..., n, d), with one regression for each leading index. It is differentiable in both.
    """
    local = z - z.detach().mean(-2, keepdim=True)
    local = local / (local.detach().square().mean((-1, -2), keepdim=True).sqrt() + 1e-6)
    dim = z.shape[-1]
    products = [local[..., k : k + 1] * local[..., k:] for k in range(dim if dim <= QUADRATIC_UP_TO else 0)]
    features = torch.cat([torch.ones_like(z[..., :1]), local, *products], -1)
    ridge = RIDGE * z.shape[-2] * torch.eye(features.shape[-1], dtype=z.dtype, device=z.device)
    return features @ torch.linalg.solve(features.mT @ features + ridge, features.mT @ velocity)


class _Swell(Bend):
    """A private γ_q = (x + y − 2c_q)·K_q (13).

    Straight lines between random pairs pinch a condition at t = ½, each towards its own centre, and no
    shared field could follow them all. This γ can undo the pinch.
    """

    def __init__(self, conditions: int, dim: int) -> None:
        super().__init__()
        self.pivots = nn.Parameter(torch.zeros(conditions, 1, dim))
        # With this K, a Gaussian is as wide at t = ½ as at the ends.
        self.gains = nn.Parameter(2 * (math.sqrt(2) - 1) * torch.eye(dim).repeat(conditions, 1, 1))

    def with_rate(self, x: Tensor, y: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        return (x + y - 2 * self.pivots) @ self.gains, x.new_zeros(())


class WarpedBend(Bend):
    """The private interpolants I_q = Φ_t(J_q), where J_q is (17) from x to Φ₁⁻¹(y) with a private γ_q."""

    spread: Tensor

    def __init__(self, conditions: int, dim: int, generator: torch.Generator) -> None:
        super().__init__()
        self.warp, self.swell = Warp(dim, generator), _Swell(conditions, dim)
        self.register_buffer("spread", torch.ones(()))

    def path(self, x: Tensor, y: Tensor, t: Tensor) -> PathSample:
        inner = interpolate(self.swell, x, self._back(y), t)
        moved = self.warp(PathSample(inner.z.flatten(0, 1), inner.velocity.flatten(0, 1)), t.flatten(0, 1))
        return PathSample(moved.z.view(x.shape), moved.velocity.view(x.shape))

    def consensus_gap(self, x: Tensor, y: Tensor) -> Tensor:
        """The upper level of (12), averaged over conditions and in units of a condition's variance."""
        inner = interpolate(self.swell, x, self._back(y), x.new_tensor(TIMES).view(-1, 1, 1, 1))
        return private_field(inner.z, inner.velocity).square().sum(-1).mean() / self.spread

    def effort(self) -> Tensor:
        return TURN_EFFORT * self.warp.turn.square().sum() + SHEAR_EFFORT * self.warp.shears.square().sum()

    @torch.no_grad()
    def start(self, x: Tensor, y: Tensor, generator: torch.Generator) -> list[float]:
        """Try turns from none to half a circle, and keep the best; descent alone would stop at a wrong one.

        Returns the lowest gap so far after each try.
        """
        self.warp.span(x.flatten(0, 1), y.flatten(0, 1))
        self.swell.pivots.copy_(x.mean(1, keepdim=True))
        self.spread.copy_(x.var(1).sum(-1).mean() + 1e-4 * self.warp.reach**2)
        best, kept, gaps = math.inf, self.warp.turn.clone(), [math.inf]
        for turn in _turns(x.shape[-1], generator):
            self.warp.turn.copy_(turn)
            gap = self.consensus_gap(x, y).item()
            gaps.append(min(gap, gaps[-1]))
            if (score := gap + SEARCH_EFFORT * turn.square().sum().item()) < best:
                best, kept = score, turn
        self.warp.turn.copy_(kept)
        return gaps[1:]

    def _back(self, y: Tensor) -> Tensor:
        return self.warp.back(y.flatten(0, 1)).view(y.shape)


def _turns(dim: int, generator: torch.Generator) -> Tensor:
    """Upper triangles of skew matrices, by rising angle: even steps in 2D, and an even scatter above."""
    count = {1: 1, 2: 25}.get(dim, 160)
    axes = torch.randn(count, dim, dim, generator=generator).triu(1)
    if dim == 2:
        axes[:, 0, 1] = (-1.0) ** torch.arange(count)
    angles = math.pi * torch.linspace(0, 1, count) ** (1 if dim == 2 else 1 / 3)
    return axes * (angles / torch.linalg.matrix_norm(axes - axes.mT, 2).clamp(min=1e-9))[:, None, None]
