"""The LAND metric, G(z) = diag(h(z) + ρ)⁻¹ with h_a(z) = Σ_n (m_na − z_a)² exp(−‖m_n − z‖²/2σ²)."""

from itertools import product

import numpy as np
import torch
from torch import Tensor

SIGMA, RHO = 0.125, 0.001
SPACING = 0.05


def sample_table(table: Tensor, half: np.ndarray, points: Tensor) -> Tensor:
    """Interpolate a table (channels, [z,] y, x) that spans ±`half` at points (..., d), giving (..., channels)."""
    spots = (points / points.new_tensor(half)).reshape(1, *[1] * (len(half) - 1), -1, len(half))
    values = torch.nn.functional.grid_sample(
        table[None].to(points.device), spots, padding_mode="border", align_corners=True
    )
    return values.reshape(len(table), -1).T.reshape(*points.shape[:-1], len(table))


class LandMetric:
    """The diagonal of G, tabulated once. The exact sum over a LiDAR cloud takes seconds a step."""

    def __init__(self, points: np.ndarray) -> None:
        self.middle = (points.min(0) + points.max(0)) / 2
        reach = np.ceil((np.ptp(points, axis=0) / 2 + 5 * SIGMA) / SPACING).astype(int)
        self.half = reach * SPACING
        mass = torch.from_numpy(
            _spread_over_nodes((points - self.middle) / SPACING + reach, 2 * reach + 1)
        ).float()
        # The kernel is a product over the axes, so the sum is one small matrix product along each.
        (gx, hx), (gy, hy), (gz, hz) = (_kernels(size) for size in mass.shape)
        smooth, weighted = mass @ gz, mass @ hz
        sums = [(hx, gy @ smooth), (gx, hy @ smooth), (gx, gy @ weighted)]
        h = torch.stack([torch.tensordot(first, rest, 1) for first, rest in sums])
        # Away from the ground h falls like a Gaussian, so its logarithm interpolates far better.
        self.table = (h.clamp(min=0) + RHO).log().permute(0, 3, 2, 1).contiguous()

    def __call__(self, z: Tensor) -> Tensor:
        return (-sample_table(self.table, self.half, z - z.new_tensor(self.middle))).exp()


def _spread_over_nodes(spots: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """Share each point among the eight nodes around it."""
    mass, floor = np.zeros(shape), spots.astype(int)
    for corner in product((0, 1), repeat=3):
        np.add.at(mass, tuple((floor + corner).T), (1 - np.abs(spots - floor - corner)).prod(1))
    return mass


def _kernels(size: int) -> tuple[Tensor, Tensor]:
    """exp(−a²/2σ²) and a²·exp(−a²/2σ²) between nodes, less the blur that sharing among nodes has added."""
    nodes = SPACING * torch.arange(size, dtype=torch.float64)
    squared, variance = (nodes[:, None] - nodes).square(), SIGMA**2 - SPACING**2 / 6
    gauss = (-squared / (2 * variance)).exp() * (SIGMA / variance**0.5) * (squared < (7 * SIGMA) ** 2)
    return gauss.float(), (gauss * (SIGMA**2 + SIGMA**4 * (squared / variance - 1) / variance)).float()
