"""A worker process, and the server's handle on it.

A worker takes turns among its jobs, so that every panel starts to move at once.
"""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # NumPy reads the thread limits as it loads, so nothing may import it before `work`.
    from dfm_app.jobs.job import Job, Report

ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Worker:
    """A spawned process, with threads to talk to it so that the server never waits on it.

    `on_report` takes the worker, the job's key, the report, its bytes and the job's seconds so far.
    """

    def __init__(
        self, on_report: Callable[[Worker, str, Report, int, float], None], on_exit: Callable[[Worker], None]
    ) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=work, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self.sender = ThreadPoolExecutor(1)

        def listen() -> None:
            with suppress(EOFError, OSError):
                while True:
                    packed = self.connection.recv_bytes()
                    key, report, seconds = pickle.loads(packed)
                    on_report(self, key, report, len(packed), seconds)
            on_exit(self)

        threading.Thread(target=listen, daemon=True).start()

    def send(self, key: str, job: Job | None) -> None:
        self.sender.submit(self.connection.send, (key, job))

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.sender.shutdown(wait=False, cancel_futures=True)


def work(connection: Connection) -> None:
    """Receive (key, job) to start and (key, None) to cancel; send (key, report, processor seconds)."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(ONE_THREAD, "1"))

    from dfm_app.jobs import exporting, reports
    from dfm_app.jobs.job import Report
    from dfm_lab.errors import LabError

    kinds = {
        "train": reports.train,
        "replay": reports.replay,
        "trace": reports.trace,
        "export": exporting.export,
    }
    active: dict[str, tuple[Iterator[Report | None], float]] = {}
    with suppress(EOFError, OSError):  # It ends with the server.
        while True:
            while not active or connection.poll():
                key, job = connection.recv()
                active.pop(key, None)
                if job:
                    active = {key: (kinds[job.kind](job), 0.0), **active}
            key = next(iter(active))
            (steps, seconds), resumed = active.pop(key), time.process_time()
            try:
                report = next(steps)
            except (LabError, OSError) as error:
                report = Report.failure(str(error))
            except Exception as error:
                traceback.print_exc()
                report = Report.failure(f"This failed unexpectedly: {error}")
            seconds += time.process_time() - resumed
            if report:
                connection.send((key, report, seconds))
            if not (report and report.ended):
                active[key] = steps, seconds
