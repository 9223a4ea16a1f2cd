"""A trained run: its flow, its interpolant, its scores, and saving and loading it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from dfm_lab.errors import DivergedError, LabError, RunFileError
from dfm_lab.flow.couplings import pair_up
from dfm_lab.flow.interpolants import interpolate
from dfm_lab.flow.methods import METHODS
from dfm_lab.flow.model import Model
from dfm_lab.flow.pieces import Pieces
from dfm_lab.flow.recipes import Architecture
from dfm_lab.flow.solver import MIN_STEPS, quickest, solve
from dfm_lab.flow.threads import one_thread, share_out
from dfm_lab.frame import Frame
from dfm_lab.paths import Paths
from dfm_lab.records import Record, plain_errors
from dfm_lab.scenes.scene import Scene
from dfm_lab.scenes.shapes import as_points
from dfm_lab.scores import Scores
from dfm_lab.scoring import score
from dfm_lab.settings import Settings
from dfm_lab.storage import fetch, store
from dfm_lab.viz.presentation import present

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

FORMAT, VERSION = "dfm-lab-run", 1
BLOCK = 1024
"""Points are traced in blocks of this size, which stay in the processor's cache."""
MANY = 16_000
"""For more points than this, it pays to find out on one block how few steps will do."""
TOLERANCE = 1e-3
"""How far such a shortcut may move a path, as a share of the scene's radius."""


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Arrays in and out are NumPy, in the scene's units. `settings` holds the σ1 and σ2 that were used."""

    scene: Scene
    settings: Settings
    frame: Frame
    model: Model
    losses: dict[str, list[float]]
    seconds: float

    def velocity(self, points: ArrayLike, t: float) -> np.ndarray:
        """v(z, t) at each point, (n, d)."""
        if not isinstance(t, Real) or not -1e-6 <= float(t) <= 1 + 1e-6:
            raise LabError(f"t must be one number from 0 to 1, not {t!r}.")
        z = self.frame.inward(self._checked(points))
        with one_thread():
            speeds = [self.model.field(block, block.new_full((len(block), 1), t)) for block in z.split(BLOCK)]
        return self.frame.lengths(torch.cat(speeds))

    def trajectories(self, points: ArrayLike, steps: int = 50) -> np.ndarray:
        """Where the flow has carried each point at `steps` + 1 even times, (steps + 1, n, d)."""
        if not isinstance(steps, Integral) or steps < 1:
            raise LabError(f"steps must be a whole number of at least 1, not {steps!r}.")
        start = self._checked(points)
        paths = np.empty((steps + 1, *start.shape))
        solver = self._solver(start, steps)

        def trace(block: slice) -> None:
            z = solver(self.frame.inward(start[block]))
            paths[:, block] = start[block] + self.frame.lengths(z - z[0])

        share_out(trace, [slice(first, first + BLOCK) for first in range(0, len(start), BLOCK)])
        if not np.isfinite(paths[-1]).all():
            raise DivergedError("The flow diverged: it carries some of these points to infinity.")
        return paths

    def translate(self, points: ArrayLike) -> np.ndarray:
        """Where each point ends, (n, d)."""
        return self.trajectories(points, steps=1)[-1]

    def paths(self, particles: int = 400, steps: int = MIN_STEPS) -> Paths:
        """The flow and the interpolant from the same starting points, shared evenly among the conditions."""
        count = max(particles // len(self.scene.conditions), 1)
        rng = np.random.default_rng([self.settings.seed, 3])
        sources = np.stack(self.scene.sample("source", count, rng))
        targets = np.stack(self.scene.sample("target", count, rng))
        flow = self.trajectories(np.concatenate(sources), steps).reshape(steps + 1, *sources.shape)
        generator = torch.Generator().manual_seed(self.settings.seed)
        batch = self.settings.recipe_for(self.scene).field.batch // len(sources)
        with one_thread():
            x, y = self.frame.inward(sources), self.frame.inward(targets)
            y = pair_up(METHODS[self.settings.method], x, y, batch, generator)
            t = torch.linspace(0, 1, steps + 1, dtype=x.dtype).repeat_interleave(count).expand(len(x), -1)
            z = interpolate(
                self.model.bend, x.repeat(1, steps + 1, 1), y.repeat(1, steps + 1, 1), t[..., None]
            ).z
            moved = z.unflatten(1, (steps + 1, count)).transpose(0, 1) - x
        return Paths(self.settings.method, flow, sources + self.frame.lengths(moved))

    @cached_property
    def metrics(self) -> Scores:
        return score(self.scene, self.trajectories, self.settings.seed)

    def figure(self) -> "Figure":
        """An animated Plotly figure of the flow, for 2D and 3D scenes."""
        from dfm_lab.viz.figures import animated_figure

        return animated_figure(self.scene, self.paths())

    def render(self, *files: str | PathLike[str]) -> None:
        """Have PyVista draw a terrain or 3D run into .png, .mp4 or .gltf files; with none, into a window."""
        list(present(self.scene, self.paths(), [Path(file) for file in files]))

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write run.json and its tensors into `folder`, replacing a run that is there."""
        stored = _Stored(
            settings=self.settings,
            architecture=self.model.shape,
            frame=self.frame,
            seconds=self.seconds,
            losses=self.losses,
            scene=self.scene.to_document(arrays=True),
            weights={name: weight.numpy() for name, weight in self.model.state_dict().items()},
        )
        store(Path(folder, "run.json"), FORMAT, VERSION, stored.model_dump())
        return Path(folder)

    def _solver(self, start: np.ndarray, frames: int) -> Callable[[torch.Tensor], torch.Tensor]:
        if len(start) <= MANY:
            return partial(solve, self.model.field, frames=frames)
        probe = self.frame.inward(np.random.default_rng(0).choice(start, BLOCK))
        with one_thread():
            return quickest(self.model.field, probe, frames, TOLERANCE * self.scene.radius / self.frame.unit)

    def _checked(self, points: ArrayLike) -> np.ndarray:
        if isinstance(points, np.ndarray) and points.shape == (0, self.scene.dim):
            return points
        try:
            checked = as_points(points)
        except ValueError as error:
            raise LabError(f"Cannot use these points: {error}.") from None
        if checked.shape[1] != self.scene.dim:
            raise LabError(f"These points are {checked.shape[1]}D, but the scene is {self.scene.dim}D.")
        return checked

    def __repr__(self) -> str:
        return f"Run({self.settings.method!r}, {self.scene!r}, seed={self.settings.seed})"


class _Stored(Record):
    settings: Settings
    architecture: Architecture
    frame: Frame
    seconds: float
    losses: dict[str, list[float]]
    scene: dict[str, Any]
    weights: dict[str, np.ndarray]


def load_run(folder: str | PathLike[str]) -> Run:
    """Open a folder that `Run.save` wrote."""
    try:
        with plain_errors(RunFileError):
            stored = _Stored(**fetch(Path(folder, "run.json"), FORMAT, VERSION))
        scene = Scene.from_document(stored.scene)
        sources, targets = (Pieces(len(scene.conditions), scene.dim) for _ in range(2))
        model = Model(
            METHODS[stored.settings.method], stored.architecture, sources, targets, torch.Generator()
        )
        model.load_state_dict({name: torch.tensor(weight) for name, weight in stored.weights.items()})
    except (OSError, LabError, RuntimeError) as error:
        raise RunFileError(f"Cannot load the run in {folder}. {error}") from None
    return Run(
        scene, stored.settings, stored.frame, model.requires_grad_(False), stored.losses, stored.seconds
    )
