import numpy as np
import pytest

from dfm_lab import LabError, Scene, load_scene
from dfm_lab.scenes.maps import Moves
from dfm_lab.scenes.readers import PRESETS
from dfm_lab.verdicts import remarks


@pytest.mark.parametrize(
    ("moves", "image"),
    [
        ({"rotate": 90}, [-1, 2, 3]),
        ({"tilt": 90}, [2, -3, 1]),
        ({"scale": [-1, 2, 1], "shift": [1, 1, 1]}, [-1, 3, 4]),
        ({"shear": 0.5}, [2.5, 1, 3]),
        ({"bend": 0.5}, [2, 3, 3]),
        ({"twist": 45, "centre": [0, 1, 0]}, [0, 3, 3]),
    ],
)
def test_each_move_does_what_it_says(moves, image):
    np.testing.assert_allclose(Moves(**moves)(np.array([[2.0, 1, 3]])), [image], atol=1e-12)


def test_targets_are_the_maps_image_in_another_order(tmp_path):
    points = np.random.default_rng(0).normal(size=(200, 2))
    scene = (
        Scene.from_points({"a": (points, points)})
        .changed(name="Turned")
        .with_true_map(rotate=90, shift=[5, 0])
    )
    for draw in (
        lambda side: scene.training_points(side, np.random.default_rng(0)),
        lambda side: scene.sample(side, 200),
    ):
        true, [target] = scene.true_map(draw("source")[0]), draw("target")
        np.testing.assert_allclose(np.sort(target, 0), np.sort(true, 0))
        assert (target == true).all(1).mean() < 0.05
    assert load_scene(scene.save(tmp_path / "scene.json")) == scene != scene.with_true_map(rotate=91)


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ({"scale": 0}, "scale"),
        ({"shift": [1, 2, 3]}, "shift needs 2 numbers"),
        ({"tilt": 10}, "3 dimensions"),
        ({"spin": 1}, "spin"),
        ({"bend": 1e100}, "beyond"),
        ({"matrix": [[1]], "shift": [0]}, "2×2"),
    ],
)
def test_a_bad_map_is_named(paper, moves, message):
    with pytest.raises(LabError, match=message):
        paper.with_true_map(**moves)


def test_overlaps_and_mirrors_are_remarked_on_where_they_apply():
    said = {name: remarks(load_scene(name)) for name in PRESETS}
    overlapping = {name for name in PRESETS if name.startswith(("map", "figure"))} - {"map-1"}
    assert {name for name in said if "overlap" in said[name]} == overlapping
    assert {name for name in said if "mirror" in said[name]} == {"paper-3d", "map-mirror"}
    apart, same = np.random.default_rng(0).normal(size=(2, 50, 2))
    assert Scene.from_points({"a": (apart, same), "b": (apart + 20, same)}).overlaps
