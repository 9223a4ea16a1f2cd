import csv

import driver
import numpy as np
import pytest
from playwright.sync_api import expect

import dfm_lab

METHODS = "stage.panels.map((panel) => panel.method)"
INKED = """stage.panels.map(({ plot: { moving } }) =>
    moving.getContext('2d').getImageData(0, 0, moving.width, moving.height).data[3] > 0)"""


def at_lesson(lab, number):
    lab.wait(f"stage.options.lesson?.startsWith('{number}')")
    lab.settle()


def test_a_clicker_gives_the_class_across_tabs(lab):
    keys = lab.page.keyboard
    lab.press("Lessons")
    at_lesson(lab, 1)
    keys.press("p")
    assert not lab.texts(".tools") and lab.ask("stage.theme.large") > 1
    keys.press("ArrowRight")
    assert lab.ask("[stage.player.t, stage.player.playing]") == [pytest.approx(0.12), False]
    keys.press("PageDown")
    assert lab.ask("stage.player.playing")
    keys.press(" ")
    for key in ("PageDown", "PageDown", "ArrowDown", "ArrowDown"):
        keys.press(key)
    at_lesson(lab, 4)
    expect(lab.page.get_by_role("spinbutton", name="σ1")).to_have_value("2.8")
    assert lab.ask("stage.options.paths") and "σ₁" in lab.texts(".equation")[0]
    assert lab.page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    keys.press("PageDown")
    at_lesson(lab, 5)
    assert lab.ask("stage.setup.onTerrain")
    keys.press("PageUp")
    at_lesson(lab, 4)
    paper = lab.ask("stage.theme.paper")
    keys.press("d")
    lab.wait(f"stage.theme.paper !== '{paper}'")
    keys.press("d")
    keys.press("Escape")
    assert lab.texts(".tools")


def test_a_click_traces_a_point_and_a_paused_pointer_shows_what_is_taught(lab, runs):
    lab.drag((4, 6))
    lab.wait("stage.panels.every((panel) => panel.plot.trace)")
    start = lab.ask("stage.options.probe")
    ends = lab.ask("stage.panels.map((panel) => [...panel.trace.values.slice(-2)])")
    assert np.allclose(ends, [run.translate([start])[0] for run in runs.values()], atol=0.01)
    lab.page.mouse.move(*lab.pixel(0, 0))
    lab.wait("stage.panels[2].plot.spot")
    # Only the straight lines pass the centre, and only their panels are veiled for the arrows.
    assert lab.ask(INKED) == [False, True, True]
    lab.page.keyboard.press("Escape")
    lab.wait("stage.panels.every((panel) => !panel.trace)")


def test_replay_sweep_and_a_ghost(lab, tmp_path):
    lab.open_link("scene=paper-2d&steps=40&view={%22t%22:1}")
    final = lab.texts(".verdict")
    lab.page.get_by_role("button", name="Pin").first.click()
    lab.press("Replay")
    step = lab.page.get_by_role("slider", name="Training step")
    step.fill("0")
    assert lab.texts(".badge") == ["Interpolant"] * 3
    step.fill("4")
    assert lab.texts(".badge") == ["Step 20"] * 3 and lab.texts(".verdict") != final
    lab.press("Replay")
    assert lab.texts(".verdict") == final
    lab.press("Sweep")
    lab.wait("!stage.sweep.part('.csv').disabled", seconds=60)
    with lab.download("Save CSV", tmp_path).open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    with lab.retraining():
        lab.page.get_by_role("button", name="σ1 2.8, σ2 0.4:").click()
    assert len(rows) == 25 and (rows[18]["sigma_space"], rows[18]["sigma_time"]) == ("2.8", "0.4")
    assert f"length {float(rows[18]['path_length']):.1f}" in lab.texts(".figures")[0]
    assert "σ1 1.4, σ2 0.05" in lab.texts(".ghost")[0] and final[0] in lab.texts(".ghost")[0]


def test_the_link_and_the_offline_page_show_what_the_stage_shows(lab, browser, tmp_path):
    lab.press("Numbers")
    lab.page.locator(".numbers:visible tbody tr").first.get_by_role("textbox").first.fill("<b>x</b>")
    lab.page.keyboard.press("Enter")
    lab.page.get_by_role("combobox", name="Method").nth(2).select_option("fm")
    with lab.retraining():
        lab.enter("σ2", 0.2)
    lab.press("Field")
    lab.page.mouse.move(*lab.pixel(0, 0))
    lab.page.mouse.wheel(0, -100)
    lab.wait("stage.camera.zoom > 1")
    seen = f"[stage.look, {METHODS}, stage.panels.map((panel) => panel.shown.data)]"
    before = lab.ask(seen)
    lab.press("Share")
    link = lab.page.get_by_role("textbox", name="Link").input_value()
    page = lab.download("HTML", tmp_path)
    lab.press("Close")
    lab.page.wait_for_url(link)
    for address in (page.as_uri(), link):
        other = driver.Lab(browser, address)
        other.wait("stage.panels.every((panel) => panel.state === 'done')")
        assert other.ask(seen) == before and other.ask("stage.drawing.doc.conditions[0].name") == "<b>x</b>"
        if address != link:
            other.page.wait_for_selector(".backdrop .main-svg")
            other.scrub(1)
            assert all(asked.startswith((address, "data:", "blob:")) for asked in other.addresses)
        assert other.errors == []
        other.page.close()


def test_a_bad_link_says_so_and_a_large_scene_offers_its_file(lab, assets, tmp_path):
    lab.page.evaluate("location.hash = 'v=1&drawing=abc'")
    expect(lab.page.locator(".caption:visible")).to_contain_text("Cannot open this link")
    lab.open_link("scene=paper-2d&steps=20&view={%22t%22:1}")
    with lab.retraining():
        lab.upload(assets / "three-flocks-3d.npz")
    lab.press("Share")
    assert "too large for a link" in lab.texts(".about")[0]
    saved = lab.download("Save the scene's file", tmp_path)
    assert dfm_lab.load_scene(saved) == dfm_lab.load_scene(assets / "three-flocks-3d.npz")
    lab.press("Close")
