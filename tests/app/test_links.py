import base64
import zlib
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from delivery import random_scene
from hypothesis import given
from hypothesis import strategies as st

import dfm_lab
from dfm_app.cue import opening_cue
from dfm_app.lessons import read_lesson
from dfm_app.links import from_link, holds_scene, to_link

STORED = Path(__file__).parents[1] / "stored"


@given(st.integers(0, 10**6), st.text(min_size=1, max_size=8), st.floats(0.01, 50), st.integers(0, 2**53))
def test_a_link_holds_the_scene_and_the_settings_exactly(number, name, sigma, seed):
    scene = random_scene(np.random.default_rng(number), 2).changed(name=name)
    settings = dfm_lab.Settings(sigma_space=sigma, seed=seed, steps=7, schedule="interleaved")
    cue = opening_cue(scene, methods=["fm", "dfm", "dfm"], settings=settings)
    assert from_link(f"http://lab/#{to_link(cue)}") == cue


def test_a_preset_and_a_terrain_go_by_name(paper, crossing):
    assert to_link(opening_cue(paper, "paper-2d")).startswith("v=1&tab=blobs&scene=paper-2d&")
    assert from_link(to_link(opening_cue(paper.changed(true_map=None), "paper-2d"))).scene.true_map is None
    zoned = crossing.changed(no_go=[{"points": [[0, -1], [0, 1]], "spread": 0.2}])
    assert from_link(to_link(opening_cue(zoned, "synthetic"))).scene == zoned


def test_a_large_scene_or_an_own_terrain_points_to_its_file(assets, crossing):
    for scene in (dfm_lab.load_scene(assets / "three-flocks-3d.npz"), crossing):
        link = to_link(opening_cue(scene))
        assert not holds_scene(link) and len(link) < 200
        with pytest.raises(dfm_lab.LabError, match="scene's file"):
            from_link(link)


BOMB = base64.urlsafe_b64encode(zlib.compress(b"[" + b" " * 10**7 + b"]")).decode()


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("v=2&scene=paper-2d", "newer DFM Lab"),
        (f"v=1&scene={quote(str(STORED))}/x.json", "does not have"),
        ("v=1&scene=paper-2d&device=cuda", "no such setting"),
        ("v=1&scene=paper-2d&sigma_time=-1", "greater than 0"),
        ("v=1&scene=paper-2d&methods=dfm,fm,mfm-ot", "needs a scene on a terrain"),
        ("v=1&scene=paper-2d&view=%7B%22t", "cut short"),
        ("v=1&scene=paper-2d&view=[]", "view"),
        pytest.param(f"v=1&drawing={BOMB}", "damaged", id="bomb"),
    ],
)
def test_a_bad_link_gets_its_cause(link, cause):
    with pytest.raises(dfm_lab.LabError, match=f"Cannot open this link.*{cause}"):
        from_link(link)


def test_a_link_cut_short_in_its_drawing_is_called_damaged(paper):
    link = to_link(opening_cue(paper))
    for length in range(link.index("drawing=") + 9, link.index("&methods") - 10, 7):
        with pytest.raises(dfm_lab.LabError, match="cut short"):
            from_link(link[:length])


def test_links_and_lessons_of_version_1_still_open():
    preset, drawn, terrain = map(from_link, (STORED / "links-v1.txt").read_text("utf-8").split())
    assert (preset.scene.name, preset.view.spot, preset.view.t) == ("The paper's 2D scene", (0, 0), 0.5)
    assert drawn.scene.conditions[0].target[1].centre == (6, -4.5) and drawn.view.camera.zoom == 1
    assert terrain.scene.terrain and terrain.panels()[1].method == "mfm-cond-ot"
    lesson = read_lesson(STORED / "lesson-v1.toml")
    assert lesson.cue.settings.sigma_space == 2.8 and lesson.cue.view.paths and "σ1" in lesson.card["text"]
