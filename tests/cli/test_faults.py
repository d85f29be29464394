"""Under faults of the machine, nothing is lost or passed off as whole."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from flights import POSES, flight, launch, outcome, record, wait_until  # noqa: F401
from frames import column, render, write_scene
from harness import OCTOFLY, SANITIZED, octofly, refusal

pytestmark = pytest.mark.usefixtures("flight")
RENDER = "render", "s.json", "-o", "out"


def limited(kind, most):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (most, most))}


def test_a_disk_that_fills_at_any_point_can_be_resumed():
    render("s.json", folder="whole")
    full = Path("whole/run.json").stat().st_size
    for room in 500, 3000, full // 2, full - 1000:
        shutil.rmtree("out", ignore_errors=True)
        assert "cannot write" in refusal(*RENDER, **limited(resource.RLIMIT_FSIZE, room))
        assert not Path("out/run.json").exists()
        octofly(*RENDER, "--resume")
        assert outcome("out") == outcome("whole")


def test_an_input_cut_short_during_the_run_is_named():
    write_scene("s.json", "hills.npc", *reversed(POSES), size="64x48")
    with launch(*RENDER, "--frames", 600, "--max-error", 0) as process:
        wait_until(Path("out/frame_00000.png").exists, process)
        process.send_signal(signal.SIGSTOP)
        os.truncate("hills.npc", 600)
        process.send_signal(signal.SIGCONT)
        messages = process.communicate()[1]
    assert process.returncode == 4 and "hills.npc" in messages and "cut short" in messages
    assert record()["summary"]["failures"] and len(record()["frames"]) == 600


def test_a_closed_pipe_loses_only_the_message():
    render("s.json", folder="whole")
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.run([OCTOFLY, *RENDER], stdout=writing, stderr=writing).returncode == 2
    os.close(writing)
    assert outcome("out") == outcome("whole")


def test_closed_standard_streams_put_no_message_into_a_file():
    render("s.json", folder="whole")
    render("s.json", "--point-size", 3)
    subprocess.run([OCTOFLY, *RENDER, "--resume"], preexec_fn=lambda: os.closerange(0, 3))
    assert outcome("out") == outcome("whole")


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need descriptors of their own")
def test_with_few_descriptors_a_run_is_right_or_refused():
    render("s.json", folder="whole")
    statuses = []
    for most in range(4, 14):
        shutil.rmtree("out", ignore_errors=True)
        with launch(*RENDER, **limited(resource.RLIMIT_NOFILE, most)) as process:
            messages = process.communicate()[1]
        statuses.append(process.returncode)
        if process.returncode:
            assert messages and not Path("out/run.json").exists()
        else:
            assert outcome("out", "topology") == outcome("whole", "topology")
    assert set(statuses) == {0, 2}


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need the usual layout of memory")
@pytest.mark.parametrize("command", [RENDER, ("build", "hills.las", "-o", "out/a.npc")])
def test_without_room_for_threads_a_run_is_refused(command):
    """Each would get a stack of this size. A limit on processes does not bind root."""
    stacks = limited(resource.RLIMIT_STACK, 1 << 46)
    assert "--threads" in refusal(*command, "--threads", 4, **stacks)
    assert not list(Path().glob("out/*"))


def test_of_two_runs_into_one_folder_the_first_is_unharmed():
    flags = "--frames", 200
    render("s.json", *flags, folder="whole")
    with launch(*RENDER, *flags) as process:
        wait_until(Path("out/run.journal").exists, process)
        process.send_signal(signal.SIGSTOP)
        try:
            for other in RENDER, (*RENDER, "--shard", "0/2"), (*RENDER[:3], "out/f.mp4"):
                assert "another run" in refusal(*other)
        finally:
            process.send_signal(signal.SIGCONT)
    assert outcome("out") == outcome("whole")


@pytest.mark.parametrize("victim, command", [
    ("hills.npc", "render hills.npc -o hills.npc"),
    ("a/run.json", "render a/run.json -o a"),
    ("link.mp4", "render s.json -o link.mp4"),
    ("hills.npc", "build hills.npc -o ./hills.npc"),
    ("hills.las", "export hills.las -o a/../hills.las"),
    ("hills.npc", "bench hills.npc -o hills.npc"),
    ("a/run.json", "compare a a --json a/run.json"),
    ("a/frame_00000.png", "compare a a --markdown a/frame_00000.png"),
    ("a/run.json", "accept a -o a"),
    ("a/run.json", "merge a -o a/run.json"),
    ("a/run.json", "report a -o a/run.json"),
    ("a/frame_00000.png", "report a -o a/frame_00000.png"),
    ("s.json", "preview s.json -o s.json"),
    ("s.json", "sweep s.json --vary point-size=1,2 -o s.json"),
])
def test_an_output_never_replaces_an_input(victim, command):
    if command.split()[0] in ("compare", "accept", "merge", "report"):
        render("s.json", "--frames", 1, folder="a")
    else:
        Path("a").mkdir()
        Path("a/run.json").write_text(Path("s.json").read_text().replace("hills", "../hills"))
    os.link("hills.npc", "link.mp4")
    before = Path(victim).read_bytes()
    assert command.split()[-1] in refusal(*command.split())
    assert Path(victim).read_bytes() == before


@pytest.mark.skipif(SANITIZED, reason="the sanitizers keep freed memory")
def test_memory_is_flat_over_ten_thousand_frames():
    """The record has the peak up to the last frame, before the summary is made."""
    flags = "--images", "none", "--size", "16x12", "--cache", 0
    *shorts, long = (render("s.json", *flags, "--frames", frames)["summary"]["peak_rss_bytes"]
                     for frames in (100, 100, 100, 10000))
    short = max(shorts)  # Now and then a short run reads 4 MB below all the others.
    assert long - short < 2 << 20


def test_decimal_commas_change_nothing():
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE"], check=True)
    env = {**os.environ, "LOCPATH": os.getcwd(), "LC_ALL": "de_DE"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "2"], env=env) == b"2,0"
    # As in a program that embeds the library and takes its user's locale.
    Path("host.c").write_text("#include <locale.h>\n__attribute__((constructor)) void enter(void)"
                              '{ setlocale(LC_ALL, ""); }')
    subprocess.run(["cc", "-shared", "-fPIC", "host.c", "-o", "host.so"], check=True)
    env.update(LD_PRELOAD=os.path.abspath("host.so"), ASAN_OPTIONS="verify_asan_link_order=0")
    flags = "--overlay", "--color", "height", "--size", "200x150", "--max-error", 1.25, "--fps", 2.5
    whole = render("s.json", *flags, folder="whole")
    render("s.json", *flags, env=env)
    assert "(12 kept)" in octofly(*RENDER, *flags, "--resume", env=env).stdout
    assert outcome("out") == outcome("whole")
    octofly("render", "s.json", *flags, "-o", "film/f.mp4", env=env)
    film = record("film/run.json")
    assert column(film, "image", "hash") == column(whole, "image", "hash")
