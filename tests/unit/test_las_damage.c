/* Every truncation, and seeded corruption, of small LAS and LAZ files. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/outfile.h"
#include "base/random.h"
#include "formats/las/crs.h"
#include "formats/las/fields.h"
#include "formats/las/las.h"
#include "formats/las/laz.h"

enum { POINTS = 6, CORRUPTIONS = 150 };

static char *folder;
static ofly_workers *workers;

static void write_noise(const char *path, int format)
{
    g_auto(ofly_las_frame) frame;
    ofly_las_frame_init(&frame);
    ofly_las_frame_upgrade(&frame);
    ofly_las_state_crs(&frame, "EPSG:32632", false);
    frame.header.format = format;
    frame.header.record_size = ofly_las_formats[format].size + 2;
    for (int a = 0; a < 3; a++) frame.header.scale[a] = 0.01;
    ofly_las_frame_set_points(&frame, POINTS);
    ofly_las_frame_seal(&frame, 0);
    for (int i = 0; i < POINTS * frame.header.record_size; i++)
        g_byte_array_append(frame.head, &(uint8_t){ofly_random(format, i)}, 1);
    assert_true(ofly_save(path, frame.head->data, frame.head->len, NULL));
}

/* Whether it could be read. Either way nothing crashes, and an error names the file. */
static bool scan(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ofly_cloud) cloud = ofly_cloud_new(path);
    ofly_tally tally;
    bool ok = ofly_las_add_part(path, NULL, cloud, &error) &&
              ofly_cloud_scan(cloud, workers, &tally, &error);
    assert_true(ok ? !error : error && g_str_has_prefix(error->message, path));
    return ok;
}

static void damage(const char *path, uint64_t seed)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_true(scan(path) && g_file_get_contents(path, &bytes, &size, NULL));
    for (size_t length = size; length--;) {
        assert_int_equal(truncate(path, length), 0);
        assert_false(scan(path));
    }
    for (int i = 0; i < CORRUPTIONS && size; i++) {
        g_autofree uint8_t *copy = g_memdup2(bytes, size);
        size_t at = ofly_random(seed, i) % size;
        memset(copy + at, i % 2 ? 0xff : (uint8_t)ofly_random(~seed, i),
               MIN(1U + i % 4, size - at));
        g_unlink(path);
        assert_true(ofly_save(path, copy, size, NULL));
        scan(path);
    }
    g_unlink(path);
}

static void damage_ends_cleanly(void **state G_GNUC_UNUSED)
{
    g_autofree char *plain = g_build_filename(folder, "a.las", NULL);
    g_autofree char *packed = g_build_filename(folder, "a.laz", NULL);
    for (int format = 0; format < OFLY_LAS_FORMATS; format += 5) {
        write_noise(plain, format);
        g_autoptr(ofly_cloud) cloud = ofly_cloud_new(plain);
        assert_true(ofly_las_add_part(plain, NULL, cloud, NULL));
        if (ofly_laz_available(NULL)) {
            assert_true(ofly_las_write(cloud, packed, workers, NULL));
            damage(packed, format);
        }
        damage(plain, format);
    }
}

int main(void)
{
    folder = g_dir_make_tmp(NULL, NULL);
    workers = ofly_workers_new(1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(damage_ends_cleanly)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    g_rmdir(folder);
    g_free(folder);
    ofly_workers_free(workers);
    return failed;
}
