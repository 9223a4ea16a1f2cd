import io

import numpy as np
import pytest
from PIL import Image


def pixels(lab):
    shot = lab.page.locator(".plot:visible").first.screenshot()
    return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)


def centre_of(lab, mask):
    box = lab.page.locator(".plot:visible").first.bounding_box()
    rows, columns = np.nonzero(mask)
    return round(box["x"]) + columns.mean() + 0.5, round(box["y"]) + rows.mean() + 0.5


def test_scrubbing_moves_the_particles_with_no_round_trip(lab):
    lab.page.wait_for_selector(".backdrop .main-svg")
    hidden = lab.page.add_style_tag(content=".still { visibility: hidden }")
    asked = len(lab.addresses)
    for t, place in ((0, (5, 5)), (1, (-5, -5))):
        lab.scrub(t)
        blue = np.abs(pixels(lab) - (0x16, 0x83, 0xCC)).sum(-1) < 90
        assert centre_of(lab, blue) == pytest.approx(lab.pixel(*place), abs=12)
    lab.press("Play")
    lab.wait("stage.player.t > 0 && stage.player.t < 0.5")
    hidden.evaluate("(style) => style.remove()")
    assert len(lab.addresses) == asked


def test_every_layer_changes_the_picture(lab):
    lab.page.wait_for_selector(".backdrop .main-svg")
    lab.scrub(0.5)
    seen = [pixels(lab)]
    for name in ("Interpolant", "Both", "Trails", "Paths by time", "Field"):
        lab.press(name)
        lab.wait("!stage.panels[0].plot.outdated")
        seen.append(pixels(lab))
        assert (seen[-1] != seen[-2]).any(-1).sum() > 500, name


@pytest.mark.parametrize(("scene", "point"), [("2D", (3, -1)), ("3D scene", (4, -3, 2))])
def test_the_canvas_and_plotly_agree_after_the_camera_moves(lab, scene, point):
    if scene == "3D scene":
        with lab.retraining():
            lab.choose_scene(scene)
    before, asked = lab.pixel(*point), lab.ask("stage.revision")
    lab.page.mouse.move(660, 240)  # In the second panel: the camera is shared.
    lab.page.mouse.down()
    lab.page.mouse.move(700, 260)
    lab.page.mouse.up()
    lab.page.mouse.wheel(0, -100)
    lab.wait(
        "stage.camera.zoom > 1 && !stage.panels[0].plot.unfocused && !stage.panels[0].plot.backdrop.wanted"
    )
    assert lab.pixel(*point) != before and lab.ask("stage.revision") == asked
    kind = "scatter3d" if scene == "3D scene" else "scatter"
    mark = {
        "type": kind,
        "marker": {"color": "#00ff00", "size": 9},
        **{a: [v] for a, v in zip("xyz", point, strict=False)},
    }
    lab.ask(f"Plotly.addTraces(stage.panels[0].plot.backdrop.element, {mark}).then(() => 1)")
    hidden = lab.page.add_style_tag(content=".plot > canvas { visibility: hidden }")
    lab.page.wait_for_timeout(700)  # Plotly's 3D camera eases into place after its promise is kept.
    green = np.abs(pixels(lab) - (0, 255, 0)).sum(-1) < 120
    hidden.evaluate("(style) => style.remove()")
    assert centre_of(lab, green) == pytest.approx(lab.pixel(*point), abs=2)
