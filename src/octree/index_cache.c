#include "octree/index_cache.h"

#include <glib/gstdio.h>

#include "base/cache_folder.h"
#include "base/spill.h"
#include "base/text.h"
#include "formats/npc/npc.h"
#include "formats/npc/records.h"
#include "octofly/version.h"
#include "octree/build.h"

#define SIZE_VARIABLE "OCTOFLY_INDEX_CACHE_SIZE"

static const uint64_t DEFAULT_CACHE_BYTES = UINT64_C(16) << 30;

/* Passes loads on to an index. Damage shows only when a node is loaded; since a rebuilt index has
 * the same bytes, it can take over in mid-run. */
typedef struct {
    ofly_source source;
    ofly_source *index, *rebuilt;
    GStrv paths; /* NULL if the input cannot be opened again. */
    char *entry;
    ofly_index_shape shape;
    int threads;
    GMutex lock;
    bool tried_rebuilding;
} cached;

static ofly_build_options options_for(ofly_index_shape shape)
{
    ofly_build_options options = ofly_build_defaults();
    if (shape.max_node_points) options.max_node_points = shape.max_node_points;
    if (shape.grid) options.grid = shape.grid;
    return options;
}

static char *entry_name(const ofly_cloud *cloud, const ofly_build_options *options)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s %d %" G_GUINT64_FORMAT " %u %" G_GUINT64_FORMAT, OFLY_VERSION,
                    OFLY_NPC_VERSION, options->max_node_points, options->grid, options->seed);
    for (unsigned p = 0; p < cloud->parts->len; p++) {
        const ofly_part *part = ofly_cloud_part(cloud, p);
        g_string_append_printf(key, " %s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %d %s",
                               part->format, part->stamp, part->points, part->geographic,
                               part->crs ? part->crs : "");
    }
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
    return g_strdup_printf("%.32s.npc", hash);
}

static char *cache_path(const char *name)
{
    g_autofree char *folder = ofly_cache_folder(OFLY_INDEX_FOLDER);
    return g_build_filename(folder, name, NULL);
}

/* The index is opened while it has no name, so it serves whether or not it can be kept. */
static ofly_source *build_index(const ofly_cloud *cloud, ofly_index_shape shape,
                                ofly_workers *workers, GError **error)
{
    uint64_t most_bytes = DEFAULT_CACHE_BYTES;
    const char *size = g_getenv(SIZE_VARIABLE);
    if (size && *size && !ofly_parse_bytes(size, &most_bytes, error)) {
        ofly_fail_in(error, SIZE_VARIABLE);
        return NULL;
    }
    ofly_build_options options = options_for(shape);
    g_autofree char *name = entry_name(cloud, &options);
    g_autofree char *entry = cache_path(name), *path = ofly_scratch_path(name);
    g_autoptr(ofly_outfile) file = ofly_outfile_new(path, error);
    ofly_build_result built;
    if (!file || !ofly_build(cloud, &options, workers, file, path, &built, error)) return NULL;
    g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", ofly_outfile_fd(file));
    ofly_source *index = ofly_npc_open_tree(unnamed, error);
    if (index && built.bytes <= most_bytes && strcmp(path, entry) == 0) {
        g_autofree char *folder = ofly_cache_folder(OFLY_INDEX_FOLDER);
        ofly_cache_trim(folder, most_bytes - built.bytes, NULL);
        ofly_outfile_commit(file, NULL);
    }
    return index;
}

/* NULL if that is not possible, as when the input has changed since. */
static ofly_source *rebuild(cached *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->tried_rebuilding) return self->rebuilt;
    self->tried_rebuilding = true;
    g_unlink(self->entry);
    g_autoptr(ofly_workers) workers = ofly_workers_new(self->threads);
    g_autoptr(ofly_cloud) cloud =
        self->paths ? ofly_open_cloud((const char *const *)self->paths, workers, NULL) : NULL;
    g_autoptr(ofly_source) index = cloud ? build_index(cloud, self->shape, workers, NULL) : NULL;
    if (index && index->fingerprint == self->index->fingerprint)
        self->rebuilt = g_steal_pointer(&index);
    return self->rebuilt;
}

static bool load(ofly_source *source, const void *key, ofly_payload *payload, GError **error)
{
    cached *self = (cached *)source;
    if (self->index->load(self->index, key, payload, error)) return true;
    ofly_source *index = rebuild(self);
    if (!index) return false;
    g_clear_error(error);
    return index->load(index, key, payload, error);
}

static void free_cached(ofly_source *source)
{
    cached *self = (cached *)source;
    ofly_source_free(self->index);
    ofly_source_free(self->rebuilt);
    g_strfreev(self->paths);
    g_free(self->entry);
    g_mutex_clear(&self->lock);
    g_free(self);
}

static ofly_source *open_cached(const ofly_cloud *cloud, const char *const *paths,
                                ofly_index_shape shape, ofly_workers *workers, GError **error)
{
    ofly_build_options options = options_for(shape);
    g_autofree char *name = entry_name(cloud, &options);
    g_autofree char *entry = cache_path(name);
    ofly_source *index = ofly_npc_open_tree(entry, NULL);
    if (index) ofly_cache_touch(entry);
    if (!index) index = build_index(cloud, shape, workers, error);
    if (!index) return NULL;

    cached *self = g_new(cached, 1);
    *self = (cached){.source = *index,
                     .index = index,
                     .paths = g_strdupv((char **)paths),
                     .entry = g_steal_pointer(&entry),
                     .shape = shape,
                     .threads = ofly_workers_count(workers)};
    self->source.format = ofly_cloud_format(cloud);
    self->source.load = load;
    self->source.free = free_cached;
    self->source.name = g_strdup(cloud->name);
    self->source.crs = g_steal_pointer(&index->crs);
    self->source.attributes = g_steal_pointer(&index->attributes);
    return &self->source;
}

ofly_source *ofly_open_indexed_cloud(const ofly_cloud *cloud, ofly_index_shape shape,
                                     ofly_workers *workers, GError **error)
{
    return open_cached(cloud, NULL, shape, workers, error);
}

ofly_source *ofly_open_indexed(const char *const *paths, ofly_index_shape shape,
                               ofly_workers *workers, GError **error)
{
    ofly_source *tree = NULL;
    bool as_it_is = !paths[1] && !shape.max_node_points && !shape.grid;
    if (as_it_is && (!ofly_open_tree(paths[0], &tree, error) || tree)) return tree;
    g_autoptr(ofly_cloud) cloud = ofly_open_cloud(paths, workers, error);
    return cloud ? open_cached(cloud, paths, shape, workers, error) : NULL;
}
