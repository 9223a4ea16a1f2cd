"""The picture models that the page offers: the demo's, and those trained or imported on this machine.

Visitors choose a model by its name in this list, never by a path.
"""

import re
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from dfm_lab.cache import cache_folder
from dfm_lab.errors import LabError, RunFileError
from dfm_lab.images import checkpoints
from dfm_lab.images.settings import DEMO, IMAGE_METHODS


def _home() -> Path:
    return cache_folder() / "models"


def folders() -> dict[str, Path]:
    """By name: the newest first, and the demo last."""
    own = sorted(_home().glob("[!.]*/"), key=lambda folder: -folder.stat().st_mtime_ns)
    return {folder.name: folder for folder in own} | {DEMO: checkpoints.DEMO_MODELS}


def folder_of(name: object) -> Path:
    if not isinstance(name, str) or name not in (known := folders()):
        raise LabError("That model is no longer on this machine. Choose another.")
    return known[name]


def new_folder(wish: str) -> Path:
    """One that does not exist yet, so that nothing is ever replaced."""
    stem = re.sub(r"\W+", "-", wish).strip("-")[:40] or "model"
    taken = {name.lower() for name in folders()}
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return _home() / next(name for name in names if name.lower() not in taken)


def unfinished() -> Path | None:
    """The newest training that can go on."""
    for folder in folders().values():
        with suppress(RunFileError):
            cards, newest = checkpoints.cards_in(folder), checkpoints.newest_card(folder)
            done = newest and all(name in cards and cards[name].finished for name in newest.methods)
            if newest and not done and (folder / "resume").is_dir():
                return folder
    return None


def add(files: Iterable[Path], wish: str) -> str:
    """Copy a training folder's models out of `files`, if they are whole. Returns their name in the list."""
    methods = "|".join(IMAGE_METHODS)
    wanted = re.compile(rf"({methods})(\.json|-[0-9a-f]{{12}}\.safetensors)|{re.escape(checkpoints.SAMPLES)}")
    _home().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=_home()) as scratch:
        (draft := Path(scratch, "model")).mkdir()
        for file in files:
            if wanted.fullmatch(file.name):
                shutil.copyfile(file, draft / file.name)
        if not (cards := checkpoints.cards_in(draft)):
            raise RunFileError(
                "There is no model there. Choose a method's .json and its .safetensors, such as dfm's."
            )
        for method in cards:
            checkpoints.load(checkpoints.model_file(draft, method))
        return draft.rename(new_folder(wish)).name
