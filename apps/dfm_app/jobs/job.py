"""What passes between the server and a worker."""

from dataclasses import dataclass
from typing import Any

from dfm_lab.paths import Paths
from dfm_lab.scenes.scene import Scene
from dfm_lab.settings import Settings


@dataclass(frozen=True)
class Job:
    """Jobs with equal keys give equal results, so a change that a method ignores does not retrain it."""

    key: str
    scene: Scene
    settings: Settings

    @classmethod
    def of(cls, scene: Scene, settings: Settings) -> "Job":
        settings = settings.for_scene(scene)
        return cls(f"{scene.fingerprint} {settings.model_dump_json()}", scene, settings)


@dataclass(frozen=True)
class Report:
    """A job's latest news. `view` is what its panel shows, and `paths` come with a finished run."""

    view: dict[str, Any]
    paths: Paths | None = None

    @classmethod
    def failure(cls, message: str) -> "Report":
        return cls({"state": "failed", "status": message})

    @property
    def ended(self) -> bool:
        return self.view["state"] in ("done", "failed")


WAITING = Report({"state": "waiting", "status": "Starting…"})
