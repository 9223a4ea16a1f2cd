"""Loading a scene from a preset's name or from a JSON, CSV or NPZ file."""

import json
import re
import zipfile
import zlib
from os import PathLike
from pathlib import Path

import numpy as np

from dfm_lab.errors import SceneError
from dfm_lab.files import loading
from dfm_lab.scenes.scene import SIDES, Scene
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
    with loading(path, READERS) as read:
        scene = read(path)
    return scene if scene.name else scene.changed(name=path.stem)


def _read_json(path: Path) -> Scene:
    try:
        document = json.loads(path.read_bytes())
    except (json.JSONDecodeError, RecursionError) as error:
        raise SceneError(f"It is not valid JSON: {error}.") from None
    return Scene.from_document(document)


def _read_csv(path: Path) -> Scene:
    from dfm_lab.scenes.tables import Table, read_tables  # pandas loads only when there is a table to read

    table = Table.joined(read_tables(path, required=("x", "y", "condition", "domain"), optional=("z",)))
    has_height = "z" in table.cells and (table.cells["z"] != "").any()
    points = table.numbers(["x", "y", "z"] if has_height else ["x", "y"])
    domains = table.text("domain").str.lower()
    if not (known := domains.isin(SIDES)).all():
        line = known.idxmin()
        raise SceneError(f"Line {line} has the domain “{domains[line]:.40}”; it must be source or target.")
    # macOS and Windows spell accented letters differently.
    codes, names = table.text("condition").str.normalize("NFC").factorize()
    is_source = (domains == "source").to_numpy()
    Scene.check_count(len(names))
    groups = {}
    for code, name in enumerate(names):
        source, target = (points[(codes == code) & side] for side in (is_source, ~is_source))
        groups[name] = (source if len(source) else None, target if len(target) else None)
    return Scene.from_points(groups)


def _read_npz(path: Path) -> Scene:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise SceneError(f"It is not a whole NPZ archive of numeric arrays: {error}.") from None
    groups: dict[str, dict[str, np.ndarray]] = {}
    for key, values in arrays.items():
        if named := re.fullmatch(r"(?:(.+)_)?(source|target)", key, re.IGNORECASE):
            groups.setdefault(named[1] or "A", {})[named[2].lower()] = values
    if not groups:
        found = ", ".join(list(arrays)[:10]) or "nothing"
        raise SceneError(f"It needs arrays named like red_source and red_target, but holds {found}.")
    return Scene.from_points(
        {name: (pair.get("source"), pair.get("target")) for name, pair in groups.items()}
    )


READERS = {".json": _read_json, ".csv": _read_csv, ".tsv": _read_csv, ".txt": _read_csv, ".npz": _read_npz}
