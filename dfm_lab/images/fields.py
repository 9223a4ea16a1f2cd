"""The velocity field on pictures, in the paper's form and in a form that a small budget can learn."""

import torch
from torch import Tensor, nn

from dfm_lab.flow.losses import flow_matching_loss
from dfm_lab.images.sizes import Size
from dfm_lab.images.unet import Unet


class VelocityField(nn.Module):
    """The UNet gives v(z, t) itself. It is never told the condition."""

    OUTPUTS = 1

    def __init__(self, size: Size) -> None:
        super().__init__()
        side, self.channels = size.grid
        self.unet = Unet(size.field, side, self.channels, self.OUTPUTS * self.channels)

    def velocity(self, z: Tensor, t: Tensor, backwards: bool) -> Tensor:
        return self.unet(z, t)

    def forward(self, z: Tensor, t: Tensor, v: Tensor) -> Tensor:
        """The loss (7), where v is the interpolant's velocity at z."""
        return flow_matching_loss(self.unet(z, t), v)


class EndsField(VelocityField):
    """The UNet gives the two ends of the path's tangent: z + (1 − t)v ahead, and z − t·v behind.

    Faces and cartoons each fill a thin sheet in the space of pictures. A solver soon strays off the paths
    between them, where a plain v was never taught, and carries every error to the end. Here it steers
    towards the end that it is bound for, and the network learns that end from a z with noise on it, so errors
    fade instead. Without the noise, each half of the loss is (7), weighted down near its end.
    """

    OUTPUTS = 2
    BEHIND_WEIGHT = 0.25
    NEAREST = 0.3
    """The loss counts an end as at least this far off in t, since 1/(1 − t) has no bound."""

    def __init__(self, size: Size) -> None:
        super().__init__(size)
        self.noise = size.noise or 0.0

    def ends(self, z: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        ahead, behind = self.unet(z, t).unflatten(1, (-1, 2, self.channels)).unbind(2)
        return ahead.flatten(1), behind.flatten(1)

    def velocity(self, z: Tensor, t: Tensor, backwards: bool) -> Tensor:
        """Euler's scheme never asks at the far end, and its last step lands on the network's answer."""
        ahead, behind = self.ends(z, t)
        return (z - behind) / t if backwards else (ahead - z) / (1 - t)

    def forward(self, z: Tensor, t: Tensor, v: Tensor) -> Tensor:
        ahead, behind = self.ends(z + 2 * self.noise * (t * (1 - t)).sqrt() * torch.randn_like(z), t)
        left, gone = (1 - t).clamp(min=self.NEAREST), t.clamp(min=self.NEAREST)
        forwards = flow_matching_loss((ahead - z) / left, (1 - t) / left * v)
        return forwards + self.BEHIND_WEIGHT * flow_matching_loss((z - behind) / gone, t / gone * v)


def new_field(size: Size) -> VelocityField:
    field = (VelocityField if size.noise is None else EndsField)(size)
    return field.to(memory_format=torch.channels_last) if size.fast else field  # type: ignore[call-overload]
