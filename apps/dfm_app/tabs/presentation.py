"""The fold that has PyVista render a panel, plays the film and shows the model."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from dfm_app.tabs.bench import QUIET, Bench, View, file_name
from dfm_lab.errors import LabError
from dfm_lab.viz.presentation import present

# The player and the model take a moment to load, and only then have a height.
SCROLL_DOWN = "() => { setTimeout(() => scrollTo({ top: 1e5, behavior: 'smooth' }), 800); }"


def presentation_fold(bench: Bench) -> None:
    with gr.Row():
        places = [("Left", 0), ("Middle", 1), ("Right", 2)]
        panel = gr.Radio(places, value=0, label="Panel to film", scale=2, min_width=280)
        status = gr.Textbox(
            "A lit view with an orbiting camera, as MP4, PNG and glTF.", label="PyVista", scale=5
        )
        start = gr.Button("Render the film", variant="primary", size="md", min_width=150)
    with gr.Row():
        # "hidden" keeps them mounted. The model viewer stays blank if it is mounted with its value.
        shape: dict[str, Any] = {"height": 360, "visible": "hidden", "interactive": False}
        film = gr.Video(label="Film", show_label=False, autoplay=True, loop=True, scale=3, **shape)
        model = gr.Model3D(label="Model", scale=2, camera_position=(180, 55, None), **shape)
        files = gr.File(label="Save", file_count="multiple", scale=1, min_width=240, **shape)

    def render(view: View, index: int, request: gr.Request) -> Iterator[dict[Any, Any]]:
        yield {status: "Setting the scene…"}
        with tempfile.TemporaryDirectory() as folder:
            wanted = [
                Path(folder, file_name(view["drawing"]["name"], suffix))
                for suffix in (".gltf", ".png", ".mp4")
            ]
            try:
                for share in present(
                    bench.scene(request, view), bench.finished_paths(request)[index], wanted
                ):
                    yield {status: f"Filming… {share:.0%}"}
                outcome = "Done. Drag the model to turn it."
            except LabError as error:
                outcome = str(error)
            made = [str(path) for path in wanted if path.exists()]
            yield {status: outcome, files: gr.update(value=made or None, visible=bool(made) or "hidden")}

    def show(made: list[str] | None) -> list[Any]:
        by_suffix = {Path(path).suffix: path for path in made or []}
        return [
            gr.update(value=by_suffix.get(suffix), visible=suffix in by_suffix or "hidden")
            for suffix in (".mp4", ".gltf")
        ]

    rendering = start.click(
        render,
        [bench.stage.view, panel],
        [status, files],
        concurrency_limit=1,
        concurrency_id="pyvista",
        show_progress="hidden",
        api_visibility="private",
    )
    rendering.then(show, files, [film, model], **QUIET).then(None, js=SCROLL_DOWN)
