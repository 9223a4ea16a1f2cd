"""The LAND metric, G(z) = diag(h(z) + ρ)⁻¹ with h_a(z) = Σ_n (m_na − z_a)² exp(−‖m_n − z‖²/2σ²)."""

from itertools import product

import numpy as np
import torch
from torch import Tensor

SIGMA, RHO = 0.125, 0.001
SPACING = 0.05


def sample_table(table: Tensor, half: np.ndarray, points: Tensor) -> Tensor:
    """Read a table (channels, [z,] y, x) that spans ±`half` at points (..., d), as (..., channels)."""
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
        spots = (points - self.middle) / SPACING + reach
        height = points[:, 2] - self.middle[2]
        # The kernel is a product over the axes, so each sum is one small matrix product along each.
        (gx, hx), (gy, hy), (gz, _) = (_kernels(size) for size in 2 * reach + 1)

        def moment(power: int) -> Tensor:
            return _spread_over_nodes(spots, height**power, 2 * reach + 1) @ gz

        def summed(along_x: Tensor, along_y: Tensor, values: Tensor) -> Tensor:
            return torch.tensordot(along_x, along_y @ values, 1)

        # Each channel has millions of nodes, so they are worked out one by one, in place.
        self.table = gz.new_empty(5, *(2 * reach + 1)[::-1])
        h_x, h_y, total, mean, variance = self.table.permute(0, 3, 2, 1)
        mass = moment(0)
        # Away from the ground the sums fall like a Gaussian, so their logarithms interpolate far better.
        h_x.copy_(summed(hx, gy, mass)).clamp_(min=0).add_(RHO).log_()
        h_y.copy_(summed(gx, hy, mass)).clamp_(min=0).add_(RHO).log_()
        # Over flat ground h_z has a dip too narrow for any grid, so it is rebuilt from the heights' moments.
        total.copy_(summed(gx, gy, mass)).add_(1e-12)
        mean.copy_(summed(gx, gy, moment(1))).div_(total)
        variance.copy_(summed(gx, gy, moment(2))).div_(total).sub_(mean.square()).clamp_(min=0)
        total.log_()

    def __call__(self, z: Tensor) -> Tensor:
        z = z - z.new_tensor(self.middle)
        log_x, log_y, log_total, mean, variance = sample_table(self.table, self.half, z).unbind(-1)
        h_z = log_total.exp() * ((mean - z[..., 2]).square() + variance)
        return torch.stack([(-log_x).exp(), (-log_y).exp(), 1 / (h_z + RHO)], -1)


def _spread_over_nodes(spots: np.ndarray, values: np.ndarray, shape: np.ndarray) -> Tensor:
    """Share each point's value among the eight nodes around it."""
    nodes, floor = np.zeros(shape, np.float32), spots.astype(int)
    for corner in product((0, 1), repeat=3):
        shares = values * (1 - np.abs(spots - floor - corner)).prod(1)
        np.add.at(nodes, tuple((floor + corner).T), shares.astype(np.float32))
    return torch.from_numpy(nodes)


def _kernels(size: int) -> tuple[Tensor, Tensor]:
    """exp(−a²/2σ²) and a²·exp(−a²/2σ²) between nodes, less the blur that sharing among nodes has added."""
    nodes = SPACING * torch.arange(size, dtype=torch.float64)
    squared, variance = (nodes[:, None] - nodes).square(), SIGMA**2 - SPACING**2 / 6
    gauss = (-squared / (2 * variance)).exp() * (SIGMA / variance**0.5) * (squared < (7 * SIGMA) ** 2)
    return gauss.float(), (gauss * (SIGMA**2 + SIGMA**4 * (squared / variance - 1) / variance)).float()
