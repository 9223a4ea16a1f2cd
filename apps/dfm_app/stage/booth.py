"""The booth: the Faces tab's picture, as a Gradio component, and the functions that its script calls.

The browser crops a photo and sends only the crop, inside the call. So no photo is ever written to disk.
"""

import base64
import binascii
import io
import json
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np

from dfm_app import shelf
from dfm_app.jobs.translating import Translating
from dfm_app.stage.component import WEB_URL
from dfm_app.stage.setup import WEB
from dfm_lab.errors import ImageError, LabError
from dfm_lab.flow.methods import METHODS
from dfm_lab.images import checkpoints
from dfm_lab.images.animation import morph_gif
from dfm_lab.images.pictures import encoded, read_picture, sheet
from dfm_lab.images.settings import DEMO
from dfm_lab.viz import style

NAME = "faces-booth"
MAX_CROP_BYTES = 2_000_000
Message = dict[str, Any]


def data_url(content: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _answering(function: Callable[[Message], Message]) -> Callable[[Message], Message]:
    @wraps(function)
    def answer(question: Message) -> Message:
        try:
            return function(question)
        except (LabError, OSError) as error:
            # The system's own wording would show a visitor this machine's paths.
            return {"error": getattr(error, "strerror", None) or str(error)}

    return answer


def _describe(name: str, folder: Path) -> Message | None:
    try:
        cards = checkpoints.cards_in(folder)
    except LabError as error:
        return {"name": name, "title": name, "error": str(error), "methods": []}
    if not cards:
        return None
    first = next(iter(cards.values()))
    methods = [
        {
            "name": method,
            "label": METHODS[method].label,
            "summary": METHODS[method].summary,
            "facts": f"{card.step:,} steps"
            + ("" if card.finished else f" of {card.size.field_descent.steps:,}")
            + (f" · paths bend by {card.bend:.0%} of their length" if METHODS[method].objective else ""),
        }
        for method, card in cards.items()
    ]
    title = "Demo: drawn faces" if name == DEMO else name
    return {
        "name": name,
        "title": f"{title} ({first.size.side} px)",
        "drawn": first.settings.data == DEMO,
        "conditions": first.conditions,
        "methods": methods,
    }


def booth(translating: Translating) -> gr.HTML:
    @_answering
    def models(question: Message) -> Message:
        """The list, and the samples of the model that is asked for, or else of the first."""
        folders = shelf.folders()
        listed = [model for name, folder in folders.items() if (model := _describe(name, folder))]
        usable = [model["name"] for model in listed if model["methods"]]
        chosen = (
            question.get("model") if any(m["name"] == question.get("model") for m in listed) else usable[0]
        )
        samples = None
        with suppress(FileNotFoundError):
            samples = data_url((folders[str(chosen)] / checkpoints.SAMPLES).read_bytes())
        return {"models": listed, "chosen": chosen, "samples": samples}

    def morphs(question: Message) -> dict[str, np.ndarray]:
        folder = shelf.folder_of(question.get("model"))
        cards, crop = checkpoints.cards_in(folder), str(question.get("picture"))
        if len(crop) > MAX_CROP_BYTES:
            raise ImageError("The picture is larger than a crop can be.")
        try:
            file = io.BytesIO(base64.b64decode(crop.partition(",")[2]))
        except binascii.Error:
            raise ImageError("The picture arrived damaged.") from None
        return {
            method: translating.morph(
                folder, method, read_picture(file, card.size.side), bool(question.get("reverse"))
            )
            for method, card in cards.items()
            if question.get("method") in (None, method)
        }

    @_answering
    def morph(question: Message) -> Message:
        return {
            "strips": {name: data_url(encoded(sheet([frames]))) for name, frames in morphs(question).items()}
        }

    @_answering
    def gif(question: Message) -> Message:
        return {"gif": data_url(morph_gif(morphs(question)), "gif")}

    return gr.HTML(
        html_template=(WEB / "booth.html").read_text("utf-8"),
        js_on_load=f"""import('{WEB_URL}/booth.js').then(({{ Booth }}) => {{
            element.closest('#{NAME}').stage = new Booth(element, server, {json.dumps(style.TIME_COLOURS)});
        }});""",
        server_functions=[models, morph, gif],
        apply_default_css=False,
        elem_id=NAME,
        elem_classes="stage-host",
    )


def monitor() -> gr.HTML:
    """Shows the value that `tabs/faces.py` gives it, and keeps the booth's list up to date."""
    return gr.HTML(
        html_template='<div class="stage monitor"></div>',
        js_on_load=f"""import('{WEB_URL}/monitor.js').then(({{ Monitor }}) => {{
            const monitor = new Monitor(element.querySelector('.monitor'), document.getElementById('{NAME}'));
            monitor.show(props.value);
            watch('value', () => monitor.show(props.value));
        }});""",
        apply_default_css=False,
    )
