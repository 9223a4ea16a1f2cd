"""Training methods on a data set, into a folder from which a stopped or killed run goes on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from dfm_lab.errors import SettingsError
from dfm_lab.files import DRAFTS, saving, write_atomically
from dfm_lab.flow.methods import METHODS
from dfm_lab.images import checkpoints
from dfm_lab.images.checkpoints import Card
from dfm_lab.images.codecs import Pixels, codec_for
from dfm_lab.images.dataset import interleaved
from dfm_lab.images.hardware import Crew, describe, memory_advice
from dfm_lab.images.pictures import encoded, sheet
from dfm_lab.images.plan import Plan, make_plan
from dfm_lab.images.prepared import Prepared, prepare, read_all
from dfm_lab.images.progress import Progress, Report, quietly
from dfm_lab.images.settings import checked_methods
from dfm_lab.images.sitting import Sitting
from dfm_lab.images.training import ImageTraining

SAMPLE_COUNT = 8
ADVICE = "Try a smaller batch (--batch) or size (--size), or close other programs that use the device."


def prepare_images(
    data: str | PathLike[str], device: str | None = None, report: Report = quietly, **settings: Any
) -> Prepared:
    """Download, check and encode a data set ahead of time. Training does this itself where it must."""
    plan = make_plan(settings | {"data": data}, None, device, report)
    with memory_advice(ADVICE):
        return _prepare(plan, codec_for(plan.size, plan.device), report)


def train_images(
    data: str | PathLike[str] | None,
    out: str | PathLike[str],
    methods: Iterable[str] | None = None,
    device: str | None = None,
    report: Report = quietly,
    **settings: Any,
) -> dict[str, Card]:
    """Train each method in turn, or go on with what `out` holds. The keywords are those of `ImageSettings`.

    `report` is called about twice a second. A `KeyboardInterrupt`, from there too, saves before it ends.
    """
    folder, crew = Path(out), Crew()
    report = report if crew.leads else quietly
    models = checkpoints.cards_in(folder)
    earlier = checkpoints.newest_card(folder)
    names = checked_methods(methods or (earlier.methods if earlier else None))
    plan = make_plan(settings | {"data": data}, earlier, device, report)
    left = [name for name in names if name not in models or models[name].step < plan.size.field_descent.steps]
    if left:
        with _locked(folder) if crew.leads else nullcontext(), memory_advice(ADVICE):
            codec = codec_for(plan.size, plan.device)
            prepared, samples = _prepare(plan, codec, report), _samples(plan)
            if crew.leads:
                write_atomically(folder / checkpoints.SAMPLES, encoded(sheet(samples)))
            with crew.assembled(plan.device):
                for method in left:
                    training = ImageTraining(METHODS[method], prepared, codec, plan.settings.seed, crew)
                    Sitting(
                        plan, folder, method, names, training, samples[0][: 2 if codec.slow else None]
                    ).run(report)
    return checkpoints.cards_in(folder)


def _prepare(plan: Plan, codec: Pixels, report: Report) -> Prepared:
    prepared = prepare(plan.dataset, codec, report)
    size, dataset = plan.size, plan.dataset
    notes = [f"Size {size.name}: {size.side} px in {size.codec}, on {describe(plan.device)}."]
    for q, name in enumerate(dataset.conditions):
        notes.append(
            f"“{name}”: {len(prepared.sources[q]):,} → {len(prepared.targets[q]):,} pictures to train on, "
            f"{len(dataset.source.held_out[q]):,} → {len(dataset.target.held_out[q]):,} held out."
        )
    if prepared.unreadable:
        notes += [f"Unreadable pictures, left out: {len(prepared.unreadable):,}.", *prepared.unreadable]
    for note in notes:
        report(Progress("Preparing", 1, note=note))
    return prepared


def _samples(plan: Plan) -> list[np.ndarray]:
    """A row of held-out sources, and one of held-out targets."""
    rows = []
    for domain in (plan.dataset.source, plan.dataset.target):
        items = [item for part in (domain.held_out, domain.training) for _, item in interleaved(part, 64)]
        pictures: list[np.ndarray] = []
        while items and (missing := SAMPLE_COUNT - len(pictures)):
            pictures += read_all(items[:missing], plan.size.side, []).values()
            del items[:missing]
        rows.append(np.stack((pictures * SAMPLE_COUNT)[:SAMPLE_COUNT]))
    return rows


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    resume = folder / checkpoints.RESUME
    with saving(resume):
        resume.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(resume / "lock").acquire(timeout=0)
        except Timeout:
            raise SettingsError(f"Another training is running in {folder}.") from None
    with lock:
        for draft in (*folder.glob(DRAFTS), *resume.glob(DRAFTS)):
            draft.unlink()
        yield
