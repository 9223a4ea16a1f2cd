"""A visitor without a browser, who makes the requests that the Blobs tab makes. The tests share this."""

import json
import uuid
from collections.abc import Iterator
from typing import Any

import requests

AS_GUEST = {"X-Real-IP": "192.0.2.1"}
"""A header that a proxy would add. With it the server treats a request from this machine as a guest's."""
SETTINGS = [1.4, 0.05, "default", "two-stage", 0, "", ""]
"""The tab's controls: σ1, σ2, recipe, schedule, seed, steps and learning rate."""


class Student:
    def __init__(self, url: str, password: str | None = None) -> None:
        self.api, self.name, self.revision = f"{url}gradio_api", uuid.uuid4().hex, 0
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers.update(AS_GUEST)
        if password:
            self.session.post(f"{url}login", {"username": "Ann", "password": password}).raise_for_status()
        (answer := self.session.get(f"{url}config")).raise_for_status()
        config = answer.json()
        stage = next(c["id"] for c in config["components"] if c["props"].get("elem_id") == "blobs-stage")
        self.events = {
            event: listener["id"]
            for listener in config["dependencies"]
            for component, event in listener["targets"]
            if component == stage and listener["backend_fn"]
        }
        self.heartbeat = self.session.get(f"{self.api}/heartbeat/{self.name}", stream=True)

    def close(self) -> None:
        """Close the tab."""
        self.heartbeat.close()
        self.session.close()

    def _call(self, event: str, inputs: list[Any], data: Any = None) -> Iterator[list[Any]]:
        """The first outputs, and then the last. Those between come as differences, and are only received."""
        call = {"fn_index": self.events[event], "data": inputs, "event_data": data, "session_hash": self.name}
        self.session.post(f"{self.api}/queue/join", json=call).raise_for_status()
        first = True
        with self.session.get(f"{self.api}/queue/data?session_hash={self.name}", stream=True) as stream:
            for line in filter(None, stream.iter_lines(1 << 20, delimiter=b"\n\n")):
                news = json.loads(line.removeprefix(b"data: "))
                if news["msg"] == "process_completed" and not news["success"]:
                    raise RuntimeError(f"The server failed: {news['output']}")
                if news["msg"] == "process_completed" or (first and news["msg"] == "process_generating"):
                    first = False
                    yield news["output"]["data"]

    def watch(self, drawing: Any, methods: list[str], settings: list[Any] = SETTINGS) -> Iterator[Any]:
        """Ask for training, and give the first news and the last."""
        self.revision += 1
        view = {"revision": self.revision, "drawing": drawing, "methods": methods, "stopped": False}
        for outputs in self._call("submit", [view, *settings]):
            yield outputs[0] | {"panels": list(map(json.loads, outputs[0].get("panels", ())))}

    def open(self, **cue: str) -> Any:
        """Open a `lesson` or a `link`, and give the last news: the finished panels, or an error."""
        ((post, *controls),) = self._call("cue", [], cue)
        if "refused" in post:
            return {"error": post["refused"]}
        *_, last = self.watch(post["cue"]["drawing"], post["cue"]["methods"], [c["value"] for c in controls])
        return last
