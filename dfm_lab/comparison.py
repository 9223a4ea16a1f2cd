"""Several methods on one scene, side by side."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from dfm_lab.files import write_atomically
from dfm_lab.flow.methods import COMPARED, METHODS
from dfm_lab.paths import paths_csv
from dfm_lab.run import Run
from dfm_lab.scenes.scene import Scene
from dfm_lab.settings import Settings
from dfm_lab.trainer import train

HEADINGS = ("method", "arrived", "EMD", "floor", "TE", "closest", "length", "seconds")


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
        """Write report.json, paths.csv, and each run in a folder named after its method."""
        for method, run in self.items():
            run.save(Path(folder, method))
        names = next(iter(self.values())).scene.names
        write_atomically(Path(folder, "paths.csv"), paths_csv(names, (run.paths() for run in self.values())))
        write_atomically(Path(folder, "report.json"), json.dumps(self.report(), indent=2).encode())

    def __repr__(self) -> str:
        rows = [list(HEADINGS)]
        for method, run in self.items():
            arrived, *lengths = asdict(run.metrics).values()
            cells = ["–" if length is None else f"{length:.4g}" for length in lengths]
            rows.append([METHODS[method].label, f"{arrived:.1%}", *cells, f"{run.seconds:.2f}"])
        return "\n".join(f"{name:<11}" + "".join(f"{cell:>11}" for cell in cells) for name, *cells in rows)


def compare(scene: Scene, methods: Iterable[str] = COMPARED, **settings: Any) -> Comparison:
    """Train each method with the same data, field, budget and seed. The keywords are those of `Settings`."""
    names = [Settings(method=method, **settings).method for method in methods]
    return Comparison({method: train(scene, method, **settings) for method in dict.fromkeys(names)})
