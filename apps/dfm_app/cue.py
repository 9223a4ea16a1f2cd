"""A cue: all that puts one picture on the stage. Links, lessons and exports are made from cues."""

from typing import Annotated, Any, Literal

from pydantic import Field

from dfm_app.jobs.job import Job
from dfm_lab.errors import SettingsError
from dfm_lab.flow.methods import compared
from dfm_lab.records import Record, plain_errors
from dfm_lab.scenes.scene import Scene
from dfm_lab.settings import Settings

PANELS = 3
Length = Annotated[float, Field(gt=0)]
Point = Annotated[tuple[float, ...], Field(min_length=2, max_length=3)]


class Camera(Record):
    """As web/camera.js has it: the framed box, the middle of the plan, and the angles of the orbit."""

    middle: tuple[float, float, float]
    half: tuple[Length, Length, Length]
    centre: tuple[float, float]
    zoom: Length
    azimuth: float
    elevation: float


class Look(Record):
    """How the results are shown. `None` leaves it to the scene, and a `t` pauses there."""

    show: Literal["flow", "interpolant", "both"] = "flow"
    trails: bool = True
    paths: bool = False
    field: bool = False
    points: bool = False
    map: bool | None = None
    view: Literal["orbit", "plan", "front"] = "orbit"
    t: float | None = Field(default=None, ge=0, le=1)
    camera: Camera | None = None
    probe: Point | None = None
    spot: Point | None = None
    sweep: bool = False
    replay: bool = False
    lesson: str | None = None


class Cue(Record):
    """`named` is the preset that the scene is, or the named terrain that it lies on."""

    scene: Scene
    named: str | None = None
    methods: tuple[str, ...] = Field(min_length=1, max_length=PANELS)
    settings: Settings = Settings()
    view: Look = Look()

    def __init__(self, **values: Any) -> None:
        with plain_errors(SettingsError):
            super().__init__(**values)
        for name in ("probe", "spot"):
            if (point := getattr(self.view, name)) and len(point) != self.scene.dim:
                raise SettingsError(f"view.{name}: the scene is {self.scene.dim}D, but this is {len(point)}D")

    def panels(self) -> list[Settings]:
        """Each panel's settings. Panels that repeat a method take the following seeds."""
        shared = self.settings.model_dump()
        return [
            Settings(**shared | {"method": method, "seed": self.settings.seed + repeat}).for_scene(self.scene)
            for method, repeat in zip(self.methods, repeats(self.methods), strict=True)
        ]

    def jobs(self, kind: Literal["train", "replay"] = "train") -> list[Job]:
        return [Job.of(self.scene, settings, kind) for settings in self.panels()]


def repeats(methods: tuple[str, ...]) -> list[int]:
    """For each panel, how many before it show the same method."""
    return [methods[:place].count(method) for place, method in enumerate(methods)]


def own_methods(scene: Scene, preset: str | None) -> tuple[str, ...] | None:
    """The methods that a scene is about, where they are not the usual three."""
    if preset == "figure-4":
        return ("dfm-joint",) * PANELS
    return ("dfm-bilevel", "dfm", "fm-cond") if scene.generates_targets else None


def opening_cue(scene: Scene, named: str | None = None, **given: Any) -> Cue:
    """A scene as the page first shows it, but for what is `given`."""
    methods = given.pop("methods", None) or own_methods(scene, named) or compared(bool(scene.terrain))
    return Cue(scene=scene, named=named, methods=methods, **given)


def page_cue(scene: Scene, named: str | None, methods: Any, settings: dict[str, Any], view: Any) -> Cue:
    """A cue from outside, checked to fit the page's panels and controls."""
    if unknown := settings.keys() & {"method", "device"}:
        raise SettingsError(f"{min(unknown)}: the page has no such setting")
    cue = opening_cue(scene, named, methods=methods, settings=Settings(**settings), view=view)
    if len(cue.panels()) != PANELS:
        raise SettingsError(f"methods: the page has {PANELS} panels, not {len(cue.methods)}")
    return cue
