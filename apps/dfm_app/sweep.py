"""The σ1 × σ2 sweep: DFM on a grid of bandwidths that the sliders can take."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dfm_app.jobs.job import Job, Report
from dfm_app.sliders import sliders_for
from dfm_lab.errors import SettingsError
from dfm_lab.paths import csv_bytes
from dfm_lab.scenes.scene import Scene
from dfm_lab.settings import Settings

SPACE_FACTORS = (0.25, 0.5, 1, 2, 4)
"""Of the scene's default σ1."""
TIMES = (0.02, 0.05, 0.15, 0.4, 1.0)
MEASURES = ("arrived", "closest_approach", "path_length", "emd")


class Sweep:
    """`jobs` run along σ1 first. They are the DFM panel's own jobs, so a cell shows without retraining."""

    def __init__(
        self, scene: Scene, settings: Settings, spaces: Sequence[Any] = (), times: Sequence[Any] = ()
    ) -> None:
        if len(scene.conditions) < 2:
            raise SettingsError("σ1 and σ2 keep conditions apart, so a sweep needs two or more.")
        slider = sliders_for(scene, settings.recipe)["sigma_space"]
        steps = np.rint(np.multiply(SPACE_FACTORS, slider["value"] / slider["step"])) * slider["step"]
        usual = [float(f"{size:.3g}") for size in np.unique(steps.clip(slider["minimum"], slider["maximum"]))]
        self.spaces, self.times = list(spaces or usual), list(times or TIMES)
        shared = settings.model_dump() | {"method": "dfm"}
        self.cells = [
            Settings(**shared | {"sigma_space": space, "sigma_time": time})
            for time in self.times
            for space in self.spaces
        ]
        self.jobs = [Job.of(scene, cell).quietly() for cell in self.cells]

    def rows(self, reports: Sequence[Report]) -> list[dict[str, Any]]:
        """A cell that has not finished, or has failed, has no scores."""
        return [
            {"sigma_space": cell.sigma_space, "sigma_time": cell.sigma_time, "seed": cell.seed}
            | {name: report.scores and getattr(report.scores, name) for name in MEASURES}
            | {"problem": report.problem}
            for cell, report in zip(self.cells, reports, strict=True)
        ]

    def csv(self, reports: Sequence[Report]) -> bytes:
        rows = self.rows(reports)
        return csv_bytes(list(rows[0]), (row.values() for row in rows))
