"""Video through ffmpeg, read back with ffmpeg and ffprobe."""

import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from flights import flight, launch, record, wait_until  # noqa: F401
from frames import column, pixels, render
from harness import octofly, refusal

pytestmark = pytest.mark.usefixtures("flight")


def probe(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json"]
    return json.loads(subprocess.check_output([*command, f"file:{path}"]))["streams"][0]


def decode(path, width, height, layout="rgb24", decoder=()):
    raw = subprocess.check_output(["ffmpeg", "-v", "error", *decoder, "-i", f"file:{path}", "-f",
                                   "rawvideo", "-sws_flags", "accurate_rnd+full_chroma_int",
                                   "-pix_fmt", layout, "-"])
    channels = 4 if layout == "rgba" else 3
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, channels).astype(int)


def fake_ffmpeg(script):
    Path("bin").mkdir()
    Path("bin/ffmpeg").write_text(f"#!/bin/sh\n{script}\n")
    Path("bin/ffmpeg").chmod(0o755)
    return {**os.environ, "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}


@pytest.mark.parametrize("name, codec", [("-a b;$(c):%d.MP4", "h264"), ("f.webm", "vp9")])
def test_a_video_of_odd_size_has_the_frames_in_order_and_color(name, codec):
    flags = "--size", "97x71", "--fps", 23.976, "--background", "c81e28", "--threads", 4
    frames = render("s.json", *flags)
    octofly("render", "s.json", "-o", f"film/{name}", *flags)
    assert sorted(os.listdir("film")) == [name, "run.json"]
    run = record("film/run.json")
    assert run["video"] == name and column(run, "image", "hash") == column(frames, "image", "hash")
    stream = probe(f"film/{name}")
    assert [stream[key] for key in ("codec_name", "pix_fmt", "color_space", "nb_read_frames")] == [
        codec, "yuv420p", "bt709", "12"]
    assert (stream["color_primaries"], stream["color_transfer"]) == ("bt709", "iec61966-2-1")
    assert np.divide(*map(int, stream["r_frame_rate"].split("/"))) == pytest.approx(23.976, 1e-4)
    film = decode(f"film/{name}", 98, 72)
    assert abs(film[0, [0, 0, -1], [0, -1, -1]] - (0xc8, 0x1e, 0x28)).max() <= 4
    errors = [[abs(shown[:71, :97] - pixels(i)).mean() for i in range(12)] for shown in film]
    assert list(np.argmin(errors, 1)) == list(range(12)) and np.diag(errors).max() < 8
    if codec == "h264":
        data = Path("film", name).read_bytes()
        assert data.index(b"moov") < data.index(b"mdat")


def test_a_video_leaves_the_frames_beside_it_and_merge_makes_one_of_them():
    render("s.json", "--range", "2:7")
    octofly("render", "s.json", "-o", "out/direct.mp4", "--range", "2:7")
    octofly("merge", "out", "-o", "joined.mp4")
    assert len(os.listdir("out")) == 5 + 3 and "video" not in record("out/run.json")
    octofly("compare", "out", "out/direct.mp4.run.json")
    assert np.array_equal(decode("joined.mp4", 64, 48), decode("out/direct.mp4", 64, 48))


def test_a_video_replaces_only_its_own_record():
    for name, frames in ("a", 1), ("b", 2), ("a", 3), ("b", 4):
        octofly("render", "s.json", "-o", f"film/{name}.mp4", "--frames", frames)
    runs = {path.name: record(path) for path in Path("film").glob("*.json")}
    assert {name: (run["video"], len(run["frames"])) for name, run in runs.items()} == {
        "run.json": ("a.mp4", 3), "b.mp4.run.json": ("b.mp4", 4)}
    Path("film/b.mp4.run.json").write_text("mine")
    assert "will not replace" in refusal("render", "s.json", "-o", "film/b.mp4")


def test_webm_keeps_transparency():
    flags = "--background", "transparent", "--frames", 1
    octofly("render", "s.json", "-o", "f.webm", *flags)
    alpha = decode("f.webm", 64, 48, "rgba", ("-c:v", "libvpx-vp9"))[0, :, :, 3]
    assert alpha[0, 0] < 5 and alpha[24, 32] > 250
    assert ".webm" in refusal("render", "s.json", "-o", "f.mp4", *flags)


@pytest.mark.parametrize("flags, cause", [
    (("-o", "f.avi"), ".mp4 or .webm"), (("-o", "f.mp4", "--resume"), "merge"),
    (("-o", "f.mp4", "--shard", "0/2"), "merge"), (("-o", "f.mp4", "--depth"), "depth")])
def test_what_a_video_cannot_do_is_refused(flags, cause):
    assert cause in refusal("render", "s.json", *flags)


def test_a_missing_ffmpeg_says_what_to_install():
    env = {**os.environ, "PATH": "/nowhere"}
    assert "install ffmpeg" in refusal("render", "s.json", "-o", "f.mp4", env=env)


@pytest.mark.parametrize("script, cause", [
    ("echo Unknown encoder >&2; exit 1", "Unknown encoder"),
    ("cat >&3; exit 3", "code 3"), ("head -c 9999 >&3; kill -9 $$", "signal 9"),
    ("head -c 9999 >&3", "without writing")])
def test_a_failing_ffmpeg_leaves_the_old_video(script, cause):
    Path("film").mkdir()
    Path("film/f.mp4").write_text("old")
    assert cause in refusal("render", "s.json", "-o", "film/f.mp4", "--size", "320x240",
                            env=fake_ffmpeg(script))
    assert os.listdir("film") == ["f.mp4"] and Path("film/f.mp4").read_text() == "old"


def test_a_full_disk_leaves_no_video():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    assert "ffmpeg failed" in refusal("render", "s.json", "-o", "film/f.mp4", "--size", "640x480",
                                      "--point-size", 1, "--frames", 4, preexec_fn=limit)
    assert os.listdir("film") == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_video_never_has_the_final_name(number):
    env = fake_ffmpeg(f'tee piped | {shutil.which("ffmpeg")} "$@"')
    with launch("render", "s.json", "-o", "film/f.mp4", "--frames", 50000, env=env,
                start_new_session=True) as process:
        wait_until(lambda: Path("piped").exists() and Path("piped").stat().st_size, process)
        os.killpg(process.pid, number)
    if number == signal.SIGKILL:
        assert os.listdir("film") == []
        return
    run = record("film/run.json")
    assert sorted(os.listdir("film")) == ["f.partial.mp4", "run.json"] and run["partial"]
    assert int(probe(f"film/{run['video']}")["nb_read_frames"]) == len(run["frames"])
