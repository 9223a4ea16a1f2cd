"""What is written under a panel."""

import math
from typing import Any

from dfm_lab.scores import Scores

PHASES = {"interpolant": "Bending the paths", "field": "Learning the flow", "both": "Bending and learning"}


def status(phase: str, progress: float) -> str:
    return "Scoring…" if progress == 1 else f"{PHASES[phase]}… {math.floor(100 * progress)} %"


def verdict(arrived: float) -> dict[str, str]:
    """The share is rounded down, so that “100 %” means every particle."""
    grade = "good" if arrived >= 0.95 else "mixed" if arrived >= 0.5 else "poor"
    return {
        "verdict": f"{math.floor(1000 * arrived + 1e-9) / 10:g} % reached their own target",
        "grade": grade,
    }


def _length(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e7 else f"{value:#.{2 if value < 1 else 3}g}".rstrip(".")


def figures(scores: Scores) -> list[dict[str, Any]]:
    rows = [
        ("EMD", scores.emd, "Earth mover's distance from where the particles end to their own target"),
        (
            "floor",
            scores.emd_floor,
            "The EMD between two samples of the target itself: what a perfect flow scores",
        ),
        (
            "TE",
            scores.te,
            "Translation error: mean distance from where the scene's true map sends each point",
        ),
        (
            "closest",
            scores.closest_approach,
            "Closest approach of two conditions' particles at the same moment",
        ),
        ("length", scores.path_length, "Mean length of a particle's path"),
    ]
    return [
        {"name": name, "value": _length(value), "hint": hint}
        for name, value, hint in rows
        if value is not None
    ]
