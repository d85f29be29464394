"""A small flight, and ways to tell whether two runs of it came out the same."""

import subprocess
import time
from pathlib import Path

import pytest

from frames import write_hills, write_scene
from harness import OCTOFLY, load, octofly, validate

POSES = ((-20, -30, 70), (50, 50, 10)), ((30, 40, 19), (70, 60, 8))


@pytest.fixture
def flight(private_folders):
    """s.json: 12 frames that load and evict nodes all the way."""
    write_hills("hills.las", 8000)
    octofly("build", "hills.las", "-o", "hills.npc", "--max-node-points", 300, "--grid", 8)
    return write_scene("s.json", "hills.npc", *POSES, size="64x48", frames=12, cache="100k")


def record(path="out/run.json"):
    run = load(path)
    validate({**run, "frames": run["frames"][:3]}, "run")
    return run


def without(value, *keys):
    if isinstance(value, dict):
        return {key: without(item, *keys) for key, item in value.items() if key not in keys}
    return [without(item, *keys) for item in value] if isinstance(value, list) else value


def outcome(folder, *ignored):
    """Every file of a run, but for the times in its record."""
    files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    times = "ms", "latency_ms", "real_ms", "wall_s", "peak_rss_bytes"
    return {**files, "run.json": without(record(Path(folder, "run.json")), *times, *ignored)}


def launch(*args, **options):
    return subprocess.Popen([OCTOFLY, *map(str, args)], stdout=subprocess.PIPE, text=True,
                            stderr=subprocess.PIPE, **options)


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.001)
