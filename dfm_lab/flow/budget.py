"""How much training a scene gets. It depends on the scene alone, so all methods get the same."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from dfm_lab.flow.couplings import pick
from dfm_lab.flow.recipes import Descent, Recipe

PROBE_POINTS = 400
CHUNK = 20
"""Steps between two reports. Their batches are drawn in one go."""


def structure(points: np.ndarray) -> float:
    """How far a sample is from Gaussian: its shortfall in entropy, in nats, by nearest-neighbour spacing.

    It is near 0 for a blob of any stretch, and about 1 for an arc or a pair of blobs.
    """
    points = np.unique(points, axis=0)
    axes, sizes, _ = np.linalg.svd(points - points.mean(0), full_matrices=False)
    white = axes[:, sizes > 1e-4 * sizes[0]] * len(points) ** 0.5
    if not 0 < 10 * white.shape[1] <= len(points):
        return 0.0
    gaussian = np.random.default_rng(0).standard_normal(white.shape)
    spacings = [np.log(KDTree(p).query(p, 2)[0][:, 1] + 1e-9).mean() for p in (gaussian, white)]
    return float(white.shape[1] * (spacings[0] - spacings[1]))


def difficulty(clouds: Sequence[Tensor], lanes: int, generator: torch.Generator) -> float:
    """From 0, for two plain blobs, to 1. It rises with each further lane and with the finest shape."""
    finest = max(structure(points.double().numpy()) for points in pick(clouds, PROBE_POINTS, generator))
    return min(max(lanes - 2, 0) / 14 + float(np.clip(finest - 0.3, 0, 0.6)), 1.0)


def descents(recipe: Recipe, hardness: float) -> tuple[Descent, Descent]:
    """The plans for γ and for the field on a scene of this `difficulty`."""
    more = 1 + (recipe.crowding - 1) * hardness
    bend = replace(recipe.bend, batch=round(more * recipe.bend.batch), rate=more * recipe.bend.rate)
    extra = CHUNK * round(recipe.extra_steps * hardness / CHUNK)
    return bend, replace(recipe.field, steps=recipe.field.steps + extra)
