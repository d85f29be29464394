"""Rules of the point cloud formats that files rarely put to the test."""

import csv
import io
import re
import struct
from pathlib import Path

import numpy as np
import pytest

from harness import info, load, octofly, patch, refusal
from las_files import geotiff_vlr, pack_vlr, read_las, wkt_vlr, write_las
from lidar_support import scatter, skip_without_laszip
from octree_files import CORNER, ROOT, edit_json, integers, write_ept, write_potree
from text_files import exported, pcd_bytes, saved

XYZ = scatter(3, corner=CORNER).round(2)
ONE_NODE = {ROOT: (XYZ, np.ones((3, 3), int))}
WKT_BIT, US_FOOT = 16, "0.3048006096"
SOME_WKT = 'PROJCS["Site",UNIT["metre",1]]'
UTM_KEYS = geotiff_vlr({1024: 1, 3072: 32632})


def export_las(*inputs):
    octofly("export", *inputs, "-o", "out.las")
    return read_las("out.las")


def system_records(las):
    return [(number, data) for user, number, data in las.vlrs if user == "LASF_Projection"]


@pytest.mark.parametrize("keys, encoding, point_format, crs", [
    (UTM_KEYS, 0, 1, "EPSG:32632"), (UTM_KEYS, WKT_BIT, 1, SOME_WKT), (UTM_KEYS, 0, 6, SOME_WKT),
    (geotiff_vlr({1024: 1, 3072: 32767}), 0, 1, SOME_WKT)])
def test_the_header_says_whether_keys_or_wkt_rule(keys, encoding, point_format, crs):
    write_las("a.las", XYZ, version=(1, 4), point_format=point_format, encoding=encoding,
              vlrs=[keys, wkt_vlr(SOME_WKT)])
    assert info("a.las")["crs"] == crs


@pytest.mark.parametrize("keys, pattern", [
    ({1024: 3, 2048: 4978}, "EPSG:4978"),
    ({3072: 26910, 3076: 9001, 4099: 9001}, "EPSG:26910"),
    ({3072: 2229, 3076: 9003, 4099: 9003}, "EPSG:2229"),
    ({3072: 26910, 3076: 32632, 4096: 5030}, "EPSG:26910"),
    ({3072: 26910, 4096: 5703, 4099: 9001}, r"EPSG:26910\+5703"),
    # Two million meters of false easting, as PDAL has it too.
    ({3072: 26945, 3076: 9003}, rf'PROJCS.*"false_easting",6561666.666.*{US_FOOT}.*'),
    ({3072: 2229, 4099: 9001}, rf'COMPD_CS.*{US_FOOT}.*VERT_CS.*UNIT\["metre",1.*'),
    ({3072: 26910, 4096: 5703, 4099: 9003}, rf'COMPD_CS.*VERT_CS\["NAVD88.*{US_FOOT}.*')])
def test_geotiff_keys_of_units_and_heights(keys, pattern):
    write_las("a.las", XYZ, vlrs=[geotiff_vlr({1024: 1, **keys})])
    assert re.fullmatch(pattern, info("a.las")["crs"])


def test_keys_past_the_count_of_the_directory_are_not_read():
    user, number, data = geotiff_vlr({1024: 1})
    write_las("a.las", XYZ, vlrs=[(user, number, data + struct.pack("<4H", 3072, 0, 1, 32632))])
    assert "crs" not in info("a.las")


def test_new_point_formats_are_written_with_wkt_alone():
    write_las("a.las", XYZ, vlrs=[UTM_KEYS])
    write_las("b.las", XYZ, point_format=6)
    out = export_las("a.las", "b.las")
    (number, wkt), = system_records(out)
    assert (out.point_format, out.encoding, number) == (6, WKT_BIT, 2112)
    assert wkt.startswith(b'PROJCS["WGS 84 / UTM zone 32N"') and wkt.endswith(b"]\0")


@pytest.mark.parametrize("projection, record", [
    ("EPSG:32632", UTM_KEYS[2]), ("EPSG:4978", geotiff_vlr({1024: 3, 2048: 4978})[2]),
    ("+proj=utm +zone=32 +datum=WGS84", b"PROJCS["), ("EPSG:32632+5773", b"COMPD_CS["),
    ("ESRI:102100", b"PROJCS[")])
def test_any_system_is_written_as_keys_or_wkt(projection, record):
    write_potree("tree", ONE_NODE, "DEFAULT")
    edit_json("tree/metadata.json", projection=projection)
    out = export_las("tree")
    (number, data), = system_records(out)
    assert data.startswith(record) and out.encoding == WKT_BIT * (number == 2112)


def test_proj_strings_are_compared():
    for zone in (32, 33):
        write_potree(f"{zone}", ONE_NODE, "DEFAULT")
        edit_json(f"{zone}/metadata.json", projection=f"+proj=utm +zone={zone} +datum=WGS84")
    assert "reference system" in refusal("export", "32", "33", "-o", "out.las")


def test_las_1_0_has_a_whole_byte_for_the_class():
    for minor, wanted in (0, [2, 40, 130]), (1, [2, 8, 2]):
        write_las("a.las", XYZ, classification=[2, 40, 130], version=(1, minor))
        assert exported("a.las")["classification"].tolist() == wanted


def test_las_1_5_gets_the_range_of_its_times_that_are_not_zero():
    for name, times in ("a.las", [5, 0, 7]), ("b.las", [3, 9, 0]):
        write_las(name, XYZ, version=(1, 5), point_format=6, fields={"gps_time": times},
                  encoding=0x51, time_offset=1400)
    out = export_las("a.las", "b.las")
    assert (out.version, out.encoding) == ((1, 5), 0x51)
    assert struct.unpack_from("<ddH", out.data, 375) == (9, 3, 1400)
    patch("b.las", 391, "<H", 1300)
    assert "b.las: its GPS times" in refusal("export", "a.las", "b.las", "-o", "out.las")


def description(name, kind, options=0, no_data=0, low=0, high=0, text=b""):
    return "LASF_Spec", 4, struct.pack("<2xBB32s4xq16xq16xq64x32s", kind, options, name, no_data,
                                       low, high, text)


def write_with_two_extra_bytes(path, descriptions, **options):
    """Format 0 with records of 22 bytes."""
    write_las(path, XYZ, extra={"a": np.array([-99, 4, 5], "i2")}, vlrs=descriptions, **options)
    patch(path, 100, "<I", len(descriptions))  # Drops the description that `extra` brings.


@pytest.mark.parametrize("scale", [0.001, 0.01])
def test_a_merge_keeps_no_claim_that_was_true_of_one_file_only(scale):
    write_with_two_extra_bytes("a.las", [description(b"depth", 4, 7, -99, 4, 5, b"in cm")])
    write_with_two_extra_bytes("b.las", [description(b"depth", 4, 7, -99, 4, 5)], scale=scale)
    patch("a.las", 4, "<H", 17)
    out = export_las("a.las", "b.las")
    assert out.vlrs == [description(b"depth", 4, 1, -99, text=b"in cm")]
    assert struct.unpack_from("<H20x32s", out.data, 4) == (0, b"MERGE".ljust(32, b"\0"))


def test_a_description_of_more_bytes_than_there_are_is_void():
    user, number, first = description(b"kind", 1)
    write_with_two_extra_bytes("a.las", [(user, number, first + description(b"depth", 4)[2])])
    assert info("a.las")["attributes"][-2:] == ["extra_0", "extra_1"]


def test_waveforms_become_an_extended_record_in_las_1_4():
    write_las("a.las", XYZ, point_format=4, encoding=2)
    write_las("b.las", XYZ, point_format=9)
    waves = ("LASF_Spec", 65535, b"samples")
    data = Path("a.las").read_bytes()
    patch(saved("a.las", data + pack_vlr(*waves, extended=True)), 227, "<Q", len(data))
    out = export_las("a.las", "b.las")
    assert out.evlrs == [waves]
    assert out.data[227:235] == out.data[235:243]


def test_both_high_bits_of_the_format_mean_compression():
    skip_without_laszip()
    write_las("a.las", XYZ)
    octofly("export", "a.las", "-o", "a.laz")
    assert info(patch("a.laz", 104, "B", 0xC0), "--scan")["points"] == 3


def test_withheld_points_are_drawn_counted_and_stay_marked():
    write_las("a.las", XYZ, classification=[2, 128 + 2, 6])
    assert info("a.las", "--scan")["points"] == 3
    octofly("render", "a.las", "-o", "out", "--frames", 1, "--size", "64x64", "--images", "none")
    assert load("out/run.json")["frames"][0]["points"]["drawn"] == 3
    octofly("export", "a.las", "-o", "a.csv")
    assert export_las("a.csv").records["classification"].tolist() == [2, 128 + 2, 6]


def test_potree_flags_go_back_to_their_bits():
    write_potree("tree", ONE_NODE, "DEFAULT")
    flags = np.array([[1], [4], [10]], "u1")
    saved("tree/octree.bin", np.hstack([integers(XYZ).view("u1"), flags]).tobytes())
    patch("tree/hierarchy.bin", 14, "<Q", 3 * 13)
    edit_json("tree/metadata.json", attributes=[
        {"name": "position", "type": "int32", "size": 12},
        {"name": "classification flags", "type": "uint8", "size": 1}])
    out = export_las("tree")
    assert (out.records["flags"].tolist(), out.extra) == ([1, 4, 10], {})


def test_an_ept_schema_may_have_types_of_its_own():
    write_ept("tree", ONE_NODE, "binary")
    schema = load("tree/ept.json")["schema"][:3]
    edit_json("tree/ept.json", schema=[*schema, {"name": "tag", "type": "string", "size": 6}])
    found = exported("tree")
    np.testing.assert_allclose(found["x"], XYZ[:, 0], rtol=1e-15)
    assert (found["tag_4"].tolist(), found["tag_5"].tolist()) == ([1] * 3, [0] * 3)


@pytest.mark.parametrize("data_type", ["binary", "laszip"])
def test_the_heights_of_an_ept_system_are_kept(data_type):
    if data_type == "laszip":
        skip_without_laszip()
    write_ept("tree", ONE_NODE, data_type)
    edit_json("tree/ept.json", srs={"authority": "EPSG", "horizontal": "32632", "vertical": "5773"})
    assert info("tree")["crs"] == "EPSG:32632+5773"
    (_, wkt), = system_records(export_las("tree"))
    assert b"UTM zone 32N" in wkt and b"EGM96" in wkt


@pytest.mark.parametrize("code, geographic", [("6318", True), ("4647", False)])
def test_the_number_of_a_system_does_not_tell_its_kind(code, geographic):
    write_ept("tree", ONE_NODE, "binary", claimed=[8, 47, 0, 9, 48, 1])
    edit_json("tree/ept.json", srs={"authority": "EPSG", "horizontal": code})
    assert info("tree")["geographic"] == geographic


def test_a_corrupt_zstandard_tile_is_called_so():
    write_ept("tree", ONE_NODE, "zstandard")
    patch("tree/ept-data/0-0-0-0.zst", 0, "B", 0)
    assert "corrupt" in refusal("export", "tree", "-o", "out.las")


def test_a_pcd_field_may_be_a_bool():
    points = np.array([(1, 2, 3, True)], [("x", "f4"), ("y", "f4"), ("z", "f4"), ("seen", "?")])
    assert exported(saved("a.pcd", pcd_bytes(points)))["seen"].tolist() == [1]


def ply_text(vertices, faces, above=""):
    return (f"ply\nformat ascii 1.0\n{above}element vertex {len(vertices)}\n"
            + "".join(f"property float32 {axis}\n" for axis in "xyz")
            + f"element face {len(faces)}\nproperty list uint8 int32 vertex_index\nend_header\n"
            + "".join(f"{line}\n" for line in vertices + faces))


@pytest.mark.parametrize("mark, comments, faces", [
    ("", "comment TextureFile atlas.png\n" * 300, 1), ("\ufeff", "", 1),
    ("", "comment it had element face 12\n", 0)])
def test_the_whole_header_says_whether_ply_has_faces(mark, comments, faces):
    saved("a.ply", mark + ply_text(["0 0 0", "1 0 0", "0 1 0"], ["3 0 1 2"] * faces, comments))
    found = info("a.ply", "--scan")
    assert (found["points"], found["triangles"]) == (3, faces)


def test_a_mesh_may_have_the_gaps_of_its_cloud():
    saved("a.ply", ply_text(["nan nan nan", "5 5 5", "6 5 5", "5 6 5"], ["3 0 1 2", "3 1 2 3"]))
    found = info("a.ply", "--scan")
    assert (found["points"], found["triangles"], found["min"]) == (3, 1, [5, 5, 5])


@pytest.mark.parametrize("seed, separator, encoding", [(0, ",", "utf-8"), (1, ";", "utf-16")])
def test_quoted_csv_values_may_span_lines(seed, separator, encoding):
    """Long enough for the blocks of the reader to end within values."""
    rng, text = np.random.default_rng(seed), io.StringIO()
    words = np.array(["oak", "\n", "\r\n", '"', separator, " ", "12", "# ", "leaning " * 9])
    rows = [[f"tag\n{i}", i + 0.5, 2 * i, 3, "a" + "".join(rng.choice(words, 30))]
            for i in range(9000)]
    for row in rows:
        row[-1] = row[-1].replace("12", "x12")
    csv.writer(text, delimiter=separator).writerows(
        [["Name", "Northing\n(m)", "Easting\n(m)", "Z", "Note"], *rows])
    found = exported(saved("a.csv", text.getvalue().encode(encoding)))
    assert found[["y", "x", "z"]].tolist() == [tuple(row[1:4]) for row in rows]


def test_ditto_marks_do_not_swallow_rows():
    assert len(exported(saved("a.csv", 'x,y,z,note\n1,2,3,oak\n4,5,6,"\n7,8,9,"\n'))) == 3
