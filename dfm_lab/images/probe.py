"""Telling a picture's condition from its features."""

import numpy as np
import torch
from torch import Tensor

PENALTY = 10.0
"""On the squared weights, against the loss summed over all pictures."""


class Probe:
    """Logistic regression on standardised features."""

    def __init__(self, features: Tensor, conditions: np.ndarray) -> None:
        self.mean, self.spread = features.mean(0), features.std(0) + 1e-6
        self.weights = torch.zeros(features.shape[1] + 1, conditions.max() + 1, requires_grad=True)
        search = torch.optim.LBFGS([self.weights], max_iter=300, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            search.zero_grad()
            misfit = torch.nn.functional.cross_entropy(self._odds(features), torch.from_numpy(conditions))
            total = misfit + PENALTY / len(features) * self.weights[:-1].square().sum()
            total.backward()
            return total.detach()

        search.step(loss)

    def accuracy(self, features: Tensor, conditions: np.ndarray) -> float:
        return float(np.mean(self._odds(features).argmax(1).numpy() == conditions))

    def _odds(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.spread @ self.weights[:-1] + self.weights[-1]
