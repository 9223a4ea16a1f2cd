"""Scene files that earlier releases wrote. They are never written again, so later releases must open them.

The stored runs and the picture model are opened beside the tests of their own code.
"""

from pathlib import Path

import numpy as np
import pytest

from dfm_lab import Scene, load_scene
from dfm_lab.scenes.shapes import Blob

STORED = Path(__file__).parent / "stored" / "scenes-v1"


def test_every_kind_of_shape_and_a_map_of_moves():
    scene = load_scene(STORED / "shapes.json")
    assert (scene.name, scene.names) == ("Every shape", ["=1+1", "猫 <b>x</b>"])
    blob, stroke = scene.conditions[0].source
    assert blob == Blob(centre=(5, 5), spread=(1, 0.5), angle=30)
    assert (stroke.points.tolist(), stroke.spread) == ([[1, 2], [3, 4], [5, 3]], 0.25)
    assert scene.conditions[0].target[0].points.tolist() == [[-5, -5.5], [-4.25, -6], [-6, -4]]
    assert scene.generates_targets
    assert scene.true_map(np.array([[5.0, -5]]))[0] == pytest.approx([-0.8577, 5.8742], abs=1e-4)


def test_an_affine_map():
    scene = load_scene(STORED / "affine.json")
    assert scene.true_map(np.array([[1.0, 2, 3]])).tolist() == [[-1, 1, 6]]


def test_a_terrain_with_its_way_back_to_the_map_and_a_zone():
    scene = load_scene(STORED / "terrain.json")
    land = scene.terrain
    assert (scene.names, len(land.points), land.in_metres) == (["A", "B"], 64, True)
    corners = land.to_file_coordinates(land.points)[[0, -1], :2]
    assert corners == pytest.approx(np.array([[592_500, 5_187_500], [595_500, 5_190_500]]), abs=0.01)
    assert land.lookup(scene.no_go_map, np.array([[0, 2], [0, -2]])).tolist() == [True, False]


@pytest.mark.parametrize("name", ["points.csv", "points.npz"])
def test_points(name):
    points = {"red": ([[1.5, -2, 0], [2, -1, 0.5]], [[3, 4.25, 1]]), "猫": ([[0, 1, 2]], [[2, 2, 3]])}
    assert load_scene(STORED / name) == Scene.from_points(points).changed(name="points")
