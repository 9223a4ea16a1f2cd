"""What is written under a panel."""

import math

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
