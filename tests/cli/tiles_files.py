"""Writes glTF and 3D Tiles from the specifications, and looks at them from above."""

import ctypes
import io
import json
import struct
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from harness import load, octofly

TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
UNLIT = {"KHR_materials_unlit": {}}
# Two meters wide, level and facing up, in glTF's axes: from the north west, counterclockwise.
SQUARE = np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]], "f4")
SQUARE_UVS = np.array([[0, 0], [0, 1], [1, 1], [1, 0]], "f4")
SQUARE_INDICES = np.array([0, 1, 2, 0, 2, 3], "u2")


def padded(data, filler=b" ", unit=8):
    return data + filler * (-len(data) % unit)


def quarters(kind="PNG"):
    """An image file: red and green above, blue and white below."""
    pixels = np.array([[RED, GREEN], [BLUE, WHITE]], "u1").repeat(16, 0).repeat(16, 1)
    out = io.BytesIO()
    Image.fromarray(pixels).save(out, kind, lossless=True, quality=100, subsampling=0)
    return out.getvalue()


class Gltf:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.body = b""

    def add(self, table, **entry):
        self.json.setdefault(table, []).append(entry)
        return len(self.json[table]) - 1

    def view(self, data, **more):
        start, self.body = len(self.body), padded(self.body + data, b"\0")
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def describe(self, array, **more):
        shape = {1: "SCALAR", 2: f"VEC{array.shape[-1]}", 3: "MAT4"}[array.ndim]
        return self.add("accessors", componentType=TYPES[array.dtype.str[1:]], count=len(array),
                        type=shape, **more)

    def accessor(self, array, **more):
        return self.describe(array, bufferView=self.view(array.tobytes()), **more)

    def texture(self, image):
        return self.add("textures", source=self.add("images", bufferView=self.view(image)))

    def material(self, color=WHITE, **pbr):
        pbr.setdefault("baseColorFactor", [*(part / 255 for part in color), 1])
        return self.add("materials", pbrMetallicRoughness=pbr, extensions=UNLIT)

    def show(self, primitive, **node):
        node["mesh"] = self.add("meshes", primitives=[primitive])
        self.json["scenes"][0]["nodes"].append(self.add("nodes", **node))
        return self

    def square(self, material, **attributes):
        arrays = {"POSITION": SQUARE, "TEXCOORD_0": SQUARE_UVS, **attributes}
        return {"attributes": {name: self.accessor(array) for name, array in arrays.items()},
                "indices": self.accessor(SQUARE_INDICES), "material": material}

    def glb(self):
        whole = {"buffers": [{"byteLength": len(self.body)}], **self.json}
        text = padded(json.dumps(whole).encode())
        rest = text + struct.pack("<I4s", len(self.body), b"BIN") + self.body
        return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(rest), len(text), b"JSON") + rest


def square(color=WHITE, x=0, y=0, half=1, z=0):
    model = Gltf()
    return model.show(model.square(model.material(color)), translation=[x, z, -y],
                      scale=[half] * 3).glb()


def textured_square(image=None):
    model = Gltf()
    texture = {"index": model.texture(image or quarters())}
    return model.show(model.square(model.material(baseColorTexture=texture)))


def with_tables(magic, table, payload=b"", extra=b""):
    """Arrays in `table` go to its binary part."""
    text, binary = {}, b""
    for name, value in table.items():
        text[name] = value
        if isinstance(value, np.ndarray):
            text[name] = {"byteOffset": len(binary)}
            binary = padded(binary + value.tobytes(), b"\0")
    head = padded(json.dumps(text).encode())
    rest = struct.pack("<4I", len(head), len(binary), 0, 0) + extra + head + binary + payload
    return struct.pack("<4sII", magic, 1, 12 + len(rest)) + rest


def b3dm(glb, **table):
    return with_tables(b"b3dm", {"BATCH_LENGTH": 0, **table}, glb)


def i3dm(model, count, **table):
    embedded = isinstance(model, bytes)
    return with_tables(b"i3dm", {"INSTANCES_LENGTH": count, **table},
                       model if embedded else padded(model.encode()), struct.pack("<I", embedded))


def pnts(count, **table):
    return with_tables(b"pnts", {"POINTS_LENGTH": count, **table})


def cmpt(*parts):
    return struct.pack("<4s3I", b"cmpt", 1, 16 + sum(map(len, parts)), len(parts)) + b"".join(parts)


def draco(arrays, indices=None):
    """Draco's sequential coding with nothing compressed. An attribute's id is its place plus 7."""
    count = len(arrays[0])
    if indices is None:
        data = b"DRACO\2\3\0\0\0\0" + struct.pack("<I", count)
    else:
        data = b"DRACO\2\2\1\0\0\0" + bytes([len(indices) // 3, count, 1, *indices])
    data += bytes([1, len(arrays)])
    for place, array in enumerate(arrays):
        data += bytes([4, {"u1": 2, "u2": 4, "f4": 9}[array.dtype.str[1:]], array.shape[1], 0,
                       place + 7])
    return data + bytes(len(arrays)) + b"".join(array.tobytes() for array in arrays)


def meshopt(array):
    """Through the library's own encoder: indices if `array` is flat, else vertices."""
    library = ctypes.CDLL("libmeshoptimizer.so")
    out, size = ctypes.create_string_buffer(4096), ctypes.c_size_t
    if array.ndim == 1:
        length = library.meshopt_encodeIndexBuffer(out, size(4096), array.astype("u4").tobytes(),
                                                   size(len(array)))
    else:
        length = library.meshopt_encodeVertexBuffer(out, size(4096), array.tobytes(),
                                                    size(len(array)), size(array[0].nbytes))
    return out.raw[:length]


def subtree(tiles, contents, children, columns=None, **column):
    """Each availability is a constant or a list of bits. `columns` are the tiles' metadata."""
    parts = Gltf()

    def availability(bits):
        if isinstance(bits, int):
            return {"constant": bits}
        return {"bitstream": parts.view(np.packbits(bits, bitorder="little").tobytes())}

    text = {"tileAvailability": availability(tiles),
            "contentAvailability": [availability(bits) for bits in contents],
            "childSubtreeAvailability": availability(children)}
    if columns:
        properties = {name: {"values": parts.view(np.array(values, "f8").tobytes()), **column}
                      for name, values in columns.items()}
        text.update(tileMetadata=0, propertyTables=[{"class": "tile", "properties": properties}])
    text.update(buffers=[{"byteLength": len(parts.body)}],
                bufferViews=parts.json.get("bufferViews", []))
    head = padded(json.dumps(text).encode())
    return struct.pack("<4sIQQ", b"subt", 1, len(head), len(parts.body)) + head + parts.body


def box(x=0, y=0, half=1, z=0, depth=0.01):
    return {"box": [x, y, z, half, 0, 0, 0, half, 0, 0, 0, depth]}


def on_earth(longitude, latitude, height):
    normal = 6378137 / np.sqrt(1 - 6.69437999014e-3 * np.sin(latitude) ** 2)
    return np.stack([(normal + height) * np.cos(latitude) * np.cos(longitude),
                     (normal + height) * np.cos(latitude) * np.sin(longitude),
                     (normal * (1 - 6.69437999014e-3) + height) * np.sin(latitude)], axis=-1)


def tile(uri=None, error=0, volume=None, children=(), **more):
    entry = {"boundingVolume": volume or box(half=2), "geometricError": error, **more}
    if uri:
        entry["content"] = {"uri": uri}
    return {**entry, "children": list(children)} if children else entry


def tileset(root, **more):
    return json.dumps({"asset": {"version": "1.1"}, "geometricError": 1000, "root": root,
                       **more}).encode()


def write(folder, files):
    """Returns the path of the first."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / next(iter(files))


class Shot:
    """One frame, 64 pixels a side. From above, with y up, it spans twice the height."""

    def __init__(self, data, *flags, height=2, x=0, y=0, status=0, camera=None):
        camera = camera or {"fov": 90, "up": [0, 1, 0],
                            "keys": [{"eye": [x, y, height], "target": [x, y, 0]}]}
        layers = data if isinstance(data, list) else [{"source": str(data)}]
        self.corner, self.step = (x - height, y + height), height / 32
        with tempfile.TemporaryDirectory() as scratch:
            scene, out = Path(scratch) / "scene.json", Path(scratch) / "out"
            scene.write_text(json.dumps({"layers": layers, "camera": camera}))
            self.messages = octofly("render", scene, "-o", out, "--size", "64x64", "--frames", 1,
                                    "--background", "#000000", *flags, status=status).stderr
            self.pixels = np.array(Image.open(out / "frame_00000.png").convert("RGB"))
            self.frame = load(out / "run.json")["frames"][0]

    def at(self, x, y):
        return tuple(self.pixels[int((self.corner[1] - y) / self.step),
                                 int((x - self.corner[0]) / self.step)].tolist())

    def quarters(self, reach=0.5):
        return [self.at(x, y) for y in (reach, -reach) for x in (-reach, reach)]
