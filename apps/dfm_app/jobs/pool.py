"""The server's side of the workers: who wants what, the queue, the result cache, and dead workers."""

from __future__ import annotations

import itertools
import os
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Self

import psutil

from dfm_app.jobs.job import WAITING, Job, Report
from dfm_app.jobs.worker import Worker

CORES = os.cpu_count() or 1
TURN = 3
"""The jobs that one wish may have running, and that one worker has seats for."""
SEAT_SECONDS = 4
"""After this much work a job gives up its seat but goes on, so that slow ones cannot hold up the queue."""
CACHE_BYTES = 100_000_000


@dataclass(eq=False)
class Task:
    """A job and how far it has come. Visitors who ask for the same job share one task."""

    job: Job | None
    report: Report = WAITING
    worker: Worker | None = None
    seconds: float = 0
    retried: bool = False
    size: int = 0

    @property
    def waits(self) -> bool:
        return not (self.worker or self.report.ended)


@cache
def _queued(place: int) -> Report:
    return Report({"state": "waiting", "status": f"Number {place} in the queue", "place": place})


@dataclass(eq=False)
class Wish:
    """A visitor's request. `revision` orders one visitor's requests, which may arrive out of turn.

    `ticket` orders the queue, and `place` is 0 outside it.
    """

    revision: int
    ticket: int = 0
    tasks: list[Task] = field(default_factory=list)
    place: int = 0

    def reports(self) -> list[Report]:
        return [_queued(self.place) if self.place and task.waits else task.report for task in self.tasks]


class Pool:
    """By default there is a worker for each panel, where there are the cores for it.

    `humble` workers give way to the server, so that it can hand out cached results while they train.
    """

    def __init__(self, size: int = min(TURN, CORES), humble: bool = False) -> None:
        self.size, self.humble = size, humble
        self.changed = threading.Condition()
        self.tickets = itertools.count()
        self.wishes: dict[str, Wish] = {}
        self.prepared: list[Task] = []
        self.open: dict[str, Task] = {}
        self.finished: OrderedDict[str, Task] = OrderedDict()
        self.workers: list[Worker] = []
        with self.changed:
            self._hire()

    def request(self, visitor: str, jobs: Sequence[Job], revision: int = 0) -> Wish:
        """Replace what `visitor` wants, keeping their place in the queue. Unwanted work is cancelled."""
        with self.changed:
            before = self.wishes.get(visitor, Wish(0))
            wish = Wish(revision, before.ticket if before.place else next(self.tickets))
            if before.revision > revision:
                return wish
            wish.tasks = [self._task(job) for job in jobs]
            self.wishes[visitor] = wish
            self._reconcile()
            return wish

    def prepare(self, jobs: Sequence[Job]) -> None:
        """Do these one by one while no visitor wants anything, and keep their results for good."""
        with self.changed:
            self.prepared += [self._task(job) for job in jobs]
            self._reconcile()

    def follow(self, visitor: str, wish: Wish) -> Iterator[list[Report]]:
        """The reports of a wish whenever one changes, until all have ended or a newer wish replaces it."""
        seen: list[Report] = []
        while True:
            with self.changed:
                while self.wishes.get(visitor) is wish and [*map(id, wish.reports())] == [*map(id, seen)]:
                    if all(report.ended for report in seen):
                        return
                    self.changed.wait()
                if self.wishes.get(visitor) is not wish:
                    return
                seen = wish.reports()
            yield seen

    def do(self, visitor: str, jobs: Sequence[Job], revision: int = 0) -> Iterator[list[Report]]:
        return self.follow(visitor, self.request(visitor, jobs, revision))

    def latest(self, visitor: str) -> list[Report]:
        with self.changed:
            return self.wishes.get(visitor, Wish(0)).reports()

    def forget(self, *visitors: str) -> None:
        with self.changed:
            for visitor in visitors:
                self.wishes.pop(visitor, None)
            self._reconcile()

    def _task(self, job: Job) -> Task:
        if job.key in self.finished:
            self.finished.move_to_end(job.key)
            return self.finished[job.key]
        return self.open.setdefault(job.key, Task(job))

    def _hire(self) -> None:
        while len(self.workers) < self.size:
            self.workers.append(worker := Worker(self._on_report, self._on_exit))
            if self.humble:
                psutil.Process(worker.process.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15))

    def _reconcile(self) -> None:
        """Stop what is not wanted, and start what has come to its turn."""
        wanted = {task for wish in self.wishes.values() for task in wish.tasks if task.job}
        spare = [task for task in self.prepared if task.job][: 0 if wanted else 1]
        for key, task in list(self.open.items()):
            if task not in wanted and task not in spare:
                if task.worker:
                    task.worker.send(key, None)
                task.worker, task.report = None, WAITING
                if task not in self.prepared:
                    del self.open[key]
        self._admit()
        for task in spare:
            if task.waits:
                self._start(task, previews=False)
        self.changed.notify_all()

    def _admit(self) -> None:
        """Wishes take turns in the order of their tickets. One with more to do then goes to the back."""
        queue = sorted(self.wishes.values(), key=lambda wish: wish.ticket)
        place = 0
        turns: dict[Task, None] = {}
        seats = TURN * self.size - sum(
            bool(t.worker) and t.seconds < SEAT_SECONDS for t in self.open.values()
        )
        for wish in queue:
            running = sum(bool(task.worker) or task in turns for task in wish.tasks)
            turn = [task for task in wish.tasks if task.waits and task not in turns][: max(TURN - running, 0)]
            # A trace takes a hundredth of a second.
            if turn and seats <= 0 and turn[0].job and turn[0].job.kind != "trace":
                place += 1
                wish.place = 0 if running else place
                continue
            wish.place = 0
            if turn:
                turns |= dict.fromkeys(turn)
                seats -= len(turn)
                wish.ticket = next(self.tickets)
        for task in turns:
            self._start(task, previews=not place)

    def _start(self, task: Task, previews: bool) -> None:
        assert task.job
        self._hire()
        busy = [other.worker for other in self.open.values()]
        # Ties go to the last worker, which leaves the first panel's DFM, the longest job, on its own.
        task.worker = min(reversed(self.workers), key=busy.count) if any(busy) else self.workers[0]
        task.seconds = 0
        task.worker.send(task.job.key, task.job if previews else task.job.quietly())

    def _on_report(self, worker: Worker, key: str, report: Report, size: int = 0, seconds: float = 0) -> None:
        with self.changed:
            task = self.open.get(key)
            if not task or not task.job or task.worker is not worker:
                return
            task.report, task.size, task.seconds = report, size, seconds
            if report.ended:
                del self.open[key]
                if not report.problem and task.job.kind in ("train", "replay"):
                    self.finished[key] = task
                    self._trim()
                task.job = task.worker = None  # A scene can be large.
            self._reconcile()

    def _trim(self) -> None:
        """Drop the results that were asked for longest ago."""
        others = {key: task.size for key, task in self.finished.items() if task not in self.prepared}
        excess = sum(others.values()) - CACHE_BYTES
        for key, size in others.items():
            if excess <= 0:
                break
            del self.finished[key]
            excess -= size

    def _on_exit(self, worker: Worker) -> None:
        """Give a dead worker's jobs one more try. It is replaced when there is next work to hand out."""
        with self.changed:
            if worker not in self.workers:
                return
            self.workers.remove(worker)
            worker.close()
            for key, task in list(self.open.items()):
                if task.worker is worker and task.retried:
                    self._on_report(worker, key, Report.failure("The worker process died twice on this job."))
                elif task.worker is worker:
                    task.worker, task.retried = None, True
            self._reconcile()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.changed:
            workers, self.workers, self.size = self.workers, [], 0
            for held in (self.wishes, self.open, self.prepared):
                held.clear()
            self.changed.notify_all()
        for worker in workers:
            worker.close()
