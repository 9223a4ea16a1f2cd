from pathlib import Path

import numpy as np
import pytest
from terrain_files import WRITERS, hill, write_geotiff, write_las

from dfm_lab import load_terrain, swarm_scene
from dfm_lab.errors import SceneError
from dfm_lab.scenes.terrain import survey
from dfm_lab.scenes.terrain.zones import clearance

HILL = hill(40)
REAL = Path(__file__).parents[4] / "shared/data/terrain"


def in_file_coordinates(terrain):
    return terrain.to_file_coordinates(terrain.points)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_frame_and_the_way_back_to_the_millimetre(tmp_path, name):
    WRITERS[name](tmp_path / name, HILL)
    terrain = load_terrain(tmp_path / name)
    assert terrain.points.min(0) == pytest.approx([-5, -5, 0], abs=1e-4)
    assert terrain.points.max(0) == pytest.approx([5, 5, 2], abs=1e-4)
    assert np.abs(in_file_coordinates(terrain) - HILL).max() < 2e-3
    assert terrain.exaggeration == pytest.approx(300 / (np.ptp(HILL[:, 2]) / 2), rel=0.01)
    assert terrain.in_metres == name.endswith(("las", "laz", "tif"))


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("", "{x}\t{y}\t{z}\t255"),
        ("Survey of the hill\n\n", "  {x}   {y}   {z} "),
        ("x\ty\tz\n", "{x:,.3f}\t{y:,.3f}\t{z:,.3f}"),
        ("# x y z\n", "{x} {y} {z}"),
        ("//X,Y,Z\n", "{x},{y},{z}"),
        ("\ufeffElevation;Point id;Northing;Easting\r\n", "{z};p;{y};{x}\r"),
        ("Z (m),Lat,Lon,Northing (m),Easting (m),Height\n", "{z},46,-121,{y},{x},2"),
        ("Elevation of the hill\n", "{x} {y} {z}"),
        ("Восток;Север;Высота\n", "{x};{y};{z}"),
        ("x,y,z\n1,2,\n3,4,-9999\n5,6,NaN\n", "{x},{y},{z}"),
        ("x,y,z,classification\n594000,5189000,4000,5\n", "{x},{y},{z},2"),
    ],
)
def test_text_as_people_save_it(tmp_path, heading, row):
    text = heading + "".join(row.format(x=x, y=y, z=z) + "\n" for x, y, z in HILL)
    (tmp_path / "hill.xyz").write_bytes(text.encode())
    assert np.abs(in_file_coordinates(load_terrain(tmp_path / "hill.xyz")) - HILL).max() < 1e-6


@pytest.mark.parametrize("heading", ["Номер;Восток;Север;Высота", "Id;Rechts;Hoch;Z", "Id;y;x;Höhe"])
def test_columns_in_unknown_words_are_not_guessed(tmp_path, heading):
    text = "".join(f"\n{number};{x};{y};{z}" for number, (x, y, z) in enumerate(HILL))
    (tmp_path / "hill.csv").write_bytes((heading + text).encode())
    with pytest.raises(SceneError, match="The header must name x, y, z"):
        load_terrain(tmp_path / "hill.csv")


def test_the_ground_class_is_used_and_its_absence_is_said(tmp_path):
    canopy = HILL + np.array([1, 1, 30])
    write_las(tmp_path / "a.las", np.r_[canopy, HILL], np.repeat([5, 2], len(HILL)))
    write_las(tmp_path / "b.las", np.r_[canopy, HILL], np.repeat([1, 7], len(HILL)))
    classed, unclassed = load_terrain(tmp_path / "a.las"), load_terrain(tmp_path / "b.las")
    assert np.abs(in_file_coordinates(classed) - HILL).max() < 1e-3
    assert np.abs(in_file_coordinates(unclassed) - canopy).max() < 1e-3  # Less the noise class.
    assert "no ground class" in unclassed.notes[0]


@pytest.mark.parametrize(
    ("crs", "origin", "metres"),
    [
        ("EPSG:4326", (-121.76, 60, 0), (55_800, 111_412, 1)),
        (None, (-121.76, 60, 0), (55_800, 111_412, 1)),
        ("EPSG:2286", (1_300_000, 550_000, 0), (0.3048,) * 3),
        ("EPSG:2286+5703", (1_300_000, 550_000, 0), (0.3048, 0.3048, 1)),
        ("EPSG:3857", (0, 8_399_738, 0), (0.501, 0.5008, 1)),
    ],
)
def test_degrees_feet_and_stretched_projections_give_the_same_hill(tmp_path, crs, origin, metres):
    write_las(tmp_path / "hill.las", (HILL - [594_000, 5_189_000, 0]) / metres + origin, crs=crs)
    terrain = load_terrain(tmp_path / "hill.las")
    assert terrain.in_metres
    assert terrain.proportions == pytest.approx((300, 300, np.ptp(HILL[:, 2]) / 2), rel=0.005)
    assert np.ptp(terrain.points, axis=0) == pytest.approx([10, 10, 2], rel=0.005)


@pytest.mark.parametrize("swarms", [2, 6])
def test_no_data_leaves_a_ragged_footprint_that_swarms_start_inside(tmp_path, swarms):
    points = hill(80)
    points[(points[:, :2] > [594_000, 5_188_700]).all(1), 2] = -9999
    write_geotiff(tmp_path / "hill.tif", points)
    terrain = load_terrain(tmp_path / "hill.tif")
    assert in_file_coordinates(terrain)[:, 2].min() > 900
    assert terrain.lookup(terrain.footprint, np.array([[3, 3], [-3, 3]])).tolist() == [False, True]
    ends = np.array(
        [s[0].centre for side in ("source", "target") for s in swarm_scene(terrain, swarms).shapes(side)]
    )
    assert terrain.lookup(clearance(terrain.footprint), ends).min() > 0.5
    assert np.sort(np.linalg.norm(ends[:, None] - ends, axis=-1))[:, 1].min() > 1


def test_a_large_cloud_is_thinned_evenly(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "POOL", 200_000)
    np.save(tmp_path / "hill.npy", hill(800))
    terrain = load_terrain(tmp_path / "hill.npy")
    assert 40_000 < len(terrain.points) <= survey.MAX_POINTS and "Thinned from 640,000" in terrain.notes[-1]
    counts = np.histogram2d(*terrain.points[:, :2].T, bins=4)[0]
    assert counts.max() < 1.1 * counts.min()


def test_an_npy_grid_has_north_at_the_top(tmp_path):
    np.save(tmp_path / "grid.npy", np.repeat(np.arange(20, 0, -1)[:, None] * 100, 30, 1))
    points = load_terrain(tmp_path / "grid.npy").points
    assert np.corrcoef(points[:, 1], points[:, 2])[0, 1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (HILL[:80], "strip"),
        (HILL[:5], "5 usable points"),
        (HILL[:, :2], "shape"),
        (HILL * np.nan, "0 usable"),
    ],
)
def test_ground_that_cannot_be_crossed_names_its_cause(tmp_path, points, cause):
    np.save(tmp_path / "bad.npy", points)
    with pytest.raises(SceneError, match=cause):
        load_terrain(tmp_path / "bad.npy")


@pytest.mark.skipif(not REAL.is_dir(), reason="The real surveys are not part of the repository.")
def test_real_surveys_load_unless_they_are_single_scan_lines():
    for path in (path for path in REAL.iterdir() if path.suffix in (".las", ".laz", ".tif")):
        if path.stem in ("laspy_1_4_w_evlr", "laspy_simple1_3"):
            with pytest.raises(SceneError, match="strip"):
                load_terrain(path)
        else:
            assert np.ptp(swarm_scene(load_terrain(path), 6).terrain.points, axis=0).max() == pytest.approx(
                10
            )
