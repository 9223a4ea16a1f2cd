import random
import warnings
from dataclasses import replace

import numpy as np
import pytest
import torch

import dfm_lab
from dfm_lab import Scene, Settings, train
from dfm_lab.errors import DivergedError, SettingsError
from dfm_lab.flow.recipes import RECIPES
from dfm_lab.flow.threads import one_thread


def blobs(*pairs, spread=1.0, count=4000):
    rng = np.random.default_rng(0)
    return {
        f"c{q}": tuple(centre + spread * rng.normal(size=(count, len(centre))) for centre in pair)
        for q, pair in enumerate(pairs)
    }


def clearance(run):
    centres = run.paths().flow.mean(2)
    return np.linalg.norm(centres[:, 0] - centres[:, 1], axis=-1).min()


def test_the_field_between_two_gaussians_is_the_closed_form():
    rng = np.random.default_rng(0)
    a, b, s0, s1 = np.array([-3.0, 1]), np.array([4.0, 2]), 1.0, 0.5
    scene = Scene.from_points({"only": (rng.normal(a, s0, (20_000, 2)), rng.normal(b, s1, (20_000, 2)))})
    run = train(scene, "fm-cond")
    for t in (0.1, 0.5, 0.9):
        mean, variance = (1 - t) * a + t * b, (1 - t) ** 2 * s0**2 + t**2 * s1**2
        z = rng.normal(mean, variance**0.5, (500, 2))
        exact = b - a + (t * s1**2 - (1 - t) * s0**2) / variance * (z - mean)
        assert np.linalg.norm(run.velocity(z, t) - exact, axis=1).mean() < 0.12


def test_straight_lines_reflect_as_in_appendix_b3(runs):
    """At t = ½ both conditions are N(0, I/2), so v is the mean of their velocities: −2·E[x] throughout."""
    z = np.random.default_rng(0).normal(0, 0.5**0.5, (2000, 2))
    velocity = runs["fm-cond"].velocity(z, 0.5)
    assert velocity.mean(0) == pytest.approx([-10, 0], abs=1)


def test_dfm_delivers_where_the_baselines_reflect(runs):
    assert runs["dfm"].metrics.arrived >= 0.99
    assert runs["dfm"].metrics.emd < 1.4 * runs["dfm"].metrics.emd_floor
    assert runs["dfm"].metrics.te == pytest.approx(2.51, abs=0.2)  # That of a rigid shift.
    for method in ("fm-cond", "fm-cond-ot"):
        assert runs[method].metrics.arrived < 0.1
        assert 8.5 < runs[method].metrics.emd < 10.7


@pytest.mark.parametrize("name", ["paper-3d", "head-on", "four-way", "bystander", "curves"])
def test_dfm_solves_the_presets(name):
    scores = train(dfm_lab.load_scene(name)).metrics
    assert scores.arrived >= 0.99 and scores.emd < 2 * scores.emd_floor


def test_dfm_struggles_on_the_hard_preset():
    assert train(dfm_lab.load_scene("hard")).metrics.arrived < 0.7


def test_a_condition_in_two_pieces_arrives(assets):
    assert train(dfm_lab.load_scene(assets / "split-and-merge.json")).metrics.arrived >= 0.99


def test_few_particles_are_lost_where_conditions_fork(monkeypatch):
    """A's source parts for three targets, with the targets of B and C in the gaps."""

    def side(*centres):
        return [{"kind": "blob", "centre": centre, "spread": [0.5, 0.5]} for centre in centres]

    scene = Scene(
        conditions=[
            {"name": "A", "source": side([-8, 0]), "target": side([8, -8], [8, 0], [8, 8])},
            {"name": "B", "source": side([-8, 6]), "target": side([8, -4])},
            {"name": "C", "source": side([-8, -6]), "target": side([8, 4])},
        ]
    )
    steered = train(scene, steps=400).metrics.arrived
    monkeypatch.setitem(RECIPES, "default", replace(RECIPES["default"], strays=0))
    assert 1 - steered < (1 - train(scene, steps=400).metrics.arrived) / 2


@pytest.mark.parametrize("dim", [1, 12])
def test_any_dimension(dim):
    axis = np.eye(dim)[0]
    crossing = [(-9 * axis, 9 * axis), (9 * axis, -9 * axis)] if dim > 1 else [([-20], [-8]), ([0], [12])]
    assert train(Scene.from_points(blobs(*crossing))).metrics.arrived >= 0.99


def test_clearance_grows_with_sigma1_which_is_used_as_given():
    scene = dfm_lab.load_scene("head-on")
    narrow, middle, wide = (train(scene, sigma_space=sigma, steps=100) for sigma in (0.5, 1.5, 3.0))
    assert wide.settings.sigma_space == 3.0
    assert 1.2 * clearance(narrow) < clearance(middle) < clearance(wide) / 1.2


def test_sigma2_changes_the_paths(paper, runs):
    moved = train(paper, sigma_time=0.5, steps=1).paths().interpolant - runs["dfm"].paths().interpolant
    assert np.linalg.norm(moved, axis=-1).mean() > 1


def test_the_starting_bend_avoids_nothing(monkeypatch):
    frozen = replace(RECIPES["default"].bend, rate=0.0)
    monkeypatch.setitem(RECIPES, "default", replace(RECIPES["default"], bend=frozen))
    assert train(dfm_lab.load_scene("head-on")).metrics.arrived < 0.8


@pytest.mark.parametrize(
    ("schedule", "phases"), [("two-stage", ["interpolant", "field"]), ("interleaved", ["both", "field"])]
)
def test_both_algorithms_deliver_and_report_as_they_go(paper, schedule, phases):
    snapshots = list(dfm_lab.train_live(paper, Settings(schedule=schedule)))
    assert list(dict.fromkeys(snapshot.phase for snapshot in snapshots)) == phases
    assert (np.diff([snapshot.progress for snapshot in snapshots]) > 0).all() and snapshots[-1].progress == 1
    assert snapshots[0].run.metrics.emd > 2 * snapshots[-1].run.metrics.emd
    assert snapshots[-1].run.metrics.arrived >= 0.99


def test_the_paper_recipe_lands_near_table_1(paper):
    run = train(paper, recipe="paper")
    assert (run.settings.sigma_space, run.settings.sigma_time) == (1.5, 0.05)
    assert [len(history) for history in run.losses.values()] == [2000, 2000]
    assert run.metrics.emd < 0.6 and run.metrics.te == pytest.approx(2.42, abs=0.2)


def test_all_methods_get_the_same_field_and_budget(runs):
    assert len({len(run.losses["flow"]) for run in runs.values()}) == 1
    for run in runs.values():
        assert torch.equal(run.model.field.frequencies, runs["dfm"].model.field.frequencies)


@pytest.mark.parametrize("method", ["dfm", "fm-cond", "fm-cond-ot", "fm", "fm-ot"])
def test_one_seed_gives_one_result(paper, method):
    first, again, other = (
        train(paper, method, seed=seed, steps=4, schedule="interleaved").translate([[5, 5]])
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_large_cloud_is_traced_like_a_small_one_on_any_number_of_threads(paper, runs, monkeypatch):
    monkeypatch.setattr("dfm_lab.run.MANY", 2000)
    start, threads = paper.sample("source", 2100)[0], torch.get_num_threads()
    paths = runs["dfm"].trajectories(start, 5)
    assert torch.get_num_threads() == threads and np.array_equal(paths[0], start)
    assert np.abs(paths[:, ::20] - runs["dfm"].trajectories(start[::20], 5)).max() < 2e-3 * paper.radius
    with one_thread():
        assert np.array_equal(runs["dfm"].trajectories(start, 5), paths)


@pytest.mark.parametrize("method", ["dfm", "fm-ot"])
@pytest.mark.parametrize("target", [[[1.0, 1.0]], [[3.0, 4.0]]])
def test_single_points_are_a_scene_too(method, target):
    scene = Scene.from_points({"a": ([[1.0, 1.0]], target)})
    assert train(scene, method, steps=100).metrics.emd < 0.05


def test_global_state_is_left_alone(paper):
    def state():
        generators = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), random.getstate()  # noqa: NPY002
        return generators, torch.get_num_threads(), list(warnings.filters), torch.is_grad_enabled()

    with torch.no_grad():
        before = state()
        for snapshot in dfm_lab.train_live(paper, Settings(steps=20)):
            assert state() == before
            assert snapshot.run.translate([[5, 5]]).shape == (1, 2)
        assert state() == before


def test_divergence_is_an_error(paper):
    with pytest.raises(DivergedError, match="diverged at step"):
        train(paper, learning_rate=1e6)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sigma_space": 0}, "σ1 .* greater than 0"),
        ({"sigma_time": -1}, "σ2 .* greater than 0"),
        ({"sigma_space": float("nan")}, "sigma_space.*finite"),
        ({"method": "gan"}, "no method 'gan'.*fm-cond"),
        ({"recipe": "quick"}, "no recipe"),
        ({"steps": 0}, "steps"),
        ({"seed": -1}, "seed"),
        ({"sigma": 1}, "sigma: this name is not known"),
        ({"device": "abacus"}, "abacus"),
    ],
)
def test_bad_settings_name_their_cause(paper, settings, cause):
    with pytest.raises(SettingsError, match=cause):
        train(paper, **settings)
