"""How long jobs on pictures tell their caller where they are."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Progress:
    """`doing` is a word such as "Preparing", or a method's label, and `share` how much of that is done.

    losses: each step's, while `method` trains.
    note: a sentence to pass on to the user, once.
    """

    doing: str
    share: float
    method: str | None = None
    seconds_left: float | None = None
    losses: dict[str, list[float]] = field(default_factory=dict)
    note: str | None = None


Report = Callable[[Progress], object]


def quietly(progress: Progress) -> None:
    """The `Report` for callers who want none."""
