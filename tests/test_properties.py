"""What must hold on any scene. The scenes are random, seeded, and trained for only a few steps."""

import numpy as np
import pytest
from delivery import random_scene
from hypothesis import example, given, settings
from hypothesis import strategies as st

import dfm_lab
from dfm_app.sliders import sliders_for, terrain_sliders
from dfm_lab import Scene, train
from dfm_lab.flow.methods import METHODS

BRIEF = {"steps": 10, "schedule": "interleaved"}
"""Under this schedule γ stops when the field does."""

scenes = st.builds(
    lambda seed, conditions: random_scene(np.random.default_rng(seed), conditions),
    st.integers(0, 2**32),
    st.integers(1, 4),
)


def as_points(scene):
    sides = zip(scene.sample("source", 200), scene.sample("target", 300, seed=1), strict=True)
    return dict(zip(scene.names, sides, strict=True))


def positions(slider):
    """Either end of a slider, or any of its steps."""
    low, high, step = slider["minimum"], slider["maximum"], slider["step"]
    inside = st.integers(0, int((high - low) / step)).map(lambda k: low + k * step)
    return st.sampled_from([low, high]) | inside


def choices(sliders):
    return st.fixed_dictionaries({name: positions(slider) for name, slider in sliders.items()})


def assert_finite(run):
    paths = run.paths(particles=40)
    assert np.isfinite(paths.flow).all() and np.isfinite(paths.interpolant).all()


@settings(max_examples=10)
@given(scene=scenes, name=st.text(max_size=20), bare=st.booleans())
def test_saving_and_loading_a_scene_changes_nothing(tmp_path_factory, scene, name, bare):
    scene = (Scene.from_points(as_points(scene)) if bare else scene).changed(name=name)
    loaded = dfm_lab.load_scene(scene.save(tmp_path_factory.mktemp("scene") / "scene.json"))
    assert np.array_equal(loaded.overview, scene.overview)
    assert loaded.fingerprint == scene.fingerprint and loaded.names == scene.names
    assert loaded.name == name or not name


@pytest.mark.parametrize("method", [name for name, own in METHODS.items() if own.suits(on_terrain=False)])
@settings(max_examples=2)
@given(scene=scenes, seed=st.integers(0, 2**63 - 1))
def test_saving_and_loading_a_run_changes_nothing(tmp_path_factory, method, scene, seed):
    run = train(scene, method, seed=seed, **BRIEF | {"steps": 2})
    loaded = dfm_lab.load_run(run.save(tmp_path_factory.mktemp("run")))
    assert (loaded.scene, loaded.settings, loaded.losses) == (run.scene, run.settings, run.losses)
    before, after = (each.paths(particles=20, steps=4) for each in (run, loaded))
    assert np.array_equal(after.flow, before.flow) and np.array_equal(after.interpolant, before.interpolant)


@settings(max_examples=8)
@given(
    scene=scenes,
    method=st.sampled_from(["dfm", "fm-cond-ot"]),
    scale=st.floats(-30, 30).map(lambda power: 10**power),
    shift=st.floats(-1e6, 1e6),
)
@example(scene=dfm_lab.load_scene("paper-2d"), method="dfm", scale=100, shift=5e4)
@example(scene=dfm_lab.load_scene("paper-3d"), method="dfm", scale=1 / 7, shift=0)
def test_moving_or_rescaling_a_scene_does_the_same_to_the_result(scene, method, scale, shift):
    points, offset = as_points(scene), shift * np.array([1, -0.5, 0.25])[: scene.dim]
    plain = train(Scene.from_points(points), method, **BRIEF)
    moved = Scene.from_points({q: [scale * (side + offset) for side in pair] for q, pair in points.items()})
    # The default σ1 is rounded for the slider, so it follows the scale only to two digits.
    sigma = plain.settings.sigma_space and scale * plain.settings.sigma_space
    default = dfm_lab.Settings(method=method).for_scene(moved).sigma_space
    assert not sigma or default / sigma == pytest.approx(1, abs=0.1)
    start = np.concatenate(scene.sample("source", 10))
    expected = plain.trajectories(start, 4)
    paths = train(moved, method, sigma_space=sigma, **BRIEF).trajectories(scale * (start + offset), 4)
    assert np.abs(paths / scale - offset - expected).max() < 1e-3 * np.abs(expected - start).max()


@settings(max_examples=8)
@given(scene=scenes, recipe=st.sampled_from(["default", "paper"]), data=st.data())
def test_any_sigma_that_the_page_allows_gives_finite_paths(scene, recipe, data):
    assert_finite(train(scene, recipe=recipe, **data.draw(choices(sliders_for(scene, recipe))), **BRIEF))


@pytest.mark.parametrize("space", ["minimum", "maximum"])
@pytest.mark.parametrize("time", ["minimum", "maximum"])
def test_the_ends_of_the_sliders_survive_all_of_the_interpolants_steps(space, time):
    scene = random_scene(np.random.default_rng(0), 3)
    one, two = sliders_for(scene).values()
    assert_finite(train(scene, sigma_space=one[space], sigma_time=two[time], steps=10))


@settings(max_examples=6)
@given(chosen=choices(terrain_sliders()))
def test_any_sigma_and_balance_on_a_terrain_give_finite_paths(crossing, chosen):
    assert_finite(train(crossing, **chosen, **BRIEF))
