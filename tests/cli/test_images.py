"""Decoding PNG and JPEG, seen through a texture that fills the frame pixel for pixel."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import osgb_files as f
from harness import refusal
from osgb_views import SIDE, from_above

NOISE = np.random.default_rng(1).integers(0, 256, (SIDE, SIDE, 3), "u1")
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
         (0, 1, 1, 2)]


def textured(data):
    return f.write("a.osgb", f.picture(f.texture(f.as_file(data))))


def shown(data):
    return from_above(textured(data))[0][0]


def png_16_bits(samples, passes):
    def chunk(kind, data):
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    color_type = {1: 0, 2: 4, 3: 2}[samples.shape[2]]
    rows = [b"\0" + row.astype(">u2").tobytes()
            for x, y, across, down in passes for row in samples[y::down, x::across]]
    header = struct.pack(">IIBBBBB", SIDE, SIDE, 16, color_type, 0, 0, len(passes) > 1)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header)
            + chunk(b"IDAT", zlib.compress(b"".join(rows))) + chunk(b"IEND", b""))


@pytest.mark.parametrize("passes", [[(0, 0, 1, 1)], ADAM7], ids=["plain", "interlaced"])
@pytest.mark.parametrize("channels", [1, 2, 3])
def test_png_of_16_bits(channels, passes):
    image = shown(png_16_bits(NOISE[..., :channels].astype(int) * 257, passes))
    assert (image == (NOISE if channels == 3 else NOISE[..., :1])).all()


def jpeg(mode="RGB", **options):
    out = io.BytesIO()
    Image.fromarray(NOISE).convert(mode).save(out, "JPEG", **options)
    return out.getvalue()


def with_stray_bytes(data):
    return data.replace(b"\xff\xdb", b"ab\xff\xdb", 1)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0}, {"mode": "L"}])
def test_jpeg_decodes_as_in_pillow_despite_stray_bytes(options):
    expected = np.asarray(Image.open(io.BytesIO(jpeg(**options))).convert("RGB"))
    assert (shown(with_stray_bytes(jpeg(**options))) == expected).all()


@pytest.mark.parametrize("cause, data", {
    "Premature end": jpeg()[:-500],
    "premature end of data segment": jpeg()[:-500] + b"\xff\xd9",
    "Huffman table": jpeg().replace(b"\xff\xda\0\x0c\x03\x01\0", b"\xff\xda\0\x0c\x03\x01\x33"),
    "CMYK": jpeg("CMYK"),
}.items(), ids=lambda value: value if isinstance(value, str) else "")
def test_stray_bytes_do_not_hide_a_later_fault_of_a_jpeg(cause, data):
    assert cause in refusal("info", textured(with_stray_bytes(data)), "--scan")
