"""The page's one training on pictures. It belongs to the server, so it goes on when a tab is closed."""

import multiprocessing
import os
import signal
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal

import dfm_lab
from dfm_app.stage.charts import loss_curves
from dfm_lab.errors import LabError
from dfm_lab.images.progress import Progress

SAVING_PATIENCE = 60
DIED = "The training process died, perhaps for want of memory. Its last checkpoint is safe."


@dataclass
class Standing:
    """`outcome` is a sentence, once the training is over."""

    folder: Path
    state: Literal["running", "stopping", "over"] = "running"
    progress: Progress = field(default_factory=lambda: Progress("Starting", 0))
    notes: list[str] = field(default_factory=list)
    outcome: str = ""
    failed: bool = False


class ImageTrainingJob:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.standing: Standing | None = None

    @property
    def active(self) -> bool:
        return self.standing is not None and self.standing.state != "over"

    def start(self, folder: Path, **request: Any) -> None:
        """`request` has the arguments of `train_images`."""
        with self.lock:
            if self.active:
                raise LabError("A training is already running. Stop it first.")
            context = multiprocessing.get_context("spawn")
            self.connection, theirs = context.Pipe()
            self.process = context.Process(target=_train, args=(theirs, folder, request))
            self.process.start()
            theirs.close()
            self.standing = Standing(folder)
            threading.Thread(target=self._listen, args=(self.standing,), daemon=True).start()

    def stop(self) -> None:
        with self.lock, suppress(OSError):
            if self.standing and self.standing.state == "running":
                self.standing.state = "stopping"
                self.connection.send("stop")

    def close(self) -> None:
        if self.active:
            self.stop()
            self.process.join(SAVING_PATIENCE)
            self.process.kill()

    def _listen(self, standing: Standing) -> None:
        ending = DIED, True
        with suppress(EOFError, OSError):
            while isinstance(news := self.connection.recv(), Progress):
                if news.note:
                    standing.notes.append(news.note)
                else:
                    standing.progress = news
            ending = news
        self.process.join()
        with self.lock:
            (standing.outcome, standing.failed), standing.state = ending, "over"


def _train(connection: Connection, folder: Path, request: dict[str, Any]) -> None:
    """Send each `Progress`, then (outcome, failed). Anything received, or a lost server, means stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    import torch

    # The other tabs come first. A core is left to them, as one thread that has to wait stalls all the rest.
    torch.set_num_threads(max(torch.get_num_threads() - 1, 1))
    if hasattr(os, "nice"):
        os.nice(5)

    def report(progress: Progress) -> None:
        try:
            if connection.poll():
                raise KeyboardInterrupt
            connection.send(replace(progress, losses=loss_curves(progress.losses)))
        except OSError:
            raise KeyboardInterrupt from None

    try:
        dfm_lab.train_images(out=folder, report=report, **request)
        outcome = "Done.", False
    except KeyboardInterrupt:
        outcome = "Stopped.", False
    except (LabError, OSError) as error:
        outcome = str(error), True
    except Exception as error:
        traceback.print_exc()
        outcome = f"Training failed unexpectedly: {error}", True
    with suppress(OSError):
        connection.send(outcome)
