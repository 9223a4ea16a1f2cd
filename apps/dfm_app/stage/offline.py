"""The stage as one HTML file, which plays recorded results with no server and no network."""

import base64
import gzip
import json
import re
from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from dfm_app.cue import Cue
from dfm_app.jobs.job import Report
from dfm_app.stage import land
from dfm_app.stage.drawing import Drawings
from dfm_app.stage.setup import THEME_CSS, WEB, stage_setup
from dfm_app.stage.truth import survey
from dfm_app.visitors import Visitor

IMPORT = re.compile(r'from "\./([\w-]+\.js)"')


def _read(name: str) -> str:
    return (WEB / name).read_text("utf-8")


def _script_json(value: Any) -> str:
    """JSON that cannot end the script element that it is in."""
    return json.dumps(value).replace("<", "\\u003c")


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A script and all that it imports, as data addresses. Those cannot import by a relative path."""
    if name not in found:
        bare = IMPORT.sub(r'from "\1"', source := _read(name))
        found[name] = f"data:text/javascript;base64,{base64.b64encode(bare.encode()).decode()}"
        for imported in IMPORT.findall(source):
            _modules(imported, found)
    return found


@cache
def _plotly() -> str:
    script = files("plotly").joinpath("package_data", "plotly.min.js").read_bytes()
    return base64.b64encode(gzip.compress(script, 6)).decode()


def offline_page(cue: Cue, reports: Sequence[Report], dark: bool) -> bytes:
    scene = cue.scene
    sigmas = [settings.sigma_space for settings in cue.panels() if settings.sigma_space]
    drawing = Drawings().from_scene(scene, cue.named, Visitor()) | {"panels": None}
    recording = {
        "setup": stage_setup(bool(scene.terrain)) | {"panels": cue.methods, "sigma": max(sigmas, default=0)},
        "drawing": drawing,
        "view": cue.view.model_dump(exclude={"probe", "sweep", "replay", "lesson"}),
        "survey": survey(scene),
        "panels": [report.view for report in reports],
        "land": scene.terrain and land.encode(scene.terrain),
        "plotly": "" if scene.terrain else _plotly(),
    }
    page = Template(_read("offline.html")).substitute(
        title=escape(scene.name or "A scene"),
        theme="dark" if dark else "",
        styles="\n".join([THEME_CSS, *map(_read, ("stage.css", "room.css", "offline.css"))]),
        stage=_read("stage.html"),
        modules=_script_json({"imports": _modules("offline.js", {})}),
        recording=_script_json(recording),
    )
    return page.encode()
