"""γ for pictures: the paper's UNet, or a private curve for each condition."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from dfm_lab.flow.interpolants import Bend, cosines
from dfm_lab.images.sizes import Size, UnetShape
from dfm_lab.images.unet import Unet


class UnetBend(Bend):
    """One network of (x, y, t) for all conditions, as in appendix D.1."""

    def __init__(self, shape: UnetShape, side: int, channels: int) -> None:
        super().__init__()
        self.channels, self.unet = channels, Unet(shape, side, 2 * channels, channels)

    def forward(self, x: Tensor, y: Tensor, t: Tensor) -> Tensor:
        pair = torch.cat([end.unflatten(-1, (-1, self.channels)) for end in (x, y)], -1).flatten(-2)
        return self.unet(pair.flatten(0, 1), t.flatten(0, 1)).view_as(x)

    def with_rate(self, x: Tensor, y: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        with sdpa_kernel(SDPBackend.MATH):  # The fused kernels have no forward-mode derivative.
            return super().with_rate(x, y, t)


class WashBend(Bend):
    """A private curve (13) whose coefficients are smooth washes of colour.

    The field has to paint a wash on and take it off again. It does so cleanly, where a pattern with fine
    detail would leave traces in the result.
    """

    MODES, KNOTS, STARTING_BEND = 2, 4, 0.01

    def __init__(self, conditions: int, side: int, channels: int) -> None:
        super().__init__()
        self.side = side
        start = torch.randn(
            conditions * self.MODES, channels, 1, 1
        )  # It breaks the tie of a symmetric scene.
        self.washes = nn.Parameter(self.STARTING_BEND * start.repeat(1, 1, self.KNOTS, self.KNOTS))

    def forward(self, x: Tensor, y: Tensor, t: Tensor) -> Tensor:
        return self.with_rate(x, y, t)[0]

    def with_rate(self, x: Tensor, y: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        washes = functional.interpolate(self.washes, self.side, mode="bilinear", align_corners=True)
        coefficients = washes.permute(0, 2, 3, 1).reshape(len(x), self.MODES, -1)
        waves, rates = cosines(t, self.MODES)
        return waves @ coefficients, rates @ coefficients


def new_bend(size: Size, conditions: int) -> Bend:
    return UnetBend(size.bend, *size.grid) if size.bend else WashBend(conditions, *size.grid)
