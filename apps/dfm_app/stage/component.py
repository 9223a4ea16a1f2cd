"""The stage as Gradio components.

`gr.Plot` drops frames and resets the camera at each update, so the stage is a `gr.HTML` with a constant
template. Every line runs one way, so that a stream of pictures never overwrites an edit or another stream:

    view    browser → Python   its value is {revision, drawing, methods, stopped}; `submit` asks for training
    feed    Python → browser   the state of every panel, for one revision
    post    Python → browser   one-off messages: a notice, news, a drawing to open, or a file to save
    aids    both ways          for each of AIDS, an event of `view` that asks, and a line that answers
"""

import json
import uuid
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import gradio as gr
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from dfm_app.stage import land
from dfm_app.stage.drawing import Drawings
from dfm_app.stage.setup import THEME_CSS, WEB, stage_setup
from dfm_app.visitors import Visitor
from dfm_lab.errors import LabError
from dfm_lab.scenes.readers import load_scene

AIDS = ("probe", "replay", "sweep", "exports")
# The addresses change with the files, so a browser never mixes cached scripts with new ones.
WEB_URL = f"/stage-{max(path.stat().st_mtime_ns for path in WEB.iterdir())}"
PLOTLY_URL = f"/plotly-{version('plotly')}"
HEAD = f"<style>{THEME_CSS}</style>" + "".join(
    f'<link rel="stylesheet" href="{WEB_URL}/{name}.css">' for name in ("stage", "booth", "room")
)


def static_routes() -> list[Mount]:
    return [
        Mount(WEB_URL, StaticFiles(directory=WEB)),
        Mount(PLOTLY_URL, StaticFiles(packages=[("plotly", "package_data")])),
    ]


def message(**content: Any) -> dict[str, Any]:
    """A value for a line. The stamp makes a repeated message count as a change."""
    return content | {"stamp": uuid.uuid4().hex}


def room(lessons: list[dict[str, str]], address: str | None) -> gr.HTML:
    """The title and the buttons that all tabs share. `address` is where a class reaches the page."""
    return gr.HTML(
        html_template=(WEB / "room.html").read_text("utf-8"),
        js_on_load=f"""import('{WEB_URL}/room.js').then(({{ room }}) =>
            room.open(element, {json.dumps(lessons)}, {json.dumps(address)}));""",
        apply_default_css=False,
        elem_id="title",
    )


class Stage:
    """`opening` names the scene to start with. It is asked again for each visitor."""

    def __init__(self, opening: Callable[[], str], sigma: float, on_terrain: bool) -> None:
        setup = stage_setup(on_terrain) | {"sigma": sigma, "plotlyUrl": f"{PLOTLY_URL}/plotly.min.js"}
        self.name, self.drawings, self.on_terrain = f"{setup['tab']}-stage", Drawings(), on_terrain

        def first_drawing(*_: object) -> dict[str, Any]:
            preset = opening()
            return self.drawings.from_scene(load_scene(preset), preset, Visitor(preset))

        def terrain(ref: str) -> dict[str, Any] | None:
            try:
                return land.encode(self.drawings.terrain(ref))
            except LabError:
                return None  # The training that follows says why.

        # Gradio knows an event of its own making by finding its name, in quotes, in the script.
        self.view = gr.HTML(
            html_template=(WEB / "stage.html").read_text("utf-8"),
            js_on_load=f"""// Events: {json.dumps([*AIDS, "cue", "pick"])}
                Promise.all([import('{WEB_URL}/live.js'), server.first_drawing()]).then(
                ([{{ LiveStage }}, drawing]) => {{
                    const send = (event, value, data) => {{ props.value = value; trigger(event, data); }};
                    const setup = {{ ...{json.dumps(setup)}, drawing, fetchTerrain: server.terrain }};
                    element.closest('#{self.name}').stage = new LiveStage(element, setup, send);
                }});""",
            server_functions=[first_drawing, terrain],
            apply_default_css=False,
            elem_id=self.name,
            elem_classes="stage-host",
        )
        self.feed, self.post = self._line("showProgress"), self._line("receive")
        self.aids = {name: self._line(f"{name}.receive") for name in AIDS}

    @property
    def script(self) -> str:
        """JavaScript for the object of web/live.js."""
        return f"document.getElementById('{self.name}').stage"

    def call(self, method: str) -> str:
        """JavaScript that hands an event's inputs to one of that object's methods."""
        return f"(...values) => {{ {self.script}?.{method}(...values); }}"

    def _line(self, method: str) -> gr.HTML:
        watch = f"watch('value', () => ({self.call(method)})(props.value));"
        return gr.HTML(html_template="", js_on_load=watch, elem_classes="stage-line")
