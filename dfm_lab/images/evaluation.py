"""Scoring a folder's models on held-out pictures. docs/faces.md defines each figure."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dfm_lab.errors import ImageError, SettingsError
from dfm_lab.flow.methods import METHODS
from dfm_lab.images import checkpoints, extractors
from dfm_lab.images.dataset import Item, interleaved
from dfm_lab.images.hardware import memory_advice
from dfm_lab.images.pictures import read_picture
from dfm_lab.images.plan import make_plan
from dfm_lab.images.prepared import read_all
from dfm_lab.images.progress import Progress, Report, quietly
from dfm_lab.images.translator import ADVICE, load_translator
from dfm_lab.scores import text_table

REAL_PER_SOURCE = 2
"""The real targets that the results are set against: this many for each held-out source asked for."""


@dataclass(frozen=True)
class ImageScores:
    """`dreamsim` is `None` unless it is installed, and `te` unless the data has a true map."""

    kept: float
    fid: float
    dino_distance: float
    dino_similarity: float
    dreamsim: float | None
    te: float | None
    bend: float
    steps: int
    minutes: float


@dataclass(frozen=True)
class Evaluation:
    """`scores` by method, and how they were measured. It prints as a table."""

    scores: dict[str, ImageScores]
    inception: str
    side: int
    sources: int
    real: int
    probe_accuracy: float

    def report(self) -> dict[str, Any]:
        return {"format": "dfm-lab-image-report", "version": 1, **asdict(self)}

    def __repr__(self) -> str:
        columns = {
            "kept": ("kept", ".1%"), "fid": ("FID", ".1f"), "dino_distance": ("DINO distance", ".0f"),
            "dino_similarity": ("DINO similarity", ".3f"), "dreamsim": ("DreamSim", ".3f"), "te": ("TE", ".3f"),
            "bend": ("bend", ".3f"), "steps": ("steps", ","), "minutes": ("minutes", ".1f"),
        }  # fmt: skip
        rows = [
            {"method": METHODS[method].label}
            | {
                name: format(v, form)
                for key, (name, form) in columns.items()
                if (v := vars(scores)[key]) is not None
            }
            for method, scores in self.scores.items()
        ]
        caveat = (
            ""
            if self.inception == extractors.INCEPTIONS["standard"]
            else ", so it is not comparable with the paper's"
        )
        return (
            f"{text_table(rows)}\n\n{self.sources:,} held-out pictures against {self.real:,} real ones, at {self.side} px.\n"
            f"FID uses {self.inception}{caveat}.\n"
            f"The probe behind “kept” is right on {self.probe_accuracy:.1%} of held-out real pictures."
        )


def evaluate_images(
    folder: str | PathLike[str],
    data: str | PathLike[str] | None = None,
    count: int = 1000,
    side: int | None = None,
    inception: str = "timm",
    device: str | None = None,
    report: Report = quietly,
    **places: Any,
) -> Evaluation:
    """Score each model on up to `count` held-out sources, taken from the conditions in turn.

    data, places: where the data (`target`, `source_labels`, `target_labels`) is now, if it has moved.
    side: every picture is first brought to this size, by default the models' own.
    """
    if inception not in extractors.INCEPTIONS or count < 2 or not 8 <= (side or 8) <= 1024:
        raise SettingsError("inception is timm or standard, count at least 2, and side from 8 to 1024.")
    cards = checkpoints.trained_in(checkpoints.locate(folder))
    plan = make_plan(places | {"data": data}, next(iter(cards.values())), device, report)
    dataset, side = plan.dataset, side or plan.size.side
    with extractors.needs_extra("Evaluation"):
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from torchmetrics.image.fid import FrechetInceptionDistance

    def read(parts: list[list[Item]], most: int, side: int) -> tuple[np.ndarray, np.ndarray]:
        entries = interleaved(parts, most)
        pictures = read_all([item for _, item in entries], side, [])
        if len(pictures) < 2:
            raise ImageError("Evaluation needs at least two readable held-out pictures in each domain.")
        return np.stack([*pictures.values()]), np.array([entries[index][0] for index in pictures])

    def frechet(real: Tensor, fake: Tensor) -> float:
        features = torch.nn.Identity()
        features.num_features = real.shape[1]  # type: ignore[assignment]
        metric = FrechetInceptionDistance(features)
        metric.update(real, real=True)
        metric.update(fake, real=False)
        return metric.compute().item()

    with memory_advice(ADVICE):
        report(Progress("Real pictures", 0))
        look, dino = extractors.inception(inception, plan.device), extractors.dino(plan.device)
        dream = extractors.dreamsim(plan.device)
        sources, conditions = read(dataset.source.held_out, count, plan.size.side)
        real, real_conditions = read(dataset.target.training, REAL_PER_SOURCE * count, side)
        unseen, unseen_conditions = read(dataset.target.held_out, count, side)
        real_look, real_dino, shown = look(real), dino(real), _resized(sources, side)
        source_dino, source_dream = dino(shown), dream and dream(shown)
        predict: Callable[[np.ndarray], np.ndarray] = lambda features: np.zeros(len(features))
        if len(set(real_conditions)) > 1:
            probe = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=2000))
            predict = probe.fit(real_dino.numpy(), real_conditions).predict
        accuracy = float(np.mean(predict(dino(unseen).numpy()) == unseen_conditions))
        report(Progress("Real pictures", 1))
        scores = {}
        for method, card in cards.items():
            report(Progress(METHODS[method].label, 0))
            results = _resized(load_translator(folder, method, device).translate_all(list(sources)), side)
            features = dino(results)
            scores[method] = ImageScores(
                kept=float(np.mean(predict(features.numpy()) == conditions)),
                fid=frechet(real_look, look(results)),
                dino_distance=frechet(real_dino, features),
                dino_similarity=_cosine(source_dino, features),
                dreamsim=1 - _cosine(source_dream, dream(results)) if dream else None,
                te=float(np.abs(results / 255 - unseen / 255).mean()) if dataset.paired else None,
                bend=card.bend,
                steps=card.step,
                minutes=card.seconds / 60,
            )
            report(Progress(METHODS[method].label, 1))
    return Evaluation(scores, look.name, side, len(sources), len(real), accuracy)


def _resized(pictures: np.ndarray, side: int) -> np.ndarray:
    return np.stack([read_picture(picture, side) for picture in pictures])


def _cosine(a: Tensor, b: Tensor) -> float:
    return torch.cosine_similarity(a, b).mean().item()
