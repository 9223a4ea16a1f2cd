"""The sizes of the image path. Within a size, every method gets the same field, data and steps."""

import math
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from dfm_lab.flow.recipes import Descent
from dfm_lab.images.settings import ImageSettings
from dfm_lab.records import Record

LATENT_SIDE = 256
VAE_STRIDE = 8


class UnetShape(Record):
    """One entry of `widths` and `blocks` for each level; each level halves the grid.

    attention: the levels that have it, besides the bottom.
    patch: the side of the squares of pixels that make one cell of the first grid.
    tuned: adds a learned table of positions, and resamples without convolutions.
    """

    widths: tuple[PositiveInt, ...] = Field(min_length=1, max_length=6)
    blocks: tuple[NonNegativeInt, ...]
    attention: tuple[int, ...] = ()
    head: int = Field(default=32, gt=0)
    patch: int = Field(default=1, gt=0)
    dropout: float = Field(default=0.0, ge=0, lt=1)
    tuned: bool = True

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.blocks) != len(self.widths) or max(self.blocks) > 16:
            raise ValueError("each level needs its number of blocks, of at most 16")
        if self.widths[-1] % self.head:
            raise ValueError("the last width must be a multiple of the head")
        return self


class Size(Record):
    """How to train and translate. Each checkpoint holds a copy, so it outlives changes to `SIZES`.

    most: the limit on a domain's training pictures.
    bend: the paper's UNet for γ or, with `None`, a private curve for each condition.
    sigma_space: σ1 over the square root of the dimension, that is, for each number of a picture.
    effort_weight: see `Objective`; here too it is for each number of a picture.
    noise: `None` for the paper's field, or the noise at t = ½ of an `EndsField`.
    fast: use Muon, and bfloat16 where the hardware has it.
    compiled: on CUDA, compile the loss into graphs. It changes only the speed, so checkpoints leave it out.
    """

    name: str
    codec: Literal["pixels", "latents"]
    side: int = Field(gt=0, le=1024)
    most: int = Field(gt=0)
    field: UnetShape
    bend: UnetShape | None = None
    field_descent: Descent
    bend_descent: Descent
    ema: float = Field(ge=0, le=1)
    sigma_space: float = 0.15
    sigma_time: float = 0.1
    effort_weight: float | None = 7.0
    noise: float | None = 1.0
    scheme: Literal["euler", "rk4"] = "euler"
    solver_steps: int = Field(default=16, gt=0, le=1024)
    fast: bool = True
    compiled: bool = Field(default=False, exclude=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        descents = (self.field_descent, self.bend_descent)
        if any(min(one.steps, one.batch, one.warm_up) < 1 for one in descents):
            raise ValueError("steps, batch and warm_up must be at least 1")
        for net in filter(None, (self.field, self.bend)):
            if self.grid[0] % (net.patch * 2 ** (len(net.widths) - 1)):
                raise ValueError(f"its networks do not fit pictures of {self.side} px")
        return self

    @property
    def grid(self) -> tuple[int, int]:
        """The side and the channels of what the flow moves."""
        return (self.side // VAE_STRIDE, 4) if self.codec == "latents" else (self.side, 3)

    @property
    def dim(self) -> int:
        side, channels = self.grid
        return side * side * channels

    def chosen(self, settings: ImageSettings) -> Self:
        """With the user's steps, batch, learning rate and bandwidths, and this release's `compiled`."""
        field = self.field_descent
        shared: dict[str, Any] = {
            "steps": settings.steps or field.steps,
            "batch": settings.batch or field.batch,
        }
        space = settings.sigma_space and settings.sigma_space / math.sqrt(self.dim)
        return self.model_copy(
            update={
                "field_descent": replace(field, rate=settings.learning_rate or field.rate, **shared),
                "bend_descent": replace(self.bend_descent, **shared),
                "sigma_space": space or self.sigma_space,
                "sigma_time": settings.sigma_time or self.sigma_time,
                "compiled": SIZES.get((self.name, self.codec), self).compiled,
            }
        )


def _tuned(steps: int, batch: int, rate: float, warm_up: int) -> dict[str, Any]:
    return {
        "field_descent": Descent(steps, batch, rate, (0.9, 0.98), annealed=True, warm_up=warm_up, clip=1.0),
        "bend_descent": Descent(steps, batch, 0.006, annealed=True),
    }


_GPU_NET = UnetShape(widths=(128, 256, 256), blocks=(2, 2, 2), attention=(2,), head=64, dropout=0.1)
_GPU = Size(
    name="gpu", codec="latents", side=LATENT_SIDE, most=30_000, field=_GPU_NET, ema=0.999, noise=0.6,
    compiled=True, **_tuned(steps=40_000, batch=128, rate=1.5e-3, warm_up=300),
)  # fmt: skip
_PAPER = Size(
    name="paper",
    codec="latents",
    side=LATENT_SIDE,
    most=5000,
    field=UnetShape(widths=(256,) * 3, blocks=(4,) * 3, attention=(1,), head=64, dropout=0.1, tuned=False),
    bend=UnetShape(widths=(128,) * 3, blocks=(2,) * 3, attention=(2,), head=32, dropout=0.1, tuned=False),
    field_descent=Descent(100_000, 64, 1e-4),
    bend_descent=Descent(100_000, 64, 1e-4),
    ema=0.9999,
    sigma_space=10 * math.sqrt(32) / 64,
    effort_weight=None,
    noise=None,
    scheme="rk4",
    solver_steps=32,
    fast=False,
)


def _in_pixels(size: Size) -> Size:
    """Patches of 4 × 4 at 128 px give the UNets the grid that latents give them at 256 px."""
    nets = {
        name: net.model_copy(update={"patch": 4})
        for name in ("field", "bend")
        if (net := getattr(size, name))
    }
    return size.model_copy(update={"codec": "pixels", "side": 128, **nets})


_ALL = (
    Size(
        name="demo", codec="pixels", side=64, most=2000, ema=0.985, noise=3.0,
        field=UnetShape(widths=(64,), blocks=(1,), patch=8),
        **_tuned(steps=700, batch=16, rate=4e-3, warm_up=30),
    ),
    Size(
        name="laptop", codec="pixels", side=64, most=20_000, ema=0.996, noise=0.9,
        field=UnetShape(widths=(64, 96, 128), blocks=(0, 0, 0), patch=4),
        **_tuned(steps=4000, batch=32, rate=2e-3, warm_up=150),
    ),
    _GPU.model_copy(update={"sigma_space": 0.2, "effort_weight": 4.0}),  # Latents spread more than pixels.
    _in_pixels(_GPU).model_copy(update={"noise": 1.2}),  # It takes more noise to hide more pixels.
    _PAPER,
    _in_pixels(_PAPER),
)  # fmt: skip
SIZES: dict[tuple[str, str], Size] = {(size.name, size.codec): size for size in _ALL}
