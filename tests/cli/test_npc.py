"""Reading NPC files, whole and damaged, and the cache of indexes."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import OCTOFLY, ROOT, info, octofly, refusal
from las_files import read_las, wkt_vlr, write_las
from lidar_support import scatter
from npc_files import NODE, Npc, checksum, edit


def write_version_1_sources():
    """What tests/data/version1.npc was built from, with --max-node-points 40 --grid 4."""
    i = np.arange(400)
    xyz = [512000, 5403000, 300] + np.stack([i * 37 % 101, i * 53 % 89, i % 7], 1) / 4
    rgb = np.stack([i % 256, i * 3 % 256, i * 7 % 256], 1)
    return np.vstack([
        write_las("a.las", xyz[:250], rgb[:250] * 257, i[:250], vlrs=[wkt_vlr('PROJCS["x"]')]),
        write_las("b.las", xyz[250:], rgb[250:], i[250:], vlrs=[wkt_vlr('PROJCS["x"]')])])


def test_version_1_keeps_opening():
    stored, xyz = ROOT / "tests/data/version1.npc", write_version_1_sources()
    scan = info(stored, "--scan")
    assert (scan["points"], scan["failed"], scan["crs"]) == (400, 0, 'PROJCS["x"]')
    assert np.allclose([scan["min"], scan["max"], scan["mean"]],
                       [xyz.min(axis=0), xyz.max(axis=0), xyz.mean(axis=0)], rtol=1e-14)
    octofly("export", stored, "-o", "c.las")
    exported = read_las("c.las")
    assert np.array_equal(exported.xyz, xyz) and np.array_equal(exported.intensity, range(400))


@pytest.fixture
def npc():
    write_las("a.las", scatter(1500), noise_seed=0)
    octofly("build", "a.las", "-o", "a.npc", "--max-node-points", 6, "--grid", 4)
    return Npc("a.npc")


def flip(path, at):
    data = bytearray(Path(path).read_bytes())
    data[at] ^= 0x10
    Path(path).write_bytes(data)


def test_a_cut_file_is_refused(npc):
    for length in 0, 5, 506, 507, len(npc.data) // 2, len(npc.data) - 1:
        Path("b.npc").write_bytes(npc.data[:length])
        assert "b.npc: cut short" in refusal("info", "b.npc")


def test_no_changed_byte_passes_a_scan(npc):
    rng = np.random.default_rng(0)
    edges = [0, 507, int(npc.header["octree_offset"]), len(npc.data) - 900, len(npc.data)]
    for at in np.concatenate([rng.integers(*part, 10) for part in zip(edges, edges[1:])]):
        flip("a.npc", at)
        done = subprocess.run([OCTOFLY, "info", "a.npc", "--scan"], capture_output=True, text=True)
        assert done.returncode in (2, 4) and done.stderr.startswith("octofly: a.npc: "), at
        flip("a.npc", at)


def test_a_damaged_node_is_named_and_never_exported(npc):
    node, name = npc.root, "node r"
    while node.children:
        node = node.children[-1]
        name += str(node.octant)
    flip("a.npc", int(node.record["offset"]))
    assert f"a.npc: {name} " in octofly("info", "a.npc", "--scan", status=4).stderr
    assert info("a.npc", "--scan", status=4)["points"] == 1500 - node.record["points"]
    assert "damaged" in refusal("export", "a.npc", "-o", "b.las")
    assert not os.path.exists("b.las")


def test_a_later_version_asks_for_a_newer_program(npc):
    edit("a.npc", header={"version": 2})
    assert "version 2 needs a newer octofly" in refusal("info", "a.npc")


def test_wrong_values_under_right_checksums(npc):
    huge = 2**32 - 1
    headers = [{"grid": 0}, {"points": 2**63}, {"points": 1499}, {"sources": huge}, {"unit": 0},
               {"octree_offset": 2**63}, {"catalog": [0, 2**62, 0]}, {"edge": np.nan}]
    roots = [{"points": huge}, {"points": 0}, {"points": 1000}, {"children": huge}, {"octant": 9},
             {"offset": 2**63}, {"sizes": huge}, {"bounds": np.inf},
             {"page": npc.header["root_page"]}]
    for change in [{"header": h} for h in headers] + [{"root": r} for r in roots]:
        Path("a.npc").write_bytes(npc.data)
        edit("a.npc", **change)
        done = subprocess.run([OCTOFLY, "info", "a.npc", "--scan"], capture_output=True, text=True)
        assert done.returncode in (2, 4) and "damaged" in done.stderr, change


@pytest.mark.parametrize("cousins", [False, True])
def test_shared_pages_end_at_once(npc, cousins):
    """Sixty levels of two nodes, which lead to one page, or to two that lead to the same two."""
    data, start = bytearray(npc.data), int(npc.header["octree_offset"])

    def add_page(records):
        data.extend(records.tobytes())
        return [len(data) - records.nbytes - start, records.nbytes, checksum(records.tobytes())]

    leaf = next(node.record for node in npc.nodes if not node.children)
    records, inner = np.array([leaf] * 2, NODE), np.array([npc.root.record] * 2, NODE)
    for _ in range(60):
        first = add_page(records)
        pages = [first, add_page(records) if cousins else first]
        records = inner.copy()
        records["children"], records["page"] = 2, np.array(pages, "u8")
    root_page = np.array(add_page(records[1:]), "u8")
    Path("a.npc").write_bytes(data)
    edit("a.npc", header={"file_size": len(data), "root_page": root_page})
    assert "octree is damaged" in octofly("info", "a.npc", "--scan", status=4).stderr
    assert "damaged" in refusal("export", "a.npc", "-o", "b.las")


def entries():
    return sorted(Path(os.environ["XDG_CACHE_HOME"]).glob("octofly/index/*"))


def indexed(path):
    return info(path, "--tree", "--scan")


def test_an_index_is_kept_and_used_again():
    write_las("a.las", scatter(30000))
    first = indexed("a.las")
    assert (first["format"], first["points"]) == ("las", 30000) and first["nodes"] > 1
    (entry,) = entries()
    inode = entry.stat().st_ino
    with entry.open():  # Keeps the number from being given to a new file.
        assert indexed("a.las") == first and entry.stat().st_ino == inode
    assert os.listdir() == ["a.las"]


def test_a_changed_input_is_not_served_from_the_cache():
    write_las("a.las", scatter(100))
    before = os.stat("a.las")
    indexed("a.las")
    xyz = write_las("a.las", scatter(100, seed=1))
    os.utime("a.las", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert indexed("a.las")["min"] == list(xyz.min(axis=0))


@pytest.mark.parametrize("at", [20, 5000, -1000])
def test_a_damaged_entry_is_rebuilt(at):
    write_las("a.las", scatter(30000))
    expected = indexed("a.las")
    (entry,) = entries()
    whole = entry.read_bytes()
    flip(entry, at)
    assert indexed("a.las") == expected and entry.read_bytes() == whole


def test_the_cache_drops_what_was_used_longest_ago(monkeypatch):
    made = {}
    for age, name in enumerate("abc"):
        write_las(name, scatter(9000))
        indexed(name)
        (made[name],) = set(entries()) - set(made.values())
        os.utime(made[name], (age, age))
        monkeypatch.setenv("OCTOFLY_INDEX_CACHE_SIZE", str(made[name].stat().st_size * 5 // 2))
        indexed("a")
    assert set(entries()) == {made["a"], made["c"]}
    write_las("large", scatter(40000))
    assert indexed("large")["points"] == 40000 and len(entries()) == 2


def test_an_unwritable_cache_folder(monkeypatch):
    write_las("a.las", scatter(100))
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("a.las"))
    monkeypatch.setenv("TMPDIR", os.getcwd())
    assert indexed("a.las")["points"] == 100
    assert os.listdir() == ["a.las"]


def test_runs_at_once_share_the_cache():
    write_las("a.las", scatter(100000))
    runs = [subprocess.Popen([OCTOFLY, "info", "a.las", "--tree", "--scan"], stdout=subprocess.PIPE)
            for _ in range(4)]
    assert len({run.communicate()[0] for run in runs}) == 1
    assert [run.returncode for run in runs] == [0] * 4 and len(entries()) == 1
