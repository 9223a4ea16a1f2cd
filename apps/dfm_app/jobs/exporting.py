"""Making a file of a finished comparison. This runs in the workers."""

import math
import textwrap
from collections.abc import Generator, Iterator, Sequence
from pathlib import PurePath

from dfm_app.cue import Cue
from dfm_app.jobs.job import Job, Report
from dfm_lab.errors import LabError
from dfm_lab.flow.methods import METHODS
from dfm_lab.viz import style
from dfm_lab.viz.plates import Plate, Styling

SUFFIXES = (".html", ".mp4", ".gif", ".png", ".svg", ".pdf")
FRAMES_A_REPORT = 8


def check(cue: Cue, name: str) -> str:
    """The suffix of a file that can be made of this cue."""
    if (suffix := PurePath(name).suffix.lower()) not in SUFFIXES:
        raise LabError(f"{name} must end in one of {', '.join(SUFFIXES)}.")
    if cue.scene.dim not in (2, 3):
        raise LabError(f"Exports show 2D and 3D scenes, and this one is {cue.scene.dim}D.")
    return suffix


def export_job(cue: Cue, reports: Sequence[Report], name: str, dark: bool) -> Job:
    return Job.errand("export", cue, reports, check(cue, name), dark)


def export(job: Job) -> Iterator[Report | None]:
    cue, reports, suffix, dark = job.arguments
    yield Report({"state": "training", "progress": 0})
    if suffix == ".html":
        from dfm_app.stage.offline import offline_page  # Not on a worker's way to its first picture.

        content = offline_page(cue, reports, dark)
    else:
        content = yield from _drawn(cue, reports, suffix, dark)
    yield Report({"state": "done", "progress": 1}, content=content)


def _drawn(
    cue: Cue, reports: Sequence[Report], suffix: str, dark: bool
) -> Generator[Report | None, None, bytes]:
    from dfm_lab.viz import exports  # Matplotlib takes half a second to load.

    drawn = cue.scene, [_plate(report) for report in reports], _styling(cue, dark), suffix
    if suffix not in exports.FILMS:
        return exports.still(*drawn)
    filming, frames = exports.film(*drawn), 0
    try:
        while True:
            progress, frames = next(filming), frames + 1
            yield None if frames % FRAMES_A_REPORT else Report({"state": "training", "progress": progress})
    except StopIteration as end:
        return end.value


def _plate(report: Report) -> Plate:
    assert report.motion
    view, method = report.view, METHODS[report.motion.paths.method]
    # Only the spaces between figures may break a line.
    figures = [f"{figure['name']} {figure['text']}" for figure in view["figures"]] + [view["settings"]]
    spaced = "   ".join(figure.replace(" ", "\N{NO-BREAK SPACE}") for figure in figures)
    verdict = view.get("gloss") or view["verdict"]
    lines = textwrap.fill(f"{view['verdict']}   {spaced}" if "gloss" in view else spaced, 62)
    return Plate(report.motion, method.label, method.summary, verdict, view["grade"], lines)


def _styling(cue: Cue, dark: bool) -> Styling:
    look = cue.view
    usual = style.ANGLES["front"] if look.view == "front" else None
    angles = (look.camera.azimuth, look.camera.elevation) if look.camera else usual
    return Styling(
        **look.model_dump(include={"show", "trails", "paths", "field"}),
        by_start=bool(cue.scene.true_map) and (cue.scene.generates_targets if look.map is None else look.map),
        dark=dark,
        angles=(-math.pi / 2, math.pi / 2) if look.view == "plan" else angles,
        t=Styling.t if look.t is None else look.t,
    )
