"""Builds with clang, whatever CC is. Each has a Ninja file of its own."""

import os
import subprocess
from pathlib import Path

from tools import ninja_files

PLAIN = "build/clang"


def build(folder: str, flags: str, sources: list[str], program: str, archive: str = "",
          link_flags: str = "") -> Path:
    """Compiles and links `sources`. `archive` supplies what they lack."""
    edges = [ninja_files.PREAMBLE, f"builddir = {folder}", f"variant = {flags}",
             f"cc = {os.environ.get('CLANG', 'clang')}",
             f"cxx = {os.environ.get('CLANGXX', 'clang++')}",
             f"cflags = $cflags {ninja_files.CLANG_FLAGS}"]
    objects = []
    for source in sources:
        for suffix, extra in ninja_files.builds_of(source).items():
            objects.append(f"{folder}/obj/{source}{suffix}.o")
            rule = "cc" if source.endswith(".c") else "cxx"
            edges.append(ninja_files.edge(objects[-1], rule, ninja_files.inputs_of(source),
                                          extra=extra))
    edges.append(ninja_files.edge(f"{folder}/{program}", "link", [*objects, *archive.split()],
                                  extra=link_flags))
    Path(folder).mkdir(parents=True, exist_ok=True)
    ninja_files.update(Path(folder, "build.ninja"), "\n".join([*edges, ""]))
    subprocess.run(["ninja", "-f", f"{folder}/build.ninja"], check=True)
    return Path(folder, program).absolute()


if __name__ == "__main__":
    build(PLAIN, "-O2", ninja_files.find("src/**/*.c", "src/**/*.cpp"), "octofly")
