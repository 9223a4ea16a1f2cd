"""Between pictures and the vectors that the flow moves: the pixels themselves, or a VAE's latents."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dfm_lab.errors import ImageError
from dfm_lab.images.hardware import precision
from dfm_lab.images.sizes import Size

VAE = "stabilityai/sd-vae-ft-mse"
LATENT_SCALE = 0.18215
"""Stable Diffusion's factor, which brings the latents near unit variance."""


def _to_bytes(values: Tensor) -> np.ndarray:
    return ((values.float() + 1) * 127.5).round().clamp(0, 255).byte().cpu().numpy()


class Pixels:
    """`pack` gives the compact form that is cached and kept on the device; `unpack` makes it a vector."""

    def __init__(self, size: Size, device: torch.device) -> None:
        self.size, self.device = size, device

    @property
    def slow(self) -> bool:
        """Whether each picture takes seconds, as it does through a VAE on a CPU."""
        return self.size.codec == "latents" and self.device.type == "cpu"

    def pack(self, pictures: np.ndarray) -> np.ndarray:
        return pictures.reshape(len(pictures), -1)

    def unpack(self, packed: Tensor) -> Tensor:
        return packed.float() / 127.5 - 1

    def encode(self, pictures: np.ndarray) -> Tensor:
        return self.unpack(torch.from_numpy(self.pack(pictures)).to(self.device))

    def decode(self, z: Tensor) -> np.ndarray:
        return _to_bytes(z).reshape(len(z), self.size.side, self.size.side, 3)


class Latents(Pixels):
    """The mean of the VAE's posterior, so that a picture always has the same translation."""

    AT_ONCE = 8

    @cached_property
    def vae(self) -> Any:
        return load_vae().requires_grad_(False).to(self.device)

    def pack(self, pictures: np.ndarray) -> np.ndarray:
        pixels = super().unpack(torch.from_numpy(pictures)).permute(0, 3, 1, 2)
        with precision(self.device, self.size.fast):
            means = [
                self.vae.encode(part.to(self.device)).latent_dist.mean for part in pixels.split(self.AT_ONCE)
            ]
        return (LATENT_SCALE * torch.cat(means).float()).permute(0, 2, 3, 1).flatten(1).half().cpu().numpy()

    def unpack(self, packed: Tensor) -> Tensor:
        return packed.float()

    def decode(self, z: Tensor) -> np.ndarray:
        side, channels = self.size.grid
        latents = z.reshape(len(z), side, side, channels).permute(0, 3, 1, 2) / LATENT_SCALE
        with precision(self.device, self.size.fast):
            pixels = torch.cat([self.vae.decode(part).sample for part in latents.split(self.AT_ONCE)])
        return _to_bytes(pixels.permute(0, 2, 3, 1))


def load_vae() -> Any:
    from diffusers import AutoencoderKL

    try:
        return AutoencoderKL.from_pretrained(VAE, use_safetensors=True, low_cpu_mem_usage=False)
    except OSError:
        raise ImageError(
            f"Cannot get the VAE {VAE} (335 MB). Connect this machine once, or copy it into the Hugging Face "
            "cache. Training in pixels (--codec pixels) needs no VAE."
        ) from None


def codec_for(size: Size, device: torch.device) -> Pixels:
    return (Latents if size.codec == "latents" else Pixels)(size, device)
