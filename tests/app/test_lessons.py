"""Each lesson's claims, on the runs that the lesson itself asks for."""

from functools import cache

import numpy as np
import pytest

import dfm_lab
from dfm_app.lessons import BUILT_IN, read_lesson, read_lessons
from dfm_lab.scoring import share_arrived
from dfm_lab.verdicts import by_distance


@cache
def trained(scene, settings):
    return dfm_lab.train(scene, **settings.model_dump())


def runs_of(number):
    cue = read_lesson(next(BUILT_IN.glob(f"{number}-*.toml"))).cue
    return cue, {settings.method: trained(cue.scene, settings) for settings in cue.panels()}


def taught_near(run, spot, t, reach=0.6):
    """The conditions and velocities of the training paths that pass near a spot at time t."""
    paths = run.paths(4000, steps=20).interpolant
    frame = round(20 * t)
    near = np.linalg.norm(paths[frame] - spot, axis=-1) < reach
    return np.nonzero(near)[0], 20 * (paths[frame + 1] - paths[frame])[near]


def test_the_field_is_the_mean_of_arrows_that_disagree_and_still_delivers():
    cue, runs = runs_of(1)
    run = runs["fm-cond"]
    _, early = taught_near(run, cue.view.spot, cue.view.t)
    _, late = taught_near(run, (3.6, 3.6), 0.8)
    assert early[:, 1].std() > 3 * late[:, 1].std()
    assert run.velocity([cue.view.spot], cue.view.t)[0] == pytest.approx(early.mean(0), abs=1)
    assert run.metrics.arrived > 0.99 and run.metrics.emd < 2.5 * run.metrics.emd_floor
    paths = run.paths()
    bends = [np.abs(own[16] - (own[0] + own[-1]) / 2).mean() for own in (paths.interpolant, paths.flow)]
    assert bends[0] < 1e-4 and bends[1] > 0.1


def test_straight_lines_cancel_in_the_centre_and_each_colour_ends_in_the_others_target():
    cue, runs = runs_of(2)
    colours, velocities = taught_near(runs["fm-cond"], cue.view.spot, cue.view.t)
    means = [velocities[colours == q].mean(0) for q in (0, 1)]
    assert np.ravel(means) == pytest.approx([-10, -10, -10, 10], abs=0.5)
    assert runs["fm-cond"].velocity([cue.view.spot], cue.view.t)[0] == pytest.approx([-10, 0], abs=2)
    for method in ("fm", "fm-cond"):
        assert share_arrived(cue.scene, runs[method].paths().flow[-1, ::-1]) > 0.9
    assert runs["dfm"].metrics.arrived > 0.99 and not len(taught_near(runs["dfm"], cue.view.spot, 0.5)[0])


def test_ot_makes_the_lines_parallel_and_the_flow_still_reflects():
    cue, runs = runs_of(3)
    lines, random = (run.paths().interpolant for run in (runs["fm-cond-ot"], runs_of(2)[1]["fm-cond"]))
    assert (lines[-1] - lines[0]).std(1).max() < 0.4 * (random[-1] - random[0]).std(1).min()
    assert share_arrived(cue.scene, lines[-1]) > 0.99 and runs["fm-cond-ot"].metrics.arrived < 0.1
    assert share_arrived(cue.scene, runs["fm-ot"].paths().interpolant[-1]) < 0.1


def test_sigma_space_buys_detours_and_sigma_time_has_the_colours_take_turns():
    cue, runs = runs_of(4)
    wide, usual = runs["dfm"], runs_of(2)[1]["dfm"]
    turns = dfm_lab.train(cue.scene, sigma_space=1.4, sigma_time=0.4)

    def aside_and_lead(run):
        middle = run.paths().interpolant.mean(2)
        way = (middle[-1] - middle[0]) / np.linalg.norm(middle[-1] - middle[0], axis=1, keepdims=True)
        along, aside = (((middle - middle[0]) * axis).sum(-1) for axis in (way, way[:, ::-1] * [1, -1]))
        return np.abs(aside).max(), np.ptp(along[16])

    assert wide.metrics.closest_approach > 1.3 * usual.metrics.closest_approach
    assert aside_and_lead(turns)[0] < 0.6 * aside_and_lead(wide)[0]
    assert aside_and_lead(turns)[1] > 1.3 * aside_and_lead(usual)[1]
    assert min(wide.metrics.arrived, turns.metrics.arrived) > 0.99


def test_straight_lines_tunnel_and_dfm_keeps_to_the_ground_and_further_apart():
    dfm, mfm, straight = (run.metrics for run in runs_of(5)[1].values())
    assert straight.ground.underground > 0.7
    assert max(dfm.ground.sa, mfm.ground.sa) < 0.2 * straight.ground.sa
    assert dfm.closest_approach > 1.5 * mfm.closest_approach and dfm.arrived > 0.99


def test_one_condition_gives_the_wrong_map_and_three_give_the_right_one():
    cue, runs = runs_of(6)
    assert {by_distance(cue.scene, run.metrics)[0] for run in runs.values()} == {
        "Right distribution, wrong map"
    }
    three = dfm_lab.load_scene("map-3")
    assert three.name in read_lessons()[cue.view.lesson].card["task"]
    assert dfm_lab.train(three, "dfm-bilevel").metrics.te < 0.1 * runs["dfm-bilevel"].metrics.te


MINE = 'format = "dfm-lab-lesson"\nversion = 1\ntitle = "Моя"\ntext = "Look."\nscene = "{}"\n'


def test_a_lecturers_lessons_join_by_file_name_with_their_own_scene_files(tmp_path, assets):
    dfm_lab.load_scene(assets / "two-moons.csv").save(tmp_path / "moons.json")
    (tmp_path / "2b-mine.toml").write_text(MINE.format("moons.json"), "utf-8-sig", newline="\r\n")
    (tmp_path / "3-optimal-transport.toml").write_text(MINE.format("head-on"), "utf-8")
    lessons = list(read_lessons(tmp_path).values())
    assert [lesson.card["title"] == "Моя" for lesson in lessons] == [0, 0, 1, 1, 0, 0, 0]
    assert lessons[2].cue.scene == dfm_lab.load_scene(tmp_path / "moons.json")


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("titel = 'x'", "titel"),
        ("methods = ['dfm']", "3 panels"),
        ("methods = ['dfm', 'fm', 'gan']", "no method"),
        ("[view]\nt = 2", "view.t"),
        ("[view]\nprobe = [1, 2, 3]", "probe"),
        ("[settings]\nsigma_time = 0", "greater than 0"),
        ("[view", "line 6|end of document"),
    ],
)
def test_a_bad_lesson_is_named_with_its_fault(tmp_path, more, cause):
    (tmp_path / "mine.toml").write_text(MINE.format("head-on") + more, "utf-8")
    with pytest.raises(dfm_lab.LabError, match=f"mine.toml.*({cause})"):
        read_lessons(tmp_path)
