"""Training, replaying and tracing, as a few reports a second. This runs in the workers.

Each function yields after a moment's work: a report when one is due, and otherwise `None`.
"""

import math
import pickle
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dfm_app.jobs.job import Job, Report
from dfm_app.stage import charts, picture, words
from dfm_app.stage.packing import pack
from dfm_lab.flow.solver import MIN_STEPS
from dfm_lab.run import Run
from dfm_lab.scenes.scene import Scene
from dfm_lab.scoring import share_arrived
from dfm_lab.trainer import Snapshot, train_live
from dfm_lab.verdicts import judged_by_distance
from dfm_lab.viz.plates import Motion

# A picture costs as much as fifty training steps. So there is one at each of these points of the
# training, where most changes, and otherwise one only after this many seconds without.
MILESTONES = (0, 0.2, 0.5, 1)
INTERVAL = 0.7
REPLAY_GROWTH = 1.25
"""A replay's frames thin out by this factor, since the first steps change most."""


def _news(snapshot: Snapshot) -> dict[str, Any]:
    status = words.status(snapshot.phase, snapshot.progress)
    return {"state": "training", "status": status, "progress": snapshot.progress}


def _look(snapshot: Snapshot) -> tuple[dict[str, Any], Motion]:
    run, flowing = snapshot.run, snapshot.phase != "interpolant"
    motion = picture.motion(run, flowing)
    view = {
        "seed": run.settings.seed,
        "settings": words.settings(run.settings),
        "picture": picture.encode(run, motion),
        "losses": charts.loss_curves(run.losses),
    }
    if flowing and not judged_by_distance(run.scene):
        view |= words.verdict(share_arrived(run.scene, motion.paths.flow[-1]))
    return view, motion


def train(job: Job) -> Iterator[Report | None]:
    due, shown = 0.0, -1.0
    for snapshot in train_live(*job.arguments):
        milestone = job.previews and any(shown < point <= snapshot.progress for point in MILESTONES)
        if snapshot.progress == 1 or (job.previews and (milestone or time.monotonic() >= due)):
            view, motion = _look(snapshot)
            yield Report(view | _news(snapshot)) if job.previews else None
        elif time.monotonic() >= due:
            yield Report(_news(snapshot))
        else:
            yield None
            continue
        due, shown = time.monotonic() + INTERVAL, snapshot.progress
    run = snapshot.run
    outcome = _news(snapshot) | {"state": "done", **words.outcome(run.scene, run.metrics)}
    yield Report(view | outcome, motion, run.metrics, _flow_of(run))


def replay(job: Job) -> Iterator[Report | None]:
    """Train again, which one seed does in the same way, and keep pictures from along the way."""
    frames: list[dict[str, Any]] = []
    seen: Counter[bool] = Counter()
    due, interpolant = {False: 1, True: 1}, None
    for snapshot in train_live(*job.arguments):
        flowing = snapshot.phase != "interpolant"
        seen[flowing] += 1
        if seen[flowing] < due[flowing] and snapshot.progress < 1:
            yield None
            continue
        due[flowing] = math.ceil(REPLAY_GROWTH * seen[flowing])
        view, _ = _look(snapshot)
        # The browser reuses the frame before's interpolant where there is none.
        if view["picture"]["interpolant"] == interpolant:
            del view["picture"]["interpolant"]
        interpolant = view["picture"].get("interpolant", interpolant)
        frames.append(view | {"step": len(snapshot.run.losses.get("flow", ()))})
        yield Report(_news(snapshot))
    yield Report({"state": "done", "progress": 1, "frames": frames})


def _flow_of(run: Run) -> bytes:
    """Tracing needs only the dimension of the scene, which can be large."""
    point = run.scene.overview[:1]
    return pickle.dumps(replace(run, scene=Scene.from_points({"A": (point, point)}), losses={}))


def trace(job: Job) -> Iterator[Report | None]:
    """One point through each of some flows; an empty one stands for a panel that has none."""
    flows, point = job.arguments
    paths = [pickle.loads(flow).trajectories([point], MIN_STEPS) if flow else None for flow in flows]
    yield Report({"state": "done", "traces": [None if p is None else pack(p[:, None]) for p in paths]})
