"""A smooth motion of all space, Φ_t, that starts at rest and can be undone exactly."""

import math
from itertools import repeat

import torch
from torch import Tensor, nn

from dfm_lab.flow.interpolants import PathSample

WAVES = 3
TAYLOR_TERMS = 24
"""Enough for exp(tΩ) of a whole turn."""


def _root(points: Tensor, power: float) -> Tensor:
    """A power of the points' covariance, which is kept clear of zero for flat clouds."""
    centred = points - points.mean(0)
    sizes, axes = torch.linalg.eigh(centred.T @ centred / len(points))
    return axes * (sizes + 1e-4 * sizes[-1] + 1e-8) ** power @ axes.T


def _stretched(w: Tensor, velocity: Tensor, matrix: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
    """The share t of the way from w to w @ matrix, and the velocity of that point."""
    end = w @ matrix
    return torch.lerp(w, end, t), torch.lerp(velocity, velocity @ matrix, t) + end - w


class Warp(nn.Module):
    """Φ_t shears along each of several directions in turn, then stretches, turns, stretches and shifts.

    A shear moves points across its direction, by a wave in how far they lie along it. That distance stays
    as it was, so the shear is undone by subtracting the same wave. Points are rows: a matrix acts as w @ M.
    """

    directions: Tensor
    centres: Tensor
    reach: Tensor
    outer: Tensor

    def __init__(self, dim: int, generator: torch.Generator) -> None:
        super().__init__()
        if dim == 2:  # Golden steps spread any run of directions evenly.
            angles = torch.arange(12) * math.pi * (math.sqrt(5) - 1) / 2
            directions = torch.stack([angles.cos(), angles.sin()], 1)
        else:
            directions = nn.functional.normalize(torch.randn(20, dim, generator=generator), dim=1)
        self.register_buffer("directions", directions)
        self.register_buffer("centres", torch.zeros(2, dim))
        self.register_buffer("reach", torch.ones(()))
        self.register_buffer("outer", torch.zeros(2, dim, dim))
        self.shears = nn.Parameter(torch.zeros(len(directions), 2 * WAVES, dim))
        self.stretch, self.turn = (nn.Parameter(torch.zeros(dim, dim)) for _ in range(2))
        self.shift = nn.Parameter(torch.zeros(dim))

    @torch.no_grad()
    def span(self, sources: Tensor, targets: Tensor) -> None:
        """Carry the sources' mean and covariance to the targets'. A true affine map is a turn away."""
        self.centres.copy_(torch.stack([sources.mean(0), targets.mean(0)]))
        self.reach.copy_(_root(sources, 1).trace().sqrt())
        self.outer.copy_(torch.stack([_root(sources, -0.5) * self.reach, _root(targets, 0.5) / self.reach]))

    def forward(self, inner: PathSample, t: Tensor) -> PathSample:
        """Φ_t of a moving point, with its velocity by the chain rule. Shapes are (n, d) and (n, 1)."""
        before, spin, after = self._factors()
        w, v = inner.z - self.centres[0], inner.velocity
        for frequencies, phases, across in self._shears():
            angles = torch.addmm(phases, w, frequencies)
            move = angles.sin() @ across
            w, v = w + t * move, v + move + t * ((angles.cos() * (v @ frequencies)) @ across)
        w, v = _stretched(w, v, before, t)
        # Each point has its own t, and one product with the series is far quicker than an exp for each.
        terms = [torch.eye(len(spin), dtype=w.dtype, device=w.device)]
        for k in range(1, TAYLOR_TERMS):
            terms.append(terms[-1] @ spin / k)
        powers = torch.cat([torch.ones_like(t), t.expand(-1, TAYLOR_TERMS - 1)], 1).cumprod(1)
        turns = (powers @ torch.stack(terms).flatten(1)).unflatten(1, spin.shape)
        w, v = ((part[:, :, None] * turns).sum(1) for part in (w, v))
        w, v = _stretched(w, v + w @ spin, after, t)
        travel = self.centres[1] + self.reach * self.shift - self.centres[0]
        return PathSample(w + self.centres[0] + t * travel, v + travel)

    def back(self, y: Tensor) -> Tensor:
        """Φ₁⁻¹(y), for (n, d)."""
        before, spin, after = self._factors()
        w = (y - self.centres[1] - self.reach * self.shift) @ (before @ spin.matrix_exp() @ after).inverse()
        for frequencies, phases, across in reversed(self._shears()):
            w = torch.addmm(w, torch.addmm(phases, w, frequencies).sin(), across, alpha=-1)
        return w + self.centres[0]

    def _factors(self) -> tuple[Tensor, Tensor, Tensor]:
        stretch = ((self.stretch + self.stretch.T) / 2).matrix_exp()
        return stretch @ self.outer[0] @ stretch, self.turn - self.turn.T, self.outer[1]

    def _shears(self) -> list[tuple[Tensor, Tensor, Tensor]]:
        """For each direction, the frequencies, phases and sideways moves of its sines and cosines."""
        order = torch.arange(1, WAVES + 1).to(self.reach).repeat(2)
        phases = order.new_tensor([0] * WAVES + [math.pi / 2] * WAVES)
        along = self.directions[:, :, None]
        moves = self.shears * (self.reach / order[:, None] ** 2)  # Finer waves are weaker.
        return list(zip(along * order / self.reach, repeat(phases), moves - moves @ along @ along.mT))
