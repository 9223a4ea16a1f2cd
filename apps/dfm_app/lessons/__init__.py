"""Lessons: a cue with a few words, each in a TOML file. docs/teaching.md describes the files."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from dfm_app.cue import Cue, page_cue
from dfm_lab.errors import LabError
from dfm_lab.records import Record, check_format, plain_errors
from dfm_lab.scenes.readers import PRESETS, load_scene
from dfm_lab.scenes.terrain.sources import TERRAINS, opening_terrain

FORMAT, VERSION = "dfm-lab-lesson", 1
BUILT_IN = Path(__file__).parent
ANY_TERRAIN = "terrain"
"""As a lesson's scene: the terrain that the Terrain tab opens with."""


class _File(Record):
    title: str
    text: str
    equation: str = ""
    task: str = ""
    scene: str
    methods: tuple[str, ...] = ()
    settings: dict[str, Any] = Field(default_factory=dict)
    view: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Lesson:
    """`card` is what the page shows."""

    card: dict[str, str]
    cue: Cue


def read_lesson(path: Path) -> Lesson:
    try:
        document = check_format(tomllib.loads(path.read_text("utf-8-sig")), FORMAT, VERSION, LabError)
        with plain_errors(LabError):
            file = _File(**document)
        source = opening_terrain() if file.scene == ANY_TERRAIN else file.scene
        named = source if source in (*PRESETS, *TERRAINS) else None
        scene = load_scene(named or path.parent / source)
        cue = page_cue(scene, named, file.methods, file.settings, file.view | {"lesson": path.stem})
    except UnicodeDecodeError:
        raise LabError(f"Cannot load the lesson {path.name}. Save it as UTF-8.") from None
    except (LabError, OSError, tomllib.TOMLDecodeError) as error:
        raise LabError(f"Cannot load the lesson {path.name}. {error}") from None
    words = file.model_dump(include={"title", "text", "equation", "task"})
    return Lesson(words | {"name": path.stem, "tab": "terrain" if scene.terrain else "blobs"}, cue)


def read_lessons(folder: Path | None = None) -> dict[str, Lesson]:
    """The lab's lessons and those in `folder`, by file name. One of the same name replaces the lab's."""
    own = [path for path in folder.glob("*") if _is_lesson(path)] if folder else []
    if folder and not own:
        raise LabError(f"There are no .toml lessons in {folder}.")
    files = {path.stem: path for path in (*BUILT_IN.glob("*.toml"), *own)}
    return {name: read_lesson(files[name]) for name in sorted(files)}


def _is_lesson(path: Path) -> bool:
    return path.suffix.lower() == ".toml" and not path.name.startswith(".")
