"""Ranges, resuming, and stopping early."""

import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest

from flights import flight, launch, outcome, record, wait_until  # noqa: F401
from frames import column, render, write_hills
from harness import load, octofly, refusal
from remote_support import write_site

pytestmark = pytest.mark.usefixtures("flight")
RESUME = "render", "s.json", "-o", "out", "--resume"


@pytest.mark.parametrize("flags", [(), ("--loading", "simulated", "--link-latency", 90),
                                   ("--overlay",)])
def test_a_range_has_the_frames_of_the_whole(flags):
    whole = render("s.json", *flags, folder="whole")
    part = render("s.json", *flags, "--range", "5:9")
    for key in "index", "time", "image", "nodes", "points":
        assert column(part, key) == column(whole, key)[5:9]
    assert "partial" not in part and len(os.listdir("out")) == 5
    assert column(render("s.json", "--range", "10:"), "index") == [10, 11]


@pytest.mark.parametrize("flags, cause", [
    (("--range", "3"), "A:B"), (("--range", "4:4"), "no frame"), (("--range", "-1:2"), "A:B"),
    (("--range", "3:13"), "0:12"), (("--range", "12:"), "0:12"), (("--shard", "2/2"), "I/N"),
    (("--range", "1:2", "--loading", "realtime"), "realtime"),
])
def test_a_bad_range_leaves_the_old_run(flags, cause):
    render("s.json", "--frames", 1)
    assert cause in refusal("render", "s.json", "-o", "out", *flags)
    assert record()["summary"]["frames"] == 1


@pytest.mark.parametrize("flags", [(), ("--loading", "simulated", "--link-latency", 20)])
def test_kills_at_random_moments_end_as_an_unbroken_run(flags):
    flags = ("--frames", 300, *flags)
    render("s.json", *flags, folder="whole")
    chance = random.Random(7)
    for goal in sorted(chance.sample(range(200), 4)):
        with launch(*RESUME, *flags) as early:
            time.sleep(chance.uniform(0, 0.08))
            early.kill()
        with launch(*RESUME, *flags) as process:
            while process.poll() is None and not Path(f"out/frame_{goal:05}.png").exists():
                time.sleep(0.001)
            process.kill()
        for image in Path("out").glob("*.png"):
            assert image.read_bytes() == Path("whole", image.name).read_bytes()
    assert "(0 kept)" not in octofly(*RESUME, *flags).stdout
    assert outcome("out") == outcome("whole")


def test_only_frames_that_are_whole_and_right_are_kept():
    render("s.json", folder="whole")
    render("s.json")
    Path("out/frame_00000.png").unlink()
    os.truncate("out/frame_00003.png", 300)
    shutil.copy("out/frame_00005.png", "out/frame_00004.png")
    with open("out/frame_00007.png", "r+b") as image:
        image.seek(200)
        image.write(b"rot")
    kept = Path("out/frame_00005.png").stat()
    assert "(8 kept)" in octofly(*RESUME, "--threads", 1).stdout
    assert Path("out/frame_00005.png").stat().st_mtime_ns == kept.st_mtime_ns
    assert outcome("out", "threads") == outcome("whole", "threads")


def test_a_journal_may_end_anywhere():
    render("s.json", folder="whole")
    text = Path("whole/run.json").read_text()
    for size, kept in (len(text) // 20, 0), (text.index('{"index":7') + 300, 7):
        shutil.copytree("whole", "out", dirs_exist_ok=True)
        Path("out/run.json").unlink()
        Path("out/run.journal").write_text(text[:size])
        assert f"({kept} kept)" in octofly(*RESUME).stdout
        assert outcome("out") == outcome("whole")


def test_a_path_can_be_drawn_piece_by_piece():
    hashes = column(render("s.json", folder="whole"), "image")
    render("s.json", "--range", "8:")
    render("s.json", "--range", ":3", "--resume")
    assert "(7 kept)" in octofly(*RESUME).stdout
    assert column(record(), "image") == hashes


@pytest.mark.parametrize("change", ["setting", "camera", "data"])
def test_frames_of_another_run_are_not_kept(change):
    render("s.json")
    flags = ("--point-size", 3) if change == "setting" else ()
    if change == "camera":
        Path("s.json").write_text(Path("s.json").read_text().replace("-30.0", "-30.001"))
    if change == "data":
        write_hills("hills.las", 7999)
        octofly("build", "hills.las", "-o", "hills.npc", "--max-node-points", 300, "--grid", 8)
    done = octofly(*RESUME, *flags)
    assert "(0 kept)" in done.stdout and change in done.stderr
    render("s.json", *flags, folder="whole")
    assert outcome("out") == outcome("whole")


def test_frames_older_than_one_of_their_tiles_are_not_kept():
    tileset = write_site()
    command = "render", tileset, "-o", "out", "--size", "32x32", "--frames", 3, "--resume"
    octofly(*command)
    assert "(3 kept)" in octofly(*command).stdout
    for tile in Path("site").rglob("*.glb"):
        tile.write_bytes(tile.read_bytes())
    assert "(0 kept)" in octofly(*command).stdout
    assert "(3 kept)" in octofly(*command).stdout


def test_frames_that_lacked_data_are_drawn_again():
    flags = "--max-error", 0
    render("s.json", *flags, folder="whole")
    sound = Path("hills.npc").read_bytes()
    half = len(sound) // 2
    Path("hills.npc").write_bytes(sound[:half] + bytes(999) + sound[half + 999:])
    render("s.json", *flags, status=4)
    Path("hills.npc").write_bytes(sound)
    octofly(*RESUME, *flags)
    assert outcome("out") == outcome("whole")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_is_partial_and_does_not_pass(number):
    flags = "--frames", 20000
    with launch("render", "s.json", "-o", "out", *flags) as process:
        wait_until(Path("out/frame_00003.png").exists, process)
        process.send_signal(number)
        process.send_signal(number)
        assert "--resume" in process.communicate()[1] and process.returncode == -number
    run = record()
    assert run["partial"] and 3 < run["summary"]["frames"] == len(run["frames"]) < 20000
    assert sorted(os.listdir("out")) == [*column(run, "image", "file"), "run.json"]
    assert "partial" in refusal("compare", "out", "out")
    assert "partial" in refusal("accept", "out", "-o", "baseline")
    assert "--resume" in refusal("merge", "out", "-o", "all")
    assert "(3 kept)" in octofly(*RESUME, *flags, "--range", "0:3").stdout
    assert "partial" not in load("out/run.json")
