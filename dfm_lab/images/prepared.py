"""A data set's training pictures, read and encoded once and then cached."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np
from filelock import FileLock

from dfm_lab.cache import cache_folder
from dfm_lab.errors import ImageError, RunFileError
from dfm_lab.files import saving
from dfm_lab.images.codecs import Pixels
from dfm_lab.images.dataset import Dataset, Item, interleaved
from dfm_lab.images.progress import Progress, Report
from dfm_lab.storage import fetch, store

FORMAT, VERSION = "dfm-lab-prepared-pictures", 1
CHUNK = {"pixels": 512, "latents": 16}


@dataclass(frozen=True)
class Prepared:
    """Packed pictures, one array for each condition, and a sentence on each file that could not be read."""

    sources: list[np.ndarray]
    targets: list[np.ndarray]
    unreadable: list[str]


def read_all(items: list[Item], side: int, unreadable: list[str]) -> dict[int, np.ndarray]:
    """The pictures by their place in `items`. Those that cannot be read are added to `unreadable`."""

    def read(item: Item) -> np.ndarray | str:
        try:
            return item.read(side)
        except ImageError as error:
            return f"{item.origin.parent.name}: {error}"

    with ThreadPoolExecutor(4) as threads:
        results = dict(enumerate(threads.map(read, items)))
    unreadable += [result for result in results.values() if isinstance(result, str)]
    return {index: result for index, result in results.items() if not isinstance(result, str)}


def prepare(dataset: Dataset, codec: Pixels, report: Report) -> Prepared:
    size = codec.size
    edits = sum(item.origin.stat().st_mtime_ns for item in dataset.items)
    key = hashlib.sha256(f"{dataset.fingerprint} {edits} {size.most}".encode()).hexdigest()[:16]
    path = cache_folder() / "prepared" / f"{size.codec}{size.side}_{key}.json"
    with saving(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.with_suffix(".lock")).acquire()  # Of several processes, one does the work.
    with lock:
        with suppress(OSError, RunFileError, TypeError):
            return Prepared(**fetch(path, FORMAT, VERSION))
        prepared = _encode(dataset, codec, report)
        store(path, FORMAT, VERSION, vars(prepared))
        return prepared


def _encode(dataset: Dataset, codec: Pixels, report: Report) -> Prepared:
    size, chunk = codec.size, CHUNK[codec.size.codec]
    domains = {"source": dataset.source, "target": dataset.target}
    chosen = {name: interleaved(domain.training, size.most) for name, domain in domains.items()}
    packed: dict[str, list[list[np.ndarray]]] = {name: [[] for _ in dataset.conditions] for name in domains}
    unreadable: list[str] = []
    done, total = 0, sum(map(len, chosen.values()))
    for name, entries in chosen.items():
        for start in range(0, len(entries), chunk):
            report(Progress("Preparing", done / total))
            part = entries[start : start + chunk]
            if pictures := read_all([item for _, item in part], size.side, unreadable):
                for index, row in zip(pictures, codec.pack(np.stack([*pictures.values()])), strict=True):
                    packed[name][part[index][0]].append(row)
            done += len(part)
        for condition, rows in zip(dataset.conditions, packed[name], strict=True):
            if not rows:
                raise ImageError(
                    f"The {name}'s condition “{condition}” has no readable picture. {unreadable[-1]}"
                )
        read_all(list(chain(*domains[name].held_out)), 8, unreadable)
    report(Progress("Preparing", 1))
    sources, targets = ([np.stack(rows) for rows in packed[name]] for name in domains)
    return Prepared(sources, targets, unreadable)
