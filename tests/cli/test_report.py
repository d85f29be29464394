"""report: the data in the file and, where Chromium is installed, the page at work."""

import base64
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from browser import CHROMIUM, Browser
from frames import column, pixels, render, write_hills, write_scene
from harness import SANITIZED, load, octofly, refusal, save

HOSTILE = """=<script>alert("x")<!--<img src=x onerror='alert(1)'>"""
POSES = (((50, -40, 70), (50, 50, 10)), ((45, -10, 50), (50, 50, 10)))


@pytest.fixture
def scene():
    write_hills("hills.las", 20000)
    return write_scene("scene.json", "hills.las", *POSES, size="96x64", frames=5, grid=16,
                       max_node_points=500, max_error=0)


def report(*inputs):
    """The page's data and pictures."""
    octofly("report", *inputs, "-o", "page.html")
    blocks = re.findall(r'<script type="application/json" id="\w+">(.*?)</script>',
                        Path("page.html").read_text())
    return [json.loads(block) for block in blocks]


def lengthen(folder, count, spike):
    """Repeats a run's frames, with one slow frame that alone shows the last image."""
    run = load(Path(folder, "run.json"))
    *usual, last = run["frames"]
    frames = [last if i == spike else usual[i % len(usual)] for i in range(count)]
    run["frames"] = [{**frame, "index": i, "ms": {**frame["ms"], "frame": 1 + i * 7919 % 13}}
                     for i, frame in enumerate(frames)]
    run["frames"][spike]["ms"]["frame"] = 900
    run["summary"]["frames"] = count
    Path(folder, "run.json").write_text(json.dumps(run))


def test_a_run_has_its_numbers_and_its_very_images(scene):
    run = render(scene)
    data, pictures = report("out")
    flight, = data["scenes"][0]["flights"]
    assert flight["frames"]["points.drawn"] == column(run, "points", "drawn")
    assert flight["frames"]["ms.frame"] == column(run, "ms", "frame")
    for index in range(5):
        url = pictures[flight["pictures"][str(index)]]
        assert base64.b64decode(url.split(",")[1]) == Path(f"out/frame_{index:05}.png").read_bytes()


def test_the_inputs_decide_the_kind(scene):
    render(scene, folder="a")
    render(scene, "--point-size", 1, "--images", "none", folder="b")
    kinds = [report(*inputs)[0]["kind"] for inputs in ("ab", ["a", "b", "--series"], "aba")]
    assert kinds == ["comparison", "series", "series"]
    assert [report(*inputs)[0]["comparison"]["verdict"] for inputs in ("aa", "ab")] == [
        "pass", "fail"]


def test_refusals(scene):
    render(scene)
    octofly("sweep", scene, "-o", "sweep", "--vary", "max-error=2")
    assert "absent" in refusal("report", "out", "absent", "-o", "page.html")
    assert "alone" in refusal("report", "out", "sweep", "-o", "page.html")
    assert "will not replace" in refusal("report", "out", "-o", "out/run.json")
    text = Path("sweep/sweep.json").read_text()
    Path("sweep/sweep.json").write_text(text.replace('"images/', '"../out/', 1))
    assert "image's name" in refusal("report", "sweep", "-o", "page.html")
    Path("sweep/sweep.json").write_text(text[:-30])
    assert "sweep.json" in refusal("report", "sweep", "-o", "page.html")
    assert not Path("page.html").exists()


def test_names_stay_text_in_html_xml_and_markdown(scene):
    render(scene)
    for folder in "ab":
        shutil.copytree("out", Path(folder, HOSTILE))
        Path(folder, "bench.json").write_text(json.dumps(
            {"format": "octofly-bench", "version": 1, "scenes": [{"name": HOSTILE}]}))
    assert report("a", "b")[0]["scenes"][0]["name"] == HOSTILE
    assert not re.search("<script>alert|<img|<!--", Path("page.html").read_text())
    octofly("compare", "a", "b", "--junit", "report.xml", "--markdown", "report.md")
    assert ElementTree.parse("report.xml").find("testsuite").get("name") == HOSTILE
    assert "<" not in Path("report.md").read_text()


def test_markdown_has_no_links_and_no_empty_table(scene):
    name = "www.example.org #1"
    save("suite.json", {"scenes": [{"name": name, "scene": scene}]})
    octofly("bench", "suite.json", "-o", "a", "--warmup", 0, "--repeats", 1)
    done = octofly("compare", "a", "a", "--markdown", "-")
    assert "### www\\.example.org #&#8203;1: pass" in done.stdout
    assert "metric" not in (done.stdout + done.stderr).lower()


class Page(Browser):
    def show(self, path):
        self.check()
        self.open(path)
        assert self.requests == [Path(path).resolve().as_uri()]
        self.requests.clear()
        inked = self.js("""Object.values(Chart.instances).map(({ctx, chartArea: area}) =>
            ctx.getImageData(area.left, area.top - 3, area.width, area.height + 6).data
               .filter((red, i, all) => i % 4 == 0 && red < 60 && all[i + 3] > 99).length)""")
        assert len(inked) >= 5 and min(inked) > 20
        assert not self.js("document.querySelectorAll('main script, img[src=x]').length")

    def check(self):
        assert not self.problems and not self.requests

    def text(self, selector):
        return self.js(f"document.querySelector({selector!r}).textContent")

    def click_on(self, selector):
        box = self.js(f"""(one => (one.scrollIntoView(), one.getBoundingClientRect().toJSON()))
                          (document.querySelector({selector!r}))""")
        self.click(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2)

    def chart(self, title):
        return f"""[...document.querySelectorAll('.plot')]
            .find(one => one.parentNode.querySelector('h2').textContent == {title!r}).chart"""

    def click_chart(self, title, x, y, miss=0):
        left, top = self.js(f"""(({{canvas, scales}}) => {{
            canvas.scrollIntoView();
            const box = canvas.getBoundingClientRect();
            return [box.x + scales.x.getPixelForValue({x}), box.y + scales.y.getPixelForValue({y})];
        }})({self.chart(title)})""")
        self.click(left + miss, top)
        self.settle()

    def choose(self, name, option):
        self.js(f"""(menu => {{
            menu.value = {json.dumps(option)};
            menu.dispatchEvent(new Event('change'));
        }})(document.querySelector('select[name={name}]'))""")
        self.settle()

    def picture(self, side):
        return base64.b64decode(self.js(f"document.querySelector('img.{side}').src").split(",")[1])

    def cells(self, number):
        return self.js(f"""[...document.querySelector('table').tBodies[0].rows]
                           .map(row => row.cells[{number}].textContent)""")


def check_long_run(page):
    shutil.copytree("a", "long")
    lengthen("long", 10000, spike=7321)
    report("long")
    page.show("page.html")
    # What keeps it quick: it draws and lists a bounded share of the frames.
    assert page.js(page.chart("Time by stage") + ".data.datasets[0].data.length") < 700
    assert page.js("document.querySelectorAll('*').length") < 6000
    page.click_chart("Time by stage", 7321, 500, miss=2)
    assert page.text("b.frame") == "Frame 7321"
    assert page.picture("under") == Path("a/frame_00004.png").read_bytes()
    for _ in range(2):
        page.click_on("th:nth-child(2) button")
    assert page.cells(0)[0] == "7321"


def check_comparison(page):
    report("a", HOSTILE)
    page.show("page.html")
    assert page.text("h1") == f"a \u2192 {HOSTILE}" and "Failed" in page.text(".verdict h2")
    page.click_chart("Points drawn", 3, 1000)
    assert page.picture("over") == Path("a/frame_00003.png").read_bytes()
    assert page.picture("under") == Path(HOSTILE, "frame_00003.png").read_bytes()
    painted = np.reshape(page.js("""[...document.querySelector('.difference').getContext('2d')
                                     .getImageData(0, 0, 96, 64).data]"""), (64, 96, 4))
    gap = np.abs(pixels(3, "a").astype(int) - pixels(3, HOSTILE)).max(axis=2)
    assert ((painted[..., 0] > painted[..., 2]) == (gap > 0))[gap < 128].all() and gap.any()
    page.click_on("input[name=Wipe]")
    hidden = page.js("getComputedStyle(document.querySelector('img.over')).clipPath")
    assert 73 <= int(re.search(r"(\d+)%", hidden)[1]) <= 77


def check_failed_view(page, scene):
    for folder, width in ("narrow", 40), ("wide", 50):
        views = [{"name": "main"}, {"name": "side", "size": f"{width}x30"}]
        render(save("views.json", {**load(scene), "views": views}), folder=folder)
    report("narrow", "wide")
    page.open("page.html")
    page.requests.clear()
    assert page.text(".verdict h2") == "Failed: path"
    assert page.picture("under") == Path("wide/frame-side_00002.png").read_bytes()


def check_gaps_in_the_data(page):
    assert 5 in page.js("extremes([[1, 1, 1, undefined, 1, 0, ...Array(894).fill(1)]], 900)")
    assert page.js("""frontsOf([null, 5].map(cost => ({metrics: {triangles: cost, ssim: 1}})),
                      {cost: "triangles", quality: "ssim"})[0][0].metrics.triangles""") == 5


def check_series(page):
    report("a", HOSTILE, "a")
    page.show("page.html")
    assert page.cells(0) == ["a", HOSTILE, "a"]
    page.click_chart("Points, median", 1, 1000)
    assert page.text(".tag.right") == HOSTILE


def check_sweep(page, scene):
    shutil.copy("hills.las", HOSTILE + ".las")
    octofly("sweep", scene, "-o", "sweep", "--vary", "point-budget=2k,20k,6k", "--cost", "points",
            "--vary", f"source={HOSTILE}.las,{HOSTILE}.absent", "--target", "points<=6k", status=4)
    rows = load("sweep/sweep.json")["combinations"][::2]
    page.show("sweep/report.html")
    assert page.text("code") == rows[2]["flags"] and HOSTILE in page.text(".verdict.bad")
    assert page.cells(1) == [HOSTILE + ".las"] * 3
    page.click_on("th button")
    assert page.cells(0) == ["2000", "6000", "20000"]
    page.click_chart("Quality against cost", *map(rows[0]["metrics"].get, ("points_drawn", "ssim")))
    assert page.picture("under") == Path("sweep", rows[0]["images"][1]["file"]).read_bytes()
    assert page.picture("over") == Path("sweep", rows[0]["images"][1]["reference"]).read_bytes()
    page.choose("Cost", "Bytes loaded")
    plotted = page.js(page.chart("Quality against cost")
                      + ".data.datasets.flatMap(set => set.data.map(point => point.x))")
    assert set(plotted) == {row["metrics"]["bytes_loaded"] for row in rows}


@pytest.mark.skipif(not CHROMIUM or SANITIZED, reason="needs Chromium, and once is enough")
def test_every_kind_of_page_in_a_browser(scene, tmp_path):
    render(scene, folder="a")
    render(scene, "--point-budget", "4k", folder=HOSTILE)
    page = Page(tmp_path / "profile")
    try:
        check_long_run(page)
        check_comparison(page)
        check_series(page)
        check_failed_view(page, scene)
        check_sweep(page, scene)
        check_gaps_in_the_data(page)
        page.check()
    finally:
        page.close()
