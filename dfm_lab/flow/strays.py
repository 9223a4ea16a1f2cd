"""Teaching the field what to do beside the paths, where loss (7) says nothing.

Where a condition parts for several pieces, the exact field has a knife edge between the lanes. A smooth
network leaves the particles on that edge in the empty space between them, and they end anywhere.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from dfm_lab.flow.interpolants import PathSample

MOMENTS = 128
SCATTER, MARGIN = 0.15, 0.05
"""In scene radii: strays are scattered this far from the paths, and kept if the margin away from all."""
PULL = 2.0
"""Towards the paths, for each unit of distance beyond the margin. A harder pull narrows what arrives."""
UP_TO_DIM = 3
"""In more dimensions one batch is too sparse to outline the paths."""


@torch.no_grad()
def find_strays(paths_at: Callable[[float], PathSample], generator: torch.Generator) -> tuple[Tensor, ...]:
    """z, t and velocity, each (n, ·), of points that follow the nearest path and drift back to it.

    `paths_at(t)` is a batch of all conditions at one moment.
    """
    found = []
    for t in torch.linspace(0, 1, MOMENTS).tolist():
        path = paths_at(t)
        z, velocity = path.z.flatten(0, 1).cpu(), path.velocity.flatten(0, 1).cpu()
        spots = z[::2] + SCATTER * torch.randn(z[::2].shape, generator=generator, dtype=z.dtype)
        distance, nearest = torch.cdist(spots, z).min(1)
        back = PULL * (1 - MARGIN / distance[:, None]) * (z[nearest] - spots)
        parts = spots, torch.full_like(spots[:, :1], t), velocity[nearest] + back
        found.append([part[distance > MARGIN] for part in parts])
    return tuple(map(torch.cat, zip(*found, strict=True)))
