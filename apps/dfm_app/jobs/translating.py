"""The process that translates pictures for the page. It starts when the Faces tab is first opened."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import dfm_lab
from dfm_lab.errors import LabError
from dfm_lab.images.checkpoints import model_file
from dfm_lab.images.settings import IMAGE_METHODS

if TYPE_CHECKING:
    from dfm_lab import Translator

FRAMES = 16
SLOW_FRAMES = 4
"""Where a VAE has to decode each frame on a CPU, at several seconds a frame."""


class Translating:
    """Pictures pass through memory only, and nothing of them is kept."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: ProcessPoolExecutor | None = None

    def morph(self, folder: Path, method: str, picture: np.ndarray, reverse: bool) -> np.ndarray:
        """A process that has died is replaced, and the picture gets one more try."""
        for _ in range(2):
            with self.lock:
                self.process = process = self.process or ProcessPoolExecutor(
                    1, multiprocessing.get_context("spawn"), _settle_in
                )
            try:
                return process.submit(_morph, folder, method, picture, reverse).result()
            except BrokenProcessPool:
                with self.lock:
                    self.process = None if self.process is process else self.process
        raise LabError("The translating process died twice on this model. It may be out of memory.")

    def close(self) -> None:
        if self.process:
            self.process.shutdown(wait=False, cancel_futures=True)


def _settle_in() -> None:
    def end_with_the_server() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=end_with_the_server, daemon=True).start()


@lru_cache(len(IMAGE_METHODS))
def _translator(folder: Path, method: str, saved_at: int) -> "Translator":
    return dfm_lab.load_translator(folder, method)


def _morph(folder: Path, method: str, picture: np.ndarray, reverse: bool) -> np.ndarray:
    translator = _translator(folder, method, model_file(folder, method).stat().st_mtime_ns)
    return translator.morph(picture, SLOW_FRAMES if translator.codec.slow else FRAMES, reverse)
