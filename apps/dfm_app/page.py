"""The Gradio app around the tabs."""

from pathlib import Path
from typing import Any

import gradio as gr

from dfm_app.jobs.image_training import ImageTrainingJob
from dfm_app.jobs.pool import Pool
from dfm_app.jobs.translating import Translating
from dfm_app.stage import component
from dfm_app.tabs.blobs import blobs_tab
from dfm_app.tabs.faces import faces_tab
from dfm_app.tabs.terrain import terrain_tab

HOUR = 3600
MAX_UPLOAD = "1gb"


def build_page(pool: Pool, translating: Translating, training: ImageTrainingJob, opening: str) -> gr.Blocks:
    with gr.Blocks(
        title="DFM Lab", analytics_enabled=False, fill_width=True, delete_cache=(HOUR, HOUR)
    ) as page:
        gr.HTML("<h1>DFM Lab <small>Diversified Flow Matching, live</small></h1>", elem_id="title")
        with gr.Tabs(elem_id="tabs"):
            with gr.Tab("Blobs"):
                blobs = blobs_tab(pool, opening)
            with gr.Tab("Faces") as tab:
                faces_tab(tab, translating, training)
            with gr.Tab("Terrain"):
                terrain = terrain_tab(pool)
        for bench in (blobs, terrain):
            page.unload(bench.leave)
    # By default one visitor's stream of pictures would hold up everyone else's.
    return page.queue(default_concurrency_limit=None)


def launch_options() -> dict[str, Any]:
    """Everything that the page needs comes from this server, and nothing is reported anywhere."""
    theme = gr.themes.Base(
        primary_hue="blue",
        neutral_hue="slate",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )
    return {
        "theme": theme,
        "css_paths": Path(__file__).with_name("page.css"),
        "favicon_path": Path(__file__).with_name("icon.svg"),
        "head": component.HEAD,
        "app_kwargs": {"routes": component.static_routes()},
        "max_file_size": MAX_UPLOAD,
        "footer_links": [],
        "prevent_thread_lock": True,
        "quiet": True,
        "share": False,
        "ssr_mode": False,
        "enable_monitoring": False,
        "run_history": False,
        "mcp_server": False,
    }
