"""Time the page in Chromium, from the command to the hundredth retrain: python benchmarks/page.py"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from delivery import random_scene
from driver import Lab, chromium, server
from engine import SIZES, write_scene
from measure import megabytes, report, timed
from terrain_files import hill, write_las

# Seconds from the next release of a pointer or key to the first new picture, and to the last result.
STOPWATCH = """void (window.lap = new Promise((finish) => {
  let start, first;
  const before = stage.revision;
  for (const type of ['pointerup', 'keydown']) addEventListener(type, () => (start ??= performance.now()), { once: true, capture: true });
  const old = stage.panels.map((panel) => panel.plot.picture);
  (function look() {
    const now = (performance.now() - start) / 1000;
    if (stage.panels.some((panel, i) => panel.plot.picture !== old[i])) first ??= now;
    const done = stage.panels.every((p) => p.state === 'done' && p.shown.revision === stage.revision);
    if (done && stage.revision > before) finish([first, now]);
    else requestAnimationFrame(look);
  })();
}))"""  # noqa: E501
START_COUNTING = """void (window.frameTimes = [], (function count(times) {
  requestAnimationFrame((now) => { times.push(now); if (times === window.frameTimes) count(times); });
})(window.frameTimes))"""
FRAME_RATE = "1000 * (frameTimes.length - 1) / (frameTimes.at(-1) - frameTimes[0])"


def time_drags(lab: Lab, name: str, rng: np.random.Generator) -> None:
    """Dragging a blob retrains all three methods."""
    laps = []
    lab.ask(START_COUNTING)
    for _ in range(5):
        x, y, *_ = lab.ask("stage.drawing.items[0].shape.centre")
        lab.ask(STOPWATCH)
        lab.drag((x, y), (x + rng.uniform(0.3, 0.6) * rng.choice([-1, 1]), y + rng.uniform(-0.5, 0.5)))
        laps.append(lab.ask("window.lap"))
    first, last = np.median(laps, 0)
    report(f"{name}: first new picture", first, "s", "≤ 0.5")
    report(f"{name}: all three done", last, "s", "≤ 3")
    report(f"{name}: frame rate while training", lab.ask(FRAME_RATE), "/s")


def time_playback(lab: Lab, name: str) -> None:
    lab.page.wait_for_timeout(1000)
    lab.ask(START_COUNTING)
    lab.page.wait_for_timeout(5000)
    report(f"{name}: frame rate, 3 × 400 particles with trails", lab.ask(FRAME_RATE), "/s", "≥ 45")
    lab.page.mouse.move(230, 230)
    lab.page.mouse.down()
    lab.ask(START_COUNTING)
    for x in (330, 230):
        lab.page.mouse.move(x, 230, steps=40)
    report(f"{name}: frame rate while moving the camera", lab.ask(FRAME_RATE), "/s")
    lab.page.mouse.up()


def time_aids(lab: Lab, name: str, pid: int, folder: Path) -> None:
    """The probe, the replay, the sweep and each export, while the panels play."""
    with timed(f"{name}: trace a point", pid=pid):
        lab.drag(lab.ask("stage.camera.middle.slice(0, stage.drawing.doc.dim)"))
        lab.wait("stage.panels.every((panel) => panel.trace)")
    with timed(f"{name}: record the replay", pid=pid):
        lab.press("Replay")
        lab.wait("!stage.replay.slider.disabled")
    lab.press("Replay")
    with timed(f"{name}: 5 × 5 sweep", "≤ 15", pid):
        lab.press("Sweep")
        lab.wait("stage.sweep.answer?.cells.every((cell) => cell.arrived !== null)", seconds=120)
    with timed(f"{name}: show a cell's run", pid=pid), lab.retraining():
        lab.page.locator(".cells button:visible").first.click()
    lab.press("Sweep")
    lab.press("Share")
    for kind in ("HTML", "MP4", "GIF", "PNG", "SVG", "PDF"):
        with timed(f"{name}: export {kind}", "≤ 15", pid):
            lab.download(kind, folder)
    lab.press("Close")


def time_files(lab: Lab, pid: int, folder: Path) -> None:
    drawn = random_scene(np.random.default_rng(), conditions=3)
    for points in SIZES:
        write_scene(drawn, points, folder)
        with timed(f"{points:,} points: from a CSV to all three done", pid=pid), lab.retraining():
            lab.upload(folder / "scene.csv")
        time_aids(lab, f"{points:,} points", pid, folder)


def time_lessons(lab: Lab) -> None:
    for number in range(1, 7):
        start = time.perf_counter()
        lab.press("Next ›" if number > 1 else "Lessons")
        lab.wait(f"stage.options.lesson?.startsWith('{number}')")
        lab.settle()
        report(f"lesson {number}", time.perf_counter() - start, "s")


def time_terrain(lab: Lab) -> None:
    lab.page.get_by_role("tab", name="Terrain").click()
    lab.wait("stage.land")
    lab.settle()
    with tempfile.TemporaryDirectory() as folder:
        write_las(Path(folder, "hill.las"), hill(185)[:34_183])
        start = time.perf_counter()
        lab.upload(Path(folder, "hill.las"))
        lab.wait("stage.land?.points.length === 3 * 34183 && !stage.panels[2].plot.outdated")
        report("terrain: 34,183 points from upload to screen", time.perf_counter() - start, "s", "≤ 2")
    lab.settle()
    lab.drag(lab.ask("stage.drawing.items[0].shape.centre"), (-4, 1))
    start = time.perf_counter()
    lab.wait("stage.panels[0].state === 'done' && stage.panels[0].shown.revision === stage.revision")
    report("terrain: DFM done", time.perf_counter() - start, "s", "≤ 3")
    lab.settle()
    report("terrain: all three done", time.perf_counter() - start, "s")
    time_playback(lab, "terrain")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--retrains", type=int, default=100)
    retrains = parser.parse_args().retrains
    rng = np.random.default_rng()
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with server() as (url, process):
            lab = Lab(browser, url)
            lab.wait("stage.panels[0].plot.layers.length")
            report("command to moving picture", time.perf_counter() - start, "s", "≤ 8")
            lab.settle()
            time_playback(lab, "2D")
            time_drags(lab, "2 conditions", rng)
            time_aids(lab, "2 conditions", process.pid, Path(folder))
            with lab.retraining():
                lab.choose_scene("3D scene")
            time_playback(lab, "3D")
            lab.press("New 2D")
            for count, angle in enumerate(np.arange(8) * np.pi / 4 + rng.uniform(0, 1), 1):
                x, y = 7.5 * np.cos(angle), 7.5 * np.sin(angle)
                with lab.retraining():
                    lab.drag((x, y), (-0.6 * x, -0.6 * y))
                if count in (4, 8):
                    time_drags(lab, f"{count} conditions", rng)
            with lab.retraining():
                lab.choose_scene("2D")
            for count in range(1, retrains + 1):
                with lab.retraining():
                    lab.drag(
                        lab.ask("stage.drawing.items[0].shape.centre"), (5 + (-1) ** count, rng.uniform(4, 6))
                    )
                if count in (1, 25, 50, retrains):
                    report(
                        f"memory after {count} retrains",
                        megabytes(psutil.Process(process.pid)),
                        "MB",
                        "≤ 1500",
                    )
            time_terrain(lab)
            report("memory with the terrain too", megabytes(psutil.Process(process.pid)), "MB", "≤ 1500")
            time_lessons(lab)
            time_files(lab, process.pid, Path(folder))


if __name__ == "__main__":
    main()
