/* A PLY file with faces is drawn as a mesh. As a cloud, it is its vertices. */
#include "formats/format.h"

#include <float.h>

#include "formats/ply_mesh/values.h"
#include "lod/lone_mesh.h"

extern const ofly_format ofly_format_ply;

typedef struct {
    ply_values values;
    ofly_lone_mesh mesh;
    uint64_t vertex_count;
    ofly_layout attributes;
    const ply_header *header;
} reader;

/* Where a vertex's values go. The first are roles. */
enum { NORMAL = OFLY_ROLE_OTHER + 1, SLOTS = NORMAL + 3 };

static bool holds_strips(const ply_element *element)
{
    return g_ascii_strcasecmp(element->name, "tristrips") == 0;
}

/* The list of each face's vertices; NULL if these are not faces. */
static const ply_property *corners_of(const ply_element *element)
{
    bool has_faces = holds_strips(element) || g_ascii_strcasecmp(element->name, "face") == 0 ||
                     g_ascii_strcasecmp(element->name, "faces") == 0;
    const ply_property *corners = NULL;
    for (unsigned p = 0; has_faces && p < element->properties->len; p++) {
        const ply_property *property = ply_property_at(element, p);
        if (property->is_list && (!corners || g_str_has_prefix(property->name, "vertex_ind")))
            corners = property;
    }
    return corners;
}

static ofly_claim claim(const ofly_probe *probe)
{
    if (!ofly_format_ply.claim(probe)) return OFLY_CLAIM_NONE;
    g_autoptr(ofly_input) input = probe->head_size ? ofly_input_open(probe->path, NULL) : NULL;
    g_auto(ply_header) header = {0};
    if (!input || !ofly_ply_read_header(input, &header, NULL)) return OFLY_CLAIM_NONE;
    for (unsigned e = 0; e < header.elements->len; e++)
        if (ply_element_at(&header, e)->count && corners_of(ply_element_at(&header, e)))
            return OFLY_CLAIM_VARIANT;
    return OFLY_CLAIM_NONE;
}

static bool open_parts(const char *path, ofly_cloud *cloud, ofly_workers *workers, GError **error)
{
    return ofly_format_ply.open_parts(path, cloud, workers, error);
}

/* Gives each property a slot, and the mesh the arrays that those fill. */
static bool prepare_vertices(reader *in, const ply_element *element, int *slots, GError **error)
{
    static const char *const normals[] = {"nx", "ny", "nz", NULL};
    unsigned count = element->properties->len, normal_count = 0;
    const ofly_role *roles = in->header->roles;
    for (unsigned p = 0; p < count; p++) {
        const ply_property *property = ply_property_at(element, p);
        if (property->is_list) continue;
        int axis = -1;
        while (++axis < 3 && g_ascii_strcasecmp(property->name, normals[axis])) continue;
        normal_count += axis < 3;
        slots[p] = axis < 3 ? NORMAL + axis : (int)roles[p];
        ofly_layout_add_named(&in->attributes, property->name, roles[p],
                              ply_field_type(property, roles[p]), in->attributes.record_size);
    }
    if (!ofly_layout_check(&in->attributes, error)) return false;
    in->mesh.vertex_count = element->count;
    in->mesh.positions = g_new(float, 3 * element->count);
    if (normal_count == 3) in->mesh.normals = g_new(float, 3 * element->count);
    return true;
}

/* Colors may run to 1, to 255 or to 65535, and only their values tell. */
static void add_colors(ofly_lone_mesh *mesh, const float *channels, bool fractions)
{
    float peak = 0;
    for (size_t i = 0; i < 3 * (size_t)mesh->vertex_count; i++) peak = MAX(channels[i], peak);
    if (peak == 0) return;
    float scale = 255 / (float)ofly_full_color(peak, fractions);
    mesh->colors = g_new(uint32_t, mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->colors[i] = 0xff000000;
        for (int c = 0; c < 3; c++)
            mesh->colors[i] |= (uint32_t)fminf(fmaxf(channels[3 * i + c] * scale + 0.5F, 0), 255)
                               << 8 * c;
    }
}

static bool keep_vertex(ofly_lone_mesh *mesh, size_t i, const double *value, GError **error)
{
    ofly_vec at = ofly_xyz(value[OFLY_ROLE_X], value[OFLY_ROLE_Y], value[OFLY_ROLE_Z]);
    bool is_gap = ofly_is_gap(at, OFLY_GAPS_ALL_NAN);
    if (!mesh->as_points.points) mesh->origin = at;
    for (int a = 0; a < 3; a++) {
        double offset = at.axis[a] - mesh->origin.axis[a];
        if (!is_gap && !(fabs(offset) < FLT_MAX))
            return ofly_fail(error, "vertex %zu has no finite position", i);
        mesh->positions[3 * i + a] = (float)offset;
        if (mesh->normals) mesh->normals[3 * i + a] = is_gap ? 0 : (float)value[NORMAL + a];
    }
    if (is_gap) return true;
    for (int a = 0; a < 3; a++) mesh->as_points.sum[a] += at.axis[a];
    mesh->as_points.points++;
    mesh->as_points.bounds = ofly_box_with(mesh->as_points.bounds, at);
    return true;
}

static bool read_vertices(reader *in, const ply_element *element, GError **error)
{
    g_autofree int *slots = g_new(int, element->properties->len);
    if (!prepare_vertices(in, element, slots, error)) return false;
    const ofly_field *red = ofly_layout_find(&in->attributes, OFLY_ROLE_RED);
    g_autofree float *channels = red ? g_new0(float, 3 * element->count) : NULL;
    for (size_t i = 0; i < element->count; i++) {
        double value[SLOTS] = {0};
        ply_begin_record(&in->values);
        for (unsigned p = 0; p < element->properties->len; p++) {
            const ply_property *property = ply_property_at(element, p);
            if (property->is_list)
                ply_skip(&in->values, property);
            else
                value[slots[p]] = ply_take(&in->values, ply_field_type(property, slots[p]));
        }
        if (in->values.bytes.failed) return true;
        if (!keep_vertex(&in->mesh, i, value, error)) return false;
        for (int c = 0; channels && c < 3; c++)
            channels[3 * i + c] = (float)value[OFLY_ROLE_RED + c];
    }
    if (channels) add_colors(&in->mesh, channels, red->type >= OFLY_F32);
    return true;
}

/* One polygon, or strips that each end with -1. */
static bool read_corners(reader *in, const ply_property *list, ofly_mode mode, GArray *run,
                         GError **error)
{
    size_t length = ply_take_length(&in->values, list), count = 0;
    if (length > (INT32_MAX - in->mesh.indices->len) / 3)
        return ofly_fail(error, "it has more than %d triangles", INT32_MAX / 3);
    if (run->len < length) g_array_set_size(run, length);
    uint32_t *corners = (uint32_t *)run->data;
    for (size_t i = 0; i < length; i++) {
        double index = ply_take(&in->values, list->type);
        if (index == -1 && mode == OFLY_MODE_TRIANGLE_STRIP) {
            ofly_mode_expand(mode, corners, 0, count, in->mesh.indices);
            count = 0;
        } else if (index >= 0 && index < (double)in->vertex_count) {
            corners[count++] = (uint32_t)index;
        } else if (!in->values.bytes.failed) {
            return ofly_fail(error, "a face uses vertex %g, but there are %" G_GUINT64_FORMAT,
                             index, in->vertex_count);
        }
    }
    ofly_mode_expand(mode, corners, 0, count, in->mesh.indices);
    return true;
}

static bool read_other(reader *in, const ply_element *element, GError **error)
{
    const ply_property *corners = corners_of(element);
    ofly_mode mode = holds_strips(element) ? OFLY_MODE_TRIANGLE_STRIP : OFLY_MODE_POLYGON;
    g_autoptr(GArray) run = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint64_t i = 0; i < element->count && !in->values.bytes.failed; i++) {
        ply_begin_record(&in->values);
        for (unsigned p = 0; p < element->properties->len; p++) {
            const ply_property *property = ply_property_at(element, p);
            if (!corners || property != corners)
                ply_skip(&in->values, property);
            else if (!read_corners(in, property, mode, run, error))
                return false;
        }
    }
    return true;
}

/* Removes the triangles that touch a gap, and gives the gaps a finite position. */
static void close_gaps(ofly_lone_mesh *mesh)
{
    uint32_t *indices = (uint32_t *)mesh->indices->data, kept = 0;
    for (uint32_t first = 0; first < mesh->indices->len; first += 3) {
        bool whole = true;
        for (int c = 0; c < 3; c++) {
            whole &= !isnan(mesh->positions[3 * (size_t)indices[first + c]]);
            indices[kept + c] = indices[first + c];
        }
        kept += whole ? 3 : 0;
    }
    g_array_set_size(mesh->indices, kept);
    for (size_t i = 0; i < 3 * (size_t)mesh->vertex_count; i++)
        if (isnan(mesh->positions[i])) mesh->positions[i] = 0;
}

static bool read_elements(reader *in, GError **error)
{
    const ply_header *header = in->header;
    const ply_element *elements = ply_element_at(header, 0);
    in->vertex_count = elements[header->vertices].count;
    if (in->vertex_count > INT32_MAX)
        return ofly_fail(error, "a mesh has at most %d vertices", INT32_MAX);
    for (unsigned e = 0; e < header->elements->len; e++) {
        const ply_element *element = &elements[e];
        bool is_vertices = (int)e == header->vertices;
        if (!element->properties->len && !is_vertices) continue;
        if (!ply_may_hold(&in->values, element->count * element->properties->len))
            return ofly_fail(error, "cut short in the %.40s element", element->name);
        if (!(is_vertices ? read_vertices : read_other)(in, element, error)) return false;
        if (in->values.bytes.failed)
            return ofly_fail(error, "cut short or broken in the %.40s element", element->name);
    }
    if (in->mesh.as_points.points < in->vertex_count) close_gaps(&in->mesh);
    return in->mesh.indices->len || ofly_fail(error, "its faces make no triangle");
}

static void clear_reader(reader *in)
{
    ofly_lone_mesh_clear(&in->mesh);
    ofly_layout_clear(&in->attributes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, clear_reader)

static ofly_source *source_of(reader *in, const char *path)
{
    /* A scan's colors have their light in them, but a single color shows no shape. */
    const uint32_t *colors = in->mesh.colors;
    in->mesh.lit =
        !colors || !memcmp(colors, colors + 1, (in->mesh.vertex_count - 1) * sizeof *colors);
    ofly_box bounds = in->mesh.as_points.bounds;
    ofly_source *source = ofly_lone_mesh_source(&in->mesh, "ply", path);
    source->bounds = bounds;
    source->geographic = in->header->geographic;
    source->attributes = ofly_layout_names(&in->attributes);
    return source;
}

static ofly_source *open_tree(const char *path, GError **error)
{
    g_autoptr(ofly_input) input = ofly_input_open(path, error);
    g_auto(ply_header) header = {0};
    if (!input || !ofly_ply_read_header(input, &header, error)) return NULL;
    if (header.text_encoding.utf16)
        return ofly_fail_null(error, "%s: a mesh must not be saved as UTF-16", path);
    uint64_t size = ofly_input_size(input), start = MIN(header.body, size);
    g_autoptr(GBytes) body = ofly_input_read_bytes(input, start, size - start, error);
    if (!body) return NULL;
    g_auto(reader) in = {ply_values_in(body, header.encoding), ofly_lone_mesh_empty(),
                         .header = &header};
    return read_elements(&in, error) || ofly_fail_in(error, path) ? source_of(&in, path) : NULL;
}

const ofly_format ofly_format_ply_mesh = {
    .claim = claim, .open_parts = open_parts, .open_tree = open_tree, .comes_in_tiles = true};
