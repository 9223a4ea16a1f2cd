import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from terrain_files import hill, write_las

import dfm_lab
from dfm_lab import LabError, Scene, train
from dfm_lab.flow.recipes import TERRAIN_RECIPES


def test_dfm_crosses_on_the_ground_and_apart_where_straight_lines_tunnel(crossing, swarm_run):
    ours, straight = swarm_run.metrics, train(crossing, "fm-cond-ot").metrics
    assert ours.arrived >= 0.99 and ours.emd < 0.12 and ours.closest_approach > 0.3
    assert ours.ground.sa < 0.15 * straight.ground.sa
    assert ours.ground.underground < 0.15 and straight.ground.underground > 0.6
    assert ours.ground.climb > straight.ground.climb and ours.ground.metres is None


def test_nothing_snaps_to_the_surface(crossing, swarm_run):
    start = crossing.sample("source", 5)[0] + np.array([0, 0, 0.5])
    paths = swarm_run.trajectories(start, steps=200)
    assert (paths[1, :, 2] - crossing.terrain.height_at(paths[1]) > 0.3).all()


@pytest.mark.parametrize(("method", "delivers"), [("mfm-cond-ot", True), ("mfm-ot", False)])
def test_mfm_follows_the_ground(crossing, method, delivers):
    scores = train(crossing, method, steps=200).metrics
    assert scores.ground.sa < 0.15 and (scores.arrived > 0.5) == delivers


@pytest.mark.parametrize("method", ["dfm", "mfm-ot"])
def test_the_paper_recipe_descends_on_the_land_energy(crossing, method, monkeypatch):
    # An OT plan for each of the full batches would take ten seconds.
    paper = TERRAIN_RECIPES["paper"]
    monkeypatch.setitem(TERRAIN_RECIPES, "paper", replace(paper, field=replace(paper.field, batch=32)))
    energy = train(crossing, method, recipe="paper", schedule="interleaved", steps=150).losses["LAND"]
    assert np.mean(energy[-20:]) < 0.97 * np.mean(energy[:20])


def test_straight_lines_build_no_maps_of_the_ground(crossing, monkeypatch):
    built = []
    monkeypatch.setattr("dfm_lab.trainer.clearance", lambda free: built.append(free) or free * 1.0)
    train(crossing, "fm-cond-ot", steps=1)
    assert not built
    train(crossing, steps=1, schedule="interleaved")
    assert built


def test_six_swarms_arrive(crossing):
    scores = train(dfm_lab.swarm_scene(crossing.terrain, 6)).metrics
    assert scores.arrived >= 0.99 and scores.closest_approach > 0.3


def test_the_balance_trades_the_ground_away(crossing, swarm_run):
    assert train(crossing, balance=0).metrics.ground.sa > 2 * swarm_run.metrics.ground.sa


def test_dfm_goes_round_a_wall_across_its_way(crossing):
    walled = crossing.changed(no_go=[{"points": [[0, -3], [0, 3]], "spread": 0.15}])
    scores = train(walled).metrics
    assert scores.ground.no_go < 0.003 and scores.arrived >= 0.99
    assert train(walled, "fm-cond", steps=200).metrics.ground.no_go > 0.03


def test_metres_and_waypoints_are_the_files_own(tmp_path):
    write_las(tmp_path / "hill.las", hill(100))
    runs = dfm_lab.compare(dfm_lab.load_scene(tmp_path / "hill.las"), ["dfm"], steps=200)
    runs.save(tmp_path)
    with (tmp_path / "waypoints.csv").open(encoding="utf-8-sig") as file:
        routes = np.array([[float(row[axis]) for axis in "xyz"] for row in csv.DictReader(file)]).reshape(
            400, -1, 3
        )
    x, y = (routes[..., :2] - [594_000, 5_189_000]).transpose(2, 0, 1)
    above = routes[..., 2] - (1000 + 800 * np.exp(-(x**2 + y**2) / 700**2) + 20 * np.sin(x / 90))
    metres = runs["dfm"].metrics.ground.metres
    assert np.abs(above).mean() == pytest.approx(metres["sa"], abs=4)
    assert np.linalg.norm(np.diff(routes, axis=1), axis=-1).sum(1).mean() == pytest.approx(
        metres["path_length"], rel=0.01
    )


def test_a_scene_and_a_run_keep_their_terrain(crossing, swarm_run, tmp_path):
    assert dfm_lab.load_scene(crossing.save(tmp_path / "scene.json")) == crossing
    assert dfm_lab.load_run(swarm_run.save(tmp_path)).metrics == swarm_run.metrics
    assert "surface" in {trace.type for trace in swarm_run.figure().data}


def test_a_stored_version_1_terrain_run_still_opens():
    run = dfm_lab.load_run(Path(__file__).parent / "stored" / "terrain-run-v1")
    assert run.scene.terrain.in_metres and run.scene.no_go
    assert run.metrics.arrived >= 0.99 and run.metrics.ground.sa < 0.1


def test_mistakes_about_the_ground_are_named(crossing, paper):
    with pytest.raises(LabError, match="needs a scene on a terrain"):
        train(paper, "mfm-ot")
    with pytest.raises(LabError, match="off the terrain"):
        Scene.from_points({"a": (hill(5), hill(5))}, terrain=crossing.terrain)
    with pytest.raises(LabError, match="terrain"):
        Scene.from_points({"a": ([[0, 0]], [[1, 1]])}, terrain="rainier")
