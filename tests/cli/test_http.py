"""Data from servers that are slow, flaky or dead, and the disk cache."""

import gzip
import json
import os
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from harness import info, load, octofly, refusal
from las_files import write_las
from lidar_support import scatter, skip_without_laszip
from mock_server import Reply, Server
from octree_files import CORNER, split, write_copc, write_potree
from remote_support import TILES, fly, write_scene, write_site
from tiles_files import BLUE, square, tile, tileset, write


def scan(server, *flags, status=0):
    return info(f"{server.url}/tileset.json", "--scan", *flags, status=status)


def cached_files():
    return [path for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file()]


def test_frames_through_a_slow_or_flaky_server_equal_those_from_disk(start):
    expected = fly(write_site())
    assert [frame[1]["drawn"] for frame in expected] == [1, 1, TILES - 1]

    def flaky(request):
        whole = server.answer(request)
        faults = [Reply(500), Reply(429), Reply(whole.status, whole.body, whole.headers, cut=True)]
        return faults[(len(request.path) + request.repeat) % 3] if request.repeat < 3 else None

    def zipped(request):
        if "gzip" in request.headers["Accept-Encoding"]:
            return Reply(200, gzip.compress(server.answer(request).body),
                         {"Content-Encoding": "gzip"})

    for rule in flaky, zipped, lambda request: time.sleep(0.03):
        server = start(Server("site", rule))
        assert fly(f"{server.url}/tileset.json") == expected


def test_requests_run_in_parallel_on_connections_that_are_kept(start):
    write_site()
    together = threading.Barrier(TILES - 1, timeout=15)

    def rule(request):
        if request.path.startswith("deep/") and request.path.endswith(".glb"):
            together.wait()

    server = start(Server("site", rule))
    fly(f"{server.url}/tileset.json")
    assert not together.broken
    assert len(server.asked(".glb")) == TILES
    assert len({request.port for request in server.requests}) < len(server.requests)


@pytest.mark.parametrize("status, cause, most", [(404, "HTTP 404", 1), (500, "HTTP 500", 7),
                                                 (429, "HTTP 429", 20), (None, "not answer", 5)])
def test_a_dead_tile_is_given_up_and_named_and_its_parent_stays(start, status, cause, most):
    write_site()

    def rule(request):
        if request.path == "deep/3.glb":
            return Reply(status) if status else server.hang()

    server = start(Server("site", rule))
    messages = fly(f"{server.url}/tileset.json", "--http-timeout", 1.5, status=4)
    assert len(messages.splitlines()) == 1 and "deep/3.glb" in messages and cause in messages
    assert min(most, 2) <= len(server.asked("deep/3.glb")) <= most
    assert load("out/run.json")["frames"][2]["triangles"] == 2


def test_retry_after_is_obeyed_unless_it_passes_the_timeout(start):
    write_site()
    times = []

    def rule(request):
        times.append(time.monotonic())
        return None if request.repeat else Reply(429, headers={"Retry-After": wait})

    wait = 1
    info(start(Server("site", rule)).url + "/tileset.json")
    assert times[1] - times[0] >= 1
    wait = 3600
    assert "HTTP 429" in refusal("info", start(Server("site", rule)).url + "/tileset.json")


def write_tree(kind):
    xyz = scatter(30000, 1, CORNER, (120, 120, 9)).round(2)
    rgb = np.random.default_rng(3).integers(0, 65536, xyz.shape)
    if kind == "npc":
        write_las("cloud.las", scatter(200000, 1, CORNER, (120, 120, 9)))
        octofly("build", "cloud.las", "-o", "tree.npc", "--max-node-points", 2000, "--grid", 16)
        return "tree.npc"
    if kind == "copc":
        skip_without_laszip()
        write_copc("tree.laz", split(xyz[:3000], rgb[:3000]))
        return "tree.laz"
    write_potree("tree", split(xyz, rgb), "DEFAULT")
    return "tree/metadata.json"


@pytest.mark.parametrize("kind", ["npc", "copc", "potree"])
def test_octrees_are_read_in_ranges_or_whole_if_the_server_ignores_them(start, kind):
    name = write_tree(kind)
    camera = {"keys": [{"eye": list(CORNER + (3, 3, 14)), "target": list(CORNER + (3, 4, 0))}]}
    expected = fly(Path(name).resolve(), camera=camera)
    assert expected[0][1]["drawn"] > 1

    def cut_once(request):
        reply = server.answer(request)
        reply.cut = request.repeat == 1
        return reply

    for ranges in False, True:
        server = start(Server(".", cut_once, ranges=ranges))
        assert fly(f"{server.url}/{name}", camera=camera) == expected
    replies = [request.reply for request in server.requests if ".json" not in request.path]
    assert {reply.status for reply in replies if reply} == {206}
    if kind == "npc":
        assert sum(len(reply.body) for reply in replies) < Path(name).stat().st_size / 2


def test_a_file_that_changes_between_ranges_is_not_mixed(start):
    write_las("cloud.las", scatter(20000))

    def rule(request):
        server.headers = {"ETag": f'"{min(request.repeat, 1)}"'}

    server = start(Server(".", rule))
    assert "changed on the server" in refusal("info", f"{server.url}/cloud.las", "--scan")


@pytest.mark.parametrize("control, flags, second_time", [
    ("max-age=3600", [], set()),
    ("max-age=0", [], {304}),
    ("no-cache, max-age=3600", [], {304}),
    ("no-store, max-age=3600", [], {200}),
    ("s-maxage=3600, x-max-age=3600, x=\"a,max-age=3600\"", [], {304}),
    ("max-age=1e9", [], {304}),
    (["private", 'MAX-AGE="3600"', "max-age=0"], [], set()),
    ("max-age=3600,\r\n no-store", [], {200}),
    ("max-age=3600", ["--http-cache", 0], {200}),
])
def test_the_cache_obeys_cache_control_and_etags(start, control, flags, second_time):
    write_site()
    server = start(Server("site", headers={"Cache-Control": control}))
    first = scan(server, *flags)
    server.requests.clear()
    assert scan(server, *flags) == first and first["contents"] == TILES
    assert {request.reply.status for request in server.requests} == second_time
    assert bool(cached_files()) == (200 not in second_time)


def statuses(server, user=""):
    """Of the replies that one more look at site/root.glb takes."""
    server.requests.clear()
    assert info(server.url.replace("//", f"//{user}") + "/root.glb", "--scan")["triangles"] == 2
    return [request.reply.status for request in server.requests]


@pytest.mark.parametrize("headers, second_time", [
    ({"Expires": "Sat, 06 Nov 2094 08:49:37 GMT"}, []),
    ({"Expires": "Sat Nov  6 08:49:37 2094"}, []),
    ({"Expires": ["0", "Sat, 06 Nov 2094 08:49:37 GMT"]}, [304]),
    ({"Cache-Control": "max-age=0", "Expires": "Sat, 06 Nov 2094 08:49:37 GMT"}, [304]),
    ({"Cache-Control": "max-age=3600", "Age": ["3600", "0"]}, [304]),
    ({"Cache-Control": "max-age=0", "Age": "-3600"}, [304]),
    ({"Cache-Control": "max-age=3600", "Vary": "Accept, Authorization"}, [304]),
    ({"Cache-Control": "max-age=3600", "Vary": "*"}, [206]),
    ({"ETag": 'W/"1"'}, [206]),
])
def test_freshness_and_validators_follow_rfc_9111(start, headers, second_time):
    write_site()
    server = start(Server("site", headers=headers))
    assert (statuses(server), statuses(server)) == ([206], second_time)


def test_age_counts_from_the_request(start):
    write_site()
    server = start(Server("site", lambda request: time.sleep(0 if request.repeat else 1),
                          {"Cache-Control": "max-age=1"}))
    statuses(server)
    server.rule = lambda request: None
    assert statuses(server) == [304]


def test_a_304_can_forbid_storing(start):
    write_site()
    server = start(Server("site"))
    statuses(server)
    server.headers = {"Cache-Control": "no-store, max-age=3600"}
    assert statuses(server)[0] == 304 and statuses(server) == [206]


def test_one_user_does_not_get_the_cached_files_of_another(start):
    write_site()
    server = start(Server("site", headers={"Cache-Control": "max-age=3600"}))
    assert [statuses(server, user) for user in ("a:1@", "b:2@", "", "a:1@")] == [[206]] * 3 + [[]]


def test_an_etag_holds_only_where_it_came_from(start):
    moved = Reply(302)
    server = start(Server(".", lambda request: moved if request.path == "latest.las" else None,
                          {"ETag": '"same size and date"'}))
    for name, side, status in ("a.las", 1, 206), ("b.las", 2, 206), ("b.las", 2, 304):
        write_las(name, [[0, 0, 0], [side] * 3])
        moved.headers = {"Location": f"{name}?expires={len(server.requests)}"}
        assert info(f"{server.url}/latest.las", "--scan")["max"] == [side] * 3
        assert server.requests[-1].reply.status == status


@pytest.mark.parametrize("wrong", ["items 0-9/10", "bytes 0-99/10", "bytes 0-9/*", "bytes */10"])
def test_a_range_that_is_not_understood_gives_way_to_the_whole_file(start, wrong):
    write_site()
    part = Reply(206, bytes(10), {"Content-Range": wrong})
    server = start(Server("site", lambda request: part if request.headers["Range"] else None))
    assert statuses(server) == [206, 200]


def test_not_every_success_is_the_file(start):
    write_site()
    server = start(Server("site", lambda request: None if request.repeat else Reply(202, b"wait")))
    assert statuses(server) == [202, 206]
    server.rule = lambda request: Reply(204)
    assert "HTTP 204" in refusal("info", f"{server.url}/tileset.json")


def test_an_unknown_content_coding_is_passed_over(start):
    write_site()
    server = start(Server("site", headers={"Content-Encoding": "aws-chunked"}))
    assert statuses(server) == [206]
    assert scan(server)["contents"] == TILES


def test_a_proxy_that_refuses_is_named(start, monkeypatch):
    proxy = start(Server(rule=lambda request: Reply(407)))
    monkeypatch.setenv("https_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "none.invalid")
    assert "the proxy answers HTTP 407" in refusal("info", f"https{proxy.url[4:]}/a.json")
    assert len(proxy.requests) == 1


def test_the_cache_follows_a_changed_file_and_survives_damage(start):
    path = write_site()
    server = start(Server("site"))
    before = fly(f"{server.url}/tileset.json")
    for file in cached_files()[::2]:
        file.write_bytes(file.read_bytes()[:-9] + b"scribbled")
    assert fly(f"{server.url}/tileset.json") == before
    Path("site/root.glb").write_bytes(square(BLUE, half=2))
    assert fly(f"{server.url}/tileset.json") == fly(path) != before


def test_the_cache_keeps_to_its_size(start):
    write_site()
    scan(start(Server("site")), "--http-cache", "64K")
    assert 0 < sum(file.stat().st_blocks * 512 for file in cached_files()) <= 64 << 10


def test_remote_files_cannot_lead_to_local_ones(start, tmp_path):
    local = write(tmp_path, {"private.glb": square()})
    names = [local.as_uri(), str(local), "../private.glb", "..%2Fprivate.glb", "..\\private.glb"]
    write(tmp_path / "site", {
        "tileset.json": tileset(tile(None, 9, children=map(tile, [*names, "moved.glb"])))})
    moved = Reply(302, headers={"Location": local.as_uri()})
    server = start(Server("site", lambda request: moved if request.path == "moved.glb" else None))
    result = scan(server, status=4)
    assert (result["triangles"], result["failed"]) == (0, len(names) + 1)
    for name in names[:3]:
        write(tmp_path / "site", {"s.json": json.dumps({"layers": [{"source": name}]}).encode()})
        assert "HTTP 404" in refusal("info", f"{server.url}/s.json", "--http-cache", 0)


def test_a_remote_scene_finds_its_layers_beside_it(start):
    write_site()
    write_scene("site/tileset.json")
    server = start(Server())
    assert info(f"{server.url}/scene.json", "--scan")["contents"] == TILES
    assert len(server.asked(".glb")) == TILES


def test_a_loop_of_redirects_ends(start):
    server = start(Server(rule=lambda request: Reply(302, headers={"Location": "/t.json"})))
    assert "redirected more than" in refusal("info", f"{server.url}/t.json")
