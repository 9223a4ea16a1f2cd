"""What the Blobs and Terrain tabs share: a stage, the settings around it, and training."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import gradio as gr

from dfm_app import links
from dfm_app.cue import Cue, Look, page_cue
from dfm_app.jobs.job import Report
from dfm_app.jobs.pool import Pool
from dfm_app.sliders import sliders_for
from dfm_app.stage.component import AIDS, Stage, message
from dfm_app.stage.truth import survey
from dfm_app.visitors import Visitor, limits_of
from dfm_lab.errors import LabError
from dfm_lab.paths import Paths
from dfm_lab.scenes.scene import Scene

FEED_INTERVAL = 0.08
QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private", "trigger_mode": "multiple"}
SLIDER: dict[str, Any] = {"scale": 3, "min_width": 200, "buttons": [], "elem_classes": "retrains"}
BUTTON: dict[str, Any] = {"size": "md", "scale": 0, "min_width": 100}
USUAL_LOOK = Look()
OWN = "own"
"""The scene list's entry for whatever is not one of its presets."""

View = dict[str, Any]
"""The stage's value; see `stage/component.py`."""


def file_name(scene_name: str, ending: str) -> str:
    return (re.sub(r"\W+", "-", scene_name.lower().replace("'", "")).strip("-")[:60] or "scene") + ending


class Bench:
    """Makes the folded settings, and trains whenever the stage asks.

    sliders: the tab's own controls, by the name of their setting.
    """

    def __init__(self, pool: Pool, stage: Stage, sliders: dict[str, gr.Slider]) -> None:
        self.pool, self.stage, self.sliders = pool, stage, sliders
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
        self.inputs = [stage.view, *self.settings.values()]
        stage.view.submit(self.solve, self.inputs, stage.feed, preprocess=False, **QUIET)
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
        jobs, limits = [], limits_of(request)
        about = {"revision": view["revision"], "settings": values, "megabytes": limits.megabytes}
        try:
            if not view["stopped"]:
                cue = self.cue(request, view, values)
                jobs, link = cue.jobs(), links.to_link(cue)
                about |= {"survey": survey(cue.scene), "link": link, "whole": links.holds_scene(link)}
        except LabError as error:
            about["error"] = str(error)
        following = self.pool.do(self.visitor(request), jobs, view["revision"])
        if not jobs:
            yield about
        for reports in following:
            yield about | {"panels": [report.text for report in reports]}
            if not all(report.ended for report in reports):
                time.sleep(FEED_INTERVAL)

    def cue(self, request: gr.Request, view: View, values: Sequence[Any], look: Any = USUAL_LOOK) -> Cue:
        """What the visitor has on the stage and in the controls, within their limits."""
        scene, drawing = self.scene(request, view), view["drawing"]
        chosen = dict(zip(self.settings, values, strict=True))
        for name, slider in self.sliders.items():
            if chosen[name] is None:
                raise LabError(f"“{slider.label}” needs a number.")
        given = {name: value for name, value in chosen.items() if value not in (None, "")}
        cue = page_cue(scene, drawing.get("terrain") or drawing.get("preset"), view["methods"], given, look)
        limits_of(request).check(cue.settings)
        return cue

    def reset(self, request: gr.Request, view: View, recipe: str) -> list[Any]:
        try:
            return self._slider_updates(self.scene(request, view), recipe)
        except LabError:
            return [gr.skip()] * len(self.sliders)  # The training that follows says what is wrong.

    def opened(self, request: gr.Request, scene: Scene, preset: str | None, recipe: str) -> list[Any]:
        """What an opener returns to put a scene on the stage."""
        drawing = self.stage.drawings.from_scene(scene, preset, Visitor.of(request))
        return [message(drawing=drawing), *self._slider_updates(scene, recipe)]

    def told(self, **content: Any) -> list[Any]:
        """What an opener returns to pass on a message and change nothing."""
        return [message(**content), *[gr.skip()] * len(self.sliders)]

    def open_on(
        self, listed: gr.Dropdown, upload: gr.UploadButton, opener: Callable[..., Any], field: str
    ) -> None:
        """Call `opener(request, source, recipe)` for a choice or file; the list shows the drawn `field`.

        The list also changes when it is set from the stage; the source is then `None`.
        """
        names = json.dumps([name for _, name in listed.choices])
        doc = f"{self.stage.script}?.drawing.doc"
        on_stage = f"({names}.find((name) => name === {doc}.{field}) ?? '{OWN}')"
        if_new = f"(source, recipe) => [source === {on_stage} ? null : source, recipe]"
        outputs = [self.stage.post, *self.sliders.values()]
        choosing = listed.change(opener, [listed, self.recipe], outputs, js=if_new, **QUIET)
        upload.upload(opener, [upload, self.recipe], outputs, **QUIET)
        for event in (self.stage.view.submit, choosing.then):
            event(None, None, listed, js=f"() => {on_stage}")

    def scene(self, request: gr.Request, view: View) -> Scene:
        return self.stage.drawings.to_scene(view["drawing"], Visitor.of(request))

    @staticmethod
    def check_finished(reports: Sequence[Report]) -> None:
        if not reports or not all(report.motion for report in reports):
            raise LabError("All three panels need to finish training first.")

    def finished_paths(self, request: gr.Request) -> list[Paths]:
        """One for each panel."""
        self.check_finished(reports := self.pool.latest(self.visitor(request)))
        return [report.motion.paths for report in reports if report.motion]

    def leave(self, request: gr.Request) -> None:
        self.pool.forget(*(self.visitor(request, line) for line in ("", *AIDS)))

    def _slider_updates(self, scene: Scene, recipe: str) -> list[Any]:
        return [gr.update(**slider) for slider in sliders_for(scene, recipe).values()]

    def visitor(self, request: gr.Request, aid: str = "") -> str:
        """The pool's name for what one open tab wants of this bench's panels, or of one of its aids."""
        return f"{request.session_hash} {self.stage.name} {aid}"
