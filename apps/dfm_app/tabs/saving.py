"""The buttons that save a bench's scene and its paths."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import gradio as gr

from dfm_app.cue import repeats
from dfm_app.stage.component import message
from dfm_app.tabs.bench import QUIET, Bench, View, file_name
from dfm_lab.errors import LabError
from dfm_lab.paths import Paths
from dfm_lab.scenes.scene import Scene


def save_scene_on(bench: Bench, button: gr.Button) -> None:
    _save_on(bench, button, ".json", lambda scene, request: scene.to_json())


def save_paths_on(
    bench: Bench, button: gr.Button, ending: str, table: Callable[[Scene, list[Paths]], bytes]
) -> None:
    def text(scene: Scene, request: gr.Request) -> str:
        panels = bench.finished_paths(request)
        earlier = repeats(tuple(paths.method for paths in panels))
        named = [
            replace(p, method=f"{p.method} #{k + 1}") if k else p
            for p, k in zip(panels, earlier, strict=True)
        ]
        return table(scene, named).decode()

    _save_on(bench, button, ending, text)


def _save_on(bench: Bench, button: gr.Button, ending: str, text: Callable[[Scene, gr.Request], str]) -> None:
    def save(view: View, request: gr.Request) -> dict[str, Any]:
        try:
            scene = bench.scene(request, view)
            return message(file=file_name(scene.name, ending), text=text(scene, request))
        except LabError as error:
            return message(notice=f"Nothing was saved. {error}")

    button.click(save, bench.stage.view, bench.stage.post, **QUIET)
