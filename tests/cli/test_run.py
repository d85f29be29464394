"""What a run leaves in its folder, and how it ends."""

import fcntl
import os
import pty
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from frames import column, pixels, render, write_hills, write_scene
from harness import OCTOFLY, octofly, refusal, validate
from npc_files import Npc

SMALL = ("--size", "64x48")
POSES = ((-20, -30, 70), (50, 50, 10)), ((30, 40, 19), (70, 60, 8))


@pytest.fixture(autouse=True)
def small_cloud(private_folders):
    write_hills("hills.las", 8000)
    octofly("build", "hills.las", "-o", "hills.npc", "--max-node-points", 300, "--grid", 8)


def names(folder="out"):
    return sorted(path.name for path in Path(folder).iterdir())


def test_the_record_follows_its_schema_and_sums_its_frames():
    run = render(write_scene("s.json", "hills.npc", *POSES, frames=21))
    validate(run, "run")
    drawn = column(run, "points", "drawn")
    assert run["summary"]["points"]["drawn"] == {
        "total": sum(drawn), "p50": sorted(drawn)[10], "p95": sorted(drawn)[19], "max": max(drawn)}
    assert column(run, "loads", "latency_ms", "count") == column(run, "loads", "completed")
    assert 0 < run["summary"]["loads"]["bytes"]["total"] < Path("hills.npc").stat().st_size
    assert names() == [*column(run, "image", "file"), "run.json"]


@pytest.mark.parametrize("frames", [255, 700])
def test_the_summary_of_a_long_run_is_exact(frames):
    scene = write_scene("s.json", "hills.npc", *POSES, frames=frames, size="16x12", cache=0)
    run = render(scene, "--images", "none")
    loads = [ms for frame in run["frames"] for ms in frame["loads"]["real_ms"].get("each", [])]
    for values, summary in ((column(run, "ms", "frame"), run["summary"]["ms"]["frame"]),
                            (loads, run["summary"]["loads"]["real_ms"])):
        ranks = np.percentile(values, [50, 95, 100], method="inverted_cdf")
        assert [summary[key] for key in ("p50", "p95", "max")] == list(ranks)
    assert run["summary"]["points"]["drawn"]["total"] == sum(column(run, "points", "drawn"))


@pytest.mark.parametrize("size", [(1, 1), (333, 7), (5, 900), (700, 500)])
def test_png_files_of_any_size_are_sound(size):
    render("hills.npc", "--size", "x".join(map(str, size)), "--frames", 1, "--background", "123456")
    Image.open("out/frame_00000.png").verify()
    assert pixels().shape == (size[1], size[0], 3)
    assert size == (1, 1) or np.all(pixels()[0, 0] == (0x12, 0x34, 0x56))


def test_hashes_are_of_the_pixels():
    scene = write_scene("s.json", "hills.npc", *POSES, POSES[0], frames=3)
    hashes = column(render(scene), "image", "hash")
    assert hashes[0] == hashes[2] != hashes[1]
    assert column(render(scene, "--images", "none"), "image", "hash") == hashes
    assert names() == ["run.json"]


def test_nothing_is_written_beside_the_input():
    Path("data").mkdir()
    write_hills("data/hills.las", 100)
    render("data/hills.las", *SMALL, "--frames", 1)
    assert names("data") == ["hills.las"]


def test_a_used_folder_loses_old_frames_and_keeps_all_else():
    render("hills.npc", *SMALL, "--frames", 5)
    Path("out/notes.txt").write_text("mine")
    Path("out/best.png").write_bytes(Path("out/frame_00003.png").read_bytes())
    Image.open("out/frame_00004.png").rotate(90).save("out/frame_00004.png")
    render("hills.npc", *SMALL, "--frames", 2)
    assert names() == ["best.png", "frame_00000.png", "frame_00001.png", "frame_00004.png",
                       "notes.txt", "run.json"]


@pytest.mark.parametrize("name", ["frame_00001.png", "run.json"])
def test_a_foreign_file_is_never_replaced(name):
    render("hills.npc", *SMALL, "--frames", 3)
    Path("out", name).write_text("mine")
    assert name in refusal("render", "hills.npc", "-o", "out", *SMALL, "--frames", 2)
    assert Path("out", name).read_text() == "mine" and len(names()) == 4


def test_a_run_that_cannot_start_leaves_the_old_one():
    render("hills.npc", *SMALL, "--frames", 2)
    Path("cut.las").write_bytes(Path("hills.las").read_bytes()[:5000])
    assert "cut.las" in refusal("render", "cut.las", "-o", "out")
    assert len(names()) == 3


def test_two_runs_do_not_share_a_folder():
    Path("out").mkdir()
    held = os.open("out", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    assert "another run" in refusal("render", "hills.npc", "-o", "out")
    os.close(held)


def test_an_unwritable_folder_is_named():
    assert "hills.las/out" in refusal("render", "hills.npc", "-o", "hills.las/out")


def test_a_full_disk_leaves_no_partial_frame():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    assert "cannot write" in refusal("render", "hills.npc", "-o", "out", preexec_fn=limit)
    assert set(names()) <= {"run.journal"}


def without(*libraries):
    """An environment in which these libraries do not load."""
    Path("libs").mkdir()
    for library in libraries:
        Path("libs", library).write_text("not a library")
    return {**os.environ, "LD_LIBRARY_PATH": str(Path("libs").resolve())}


def test_egl_stands_in_for_a_missing_osmesa():
    run = render("hills.npc", *SMALL, "--frames", 1, env=without("libOSMesa.so.8"))
    assert run["environment"]["context"] == "egl"


def test_a_gpu_that_is_too_old_gives_the_error_of_egl():
    env = {**os.environ, "MESA_GL_VERSION_OVERRIDE": "2.1"}
    bad_match = "0x3009"
    assert bad_match in refusal("render", "hills.npc", "-o", "out", "--gpu", 1, env=env)


def test_no_gl_library_says_what_to_install():
    env = without("libOSMesa.so.8", "libEGL.so.1")
    assert "install libosmesa6" in refusal("render", "hills.npc", "-o", "out", env=env)


def test_a_corrupt_leaf_is_named_and_its_parent_stands_in():
    parent = next(node for node in Npc("hills.npc").nodes if node.children)
    data = bytearray(Path("hills.npc").read_bytes())
    data[int(parent.children[0].record["offset"]) + 1] ^= 0xff
    Path("bad.npc").write_bytes(data)
    flags = (*SMALL, "--frames", 1, "--max-error", 0)
    assert "bad.npc" in octofly("render", "bad.npc", "-o", "out", *flags, status=4).stderr
    run = render("bad.npc", *flags, "--allow-missing")
    assert run["frames"][0]["loads"]["failed"] == len(run["summary"]["failures"]) == 1
    replaced = sum(child.record["points"] for child in parent.children)
    assert run["frames"][0]["points"]["drawn"] == 8000 - replaced + parent.record["points"]


def test_simulated_loading_repeats_and_catches_up():
    scene = write_scene("s.json", "hills.npc", POSES[0], frames=40, images="none")
    complete = column(render(scene), "image")
    flags = ("--loading", "simulated", "--link-latency", 40, "--link-rate", 1, "--link-lanes", 8)
    one, many = (render(scene, *flags, "--threads", threads) for threads in (1, 4))
    for keys in ["image"], ["nodes"], ["loads", "latency_ms"], ["loads", "pending"]:
        assert column(one, *keys) == column(many, *keys)
    reached = column(one, "full_detail").index(True)
    assert column(one, "image").index(complete[0]) == reached > 3
    assert one["summary"]["frames_short_of_full_detail"] == reached
    assert one["summary"]["time_to_full_detail_s"] == pytest.approx(reached / 30, abs=1e-5)
    assert one["summary"]["loads"]["latency_ms"]["p50"] >= 40


def test_realtime_frames_do_not_wait():
    run = render("hills.npc", *SMALL, "--frames", 30, "--loading", "realtime")
    assert run["frames"][0]["nodes"]["drawn"] == 0 < run["frames"][0]["loads"]["pending"]


def test_progress_shows_on_a_terminal_and_not_in_a_log():
    command = ["render", "hills.npc", "-o", "out", "--images", "none"]
    assert octofly(*command, *SMALL).stderr == ""
    terminal, line = pty.openpty()
    with subprocess.Popen([OCTOFLY, *command, "--frames", "100000"], stderr=line) as process:
        os.close(line)
        shown = os.read(terminal, 1000).decode()
        process.kill()
    assert "frames/s" in shown and "left" in shown
