"""Reading one OSGB file: its forms, geometry, state, images and faults."""

import io
import json
import random
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import osgb_files as f
from harness import SAMPLES, info, load, octofly, refusal
from osgb_views import BLACK, BLUE, GREEN, RED, SIDE, WHITE, color_at, from_above, shoot

PUBLIC = SAMPLES / "osgb"
needs_samples = pytest.mark.skipif(not PUBLIC.exists(), reason="no public samples")

VERSIONS = [80, 94, 95, 96, 97, 98, 111, 112, 141, 142, 145, 147, 148, 149, 151, 153, 154, 155, 156,
            161, 162, 200, 201, 202]
QUARTERS = np.kron([[RED, GREEN], [BLUE, WHITE]], np.full((8, 8, 1), 255)).astype("u1")


def quarters_of(image):
    return [color_at(image, x, y) for y in (0.25, 0.75) for x in (0.25, 0.75)]


def side_by_side(nodes):
    """One frame for each node, in one run."""
    f.write("a.osgb", f.group(*(f.moved((10 * i, 0, 0), node) for i, node in enumerate(nodes))))
    return shoot("a.osgb", [([10 * i, 0, 1], [10 * i, 0, 0]) for i in range(len(nodes))])[0]


def assortment():
    """16 triangles from (-1, -1, 0) to (12, 2, 5)."""
    shared = f.picture(f.texture(f.as_file(f.encoded(QUARTERS[::4, ::4], "PNG"))),
                       attributes=[f.material((1, 1, 1, 1))], modes={f.LIGHTING: 0})
    sets = [f.elements(f.STRIP, [0, 1, 3, 2], 1), f.elements(f.FAN, [0, 1, 2, 3], 4),
            f.run(f.POLYGON, 0, 4), f.runs(f.QUAD_STRIP, 0, [4]), f.run(f.LOOP, 0, 4)]
    return f.group(shared, f.moved((10, 0, 5), shared, scale=2),
                   f.geode(f.geometry(f.array("Vec3s", f.square()), sets)),
                   f.lod(f.DISTANCE, [(0, 9), (9, 1e30)], f.plate(), f.plate()))


def test_every_version_in_every_form():
    forms = [dict(version=version, sizes=sizes, schema=extra & 1, zlib=extra & 2, null=extra & 4)
             for version in VERSIONS for sizes in (False, True) for extra in range(6)]
    for index, form in enumerate(forms):
        f.write(f"all/{index}.osgb", assortment(), **form)
    found = info("all", "--scan")
    assert (found["format"], found["roots"]) == ("osgb", len(forms))
    assert found["triangles"] == 16 * len(forms)
    assert (found["min"], found["max"]) == ([-1, -2, 0], [12, 2, 5])


def test_the_compressor_may_write_a_zlib_stream_in_place_of_gzip():
    data = f.osgb(assortment(), zlib=True)
    start = data.index(b"zlib") + 4
    Path("a.osgb").write_bytes(data[:start] + zlib.compress(zlib.decompress(data[start:], 31)))
    assert info("a.osgb", "--scan")["triangles"] == 16


def test_every_truncation_is_an_error():
    forms = [dict(version=80, sizes=False), dict(version=161, sizes=False), dict(version=130),
             dict(schema=True, zlib=True)]
    whole = [f.osgb(f.picture(f.texture(f.as_pixels(1, 1, 0x1907, b"abc"))), **form)
             for form in forms]
    Path("cut").mkdir()
    cuts = [data[:length] for data in whole for length in range(len(data))]
    for index, data in enumerate(cuts + whole):
        Path(f"cut/{index}.osgb").write_bytes(data)
    found = info("cut", "--scan", status=4)
    assert (found["failed"], found["triangles"]) == (len(cuts), 2 * len(whole))
    assert "cut/100.osgb: cut short" in refusal("info", "cut/100.osgb")


def test_damage_never_crashes():
    chance = random.Random(1)
    scene = f.paged(f.PIXELS, [(0, 9), (9, 1e30)], [assortment()], ["x.osgb"], (0, 0, 0, 9))
    wholes = [f.osgb(scene, version=91, sizes=False), f.osgb(scene), f.osgb(scene, sizes=False)]
    Path("bad").mkdir()
    for index in range(1500):
        data = bytearray(wholes[index % 3])
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(20, len(data))] = chance.choice([0, 1, 127, 255, index % 256])
        Path(f"bad/{index}.osgb").write_bytes(data)
    assert info("bad", "--scan", status=4)["triangles"] > 0
    from_above("bad", status=4)


def nested(depth):
    node = f.plate()
    for _ in range(depth):
        node = f.group(node)
    return node


def deep_file(depth):
    fields = f.HEAD + f.node_fields(f.Stream(80, False)) + f.YES + f.ints(1)
    return f.osgb(lambda s: b"".join(f.text("osg::Group") + f.ints(level) + fields
                                     for level in range(depth)), version=80, sizes=False)


def doubled(times):
    node = f.group()
    for _ in range(times):
        node = f.group(node, node)
    return node


def holding_itself():
    node = f.group(lambda s: node(s))
    return node


def unknown(name, body=b"\7" * 9):
    return f.thing(name, lambda s: body)


def with_sets(*sets, positions=f.square()):
    return f.osgb(f.geode(f.geometry(f.array("Vec3", positions), sets)))


@pytest.mark.parametrize("cause, make", {
    "not a binary OpenSceneGraph": lambda: b"#Ascii Scene\n#Version 161\n",
    "big-endian": lambda: bytes.fromhex("6c910ea11afb4545") + bytes(40),
    "version 79 ": lambda: f.osgb(f.plate(), version=79),
    "version 203 ": lambda: f.osgb(f.plate(), version=203),
    "damaged or cut short": lambda: f.osgb(f.plate(), zlib=True)[:-5] + bytes(5),
    "nest deeper than 200": lambda: deep_file(5000),
    "contain themselves": lambda: f.osgb(holding_itself()),
    "counting each use": lambda: f.osgb(doubled(40)),
    '"osgText::Text" is not supported': lambda: f.osgb(f.geode(unknown("osgText::Text"))),
    '"my::Group" is not supported': lambda: f.osgb(f.group(f.plate(), name="my::Group")),
    "no block sizes": lambda: f.osgb(f.group(unknown("my::Marker")), sizes=False),
    "uses vertex 4": lambda: with_sets(f.elements(f.TRIANGLES, [0, 1, 4])),
    "uses vertex 4000000000": lambda: with_sets(f.run(f.TRIANGLES, 1, 4000000000)),
    "not a finite": lambda: with_sets(f.run(f.QUADS, 0, 4), positions=f.square(half=np.inf)),
    "missing.jpg": lambda: f.osgb(f.picture(f.texture(f.EXTERNAL, "missing.jpg"))),
    "bad JPEG": lambda: f.osgb(
        f.picture(f.texture(f.as_file(f.encoded(QUARTERS, "JPEG")[:-9])))),
    "9x9 pixels is cut short": lambda: f.osgb(
        f.picture(f.texture(f.as_pixels(9, 9, 0x83F0, b"a")))),
}.items(), ids=lambda value: value if isinstance(value, str) else "")
def test_a_refusal_names_the_file_and_the_cause(cause, make):
    Path("a.osgb").write_bytes(make())
    line = refusal("info", "a.osgb", "--scan")
    assert "a.osgb: " in line and cause in line


def test_unknown_classes_that_draw_nothing_are_skipped():
    f.write("a.osgb", f.group(unknown("my::Marker"), nested(50),
                              state=f.state(attributes=[unknown("osg::Fog")])))
    assert info("a.osgb", "--scan")["triangles"] == 2


def test_transforms_and_doubles():
    quarter_turn = (0, 0, 0.5 ** 0.5, 0.5 ** 0.5)
    f.write("a.osgb", f.posed((100, 0, 0), quarter_turn, (2, 1, 1), (3, 0, 0), f.plate()))
    found = info("a.osgb", "--scan")
    assert found["min"] + found["max"] == pytest.approx([99, -8, 0, 101, -4, 0])
    far = f.array("Vec3d", f.square(5000000.001, 0, 0.125))
    f.write("b.osgb", f.geode(f.geometry(far, [f.run(f.QUADS, 0, 4)])))
    assert info("b.osgb", "--scan")["max"][0] == pytest.approx(5000000.126, abs=1e-6)


def test_state_decides_what_shows():
    def bare(indices=(0, 1, 2, 3), **fields):
        return f.geode(f.geometry(f.array("Vec3", f.square()), [f.elements(f.QUADS, indices)],
                                  **fields))

    def lit(material, **fields):
        return bare(normals=f.array("Vec3", [(0, 0, 1)] * 4), state=f.state(attributes=[material]),
                    **fields)

    green = f.array("Vec4ub", [(0, 255, 0, 255)] * 4)
    culling, backwards = f.state({f.CULL_FACE: 1}), (3, 2, 1, 0)
    front = f.attribute("osg::CullFace", lambda s: f.ints(0x404))
    cases = [
        (bare(), WHITE),
        (f.group(bare(), state=f.state(attributes=[f.material((*BLUE, 1))])), BLUE),
        (bare(colors=green), GREEN),
        (bare(backwards), WHITE),
        (bare(backwards, state=culling), BLACK),
        (bare(backwards, state=f.state({f.CULL_FACE: 1}, [front])), WHITE),
        (f.group(bare(backwards, state=culling), state=f.state({f.CULL_FACE: 2})), WHITE),
        (bare(state=f.state({f.BLEND: 1}, [f.material((1, 1, 1, 0.1))])), BLACK),
        (f.switch([0, 1, 0], f.plate(RED), f.plate(GREEN), f.plate(RED)), GREEN),
        (f.group(f.plate(), mask=0), BLACK),
        (f.moved((0, 0, 0), f.plate(), absolute=True), BLACK),
        (f.moved((0, 0, 0), bare(state=culling), scale=(-1, 1, 1)), BLACK),
        (f.moved((0, 0, 0), bare(backwards, state=culling), scale=(-1, 1, 1)), WHITE),
        (lit(f.material((*BLACK, 1), emission=(*RED, 1))), RED),
        (lit(f.material((*BLUE, 1), tracked=0x1201), colors=green), GREEN),  # Diffuse.
        (lit(f.material((*BLUE, 1), tracked=0x1202), colors=green), BLUE),  # Specular.
    ]
    images = side_by_side([node for node, _ in cases])
    assert list(map(color_at, images)) == [color for _, color in cases]


@pytest.mark.parametrize("sets, colors", [
    ([f.run(f.QUADS, 0, 8), f.run(f.QUADS, 8, 8)], ([0, 1, 2, 3], f.PER_PRIMITIVE)),
    ([f.runs(f.FAN, 0, [4, 4, 4, 4])], ([0, 1, 2, 3], f.PER_PRIMITIVE)),
    ([f.run(f.FAN, first, 4) for first in range(0, 16, 4)], ([0, 1, 2, 3], f.PER_SET)),
    ([f.run(f.QUADS, 0, 16)], (sorted([0, 1, 2, 3] * 4), f.PER_VERTEX)),
])
def test_old_bindings_and_index_arrays(sets, colors):
    positions = [at for y in (0.5, -0.5) for x in (-0.5, 0.5) for at in f.square(x, y, 0.5)]
    palette = f.array("Vec3", [RED, GREEN, BLUE, WHITE], colors[1], lookup=colors[0])
    f.write("a.osgb", f.geode(f.geometry(f.array("Vec3", positions), sets, palette)), version=91)
    assert quarters_of(from_above("a.osgb")[0][0]) == [RED, GREEN, BLUE, WHITE]


def test_points_are_counted():
    Path("a.osgb").write_bytes(with_sets(f.run(f.POINTS, 1, 3)))
    found = info("a.osgb", "--scan")
    assert (found["points"], found["mean"]) == (3, pytest.approx([1 / 3, 1 / 3, 0]))


def test_every_kind_of_image_is_upright():
    upward = QUARTERS[::-1]
    opaque = np.dstack([upward, np.full((16, 16), 255, "u1")])
    odd = np.pad(upward[:, 1:-1].reshape(16, -1), ((0, 0), (0, 2)))
    short = (upward.astype("u2") >> [3, 2, 3] << [11, 5, 0]).sum(axis=2).astype("u2")
    blocks = b"".join(color.tobytes() * 2 + bytes(4) for color in short[::4, ::4].ravel())
    Path("Pictures").mkdir()
    Path("Pictures/图.PNG").write_bytes(f.encoded(QUARTERS, "PNG"))
    textures = [f.texture(stored) for stored in (
        f.as_file(f.encoded(QUARTERS, "PNG")), f.as_file(f.encoded(QUARTERS, "JPEG")),
        f.as_pixels(16, 16, 0x1907, upward.tobytes()),
        f.as_pixels(16, 16, 0x1908, opaque.tobytes()),
        f.as_pixels(16, 16, 0x80E0, upward[..., ::-1].tobytes()),
        f.as_pixels(14, 16, 0x1907, odd.tobytes(), packing=4), f.as_pixels(16, 16, 0x83F0, blocks),
        f.as_file(f.dds(16, 16, blocks, b"DXT1")),
        f.as_file(f.dds(16, 16, short.tobytes(), bits=16, masks=(0xF800, 0x7E0, 0x1F, 0))))]
    textures.append(f.texture(f.EXTERNAL, "pictures\\图.png".encode("gbk")))
    for image in side_by_side(list(map(f.picture, textures))):
        assert quarters_of(image) == [RED, GREEN, BLUE, WHITE]


def test_dxt_blocks_decode_as_in_pillow():
    files = [f.dds(SIDE, SIDE, random.Random(code).randbytes(SIDE * SIDE), code, masks=(0, 0, 0, 1))
             for code in (b"DXT1", b"DXT3", b"DXT5")]
    images = side_by_side([f.picture(f.texture(f.as_file(data)), modes={f.BLEND: 1})
                           for data in files])
    for data, image in zip(files, images):
        rgba = np.asarray(Image.open(io.BytesIO(data)))[::-1].astype(float)
        assert np.abs(image - rgba[..., :3] * rgba[..., 3:] / 255).max() < 2


def test_dxt1_is_opaque_without_the_alpha_flag():
    def over_red(alpha):
        data = f.dds(4, 4, bytes(4) + b"\xff" * 4, b"DXT1", masks=(0, 0, 0, alpha))
        return f.group(f.moved((0, 0, -0.1), f.plate(RED)),
                       f.picture(f.texture(f.as_file(data)), modes={f.BLEND: 1}))

    assert list(map(color_at, side_by_side([over_red(0), over_red(1)]))) == [BLACK, RED]


def expectations():
    path = PUBLIC / "expected.json"
    return load(path).items() if path.exists() else []


@pytest.mark.parametrize("name, expected", expectations(), ids=lambda value: str(value)[:60])
def test_public_files_read_as_in_openscenegraph(name, expected):
    for path in [PUBLIC / name, *PUBLIC.glob("variants/texture.*")]:
        Path(path.name).symlink_to(path)
    children = [child["file"].replace("\\", "/") for child in expected["paged_children"]]
    done = octofly("info", Path(name).name, "--scan", "--json", status=4 if children else 0)
    found = json.loads(done.stdout)
    for key in ("version", "vertices", "triangles"):
        assert found.get(key, 0) == expected[key]
    for key in ("min", "max"):
        assert found[key] == pytest.approx(expected.get(key), abs=1e-5)
    assert found["failed"] == len(children)
    assert all(child in done.stderr for child in children[:5])


@needs_samples
def test_every_variant_of_the_tile_draws_the_same():
    def view(path):
        pose = [-143, -215, 490], [-143, -198, 438]
        return shoot(path, [pose], "--allow-missing", fov=60)[0][0]

    original = view(PUBLIC / "tiles/Tile_+000_+000.osgb")
    assert original.any(axis=2).mean() > 0.3
    for path in sorted(PUBLIC.glob("variants/*.osgb")):
        if path.stem == "matrix_transform":  # Elsewhere, so its bounds are what is checked.
            continue
        lossy = "dxt" in path.stem or "odd" in path.stem  # The second has half the texels a side.
        assert np.abs(view(path) - original).mean() < (6 if lossy else 0.2), path.name
