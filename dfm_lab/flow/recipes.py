"""The two sets of networks and optimiser settings. Within a recipe, every method gets the same field."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from dfm_lab.records import Record

PAPER_RADIUS = math.sqrt(52)
"""The root-mean-square radius of the paper's 2D scene: unit blobs at (±5, ±5)."""


class Architecture(Record):
    """The shape of a model. It is saved with each run, so that a run outlives changes to its recipe.

    time_frequency: the root-mean-square frequency in t of the field's Fourier features, in radians.
    modes: the number of cosines in a curve.
    grounded: the scene is on a terrain, so curves can tilt a swarm, and even a lone swarm bends.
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
    time_frequency: float = 8.0
    modes: int = 4
    grounded: bool = False


@dataclass(frozen=True)
class Descent:
    """Adam's settings for one phase.

    annealed: the rate rises over `warm_up` steps, and later decays to zero.
    clip: the longest that the whole gradient may be.
    """

    steps: int
    batch: int
    rate: float
    betas: tuple[float, float] = (0.9, 0.999)
    annealed: bool = False
    weight_decay: float = 0.0
    warm_up: int = 10
    clip: float | None = None


@dataclass(frozen=True)
class Recipe:
    """How to train.

    radius: the scene is centred and scaled to this root-mean-square radius.
    bandwidths: the default (σ1, σ2) for a scene's radius and dimension, with σ1 in the scene's units.
    extra_steps: further steps for the field on the hardest scenes (see `budget.py`).
    crowding: on the hardest scenes, γ's batch and rate are this many times as large.
    strays: how many points beside the paths join each of the field's batches (see `strays.py`).
    ot_pairs: how many OT pairs a condition solves for once and reuses; `None` solves every batch anew.
    effort_weight: see `Objective`.
    """

    architecture: Architecture
    radius: float
    bandwidths: Callable[[float, int], tuple[float, float]]
    bend: Descent
    field: Descent
    extra_steps: int = 0
    crowding: float = 1.0
    strays: int = 0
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
        field=Descent(steps=360, batch=512, rate=0.03, betas=(0.85, 0.9), annealed=True),
        extra_steps=700,
        crowding=2.0,
        strays=96,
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


CONSENSUS = Descent(steps=160, batch=1536, rate=0.02, betas=(0.85, 0.98), annealed=True)
"""For γ under criterion (12), in either recipe. The paper does not run that criterion."""
JOINT_SLOWDOWN = 30
"""Under loss (10), γ takes the field's steps at a rate this much lower. Of 2, 10, 30 and 100 it did best."""


def _on_terrain(recipe: Recipe, shape: dict[str, float], **changes: Any) -> Recipe:
    return replace(
        recipe, architecture=recipe.architecture.model_copy(update=shape | {"grounded": True}), **changes
    )


_TUNED, _PAPER = RECIPES.values()
TERRAIN_RECIPES = {
    "default": _on_terrain(
        _TUNED,
        {"modes": 16, "time_frequency": 16.0},
        bandwidths=lambda radius, dim: (0.5, 0.05),
        bend=replace(_TUNED.bend, steps=160),
        field=replace(_TUNED.field, steps=460),
        extra_steps=740,
        crowding=1.0,
        strays=0,
    ),
    "paper": _on_terrain(
        _PAPER,
        {},
        bandwidths=lambda radius, dim: (1.5, 0.1),
        bend=replace(_PAPER.bend, weight_decay=1e-5),
        field=replace(_PAPER.field, weight_decay=1e-5),
    ),
}
