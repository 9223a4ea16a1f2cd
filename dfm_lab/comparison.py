"""Several methods on one scene, side by side."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from dfm_lab import verdicts
from dfm_lab.files import write_atomically
from dfm_lab.flow.methods import METHODS, compared
from dfm_lab.paths import paths_csv, waypoints_csv
from dfm_lab.run import Run
from dfm_lab.scenes.scene import Scene
from dfm_lab.scores import text_table
from dfm_lab.settings import Settings
from dfm_lab.trainer import train


class Comparison(dict[str, Run]):
    """Runs by method name. It prints as a table."""

    def report(self) -> dict[str, Any]:
        """Every run's settings and scores, ready for JSON."""
        runs = [
            {**run.settings.model_dump(), **asdict(run.metrics), "seconds": run.seconds}
            for run in self.values()
        ]
        return {"format": "dfm-lab-report", "version": 1, "runs": runs}

    def save(self, folder: str | PathLike[str]) -> None:
        """Write report.json, paths.csv, on a terrain waypoints.csv, and each run in its method's folder."""
        for method, run in self.items():
            run.save(Path(folder, method))
        scene, paths = next(iter(self.values())).scene, [run.paths() for run in self.values()]
        write_atomically(Path(folder, "paths.csv"), paths_csv(scene, paths))
        if scene.terrain:
            write_atomically(Path(folder, "waypoints.csv"), waypoints_csv(scene, paths))
        write_atomically(Path(folder, "report.json"), json.dumps(self.report(), indent=2).encode())

    def __repr__(self) -> str:
        rows = [{"method": METHODS[name].label, **_cells(run)} for name, run in self.items()]
        said = [text for run in list(self.values())[:1] for text in verdicts.remarks(run.scene).values()]
        return "\n\n".join([text_table(rows), *said])


def _cells(run: Run) -> dict[str, str]:
    figures = {figure.name: figure.text for figure in run.metrics.figures()}
    arrived = {"arrived": f"{run.metrics.arrived:.1%}"}
    ordered = figures | arrived if verdicts.judged_by_distance(run.scene) else arrived | figures
    return ordered | {"seconds": f"{run.seconds:.2f}"}


def compare(scene: Scene, methods: Iterable[str] | None = None, **settings: Any) -> Comparison:
    """Train each method with the same data, field, budget and seed. The keywords are those of `Settings`."""
    names = [
        Settings(method=name, **settings).method
        for name in methods or compared(bool(getattr(scene, "terrain", None)))
    ]
    return Comparison({method: train(scene, method, **settings) for method in dict.fromkeys(names)})
