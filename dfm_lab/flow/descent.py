"""One Adam step at a time, with the recipe's learning-rate schedule."""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from dfm_lab.flow.recipes import Descent

WARM_UP_STEPS = 10


class Optimiser:
    """Drives torch's functional Adam. `torch.optim.Adam` would import the compiler, for 1.5 s a process."""

    def __init__(self, network: nn.Module, plan: Descent) -> None:
        self.plan, self.done = plan, 0
        self.weights: list[Tensor] = list(network.parameters())
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.counts = [weight.new_zeros(()) for weight in self.weights]

    @property
    def left(self) -> int:
        return self.plan.steps - self.done

    def step(self, loss: Tensor) -> None:
        rate = self.plan.rate
        if self.plan.annealed:
            rate *= min((self.done + 1) / WARM_UP_STEPS, 1, (1.3 * self.left / self.plan.steps) ** 1.5)
        # The fused kernel reads memory in order, whatever the strides say.
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, self.weights)]
        beta1, beta2 = self.plan.betas
        with torch.no_grad():
            adam(
                self.weights, gradients, self.means, self.squares, [], self.counts,
                fused=True, lr=rate, beta1=beta1, beta2=beta2, eps=1e-8,
                weight_decay=self.plan.weight_decay, amsgrad=False, maximize=False,
            )  # fmt: skip
        self.done += 1
