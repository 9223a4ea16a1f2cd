import numpy as np
import pytest

import dfm_lab
from dfm_app.stage.drawing import Drawings, Shelf
from dfm_app.visitors import GUEST, Visitor


def test_a_guest_cannot_pass_the_limit_on_points_by_repeating_a_cloud():
    drawings, guest = Drawings(), Visitor("ann", GUEST)
    points = np.random.default_rng(0).random((GUEST.points // 2 + 1, 2))
    with pytest.raises(dfm_lab.LabError, match="can use 200,000"):
        drawings.from_scene(dfm_lab.Scene.from_points({"A": (points, points)}), None, guest)
    drawing = drawings.from_scene(dfm_lab.Scene.from_points({"A": (points, points[:9])}), None, guest)
    assert drawings.to_scene(drawing, guest).names == ["A"]
    drawing["conditions"][0]["source"] *= 2
    with pytest.raises(dfm_lab.LabError, match="can use 200,000"):
        drawings.to_scene(drawing, guest)


def test_one_visitors_files_do_not_push_out_anothers():
    shelf = Shelf(10, len)
    shelf.put("ann's", "abc", "ann")
    for number in range(5):
        shelf.put(f"bob's {number}", "abc", "bob")
    assert list(shelf.items) == ["ann's", "bob's 3", "bob's 4"]
