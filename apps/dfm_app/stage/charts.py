"""The values behind the small charts of web/charts.js."""

import numpy as np

CURVE_POINTS = 60


def loss_curves(losses: dict[str, list[float]]) -> dict[str, list[float]]:
    """Each loss, averaged down to a few points."""
    return {
        name: [
            float(f"{part.mean():.3g}")
            for part in np.array_split(history, min(len(history) // 4 + 1, CURVE_POINTS))
        ]
        for name, history in losses.items()
    }
