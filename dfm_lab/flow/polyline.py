"""Walking along a line of points at an even pace."""

import numpy as np


def along(points: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The spots that lie these shares of the way along the line through `points`."""
    lengths = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    return np.column_stack([np.interp(shares * lengths[-1], lengths, axis) for axis in points.T])
