"""The settings of one run, shared by the library, the page, the command line and saved files."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from dfm_lab.errors import SettingsError
from dfm_lab.flow.methods import METHODS
from dfm_lab.flow.recipes import RECIPES, TERRAIN_RECIPES, Recipe
from dfm_lab.records import Record, plain_errors
from dfm_lab.scenes.scene import Scene

MAX_STEPS = 100_000


class Settings(Record):
    """`None` leaves a value to the recipe; `for_scene` fills in the bandwidths."""

    method: str = "dfm"
    seed: int = Field(0, ge=0, lt=2**63)
    sigma_space: float | None = None
    sigma_time: float | None = None
    balance: float = Field(0.5, ge=0, le=1)
    recipe: str = "default"
    schedule: Literal["two-stage", "interleaved"] = "two-stage"
    steps: int | None = Field(None, ge=1, le=MAX_STEPS)
    learning_rate: float | None = Field(None, gt=0, le=1e30)
    device: str = "cpu"

    def __init__(self, **values: Any) -> None:
        with plain_errors(SettingsError):
            super().__init__(**values)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind, name, known in (("method", self.method, METHODS), ("recipe", self.recipe, RECIPES)):
            if name not in known:
                raise ValueError(f"There is no {kind} {name!r}. Choose from {', '.join(known)}.")
        sigmas = {"σ1 (sigma_space)": self.sigma_space, "σ2 (sigma_time)": self.sigma_time}
        for label, sigma in sigmas.items():
            if sigma is not None and sigma <= 0:
                raise ValueError(f"{label} must be greater than 0, not {sigma:g}.")
        return self

    def recipe_for(self, scene: Scene) -> Recipe:
        return (TERRAIN_RECIPES if scene.terrain else RECIPES)[self.recipe]

    def for_scene(self, scene: Scene) -> Self:
        """The settings as this method uses them on `scene`. Two requests that agree here give one result."""
        method = METHODS[self.method]
        if not method.suits(on_terrain=bool(scene.terrain)):
            why = (
                "knows nothing of the ground, so it needs a scene without"
                if scene.terrain
                else "follows the ground, so it needs a scene on"
            )
            raise SettingsError(f"{method.label} {why} a terrain.")
        space, time = self.recipe_for(scene).bandwidths(scene.radius, scene.dim)
        avoids = method.avoids_collisions
        used = {
            "sigma_space": (self.sigma_space or space) if avoids else None,
            "sigma_time": (self.sigma_time or time) if avoids else None,
            "balance": self.balance if avoids and scene.terrain else 0.5,
            "schedule": {None: "two-stage", "joint": "interleaved"}.get(method.objective, self.schedule),
        }
        return self.model_copy(update=used)
