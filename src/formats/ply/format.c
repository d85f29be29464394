/* The Stanford polygon format. Its vertices are the points. */
#include "formats/format.h"

#include "formats/ply/ply.h"

static ofly_claim claim(const ofly_probe *probe)
{
    if (probe->is_folder) return OFLY_CLAIM_NONE;
    if (probe->head_size > 3 &&
        (!memcmp(probe->head, "ply\n", 4) || !memcmp(probe->head, "ply\r", 4)))
        return OFLY_CLAIM_SIGNATURE;
    return strcmp(probe->extension, "ply") == 0 ? OFLY_CLAIM_NAME : OFLY_CLAIM_NONE;
}

static bool add_ascii(ofly_input *input, const ply_header *header, ofly_cloud *cloud,
                      ofly_workers *workers, GError **error)
{
    g_autoptr(ofly_rows) rows = ofly_rows_new("ply", input, header->text_encoding);
    const ply_element *vertices = ply_element_at(header, header->vertices);
    const ofly_role *roles = header->roles;
    for (unsigned p = 0; p < vertices->properties->len; p++) {
        const ply_property *property = ply_property_at(vertices, p);
        if (property->is_list)
            ofly_rows_add_column(rows, OFLY_HOLDS_LIST, 0);
        else
            ofly_rows_add_value(rows, property->name, roles[p], ply_field_type(property, roles[p]));
    }
    uint64_t first = 0, total = 0;
    for (unsigned e = 0; e < header->elements->len; e++) {
        const ply_element *element = ply_element_at(header, e);
        if (element == vertices) first = total;
        if (element->properties->len) total += element->count;
    }
    rows->part.geographic = header->geographic;
    if (!ofly_rows_expect(rows, header->text, header->last_line, first, vertices->count, total,
                          workers, error))
        return false;
    g_ptr_array_add(cloud->parts, g_steal_pointer(&rows));
    return true;
}

static bool open_parts(const char *path, ofly_cloud *cloud, ofly_workers *workers, GError **error)
{
    g_autoptr(ofly_input) input = ofly_input_open(path, error);
    g_auto(ply_header) header = {0};
    if (!input || !ofly_ply_read_header(input, &header, error)) return false;
    return header.encoding == PLY_ASCII ? add_ascii(input, &header, cloud, workers, error)
                                        : ofly_ply_add_binary(input, &header, cloud, error);
}

const ofly_format ofly_format_ply = {
    .claim = claim,
    .open_parts = open_parts,
    .writes = (const char *const[]){"ply", NULL},
    .write = ofly_ply_write,
};
