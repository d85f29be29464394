"""compare and accept, on real runs and on records altered by hand."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from gate_support import ONCE, SCENE, altered, compare, render
from harness import load, octofly, refusal, save


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        render(save(folder / "scene.json", SCENE), folder / "base")
        save(folder / "suite.json", {"scenes": [{"name": n, "scene": "scene.json"} for n in "ab"]})
        octofly("bench", folder / "suite.json", "-o", folder / "bench", *ONCE)
    return folder


@pytest.fixture
def base(home, private_folders, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    return home / "base"


def against(base, *settings, flags=(), status=1):
    render(base.parent / "scene.json", "new", *settings)
    return compare(base, "new", *flags, status=status)["run"]


def adding(metric, amounts):
    def change(run):
        *groups, key = metric.split(".")
        for index, amount in amounts.items():
            holder = run["frames"][index]
            for group in groups:
                holder = holder[group]
            holder[key] += amount
    return change


def test_a_rerun_passes_with_other_threads_and_kernels(base):
    found = against(base, "--threads", 3, "--isa", "base", status=0)
    assert found["verdict"] == "pass" and not found["changed_images"]
    assert "threads was 1 and is 3" in found["notes"]


@pytest.mark.parametrize("metric", ["nodes.visited", "nodes.drawn", "points.drawn", "triangles",
                                    "draw_calls", "loads.bytes", "loads.failed"])
def test_one_more_of_any_count_fails_and_names_the_worst_frames(base, metric):
    found = compare(base, altered(base, "new", adding(metric, {1: 1, 3: 2})), status=1)["run"]
    assert found["failed"] == {metric}
    assert [frame["index"] for frame in found["checks"][metric]["worst_frames"]] == [3, 1]


def test_less_work_in_one_frame_does_not_pay_for_more_in_another(base):
    compare(base, altered(base, "new", adding("points.drawn", {0: -500, 2: 1})), status=1)


def test_a_load_may_move_to_a_later_frame(base):
    compare(base, altered(base, "new", adding("loads.bytes", {0: -500, 2: 500})), status=0)


def test_less_work_for_the_same_picture_is_an_improvement(base):
    new = altered(base, "new", adding("points.drawn", {0: -500}))
    assert compare(base, new, status=0)["run"]["verdict"] == "improved"


def test_less_work_for_a_coarser_picture_fails(base):
    assert {"image", "points.drawn"} <= against(base, "--point-budget", 20000)["failed"]


def test_tolerances_are_shares_or_amounts(base):
    new = altered(base, "new", adding("points.drawn", {0: 100}))
    share = 100 * 100 / load(base / "run.json")["frames"][0]["points"]["drawn"]
    for tolerance, status in [("points.drawn=100", 0), ("points.drawn=99", 1), ("triangles=9%", 1),
                              (f"counts={share * 1.01}%", 0), (f"Counts = {share * 0.99} %", 1)]:
        compare(base, new, "--tolerance", tolerance, status=status)
    assert "points.drawn" in refusal("compare", base, new, "--tolerance", "point.drawn=1")


def test_no_tolerance_for_counts_covers_a_failed_load(base):
    compare(base, altered(base, "new", adding("loads.failed", {0: 1})), "--tolerance", "counts=9",
            status=1)


def test_times_gate_only_when_asked_and_the_stage_is_named(base):
    def slow(run):
        run["summary"]["ms"]["encode"]["total"] += 5000
        run["summary"]["wall_s"] += 5
    new = altered(base, "new", slow)
    assert compare(base, new, status=0)["run"]["checks"]["wall_s"]["status"] == "shown"
    found = compare(base, new, "--tolerance", "wall_s=10%", status=1)["run"]
    assert found["failed"] == {"wall_s"} and "grew most is encode" in found["notes"]


def test_limits_hold_whatever_the_baseline_did(base):
    most = load(base / "run.json")["summary"]["points"]["drawn"]["max"]
    compare(base, base, f"--limit=points.drawn.max={most}", "--limit=peak_rss_bytes=9G", status=0)
    compare(base, base, f"--limit=points.drawn.max={most - 1}", status=1)
    compare(base, base, "--limit=peak_rss_bytes=1M", status=1)
    assert "ms.frame.p95" in refusal("compare", base, base, "--limit=ms.frames.p95=1")


def test_a_budget_overrun_fails_even_against_itself(base):
    new = altered(base, "new", lambda run: run["frames"][2]["points"].update(budget=10))
    found = compare(new, new, status=1)["run"]
    assert found["failed"] == {"points.budget"} and "budget is overrun" in found["notes"]


def test_a_small_cache_is_named(base):
    found = against(base, "--cache", 1)
    assert "loads.bytes" in found["failed"] and "image" not in found["failed"]
    assert "thrashes" in found["notes"]


def test_simulated_latency_gates(base):
    for name, latency in [("old", 20), ("new", 21)]:
        render(base.parent / "scene.json", name, "--loading=simulated", "--link-latency", latency)
    assert "loads.latency_ms.max" in compare("old", "new", status=1)["run"]["failed"]


def test_missing_points_fail_and_the_difference_image_shows_where(base):
    hole = against(base, "--classes", "1-5,9,11,17", flags=["-o", "diff"])
    assert "image" in hole["failed"]
    for image in hole["changed_images"]:
        name = f"frame_{image['index']:05}.png"
        old, new = (np.asarray(Image.open(Path(at, name)), int) for at in (base, "new"))
        shown = np.asarray(Image.open(Path("diff", image["difference"])), int)
        assert np.array_equal(shown[..., 0] != shown[..., 2], abs(old - new).max(axis=2) > 2)
    compare(base, base, "-o", "diff", status=0)
    assert not list(Path("diff").iterdir())


def test_rounding_passes_unless_exact_images_are_asked_for(base):
    found = against(base, "--background", "#1d2431", status=0)
    assert found["checks"]["image"]["status"] == "tolerated"
    compare(base, "new", "--tolerance", "image=0", status=1)


def test_the_two_rasters_differ_only_by_rounding(base):
    assert against(base, "--raster", "gl", status=0)["verdict"] == "pass"


def test_a_changed_hash_with_no_image_fails(base):
    against(base, "--images", "none", status=0)
    found = against(base, "--images", "none", "--background", "#1d2431")
    assert "no image to look at" in found["checks"]["image"]["message"]


def test_an_image_that_is_not_the_recorded_one_is_an_error(base):
    render(base.parent / "scene.json", "new", "--background", "ffffff")
    shutil.copy(base / "frame_00000.png", "new")
    assert "not the image" in refusal("compare", base, "new")


def test_another_machine_is_noted_and_passes(base):
    def move(run):
        run["environment"]["gl"]["version"] = "Mesa 99"
        run["environment"]["topology"]["cpu"] = "Abacus"
    notes = compare(base, altered(base, "new", move), status=0)["run"]["notes"]
    assert "Mesa 99" in notes and "Abacus" in notes


@pytest.mark.parametrize("settings", [["--frames", 3], ["--size", "96x56"],
                                      ["--loading", "realtime"]])
def test_unlike_runs_never_pass(base, settings):
    assert against(base, *settings, flags=["--tolerance", "counts=1000%"])["failed"] == {"path"}


@pytest.mark.parametrize("change", [{"eye": [512060, 5402990, 371]}, {"ortho_height": 90}])
def test_another_path_never_passes(base, change):
    new = altered(base, "new", lambda run: run["frames"][2]["camera"].update(change))
    assert "from frame 2" in compare(base, new, status=1)["run"]["checks"]["path"]["message"]


def test_a_scene_missing_from_new_fails_and_an_added_one_is_noted(home):
    fewer = altered(home / "bench", "new", lambda bench: bench["scenes"].pop(), "bench.json")
    assert compare(home / "bench", fewer, status=1)["b"]["failed"] == {"scene"}
    assert "does not have" in compare(fewer, home / "bench", status=0)["b"]["notes"]
    assert "a run and the other a bench" in refusal("compare", home / "base", fewer)


@pytest.mark.parametrize("file", ["bench.json", "a/run.json"])
def test_cut_foreign_and_newer_files_are_errors(home, file):
    whole = (home / "bench" / file).read_text().rstrip()
    good = load(home / "bench" / file)
    broken = Path(shutil.copytree(home / "bench", "new"), file)

    def refused(words):
        for sides in [(home / "bench", "new"), ("new", home / "bench")]:
            line = refusal("compare", *sides)
            assert str(broken) in line and words in line

    for length in [0, 1, len(whole) // 3, len(whole) - 1]:
        broken.write_text(whole[:length])
        refused("")
    for content, words in [({"results": []}, "not a result"), ([], "not a result"),
                           ({**good, "version": 2}, "newer"),
                           ({**good, "frames": [], "scenes": []}, "it has no")]:
        save(broken, content)
        refused(words)
    assert "new" in refusal("accept", "new", "-o", "kept") and not Path("kept").exists()


@pytest.mark.parametrize("damage", [
    lambda run: run["frames"].pop(), lambda run: run["frames"][1].pop("points"),
    lambda run: run["frames"][1].update(triangles="0"), lambda run: run.pop("summary"),
    lambda run: run["frames"][1]["image"].update(file="../frame_00001.png")])
def test_a_record_with_a_part_missing_is_an_error(base, damage):
    assert "run.json" in refusal("compare", base, altered(base, "new", damage))


def test_a_report_never_replaces_a_result(base):
    shutil.copytree(base, "new")
    assert "being compared" in refusal("compare", base, "new", "--json", "new/run.json")


def test_every_format_carries_the_verdict_and_keeps_names_as_text(base):
    name = '<b>"&\'|*x*[l](u)`@all]]>'
    save("suite.json", {"scenes": [{"name": name, "scene": str(base.parent / "scene.json")}]})
    octofly("bench", "suite.json", "-o", "old", *ONCE)
    octofly("bench", "suite.json", "-o", "new", "--cache", 1, *ONCE)
    total = load(f"new/{name}/run.json")["summary"]["loads"]["bytes"]["total"]
    table = octofly("compare", "old", "new", "--junit=j.xml", "--markdown=m.md", "--bencher=b.json",
                    "--github-benchmark=g.json", status=1).stdout
    assert "loads.bytes" in table and "worst frames" in table and "FAIL: 1 of 1" in table

    suite = ElementTree.parse("j.xml").find("testsuite")
    failed = [case.get("name") for case in suite.iter("testcase") if len(case)]
    assert suite.get("name") == name and "loads.bytes" in failed
    assert int(suite.get("failures")) == len(failed)

    lines = Path("m.md").read_text().splitlines()
    assert lines[2] == ('### &#60;b&#62;"&#38;\'&#124;\\*x\\*\\[l\\](u)\\`@&#8203;all\\]\\]&#62;: '
                        "fail")
    assert {line.count("|") for line in lines if line.startswith("|")} == {7}

    assert {"name": f"{name}/loads.bytes", "unit": "bytes", "value": total} in load("g.json")
    assert load("b.json")[name]["loads.bytes"] == {"value": total}


def test_accept_replaces_a_baseline_and_leaves_other_files(home, base):
    octofly("accept", home / "bench", "-o", "kept")
    Path("kept/README").write_text("mine")
    octofly("bench", home / "scene.json", "-o", "new", "--frames", 2, *ONCE)
    compare("kept", "new", status=1)
    octofly("accept", "new", "-o", "kept")
    compare("kept", "new", status=0)
    assert {path.name for path in Path("kept").iterdir()} == {"README", "bench.json", "scene"}
    assert "cannot replace" in refusal("accept", base, "-o", "kept")
    assert "folder of the new results" in refusal("accept", "kept", "-o", "kept")


def test_accept_refuses_a_run_with_failed_loads_or_lost_images(base):
    failed = altered(base, "a", lambda run: run["summary"]["loads"]["failed"].update(total=1))
    assert "failed to load" in refusal("accept", failed, "-o", "kept")
    Path(shutil.copytree(base, "b"), "frame_00002.png").unlink()
    assert "no image" in refusal("accept", "b", "-o", "kept")
