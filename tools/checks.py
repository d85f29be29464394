"""Runs the linters and every test, plain and sanitized, and counts the outcomes."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from tools import clang_build
from tools.layers import wrong_includes
from tools.ninja_files import VARIANTS, find, program_path, unit_tests
from tools.packages import SYSTEM_PYTHON

C_FOLDERS = ("src", "include", "tests", "bench", "examples")
PYTEST = [SYSTEM_PYTHON, "-m", "pytest", "-q", "--tb=short"]


class Tally:
    def __init__(self) -> None:
        self.passed = 0
        self.failures: list[str] = []

    def add(self, name: str, passed: bool) -> bool:
        if passed:
            self.passed += 1
        else:
            self.failures.append(name)
        return passed

    def command(self, name: str, *command: str) -> bool:
        print(f"== {name}", flush=True)
        return self.add(name, subprocess.call(command) == 0)

    def suite(self, name: str, command: list[str], env: dict[str, str], report: Path) -> None:
        """Runs a test program that writes JUnit XML to `report`."""
        print(f"== {name}", flush=True)
        report.unlink(missing_ok=True)
        failed_before = len(self.failures)
        status = subprocess.call(command, env={**os.environ, **env})
        for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
            problems = case.findall("failure") + case.findall("error")
            if case.find("skipped") is None:
                self.add(f"{name}: {case.get('name')}", not problems)
            for problem in problems:
                print(problem.text, file=sys.stderr)
        if status != 0 and len(self.failures) == failed_before:
            self.add(f"{name}: exit status {status}", False)


def lint(tally: Tally) -> None:
    c_files = find(*(f"{folder}/**/*.{suffix}" for folder in C_FOLDERS
                     for suffix in ("c", "h", "cpp")))
    tally.command("clang-format", "clang-format", "--dry-run", "-Werror", *c_files)
    tally.command("clang-tidy", "ninja", "-k0", "tidy")
    tally.command("flake8", SYSTEM_PYTHON, "-m", "flake8")
    mypy = [SYSTEM_PYTHON, "-m", "mypy", "--strict", "--ignore-missing-imports"]
    tally.command("mypy", *mypy, "configure.py", "tools", "bench")
    wrong = wrong_includes()
    tally.add("; ".join(wrong), not wrong)


def test(tally: Tally, folder: str) -> None:
    report = Path(folder, "report.xml").resolve()
    cmocka = {"CMOCKA_MESSAGE_OUTPUT": "xml", "CMOCKA_XML_FILE": str(report)}
    for source in unit_tests():
        program = program_path(folder, source)
        tally.suite(program, [program], cmocka, report)
    pytest = [*PYTEST, "-n", "auto", "tests/cli"]
    # Naming the functions in Mesa's leaks, only to pass over them, doubles the time of a render.
    env = {"OCTOFLY": str(Path(folder, "octofly").resolve()), "ASAN_OPTIONS": "symbolize=0"}
    tally.suite(f"{folder}/octofly", [*pytest, f"--junitxml={report}"], env, report)


def gate(tally: Tally) -> None:
    """The later runs show that the baselines hold with another machine or compiler."""
    command = [sys.executable, "-m", "tools.self_gate"]
    tally.command("gate", *command, "build/octofly")
    tally.command("sanitized gate", *command, "build/sanitize/octofly", "--threads=3", "--isa=base")
    if tally.command("clang build", sys.executable, "-m", "tools.clang_build"):
        tally.command("clang gate", *command, f"{clang_build.PLAIN}/octofly")


def run(build_ninja_was_current: bool) -> int:
    tally = Tally()
    tally.add("build.ninja was stale: commit the new one", build_ninja_was_current)
    if tally.command("build", "ninja", *(f"{folder}/all" for folder in VARIANTS)):
        lint(tally)
        gate(tally)
        for folder in VARIANTS:
            test(tally, folder)
        report = Path("build/report.xml").resolve()
        tally.suite("install", [*PYTEST, "tests/install", f"--junitxml={report}"], {}, report)
    for name in tally.failures:
        print(f"FAILED {name}")
    print(f"{tally.passed} passed, {len(tally.failures)} failed")
    return 1 if tally.failures else 0
