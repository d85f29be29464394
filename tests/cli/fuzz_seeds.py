"""Small good inputs for each fuzzer in tests/fuzz. They are made in the current folder."""

import gzip
import json
import re
from pathlib import Path

import numpy as np

import las_files
import npc_files
import octree_files
import osgb_files as osg
import text_files
import tiles_files as tiles
from harness import ROOT, octofly

RNG = np.random.default_rng(1)
XYZ = octree_files.CORNER + RNG.random((130, 3)) * 30
RGB = RNG.integers(256, size=(130, 3))


def bundle(files):
    """As tests/fuzz/sandbox.h describes."""
    return b"".join(b"\n==> %b <==\n%b" % (name.encode(), data) for name, data in files.items())


def one(name, data):
    return {name: data.encode() if isinstance(data, str) else data}


def from_disk(first, folder=None):
    if not folder:
        return one(first, Path(first).read_bytes())
    paths = [Path(folder, first), *sorted(Path(folder).rglob("*.*"))]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def las():
    extra = {"depth": np.arange(9, dtype="f4"), "tag": np.arange(9, dtype="u2")}
    for options in [{}, {"point_format": 3, "vlrs": [las_files.geotiff_vlr({3072: 32632})]},
                    {"point_format": 5, "extra": extra},
                    {"point_format": 8, "extra": extra, "evlrs": [las_files.wkt_vlr(
                        'PROJCS["a",GEOGCS["b"],UNIT["foot",0.3048],AUTHORITY["EPSG","2263"]]')]}]:
        las_files.write_las("a.las", XYZ[:9], **options)
        octofly("export", "a.las", "-o", "a.laz")
        yield from map(from_disk, ["a.las", "a.laz"])


def npc():
    las_files.write_las("a.las", XYZ[:40], RGB[:40])
    text_files.saved("a.csv", "x,y,z,t\n512001,5403001,257.5,4\n")
    for inputs in [["a.las"], ["a.las", "a.csv"]]:
        octofly("build", *inputs, "-o", "a.npc", "--max-node-points", 12, "--grid", 2)
        data, sums, real = Path("a.npc").read_bytes(), [], npc_files.checksum
        npc_files.checksum = lambda part: sums.append(real(part)) or sums[-1]
        file = npc_files.Npc("a.npc")
        list(map(file.rows, file.nodes))
        npc_files.checksum = real
        for size in (8, 4):
            for value in sums:
                data = data.replace(value.to_bytes(8, "little")[:size], bytes(size))
        yield one("a.npc", data)


def table():
    return np.array([(1, 2, 3, 4, 5, 6, 7), (8, 9.5, 10, 11, 12, 13, 14)],
                    [("x", "f4"), ("y", "f8"), ("z", "i2"), ("red", "u1"), ("green", "u1"),
                     ("blue", "u1"), ("intensity", "u4")])


def pcd():
    packed = np.ones(3, [("x", "f4"), ("y", "f4"), ("z", "f4"), ("rgb", "f4"), ("h", "u2", 3)])
    for encoding in ["ascii", "binary", "binary_compressed"]:
        yield from (one("a.pcd", text_files.pcd_bytes(points, encoding))
                    for points in (table(), packed))


def ply():
    for encoding in ["ascii", "binary_little_endian", "binary_big_endian"]:
        yield one("a.ply", text_files.ply_bytes(table(), encoding))
        yield one("a.ply", text_files.ply_bytes(table(), encoding, "before", lists=True))


def ply_mesh():
    for encoding in ["ascii", "binary_little_endian", "binary_big_endian"]:
        for faces in ["before", "after"]:
            yield one("a.ply", text_files.ply_bytes(np.tile(table(), 2), encoding, faces))


def text():
    yield one("a.xyz", "# note\n1 2 3 255 0 0\n4.5 5e1 -6 0 9 0\n")
    yield one("a.pts", "2\r\n1 2 3 -100 1 2 3\r\n4 5 6 7 1 2 3\r\n1\r\n1 2 3 4 5 6 7\r\n")
    yield one("a.csv", '\ufeffTitle\n"X (m)";Y;Z;Name;Class\n1,5;2;3;"a;""b";2\n\n4;5;6;;7\n')
    yield one("a.csv", "sep=,\nlon,lat,height,intensity\n8.5,47.1,400,NaN\n")
    yield one("a.txt", "//X\tY\tZ\tR\tG\tB\n1\t2\t3\t4\t5\t6\n".encode("utf-16"))


def nodes():
    return octree_files.split(XYZ, RGB)


def copc():
    octree_files.write_copc("a.copc.laz", nodes())
    yield from_disk("a.copc.laz")


def ept():
    for kind in ["binary", "zstandard", "laszip"]:
        octree_files.write_ept(kind, nodes(), kind)
        yield from_disk("ept.json", kind)


def potree():
    for encoding in ["DEFAULT", "BROTLI"]:
        octree_files.write_potree(encoding, nodes(), encoding)
        yield from_disk("metadata.json", encoding)


def osgb():
    pixels = np.zeros((4, 4, 3), "u1")
    images = [osg.as_file(osg.encoded(pixels, "PNG")), osg.as_pixels(4, 4, 0x1907, bytes(48)),
              osg.as_file(osg.dds(4, 4, bytes(8), b"DXT1")), osg.as_pixels(4, 4, 0x83F3, bytes(16)),
              osg.as_file(osg.dds(2, 2, bytes(12), None, 24, (255, 255 << 8, 255 << 16, 0)))]
    shapes = osg.geode(osg.geometry(
        osg.array("Vec3d", osg.square()), [osg.runs(osg.STRIP, 0, [4]), osg.run(osg.LOOP, 0, 3),
                                           osg.run(osg.POINTS, 0, 2)],
        normals=osg.array("Vec3", osg.square()),
        state=osg.state({osg.BLEND: 1}, [osg.material((1, 0, 0, 0.5))])))
    ranges = [(0, 50), (50, 1e9)]
    for version, image in zip([80, 100, 131, 148, 161], images):
        form = {"version": version, "sizes": version != 100}
        top = osg.paged(osg.PIXELS, ranges, [osg.picture(osg.texture(image))], ["b.osgb"],
                        sphere=(0, 0, 0, 2))
        below = osg.moved((1, 2, 3), osg.lod(osg.DISTANCE, ranges, shapes, osg.plate()),
                          osg.posed((1, 0, 0), (0, 0, 0, 1), (1, 1, 1), (0, 0, 0), shapes),
                          osg.switch([1], osg.proxy("c.osgb")))
        yield one("a.osgb", osg.osgb(shapes, **form, schema=True))
        yield {"a.osgb": osg.osgb(top, **form), "b.osgb": osg.osgb(below, **form),
               "c.osgb": osg.osgb(osg.plate(), zlib=True),
               "metadata.xml": b"<ModelMetadata><SRS>ENU:47,8</SRS><SRSOrigin>1,2,3</SRSOrigin>"
                               b"</ModelMetadata>"}


def tilesets():
    places, glb = np.eye(3, dtype="f4"), tiles.square()
    packed = {"POSITION_QUANTIZED": np.eye(3, dtype="u2"), "QUANTIZED_VOLUME_OFFSET": [1, 0, 0],
              "QUANTIZED_VOLUME_SCALE": [9, 9, 9]}
    points = tiles.pnts(3, POSITION=places, RGB=np.eye(3, dtype="u1"), RTC_CENTER=[1, 2, 3])
    squeezed = tiles.draco([places])
    for data in [points, tiles.pnts(3, **packed, RGB565=np.ones(3, "u2")),
                 tiles.with_tables(b"pnts", {
                     "POINTS_LENGTH": 3, "POSITION": np.frombuffer(squeezed, "u1"),
                     "extensions": {"3DTILES_draco_point_compression": {
                         "properties": {"POSITION": 7}, "byteOffset": 0,
                         "byteLength": len(squeezed)}}}),
                 tiles.i3dm(glb, 3, **packed, NORMAL_UP=places, NORMAL_RIGHT=places,
                            SCALE=np.ones(3, "f4"), EAST_NORTH_UP=True),
                 tiles.cmpt(tiles.b3dm(glb, RTC_CENTER=[1, 2, 3]), tiles.cmpt(points))]:
        yield {"t.json": tiles.tileset(tiles.tile("a.bin")), "a.bin": data}
    children = [tiles.tile("u.json", 1, {"sphere": [0, 0, 0, 5]}, viewerRequestVolume=tiles.box()),
                tiles.tile(None, 0, {"region": [0, 0, 0.1, 0.1, 0, 9]}, refine="ADD",
                           contents=[{"uri": "a.pnts", "boundingVolume": tiles.box()}] * 2)]
    yield {"t.json": tiles.tileset(tiles.tile(None, 9, children=children, refine="REPLACE",
                                              transform=np.eye(4).ravel().tolist())),
           "u.json": tiles.tileset(tiles.tile("./a.pnts")), "a.pnts": gzip.compress(points)}
    schema = {"classes": {"tile": {"properties": {"e": {
        "semantic": "TILE_GEOMETRIC_ERROR", "type": "SCALAR", "componentType": "FLOAT64",
        "noData": 2, "scale": 3}}}}}
    described = tiles.tile(metadata={"class": "tile", "properties": {"e": 1}})
    yield one("t.json", tiles.tileset(described, schema=schema))
    for scheme, count in [("QUADTREE", 4), ("OCTREE", 8)]:
        root = tiles.tile("{level}_{x}.pnts", 8, implicitTiling={
            "subdivisionScheme": scheme, "subtreeLevels": 2, "availableLevels": 3,
            "subtrees": {"uri": "s{level}_{x}{y}"}})
        yield {"t.json": tiles.tileset(root, schema=schema), "0_0.pnts": points,
               "s0_00": tiles.subtree([1, 1] + [0] * (count - 1), [[1] + [0] * count],
                                      [1] + [0] * (count**2 - 1), {"e": [4, 2]}),
               "s2_00": tiles.subtree(1, [0], 0)}


def gltf():
    models = [tiles.textured_square(tiles.quarters(kind)) for kind in ["PNG", "JPEG", "WEBP"]]
    model = tiles.Gltf()
    shape = model.square(model.material(), COLOR_0=np.ones((4, 4), "u1"), NORMAL=tiles.SQUARE)
    model.json["accessors"][0]["sparse"] = {
        "count": 1, "indices": {"bufferView": model.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": 0}}
    copies = {"attributes": {"TRANSLATION": 0, "SCALE": 0}}
    models.append(model.show({**shape, "mode": 5}, rotation=[0, 0, 0, 1],
                             extensions={"EXT_mesh_gpu_instancing": copies}))
    model = tiles.Gltf()
    shape = model.square(model.material(), NORMAL=tiles.SQUARE, COLOR_0=np.ones((4, 4), "u1"),
                         JOINTS_0=np.eye(4, dtype="u1"), WEIGHTS_0=np.eye(4, dtype="f4"))
    model.add("skins", joints=[0, 0], inverseBindMatrices=model.accessor(np.ones((2, 4, 4), "f4")))
    models.append(model.show({**shape, "targets": [shape["attributes"]]}, skin=0, weights=[1]))
    model = tiles.Gltf()
    squeezed = {"bufferView": model.view(tiles.draco([tiles.SQUARE], tiles.SQUARE_INDICES)),
                "attributes": {"POSITION": 7}}
    models.append(model.show({"attributes": {"POSITION": model.describe(tiles.SQUARE)},
                              "extensions": {"KHR_draco_mesh_compression": squeezed}}))
    model = tiles.Gltf()
    shape = {"attributes": {"POSITION": model.describe(tiles.SQUARE, bufferView=0)}, "mode": 0}
    model.view(tiles.meshopt(tiles.SQUARE))
    (view,) = model.json["bufferViews"]
    view.update(byteLength=48, extensions={"EXT_meshopt_compression": {
        **view, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES", "filter": "NONE"}})
    for model in [*models, model.show(shape)]:
        yield one("a.glb", model.glb())
        # As text, so that a mutation may change its length.
        whole = {"buffers": [{"byteLength": len(model.body), "uri": "a.bin"}], **model.json}
        yield {"a.gltf": json.dumps(whole).encode(), "a.bin": model.body}


def scene():
    yield from (one("s.json", path.read_bytes()) for path in sorted(ROOT.glob("scenes/*.json")))
    keys = [{"eye": [0, -9, 5], "target": [0, 0, 0], "hold": 1},
            {"eye": [9, 0, 5], "heading": 10, "pitch": -20, "roll": 5, "fov": 40}]
    layers = [{"source": ["a.las", "../b.las"], "color": "height", "crs": "EPSG:2056", "lift": 2},
              {"ion": 1, "token": "t"}]
    for camera in [{"keys": keys, "duration": 4, "ease": 1}, {"orbit": {"radius": 5}}]:
        yield one("s.json", json.dumps({
            "version": 1, "layers": layers, "camera": camera, "views": [{"name": "a"}],
            "settings": {"size": "64x48", "point-budget": "5M", "background": "#102030"}}))


def path():
    yield one("a.csv", "time,x,y,z,target x,target y,target z,fov\n0,1,2,3,0,0,0,50\n"
                       "1,4,5,6,0,0,0,60\n3,9,5,6,1,0,0,60\n")
    yield one("a.csv", "X;Y;Z;heading;pitch;roll;hold\r\n1,5;2;3;0;-9;0;1\r\n4;5;6;90;-20;3;0\r\n")
    yield one("a.path", "0 1 2 3 0 0 0 1\n1 4 5 6 0.7 0 0 0.7\n")
    points = [{"position": [i, 9, 5], "target": [0, 0, 0]} for i in range(3)]
    yield one("a.json5", "// Potree\n" + re.sub(r'"(\w+)":', r"\1:", json.dumps({
        "settings": {"fov": 60}, "view": points[0], "cameraAnimations": [
            {"name": "a", "duration": 5, "curveType": "centripetal", "controlPoints": points}]})))
    views = [{"field_of_view": 60, "zoom": 0.7, "lookat": [i, 0, 0], "up": [0, 0, 1],
              "front": [1, i, 0], "boundingbox_min": [0] * 3, "boundingbox_max": [9] * 3}
             for i in range(3)]
    yield one("a.json", json.dumps({"interval": 9, "is_loop": True, "trajectory": views}))


def results():
    for folder, color in [("run", "#000000"), ("run/new", "#101010")]:
        octofly("render", ROOT / "scenes/grid.json", "-o", folder, "--size", "16x16", "--frames", 2,
                "--background", color)
    yield from_disk("run.json", "run")
    octofly("bench", ROOT / "scenes/grid.json", "-o", "bench", "--size", "16x16", "--frames", 1,
            "--repeats", 2)
    yield from_disk("bench.json", "bench")


SEEDS = {"tiles": tilesets, **{make.__name__: make for make in [
    las, npc, pcd, ply, ply_mesh, text, copc, ept, potree, osgb, gltf, scene, path, results]}}


def write_seeds(target, folder):
    paths = []
    for number, files in enumerate(SEEDS[target]()):
        paths.append(Path(folder, f"seed{number}"))
        paths[-1].write_bytes(bundle(files))
    return paths
