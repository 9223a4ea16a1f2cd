"""Training a method on a scene, in the scene's own units."""

import copy
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch

from dfm_lab.errors import SceneError
from dfm_lab.flow.devices import usable_device
from dfm_lab.flow.ground import KEEP_OFF, Ground
from dfm_lab.flow.methods import METHODS
from dfm_lab.flow.objectives import Objective
from dfm_lab.flow.recipes import Recipe
from dfm_lab.flow.threads import one_thread
from dfm_lab.flow.training import Phase, Training
from dfm_lab.frame import Frame
from dfm_lab.run import Run
from dfm_lab.scenes.scene import SIDES, Scene
from dfm_lab.scenes.terrain.zones import clearance
from dfm_lab.settings import Settings


@dataclass(frozen=True)
class Snapshot:
    """Training so far. `progress` runs from 0 to 1, and `run` is a copy that later steps leave alone."""

    phase: Phase
    progress: float
    _build: Callable[[], Run] = field(repr=False)

    @cached_property
    def run(self) -> Run:
        return self._build()


def train(scene: Scene, method: str = "dfm", **settings: Any) -> Run:
    """Train one method to the end. The keywords are those of `Settings`."""
    return deque(train_live(scene, Settings(method=method, **settings)), maxlen=1)[0].run


def train_live(scene: Scene, settings: Settings) -> Iterator[Snapshot]:
    """Train, yielding a snapshot every few steps. The last one holds the finished run."""
    if not isinstance(scene, Scene):
        raise SceneError(
            f"Expected a Scene, not {type(scene).__name__}. Use load_scene or Scene.from_points."
        )
    resumed, seconds = time.perf_counter(), 0.0
    settings = settings.for_scene(scene)
    recipe = _recipe(settings, scene)
    frame = Frame(centre=scene.overview.mean(0).tolist(), unit=scene.radius / recipe.radius)
    rng = np.random.default_rng([settings.seed, 1])
    with one_thread():
        sources, targets = ([frame.inward(p) for p in scene.training_points(side, rng)] for side in SIDES)
        bandwidths = (settings.sigma_space or 0) / frame.unit, settings.sigma_time or 0
        objective = Objective(
            METHODS[settings.method],
            recipe.effort_weight,
            bandwidths,
            _ground(scene, frame),
            settings.balance,
        )
        training = Training(
            objective,
            recipe,
            sources,
            targets,
            settings.seed,
            usable_device(settings.device),
            settings.schedule == "interleaved",
        )

    def run_with(weights: list[torch.Tensor], losses: dict[str, list[float]], seconds: float) -> Run:
        model = copy.deepcopy(training.model).requires_grad_(False)
        for weight, earlier in zip(model.parameters(), weights, strict=True):
            weight.copy_(earlier)
        return Run(scene, settings, frame, model.cpu(), losses, seconds)

    for phase in training.run():
        # Most snapshots only move a progress bar, so the model is copied only for those that are opened.
        weights = [weight.detach().clone() for weight in training.model.parameters()]
        losses = {name: history.copy() for name, history in training.losses.items()}
        seconds += time.perf_counter() - resumed
        yield Snapshot(phase, training.progress, partial(run_with, weights, losses, seconds))
        resumed = time.perf_counter()


def _recipe(settings: Settings, scene: Scene) -> Recipe:
    """The named recipe, with the user's steps and learning rate for the field."""
    recipe = settings.recipe_for(scene)
    steps = settings.steps or recipe.field.steps
    return replace(
        recipe,
        field=replace(recipe.field, steps=steps, rate=settings.learning_rate or recipe.field.rate),
        extra_steps=0 if settings.steps else recipe.extra_steps,
    )


def _ground(scene: Scene, frame: Frame) -> Ground | None:
    if not (land := scene.terrain):
        return None

    def survey() -> np.ndarray:
        # Swarms keep to the survey, or as near to it as their own starts and goals are.
        on_survey = clearance(land.footprint)
        on_survey += max(2 * KEEP_OFF - np.quantile(land.lookup(on_survey, scene.overview), 0.02), 0)
        return np.stack([land.heights, clearance((on_survey > 0) & ~scene.no_go_map)])

    return Ground(land.points, land.grid, survey, frame.centre, frame.unit)
