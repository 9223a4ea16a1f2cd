"""Where on a terrain swarms may go."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from dfm_lab.flow.polyline import along
from dfm_lab.scenes.shapes import Stroke
from dfm_lab.scenes.terrain.land import CELL

ZONE_WIDTH = 2
"""A no-go zone reaches this many spreads from its stroke, as far as the page paints it."""


def in_zones(zones: Sequence[Stroke], points: np.ndarray) -> np.ndarray:
    """Whether each point lies in a no-go zone, seen from above."""
    inside = np.zeros(points.shape[:-1], bool)
    for zone in zones:
        reach = ZONE_WIDTH * zone.spread
        line = KDTree(along(zone.points, np.linspace(0, 1, 500)))
        inside |= np.isfinite(line.query(points[..., :2], distance_upper_bound=reach)[0])
    return inside


def clearance(allowed: np.ndarray) -> np.ndarray:
    """Each grid node's distance from the edge of the allowed ground; negative outside it."""
    return CELL * (ndimage.distance_transform_edt(allowed) - ndimage.distance_transform_edt(~allowed))
