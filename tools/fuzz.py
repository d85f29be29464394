"""Builds the fuzzers and runs them in turns. Corpora and totals stay in build/fuzz."""

import argparse
import json
import multiprocessing
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import clang_build, ninja_files

FOLDER = Path("build/fuzz").absolute()
FLAGS = ("-O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all "
         "-fsanitize-recover=pointer-overflow -D__SANITIZE_ADDRESS__")
# Clang 14 reports NULL + 0, which the next C standard defines and no compiler has ever broken.
UNDEFINED = r"runtime error: (?!applying zero offset to null pointer)"
# The rest comes from the plain build.
INSTRUMENTED = ["src/formats/**/*.c", "src/formats/**/*.cpp", "src/base/*.c", "src/image/d*.c",
                "src/lod/*.c", "src/io/ur*.c", "src/io/input.c", "src/scene/*.c",
                "src/scene/camera/**/*.c", "src/study/r*.c", "src/study/compare/*.c",
                "src/io/asset.c", "src/io/data_url.c", "src/image/*_read.c", "src/geo/crs.c",
                "src/run/reader.c", "src/run/heads.c", "src/run/frame_files.c",
                "tests/fuzz/sandbox.c", "tests/fuzz/targets.c"]
LIMITS = ["-timeout=20", "-malloc_limit_mb=1024", "-rss_limit_mb=3072", "-max_len=40000"]
TURN_SECONDS = 20


def write_words() -> None:
    """The keys and keywords that the parsers know, which libFuzzer cannot see inside cJSON."""
    for name, folders in {"data": ["formats"], "scene": ["scene"], "results": ["study"]}.items():
        text = "".join(path.read_text() for folder in folders
                       for path in Path("src", folder).rglob("*.c"))
        words = {*re.findall(r'"([\w:-]{2,40})"', text), "1e308", "-1e308", "1e-308", "4294967295",
                 "2147483648", "1e19", "1e999", "nan", "null", "[]", "{}"}
        (FOLDER / f"{name}.words").write_text("".join(f'"{word}"\n' for word in sorted(words)))


def seed(target: str) -> Path:
    corpus = FOLDER / "corpus" / target
    if not (corpus / "seed0").exists():
        corpus.mkdir(parents=True, exist_ok=True)
        code = f"import fuzz_seeds; fuzz_seeds.write_seeds({target!r}, {str(corpus)!r})"
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["/usr/bin/python3", "-c", code], cwd=scratch, check=True,
                           env={**os.environ, "PYTHONPATH": str(Path("tests/cli").absolute())})
    return corpus


def totals(target: str) -> dict[str, float]:
    path = FOLDER / f"{target}.json"
    return dict(json.loads(path.read_text())) if path.exists() else {"cpu_s": 0, "runs": 0}


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def take_turn(target: str) -> bool:
    """Returns false on a finding."""
    words = {"scene": "scene", "path": "scene", "results": "results"}.get(target, "data")
    command = [str(FOLDER / "fuzz"), str(seed(target)), *LIMITS, f"-dict={FOLDER}/{words}.words",
               f"-max_total_time={TURN_SECONDS}", f"-artifact_prefix={FOLDER}/found/{target}-",
               "-print_final_stats=1"]
    offline = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
    began = cpu_seconds()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        done = subprocess.run([*offline, *command], cwd=scratch, stderr=subprocess.PIPE, env={
            **os.environ, "OCTOFLY_FUZZ": target, "TMPDIR": scratch, "XDG_CACHE_HOME": scratch,
            "G_SLICE": "always-malloc", "G_DEBUG": "fatal-warnings",
            "UBSAN_OPTIONS": "print_summary=0"}, text=True, errors="replace")
    total = totals(target)
    total["cpu_s"] += cpu_seconds() - began
    total["runs"] += sum(map(int, re.findall(r"executed_units: (\d+)", done.stderr)))
    total["edges"] = max([0, *map(int, re.findall(r" cov: (\d+)", done.stderr))])
    (FOLDER / f"{target}.json").write_text(json.dumps(total))
    print(f"{target}: {total['cpu_s']:.0f} s, {total['runs']} runs, {total['edges']} edges")
    clean = not done.returncode and not re.search(UNDEFINED, done.stderr)
    if not clean:
        found = re.search(r"Test unit written to (\S+)", done.stderr)
        log = Path(f"{found[1]}.log") if found else FOLDER / "found" / f"{target}.log"
        log.write_text(done.stderr)
        print(f"{target}: FOUND, see {log}")
    return clean


def build() -> None:
    clang_build.build("build/fuzz", FLAGS, ninja_files.find(*INSTRUMENTED), "fuzz",
                      "build/obj/internal.a", ninja_files.SANDBOX_FLAGS)
    (FOLDER / "found").mkdir(exist_ok=True)
    write_words()


def run_until(target: str, seconds: float) -> bool:
    while totals(target)["cpu_s"] < seconds:
        if not take_turn(target):
            return False
    return True


def write_table(targets: list[str]) -> None:
    rows = "".join("| `{}` | {cpu_s:.0f} | {runs:,} | {edges} |\n".format(target, **totals(target))
                   for target in targets)
    page = Path("results/fuzzing.md")
    page.write_text(re.sub(r"(?<=---\|\n)(\|.*\n)*", rows, page.read_text(), count=1))


def main() -> int:
    known = re.findall(r'\{"(\w+)", read_', Path("tests/fuzz/targets.c").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=known, help=" ".join(known))
    parser.add_argument("--seconds", type=float, default=300,
                        help="CPU time for each, counting earlier runs (default: %(default)s)")
    args = parser.parse_args()
    build()
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        clean = pool.starmap(run_until, [(target, args.seconds) for target in args.targets], 1)
    if all(totals(target)["runs"] for target in known):
        write_table(known)
    return not all(clean)


if __name__ == "__main__":
    sys.exit(main())
