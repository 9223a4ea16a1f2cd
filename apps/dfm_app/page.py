"""The Gradio app around the tabs."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware

from dfm_app.jobs.image_training import ImageTrainingJob
from dfm_app.jobs.pool import Pool
from dfm_app.jobs.translating import Translating
from dfm_app.lessons import Lesson
from dfm_app.stage import component
from dfm_app.tabs.blobs import blobs_tab
from dfm_app.tabs.faces import faces_tab
from dfm_app.tabs.terrain import terrain_tab
from dfm_app.visitors import UploadLimit

HOUR = 3600
THREADS = 400
"""Each stream holds a thread while it waits, and a visitor can have several."""


def _tab(label: str) -> gr.Tab:
    """A tab that web/room.js knows by name."""
    tab = gr.Tab(label, elem_id=label.lower())
    tab.select(None, js=f"() => {{ document.getElementById('title').room?.enter('{label.lower()}'); }}")
    return tab


def build_page(
    pool: Pool,
    translating: Translating,
    training: ImageTrainingJob,
    lessons: Mapping[str, Lesson],
    opening: str,
    address: str | None,
) -> gr.Blocks:
    with gr.Blocks(
        title="DFM Lab", analytics_enabled=False, fill_width=True, delete_cache=(HOUR, HOUR)
    ) as page:
        component.room([lesson.card for lesson in lessons.values()], address)
        with gr.Tabs(elem_id="tabs"):
            with _tab("Blobs"):
                blobs = blobs_tab(pool, lessons, opening)
            with _tab("Faces") as tab:
                faces_tab(tab, translating, training)
            with _tab("Terrain"):
                terrain = terrain_tab(pool, lessons)
        for bench in (blobs, terrain):
            page.unload(bench.leave)
    # By default one visitor's stream of pictures would hold up everyone else's.
    return page.queue(default_concurrency_limit=None)


def launch_options(password: str | None) -> dict[str, Any]:
    """Everything that the page needs comes from this server, and nothing is reported anywhere."""
    theme = gr.themes.Base(
        primary_hue="blue",
        neutral_hue="slate",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )

    def admits(name: str, given: str) -> bool:
        return secrets.compare_digest(given.encode(), (password or "").encode())

    return {
        "auth": admits if password else None,
        "auth_message": "DFM Lab. Give any name, and the password for this class.",
        "max_threads": THREADS,
        "theme": theme,
        "css_paths": Path(__file__).with_name("page.css"),
        "favicon_path": Path(__file__).with_name("icon.svg"),
        "head": component.HEAD,
        "app_kwargs": {"routes": component.static_routes(), "middleware": [Middleware(UploadLimit)]},
        "footer_links": [],
        "prevent_thread_lock": True,
        "quiet": True,
        "share": False,
        "ssr_mode": False,
        "enable_monitoring": False,
        "run_history": False,
        "mcp_server": False,
    }
