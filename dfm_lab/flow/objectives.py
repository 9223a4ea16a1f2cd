"""What γ is fitted on, for each method and recipe."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from dfm_lab.flow.bilevel import WarpedBend
from dfm_lab.flow.ground import Ground
from dfm_lab.flow.interpolants import Bend, interpolate, position
from dfm_lab.flow.losses import avoidance_loss, clear_level, collision_loss, flow_matching_loss
from dfm_lab.flow.methods import Method

PAPER_COLLISION_WEIGHT = 5000
"""λ1 of appendix C.1, against λ2 = 1 on the LAND energy."""
HEIGHT_WEIGHT = 200
FORBIDDEN_WEIGHT = 1000


@dataclass
class Objective:
    """The loss of γ.

    effort_weight: `None` descends on (14) as Algorithm 1 samples it; a weight selects `avoidance_loss`.
    balance: weighs the ground against avoidance, from 0 to 1; at ½ the weights are the recipe's own.
    field: v, which only loss (10) reads.
    """

    method: Method
    effort_weight: float | None
    bandwidths: tuple[float, float]
    ground: Ground | None = None
    balance: float = 0.5
    clear: float | None = None
    field: Callable[[Tensor, Tensor], Tensor] | None = None

    def __call__(self, bend: Bend, x: Tensor, y: Tensor, t: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss to descend on, and its named parts for the loss curves."""
        if isinstance(bend, WarpedBend):
            gap = bend.consensus_gap(x, y)
            return gap + bend.effort(), {"consensus gap": gap}
        if self.field and self.method.objective == "joint":
            # Loss (10) is the field's own loss, summed over the conditions, so γ adds no curve of its own.
            path = interpolate(bend, x, y, t)
            return flow_matching_loss(self.field(path.z, t), path.velocity), {}
        if self.ground and self.method.objective == "land":
            path = interpolate(bend, x, y, t)
            energy = self.ground.land_energy(path.z, path.velocity)
            return energy, {"LAND": energy}
        if self.effort_weight is None:
            return self._as_published(bend, x, y, t)
        return self._tuned(bend, x, y, t, self.effort_weight)

    @property
    def _ground_factor(self) -> float:
        return 100 ** (2 * self.balance - 1)

    def _as_published(self, bend: Bend, x: Tensor, y: Tensor, t: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        path = interpolate(bend, x, y, t) if self.ground else None
        z = path.z if path else position(x, y, t, bend(x, y, t))
        # As in Algorithm 1, each sample meets one sample of each other condition.
        collisions = collision_loss(z[:, :, None], t[:, :, None], *self.bandwidths)
        if not (self.ground and path):
            return collisions, {"collision": collisions}
        energy = self.ground.land_energy(z, path.velocity)
        loss = PAPER_COLLISION_WEIGHT * (collisions + FORBIDDEN_WEIGHT * self.ground.trespass(z))
        return loss + self._ground_factor * energy, {"collision": collisions, "LAND": energy}

    def _tuned(
        self, bend: Bend, x: Tensor, y: Tensor, t: Tensor, effort: float
    ) -> tuple[Tensor, dict[str, Tensor]]:
        path = interpolate(bend, x, y, t)
        self.clear = self.clear or clear_level(path.z.detach(), t, *self.bandwidths)
        collisions = collision_loss(path.z, t, *self.bandwidths)
        loss = avoidance_loss(collisions, self.clear, path.velocity - (y - x), effort)
        if not self.ground:
            return loss, {"collision": collisions}
        height = self.ground.height_error(path.z)
        loss = (
            loss
            + HEIGHT_WEIGHT * self._ground_factor * height
            + FORBIDDEN_WEIGHT * self.ground.trespass(path.z)
        )
        return loss, {"collision": collisions, "ground": height}
