"""Scene files and settings."""

import json
from pathlib import Path

import numpy as np
import jsonschema
import pytest

from frames import column, render, write_hills, write_scene
from harness import ROOT, info, load, octofly, refusal, validate

POSE = ((-20, -30, 70), (50, 50, 10))
KEY = {"time": 0, "eye": [0, 0, 50], "target": [50, 50, 0]}
LAYERS = [{"source": "hills.las"}]
QUICK = ("--size", "32x24", "--images", "none")
SCHEMA = load(ROOT / "schemas/scene.schema.json")


@pytest.fixture(autouse=True)
def small_cloud(private_folders):
    write_hills("hills.las", 500)


def scene_of(**parts):
    Path("s.json").write_text(json.dumps({"layers": LAYERS, **parts}))
    return "s.json"


def test_flags_win_over_layers_and_layers_over_settings():
    scene = scene_of(layers=[{**LAYERS[0], "max-error": 8, "lod-scale": 2}, LAYERS[0]],
                     settings={"max-error": 4, "lod-scale": 3, "frames": 1, "size": [9, 9]})
    run = render(scene, *QUICK, "--lod-scale", 5, "--point-budget", "2.5M")
    layers = run["scene"]["layers"]
    assert [(layer["max-error"], layer["lod-scale"]) for layer in layers] == [(8, 5), (4, 5)]
    assert (run["settings"]["size"], run["settings"]["point-budget"]) == ("32x24", 2500000)


def test_the_recorded_scene_and_settings_repeat_the_run():
    run = render("hills.las", *QUICK, "--frames", 3, "--classes", "0-2", "--background", "fa0")
    again = {**run["scene"], "settings": run["settings"]}
    validate(again, "scene")
    assert column(render(scene_of(**again)), "image") == column(run, "image")


def test_help_docs_and_schema_have_every_setting():
    keys = set(render("hills.las", *QUICK, "--frames", 1)["settings"])
    help_text = octofly("render", "--help").stdout
    manual = (ROOT / "docs/settings.md").read_text()
    assert keys == set(SCHEMA["properties"]["settings"]["properties"])
    assert not [key for key in keys if f"--{key}" not in help_text or f"`{key}`" not in manual]


KEYS = [{"eye": [0, 0, 90], "target": [9, 9, 0]}, {"eye": [9, 0, 90], "target": [9, 9, 0]}]


@pytest.mark.parametrize("layer, camera", [
    ({"classes": [0, "3-5"]}, {"keys": KEYS, "speed": 1}), ({"classes": []}, {}),
    ({"source": []}, {}), ({"token": "a"}, {}), ({}, {"orbit": {"radius": -1}}),
    ({}, {"orbit": {"duration": 0}}), ({}, {"animation": "a"}), ({}, {"speed": 1}),
    ({}, {"keys": KEYS, "orbit": {}}), ({}, {"keys": KEYS, "speed": 1, "duration": 1})])
def test_the_schema_and_the_program_agree(layer, camera):
    scene = scene_of(layers=[{**LAYERS[0], **layer}], camera=camera)
    valid = jsonschema.Draft202012Validator(SCHEMA).is_valid(load(scene))
    octofly("info", scene, status=0 if valid else 2)


@pytest.mark.parametrize("path", sorted((ROOT / "scenes").glob("*.json")), ids=lambda p: p.name)
def test_shipped_scenes_follow_the_schema(path):
    validate(load(path), "scene")


@pytest.mark.parametrize("encoding,newline", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"),
                                              ("cp1252", "\r")])
def test_a_scene_saved_on_another_system_gives_the_same_frames(encoding, newline):
    Path("scan é/data").mkdir(parents=True)
    write_hills("scan é/data/höhe.las", 500)
    expected = column(render(write_scene("s.json", "hills.las", POSE)), "image")
    scene = json.loads(Path(write_scene("s.json", "data\\höhe.las", POSE)).read_text())
    text = json.dumps(scene, indent=1, ensure_ascii=False).replace('"layers"', '"Layers"')
    Path("scan é/S.JSON").write_bytes(text.replace("\n", newline).encode(encoding))
    assert column(render("scan é/S.JSON"), "image") == expected


def test_info_adds_up_a_scene():
    other, _ = write_hills("other.las", 1500, shift=(1000, 0, 0))
    both = np.vstack([write_hills("hills.las", 500)[0], other])
    found = info(scene_of(layers=[*LAYERS, {"source": "other.las"}]), "--scan")
    assert found["points"] == 2000 and len(found["layers"]) == 2
    for key, expected in ("min", both.min(0)), ("max", both.max(0)), ("mean", both.mean(0)):
        assert np.allclose(found[key], expected)


@pytest.mark.parametrize("parts,cause", [
    ({"camra": {}}, 'did you mean "camera"'),
    ({"settings": {"budget": 1}}, 'did you mean "point-budget"'),
    ({"settings": {"color": "hieght"}}, 'did you mean "height"'),
    ({"settings": {"size": "0x10"}}, "size"),
    ({"settings": {"frames": 1.5}}, "whole number"),
    ({"settings": {"max-error": -1}}, "max-error"),
    ({"settings": []}, "object"),
    ({"version": 2}, "version 2"),
    ({"layers": []}, "layers"),
    ({"layers": [{}]}, "layer 1"),
    ({"layers": [{"source": 3}]}, "source"),
    ({"layers": [{"source": "absent.las"}]}, "absent.las: No such file"),
    ({"layers": [{**LAYERS[0], "size": "9x9"}]}, 'unknown key "size"'),
    ({"camera": {"fov": 180}}, "fov"),
    ({"camera": {"up": [0, 0, 0]}}, "up"),
    ({"camera": {"keys": []}}, "keys"),
    ({"camera": {"keys": [KEY], "orbit": {}}}, "orbit"),
    ({"camera": {"keys": [KEY, KEY]}}, "key 2"),
    ({"camera": {"keys": [{**KEY, "eye": [1, 2]}]}}, "3 numbers"),
    ({"camera": {"keys": [{**KEY, "eye": KEY["target"]}]}}, "eye equals the target"),
    ({"camera": {"keys": [KEY, {"time": 2, "eye": KEY["target"], "target": KEY["eye"]}]}},
     "eye equals the target at time 1"),
    ({"camera": {"keys": [KEY, {**KEY, "time": 1e9}]}}, "limit"),
])
def test_a_bad_scene_is_named_with_its_cause(parts, cause):
    line = refusal("render", scene_of(**parts), "-o", "out")
    assert "s.json" in line and cause in line


@pytest.mark.parametrize("text,cause", [
    ('{\n "layers": [}', "line 2"),
    ('{"layers": [', "cut short"),
    ("", "cut short"),
    ('{"layers": [], "layers": []}', "twice"),
])
def test_broken_json_is_named_with_its_cause(text, cause):
    Path("s.json").write_text(text)
    line = refusal("render", "s.json", "-o", "out")
    assert "s.json" in line and cause in line


@pytest.mark.parametrize("flags,cause", [
    (("--size", "0x0"), "--size"),
    (("--size", "20000x10"), "limit"),
    (("--threads", "-1"), "--threads"),
    (("--cache", "lots"), "--cache"),
    (("--clip", "5,0,0,1,1,1"), "order"),
    (("--classes", "256"), "class"),
    (("--background", "blue"), "color"),
    (("--sise", "1x1"), "--sise"),
])
def test_a_bad_flag_is_named(flags, cause):
    assert cause in refusal("render", "hills.las", "-o", "out", *flags)


@pytest.mark.parametrize("typed, column, cause", [
    ('{"a":1,}', 8, "comma must not"), ('{"a":[1, ],"b":2}', 10, "comma must not"),
    ('{"a":1, // x\n"b":2}', 9, "no comments"), ('{"a":1 /* x */}', 8, "no comments"),
    ('// x\n{"a":1}', 1, "no comments"), (r'{"a":"C:\data"}', 9, "backslash"),
    ("{'a':1}", 2, "double"), ("{\u201ca\u201d:1}", 2, "double"), ("{a:1}", 2, "needs quotes"),
    ('{"a":True}', 6, "needs quotes"), ('{"a":1 "b":2}', 8, "missing"),
    ('{"a":[1,', 9, "cut short"), ('{"a":{}', 8, "cut short")])
def test_a_slip_in_the_json_is_named(typed, column, cause):
    Path("typed.json").write_text(typed, encoding="utf-8")
    message = refusal("info", "typed.json")
    assert f"line 1, column {column}" in message and cause in message
