"""A smooth motion of all space, Φ_t, that starts at rest and can be undone exactly."""

import math

import torch
from torch import Tensor, nn

WAVES = 3
TAYLOR_TERMS = 24
"""Enough for exp(tΩ) of a whole turn."""


def _root(points: Tensor, power: float) -> Tensor:
    """A power of the points' covariance, which is kept clear of zero for flat clouds."""
    centred = points - points.mean(0)
    sizes, axes = torch.linalg.eigh(centred.T @ centred / len(points))
    return axes * (sizes + 1e-4 * sizes[-1] + 1e-8) ** power @ axes.T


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
        """Carry the sources' mean and covariance to the targets'. Every affine map that does is then a turn away."""
        self.centres.copy_(torch.stack([sources.mean(0), targets.mean(0)]))
        self.reach.copy_(_root(sources, 1).trace().sqrt())
        self.outer.copy_(torch.stack([_root(sources, -0.5) * self.reach, _root(targets, 0.5) / self.reach]))

    def forward(self, w: Tensor, t: Tensor) -> Tensor:
        """Φ_t(w), for (n, d) and (n, 1)."""
        before, spin, after = self._factors()
        w = self._sheared(w - self.centres[0], t)
        w = torch.lerp(w, w @ before, t)
        powers = [torch.eye(len(spin), dtype=w.dtype, device=w.device)]
        for k in range(1, TAYLOR_TERMS):
            powers.append(powers[-1] @ spin / k)
        times = torch.cat([torch.ones_like(t), t.expand(-1, TAYLOR_TERMS - 1)], 1).cumprod(1)
        w = (w[:, :, None] * (times @ torch.stack(powers).flatten(1)).unflatten(1, spin.shape)).sum(1)
        end = self.centres[1] + self.reach * self.shift
        return torch.lerp(w, w @ after, t) + torch.lerp(self.centres[0], end, t)

    def back(self, y: Tensor) -> Tensor:
        """Φ₁⁻¹(y), for (n, d)."""
        before, spin, after = self._factors()
        w = (y - self.centres[1] - self.reach * self.shift) @ (before @ spin.matrix_exp() @ after).inverse()
        return self._sheared(w, None) + self.centres[0]

    def _factors(self) -> tuple[Tensor, Tensor, Tensor]:
        stretch = ((self.stretch + self.stretch.T) / 2).matrix_exp()
        return stretch @ self.outer[0] @ stretch, self.turn - self.turn.T, self.outer[1]

    def _sheared(self, w: Tensor, t: Tensor | None) -> Tensor:
        """The shears as far as they have got at t or, with `None`, all of them undone."""
        order = torch.arange(1, WAVES + 1, dtype=w.dtype, device=w.device).repeat(2)
        phases = order.new_tensor([0] * WAVES + [math.pi / 2] * WAVES)
        along = self.directions[:, :, None]
        moves = self.shears * (self.reach / order[:, None] ** 2)  # Finer waves are weaker.
        layers = list(zip(along * order / self.reach, moves - moves @ along @ along.mT, strict=True))
        for frequencies, across in reversed(layers) if t is None else layers:
            waves = torch.addmm(phases, w, frequencies).sin()
            w = torch.addmm(w, waves, across, alpha=-1) if t is None else w + t * (waves @ across)
        return w
