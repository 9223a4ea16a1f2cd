"""One Adam step at a time, with the recipe's learning-rate schedule."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from dfm_lab.errors import DivergedError
from dfm_lab.flow.recipes import Descent

RUNAWAY = 1e6
"""A loss of this many times the first one has diverged, though it may still be finite."""


def record(losses: dict[str, list[float]], name: str, loss: float) -> None:
    """Add a step's loss to its curve, unless training has diverged."""
    history = losses.setdefault(name, [])
    history.append(loss)
    if not math.isfinite(loss) or loss > RUNAWAY * max(history[0], 1):
        raise DivergedError(
            f"Training diverged at step {len(history)}: the {name} loss reached {loss:.3g}. "
            "Try a lower learning rate."
        )


class Optimiser:
    """Drives torch's functional Adam. `torch.optim.Adam` would import the compiler, for 1.5 s a process.

    share: averages the gradients, in place, with those of the other processes.
    """

    def __init__(
        self, network: nn.Module, plan: Descent, share: Callable[[list[Tensor]], None] | None = None
    ) -> None:
        self.plan, self.share, self.done = plan, share, 0
        self.weights: list[Tensor] = list(network.parameters())
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.counts = [weight.new_zeros(()) for weight in self.weights]
        self.by_adam = list(range(len(self.weights)))

    @property
    def left(self) -> int:
        return self.plan.steps - self.done

    def step(self, loss: Tensor) -> None:
        rate = self.plan.rate
        if self.plan.annealed:
            rate *= min((self.done + 1) / self.plan.warm_up, 1, (1.3 * self.left / self.plan.steps) ** 1.5)
        # The fused kernel reads memory in order, so each gradient must be laid out as its weight is.
        gradients = [
            gradient if gradient.stride() == weight.stride() else torch.empty_like(weight).copy_(gradient)
            for gradient, weight in zip(torch.autograd.grad(loss, self.weights), self.weights, strict=True)
        ]
        if self.share:
            self.share(gradients)
        if self.plan.clip:
            excess = (nn.utils.get_total_norm(gradients) / self.plan.clip).clamp(min=1)
            gradients = list(torch._foreach_div(gradients, excess))
        with torch.no_grad():
            self.update(gradients, rate)
        self.done += 1

    def update(self, gradients: list[Tensor], rate: float) -> None:
        parts = (self.weights, gradients, self.means, self.squares, self.counts)
        weights, slopes, means, squares, counts = ([part[i] for i in self.by_adam] for part in parts)
        beta1, beta2 = self.plan.betas
        adam(
            weights, slopes, means, squares, [], counts, fused=True, lr=rate, beta1=beta1, beta2=beta2,
            eps=1e-8, weight_decay=self.plan.weight_decay, amsgrad=False, maximize=False,
        )  # fmt: skip
