"""What the Blobs and Terrain tabs share: a stage, the settings around it, training, and saving."""

import json
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import gradio as gr

from dfm_app.jobs.job import Job
from dfm_app.jobs.pool import Pool
from dfm_app.stage.component import Stage, message
from dfm_app.stage.truth import survey
from dfm_lab.errors import LabError
from dfm_lab.paths import Paths
from dfm_lab.scenes.scene import Scene
from dfm_lab.settings import Settings

FEED_INTERVAL = 0.08
QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private", "trigger_mode": "multiple"}
SLIDER: dict[str, Any] = {"scale": 3, "min_width": 200, "buttons": [], "elem_classes": "retrains"}
BUTTON: dict[str, Any] = {"size": "md", "scale": 0, "min_width": 100}
OWN = "own"
"""The scene list's entry for whatever is not one of its presets."""

View = dict[str, Any]
"""The stage's value; see `stage/component.py`."""


def file_name(drawing: dict[str, Any], ending: str) -> str:
    return (re.sub(r"\W+", "-", drawing["name"].lower().replace("'", "")).strip("-")[:60] or "scene") + ending


def _repeats(methods: list[str]) -> list[int]:
    """For each panel, how many before it show the same method."""
    return [methods[:place].count(method) for place, method in enumerate(methods)]


class Bench:
    """Makes the folded settings, and trains whenever the stage asks.

    sliders: the tab's own controls, by the name of their setting.
    defaults: the sliders' values and ranges for a scene and a recipe, in the same order.
    """

    def __init__(
        self,
        pool: Pool,
        stage: Stage,
        sliders: dict[str, gr.Slider],
        defaults: Callable[[Scene, str], list[dict[str, Any]]],
    ) -> None:
        self.pool, self.stage, self.sliders, self.defaults = pool, stage, sliders, defaults
        with gr.Row(elem_classes=["retrains", "on-enter"]):
            recipes = [("Tuned", "default"), ("The paper's (slow)", "paper")]
            self.recipe = gr.Radio(recipes, value="default", label="Recipe", scale=2, min_width=280)
            schedules = [("Two-stage", "two-stage"), ("Interleaved", "interleaved")]
            automatic: dict[str, Any] = {"placeholder": "automatic", "max_lines": 1, "min_width": 130}
            self.settings: dict[str, Any] = {
                **sliders,
                "recipe": self.recipe,
                "schedule": gr.Radio(schedules, value="two-stage", label="Schedule", scale=2, min_width=280),
                "seed": gr.Number(0, label="Seed", min_width=90),
                "steps": gr.Textbox(label="Training steps", **automatic),
                "learning_rate": gr.Textbox(label="Learning rate", **automatic),
            }
            reset = gr.Button("Reset the sliders", size="md", min_width=150)

        # Values go unprocessed to `Settings`, which words the errors.
        stage.view.submit(
            self.solve, [stage.view, *self.settings.values()], stage.feed, preprocess=False, **QUIET
        )
        sliders["sigma_space"].change(None, sliders["sigma_space"], js=stage.call("showSigma"))
        resetting = gr.on(
            [reset.click, stage.view.retry],
            self.reset,
            [stage.view, self.recipe],
            list(sliders.values()),
            **QUIET,
        )
        resetting.then(None, js=stage.call("request"))

    def solve(self, request: gr.Request, view: View, *values: Any) -> Iterator[dict[str, Any]]:
        revision, error = view["revision"], None
        try:
            jobs = [] if view["stopped"] else self._jobs(view, dict(zip(self.settings, values, strict=True)))
        except LabError as problem:
            jobs, error = [], str(problem)
        wish = self.pool.request(self._visitor(request), jobs, revision)
        if not jobs:
            yield {"revision": revision, "error": error}
        about = survey(jobs[0].scene) if jobs else None
        for reports in self.pool.follow(self._visitor(request), wish):
            yield {"revision": revision, "survey": about, "panels": [report.view for report in reports]}
            time.sleep(FEED_INTERVAL)

    def reset(self, view: View, recipe: str) -> list[Any]:
        try:
            return self._slider_updates(self.scene(view), recipe)
        except LabError:
            return [gr.skip()] * len(self.sliders)  # The training that follows says what is wrong.

    def opened(self, scene: Scene, preset: str | None, recipe: str) -> list[Any]:
        """What an opener returns to put a scene on the stage."""
        return [
            message(drawing=self.stage.drawings.from_scene(scene, preset)),
            *self._slider_updates(scene, recipe),
        ]

    def told(self, **content: Any) -> list[Any]:
        """What an opener returns to pass on a message and change nothing."""
        return [message(**content), *[gr.skip()] * len(self.sliders)]

    def open_on(
        self, listed: gr.Dropdown, upload: gr.UploadButton, opener: Callable[..., Any], field: str
    ) -> None:
        """Call `opener(source, recipe)` for a choice or a file, and keep the list on the drawing's `field`.

        The list also changes when it is set from the stage; the source is then `None`.
        """
        names = json.dumps([name for _, name in listed.choices])
        doc = f"document.getElementById('{self.stage.name}').stage?.drawing.doc"
        on_stage = f"({names}.find((name) => name === {doc}.{field}) ?? '{OWN}')"
        if_new = f"(source, recipe) => [source === {on_stage} ? null : source, recipe]"
        outputs = [self.stage.post, *self.sliders.values()]
        choosing = listed.change(opener, [listed, self.recipe], outputs, js=if_new, **QUIET)
        upload.upload(opener, [upload, self.recipe], outputs, **QUIET)
        for event in (self.stage.view.submit, choosing.then):
            event(None, None, listed, js=f"() => {on_stage}")

    def scene(self, view: View) -> Scene:
        return self.stage.drawings.to_scene(view["drawing"])

    def finished_paths(self, request: gr.Request) -> list[Paths]:
        """One for each panel."""
        reports = self.pool.latest(self._visitor(request))
        if not reports or not all(report.paths for report in reports):
            raise LabError("All three panels need to finish training first.")
        return [report.paths for report in reports if report.paths]

    def save_scene_on(self, button: gr.Button) -> None:
        self._save_on(button, ".json", lambda scene, request: scene.to_json())

    def save_paths_on(
        self, button: gr.Button, ending: str, table: Callable[[Scene, list[Paths]], bytes]
    ) -> None:
        def text(scene: Scene, request: gr.Request) -> str:
            panels = self.finished_paths(request)
            repeats = _repeats([paths.method for paths in panels])
            named = [
                replace(p, method=f"{p.method} #{k + 1}") if k else p
                for p, k in zip(panels, repeats, strict=True)
            ]
            return table(scene, named).decode()

        self._save_on(button, ending, text)

    def leave(self, request: gr.Request) -> None:
        self.pool.forget(self._visitor(request))

    def _save_on(self, button: gr.Button, ending: str, text: Callable[[Scene, gr.Request], str]) -> None:
        def save(view: View, request: gr.Request) -> dict[str, Any]:
            try:
                return message(file=file_name(view["drawing"], ending), text=text(self.scene(view), request))
            except LabError as error:
                return message(notice=f"Nothing was saved. {error}")

        button.click(save, self.stage.view, self.stage.post, **QUIET)

    def _jobs(self, view: View, chosen: dict[str, Any]) -> list[Job]:
        scene = self.scene(view)
        for name, slider in self.sliders.items():
            if chosen[name] is None:
                raise LabError(f"“{slider.label}” needs a number.")
        given = {name: value for name, value in chosen.items() if value not in (None, "")}
        # Panels that repeat a method take the following seeds.
        methods, seed = view["methods"], Settings(**given).seed
        seeds = [seed + repeat for repeat in _repeats(methods)]
        return [
            Job.of(scene, Settings(**given | {"method": m, "seed": s}))
            for m, s in zip(methods, seeds, strict=True)
        ]

    def _slider_updates(self, scene: Scene, recipe: str) -> list[Any]:
        return [gr.update(**slider) for slider in self.defaults(scene, recipe)]

    def _visitor(self, request: gr.Request) -> str:
        return f"{request.session_hash} {self.stage.name}"
