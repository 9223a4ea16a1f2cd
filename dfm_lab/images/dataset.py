"""A data set: two domains, divided into conditions, with a held-out split."""

import hashlib
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from dfm_lab import limits
from dfm_lab.errors import ImageError
from dfm_lab.images import demo, face2bitmoji
from dfm_lab.images.folders import Labelled, find_domains, some
from dfm_lab.images.pictures import read_picture
from dfm_lab.images.progress import Progress, Report, quietly
from dfm_lab.images.settings import DEMO, FACE2BITMOJI, ImageSettings

HELD_OUT = 0.1


@dataclass(frozen=True)
class File:
    path: Path
    crop: float

    def read(self, side: int) -> np.ndarray:
        return read_picture(self.path, side, self.crop)

    @property
    def signature(self) -> str:
        """The same on any machine that has a copy."""
        return f"{self.path.name} {self.path.stat().st_size} {self.crop}"

    @property
    def origin(self) -> Path:
        return self.path


@dataclass(frozen=True)
class Drawn:
    as_cartoon: bool
    condition: int
    number: int

    def read(self, side: int) -> np.ndarray:
        return demo.draw(self.as_cartoon, self.condition, self.number, side)

    @property
    def signature(self) -> str:
        return repr(self)

    @property
    def origin(self) -> Path:
        return Path(demo.__file__)


Item = File | Drawn


@dataclass(frozen=True)
class Domain:
    """Each list has one entry for each condition."""

    training: list[list[Item]]
    held_out: list[list[Item]]


@dataclass(frozen=True)
class Dataset:
    """paired: the held-out targets are the true translations of the held-out sources, one for one."""

    conditions: list[str]
    source: Domain
    target: Domain
    paired: bool = False

    @property
    def items(self) -> list[Item]:
        parts = (self.source.training, self.source.held_out, self.target.training, self.target.held_out)
        return [item for part in parts for items in part for item in items]

    @cached_property
    def fingerprint(self) -> str:
        counts = [list(map(len, domain.training)) for domain in (self.source, self.target)]
        listing = [self.conditions, counts, [item.signature for item in self.items]]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()[:16]


def open_dataset(settings: ImageSettings, report: Report = quietly) -> Dataset:
    """List the pictures, without reading them."""
    if settings.data == DEMO:
        return _demo()
    root = Path(settings.data)
    if settings.data == FACE2BITMOJI:
        root = face2bitmoji.fetch(lambda share: report(Progress("Downloading", share)))
    source, target = find_domains(settings, root)
    if len(source) > (most := limits.PICTURE_CONDITIONS.most):
        raise ImageError(f"There are {len(source)} conditions ({some(source)}); the limit is {most}.")
    return Dataset(list(source), _split(source, 1.0), _split(target, settings.target_crop))


def interleaved(parts: Sequence[Sequence[Item]], count: int) -> list[tuple[int, Item]]:
    """Up to `count` (condition, item), from each condition in turn."""
    turns = [(turn, q, item) for q, items in enumerate(parts) for turn, item in enumerate(items[:count])]
    return [(q, item) for _, q, item in sorted(turns, key=lambda entry: entry[:2])[:count]]


def _split(domain: Labelled, crop: float) -> Domain:
    """Shuffled by name, so that the split depends on neither the seed nor the machine."""
    split = Domain([], [])
    for name, paths in domain.items():
        if len(paths) < 2:
            raise ImageError(f"The condition “{name}” has only {paths[0]}; a second is needed, to hold out.")
        shuffled = sorted(paths, key=lambda path: zlib.crc32(ascii(path.stem).encode()))
        held = math.ceil(HELD_OUT * len(paths))
        split.held_out.append([File(path, crop) for path in shuffled[:held]])
        split.training.append([File(path, crop) for path in shuffled[held:]])
    return split


def _demo() -> Dataset:
    """No person is in both domains' training pictures."""
    count, held = demo.PER_CONDITION, round(HELD_OUT * demo.PER_CONDITION)

    def people(as_cartoon: bool, first: int, count: int) -> list[list[Item]]:
        return [[Drawn(as_cartoon, q, first + n) for n in range(count)] for q in range(len(demo.CONDITIONS))]

    source = Domain(people(False, held, count), people(False, 0, held))
    target = Domain(people(True, held + count, count), people(True, 0, held))
    return Dataset(list(demo.CONDITIONS), source, target, paired=True)
