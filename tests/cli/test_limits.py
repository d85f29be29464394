"""A small file that claims more than docs/limits.md allows is refused, quickly and cheaply."""

import json
import resource
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

import npc_files
import octree_files
import osgb_files as osg
import tiles_files as tiles
from harness import ROOT, SANITIZED, cap_memory, info, octofly, patch
from las_files import write_las
from lidar_support import skip_without_laszip
from text_files import saved

MIB = 1 << 20
XYZ = octree_files.CORNER + np.random.default_rng(1).random((30, 3))
ONE_NODE = {octree_files.ROOT: (XYZ, np.ones((30, 3), int))}
CASES = {}


def case(message, *variants):
    """The function returns a file to scan, or a whole command."""
    def add(make):
        for variant in variants or [None]:
            name = f"{make.__name__}-{variant}" if variants else make.__name__
            CASES[name] = make, [variant] * bool(variants), message
    return add


def gzip_bomb(head, unit, mebibytes):
    """A deflate block that follows a full flush can be repeated. The checksum is not reached."""
    packer = zlib.compressobj(9, wbits=31)
    first, block = (packer.compress(data) + packer.flush(zlib.Z_FULL_FLUSH)
                    for data in (head, unit * (MIB // len(unit))))
    return first + block * mebibytes + b"\3\0" + struct.pack("<II", 0, mebibytes * MIB)


def image_claiming(kind, side):
    data = bytearray(tiles.quarters(kind))
    if kind == "PNG":
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    elif kind == "JPEG":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    else:
        struct.pack_into("<I", data, 21, side - 1 | side - 1 << 14)
    return bytes(data)


@case("cut short")
def las_points():
    write_las("a.las", XYZ)
    return patch("a.las", 107, "<I", 4_000_000_000)


@case("would unpack")
def laz_chunk():
    skip_without_laszip()
    octree_files.write_laz("a.laz", XYZ, None)
    patch("a.laz", 227 + 54 + 12, "<I", 50_000_000)
    return patch("a.laz", 107, "<I", 50_000_000)


@case("would unpack")
def copc_node():
    skip_without_laszip()
    octree_files.write_copc("a.copc.laz", ONE_NODE)
    return patch("a.copc.laz", -4, "<i", 29_000_000)


@case("would unpack", "binary", "zstandard")
def ept_node(kind):
    octree_files.write_ept("a", ONE_NODE, kind)
    blocks = 8000 * ((128 << 10 << 3 | 2).to_bytes(3, "little") + b"\0")
    saved("a/ept-data/0-0-0-0.zst", struct.pack("<IBB", 0xFD2FB528, 0, 0x50) + blocks + b"\1\0\0")
    saved("a/ept-hierarchy/0-0-0-0.json", json.dumps({"0-0-0-0": (8000 << 17) // 18}))
    return "a"


@case("would unpack", "DEFAULT", "BROTLI")
def potree_node(encoding):
    octree_files.write_potree("a", ONE_NODE, encoding)
    patch("a/hierarchy.bin", 2, "<I", 59_000_000)
    return "a"


@case("damaged")
def npc_inner_node():
    write_las("a.las", np.tile(XYZ[0], (7000, 1)))
    octofly("build", "a.las", "-o", "a.npc", "--max-node-points", 3000)
    saved("a.npc", Path("a.npc").read_bytes() + bytes(200_000))
    npc_files.edit("a.npc", {"points": 1 << 26, "file_size": Path("a.npc").stat().st_size},
                   {"points": 1 << 26})
    return "a.npc"


@case("cut short|does not match", "ascii", "binary", "binary_compressed")
def pcd_points(encoding):
    return saved("a.pcd", b"FIELDS x y z\nPOINTS 300000000\nDATA %b\n" % encoding.encode() + (
        b"1 2 3\n" if encoding == "ascii" else struct.pack("<II9x", 9, 3_600_000_000)))


@case("at most 4096")
def pcd_values():
    return saved("a.pcd", "FIELDS x y z h\nCOUNT 1 1 1 4000000000\nPOINTS 1\nDATA binary\n")


@case("cut short", "ascii 4000000000 0", "binary_big_endian 4000000000 0", "ascii 1 4000000000",
      "binary_little_endian 1 4000000000")
def ply_counts(claim):
    header = ("ply\nformat {} 1.0\nelement vertex {}\nproperty char x\nproperty char y\n"
              "property char z\nelement face {}\nproperty list int int vertex_indices\nend_header")
    return saved("a.ply", header.format(*claim.split()) + "\n1 2 3\n3 0 0 0\n")


@case("4096")
def text_columns():
    return saved("a.xyz", ("1 " * 5000 + "\n") * 3)


@case("would unpack")
def osgb_zlib():
    return saved("a.osgb", osg.osgb(lambda s: b"")[:-5] + osg.text("zlib")
                 + gzip_bomb(b"", b"\0", 1000))


@case("would take")
def osgb_shared_nodes():
    node = osg.plate()
    for _ in range(60):
        node = osg.group(node, node)
    return osg.write("a.osgb", node)


@case("would take")
def osgb_instanced_points():
    node = osg.geode(osg.geometry(osg.array("Vec3", np.ones((4000, 3))),
                                  [osg.run(osg.POINTS, 0, 4000)]))
    for _ in range(16):
        node = osg.group(node, node)
    return osg.write("a.osgb", node)


@case("nest deeper")
def osgb_nesting():
    return osg.write("a.osgb", lambda s: b"".join(
        osg.text("osg::Group") + osg.ints(i + 1) + osg.HEAD + osg.node_fields(s) + osg.YES
        + osg.ints(1) for i in range(5000)), sizes=False)


@case("cut short|too few")
def osgb_dds():
    return osg.write("a.osgb", osg.picture(osg.texture(osg.as_file(
        osg.dds(16384, 16384, bytes(8), b"DXT1")))))


@case("would unpack")
def tile_gzip():
    return saved("a.b3dm", gzip_bomb(b"b3dm", b"\0", 1000))


@case("would take")
def tileset_gzip():
    text = b'{"root": [' + b"0," * (20 * MIB) + b"0]}"
    return saved("tileset.json", zlib.compress(text, 1, wbits=31))


@case("would take", "PNG", "JPEG", "WEBP")
def texture_size(kind):
    return saved("a.glb", tiles.textured_square(image_claiming(kind, 16383)).glb())


@case("past the limit", "PNG", "JPEG")
def texture_side(kind):
    return saved("a.glb", tiles.textured_square(image_claiming(kind, 65000)).glb())


@case("would take")
def gltf_repeated_image():
    model = tiles.textured_square(osg.encoded(np.zeros((1024, 1024, 3), "u1"), "JPEG"))
    for _ in range(300):
        texture = model.add("textures", source=model.add("images", bufferView=0))
        model.json["meshes"][0]["primitives"].append({
            "attributes": {}, "material": model.material(baseColorTexture={"index": texture})})
    return saved("a.glb", model.glb())


@case("would take")
def gltf_accessor_without_data():
    model = tiles.Gltf()
    zeros = model.add("accessors", componentType=5126, count=1 << 27, type="VEC3")
    return saved("a.glb", model.show({"attributes": {"POSITION": zeros}}).glb())


@case("would take")
def gltf_instanced_points():
    model = tiles.Gltf()
    places = model.accessor(np.ones((11000, 3), "u1"))
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
    model.show({"attributes": {"POSITION": places}, "mode": 0}, extensions=copies)
    return saved("a.glb", model.glb())


@case("would take")
def gltf_repeated_primitive():
    model = tiles.Gltf()
    zeros = model.add("accessors", componentType=5126, count=300_000, type="VEC3")
    model.show({"attributes": {"POSITION": zeros}}).json["meshes"][0]["primitives"] *= 1000
    return saved("a.glb", model.glb())


@case("would take")
def gltf_shared_nodes():
    model = tiles.textured_square()
    for below in range(60):
        model.json["scenes"][0]["nodes"] = [model.add("nodes", children=[below] * 2)]
    return saved("a.glb", model.glb())


@case("would take", "points", "sequential", "edgebreaker")
def draco_counts(kind):
    many = b"\x80\x80\x80\x30"
    head = {"points": b"\2\3\0\0\0\0" + struct.pack("<I", 100_000_000),
            "sequential": b"\2\2\1\0\0\0\0" + many + b"\1",
            "edgebreaker": b"\2\2\1\1\0\0\0" + many * 2 + b"\0" + many + b"\0"}[kind]
    model = tiles.Gltf()
    view = model.view(b"DRACO" + head + tiles.draco([tiles.SQUARE])[15:])
    return saved("a.glb", model.show({"attributes": {}, "extensions": {
        "KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 7}}}}).glb())


@case("meshopt")
def meshopt_count():
    model = tiles.textured_square()
    for view in model.json["bufferViews"]:
        view["extensions"] = {"EXT_meshopt_compression": {
            **view, "byteStride": 12, "count": 1 << 27, "mode": "ATTRIBUTES"}}
    return saved("a.glb", model.glb())


@case("run past", "pnts", "i3dm")
def feature_count(kind):
    places = np.eye(3, dtype="f4")
    return saved(f"a.{kind}", tiles.pnts(1 << 27, POSITION=places) if kind == "pnts"
                 else tiles.i3dm(tiles.square(), 1 << 22, POSITION=places))


@case("nest deeper")
def composites():
    data = tiles.square()
    for _ in range(2000):
        data = tiles.cmpt(data)
    return saved("a.cmpt", data)


def implicit(subtree_levels, uri, children):
    saved(uri.format(level=0, x=0, y=0), tiles.subtree(1, [], children))
    return saved("t.json", tiles.tileset(tiles.tile(None, 1e30, implicitTiling={
        "subdivisionScheme": "QUADTREE", "subtreeLevels": subtree_levels, "availableLevels": 50,
        "subtrees": {"uri": uri}})))


@case("subtree")
def implicit_all_available():
    return implicit(20, "{level}_{x}_{y}", 0)


@case("subtree")
def implicit_one_subtree_for_all():
    return implicit(2, "s", 1)


def repeating(kind, fan, levels):
    """Each file names the next `fan` times, in a way that differs by kind."""
    if kind == "subtree":
        saved("s", tiles.subtree(1, [], 1))
        return implicit(1, "s?{level}{x}{y}", 1)
    if kind == "osgb":
        osg.write(f"{levels}.osgb", osg.plate())
        for level in range(levels):
            osg.write(f"{level}.osgb", osg.group(*(
                osg.paged(osg.PIXELS, [(0, 1e30)], [], [f"{level + 1}.osgb"], (0, 0, 0, 2))
                for _ in range(fan))))
        return "0.osgb"
    saved("a.glb", tiles.square())
    saved(f"{levels}.json", tiles.tileset(tiles.tile("a.glb")))
    for i in range(fan * (kind == "links")):
        Path(f"in{i}").symlink_to(".")
    for level in range(levels):
        names = [f"in{i}/{level + 1}.json" if kind == "links" else f"{level + 1}.json?{i}"
                 for i in range(fan)]
        saved(f"{level}.json", tiles.tileset(
            tiles.tile("a.glb", 9, children=map(tiles.tile, names), refine="ADD")))
    return "0.json"


@case("repeats would take", *(f"{command} {shape}" for command in ("scan", "render") for shape in (
    "json 4 40", "json 1000 5", "links 4 12", "subtree 4 50", "osgb 2 40", "osgb 300 5")))
def files_named_many_times(variant):
    command, kind, fan, levels = variant.split()
    root = repeating(kind, int(fan), int(levels))
    return root if command == "scan" else ["render", root, "-o", "out", "--max-error=0",
                                           "--frames=1", "--size=32x32"]


@pytest.mark.parametrize("kind, fan, levels",
                         [("json", 8000, 1), ("json", 100, 2), ("osgb", 12, 3)])
def test_reuse_within_the_limit_counts_every_use(kind, fan, levels):
    plates = fan ** levels + (kind == "json") * sum(fan ** level for level in range(levels))
    assert info(repeating(kind, fan, levels), "--scan")["triangles"] == 2 * plates


@case("nests deeper", "s.json", "tileset.json", "a.gltf", "ept.json", "run.json", "path.json5")
def deep_json(name):
    saved(name, '{"root":' + "[" * 500_000)
    saved("flight.json", json.dumps({"layers": [{"generate": "grid"}], "camera": {"file": name}}))
    return {"run.json": ["compare", name, name], "path.json5": "flight.json"}.get(name, name)


@case("1000000|1,000,000|65535|100000000", "frames=1e12", "size=99999x99999")
def setting(pair):
    return ["render", ROOT / "scenes/grid.json", "-o", "out", f"--{pair}"]


@case("frames")
def path_duration():
    saved("a.path", "0 1 2 3 0 0 0 1\n1e12 4 5 6 0 0 0 1\n")
    saved("s.json", json.dumps({"layers": [{"generate": "grid"}], "camera": {"file": "a.path"}}))
    return ["render", "s.json", "-o", "out"]


@case("count|vertices", '"spheres", "count": 1e12', '"grid", "rows": 60000, "columns": 60000')
def generated(layer):
    return saved("s.json", '{"layers": [{"generate": %s}]}' % layer)


@case("10000|10,000")
def combinations():
    values = ",".join(map(str, range(1, 61)))
    keys = ["max-error", "point-size", "fps", "frames", "point-budget"]
    return ["sweep", ROOT / "scenes/grid.json", "-o", "out",
            *(f"--vary={key}={values}" for key in keys)]


def capped(*args, **options):
    def cap():
        cap_memory()
        resource.setrlimit(resource.RLIMIT_CPU, (1, 2))  # Unlike the clock, the same under load.
    return octofly(*args, status=(2, 4), preexec_fn=None if SANITIZED else cap, **options)


@pytest.mark.parametrize("name", CASES)
def test_refused_within_a_second_and_a_gigabyte(name):
    make, arguments, message = CASES[name]
    made = make(*arguments)
    assert all(path.stat().st_size < 1.1 * MIB for path in Path().rglob("*"))
    command = made if isinstance(made, list) else ["info", made, "--scan"]
    complaint = capped(*command).stderr
    assert any(words in complaint for words in message.split("|")), complaint
    assert "out of memory" not in complaint


@pytest.mark.skipif(SANITIZED, reason="needs a memory cap")
def test_running_out_of_memory_within_the_limits_is_a_plain_error():
    saved("s.json", '{"layers": [{"generate": "spheres", "count": 90000000}]}')
    assert capped("info", "s.json", "--tree").stderr.startswith("octofly: out of memory")
