"""Scoring a folder's models on held-out pictures. docs/faces.md defines each figure."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dfm_lab.errors import ImageError, SettingsError
from dfm_lab.flow.methods import METHODS
from dfm_lab.images import checkpoints, extractors
from dfm_lab.images.checkpoints import Card
from dfm_lab.images.dataset import Item, interleaved
from dfm_lab.images.extractors import Extractor
from dfm_lab.images.hardware import memory_advice
from dfm_lab.images.pictures import read_picture
from dfm_lab.images.plan import Plan, make_plan
from dfm_lab.images.prepared import read_all
from dfm_lab.images.probe import Probe
from dfm_lab.images.progress import Progress, Report, quietly
from dfm_lab.images.translator import ADVICE, in_batches, load_translator
from dfm_lab.scores import text_table

REAL_PER_SOURCE = 2
"""The real targets that the results are set against: this many for each held-out source asked for."""
COLUMNS = {
    "kept": ("kept", ".1%"),
    "fid": ("FID", ".1f"),
    "dino_distance": ("DINO distance", ".0f"),
    "dino_similarity": ("DINO similarity", ".3f"),
    "dreamsim": ("DreamSim", ".3f"),
    "te": ("TE", ".3f"),
    "bend": ("bend", ".3f"),
    "steps": ("steps", ","),
    "minutes": ("minutes", ".1f"),
}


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
        rows = [
            {"method": METHODS[method].label}
            | {
                name: format(v, form)
                for key, (name, form) in COLUMNS.items()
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
            f"{text_table(rows)}\n\n"
            f"{self.sources:,} held-out pictures against {self.real:,} real ones, at {self.side} px.\n"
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
    with memory_advice(ADVICE):
        judge = Judge(plan, count, side or plan.size.side, inception, report)
        scores = {}
        for method, card in cards.items():
            translator, label = load_translator(folder, method, device), METHODS[method].label
            parts = _in_parts(judge.sources, f"{label}: translating", report)
            scores[method] = judge.score(
                np.concatenate([translator.translate_all(list(p)) for p in parts]), card
            )
    return Evaluation(
        scores, judge.inception.name, judge.side, len(judge.sources), judge.real_count, judge.accuracy
    )


class Judge:
    """The held-out sources, and all that is needed to score their translations."""

    def __init__(self, plan: Plan, count: int, side: int, inception: str, report: Report) -> None:
        with extractors.needs_extra("FID"):
            from torchmetrics.image.fid import FrechetInceptionDistance
        self.metric = FrechetInceptionDistance
        self.side, self.report, dataset = side, report, plan.dataset
        self.inception, self.dino = extractors.inception(inception, plan.device), extractors.dino(plan.device)
        self.dreamsim = extractors.dreamsim(plan.device)
        self.sources, self.conditions = _read(dataset.source.held_out, count, plan.size.side)
        real, real_conditions = _read(dataset.target.training, REAL_PER_SOURCE * count, side)
        unseen, unseen_conditions = _read(dataset.target.held_out, count, side)
        self.truth, self.real_count = unseen if dataset.paired else None, len(real)
        self.real = self._features("Real targets", real, self.inception, self.dino)
        self.given = self._features("Sources", self.sources, self.dino, self.dreamsim)
        self.probe = Probe(self.real[self.dino], real_conditions)
        held_out = self._features("Held-out targets", unseen, self.dino)[self.dino]
        self.accuracy = self.probe.accuracy(held_out, unseen_conditions)

    def score(self, results: np.ndarray, card: Card) -> ImageScores:
        dino, dreamsim = self.dino, self.dreamsim
        made = self._features(
            f"{METHODS[card.method].label}: scoring", results, self.inception, dino, dreamsim
        )
        error = None if self.truth is None else np.abs(_resized(results, self.side) / 255 - self.truth / 255)
        return ImageScores(
            kept=self.probe.accuracy(made[dino], self.conditions),
            fid=self._frechet(self.real[self.inception], made[self.inception]),
            dino_distance=self._frechet(self.real[dino], made[dino]),
            dino_similarity=_cosine(self.given[dino], made[dino]),
            dreamsim=1 - _cosine(self.given[dreamsim], made[dreamsim]) if dreamsim else None,
            te=None if error is None else float(error.mean()),
            bend=card.bend,
            steps=card.step,
            minutes=card.seconds / 60,
        )

    def _frechet(self, real: Tensor, made: Tensor) -> float:
        as_given = torch.nn.Identity()
        as_given.num_features = real.shape[1]  # type: ignore[assignment]
        metric = self.metric(as_given)
        metric.update(real, real=True)
        metric.update(made, real=False)
        return metric.compute().item()

    def _features(self, doing: str, pictures: np.ndarray, *by: Extractor | None) -> dict[Extractor, Tensor]:
        found: dict[Extractor, list[Tensor]] = {extractor: [] for extractor in by if extractor}
        for part in _in_parts(_resized(pictures, self.side), doing, self.report):
            for extractor, features in found.items():
                features.append(extractor(part))
        return {extractor: torch.cat(features) for extractor, features in found.items()}


def _in_parts(pictures: np.ndarray, doing: str, report: Report) -> Iterator[np.ndarray]:
    for done, batch in enumerate(batches := in_batches(pictures)):
        report(Progress(doing, done / len(batches)))
        yield batch
    report(Progress(doing, 1))


def _read(parts: list[list[Item]], most: int, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Pictures from each condition in turn, and their conditions."""
    entries = interleaved(parts, most)
    pictures = read_all([item for _, item in entries], side, [])
    if len(pictures) < 2:
        raise ImageError("Evaluation needs at least two readable held-out pictures in each domain.")
    return np.stack([*pictures.values()]), np.array([entries[index][0] for index in pictures])


def _resized(pictures: np.ndarray, side: int) -> np.ndarray:
    return np.stack([read_picture(picture, side) for picture in pictures])


def _cosine(a: Tensor, b: Tensor) -> float:
    return torch.cosine_similarity(a, b).mean().item()
