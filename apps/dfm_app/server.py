"""Starting and stopping the page's server."""

import signal
import socket
import sys
import time
import webbrowser
from contextlib import closing, suppress
from pathlib import Path

import psutil

from dfm_app.cue import opening_cue
from dfm_app.jobs.image_training import ImageTrainingJob
from dfm_app.jobs.pool import CORES, TURN, Pool
from dfm_app.jobs.translating import Translating
from dfm_app.lessons import read_lessons
from dfm_app.visitors import is_loopback
from dfm_lab.errors import LabError
from dfm_lab.scenes.readers import PRESETS, load_scene

EVERYWHERE = "0.0.0.0"
OPENING = "paper-2d"
CLASS_WORKERS = 6
SETTLING_SECONDS = 5
"""The first page loads before the lessons are trained ahead."""


def network_addresses() -> list[str]:
    """This machine's own IPv4 addresses. Those of containers and tunnels usually come last."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        entry.address
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up
        and entry.family == socket.AF_INET
        and not entry.address.startswith(("127.", "169.254."))
    ]
    return sorted(found, key=lambda address: not address.startswith(("192.168.", "10.")))


def _check_address(host: str, port: int | None) -> None:
    """Fail now, rather than after Gradio has loaded."""
    for tried, problem in (
        (0, f"--host {host} is not an IPv4 address of this machine. Try {EVERYWHERE}."),
        (port or 0, f"Port {port} is not available. Choose another with --port."),
    ):
        try:
            socket.create_server((host, tried)).close()
        except OSError:
            raise LabError(problem) from None


def serve(host: str, port: int | None, password: str | None, folder: Path | None, open_browser: bool) -> None:
    """Serve until interrupted. `folder` holds further lessons."""
    _check_address(host, port)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    for_class = not is_loopback(host)
    addresses = network_addresses() if host == EVERYWHERE else [host] * for_class
    with (
        Pool(min(CLASS_WORKERS if for_class else TURN, CORES), humble=for_class) as pool,
        closing(Translating()) as translating,
        closing(ImageTrainingJob()) as training,
    ):
        # The workers load torch and train the opening scene while this process loads Gradio.
        pool.request("start-up", opening_cue(load_scene(OPENING)).jobs())
        lessons = read_lessons(folder)

        from dfm_app.page import build_page, launch_options

        page = build_page(pool, translating, training, lessons, OPENING, next(iter(addresses), None))
        try:
            page.launch(server_name=host, server_port=port, **launch_options(password))
        except OSError:
            raise LabError("No port is free there. Choose another with --port.") from None
        url = f"http://{'127.0.0.1' if host == EVERYWHERE else host}:{page.server_port}/"
        door = "with the password" if password else "with no password"
        for address in addresses:
            print(f"Your class can open http://{address}:{page.server_port}/ {door}")
        print(f"DFM Lab is at {url} (Ctrl-C stops it)", flush=True)
        if open_browser:
            webbrowser.open(url)
        with suppress(KeyboardInterrupt):
            time.sleep(SETTLING_SECONDS)
            presets = [opening_cue(load_scene(name), name) for name in PRESETS if for_class]
            cues = [*(lesson.cue for lesson in lessons.values()), *presets]
            pool.prepare([job for cue in cues for job in cue.jobs()])
            while True:
                time.sleep(3600)
        print("\nDFM Lab has stopped.")
