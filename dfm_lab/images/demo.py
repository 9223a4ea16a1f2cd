"""The demo's two domains: shaded portraits and flat cartoons of invented people.

The true map redraws the same person as a cartoon, and swaps the frame: gold becomes blue and blue becomes
gold. So the two conditions cross. Half-way along a straight line every frame is the same grey, and a field
that is never told the condition sends each frame back to the colour it came from.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

CONDITIONS = ("gold to blue", "blue to gold")
PER_CONDITION = 1000
GOLD, BLUE = np.array([222, 166, 52]), np.array([52, 118, 206])
SKINS = np.array([[255, 222, 196], [238, 188, 148], [196, 138, 94], [124, 80, 54]])
HAIRS = np.array([[34, 28, 28], [104, 64, 36], [176, 82, 38], [232, 198, 110], [188, 188, 192]])
INK, WHITE, LIPS = np.array([28, 24, 28]), np.array([250, 250, 250]), np.array([170, 66, 70])


@dataclass(frozen=True)
class Person:
    """`frame` runs from gold at −1 to blue at 1 in the portrait, and has the other sign in the cartoon."""

    frame: float
    skin: np.ndarray
    hair: np.ndarray
    long_hair: bool
    glasses: bool
    smile: float
    width: float
    light: float

    @classmethod
    def invent(cls, condition: int, number: int) -> "Person":
        rng = np.random.default_rng([condition, number])
        tone = rng.uniform(0, len(SKINS) - 1)
        return cls(
            frame=2 * condition - 1 + 0.16 * float(np.clip(rng.normal(), -2, 2)),
            skin=np.array([np.interp(tone, range(len(SKINS)), channel) for channel in SKINS.T]),
            hair=HAIRS[rng.integers(len(HAIRS))] + rng.uniform(-14, 14),
            long_hair=rng.random() < 0.5,
            glasses=rng.random() < 0.3,
            smile=rng.random(),
            width=rng.uniform(0.92, 1.08),
            light=rng.uniform(-1, 1),
        )


@cache
def _grid(side: int) -> tuple[np.ndarray, np.ndarray]:
    axis = ((np.arange(side) + 0.5) / side * 2 - 1).astype(np.float32)
    return axis[None, :], axis[:, None]


class _Canvas:
    """Shapes are signed distances, negative inside, over x and y from −1 to 1 with y downwards."""

    def __init__(self, side: int) -> None:
        self.x, self.y = _grid(side)
        self.pixel = 2 / side
        self.colours = np.full((3, side, side), 250, np.float32)

    def oval(self, x: float, y: float, wide: float, high: float, mirrored: bool = False) -> np.ndarray:
        across = (abs(self.x) if mirrored else self.x) - x
        return (np.hypot(across / wide, (self.y - y) / high) - 1) * min(wide, high)

    def fill(
        self, shape: np.ndarray, colour: np.ndarray, shade: np.ndarray | float = 1, soft: float = 1
    ) -> None:
        cover = np.clip(0.5 - shape / (self.pixel * soft), 0, 1)
        self.colours += cover * (colour.astype(np.float32)[:, None, None] * shade - self.colours)

    def outlined(self, shape: np.ndarray, colour: np.ndarray, line: float = 0.045) -> None:
        self.fill(shape - line, INK)
        self.fill(shape, colour)

    def framed(self, frame: float) -> np.ndarray:
        corner = np.hypot(np.maximum(abs(self.x) - 0.56, 0), np.maximum(abs(self.y) - 0.56, 0))
        self.fill(0.28 - corner, (GOLD + BLUE + frame * (BLUE - GOLD)) / 2)
        return self.colours.clip(0, 255).round().astype(np.uint8).transpose(1, 2, 0)


def _head(c: _Canvas, person: Person) -> tuple[np.ndarray, np.ndarray]:
    """The hair and the face. They are the same in both domains, as they are in aligned photographs."""
    wide = 0.47 * person.width
    hair = c.oval(0, -0.2, wide + 0.1, 0.52)
    if person.long_hair:
        hair = np.minimum(hair, np.maximum(c.oval(0, 0.15, wide + 0.2, 0.86), c.y - 0.66))
    return hair, np.maximum(c.oval(0, 0.08, wide, 0.6), -c.oval(0, -0.74, 0.75, 0.44))


def portrait(person: Person, side: int) -> np.ndarray:
    c = _Canvas(side)
    hair, face = _head(c, person)
    lit = (1.04 + 0.45 * person.light * c.x - 3 * c.x**4 - 0.5 * c.y**4 - 0.12 * c.y).clip(0.5, 1.15)
    strands = (0.9 + 0.3 * person.light * c.x - 0.3 * c.y) * (
        1 + 0.07 * np.sin(34 * np.arctan2(c.x, c.y + 0.9))
    )
    c.fill(hair, person.hair, strands, soft=2)
    c.fill(c.oval(0, 0.72, 0.2, 0.3), person.skin, 0.68)
    c.fill(face, person.skin, lit, soft=1.5)
    c.fill(c.oval(0.2, -0.02, 0.14, 0.08, True), person.skin, 0.78 * lit, soft=4)
    c.fill(c.oval(0.2, -0.14, 0.11, 0.02, True), INK, 2.5)
    c.fill(c.oval(0.2, -0.01, 0.085, 0.035, True), WHITE, 0.9)
    c.fill(c.oval(0.2, -0.01, 0.036, 0.036, True), INK)
    c.fill(c.oval(-0.04 * person.light, 0.21, 0.08, 0.04), person.skin, 0.7, soft=3)
    c.fill(c.oval(0, 0.41, 0.12 + 0.06 * person.smile, 0.035 + 0.04 * person.smile), LIPS, 0.9)
    if person.glasses:
        c.fill(abs(c.oval(0.22, 0, 0.19, 0.17, True)) - 0.018, INK)
    return c.framed(person.frame)


def cartoon(person: Person, side: int) -> np.ndarray:
    c = _Canvas(side)
    hair, face = _head(c, person)
    c.outlined(hair, person.hair)
    c.outlined(face, person.skin)
    c.fill(c.oval(0.21, 0, 0.07, 0.095, True), INK)
    c.fill(c.oval(0.2, -0.04, 0.025, 0.025, True), WHITE)
    mouth = np.maximum(c.oval(0, 0.34, 0.14 + 0.08 * person.smile, 0.07 + 0.12 * person.smile), 0.34 - c.y)
    c.outlined(mouth, LIPS, 0.03)
    if person.glasses:
        c.fill(abs(c.oval(0.22, 0, 0.19, 0.17, True)) - 0.028, INK)
    return c.framed(-person.frame)


def draw(as_cartoon: bool, condition: int, number: int, side: int) -> np.ndarray:
    """The same `condition` and `number` give the same person in both domains."""
    return (cartoon if as_cartoon else portrait)(Person.invent(condition, number), side)
