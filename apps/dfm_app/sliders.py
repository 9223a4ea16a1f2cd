"""The sliders that a scene gets: their starting values, ranges and steps."""

import math
from typing import Any

from dfm_lab.flow.recipes import RECIPES, TERRAIN_RECIPES
from dfm_lab.scenes.scene import Scene
from dfm_lab.settings import Settings

Sliders = dict[str, dict[str, Any]]
"""Each slider's numbers, by the name of its setting."""


def sliders_for(scene: Scene, recipe: str = "default") -> Sliders:
    """The range of σ1 follows the size of the scene."""
    if scene.terrain:
        return terrain_sliders(recipe)
    space, timing = RECIPES[recipe].bandwidths(scene.radius, scene.dim)
    step = 10.0 ** (math.floor(math.log10(space)) - 1)
    return _sigmas(space, timing, step, float(f"{0.8 * scene.radius:.1g}"))


def terrain_sliders(recipe: str = "default") -> Sliders:
    """All terrains share one frame, so the scene has no say."""
    balance = {"value": Settings().balance, "minimum": 0, "maximum": 1, "step": 0.05}
    return _sigmas(*TERRAIN_RECIPES[recipe].bandwidths(1, 3), step=0.05, most=2) | {"balance": balance}


def _sigmas(space: float, timing: float, step: float, most: float) -> Sliders:
    return {
        "sigma_space": {"value": space, "minimum": step, "maximum": most, "step": step},
        "sigma_time": {"value": timing, "minimum": 0.01, "maximum": 1, "step": 0.01},
    }
