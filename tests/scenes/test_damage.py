"""A damaged file gives a message with its name or, where nothing shows the damage, a result."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from terrain_files import WRITERS, hill

from dfm_lab import LabError, load_run, load_scene, load_terrain
from dfm_lab.images import checkpoints

STORED = Path(__file__).parents[1] / "stored"


def messages(path, load, contents):
    """For each content, the message, or `None` if it loads."""
    found = []
    for content in contents:
        path.write_bytes(content)
        try:
            load(path)
        except LabError as error:
            assert path.name in str(error) or str(path.parent) in str(error)
            found.append(str(error))
        else:
            found.append(None)
    return found


def flipped(whole, place, bits):
    return whole[:place] + bytes([whole[place] ^ bits]) + whole[place + 1 :]


def check(path, load):
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    assert all(
        messages(path, load, [whole[:length] for length in range(0, len(whole) - 30, len(whole) // 8)])
    )
    places = rng.integers(min(len(whole), 1000), size=12)
    messages(path, load, [flipped(whole, place, 1 << int(rng.integers(8))) for place in places])


@pytest.mark.parametrize(
    ("pattern", "load"),
    [
        ("scenes-v1/shapes.json", load_scene),
        ("scenes-v1/terrain.json", load_scene),
        ("scenes-v1/points.npz", load_scene),
        ("run-v1/run.json", lambda path: load_run(path.parent)),
        ("run-v1/*.safetensors", lambda path: load_run(path.parent)),
        ("image-model-v1/resume/dfm.json", checkpoints.load),
        ("image-model-v1/*.safetensors", lambda path: checkpoints.load(path.with_name("dfm.json"))),
    ],
)
def test_stored_files(tmp_path, pattern, load):
    file = next(STORED.glob(pattern))
    check(shutil.copytree(file.parent, tmp_path / "copy") / file.name, load)


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith(("csv", "xyz"))])
def test_terrains(tmp_path, name):
    WRITERS[name](tmp_path / name, hill(8))
    check(tmp_path / name, load_terrain)


def test_counts_in_a_laz_file_that_would_hang_or_abort_its_reader(tmp_path):
    WRITERS["hill.laz"](path := tmp_path / "hill.laz", hill(8))
    whole = path.read_bytes()
    start = int.from_bytes(whole[96:100], "little")
    table = int.from_bytes(whole[start : start + 8], "little")
    top_bytes = {
        99: "records",
        103: "records",
        246: "extended records",
        254: "points or cells",
        whole.index(b"laszip encoded") + 67: "one of its blocks",
        start + 45: "chunks",
        table + 7: "chunks",
    }
    found = messages(path, load_terrain, [flipped(whole, place, 64) for place in top_bytes])
    assert all(cause in message for cause, message in zip(top_bytes.values(), found, strict=True))


def test_a_text_terrain_that_is_cut_inside_a_height(tmp_path):
    WRITERS["hill.xyz"](path := tmp_path / "hill.xyz", hill(8))
    whole = path.read_bytes().rstrip()
    unended, cut = messages(path, load_terrain, [whole, whole[:-6]])
    assert unended is None and "cut short: line 64" in cut
