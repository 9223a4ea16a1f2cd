from pathlib import Path

import numpy as np
import pytest
from identifiability import best_affine_te

import dfm_lab
from dfm_lab import verdicts


def outcome(name, method, **settings):
    run = dfm_lab.train(dfm_lab.load_scene(name), method, **settings)
    return run, verdicts.by_distance(run.scene, run.metrics)[0]


@pytest.mark.parametrize("name", ["map-2", "map-3d"])
def test_diverse_conditions_give_the_true_map(name):
    run, words = outcome(name, "dfm-bilevel")
    assert run.metrics.te < 0.3 and words == "Right distribution, right map"
    assert run.losses["consensus gap"][-1] < 0.05 * run.losses["consensus gap"][0]


@pytest.mark.parametrize("name", ["map-1", "map-alike"])
def test_without_diversity_the_distribution_is_right_and_the_map_wrong(name):
    run, words = outcome(name, "dfm-bilevel", steps=200)
    assert run.metrics.te > 1.5 and words == "Right distribution, wrong map"


def test_a_twist_is_recovered_from_bare_points_and_the_run_is_stored_whole(tmp_path):
    twist, rng = dfm_lab.load_scene("map-twist"), np.random.default_rng(1)
    sides = zip(twist.sample("source", 3000, rng), twist.sample("target", 3000, rng), strict=True)
    bare, starts = (
        dfm_lab.Scene.from_points(dict(enumerate(sides))),
        np.concatenate(twist.sample("source", 100)),
    )
    runs = dfm_lab.compare(bare, ["fm-cond", "dfm-bilevel"], steps=500)
    straight, ours = (
        np.linalg.norm(r.translate(starts) - twist.true_map(starts), axis=1).mean() for r in runs.values()
    )
    assert ours < min(straight / 4, best_affine_te(twist) / 2)
    heading, *_, remark = str(runs).splitlines()
    assert heading.split()[:2] == ["method", "EMD"] and "overlap" in remark
    reopened = dfm_lab.load_run(runs["dfm-bilevel"].save(tmp_path))
    np.testing.assert_array_equal(reopened.paths().interpolant, runs["dfm-bilevel"].paths().interpolant)


def test_no_flow_realises_a_mirror():
    assert outcome("map-mirror", "dfm-bilevel", steps=200)[0].metrics.te > 0.8


def test_the_joint_loss_is_lower_than_a_right_flows_and_yet_its_flow_is_wrong():
    (joint, wrong), (bilevel, right) = (
        outcome("figure-4", method) for method in ("dfm-joint", "dfm-bilevel")
    )
    assert (wrong, right) == ("Wrong distribution", "Right distribution, right map")
    assert joint.frame == bilevel.frame and joint.losses["flow"][-1] < bilevel.losses["flow"][-1] / 2
    assert joint.settings.schedule == "interleaved" and np.isfinite(joint.paths().interpolant).all()


@pytest.mark.parametrize("method", ["dfm-bilevel", "dfm-joint"])
@pytest.mark.parametrize("shape", [(1, 2), (30, 1), (30, 7)])
def test_odd_scenes_give_finite_paths(method, shape):
    a, b, c = np.random.default_rng(0).normal(size=(3, *shape))
    scene = dfm_lab.Scene.from_points({"a": (a, b), "b": (c, 0 * c)})
    assert np.isfinite(dfm_lab.train(scene, method, steps=5, schedule="interleaved").translate(a)).all()


def test_a_terrain_is_refused(crossing):
    with pytest.raises(dfm_lab.LabError, match="without a terrain"):
        dfm_lab.train(crossing, "dfm-bilevel")


def test_a_stored_version_1_run_still_opens_with_its_true_map():
    run = dfm_lab.load_run(Path(__file__).parent / "stored" / "bilevel-run-v1")
    assert run.scene.true_map.rotate == 120 and run.metrics.te == pytest.approx(0.082, abs=0.005)
