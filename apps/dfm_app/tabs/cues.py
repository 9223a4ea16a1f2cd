"""Setting a bench's stage and every control at once."""

from collections.abc import Mapping
from typing import Any

import gradio as gr

from dfm_app import links
from dfm_app.lessons import Lesson
from dfm_app.sliders import Sliders, sliders_for
from dfm_app.stage.component import message
from dfm_app.tabs.bench import QUIET, Bench
from dfm_app.visitors import Visitor
from dfm_lab.errors import LabError


def take_cues(bench: Bench, lessons: Mapping[str, Lesson]) -> None:
    """The stage asks for a `lesson`, a `link`, or what it `kept` over a reload."""
    stage, settings = bench.stage, bench.settings

    def controls(values: dict[str, Any], ranges: Sliders) -> list[Any]:
        unset = {name: {"value": ""} for name in settings} | ranges
        return [
            gr.update(**unset[name] | ({} if values[name] is None else {"value": values[name]}))
            for name in settings
        ]

    def restore(request: gr.Request, kept: dict[str, Any]) -> list[Any]:
        values = dict(zip(settings, kept["settings"], strict=True))
        try:
            ranges = sliders_for(bench.scene(request, kept), values["recipe"])
        except LabError:
            ranges = {}  # An unfinished drawing is kept all the same.
        return [message(cue=kept), *controls(values, ranges)]

    def take(request: gr.Request, event: gr.EventData) -> list[Any]:
        asked = event._data
        if "kept" in asked:
            return restore(request, asked["kept"])
        try:
            cue = lessons[asked["lesson"]].cue if "lesson" in asked else links.from_link(asked["link"])
            if bool(cue.scene.terrain) != stage.on_terrain:
                raise LabError("Cannot open this link. Its scene belongs in another tab.")
            drawing = stage.drawings.from_scene(cue.scene, cue.named, Visitor.of(request))
        except LabError as error:
            return [message(refused=str(error)), *[gr.skip()] * len(settings)]
        sent = {"drawing": drawing, "methods": cue.methods, "view": cue.view.model_dump()}
        ranges = sliders_for(cue.scene, cue.settings.recipe)
        return [message(cue=sent), *controls(cue.settings.model_dump(), ranges)]

    stage.view.cue(take, None, [stage.post, *settings.values()], **QUIET)
