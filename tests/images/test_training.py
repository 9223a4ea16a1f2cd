import os
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
import torch

from dfm_lab import LabError, load_translator, prepare_images, train_images
from dfm_lab.flow.interpolants import interpolate, position
from dfm_lab.images import checkpoints, codecs, hardware, sitting, trainer
from dfm_lab.images.bends import new_bend
from dfm_lab.images.settings import IMAGE_METHODS, ImageSettings
from dfm_lab.images.sizes import SIZES, Size
from dfm_lab.images.training import ImageTraining


def state(folder, method="dfm"):
    return checkpoints.load(checkpoints.resume_file(folder, method))[1]["tensors"]


@pytest.fixture
def vae(monkeypatch):
    """Stable Diffusion's layout, narrow and untrained. It counts the pictures that it encodes."""
    from diffusers import AutoencoderKL

    blocks = {"down_block_types": ["DownEncoderBlock2D"] * 4, "up_block_types": ["UpDecoderBlock2D"] * 4}
    model = AutoencoderKL(block_out_channels=[8] * 4, norm_num_groups=2, **blocks)
    model.seen = []
    model.encoder.register_forward_hook(lambda _, given, out: model.seen.append(len(out)))
    monkeypatch.setattr(codecs, "load_vae", lambda: model)
    return model


def test_every_method_trains_and_global_state_is_left_alone(data, tmp_path, tiny):
    torch.set_num_threads(2)
    before = torch.get_rng_state(), torch.get_num_threads()
    cards = train_images(data, tmp_path / "out", IMAGE_METHODS)
    results = {
        name: load_translator(tmp_path / "out", name).translate(data / "trainA/0000.jpg") for name in cards
    }
    assert torch.equal(before[0], torch.get_rng_state()) and before[1] == torch.get_num_threads()
    assert list(cards) == list(IMAGE_METHODS) and len({card.size for card in cards.values()}) == 1
    assert [card.bend > 0 for card in cards.values()] == [True, False, False, False, False]
    assert {(result.shape, result.dtype.name) for result in results.values()} == {((16, 16, 3), "uint8")}


def test_a_trained_flow_keeps_the_condition_in_both_directions(data, tmp_path, tiny, monkeypatch):
    size = SIZES["laptop", "pixels"]
    shallow = size.field.model_copy(update={"widths": (16,), "blocks": (0,), "attention": ()})
    monkeypatch.setitem(SIZES, ("laptop", "pixels"), size.model_copy(update={"field": shallow}))
    train_images(data, tmp_path / "out", "dfm", steps=150, learning_rate=0.01)
    translator = load_translator(tmp_path / "out")
    for number, reverse in ((0, False), (1, False), (0, True), (1, True)):
        start, end = ("trainB", "trainA") if reverse else ("trainA", "trainB")
        colour = translator.translate(data / start / f"000{number}.jpg", reverse).mean((0, 1))
        wanted = np.array([120, 0, 0] if number else [0, 0, 120]) + 120 * (end == "trainB")
        assert np.abs(colour - wanted).max() < 35


@pytest.mark.parametrize("size", ["paper", "gpu"])
def test_latents_are_encoded_once_and_translated_through_the_vae(data, tmp_path, tiny, vae, size):
    prepared = prepare_images(data, size=size, codec="latents")
    assert sum(vae.seen) == 20 and prepared.sources[0].shape == (5, 4 * 4 * 4)
    card = train_images(data, tmp_path / "out", "dfm", size=size, codec="latents")["dfm"]
    assert sum(vae.seen) == 20 + 2 and card.bend > 0
    assert load_translator(tmp_path / "out").morph(data / "trainA/0000.jpg", 2).shape == (3, 32, 32, 3)


def test_the_gpu_size_takes_latents_only_for_large_pictures(picture_set, data, tmp_path, tiny, vae):
    assert prepare_images(data, size="gpu").sources[0].dtype == np.uint8
    assert (
        prepare_images(picture_set(tmp_path / "large", side=256), size="gpu").sources[0].dtype == np.float16
    )


@pytest.mark.parametrize("size", ["paper", "laptop"])
def test_a_bends_rate_is_its_derivative(tiny, size):
    size = SIZES[size, "pixels"]
    with torch.random.fork_rng():
        torch.manual_seed(0)
        bend = new_bend(size, 2).eval().requires_grad_(False)
        for weight in bend.parameters():
            weight.add_(0.05 * torch.randn_like(weight))
        x, y, t = *torch.randn(2, 2, 3, size.dim), torch.rand(2, 3, 1)
    before, after = (position(x, y, t + h, bend(x, y, t + h)) for h in (-1e-3, 1e-3))
    velocity = interpolate(bend, x, y, t).velocity
    assert (velocity - (after - before) / 2e-3).norm() < 0.02 * (velocity - (y - x)).norm()


@pytest.mark.parametrize("size", ["laptop", "paper"])
def test_a_stopped_run_goes_on_to_exactly_the_same_end(data, tmp_path, tiny, monkeypatch, size):
    def stop(progress):
        if progress.method and progress.share >= 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(sitting, "REPORT_EVERY", 0)
    settings = {"methods": ["dfm", "fm"], "size": size, "codec": "pixels", "steps": 4}
    train_images(data, tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        train_images(data, tmp_path / "parts", report=stop, **settings)
    assert {name: card.step for name, card in checkpoints.cards_in(tmp_path / "parts").items()} == {"dfm": 2}
    assert [card.step for card in train_images(None, tmp_path / "parts").values()] == [4, 4]
    np.testing.assert_equal(state(tmp_path / "parts"), state(tmp_path / "whole"))


def test_a_folder_is_never_trained_over_with_something_else(data, tmp_path, tiny):
    out = tmp_path / "out"
    train_images(data, out, "fm")
    before = state(out, "fm")
    for request, message in [
        ({"data": data, "seed": 1}, "seed = 0, not 1"),
        ({"data": "demo"}, "other pictures"),
        ({"data": data, "methods": ["mfm-ot"]}, "no method 'mfm-ot'"),
        ({"data": data, "steps": 0}, "steps"),
    ]:
        with pytest.raises(LabError, match=message):
            train_images(out=out, **request)
    with trainer._locked(out), pytest.raises(LabError, match="Another training"):
        train_images(data, out, "dfm")
    np.testing.assert_equal(state(out, "fm"), before)
    assert train_images(data.rename(tmp_path / "moved"), out, steps=6)["fm"].step == 6


def test_only_the_gpu_size_is_compiled_also_when_it_comes_from_a_checkpoint():
    stored = [Size(**size.model_dump()).chosen(ImageSettings(data="demo")) for size in SIZES.values()]
    assert [size.compiled for size in stored] == [name == "gpu" for name, _ in SIZES]


def test_running_out_of_memory_gives_advice(data, tmp_path, tiny, monkeypatch):
    monkeypatch.setattr(ImageTraining, "step", lambda self: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(LabError, match=r"out of memory.*--batch"):
        train_images(data, tmp_path / "out")


SAVING_AT_ONCE = """
from dfm_app.cli import main
from dfm_lab.images import sitting
sitting.FIRST_SAVE = 0
main()
"""


def test_a_killed_run_goes_on_from_its_checkpoint(data, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    out, options = tmp_path / "out", ["--size", "demo", "--method", "dfm", "--steps", "99999"]
    command = [sys.executable, "-c", SAVING_AT_ONCE, "faces", "train", data, "--out", out, *options]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not checkpoints.model_file(out, "dfm").exists():
            time.sleep(0.05)
        process.kill()
    step = checkpoints.newest_card(out).step
    assert train_images(None, out, steps=step + 2)["dfm"].finished
    _, content = checkpoints.load(checkpoints.resume_file(out, "dfm"))
    assert len(content["losses"]["flow"]) == content["tensors"]["field/counts/0"] == step + 2


def train_with_checksums(data, out):
    """After each step, writes down the batch, the loss and a sum over the whole state."""
    step = ImageTraining.step

    def spy(self):
        step(self)
        total = sum(tensor.double().abs().sum().item() for tensor in self.state().values())
        with Path(f"{out}-{self.crew.rank}").open("a", encoding="utf-8") as file:
            print(self.batch, self.unread[-1][1].item(), total, file=file)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ImageTraining, "step", spy)
        train_images(data, out, "dfm", size="demo", steps=4, batch=16)


def test_two_processes_see_different_pictures_and_keep_one_model(data, tmp_path, monkeypatch):
    """This process leads and this file, run as a script, follows. The environment is torchrun's."""
    from driver import free_port  # The script has no use for it, nor its folder on its path.

    out = tmp_path / "out"
    train_images(data, out, "dfm", size="demo", steps=1, batch=16)
    launch = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port(), "WORLD_SIZE": 2, "OMP_NUM_THREADS": 1}
    for name, value in launch.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("RANK", "0")
    monkeypatch.setattr(hardware, "PATIENCE", timedelta(minutes=2))
    with subprocess.Popen([sys.executable, __file__, data, out], env=os.environ | {"RANK": "1"}) as follower:
        try:
            train_with_checksums(data, out)
            assert follower.wait(60) == 0
        finally:
            follower.kill()
    first, second = (np.loadtxt(f"{out}-{rank}") for rank in (0, 1))
    assert first[:, 0].tolist() == [4, 4, 4]
    assert (first[:, 1] != second[:, 1]).all() and (first[:, 2] == second[:, 2]).all()
    assert checkpoints.cards_in(out)["dfm"].step == 4


if __name__ == "__main__":
    train_with_checksums(*sys.argv[1:])
