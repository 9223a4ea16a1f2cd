"""What stands still in an exported panel: the axes or the ground, and the sources and targets."""

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.ticker import MaxNLocator

from dfm_lab.scenes.scene import SIDES, Scene
from dfm_lab.scenes.shapes import Blob
from dfm_lab.viz import style
from dfm_lab.viz.relief import tones

RING = 2 * np.stack([f(np.linspace(0, 2 * np.pi, 65)) for f in (np.cos, np.sin)], -1)
"""A blob's outline lies two standard deviations out."""


class Scenery:
    """`visited` are the points that must be in view. A 3D scene is projected in parallel from `angles`."""

    def __init__(
        self, scene: Scene, visited: np.ndarray, angles: tuple[float, float] | None, theme: dict[str, str]
    ) -> None:
        self.scene, self.theme = scene, theme
        azimuth, elevation = angles or style.ANGLES["terrain" if scene.terrain else "blobs"]
        self.towards = np.array([np.cos(azimuth), np.sin(azimuth)])
        right, up = (
            [-self.towards[1], self.towards[0], 0],
            [*-np.sin(elevation) * self.towards, np.cos(elevation)],
        )
        self.axes = np.array([right, up]).T if scene.dim == 3 else np.eye(2)
        # One stray particle must not shrink the picture.
        self.box = np.quantile(np.concatenate([visited, scene.overview]), [0.0005, 0.9995], axis=0)
        self.box += 0.12 * scene.radius * np.array([[-1], [1]])
        corners = np.stack(np.meshgrid(*self.box.T), -1).reshape(-1, scene.dim)
        seen = self.project(scene.terrain.points if scene.terrain else corners)
        self.low, self.high = seen.min(0), seen.max(0)

    def project(self, points: np.ndarray) -> np.ndarray:
        return points @ self.axes

    def draw(self, axes: Axes, labelled: bool) -> None:
        width, height = axes.bbox.size
        half = np.array([width, height]) * np.max(1.04 * (self.high - self.low) / (width, height)) / 2
        limits = (self.low + self.high) / 2 + [-half, half]
        axes.set(xlim=limits[:, 0], ylim=limits[:, 1], facecolor=self.theme["paper"], axisbelow=True)
        axes.spines[:].set_color(self.theme["line"])
        if self.scene.dim == 2:
            axes.locator_params(nbins=5)
            axes.grid(color=self.theme["grid"])
            axes.tick_params(length=0, labelsize=7, labelcolor=self.theme["soft"], pad=2)
            axes.ticklabel_format(useOffset=False)
        else:
            axes.set(xticks=[], yticks=[])
            (self._ground if self.scene.terrain else self._floor)(axes)
        self._shapes(axes, labelled)

    def _floor(self, axes: Axes) -> None:
        for along, across in ((0, 1), (1, 0)):
            ticks = MaxNLocator(5).tick_values(*self.box[:, along])
            for tick in np.unique(np.clip(ticks, *self.box[:, along])):
                ends = np.tile(self.box[0], (2, 1))
                ends[:, along], ends[:, across] = tick, self.box[:, across]
                line = self.project(ends)
                axes.add_collection(LineCollection([line], colors=self.theme["line"], lw=0.6), autolim=False)
                if tick in ticks:
                    x, y = line[np.argmin(line[:, 1])]
                    axes.text(x, y, f"{tick:.7g}", size=7, color=self.theme["soft"], ha="center", va="top")

    def _ground(self, axes: Axes) -> None:
        land = self.scene.terrain
        assert land
        colours = LinearSegmentedColormap.from_list("ground", style.GROUND_COLOURS)(tones(land))
        zones = self.scene.no_go_map
        colours[zones] = 0.55 * colours[zones] + 0.45 * np.array(to_rgba(style.ZONE_COLOUR))
        colours[~land.footprint] = 0
        nodes = np.dstack([self.project(np.dstack([land.grid, land.heights])), colours])
        # Cells are painted in order, so the far ones go first.
        nodes = nodes[:: 1 if self.towards[1] > 0 else -1, :: 1 if self.towards[0] > 0 else -1]
        nodes = nodes.swapaxes(0, 1) if abs(self.towards[0]) > abs(self.towards[1]) else nodes
        axes.pcolormesh(nodes[..., 0], nodes[..., 1], nodes[:-1, :-1, 2:], rasterized=True, zorder=0)

    def _shapes(self, axes: Axes, labelled: bool) -> None:
        scene = self.scene
        halo = [patheffects.withStroke(linewidth=2, foreground="white")] if scene.terrain else []
        for side, word in zip(SIDES, ("start", "goal") if scene.terrain else SIDES, strict=True):
            source = side == "source"
            for q, points in enumerate(scene.sample(side, 300)):
                shapes, place = scene.makers(side)[q]
                colour, seen = style.COLOURS[q], self.project(points)
                rings = [place(s.placed(RING)) for s in shapes if isinstance(s, Blob) and s.dim == 2]
                if len(rings) == len(shapes):
                    seen = self.project(np.concatenate(rings))
                    fill = to_rgba(colour, 0.15 if source and labelled else 0.03)
                    for ring in map(self.project, rings):
                        axes.fill(*ring.T, fc=fill, ec=colour, lw=0.9, ls="-" if source else "--")
                else:
                    face = colour if source else "none"
                    axes.plot(*seen.T, "o", ms=2.5, mew=0.5, mec=colour, mfc=face, alpha=0.25)
                if labelled:
                    axes.annotate(
                        f"{scene.names[q]:.14} {word}",
                        (seen[:, 0].mean(), np.quantile(seen[:, 1], 0.99 if source else 0.01)),
                        (0, 4 if source else -11),
                        textcoords="offset points",
                        color=colour,
                        size=8,
                        weight="bold",
                        ha="center",
                        path_effects=halo,
                    )
