"""Turning a job's training into a few reports a second. This runs in the workers."""

import time
from collections.abc import Iterator

from dfm_app.jobs.job import Job, Report
from dfm_app.stage import charts, picture, words
from dfm_lab.errors import LabError
from dfm_lab.scoring import share_arrived
from dfm_lab.trainer import train_live
from dfm_lab.verdicts import judged_by_distance

# A picture costs as much as fifty training steps. So there is one at each of these points of the
# training, where most changes, and otherwise one only after this many seconds without.
MILESTONES = (0, 0.2, 0.5, 1)
INTERVAL = 0.7


def reports(job: Job) -> Iterator[Report | None]:
    """Yield after every few steps: a report when one is due, otherwise `None`."""
    due, shown = 0.0, -1.0
    try:
        for snapshot in train_live(job.scene, job.settings):
            if time.monotonic() < due and not any(shown < point <= snapshot.progress for point in MILESTONES):
                yield None
                continue
            run, flowing = snapshot.run, snapshot.phase != "interpolant"
            paths = run.paths()
            view = {
                "state": "training",
                "status": words.status(snapshot.phase, snapshot.progress),
                "seed": job.settings.seed,
                "progress": snapshot.progress,
                "picture": picture.encode(run, paths, flowing),
                "losses": charts.loss_curves(run.losses),
            }
            if flowing and not judged_by_distance(job.scene):
                view |= words.verdict(share_arrived(job.scene, paths.flow[-1]))
            yield Report(view)
            due, shown = time.monotonic() + INTERVAL, snapshot.progress
        yield Report(view | {"state": "done", **words.outcome(job.scene, run.metrics)}, paths)
    except LabError as error:
        yield Report.failure(str(error))
