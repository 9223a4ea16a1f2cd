"""The fold that has PyVista render a panel, plays the film and shows the model."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from dfm_app.tabs.bench import Bench, View, file_name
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
        film = gr.Video(
            label="Film", show_label=False, autoplay=True, loop=True, height=360, visible=False, scale=3
        )
        model = gr.Model3D(label="Model", height=360, visible=False, scale=2, camera_position=(0, 55, None))
        files = gr.File(label="Save", file_count="multiple", visible=False, scale=1, min_width=240)

    def render(view: View, index: int, request: gr.Request) -> Iterator[dict[Any, Any]]:
        yield {status: "Setting the scene…"}
        with tempfile.TemporaryDirectory() as folder:
            wanted = [
                Path(folder, file_name(view["drawing"], suffix)) for suffix in (".gltf", ".png", ".mp4")
            ]
            try:
                for share in present(bench.scene(view), bench.finished_paths(request)[index], wanted):
                    yield {status: f"Filming… {share:.0%}"}
                outcome = "Done. Drag the model to turn it."
            except LabError as error:
                outcome = str(error)
            made = {path.suffix: str(path) for path in wanted if path.exists()}
            shown = {film: made.get(".mp4"), model: made.get(".gltf"), files: list(made.values()) or None}
            yield {status: outcome} | {
                part: gr.update(value=value, visible=bool(value)) for part, value in shown.items()
            }

    start.click(
        render,
        [bench.stage.view, panel],
        [status, film, model, files],
        show_progress="hidden",
        api_visibility="private",
        concurrency_limit=1,
        concurrency_id="pyvista",
    ).then(None, js=SCROLL_DOWN)
