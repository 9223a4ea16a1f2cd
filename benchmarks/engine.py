"""Time the library and the command line on fresh scenes: python benchmarks/engine.py

Each feature runs at a usual size and at ten times that. Memory is the peak of the process that does the work.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from delivery import random_scene
from measure import time_command, time_python, timed

import dfm_lab
from dfm_app.jobs.exporting import SUFFIXES
from dfm_lab.flow.methods import METHODS
from dfm_lab.scenes.scene import SIDES

SIZES = (100_000, 1_000_000)
"""Points in a whole scene."""


def write_scene(drawn: dfm_lab.Scene, points: int, folder: Path) -> None:
    """A drawn scene as clouds, in scene.npz, scene.csv and scene.json."""
    arrays = {
        f"{name}_{side}": own
        for side in SIDES
        for name, own in zip(drawn.names, drawn.sample(side, points // 2 // len(drawn.names)), strict=True)
    }
    np.savez(folder / "scene.npz", allow_pickle=False, **arrays)
    pd.concat(
        pd.DataFrame(values, columns=[*"xyz"[: drawn.dim]]).assign(condition=name[0], domain=name[2:])
        for name, values in arrays.items()
    ).to_csv(folder / "scene.csv", index=False)
    dfm_lab.load_scene(folder / "scene.npz").save(folder / "scene.json")


def through_the_library(points: int, folder: Path) -> None:
    for suffix in ("json", "csv", "npz"):
        with timed(f"load .{suffix}"):
            scene = dfm_lab.load_scene(folder / f"scene.{suffix}")
    for method in reversed([name for name, own in METHODS.items() if own.suits(on_terrain=False)]):
        with timed(f"train {method}"):
            run = dfm_lab.train(scene, method)
    with timed("scores"):
        arrived = run.metrics.arrived
    starts = scene.sample("source", points // 10)[0]
    with timed(f"translate {len(starts):,} points"):
        run.translate(starts)
    with timed(f"trace {len(starts):,} points at 51 moments"):
        run.trajectories(starts)
    with timed("save and load the run"):
        dfm_lab.load_run(run.save(folder / "run"))
    with timed("figure"):
        run.figure()
    print(f"DFM delivered {arrived:.1%}")


def through_the_command(folder: Path) -> None:
    scene = folder / "scene.npz"
    time_command("dfm-lab run", "run", scene)
    time_command("dfm-lab sweep", "sweep", scene)
    for suffix in SUFFIXES:
        time_command(f"dfm-lab export {suffix}", "export", scene, "--out", folder / f"out{suffix}")


def main() -> None:
    time_command("dfm-lab --help", "--help", target="≤ 0.3")
    time_python("import dfm_lab", "-c", "import dfm_lab")
    time_python("import dfm_lab, and its trainer", "-c", "from dfm_lab import train")
    dfm_lab.train(dfm_lab.load_scene("paper-2d"), steps=1).figure()  # Leaves imports out of the timings.
    drawn = random_scene(np.random.default_rng(), conditions=3)
    with tempfile.TemporaryDirectory() as folder:
        for points in SIZES:
            print(f"\n{drawn.dim}D, 3 conditions, {points:,} points")
            write_scene(drawn, points, Path(folder))
            through_the_library(points, Path(folder))
            through_the_command(Path(folder))
    print("\nTwo swarms on the synthetic mountain")
    crossing = dfm_lab.load_scene("synthetic")
    for method in ("dfm", "mfm-cond-ot", "mfm-ot"):
        with timed(f"train {method}"):
            dfm_lab.train(crossing, method)


if __name__ == "__main__":
    main()
