"""Rules of the formats and protocols that files rarely put to the test."""

import gzip
import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import octree_files
import tiles_files as tiles
from harness import info, refusal
from las_files import write_las
from text_files import saved


@pytest.mark.parametrize("legacy, modern", [(10, 4), (10, 99), (4, 10)])
def test_the_legacy_count_of_las_wins_unless_the_file_bears_out_the_other(legacy, modern):
    write_las("a.las", np.arange(30), version=(1, 4))
    data = bytearray(Path("a.las").read_bytes())
    struct.pack_into("<Q", data, 247, modern)
    struct.pack_into("<I", data, 107, legacy)
    assert info(saved("a.las", data), "--scan")["points"] == 10


def test_an_ept_hierarchy_may_be_zipped():
    xyz = octree_files.CORNER + np.random.default_rng(1).random((300, 3)) * 20
    octree_files.write_ept("a", octree_files.split(xyz, np.ones((300, 3))), "binary")
    for page in list(Path("a/ept-hierarchy").iterdir()):
        page.rename(f"{page}.gz").write_bytes(gzip.compress(Path(f"{page}.gz").read_bytes()))
    saved("a/ept.json", Path("a/ept.json").read_text().replace('"json"', '"gzip"'))
    assert info("a", "--scan")["points"] == 300


def test_pcd_fields_go_by_their_old_name_too():
    saved("a.pcd", "COLUMNS x y z\nPOINTS 1\nDATA ascii\n1 2 3\n")
    assert info("a.pcd", "--scan")["max"] == [1, 2, 3]


def test_the_gamma_of_a_texture_is_ignored():
    chunks, image = PngImagePlugin.PngInfo(), io.BytesIO()
    chunks.add(b"gAMA", struct.pack(">I", 100000))
    Image.new("RGB", (4, 4), (0, 136, 40)).save(image, "PNG", pnginfo=chunks)
    model = Path(saved("a.glb", tiles.textured_square(image.getvalue()).glb()))
    assert tiles.Shot(model.absolute()).at(0, 0) == (0, 136, 40)


def test_a_gzip_header_may_have_every_field_but_no_reserved_flag():
    plain = gzip.compress(tiles.square())
    head = plain[:3] + b"\x1e" + plain[4:10] + b"\4\0AB\0\0" + b"n\xe4me\0" + b"comment\0"
    saved("a.glb", head + struct.pack("<H", zlib.crc32(head) & 0xffff) + plain[10:])
    assert info("a.glb", "--scan")["triangles"] == 2
    assert "a.glb" in refusal("info", saved("a.glb", plain[:3] + b"\x20" + plain[4:]), "--scan")


def test_a_gzip_file_may_have_several_members():
    data = tiles.square()
    saved("a.glb", b"".join(gzip.compress(data[at:at + 100]) for at in range(0, len(data), 100)))
    assert info("a.glb", "--scan")["triangles"] == 2
