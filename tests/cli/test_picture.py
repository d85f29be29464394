"""What the frames of a point cloud show."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from skimage.metrics import structural_similarity

from frames import (BLACK, EXACT, agreement, column, covered, hills, picture, pixels, project,
                    render, write_hills, write_scene)
from harness import SAMPLES, load, octofly
from las_files import geotiff_vlr, write_las

ABOVE = ((-20, -30, 70), (50, 50, 10))
INSIDE = ((30, 40, 19), (70, 60, 8))


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hills")
    xyz, rgb = write_hills(folder / "hills.las", 200000)
    octofly("build", folder / "hills.las", "-o", folder / "hills.npc", "--max-node-points", 1000,
            "--grid", 24)
    return SimpleNamespace(npc=folder / "hills.npc", xyz=xyz, rgb=rgb)


@pytest.mark.parametrize("pose", [ABOVE, INSIDE])
@pytest.mark.parametrize("raster,context", [("simd", "auto"), ("gl", "osmesa"), ("gl", "egl"),
                                            ("compute", "osmesa"), ("compute", "egl")])
def test_full_detail_matches_a_plain_projection(cloud, pose, raster, context):
    scene = write_scene("s.json", cloud.npc, pose, raster=raster, context=context)
    assert agreement(picture(scene, *EXACT), project(cloud.xyz, cloud.rgb, *pose)) >= 0.98


def test_one_pass_of_64_bits_gives_what_two_of_32_do(cloud):
    """llvmpipe runs the extension, though it does not offer it."""
    env = {**os.environ, "MESA_EXTENSION_OVERRIDE": "+GL_NV_shader_atomic_int64"}
    assert "64-bit atomics" in octofly("info", "--gl", env=env).stdout
    scene = write_scene("s.json", cloud.npc, INSIDE, raster="compute")
    assert np.array_equal(picture(scene, env=env), picture(scene))


def test_depth_holds_without_clip_control(cloud):
    env = {**os.environ, "MESA_EXTENSION_OVERRIDE": "-GL_ARB_clip_control"}
    image = picture(write_scene("s.json", cloud.npc, ABOVE, raster="gl"), *EXACT, env=env)
    assert agreement(image, project(cloud.xyz, cloud.rgb, *ABOVE)) >= 0.98


@pytest.mark.parametrize("height", [150, -150])
def test_looking_along_the_vertical_puts_north_at_the_top(cloud, height):
    pose = ((50, 50, height), (50, 50, 0))
    image = picture(write_scene("s.json", cloud.npc, pose), *EXACT)
    assert agreement(image, project(cloud.xyz, cloud.rgb, *pose, up=(0, 1, 0))) >= 0.98


@pytest.mark.parametrize("pose", [ABOVE, INSIDE])
@pytest.mark.parametrize("point_size", ["auto", 2, 7])
def test_the_rasters_agree(cloud, pose, point_size):
    scene = write_scene("s.json", cloud.npc, pose, point_size=point_size)
    simd, gl = (picture(scene, "--raster", raster) for raster in ("simd", "gl"))
    assert structural_similarity(simd, gl, channel_axis=2) >= 0.98


@pytest.mark.parametrize("pose", [ABOVE, INSIDE, ((50, 50, 60), (50, 50, 0))])
@pytest.mark.parametrize("budget", [5000000, 15000])
def test_coarser_levels_leave_no_gaps(cloud, pose, budget):
    up = (0, 1, 0) if pose[0][:2] == pose[1][:2] else (0, 0, 1)
    full = covered(project(cloud.xyz, cloud.rgb, *pose, up=up))
    run = render(write_scene("s.json", cloud.npc, pose, point_budget=budget), *BLACK)
    assert 0 < run["frames"][0]["points"]["drawn"] <= budget
    assert (~covered(pixels()))[full].mean() < 0.01


def test_a_surface_is_closed_up_close(cloud):
    image = picture(write_scene("s.json", cloud.npc, ((50, 50, 24), (50, 50, 0))), *BLACK)
    assert covered(image).mean() > 0.97


def test_stray_points_stay_small_and_a_lone_point_shows():
    xyz, rgb = hills(200000)
    strays = np.random.default_rng(2).uniform((0, 0, 40), (100, 100, 90), (100, 3))
    write_las("c.las", np.vstack([xyz, strays]), np.vstack([rgb, np.full((100, 3), 255)]))
    scene = write_scene("s.json", "c.las", ((50, -150, 40), (50, 50, 40)), shading="none")
    assert 100 <= (picture(scene, "--size", "960x540") == 255).all(axis=2).sum() < 100 * 6 * 6
    for copies in (1, 30000):
        write_las("c.las", np.ones((copies, 3)))
        image = picture("c.las", "--frames", 1, "--size", "960x540", *BLACK)
        assert 9 <= covered(image).sum() < 900


def test_survey_coordinates_look_like_the_origin_and_are_steady():
    images = []
    for shift in np.array([(0, 0, 0), (4512000, 5403000, 2000)]):
        write_hills("hills.las", shift=shift)
        eye, target = np.add(INSIDE, shift)
        step = (0.004, 0, 0)
        render(write_scene("s.json", "hills.las", (eye, target), (eye + step, target + step)),
               "--frames", 5, *BLACK)
        images.append([pixels(index) for index in range(5)])
    for near, far in zip(*images):
        assert agreement(near, far) > 0.999
    changes = [(a != b).any(axis=2).mean() for a, b in zip(images[1], images[1][1:])]
    assert 0 < min(changes) and max(changes) < 2 * min(changes)


def test_a_far_outlier_spoils_neither_the_orbit_nor_precision():
    xyz, rgb = hills(5000)
    images = []
    for extra in (xyz[:1], [(9e6, -9e6, 4e5)]):
        write_las("c.las", np.vstack([xyz, extra]), np.vstack([rgb, rgb[:1]]), scale=0.01, offset=0)
        images.append(picture(write_scene("s.json", "c.las", ABOVE), *EXACT))
    assert agreement(*images) > 0.999
    assert covered(picture("c.las", "--size", "320x240", "--frames", 1, *BLACK)).mean() > 0.1


def test_the_default_orbit_keeps_all_in_view(cloud):
    render(cloud.npc, "--size", "200x300", "--frames", 6, "--point-size", 1, *BLACK)
    for index in range(6):
        drawn = covered(pixels(index))
        assert not (drawn[[0, -1]].any() or drawn[:, [0, -1]].any())
        assert drawn.any(axis=0).mean() > 0.6


def test_degrees_keep_their_true_shape():
    x, y = np.random.default_rng(1).uniform(-50, 50, (2, 20000))
    # Meters in a degree at latitude 60, from published tables.
    write_las("c.las", np.stack([10 + x / 55800, 60 + y / 111412, 0 * x], 1), scale=(1e-7, 1e-7, 1),
              vlrs=[geotiff_vlr({1024: 2, 2048: 4326})])
    drawn = covered(picture(write_scene("s.json", "c.las", ((10, 60, 200), (10, 60, 0))), *EXACT))
    expected = 100 * 120 / np.tan(np.radians(30)) / 200
    assert drawn.any(axis=0).sum() == pytest.approx(expected, abs=2)
    assert drawn.any(axis=1).sum() == pytest.approx(expected, abs=2)


def test_eye_dome_lighting_darkens_behind_an_edge_and_leaves_a_facing_plane():
    x, y = (axis.ravel() for axis in np.mgrid[-50:50:0.25, -50:50:0.25])
    write_las("c.las", np.stack([x, y, np.where(x < 0, 10, 0)], 1), np.full((len(x), 3), 200))
    row = picture(write_scene("s.json", "c.las", ((0, 0, 60), (0, 0, 0)), point_size=2))[120, :, 0]
    assert np.all(row[20:155] == 200) and np.all(row[165:300] == 200)
    assert row[155:165].min() < 120
    assert np.all(picture("s.json", "--shading-strength", 0)[120, 20:300, 0] == 200)


def test_nothing_but_load_counts_depends_on_cache_threads_or_isa(cloud):
    scene = write_scene("s.json", cloud.npc, ABOVE, INSIDE, ABOVE, frames=7, point_budget=60000)

    def facts(*flags):
        run = render(scene, "--images", "none", *flags)
        loads = [{key: value for key, value in frame.items() if not key.endswith("_ms")}
                 for frame in column(run, "loads")]
        return [column(run, key) for key in ("image", "nodes", "points", "error_px")], loads

    shown, loads = facts("--threads", 1, "--isa", "base", "--cache", "300K")
    assert sum(frame["evicted"] for frame in loads) > 0
    assert facts("--threads", 5, "--isa", "avx2", "--cache", "300K") == (shown, loads)
    assert facts("--cache", 0)[0] == facts("--cache", "1G")[0] == shown


def test_the_classic_tiny_parameters_render_by_range():
    xyz, rgb = write_hills("hills.las", 20000)
    octofly("build", "hills.las", "-o", "tiny.npc", "--max-node-points", 5, "--grid", 4)
    scene = write_scene("s.json", "tiny.npc", ABOVE, lod_rule="range")
    assert 100 < render(scene, *BLACK)["frames"][0]["points"]["drawn"] < 20000
    assert (~covered(pixels()))[covered(project(xyz, rgb, *ABOVE))].mean() < 0.03
    image = picture(scene, *EXACT, "--range-factor", 1e6)
    assert agreement(image, project(xyz, rgb, *ABOVE)) >= 0.98


def test_clip_and_classes_choose_the_points():
    classes = np.arange(30000) % 7
    xyz, rgb = write_hills("hills.las", classification=classes)
    scene = write_scene("s.json", "hills.las", ABOVE, classes="2, 4-5",
                        layer={"clip": [20, 10, 0, 70, 90, 14]})
    inside = ((xyz >= (20, 10, 0)) & (xyz <= (70, 90, 14))).all(axis=1)
    kept = inside & np.isin(classes, (2, 4, 5))
    assert render(scene, *EXACT)["frames"][0]["points"]["drawn"] == kept.sum()
    assert agreement(pixels(), project(xyz[kept], rgb[kept], *ABOVE)) >= 0.98


@pytest.mark.parametrize("color", ["auto", "height", "intensity"])
def test_ramps_ignore_outliers(color):
    xyz, _ = hills(30000)
    intensity = (xyz[:, 0] * 3).astype(int)
    xyz[:20, 2], intensity[:20] = 9000, 65535
    write_las("c.las", xyz, intensity=intensity)
    image = picture(write_scene("s.json", "c.las", ABOVE, color=color), *EXACT)
    shades = image[covered(image)]
    assert len(np.unique(shades, axis=0)) > 150
    assert (np.ptp(shades, axis=1) == 0).all() == (color == "intensity")


def test_classes_and_levels_get_a_color_each(cloud):
    write_hills("hills.las", classification=np.arange(30000) % 5 + 2)
    image = picture(write_scene("s.json", "hills.las", ABOVE, color="classification"), *EXACT)
    assert len(np.unique(image[covered(image)], axis=0)) == 5
    scene = write_scene("s.json", cloud.npc, ABOVE, color="level", shading="none", max_error=1e5)
    image = picture(scene, *BLACK)
    assert len(np.unique(image[covered(image)], axis=0)) == 1


def test_layers_share_one_budget_and_one_depth_buffer():
    xyz, rgb = hills(20000)
    low = write_las("low.las", xyz, rgb)
    high = write_las("high.las", xyz / 2 + (20, 20, 15), 255 - rgb // 2)
    scene = json.loads(Path(write_scene("s.json", "low.las", ABOVE)).read_text())
    scene["layers"].insert(0, {"source": "high.las"})
    Path("s.json").write_text(json.dumps(scene))
    both = project(np.vstack([low, high]), np.vstack([rgb, 255 - rgb // 2]), *ABOVE)
    assert agreement(picture("s.json", *EXACT), both) >= 0.98
    assert 3000 < render("s.json", "--point-budget", 7000)["frames"][0]["points"]["drawn"] <= 7000


def public_clouds():
    listing = SAMPLES / "points/expected.json"
    expected = load(listing) if listing.exists() else {}
    return [name for name, facts in expected.items() if name.startswith("las/")
            and facts.get("points")]


@pytest.mark.parametrize("name", public_clouds())
def test_public_las_files_render(name):
    assert covered(picture(SAMPLES / "points" / name, "--size", "160x120", "--frames", 1,
                           "--color", "height", *BLACK)).any()
