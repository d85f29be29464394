"""Camera paths from other tools. tests/data/paths/record_poses.py made the expected poses."""

import json
from pathlib import Path

import numpy as np
import pytest

from frames import column, write_hills
from harness import ROOT, load, refusal
from path_support import Flight, scene_with

DATA = ROOT / "tests/data/paths"
CASES = load(DATA / "poses.json")
TABLE = "time,x,y,z,heading,pitch\n0,1.5,2,30,10,-20\n2,40,-5.25,35,80,-30\n3,60,50,20,170,-10\n"


@pytest.fixture(autouse=True)
def small_cloud(private_folders):
    write_hills("hills.las", 50)


def from_text(name, text, *flags, **camera):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Flight({"file": name, **camera}, *flags)


def poses_of(flight):
    return np.column_stack([flight.eye, flight.forward, flight.up, flight.fov])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.get("animation", case["file"]))
def test_poses_are_those_of_the_tool_itself(case):
    camera = {"file": str(DATA / case["file"])}
    if "animation" in case:
        camera["animation"] = case["animation"]
    flight = Flight(camera, *(("--frames", case["frames"]) if "frames" in case else ("--fps", 7)))
    assert len(flight.eye) == len(case["poses"])
    assert np.abs(poses_of(flight) - case["poses"]).max() < 1e-7


def test_open3d_is_orthographic_at_its_least_field_of_view():
    text = load(DATA / "open3d_open.json")
    for view in text["trajectory"]:
        view.update(field_of_view=5, zoom=0.5, boundingbox_min=[0, 0, 0], boundingbox_max=[3, 8, 1])
    run = from_text("t.json", json.dumps(text)).run
    assert np.allclose(column(run, "camera", "ortho_height"), 8)


def test_a_potree_project_without_an_animation_gives_its_view():
    flight = from_text("p.json5", """// Saved by hand
        {name: 'it\\'s "mine" // \\x41 \\
         too', /* a, } */ "view": {position: [+1, .5e1, 0x1F,], target : [1., -2, 0]},
         clip: -Infinity, cameraAnimations: [],}""")
    assert flight.eye.tolist() == [[1, 5, 31]] and flight.target.tolist() == [[1, -2, 0]]


def test_a_duration_stretches_a_file():
    camera = {"file": str(DATA / "flight.path")}
    plain, slow = Flight(camera, "--fps", 4), Flight({**camera, "duration": 16}, "--fps", 2)
    assert np.allclose(poses_of(plain), poses_of(slow))


def test_a_table_flies_as_its_keys_would():
    rows = np.loadtxt(TABLE.splitlines()[1:], delimiter=",").tolist()
    keys = [{"time": t, "eye": eye, "heading": heading, "pitch": pitch}
            for t, *eye, heading, pitch in rows]
    assert np.array_equal(poses_of(from_text("t.csv", TABLE)), poses_of(Flight({"keys": keys})))


def test_a_table_of_quaternions_flies_as_osg_would():
    rows = (DATA / "flight.path").read_text().replace(" ", ",")
    flight = from_text("t.csv", "t,x,y,z,qx,qy,qz,qw\n" + rows, "--frames", CASES[0]["frames"])
    assert np.abs(poses_of(flight) - CASES[0]["poses"]).max() < 1e-7


@pytest.mark.parametrize("text", [
    "\ufeffFlight 3\r\n\r\n" + TABLE.replace("\n", "\r\n") + ",,,,,\r\n",
    TABLE.replace(",", ";").replace(".", ",").encode("utf-16"),
    "# " + TABLE.replace(",", " ").rstrip(),
    'Note,Yaw [deg],"Time (ms)",Easting,Northing,Elevation,Pitch\n'
    '"a, b",10,0,1.5,2,30,-20\n,80,2000,40,-5.25,35,-30\nc,170,3000,60,50,20,-10\n'
    "Total,260,5000,101.5,46.75,85,-60\n",
])
def test_a_table_reads_as_people_save_it(text):
    assert np.allclose(poses_of(from_text("a.csv", text, "--fps", 3)),
                       poses_of(from_text("b.csv", TABLE, "--fps", 3)))


def test_the_record_tells_when_the_file_has_changed():
    before, after = (from_text("t.csv", text, "--frames", 1).run["scene"]["camera"]
                     for text in (TABLE, TABLE.replace("170", "171")))
    assert before["file"] == after["file"] == "t.csv" and before != after


@pytest.mark.parametrize("name, text, cause", [
    ("t.csv", "0,1,2,3,4,5\n", "under a header"),
    ("t.csv", TABLE.replace("40", "forty"), 'line 3: "forty" is not a number'),
    ("t.csv", "x,y,z,target_x,target_y\n1,2,3,4,5\n", "the header has no target_z"),
    ("t.csv", TABLE.replace("40", ""), "line 3: x is missing"),
    ("t.csv", TABLE.replace("\n3,", "\n1,"), "line 4: its time is not after"),
    ("t.csv", TABLE.replace("pitch", "yaw"), "two columns give heading"),
    ("t.csv", TABLE.replace("-5.25", "-5,25"), "line 3: it has 7 values"),
    ("t.csv", "x,y,z\n", "no poses"),
    ("t.path", "0 1 2 3 0 0 0 1\n1 1 2 3 0 0\n", "line 2: expected 8 numbers"),
    ("t.path", "0 1 2 3 0 0 0 0\n", "quaternion"),
    ("t.path", "0 1 2 3 0 0 0 1\n\0\n1 1 2 3 0 0 0 1\n", "not text"),
    ("t.path", "", "no poses"),
    ("t.json5", "{view: {\nposition: [1, 2 3]}}", "line 2"),
    ("t.json5", "{cameraAnimations: [{controlPoints: [{position: [1, 2, 3]}]}]}", "point 1"),
    ("t.json", '{"trajectory": [{"zoom": 1}]}', 'view 1: "lookat" is missing'),
    ("t.json", "[]", "neither"),
])
def test_a_bad_file_is_named_with_its_cause(name, text, cause):
    Path(name).write_text(text)
    line = refusal("render", scene_with({"file": name}), "-o", "out")
    assert name in line and cause in line
