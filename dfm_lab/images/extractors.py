"""The pretrained networks that judge pictures. They come with the `evaluate` extra."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dfm_lab.cache import cache_folder
from dfm_lab.errors import ImageError

INCEPTIONS = {
    "timm": "timm/inception_v3.tv_in1k",
    "standard": "the standard FID weights, from torch-fidelity",
}
DINO = "facebook/dinov2-small"
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@dataclass(frozen=True, eq=False)
class Extractor:
    """`network` takes (n, 3, side, side) in [0, 1], and gives (n, features)."""

    name: str
    side: int
    network: Callable[[Tensor], Tensor]
    device: torch.device

    @torch.no_grad()
    def __call__(self, pictures: np.ndarray) -> Tensor:
        pixels = torch.from_numpy(pictures).to(self.device).permute(0, 3, 1, 2) / 255
        return self.network(functional.interpolate(pixels, self.side, mode="bilinear", antialias=True)).cpu()


@contextmanager
def needs_extra(what: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImageError(
            f"{what} needs {error.name or 'a library'}. "
            'In the folder of the lab, run: pip install -c constraints.txt ".[evaluate]"'
        ) from None
    except RuntimeError as error:
        if "torchvision" not in str(error):
            raise
        raise ImageError(
            f"{what} needs the build of torchvision that goes with torch {torch.__version__}."
        ) from None
    except OSError as error:
        raise ImageError(f"Cannot get the weights of {what}: {str(error).splitlines()[0]}") from None


def _standardised(pixels: Tensor, mean: tuple[float, ...], spread: tuple[float, ...]) -> Tensor:
    return (pixels - pixels.new_tensor(mean)[:, None, None]) / pixels.new_tensor(spread)[:, None, None]


def inception(weights: str, device: torch.device) -> Extractor:
    with needs_extra("Inception"):
        if weights == "standard":
            from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3

            standard = FeatureExtractorInceptionV3("inception-v3-compat", ["2048"]).to(device).eval()
            return Extractor(
                INCEPTIONS[weights], 299, lambda p: standard((255 * p).round().byte())[0], device
            )
        import timm

        model = timm.create_model(f"hf-hub:{INCEPTIONS[weights]}", pretrained=True, num_classes=0)
    model.to(device).eval()
    mean, spread = model.pretrained_cfg["mean"], model.pretrained_cfg["std"]
    return Extractor(INCEPTIONS[weights], 299, lambda p: model(_standardised(p, mean, spread)), device)


def dino(device: torch.device) -> Extractor:
    with needs_extra("DINOv2"):
        from transformers import Dinov2Model

        model = Dinov2Model.from_pretrained(DINO, use_safetensors=True).to(device).eval()
    return Extractor(DINO, 224, lambda p: model(_standardised(p, *IMAGENET)).pooler_output, device)


def dreamsim(device: torch.device) -> Extractor | None:
    """Its distance is 1 less the cosine of these embeddings. `None` unless DreamSim is installed."""
    if not find_spec("dreamsim"):
        return None
    with needs_extra("DreamSim"):
        from dreamsim import dreamsim as load

        model, _ = load(pretrained=True, device=str(device), cache_dir=str(cache_folder() / "dreamsim"))
    return Extractor("DreamSim", 224, model.embed, device)
