"""OSGB over many files: ranges, child names, folders and metadata.xml."""

import os
import random
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

import osgb_files as f
from harness import SAMPLES, info, load, octofly, refusal
from osgb_views import BLUE, GREEN, RED, SIDE, color_at, from_above

BALL = (0, 0, 0, 2)
SPLIT = [(0, 50), (50, 1e30)]  # From above, the finer side is below a height of 3.6.
ALWAYS = [(0, 1e30)]


def parent_of(child, color=RED, **fields):
    return f.paged(f.PIXELS, SPLIT, [f.plate(color)], [child], BALL, **fields)


def colors(data, heights=(5, 2), *flags, **options):
    return [color_at(image) for image in from_above(data, heights, *flags, **options)[0]]


def pixel_size(radius, depth):
    return 2 * radius / depth * ((SIDE / 2) ** 2 + 2 * SIDE ** 2 / 8) ** 0.5


def weighing(triangles):
    return f.geode(f.geometry(f.array("Vec3", f.square(half=0.1)),
                              [f.elements(f.TRIANGLES, [0, 1, 2] * triangles, 1)]))


def random_lod(chance, weights, depth, scale):
    """A node, and a function from the eye's height to the triangles that OSG would draw."""
    if not depth or chance.random() < 0.2:
        weight = next(weights)
        return weighing(weight), lambda height: weight
    mode, count = chance.choice([f.DISTANCE, f.PIXELS]), chance.randint(1, 4)
    limits = [0, 2.1, 4.1, 8.1, 16.1, 1e30] if mode == f.DISTANCE else [0, 10, 20, 40, 80, 1e30]
    ranges = [sorted(chance.sample(limits, 2)) for _ in range(count)]
    children, rules = zip(*(random_lod(chance, weights, depth - 1, scale) for _ in ranges))

    def rule(height):
        value = height / scale if mode == f.DISTANCE else pixel_size(2 * scale, height)
        return sum(inner(height) for (low, high), inner in zip(ranges, rules)
                   if low <= value < high)

    inline = chance.randint(0, count)
    if inline == count:
        return f.lod(mode, ranges, *children, sphere=BALL), rule
    files = [f.write(f"{next(weights)}.osgb", child).name for child in children[inline:]]
    return f.paged(mode, ranges, children[:inline], files, BALL), rule


@pytest.mark.parametrize("scale", [1, 3])
def test_any_ranges_choose_every_child_that_holds_the_measure(scale):
    chance, weights = random.Random(scale), iter(range(1, 9999))
    nodes, rules = zip(*(random_lod(chance, weights, 3, scale) for _ in range(8)))
    f.write("root.osgb", f.moved((0, 0, 0), *nodes, scale=scale))
    heights = [scale * height for height in (1, 2.2, 3, 4.3, 6, 8.5, 12, 17, 40, 3)]
    drawn = [frame["triangles"] for frame in from_above("root.osgb", heights)[1]]
    assert drawn == [sum(rule(height) for rule in rules) for height in heights]
    assert len(set(drawn)) > 5


@pytest.mark.parametrize("holder", ["lod", "group", "geometry"])
def test_an_initial_bound_counts_toward_the_pixel_size(holder):
    """Each makes a radius of 2 around a far smaller square."""
    corner = 2 / 3 ** 0.5
    bounds = {holder: (-corner,) * 3 + (corner,) * 3 if holder == "geometry" else BALL}
    coarse = f.geode(f.geometry(f.array("Vec3", f.square(half=0.5)), [f.run(f.QUADS, 0, 4)],
                                f.array("Vec3", [RED], f.OVERALL), bound=bounds.get("geometry")),
                     bound=bounds.get("group"))
    f.write("a.osgb", f.lod(f.PIXELS, SPLIT, coarse, f.plate(GREEN, half=0.5),
                            bound=bounds.get("lod")))
    assert colors("a.osgb", (3.7, 3.5)) == [RED, GREEN]


def test_thresholds_are_exact_and_follow_lod_scale():
    f.write("a.osgb", f.lod(f.PIXELS, SPLIT, f.plate(RED), f.plate(GREEN)))
    edge = pixel_size(2 ** 0.5, 1) / 50  # With no sphere stated, that of the plates counts.
    assert colors("a.osgb", [edge * 1.001, edge * 0.999]) == [RED, GREEN]
    assert colors("a.osgb", [edge * 0.501, edge * 0.499], "--lod-scale", 2) == [RED, GREEN]


def test_a_range_with_no_file_keeps_the_last_child():
    f.write("a.osgb", parent_of(""))
    assert colors("a.osgb") == [RED, RED]


@pytest.mark.parametrize("fault", ["missing", "cut", "itself", "ancestor", "texture"])
@pytest.mark.parametrize("coarse", ["inline", "paged"])
def test_a_bad_child_leaves_its_parent_showing_and_is_named(fault, coarse):
    child = "root.osgb" if fault == "itself" else "child.osgb"
    f.write("coarse.osgb", f.plate(RED))
    f.write("root.osgb", parent_of(child) if coarse == "inline"
            else f.paged(f.PIXELS, SPLIT, [], ["coarse.osgb", child], BALL))
    if fault == "cut":
        Path(child).write_bytes(f.osgb(f.plate(GREEN))[:-1])
    elif fault == "ancestor":
        f.write(child, f.proxy("./ROOT.osgb", "root.osgb"))
    elif fault == "texture":
        f.write(child, f.picture(f.texture(f.as_file(b"junk"))))
    images, frames, messages = from_above("root.osgb", [5, 2], status=4)
    assert list(map(color_at, images)) == [RED, RED]
    failed = 2 if fault == "ancestor" else 1
    assert [frame["loads"]["failed"] for frame in frames] == [0, failed]
    assert ("root.osgb" if fault == "ancestor" else child) in messages
    assert info("root.osgb", "--scan", status=4)["failed"] == failed


def test_files_page_in_at_most_64_levels():
    for level in range(70):
        f.write(f"{level}.osgb", parent_of(f"{level + 1}.osgb"))
    assert "64.osgb: files page in more than 64" in octofly("info", ".", "--scan", status=4).stderr


@pytest.mark.parametrize("named, folder, stored", [
    ("sub\\child.osgb", None, "sub/child.osgb"),
    (".\\SUB\\..\\Sub\\Child.OSGB", None, "sub/child.osgb"),
    ("child.osgb", "sub\\", "sub/child.osgb"),
    ("child.osgb", "D:\\Project\\Data\\", "child.osgb"),
    ("D:\\Project\\child.osgb", None, "child.osgb"),
    ("模型/瓦片A.osgb", None, "模型/瓦片a.osgb"),
    ("模型\\瓦片.osgb".encode("gbk"), None, "模型/瓦片.osgb"),
    ("模型/瓦片.osgb", None, "模型/瓦片.osgb".encode("gbk")),
    ("楼.osgb".encode("gbk"), None, "楼.osgb"),  # These bytes are valid UTF-8 too.
    ("乗\\a.osgb".encode("gbk"), None, "乗/a.osgb"),  # Its second byte is a backslash.
])
def test_child_names_as_windows_wrote_them(named, folder, stored):
    f.write("data/root.osgb", parent_of(named, folder=folder))
    f.write(Path("data", os.fsdecode(stored)), f.plate())
    found = info("data", "--scan")
    assert (found["roots"], found["triangles"]) == (1, 4)


def test_transform_and_state_reach_into_child_files():
    blue = f.state(attributes=[f.material((*BLUE, 1))])
    f.write("a.osgb", f.moved((7, 0, 0), f.paged(f.PIXELS, ALWAYS, [], ["b.osgb"], (-7, 0, 0, 2),
                                                 state=blue)))
    f.write("b.osgb", f.geode(f.geometry(f.array("Vec3", f.square(-7)), [f.run(f.QUADS, 0, 4)])))
    assert colors("a.osgb", [2]) == [BLUE]


def write_tile(folder, names):
    """Three levels, of which the last is blue."""
    f.write(f"{folder}/{names[0]}", parent_of(names[1]))
    f.write(f"{folder}/{names[1]}", f.paged(f.PIXELS, [(0, 99), (99, 1e30)], [f.plate(GREEN)],
                                            [names[2]], BALL))
    f.write(f"{folder}/{names[2]}", f.plate(BLUE))


LEVELS = ["{0}.osgb", "{0}_L17_0.osgb", "{0}_L18_00.osgb"]


@pytest.mark.parametrize("folder, names, opened", [
    ("job/Data/{0}", LEVELS, "job"),
    ("job/Data/{0}", LEVELS, "job/Data/"),
    ("job/{0}", LEVELS, "job"),
    ("job", LEVELS, "job"),
    ("job", ["{0}_L16_0.osgb", *LEVELS[1:]], "job"),
    ("job", ["z{0}.OSGB", "y{0}.osgb", "x{0}.osgb"], "job"),
    ("job", [*LEVELS[:2], "other{0}.osgb"], "job"),
])
def test_a_folder_pages_through_all_levels(folder, names, opened):
    for tile in ("Tile_+000_+000", "Tile_+000_+001"):
        write_tile(folder.format(tile), [name.format(tile) for name in names])
    images, frames, _ = from_above(opened, [5, 2, 1])
    assert list(map(color_at, images)) == [RED, GREEN, BLUE]
    assert [frame["triangles"] for frame in frames] == [4, 4, 4]


def test_an_index_file_is_the_only_root():
    write_tile("job/Tile_1", [name.format("Tile_1") for name in LEVELS])
    f.write("job/main.osgb", f.paged(f.PIXELS, [(0, 1e16)], [], ["Tile_1\\Tile_1.osgb"], BALL))
    Path("job/Tile_1/loop").symlink_to("..")
    assert (info("job")["roots"], info("job")["max"]) == (1, [2, 2, 2])
    assert info("job", "--scan")["triangles"] == 6


def test_a_ring_of_files_and_a_broken_root():
    f.write("job/a.osgb", parent_of("b.osgb"))
    f.write("job/b.osgb", parent_of("a.osgb"))
    Path("job/c.osgb").write_bytes(b"")
    found = info("job", "--scan", status=4)
    assert (found["roots"], found["triangles"], found["failed"]) == (2, 4, 2)


def test_an_empty_tile_renders_and_osgb_is_no_cloud():
    f.write("a.osgb", f.group(), version=91)
    octofly("render", "a.osgb", "-o", "out", "--frames", 1, "--size", "32x32")
    assert "a.osgb" in refusal("export", "a.osgb", "-o", "a.las")


XML = ('<?xml version="1.0" encoding="{}"?>\r\n<ModelMetadata><!--坐标系-->\r\n<SRS>\r\n 北京 &amp; 54'
       '</SRS><SRSOrigin>501027.5, 2488718.75,-3</SRSOrigin></ModelMetadata>')


@pytest.mark.parametrize("encoding, name, opened", [
    ("utf-8", "metadata.xml", "job"), ("utf-8-sig", "Metadata.XML", "job/Data"),
    ("utf-16", "metadata.xml", "job/Data/Tile_1"),
    ("GBK", "metadata.xml", "job/Data/Tile_1/t.osgb"),
])
def test_info_reports_the_metadata(encoding, name, opened):
    f.write("job/Data/Tile_1/t.osgb", f.plate())
    assert "origin" not in info(opened)
    Path("job", name).write_bytes(XML.format(encoding).encode(encoding))
    found = info(opened)
    assert (found["origin"], found["crs"]) == ([501027.5, 2488718.75, -3], "北京 & 54")
    assert found["max"] == [1, 1, 0]


def test_a_tile_pages_from_a_server():
    write_tile("job/Data/Tile_+1", ["Tile_+1.osgb", "瓦片 #1%41.osgb", "last.osgb"])
    Path("job/metadata.xml").write_text(XML.format("utf-8"))
    with ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        found = info(f"http://127.0.0.1:{server.server_port}/job/Data/Tile_+1/Tile_+1.osgb",
                     "--scan")
        server.shutdown()
    assert (found["triangles"], found["origin"][2]) == (6, -3)


def test_broken_metadata_is_reported_but_stops_nothing():
    f.write("a.osgb", f.plate())
    Path("metadata.xml").write_text(XML.replace("-3", "low"))
    assert "metadata.xml: SRSOrigin is not three" in info("a.osgb")["metadata_error"]


@pytest.mark.skipif(not (SAMPLES / "osgb").exists(), reason="no public samples")
def test_the_public_delivery():
    expected = load(SAMPLES / "osgb/expected.json")
    files = [facts for name, facts in expected.items() if name.startswith("production/")]
    found = info(SAMPLES / "osgb/production", "--scan", status=4)
    assert found["triangles"] == sum(facts["triangles"] for facts in files)
    assert found["failed"] == sum(len(facts["paged_children"]) for facts in files) - len(files) + 1
    assert found["origin"] == [501027.524, 2488718.808, 0]
