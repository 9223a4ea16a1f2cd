"""The presentation view of a 3D run, drawn by PyVista in a process of its own.

VTK crashes outright where there is no OpenGL, and that must not take its caller with it.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dfm_lab.errors import LabError
from dfm_lab.files import write_atomically
from dfm_lab.flow.methods import METHODS
from dfm_lab.paths import Paths
from dfm_lab.scenes.scene import Scene
from dfm_lab.storage import store
from dfm_lab.viz.relief import surface, tones

FORMAT, VERSION = "dfm-lab-shot", 1
SUFFIXES = (".gltf", ".png", ".mp4")
NO_GL = (
    "PyVista could not draw, most likely because this machine has no OpenGL. On Debian or Ubuntu, "
    "`apt install libegl1 libgl1-mesa-dri` provides it. A .gltf model needs none."
)
NO_DISPLAY = "There is no desktop to open a window on. Save a .png, .mp4 or .gltf with --out instead."
EXIT_NO_DISPLAY = 3


def check(scene: Scene, files: Sequence[Path]) -> None:
    if scene.dim != 3:
        raise LabError(f"The presentation view is for terrain and 3D scenes, and this one is {scene.dim}D.")
    for file in files:
        if file.suffix.lower() not in SUFFIXES:
            raise LabError(f"{file.name} must end in one of {', '.join(SUFFIXES)}.")


def present(scene: Scene, paths: Paths, files: Sequence[Path] = ()) -> Iterator[float]:
    """Write each file, by its suffix, yielding the progress from 0 to 1. With no files, open a window.

    Files that were finished before a failure are kept.
    """
    check(scene, files)
    middle = scene.overview.mean(0)
    shot = {"title": METHODS[paths.method].label, "subtitle": scene.name}
    shot_arrays = {"flow": paths.flow, "targets": np.stack(scene.sample("target", 200))}
    if land := scene.terrain:
        shot["subtitle"] = f"{land.name}, heights x{land.exaggeration:.2g}"
        ground = {"grid": land.grid, "heights": surface(land), "tones": tones(land), "zones": scene.no_go_map}
        shot_arrays |= ground
    else:
        # glTF holds float32, which would blur map coordinates.
        shot_arrays = {name: (points - middle) * 5 / scene.radius for name, points in shot_arrays.items()}
    with tempfile.TemporaryDirectory() as folder:
        store(Path(folder, "shot.json"), FORMAT, VERSION, {**shot, **shot_arrays})
        drafts = [Path(folder, f"{index}{file.suffix.lower()}") for index, file in enumerate(files)]
        command = [
            sys.executable,
            "-m",
            "dfm_lab.viz.studio",
            str(Path(folder, "shot.json")),
            *map(str, drafts),
        ]
        with (
            Path(folder, "log").open("wb") as log,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as studio,
        ):
            try:
                for line in studio.stdout or ():
                    word, _, value = line.partition(" ")
                    if word == "saved":
                        write_atomically(files[int(value)], drafts[int(value)].read_bytes())
                    elif word == "progress":
                        yield float(value)
                studio.wait()
            finally:
                studio.kill()
        if studio.returncode == 1:
            last = Path(folder, "log").read_text(errors="replace").strip().rpartition("\n")[2]
            raise LabError(f"PyVista failed: {last}")
        if studio.returncode:
            raise LabError(NO_DISPLAY if studio.returncode == EXIT_NO_DISPLAY else NO_GL)
