"""From a request, and whatever its folder already holds, to the data, the device and the size."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from dfm_lab.errors import SettingsError
from dfm_lab.images.checkpoints import Card
from dfm_lab.images.dataset import Dataset, File, open_dataset
from dfm_lab.images.hardware import best_device
from dfm_lab.images.pictures import shorter_side
from dfm_lab.images.progress import Report
from dfm_lab.images.settings import DEMO, FACE2BITMOJI, ImageSettings
from dfm_lab.images.sizes import LATENT_SIDE, SIZES, Size

PLACES = ("data", "target", "source_labels", "target_labels")
CHANGEABLE = (*PLACES, "steps", "batch", "learning_rate")
"""What may differ when a run goes on. The data may move, so long as its fingerprint stays."""


@dataclass(frozen=True)
class Plan:
    settings: ImageSettings
    dataset: Dataset
    device: torch.device
    size: Size


def make_plan(given: dict[str, Any], earlier: Card | None, device: str | None, report: Report) -> Plan:
    """`given` has the keywords of `ImageSettings`. Those left out, or `None`, are taken from `earlier`."""
    given = {name: _located(name, value) for name, value in given.items() if value is not None}
    if not earlier and "data" not in given:
        raise SettingsError("Name the data to train on: demo, face2bitmoji or a folder.")
    before = earlier.settings.model_dump() if earlier else {}
    settings = ImageSettings(**before | given)
    for name in given.keys() & before.keys() - set(CHANGEABLE):
        if (now := getattr(settings, name)) != before[name]:
            raise SettingsError(
                f"This folder's run has {name} = {before[name]}, not {now}. Use another folder."
            )
    where = best_device(device)
    dataset = open_dataset(settings, report)
    if earlier and earlier.data_fingerprint != dataset.fingerprint:
        raise SettingsError(
            f"This folder's run was trained on other pictures or labels than those now in {settings.data}. "
            "Use another folder."
        )
    size = (earlier.size if earlier else _size(settings, dataset, where)).chosen(settings)
    return Plan(settings.model_copy(update={"size": size.name, "codec": size.codec}), dataset, where, size)


def _located(name: str, value: Any) -> Any:
    """Paths become absolute, so that a run can go on from any working folder."""
    if name not in PLACES or value in (DEMO, FACE2BITMOJI) or not isinstance(value, str | PathLike):
        return value
    return str(Path(value).expanduser().absolute())


def _size(settings: ImageSettings, dataset: Dataset, device: torch.device) -> Size:
    name = settings.size or (DEMO if settings.data == DEMO else "gpu" if device.type == "cuda" else "laptop")
    # Latents would only enlarge small pictures, at the cost of a VAE.
    latents = name == "paper" or (name == "gpu" and _is_sharp(dataset))
    codec = settings.codec or ("latents" if latents else "pixels")
    if (name, codec) not in SIZES:
        raise SettingsError(f"The size {name} works in pixels. For latents, choose gpu or paper.")
    return SIZES[name, codec]


def _is_sharp(dataset: Dataset) -> bool:
    some = [item for side in (dataset.source, dataset.target) for item in side.training[0][:16]]
    large = [isinstance(item, File) and shorter_side(item.path) >= LATENT_SIDE for item in some]
    return sum(large) > 0.75 * len(some)
