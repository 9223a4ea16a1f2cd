"""The flow-matching loss (7), the collision loss (14), and the default recipe's use of (14)."""

import math

import torch
from torch import Tensor

ETA = 1e-12
"""The kernel's floor η. Below it there is no gradient, so it is tiny."""

CLEAR = 2e-3
"""Conditions count as clear of each other at this share of a condition's collisions with itself."""


def flow_matching_loss(predicted: Tensor, velocity: Tensor) -> Tensor:
    """Equation (7), E‖v(z_t, t) − ∂ₜI‖²."""
    return torch.nn.functional.mse_loss(predicted, velocity) * velocity.shape[-1]


def kernel(squared_distance: Tensor, sigma: float) -> Tensor:
    """k_σ(a) = max(exp(−a²/2σ²), η)."""
    sharpness = 0.5 / min(max(sigma, 1e-15), 1e15) ** 2  # The bounds keep it within float32.
    return (squared_distance * -sharpness).clamp(math.log(ETA), 0).exp()


def encounters(a: Tensor, b: Tensor, s: Tensor, t: Tensor, sigma_space: float, sigma_time: float) -> Tensor:
    """k_σ2(|s − t|)·k_σ1(‖a − b‖) for every point of `a` at times `s` with every point of `b` at `t`."""
    squared = a.square().sum(-1, keepdim=True) + b.square().sum(-1).unsqueeze(-2) + a @ (-2 * b).mT
    return kernel((s - t.mT).square(), sigma_time) * kernel(squared, sigma_space)


def collision_loss(z: Tensor, t: Tensor, sigma_space: float, sigma_time: float) -> Tensor:
    """Equation (14), Σ_{i<j} E[k_σ2(|t_i − t_j|)·k_σ1(‖z_i − z_j‖)], for z of shape (Q, ..., n, d).

    Each of the n samples of a condition meets all n of the other. Further axes hold independent groups.
    """
    i, j = torch.triu_indices(len(z), len(z), 1, device=z.device)
    a, b = z.index_select(0, i), z.index_select(0, j)
    return encounters(a, b, t[i], t[j], sigma_space, sigma_time).mean() * len(i)


def clear_level(z: Tensor, t: Tensor, sigma_space: float, sigma_time: float) -> float:
    """The value of (14) under which avoiding stops paying. It follows both σ and the size of the blobs."""
    own = encounters(z[:, ::2], z[:, 1::2], t[:, ::2], t[:, 1::2], sigma_space, sigma_time).mean()
    return CLEAR * len(z) / 2 * own.item()


def avoidance_loss(collisions: Tensor, clear: float, detour: Tensor, effort_weight: float) -> Tensor:
    """log((14) + clear) + weight·E‖detour‖², where `detour` is ∂ₜI less the straight line's velocity.

    (14) alone is lowest when the paths fly apart without end, and its size varies by orders of magnitude
    with σ1 and σ2. The logarithm makes one weight on the effort suit them all.
    """
    return (collisions + clear).log() + effort_weight * detour.square().sum(-1).mean()
