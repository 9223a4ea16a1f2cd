import json

import numpy as np
import pytest

from dfm_lab import Scene, load_scene
from dfm_lab.errors import SceneError
from dfm_lab.scenes.readers import PRESETS
from dfm_lab.scenes.tables import rows

CLEAN = "x,y,condition,domain\n1.5,-2,NA,source\n3,4.25,NA,target\n0,1,猫,source\n2,2,猫,target\n"
EXPECTED = Scene.from_points({"NA": ([[1.5, -2]], [[3, 4.25]]), "猫": ([[0, 1]], [[2, 2]])})


def load(tmp_path, content, name="scene.csv"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_scene(path)


@pytest.mark.parametrize("name", PRESETS)
def test_presets_survive_saving(tmp_path, name):
    scene = load_scene(name)
    assert scene.description and load_scene(scene.save(tmp_path / "copy.json")) == scene


def test_the_samples_load(assets):
    assert load_scene(assets / "two-moons.csv").names == ["upper", "lower"]
    assert load_scene(assets / "three-flocks-3d.npz").dim == 3


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1.5", '"1,5"').replace("4.25", '"4,25"'),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace("-", "−"),
        CLEAN.replace("4.25", "４．２５").replace("NA,target", "na\xa0,target"),
        CLEAN.replace("x,y", "X (mm),Y [mm]"),
        'My 12" points, x and y\n\n' + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("x,y,condition,domain", "X,Y,Condition,DOMAIN").replace("source", "Source"),
        CLEAN.replace("\n", ",\n").replace("domain,", "domain,z"),
        "\n".join(",".join([str(i), *line.split(",")[::-1]]) for i, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    scene = load(tmp_path, text)
    assert (scene.names, scene.fingerprint) == (EXPECTED.names, EXPECTED.fingerprint)


def test_every_digit_is_kept_wherever_the_odd_numbers_begin(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "CELLS_AT_ONCE", 40)
    points = np.random.default_rng(0).normal(size=(30, 2))
    lines = [f"{x!r},{y!r},a,{('source', 'target')[n % 2]}\n" for n, (x, y) in enumerate(points.tolist())]
    text = "x,y,condition,domain\n" + "".join(lines[:20]) + "".join(lines[20:]).replace("-", "−")
    assert (
        load(tmp_path, text).fingerprint == Scene.from_points({"a": (points[::2], points[1::2])}).fingerprint
    )
    with pytest.raises(SceneError, match="Line 32 has “one”"):
        load(tmp_path, text + "one,1,a,source\n")


def test_names_stay_text_and_lose_the_apostrophe_that_exports_guard_them_with(tmp_path):
    names = ["=1+1", "<b>x</b>", "-", "'tis", "007", "A", "a"]
    text = "".join(f"0,0,{name},source\n0,0,{name},target\n" for name in ["'=1+1", *names[1:]])
    assert load(tmp_path, f"x,y,condition,domain\n{text}").names == names


def test_points_that_group_thousands_before_a_decimal_comma(tmp_path):
    scene = load(tmp_path, "x;y;condition;domain\n594.500,25;1.200;a;source\n7,5;0;a;target\n")
    assert scene.sample("source", 1)[0].tolist() == [[594_500.25, 1200]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (CLEAN.replace("domain", "side"), "no column domain"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.replace("domain", "domain,x"), "“x” twice"),
        (CLEAN.replace("4.25", "NaN"), "Line 3 has “NaN” in column “y”"),
        ("Title\n\n" + CLEAN.replace("4.25", ""), "Line 5 has nothing in column “y”"),
        (CLEAN.replace("4.25", '"4,250"'), "Line 3 .* decimals or thousands"),
        (CLEAN.replace("4.25", "4,25"), "Line 3 has more cells"),
        (CLEAN.replace("4.25", "4,2,5,6"), "Line 3 has more"),
        (CLEAN.replace("NA,target", "NA,goal"), "Line 3 has the domain “goal”"),
        (CLEAN.replace("NA,target", "NA,source"), "“NA” has no target.*line 2"),
        (CLEAN.replace("4.25", '"4.25'), "Line 3 has a quote that is not closed"),
        (CLEAN.replace("1.5", "1,5,6,7"), "Line 2 has more"),
        (CLEAN.replace(",", ";").replace("4.25", "4,25"), "Line 3 .* decimals or thousands"),
        ("x,y,z,condition,domain\n1,2,3,a,source\n1,2,,a,target\n", "Line 3 has no number in column “z”"),
        (CLEAN.encode("shift_jis"), "UTF-8"),
    ],
)
def test_a_bad_table_names_the_place(tmp_path, content, cause):
    with pytest.raises(SceneError, match=f"scene.csv.*{cause}"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:50], "not valid JSON"),
        (lambda text: "[]", "dfm-lab-scene"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version is 2"),
        (
            lambda text: text.replace("[1.0, 1.0]", "[1.0, 0]"),
            r"conditions\[0\].source\[0\].*spread.*greater than 0",
        ),
        (lambda text: text.replace("[5.0, 5.0]", "[NaN, 5.0]"), "centre"),
        (lambda text: text.replace("angle", "angel"), "angel"),
    ],
)
def test_bad_json_names_the_place(tmp_path, paper, change, cause):
    with pytest.raises(SceneError, match=cause):
        load(tmp_path, change(json.dumps(paper.to_document())), "scene.json")


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"points": np.ones((2, 2))}, "red_source.*holds points"),
        ({"a_source": np.ones((2, 2))}, "“a” has no target"),
        ({"a_source": np.array([{}])}, "numeric arrays"),
    ],
)
def test_a_bad_npz_names_its_cause_and_is_never_unpickled(tmp_path, arrays, cause):
    np.savez(tmp_path / "scene.npz", **arrays)
    with pytest.raises(SceneError, match=cause):
        load_scene(tmp_path / "scene.npz")


def test_other_files(tmp_path, assets):
    with pytest.raises(SceneError, match="cut short or not an NPZ"):
        load(tmp_path, (assets / "three-flocks-3d.npz").read_bytes()[:999], "cut.npz")
    with pytest.raises(SceneError, match=r"end in one of \.json"):
        load(tmp_path, "", "scene.xlsx")
    with pytest.raises(SceneError, match="presets are paper-2d"):
        load_scene("paper2d")
