"""Steps a second, memory and latency of the `paper` size beside the `gpu` size, on one device.

    python benchmarks/faces_gpu.py [--seconds 10]

Speed does not depend on what the weights or the pictures are, so both are random, and nothing is downloaded.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
from diffusers import AutoencoderKL

from dfm_lab.flow.methods import METHODS
from dfm_lab.images.codecs import Latents, codec_for
from dfm_lab.images.hardware import Crew, best_device, describe
from dfm_lab.images.prepared import Prepared
from dfm_lab.images.sizes import SIZES, Size
from dfm_lab.images.training import ImageTraining
from dfm_lab.images.translator import Translator
from dfm_lab.scores import text_table

ROWS = (("paper", "latents"), ("gpu", "latents"))


def random_vae() -> AutoencoderKL:
    """The architecture of Stable Diffusion's."""
    return AutoencoderKL(
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        block_out_channels=(128, 256, 512, 512),
        layers_per_block=2,
    )


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / repeats


def measure(size: Size, method: str, seconds: float) -> dict[str, str]:
    device, rng = best_device(), np.random.default_rng(0)
    codec = codec_for(size, device)
    assert isinstance(codec, Latents)
    clouds = [rng.normal(size=(2500, size.dim)).astype(np.float16) for _ in range(4)]
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    training = ImageTraining(METHODS[method], Prepared(clouds[:2], clouds[2:], []), codec, 0, Crew())
    start_up = 5 * timed(training.step, 5)
    step = timed(training.step, round(seconds / timed(training.step, 5)))
    memory = torch.cuda.max_memory_reserved() / 1e9
    training.read_losses()  # It raises if the timed steps diverged.
    codec.vae = random_vae().requires_grad_(False).eval().to(device)
    translator = Translator(training.average, codec)
    picture = rng.integers(256, size=(size.side, size.side, 3), dtype=np.uint8)
    latency = statistics.median([timed(lambda: translator.translate(picture)) for _ in range(6)][1:])
    return {
        "size": size.name,
        "method": method,
        "first 5 steps, s": f"{start_up:.1f}",
        "steps/s": f"{1 / step:.1f}",
        "pictures/s": f"{size.field_descent.batch / step:,.0f}",
        "GB": f"{memory:.1f}",
        "whole run, min": f"{(start_up + step * size.field_descent.steps) / 60:.0f}",
        "s/translation": f"{latency:.3f}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="how long to time each row's steps")
    seconds = parser.parse_args().seconds
    if not torch.cuda.is_available():
        raise SystemExit("This benchmark needs a CUDA device.")
    print(f"{describe(best_device())}, torch {torch.__version__}", flush=True)
    print(text_table([measure(SIZES[row], method, seconds) for row in ROWS for method in ("dfm", "fm-cond")]))
