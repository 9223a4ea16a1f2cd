"""A training folder. It has a model for each method, and what is needed to go on training it.

    dfm.json, dfm-….safetensors      the averaged field in float16: all that translating needs
    resume/dfm.json, ….safetensors   the same card, with the field, γ, their optimisers and the average
    dfm.png, samples.png             held-out pictures with their translations, and alone

Nothing here imports torch, so the page's server can list the models.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator

from dfm_lab.errors import LabError, RunFileError
from dfm_lab.images.settings import DEMO, IMAGE_METHODS, ImageSettings, checked_methods
from dfm_lab.images.sizes import Size
from dfm_lab.records import Record, plain_errors
from dfm_lab.storage import fetch, read_document, store

FORMAT, VERSION = "dfm-lab-image-model", 1
DEMO_MODELS = Path(__file__).with_name("demo-models")
SAMPLES, RESUME = "samples.png", "resume"


def _known(method: str) -> str:
    return checked_methods([method])[0]


MethodName = Annotated[str, AfterValidator(_known)]


class Card(Record):
    """What a checkpoint says about itself.

    methods: those that were asked for together with this one.
    bend: see `ImageTraining.measure_bend`.
    """

    method: MethodName
    methods: list[MethodName]
    settings: ImageSettings
    size: Size
    conditions: list[str]
    data_fingerprint: str
    step: int
    seconds: float
    device: str
    bend: float

    @property
    def finished(self) -> bool:
        return self.step >= self.size.field_descent.steps


def locate(folder: str | PathLike[str]) -> Path:
    """The name demo means the models that come with the lab, unless there is a folder of that name."""
    return DEMO_MODELS if folder == DEMO and not Path(folder).is_dir() else Path(folder)


def model_file(folder: Path, method: str) -> Path:
    return folder / f"{method}.json"


def resume_file(folder: Path, method: str) -> Path:
    return model_file(folder / RESUME, method)


def preview_file(folder: Path, method: str) -> Path:
    return folder / f"{method}.png"


def save(path: Path, card: Card, **content: Any) -> None:
    store(path, FORMAT, VERSION, {"card": card.model_dump(mode="json"), **content})


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Put a checkpoint's name on what goes wrong. A method has two files of one name, so the folder too."""
    try:
        with plain_errors(RunFileError):
            yield
    except LabError as error:
        name = Path(RESUME, path.name) if path.parent.name == RESUME else path.name
        raise RunFileError(f"Cannot open the model {name}. {error}") from None


def load(path: Path) -> tuple[Card, dict[str, Any]]:
    """The card, and the rest of what `save` was given."""
    with opening(path):
        content = fetch(path, FORMAT, VERSION)
        if not isinstance(content.get("tensors"), dict) or not all(
            isinstance(array, np.ndarray) for array in content["tensors"].values()
        ):
            raise RunFileError("It is damaged: it lists no tensors.")
        return Card.model_validate(content.pop("card", None)), content


def read_card(path: Path) -> Card:
    with opening(path):
        return Card.model_validate(read_document(path, FORMAT, VERSION).get("card"))


def cards_in(folder: Path) -> dict[str, Card]:
    """By method, DFM first."""
    files = {method: model_file(folder, method) for method in IMAGE_METHODS}
    return {method: read_card(file) for method, file in files.items() if file.is_file()}


def newest_card(folder: Path) -> Card | None:
    """That of the last checkpoint written, whose settings are the ones to go on with."""
    files = [place(folder, method) for method in IMAGE_METHODS for place in (model_file, resume_file)]
    newest = max(filter(Path.is_file, files), key=lambda file: file.stat().st_mtime_ns, default=None)
    return read_card(newest) if newest else None


def trained_in(folder: Path) -> dict[str, Card]:
    """`cards_in`, for a folder that must have a model."""
    if not (cards := cards_in(folder)):
        raise RunFileError(
            f"There is no trained model in {folder}: it has no dfm.json, nor any other method's."
        )
    return cards
