import pytest
from playwright.sync_api import expect


def shapes(lab):
    return lab.ask("stage.drawing.items.map((item) => item.shape)")


def arrived(lab):
    return [float(text.split()[0]) for text in lab.texts(".verdict")]


def test_a_scene_drawn_from_nothing_is_solved(lab):
    lab.press("New 2D")
    with lab.retraining():
        lab.drag((-6, 5), (6, -5))
        lab.drag((-6, -5), (6, 5))
    assert [v for shape in shapes(lab) for v in shape["centre"]] == pytest.approx(
        [-6, 5, 6, -5, -6, -5, 6, 5], abs=0.1
    )
    dfm, *straight = arrived(lab)
    assert dfm >= 99 and max(straight) < 30
    expect(lab.page.get_by_label("Scene", exact=True)).to_have_value("Your own scene")


def test_move_stretch_resize_and_undo_with_the_table_in_step(lab):
    lab.press("Numbers")
    lab.wait("stage.panels[0].plot.lens.height === stage.panels[0].plot.element.clientHeight")
    row = lab.page.locator(".numbers:visible tbody tr").first
    view = lab.pixel(1, 1)
    lab.drag((5, 5), (3, 4))
    lab.drag((5, 4), (7, 4))
    assert shapes(lab)[0]["spread"] == pytest.approx([2, 1], abs=0.1)
    with lab.retraining():
        lab.drag((7, 2), (5, 3))
    numbers = [
        float(row.get_by_label(name, exact=True).input_value()) for name in ("x", "y", "spread x", "spread y")
    ]
    assert numbers == pytest.approx([3, 4, 1, 0.5], abs=0.1)
    assert lab.pixel(1, 1) == view
    assert "TE" not in lab.texts(".figures")[0]  # The true map does not fit the edited scene.
    with lab.retraining():
        for _ in range(3):
            lab.page.keyboard.press("Control+z")
    assert shapes(lab)[0] == {"kind": "blob", "centre": [5, 5], "spread": [1, 1], "angle": 0}
    assert "TE" in lab.texts(".figures")[0]


def test_typing_in_the_table_moves_the_blob_and_bad_numbers_do_not(lab):
    lab.press("Numbers")
    row = lab.page.locator(".numbers:visible tbody tr").first
    with lab.retraining():
        row.get_by_label("x", exact=True).fill("2.5")
        lab.page.keyboard.press("Enter")
    row.get_by_label("spread x").fill("-1")
    lab.page.keyboard.press("Enter")
    assert "greater than 0" in lab.texts(".caption")[0]
    assert (shapes(lab)[0]["centre"], shapes(lab)[0]["spread"]) == ([2.5, 5], [1, 1])


def test_a_one_sided_condition_keeps_the_last_result_until_it_is_whole(lab):
    before = lab.texts(".verdict")
    lab.drag((-5, -5))
    lab.press("Delete")
    expect(lab.page.locator(".caption:visible")).to_contain_text("“A” has no target")
    assert lab.texts(".verdict") == before and lab.texts(".badge") == ["Earlier result"] * 3
    lab.press("Brush")
    lab.drag((-7, -3), (-5, -6), (-2, -7))
    lab.press("Blob")
    with lab.retraining():
        lab.drag((0, -7))
    assert [shape["kind"] for shape in lab.ask("stage.drawing.doc.conditions[0].target")] == [
        "stroke",
        "blob",
    ]
    assert arrived(lab)[0] > 95 and lab.texts(".badge") == []


def test_3d_is_drawn_in_plan_with_a_height(lab):
    lab.press("New 3D")
    lab.wait("stage.panels[0].plot.lens.locate")
    lab.drag((-5, 0), (5, 0))
    lab.drag((5, 0))
    with lab.retraining():
        lab.page.get_by_role("slider", name="Height").fill("3")
    assert [shape["centre"][2] for shape in shapes(lab)] == [0, 3]
    assert arrived(lab)[0] >= 99


def test_one_finger_drags_and_two_pinch(lab):
    session = lab.page.context.new_cdp_session(lab.page)

    def touch(kind, *spots):
        points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(spots)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    with lab.retraining():
        touch("touchStart", lab.pixel(5, 5))
        touch("touchMove", lab.pixel(2, 6))
        touch("touchEnd")
    moved = shapes(lab)
    assert moved[0]["centre"] == pytest.approx([2, 6], abs=0.1)
    near, far = [lab.pixel(2, 6), lab.pixel(0, 6)], [lab.pixel(3, 6), lab.pixel(-1, 6)]
    touch("touchStart", *near)
    touch("touchMove", *far)
    touch("touchEnd")
    lab.wait("stage.camera.zoom > 1.5")
    assert shapes(lab) == moved
