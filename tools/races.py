"""Runs tests on a build with ThreadSanitizer. Any arguments go to pytest instead."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tools import clang_build, ninja_files, packages

SYNC = "tests/races/glib_sync.c"
TESTS = ["build", "streaming", "run", "video", "osgb_paging", "http"]


def build() -> Path:
    wrapped = re.findall(r"^WRAP\([^,]+, (\w+)", Path(SYNC).read_text(), re.MULTILINE)
    glib = Path(packages.pkg_config("--variable=libdir").split()[0], "libglib-2.0.a")
    link_flags = " ".join(["-lpcre2-8", *(f"-Wl,--wrap={name}" for name in wrapped)])
    return clang_build.build("build/sanitize/threads", "-O1 -gline-tables-only -fsanitize=thread",
                             [*ninja_files.find("src/**/*.c", "src/**/*.cpp"), SYNC], "octofly",
                             str(glib), link_flags)


def main() -> int:
    program = build()
    reports = program.parent / "report"
    for old in program.parent.glob("report.*"):
        old.unlink()
    tests = sys.argv[1:] or [f"tests/cli/test_{name}.py" for name in TESTS]
    status = subprocess.call(["/usr/bin/python3", "-m", "pytest", "-q", *tests], env={
        **os.environ, "OCTOFLY": str(program), "TSAN_OPTIONS": f"log_path={reports}",
        "G_SLICE": "always-malloc", "LP_NUM_THREADS": "0"})
    found = sorted(program.parent.glob("report.*"))
    print(*found, sep="\n")
    return status or bool(found)


if __name__ == "__main__":
    sys.exit(main())
