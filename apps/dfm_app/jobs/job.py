"""What passes between the server and a worker."""

import json
import uuid
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from dfm_lab.scenes.scene import Scene
from dfm_lab.scores import Scores
from dfm_lab.settings import Settings

if TYPE_CHECKING:
    from dfm_lab.viz.plates import Motion


@dataclass(frozen=True)
class Job:
    """Jobs with equal keys give equal results, so a change that a method ignores does not retrain it.

    `kind` names the function in worker.py that takes the `arguments`.
    """

    key: str
    kind: Literal["train", "replay", "trace", "export"]
    arguments: tuple[Any, ...]
    previews: bool = True

    @classmethod
    def of(cls, scene: Scene, settings: Settings, kind: Literal["train", "replay"] = "train") -> "Job":
        settings = settings.for_scene(scene)
        return cls(f"{kind} {scene.fingerprint} {settings.model_dump_json()}", kind, (scene, settings))

    @classmethod
    def errand(cls, kind: Literal["trace", "export"], *arguments: Any) -> "Job":
        """A job that is neither shared nor cached."""
        return cls(uuid.uuid4().hex, kind, arguments)

    def quietly(self) -> "Job":
        """The same job with no pictures along the way, which are a third of its work."""
        return replace(self, previews=False)


@dataclass(frozen=True)
class Report:
    """A job's latest news. `view` goes to the browser, and the rest comes with a finished job.

    `content` is an export's file, or a run's flow as a pickle. Only workers open that, since it needs torch.
    """

    view: dict[str, Any]
    motion: "Motion | None" = None
    scores: Scores | None = None
    content: bytes = b""

    @classmethod
    def failure(cls, message: str) -> "Report":
        return cls({"state": "failed", "status": message})

    @cached_property
    def text(self) -> str:
        """The view as JSON. Gradio would walk through all of it several times for each visitor."""
        return json.dumps(self.view)

    @property
    def ended(self) -> bool:
        return self.view["state"] in ("done", "failed")

    @property
    def problem(self) -> str | None:
        return self.view["status"] if self.view["state"] == "failed" else None


WAITING = Report({"state": "waiting", "status": "Starting…"})
