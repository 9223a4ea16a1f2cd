"""Algorithm 2 on pictures: one step of γ and one step of the field, in turn."""

import copy
import math
import shutil
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from dfm_lab.flow.couplings import Coupling, draw_times
from dfm_lab.flow.descent import Optimiser, record
from dfm_lab.flow.interpolants import interpolate
from dfm_lab.flow.methods import Method
from dfm_lab.flow.objectives import Objective
from dfm_lab.images.bends import new_bend
from dfm_lab.images.codecs import Pixels
from dfm_lab.images.fields import new_field
from dfm_lab.images.hardware import Crew, precision, seeded
from dfm_lab.images.muon import Muon
from dfm_lab.images.prepared import Prepared

PAPER_LOSS_WEIGHT = 1e-4
"""On (14), in the authors' released settings. It slows γ once its gradient nears Adam's ε."""


class ImageTraining:
    """Each step's randomness follows from the seed and its number, so a resumed run is the same run."""

    def __init__(self, method: Method, data: Prepared, codec: Pixels, seed: int, crew: Crew) -> None:
        self.codec, self.seed, self.crew = codec, seed, crew
        size, device, conditions = codec.size, codec.device, len(data.sources)
        with seeded(seed, torch.device("cpu")):
            self.field = new_field(size).to(device)
            self.bend = new_bend(size, conditions).to(device) if method.objective and conditions > 1 else None
        self.average = copy.deepcopy(self.field).requires_grad_(False).eval()
        self.descents = {
            "field": (Muon if size.fast else Optimiser)(self.field, size.field_descent, crew.average)
        }
        if self.bend:
            self.descents["bend"] = Optimiser(self.bend, size.bend_descent, crew.average)
        self.loss: Callable[[Tensor, Tensor, Tensor], Tensor] = self.field
        if size.compiled and device.type == "cuda" and _can_compile(device):
            self.loss = torch.compile(self.field, mode="reduce-overhead", dynamic=False)
        effort = size.effort_weight and size.effort_weight / size.dim
        self.objective = Objective(method, effort, (size.sigma_space * math.sqrt(size.dim), size.sigma_time))
        self.generator = torch.Generator(device)
        self.batch = max(size.field_descent.batch // (conditions * crew.size), 2)
        sources, targets = (
            [torch.from_numpy(a).to(device) for a in side] for side in (data.sources, data.targets)
        )
        self.coupling = Coupling(method, sources, targets, self.generator, self.batch)
        self.losses: dict[str, list[float]] = {}
        self.unread: list[tuple[str, Tensor]] = []

    @property
    def done(self) -> int:
        return self.descents["field"].done

    def step(self) -> None:
        """Nothing in a step waits for the device; `read_losses` does."""
        size, device = self.codec.size, self.codec.device
        seed = int(np.random.SeedSequence([self.seed, self.crew.rank, self.done]).generate_state(1)[0])
        with seeded(seed + 1, device), torch.enable_grad():
            x, y, t = self._draw(seed)
            if self.bend:
                loss, parts = self.objective(self.bend, x, y, t)
                self.descents["bend"].step(loss if size.effort_weight else PAPER_LOSS_WEIGHT * loss)
                self.unread += [(name, part.detach()) for name, part in parts.items()]
            with torch.no_grad():
                path = interpolate(self.bend, x, y, t)
            # Flattening drops the axis of conditions: the field never sees it.
            with precision(device, size.fast):
                loss = self.loss(*(part.flatten(0, 1) for part in (path.z, t, path.velocity))) / size.dim
            self.descents["field"].step(loss)
            self.unread.append(("flow", loss.detach()))
        decay = min(size.ema, self.done / (self.done + 9))  # The first weights are soon forgotten.
        get_ema_multi_avg_fn(decay)(list(self.average.parameters()), self.descents["field"].weights, None)

    def read_losses(self) -> dict[str, list[float]]:
        if self.unread:
            names, values = zip(*self.unread, strict=True)
            self.unread = []
            for name, value in zip(names, torch.stack(values).tolist(), strict=True):
                record(self.losses, name, value)
        return self.losses

    @torch.no_grad()
    def measure_bend(self) -> float:
        """How far a path is from its straight line at t = ½, as a share of that line's length."""
        if not self.bend:
            return 0.0
        x, y, t = self._draw(0)
        with seeded(0, self.codec.device):
            gamma = self.bend(x, y, torch.full_like(t, 0.5))
        return (gamma.norm(dim=-1).mean() / 4 / (y - x).norm(dim=-1).mean()).item()

    def state(self) -> dict[str, Tensor]:
        """Every tensor that changes with training, itself and not a copy."""
        state: dict[str, Tensor] = {
            f"average/{index}": weight for index, weight in enumerate(self.average.parameters())
        }
        for name, descent in self.descents.items():
            for part in ("weights", "means", "squares", "counts"):
                state |= {f"{name}/{part}/{i}": tensor for i, tensor in enumerate(getattr(descent, part))}
        return state

    @torch.no_grad()
    def restore(self, state: dict[str, np.ndarray]) -> None:
        """Go on from a stored `state`, if it is not empty. The whole crew takes the leader's."""
        own = self.state()
        for name, tensor in own.items() if state else ():
            tensor.copy_(torch.from_numpy(state[name]))
        self.crew.follow_leader(list(own.values()))
        for descent in self.descents.values():
            descent.done = int(descent.counts[descent.by_adam[0]])

    def _draw(self, seed: int) -> tuple[Tensor, Tensor, Tensor]:
        self.generator.manual_seed(seed)
        x, y = map(self.codec.unpack, self.coupling.draw(self.batch))
        evenly = self.objective.effort_weight is not None
        return x, y, draw_times((len(x), self.batch), self.generator, evenly)[..., None]


def _can_compile(device: torch.device) -> bool:
    """The compiler needs Triton, which not every build of torch has. It needs a C compiler, and Ampere."""
    tools = find_spec("triton") and (shutil.which("gcc") or shutil.which("clang"))
    return bool(tools) and torch.cuda.get_device_capability(device) >= (8, 0)
