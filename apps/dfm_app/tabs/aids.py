"""The teaching aids of a bench: the probe, the replay, the sweep and exports."""

import base64
import time
from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr

from dfm_app.cue import Cue
from dfm_app.jobs.exporting import export_job
from dfm_app.jobs.job import Job, Report
from dfm_app.stage.component import message
from dfm_app.sweep import Sweep
from dfm_app.tabs.bench import FEED_INTERVAL, QUIET, Bench, View, file_name
from dfm_lab.errors import LabError

Answer = dict[str, Any]
Plan = tuple[list[Job], Callable[[list[Report]], Answer]]
"""What an aid needs done, and how it words the reports."""


def _file(name: str, content: bytes) -> Answer:
    return {"file": name, "content": base64.b64encode(content).decode()}


def _probe(cue: Cue, asked: Answer, shown: list[Report]) -> Plan:
    job = Job.errand("trace", [report.content for report in shown], asked["point"])
    return [job], lambda reports: reports[0].view


def _replay(cue: Cue, asked: Answer, shown: list[Report]) -> Plan:
    return cue.jobs("replay"), lambda reports: {"panels": [report.text for report in reports]}


def _sweep(cue: Cue, asked: Answer, shown: list[Report]) -> Plan:
    sweep = Sweep(cue.scene, cue.settings)

    def answer(reports: list[Report]) -> Answer:
        table = _file(file_name(cue.scene.name, "-sweep.csv"), sweep.csv(reports))
        place = max(report.view.get("place", 0) for report in reports)
        return {
            "spaces": sweep.spaces,
            "times": sweep.times,
            "cells": sweep.rows(reports),
            "place": place,
        } | table

    return sweep.jobs, answer


def _export(cue: Cue, asked: Answer, shown: list[Report]) -> Plan:
    Bench.check_finished(shown)
    name = file_name(cue.scene.name, asked["suffix"])

    def answer(reports: list[Report]) -> Answer:
        return reports[0].view | (_file(name, reports[0].content) if reports[0].content else {})

    return [export_job(cue, shown, name, bool(asked.get("dark")))], answer


def add_aids(bench: Bench) -> None:
    """An aid asks with a `serial`, which its answers carry, and with `off` to call its work off."""
    stage = bench.stage

    def serve(aid: str, plan: Callable[[Cue, Answer, list[Report]], Plan]) -> None:
        def respond(request: gr.Request, event: gr.EventData, view: View, *values: Any) -> Iterator[Answer]:
            asked = event._data
            visitor, serial = bench.visitor(request, aid), asked["serial"]
            if asked.get("off"):
                bench.pool.request(visitor, [], serial)
                return
            try:
                cue = bench.cue(request, view, values, asked.get("view", {}))
                jobs, answer = plan(cue, asked, bench.pool.latest(bench.visitor(request)))
                for reports in bench.pool.do(visitor, jobs, serial):
                    yield message(serial=serial, **answer(reports))
                    time.sleep(FEED_INTERVAL)
            except LabError as error:
                bench.pool.request(visitor, [], serial)
                yield message(serial=serial, state="failed", status=str(error))

        getattr(stage.view, aid)(respond, bench.inputs, stage.aids[aid], preprocess=False, **QUIET)

    for aid, plan in {"probe": _probe, "replay": _replay, "sweep": _sweep, "exports": _export}.items():
        serve(aid, plan)
    sigmas = [bench.sliders[name] for name in ("sigma_space", "sigma_time")]
    picking = stage.view.pick(None, None, sigmas, js=f"() => {stage.script}.sweep.picked")
    picking.then(None, js=stage.call("request"))
