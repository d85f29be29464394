"""sweep, against separate renders measured with scikit-image and NumPy."""

import csv
import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from frames import column, pixels, render, write_hills, write_scene
from harness import OCTOFLY, load, octofly, refusal, validate

FRAMES = 4
FULL_DETAIL = ("--max-error", 0, "--point-budget", 0)
REPEATABLE = ("ssim", "psnr", "holes", "popping", "points_drawn", "nodes_drawn", "bytes_loaded")
BUDGETS = ("--vary", "point-budget=3k,12k,40k")


@pytest.fixture(scope="module")
def hills(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hills")
    write_hills(folder / "hills.las", 40000)
    octofly("build", folder / "hills.las", "-o", folder / "hills.npc",
            "--max-node-points", 500, "--grid", 16)
    return folder / "hills.npc"


@pytest.fixture
def scene(hills):
    """Its size is no multiple of the blocks that popping is measured in."""
    return write_scene("scene.json", hills, ((50, -40, 70), (50, 50, 10)),
                       ((45, -10, 50), (50, 50, 10)), size="157x99", frames=FRAMES)


def read(folder="sweep"):
    return load(Path(folder, "sweep.json"))


def sweep(scene, *flags, folder="sweep", status=0):
    octofly("sweep", scene, "-o", folder, *flags, status=status)
    return read(folder)["combinations"]


def repeatable(combinations):
    return [(one["settings"], [one["metrics"][key] for key in REPEATABLE]) for one in combinations]


def film(scene, *flags):
    """A render's record, frames, and the pixels that they cover."""
    run = render(scene, "--depth", *flags)
    depths = [np.asarray(Image.open(f"out/depth_{i:05}.png")) for i in range(FRAMES)]
    return run, np.stack([pixels(i) for i in range(FRAMES)]), np.stack(depths) > 0


def popping(reference, frames):
    error = frames.astype(float) - reference
    blocks = np.array([[error[:, y:y + 8, x:x + 8].mean(axis=(1, 2))
                        for x in range(0, error.shape[2], 8)] for y in range(0, error.shape[1], 8)])
    return (np.abs(np.diff(blocks, axis=2)) > 8).any(axis=3).mean()


def test_metrics_are_those_of_separate_renders(scene):
    fixed = ("--point-size", 2)
    found = sweep(scene, "--vary", "point-budget=3k,12k", "--vary", "shading=none,edl", *fixed)
    validate(read(), "sweep")
    assert [tuple(one["settings"].values()) for one in found] == [
        (3000, "none"), (3000, "edl"), (12000, "none"), (12000, "edl")]
    _, reference, solid = film(scene, *fixed, *FULL_DETAIL)
    for one in found:
        run, frames, covered = film(scene, *fixed, *shlex.split(one["flags"]))
        ssim = [structural_similarity(a, b, channel_axis=2) for a, b in zip(reference, frames)]
        holes = (solid & ~covered).sum(axis=(1, 2))
        assert one["frames"]["ssim"] == pytest.approx(ssim, abs=1e-5)
        assert holes.min() > 0 and popping(reference, frames) > 0
        expected = {
            "ssim": np.mean(ssim), "ssim_min": min(ssim),
            "psnr": peak_signal_noise_ratio(reference, frames),
            "holes": (holes / solid.sum(axis=(1, 2))).mean(), "hole_pixels": holes.mean(),
            "popping": popping(reference, frames),
            "points_drawn": np.mean(column(run, "points", "drawn")),
            "nodes_drawn": np.mean(column(run, "nodes", "drawn")),
            "bytes_loaded": sum(column(run, "loads", "bytes")),
            "frame_ms_p50": sorted(one["frames"]["ms.frame"])[1],
            "frame_ms_p95": max(one["frames"]["ms.frame"]),
        }
        assert {key: one["metrics"][key] for key in expected} == pytest.approx(expected, abs=1e-5)
        assert one["metrics"]["peak_rss_bytes"] > one["metrics"]["resident_bytes"] > 0
        assert len(one["images"]) == 3
        for image in one["images"]:
            for key, stack in (("file", frames), ("reference", reference)):
                assert (np.asarray(Image.open(Path("sweep", image[key])))
                        == stack[image["frame"]]).all()


def test_full_detail_is_flawless_and_each_subject_has_its_reference(scene):
    for one in sweep(scene, "--vary", "size=64x48,80x40", "--vary", "color=height",
                     "--vary", "frames=1,3", *FULL_DETAIL, "--images", "none"):
        assert [one["metrics"][key] for key in REPEATABLE[:4]] == [1, 100, 0, 0]
        assert len(one["frames"]["ssim"]) == one["settings"]["frames"] and not one["images"]


def test_the_reference_can_be_changed(scene):
    found = sweep(scene, *BUDGETS, "--max-error", 0, "--reference", "point-budget=12k")
    assert [one["metrics"]["ssim"] == 1 for one in found] == [False, True, False]


def test_front_and_targets(scene):
    flags = (*BUDGETS, "--vary", "point-size=auto,6", "--max-error", 0, "--cost", "points")
    found = sweep(scene, *flags)
    scores = [(one["metrics"]["points_drawn"], -one["metrics"]["ssim"]) for one in found]
    front = [not any(other != own and other[0] <= own[0] and other[1] <= own[1]
                     for other in scores) for own in scores]
    assert [one["pareto"] for one in found] == front and 1 < sum(front) < len(front)

    def choice(*targets):
        printed = octofly("sweep", scene, "-o", "sweep", *flags,
                          *(f"--target={target}" for target in targets)).stdout.splitlines()[-1]
        best = [one["flags"] for one in read()["combinations"] if one["best"]]
        assert best == ([] if printed.startswith("None qualifies") else [printed])
        return printed

    middle = "--point-budget 12k --point-size auto"
    ssim = next(one["metrics"]["ssim"] for one in found if one["flags"] == middle)
    assert choice("points<=12k") == choice(f"ssim >= {ssim}") == middle
    assert choice(f"ssim>{ssim}") == "--point-budget 40k --point-size auto"
    assert choice("points<=12k", f"ssim>{ssim}").startswith("None qualifies")


@pytest.mark.parametrize("text, values", [
    ("max-error=1:2:0.25", [1, 1.25, 1.5, 1.75, 2]),
    ("max-error=0.1:0.3:0.1, auto,", [0.1, 0.2, 0.3, "auto"]),
    ("Point-Budget=1k:9k:x2,2000", [1000, 2000, 4000, 8000]),
    ("link-lanes=3:1", [3, 2, 1]),
    ("cache=1M:4M:x2", [1 << 20, 2 << 20, 4 << 20]),
    ("classes=1,2;3", [[1, 2], [3]]),
])
def test_lists_and_ranges(scene, text, values):
    """The last of more shards than combinations has none to draw."""
    octofly("sweep", scene, "-o", "sweep", "--vary", text, "--shard", "9/10")
    shard = load("sweep/sweep-9-of-10.json")
    assert list(shard["vary"].values()) == [values] and not shard["combinations"]


@pytest.mark.parametrize("flags, words", [
    ((), "--vary KEY=A,B,C is required"),
    (("--vary", "max-eror=1,2"), 'did you mean "max-error"'),
    (("--vary", "max-error=1,fine"), "fine"),
    (("--vary", "max-error="), "no values"),
    (("--vary", "max-error=1:2:0"), "never lead"),
    (("--vary", "max-error=0:8:x2"), "never lead"),
    (("--vary", "max-error=0:1e6:1e-6"), "more than 10000"),
    (("--vary", "max-error=1:200", "--vary", "lod-scale=1:200"), "at most 10000"),
    (("--vary", "2.max-error=1"), "from 1 to 1"),
    (("--vary", "1.size=9x9"), "whole scene"),
    ((*BUDGETS, *BUDGETS), "varied twice"),
    ((*BUDGETS, "--cost", "ssim"), "not a measure of cost"),
    ((*BUDGETS, "--target", "frame-ms"), "not a target"),
    ((*BUDGETS, "--target", "simm>1"), 'did you mean "ssim"'),
    ((*BUDGETS, "--reference", "source=absent.las"), "absent.las"),
])
def test_mistakes_are_refused_before_anything_is_written(scene, flags, words):
    assert words in refusal("sweep", scene, "-o", "sweep", *flags)
    assert not Path("sweep").exists()


@pytest.mark.parametrize("name", ["sweep.json", "sweep.csv", "sweep.journal", "report.html"])
def test_a_file_of_the_users_is_not_replaced(scene, name):
    Path("sweep").mkdir()
    Path("sweep", name).write_text("mine\n")
    assert name in refusal("sweep", scene, "-o", "sweep", *BUDGETS)
    assert Path("sweep", name).read_text() == "mine\n"


def test_a_sweep_file_does_as_the_flags(scene, hills):
    plan = {"input": "../scene.json", "vary": {"point-budget": "3k:12k:x4", "source": ["a.npc"]},
            "settings": {"point-size": 2}, "reference": {"max-error": 1}, "cost": "bytes",
            "quality": "holes", "targets": ["bytes<1G"]}
    validate(plan, "sweep-file")
    Path("plans").mkdir()
    shutil.copy(hills, "plans/a.npc")
    Path("plans/plan.json").write_text(json.dumps(plan), encoding="utf-8-sig")
    by_flags = sweep(scene, "--vary", "point-budget=3k,12k", "--vary", "source=plans/a.npc",
                     "--point-size", 2, "--reference", "max-error=1", folder="flags")
    assert repeatable(sweep("plans/plan.json")) == repeatable(by_flags)
    assert read()["goal"] == {"cost": "bytes_loaded", "quality": "holes",
                              "targets": [f"bytes_loaded<{1 << 30}"]}
    Path("plans/plan.json").write_text(json.dumps(plan).replace(", ", ",, "))
    assert "plan.json: not valid JSON at line 1" in refusal("sweep", "plans/plan.json", "-o", "x")


def test_each_index_is_built_once_and_is_that_of_build(scene, hills):
    found = sweep(scene, "--vary", "grid=8,24", "--vary", "max-error=3,6", "--max-node-points", 300)
    assert len(list(Path(os.environ["XDG_CACHE_HOME"]).rglob("*.npc"))) == 3
    octofly("build", hills, "-o", "built.npc", "--grid", 24, "--max-node-points", 300)
    run = render(scene, "--layer", "source=built.npc", "--max-error", 6)
    assert found[3]["frames"]["points.drawn"] == column(run, "points", "drawn")
    assert found[1]["frames"]["points.drawn"] != found[3]["frames"]["points.drawn"]


def test_keys_of_a_generated_layer():
    Path("scene.json").write_text(json.dumps({
        "layers": [{"generate": "survey", "points": 900}, {"generate": "survey", "points": 50}],
        "settings": {"size": "64x48", "frames": 1}}))
    found = sweep("scene.json", "--vary", "1.points=300,900", *FULL_DETAIL)
    assert [one["metrics"]["points_drawn"] for one in found] == [350, 950]
    assert found[0]["flags"] == "--layer 1.points=300"


@pytest.mark.parametrize("path", ["auto", "dive"])
def test_other_data_is_flown_along_the_same_path(hills, path):
    """A flight that was fitted to it would follow it, and look just the same."""
    write_hills("moved.las", 40000, shift=(3e4, 0, 0))
    same, moved = sweep(hills, "--vary", f"source={hills},moved.las", "--size", "64x48",
                        "--frames", 3, "--path", path, *FULL_DETAIL)
    assert same["metrics"]["ssim"] == 1 and moved["metrics"]["holes"] > 0.99


def test_a_failure_is_recorded_and_names_stay_text_in_the_csv(scene, hills):
    names = ['=SUM(1)&"<script>".npc', "@absent.npc", "cut.npc"]
    shutil.copy(hills, names[0])
    damaged = bytearray(hills.read_bytes())
    damaged[len(damaged) // 2:] = bytes(len(damaged) - len(damaged) // 2)
    Path(names[2]).write_bytes(damaged)
    found = sweep(scene, "--vary", "source=" + ",".join(names), *FULL_DETAIL, status=4)
    validate(read(), "sweep")
    assert [one["pareto"] for one in found] == [True, False, False]
    assert shlex.split(found[0]["flags"]) == ["--layer", "source=" + names[0]]
    assert all(name in one["error"] for name, one in zip(names[1:], found[1:]))
    rows = list(csv.DictReader(Path("sweep/sweep.csv").open()))
    assert [row["source"] for row in rows] == ["'" + names[0], "'" + names[1], names[2]]
    assert {key: float(rows[0][key]) for key in found[0]["metrics"]} == found[0]["metrics"]
    assert rows[1]["ssim"] == "" and rows[1]["error"] == found[1]["error"]


def journal(folder="sweep"):
    """The combination and frame of each line."""
    path = Path(folder, "sweep.journal")
    lines = path.read_text().split("\n")[1:-1] if path.exists() else []
    return [(key, int(frame)) for key, frame, _ in (line.split(" ", 2) for line in lines)]


def test_combinations_take_turns_in_a_changing_order(scene):
    sweep(scene, *BUDGETS, "--frames", 8)
    keys, frames = zip(*journal())
    assert list(frames) == [frame for frame in range(8) for _ in range(3)]
    assert len(set(keys[::3])) > 1
    sweep(scene, *BUDGETS, "--fresh", "--together", 2)
    assert [frame for _, frame in journal()] == [0, 0, 1, 1, 2, 2, 3, 3, 0, 1, 2, 3]
    assert len(list(Path("sweep/images").iterdir())) == 4


@pytest.mark.parametrize("loading", ["complete", "simulated"])
def test_a_stopped_sweep_resumes(scene, loading):
    flags = (*BUDGETS, "--loading", loading, "--link-latency", 100, "--max-error", 0)
    whole = sweep(scene, *flags)
    text = Path("sweep/sweep.journal").read_text()
    Path("sweep/sweep.journal").write_text(text[:len(text) * 2 // 3])
    Path("sweep/sweep.json").unlink()
    before = journal()
    assert f"{len(before)} frames" in octofly("sweep", scene, "-o", "sweep", *flags).stderr
    resumed = read()["combinations"]
    assert repeatable(resumed) == repeatable(whole)
    assert journal()[:len(before)] == before and len(journal()) == 3 * FRAMES
    assert all(a["frames"]["ms.frame"][:2] == b["frames"]["ms.frame"][:2]
               for a, b in zip(whole, resumed))


def test_changed_data_is_measured_again(scene):
    flags = ("--vary", "source=other.las", *FULL_DETAIL)
    for count in (500, 700):
        write_hills("other.las", count)
        assert sweep(scene, *flags)[0]["metrics"]["points_drawn"] == count


def test_a_killed_combination_spares_the_rest(scene):
    command = [OCTOFLY, "sweep", scene, "-o", "sweep", *BUDGETS, "--frames", "60"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not journal() and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(signal.SIGSTOP)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.kill(int(children[0]), signal.SIGKILL)
        second = subprocess.run(command, capture_output=True, text=True)
        process.send_signal(signal.SIGCONT)
    assert second.returncode == 2 and "another sweep" in second.stderr
    assert process.returncode == 4
    assert sorted("error" in one for one in read()["combinations"]) == [False, False, True]


def test_realtime_flies_in_one_turn(scene):
    found = sweep(scene, "--vary", "loading=complete,realtime", *FULL_DETAIL)
    assert found[0]["metrics"]["ssim"] == 1 > found[1]["frames"]["ssim"][0]
    assert [frame for _, frame in journal()] in ([0, 0, 1, 2, 3, 1, 2, 3], [0, 1, 2, 3] * 2)


def shards(scene, *flags, folders=("a", "a", "b")):
    for index, folder in enumerate(folders):
        octofly("sweep", scene, "-o", folder, "--shard", f"{index}/{len(folders)}", *flags)


def test_merged_shards_are_the_whole_sweep(scene):
    flags = (*BUDGETS, "--vary", "point-size=1,3", "--cost", "points", "--target", "points<=12k")
    whole = sweep(scene, *flags)
    shards(scene, *flags)
    printed = octofly("merge", "a", "b", "-o", "a").stdout
    merged = read("a")
    validate(merged, "sweep")
    assert repeatable(merged["combinations"]) == repeatable(whole) and len(merged["machines"]) == 1
    for ours, theirs in zip(merged["combinations"], whole):
        assert (ours["pareto"], ours["best"]) == (theirs["pareto"], theirs["best"])
        assert not ours["best"] or printed.splitlines()[-1] == ours["flags"]
        for a, b in zip(ours["images"], theirs["images"], strict=True):
            assert Path("a", a["file"]).read_bytes() == Path("sweep", b["file"]).read_bytes()
    assert Path("a/report.html").exists() and Path("a/sweep.csv").exists()


def test_merge_refuses_shards_that_do_not_make_a_whole(scene):
    shards(scene, *BUDGETS, folders="ab")
    assert refusal("merge", "a", "-o", "all").endswith("missing or unfinished: 1")
    assert "overlap" in refusal("merge", "a", "b", "a", "-o", "all")
    write_hills("other.las", 500)
    for flags, words in [(("--vary", "point-budget=3k,12k,41k"), "varied values"),
                         ((*BUDGETS, "--point-size", 2), "settings"),
                         ((*BUDGETS, "--layer", "source=other.las"), "data"),
                         ((*BUDGETS, "--shard", "1/3"), "numbers of shards")]:
        shutil.rmtree("c", ignore_errors=True)
        octofly("sweep", scene, "-o", "c", "--shard", "1/2", *flags)
        assert words in refusal("merge", "a", "c", "-o", "all")
    assert not Path("all").exists()


@pytest.mark.parametrize("cost, front", [("frame-ms", [True, True]), ("points", [True, False])])
def test_times_from_unlike_machines_are_not_ranked_against_each_other(scene, cost, front):
    shards(scene, "--vary", "max-error=1,2", "--cost", cost, "--target", "ssim>0", folders="ab")
    path = Path("b/sweep-1-of-2.json")
    slow = load(path)
    slow["machines"][0]["cpu"] = "Another"
    slow["combinations"][0]["metrics"].update(frame_ms_p50=1e6, points_drawn=1e9, ssim=0.01)
    path.write_text(json.dumps(slow))
    printed = octofly("merge", "a", "b", "-o", "all").stdout
    merged = read("all")["combinations"]
    assert [one["machine"] for one in merged] == [0, 1]
    assert [one["pareto"] for one in merged] == [one["best"] for one in merged] == front
    assert ("Another" in printed) == all(front)
