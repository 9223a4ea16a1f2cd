"""What is written under a panel."""

import math
from typing import Any

from dfm_lab import verdicts
from dfm_lab.scenes.scene import Scene
from dfm_lab.scores import Figure, Scores
from dfm_lab.settings import Settings

PHASES = {"interpolant": "Bending the paths", "field": "Learning the flow", "both": "Bending and learning"}


def status(phase: str, progress: float) -> str:
    return "Scoring…" if progress == 1 else f"{PHASES[phase]}… {math.floor(100 * progress)} %"


def settings(used: Settings) -> str:
    """What tells one run from another, for the label of a ghost or an export."""
    sigmas = [f"σ1 {used.sigma_space:.3g}", f"σ2 {used.sigma_time:.3g}"] if used.sigma_space else []
    return ", ".join([*sigmas, f"seed {used.seed}"])


def verdict(arrived: float) -> dict[str, str]:
    """The share is rounded down, so that “100 %” means every particle."""
    grade = "good" if arrived >= 0.95 else "mixed" if arrived >= 0.5 else "poor"
    return {
        "verdict": f"{math.floor(1000 * arrived + 1e-9) / 10:g} % reached their own target",
        "grade": grade,
    }


def outcome(scene: Scene, scores: Scores) -> dict[str, Any]:
    """A finished panel's verdict and figures."""
    figures = scores.figures()
    if not verdicts.judged_by_distance(scene):
        return verdict(scores.arrived) | {"figures": list(map(vars, figures))}
    gloss, grade = verdicts.by_distance(scene, scores)
    leading = [figure for figure in figures if figure.name in ("EMD", "TE")]
    arrived = Figure(
        "arrived", f"{scores.arrived:.0%}", "Nearest to their own target; means little in an overlap"
    )
    return {
        "verdict": " · ".join(f"{figure.name} {figure.text}" for figure in leading),
        "gloss": gloss,
        "grade": grade,
        "figures": [vars(figure) for figure in (*figures, arrived) if figure.name in ("floor", "arrived")],
    }
