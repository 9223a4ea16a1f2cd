"""The Faces tab: translate a photo with each trained method; at this machine, train or import more."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import gradio as gr
from tqdm import tqdm

from dfm_app import shelf
from dfm_app.jobs.image_training import ImageTrainingJob, Standing
from dfm_app.jobs.translating import Translating
from dfm_app.stage.booth import booth, data_url, monitor
from dfm_app.stage.component import message
from dfm_app.tabs.bench import OWN, QUIET
from dfm_app.visitors import is_local
from dfm_lab.errors import LabError
from dfm_lab.flow.methods import METHODS
from dfm_lab.images import checkpoints, face2bitmoji
from dfm_lab.images.settings import COMPARED, DEMO, FACE2BITMOJI, IMAGE_METHODS

NOT_HERE = "Models can be trained and imported only at the machine that runs the lab."
NOTES_SHOWN = 200
ABOUT = {
    FACE2BITMOJI: f"{face2bitmoji.TERMS} The download is about 280 MB. On two CPU cores, DFM is ready in "
    "about 15 minutes, and each further method takes as long.",
    DEMO: "The lab draws these pictures itself. Three methods take 2 to 3 minutes on a laptop.",
    OWN: "Name one folder that holds trainA and trainB, or the source's folder and the target's. Conditions "
    "come from label files, such as trainA_attr.csv, or from a sub-folder for each.",
}
START = {FACE2BITMOJI: "Accept the terms, download and train", DEMO: "Train", OWN: "Train"}
OWN_FIELDS = {
    "data": ("Folder", "/path/to/data"),
    "target": ("Target's folder", "if it is apart"),
    "attribute": ("Attribute", "Male"),
    "source_labels": ("Source's label file", "automatic"),
    "target_labels": ("Target's label file", "automatic"),
}


def _news(standing: Standing) -> dict[str, Any]:
    progress = standing.progress
    left = f", {tqdm.format_interval(progress.seconds_left)} left" if progress.seconds_left else ""
    doing = {"running": f"{progress.doing}… {progress.share:.0%}{left}", "stopping": "Saving and stopping…"}
    notes, more = standing.notes[:NOTES_SHOWN], len(standing.notes) - NOTES_SHOWN
    news = {
        "status": doing.get(standing.state, standing.outcome),
        "failed": standing.failed,
        "share": progress.share,
        "losses": progress.losses,
        "notes": [f"Folder: {standing.folder}", *notes, *[f"… and {more:,} more."] * (more > 0)],
    }
    with suppress(FileNotFoundError):
        preview = checkpoints.preview_file(standing.folder, progress.method or "")
        # A new preview means a new checkpoint, which the booth then loads.
        news |= {
            "preview": data_url(preview.read_bytes()),
            "saved": f"{preview.stat().st_mtime_ns} {standing.state}",
        }
    return news | {"model": standing.folder.name}


def faces_tab(tab: gr.Tab, translating: Translating, job: ImageTrainingJob) -> None:
    booth(translating)
    with gr.Accordion("Train or import a model", open=False, elem_classes="more", elem_id="training"):
        with gr.Column(visible=False) as local_only:
            with gr.Row():
                sets = [("Face2Bitmoji", FACE2BITMOJI), ("Demo", DEMO), ("Your own", OWN)]
                data = gr.Radio(sets, value=FACE2BITMOJI, label="Pictures", scale=4, min_width=360)
                known = [(METHODS[name].label, name) for name in IMAGE_METHODS]
                methods = gr.CheckboxGroup(
                    known, value=list(COMPARED), label="Methods", scale=6, min_width=360
                )
                sizes = [(name or "automatic", name) for name in ("", "laptop", "gpu", "paper")]
                size = gr.Dropdown(sizes, value="", label="Size", filterable=False, scale=1, min_width=150)
                steps = gr.Textbox(
                    label="Steps", placeholder="automatic", max_lines=1, scale=1, min_width=120
                )
            with gr.Row(visible=False) as own_row:
                own = [
                    gr.Textbox(label=label, placeholder=hint, max_lines=1)
                    for label, hint in OWN_FIELDS.values()
                ]
                skip = gr.Checkbox(label="Skip unmatched pictures and rows")
            about = gr.Markdown(ABOUT[FACE2BITMOJI])
            with gr.Row(elem_classes="controls"):
                start = gr.Button(START[FACE2BITMOJI], variant="primary", size="md", scale=0, min_width=300)
                stop = gr.Button("Stop", size="md", scale=0, min_width=90, interactive=False)
                resume = gr.Button("Resume", size="md", scale=0, min_width=240, interactive=False)
                place = gr.Textbox(
                    placeholder="A training folder on this machine",
                    label="Folder to import",
                    container=False,
                    max_lines=1,
                )
                from_folder = gr.Button("Import folder", size="md", scale=0, min_width=130)
                from_files = gr.UploadButton(
                    "Import files", file_count="multiple", size="md", scale=0, min_width=130
                )
        shown = monitor()
    timer = gr.Timer(1, active=False)
    outputs = [shown, start, stop, resume, timer, local_only]

    def guarded(action: Callable[..., dict[str, Any] | None]) -> Callable[..., list[Any]]:
        """Run an action for a local visitor alone, and then show how things stand."""

        @wraps(action)
        def respond(request: gr.Request, *values: Any) -> list[Any]:
            if not is_local(request):
                return [message(status=NOT_HERE), *[gr.skip()] * (len(outputs) - 1)]
            try:
                said = action(request, *values)
            except (LabError, OSError) as error:
                said = {"status": str(error), "failed": True}
            active = job.active  # Read first, so that the timer never stops on stale news.
            waiting = None if active else shelf.unfinished()
            return [
                message(**(said or (_news(job.standing) if job.standing else {}))),
                gr.update(interactive=not active),
                gr.update(interactive=active),
                gr.update(
                    interactive=bool(waiting), value=f"Resume “{waiting.name}”" if waiting else "Resume"
                ),
                gr.Timer(active=active),
                gr.update(visible=True),
            ]

        return respond

    def look(request: gr.Request) -> None:
        pass

    def begin(
        request: gr.Request, choice: str, names: list[str], size: str, steps: str, skip: bool, *fields: str
    ) -> None:
        asked: dict[str, Any] = {"data": choice}
        if choice == OWN:
            asked = {
                name: (text or "").strip(" \"'") or None
                for name, text in zip(OWN_FIELDS, fields, strict=True)
            }
            asked["skip_unmatched"] = skip
        if not (asked["data"] and names):
            raise LabError(
                "Choose at least one method." if asked["data"] else "Name the folder with the pictures."
            )
        ordered = [name for name in IMAGE_METHODS if name in names]
        folder = shelf.new_folder(Path(asked["data"]).name)
        job.start(folder, methods=ordered, size=size or None, steps=steps or None, **asked)

    def halt(request: gr.Request) -> None:
        job.stop()

    def go_on(request: gr.Request) -> None:
        if folder := shelf.unfinished():
            job.start(folder, data=None)

    def imported(files: list[Path], wish: str) -> dict[str, Any]:
        name = shelf.add(files, wish)
        return {"status": f"Imported as “{name}”.", "model": name, "saved": name, "choose": True}

    def import_files(request: gr.Request, files: list[str]) -> dict[str, Any]:
        return imported(list(map(Path, files)), "imported")

    def import_folder(request: gr.Request, text: str) -> dict[str, Any]:
        folder = Path((text or "").strip(" \"'")).expanduser()
        if not (text and folder.is_dir()):
            raise LabError(
                f"There is no folder “{text or ''}”. Type the one that `dfm-lab faces train` was given."
            )
        return imported(list(folder.iterdir()), folder.resolve().name)

    gr.on([tab.select, timer.tick], guarded(look), None, outputs, **QUIET)
    start.click(guarded(begin), [data, methods, size, steps, skip, *own], outputs, **QUIET)
    stop.click(guarded(halt), None, outputs, **QUIET)
    resume.click(guarded(go_on), None, outputs, **QUIET)
    from_files.upload(guarded(import_files), from_files, outputs, **QUIET)
    gr.on([from_folder.click, place.submit], guarded(import_folder), place, outputs, **QUIET)
    data.change(
        lambda choice: [ABOUT[choice], START[choice], gr.update(visible=choice == OWN)],
        data,
        [about, start, own_row],
        **QUIET,
    )
