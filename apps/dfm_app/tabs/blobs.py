"""The Blobs tab: draw or load a scene, and watch three methods solve it."""

import math
import re
import time
from collections.abc import Iterator
from typing import Any

import gradio as gr

from dfm_app.jobs.job import Job
from dfm_app.jobs.pool import Pool
from dfm_app.stage.component import Stage, message
from dfm_app.stage.drawing import Drawings
from dfm_lab.errors import LabError
from dfm_lab.flow.recipes import RECIPES
from dfm_lab.paths import paths_csv
from dfm_lab.scenes.readers import PRESETS, load_scene
from dfm_lab.scenes.scene import Scene
from dfm_lab.settings import Settings

FEED_INTERVAL = 0.08
OWN_SCENE = "own"
QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private", "trigger_mode": "multiple"}


def sigma_sliders(scene: Scene, recipe: str = "default") -> tuple[dict[str, Any], dict[str, Any]]:
    """The value and range of σ1 and σ2. The range of σ1 follows the size of the scene."""
    space, timing = RECIPES[recipe].bandwidths(scene.radius, scene.dim)
    step = 10.0 ** (math.floor(math.log10(space)) - 1)
    return (
        {"value": space, "minimum": step, "maximum": float(f"{0.8 * scene.radius:.1g}"), "step": step},
        {"value": timing, "minimum": 0.01, "maximum": 1, "step": 0.01},
    )


def _file_name(drawing: dict[str, Any], ending: str) -> str:
    return (re.sub(r"\W+", "-", drawing["name"].lower().replace("'", "")).strip("-")[:60] or "scene") + ending


class Actions:
    """What the tab's controls do. `view` is the stage's value."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.drawings = pool, Drawings()

    def solve(self, request: gr.Request, view: dict[str, Any], **chosen: Any) -> Iterator[dict[str, Any]]:
        visitor, revision = str(request.session_hash), view["revision"]
        jobs: list[Job] = []
        try:
            if not view["stopped"]:
                scene = self.drawings.to_scene(view["drawing"])
                for name, label in (("sigma_space", "σ1 (space)"), ("sigma_time", "σ2 (time)")):
                    if chosen[name] is None:
                        raise LabError(f"{label} needs a number.")
                given = {name: value for name, value in chosen.items() if value not in (None, "")}
                jobs = [Job.of(scene, Settings(method=method, **given)) for method in view["methods"]]
            error = None
        except LabError as problem:
            error = str(problem)
        wish = self.pool.request(visitor, jobs, revision)
        if not jobs:
            yield {"revision": revision, "error": error}
        for reports in self.pool.follow(visitor, wish):
            yield {"revision": revision, "panels": [report.view for report in reports]}
            time.sleep(FEED_INTERVAL)

    def open(self, source: str, recipe: str) -> tuple[Any, ...]:
        if source == OWN_SCENE:
            return message(blank=True), gr.skip(), gr.skip()
        try:
            scene = load_scene(source)
            drawing = self.drawings.from_scene(scene)
        except LabError as error:
            return message(notice=str(error)), gr.skip(), gr.skip()
        sliders = [gr.update(**slider) for slider in sigma_sliders(scene, recipe)]
        return message(drawing=drawing | {"preset": source if source in PRESETS else None}), *sliders

    def reset_sigmas(self, view: dict[str, Any], recipe: str) -> list[Any]:
        try:
            return [
                gr.update(**slider)
                for slider in sigma_sliders(self.drawings.to_scene(view["drawing"]), recipe)
            ]
        except LabError:
            return [gr.skip()] * 2  # The training that follows says what is wrong with the drawing.

    def save_scene(self, view: dict[str, Any]) -> dict[str, Any]:
        try:
            text = self.drawings.to_scene(view["drawing"]).to_json()
        except LabError as error:
            return message(notice=f"The scene cannot be saved yet. {error}")
        return message(file=_file_name(view["drawing"], ".json"), text=text)

    def save_paths(self, view: dict[str, Any], request: gr.Request) -> dict[str, Any]:
        reports = self.pool.latest(str(request.session_hash))
        if not reports or not all(report.paths for report in reports):
            return message(notice="The paths can be saved once all three panels have finished training.")
        # A cached run may have been trained under other names.
        names = [condition["name"] for condition in view["drawing"]["conditions"]]
        unique = {report.paths.method: report.paths for report in reports if report.paths}
        return message(
            file=_file_name(view["drawing"], "-paths.csv"), text=paths_csv(names, unique.values()).decode()
        )


def blobs_tab(pool: Pool, opening: str) -> None:
    actions, scene = Actions(pool), load_scene(opening)
    space, timing = sigma_sliders(scene)
    slider: dict[str, Any] = {"scale": 3, "min_width": 240, "buttons": [], "elem_classes": "retrains"}
    button: dict[str, Any] = {"size": "md", "scale": 0, "min_width": 100}
    with gr.Row(elem_id="controls"):
        choices = [(load_scene(name).name, name) for name in PRESETS] + [("Your own scene", OWN_SCENE)]
        preset = gr.Dropdown(choices, value=opening, label="Scene", filterable=False, scale=2, min_width=200)
        sigma_space = gr.Slider(label="σ1 · space: how far apart to keep", **space, **slider)
        sigma_time = gr.Slider(label="σ2 · time: for how long", **timing, **slider)
        upload = gr.UploadButton("Open file", **button)
        save_scene, save_paths = gr.Button("Save scene", **button), gr.Button("Save paths", **button)
    stage = Stage("blobs-stage", actions.drawings.from_scene(scene) | {"preset": opening}, space["value"])
    with (
        gr.Accordion("More settings", open=False, elem_id="more"),
        gr.Row(elem_classes=["retrains", "on-enter"]),
    ):
        recipes = [("Tuned", "default"), ("The paper's (slow)", "paper")]
        recipe = gr.Radio(recipes, value="default", label="Recipe", scale=2, min_width=280)
        schedules = [("Two-stage", "two-stage"), ("Interleaved", "interleaved")]
        schedule = gr.Radio(schedules, value="two-stage", label="DFM's schedule", scale=2, min_width=280)
        seed = gr.Number(0, label="Seed", min_width=90)
        steps = gr.Textbox(label="Training steps", placeholder="automatic", max_lines=1, min_width=130)
        rate = gr.Textbox(label="Learning rate", placeholder="automatic", max_lines=1, min_width=130)
        reset = gr.Button("Reset σ1 and σ2", size="md", min_width=150)
    settings = {
        "sigma_space": sigma_space,
        "sigma_time": sigma_time,
        "recipe": recipe,
        "schedule": schedule,
        "seed": seed,
        "steps": steps,
        "learning_rate": rate,
    }

    def solve(request: gr.Request, view: dict[str, Any], *values: Any) -> Iterator[dict[str, Any]]:
        yield from actions.solve(request, view, **dict(zip(settings, values, strict=True)))

    sigmas, retrain = [sigma_space, sigma_time], stage.call("request")
    # Values go unprocessed to `Settings`, which words the errors.
    stage.view.submit(solve, [stage.view, *settings.values()], stage.feed, preprocess=False, **QUIET)
    stage.view.submit(None, stage.view, preset, js=f"(view) => view.drawing.preset ?? '{OWN_SCENE}'")
    sigma_space.change(None, sigma_space, js=stage.call("showSigma"))
    gr.on([reset.click, stage.view.retry], actions.reset_sigmas, [stage.view, recipe], sigmas, **QUIET).then(
        None, js=retrain
    )
    for event, source in ((preset.input, preset), (upload.upload, upload)):
        event(actions.open, [source, recipe], [stage.post, *sigmas], **QUIET)
    save_scene.click(actions.save_scene, stage.view, stage.post, **QUIET)
    save_paths.click(actions.save_paths, stage.view, stage.post, **QUIET)
