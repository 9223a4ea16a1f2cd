"""Couplings ρ(x, y): which source point is paired with which target point."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dfm_lab.flow.assignment import cheapest_order
from dfm_lab.flow.methods import Method


def ot_order(x: Tensor, y: Tensor) -> Tensor:
    """The permutation π that minimises Σ‖x_i − y_π(i)‖², for two samples of n points each."""
    # Moving either side leaves the best plan unchanged, and centred costs are solved sooner.
    a, b = (side - side.mean(0) for side in (x.flatten(1).float(), y.flatten(1).float()))
    return torch.from_numpy(cheapest_order(torch.cdist(a, b).square().cpu().double().numpy()))


def pick(clouds: Sequence[Tensor], count: int, generator: torch.Generator) -> Tensor:
    """`count` random points of each cloud, as (Q, count, d)."""
    draws = [
        (cloud, torch.randint(len(cloud), (count,), generator=generator, device=cloud.device))
        for cloud in clouds
    ]
    if not clouds[0].is_cpu:
        return torch.stack([cloud[rows] for cloud, rows in draws])
    # NumPy gathers short rows several times faster than torch.
    return torch.from_numpy(np.stack([cloud.numpy().take(rows.numpy(), 0) for cloud, rows in draws]))


def draw_times(shape: tuple[int, ...], generator: torch.Generator, evenly: bool) -> Tensor:
    """Uniform times. With `evenly`, each batch along the last axis covers [0, 1] without gaps."""
    t = torch.rand(shape, generator=generator, device=generator.device, dtype=torch.float32)
    return (torch.arange(shape[-1], device=t.device) + t) / shape[-1] if evenly else t


def pair_up(method: Method, x: Tensor, y: Tensor, batch: int, generator: torch.Generator) -> Tensor:
    """Reorder independent samples y to be the partners of x. An OT plan spans `batch` pairs a condition."""
    if not method.within_conditions:
        flat = y.flatten(0, 1)
        y = flat[torch.randperm(len(flat), generator=generator, device=flat.device)].view_as(x)
    if method.coupling == "independent":
        return y
    minibatches = []
    for xs, ys in zip(x.split(batch, 1), y.split(batch, 1), strict=True):
        groups = (
            zip(xs, ys, strict=True) if method.within_conditions else [(xs.flatten(0, 1), ys.flatten(0, 1))]
        )
        minibatches.append(torch.cat([b[ot_order(a, b)] for a, b in groups]).view_as(xs))
    return torch.cat(minibatches, 1)


class Coupling:
    """Draws a method's pairs. Conditions weigh the same, whatever their number of points.

    batch: the pairs of one condition in one minibatch, over which an OT plan is solved.
    reuse: once OT has paired this many points of each condition, draw from those pairs. Plans across
        conditions are large and slow, so there it stops at the total for two conditions.
    """

    def __init__(
        self,
        method: Method,
        sources: Sequence[Tensor],
        targets: Sequence[Tensor],
        generator: torch.Generator,
        batch: int,
        reuse: int | None = None,
    ) -> None:
        self.method, self.sources, self.targets = method, sources, targets
        self.generator, self.batch = generator, batch
        self.reuse = reuse if method.coupling == "ot" else None
        if self.reuse and not method.within_conditions:
            self.reuse = 2 * self.reuse // max(len(sources), 2)
        self.solved = torch.empty(len(sources), 0, 2 * sources[0].shape[1], dtype=sources[0].dtype)

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """x and y, each (Q, count, d). Row q of x is from source q; y is wherever the method sends it."""
        if self.reuse and self.solved.shape[1] >= self.reuse:
            x, y = pick(self.solved.unbind(), count, self.generator).chunk(2, -1)
            return x, y
        x, y = pick(self.sources, count, self.generator), pick(self.targets, count, self.generator)
        y = pair_up(self.method, x, y, self.batch, self.generator)
        if self.reuse:
            self.solved = torch.cat([self.solved, torch.cat([x, y], -1)], 1)
        return x, y
