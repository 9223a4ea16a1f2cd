"""A run, packed for the browser to play. web/picture.js unpacks it."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from dfm_app.stage.packing import pack
from dfm_app.stage.truth import lattice
from dfm_lab.flow.metrics import gaps
from dfm_lab.paths import Paths
from dfm_lab.run import Run
from dfm_lab.scenes.terrain.land import Terrain
from dfm_lab.scoring import APPROACH_POINTS
from dfm_lab.viz.plates import Arrows, Motion

ARROWS_ACROSS = {2: 19, 3: 8}
ARROW_TIMES = 17


def _arrows(run: Run, paths: Paths) -> Arrows:
    """The velocity on a grid. `taught` marks where the interpolant passes; elsewhere the field guesses."""
    dim = run.scene.dim
    visited = paths.interpolant.reshape(len(paths.interpolant), -1, dim)
    low, high = visited.min((0, 1)), visited.max((0, 1))
    spacing = max((high - low).max(), run.scene.radius) / (ARROWS_ACROSS[dim] - 2)
    counts = np.ceil((high - low) / spacing).astype(int) + 2
    axes = [
        middle + spacing * (np.arange(n) - (n - 1) / 2)
        for middle, n in zip((low + high) / 2, counts, strict=True)
    ]
    grid = np.stack(np.meshgrid(*axes), -1).reshape(-1, dim)
    times = np.linspace(0, 1, ARROW_TIMES)
    velocities = np.stack([run.velocity(grid, t) for t in times])
    taught = np.stack(
        [KDTree(visited[round(t * (len(visited) - 1))]).query(grid)[0] < 0.75 * spacing for t in times]
    )
    usual = np.linalg.norm(velocities, axis=-1)[taught].mean() if taught.any() else 0
    # An arrow of the usual speed spans most of a cell. The rest are to scale, up to twice that.
    arrows = velocities / max(usual, 0.1 * run.scene.radius)
    arrows *= 0.7 * spacing / np.maximum(np.linalg.norm(arrows, axis=-1, keepdims=True) / 2, 1)
    return Arrows(grid, arrows.astype(np.float32), taught)


def motion(run: Run, flowing: bool) -> Motion:
    """Until the field has begun to learn (`flowing`), there is only the interpolant to show."""
    paths = run.paths()
    return Motion(paths, _arrows(run, paths) if flowing else None)


def _profiles(land: Terrain, flow: np.ndarray) -> list[dict[str, Any]]:
    """Against time: each swarm's mean height above the ground, and the least distance between swarms."""
    scale, unit = (np.array(land.proportions), "m") if land.in_metres else (np.ones(3), "")
    height = (flow[..., 2] - land.height_at(flow)).mean(-1).T * scale[2]
    apart = (
        [gaps(list(flow[:, :, :APPROACH_POINTS].swapaxes(0, 1) * scale)).tolist()]
        if flow.shape[1] > 1
        else []
    )
    return [
        {"name": "height above ground", "unit": unit, "lines": height.tolist(), "coloured": True},
        {"name": "gap between swarms", "unit": unit, "lines": apart, "coloured": False},
    ]


def _map(run: Run, starts: np.ndarray, flowing: bool) -> dict[str, Any]:
    """Where the true map sends the particles and the grid, and where the flow carries the grid."""
    assert run.scene.true_map
    nodes, edges = lattice(run.scene)
    true = {"truth": run.scene.true_map(starts), "trueGrid": run.scene.true_map(nodes)[None]}
    # Each is packed as paths: the truth stands still for two frames, and a grid is one condition.
    paths = {name: np.stack([points] * 2) for name, points in true.items()}
    if flowing:
        paths["grid"] = run.trajectories(nodes, 16)[:, None]
    return {"edges": edges, **{name: pack(points) for name, points in paths.items()}}


def encode(run: Run, motion: Motion) -> dict[str, Any]:
    paths, field, flowing = motion.paths, motion.field, bool(motion.field)
    starts = paths.interpolant[0]
    # The σ1 circle rides on each condition's most central particle.
    riders = np.linalg.norm(starts - starts.mean(1, keepdims=True), axis=-1).argmin(1)
    picture = {"interpolant": pack(paths.interpolant), "riders": riders.tolist()}
    if land := run.scene.terrain:
        picture["profiles"] = _profiles(land, paths.flow if flowing else paths.interpolant)
    elif run.scene.true_map:
        picture["map"] = _map(run, starts, flowing)
    if field:
        arrows = {"grid": field.grid, "arrows": field.arrows, "taught": 1.0 * field.taught[..., None]}
        picture |= {"flow": pack(paths.flow), "field": {name: pack(part) for name, part in arrows.items()}}
    return picture
