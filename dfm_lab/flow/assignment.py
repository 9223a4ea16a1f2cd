"""Exact optimal transport between two samples of one size, which is an assignment."""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment

from dfm_lab.flow.threads import one_thread

BLURS = (0.2, 0.05, 0.015, 0.005)
"""Of Sinkhorn's kernel in each round, as shares of the mean cost that is left."""
SWEEPS = 15
SMALL = 200
"""Up to this many points, the exact solver is quicker alone."""


def cheapest_order(cost: np.ndarray) -> np.ndarray:
    """The permutation π that minimises Σ cost[i, π(i)].

    Taking a price off a row or a column leaves π as it is. A few Sinkhorn sweeps guess the prices of the
    dual problem, which spares the exact solver most of its search.
    """
    if len(cost) <= SMALL:
        return linear_sum_assignment(cost)[1]
    with one_thread():
        left = torch.tensor(cost)
        for blur in BLURS:
            left -= left.amin(1, keepdim=True)
            left -= left.amin(0)
            if not (width := blur * left.mean().item()):
                break
            kernel = (left / -width).float().clamp_(min=-30).exp_()
            scaling = kernel.new_ones(len(kernel))
            for _ in range(SWEEPS):
                scaling = 1 / ((1 / (kernel @ scaling)) @ kernel)
            left -= width * scaling.log().double()
    return linear_sum_assignment(left.numpy())[1]
