import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dfm_lab import Scene, load_scene
from dfm_lab.errors import SceneError
from dfm_lab.scenes.shapes import Blob, Cloud, Stroke

GOOD = np.zeros((3, 2))


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ({}, "1 to 8 conditions, not 0"),
        (dict.fromkeys(range(9), (GOOD, GOOD)), "not 9"),
        ({"red": (GOOD, [[0, 0], [1, np.nan]])}, "target of condition “red”, point 1 holds NaN"),
        ({"red": ([[np.inf, 0]], GOOD)}, "source .* inf"),
        ({"red": (np.empty((0, 2)), GOOD)}, "source of condition “red”, there are no points"),
        ({"red": (GOOD, None)}, "“red” has no target"),
        ({"red": (GOOD,)}, "pair"),
        ({"red": (GOOD, GOOD), "blue": (GOOD, np.zeros((3, 3)))}, "Mixed dimensions.*“blue” is 3D"),
        ({"red": ([[1, 2], [3]], GOOD)}, "as many coordinates"),
        ({"red": (GOOD + 1j, GOOD)}, "real numbers"),
        ({1: (GOOD, GOOD), "1": (GOOD, GOOD)}, "Two conditions are named"),
    ],
)
def test_bad_points_name_their_cause(points, cause):
    with pytest.raises(SceneError, match=cause):
        Scene.from_points(points)


def test_a_scene_keeps_its_own_copy():
    points = np.ones((3, 2))
    scene = Scene.from_points({"a": (points, points)})
    points[:] = np.nan
    assert (scene.sample("source", 3)[0] == 1).all()


CLOUDS = arrays(float, st.tuples(st.integers(1, 5), st.just(3)), elements=st.floats(-1e9, 1e9))


@given(st.dictionaries(st.text(min_size=1), st.tuples(CLOUDS, CLOUDS), min_size=1, max_size=8))
def test_saving_and_loading_change_nothing(tmp_path_factory, points):
    scene = Scene.from_points(points)
    loaded = load_scene(scene.save(tmp_path_factory.mktemp("scene") / "a.json"))
    assert (loaded.names, loaded.fingerprint) == (scene.names, scene.fingerprint)


def test_a_blob_is_turned_anticlockwise():
    points = Blob(centre=(1, 2), spread=(2, 0.01), angle=45).sample(np.random.default_rng(0), 5000)
    assert points[:, 1] - 2 == pytest.approx(points[:, 0] - 1, abs=0.1)
    assert points[:, 0].std() == pytest.approx(2**0.5, rel=0.05)


def test_a_stroke_is_even_however_fast_the_hand_moved():
    stroke = Stroke(points=[[0, 0], [0.1, 0], [0.2, 0], [10, 0]], spread=0.01)
    assert np.median(stroke.sample(np.random.default_rng(0), 5000)[:, 0]) == pytest.approx(5, abs=0.3)


def test_a_cloud_repeats_no_point_before_it_must():
    assert (
        len(np.unique(Cloud(points=np.arange(40).reshape(20, 2)).sample(np.random.default_rng(0), 20))) == 40
    )
