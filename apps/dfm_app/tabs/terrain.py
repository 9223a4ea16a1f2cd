"""The Terrain tab: swarms that cross a mountain."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import gradio as gr

from dfm_app.jobs.pool import Pool
from dfm_app.lessons import Lesson
from dfm_app.sliders import terrain_sliders
from dfm_app.stage.component import Stage
from dfm_app.tabs.aids import add_aids
from dfm_app.tabs.bench import BUTTON, OWN, SLIDER, Bench
from dfm_app.tabs.cues import take_cues
from dfm_app.tabs.presentation import presentation_fold
from dfm_app.tabs.saving import save_paths_on, save_scene_on
from dfm_lab.errors import LabError
from dfm_lab.paths import waypoints_csv
from dfm_lab.scenes.readers import load_scene
from dfm_lab.scenes.scene import Scene
from dfm_lab.scenes.swarms import swarm_scene
from dfm_lab.scenes.terrain.downloads import DOWNLOADS, fetch
from dfm_lab.scenes.terrain.sources import TERRAINS, load_terrain, opening_terrain


def _load(source: str, shares: list[float]) -> Scene:
    """A terrain with swarms laid out on it, or a saved scene. A download appends its progress to `shares`."""
    if source in DOWNLOADS:
        fetch(source, shares.append)
    scene = (
        load_scene(source) if Path(source).suffix.lower() == ".json" else swarm_scene(load_terrain(source))
    )
    if not scene.terrain:
        raise LabError("This scene has no terrain. Open it in the Blobs tab.")
    return scene


def terrain_tab(pool: Pool, lessons: Mapping[str, Lesson]) -> Bench:
    space, timing, balance = terrain_sliders().values()
    with gr.Row(elem_classes=["controls", "bench"]):
        choices = [(title, name) for name, title in TERRAINS.items()] + [("Your own file", OWN)]
        listed = gr.Dropdown(
            choices, value=opening_terrain(), label="Terrain", filterable=False, scale=3, min_width=200
        )
        sliders = {
            "sigma_space": gr.Slider(label="σ1 · space", **space, **SLIDER),
            "sigma_time": gr.Slider(label="σ2 · time", **timing, **SLIDER),
            "balance": gr.Slider(label="Avoid ↔ ground", **balance, **SLIDER),
        }
        upload = gr.UploadButton("Open file", **BUTTON)
        save_scene = gr.Button("Save scene", elem_classes="save-scene", **BUTTON)
        save_waypoints = gr.Button("Waypoints", **BUTTON)
    stage = Stage(opening_terrain, space["value"], on_terrain=True)
    with gr.Accordion("More settings, and a film of the crossing", open=False, elem_classes="more"):
        bench = Bench(pool, stage, sliders)
        presentation_fold(bench)
    add_aids(bench)
    take_cues(bench, lessons)

    def open_terrain(request: gr.Request, source: str | None, recipe: str) -> Iterator[list[Any]]:
        if not source or source == OWN:
            yield bench.told(news=source and "Open file takes LAS, LAZ, GeoTIFF, XYZ, CSV, PLY and NPY.")
            return
        shares: list[float] = []
        try:
            with ThreadPoolExecutor(1) as background:
                loading = background.submit(_load, source, shares)
                while wait([loading], timeout=0.2).not_done:
                    doing = f"Downloading… {shares[-1]:.0%}" if shares else "Opening…"
                    yield bench.told(news=f"{TERRAINS.get(source, Path(source).name)}: {doing}")
            yield bench.opened(request, loading.result(), source if source in TERRAINS else None, recipe)
        except LabError as error:
            yield bench.told(notice=str(error))

    bench.open_on(listed, upload, open_terrain, "terrain")
    save_scene_on(bench, save_scene)
    save_paths_on(bench, save_waypoints, "-waypoints.csv", waypoints_csv)
    return bench
