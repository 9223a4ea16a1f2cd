"""The stage as Gradio components.

`gr.Plot` drops frames and resets the camera at each update, so the stage is a `gr.HTML` with a constant
template. Three one-way lines keep a stream of pictures from ever overwriting an edit:

    view   browser → Python   its value is {revision, drawing, methods, stopped}; `submit` asks for training
    feed   Python → browser   the state of every panel, for one revision
    post   Python → browser   one-off messages: a notice, news, a drawing to open, or a file to save
"""

import json
import uuid
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from dfm_app.stage import land
from dfm_app.stage.drawing import Drawings
from dfm_lab.errors import LabError
from dfm_lab.flow.methods import METHODS, compared
from dfm_lab.scenes.readers import load_scene
from dfm_lab.scenes.scene import MAX_CONDITIONS
from dfm_lab.scenes.swarms import SPREADS
from dfm_lab.viz import style

MAX_SWARMS = 6
WEB = Path(__file__).with_name("web")
# The addresses change with the files, so a browser never mixes cached scripts with new ones.
WEB_URL = f"/stage-{max(path.stat().st_mtime_ns for path in WEB.iterdir())}"
PLOTLY_URL = f"/plotly-{version('plotly')}"
HEAD = "".join(f'<link rel="stylesheet" href="{WEB_URL}/{name}.css">' for name in ("stage", "booth"))


def static_routes() -> list[Mount]:
    return [
        Mount(WEB_URL, StaticFiles(directory=WEB)),
        Mount(PLOTLY_URL, StaticFiles(packages=[("plotly", "package_data")])),
    ]


def message(**content: Any) -> dict[str, Any]:
    """A value for `post`. The stamp makes a repeated message count as a change."""
    return content | {"stamp": uuid.uuid4().hex}


class Stage:
    """`opening` names the scene to start with. It is asked again for each visitor."""

    def __init__(self, name: str, opening: Callable[[], str], sigma: float, on_terrain: bool) -> None:
        self.name, self.drawings = name, Drawings()
        setup = {
            "name": name,
            "onTerrain": on_terrain,
            "sigma": sigma,
            "panels": compared(on_terrain),
            "methods": {
                key: {"label": method.label, "summary": method.summary, "avoids": method.avoids_collisions}
                for key, method in METHODS.items()
                if method.suits(on_terrain)
            },
            "maxConditions": MAX_SWARMS if on_terrain else MAX_CONDITIONS,
            "swarmSpreads": SPREADS,
            "style": {
                "colours": style.COLOURS,
                "markers": style.MARKERS,
                "timeColours": style.TIME_COLOURS,
                "groundColours": style.GROUND_COLOURS,
                "zoneColour": style.ZONE_COLOUR,
            },
            "plotlyUrl": f"{PLOTLY_URL}/plotly.min.js",
        }

        def first_drawing(*_: object) -> dict[str, Any]:
            preset = opening()
            return self.drawings.from_scene(load_scene(preset), preset)

        def terrain(ref: str) -> dict[str, Any] | None:
            try:
                return land.encode(self.drawings.terrain(ref))
            except LabError:
                return None  # The training that follows says why.

        self.view = gr.HTML(
            html_template=(WEB / "stage.html").read_text("utf-8"),
            js_on_load=f"""Promise.all([import('{WEB_URL}/stage.js'), server.first_drawing()]).then(
                ([{{ Stage }}, drawing]) => {{
                    const send = (event, value) => {{ props.value = value; trigger(event); }};
                    const setup = {{ ...{json.dumps(setup)}, drawing, fetchTerrain: server.terrain }};
                    element.closest('#{name}').stage = new Stage(element, setup, send);
                }});""",
            server_functions=[first_drawing, terrain],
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
