"""The globe: depth, the horizon, and layers that are placed on it."""

import json
import math
import os
from pathlib import Path

import numpy as np
import pytest

import osgb_files
from harness import octofly, refusal
from las_files import geotiff_vlr, wkt_vlr, write_las
from tiles_files import BLUE, GREEN, RED, WHITE, Shot, box, on_earth, square, tile, tileset, write

PLACE = np.radians([10.3, 48.7])  # Longitude and latitude.
US_FOOT = 1200 / 3937


def level_at(longitude, latitude, height):
    """Rows: east, north, up and the origin."""
    origin = on_earth(longitude, latitude, height)
    up = (on_earth(longitude, latitude, height + 1000) - origin) / 1000
    east = np.array([-math.sin(longitude), math.cos(longitude), 0])
    return np.array([east, np.cross(up, east), up, origin])


def standing(uri, level, half=1):
    transform = np.column_stack([level, [0, 0, 0, 1]]).ravel().tolist()
    return tile(uri, 0, box(half=half, depth=2), transform=transform)


def looking(level, eye, target=(0, 0, 0), fov=90):
    return {"fov": fov, "up": list(level[1]),
            "keys": [{"eye": list([*eye, 1] @ level), "target": list([*target, 1] @ level)}]}


def test_the_default_orbit_stands_upright(tmp_path):
    level = level_at(2.6, -0.6, 50)
    root = {**standing("s.glb", level), "boundingVolume": box()}
    shot = Shot(write(tmp_path, {"t.json": tileset(root), "s.glb": square(WHITE)}),
                camera={"orbit": {}})
    camera = shot.frame["camera"]
    assert np.allclose(camera["up"], level[2], atol=1e-6)
    assert 0.5 < np.dot(camera["eye"] - level[3], level[2]) < 3
    assert 0.1 < shot.pixels.all(axis=2).mean() < 0.7


@pytest.mark.parametrize("distance", [2, 2e3, 4e5, 3.6e7])
def test_depth_tells_apart_a_hundred_thousandth_of_any_distance(tmp_path, distance):
    level, half, gap = level_at(*PLACE, 300), distance / 4, distance * 1e-5
    files = {"under.glb": square(RED, half=2 * half),
             "west.glb": square(GREEN, -half, 0, half, gap),
             "east.glb": square(BLUE, half, 0, half, -gap)}
    root = {**standing(None, level, 2 * half), "contents": [{"uri": name} for name in files]}
    shot = Shot(write(tmp_path, {"t.json": tileset(root), **files}),
                camera=looking(level, (0, -distance / 3, distance)))
    assert (shot.pixels[28:36, 19:30] == GREEN).all() and (shot.pixels[28:36, 34:45] == RED).all()


def test_only_what_the_earth_hides_is_culled(tmp_path):
    """From a height of one radius, the horizon lies 60 degrees of arc away."""
    shown = [(0, 0), (0, -3000), (58, 0), (75, 1e6)]
    hidden = [(75, 0), (120, 1e6), (180, 0)]
    tiles = [standing("s.glb", level_at(math.radians(arc), 0, height))
             for arc, height in shown + hidden]
    root = tile(None, 1e9, {"sphere": [0, 0, 0, 8e6]}, tiles)
    shot = Shot(write(tmp_path, {"t.json": tileset(root), "s.glb": square()}),
                camera=looking(level_at(0, 0, 0), (0, 0, 6378137)))
    assert shot.frame["triangles"] == 2 * len(shown)
    assert shot.frame["nodes"]["culled"] == len(hidden)


def utm_32(longitude, latitude):
    """By Krüger's series."""
    n, east = 1 / (2 * 298.257223563 - 1), longitude - math.radians(9)
    e = 2 * math.sqrt(n) / (1 + n)
    t = math.sinh(math.atanh(math.sin(latitude)) - e * math.atanh(e * math.sin(latitude)))
    z = complex(math.atan2(t, math.cos(east)), math.atanh(math.sin(east) / math.hypot(1, t)))
    terms = [n / 2 - 2 * n**2 / 3 + 5 * n**3 / 16, 13 * n**2 / 48 - 3 * n**3 / 5, 61 * n**3 / 240]
    z += sum(term * np.sin(2 * j * z) for j, term in enumerate(terms, 1))
    z *= 0.9996 * 6378137 / (1 + n) * (1 + n**2 / 4)
    return np.array([500000 + z.imag, z.real])


def utm_32_in_feet(longitude, latitude):
    return utm_32(longitude, latitude) / US_FOOT


def geographic(longitude, latitude):
    return np.degrees([longitude, latitude])


DEGREES = ('GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
           'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]')
SYSTEMS = {
    "GeoTIFF keys": (utm_32, 1, [geotiff_vlr({1024: 1, 3072: 32632})], {}),
    "degrees": (geographic, 1, [wkt_vlr(DEGREES)], {}),
    "latitude first": (geographic, 1, [], {"crs": "EPSG:4326"}),
    "feet": (utm_32_in_feet, US_FOOT, [],
             {"crs": "+proj=utm +zone=32 +datum=WGS84 +units=us-ft"}),
    "feet by GeoTIFF keys": (utm_32_in_feet, US_FOOT,
                             [geotiff_vlr({1024: 1, 3072: 32632, 3076: 9003})], {}),
    "heights in feet": (utm_32, US_FOOT, [geotiff_vlr({1024: 1, 3072: 32632, 4099: 9003})], {}),
    "heights of a datum in feet": (utm_32, US_FOOT,
                                   [geotiff_vlr({3072: 32632, 4096: 5703, 4099: 9003})], {}),
    "feet, with heights in meters": (
        utm_32_in_feet, 1, [], {"crs": "+proj=utm +zone=32 +datum=WGS84 +units=us-ft +vunits=m"}),
    "lifted": (utm_32, 1, [], {"crs": "EPSG:32632", "lift": 47.5}),
}


def beside_a_tileset(layer, level):
    """A red square of 2 m lies under the layer. A pixel is 3 cm."""
    ground = write(Path.cwd(), {"t.json": tileset(standing("s.glb", level)),
                                "s.glb": square(RED, z=-0.1)})
    return Shot([{"source": str(ground)}, layer], "--shading", "none", "--point-size", 3,
                camera=looking(level, (0.5, 0, 1), (0, 0, 0), 81))


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_wide_cloud_lands_where_its_reference_system_says(tmp_path, name):
    project, unit, vlrs, keys = SYSTEMS[name]
    height = (300 - keys.get("lift", 0)) / unit
    places = PLACE + [[0, 0], [0.004, 0.001], [-0.001, -0.003]]  # Some 25 km across.
    fine = 1e-8 if project is geographic else 1e-3
    write_las("c.las", np.array([[*project(*place), height] for place in places]),
              rgb=np.tile([0, 65535, 0], (3, 1)), scale=[fine, fine, 1e-3], vlrs=vlrs)
    shot = beside_a_tileset({"source": str(tmp_path / "c.las"), **keys}, level_at(*PLACE, 300))
    green = np.argwhere((shot.pixels == GREEN).all(axis=2))
    assert len(green) == 9 and np.abs(green.mean(axis=0) - 31.5).max() <= 1
    assert tuple(shot.pixels[32, 24]) == RED


@pytest.mark.parametrize("srs, origin", [
    ("EPSG:32632", [*utm_32(*PLACE) - [700, 0], 300]), ("ENU:48.7,10.3", [-700, 0, 300])])
def test_osgb_lands_where_its_metadata_says(tmp_path, srs, origin):
    osgb_files.write("job/a.osgb", osgb_files.plate((0, 1, 0), x=700, half=0.25))
    Path("job/metadata.xml").write_text(
        f"<M><SRS>{srs}</SRS><SRSOrigin>{','.join(map(str, origin))}</SRSOrigin></M>")
    shot = beside_a_tileset({"source": str(tmp_path / "job/a.osgb")}, level_at(*PLACE, 300))
    green = np.argwhere((shot.pixels[..., 1] > 100))
    assert 200 < len(green) < 320 and np.abs(green.mean(axis=0) - 31.5).max() <= 1.5
    assert tuple(shot.pixels[32, 18]) == RED


@pytest.mark.parametrize("keys, cause", [
    ({}, "names no reference system"), ({"crs": "foo"}, "PROJ finds no way"),
    ({"crs": "EPSG:1"}, "PROJ finds no way"), ({"crs": "ENU:100,0"}, "takes a latitude"),
    ({"crs": "EPSG:4326"}, "outside its reference system"),
    ({"crs": "EPSG:32632", "clip": [0, 0, 0, 1, 1, 1]}, '"clip" is not supported')])
def test_a_layer_that_cannot_be_placed_is_refused(tmp_path, keys, cause):
    write(tmp_path, {"t.json": tileset(standing(None, level_at(*PLACE, 0)))})
    write_las("c.las", np.array([[512000, 5403000, 300], [512010, 5403010, 301]]))
    Path("s.json").write_text(json.dumps(
        {"layers": [{"source": "t.json"}, {"source": "c.las", **keys}]}))
    message = refusal("render", "s.json", "-o", "out")
    assert "c.las cannot be placed" in message and cause in message


def test_a_local_tileset_loads_neither_proj_nor_curl(tmp_path):
    write(tmp_path, {"t.json": tileset(standing("s.glb", level_at(*PLACE, 0))), "s.glb": square()})
    loaded = octofly("render", "t.json", "-o", "out", "--size", "16x16", "--frames", 1,
                     env={**os.environ, "LD_DEBUG": "files"}).stderr
    assert "libglib" in loaded and "libproj" not in loaded and "libcurl" not in loaded
