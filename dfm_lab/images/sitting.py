"""One method's training from its last checkpoint on: the loop, its reports and its saves."""

import time
from pathlib import Path

import numpy as np
import torch

from dfm_lab.errors import RunFileError
from dfm_lab.files import write_atomically
from dfm_lab.flow.methods import METHODS
from dfm_lab.images import checkpoints
from dfm_lab.images.checkpoints import Card
from dfm_lab.images.hardware import describe
from dfm_lab.images.pictures import encoded, sheet
from dfm_lab.images.plan import Plan
from dfm_lab.images.progress import Progress, Report
from dfm_lab.images.training import ImageTraining
from dfm_lab.images.translator import Translator
from dfm_lab.records import Record

REPORT_EVERY, FIRST_SAVE, SAVE_EVERY = 0.5, 5.0, 15.0
SAVING_SHARE = 0.04
"""Where saving is slow it is also rarer, so that it takes no more than this share of the time."""


class _Resume(Record):
    """What a checkpoint to go on from holds besides its card."""

    tensors: dict[str, np.ndarray]
    losses: dict[str, np.ndarray]
    clear: float | None


class Sitting:
    """`methods` are all that were asked for, and `samples` the pictures of the preview."""

    def __init__(
        self,
        plan: Plan,
        folder: Path,
        method: str,
        methods: list[str],
        training: ImageTraining,
        samples: np.ndarray,
    ) -> None:
        self.plan, self.folder, self.method, self.methods = plan, folder, method, methods
        self.training, self.samples, self.leads = training, samples, training.crew.leads
        file, state, seconds = checkpoints.resume_file(folder, method), {}, 0.0
        if self.leads and file.is_file():
            card, content = checkpoints.load(file)
            with checkpoints.opening(file):
                saved = _Resume(**content)
                shapes = {name: tensor.shape for name, tensor in training.state().items()}
                if shapes != {name: array.shape for name, array in saved.tensors.items()}:
                    raise RunFileError("It is damaged: its weights do not fit its network.")
            state, seconds, training.objective.clear = saved.tensors, card.seconds, saved.clear
            training.losses = {name: curve.tolist() for name, curve in saved.losses.items()}
        elif self.leads and checkpoints.model_file(folder, method).is_file():
            raise RunFileError(f"{method} cannot be trained further without {file}. Use another folder.")
        training.restore(state)
        self.began = time.monotonic() - seconds

    def run(self, report: Report) -> None:
        training, steps = self.training, self.plan.size.field_descent.steps
        marks: list[tuple[float, int]] = []
        next_report, next_save = 0.0, time.monotonic() + FIRST_SAVE
        try:
            while training.done < steps:
                training.step()
                if (now := time.monotonic()) >= next_report:
                    losses, next_report = training.read_losses(), now + REPORT_EVERY
                    # The pace of the last two minutes or so. The first step, which may compile, is left out.
                    marks = [*marks[-240:], (now, training.done)]
                    (then, done), left = marks[0], steps - training.done
                    pace = (now - then) / (training.done - done) if len(marks) > 3 else None
                    label = METHODS[self.method].label
                    report(Progress(label, training.done / steps, self.method, pace and pace * left, losses))
                if now >= next_save and training.done < steps:
                    self.save()
                    next_save = time.monotonic() + max(SAVE_EVERY, (time.monotonic() - now) / SAVING_SHARE)
            self.save()
        except KeyboardInterrupt:
            self.save(with_preview=False)
            raise
        report(Progress(METHODS[self.method].label, 1, self.method, 0, training.losses))

    def save(self, with_preview: bool = True) -> None:
        if not self.leads:
            return
        training, plan = self.training, self.plan
        losses = {name: np.array(curve, np.float32) for name, curve in training.read_losses().items()}
        card = Card(
            method=self.method, methods=self.methods, settings=plan.settings, size=plan.size,
            conditions=plan.dataset.conditions, data_fingerprint=plan.dataset.fingerprint, step=training.done,
            seconds=time.monotonic() - self.began, device=describe(plan.device), bend=training.measure_bend(),
        )  # fmt: skip
        state, clear = _arrays(training.state(), torch.float32), training.objective.clear
        checkpoints.save(
            checkpoints.resume_file(self.folder, self.method), card, tensors=state, losses=losses, clear=clear
        )
        weights = _arrays(training.average.state_dict(), torch.float16)
        checkpoints.save(checkpoints.model_file(self.folder, self.method), card, tensors=weights)
        if with_preview:
            results = Translator(training.average, training.codec, solver_steps=8).translate_all(
                list(self.samples)
            )
            write_atomically(
                checkpoints.preview_file(self.folder, self.method), encoded(sheet([self.samples, results]))
            )


def _arrays(tensors: dict[str, torch.Tensor], dtype: torch.dtype) -> dict[str, np.ndarray]:
    return {name: tensor.detach().to("cpu", dtype).numpy() for name, tensor in tensors.items()}
