"""Small COPC, EPT and Potree 2 octrees, written from their specifications."""

import json
import struct
from pathlib import Path

import numpy as np

from harness import load, octofly, save
from las_files import pack_vlr, write_las

CORNER, EDGE, SCALE, PER_NODE, PAGE_LEVELS = np.array([512000., 5403000., 256.]), 128, 0.01, 40, 2
ROOT = (0, 0, 0, 0)


def split(xyz, rgb, key=ROOT):
    """Maps each (depth, x, y, z) to the points that it adds, and their colors."""
    nodes = {key: (xyz[:PER_NODE], rgb[:PER_NODE])}
    xyz, rgb = xyz[PER_NODE:], rgb[PER_NODE:]
    cells = ((xyz - CORNER) / EDGE * 2 ** (key[0] + 1)).astype(int)
    for cell in np.unique(cells, axis=0):
        inside = (cells == cell).all(axis=1)
        nodes.update(split(xyz[inside], rgb[inside], (key[0] + 1, *map(int, cell))))
    return nodes


def page_of(key):
    """The key whose page lists `key` as a node."""
    up = key[0] % PAGE_LEVELS
    return (key[0] - up, *(at >> up for at in key[1:]))


def parent(key):
    return (key[0] - 1, *(at >> 1 for at in key[1:]))


def links_in(page, nodes):
    return [key for key in nodes if key != ROOT and key == page_of(key)
            and page_of(parent(key)) == page]


def edit_json(path, **changes):
    save(path, {**load(path), **changes})


def integers(xyz):
    return np.rint((xyz - CORNER) / SCALE).astype("<i4")


def zstandard_frame(data):
    """One raw block."""
    return struct.pack("<IBI", 0xFD2FB528, 0xA0, len(data)) + (
        len(data) << 3 | 1).to_bytes(3, "little") + data


def brotli_stream(data):
    """One uncompressed meta-block, then an empty last one."""
    return ((len(data) - 1) << 4 | 1 << 20).to_bytes(3, "little") + data + b"\x03"


def write_laz(path, xyz, rgb, **options):
    write_las("plain.las", xyz, rgb, scale=SCALE, **options)
    octofly("export", "plain.las", "-o", path)
    Path("plain.las").unlink()


def write_ept(folder, nodes, data_type, claimed=None):
    def name(key):
        return "-".join(map(str, key))

    for sub in ("ept-data", "ept-hierarchy"):
        Path(folder, sub).mkdir(parents=True)
    for key, (xyz, rgb) in nodes.items():
        tile = Path(folder, "ept-data", name(key))
        data = np.hstack([integers(xyz).view("u1"), rgb.astype("<u2").view("u1")]).tobytes()
        if data_type == "laszip":
            write_laz(tile.with_suffix(".laz"), xyz, rgb)
        elif data_type == "binary":
            tile.with_suffix(".bin").write_bytes(data)
        else:
            tile.with_suffix(".zst").write_bytes(zstandard_frame(data))
    for page in {page_of(key) for key in nodes}:
        counts = {name(key): len(nodes[key][0]) for key in nodes if page_of(key) == page}
        counts.update({name(key): -1 for key in links_in(page, nodes)})
        Path(folder, "ept-hierarchy", name(page) + ".json").write_text(json.dumps(counts))
    schema = [{"name": axis, "type": "signed", "size": 4, "scale": SCALE, "offset": offset}
              for axis, offset in zip("XYZ", CORNER)]
    schema += [{"name": color, "type": "unsigned", "size": 2} for color in ("Red", "Green", "Blue")]
    cube = [*CORNER, *CORNER + EDGE]
    Path(folder, "ept.json").write_text(json.dumps({
        "bounds": cube, "boundsConforming": claimed or cube, "dataType": data_type, "span": 8,
        "hierarchyType": "json", "points": sum(len(xyz) for xyz, _ in nodes.values()),
        "schema": schema, "srs": {"authority": "EPSG", "horizontal": "32632"}}))


def morton(values):
    values = values.astype("<u8")
    return sum((values[:, axis] >> np.uint64(bit) & np.uint64(1)) << np.uint64(3 * bit + axis)
               for bit in range(16) for axis in range(3))


def write_potree(folder, nodes, encoding):
    octree, hierarchy = bytearray(), bytearray()

    def children(key):
        depth, x, y, z = key
        every = [(depth + 1, 2 * x + (i >> 2), 2 * y + (i >> 1 & 1), 2 * z + (i & 1))
                 for i in range(8)]
        return {i: child for i, child in enumerate(every) if child in nodes}

    def add_points(xyz, rgb):
        stored, start = integers(xyz), len(octree)
        if encoding == "BROTLI":
            codes = np.stack([morton(stored >> 16), morton(stored & 0xFFFF)], 1)
            octree.extend(brotli_stream(codes.tobytes() + morton(rgb).tobytes()))
        else:
            octree.extend(np.hstack([stored.view("u1"), rgb.astype("<u2").view("u1")]).tobytes())
        return start, len(octree) - start

    def add_page(top):
        keys = [top]
        for key in keys:
            keys += children(key).values() if page_of(key) == top else []
        start = len(hierarchy)
        hierarchy.extend(bytes(22 * len(keys)))
        for i, key in enumerate(keys):
            kind, span = (0, add_points(*nodes[key])) if page_of(key) == top else (2, add_page(key))
            struct.pack_into("<BBIQQ", hierarchy, start + 22 * i, kind,
                             sum(1 << i for i in children(key)), len(nodes[key][0]), *span)
        return start, 22 * len(keys)

    _, first_size = add_page(ROOT)
    Path(folder).mkdir(parents=True)
    Path(folder, "octree.bin").write_bytes(octree)
    Path(folder, "hierarchy.bin").write_bytes(hierarchy)
    Path(folder, "metadata.json").write_text(json.dumps({
        "version": "2.0", "encoding": encoding, "hierarchy": {"firstChunkSize": first_size},
        "points": sum(len(xyz) for xyz, _ in nodes.values()), "spacing": EDGE / 8,
        "offset": list(CORNER), "scale": [SCALE] * 3,
        "boundingBox": {"min": list(CORNER), "max": list(CORNER + EDGE)},
        "attributes": [{"name": "position", "type": "int32", "size": 12},
                       {"name": "rgb", "type": "uint16", "size": 6}]}))


def write_copc(path, nodes):
    """Good for reading in place only, as it has no chunk table."""
    chunks = {}
    for key, (xyz, rgb) in nodes.items():
        write_laz("chunk.laz", xyz, rgb, offset=CORNER, point_format=7)
        data = Path("chunk.laz").read_bytes()
        start, = struct.unpack_from("<I", data, 96)
        chunks[key] = data[start + 8:struct.unpack_from("<Q", data, start)[0]]
    Path("chunk.laz").unlink()
    file = bytearray(data[:375] + pack_vlr("copc", 1, bytes(160)) + data[375:start])
    struct.pack_into("<I", file, 375 + 214 + 54 + 12, 2**32 - 1)
    struct.pack_into("<II", file, 96, len(file), 2)
    file += bytes(8)
    entries = {}
    for key, chunk in chunks.items():
        entries[key] = struct.pack("<4iQii", *key, len(file), len(chunk), len(nodes[key][0]))
        file += chunk
    evlr_start = len(file)
    file += pack_vlr("copc", 1000, b"", extended=True)

    def add_page(top):
        page = b"".join(entry for key, entry in entries.items() if page_of(key) == top)
        for key in links_in(top, nodes):
            page += struct.pack("<4iQii", *key, *add_page(key), -1)
        file.extend(page)
        return len(file) - len(page), len(page)

    struct.pack_into("<5dQQ", file, 375 + 54, *CORNER + EDGE / 2, EDGE / 2, EDGE / 8,
                     *add_page(ROOT))
    struct.pack_into("<Q", file, evlr_start + 20, len(file) - evlr_start - 60)
    every = np.vstack([xyz for xyz, _ in nodes.values()])
    struct.pack_into("<6d", file, 179, *np.stack([every.max(0), every.min(0)], 1).ravel())
    struct.pack_into("<QIQ", file, 235, evlr_start, 1, len(every))
    Path(path).write_bytes(file)
