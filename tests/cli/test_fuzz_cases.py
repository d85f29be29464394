"""Replays the fuzzers' seeds, and the inputs with which they once found faults."""

import subprocess
from pathlib import Path

import pytest

import tiles_files as tiles
from fuzz_seeds import SEEDS, bundle, write_seeds
from harness import OCTOFLY, ROOT, cap_memory
from lidar_support import skip_without_laszip


def replay(target, paths):
    done = subprocess.run([Path(OCTOFLY).parent / "tests/fuzz/replay", target, *paths],
                          capture_output=True, text=True, errors="replace", timeout=60,
                          preexec_fn=cap_memory)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize("target", SEEDS)
def test_seeds_are_read_whole_and_old_findings_do_no_harm(target):
    if target in ("las", "copc", "ept"):
        skip_without_laszip()
    seeds = write_seeds(target, ".")
    cases = sorted(ROOT.glob(f"tests/fuzz/cases/{target}-*"))
    verdicts = replay(target, seeds + cases)
    assert verdicts[:len(seeds)] == ["ok"] * len(seeds)
    assert len(verdicts) == len(seeds + cases)


def test_an_input_reaches_only_its_own_files(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    Path("a.glb").write_bytes(tiles.square())

    def verdict(uri):
        Path("input").write_bytes(bundle({"t.json": tiles.tileset(tiles.tile(uri)),
                                          "a.glb": tiles.square(), "../escaped": b""}))
        return replay("tiles", ["input"])[0]

    assert verdict("a.glb") == "ok"
    assert "No such file" in verdict("../a.glb")
    assert "No such file" in verdict(str(tmp_path / "a.glb"))
    assert not Path("escaped").exists()
