"""A class of 30 on one server, over loopback: python benchmarks/classroom.py

The clients make the page's requests but draw nothing, since in a class each has a machine of its own.
"""

import argparse
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from delivery import random_scene
from driver import server
from measure import report, timed
from student import Student

from dfm_app.cue import opening_cue
from dfm_app.lessons import read_lessons
from dfm_app.links import to_link


def _seconds_to_open(student: Student, **cue: Any) -> float:
    start = time.perf_counter()
    news = student.open(**cue)
    if [panel["state"] for panel in news.get("panels", ())] != ["done"] * 3:
        raise RuntimeError(f"A student got no result: {news.get('error')}")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--conditions", type=int, default=4, help="each scene has from 2 to this many")
    args = parser.parse_args()
    rng, count = np.random.default_rng(), args.students
    lessons = [name for name, lesson in read_lessons().items() if lesson.card["tab"] == "blobs"]

    def links() -> list[str]:
        sizes = rng.integers(2, args.conditions + 1, count)
        return [to_link(opening_cue(random_scene(rng, int(size)))) for size in sizes]

    password = secrets.token_hex()
    for_class = server("--host", "0.0.0.0", "--password", password)
    with for_class as (url, process), ThreadPoolExecutor(2 * count) as threads:
        drawing, reading = ([Student(url, password) for _ in range(count)] for _ in range(2))
        for name in lessons:
            reading[0].open(lesson=name)

        def train(scenes: list[str]) -> Any:
            return threads.map(lambda student, link: _seconds_to_open(student, link=link), drawing, scenes)

        def read(within: float) -> float:
            def follow(student: Student, delay: float, name: str) -> float:
                time.sleep(delay)
                return _seconds_to_open(student, lesson=name)

            waits = threads.map(follow, reading, rng.uniform(0, within, count), rng.choice(lessons, count))
            return float(np.quantile(list(waits), 0.95))

        scenes = links()
        with timed(f"{count} different scenes, all done", "≤ 60 s, 3000 MB", process.pid):
            waits = list(train(scenes))
        report("  the first of them", min(waits), "s")
        with timed(f"{count} more, while {count} others follow lessons", "≤ 3000 MB", process.pid):
            training = train(links())
            time.sleep(2)
            report("  a cached lesson, asked for within 3 s: 95th percentile", read(3), "s", "≤ 1")
            report("  the same, all at one instant", read(0), "s")
            list(training)


if __name__ == "__main__":
    main()
