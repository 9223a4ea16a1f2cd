import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
import rasterio

from dfm_lab import Scene, limits, load_scene, load_terrain
from dfm_lab.errors import SceneError
from dfm_lab.scenes import readers

BLOB = {"kind": "blob", "centre": [0, 0], "spread": [1, 1]}
STROKE = {"kind": "stroke", "points": np.zeros((60_000, 2)), "spread": 1}


def drawn(source=(BLOB,), target=(BLOB,), name="A"):
    return {"conditions": [{"name": name, "source": source, "target": target}]}


def cloud(*shape):
    return [{"kind": "cloud", "points": np.broadcast_to(0.0, shape)}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"conditions": [None] * 100_000}, "1 to 8 conditions, not 100000"),
        (drawn([None] * 100_000), "100,000 shapes"),
        (drawn([BLOB] * 600, [BLOB] * 600), "1,200 shapes"),
        (drawn([STROKE | {"points": [None] * 200_000}]), "200,000 points along"),
        (drawn([STROKE], [STROKE]), "120,000 points along"),
        (drawn(cloud(10**12, 2)), "1,000,000,000,000 points"),
        (drawn(cloud(10**6, 100)), "100,000,000 coordinates"),
        (drawn([BLOB | {"centre": [0] * 5000}]), "5,000 dimensions"),
        (drawn(name="n" * 999), "999 characters"),
        (drawn() | {"no_go": [STROKE] * 101}, "101 no-go zones"),
        ({"conditions": [{"name": "A"}]}, "no source and no target"),
        (drawn() | {"self": 1}, "self: this name is not known"),
    ],
)
def test_a_scene_bounds_what_it_is_given(content, cause):
    with pytest.raises(SceneError, match=cause):
        Scene(**content)


@pytest.mark.parametrize(
    ("shapes", "dtype", "cause"),
    [
        ([(10**12, 2)], "<f8", "1,000,000,000,000 points"),
        ([(6_000_000, 2)] * 2, "<f8", "12,000,000 points"),
        ([(2, 2, 10**9)], "<f8", "coordinates"),
        ([(9, 2)], "|S999999999", "numeric arrays"),
    ],
)
def test_an_npz_is_refused_by_its_headers(tmp_path, shapes, dtype, cause):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        for side, shape in zip(("source", "target"), shapes, strict=False):
            header = io.BytesIO()
            np.lib.format.write_array_header_1_0(
                header, {"descr": dtype, "fortran_order": False, "shape": shape}
            )
            archive.writestr(f"{side}.npy", header.getvalue())
    with pytest.raises(SceneError, match=f"a.npz.*{cause}"):
        load_scene(tmp_path / "a.npz")


def test_other_arrays_of_an_npz_are_never_unpacked(tmp_path):
    np.savez(tmp_path / "a.npz", source=[[0, 1]], target=[[2, 3]], notes=np.array([{}]))
    assert load_scene(tmp_path / "a.npz").names == ["A"]


def test_text_is_refused_before_all_of_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "POINTS", limits.Limit(50, "points"))
    monkeypatch.setattr(limits, "FILE", limits.Limit(1, "MB"))
    monkeypatch.setattr(readers, "BESIDE_POINTS", 10)
    for name, text, cause in [
        ("a.json", json.dumps([[0, 0]] * 99)[:-9], "too many points"),
        ("a.csv", "x,y,condition,domain\n" + "0,0,a,source\n" * 99, "too many points"),
        (
            "b.csv",
            "x,y,condition,domain\n" + "".join(f"0,0,{n},source\n" for n in range(20)),
            "Line 10 .* is 8",
        ),
        ("c.csv", "x" * 200_000, "too many characters in a line"),
        ("d.json", " " * 2_000_000, "2 MB"),
    ]:
        (tmp_path / name).write_text(text, "utf-8")
        with pytest.raises(SceneError, match=f"{name}.*{cause}"):
            load_scene(tmp_path / name)


@pytest.mark.parametrize(
    ("side", "tile", "cause"), [(10**5, 4096, "cells"), (30_000, 30_000, "one of its blocks")]
)
def test_a_geotiff_is_refused_by_its_header(tmp_path, side, tile, cause):
    layout = {"tiled": True, "blockxsize": tile, "blockysize": tile, "compress": "deflate", "sparse_ok": True}
    place = rasterio.Affine.scale(2)
    rasterio.open(tmp_path / "a.tif", "w", "GTiff", side, side, 1, None, place, "int16", **layout).close()
    with pytest.raises(SceneError, match=f"a.tif.*{cause}"):
        load_terrain(tmp_path / "a.tif")


def test_the_docs_state_each_limit():
    text = (Path(__file__).parents[2] / "docs/formats.md").read_text("utf-8").partition("## Limits")[2]
    stated = set(re.findall(r"\d+(?:,\d{3})*", text.partition("\n## ")[0]))
    assert {f"{one.most:,}" for one in vars(limits).values() if isinstance(one, limits.Limit)} <= stated
