import csv
import json
import re
from xml.etree import ElementTree

import imageio.v2 as imageio
import numpy as np
import pytest
from PIL import Image

import dfm_lab
from dfm_app.cli import main
from dfm_app.cue import opening_cue
from dfm_app.jobs import exporting, reports

ODD = ["<b>x</b>", "$a_$</script>"]


def blue_centre(picture):
    """Where the first condition's particles are in the first panel, as shares of the picture."""
    pixels = np.asarray(picture, int)[..., :3]
    rows, columns = np.nonzero(np.abs(pixels - (0x16, 0x83, 0xCC)).sum(-1) < 70)
    return np.array([columns.mean() / pixels.shape[1], rows.mean() / pixels.shape[0]])


def test_the_command_writes_every_kind_and_names_stay_text(tmp_path, paper, capsys):
    renamed = [own.model_copy(update={"name": name}) for own, name in zip(paper.conditions, ODD, strict=True)]
    scene = paper.changed(name="</title><i>", conditions=renamed).save(tmp_path / "odd.json")
    outs = [f"--out={tmp_path}/new/a{suffix.upper()}" for suffix in exporting.SUFFIXES]
    main(["export", str(scene), "--method", "dfm", "--steps", "100", "--t", "1", *outs])
    assert "100%" in capsys.readouterr().err
    folder = tmp_path / "new"
    assert (folder / "a.PDF").read_bytes().startswith(b"%PDF")
    texts = list(ElementTree.parse(folder / "a.SVG").getroot().itertext())
    assert {f"{ODD[0]} source", f"{ODD[1]} target", "t = 1.00"} <= set(texts)
    page = (folder / "a.HTML").read_text("utf-8")
    recording = json.loads(re.search(r'id="recording">(.*?)</script>', page)[1])
    assert [own["name"] for own in recording["drawing"]["conditions"]] == ODD and "<i>" not in page[:400]
    with imageio.get_reader(folder / "a.MP4", "ffmpeg") as film:
        assert film.get_meta_data()["duration"] == pytest.approx(5, abs=0.1)
        first, last = blue_centre(film.get_data(0)), blue_centre(film.get_data(149))
    assert first[0] > 0.6 > 0.4 > last[0] and first[1] < last[1]
    gif = Image.open(folder / "a.GIF")
    gif.seek(gif.n_frames - 1)
    for picture in (gif.convert("RGB"), Image.open(folder / "a.PNG")):
        assert blue_centre(picture) == pytest.approx(last, abs=0.06)


@pytest.mark.parametrize("name", ["paper-3d", "synthetic", "map-2"])
def test_every_layer_reaches_a_figure(name):
    scene, settings = dfm_lab.load_scene(name), dfm_lab.Settings(steps=20)
    (job,) = opening_cue(scene, methods=["fm-cond"], settings=settings).jobs()
    *_, report = reports.train(job.quietly())
    layers = {"paper-3d": [{"show": "both", "view": "plan"}], "synthetic": [{"field": True}]}
    pictures = set()
    for view in (views := [{}, *layers.get(name, [{"map": False}, {"paths": True}])]):
        cue = opening_cue(scene, methods=["fm-cond"], view=view)
        *_, made = exporting.export(exporting.export_job(cue, [report], "a.png", dark=False))
        pictures.add(made.content)
    assert len(pictures) == len(views)


def test_the_sweep_writes_the_librarys_scores(tmp_path, paper):
    grid = ["--sigma-space", "1", "3", "--sigma-time", "0.1"]
    main(["sweep", "paper-2d", *grid, "--steps", "40", "--out", str(tmp_path / "sweep.csv")])
    with (tmp_path / "sweep.csv").open(encoding="utf-8-sig") as file:
        near, far = csv.DictReader(file)
    scores = dfm_lab.train(paper, sigma_space=3, sigma_time=0.1, steps=40).metrics
    assert (float(far["arrived"]), float(far["path_length"])) == (scores.arrived, scores.path_length)
    assert (near["sigma_space"], near["sigma_time"], near["problem"]) == ("1.0", "0.1", "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "paper-2d", "--out", "a.avi"], "must end in one of"),
        (["export", "paper-2d", "--out", "a.png", "--t", "2"], "view.t"),
        (["export", "#v=1&scene=nowhere", "--out", "a.png"], "Cannot open this link"),
        (["sweep", "map-1"], "two or more"),
        (["sweep", "paper-2d", "--sigma-space", "1", "0"], "greater than 0"),
    ],
)
def test_bad_input_ends_in_one_line(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=f"^dfm-lab: .*{cause}"):
        main(arguments)
    assert not list(tmp_path.iterdir())
