/* Where cJSON alone departs from RFC 8259. */
#include <string.h>

#include "base/json.h"
#include "support/test.h"

static cJSON *parse(const char *text)
{
    return ofly_json_parse(text, strlen(text), NULL);
}

TEST(half_a_surrogate_pair_is_replaced_and_a_whole_one_is_kept)
{
    g_autoptr(cJSON) json = parse("\"\\uDEAD\\uD834\\uD834\\uDD1E\\\\uD834\\uD834\"");
    assert_non_null(json);
    assert_string_equal(json->valuestring, "\ufffd\ufffd\U0001d11e\\uD834\ufffd");
}

TEST(an_escape_without_its_digits_is_refused)
{
    assert_null(parse("\"data\\update.las\""));
    assert_null(parse("\"\\uD834\\u1"));
    assert_null(parse("\"\\"));
}

TEST(a_number_may_have_all_the_digits_of_its_double)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100; i++) {
        double value = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -99, 99));
        g_autofree char *digits = g_strdup_printf("%.160f", value);
        g_autofree char *text = g_strdup_printf("[\"\\\"%s\",%s]", digits, digits);
        g_autoptr(cJSON) json = parse(text);
        assert_non_null(json);
        assert_string_equal(json->child->valuestring + 1, digits);
        assert_true(json->child->next->valuedouble == value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_a_surrogate_pair_is_replaced_and_a_whole_one_is_kept),
        cmocka_unit_test(an_escape_without_its_digits_is_refused),
        cmocka_unit_test(a_number_may_have_all_the_digits_of_its_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
