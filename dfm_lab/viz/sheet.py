"""Methods side by side as a Matplotlib figure, which needs neither a browser nor OpenGL."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure

from dfm_lab.scenes.scene import Scene
from dfm_lab.scenes.terrain.land import UNDERGROUND
from dfm_lab.viz import style
from dfm_lab.viz.plates import Plate, Styling
from dfm_lab.viz.scenery import Scenery

PANEL, HEIGHT = 4, 5.2
"""Inches."""
SYMBOLS = {"circle": "o", "diamond": "D", "square": "s", "cross": "P", "x": "X"}
TRAIL = np.linspace(0, 0.09, 4)
WHOLE_PATHS = 120
RC: dict[Any, Any] = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42}
"""Names stay text, and stay editable."""


def _at(frames: np.ndarray, t: float) -> np.ndarray:
    place = max(t, 0) * (len(frames) - 1)
    before = min(int(place), len(frames) - 2)
    return frames[before] + (place - before) * (frames[before + 1] - frames[before])


def _start_colours(starts: np.ndarray) -> np.ndarray:
    """Green to pink from left to right, and blue to yellow from bottom to top, as in the page."""
    flat = starts[..., :2] - starts[..., :2].mean((0, 1))
    across, up = np.moveaxis(flat / (1.3 * flat.std((0, 1)) + 1e-300), -1, 0).clip(-1, 1)[..., None]
    return (0.58 + across * [0.42, -0.02, 0.22] + up * [0.2, 0.02, -0.5]).clip(0, 1)


class _Panel:
    """`moving` are the artists that `move` changes."""

    def __init__(self, axes: Axes, plate: Plate, scenery: Scenery, styling: Styling) -> None:
        self.scenery, paths = scenery, plate.motion.paths
        self.top = paths.interpolant if styling.show == "interpolant" else paths.flow
        self.field = plate.motion.field if styling.field else None
        _, conditions, each, _ = self.top.shape
        scenery.draw(axes, labelled=not styling.by_start)
        trailing = styling.trails and not styling.by_start
        if styling.paths or trailing:
            self._whole_paths(axes, styling.paths)
        faint = np.repeat(to_rgba_array(list(style.COLOURS[:conditions]), 0.2), each, 0)
        self.trails = LineCollection([], colors=faint.tolist(), lw=0.5, visible=trailing)
        axes.add_collection(self.trails, autolim=False)
        self.moving: list[Artist] = [self.trails]
        self.layers: list[tuple[Any, np.ndarray, np.ndarray]] = []
        for frames in (paths.interpolant, self.top) if styling.show == "both" else (self.top,):
            solid = frames is self.top
            colours = _start_colours(frames[0]) if styling.by_start else style.COLOURS
            for q in range(conditions):
                name, _, hollow = style.MARKERS[q].partition("-")
                faces = np.broadcast_to(to_rgba_array(colours[q], 0.85 if solid else 0.35), (each, 4))
                dots = axes.scatter([0] * each, [0] * each, s=9, marker=SYMBOLS[name], lw=0.5, zorder=3)
                dots.set_edgecolor(faces.tolist())
                self.layers.append((dots, frames[:, q], faces * [1, 1, 1, solid and not hollow]))
                self.moving.append(dots)
        if self.field:
            grid = scenery.project(self.field.grid)
            scale: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "middle"}
            self.arrows = axes.quiver(*grid.T, *0 * grid.T, width=0.003, zorder=4, **scale)
            self.moving.append(self.arrows)

    def _whole_paths(self, axes: Axes, by_time: bool) -> None:
        frames, conditions = self.top.shape[:2]
        lines = self.scenery.project(self.top[:, :, : WHOLE_PATHS // conditions // (1 if by_time else 2)])
        if by_time:
            ramp = LinearSegmentedColormap.from_list("time", style.TIME_COLOURS)
            pieces = np.stack([lines[:-1], lines[1:]], -2).reshape(-1, 2, 2)
            colours = np.repeat(ramp(np.linspace(0, 1, frames - 1), 0.6), lines[0, ..., 0].size, 0)
        else:
            pieces = lines.reshape(frames, -1, 2).swapaxes(0, 1)
            colours = np.repeat(to_rgba_array(list(style.COLOURS[:conditions]), 0.2), lines.shape[2], 0)
        axes.add_collection(LineCollection(list(pieces), colors=colours.tolist(), lw=0.5), autolim=False)

    def move(self, t: float) -> None:
        project, land = self.scenery.project, self.scenery.scene.terrain
        tails = np.stack([project(_at(self.top, t - back)) for back in TRAIL], -2)
        self.trails.set_segments(list(tails.reshape(-1, len(TRAIL), 2)))
        for dots, frames, faces in self.layers:
            now = _at(frames, t)
            dots.set_offsets(project(now))
            buried = now[:, 2] + UNDERGROUND < land.height_at(now) if land else np.zeros(len(now), bool)
            dots.set_facecolor(np.where(buried[:, None], (0.07, 0.07, 0.07, 1), faces))
        if self.field:
            self.arrows.set_UVC(*project(_at(self.field.arrows, t)).T)
            ink = style.THEMES["light"]["ink"] if land else self.scenery.theme["ink"]
            strength = np.where(_at(1.0 * self.field.taught, t) > 0.4, 0.9, 0.15)
            self.arrows.set_facecolor(to_rgba_array([ink] * len(strength), strength).tolist())


class Sheet:
    """Make it and draw it inside `matplotlib.rc_context(RC)`."""

    def __init__(self, scene: Scene, plates: Sequence[Plate], styling: Styling, dpi: int) -> None:
        theme, count = style.THEMES["dark" if styling.dark else "light"], len(plates)
        self.figure = figure = Figure((PANEL * count, HEIGHT), dpi, facecolor=theme["paper"])
        kinds = ("flow", "interpolant") if styling.show == "both" else (styling.show,)
        visited = [getattr(own.motion.paths, kind).reshape(-1, scene.dim) for own in plates for kind in kinds]
        scenery = Scenery(scene, np.concatenate(visited), styling.angles, theme)
        self.panels = []
        for place, plate in enumerate(plates):
            axes = figure.add_axes(((place + 0.08) / count, 0.165, 0.89 / count, 0.68))
            self.panels.append(_Panel(axes, plate, scenery, styling))
            for y, text, size, weight, role in (
                (0.9, plate.title, 13, "bold", "ink"),
                (0.853, plate.subtitle, 8, "normal", "soft"),
                (0.095, plate.verdict, 10, "bold", plate.grade),
                (0.06, plate.figures, 8, "normal", "soft"),
            ):
                left = axes.get_position().x0
                figure.text(left, y + 0.025, text, size=size, weight=weight, color=theme[role], va="top")
        shown = {"flow": "", "interpolant": "interpolant", "both": "flow over the interpolant"}[styling.show]
        notes = [scene.name[: 25 * count], shown, "black: inside the ground" if scene.terrain else ""]
        figure.text(0.08 / count, 0.955, " · ".join(filter(None, notes)), size=9, color=theme["soft"])
        self.clock = figure.text(1 - 0.03 / count, 0.955, "", size=10, color=theme["ink"], ha="right")
        self.moving = [self.clock, *(artist for panel in self.panels for artist in panel.moving)]

    def move(self, t: float) -> None:
        self.clock.set_text(f"t = {t:.2f}")
        for panel in self.panels:
            panel.move(t)
