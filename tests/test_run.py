import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import dfm_lab
from dfm_lab.errors import LabError, RunFileError
from dfm_lab.paths import paths_csv

POINTS = np.array([[5.0, 5.0], [4.0, -6.0]])


def test_trajectories_integrate_the_velocity(runs):
    run = runs["dfm"]
    paths = run.trajectories(POINTS, steps=400)
    assert paths.shape == (401, 2, 2) and np.array_equal(paths[0], POINTS)
    assert (paths[201] - paths[199]) * 200 == pytest.approx(run.velocity(paths[200], 0.5), abs=0.02)
    assert run.translate(POINTS) == pytest.approx(paths[-1], abs=0.02)


def test_many_points_or_none(runs):
    ends = runs["dfm"].translate(np.tile(POINTS, (2500, 1)))
    assert ends[-2:] == pytest.approx(ends[:2], abs=1e-4)
    assert runs["dfm"].translate(np.empty((0, 2))).shape == (0, 2)


def test_the_interpolant_ends_on_the_own_target_even_where_the_flow_does_not(runs):
    paths = runs["fm-cond"].paths()
    assert np.array_equal(paths.flow[0], paths.interpolant[0])
    assert paths.interpolant[-1].mean(1) == pytest.approx(np.array([[-5, -5], [-5, 5]]), abs=0.3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda run: run.translate([[1, 2, 3]]), "3D, but the scene is 2D"),
        (lambda run: run.translate([[1, np.nan]]), "NaN"),
        (lambda run: run.translate([1, 2]), r"shape \(n, d\)"),
        (lambda run: run.velocity(POINTS, 2), "t must be"),
        (lambda run: run.trajectories(POINTS, steps=0), "steps must be"),
    ],
)
def test_bad_arguments_name_their_cause(runs, call, cause):
    with pytest.raises(LabError, match=cause):
        call(runs["dfm"])


@pytest.mark.parametrize(
    "settings", [{}, {"method": "fm-ot"}, {"recipe": "paper", "schedule": "interleaved"}]
)
def test_a_saved_run_comes_back_whole(assets, tmp_path, runs, settings):
    run = dfm_lab.train(dfm_lab.load_scene(assets / "split-and-merge.json"), steps=20, **settings)
    runs["dfm"].save(tmp_path)
    loaded = dfm_lab.load_run(run.save(tmp_path))
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".safetensors"]
    assert (loaded.scene, loaded.settings, loaded.losses) == (run.scene, run.settings, run.losses)
    assert np.array_equal(loaded.paths().flow, run.paths().flow)
    assert np.array_equal(loaded.paths().interpolant, run.paths().interpolant)


def test_a_stored_version_1_run_still_opens():
    run = dfm_lab.load_run(Path(__file__).parent / "stored" / "run-v1")
    assert run.scene.names == ["A", "B"] and run.settings.sigma_space == 1.4
    assert run.metrics.arrived >= 0.99 and run.metrics.emd < 0.3


@pytest.mark.parametrize(
    ("pattern", "damage", "cause"),
    [
        ("*.safetensors", lambda data: data[:-9], "damaged"),
        ("run.json", lambda data: data[:99], "damaged"),
        ("run.json", lambda data: json.dumps(json.loads(data) | {"version": 99}).encode(), "version is 99"),
        ("run.json", lambda data: json.dumps(json.loads(data) | {"frame": 1}).encode(), "frame"),
    ],
)
def test_a_damaged_run_gets_a_message(runs, tmp_path, pattern, damage, cause):
    path = next(runs["dfm"].save(tmp_path).glob(pattern))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(RunFileError, match=cause):
        dfm_lab.load_run(tmp_path)


def test_paths_csv_keeps_every_digit_and_names_as_text(runs):
    paths = runs["dfm"].paths(particles=4, steps=2)
    scene = dfm_lab.Scene.from_points(dict.fromkeys(["=1+1", 'a,"b"'], (POINTS, POINTS)))
    rows = list(csv.DictReader(io.StringIO(paths_csv(scene, [paths]).decode("utf-8-sig"))))
    assert len(rows) == 2 * 4 * 3
    assert {row["condition"] for row in rows} == {"'=1+1", 'a,"b"'}
    assert [float(rows[2][column]) for column in "txy"] == [1, *paths.flow[-1, 0, 0]]


def test_a_comparison_prints_as_a_table(runs):
    heading, *rows = str(runs).splitlines()
    assert heading.split()[:3] == ["method", "arrived", "EMD"]
    assert [row.split()[0] for row in rows] == ["DFM", "FM-cond", "FM-cond-OT"]


def test_the_library_offers_all_its_names_and_never_imports_the_page():
    assert all(callable(getattr(dfm_lab, name)) for name in dfm_lab.__all__)
    for file in Path(dfm_lab.__file__).parent.rglob("*.py"):
        assert not re.search(r"(?m)^\s*(import|from) (gradio|dfm_app)", file.read_text("utf-8")), file


def test_the_server_starts_without_torch():
    code = "import sys, dfm_app.page, dfm_app.server; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
