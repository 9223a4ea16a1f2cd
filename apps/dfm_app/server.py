"""Starting and stopping the page's server."""

import signal
import sys
import time
import webbrowser
from contextlib import closing

from dfm_app.jobs.image_training import ImageTrainingJob
from dfm_app.jobs.job import Job
from dfm_app.jobs.pool import Pool
from dfm_app.jobs.translating import Translating
from dfm_lab import Settings, load_scene
from dfm_lab.errors import LabError
from dfm_lab.flow.methods import compared

LOOPBACK = "127.0.0.1"
OPENING = "paper-2d"


def serve(port: int | None, open_browser: bool) -> None:
    """Serve until interrupted."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with Pool() as pool, closing(Translating()) as translating, closing(ImageTrainingJob()) as training:
        # The workers load torch and train the opening scene while this process loads Gradio.
        opening = load_scene(OPENING)
        pool.request("start-up", [Job.of(opening, Settings(method=method)) for method in compared()])

        from dfm_app.page import build_page, launch_options

        page = build_page(pool, translating, training, OPENING)
        try:
            _, url, _ = page.launch(server_name=LOOPBACK, server_port=port, **launch_options())
        except OSError:
            busy = f"Port {port} is not available" if port else "No port near 7860 is free"
            raise LabError(f"{busy}. Choose another with --port.") from None
        print(f"DFM Lab is at {url} (Ctrl-C stops it)", flush=True)
        if open_browser:
            webbrowser.open(url)
        while True:
            time.sleep(3600)
