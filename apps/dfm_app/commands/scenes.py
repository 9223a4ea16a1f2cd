"""`dfm-lab run`, `view` and `data`."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

import dfm_lab
from dfm_app.commands.progress import progress_bar
from dfm_lab.errors import LabError
from dfm_lab.flow.methods import METHODS, compared
from dfm_lab.scenes.terrain import downloads
from dfm_lab.viz import presentation


def chosen_settings(args: Namespace) -> dict[str, Any]:
    known = dfm_lab.Settings.model_fields.keys() - {"method"}
    return {name: value for name, value in vars(args).items() if name in known}


def _settings(args: Namespace, scene: dfm_lab.Scene, method: str) -> dfm_lab.Settings:
    return dfm_lab.Settings(**chosen_settings(args), method=method).for_scene(scene)


def _train(scene: dfm_lab.Scene, settings: dfm_lab.Settings) -> "dfm_lab.Run":
    with progress_bar(METHODS[settings.method].label) as bar:
        for snapshot in dfm_lab.train_live(scene, settings):
            bar.set_postfix_str(snapshot.phase, refresh=False)
            bar.update(snapshot.progress - bar.n)
    return snapshot.run


def open_scene(source: str) -> dfm_lab.Scene:
    if source in downloads.DOWNLOADS and not downloads.DOWNLOADS[source].is_cached():
        _fetch(source)
    return dfm_lab.load_scene(source)


def _fetch(name: str) -> Path:
    with progress_bar(name) as bar:
        path = downloads.fetch(name, lambda share: bar.update(share - bar.n))
        bar.update(1 - bar.n)
    return path


def run(args: Namespace) -> None:
    scene = open_scene(args.scene)
    plans = {name: _settings(args, scene, name) for name in args.method or compared(bool(scene.terrain))}
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)  # Fail now, rather than after the training.
    runs = dfm_lab.Comparison({name: _train(scene, settings) for name, settings in plans.items()})
    print(json.dumps(runs.report(), indent=2) if args.json else runs)
    if args.out:
        runs.save(args.out)


def view(args: Namespace) -> None:
    saved = dfm_lab.load_run(args.scene) if Path(args.scene, "run.json").is_file() else None
    scene = saved.scene if saved else open_scene(args.scene)
    presentation.check(scene, args.out)
    paths = (saved or _train(scene, _settings(args, scene, args.method))).paths()
    with progress_bar("Rendering" if args.out else "Window open") as bar:
        for share in presentation.present(scene, paths, args.out):
            bar.update(share - bar.n)
        bar.update(1 - bar.n)


def data(args: Namespace) -> None:
    if args.action == "add":
        name = downloads.add(args.file)
        print(f"{name}: {downloads.DOWNLOADS[name].path}")
        return
    failures = []
    for name in downloads.DOWNLOADS:
        try:
            print(f"{name}: {_fetch(name)}")
        except LabError as error:
            failures.append(str(error))
    if failures:
        raise LabError("\n".join(failures))
