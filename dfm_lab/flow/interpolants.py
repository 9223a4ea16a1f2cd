"""Interpolants I(x, y, t), the paths that the field is taught to follow."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import torch
from torch import Tensor, nn

from dfm_lab.flow.networks import Mlp
from dfm_lab.flow.pieces import MAX_PIECES, Pieces
from dfm_lab.flow.recipes import Architecture


@dataclass(frozen=True)
class PathSample:
    """z = I(x, y, t), and its velocity ∂ₜI."""

    z: Tensor
    velocity: Tensor


class Bend(nn.Module):
    """γ(x, y, t) of equation (17)."""

    def with_rate(self, x: Tensor, y: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        """γ and ∂ₜγ, by forward-mode differentiation unless a subclass has a closed form."""
        gamma, rate, *_ = torch.func.jvp(lambda s: self(x, y, s), (t.contiguous(),), (torch.ones_like(t),))
        return gamma, rate

    def path(self, x: Tensor, y: Tensor, t: Tensor) -> PathSample:
        """I and ∂ₜI = y − x + (1 − 2t)γ + t(1 − t)∂ₜγ."""
        gamma, rate = self.with_rate(x, y, t)
        return PathSample(position(x, y, t, gamma), y - x + (1 - 2 * t) * gamma + t * (1 - t) * rate)


def position(x: Tensor, y: Tensor, t: Tensor, gamma: Tensor | None = None) -> Tensor:
    """Equation (17), I = (1 − t)x + ty + t(1 − t)γ; without γ, the straight line (8)."""
    straight = torch.lerp(x, y, t)
    return straight if gamma is None else straight + t * (1 - t) * gamma


def interpolate(bend: Bend | None, x: Tensor, y: Tensor, t: Tensor) -> PathSample:
    return PathSample(position(x, y, t), y - x) if bend is None else bend.path(x, y, t)


def cosines(t: Tensor, modes: int) -> tuple[Tensor, Tensor]:
    """The basis of a private curve, 4cos(kπt)/(k + 1) for k < `modes`, and its derivative in t."""
    k = torch.arange(modes, dtype=t.dtype, device=t.device)
    phase, size = math.pi * k * t, 4 / (k + 1)
    return phase.cos() * size, phase.sin() * (-math.pi * k * size)


class NetworkBend(Bend):
    """The paper's γ: one network of (x, y, t) for all conditions."""

    def __init__(self, dim: int, shape: Architecture, generator: torch.Generator) -> None:
        super().__init__()
        self.mlp = Mlp(2 * dim + 1, dim, shape, generator)

    def forward(self, x: Tensor, y: Tensor, t: Tensor) -> Tensor:
        return self.mlp(torch.cat([x, y, t], -1))


class PrivateBend(Bend):
    """A free γ for each condition (13): a network of (x, y) gives each pair its own curve."""

    def __init__(self, conditions: int, dim: int, shape: Architecture, generator: torch.Generator) -> None:
        super().__init__()
        self.mlps = nn.ModuleList(
            Mlp(2 * dim, shape.modes * dim, shape, generator) for _ in range(conditions)
        )

    def with_rate(self, x: Tensor, y: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        own = torch.stack([mlp(pairs) for mlp, pairs in zip(self.mlps, torch.cat([x, y], -1), strict=True)])
        own = own.unflatten(-1, (-1, x.shape[-1]))
        waves, rates = cosines(t, own.shape[-2])
        return (waves[..., None] * own).sum(-2), (rates[..., None] * own).sum(-2)


class CurveBend(Bend):
    """A private γ for each lane of each condition (13): γ(t) = Σ_k a_k·4cos(kπt)/(k + 1).

    All points of a lane get the same offset, so a blob is moved aside but never squashed. A squashed
    blob would have to be blown up again by the field, and the field's errors with it. On a terrain the
    height gets a second curve times the point's offset from the lane's middle, which tilts the swarm
    to the slope under it.
    """

    STARTING_BEND = 0.02

    def __init__(
        self, sources: Pieces, targets: Pieces, shape: Architecture, generator: torch.Generator
    ) -> None:
        super().__init__()
        self.sources, self.targets = sources, targets
        conditions, _, dim = sources.anchors.shape
        # In a symmetric scene the straight path is a saddle of (14). A slight turn to the same hand
        # breaks the tie the way a roundabout does; it is far too small to avoid anything by itself.
        start = 0.1 * torch.randn(conditions, 1, shape.modes, dim, generator=generator)
        if dim > 1:
            heading = targets.anchors.mean(1) - sources.anchors.mean(1)
            start[:, 0, 0, 0] -= heading[:, 1]
            start[:, 0, 0, 1] += heading[:, 0]
        self.curves = nn.Parameter(self.STARTING_BEND * start.repeat(1, MAX_PIECES**2, 1, 1))
        self.tilts = nn.Parameter(torch.zeros_like(self.curves)) if shape.grounded else None

    def with_rate(self, x: Tensor, y: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        waves, start, end = cosines(t, self.curves.shape[2]), self.sources(x), self.targets(y)
        lane = start * MAX_PIECES + end
        gamma, rate = _sum_waves(waves, self.curves, lane)
        if self.tilts is None:
            return gamma, rate
        dx, dy = x - _per_point(self.sources.centres, start), y - _per_point(self.targets.centres, end)
        offset, up = torch.lerp(dx, dy, t), t.new_tensor([0, 0, 1])
        tilt, tilt_rate = _sum_waves(waves, self.tilts, lane)
        lift, lift_rate = tilt * offset, tilt_rate * offset + tilt * (dy - dx)
        return gamma + up * lift.sum(-1, keepdim=True), rate + up * lift_rate.sum(-1, keepdim=True)

    @torch.no_grad()
    def start_along(self, detour: Callable[[Tensor, Tensor, Tensor], Tensor | None]) -> None:
        """Fit each lane to `detour(start, goal, t)`: its offsets in plan from the straight line, if any."""
        t = torch.linspace(0, 1, 100, dtype=self.curves.dtype)[:, None]
        basis = t * (1 - t) * cosines(t, self.curves.shape[2])[0]
        for q, (starts, goals) in enumerate(zip(self.sources.centres, self.targets.centres, strict=True)):
            for i, j in product(range(self.sources.counts[q]), range(self.targets.counts[q])):
                if (offsets := detour(starts[i], goals[j], t[:, 0])) is not None:
                    fitted = torch.linalg.solve(
                        basis.T @ basis + 1e-3 * torch.eye(basis.shape[1]), basis.T @ offsets
                    )
                    self.curves[q, i * MAX_PIECES + j, :, :2] += fitted


def _per_point(table: Tensor, rows: Tensor) -> Tensor:
    """Each point's row of its condition's table."""
    return torch.stack([own.index_select(0, index) for own, index in zip(table, rows, strict=True)])


def _sum_waves(waves: tuple[Tensor, Tensor], coefficients: Tensor, lane: Tensor) -> tuple[Tensor, Tensor]:
    if not lane.any():
        return waves[0] @ coefficients[:, 0], waves[1] @ coefficients[:, 0]
    own = _per_point(coefficients, lane)
    return (waves[0][..., None] * own).sum(-2), (waves[1][..., None] * own).sum(-2)
