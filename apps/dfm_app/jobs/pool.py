"""The server's side of the workers: who wants what, the result cache, and recovery from a dead worker."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from dfm_app.jobs.job import WAITING, Job, Report
from dfm_app.jobs.worker import work

CACHED_RESULTS = 48
WORKERS = min(3, os.cpu_count() or 1)
"""One for each panel, where there are the cores for it."""


class Worker:
    """A spawned process, with threads to talk to it so that the server never waits on it."""

    def __init__(
        self, on_report: Callable[[Worker, str, Report], None], on_exit: Callable[[Worker], None]
    ) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=work, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self.sender = ThreadPoolExecutor(1)

        def listen() -> None:
            with suppress(EOFError, OSError):
                while True:
                    on_report(self, *self.connection.recv())
            on_exit(self)

        threading.Thread(target=listen, daemon=True).start()

    def send(self, key: str, job: Job | None) -> None:
        self.sender.submit(self.connection.send, (key, job))

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.sender.shutdown(wait=False, cancel_futures=True)


@dataclass(eq=False)
class Task:
    """A job and how far it has come. Visitors who ask for the same job share one task."""

    job: Job | None
    report: Report = WAITING
    worker: Worker | None = None
    retried: bool = False


@dataclass(eq=False)
class Wish:
    """A visitor's request. `revision` orders requests, which may arrive out of turn."""

    revision: int
    tasks: list[Task] = field(default_factory=list)


class Pool:
    def __init__(self, size: int = WORKERS) -> None:
        self.size = size
        self.changed = threading.Condition()
        self.wishes: dict[str, Wish] = {}
        self.running: dict[str, Task] = {}
        self.finished: OrderedDict[str, Task] = OrderedDict()
        self.workers: list[Worker] = []
        with self.changed:
            self._hire()

    def request(self, visitor: str, jobs: Sequence[Job], revision: int = 0) -> Wish:
        """Replace what `visitor` wants. Work that no one wants any more is cancelled."""
        with self.changed:
            wish = Wish(revision)
            if visitor in self.wishes and self.wishes[visitor].revision > revision:
                return wish
            wish.tasks = [self._task(job) for job in jobs]
            self.wishes[visitor] = wish
            self._reconcile()
            return wish

    def follow(self, visitor: str, wish: Wish) -> Iterator[list[Report]]:
        """The reports of a wish whenever one changes, until all have ended or a newer wish replaces it."""
        seen: list[Report] = []
        while True:
            with self.changed:
                while self.wishes.get(visitor) is wish and [id(t.report) for t in wish.tasks] == [
                    *map(id, seen)
                ]:
                    if all(report.ended for report in seen):
                        return
                    self.changed.wait()
                if self.wishes.get(visitor) is not wish:
                    return
                seen = [task.report for task in wish.tasks]
            yield seen

    def latest(self, visitor: str) -> list[Report]:
        with self.changed:
            return [task.report for task in self.wishes.get(visitor, Wish(0)).tasks]

    def forget(self, visitor: str) -> None:
        with self.changed:
            self.wishes.pop(visitor, None)
            self._reconcile()

    def _task(self, job: Job) -> Task:
        if job.key in self.finished:
            self.finished.move_to_end(job.key)
            return self.finished[job.key]
        return self.running.setdefault(job.key, Task(job))

    def _hire(self) -> None:
        self.workers += [Worker(self._on_report, self._on_exit) for _ in range(self.size - len(self.workers))]

    def _reconcile(self) -> None:
        """Cancel the tasks that are not wanted, and hand the new ones to the least busy workers."""
        wanted = {task for wish in self.wishes.values() for task in wish.tasks}
        for key, task in list(self.running.items()):
            if task not in wanted:
                del self.running[key]
                if task.worker:
                    task.worker.send(key, None)
        for key, task in self.running.items():
            if not task.worker:
                self._hire()
                busy = [other.worker for other in self.running.values()]
                # Ties go to the last worker, which leaves the first panel's DFM, the longest job, on its own.
                task.worker = min(reversed(self.workers), key=busy.count) if any(busy) else self.workers[0]
                task.worker.send(key, task.job)
        self.changed.notify_all()

    def _on_report(self, worker: Worker, key: str, report: Report) -> None:
        with self.changed:
            task = self.running.get(key)
            if not task or task.worker is not worker:
                return
            task.report = report
            if report.ended:
                del self.running[key]
                task.job = task.worker = None  # A scene can be large.
            if report.paths:
                self.finished[key] = task
                if len(self.finished) > CACHED_RESULTS:
                    self.finished.popitem(last=False)
            self.changed.notify_all()

    def _on_exit(self, worker: Worker) -> None:
        """Give a dead worker's jobs one more try. It is replaced when there is next work to hand out."""
        with self.changed:
            if worker not in self.workers:
                return
            self.workers.remove(worker)
            worker.close()
            for key, task in list(self.running.items()):
                if task.worker is worker and task.retried:
                    self._on_report(
                        worker, key, Report.failure("The training process died twice on this job.")
                    )
                elif task.worker is worker:
                    task.worker, task.retried = None, True
            self._reconcile()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.changed:
            workers, self.workers, self.size = self.workers, [], 0
            self.wishes.clear()
            self.running.clear()
            self.changed.notify_all()
        for worker in workers:
            worker.close()
