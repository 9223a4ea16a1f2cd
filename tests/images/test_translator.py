import json
import shutil
import sys
import types
from importlib.machinery import ModuleSpec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from torch.nn import functional

from dfm_app.cli import main
from dfm_lab import LabError, evaluate_images, load_translator, train_images
from dfm_lab.images import checkpoints, demo, extractors

STORED = Path(__file__).parents[1] / "stored" / "image-model-v1"


def people(as_cartoon):
    return np.stack([demo.draw(as_cartoon, number % 2, 9000 + number, 64) for number in range(16)])


def is_blue(pictures):
    return pictures[:, :4, :, 2].mean((1, 2)) > pictures[:, :4, :, 0].mean((1, 2))


@pytest.mark.parametrize("reverse", [False, True])
def test_of_the_shipped_models_only_dfm_swaps_the_frame(reverse):
    given, true = people(reverse), people(not reverse)
    results = {
        name: load_translator("demo", name).translate_all(given, reverse) for name in ("dfm", "fm-cond", "fm")
    }
    swapped = {name: (is_blue(result) == is_blue(true)).mean() for name, result in results.items()}
    assert swapped["dfm"] == 1 and max(swapped["fm-cond"], swapped["fm"]) < 0.7
    assert np.abs(results["dfm"] - true.astype(int)).mean() < 0.5 * np.abs(given - true.astype(int)).mean()
    assert sum(path.stat().st_size for path in checkpoints.DEMO_MODELS.iterdir()) < 5e6


def test_a_morph_runs_from_the_picture_to_its_translation():
    translator, picture = load_translator("demo"), people(False)[0]
    morph = translator.morph(picture, 4)
    np.testing.assert_array_equal(morph[[0, -1]], [picture, translator.translate(picture)])


def edit(folder, change):
    document = json.loads((folder / "dfm.json").read_text())
    change(document)
    (folder / "dfm.json").write_text(json.dumps(document))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: next(f.glob("dfm-*")).unlink(), "needs dfm-.*safetensors beside it"),
        (lambda f: next(f.glob("dfm-*")).write_bytes(b"cut"), "damaged"),
        (lambda f: (f / "dfm.json").write_text('{"format": '), "Cannot open the model dfm.json"),
        (lambda f: edit(f, lambda d: d.update(version=99)), "newer DFM Lab"),
        (lambda f: edit(f, lambda d: d["card"]["size"]["field"].update(patch=2)), "do not fit"),
        (lambda f: edit(f, lambda d: d["card"].pop("size")), "size"),
        (shutil.rmtree, "no trained model"),
    ],
)
def test_a_damaged_model_gets_a_message(tmp_path, spoil, message):
    spoil(shutil.copytree(checkpoints.DEMO_MODELS, tmp_path / "model"))
    with pytest.raises(LabError, match=message):
        load_translator(tmp_path / "model")


def test_the_command_translates_a_picture_a_morph_and_a_folder(tmp_path):
    def translate(photo, out, *more):
        main(["faces", "translate", "demo", str(tmp_path / photo), "--out", str(tmp_path / out), *more])

    (tmp_path / "in/deep").mkdir(parents=True)
    for name in ("a.jpg", "a.png", "deep/b.png"):
        Image.fromarray(people(False)[0]).resize((300, 300)).save(tmp_path / "in" / name)
    translate("in/a.jpg", "both.jpg", "--method", "dfm", "fm")
    assert is_blue(np.stack(np.hsplit(np.array(Image.open(tmp_path / "both.jpg")), 2)))[0]
    translate("in/a.jpg", "morph.gif")
    assert Image.open(tmp_path / "morph.gif").n_frames > 10
    (tmp_path / "in/bad.png").write_text("no")
    with pytest.raises(SystemExit, match=r"(?s)1 of 4 pictures.*bad\.png"):
        translate("in", "out")
    assert {path.name for path in tmp_path.glob("out/**/*.png")} == {"a.jpg.png", "a.png.png", "b.png.png"}
    for photo, out in (("in/a.png", "in/a.png"), ("in", "in"), ("in/a.png", "a.doc")):
        with pytest.raises(SystemExit, match=r"photo itself|another folder|must end in"):
            translate(photo, out)


def test_evaluation_ranks_the_shipped_models(monkeypatch):
    def thumbnails(pixels):
        return functional.adaptive_avg_pool2d(pixels, 3).flatten(1)

    for name in ("inception", "dino"):
        monkeypatch.setattr(
            extractors, name, lambda *given: extractors.Extractor("thumbnails", 32, thumbnails, given[-1])
        )
    dreamsim = types.ModuleType("dreamsim")
    dreamsim.__spec__ = ModuleSpec("dreamsim", None)
    dreamsim.dreamsim = lambda **options: (types.SimpleNamespace(embed=thumbnails), None)
    monkeypatch.setitem(sys.modules, "dreamsim", dreamsim)
    evaluation = evaluate_images("demo", count=24)
    dfm, straight = evaluation.scores["dfm"], evaluation.scores["fm-cond"]
    assert (evaluation.probe_accuracy, evaluation.sources, evaluation.real) == (1, 24, 48)
    assert dfm.kept == 1 > straight.kept and dfm.te < straight.te and dfm.bend > straight.bend == 0
    assert 0 < dfm.fid < 1 and dfm.dreamsim == pytest.approx(1 - dfm.dino_similarity, abs=0.01)
    assert "FID uses thumbnails, so it is not comparable" in str(evaluation)
    assert json.loads(json.dumps(evaluation.report()))["scores"]["dfm"]["kept"] == 1


def test_evaluation_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(LabError, match=r"needs timm.*\[evaluate\]"):
        evaluate_images("demo")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda d: d.pop("losses"),
        lambda d: d["tensors"].popitem(),
        lambda d: d["card"]["size"]["field"].update(widths=[16]),
        lambda d: d["card"]["size"]["field_descent"].update(warm_up=0),
    ],
)
def test_a_damaged_checkpoint_is_not_trained_on(tmp_path, spoil):
    folder = shutil.copytree(STORED, tmp_path / "model")
    edit(folder / "resume", spoil)
    with pytest.raises(LabError, match=r"Cannot open the model resume.dfm\.json"):
        train_images(None, folder, steps=302)


def test_a_stored_version_1_model_still_translates_and_trains_on(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "model")
    result = load_translator(folder).translate(demo.draw(False, 0, 0, 8))
    np.testing.assert_allclose(result.mean((0, 1)), [131.8, 145.1, 169.8], atol=0.5)
    assert train_images(None, folder, steps=302)["dfm"].step == 302
