#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/descriptor.h"

struct ofly_outfile {
    char *path;
    char *part; /* The temporary name, while the file has one. */
    int fd;
    uint64_t appended;
};

static bool fail_with_errno(const char *path, GError **error)
{
    return ofly_fail(error, "%s: cannot write: %s", path, g_strerror(errno));
}

static char *part_name(const char *path, const char *tag)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    return g_strdup_printf("%s/.%.200s.%s.octofly-part", folder, name, tag);
}

/* Between the opening and the lock, the last owner may have given the file its final name. */
static bool lock_part(int fd, const char *part)
{
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
    struct stat held, named;
    return fstat(fd, &held) == 0 && stat(part, &named) == 0 && held.st_ino == named.st_ino;
}

/* Takes the first temporary name that no live process has locked, so that the next attempt
 * reuses what a killed one left. */
static void open_named(ofly_outfile *file)
{
    enum { MAX_SLOTS = 4096 };
    for (int slot = 0; file->fd < 0 && slot < MAX_SLOTS; slot++) {
        g_autofree char *tag = g_strdup_printf("%d", slot);
        g_autofree char *part = part_name(file->path, tag);
        int fd = open(part, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (fd < 0) return;
        if (!lock_part(fd, part) || ftruncate(fd, 0) != 0) {
            close(fd);
            continue;
        }
        file->fd = fd;
        file->part = g_steal_pointer(&part);
    }
}

ofly_outfile *ofly_outfile_new(const char *path, GError **error)
{
    GStatBuf old;
    if (g_stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return ofly_fail_null(error, "%s: cannot write: it is not a plain file", path);
    g_autoptr(ofly_outfile) file = g_new0(ofly_outfile, 1);
    g_autofree char *folder = g_path_get_dirname(path);
    file->path = g_strdup(path);
    file->fd = -1;
    if (g_mkdir_with_parents(folder, 0777) == 0) {
        /* A file with no name vanishes even when the process is killed. NFS has no such files,
         * and a kernel that does not know them sees a folder being opened. */
        file->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
        if (file->fd < 0 && (errno == EOPNOTSUPP || errno == EISDIR)) open_named(file);
    }
    if (file->fd >= 0) return g_steal_pointer(&file);
    fail_with_errno(path, error);
    return NULL;
}

void ofly_outfile_free(ofly_outfile *file)
{
    if (!file) return;
    if (file->part) g_unlink(file->part);
    if (file->fd >= 0) close(file->fd);
    g_free(file->part);
    g_free(file->path);
    g_free(file);
}

bool ofly_outfile_write_at(ofly_outfile *file, uint64_t offset, const void *data, size_t size,
                           GError **error)
{
    return ofly_pwrite_all(file->fd, data, size, offset) || fail_with_errno(file->path, error);
}

bool ofly_outfile_read_at(ofly_outfile *file, uint64_t offset, void *data, size_t size,
                          GError **error)
{
    ssize_t got = ofly_pread_all(file->fd, data, size, offset);
    return got == (ssize_t)size || ofly_fail(error, "%s: cannot read back temporary data: %s",
                                             file->path, g_strerror(got < 0 ? errno : EIO));
}

bool ofly_outfile_append(ofly_outfile *file, const void *data, size_t size, GError **error)
{
    file->appended += size;
    return ofly_outfile_write_at(file, file->appended - size, data, size, error);
}

int ofly_outfile_fd(const ofly_outfile *file)
{
    return file->fd;
}

bool ofly_outfile_commit(ofly_outfile *file, GError **error)
{
    if (!file->part) {
        g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", file->fd);
        if (linkat(AT_FDCWD, self, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW) == 0) return true;
        /* Only a rename replaces an older file in one step. */
        g_autofree char *tag = g_uuid_string_random();
        file->part = part_name(file->path, tag);
        if (linkat(AT_FDCWD, self, AT_FDCWD, file->part, AT_SYMLINK_FOLLOW) != 0)
            return fail_with_errno(file->path, error);
    } else if (fsync(file->fd) != 0) { /* NFS reports a full disk only now. */
        return fail_with_errno(file->path, error);
    }
    if (g_rename(file->part, file->path) != 0) return fail_with_errno(file->path, error);
    g_clear_pointer(&file->part, g_free);
    return true;
}

bool ofly_outfile_commit_as(ofly_outfile *file, const char *path, GError **error)
{
    g_free(file->path);
    file->path = g_strdup(path);
    return ofly_outfile_commit(file, error);
}

bool ofly_save(const char *path, const void *data, size_t size, GError **error)
{
    g_autoptr(ofly_outfile) file = ofly_outfile_new(path, error);
    return file && ofly_outfile_append(file, data, size, error) && ofly_outfile_commit(file, error);
}

bool ofly_save_text(const char *path, const char *text, GError **error)
{
    return ofly_save(path, text, strlen(text), error);
}

bool ofly_save_bytes(const char *path, GBytes *bytes, GError **error)
{
    return ofly_save(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

bool ofly_same_file(const char *a, const char *b)
{
    GStatBuf first, second;
    return g_stat(a, &first) == 0 && g_stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
