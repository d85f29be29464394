#include <glib/gstdio.h>
#include <malloc.h>
#include <string.h>

#include "base/random.h"
#include "image/decode.h"
#include "image/png_write.h"
#include "support/test.h"

static GBytes *saved(const ofly_image *image)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "image.png", NULL);
    char *bytes = NULL;
    size_t size = 0;
    assert_true(ofly_png_save(image, path, NULL) && g_file_get_contents(path, &bytes, &size, NULL));
    assert_int_equal(g_unlink(path) | g_rmdir(folder), 0);
    return g_bytes_new_take(bytes, size);
}

static ofly_image *noise(int width, int height, int channels, int levels)
{
    ofly_image *image = ofly_image_new(width, height, channels);
    for (size_t i = 0; i < ofly_image_bytes(image); i++)
        image->pixels[i] = ofly_random(width, i) % levels;
    return image;
}

TEST(libpng_reads_back_every_size)
{
    for (int side = 1; side < 400; side += side < 8 ? 1 : side) {
        for (int channels = 2; channels <= 4; channels++) {
            g_autoptr(ofly_image) image = noise(side, side / 2 + 1, channels, side % 2 ? 2 : 256);
            g_autoptr(GBytes) file = saved(image);
            g_autoptr(ofly_image) back = channels == 2
                                             ? ofly_gray16_decode(file, NULL)
                                             : ofly_image_decode_bytes(file, channels, NULL);
            assert_non_null(back);
            assert_memory_equal(back->pixels, image->pixels, ofly_image_bytes(image));
        }
    }
}

/* A small image has a small hash table, where one entry that depends on an address soon shows. */
TEST(the_bytes_do_not_depend_on_the_encoders_memory)
{
    g_autoptr(ofly_image) image = noise(10, 2, 3, 256);
    memcpy(image->pixels + 30, image->pixels, 30);
    g_autoptr(GBytes) first = saved(image);
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < 600; i++) {
        g_ptr_array_add(held, g_malloc(64 << 10));
        mallopt(M_PERTURB, i % 256);
        g_autoptr(GBytes) again = saved(image);
        mallopt(M_PERTURB, 0);
        assert_true(g_bytes_equal(first, again));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libpng_reads_back_every_size),
        cmocka_unit_test(the_bytes_do_not_depend_on_the_encoders_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
