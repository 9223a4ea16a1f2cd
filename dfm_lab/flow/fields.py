"""The velocity field v(z, t). It is never told the condition."""

import torch
from torch import Tensor, nn

from dfm_lab.flow.networks import Mlp
from dfm_lab.flow.recipes import Architecture

SPACE_FREQUENCY = 4.2
"""The root-mean-square frequency in z of the Fourier features, in radians per scene radius."""


class Field(nn.Module):
    """An MLP on (z, t) and its random Fourier features, which let it tell nearby streams apart."""

    frequencies: Tensor

    def __init__(self, dim: int, shape: Architecture, generator: torch.Generator) -> None:
        super().__init__()
        spread = torch.tensor([SPACE_FREQUENCY / dim**0.5] * dim + [shape.time_frequency])
        random = torch.randn(dim + 1, shape.frequencies, generator=generator)
        self.register_buffer("frequencies", random * spread[:, None])
        self.mlp = Mlp(dim + 1 + 2 * shape.frequencies, dim, shape, generator)
        self.output_scale = shape.output_scale

    def forward(self, z: Tensor, t: Tensor) -> Tensor:
        """(..., d) and (..., 1) → (..., d)."""
        event = torch.cat([z, t], -1)
        phase = event @ self.frequencies
        return self.output_scale * self.mlp(torch.cat([event, phase.sin(), phase.cos()], -1))
