#include "base/spill.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "base/cache_folder.h"
#include "base/outfile.h"

struct ofly_spill {
    uint8_t *memory;
    uint64_t resident;
    atomic_uint_fast64_t reserved;
    char *path;
    GMutex lock;
    ofly_outfile *file;
};

ofly_spill *ofly_spill_new(uint64_t resident, const char *path)
{
    ofly_spill *spill = g_new0(ofly_spill, 1);
    spill->path = g_strdup(path);
    void *memory = mmap(NULL, resident, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return spill;   /* Then the file takes everything. */
    madvise(memory, resident, MADV_HUGEPAGE); /* Faults on small pages cost more than the copy. */
    spill->memory = memory;
    spill->resident = resident;
    return spill;
}

void ofly_spill_free(ofly_spill *spill)
{
    if (!spill) return;
    if (spill->memory) munmap(spill->memory, spill->resident);
    ofly_outfile_free(spill->file);
    g_mutex_clear(&spill->lock);
    g_free(spill->path);
    g_free(spill);
}

uint64_t ofly_spill_reserve(ofly_spill *spill, uint64_t size)
{
    return atomic_fetch_add(&spill->reserved, size);
}

uint8_t *ofly_spill_memory(ofly_spill *spill, uint64_t offset, size_t size)
{
    return spill->memory && offset + size <= spill->resident ? spill->memory + offset : NULL;
}

static size_t resident_share(const ofly_spill *spill, uint64_t offset, size_t size)
{
    return offset < spill->resident ? MIN(size, spill->resident - offset) : 0;
}

static bool open_file(ofly_spill *spill, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spill->lock);
    if (!spill->file) spill->file = ofly_outfile_new(spill->path, error);
    return spill->file;
}

bool ofly_spill_write(ofly_spill *spill, uint64_t offset, const void *data, size_t size,
                      GError **error)
{
    size_t near = resident_share(spill, offset, size);
    if (near) memcpy(spill->memory + offset, data, near);
    return near == size ||
           (open_file(spill, error) &&
            ofly_outfile_write_at(spill->file, offset + near - spill->resident,
                                  (const uint8_t *)data + near, size - near, error));
}

bool ofly_spill_read(ofly_spill *spill, uint64_t offset, void *data, size_t size, GError **error)
{
    size_t near = resident_share(spill, offset, size);
    if (near) memcpy(data, spill->memory + offset, near);
    return near == size || ofly_outfile_read_at(spill->file, offset + near - spill->resident,
                                                (uint8_t *)data + near, size - near, error);
}

char *ofly_scratch_path(const char *name)
{
    g_autofree char *folder = ofly_cache_folder(OFLY_INDEX_FOLDER);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_mkdir_with_parents(folder, 0700); /* It holds copies of the user's data. */
    g_autoptr(ofly_outfile) trial = ofly_outfile_new(path, NULL);
    return trial ? g_steal_pointer(&path) : g_build_filename(g_get_tmp_dir(), name, NULL);
}
