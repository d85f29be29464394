/* The public API's own cameras, and frames in the caller's order. */
#include <glib/gstdio.h>
#include <malloc.h>
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "octofly/octofly.h"
#include "support/test.h"

static ofly_flight *open_spheres(void)
{
    const char *settings[] = {"size=48x32", "frames=3", "threads=1", NULL};
    ofly_flight_desc desc = {.input = "scenes/spheres.json", .settings = settings};
    ofly_flight *flight = ofly_flight_open(&desc, NULL);
    assert_non_null(flight);
    return flight;
}

static GBytes *last_pixels(const ofly_flight *flight)
{
    ofly_flight_frame frame = ofly_flight_last_frame(flight);
    return g_bytes_new(frame.pixels, (size_t)frame.width * frame.height * frame.channels);
}

TEST(looking_from_a_frames_pose_gives_that_frame)
{
    ofly_flight *flight = open_spheres();
    ofly_flight_pose pose = ofly_flight_pose_at(flight, 1);
    assert_true(ofly_flight_look(flight, &pose, NULL));
    g_autoptr(GBytes) looked = last_pixels(flight);
    for (uint64_t index = 0; index < 2; index++) {
        assert_true(ofly_flight_render(flight, index, 1, NULL));
        g_autoptr(GBytes) rendered = last_pixels(flight);
        assert_int_equal(g_bytes_equal(looked, rendered), index == 1);
    }
    ofly_flight_close(flight);
}

TEST(the_last_frame_has_its_entry)
{
    ofly_flight *flight = open_spheres();
    assert_null(ofly_flight_last_frame_json(flight));
    assert_true(ofly_flight_render(flight, 2, 1, NULL));
    g_autofree char *text = ofly_flight_last_frame_json(flight);
    assert_true(g_regex_match_simple("^{\\s*\"index\":\\s*2,", text, 0, 0));
    ofly_flight_close(flight);
}

TEST(a_saved_record_has_each_frame_once_and_in_order)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *text = NULL;
    g_autofree char *record = g_build_filename(folder, "run.json", NULL);
    const char *settings[] = {"size=16x12", "frames=4", "images=none", NULL};
    ofly_flight *flight =
        ofly_flight_open(&(ofly_flight_desc){"scenes/spheres.json", settings, folder, NULL}, NULL);
    assert_true(ofly_flight_render(flight, 2, 1, NULL) && ofly_flight_save(flight, NULL));
    assert_true(ofly_flight_render(flight, 1, 2, NULL) && ofly_flight_save(flight, NULL));
    ofly_flight_close(flight);
    assert_true(g_file_get_contents(record, &text, NULL, NULL));
    assert_true(g_unlink(record) == 0 && g_rmdir(folder) == 0); /* Nothing else is left. */
    g_autoptr(cJSON) run = cJSON_Parse(text);
    const cJSON *frames = cJSON_GetObjectItem(run, "frames");
    assert_int_equal(cJSON_GetArraySize(frames), 2);
    assert_true(ofly_number_at(frames->child, "index") == 1);
    assert_true(ofly_number_at(frames->child->next, "index") == 2);
}

TEST(flying_round_and_round_keeps_no_frames)
{
    ofly_flight *flight = open_spheres();
    size_t before = 0;
    for (int lap = 0; lap < 120; lap++) {
        if (lap == 20) before = mallinfo2().uordblks;
        assert_true(ofly_flight_render(flight, 0, 3, NULL));
    }
    assert_true(mallinfo2().uordblks < before + 50000); /* 300 frames would take four times that. */
    ofly_flight_close(flight);
}

TEST(unfit_poses_are_refused)
{
    ofly_flight *flight = open_spheres();
    ofly_flight_pose good = ofly_flight_pose_at(flight, 0), poses[] = {good, good, good, good};
    assert_false(ofly_flight_save_scene(flight, poses, 2, "build/same-time.json", NULL));
    assert_false(ofly_flight_save_scene(flight, poses, 0, "build/no-pose.json", NULL));
    memcpy(poses[0].eye, good.target, sizeof good.target);
    memset(poses[1].up, 0, sizeof good.up);
    poses[2].fov = 180;
    poses[3].target[1] = NAN;
    for (size_t i = 0; i < G_N_ELEMENTS(poses); i++) {
        g_autofree char *error = NULL;
        assert_false(ofly_flight_look(flight, &poses[i], &error));
        assert_non_null(strstr(error, "a pose needs"));
    }
    ofly_flight_close(flight);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(looking_from_a_frames_pose_gives_that_frame),
        cmocka_unit_test(the_last_frame_has_its_entry),
        cmocka_unit_test(a_saved_record_has_each_frame_once_and_in_order),
        cmocka_unit_test(flying_round_and_round_keeps_no_frames),
        cmocka_unit_test(unfit_poses_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
