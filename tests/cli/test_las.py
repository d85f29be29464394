"""Reading and writing LAS and LAZ, on files made here."""

import struct
from pathlib import Path

import numpy as np
import pytest

from harness import info, octofly, patch, refusal
from las_files import geotiff_vlr, read_las, wkt_vlr, write_las
from lidar_support import has_laszip, run_on_damage, scatter, skip_without_laszip

KINDS = [(0, 0), (0, 1), (1, 1), (2, 2), (2, 3), (3, 4), (3, 5), (4, 0), (4, 3), (5, 7),
         *((4, point_format) for point_format in range(6, 11))]
GEOGRAPHIC_WKT = 'GEOGCS["WGS 84",DATUM["WGS_1984"],UNIT["degree",0.0174532925199433]]'
PROJECTED_WKT = f'PROJCS["UTM 32N",{GEOGRAPHIC_WKT},UNIT["metre",1]]'


def write_rich(path, minor, point_format, count=300):
    """Every field is noise."""
    rng = np.random.default_rng(point_format)
    return write_las(path, scatter(count), version=(1, minor), point_format=point_format,
                     scale=(0.01, 0.001, 0.00025), noise_seed=minor,
                     extra={"width": rng.random(count, "f4"), "id": np.arange(count, dtype="u8")},
                     vlrs=[("maker", 7, b"before"), wkt_vlr(PROJECTED_WKT)],
                     evlrs=[("maker", 8, b"after" * 9)] if minor >= 4 else ())


@pytest.mark.parametrize("minor, point_format", KINDS)
def test_every_version_and_format_is_read_and_comes_back(minor, point_format):
    xyz = write_rich("in.las", minor, point_format)
    found = info("in.las", "--scan")
    assert (found["points"], found["crs"]) == (len(xyz), PROJECTED_WKT)
    assert found["attributes"][-2:] == ["width", "id"]
    np.testing.assert_allclose([found["min"], found["max"], found["mean"]],
                               [xyz.min(0), xyz.max(0), xyz.mean(0)], rtol=1e-13)
    source = "in.las"
    for step in ["a.npc", *(["b.laz"] if has_laszip() else []), "c.las"]:
        octofly("build" if step == "a.npc" else "export", source, "-o", step)
        source = step
    assert Path("c.las").read_bytes() == Path("in.las").read_bytes()


@pytest.mark.parametrize("count", [1, 50000, 150001])
def test_laz_is_small_and_the_same_on_any_number_of_threads(count):
    skip_without_laszip()
    write_las("in.las", np.sort(scatter(count), axis=0), rgb=(1, 2, 3))
    for threads in (1, 5):
        octofly("export", "in.las", "-o", f"{threads}.LAZ", "--threads", threads)
    assert Path("1.LAZ").read_bytes() == Path("5.LAZ").read_bytes()
    assert Path("1.LAZ").stat().st_size < 500 + 4 * count
    octofly("export", "5.LAZ", "-o", "out.las")
    assert Path("out.las").read_bytes() == Path("in.las").read_bytes()


def test_laz_with_the_offset_of_its_table_at_the_end():
    skip_without_laszip()
    write_las("in.las", scatter(100))
    octofly("export", "in.las", "-o", "a.laz")
    data = Path("a.laz").read_bytes()
    start, = struct.unpack_from("<I", data, 96)
    Path("a.laz").write_bytes(data[:start] + b"\xff" * 8 + data[start + 8:] + data[start:start + 8])
    assert info("a.laz", "--scan")["points"] == 100
    patch("a.laz", start, "<Q", start)
    assert "did not finish" in refusal("info", "a.laz")


@pytest.mark.parametrize("count", [0, 99, 101, 60000])
@pytest.mark.parametrize("point_format", [0, 6])
def test_laz_with_a_wrong_count_is_refused(count, point_format):
    skip_without_laszip()
    write_las("in.las", scatter(100), point_format=point_format)
    octofly("export", "in.las", "-o", "a.laz")
    patch("a.laz", 247 if point_format else 107, "<I", count)
    assert "a.laz" in refusal("info", "a.laz", "--scan")


def test_wrong_bounds_are_not_believed_and_not_passed_on():
    xyz = write_las("in.las", scatter(50))
    patch("in.las", 179, "<6d", 1, 0, np.nan, 0, 1e30, -1e30)
    assert info("in.las", "--scan")["max"] == list(xyz.max(0))
    octofly("export", "in.las", "-o", "out.las")
    out = read_las("out.las")
    assert np.array_equal([out.min, out.max], [xyz.min(0), xyz.max(0)])


def test_a_count_left_at_zero_comes_from_the_size():
    write_las("in.las", scatter(50))
    patch("in.las", 107, "<I", 0)
    assert info("in.las", "--scan")["points"] == 50


def test_an_overstated_count_of_vlrs():
    xyz = write_las("in.las", scatter(50), vlrs=[geotiff_vlr({1024: 1, 3072: 32632})])
    patch("in.las", 100, "<I", 2**32 - 1)
    found = info("in.las", "--scan")
    assert (found["crs"], found["min"]) == ("EPSG:32632", list(xyz.min(0)))


DEGREES = scatter(200, corner=(8.5, 47.3, 400), size=(0.002, 0.002, 30))
ROOM = scatter(200, corner=(8.5, 47.3, 0), size=(6, 4, 3))
POLE = scatter(200, corner=(0, 0, 0), size=(0.05, 0.05, 30))


@pytest.mark.parametrize("xyz, vlrs, crs, geographic", [
    (DEGREES, [geotiff_vlr({1024: 2, 2048: 6318})], "EPSG:6318", True),
    (DEGREES, [geotiff_vlr({1024: 2, 2048: 32767})], None, True),
    (DEGREES, [wkt_vlr(GEOGRAPHIC_WKT)], GEOGRAPHIC_WKT, True),
    (DEGREES, [], None, True),
    (ROOM, [geotiff_vlr({1024: 1, 2048: 4326, 3072: 32632})], "EPSG:32632", False),
    (ROOM, [wkt_vlr(PROJECTED_WKT)], PROJECTED_WKT, False),
    (ROOM, [wkt_vlr("''")], None, False),
    (ROOM, [], None, False),
    (POLE, [], None, False),
    (ROOM + (512000, 0, 0), [wkt_vlr(GEOGRAPHIC_WKT)], GEOGRAPHIC_WKT, False),
])
def test_reference_systems(xyz, vlrs, crs, geographic):
    write_las("in.las", xyz, scale=1e-7, vlrs=vlrs)
    found = info("in.las")
    assert (found.get("crs"), found["geographic"]) == (crs, geographic)


@pytest.mark.parametrize("offset, layout, value, cause", [
    (0, "4s", b"PK\3\4", "not a LAS file"), (24, "B", 2, "version 2.2"),
    (94, "<H", 100, "corrupt header"), (96, "<I", 2**31, "cut short"),
    (104, "B", 11, "point format 11"), (104, "B", 128, "LASzip"), (105, "<H", 19, "needs 20 bytes"),
    (105, "<H", 0, "0 bytes"), (107, "<I", 2**32 - 1, "holds 5"), (139, "<d", 0, "scale of y"),
    (131, "<d", 1e308, "unusable scale"), (171, "<d", np.nan, "unusable scale or offset")])
def test_a_bad_header_is_refused_with_its_cause(offset, layout, value, cause):
    write_las("in.las", scatter(5))
    patch("in.las", offset, layout, value)
    message = refusal("export", "in.las", "-o", "out.las")
    assert "in.las" in message and cause in message
    assert not Path("out.las").exists()


def test_outputs_that_are_refused():
    write_las("in.las", scatter(5))
    assert "also an input" in refusal("export", "in.las", "-o", "./in.las")
    assert ".las .laz" in refusal("export", "in.las", "-o", "out.e57")
    assert "-o is required" in refusal("export", "in.las")


def test_merging_tiles_of_one_layout_copies_their_records():
    for seed in range(3):
        write_las(f"{seed}.las", scatter(40 * seed, seed), offset=(512000, 5403000, 0),
                  point_format=1, noise_seed=seed, vlrs=[("maker", 1, b"kept")])
    octofly("export", "0.las", "1.las", "2.las", "-o", "out.las")
    out, tiles = read_las("out.las"), [read_las(f"{seed}.las") for seed in range(3)]
    assert np.array_equal(out.raw, np.vstack([tile.raw for tile in tiles]))
    assert out.by_return == list(np.sum([tile.by_return for tile in tiles], 0))
    assert np.array_equal([out.min, out.max], [out.xyz.min(0), out.xyz.max(0)])
    assert out.vlrs == [("maker", 1, b"kept")]


def test_merging_unlike_files_loses_nothing():
    rng = np.random.default_rng(2)
    old_rgb, new_rgb = rng.integers(0, 256, (60, 3)), rng.integers(0, 65536, (70, 3))
    first = write_las("a.las", scatter(60), old_rgb, point_format=3, scale=0.01, noise_seed=1,
                      extra={"height": np.arange(60, dtype="i2"), "tree": np.full(60, 2**60 + 1)})
    second = write_las("b.las", scatter(70, 1) + 900, new_rgb, point_format=8, scale=0.0025,
                       noise_seed=2, extra={"height": rng.random(70, "f4")},
                       vlrs=[wkt_vlr(PROJECTED_WKT)], evlrs=[("maker", 2, b"last")])
    octofly("export", "a.las", "b.las", "-o", "out.las")
    a, b, out = map(read_las, ["a.las", "b.las", "out.las"])
    assert (out.point_format, out.evlrs) == (8, b.evlrs) and wkt_vlr(PROJECTED_WKT) in out.vlrs
    np.testing.assert_allclose(out.xyz, np.vstack([first, second]), rtol=0, atol=1e-8)
    assert np.array_equal(out.rgb, np.vstack([old_rgb * 257, new_rgb]))
    assert np.array_equal(out.raw[60:, 12:38], b.raw[:, 12:38])
    assert np.array_equal(out.extra["height"], np.r_[a.extra["height"], b.extra["height"]])
    assert np.array_equal(out.extra["tree"][:60], a.extra["tree"])
    moved, returns = out.records[:60], a.records["returns"]
    assert np.array_equal(out.classification[:60], a.classification)
    assert np.array_equal(moved["returns"], returns & 7 | (returns >> 3 & 7) << 4)
    assert np.array_equal(moved["flags"], a.records["classification"] >> 5 | returns & 0xC0)
    assert np.array_equal(np.rint(moved["scan_angle"] * 0.006), a.records["scan_angle"])
    for name in ("intensity", "user_data", "point_source_id", "gps_time"):
        assert moved[name].tobytes() == a.records[name].tobytes()


def test_tiles_with_8_and_16_bit_color_get_one_depth():
    write_las("a.las", [1, 1, 1], rgb=(255, 0, 10), offset=0)
    write_las("b.las", [2, 2, 2], rgb=(65535, 0, 10), offset=0)
    octofly("export", "a.las", "b.las", "-o", "out.las")
    assert read_las("out.las").rgb.tolist() == [[65535, 0, 2570], [65535, 0, 10]]


def write_ply(path, **columns):
    names = {"f4": "float", "f8": "double", "u1": "uchar", "i4": "int", "u2": "ushort"}
    rows = np.rec.fromarrays(columns.values(), names=list(columns))
    lines = [f"property {names[a.dtype.str[1:]]} {name}" for name, a in columns.items()]
    head = ["ply", "format binary_little_endian 1.0", f"element vertex {len(rows)}", *lines]
    Path(path).write_bytes("\n".join([*head, "end_header\n"]).encode() + rows.tobytes())


@pytest.mark.parametrize("xyz, scale, tolerance", [
    (scatter(99).round(2), 1e-3, 1e-9), (scatter(99).round(5), 1e-5, 1e-9),
    (scatter(99), 1e-7, 0.51e-7), (scatter(99, size=1e12), 1e3, 501)])
def test_real_coordinates_get_an_exact_scale_or_the_finest(xyz, scale, tolerance):
    write_ply("in.ply", x=xyz[:, 0], y=xyz[:, 1], z=xyz[:, 2])
    octofly("export", "in.ply", "-o", "out.las")
    out = read_las("out.las")
    assert (out.point_format, list(out.scale)) == (0, [scale] * 3)
    np.testing.assert_allclose(out.xyz, xyz, rtol=0, atol=tolerance)


def test_values_that_no_standard_field_holds_become_extra_bytes():
    axis, level = np.arange(3, dtype="f4"), np.array([0, 0.25, 1], "f4")
    write_ply("in.ply", x=axis, y=axis, z=axis, red=level, green=level, blue=level,
              intensity=np.array([-2048, 0, 2047], "i4"), GpsTime=np.array([1.5, 2, 1e9]),
              nx=-level, user_data=np.array([1, 2, 300], "u2"))
    octofly("export", "in.ply", "-o", "out.las")
    out = read_las("out.las")
    assert out.point_format == 3 and out.records["gps_time"].tolist() == [1.5, 2, 1e9]
    assert out.rgb[:, 0].tolist() == [0, 16384, 65535] and out.intensity.tolist() == [0, 2048, 4095]
    assert {name: values.tolist() for name, values in out.extra.items()} == {
        "red_2": [0, 0.25, 1], "green_2": [0, 0.25, 1], "blue_2": [0, 0.25, 1],
        "intensity_2": [-2048, 0, 2047], "nx": [0, -0.25, -1], "user_data_2": [1, 2, 300]}


@pytest.mark.parametrize("top_class, point_format", [(31, 2), (200, 7)])
def test_the_point_format_follows_the_classes(top_class, point_format):
    axis, byte = np.array([-2**31, 0, 2**31 - 1], "i4"), np.array([0, 1, 255], "u1")
    write_ply("in.ply", x=axis, y=axis, z=axis, red=byte, green=byte, blue=byte,
              classification=np.array([0, 2, top_class], "u1"))
    octofly("export", "in.ply", "-o", "out.las")
    out = read_las("out.las")
    assert (out.point_format, out.extra) == (point_format, {})
    assert out.classification.tolist() == [0, 2, top_class]
    assert out.xyz[:, 0].tolist() == axis.tolist() and out.rgb[:, 1].tolist() == [0, 257, 65535]


@pytest.mark.parametrize("name, minor, point_format", [("a.las", 4, 7), ("a.laz", 2, 3),
                                                       ("a.laz", 4, 8)])
def test_damage_ends_cleanly(name, minor, point_format):
    if name == "a.laz":
        skip_without_laszip()
    write_rich("in.las", minor, point_format, count=12)
    octofly("export", "in.las", "-o", name)
    data = Path(name).read_bytes()
    run_on_damage(data, name, ["export", name, "-o", "out.las"], flips=20,
                  cuts=[*range(0, len(data), 211), len(data) - 1])
