"""The stage as Gradio components.

`gr.Plot` drops frames and resets the camera at each update, so the stage is a `gr.HTML` with a constant
template. Three one-way lines keep a stream of pictures from ever overwriting an edit:

    view   browser → Python   its value is {revision, drawing, methods, stopped}; `submit` asks for training
    feed   Python → browser   the state of every panel, for one revision
    post   Python → browser   one-off messages: a notice, a drawing to open, or a file to save
"""

import json
import uuid
from importlib.metadata import version
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from dfm_lab.flow.methods import COMPARED, METHODS
from dfm_lab.scenes.scene import MAX_CONDITIONS
from dfm_lab.viz.style import COLOURS, MARKERS, TIME_COLOURS

WEB = Path(__file__).with_name("web")
# The addresses change with the files, so a browser never mixes cached scripts with new ones.
WEB_URL = f"/stage-{max(path.stat().st_mtime_ns for path in WEB.iterdir())}"
PLOTLY_URL = f"/plotly-{version('plotly')}"
HEAD = f'<link rel="stylesheet" href="{WEB_URL}/stage.css">'


def static_routes() -> list[Mount]:
    return [
        Mount(WEB_URL, StaticFiles(directory=WEB)),
        Mount(PLOTLY_URL, StaticFiles(packages=[("plotly", "package_data")])),
    ]


def message(**content: Any) -> dict[str, Any]:
    """A value for `post`. The stamp makes a repeated message count as a change."""
    return content | {"stamp": uuid.uuid4().hex}


class Stage:
    def __init__(self, name: str, drawing: dict[str, Any], sigma: float) -> None:
        self.name = name
        setup = {
            "name": name,
            "drawing": drawing,
            "sigma": sigma,
            "panels": COMPARED,
            "methods": {
                key: {"label": method.label, "summary": method.summary, "avoids": method.avoids_collisions}
                for key, method in METHODS.items()
            },
            "maxConditions": MAX_CONDITIONS,
            "style": {"colours": COLOURS, "markers": MARKERS, "timeColours": TIME_COLOURS},
            "plotlyUrl": f"{PLOTLY_URL}/plotly.min.js",
        }
        self.view = gr.HTML(
            html_template=(WEB / "stage.html").read_text("utf-8"),
            js_on_load=f"""import('{WEB_URL}/stage.js').then(({{ Stage }}) => {{
                const send = (event, value) => {{ props.value = value; trigger(event); }};
                element.closest('#{name}').stage = new Stage(element, {json.dumps(setup)}, send);
            }});""",
            apply_default_css=False,
            elem_id=name,
            elem_classes="stage-host",
        )
        self.feed, self.post = self._line("showProgress"), self._line("receive")

    def call(self, method: str) -> str:
        """JavaScript that hands an event's inputs to a method of web/stage.js."""
        return f"(...values) => {{ document.getElementById('{self.name}').stage?.{method}(...values); }}"

    def _line(self, method: str) -> gr.HTML:
        watch = f"watch('value', () => ({self.call(method)})(props.value));"
        return gr.HTML(html_template="", js_on_load=watch, elem_classes="stage-line")
