import base64
import io
import os
from pathlib import Path

import driver
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from dfm_lab.images import checkpoints, demo

PATIENT = {"timeout": 60_000}


def open_tab(lab, fold=False):
    lab.page.get_by_role("tab", name="Faces").click()
    lab.wait("stage.model")
    lab.page.locator(".model").select_option("demo")
    lab.press("Face → cartoon")
    lab.wait("stage.model.name === 'demo' && stage.settled")
    if fold:
        lab.page.get_by_text("Train or import a model").click()
    return lab


@pytest.fixture
def newcomer(browser, url):
    """Opens the training fold in a browser tab of its own."""
    labs = []

    def visit(**context):
        labs.append(lab := driver.Lab(browser, f"{url}#v=1&tab=faces", ready="stage.model", **context))
        return open_tab(lab, fold=True)

    yield visit
    for lab in labs:
        lab.page.close()
        assert lab.errors == []


def shown(lab, canvas):
    png = base64.b64decode(lab.ask(f"{canvas}.toDataURL()").partition(",")[2])
    return np.array(Image.open(io.BytesIO(png)).convert("RGB").resize((64, 64), Image.LANCZOS), int)


def frame_of(lab, panel=0):
    lab.wait("stage.settled && stage.morphs.every((morph) => morph.paintedAt === stage.player.t)")
    red, _, blue = shown(lab, f"stage.morphs[{panel}].large")[:4].mean((0, 1))
    return "blue" if blue > red else "gold"


def test_the_tab_opens_translating_and_scrubs_reverses_and_saves(lab, tmp_path):
    open_tab(lab)
    assert lab.texts(".result b") == ["DFM", "FM-cond", "FM"]
    assert "only drawn faces" in lab.texts(".caption")[0]
    assert lab.page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert [frame_of(lab, 0), frame_of(lab, 1)] == ["blue", "gold"]
    assert Image.open(lab.download("Save PNG", tmp_path)).size == (1024, 256)
    assert Image.open(lab.download("Save GIF", tmp_path)).n_frames > 10
    lab.page.locator(".strip").first.click(position={"x": 3, "y": 20})
    assert frame_of(lab) == "gold" and lab.ask("stage.player.t") == 0
    lab.press("Sample 2")
    assert frame_of(lab) == "blue"
    lab.press("Cartoon → face")
    assert lab.ask("stage.player.t") == 0 and frame_of(lab) == "blue"
    assert np.abs(shown(lab, "stage.cropper.cut()") - demo.draw(True, 1, 0, 64)).mean() < 1


def test_a_phone_photo_is_turned_upright_cropped_and_never_stored(lab, tmp_path):
    open_tab(lab).addresses.clear()
    portrait, exif = demo.draw(False, 1, 77, 64), Image.Exif()
    exif[0x0112] = 6
    tall = Image.fromarray(np.pad(portrait, ((10, 10), (0, 0), (0, 0)))).resize((3072, 4032), Image.BICUBIC)
    tall.rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif)
    Image.new("LA", (40, 30)).save(tmp_path / "clear.png")
    (tmp_path / "<b>x.png").write_text("no picture")
    chooser = lab.page.locator(".booth [type=file]")
    chooser.set_input_files(tmp_path / "phone.jpg")
    lab.wait("stage.sample === null")
    assert frame_of(lab) == "gold" and np.abs(shown(lab, "stage.cropper.cut()") - portrait).mean() < 5
    lab.page.get_by_label("Zoom").fill("1")
    assert np.abs(shown(lab, "stage.cropper.cut()")[::2, ::2] - portrait[16:48, 16:48]).mean() < 12
    chooser.set_input_files(tmp_path / "<b>x.png")
    expect(lab.page.locator(".booth .problem")).to_contain_text("Cannot read <b>x.png")
    chooser.set_input_files(tmp_path / "clear.png")
    lab.wait("stage.cropper.image.width === 40 && stage.settled")
    assert shown(lab, "stage.cropper.cut()").min() == 255
    assert not any("upload" in address.lower() for address in lab.addresses if "/gradio_api/" in address)


def test_the_webcam_takes_a_picture_and_is_then_off(lab):
    open_tab(lab)
    lab.press("Webcam")
    lab.wait("stage.cropper.video && stage.sample === null")
    lab.ask("(window.track = stage.cropper.video.srcObject.getTracks()[0], 0)")
    lab.press("Take it")
    lab.wait("stage.settled && track.readyState === 'ended' && stage.cropper.image.width > 64")


def test_training_downloads_survives_a_closed_tab_stops_and_resumes(lab, newcomer, web_server, face_archive):
    web_server[1]["faces.zip"] = face_archive, None
    second, lab = lab, newcomer()
    expect(lab.page.get_by_text("non-commercial research only")).to_be_visible()
    lab.page.get_by_label("Steps").fill("100000")
    lab.press("Accept the terms, download and train")
    expect(lab.page.locator(".monitor .status")).to_contain_text("left", **PATIENT)
    lab.page.close()
    lab = open_tab(second, fold=True)
    status = lab.page.locator(".monitor .status")
    expect(lab.page.locator(".monitor img")).to_be_visible(**PATIENT)
    assert lab.texts(".monitor .losses span") == ["collision", "flow"]
    lab.page.get_by_role("tab", name="Blobs").click()
    with lab.retraining():
        lab.enter("σ2", 0.21)
    lab.page.get_by_role("tab", name="Faces").click()
    folder, steps = Path(os.environ["DFM_LAB_DATA"], "models", "face2bitmoji"), []
    for action in ("Resume “face2bitmoji”", None):
        lab.press("Stop")
        expect(status).to_have_text("Stopped.", **PATIENT)
        steps.append(checkpoints.newest_card(folder).step)
        if action:
            lab.press(action)
            expect(status).to_contain_text("DFM…", **PATIENT)
    assert 0 < steps[0] < steps[1]
    lab.page.locator(".model").select_option("face2bitmoji")
    lab.wait("stage.model.name === 'face2bitmoji' && stage.settled")
    assert lab.texts(".facts")[0].startswith(f"{steps[1]:,} steps of 100,000")


def test_a_model_is_imported_only_when_whole(lab):
    open_tab(lab, fold=True)
    files = sorted(checkpoints.DEMO_MODELS.glob("dfm[.-]*"), key=lambda path: path.suffix)
    for chosen, outcome in ((files[:1], "safetensors beside it"), (files, "Imported as “imported”")):
        with lab.page.expect_file_chooser() as chooser:
            lab.press("Import files")
        chooser.value.set_files(chosen)
        expect(lab.page.locator(".monitor .status")).to_contain_text(outcome)
    lab.wait("stage.model.name === 'imported' && stage.settled")
    assert lab.texts(".result b") == ["DFM"] and frame_of(lab) == "blue"


def test_a_visitor_from_another_machine_can_translate_but_not_train_or_name_paths(lab, newcomer):
    local, lab = lab, newcomer(extra_http_headers={"X-Real-IP": "192.0.2.7"})
    expect(lab.page.locator(".monitor .status")).to_contain_text("only at the machine")
    expect(lab.page.get_by_role("button", name="Import folder")).to_be_hidden()
    answer = lab.ask(f"stage.server.morph({{ model: {str(checkpoints.DEMO_MODELS)!r}, picture: '' }})")
    assert "no longer on this machine" in answer["error"]
    # The server decides, not the hidden buttons: here they are on show, and the visitor then moves away.
    lab = open_tab(local, fold=True)
    lab.page.get_by_label("Folder to import").fill(str(checkpoints.DEMO_MODELS))
    lab.page.get_by_label("Demo", exact=True).check()
    lab.page.set_extra_http_headers({"X-Real-IP": "192.0.2.7"})
    for button in ("Import folder", "Train"):
        with lab.page.expect_response("**/queue/join*"):
            lab.press(button)
        expect(lab.page.locator(".monitor .status")).to_contain_text("only at the machine")
    lab.page.set_extra_http_headers({})
    assert not list(Path(os.environ["DFM_LAB_DATA"]).glob("models/demo*"))
