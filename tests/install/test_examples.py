"""The examples, built against the installed library, draw what the program draws."""

import contextlib
import io
import json
import os
import shlex
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image, ImageGrab

from conftest import run

SCENE = {"layers": [{"source": "cloud.las"}], "settings": {"size": "96x54", "frames": 3}}


def build(prefix, name, *libraries, static=False):
    flags = shlex.split(run("pkg-config", f"--define-variable=prefix={prefix}", "--cflags",
                            "--libs", *["--static"] * static, prefix / "lib/pkgconfig/octofly.pc"))
    if static:
        flags[flags.index("-loctofly")] = "-l:liboctofly.a"
    run("cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror",
        prefix / f"share/doc/octofly/examples/{name}.c", *flags, f"-Wl,-rpath,{prefix}/lib",
        *libraries, "-o", name)
    assert ("liboctofly" in run("ldd", name)) != static
    return f"./{name}"


def last_frame(prefix, scene, *flags, **options):
    run(prefix / "bin/octofly", "render", scene, "-o", Path("out").resolve(), *flags, **options)
    return Image.open(max(Path("out").glob("*.png"))).convert("RGB")


@pytest.fixture(autouse=True)
def scene(prefix, private_folders):
    run(prefix / "bin/octofly", "generate", "survey", "--points", 30000, "-o", "cloud.las")
    Path("scene.json").write_text(json.dumps(SCENE))


@pytest.mark.parametrize("static", [False, True])
def test_rendering_to_memory(prefix, static):
    program = build(prefix, "to_memory", static=static)
    image = Image.open(io.BytesIO(run(program, "scene.json", "color=height", text=False)))
    assert image.tobytes() == last_frame(prefix, "scene.json", "--color=height").tobytes()
    failed = subprocess.run([program, "absent.las"], capture_output=True, text=True)
    assert failed.returncode == 2 and "absent.las" in failed.stderr


def test_the_header_serves_cxx(prefix):
    run("c++", "-fsyntax-only", "-Wall", "-Werror", f"-I{prefix}/include", "-xc++", "-",
        input="#include <octofly/octofly.h>")


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_viewer_shows_what_render_draws_and_saves_its_path(prefix, monkeypatch):
    program = build(prefix, "viewer", "-lglfw", "-lGL", "-lm")
    steps = range(-600, 600, 20)
    Path("slope.xyz").write_text("".join(f"{x} {y} {x / 4}\n" for x in steps for y in steps))
    Path("scene.json").write_text(json.dumps({"layers": [
        {"source": "slope.xyz"}, {"generate": "spheres", "count": 20, "max-error": 0}]}))
    server = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0",
              "160x90x24"]
    with contextlib.ExitStack() as stack:
        display = ":" + stack.enter_context(running(*server, stdout=-1)).stdout.readline().strip()
        monkeypatch.setenv("DISPLAY", display)
        monkeypatch.setenv("XDG_SESSION_TYPE", "x11")  # GLFW 3.4 would try Wayland first.
        viewer = stack.enter_context(running(program, "scene.json", stderr=-1))
        assert "Arrows" in viewer.stderr.readline()
        window = run("xdotool", "search", "--name", "^octofly").strip()
        run("xdotool", "windowsize", window, 160, 90, "windowmove", window, 0, 0, "windowfocus",
            "--sync", window)

        def screen():
            return ImageGrab.grab(xdisplay=display).convert("RGB").tobytes()

        def saved_picture():
            """From another folder, where the scene's relative paths would lead nowhere."""
            Path("flown.json").unlink(missing_ok=True)
            run("xdotool", "key", "p")
            wait_for(Path("flown.json").exists)
            os.renames("flown.json", "elsewhere/flown.json")
            return last_frame(prefix, "flown.json", "--frames=2", cwd="elsewhere").tobytes()

        seen = [last_frame(prefix, "scene.json", "--size=160x90", "--frames=1").tobytes()]
        wait_for(lambda: screen() == seen[0])
        run("xdotool", "keydown", "Left")
        wait_for(lambda: screen() != seen[0])
        for action in (["keyup", "Left"], ["key", "b"], ["key", "f"]):
            run("xdotool", *action)
            picture = saved_picture()
            assert not seen.count(picture), action
            wait_for(lambda: screen() == picture)
            seen.append(picture)
        run("xdotool", "key", "i")
        wait_for(lambda: screen() != seen[-1])
        run("xdotool", "key", "Escape")
        assert viewer.wait(60) == 0
