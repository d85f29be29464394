#include "formats/osgb/tile.h"

#include <xxhash.h>

#include "formats/osgb/extent.h"
#include "formats/osgb/part.h"
#include "formats/osgb/ranges.h"
#include "io/input.h"
#include "lod/reuse.h"

enum { VISIT_BYTES = 256, LINK_BYTES = 2048 }; /* For each use of a shared object. */
enum { RANGE_IN_PIXELS = 1 };

typedef struct {
    ofly_osgb_store *store;
    const ofly_osgb_link *link;
    uint64_t checksum;
    ofly_osgb_outline *outline; /* NULL unless that is all that is wanted. */
    GError **error;
} builder;

typedef struct {
    ofly_affine transform;
    ofly_osgb_state state;
    int depth;
} context;

static ofly_node link_node(ofly_payload *payload, const ofly_osgb_link *link, const char *from,
                           const char *folder, const char *name)
{
    g_autoptr(GByteArray) key = g_byte_array_append(g_byte_array_new(), (void *)link, sizeof *link);
    g_byte_array_set_size(key, offsetof(ofly_osgb_link, names));
    for (const char *const *text = (const char *[]){from, folder, name, NULL}; *text; text++)
        g_byte_array_append(key, (const uint8_t *)*text, strlen(*text) + 1);
    return (ofly_node){.bounds = ofly_box_everywhere(),
                       .error = INFINITY,
                       .children_from = ofly_payload_add_resource(payload, key->data, key->len)};
}

static ofly_osgb_link root_link(void)
{
    return (ofly_osgb_link){.transform = ofly_affine_identity(),
                            .state = ofly_osgb_state_initial()};
}

ofly_node ofly_osgb_root_node(ofly_payload *payload, const char *path, ofly_box bounds)
{
    ofly_osgb_link link = root_link();
    ofly_node node = link_node(payload, &link, path, "", "");
    node.bounds = bounds;
    return node;
}

static ofly_node file_node(builder *b, const ofly_osgb_object *owner, ofly_osgb_value file,
                           const context *at)
{
    g_autofree char *folder = ofly_osgb_text(ofly_osgb_get(owner, OSGB_FOLDER)),
                    *name = ofly_osgb_text(file);
    if (b->outline)
        g_ptr_array_add(b->outline->children,
                        ofly_osgb_names_find(b->store->names, b->store->path, folder, name));
    ofly_osgb_link link = *b->link;
    link.transform = at->transform;
    link.state = at->state;
    link.state.texture = link.state.texture_matrix = NULL;
    link.ancestors[link.level++] = b->checksum;
    return link_node(b->store->payload, &link, b->store->path, folder, name);
}

static bool add(builder *b, const ofly_osgb_object *object, context at, ofly_osgb_part *to,
                ofly_osgb_extent *out);

/* What all the nodes that stand for an LOD have in common. */
static ofly_node lod_model(builder *b, const ofly_osgb_object *lod, const context *at,
                           ofly_osgb_extent sphere)
{
    bool in_pixels = ofly_osgb_number(lod, OSGB_MODE, 0) == RANGE_IN_PIXELS;
    const uint8_t *stated = ofly_osgb_get(lod, OSGB_SPHERE).bytes;
    ofly_vec center = sphere.center;
    if (stated && !in_pixels) memcpy(&center, stated, sizeof center);
    ofly_node like = {.bounds = ofly_box_everywhere(),
                      .center = ofly_affine_point(&at->transform, center),
                      .edge = 2 * fabs(sphere.radius) * ofly_affine_stretch(&at->transform),
                      .rule = in_pixels ? OFLY_BY_PIXEL_SIZE : OFLY_BY_DISTANCE,
                      .name = b->store->label};
    if (sphere.radius < 0) return like;
    ofly_volume *volume = ofly_payload_alloc(b->store->payload, sizeof *volume);
    *volume = ofly_volume_transformed(&(ofly_volume){.kind = OFLY_VOLUME_SPHERE,
                                                     .center = sphere.center,
                                                     .radius = sphere.radius},
                                      &at->transform);
    like.volume = volume;
    like.bounds = ofly_volume_bounds(volume);
    return like;
}

/* Gives each child its range. A proxy has none, and shows all its children always. */
static void set_ranges(const ofly_osgb_object *lod, GArray *children, double scale)
{
    ofly_osgb_value stated = ofly_osgb_get(lod, OSGB_RANGES);
    for (size_t i = 0; i < MAX(stated.count, children->len) && children->len; i++) {
        double min = i < stated.count ? ofly_load_f32(stated.bytes + 8 * i) * scale : 0;
        double max = i < stated.count ? ofly_load_f32(stated.bytes + 8 * i + 4) * scale : 0;
        ofly_osgb_range *child =
            &g_array_index(children, ofly_osgb_range, MIN(i, children->len - 1));
        if (i < children->len) {
            child->min = min;
            child->max = lod->kind == OSGB_PROXY ? INFINITY : max;
        } else if (lod->kind == OSGB_PAGED_LOD) {
            /* The last child stands in for one that can never come. */
            child->min = fmin(child->min, min);
            child->max = fmax(child->max, max);
        }
    }
}

static bool add_lod(builder *b, const ofly_osgb_object *lod, const context *at, ofly_osgb_part *to,
                    ofly_osgb_extent *out)
{
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(ofly_osgb_range));
    g_autoptr(GArray) extents = g_array_new(FALSE, FALSE, sizeof(ofly_osgb_extent));
    OSGB_FOR_EACH (child, lod, OSGB_CHILDREN) {
        g_auto(ofly_osgb_part) own = ofly_osgb_part_new();
        if (!add(b, child->object, *at, &own, out) ||
            !ofly_osgb_part_seal(&own, b->store, b->error))
            return false;
        g_array_append_val(extents, *out);
        g_array_append_vals(
            children,
            &(ofly_osgb_range){.node = ofly_osgb_group_node(b->store->payload, own.nodes)}, 1);
    }
    *out = ofly_osgb_extent_stated(lod, ofly_osgb_extent_joined(extents, lod->kind));
    ofly_node like = lod_model(b, lod, at, *out);

    const uint8_t *no_paging = ofly_osgb_get(lod, OSGB_NO_PAGING).bytes;
    OSGB_FOR_EACH (file, lod, OSGB_FILES) {
        if (file->index != children->len || (no_paging && *no_paging)) continue;
        if (!file->count && !extents->len && lod->kind != OSGB_PROXY && !file->index)
            g_array_append_vals(children, &(ofly_osgb_range){.node.bounds = ofly_box_empty()}, 1);
        if (!file->count) continue;
        ofly_osgb_range paged = {.node = file_node(b, lod, *file, at)};
        paged.node.bounds = like.bounds;
        paged.node.volume = like.volume;
        g_array_append_val(children, paged);
        if (!ofly_payload_reserve(b->store->payload, LINK_BYTES, b->error)) return false;
    }
    if (children->len > OSGB_MAX_RANGES && lod->kind != OSGB_PROXY)
        return ofly_fail(b->error, "an LOD has more than %d children", OSGB_MAX_RANGES);
    if (like.volume && ofly_osgb_extent_joined(extents, lod->kind).radius < 0 && children->len)
        b->store->bounds = ofly_box_union(b->store->bounds, like.bounds);

    set_ranges(lod, children,
               like.rule == OFLY_BY_DISTANCE ? ofly_affine_stretch(&at->transform) : 1);
    ofly_node node = ofly_osgb_ranges_node(b->store->payload, like, children);
    g_array_append_val(to->nodes, node);
    return true;
}

static ofly_affine transform_of(const ofly_osgb_object *transform)
{
    double v[16];
    const uint8_t *matrix = ofly_osgb_get(transform, OSGB_MATRIX).bytes;
    if (matrix) return ofly_affine_of_matrix(memcpy(v, matrix, sizeof v));
    /* Position, attitude, scale and pivot. */
    memcpy(v, ofly_osgb_get(transform, OSGB_POSE).bytes, 13 * sizeof *v);
    ofly_affine pose =
        ofly_affine_of_trs(ofly_xyz(v[0], v[1], v[2]), v + 3, ofly_xyz(v[7], v[8], v[9]));
    pose.origin = ofly_affine_point(&pose, ofly_xyz(-v[10], -v[11], -v[12]));
    return pose;
}

static bool add_group(builder *b, const ofly_osgb_object *group, context at, ofly_osgb_part *to,
                      ofly_osgb_extent *out)
{
    ofly_affine own = group->kind == OSGB_TRANSFORM ? transform_of(group) : ofly_affine_identity();
    at.transform = ofly_affine_mul(&at.transform, &own);
    if (!ofly_affine_is_finite(&at.transform)) return ofly_fail(b->error, "a matrix is not finite");
    ofly_osgb_value switches = ofly_osgb_get(group, OSGB_SWITCHES);
    g_autoptr(GArray) extents = g_array_new(FALSE, FALSE, sizeof(ofly_osgb_extent));
    OSGB_FOR_EACH (child, group, OSGB_CHILDREN) {
        bool off = child->index < switches.count && !switches.bytes[child->index];
        if (!add(b, off ? NULL : child->object, at, to, out)) return false;
        g_array_append_val(extents, *out);
    }
    ofly_osgb_extent inner = ofly_osgb_extent_joined(extents, group->kind);
    double radius = inner.radius < 0 ? -1 : inner.radius * ofly_affine_stretch(&own);
    *out = ofly_osgb_extent_stated(
        group, ofly_osgb_extent_of_sphere(ofly_affine_point(&own, inner.center), radius));
    return true;
}

static bool add(builder *b, const ofly_osgb_object *object, context at, ofly_osgb_part *to,
                ofly_osgb_extent *out)
{
    *out = ofly_osgb_extent_of_box(ofly_box_empty());
    if (!ofly_payload_reserve(b->store->payload, VISIT_BYTES, b->error))
        return ofly_fail_in(b->error, "counting each use of a node");
    if (++at.depth > OSGB_MAX_NESTING)
        return ofly_fail(b->error, "nodes contain themselves, or nest deeper than %d",
                         OSGB_MAX_NESTING);
    if (!object || !ofly_osgb_number(object, OSGB_MASK, 1)) return true;
    if (ofly_osgb_number(object, OSGB_REFERENCE_FRAME, 0)) return true; /* Fixed to the screen. */
    ofly_osgb_state_apply(&at.state, object);
    switch (object->kind) {
    case OSGB_GEOMETRY:
        /* A mesh keeps its front in a mirror, but OpenSceneGraph culls by the screen's winding. */
        at.state.clockwise ^= ofly_affine_determinant(&at.transform) < 0;
        if (!ofly_osgb_part_add(to, b->store, object, &at.state, &at.transform, &out->box,
                                b->error))
            return false;
        *out = ofly_osgb_extent_of_geometry(object, out->box);
        return true;
    case OSGB_LOD:
    case OSGB_PAGED_LOD:
    case OSGB_PROXY:
        return add_lod(b, object, &at, to, out);
    default:
        return add_group(b, object, at, to, out);
    }
}

static bool build(builder *b, GBytes *bytes)
{
    b->checksum = XXH3_64bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    for (uint32_t level = 0; level < b->link->level; level++)
        if (b->link->ancestors[level] == b->checksum)
            return ofly_fail(b->error, "the file is named as its own child or descendant");
    if (b->link->level == OSGB_MAX_LEVELS)
        return ofly_fail(b->error, "files page in more than %d levels", OSGB_MAX_LEVELS);
    b->store->payload->transfer_bytes += g_bytes_get_size(bytes);
    g_autoptr(ofly_osgb_file) file = ofly_osgb_parse(bytes, b->error);
    if (!file) return false;

    g_auto(ofly_osgb_part) top = ofly_osgb_part_new();
    context at = {.transform = b->link->transform, .state = b->link->state};
    if (!add(b, file->root, at, &top, &(ofly_osgb_extent){0}) ||
        !ofly_osgb_part_seal(&top, b->store, b->error))
        return false;

    b->store->payload->top_count = top.nodes->len;
    b->store->payload->top = ofly_payload_add_nodes(b->store->payload, top.nodes->len);
    for (unsigned i = 0; i < top.nodes->len; i++)
        b->store->payload->top[i] = g_array_index(top.nodes, ofly_node, i);
    if (b->outline) {
        b->outline->reach = ofly_osgb_group_node(b->store->payload, top.nodes).bounds;
        b->outline->bounds = b->store->bounds;
        b->outline->version = file->version;
        b->outline->checksum = b->checksum;
    }
    return true;
}

static bool read_and_build(ofly_osgb_names *names, const char *path, ofly_payload *payload,
                           builder b)
{
    g_auto(ofly_osgb_store) store = ofly_osgb_store_new(names, path, payload);
    store.bounds_only = b.outline;
    b.store = &store;
    g_autoptr(GBytes) bytes = ofly_read_file(path, OSGB_MAX_BYTES, b.error);
    return bytes && (build(&b, bytes) || ofly_fail_in(b.error, path));
}

bool ofly_osgb_tile_load(ofly_osgb_names *names, const char *root, const ofly_osgb_link *link,
                         ofly_payload *payload, GError **error)
{
    ofly_osgb_link first = root_link();
    if (!link) {
        ofly_payload_set_file(payload, root);
        return read_and_build(names, root, payload, (builder){.link = &first, .error = error});
    }
    const char *from = link->names, *folder = strchr(from, 0) + 1, *name = strchr(folder, 0) + 1;
    g_autofree char *path =
        *name ? ofly_osgb_names_find(names, from, folder, name) : g_strdup(from);
    ofly_payload_set_file(payload, path);
    return read_and_build(names, path, payload, (builder){.link = link, .error = error});
}

bool ofly_osgb_tile_outline(ofly_osgb_names *names, const char *path, ofly_osgb_outline *outline,
                            GError **error)
{
    g_autoptr(ofly_payload) payload = ofly_payload_new(NULL);
    ofly_osgb_link link = root_link();
    *outline = (ofly_osgb_outline){.reach = ofly_box_everywhere(),
                                   .bounds = ofly_box_empty(),
                                   .children = g_ptr_array_new_with_free_func(g_free)};
    return read_and_build(names, path, payload,
                          (builder){.link = &link, .outline = outline, .error = error});
}
