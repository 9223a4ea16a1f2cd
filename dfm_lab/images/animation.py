"""A GIF of several methods' morphs, side by side."""

import io
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dfm_lab.flow.methods import METHODS

SIDE, GAP, CAPTION = 256, 8, 30
STEPS, STEP_MS, REST_MS = 24, 90, 1000


def morph_gif(morphs: Mapping[str, np.ndarray]) -> bytes:
    """`morphs` has `Translator.morph` by method. All play at one speed, and rest at both ends."""
    font = ImageFont.load_default(18)
    frames = []
    for step in range(STEPS + 1):
        frame = Image.new("RGB", (len(morphs) * (SIDE + GAP) - GAP, SIDE + CAPTION), "white")
        for column, (method, morph) in enumerate(morphs.items()):
            whole, part = divmod(step * (len(morph) - 1) / STEPS, 1)
            before, after = (Image.fromarray(morph[min(int(whole) + k, len(morph) - 1)]) for k in (0, 1))
            left = column * (SIDE + GAP)
            frame.paste(
                Image.blend(before, after, part).resize((SIDE, SIDE), Image.Resampling.BICUBIC), (left, 0)
            )
            ImageDraw.Draw(frame).text(
                (left + SIDE / 2, SIDE + CAPTION / 2), METHODS[method].label, "black", font, "mm"
            )
        frames.append(frame.quantize(method=Image.Quantize.FASTOCTREE))
    file = io.BytesIO()
    durations = [REST_MS, *[STEP_MS] * (STEPS - 1), REST_MS]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()
