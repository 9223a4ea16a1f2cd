"""Arrays on their way to the browser."""

import base64
from typing import Any

import numpy as np


def pack(values: np.ndarray) -> dict[str, Any]:
    """Vectors as base64 int16 about their own centre: an eighth the size of JSON, and finer than a pixel."""
    flat = values.reshape(-1, values.shape[-1])
    centre = (flat.min(0) + flat.max(0)) / 2
    step = np.abs(flat - centre).max() / 32767 or 1.0
    data = base64.b64encode(np.rint((flat - centre) / step).astype("<i2").tobytes()).decode()
    return {"shape": values.shape, "centre": centre.tolist(), "step": float(step), "data": data}
