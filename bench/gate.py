#!/usr/bin/env python3
"""Counts the verdicts of paired timing, and of hyperfine, on builds whose difference is known."""

import argparse
import json
import multiprocessing
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import gate_variants
from common import OCTOFLY, ROOT, measure, publish, table

SCENE = ROOT / "bench/gate/flight.json"
SLOWDOWN, THRESHOLD, TIME_LIMIT_S = 0.05, 0.03, 60
PAIRS = {"same": ("A build and itself", 100),
         "slow_drawing": ("5% more in drawing", 20),
         "slow_encoding": ("5% more in encoding", 20)}
HYPERFINE_EVERY = 2  # Its trials take longer, and fewer show enough.
VERDICTS = {0: "pass", 1: "regression", 3: "open"}

Trial = dict[str, Any]


def make_noise() -> None:
    """Spins for a quarter of the time, in bursts of random length."""
    dice = random.Random()
    while True:
        until = time.monotonic() + dice.expovariate(1 / 0.2)
        while time.monotonic() < until:
            pass
        time.sleep(dice.expovariate(1 / 0.6))


def prepare(work: Path, threads: int) -> None:
    """Builds the slower programs."""
    same = shutil.copy(OCTOFLY, work / "same")
    measure([same, "bench", SCENE, "-o", work / "calibrate", "--repeats", 15, "--threads", threads])
    turns = json.loads((work / "calibrate/bench.json").read_text())["scenes"][0]["turns"]
    frame_ms = statistics.median(
        max(wall - queued, cpu / threads)
        for wall, queued, cpu in zip(turns["wall_ms"], turns["queued_ms"], turns["cpu_ms"]))
    steps_per_ms = float(subprocess.check_output(gate_variants.build(work, "calibration", 100000)))
    for variant in ("slow_drawing", "slow_encoding"):
        gate_variants.build(work, variant, round(steps_per_ms * frame_ms * SLOWDOWN))
    (work / "plan.json").write_text(json.dumps({"frame_ms": frame_ms}))


def try_octofly(baseline: Path, candidate: Path, out: Path, threads: int) -> Trial:
    status = subprocess.call([candidate, "bench", SCENE, "-o", out, "--against", baseline,
                              f"--time-limit={TIME_LIMIT_S}", f"--threads={threads}"],
                             stdout=subprocess.DEVNULL)
    paired = json.loads((out / "bench.json").read_text())["scenes"][0]["paired"]
    return {"verdict": VERDICTS[status], "change": paired["net"]["change"], "paired": paired}


def try_hyperfine(baseline: Path, candidate: Path, out: Path, threads: int) -> Trial:
    """It has no gate, so this is the usual one: the ratio of the means against the threshold."""
    words = ["render", str(SCENE), "-o", str(out / "run"), f"--threads={threads}"]
    commands = [shlex.join([str(program), *words]) for program in (baseline, candidate)]
    subprocess.run(["hyperfine", "-N", "--warmup", "1", "--runs", "10", "--export-json",
                    out / "times.json", *commands], check=True, capture_output=True)
    before, after = (run["mean"] for run in json.loads((out / "times.json").read_text())["results"])
    change = after / before - 1
    return {"verdict": "regression" if change > THRESHOLD else "pass", "change": change}


TOOLS = {"octofly": try_octofly, "hyperfine": try_hyperfine}


def run_trials(work: Path, threads: int, share: float) -> None:
    """Runs those that are not in `work` yet. The kinds are mixed, so that all meet one load."""
    order = sorted((index / count, pair, index, tool) for pair, (_, count) in PAIRS.items()
                   for index in range(round(count * share)) for tool in TOOLS
                   if tool == "octofly" or index % HYPERFINE_EVERY == 0)
    for _, pair, index, tool in order:
        record = work / "trials" / f"{tool}-{pair}-{index}.json"
        if record.exists():
            continue
        with tempfile.TemporaryDirectory(dir=work) as out:
            began = time.monotonic()
            trial = TOOLS[tool](work / "same", work / pair, Path(out), threads)
            trial.update(seconds=time.monotonic() - began, load=os.getloadavg()[0])
        record.write_text(json.dumps(trial))


def row_of(work: Path, pair: str, tool: str) -> list[str]:
    trials = [json.loads(path.read_text()) for path in work.glob(f"trials/{tool}-{pair}-*.json")]
    verdicts = [trial["verdict"] for trial in trials]
    changes = [trial["change"] for trial in trials]
    return [PAIRS[pair][0], tool, str(len(trials)),
            *(str(verdicts.count(verdict)) for verdict in ("regression", "open", "pass")),
            f"{statistics.median(changes):+.1%} ({min(changes):+.1%} to {max(changes):+.1%})",
            f"{statistics.median(trial['seconds'] for trial in trials):.1f}"]


def section_of(work: Path) -> str:
    frame_ms = json.loads((work / "plan.json").read_text())["frame_ms"]
    loads = [json.loads(path.read_text())["load"] for path in work.glob("trials/*.json")]
    return (f"## `--threads {work.name}`\n\nThe median frame took {frame_ms:.2f} ms, and the load "
            f"average was {min(loads):.1f} to {max(loads):.1f}.\n\n" +
            table(["Pair", "Tool", "Trials", "Regression", "Open", "Pass",
                   "Measured change: median (range)", "Median seconds"],
                  [row_of(work, pair, tool) for pair in PAIRS for tool in TOOLS]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps builds and trials; a rerun goes on")
    parser.add_argument("--threads", type=int, default=1, help="each count adds a table")
    parser.add_argument("--share", type=float, default=1, help="of the trials to run, from 0 to 1")
    args = parser.parse_args()
    work = args.folder.resolve() / str(args.threads)
    (work / "trials").mkdir(parents=True, exist_ok=True)
    if not (work / "plan.json").exists():
        prepare(work, args.threads)
    multiprocessing.Process(target=make_noise, daemon=True).start()
    run_trials(work, args.threads, args.share)
    publish("gate", "Paired timing under load",
            "`bench/gate.py DIR --threads N` times `bench/gate/flight.json`: 40 frames of 640x360 "
            "with the SIMD raster. The slower builds compute for 5% of the median frame in each "
            "frame. Meanwhile a process spins in random bursts; the load average also "
            "counts any other jobs. octofly has its default threshold of 3% and a time limit "
            f"of {TIME_LIMIT_S} s; its change is the `net` measure. hyperfine times 10 runs of "
            "`render` for each build, start-up included, and a mean more than 3% higher counts as "
            "a regression. One thread is the default of paired timing.",
            *(section_of(plan.parent) for plan in sorted(work.parent.glob("*/plan.json"))))
    return 0


if __name__ == "__main__":
    sys.exit(main())
