"""The training loop: Algorithm 1, and Algorithm 2 as another order of the same two updates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import torch
from torch import Tensor

from dfm_lab.flow.bilevel import WarpedBend
from dfm_lab.flow.budget import CHUNK, descents, difficulty
from dfm_lab.flow.couplings import Coupling, draw_times
from dfm_lab.flow.descent import Optimiser, record
from dfm_lab.flow.interpolants import CurveBend, PathSample, interpolate
from dfm_lab.flow.losses import flow_matching_loss
from dfm_lab.flow.model import Model
from dfm_lab.flow.objectives import Objective
from dfm_lab.flow.pieces import Pieces
from dfm_lab.flow.recipes import CONSENSUS, JOINT_SLOWDOWN, Recipe
from dfm_lab.flow.strays import UP_TO_DIM, find_strays
from dfm_lab.flow.threads import one_thread

Phase = Literal["interpolant", "field", "both"]


class Training:
    """Fits one method to clouds that are already centred and scaled, with σ1 in the same units."""

    def __init__(
        self,
        objective: Objective,
        recipe: Recipe,
        sources: Sequence[Tensor],
        targets: Sequence[Tensor],
        seed: int,
        device: torch.device,
        interleaved: bool,
    ) -> None:
        method = objective.method
        self.objective, self.device, self.interleaved = objective, device, interleaved
        self.generator = torch.Generator().manual_seed(seed)
        self.conditions = len(sources)
        starts, ends = Pieces.find(sources, self.generator), Pieces.find(targets, self.generator)
        lanes = int((starts.counts * ends.counts).sum())
        bend_plan, plan = descents(recipe, difficulty([*sources, *targets], lanes, self.generator))
        forks = lanes > self.conditions and sources[0].shape[1] <= UP_TO_DIM
        # A pull on a condition's edge would disturb the map inside it.
        self.stray_batch = recipe.strays if forks and not method.seeks_the_map else 0
        self.model = Model(method, recipe.architecture, starts, ends, self.generator)
        self.batch = recipe.field.batch // self.conditions
        self.coupling = Coupling(method, sources, targets, self.generator, self.batch, recipe.ot_pairs)
        if isinstance(bend := self.model.bend, CurveBend):
            if not method.within_conditions:
                # The lanes end wherever the coupling sends each source.
                bend.targets = Pieces.find(self.coupling.draw(self.batch)[1].unbind(), self.generator)
            if objective.ground and method.avoids_collisions:
                bend.start_along(objective.ground.detour)
        self.losses: dict[str, list[float]] = {}
        if isinstance(bend, WarpedBend):
            bend_plan = CONSENSUS
            pairs = self.coupling.draw(bend_plan.batch // self.conditions)
            self.losses["consensus gap"] = bend.start(*pairs, self.generator)
        if method.objective == "joint":
            objective.field, bend_plan = self.model.field, replace(plan, rate=plan.rate / JOINT_SLOWDOWN)
        self.model.to(device)
        self.field_descent = Optimiser(self.model.field, plan)
        if interleaved:  # γ cannot go on after the field has ended.
            bend_plan = replace(bend_plan, steps=min(bend_plan.steps, plan.steps))
        self.bend_descent = Optimiser(bend, bend_plan) if bend else None

    @property
    def progress(self) -> float:
        descents = [descent for descent in (self.bend_descent, self.field_descent) if descent]
        return sum(descent.done for descent in descents) / sum(descent.plan.steps for descent in descents)

    @property
    def bending(self) -> int:
        """The steps that γ has left."""
        return self.bend_descent.left if self.bend_descent else 0

    def run(self) -> Iterator[Phase]:
        """Train, pausing after every few steps. No torch state is held while it is paused."""
        while self.field_descent.left:
            phase: Phase = "field" if not self.bending else "both" if self.interleaved else "interpolant"
            with one_thread(), torch.enable_grad():
                if phase == "interpolant":
                    self.fit_bend(min(CHUNK, self.bending))
                elif phase == "field":
                    self.fit_field(min(CHUNK, self.field_descent.left))
                else:
                    for _ in range(min(CHUNK, self.bending)):
                        self.fit_bend(1)
                        self.fit_field(1)
            yield phase

    def fit_bend(self, steps: int) -> None:
        """Lines 2 to 5 of Algorithm 1: move γ down its objective."""
        bend, descent = self.model.bend, self.bend_descent
        assert bend and descent
        size = descent.plan.batch // self.conditions
        for x, y, t in zip(*(part.split(size, 1) for part in self.draw(steps, size)), strict=True):
            loss, parts = self.objective(bend, x, y, t)
            descent.step(loss)
            for name, part in parts.items():
                record(self.losses, name, part.item())

    def fit_field(self, steps: int) -> None:
        """Lines 8 to 11 of Algorithm 1: move v towards the interpolant's velocity."""
        x, y, times = self.draw(steps, self.batch)
        with torch.no_grad():
            path = interpolate(self.model.bend, x, y, times)
        # Dealing the samples into steps drops the axis of conditions: the field never sees it.
        batches = [
            part.unflatten(1, (steps, -1)).transpose(0, 1).flatten(1, 2)
            for part in (path.z, times, path.velocity)
        ]
        if self.stray_batch and not self.bending and (count := len(self.strays[0])):
            rows = torch.randint(count, (steps, self.stray_batch), generator=self.generator)
            extras = (part[rows].to(self.device) for part in self.strays)
            batches = [torch.cat(pair, 1) for pair in zip(batches, extras, strict=True)]
        for z, t, velocity in zip(*batches, strict=True):
            loss = flow_matching_loss(self.model.field(z, t), velocity)
            self.field_descent.step(loss)
            record(self.losses, "flow", loss.item())

    @cached_property
    def strays(self) -> tuple[Tensor, ...]:
        """Found once, when γ has settled."""

        def paths_at(t: float) -> PathSample:
            x, y, times = self.draw(1, self.batch)
            return interpolate(self.model.bend, x, y, times.fill_(t))

        return find_strays(paths_at, self.generator)

    def draw(self, steps: int, size: int) -> tuple[Tensor, Tensor, Tensor]:
        """x, y and t for `steps` batches in a row."""
        x, y = self.coupling.draw(steps * size)
        # Samples that meet one to one need independent times.
        evenly = self.objective.effort_weight is not None
        t = draw_times((self.conditions, steps, size), self.generator, evenly).flatten(1)[..., None]
        return x.to(self.device), y.to(self.device), t.to(self.device)
