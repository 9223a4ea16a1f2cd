"""The Blobs tab: draw or load a scene, and watch three methods solve it."""

from collections.abc import Mapping
from typing import Any

import gradio as gr

from dfm_app.jobs.pool import Pool
from dfm_app.lessons import Lesson
from dfm_app.sliders import sliders_for
from dfm_app.stage.component import Stage
from dfm_app.tabs.aids import add_aids
from dfm_app.tabs.bench import BUTTON, OWN, SLIDER, Bench
from dfm_app.tabs.cues import take_cues
from dfm_app.tabs.presentation import presentation_fold
from dfm_app.tabs.saving import save_paths_on, save_scene_on
from dfm_lab.errors import LabError
from dfm_lab.paths import paths_csv
from dfm_lab.scenes.readers import PRESETS, load_scene


def blobs_tab(pool: Pool, lessons: Mapping[str, Lesson], opening: str) -> Bench:
    space, timing = sliders_for(load_scene(opening)).values()
    with gr.Row(elem_classes=["controls", "bench"]):
        choices = [(load_scene(name).name, name) for name in PRESETS] + [("Your own scene", OWN)]
        preset = gr.Dropdown(choices, value=opening, label="Scene", filterable=False, scale=2, min_width=200)
        sliders = {
            "sigma_space": gr.Slider(label="σ1 · space: how far apart to keep", **space, **SLIDER),
            "sigma_time": gr.Slider(label="σ2 · time: for how long", **timing, **SLIDER),
        }
        upload = gr.UploadButton("Open file", **BUTTON)
        save_scene = gr.Button("Save scene", elem_classes="save-scene", **BUTTON)
        save_paths = gr.Button("Save paths", **BUTTON)
    stage = Stage(lambda: opening, space["value"], on_terrain=False)
    with gr.Accordion("More settings, and a film of a 3D scene", open=False, elem_classes="more"):
        bench = Bench(pool, stage, sliders)
        presentation_fold(bench)
    add_aids(bench)
    take_cues(bench, lessons)

    def open_scene(request: gr.Request, source: str | None, recipe: str) -> list[Any]:
        if not source or source == OWN:
            return bench.told(blank=bool(source))
        try:
            scene = load_scene(source)
            if scene.terrain:
                raise LabError("This file holds a terrain. Open it in the Terrain tab.")
            return bench.opened(request, scene, source if source in PRESETS else None, recipe)
        except LabError as error:
            return bench.told(notice=str(error))

    bench.open_on(preset, upload, open_scene, "preset")
    save_scene_on(bench, save_scene)
    save_paths_on(bench, save_paths, "-paths.csv", paths_csv)
    return bench
