"""Rules of glTF and 3D Tiles that files rarely put to the test."""

import json
import struct

import numpy as np
import pytest

from harness import info, octofly, refusal, save
from tiles_files import (BLACK, BLUE, GREEN, RED, SQUARE, SQUARE_INDICES, WHITE, Gltf, Shot, box,
                         draco, on_earth, square, subtree, textured_square, tile, tileset, write)


@pytest.fixture
def saved(tmp_path):
    return lambda model: write(tmp_path, {"m.glb": model.glb()})


def check_bounds(path, corners):
    """`corners` are in glTF's axes."""
    upright = np.asarray(corners, "f8")[:, [0, 2, 1]] * [1, -1, 1]
    found = info(path)
    assert np.allclose([found["min"], found["max"]], [upright.min(0), upright.max(0)],
                       rtol=0, atol=1e-3)


@pytest.mark.parametrize("of_mesh, of_node, weights", [
    (None, None, [0, 0]), ([0.5, -2], None, [0.5, -2]), ([1, 1], [0, 0.25], [0, 0.25]),
    ([1, 1], [0, 0], [0, 0])])
def test_morph_targets_take_the_weights_of_the_node_or_else_the_mesh(saved, of_mesh, of_node,
                                                                     weights):
    model = Gltf()
    moves = np.random.default_rng(1).normal(size=(2, 4, 3)).astype("f4")
    targets = [{"POSITION": model.accessor(move)} for move in moves]
    model.show({**model.square(model.material()), "targets": targets}, scale=[2, 3, 4],
               **({"weights": of_node} if of_node else {}))
    model.json["meshes"][0].update({"weights": of_mesh} if of_mesh else {})
    check_bounds(saved(model), (SQUARE + np.tensordot(weights, moves, 1)) * [2, 3, 4])


def test_nodes_morph_one_mesh_differently_and_its_colors_are_clamped(saved):
    model = Gltf()
    primitive = model.square(model.material(), COLOR_0=np.tile(np.float32([1, 0, 0, 1]), (4, 1)))
    primitive["targets"] = [{"COLOR_0": model.accessor(np.tile(np.float32([-3, 3, 0]), (4, 1)))}]
    model.show(primitive, translation=[-1, 0, 0])
    model.json["scenes"][0]["nodes"].append(
        model.add("nodes", mesh=0, weights=[1], translation=[1, 0, 0]))
    assert Shot(saved(model)).quarters() == [RED, GREEN] * 2


@pytest.mark.parametrize("seed, far", [(0, 0), (1, 0), (2, 6e6)])
def test_a_skin_blends_its_joints_and_ignores_its_node(saved, seed, far):
    rng = np.random.default_rng(seed)
    hip, knee, ignored, *binds = (
        np.vstack([rng.normal(size=(3, 4)), [0, 0, 0, 1]]).astype("f4") for _ in range(5))
    hip = hip + np.outer([far, far, 0, 0], [0, 0, 0, 1])
    share = rng.integers(256, size=(4, 1))
    move = rng.normal(size=(4, 3)).astype("f4")
    model = Gltf()
    primitive = model.square(
        model.material(),
        JOINTS_0=np.zeros((4, 4), "u1"), WEIGHTS_0=(share / 255 * [0, 1, 0, 0]).astype("f4"),
        JOINTS_1=np.ones((4, 4), "u2"), WEIGHTS_1=((255 - share) * [0, 0, 0, 1]).astype("u1"))
    model.json["accessors"][primitive["attributes"]["WEIGHTS_1"]]["normalized"] = True
    model.show({**primitive, "targets": [{"POSITION": model.accessor(move)}]}, skin=0, weights=[1],
               matrix=ignored.T.ravel().tolist())
    lower = model.add("nodes", matrix=knee.T.ravel().tolist())
    upper = model.add("nodes", matrix=hip.T.ravel().tolist(), children=[lower])
    model.json["scenes"][0]["nodes"].append(upper)
    model.add("skins", joints=[lower, upper],
              inverseBindMatrices=model.accessor(np.array([bind.T for bind in binds])))

    rest = np.column_stack([SQUARE + move, np.ones(4)])
    posed = (share * (rest @ (hip @ knee @ binds[0]).T)
             + (255 - share) * (rest @ (hip @ binds[1]).T)) / 255
    check_bounds(saved(model), posed[:, :3])


def tilted(skinned, mirror):
    """A lit square under a node that turns, stretches and may mirror it."""
    model = Gltf()
    arrays = {"POSITION": SQUARE, "NORMAL": np.tile(np.float32([0.6, 0.8, 0]), (4, 1)),
              "JOINTS_0": np.zeros((4, 4), "u1"), "WEIGHTS_0": np.eye(4, dtype="f4")}
    packed = {"bufferView": model.view(draco(list(arrays.values()), SQUARE_INDICES)),
              "attributes": {name: 7 + place for place, name in enumerate(arrays)}}
    model.show({"attributes": {name: model.describe(array) for name, array in arrays.items()},
                "extensions": {"KHR_draco_mesh_compression": packed}},
               **({"skin": 0} if skinned else {}))
    model.json["scenes"][0]["nodes"] = [
        model.add("nodes", children=[0], rotation=[0.28, 0, 0, 0.96], scale=[mirror, 3, 1])]
    model.add("skins", joints=[1])
    return model


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_skin_of_one_joint_is_lit_and_culled_like_a_child_of_that_joint(saved, mirror):
    plain, skinned = (Shot(saved(tilted(skin, mirror))).at(0, 0) for skin in (False, True))
    assert BLACK < plain < WHITE and np.allclose(skinned, plain, atol=1)


def test_a_hidden_node_hides_all_below_it(saved):
    model = Gltf()
    model.show(model.square(model.material()))
    shown = model.add("nodes", mesh=0, extensions={"KHR_node_visibility": {"visible": True}})
    model.json["scenes"][0]["nodes"].append(model.add(
        "nodes", mesh=0, children=[shown], extensions={"KHR_node_visibility": {"visible": False}}))
    model.json["extensionsRequired"] = ["KHR_node_visibility", "KHR_materials_specular"]
    assert info(saved(model))["triangles"] == 2


def test_an_unlit_material_does_not_glow(saved):
    model = Gltf()
    model.show(model.square(model.material(BLACK)))
    model.json["materials"][0]["emissiveFactor"] = [1, 1, 1]
    assert Shot(saved(model), "--background", "#0000ff").quarters() == [BLACK] * 4


@pytest.mark.parametrize("extension", [
    {"KHR_materials_common": {"technique": "CONSTANT",
                              "values": {"diffuse": [1, 0, 0, 1], "emission": [0, 1, 0, 1]}}},
    {"KHR_techniques_webgl": {"technique": 0, "values": {"u_light0Color": [0, 0, 1]}}}],
    ids=["constant", "default"])
def test_older_materials_take_the_color_that_their_technique_uses(saved, extension):
    model = Gltf()
    model.show(model.square(model.add("materials", extensions=extension)))
    model.json["extensions"] = {"KHR_techniques_webgl": {"techniques": [
        {"uniforms": {"u_diffuse": {"type": 35666, "value": [0, 1, 0, 1]}}}]}}
    red, green, blue = Shot(saved(model)).at(0, 0)
    assert red == blue == 0 < green


def test_a_texture_need_not_have_an_image(saved):
    model = textured_square()
    model.json["textures"] = [{}]
    assert Shot(saved(model)).quarters() == [WHITE] * 4


@pytest.mark.parametrize("asset, readable", [
    ({"version": "2.7"}, True), ({"version": "2.1", "minVersion": "2.0"}, True),
    ({"version": "2.1", "minVersion": "2.1"}, False), ({"version": "3.0"}, False)])
def test_only_a_later_major_or_least_version_is_refused(saved, asset, readable):
    model = textured_square()
    model.json["asset"] = asset
    said = octofly("info", saved(model), status=0 if readable else 2).stderr
    assert readable or f"glTF version {asset['version']} " in said


def test_only_the_first_buffer_and_a_chunk_of_type_bin_are_each_other(tmp_path):
    model = textured_square()
    other_chunk = model.glb().replace(struct.pack("<I4s", len(model.body), b"BIN"),
                                      struct.pack("<I4s", len(model.body), b"ELSE"))
    model.json["buffers"] = [{}, {}]
    model.json["bufferViews"][1]["buffer"] = 1
    for data in (other_chunk, model.glb()):
        assert "not the file's binary chunk" in refusal("info", write(tmp_path, {"m.glb": data}))


@pytest.mark.parametrize("name", ["more.json", "more"])
@pytest.mark.parametrize("error", [0, 99])
def test_a_tileset_among_several_contents_shows_with_them(tmp_path, name, error):
    root = tile(error=error, refine="REPLACE", contents=[{"uri": "left.glb"}, {"uri": name}])
    path = write(tmp_path, {"t.json": tileset(root), name: tileset(tile("right.glb")),
                            "left.glb": square(RED, x=-1), "right.glb": square(BLUE, x=1)})
    assert Shot(path).quarters() == [RED, BLUE] * 2
    assert info(path, "--scan")["triangles"] == 4


def implicit_root(uri, volume):
    return tile(uri, 1, volume, implicitTiling={
        "subdivisionScheme": "QUADTREE", "subtreeLevels": 2, "availableLevels": 2,
        "subtrees": {"uri": "s"}})


def test_a_tileset_where_none_may_be_is_not_taken_for_an_empty_model(tmp_path):
    path = write(tmp_path, {"t.json": tileset(implicit_root("c.json", box())),
                            "s": subtree([1, 0, 0, 0, 0], [1], 0), "c.json": tileset(tile())})
    assert "c.json: a tileset cannot be" in octofly("info", path, "--scan", status=4).stderr


def schema(**properties):
    return {"classes": {"tile": {"properties": {
        name: {"componentType": "FLOAT64", **more} for name, more in properties.items()}}}}


HEIGHTS = schema(top={"semantic": "TILE_MAXIMUM_HEIGHT", "noData": -1, "offset": 100, "scale": 7})


@pytest.mark.parametrize("header", [
    {"schema": HEIGHTS}, {"schemaUri": "in/schema.json"},
    {"extensions": {"3DTILES_metadata": {"schema": HEIGHTS}}}], ids=lambda header: [*header][0])
def test_tile_metadata_is_scaled_and_may_be_missing_wherever_its_schema_is(tmp_path, header):
    path = write(tmp_path, {
        "t.json": tileset(implicit_root(None, {"region": [0, 0, 1e-6, 1e-6, 0, 900]}), **header),
        "in/schema.json": json.dumps(HEIGHTS).encode(),
        "s": subtree([1, 1, 0, 0, 1], [], 0, {"top": [50, -1, 20]}, scale=10)})
    tops = [node["max"][0] - on_earth(0, 0, 0)[0] for node in info(path, "--tree")["tree"]]
    assert np.allclose(tops, [600, 900, 300], atol=0.01)


def test_the_metadata_of_a_written_tile_takes_precedence_too(tmp_path):
    metadata = {"class": "tile", "properties": {"b": box(half=3)["box"], "e": 9}}
    root = tile("a.glb", 0, children=[tile("b.glb")], metadata=metadata)
    path = write(tmp_path, {
        "t.json": tileset(root, schema=schema(b={"semantic": "TILE_BOUNDING_BOX"},
                                              e={"semantic": "TILE_GEOMETRIC_ERROR"})),
        "a.glb": square(RED), "b.glb": square(GREEN)})
    assert info(path)["max"] == [3, 3, 0.01]
    assert Shot(path).at(0, 0) == GREEN


def test_a_scene_does_not_know_its_depth_if_a_layer_does_not(tmp_path):
    write(tmp_path, {"t.json": tileset(tile("u.json")), "a.glb": square()})
    scene = save(tmp_path / "s.json", {"layers": [{"source": "t.json"}, {"source": "a.glb"}]})
    assert info(scene)["depth"] is None
