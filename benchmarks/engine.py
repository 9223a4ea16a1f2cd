"""Time the library and the command line on fresh scenes, small and large: python benchmarks/engine.py"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

import dfm_lab
from dfm_lab.flow.methods import METHODS


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"  {name:<36}{time.perf_counter() - start:7.2f} s", flush=True)


def command(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "dfm_app", *arguments], check=True, capture_output=True)


def measure(conditions: int, points: int, folder: Path) -> None:
    print(f"{conditions} conditions, {points:,} points on each side of each")
    rng = np.random.default_rng()
    angles = rng.uniform(0, 1) + np.pi * np.arange(conditions) / conditions
    arrays = {
        f"c{q}_{side}": rng.normal(radius * np.array([np.cos(angle), np.sin(angle)]), 0.5, (points, 2))
        for q, angle in enumerate(angles)
        for side, radius in (("source", 9), ("target", -9))
    }
    np.savez(folder / "scene.npz", allow_pickle=False, **arrays)
    pd.concat(
        pd.DataFrame(values, columns=["x", "y"]).assign(condition=name[:2], domain=name[3:])
        for name, values in arrays.items()
    ).to_csv(folder / "scene.csv", index=False)
    dfm_lab.load_scene(folder / "scene.npz").save(folder / "scene.json")
    for suffix in ("json", "csv", "npz"):
        with timed(f"load .{suffix}"):
            scene = dfm_lab.load_scene(folder / f"scene.{suffix}")
    for method in reversed([name for name, own in METHODS.items() if own.suits(on_terrain=False)]):
        with timed(f"train {method}"):
            run = dfm_lab.train(scene, method)
    with timed("metrics"):
        arrived = run.metrics.arrived
    with timed(f"translate {points:,} points"):
        run.translate(arrays["c0_source"])
    with timed("save and load the run"):
        dfm_lab.load_run(run.save(folder / "run"))
    with timed("figure"):
        run.figure()
    with timed("dfm-lab run, three methods"):
        command("run", str(folder / "scene.npz"))
    print(f"  DFM delivered {arrived:.1%}")


def main() -> None:
    with timed("dfm-lab --help"):
        command("--help")
    dfm_lab.train(dfm_lab.load_scene("paper-2d"), steps=1).figure()  # Leaves imports out of the timings.
    with tempfile.TemporaryDirectory() as folder:
        measure(2, 2000, Path(folder))
        measure(8, 100_000, Path(folder))


if __name__ == "__main__":
    main()
