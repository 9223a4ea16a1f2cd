"""The training loop: Algorithm 1, and Algorithm 2 as another order of the same two updates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import torch
from torch import Tensor

from dfm_lab.flow.bilevel import WarpedBend
from dfm_lab.flow.budget import difficulty
from dfm_lab.flow.couplings import Coupling, draw_times
from dfm_lab.flow.descent import Optimiser, record
from dfm_lab.flow.interpolants import CurveBend, interpolate
from dfm_lab.flow.losses import flow_matching_loss
from dfm_lab.flow.model import Model
from dfm_lab.flow.objectives import Objective
from dfm_lab.flow.pieces import Pieces
from dfm_lab.flow.recipes import CONSENSUS, JOINT_SLOWDOWN, Recipe
from dfm_lab.flow.threads import one_thread

Phase = Literal["interpolant", "field", "both"]

CHUNK = 20
"""Steps between two reports. Their batches are drawn in one go."""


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
        extra = recipe.extra_steps * difficulty([*sources, *targets], lanes, self.generator)
        steps = recipe.field.steps + CHUNK * round(extra / CHUNK)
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
        plan, bend_plan = replace(recipe.field, steps=steps), recipe.bend
        if isinstance(bend, WarpedBend):
            bend_plan = CONSENSUS
            pairs = self.coupling.draw(bend_plan.batch // self.conditions)
            self.losses["consensus gap"] = bend.start(*pairs, self.generator)
        if method.objective == "joint":
            objective.field, bend_plan = self.model.field, replace(plan, rate=plan.rate / JOINT_SLOWDOWN)
        self.model.to(device)
        self.field_descent = Optimiser(self.model.field, plan)
        if interleaved:  # γ cannot go on after the field has ended.
            bend_plan = replace(bend_plan, steps=min(bend_plan.steps, steps))
        self.bend_descent = Optimiser(bend, bend_plan) if bend else None

    @property
    def progress(self) -> float:
        descents = [descent for descent in (self.bend_descent, self.field_descent) if descent]
        return sum(descent.done for descent in descents) / sum(descent.plan.steps for descent in descents)

    def run(self) -> Iterator[Phase]:
        """Train, pausing after every few steps. No torch state is held while it is paused."""
        bend, field, interleaved = self.bend_descent, self.field_descent, self.interleaved
        while field.left:
            phase: Phase = "field" if not (bend and bend.left) else "both" if interleaved else "interpolant"
            with one_thread(), torch.enable_grad():
                if not (bend and bend.left):
                    self.fit_field(min(CHUNK, field.left))
                elif interleaved:
                    for _ in range(min(CHUNK, bend.left, field.left)):
                        self.fit_bend(1)
                        self.fit_field(1)
                else:
                    self.fit_bend(min(CHUNK, bend.left))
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
        batches = (
            part.unflatten(1, (steps, -1)).transpose(0, 1).flatten(1, 2)
            for part in (path.z, times, path.velocity)
        )
        for z, t, velocity in zip(*batches, strict=True):
            loss = flow_matching_loss(self.model.field(z, t), velocity)
            self.field_descent.step(loss)
            record(self.losses, "flow", loss.item())

    def draw(self, steps: int, size: int) -> tuple[Tensor, Tensor, Tensor]:
        """x, y and t for `steps` batches in a row."""
        x, y = self.coupling.draw(steps * size)
        # Samples that meet one to one need independent times.
        evenly = self.objective.effort_weight is not None
        t = draw_times((self.conditions, steps, size), self.generator, evenly).flatten(1)[..., None]
        return x.to(self.device), y.to(self.device), t.to(self.device)
