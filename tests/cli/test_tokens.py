"""Cesium ion, Google's tiles and vsgCs worlds, against mocks. Every credential has the word SECRET
in it, which `fly` looks for in all that a run prints, writes and caches."""

import json
from pathlib import Path

import pytest

from harness import info, load, octofly, refusal
from mock_server import Google, Ion, Reply, Server
from remote_support import TILES, assert_no_secret, fly, write_scene, write_site


@pytest.fixture
def ion(start, monkeypatch):
    def make(**options):
        server = start(Ion("site", **options))
        monkeypatch.setenv("CESIUM_ION_SERVER", server.url)
        monkeypatch.setenv("CESIUM_ION_TOKEN", Ion.TOKEN)
        return server

    write_site()
    return make


def secrets_at(server):
    return [str(request) for request in server.requests if "SECRET" in str(request)]


def test_an_ion_asset_equals_its_files_and_each_token_goes_to_its_own_origin(ion):
    server = ion()
    assert fly({"ion": 7}) == fly("site/tileset.json")
    assert len(server.requests) == 1
    assert not any(Ion.TOKEN in str(request) for request in server.tiles.requests)


def test_attributions_read_as_a_browser_shows_them(ion):
    ion(attributions=[{"html": html} for html in [
        '<span>&copy; <a href="x">Open</a><b>Maps</b>, Inc.<br>&#x54;wo</span>',
        """<a href="x"><IMG style="a: b" alt="Ann's &amp; Co" src='data:,'/></a>"""]])
    fly({"ion": 7})
    assert load("out/run.json")["frames"][0]["credits"] == ["© OpenMaps, Inc. Two", "Ann's & Co"]


def test_an_expired_token_is_renewed_once_for_all_who_wait(ion):
    server = ion(uses=8)
    assert fly({"ion": 7}) == fly("site/tileset.json")
    assert len(server.requests) == 2
    assert any(request.reply.status == 401 for request in server.tiles.requests)


def test_a_token_that_never_works_is_not_renewed_for_each_tile(ion):
    server = ion()
    server.tiles.rule = lambda request: Reply(401) if request.path[-5].isdigit() else None
    assert "HTTP 401" in fly({"ion": 7}, status=4)
    assert 2 <= len(server.requests) <= 3


def test_the_environment_token_never_goes_to_a_server_that_only_the_scene_names(ion, start):
    ion()
    stranger = start(Ion("site"))
    layer = {"ion": 7, "server": stranger.url}
    assert "--ion-server" in fly(layer, status=2)
    Path("world.json").write_text(json.dumps(
        {"Type": "World", "tilesets": [{"ionAssetID": 7, "ionEndpointUrl": stranger.url}]}))
    assert "--ion-server" in refusal("info", "world.json")
    assert len(stranger.requests) == 2 and not secrets_at(stranger)
    fly(layer, "--ion-server", stranger.url)
    fly({**layer, "token": Ion.TOKEN})
    assert load("out/run.json")["scene"]["layers"][0]["ion"] == 7


@pytest.mark.parametrize("layer, asset, cause", [
    ({"ion": 7, "token": "SECRET.wrong"}, {}, "the token is not good"),
    ({"ion": 8}, {}, "HTTP 404"),
    ({"ion": 7.5}, {}, "number of an asset"),
    ({"source": "site", "token": "SECRET"}, {}, 'need "ion"'),
    ({"ion": 7}, {"type": "TERRAIN"}, "terrain assets are not supported"),
    ({"ion": 7}, {"type": "IMAGERY"}, "raster overlays are not supported"),
    ({"ion": 7}, {"url": "site/tileset.json"}, "no http or https URL"),
])
def test_a_bad_ion_layer_is_refused_with_its_cause(ion, layer, asset, cause):
    ion(**asset)
    done = octofly("info", write_scene(layer), status=2)
    assert cause in done.stderr
    assert_no_secret(done)


@pytest.mark.parametrize("through_ion", [False, True])
def test_google_gets_its_key_and_a_session_that_is_renewed(ion, start, through_ion):
    google = start(Google("site", uses=8))
    ion(externalType="3DTILES", options={"url": google.root}, url=None)
    expected = fly("site/tileset.json")
    assert fly({"ion": 7} if through_ion else google.root) == expected
    assert len(google.asked(Google.ROOT)) == 2
    assert not any(request.headers["Authorization"] for request in google.requests)
    google.requests.clear()
    assert info("scene.json", "--scan")["contents"] == TILES
    assert [request.reply.status for request in google.asked(".glb")] == [200] * TILES  # None kept.


def test_tokens_stay_behind_when_a_redirect_or_a_reference_leaves_their_origin(ion, start):
    expected = fly("site/tileset.json")
    server, elsewhere = ion(), start(Server("site"))
    path = Path("site/deep/more.json")
    path.write_text(path.read_text().replace('"1.glb"', f'"{elsewhere.url}/deep/1.glb"'))

    def redirect(request):
        query = "&".join(f"{key}={value}" for key, value in request.query.items())
        if request.path == "deep/2.glb":
            return Reply(302, headers={"Location": f"{elsewhere.url}/{request.path}?{query}"})
        if request.path == "deep/3.glb" and "again" not in request.query:
            return Reply(307, headers={"Location": f"3.glb?again=1&{query}"})

    server.tiles.rule = lambda request: redirect(request) or server.check_bearer(request)
    keyed = start(Server("site", lambda request: redirect(request) or (
        None if request.query.get("key") == "SECRET" else Reply(403))))
    locked = start(Server("site", lambda request: redirect(request) or (
        None if request.headers["Authorization"] == "Basic bWU6U0VDUkVU" else Reply(401))))
    for layer in ({"ion": 7}, f"{keyed.url}/tileset.json?key=SECRET",
                  f"{locked.url}/tileset.json".replace("//", "//me:SECRET@")):
        assert fly(layer) == expected
    assert {request.path for request in elsewhere.requests} == {"deep/1.glb", "deep/2.glb"}
    assert not secrets_at(elsewhere)
    assert not any(request.headers["Authorization"] for request in elsewhere.requests)


def test_no_command_prints_or_stores_the_token_of_a_url(start):
    write_site()
    Path("site/deep/5.glb").unlink()
    server = start(Server("site"))
    good, missing = (f"{server.url}/{name}?token=SECRET.a.b" for name in ("tileset.json", "no.npc"))
    small = ["--size", "32x32", "--frames", 2]
    Path("suite.json").write_text(json.dumps({"scenes": [good], "settings": {"max-error": 999}}))
    write_scene(good, {"file": missing})
    for status, *command in [(0, "bench", "suite.json", "-o", "out/g", *small),
                             (2, "render", "scene.json", "-o", "out/h"),
                             (4, "info", good, "--scan", "--tree", "--json"),
                             (4, "render", good, "-o", "out/a", "--max-error", 0, *small),
                             (0, "bench", good, "-o", "out/b", "--max-error", 999, *small),
                             (2, "bench", missing, "-o", "out/c"),
                             (2, "render", missing, "-o", "out/d"),
                             (2, "build", missing, "-o", "out/e.npc"),
                             (2, "export", good, "-o", "out/f.las"),
                             (2, "info", good, good)]:
        assert_no_secret(octofly(*command, status=status))
    assert len(secrets_at(server)) == len(server.requests)


def test_a_vsgcs_world_opens_as_a_scene(ion, start):
    server = ion()
    tilesets = [{"Type": "Tileset", "tilesetUrl": start(Server("site")).url + "/tileset.json"},
                {"Type": "Tileset", "ionAssetID": 7, "ionAccessToken": Ion.TOKEN,
                 "ionEndpointUrl": server.url},
                {"tilesetUrl": "site/tileset.json"}]
    world = Path("world.json")
    world.write_text(json.dumps({"Type": "World", "tilesets": tilesets}))
    assert info(world, "--scan")["contents"] == 3 * TILES
    assert_no_secret(octofly("render", world, "-o", "out", "--size", "32x32", "--frames", 1))
    tilesets[1]["overlays"] = [{"Type": "IonRasterOverlay", "assetId": 2}]
    world.write_text(json.dumps({"Type": "World", "tilesets": tilesets}))
    assert "tileset 2: raster overlays are not supported" in refusal("info", world)
