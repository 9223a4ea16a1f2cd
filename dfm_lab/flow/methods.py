"""Every method is one row: how it pairs points, and what its interpolant is fitted on."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Method:
    """`objective` is `None` for the straight interpolant (8), which has nothing to fit."""

    label: str
    within_conditions: bool
    coupling: Literal["independent", "ot"]
    objective: Literal["collision", "land", "consensus", "joint"] | None
    summary: str

    @property
    def avoids_collisions(self) -> bool:
        return self.objective == "collision"

    @property
    def seeks_the_map(self) -> bool:
        """Criteria (10) and (12) are about where each point goes, and not only each condition."""
        return self.objective in ("consensus", "joint")

    def suits(self, on_terrain: bool) -> bool:
        """Criteria (10) and (12) know nothing of the ground."""
        return not self.seeks_the_map if on_terrain else self.objective != "land"


METHODS = {
    "dfm": Method("DFM", True, "independent", "collision", "learned curves that avoid each other"),
    "dfm-bilevel": Method("DFM-bilevel", True, "independent", "consensus", "paths that agree on one field"),
    "dfm-joint": Method("DFM-joint", True, "independent", "joint", "paths and field on one loss"),
    "fm-cond": Method("FM-cond", True, "independent", None, "straight lines, random pairs per condition"),
    "fm-cond-ot": Method("FM-cond-OT", True, "ot", None, "straight lines, OT pairs per condition"),
    "fm": Method("FM", False, "independent", None, "straight lines, conditions ignored"),
    "fm-ot": Method("FM-OT", False, "ot", None, "straight lines, OT pairs, conditions ignored"),
    "mfm-cond-ot": Method("MFM-cond-OT", True, "ot", "land", "on the ground, OT pairs per swarm"),
    "mfm-ot": Method("MFM-OT", False, "ot", "land", "on the ground, swarms ignored"),
}


def compared(on_terrain: bool = False) -> tuple[str, ...]:
    """The three methods that stand side by side unless others are chosen."""
    return ("dfm", "mfm-cond-ot", "fm-cond-ot") if on_terrain else ("dfm", "fm-cond", "fm-cond-ot")
