"""The multilayer perceptron behind the velocity field and the paper's γ."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from dfm_lab.flow.recipes import Architecture


class Mlp(nn.Module):
    """Initialised from `generator`, never from torch's global random state."""

    def __init__(self, inputs: int, outputs: int, shape: Architecture, generator: torch.Generator) -> None:
        super().__init__()
        self.activation = getattr(nn.functional, shape.activation)
        self.layers: list[tuple[nn.Parameter, nn.Parameter]] = []
        for index, (rows, columns) in enumerate(pairwise([inputs, *[shape.width] * shape.depth, outputs])):
            # torch.nn.Linear's distribution, which the paper's networks start from.
            start = (2 * torch.rand(rows + 1, columns, generator=generator) - 1) / rows**0.5
            gain = shape.gain if index < shape.depth else 1
            weight, bias = nn.Parameter(gain * start[:-1]), nn.Parameter(start[-1].clone())
            self.register_parameter(f"weight{index}", weight)
            self.register_parameter(f"bias{index}", bias)
            self.layers.append((weight, bias))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1]) if inputs.dim() > 2 else inputs
        for weight, bias in self.layers[:-1]:
            rows = self.activation(torch.addmm(bias, rows, weight))
        weight, bias = self.layers[-1]
        rows = torch.addmm(bias, rows, weight)
        return rows.unflatten(0, inputs.shape[:-1]) if inputs.dim() > 2 else rows
