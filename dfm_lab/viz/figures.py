"""The animated Plotly figure for notebooks."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dfm_lab.errors import LabError
from dfm_lab.flow.methods import METHODS
from dfm_lab.paths import Paths
from dfm_lab.scenes.scene import Scene
from dfm_lab.viz.relief import surface, tones
from dfm_lab.viz.style import COLOURS, GROUND_COLOURS, MARKERS

PATHS_DRAWN = 20
FRAME_MS = 90


def animated_figure(scene: Scene, paths: Paths) -> go.Figure:
    """Particles moving over some of their paths and the pale targets, with a play button and a slider."""
    if scene.dim not in (2, 3):
        raise LabError(f"Figures show 2D and 3D scenes, and this one is {scene.dim}D.")
    solid = scene.dim == 3

    def trace(points: np.ndarray, **style: Any) -> dict[str, Any]:
        return {
            "type": "scatter3d" if solid else "scatter",
            **dict(zip("xyz", points.T, strict=False)),
            **style,
        }

    moving, still = [], []
    for q, target in enumerate(scene.sample("target", paths.flow.shape[2])):
        marker = {"color": COLOURS[q], "symbol": MARKERS[q], "size": 3 if solid else 6}
        name = escape(scene.names[q], quote=False)
        moving.append(trace(paths.flow[0, q], mode="markers", marker=marker, name=name, legendgroup=q))
        pale = {"opacity": 0.2, "legendgroup": q, "showlegend": False, "hoverinfo": "skip"}
        # A row of NaN after each path lifts the pen.
        lines = np.pad(paths.flow[:, q, :PATHS_DRAWN], ((0, 1), (0, 0), (0, 0)), constant_values=np.nan)
        line = {"color": COLOURS[q], "width": 1}
        still.append(trace(lines.swapaxes(0, 1).reshape(-1, scene.dim), mode="lines", line=line, **pale))
        still.append(trace(target, mode="markers", marker=marker, **pale))

    everything = np.concatenate([paths.flow.reshape(-1, scene.dim), scene.overview])
    if land := scene.terrain:
        everything = np.concatenate([everything, land.points])
        ground = {
            "x": land.grid[0, :, 0],
            "y": land.grid[:, 0, 1],
            "z": surface(land),
            "surfacecolor": tones(land),
        }
        still.append({"type": "surface", **ground, "colorscale": GROUND_COLOURS, "showscale": False})

    times = [f"{t:.2f}" for t in np.linspace(0, 1, len(paths.flow))]
    frames = [
        go.Frame(name=t, data=[trace(points) for points in now], traces=list(range(len(moving))))
        for t, now in zip(times, paths.flow, strict=True)
    ]

    def control(label: str, names: list[str | None] | None, duration: int) -> dict[str, Any]:
        timing = {"frame": {"duration": duration, "redraw": solid}, "transition": {"duration": 0}}
        return {"label": label, "method": "animate", "args": [names, {**timing, "mode": "immediate"}]}

    low, high = everything.min(0) - 0.05 * scene.radius, everything.max(0) + 0.05 * scene.radius
    axes = {f"{name}axis": {"range": [a, b]} for name, a, b in zip("xyz", low, high, strict=False)}
    ratio = dict(zip("xyz", (high - low) / (high - low).max(), strict=False))
    buttons = [control("Play", None, FRAME_MS), control("Pause", [None], 0)]
    figure = go.Figure(moving + still, frames=frames)
    figure.update_layout(
        {"scene": {**axes, "aspectratio": ratio}} if solid else axes,
        template="plotly_white",
        title=escape(" · ".join(filter(None, [METHODS[paths.method].label, scene.name])), quote=False),
        height=600,
        updatemenus=[{"type": "buttons", "direction": "left", "x": 0.18, "y": -0.12, "buttons": buttons}],
        sliders=[
            {
                "x": 0.2,
                "len": 0.8,
                "currentvalue": {"prefix": "t = "},
                "steps": [control(t, [t], 0) for t in times],
            }
        ],
    )
    return figure if solid else figure.update_yaxes(scaleanchor="x")
