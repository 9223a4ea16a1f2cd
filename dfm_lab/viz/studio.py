"""The PyVista side of `presentation.py`: python -m dfm_lab.viz.studio SHOT [FILE ...]"""

import sys
from pathlib import Path
from typing import Any

import imageio.v2 as imageio
import numpy as np
import pyvista as pv
from matplotlib.colors import LinearSegmentedColormap
from scipy.interpolate import CubicSpline

from dfm_lab.scenes.terrain.land import UNDERGROUND
from dfm_lab.storage import fetch
from dfm_lab.viz.presentation import EXIT_NO_DISPLAY, FORMAT, VERSION
from dfm_lab.viz.style import COLOURS, GROUND_COLOURS, TIME_COLOURS, ZONE_COLOUR

SIZE = [1280, 720]
FRAMES, FPS, HELD = 120, 24, 12
TUBES = 28
SKY, INK = ("#F4F7FB", "#C9D8EA"), "#1E293B"


def _colours(palette: tuple[str, ...], values: np.ndarray) -> np.ndarray:
    return LinearSegmentedColormap.from_list("", palette)(values, bytes=True)[..., :3]


class Studio:
    """A lit mesh, tubes coloured by time, and particles that `show_time` moves."""

    def __init__(self, shot: dict[str, Any], off_screen: bool) -> None:
        self.shot, self.on_ground = shot, "grid" in shot
        self.flight = CubicSpline(np.linspace(0, 1, len(shot["flow"])), shot["flow"])
        self.plotter = pv.Plotter(off_screen=off_screen, window_size=SIZE, title="DFM Lab")
        self.plotter.set_background(SKY[0], top=SKY[1])
        self.plotter.enable_anti_aliasing("msaa", multi_samples=4)
        if self.on_ground:
            self._add_ground()
        self._add_tubes()
        self.swarms: list[pv.PolyData] = []
        self.focus = np.array(self.plotter.center)
        self.distance = (1.25 if self.on_ground else 1.5) * self.plotter.length

    def _add_ground(self) -> None:
        grid, heights = self.shot["grid"], self.shot["heights"]
        # Lowered by what still counts as on the ground, so that only tubes that are really inside are hidden.
        mesh = pv.StructuredGrid(grid[..., 0].T, grid[..., 1].T, np.nan_to_num(heights).T - UNDERGROUND)
        colours = _colours(GROUND_COLOURS, self.shot["tones"])
        zone = np.array(pv.Color(ZONE_COLOUR).int_rgb)
        mesh["colour"] = (
            np.where(self.shot["zones"][..., None], (colours + zone) // 2, colours)
            .astype(np.uint8)
            .reshape(-1, 3)
        )
        inside = mesh.extract_points(np.isfinite(heights).ravel(), adjacent_cells=False)
        skin = inside.extract_surface(algorithm=None).triangulate()
        self.plotter.add_mesh(
            skin, scalars="colour", rgb=True, smooth_shading=True, ambient=0.35, diffuse=0.7
        )

    def _add_tubes(self) -> None:
        times = np.linspace(0, 1, 64)
        flown = self.flight(times)
        lines = flown[:, :, : max(TUBES // flown.shape[1] // (2 if self.on_ground else 1), 4)]
        points = lines.reshape(len(times), -1, 3).swapaxes(0, 1)
        ids = np.arange(points.size // 3).reshape(points.shape[:2])
        paths = pv.PolyData(points.reshape(-1, 3), lines=np.c_[np.full(len(ids), len(times)), ids].ravel())
        paths["colour"] = np.tile(_colours(TIME_COLOURS, times), (len(ids), 1))
        tubes = paths.tube(radius=0.022 if self.on_ground else 0.035, n_sides=8).triangulate()
        self.plotter.add_mesh(
            tubes, scalars="colour", rgb=True, smooth_shading=True, ambient=0.3, specular=0.3
        )
        for target, colour in zip(self.shot["targets"], COLOURS, strict=False):
            size = 2 * np.sqrt(target.var(0)[:2].mean()) + 0.05
            ring = pv.ParametricTorus(size, 0.03, u_res=40, v_res=8).translate(target.mean(0))
            self.plotter.add_mesh(ring, color=colour, smooth_shading=True, ambient=0.4)

    def dress(self) -> None:
        """Add what a glTF model has no place for: the moving particles and the lettering."""
        for points, colour in zip(self.shot["flow"][0], COLOURS, strict=False):
            self.swarms.append(pv.PolyData(points.copy()))
            self.plotter.add_points(
                self.swarms[-1], color=colour, point_size=9, render_points_as_spheres=True, ambient=0.3
            )
        self.plotter.add_text(self.shot["title"], (30, SIZE[1] - 60), font_size=18, color=INK)
        self.plotter.add_text(
            self.shot["subtitle"].replace("$", r"\$"), (30, SIZE[1] - 88), font_size=10, color=INK
        )
        key = pv.DataSetMapper()
        key.lookup_table = pv.LookupTable(
            LinearSegmentedColormap.from_list("", TIME_COLOURS), scalar_range=(0, 1)
        )
        self.plotter.add_scalar_bar(
            "time t\n", mapper=key, n_labels=3, fmt="%.1f", color=INK, width=0.2, position_x=0.76,
            title_font_size=18, label_font_size=14,
        )  # fmt: skip

    def export(self, file: Path) -> None:
        """glTF takes its colours as linear light, and multiplies a vertex's by its material's."""
        for actor in self.plotter.actors.values():
            mesh = actor.mapper.dataset
            if "colour" in mesh.point_data:
                mesh["colour"][:] = 255 * (mesh["colour"] / 255) ** 2.2
                actor.prop.color = "white"
        self.plotter.export_gltf(str(file))

    def show_time(self, t: float) -> None:
        for swarm, points in zip(self.swarms, self.flight(t), strict=True):
            swarm.points = points

    def look_from(self, degrees: float) -> None:
        turn, rise = np.radians([degrees, 32])
        eye = (
            self.focus
            + self.distance * np.r_[np.cos(rise) * np.array([np.sin(turn), -np.cos(turn)]), np.sin(rise)]
        )
        self.plotter.camera_position = [eye, self.focus - [0, 0, 0.05 * self.distance], (0, 0, 1)]
        self.plotter.reset_camera_clipping_range()

    def frame(self, t: float, degrees: float) -> np.ndarray:
        self.show_time(t)
        self.look_from(degrees)
        self.plotter.render()
        return np.asarray(self.plotter.screenshot())


def _save(shot: dict[str, Any], file: Path) -> None:
    studio = Studio(shot, off_screen=True)
    if file.suffix == ".gltf":
        studio.export(file)
        return
    studio.dress()
    if file.suffix == ".png":
        imageio.imwrite(file, studio.frame(0.5, -20))
        return
    with imageio.get_writer(
        file, fps=FPS, output_params=["-preset", "veryfast", "-movflags", "+faststart"]
    ) as film:
        for frame in range(FRAMES):
            t = np.clip((frame - HELD) / (FRAMES - 2 * HELD), 0, 1)
            film.append_data(studio.frame(t, -60 + 120 * frame / FRAMES))
            print("progress", (frame + 1) / FRAMES, flush=True)


def _open_window(shot: dict[str, Any]) -> None:
    studio = Studio(shot, off_screen=False)
    # With no desktop, VTK quietly falls back on a window that nobody can see or close.
    window = studio.plotter.render_window
    if window is None or any(kind in window.GetClassName() for kind in ("EGL", "OSOpenGL")):
        sys.exit(EXIT_NO_DISPLAY)
    studio.dress()
    studio.look_from(-20)
    studio.plotter.add_slider_widget(
        studio.show_time, (0, 1), 0.0, "t", (0.04, 0.1), (0.4, 0.1), style="modern", fmt="%.2f",
        color=INK, interaction_event="always", slider_width=0.03, tube_width=0.01,
    )  # fmt: skip
    studio.plotter.show()


def main() -> None:
    source, *files = map(Path, sys.argv[1:])
    shot = fetch(source, FORMAT, VERSION)
    if not files:
        _open_window(shot)
    for index, file in sorted(enumerate(files), key=lambda item: item[1].suffix != ".gltf"):
        _save(shot, file)
        print("saved", index, flush=True)


if __name__ == "__main__":
    main()
