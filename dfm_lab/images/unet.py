"""The UNet of Dhariwal & Nichol (2021), at any size, on flat vectors.

It is written here because γ needs its derivative in t, and because the small sizes drop parts of it.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from dfm_lab.images.sizes import UnetShape

WAVES = 32
"""t enters as sines and cosines of this many frequencies, from 1 to 64 radians."""


def _norm(width: int) -> nn.GroupNorm:
    return nn.GroupNorm(math.gcd(32, max(width // 4, 1)), width)


def _silent(layer: nn.Conv2d | nn.Linear) -> nn.Conv2d | nn.Linear:
    """A last layer that starts at zero, so that its branch starts by changing nothing."""
    for weight in layer.parameters():
        nn.init.zeros_(weight)
    return layer


class Attention(nn.Module):
    def __init__(self, width: int, head: int) -> None:
        super().__init__()
        self.norm, self.head = _norm(width), head
        self.qkv, self.out = nn.Linear(width, 3 * width), _silent(nn.Linear(width, width))

    def forward(self, h: Tensor) -> Tensor:
        cells = self.norm(h).flatten(2).mT
        q, k, v = self.qkv(cells).unflatten(2, (3, -1, self.head)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        return h + self.out(mixed).mT.unflatten(2, h.shape[2:])


class Block(nn.Module):
    def __init__(self, inputs: int, width: int, time: int, shape: UnetShape, attends: bool) -> None:
        super().__init__()
        self.first = nn.Sequential(_norm(inputs), nn.SiLU(), nn.Conv2d(inputs, width, 3, padding=1))
        self.time = nn.Linear(time, width)
        last = _silent(nn.Conv2d(width, width, 3, padding=1))
        self.second = nn.Sequential(_norm(width), nn.SiLU(), nn.Dropout(shape.dropout), last)
        self.skip = nn.Identity() if inputs == width else nn.Conv2d(inputs, width, 1)
        self.attention = Attention(width, shape.head) if attends else nn.Identity()

    def forward(self, h: Tensor, time: Tensor) -> Tensor:
        return self.attention(self.skip(h) + self.second(self.first(h) + self.time(time)[..., None, None]))


class Unet(nn.Module):
    """(n, side·side·inputs) and (n, 1) → (n, side·side·outputs). Channels come last in a flat vector."""

    def __init__(self, shape: UnetShape, side: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.patch, self.cells = shape.patch, side // shape.patch
        width, time, area = shape.widths[0], 2 * shape.widths[0], shape.patch**2
        self.time = nn.Sequential(nn.Linear(2 * WAVES, time), nn.SiLU(), nn.Linear(time, time), nn.SiLU())
        self.enter = nn.Conv2d(area * inputs, width, 1 if shape.patch > 4 else 3, padding="same")
        self.positions = nn.Parameter(torch.zeros(1, width, self.cells, self.cells)) if shape.tuned else None

        def resampler(stride: int) -> nn.Module:
            plain = nn.AvgPool2d(2) if stride == 2 else nn.Identity()
            return plain if shape.tuned else nn.Conv2d(width, width, 3, stride, padding=1)

        self.down, self.up, kept = nn.ModuleList(), nn.ModuleList(), [width]
        levels = list(enumerate(zip(shape.widths, shape.blocks, strict=True)))
        for level, (wide, blocks) in levels:
            if level:
                self.down.append(resampler(2))
                kept.append(width)
            for _ in range(blocks):
                self.down.append(Block(width, wide, time, shape, level in shape.attention))
                kept.append(width := wide)
        wide = shape.widths[-1]
        self.bottom = nn.ModuleList(
            [Block(width, wide, time, shape, True), Block(wide, wide, time, shape, False)]
        )
        width = wide
        for level, (wide, blocks) in reversed(levels):
            for _ in range(blocks + 1):
                self.up.append(Block(width + kept.pop(), wide, time, shape, level in shape.attention))
                width = wide
            if level:
                self.up.append(nn.Sequential(nn.Upsample(scale_factor=2), resampler(1)))
        last = _silent(nn.Conv2d(width, area * outputs, 3, padding=1))
        self.leave = nn.Sequential(_norm(width), nn.SiLU(), last)

    def forward(self, z: Tensor, t: Tensor) -> Tensor:
        phase = t * torch.linspace(0, 6, WAVES, device=t.device).exp2()
        time = self.time(torch.cat([phase.sin(), phase.cos()], 1))
        patches = z.reshape(len(z), self.cells, self.patch, self.cells, -1).transpose(2, 3).flatten(3)
        grid = patches.permute(0, 3, 1, 2)
        # Channels stay last in memory for speed, but group norm's forward-mode derivative needs them first.
        h = self.enter(grid.contiguous() if self.positions is None else grid)
        kept = [h := h if self.positions is None else h + self.positions.to(h.dtype)]
        for layer in self.down:
            kept.append(h := layer(h, time) if isinstance(layer, Block) else layer(h))
        for layer in self.bottom:
            h = layer(h, time)
        for layer in self.up:
            h = layer(torch.cat([h, kept.pop()], 1), time) if isinstance(layer, Block) else layer(h)
        cells = self.leave(h).permute(0, 2, 3, 1)
        return cells.unflatten(3, (self.patch, -1)).transpose(2, 3).flatten(1).float()
