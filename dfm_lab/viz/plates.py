"""What an exported comparison is drawn from: a plate for each method, and one styling for all."""

from dataclasses import dataclass

import numpy as np

from dfm_lab.paths import Paths


@dataclass(frozen=True, eq=False)
class Arrows:
    """The field on a `grid` (n, d): `arrows` (times, n, d) to draw, and where it was `taught` (times, n)."""

    grid: np.ndarray
    arrows: np.ndarray
    taught: np.ndarray


@dataclass(frozen=True, eq=False)
class Motion:
    paths: Paths
    field: Arrows | None


@dataclass(frozen=True, eq=False)
class Plate:
    """`grade` is good, mixed or poor."""

    motion: Motion
    title: str
    subtitle: str
    verdict: str
    grade: str
    figures: str


@dataclass(frozen=True)
class Styling:
    """The page's layers. A 3D scene is seen from `angles`, and `t` is the moment of a still."""

    show: str = "flow"
    trails: bool = True
    paths: bool = False
    field: bool = False
    by_start: bool = False
    dark: bool = False
    angles: tuple[float, float] | None = None
    t: float = 0.5
