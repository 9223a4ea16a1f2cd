"""Starting the real server and using its page in Chromium. The browser tests share this."""

import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PROGRAM = (sys.executable, "-m", "dfm_app")
FAKE_WEBCAM = ("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(
    *options: str, program: Sequence[Any] = PROGRAM, cwd: Path | None = None
) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """Run `dfm-lab`, and give its address once it answers."""
    port = free_port()
    command = [*program, "--no-browser", "--port", str(port), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as process:
        try:
            if not (process.stdout and any("DFM Lab is at" in line for line in process.stdout)):
                raise RuntimeError("The server did not start.")
            yield f"http://127.0.0.1:{port}/", process
        finally:
            process.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        # Without a GPU, Chromium offers WebGL only when asked to.
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader", *FAKE_WEBCAM]
        )


class Lab:
    """The page, as a user meets it. `ask` and `wait` take JavaScript in which `stage` is the stage."""

    def __init__(
        self, browser: Browser, url: str, ready: str = "stage.panels[0].plot.lens", **context: Any
    ) -> None:
        self.page: Page = browser.new_page(**{"viewport": {"width": 1366, "height": 768}, **context})
        self.errors: list[str] = []
        self.addresses: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        self.page.on("request", lambda request: self.addresses.append(request.url))
        self.page.goto(url, wait_until="commit")
        self.wait(ready)

    @staticmethod
    def _script(code: str) -> str:
        shown = "[...document.querySelectorAll('.stage-host')].find((host) => host.offsetParent)"
        return f"(stage => stage && ({code}))({shown}?.stage)"

    def ask(self, code: str) -> Any:
        return self.page.evaluate(self._script(code))

    def wait(self, code: str, seconds: float = 30) -> None:
        self.page.wait_for_function(self._script(f"Boolean({code})"), timeout=1000 * seconds)

    def settle(self) -> None:
        """Wait until every panel has finished what was last asked for."""
        self.wait("stage.panels?.every((p) => p.state === 'done' && p.shown.revision === stage.revision)")

    @contextmanager
    def retraining(self) -> Iterator[None]:
        """Around an action that asks for training: wait until that is done."""
        before = self.ask("stage.revision")
        yield
        self.wait(f"stage.revision > {before}")
        self.settle()

    def open_link(self, link: str) -> None:
        """Paste a link, less its version, into the address bar."""
        self.page.evaluate(f"history.replaceState(null, '', '#'); location.hash = 'v=1&{link}'")
        tab = "terrain" if "tab=terrain" in link else "blobs"
        self.wait(f"stage.setup?.tab === '{tab}' && location.hash.includes('methods=')")
        self.settle()

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose_scene(self, name: str) -> None:
        self.page.get_by_label("Scene", exact=True).click()
        self.page.get_by_role("option", name=name).click()

    def enter(self, label: str, value: object) -> None:
        """Type a number beside a slider."""
        box = self.page.get_by_role("spinbutton", name=label)
        box.fill(str(value))
        box.press("Enter")

    def scrub(self, t: float) -> None:
        self.page.get_by_role("slider", name="Time t").fill(f"{t:g}")
        self.wait("stage.panels.every(({ plot }) => !plot.glide && plot.paintedAt === stage.player.t)")

    def pixel(self, *point: float) -> tuple[float, float]:
        """Where a point of the scene is on the screen, in the first panel."""
        x, y, _ = self.ask(f"stage.panels[0].plot.lens.project(...{list(map(float, point))})")
        box = self.ask("stage.panels[0].plot.element.getBoundingClientRect().toJSON()")
        return box["x"] + x, box["y"] + y

    def drag(self, *points: tuple[float, ...]) -> None:
        """Drag the mouse through points of the scene; with one point, click."""
        first, *rest = (self.pixel(*point) for point in points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for spot in rest:
            self.page.mouse.move(*spot, steps=3)
        self.page.mouse.up()

    def upload(self, path: Path) -> None:
        with self.page.expect_file_chooser() as chooser:
            self.press("Open file")
        chooser.value.set_files(path)

    def download(self, button: str, folder: Path) -> Path:
        with self.page.expect_download() as saved:
            self.press(button)
        saved.value.save_as(folder / saved.value.suggested_filename)
        return folder / saved.value.suggested_filename

    def texts(self, selector: str) -> list[str]:
        return self.page.locator(f"{selector}:visible").all_inner_texts()
