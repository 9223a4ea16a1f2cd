"""A trained model: carrying pictures along the flow, in either direction, with no label."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from os import PathLike
from typing import Any, TypeVar, cast

import numpy as np
import torch
from torch import Tensor

from dfm_lab.errors import RunFileError, SettingsError
from dfm_lab.flow.solver import solve
from dfm_lab.flow.threads import one_thread
from dfm_lab.images import checkpoints
from dfm_lab.images.codecs import Pixels, codec_for
from dfm_lab.images.fields import VelocityField, new_field
from dfm_lab.images.hardware import best_device, memory_advice, precision
from dfm_lab.images.pictures import Source, read_picture

AT_ONCE = 32
ADVICE = "Close other programs that use it, or translate on the CPU (--device cpu)."

Many = TypeVar("Many", bound=Sequence[Any] | np.ndarray)


def in_batches(pictures: Many) -> list[Many]:
    """As many at a time as go through a network together."""
    return [cast(Many, pictures[start : start + AT_ONCE]) for start in range(0, len(pictures), AT_ONCE)]


class Translator:
    """A picture is a file, a PIL image or an array of bytes. Results are (side, side, 3) arrays of bytes."""

    def __init__(self, field: VelocityField, codec: Pixels, solver_steps: int | None = None) -> None:
        self.field, self.codec, self.side = field, codec, codec.size.side
        self.solver_steps = solver_steps or codec.size.solver_steps

    def translate(self, picture: Source, reverse: bool = False) -> np.ndarray:
        return self.translate_all([picture], reverse)[0]

    def translate_all(self, pictures: Sequence[Source], reverse: bool = False) -> np.ndarray:
        """(n, side, side, 3)."""
        with memory_advice(ADVICE):
            results = [self.codec.decode(self._flow(part, 1, reverse)[-1]) for part in in_batches(pictures)]
        return np.concatenate(results or [np.empty((0, self.side, self.side, 3), np.uint8)])

    def morph(self, picture: Source, frames: int = 16, reverse: bool = False) -> np.ndarray:
        """The picture at `frames` + 1 even times on its way, (frames + 1, side, side, 3)."""
        if frames < 1:
            raise SettingsError(f"A morph needs at least 1 frame, not {frames}.")
        with memory_advice(ADVICE):
            return self.codec.decode(self._flow([picture], frames, reverse)[:, 0])

    def _flow(self, pictures: Sequence[Source], frames: int, reverse: bool) -> Tensor:
        start = self.codec.encode(np.stack([read_picture(picture, self.side) for picture in pictures]))
        device, size, alone = self.codec.device, self.codec.size, len(pictures) == 1
        # On one picture the casts cost more than bfloat16 saves, and on a small one so do further threads.
        threads = one_thread() if alone and size.side <= 64 else nullcontext()
        with precision(device, size.fast and not alone), threads:
            return solve(
                partial(self.field.velocity, backwards=reverse),
                start,
                frames,
                self.solver_steps,
                size.scheme,
                reverse,
            )


def load_translator(
    folder: str | PathLike[str], method: str | None = None, device: str | None = None
) -> Translator:
    """A model from a training folder, or from "demo". With no `method`, DFM or else the first there is."""
    place = checkpoints.locate(folder)
    cards = checkpoints.trained_in(place)
    if (method := method or next(iter(cards))) not in cards:
        raise RunFileError(f"{folder} has no model for {method!r}. It has {', '.join(cards)}.")
    card, content = checkpoints.load(checkpoints.model_file(place, method))
    where = best_device(device)
    weights = {name: torch.from_numpy(array).float() for name, array in content["tensors"].items()}
    try:
        # Without storage, a card that claims a vast network costs nothing before its weights refute it.
        with torch.device("meta"):
            field = new_field(card.size)
        field.load_state_dict(weights, assign=True)
    except (RuntimeError, ValueError):
        raise RunFileError(f"{method}.json is damaged: its weights do not fit its network.") from None
    with memory_advice(ADVICE):
        return Translator(field.to(where).requires_grad_(False).eval(), codec_for(card.size, where))
