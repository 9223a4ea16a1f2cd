"""A run's scores, and how they are written for people. docs/method.md defines each."""

from dataclasses import dataclass

# Each figure's field, its short name, and what it means.
GLOSSARY = {
    "sa": ("SA", "Surface adherence: mean distance above or below the nearest ground point"),
    "underground": ("underground", "Share of the path that runs inside the ground"),
    "no_go": ("no-go", "Share of the path that runs through a no-go zone"),
    "emd": ("EMD", "Earth mover's distance from where the particles end to their own target"),
    "emd_floor": ("floor", "The EMD between two samples of the target itself: what a perfect flow scores"),
    "te": ("TE", "Translation error: mean distance from where the scene's true map sends each point"),
    "closest_approach": ("closest", "Closest approach of two conditions' particles at the same moment"),
    "path_length": ("length", "Mean length of a particle's path"),
    "climb": ("climb", "Mean total ascent of a particle's path"),
}


def length_text(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e7 else f"{value:#.{2 if value < 1 else 3}g}".rstrip(".")


def metres_text(value: float) -> str:
    return f"{length_text(value / 1000)} km" if value >= 1000 else f"{length_text(value)} m"


def text_table(rows: list[dict[str, str]]) -> str:
    """Aligned columns, under the first row's keys."""
    lines = [list(rows[0]), *(list(row.values()) for row in rows)] if rows else []
    widths = [max(map(len, column)) + 3 for column in zip(*lines, strict=True)]
    return "\n".join(
        name.ljust(widths[0] - 3) + "".join(map(str.rjust, cells, widths[1:])) for name, *cells in lines
    )


@dataclass(frozen=True)
class Figure:
    name: str
    text: str
    hint: str


@dataclass(frozen=True)
class GroundScores:
    """`underground` and `no_go` are shares of the path points; `no_go` is `None` where there are no zones.

    `metres` has the lengths again in metres, where the terrain's units are known.
    """

    sa: float
    underground: float
    climb: float
    no_go: float | None
    metres: dict[str, float | None] | None


@dataclass(frozen=True)
class Scores:
    """`te` is `None` without a true map, and `closest_approach` with a single condition."""

    arrived: float
    emd: float
    emd_floor: float
    te: float | None
    closest_approach: float | None
    path_length: float
    ground: GroundScores | None

    def figures(self) -> list[Figure]:
        """The scores that apply, other than `arrived`, as text."""
        values = vars(self) | (vars(self.ground) if self.ground else {})
        metres = values.get("metres") or {}
        figures = []
        for key, (name, hint) in GLOSSARY.items():
            if (value := values.get(key)) is not None:
                text = f"{value:.1%}" if key in ("underground", "no_go") else length_text(value)
                figures.append(
                    Figure(name, f"{text} ({metres_text(metres[key])})" if key in metres else text, hint)
                )
        return figures
