"""Interpolants I(x, y, t), the paths that the field is taught to follow."""

import math
from dataclasses import dataclass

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


def position(x: Tensor, y: Tensor, t: Tensor, gamma: Tensor | None = None) -> Tensor:
    """Equation (17), I = (1 − t)x + ty + t(1 − t)γ; without γ, the straight line (8)."""
    straight = torch.lerp(x, y, t)
    return straight if gamma is None else straight + t * (1 - t) * gamma


def interpolate(bend: Bend | None, x: Tensor, y: Tensor, t: Tensor) -> PathSample:
    """I and ∂ₜI = y − x + (1 − 2t)γ + t(1 − t)∂ₜγ."""
    if bend is None:
        return PathSample(position(x, y, t), y - x)
    gamma, rate = bend.with_rate(x, y, t)
    return PathSample(position(x, y, t, gamma), y - x + (1 - 2 * t) * gamma + t * (1 - t) * rate)


class NetworkBend(Bend):
    """The paper's γ: one network of (x, y, t) for all conditions."""

    def __init__(self, dim: int, shape: Architecture, generator: torch.Generator) -> None:
        super().__init__()
        self.mlp = Mlp(2 * dim + 1, dim, shape, generator)

    def forward(self, x: Tensor, y: Tensor, t: Tensor) -> Tensor:
        return self.mlp(torch.cat([x, y, t], -1))


class CurveBend(Bend):
    """A private γ for each lane of each condition (13): γ(t) = Σ_k a_k·4cos(kπt)/(k + 1).

    All points of a lane get the same offset, so a blob is moved aside but never squashed. A squashed
    blob would have to be blown up again by the field, and the field's errors with it.
    """

    MODES = 4
    STARTING_BEND = 0.02

    def __init__(self, sources: Pieces, targets: Pieces, generator: torch.Generator) -> None:
        super().__init__()
        self.sources, self.targets = sources, targets
        conditions, _, dim = sources.anchors.shape
        # In a symmetric scene the straight path is a saddle of (14). A slight turn to the same hand
        # breaks the tie the way a roundabout does; it is far too small to avoid anything by itself.
        start = 0.1 * torch.randn(conditions, 1, self.MODES, dim, generator=generator)
        if dim > 1:
            heading = targets.anchors.mean(1) - sources.anchors.mean(1)
            start[:, 0, 0, 0] -= heading[:, 1]
            start[:, 0, 0, 1] += heading[:, 0]
        self.curves = nn.Parameter(self.STARTING_BEND * start.repeat(1, MAX_PIECES**2, 1, 1))

    def forward(self, x: Tensor, y: Tensor, t: Tensor) -> Tensor:
        return self.with_rate(x, y, t)[0]

    def with_rate(self, x: Tensor, y: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        k = torch.arange(self.MODES, dtype=t.dtype, device=t.device)
        phase, size = math.pi * k * t, 4 / (k + 1)
        waves = phase.cos() * size, phase.sin() * (-math.pi * k * size)
        lane = self.sources(x) * MAX_PIECES + self.targets(y)
        if not lane.any():
            return waves[0] @ self.curves[:, 0], waves[1] @ self.curves[:, 0]
        curves = torch.stack([own.index_select(0, rows) for own, rows in zip(self.curves, lane, strict=True)])
        return (waves[0][..., None] * curves).sum(-2), (waves[1][..., None] * curves).sum(-2)
