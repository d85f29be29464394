"""Writes small OSGB files of any version. An object is a function from a Stream to bytes."""

import gzip
import io
import struct
from pathlib import Path

import numpy as np
from PIL import Image

POINTS, LINES, LOOP, LINE_STRIP, TRIANGLES, STRIP, FAN, QUADS, QUAD_STRIP, POLYGON = range(10)
OVERALL, PER_SET, PER_PRIMITIVE, PER_VERTEX = 1, 2, 3, 4
LIGHTING, CULL_FACE, BLEND, TEXTURE_2D = 0xB50, 0xB44, 0xBE2, 0xDE1
DISTANCE, PIXELS = 0, 1
CLAMP, REPEAT = 0x812F, 0x2901
NEAREST, LINEAR, TRILINEAR = (0x2600, 0x2600), (0x2601, 0x2601), (0x2703, 0x2601)
ARRAY_TYPES = {"UByte": (1, "u1"), "Vec4ub": (11, "u1"), "Vec3s": (13, "i2"), "Vec2": (15, "f4"),
               "Vec3": (16, "f4"), "Vec4": (17, "f4"), "Vec3d": (19, "f8")}
NO, YES = b"\0", b"\1"


def ints(*values):
    return struct.pack(f"<{len(values)}I", *values)


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def doubles(*values):
    return struct.pack(f"<{len(values)}d", *values)


def text(value):
    value = value.encode() if isinstance(value, str) else value
    return ints(len(value)) + value


class Stream:
    def __init__(self, version, sizes):
        self.version, self.sizes, self.ids = version, sizes, {}

    def block(self, body=b""):
        width = 0 if not self.sizes else 8 if self.version > 148 else 4
        return (len(body) + width).to_bytes(width, "little") + body if width else body

    def once(self, key, body):
        """An id, and the body unless that has been written."""
        known = key in self.ids
        number = ints(self.ids.setdefault(key, len(self.ids) + 1))
        return number if known else number + body(self)

    def all(self, items):
        return b"".join(item(self) for item in items)

    def optional(self, item):
        return YES + item(self) if item else NO

    def bound(self, numbers):
        return YES + self.block(doubles(*numbers)) if numbers else NO

    def listed(self, items):
        return YES + ints(len(items)) + self.block(self.all(items)) if items else NO

    def since(self, version, data):
        return data if self.version >= version else b""

    def before(self, version, data):
        return data if self.version < version else b""


HEAD = text("") + ints(2) + NO


def thing(name, body):
    return lambda s: text(name) + s.block(s.once(body, lambda s: HEAD + body(s)))


def node_fields(s, state=None, mask=0xFFFFFFFF, bound=None):
    return s.bound(bound) + NO * 4 + YES + ints(mask) + s.optional(state)


def group(*children, name="osg::Group", tail=lambda s: b"", **fields):
    return thing(name, lambda s: node_fields(s, **fields) + s.listed(children) + tail(s))


def geode(*drawables, **fields):
    return group(*drawables, name="osg::Geode", **fields)


def switch(values, *children):
    return group(*children, name="osg::Switch",
                 tail=lambda s: YES + ints(len(values)) + bytes(values))


def moved(offset, *children, scale=1, absolute=False):
    matrix = np.diag([*np.broadcast_to(scale, 3), 1.0])
    matrix[3, :3] = offset
    return group(*children, name="osg::MatrixTransform",
                 tail=lambda s: ints(absolute) + s.block(matrix.tobytes()))


def posed(position, attitude, scale, pivot, *children):
    return group(*children, name="osg::PositionAttitudeTransform",
                 tail=lambda s: ints(0) + doubles(*position, *attitude, *scale, *pivot))


def range_fields(s, mode, ranges, sphere):
    return (ints(bool(sphere)) + (YES + doubles(*sphere) if sphere else NO) + ints(mode) + YES
            + ints(len(ranges)) + s.block(floats(*np.ravel(ranges))))


def lod(mode, ranges, *children, sphere=None, **fields):
    return group(*children, name="osg::LOD", tail=lambda s: range_fields(s, mode, ranges, sphere),
                 **fields)


def paged(mode, ranges, children, files, sphere=None, folder=None, **fields):
    names = [""] * len(children) + list(files)
    return thing("osg::PagedLOD", lambda s: (
        node_fields(s, **fields) + range_fields(s, mode, ranges, sphere)
        + YES + (YES + text(folder) if folder else NO) + ints(0) + NO
        + YES + ints(len(names)) + s.block(b"".join(map(text, names)))
        + ints(len(names)) + s.block(floats(0, 1) * len(names)) + s.listed(children)))


def proxy(*files):
    return thing("osg::ProxyNode", lambda s: (
        node_fields(s) + YES + ints(len(files)) + s.block(b"".join(map(text, files))) + NO
        + text("") + ints(0, 0) + NO))


def array(kind, values, binding=PER_VERTEX, lookup=None):
    def inline(s, kind, values):
        number, dtype = ARRAY_TYPES[kind]
        return s.once(object(), lambda s: ints(number, len(values))
                      + s.block(np.array(values, dtype).tobytes()))

    buffer = thing("osg::VertexBufferObject",
                   lambda s: ints(0x8892, 0x88E4) + NO + s.since(201, ints(0)))
    modern = thing(f"osg::{kind}Array", lambda s: (
        (s.optional(buffer) if s.version >= 147 else b"") + ints(binding) + NO * 2
        + ints(len(values)) + np.array(values, ARRAY_TYPES[kind][1]).tobytes()))
    return lambda s: modern(s) if s.version >= 112 else s.block(
        YES + inline(s, kind, values) + (YES + inline(s, "UByte", lookup) if lookup else NO)
        + ints(binding, 0))


def primitives(name, number, mode, head, data=None):
    modern = thing(name, lambda s: s.since(147, NO) + ints(0, mode) + head + (data or b""))
    return lambda s: modern(s) if s.version >= 112 else (
        ints(number, mode) + s.since(97, ints(0)) + head + (b"" if data is None else s.block(data)))


def elements(mode, indices, size=2):
    name, number = {1: ("UByte", 52), 2: ("UShort", 53), 4: ("UInt", 54)}[size]
    return primitives(f"osg::DrawElements{name}", number, mode, ints(len(indices)),
                      np.array(indices, f"u{size}").tobytes())


def run(mode, first, count):
    return primitives("osg::DrawArrays", 50, mode, ints(first, count))


def runs(mode, first, lengths):
    return primitives("osg::DrawArrayLengths", 51, mode, ints(first, len(lengths)), ints(*lengths))


def geometry(positions, sets, colors=None, uvs=None, normals=None, state=None, bound=None):
    def body(s):
        data = node_fields(s, state) if s.version >= 154 else b""
        data += s.optional(state) if s.version < 156 else b""
        data += s.bound(bound) + NO * 2 + YES * 2 + NO + s.before(156, NO * 4)
        data += s.since(142, ints(0xFFFFFFFF)) + s.since(145, YES) + ints(len(sets)) + s.all(sets)
        data += b"".join(map(s.optional, (positions, normals, colors))) + NO * 2
        if s.version < 112:
            return data + s.listed([uvs] if uvs else []) + NO * 2
        return data + (ints(1) + uvs(s) if uvs else ints(0)) + ints(0)
    return thing("osg::Geometry", body)


def attribute(name, body):
    return thing(name, lambda s: NO * 2 + body(s))


def material(diffuse, emission=(0, 0, 0, 1), tracked=0x1603):
    colors = b"".join(YES * 2 + floats(*color) * 2 for color in (diffuse,) * 3 + (emission,))
    return attribute("osg::Material", lambda s: ints(tracked) + colors + YES * 2 + floats(0, 0))


def state(modes=None, attributes=(), texture=None):
    def pairs(s, items):
        return ints(len(items)) + s.block(s.all(items))

    def enabled(item):
        return lambda s: item(s) + ints(1)

    def body(s):
        data = s.listed([lambda s, pair=pair: ints(*pair) for pair in (modes or {}).items()])
        data += s.listed(list(map(enabled, attributes)))
        data += s.listed([lambda s: pairs(s, [lambda s: ints(TEXTURE_2D, 1)])] if texture else [])
        data += s.listed([lambda s: pairs(s, [enabled(texture)])] if texture else [])
        return data + NO + ints(0, 0, 0) + text("") + YES + NO * 2 + s.since(151, NO)
    return thing("osg::StateSet", body)


def texture(stored, name="image", wrap=CLAMP, filters=NEAREST):
    """`stored` comes from one of the next three."""
    def image(s):
        return text(name) + ints(0) + stored + HEAD

    return attribute("osg::Texture2D", lambda s: (
        (YES + ints(wrap)) * 3 + YES + ints(filters[0]) + YES + ints(filters[1]) + floats(1)
        + YES + NO * 3 + bytes(40)
        + NO * 4 + ints(0x203, 0x1909, 0) + (NO if 95 <= s.version < 154 else b"")
        + s.since(98, NO) + s.since(155, floats(0, -1, 0))
        + YES + s.since(95, text("osg::Image")) + s.once(image, image) + ints(0, 0)))


def as_file(data):
    return ints(1) + text(data)


def as_pixels(width, height, gl_format, data, packing=1):
    layout = ints(0, width, height, 1, gl_format, gl_format, 0x1401, packing, 1)
    return ints(0) + layout + text(data) + ints(0)


EXTERNAL = ints(2)


def encoded(pixels, kind):
    out = io.BytesIO()
    Image.fromarray(pixels).save(out, kind, quality=100, subsampling=0)
    return out.getvalue()


def dds(width, height, data, code=None, bits=0, masks=(0, 0, 0, 0)):
    flags = (4 if code else 0x40) | bool(masks[3])
    return (b"DDS " + ints(124, 0x1007, height, width, *[0] * 14, 32, flags) + (code or bytes(4))
            + ints(bits, *masks, 0x1000, 0, 0, 0, 0) + data)


def square(x=0, y=0, half=1):
    return [(x - half, y - half, 0), (x + half, y - half, 0), (x + half, y + half, 0),
            (x - half, y + half, 0)]


def plate(color=(1, 1, 1), x=0, y=0, half=1):
    return geode(geometry(array("Vec3", square(x, y, half)), [run(QUADS, 0, 4)],
                          colors=array("Vec4", [(*color, 1)], OVERALL)))


def picture(image, **fields):
    return geode(geometry(array("Vec3", square()), [elements(TRIANGLES, [0, 1, 2, 0, 2, 3])],
                          uvs=array("Vec2", [(0, 0), (1, 0), (1, 1), (0, 1)]),
                          state=state(texture=image, **fields)))


def osgb(root, version=161, sizes=True, schema=False, zlib=False, null=False):
    body = (text("osg::Object=Name:12\n") if schema else b"") + root(Stream(version, sizes))
    return (ints(0x6C910EA1, 0x1AFB4545, 1, version, 4 * sizes + 2 * schema)
            + (text("zlib") + gzip.compress(body) if zlib
               else text("null") + text(body) if null else text("0") + body))


def write(path, root, **form):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(osgb(root, **form))
    return path
