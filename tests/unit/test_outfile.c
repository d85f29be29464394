/* Output on a file system that has no unnamed files, such as NFS. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/outfile.h"
#include "support/test.h"

static ofly_outfile *rival; /* It finishes just before the next lock is taken. */

static int refusal = EOPNOTSUPP;

static int open_like_nfs(const char *path, int flags, ...)
{
    if ((flags & O_TMPFILE) != O_TMPFILE) return openat(AT_FDCWD, path, flags, 0666);
    errno = refusal;
    return -1;
}
/* By its symbol, since the C library may define `open` inline. */
int interposed_open(const char *path, int flags, ...) __asm__("open")
    __attribute__((alias("open_like_nfs")));

int flock(int fd, int operation)
{
    if (rival) assert_true(ofly_outfile_commit(rival, NULL));
    g_clear_pointer(&rival, ofly_outfile_free);
    return (int)syscall(SYS_flock, fd, operation);
}

static void assert_holds(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_string_equal(text, expected);
}

TEST(a_second_writer_never_empties_what_the_first_has_just_finished)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "index", NULL);
    rival = ofly_outfile_new(path, NULL);
    assert_true(ofly_outfile_append(rival, "first", 5, NULL));
    g_autoptr(ofly_outfile) file = ofly_outfile_new(path, NULL);
    assert_holds(path, "first");
    assert_true(ofly_outfile_append(file, "second", 6, NULL) && ofly_outfile_commit(file, NULL));
    assert_holds(path, "second");
    assert_int_equal(g_unlink(path) | g_rmdir(folder), 0);
}

TEST(a_kernel_without_unnamed_files_is_served_too)
{
    refusal = EISDIR;
    a_second_writer_never_empties_what_the_first_has_just_finished(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_writer_never_empties_what_the_first_has_just_finished),
        cmocka_unit_test(a_kernel_without_unnamed_files_is_served_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
