"""What octofly needs from the system, and how to install it on Debian."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from typing import Callable

from tools import laszip

SYSTEM_PYTHON = "/usr/bin/python3"  # The only one that sees Debian's modules.
CHART_JS = "/usr/share/javascript/chart.js/chart.min.js"


def succeeds(*command: str, stdin: str = "") -> bool:
    if not shutil.which(command[0]):
        return False
    return subprocess.run(command, input=stdin, text=True, capture_output=True).returncode == 0


def program(name: str) -> bool:
    return shutil.which(name) is not None


def library(name: str) -> bool:
    return succeeds("pkg-config", "--exists", name)


def header(name: str) -> bool:
    return succeeds("c++", "-E", "-x", "c++", "-", stdin=f"#include <{name}>\n")


def module(name: str) -> bool:
    probe = f"import importlib.util as u; assert u.find_spec('{name}')"
    return succeeds(SYSTEM_PYTHON, "-c", probe)


@dataclass(frozen=True)
class Need:
    probe: Callable[[str], bool]
    name: str
    packages: str


BUILD = [
    Need(program, "cc", "gcc libc6-dev"),
    Need(program, "c++", "g++"),
    Need(program, "ninja", "ninja-build"),
    Need(program, "pkg-config", "pkg-config"),
    Need(library, "glib-2.0", "libglib2.0-dev"),
    Need(library, "libcjson", "libcjson-dev"),
    Need(library, "hwloc", "libhwloc-dev"),
    Need(library, "libisal", "libisal-dev"),
    Need(library, "libpng", "libpng-dev"),
    Need(library, "libjpeg", "libjpeg-dev"),
    Need(library, "libwebp", "libwebp-dev"),
    Need(library, "libxxhash", "libxxhash-dev"),
    Need(library, "libbrotlidec", "libbrotli-dev"),
    Need(library, "libzstd", "libzstd-dev"),
    Need(library, "pangocairo", "libpango1.0-dev fonts-dejavu-core"),
    Need(library, "draco", "libdraco-dev"),
    Need(header, "meshoptimizer.h", "libmeshoptimizer-dev"),
    Need(header, "fast_float/fast_float.h", "libfast-float-dev"),
    Need(header, "curl/curl.h", "libcurl4-openssl-dev ca-certificates"),
    Need(header, "proj.h", "libproj-dev"),
    Need(header, "GL/glcorearb.h", "libgl-dev"),
    Need(header, "GL/osmesa.h", "libosmesa6-dev"),
    Need(header, "EGL/egl.h", "libegl-dev libegl-mesa0 libgl1-mesa-dri"),
    Need(os.path.exists, CHART_JS, "libjs-chart.js"),
]

TESTS = [
    Need(library, "cmocka", "libcmocka-dev"),
    Need(program, "clang", "clang"),
    Need(program, "clang-format", "clang-format"),
    Need(program, "clang-tidy", "clang-tidy"),
    Need(program, "ffmpeg", "ffmpeg"),
    Need(program, "dpkg-shlibdeps", "dpkg-dev"),
    Need(library, "glfw3", "libglfw3-dev"),
    Need(program, "Xvfb", "xvfb"),
    Need(program, "xdotool", "xdotool"),
    Need(os.path.exists, "/usr/share/i18n/locales/de_DE", "locales"),
    Need(program, "chromium", "chromium"),
    Need(module, "flake8", "flake8"),
    Need(module, "mypy", "mypy"),
    Need(module, "pytest", "python3-pytest"),
    Need(module, "xdist", "python3-pytest-xdist"),
    Need(module, "numpy", "python3-numpy"),
    Need(module, "PIL", "python3-pil"),
    Need(module, "skimage", "python3-skimage"),
    Need(module, "jsonschema", "python3-jsonschema"),
]

LINKED = [need.name for need in BUILD if need.probe is library]


def pkg_config(option: str) -> str:
    return subprocess.check_output(["pkg-config", option, *LINKED], text=True).strip()


def link_flags() -> str:
    """For all but LASzip."""
    return f"{pkg_config('--libs')} -lmeshoptimizer -lm"


def apt_install(names: list[str]) -> None:
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if os.geteuid() != 0:
        apt.insert(0, "sudo")
    subprocess.call([*apt, "update"])
    subprocess.call([*apt, "install", "-y", "--no-install-recommends", "--no-upgrade", *names])


def require(for_tests: bool, install: bool) -> None:
    """Exits with the name and package of each thing that is missing."""
    needs = BUILD + TESTS if for_tests else BUILD
    missing = [need for need in needs if not need.probe(need.name)]
    if missing and install:
        apt_install([name for need in missing for name in need.packages.split()])
        missing = [need for need in missing if not need.probe(need.name)]
    if missing:
        for need in missing:
            print(f"missing: {need.name} (Debian package {need.packages})", file=sys.stderr)
        if not install:
            print("Install these, or run ./configure.py --bootstrap", file=sys.stderr)
        sys.exit(2)
    if install and not laszip.prefix() and succeeds("apt-cache", "show", laszip.PACKAGE):
        apt_install([laszip.PACKAGE])
    if install:
        laszip.install()
