"""The Blobs tab: draw or load a scene, and watch three methods solve it."""

import math
from typing import Any

import gradio as gr

from dfm_app.jobs.pool import Pool
from dfm_app.stage.component import Stage
from dfm_app.tabs.bench import BUTTON, OWN, SLIDER, Bench
from dfm_app.tabs.presentation import presentation_fold
from dfm_lab.errors import LabError
from dfm_lab.paths import paths_csv
from dfm_lab.scenes.readers import PRESETS, load_scene
from dfm_lab.scenes.scene import Scene
from dfm_lab.settings import Settings


def slider_defaults(scene: Scene, recipe: str = "default") -> list[dict[str, Any]]:
    """σ1 and σ2. The range of σ1 follows the size of the scene."""
    space, timing = Settings(recipe=recipe).recipe_for(scene).bandwidths(scene.radius, scene.dim)
    step = 10.0 ** (math.floor(math.log10(space)) - 1)
    return [
        {"value": space, "minimum": step, "maximum": float(f"{0.8 * scene.radius:.1g}"), "step": step},
        {"value": timing, "minimum": 0.01, "maximum": 1, "step": 0.01},
    ]


def blobs_tab(pool: Pool, opening: str) -> Bench:
    space, timing = slider_defaults(load_scene(opening))
    with gr.Row(elem_classes="controls"):
        choices = [(load_scene(name).name, name) for name in PRESETS] + [("Your own scene", OWN)]
        preset = gr.Dropdown(choices, value=opening, label="Scene", filterable=False, scale=2, min_width=200)
        sliders = {
            "sigma_space": gr.Slider(label="σ1 · space: how far apart to keep", **space, **SLIDER),
            "sigma_time": gr.Slider(label="σ2 · time: for how long", **timing, **SLIDER),
        }
        upload = gr.UploadButton("Open file", **BUTTON)
        save_scene, save_paths = gr.Button("Save scene", **BUTTON), gr.Button("Save paths", **BUTTON)
    stage = Stage("blobs-stage", lambda: opening, space["value"], on_terrain=False)
    with gr.Accordion("More settings, and a film of a 3D scene", open=False, elem_classes="more"):
        bench = Bench(pool, stage, sliders, slider_defaults)
        presentation_fold(bench)

    def open_scene(source: str | None, recipe: str) -> list[Any]:
        if not source or source == OWN:
            return bench.told(blank=bool(source))
        try:
            scene = load_scene(source)
            if scene.terrain:
                raise LabError("This file holds a terrain. Open it in the Terrain tab.")
            return bench.opened(scene, source if source in PRESETS else None, recipe)
        except LabError as error:
            return bench.told(notice=str(error))

    bench.open_on(preset, upload, open_scene, "preset")
    bench.save_scene_on(save_scene)
    bench.save_paths_on(save_paths, "-paths.csv", paths_csv)
    return bench
