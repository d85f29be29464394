/* References, by the examples of RFC 3986 and RFC 8089, and data: URLs by the Fetch standard. */
#include "io/data_url.h"
#include "io/uri.h"
#include "support/test.h"

static void assert_leads(const char *reference, const char *expected)
{
    g_auto(ofly_url) base = ofly_url_split("http://a/b/c/d;p");
    g_auto(ofly_url) url = ofly_url_follow(&base, reference);
    g_autofree char *text = url.origin ? ofly_url_join(&url) : g_strdup("");
    assert_string_equal(text, expected);
}

TEST(remote_references_resolve_as_in_section_5_4)
{
    static const char *const paths[][2] = {{"g", "/b/c/g"},
                                           {"./g", "/b/c/g"},
                                           {"g/", "/b/c/g/"},
                                           {"/g", "/g"},
                                           {"?y", "/b/c/d;p?y"},
                                           {"#s", "/b/c/d;p"},
                                           {"g?y#s", "/b/c/g?y"},
                                           {";x", "/b/c/;x"},
                                           {"", "/b/c/d;p"},
                                           {".", "/b/c/"},
                                           {"..", "/b/"},
                                           {"../g", "/b/g"},
                                           {"../..", "/"},
                                           {"../../../../g", "/g"},
                                           {"/./g", "/g"},
                                           {"/../g", "/g"},
                                           {"g.", "/b/c/g."},
                                           {"..g", "/b/c/..g"},
                                           {"./../g", "/b/g"},
                                           {"./g/.", "/b/c/g/"},
                                           {"g;x=1/../y", "/b/c/y"},
                                           {"g?y/../x", "/b/c/g?y/../x"},
                                           {"g#s/../x", "/b/c/g"}};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *expected = g_strconcat("http://a", paths[i][1], NULL);
        assert_leads(paths[i][0], expected);
    }
    assert_leads("//g", "http://g/");
    assert_leads("g:h", "");
}

TEST(one_origin_has_one_spelling_and_a_path_has_only_what_it_may)
{
    assert_leads("HTTP://EXAMPLE.com:80/%7e", "http://example.com/%7e");
    assert_leads("http://example.com:/", "http://example.com/");
    assert_leads("https://[::1]:443", "https://[::1]/");
    assert_leads("/{a b}|5%?{c}", "http://a/%7Ba%20b%7D%7C5%25?{c}");
}

TEST(a_local_file_may_refer_to_another_by_a_file_uri)
{
    static const char *const cases[][2] = {{"file:///x/a%20b", "/x/a b"},
                                           {"FILE://localhost/x#y", "/x"},
                                           {"file:/x", "/x"},
                                           {"5%_a%20b", "/d/5%_a b"},
                                           {"file://other/x", NULL},
                                           {"file:////other/x", NULL},
                                           {"a%00b", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = ofly_uri_resolve("/d/base", cases[i][0], NULL);
        assert_string_equal(path ?: "refused", cases[i][1] ?: "refused");
    }
}

static void assert_decodes(const char *url, const void *expected, size_t size)
{
    g_autoptr(GBytes) bytes = ofly_data_url_decode(url, NULL), wanted = g_bytes_new(expected, size);
    assert_true(bytes && g_bytes_equal(bytes, wanted));
}

TEST(data_urls_may_be_escaped_folded_or_short_of_padding)
{
    assert_decodes("data:,a%00%zz#b", "a\0%zz", 5);
    assert_decodes("data:;base64,", "", 0);
    assert_decodes("DATA:a/b; BASE64 ,Zm9v\r\nYg", "foob", 4);
    assert_decodes("data:;base64,%2B%2f8%3D", "\xfb\xff", 2);
    assert_decodes("data:;base64;a,Zg", "Zg", 2);
    static const char *const bad[] = {"data:;base64", "data:;base64,Z", "data:;base64,Zg==Zg==",
                                      "data:;base64,-_8=", "data:;base64,Zm9v%00"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) assert_null(ofly_data_url_decode(bad[i], NULL));
}

TEST(any_bytes_come_back_with_or_without_padding)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint8_t bytes[40];
    for (size_t size = 0; size < sizeof bytes; size++) {
        bytes[size] = g_rand_int(random);
        g_autofree char *digits = g_base64_encode(bytes, size);
        g_autofree char *url = g_strconcat("data:;base64,", digits, NULL);
        assert_decodes(url, bytes, size);
        assert_decodes(g_strchomp(g_strdelimit(url, "=", ' ')), bytes, size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remote_references_resolve_as_in_section_5_4),
        cmocka_unit_test(one_origin_has_one_spelling_and_a_path_has_only_what_it_may),
        cmocka_unit_test(a_local_file_may_refer_to_another_by_a_file_uri),
        cmocka_unit_test(data_urls_may_be_escaped_folded_or_short_of_padding),
        cmocka_unit_test(any_bytes_come_back_with_or_without_padding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
