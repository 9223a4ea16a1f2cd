"""Muon for a UNet's hidden layers, which on short runs reaches a far lower loss than Adam.

`torch.optim.Muon` takes no convolutions, works on one matrix at a time, and always uses bfloat16, which
most CPUs only emulate.
"""

from collections import defaultdict
from collections.abc import Callable

import torch
from torch import Tensor, nn

from dfm_lab.flow.descent import Optimiser
from dfm_lab.flow.recipes import Descent
from dfm_lab.images.hardware import has_bfloat16

QUINTIC, ITERATIONS = (3.4445, -4.775, 2.0315), 5
ADAM_SIZED = 0.2
"""The root-mean-square of an update, which lets Adam's learning rate serve for both."""
HIDDEN = (".enter.", ".first.", ".second.", ".skip.", ".attention.")


def orthogonalised(matrices: Tensor) -> Tensor:
    """A batch of matrices with all singular values brought near 1, by Newton–Schulz iterations."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x, (a, b, c) = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7), QUINTIC
    for _ in range(ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(Optimiser):
    """Adam keeps the biases, the norms, the layers for t and the last layer."""

    def __init__(self, network: nn.Module, plan: Descent, share: Callable[[list[Tensor]], None]) -> None:
        super().__init__(network, plan, share)
        self.groups: dict[torch.Size, list[int]] = defaultdict(list)
        for index, (name, weight) in enumerate(network.named_parameters()):
            if weight.dim() > 1 and any(part in name for part in HIDDEN):
                self.groups[weight.shape].append(index)
                self.by_adam.remove(index)
        self.dtype = torch.bfloat16 if has_bfloat16(self.weights[0].device) else torch.float32

    def update(self, gradients: list[Tensor], rate: float) -> None:
        super().update(gradients, rate)
        momentum = self.plan.betas[0]
        for shape, group in self.groups.items():
            weights, means, slopes = (
                [part[i] for i in group] for part in (self.weights, self.means, gradients)
            )
            torch._foreach_lerp_(means, slopes, 1 - momentum)
            # With the channels last, as they are in memory, none of these views copies anything.
            ahead = torch.stack([one.movedim(1, -1) for one in torch._foreach_lerp(slopes, means, momentum)])
            steps = (
                orthogonalised(ahead.flatten(2).to(self.dtype)).to(ahead).reshape(ahead.shape).movedim(-1, 2)
            )
            size = ADAM_SIZED * max(shape[0], shape[1:].numel()) ** 0.5
            torch._foreach_add_(weights, steps.unbind(), alpha=-rate * size)
