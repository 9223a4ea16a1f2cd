"""The two sets of networks and optimiser settings. Within a recipe, every method gets the same field."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from dfm_lab.records import Record

PAPER_RADIUS = math.sqrt(52)
"""The root-mean-square radius of the paper's 2D scene: unit blobs at (±5, ±5)."""


class Architecture(Record):
    """The shape of a model. It is saved with each run, so that a run outlives changes to its recipe.

    gain: multiplies the hidden layers' starting weights.
    output_scale: multiplies the field's output; under 1, the hidden layers learn faster than the last.
    """

    width: int
    depth: int
    activation: Literal["silu", "selu"]
    frequencies: int
    gain: float
    output_scale: float
    bend: Literal["curves", "network"]


@dataclass(frozen=True)
class Descent:
    """Adam's settings for one phase. `annealed` adds a short warm-up and a linear decay to zero."""

    steps: int
    batch: int
    rate: float
    betas: tuple[float, float] = (0.9, 0.999)
    annealed: bool = False


@dataclass(frozen=True)
class Recipe:
    """How to train.

    radius: the scene is centred and scaled to this root-mean-square radius.
    bandwidths: the default (σ1, σ2) for a scene's radius and dimension, with σ1 in the scene's units.
    extra_steps: further steps for the field on the hardest scenes (see `budget.py`).
    ot_pairs: how many OT pairs a condition solves for once and reuses; `None` solves every batch anew.
    effort_weight: `None` descends on (14) as Algorithm 1 samples it; a weight selects `avoidance_loss`.
    """

    architecture: Architecture
    radius: float
    bandwidths: Callable[[float, int], tuple[float, float]]
    bend: Descent
    field: Descent
    extra_steps: int = 0
    ot_pairs: int | None = None
    effort_weight: float | None = None


def _tuned_bandwidths(radius: float, dim: int) -> tuple[float, float]:
    return float(f"{0.2 * radius:.2g}"), 0.05


def _paper_bandwidths(radius: float, dim: int) -> tuple[float, float]:
    space, time = (1.5, 0.05) if dim <= 2 else (1.0, 0.1)
    return float(f"{space * radius / PAPER_RADIUS:.2g}"), time


RECIPES = {
    "default": Recipe(
        Architecture(
            width=64, depth=2, activation="silu", frequencies=32, gain=2.6, output_scale=0.4, bend="curves"
        ),
        radius=1.0,
        bandwidths=_tuned_bandwidths,
        bend=Descent(steps=80, batch=256, rate=0.04, betas=(0.7, 0.9), annealed=True),
        field=Descent(steps=400, batch=512, rate=0.03, betas=(0.85, 0.9), annealed=True),
        extra_steps=600,
        ot_pairs=4000,
        effort_weight=0.2,
    ),
    "paper": Recipe(
        Architecture(
            width=64, depth=3, activation="selu", frequencies=0, gain=1.0, output_scale=1.0, bend="network"
        ),
        radius=PAPER_RADIUS,
        bandwidths=_paper_bandwidths,
        bend=Descent(steps=2000, batch=512, rate=1e-4),
        field=Descent(steps=2000, batch=512, rate=1e-3),
    ),
}
