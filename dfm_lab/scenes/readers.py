"""Loading a scene from a preset's name or from a JSON, CSV or NPZ file."""

import codecs
import gc
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.lib import format as npy
from pydantic_core import from_json

from dfm_lab import limits
from dfm_lab.errors import SceneError
from dfm_lab.files import decoding, loading
from dfm_lab.scenes.scene import Scene
from dfm_lab.scenes.shapes import check_clouds
from dfm_lab.scenes.swarms import swarm_scene
from dfm_lab.scenes.terrain.formats import READERS as TERRAIN_READERS
from dfm_lab.scenes.terrain.sources import TERRAINS, load_terrain

PRESET_FOLDER = Path(__file__).parent / "presets"
PRESETS = (
    "paper-2d",
    "paper-3d",
    "head-on",
    "four-way",
    "bystander",
    "curves",
    "hard",
    "map-1",
    "map-2",
    "map-3",
    "map-alike",
    "map-twist",
    "map-3d",
    "map-mirror",
    "figure-4",
)
BESIDE_POINTS = 200_000
"""More brackets than a scene's JSON has for its terrain and all else that is not a point."""


def load_scene(source: str | PathLike[str]) -> Scene:
    """A preset by its name, or a .json, .csv or .npz file. docs/formats.md describes the files.

    A terrain's name, or a file that can only be a terrain, gives two swarms that cross it.
    """
    path = PRESET_FOLDER / f"{source}.json" if source in PRESETS else Path(source).expanduser()
    if source in TERRAINS or path.suffix.lower() in TERRAIN_READERS.keys() - READERS.keys():
        return swarm_scene(load_terrain(source))
    if not path.is_file():
        names = ", ".join((*PRESETS, *TERRAINS))
        raise SceneError(f"“{source}” is neither a file nor a preset. The presets are {names}.")
    with loading(path, READERS, limits.FILE) as read:
        scene = read(path)
    return scene if scene.name else scene.changed(name=path.stem)


def _read_json(path: Path) -> Scene:
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    limits.POINTS.check(content.count(b"[") + content.count(b"{") - BESIDE_POINTS, exact=False)
    limits.COORDINATES.check(content.count(b",") - 3 * BESIDE_POINTS, exact=False)
    with _without_collection():
        try:
            document = from_json(content)
        except ValueError as error:
            content.decode()  # Raises, if the cause is another encoding.
            raise SceneError(f"It is cut short or not valid JSON: {error}.") from None
        del content
        scene = Scene.from_document(document)
        del document
    return scene


@contextmanager
def _without_collection() -> Iterator[None]:
    """Each point is a list, and searching millions of them for cycles takes twice as long as parsing them."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _read_csv(path: Path) -> Scene:
    from dfm_lab.scenes.point_table import read_point_table  # pandas loads only when there is a table.

    return read_point_table(path)


def _read_npz(path: Path) -> Scene:
    with decoding("an NPZ archive"), zipfile.ZipFile(path) as archive:
        groups: dict[str, dict[str, str]] = {}
        for member in archive.namelist():
            if named := re.fullmatch(r"(?s)(?:(.+)_)?(source|target)\.npy", member, re.IGNORECASE):
                groups.setdefault(named[1] or "A", {})[named[2].lower()] = member
        if not groups:
            found = ", ".join(name.removesuffix(".npy") for name in archive.namelist()[:10]) or "nothing"
            raise SceneError(f"It needs arrays named like red_source and red_target, but holds {found}.")
        Scene.check_count(len(groups))
        members = [member for pair in groups.values() for member in pair.values()]
        check_clouds([_claimed_shape(archive, member) for member in members])
        arrays = {member: _array(archive, member) for member in members}
    return Scene.from_points(
        {
            name: (arrays.get(pair.get("source", "")), arrays.get(pair.get("target", "")))
            for name, pair in groups.items()
        }
    )


def _claimed_shape(archive: zipfile.ZipFile, member: str) -> tuple[int, ...]:
    with archive.open(member) as file:
        first_version = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)
    if dtype.kind not in "fiub" or min(shape, default=0) < 0:
        raise SceneError(f"It must hold numeric arrays, and {member} holds {dtype!s:.40} of shape {shape}.")
    return shape


def _array(archive: zipfile.ZipFile, member: str) -> np.ndarray:
    with archive.open(member) as file:
        array = npy.read_array(file)
        if file.read(1):  # The checksum is only verified at the end.
            raise SceneError(f"It is damaged: {member} is longer than its header says.")
    return array


READERS = {".json": _read_json, ".csv": _read_csv, ".tsv": _read_csv, ".txt": _read_csv, ".npz": _read_npz}
