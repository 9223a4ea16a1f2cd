"""A worker process. It takes turns among its jobs, so that every panel starts to move at once."""

import os
import signal
import traceback
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
UNUSED_BACK_ENDS = ("PYTORCH", "JAX", "CUPY", "TENSORFLOW")


def work(connection: Connection) -> None:
    """Receive (key, job) to start and (key, None) to cancel; send (key, report). End with the server."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(ONE_THREAD, "1"))
    os.environ.update({f"POT_BACKEND_DISABLE_{name}": "1" for name in UNUSED_BACK_ENDS})

    from dfm_app.jobs.job import Report
    from dfm_app.jobs.reports import reports

    active: dict[str, Iterator[Report | None]] = {}
    with suppress(EOFError, OSError):
        while True:
            while not active or connection.poll():
                key, job = connection.recv()
                active.pop(key, None)
                if job:
                    active = {key: reports(job), **active}
            key = next(iter(active))
            training = active.pop(key)
            try:
                report = next(training)
            except Exception as error:
                traceback.print_exc()
                report = Report.failure(f"Training failed unexpectedly: {error}")
            if report:
                connection.send((key, report))
            if not (report and report.ended):
                active[key] = training
