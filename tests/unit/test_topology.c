/* The limits of control groups, in the forms of the kernel's cgroup-v2.rst. */
#include "base/topology.h"
#include "support/test.h"

static const char *const files[][2] = {
    {"/proc/self/cgroup", "0::/jobs/one\n"},
    {"/sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n"},
    {"/sys/fs/cgroup/jobs/one/memory.max", "209715200\n"},
    {"/sys/fs/cgroup/jobs/one/memory.high", "max\n"},
    {"/sys/fs/cgroup/jobs/cpu.max", "50000 100000\n"},
    {"/sys/fs/cgroup/jobs/memory.high", "104857600\n"},
};

gboolean g_file_get_contents(const char *path, char **text, gsize *length G_GNUC_UNUSED,
                             GError **error G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (g_str_equal(path, files[i][0])) return (*text = g_strdup(files[i][1])) != NULL;
    return FALSE;
}

TEST(the_tightest_limit_of_any_ancestor_binds)
{
    assert_int_equal(ofly_topology_get()->threads, 1);
    assert_int_equal(ofly_topology_get()->memory_bytes, 100 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_limit_of_any_ancestor_binds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
