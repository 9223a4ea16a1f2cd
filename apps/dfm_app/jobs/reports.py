"""Turning a job's training into a few reports a second. This runs in the workers."""

import time
from collections.abc import Iterator

from dfm_app.jobs.job import Job, Report
from dfm_app.stage import picture, words
from dfm_lab.errors import LabError
from dfm_lab.scores import share_arrived
from dfm_lab.trainer import train_live

INTERVAL = 0.25
"""Seconds between pictures. Tracing one costs as much as some forty training steps."""


def reports(job: Job) -> Iterator[Report | None]:
    """Yield after every few steps: a report when one is due, otherwise `None`."""
    due = 0.0
    try:
        for snapshot in train_live(job.scene, job.settings):
            if time.monotonic() < due and snapshot.progress < 1:
                yield None
                continue
            run, flowing = snapshot.run, snapshot.phase != "interpolant"
            paths = run.paths()
            view = {
                "state": "training",
                "status": words.status(snapshot.phase, snapshot.progress),
                "progress": snapshot.progress,
                "picture": picture.encode(run, paths, flowing),
                "losses": picture.loss_curves(run.losses),
            }
            if flowing:
                view |= words.verdict(share_arrived(job.scene, paths.flow[-1]))
            yield Report(view)
            due = time.monotonic() + INTERVAL
        scored = {"state": "done", "figures": words.figures(run.metrics), **words.verdict(run.metrics.arrived)}
        yield Report(view | scored, paths)
    except LabError as error:
        yield Report.failure(str(error))
