import io

import pytest
from PIL import Image
from playwright.sync_api import expect
from terrain_files import hill, write_las


@pytest.fixture
def land(lab):
    lab.open_link("tab=terrain&terrain=synthetic&view={%22t%22:0.5}")
    lab.wait("stage.land")
    return lab


def share(lab, panel, cover):
    """The share of particles that are now in the open (0), behind the ground (1) or inside it (2)."""
    tracks = f"stage.panels[{panel}].plot.layers[0].tracks"
    covers = lab.ask(f"[0, 1].flatMap((q) => [...{tracks}.at(q, stage.player.t).covers])")
    return covers.count(cover) / len(covers)


def test_it_opens_solved_on_a_mountain_that_is_called_synthetic(land):
    expect(land.page.get_by_role("combobox", name="Terrain")).to_have_value("Synthetic mountain")
    assert "not a real place" in land.texts(".caption")[0] and "Heights ×" in land.texts(".exaggeration")[0]
    assert land.texts(".profiles p") == ["height above ground", "gap between swarms"] * 3
    assert land.page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    land.scrub(0.5)
    assert share(land, 0, 2) < 0.3 and share(land, 2, 2) > 0.9
    land.press("Front")
    land.wait("stage.panels[0].plot.layers[0].lens.eye[2] < 0.1")
    assert (
        land.ask("stage.land.cover(0, 3, stage.land.heightAt(0, 3), stage.panels[0].plot.lens.standpoint)")
        == 1
    )
    assert (
        land.ask("stage.land.cover(0, -4, stage.land.heightAt(0, -4), stage.panels[0].plot.lens.standpoint)")
        == 0
    )


def test_swarms_are_dragged_added_and_deleted_and_zones_are_avoided(land):
    land.drag(land.ask("stage.drawing.items[0].shape.centre"), (-4, 0.5))  # On the mountain, in 3D.
    assert land.ask("stage.drawing.items[0].shape.centre") == pytest.approx([-4, 0.5], abs=0.2)
    land.press("Add swarm")
    land.wait("!stage.panels[0].plot.lens.eye")
    land.drag((0, -4), (0, 4))
    assert land.texts(".chips span") == ["A", "B", "C"]
    land.drag((0, 4))
    land.press("Delete")
    assert land.texts(".chips span") == ["A", "B"]
    land.press("No-go zone")
    with land.retraining():
        land.drag((0, -1.5), (0, 1.5))
    dfm, _, straight = land.texts(".figures")
    assert "no-go 0." in dfm and "no-go 0." not in straight


def test_an_own_survey_is_opened_and_waypoints_come_back_in_its_coordinates(land, tmp_path):
    (tmp_path / "bad.laz").write_bytes(b"nothing")
    land.upload(tmp_path / "bad.laz")
    expect(land.page.locator(".caption:visible")).to_contain_text("not a LAS or LAZ file")
    write_las(tmp_path / "hill.laz", hill(100))
    with land.retraining():
        land.upload(tmp_path / "hill.laz")
    assert " m)" in land.texts(".figures")[0]
    first = land.download("Waypoints", tmp_path).read_text().splitlines()[1].split(",")
    assert [float(cell) for cell in first[4:6]] == pytest.approx([594_000, 5_189_000], abs=1500)


def test_the_film_plays_and_the_model_shows_with_no_outside_request(land, url):
    land.page.get_by_text("a film of the crossing").click()
    land.press("Render the film")
    land.page.wait_for_function("document.querySelector('video')?.currentTime > 0.2", timeout=120_000)
    for _ in range(30):
        shot = Image.open(io.BytesIO(land.page.locator(".more canvas").screenshot())).convert("RGB")
        if (colours := len(shot.getcolors(10**6))) > 1000:
            break
        land.page.wait_for_timeout(500)
    assert colours > 1000
    assert [address for address in land.addresses if not address.startswith((url, "data:", "blob:"))] == []
