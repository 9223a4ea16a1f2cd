"""A stopwatch that also watches memory, and the one way that the benchmarks print a figure."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


def report(name: str, value: float, unit: str, target: str = "", note: str = "") -> None:
    print(f"{name:<62}{value:>9.2f} {unit:<4}{note:>9} {target}", flush=True)


def megabytes(process: psutil.Process, itself: bool = True) -> float:
    """Resident memory of a process and its children. Shared libraries count once for each."""
    total = 0
    for member in (*[process] * itself, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total / 1e6


@contextmanager
def timed(name: str, target: str = "", pid: int | None = None, itself: bool = True) -> Iterator[None]:
    """Print the seconds, and the peak memory of process `pid`, by default this one, with its children."""
    process, ended = psutil.Process(pid), threading.Event()
    peak = [0.0]

    def watch() -> None:
        # A child that has only just been forked still shows its parent's memory, so the wait comes first.
        while not ended.wait(0.2 if pid else 0.05):
            peak[0] = max(peak[0], megabytes(process, itself))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    start = time.perf_counter()
    try:
        yield
        seconds = time.perf_counter() - start
    finally:
        ended.set()
    watcher.join()
    most = max(peak[0], megabytes(process, itself))
    report(name, seconds, "s", target, f"{most:.0f} MB" if most else "")


def time_python(name: str, *arguments: object, target: str = "") -> None:
    """Time a new Python process, imports and all."""
    with timed(name, target, itself=False):
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def time_command(name: str, *arguments: object, target: str = "") -> None:
    time_python(name, "-m", "dfm_app", *arguments, target=target)
