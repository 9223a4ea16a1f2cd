"""Whether conditions overlap, which the two stages of DFM assume they do not."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

OVERLAPPING = 0.06
"""Two round blobs reach this share when their centres are about 3.5 standard deviations apart."""


def mingling(samples: Sequence[np.ndarray]) -> float:
    """Of the most mingled condition's points, the share whose nearest neighbour is another condition's."""
    clouds = [np.unique(sample, axis=0) for sample in samples]
    if len(clouds) < 2 or min(map(len, clouds)) < 2:
        return 0.0
    owner = np.repeat(np.arange(len(clouds)), list(map(len, clouds)))
    points = np.concatenate(clouds)
    # The point itself is one of the two nearest, but not always the first, where conditions share points.
    strangers = (owner[KDTree(points).query(points, 2)[1]] != owner[:, None]).any(1)
    return float(max(strangers[owner == q].mean() for q in range(len(clouds))))
