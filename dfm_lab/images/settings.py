"""What to train on and how, shared by the library, the page, the command line and checkpoints."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field

from dfm_lab.errors import SettingsError
from dfm_lab.records import Record, plain_errors

DEMO, FACE2BITMOJI = "demo", "face2bitmoji"
IMAGE_METHODS = ("dfm", "fm-cond", "fm-cond-ot", "fm", "fm-ot")
COMPARED = ("dfm", "fm-cond", "fm")


def checked_methods(methods: Iterable[str] | None) -> list[str]:
    names = list(dict.fromkeys([methods] if isinstance(methods, str) else methods or COMPARED))
    if unknown := [name for name in names if name not in IMAGE_METHODS]:
        raise SettingsError(
            f"There is no method {unknown[0]!r} for pictures. Choose from {', '.join(IMAGE_METHODS)}."
        )
    return names


class ImageSettings(Record):
    """`None` leaves a value to the data, the device or the size.

    data: "demo", "face2bitmoji", a folder with both domains or, with `target`, the source domain's folder.
    target_crop: the share of each target picture's side that is kept, around its centre.
    skip_unmatched: go on without the pictures that have no label and the labels that have no picture.
    """

    data: str
    target: str | None = None
    source_labels: str | None = None
    target_labels: str | None = None
    attribute: str = Field("Male", min_length=1)
    target_attribute: str | None = None
    target_crop: float = Field(1.0, gt=0.1, le=1)
    skip_unmatched: bool = False
    size: Literal["demo", "laptop", "gpu", "paper"] | None = None
    codec: Literal["pixels", "latents"] | None = None
    seed: int = Field(0, ge=0, lt=2**63)
    steps: int | None = Field(None, ge=1, le=10**7)
    batch: int | None = Field(None, ge=2, le=65_536)
    learning_rate: float | None = Field(None, gt=0)
    sigma_space: float | None = Field(None, gt=0)
    sigma_time: float | None = Field(None, gt=0)

    def __init__(self, **values: Any) -> None:
        with plain_errors(SettingsError):
            super().__init__(**values)
