"""`dfm-lab export` and `sweep`. They use the page's workers, and so give what the page gives."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from dfm_app import links
from dfm_app.commands.progress import progress_bar
from dfm_app.commands.scenes import chosen_settings, open_scene
from dfm_app.cue import Cue, opening_cue
from dfm_app.jobs import exporting
from dfm_app.jobs.job import Job, Report
from dfm_app.jobs.pool import Pool
from dfm_app.lessons import read_lesson
from dfm_app.sweep import Sweep
from dfm_lab.errors import LabError
from dfm_lab.files import write_atomically
from dfm_lab.settings import Settings


def _do(pool: Pool, label: str, jobs: Sequence[Job]) -> list[Report]:
    with progress_bar(label) as bar:
        for reports in pool.do(label, jobs):
            shares = [report.view.get("progress", report.ended) for report in reports]
            bar.update(sum(shares) / len(shares) - bar.n)
    return reports


def _succeed(reports: Sequence[Report]) -> None:
    if problem := next(filter(None, (report.problem for report in reports)), None):
        raise LabError(problem)


def _cue(args: Namespace) -> Cue:
    """The cue of a link, a lesson or a scene, under the options that were given."""
    if "#v=" in args.scene:
        cue = links.from_link(args.scene)
    elif args.scene.lower().endswith(".toml"):
        cue = read_lesson(Path(args.scene)).cue
    else:
        cue = opening_cue(open_scene(args.scene), args.scene)
    shown = {name: value for name in ("show", "t") if (value := getattr(args, name)) is not None}
    return Cue(
        scene=cue.scene,
        methods=args.method or cue.methods,
        settings=Settings(**cue.settings.model_dump() | chosen_settings(args)),
        view=cue.view.model_dump() | shown,
    )


def export(args: Namespace) -> None:
    with Pool() as pool:
        cue = _cue(args)
        for file in args.out:
            exporting.check(cue, file.name)
            file.parent.mkdir(parents=True, exist_ok=True)  # Fail now, rather than after the training.
        _succeed(reports := _do(pool, "Training", [job.quietly() for job in cue.jobs()]))
        jobs = [exporting.export_job(cue, reports, file.name, args.dark) for file in args.out]
        made = _do(pool, "Drawing", jobs)
    for file, report in zip(args.out, made, strict=True):
        if report.content:
            write_atomically(file, report.content)
    _succeed(made)


def sweep(args: Namespace) -> None:
    chosen = chosen_settings(args)
    grid = [chosen.pop(name, ()) for name in ("sigma_space", "sigma_time")]
    with Pool() as pool:
        plan = Sweep(open_scene(args.scene), Settings(**chosen), *grid)
        if args.out:
            args.out.parent.mkdir(parents=True, exist_ok=True)
        reports = _do(pool, "Sweep", plan.jobs)
    if args.out:
        write_atomically(args.out, plan.csv(reports))
    else:
        sys.stdout.write(plan.csv(reports).decode("utf-8-sig").replace("\r\n", "\n"))
    _succeed(reports)
