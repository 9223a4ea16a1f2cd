"""The server as guests meet it, with no browser between."""

import signal

import driver
import numpy as np
import pytest
import requests
from student import AS_GUEST, SETTINGS, Student

import dfm_lab
from dfm_app.stage.drawing import Drawings, Shelf
from dfm_app.visitors import GUEST, Visitor

PASSWORD = "fließend"
METHODS = ["dfm", "fm", "fm-cond"]


def test_guests_need_the_password_are_held_to_limits_and_ctrl_c_ends_it(paper):
    drawing = Drawings().from_scene(paper, "paper-2d", Visitor())
    with driver.server(None, "--password", PASSWORD) as (url, process):
        for wrong in (None, "fliessend"):
            with pytest.raises(requests.HTTPError, match=r"40[01]"):
                Student(url, wrong)
        ann, bob = Student(url, PASSWORD), Student(url, PASSWORD)
        slow = ann.watch(drawing, METHODS, [*SETTINGS[:5], GUEST.steps, ""])
        assert len(next(slow)["panels"]) == 3
        *_, refused = bob.watch(drawing, METHODS, [*SETTINGS[:5], GUEST.steps + 1, ""])
        assert "up to 5,000 steps" in refused["error"]
        ann.close()
        assert [panel["grade"] for panel in bob.open(link="v=1&scene=paper-2d")["panels"]] == [
            "good",
            "poor",
            "poor",
        ]

        def upload(megabytes):
            files = {"files": ("a.csv", bytes(10**6 * megabytes))}
            return bob.session.post(f"{bob.api}/upload", files=files, headers=AS_GUEST).status_code

        assert [upload(1), upload(GUEST.megabytes + 1)] == [200, 413]
        bob.close()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0 and "has stopped" in process.stdout.read()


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
