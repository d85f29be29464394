/* OpenSceneGraph's binary files, in which oblique photogrammetry is delivered. */
#include "formats/format.h"

#include "base/random.h"
#include "formats/osgb/metadata.h"
#include "formats/osgb/ranges.h"
#include "formats/osgb/roots.h"

typedef struct {
    ofly_source source;
    ofly_osgb_names *names;
    GArray *roots;
} ofly_osgb_source;

static ofly_claim claim(const ofly_probe *probe)
{
    if (probe->is_folder)
        return ofly_osgb_is_folder(probe->path) ? OFLY_CLAIM_GUESS : OFLY_CLAIM_NONE;
    bool has_signature = probe->head_size >= OSGB_SIGNATURE_BYTES &&
                         memcmp(probe->head, OSGB_SIGNATURE, OSGB_SIGNATURE_BYTES) == 0;
    return has_signature                           ? OFLY_CLAIM_SIGNATURE
           : g_str_equal(probe->extension, "osgb") ? OFLY_CLAIM_NAME
                                                   : OFLY_CLAIM_NONE;
}

static bool load(ofly_source *source, const void *key, ofly_payload *payload, GError **error)
{
    const ofly_osgb_source *self = (ofly_osgb_source *)source;
    const ofly_osgb_root *roots = (ofly_osgb_root *)self->roots->data;
    if (key || self->roots->len == 1)
        return ofly_osgb_tile_load(self->names, roots->path, key, payload, error);
    payload->top = ofly_payload_add_nodes(payload, payload->top_count = self->roots->len);
    for (unsigned i = 0; i < self->roots->len; i++)
        payload->top[i] = ofly_osgb_root_node(payload, roots[i].path, roots[i].outline.reach);
    return true;
}

static void free_source(ofly_source *source)
{
    ofly_osgb_source *self = (ofly_osgb_source *)source;
    g_clear_pointer(&self->roots, g_array_unref);
    ofly_osgb_names_free(self->names);
    g_free(self);
}

static ofly_source *open_tree(const char *path, GError **error)
{
    ofly_osgb_source *self = g_new0(ofly_osgb_source, 1);
    g_autoptr(ofly_source) source = &self->source;
    *source = (ofly_source){.load = load,
                            .free = free_source,
                            .reuse = ofly_reuse_new(),
                            .format = "osgb",
                            .name = g_strdup(path),
                            .details = cJSON_CreateObject(),
                            .nodes = OFLY_UNKNOWN,
                            .depth = OFLY_UNKNOWN,
                            .triangles = OFLY_UNKNOWN,
                            .bounds = ofly_box_empty(),
                            .columns = OFLY_COLUMN_RGB,
                            .max_error = OSGB_ERROR_AT_THRESHOLD};
    self->names = ofly_osgb_names_new();
    if (!(self->roots = ofly_osgb_find_roots(self->names, path, error))) return NULL;
    uint32_t version = 0;
    for (unsigned i = 0; i < self->roots->len; i++) {
        const ofly_osgb_outline *outline = &g_array_index(self->roots, ofly_osgb_root, i).outline;
        source->bounds = ofly_box_union(source->bounds, outline->bounds);
        source->fingerprint = ofly_random(source->fingerprint, outline->checksum);
        version = MAX(version, outline->version);
    }
    /* Deliveries do have empty tiles, and a camera needs something to frame. */
    ofly_box core = source->bounds;
    if (ofly_box_is_empty(core)) core = (ofly_box){ofly_xyz(-1, -1, -1), ofly_xyz(1, 1, 1)};
    source->spread = (ofly_spread){.core = core, .height = {core.min.z, core.max.z}};
    ofly_json_add_number(source->details, "version", version);
    ofly_json_add_number(source->details, "roots", self->roots->len);
    ofly_osgb_read_metadata(self->names, path, source);
    return g_steal_pointer(&source);
}

const ofly_format ofly_format_osgb = {.claim = claim, .open_tree = open_tree};
