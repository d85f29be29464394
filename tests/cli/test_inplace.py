"""COPC, EPT and Potree octrees, drawn in place and read as points."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

from harness import info, load, octofly, patch, refusal
from las_files import read_las, write_las
from lidar_support import in_order, run_on_damage, scatter, skip_without_laszip
from octree_files import (CORNER, ROOT, SCALE, edit_json, split, write_copc, write_ept,
                          write_potree)

XYZ = np.vstack([scatter(90, 1, CORNER, (120, 50, 9)),
                 scatter(330, 2, CORNER + (70, 35, 0), (9, 2, 3))]).round(2)
RGB = np.random.default_rng(3).integers(0, 65536, XYZ.shape)
NODES = split(XYZ, RGB)
KINDS = ["binary", "zstandard", "laszip", "DEFAULT", "BROTLI", "copc"]


def make(kind, nodes=NODES):
    if kind in ("laszip", "copc"):
        skip_without_laszip()
    if kind == "copc":
        write_copc("tree", nodes)
    else:
        (write_potree if kind.isupper() else write_ept)("tree", nodes, kind)
    return "tree"


def frame(data, *flags, status=0):
    camera = {"keys": [{"time": 0, "eye": list(CORNER + (60, -90, 80)),
                        "target": list(CORNER + (60, 25, 0))}]}
    Path("scene.json").write_text(json.dumps({"layers": [{"source": data}], "camera": camera}))
    octofly("render", "scene.json", "-o", "out", "--size", "160x120", "--max-error", 0,
            "--point-size", 1, "--shading", "none", "--images", "none", *flags, status=status)
    return load("out/run.json")["frames"][0]


def assert_holds_every_point(tree):
    for xyz, _ in NODES.values():
        assert any(node["points"] == len(xyz) and (xyz >= node["min"]).all()
                   and (xyz <= node["max"]).all() for node in tree)


@pytest.mark.parametrize("kind", KINDS)
def test_a_paged_tree_is_scanned_drawn_and_exported(kind):
    assert max(key[0] for key in NODES) >= 4
    found = info(make(kind), "--scan", "--tree")
    assert (found["points"], found["contents"], found["failed"]) == (len(XYZ), len(NODES), 0)
    assert (found["nodes"], found["depth"]) == (len(NODES), max(key[0] for key in NODES))
    np.testing.assert_allclose([found["min"], found["max"], found["mean"]],
                               [XYZ.min(0), XYZ.max(0), XYZ.mean(0)], rtol=1e-13)
    assert_holds_every_point(found["tree"])

    write_las("plain.las", XYZ, RGB, scale=SCALE)
    octofly("build", "plain.las", "-o", "plain.npc")
    drawn = frame("tree")
    assert drawn["points"]["drawn"] == len(XYZ)
    assert drawn["image"]["hash"] == frame("plain.npc")["image"]["hash"]
    assert frame("tree", "--max-error", 1000)["points"]["drawn"] == len(NODES[ROOT][0])

    if kind != "copc":
        octofly("export", "tree", "-o", "out.las")
        out = read_las("out.las")
        np.testing.assert_allclose(in_order(np.hstack([out.xyz.round(2), out.rgb])),
                                   in_order(np.hstack([XYZ, RGB])), rtol=0, atol=1e-8)


def test_bounds_that_the_points_belie_are_ignored():
    write_ept("tree", NODES, "binary", claimed=[*CORNER, *CORNER + 1])
    assert_holds_every_point(info("tree/ept.json", "--tree")["tree"])


def test_true_bounds_make_nodes_tight():
    write_ept("tree", NODES, "binary", claimed=[*XYZ.min(0), *XYZ.max(0)])
    found = info("tree", "--tree")
    assert_holds_every_point(found["tree"])
    assert max(node["max"][2] for node in found["tree"]) < XYZ[:, 2].max() + 3 * SCALE
    assert found["crs"] == "EPSG:32632"


def test_a_spacing_too_fine_for_the_root_does_not_hide_the_rest():
    edit_json(f"{make('binary')}/ept.json", span=1e6)
    assert frame("tree", "--max-error", 1.5)["points"]["drawn"] > len(NODES[ROOT][0])


def test_nodes_without_listed_ancestors_are_drawn():
    nodes = {key: node for key, node in NODES.items() if key[0] not in (0, 3)}
    make("binary", nodes)
    assert frame("tree")["points"]["drawn"] == sum(len(xyz) for xyz, _ in nodes.values())


@pytest.mark.parametrize("lost", ["ept-data/0-0-0-0.bin", "ept-data/1-1-0-0.bin",
                                  "ept-hierarchy/2-2-1-0.json"])
def test_a_missing_file_is_named_and_the_rest_is_read(lost):
    Path(make("binary"), lost).unlink()
    found = info("tree", "--scan", status=4)
    assert found["failed"] == 1 and 0 < found["points"] < len(XYZ)
    assert frame("tree", status=4)["points"]["drawn"] == found["points"]
    assert lost in refusal("export", "tree", "-o", "out.las")


@pytest.mark.parametrize("entry, cause", [
    ({"0-0-0-0": -1}, "contains itself"), ({"1-2-0-0": 1}, "out of place"),
    ({"63-0-0-0": 1}, "too deep"), ({"01-1-0-0": 5}, "listed twice"),
    ({"3-4-2-0": 1}, "listed twice"), ({"1-0-0": 1}, "not a node"), ({"1-1-1-1": -2}, "not a node"),
    ({"1-1-0-0": 41}, "does not hold"), ({"1-1-0-0": 4e9}, "larger than the limit")])
def test_lies_in_a_hierarchy(entry, cause):
    edit_json(f"{make('binary')}/ept-hierarchy/0-0-0-0.json", **entry)
    assert cause in refusal("export", "tree", "-o", "out.las")


@pytest.mark.parametrize("kind, changes, cause", [
    ("binary", {"dataType": "lzma"}, "dataType"), ("binary", {"schema": []}, "no x coordinate"),
    ("binary", {"bounds": [1, 1, 1, 0, 0, 0]}, "bounds"), ("binary", {"span": 0}, "spacing"),
    ("binary", {"schema": [{"name": "X", "type": "float", "size": 3}]}, "no known type"),
    ("DEFAULT", {"version": "1.8"}, "version"), ("DEFAULT", {"encoding": "GZIP"}, "encoding"),
    ("DEFAULT", {"hierarchy": {"firstChunkSize": 22}}, "corrupt"),
    ("DEFAULT", {"boundingBox": 3}, "bounds")])
def test_bad_metadata_is_refused(kind, changes, cause):
    edit_json(Path(make(kind), "ept.json" if kind == "binary" else "metadata.json"), **changes)
    assert cause in refusal("info", "tree")


def potree_record(kind, children, *span):
    return struct.pack("<BBIQQ", kind, children, 1, *span)


def test_potree_pages_that_multiply_end_at_once():
    pages = b"".join(potree_record(0, 255, 0, 0) + potree_record(2, 255, 198 * level, 198) * 8
                     for level in range(1, 40))
    Path(make("DEFAULT"), "hierarchy.bin").write_bytes(pages + bytes(198))
    edit_json("tree/metadata.json", hierarchy={"firstChunkSize": 198})
    assert "another node's page" in refusal("info", "tree", "--scan")


def test_potree_pages_that_cousins_share_end_at_once():
    """Both pages of a level lead to both of the next."""
    pages = b"".join(potree_record(0, 3, 0, 0) + potree_record(2, 3, 132 * level, 66)
                     + potree_record(2, 3, 132 * level + 66, 66)
                     for level in range(1, 40) for _ in range(2))
    Path(make("DEFAULT"), "hierarchy.bin").write_bytes(pages + bytes(132))
    edit_json("tree/metadata.json", hierarchy={"firstChunkSize": 66})
    assert info("tree", "--scan", status=4)["failed"] == 2 * 38
    assert "another node's page" in refusal("export", "tree", "-o", "out.las")


def test_a_potree_page_that_leads_to_itself():
    Path(make("DEFAULT"), "hierarchy.bin").write_bytes(
        potree_record(0, 1, 0, 0) + potree_record(2, 1, 0, 44))
    edit_json("tree/metadata.json", hierarchy={"firstChunkSize": 44})
    assert "another node's page" in refusal("export", "tree", "-o", "out.las")


def test_an_ept_page_that_leads_back_to_the_root():
    edit_json(f"{make('binary')}/ept-hierarchy/2-2-1-0.json", **{"0-0-0-0": -1})
    assert info("tree", "--scan", status=4)["failed"] == 1
    assert "out of place" in refusal("export", "tree", "-o", "out.las")


@pytest.mark.parametrize("fault, status, cause", [
    ("shared data", 2, "another node's data"), ("shared page", 2, "another node's page"),
    ("cycle", 4, "another node's page")])
def test_copc_entries_that_share_bytes(fault, status, cause):
    data = Path(make("copc")).read_bytes()
    root_page = struct.unpack_from("<QQ", data, 375 + 54 + 40)
    entries = list(struct.iter_unpack("<4iQii", data[root_page[0]:sum(root_page)]))
    assert entries[-1][-1] == -1
    first_span, last_span = {"shared data": (entries[1][4:], entries[-1][4:]),
                             "shared page": (entries[-1][4:], entries[-1][4:]),
                             "cycle": (entries[0][4:], (*root_page, -1))}[fault]
    patch("tree", root_page[0] + 16, "<Qii", *first_span)
    patch("tree", sum(root_page) - 16, "<Qii", *last_span)
    assert cause in octofly("info", "tree", "--scan", status=status).stderr


def test_float_positions_that_are_not_finite_are_dropped():
    make("binary", {ROOT: NODES[ROOT]})
    xyz = NODES[ROOT][0].copy()
    xyz[3, 0], xyz[7, 2] = np.nan, np.inf
    Path("tree/ept-data/0-0-0-0.bin").write_bytes(xyz.tobytes())
    edit_json("tree/ept.json", schema=[{"name": a, "type": "float", "size": 8} for a in "XYZ"])
    assert info("tree", "--scan")["points"] == len(xyz) - 2
    octofly("export", "tree", "-o", "out.las")
    assert len(read_las("out.las").xyz) == len(xyz) - 2


@pytest.mark.parametrize("kind, name", [("BROTLI", "tree/octree.bin"), ("copc", "tree"),
                                        ("DEFAULT", "tree/hierarchy.bin")])
def test_damage_ends_cleanly(kind, name):
    make(kind)
    data = Path(name).read_bytes()
    run_on_damage(data, name, ["info", "tree", "--scan"], flips=12,
                  cuts=[*range(0, len(data), len(data) // 4), len(data) - 1])
