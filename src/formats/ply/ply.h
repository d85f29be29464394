#pragma once

#include "formats/rows/rows.h"

typedef struct {
    char *name;
    ofly_type type;
    bool is_list;
    ofly_type length_type;
} ply_property;

typedef struct {
    char *name;
    uint64_t count;
    GArray *properties; /* Of ply_property. */
} ply_element;

typedef enum { PLY_ASCII, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN, PLY_UNKNOWN } ply_encoding;

typedef struct {
    ply_encoding encoding;
    GArray *elements; /* Of ply_element. */
    int vertices;     /* The index of their element. */
    ofly_role *roles; /* Of the vertices' properties. */
    bool geographic;
    GString *text; /* The head of the file, in which `last_line` lies. */
    ofly_encoding text_encoding;
    ofly_line last_line;
    uint64_t body; /* Where the elements start, unless the text is UTF-16. */
} ply_header;

/* PLY has no word for a reference system, so this line keeps degrees from being taken for meters.
 */
#define PLY_GEOGRAPHIC "comment x and y are longitude and latitude"

/* Errors name the file. */
bool ofly_ply_read_header(ofly_input *input, ply_header *header, GError **error);
void ofly_ply_clear_header(ply_header *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ply_header, ofly_ply_clear_header)

const char *ofly_ply_type_name(ofly_type type);

bool ofly_ply_add_binary(ofly_input *input, const ply_header *header, ofly_cloud *cloud,
                         GError **error);

bool ofly_ply_write(const ofly_cloud *cloud, const char *path, ofly_workers *workers,
                    GError **error);

static inline const ply_property *ply_property_at(const ply_element *element, unsigned index)
{
    return &g_array_index(element->properties, ply_property, index);
}

static inline const ply_element *ply_element_at(const ply_header *header, unsigned index)
{
    return &g_array_index(header->elements, ply_element, index);
}

/* A color declared as char is a byte like any other. */
static inline ofly_type ply_field_type(const ply_property *property, ofly_role role)
{
    return ofly_is_color(role) && property->type == OFLY_I8 ? OFLY_U8 : property->type;
}
