"""The ground as the interpolant feels it: its height, where it may be crossed, and the LAND metric."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from torch import Tensor

from dfm_lab.flow.land_metric import LandMetric, sample_table
from dfm_lab.flow.polyline import along

KEEP_OFF = 0.15
"""How far from a no-go zone or the edge of the survey particles try to stay, in the terrain's units."""
ROUTE_CLEARANCE = 0.6


@lru_cache(maxsize=1)
def _tabulated(points: bytes) -> LandMetric:
    """Moving a swarm keeps the terrain, and so the table."""
    return LandMetric(np.frombuffer(points).reshape(-1, 3))


@dataclass
class Ground:
    """Grids are (rows, columns) in the terrain's frame. Training's z lies at `centre + unit * z` in it.

    survey: makes the grids of heights and of clearance, which is the distance from forbidden ground and
        negative on it. It is called only if a method reads them.
    """

    points: np.ndarray
    grid: np.ndarray
    survey: Callable[[], np.ndarray]
    centre: tuple[float, ...]
    unit: float

    @cached_property
    def _maps(self) -> Tensor:
        return torch.from_numpy(self.survey()).float()

    @property
    def heights(self) -> Tensor:
        return self._maps[0]

    @property
    def clearance(self) -> Tensor:
        return self._maps[1]

    def place(self, z: Tensor) -> Tensor:
        return z * self.unit + z.new_tensor(self.centre)

    def _read(self, values: Tensor, spot: Tensor) -> Tensor:
        return sample_table(values[None], self.grid[-1, -1], spot[..., :2])[..., 0]

    @cached_property
    def _metric(self) -> LandMetric:
        return _tabulated(self.points.tobytes())

    def height_error(self, z: Tensor) -> Tensor:
        """The mean squared height above the ground."""
        spot = self.place(z)
        return (spot[..., 2] - self._read(self.heights, spot)).square().mean()

    def trespass(self, z: Tensor) -> Tensor:
        """The mean squared depth into forbidden ground and the margin around it."""
        return (KEEP_OFF - self._read(self.clearance, self.place(z))).relu().square().mean()

    def land_energy(self, z: Tensor, velocity: Tensor) -> Tensor:
        """E[żᵀG(z)ż], in the terrain's units."""
        return (self._metric(self.place(z)) * (velocity * self.unit).square()).sum(-1).mean()

    @cached_property
    def _graph(self) -> tuple[np.ndarray, sparse.csr_array]:
        """Every other grid node, joined to its neighbours at a cost that soars on forbidden ground."""
        nodes, room = self.grid[::2, ::2], self.clearance[::2, ::2].numpy()
        toll = (1 + 20 * np.maximum(ROUTE_CLEARANCE - room, 0) + 1000 * (room < 0)).ravel()
        ids, nodes = np.arange(room.size).reshape(room.shape), nodes.reshape(-1, 2)
        pairs = [
            (ids[:, :-1], ids[:, 1:]),
            (ids[:-1], ids[1:]),
            (ids[:-1, :-1], ids[1:, 1:]),
            (ids[:-1, 1:], ids[1:, :-1]),
        ]
        a, b = (np.concatenate([pair[k].ravel() for pair in pairs]) for k in (0, 1))
        cost = np.linalg.norm(nodes[a] - nodes[b], axis=1) * (toll[a] + toll[b])
        return nodes, sparse.csr_array((cost, (a, b)), shape=(room.size, room.size))

    def detour(self, x: Tensor, y: Tensor, t: Tensor) -> Tensor | None:
        """Offsets in plan, at times t, from the straight line to the shortest way round forbidden ground.

        `None` if the line is free. Descent alone cannot find such a way: it would dash through the zone.
        """
        ends = self.place(torch.stack([x, y]))[:, :2]
        line = torch.lerp(ends[0], ends[1], t[:, None])
        if self._read(self.clearance, line).min() > KEEP_OFF:
            return None
        nodes, graph = self._graph
        start, goal = (int(np.linalg.norm(nodes - end, axis=1).argmin()) for end in ends.numpy())
        towards_goal = dijkstra(graph, False, goal, return_predecessors=True)[1]
        way = [start]
        while way[-1] != goal:
            way.append(towards_goal[way[-1]])
        route = np.vstack([ends[0], nodes[way[1:-1]], ends[1]])
        return (torch.from_numpy(along(route, t.numpy())).float() - line) / self.unit
