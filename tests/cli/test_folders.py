"""A folder as one cloud, in which every point counts once."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest

from harness import info, octofly, refusal
from las_files import geotiff_vlr, read_las, wkt_vlr, write_las
from lidar_support import scatter, skip_without_laszip
from octree_files import CORNER, split, write_ept, write_potree


@pytest.fixture
def tiles():
    Path("tiles/more").mkdir(parents=True)
    return np.vstack([
        write_las(f"tiles/{name}", scatter(count, count, CORNER + (40 * i, 0, 0), 40), scale=0.01)
        for i, (name, count) in enumerate([("A.LAS", 50), ("b.las", 70), ("more/c.Las", 90)])])


def points_in(*paths):
    octofly("export", *paths, "-o", "out.las")
    return read_las("out.las").xyz


def assert_once(tiles):
    np.testing.assert_allclose(points_in("tiles"), tiles, rtol=0, atol=1e-8)


def test_stray_files_and_links_are_passed_over(tiles):
    for name, text in {"README.txt": "Flown in 2021\n", "b.lax": "LASX", "b.prj": "PROJCS[]",
                       "._b.las": "\0\5", "metadata.json": "{}", "empty": ""}.items():
        Path("tiles", name).write_text(text)
    write_las("tiles/none.las", [])
    os.mkfifo("tiles/pipe")
    for link, target in {"dead": "nowhere", "more/up": "..", "z.las": "b.las"}.items():
        os.symlink(target, f"tiles/{link}")
    assert_once(tiles)
    assert len(points_in("tiles", "tiles/more", "tiles/b.las")) == len(tiles)


def test_a_tile_that_cannot_be_read_is_an_error(tiles):
    os.symlink("nowhere", "tiles/d.las")
    assert "d.las" in refusal("info", "tiles")


def test_an_empty_folder():
    Path("tiles").mkdir()
    assert "no point cloud files" in refusal("info", "tiles")


def test_more_tiles_than_descriptors():
    Path("tiles").mkdir()
    for i in range(2000):
        write_las(f"tiles/{i:04}.las", [i, 0, 0])
    octofly("export", "tiles", "-o", "out.las",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert read_las("out.las").xyz[:, 0].tolist() == list(range(2000))


@pytest.mark.parametrize("copy", ["b.laz", "more/b.ply", "b.npc", "more/b.csv"])
def test_one_tile_in_two_formats_is_read_once(tiles, copy):
    if copy == "b.laz":
        skip_without_laszip()
    octofly("build" if copy == "b.npc" else "export", "tiles/b.las", "-o", f"tiles/{copy}")
    assert_once(tiles)


def test_indexes_of_the_tiles_are_passed_over(tiles):
    nodes = split(tiles, np.zeros(tiles.shape, int))
    write_ept("tiles/ept", nodes, "binary")
    write_potree("tiles/potree", nodes, "DEFAULT")
    for _ in range(2):
        octofly("build", "tiles", "-o", "tiles/all.npc")
    assert info("tiles/all.npc")["points"] == len(tiles)
    assert_once(tiles)


def test_an_index_of_some_tiles_is_refused(tiles):
    octofly("build", "tiles/A.LAS", "tiles/b.las", "-o", "tiles/old.npc")
    assert "old.npc: this index covers the same ground" in refusal("info", "tiles")


def test_an_index_of_other_ground_is_read(tiles):
    write_las("far.las", scatter(len(tiles)) + 5000)
    octofly("build", "far.las", "-o", "tiles/far.npc")
    assert len(points_in("tiles")) == 2 * len(tiles)


@pytest.mark.parametrize("name", ["all.las", "all.ply", "all.csv"])
def test_an_earlier_export_is_refused(tiles, name):
    octofly("export", "tiles", "-o", f"tiles/{name}")
    assert f"{name}: it holds the same points" in refusal("info", "tiles")


def test_two_surveys_of_one_size_and_place_are_both_read():
    Path("tiles").mkdir()
    for seed in range(2):
        corners = [[0, 0, 0], [100, 100, 100]]
        write_las(f"tiles/{seed}.las", np.vstack([scatter(999, seed, (0, 0, 0)), corners]))
    assert len(points_in("tiles")) == 2002


def utm_wkt(name, meridian, datum='"WGS_1984"', extra=""):
    return (f'PROJCS["{name}",GEOGCS["WGS 84",DATUM[{datum},SPHEROID["WGS 84",6378137,'
            f'298.257223563]{extra}],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],'
            'PROJECTION["Transverse_Mercator"],PARAMETER["latitude_of_origin",0],'
            f'PARAMETER["central_meridian",{meridian}],PARAMETER["scale_factor",0.9996],'
            'PARAMETER["false_easting",500000],PARAMETER["false_northing",0],UNIT["metre",1]]')


def with_heights(name, datum):
    return (f'COMPD_CS["both",{utm_wkt("Zone 32", 9)},VERT_CS["{name}",VERT_DATUM["{datum}",2005],'
            'UNIT["metre",1],AXIS["Up",UP]]]')


EGM96 = with_heights("EGM96 height", "EGM96 geoid")
NAVD88 = with_heights("NAVD88 height", "North American Vertical Datum 1988")


def write_in_systems(systems):
    Path("tiles").mkdir()
    for i, system in enumerate(systems):
        system = {3072: system} if isinstance(system, int) else system
        vlrs = [geotiff_vlr({1024: 1, **system})] if isinstance(system, dict) else \
            [wkt_vlr(system)] if system else []
        write_las(f"tiles/{i}.las", scatter(10 + i, i), vlrs=vlrs)


def test_one_system_written_in_many_ways():
    systems = [None, 32632, utm_wkt("Zone 32", 9),
               utm_wkt("WGS_1984_UTM_Zone_32N", 9, '"D_WGS_1984"'),
               utm_wkt("Bound", 9, extra=",TOWGS84[0,0,0,0,0,0,0]"), EGM96,
               with_heights("unknown", "unknown"), 'LOCAL_CS["Site",UNIT["metre",1]]', "PROJCS[[",
               {3072: 32632, 3076: 9001, 4096: 5773, 4099: 9001}, {3072: 32632, 4099: 9002}]
    write_in_systems(systems)
    assert info("tiles")["points"] == sum(10 + i for i in range(len(systems)))


@pytest.mark.parametrize("systems, names", [
    ([None, 32632, 32633], ["1.las", "UTM zone 32N", "2.las", "UTM zone 33N"]),
    ([{3072: 32632, 4096: 5773}, {3072: 32632, 4096: 5703}], ["EGM96", "NAVD88"]),
    ([26945, {3072: 26945, 3076: 9003}], ["0.las", "1.las", "another unit"]),
    ([32632, 25832], ["0.las", "WGS 84", "1.las", "ETRS89"]),
    ([utm_wkt("West", 9), utm_wkt("East", 15)], ["West", "East"]),
    ([32632, EGM96, NAVD88], ["1.las", "EGM96", "2.las", "NAVD88"])])
def test_different_systems_are_refused(systems, names):
    write_in_systems(systems)
    message = refusal("build", "tiles", "-o", "a.npc")
    assert all(name in message for name in names), message
