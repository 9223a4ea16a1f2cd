"""What a scene and its scores come to, in words. The page and the command line both say these."""

from typing import Literal

import numpy as np

from dfm_lab.scenes.maps import mirrors
from dfm_lab.scenes.scene import Scene
from dfm_lab.scores import Scores

OVERLAP = (
    "These conditions overlap, so DFM's two stages cannot keep them apart. DFM-bilevel does not need to."
)
MIRROR = (
    "The true map is a mirror image. A flow is a gradual motion in which points never meet, "
    "so no method can realise it."
)
RIGHT_EMD, RIGHT_TE = 1.5, 0.25
"""A distribution is right within this many floors, and a map within this share of a target's radius."""

Grade = Literal["good", "mixed", "poor"]


def judged_by_distance(scene: Scene) -> bool:
    """Whether EMD and TE lead. Arrival means little among overlapping targets, and nothing for a map."""
    return not scene.terrain and (scene.generates_targets or scene.overlaps)


def remarks(scene: Scene) -> dict[str, str]:
    """Which of the methods' assumptions the scene breaks."""
    applies = {
        "overlap": not scene.terrain and scene.overlaps and OVERLAP,
        "mirror": scene.true_map and mirrors(scene.true_map, scene.dim) and MIRROR,
    }
    return {name: text for name, text in applies.items() if isinstance(text, str)}


def by_distance(scene: Scene, scores: Scores) -> tuple[str, Grade]:
    radius = np.mean([np.sqrt(target.var(0).sum()) for target in scene.sample("target", 500)])
    if scores.emd > RIGHT_EMD * scores.emd_floor + 0.002 * scene.radius:
        return "Wrong distribution", "poor"
    if scores.te is None:
        return "Right distribution", "good"
    if scores.te > RIGHT_TE * radius:
        return "Right distribution, wrong map", "mixed"
    return "Right distribution, right map", "good"
