import csv

import numpy as np
import pytest
from playwright.sync_api import expect

import dfm_lab


@pytest.mark.parametrize("name", ["two-moons.csv", "three-flocks-3d.npz", "split-and-merge.json"])
def test_a_file_is_solved_and_saved_unchanged(lab, assets, tmp_path, name):
    with lab.retraining():
        lab.upload(assets / name)
    assert float(lab.texts(".verdict")[0].split()[0]) >= 99
    assert dfm_lab.load_scene(lab.download("Save scene", tmp_path)) == dfm_lab.load_scene(assets / name)


def test_map_coordinates_and_odd_names_through_edit_save_and_undo(lab, tmp_path):
    rng, origin = np.random.default_rng(0), np.array([594_000, 5_189_000])
    ends = {
        "<b>x</b>_source": (0, 0),
        "<b>x</b>_target": (999, 999),
        "=1+1_source": (0, 999),
        "=1+1_target": (999, 0),
    }
    arrays = {name: rng.normal(origin + end, 60, (3000, 2)) for name, end in ends.items()}
    np.savez(tmp_path / "map.npz", **arrays)
    with lab.retraining():
        lab.upload(tmp_path / "map.npz")
    sigma = lab.page.get_by_role("spinbutton", name="σ1")
    expect(sigma).to_have_value("140")
    assert lab.texts(".chips span") == ["<b>x</b>", "=1+1"]
    with lab.retraining():
        lab.drag(origin, origin + np.array([200, 0]))
    saved = dfm_lab.load_scene(lab.download("Save scene", tmp_path))
    assert np.allclose(saved.conditions[0].source[0].points - arrays["<b>x</b>_source"], [200, 0], atol=5)
    with lab.download("Save paths", tmp_path).open(encoding="utf-8-sig") as file:
        rows = {(row["method"], row["condition"]) for row in csv.DictReader(file)}
    assert rows == {(m, c) for m in ("dfm", "fm-cond", "fm-cond-ot") for c in ("<b>x</b>", "'=1+1")}
    lab.press("Undo")
    with lab.retraining():
        lab.press("Undo")
    expect(sigma).to_have_value("1.4")


def test_a_bad_file_changes_nothing(lab, tmp_path):
    before = lab.ask("stage.drawing.doc"), lab.texts(".figures")
    (tmp_path / "bad.csv").write_text("x,y,condition,domain\n1,<i>NaN</i>,a,source\n")
    np.savez(tmp_path / "deep.npz", source=np.ones((3, 5)), target=np.ones((3, 5)))
    for name, cause in (("bad.csv", "Line 2 has “<i>NaN</i>”"), ("deep.npz", "is 5D")):
        lab.upload(tmp_path / name)
        expect(lab.page.locator(".caption:visible")).to_contain_text(cause)
    assert (lab.ask("stage.drawing.doc"), lab.texts(".figures")) == before
