#include "formats/ply/ply.h"

#define MAX_COUNT (UINT64_C(1) << 48)

/* Each type has an old and a new name, in the order of ofly_type. */
static const char *const type_names[OFLY_TYPE_COUNT][2] = {
    {"uchar", "uint8"},   {"char", "int8"},      {"ushort", "uint16"}, {"short", "int16"},
    {"uint", "uint32"},   {"int", "int32"},      {"ulong", "uint64"},  {"long", "int64"},
    {"float", "float32"}, {"double", "float64"},
};

const char *ofly_ply_type_name(ofly_type type)
{
    return type_names[type][0];
}

static bool is(const char *word, const char *keyword)
{
    return word && g_ascii_strcasecmp(word, keyword) == 0;
}

static bool parse_type(const char *word, ofly_type *type, GError **error)
{
    if (is(word, "bool")) word = "uchar"; /* Open3D's. */
    for (*type = 0; *type < OFLY_TYPE_COUNT; ++*type)
        if (is(word, type_names[*type][0]) || is(word, type_names[*type][1])) return true;
    return ofly_fail(error, "unknown type \"%.40s\"", word);
}

static void clear_property(void *property)
{
    g_free(((ply_property *)property)->name);
}

static void clear_element(void *element)
{
    g_free(((ply_element *)element)->name);
    g_array_unref(((ply_element *)element)->properties);
}

static bool parse_property(ply_header *header, char **words, GError **error)
{
    ply_property property = {.is_list = is(words[0], "list")};
    if (!header->elements->len) return ofly_fail(error, "a property comes before any element");
    if (g_strv_length(words) < (property.is_list ? 4 : 2))
        return ofly_fail(error, "a property needs a type and a name");
    if (property.is_list) {
        if (!parse_type(words[1], &property.length_type, error)) return false;
        words += 2;
    }
    if (!parse_type(words[0], &property.type, error)) return false;
    GArray *properties =
        g_array_index(header->elements, ply_element, header->elements->len - 1).properties;
    if (properties->len == OFLY_MAX_FIELDS)
        return ofly_fail(error, "an element may have at most %d properties", OFLY_MAX_FIELDS);
    property.name = g_strjoinv(" ", words + 1);
    g_array_append_val(properties, property);
    return true;
}

static bool parse_element(ply_header *header, char **words, GError **error)
{
    ply_element element;
    if (!words[0] || !words[1] ||
        !g_ascii_string_to_unsigned(words[1], 10, 0, MAX_COUNT, &element.count, NULL))
        return ofly_fail(error, "an element needs a name and a count");
    if (is(words[0], "vertex") || is(words[0], "vertices")) {
        if (header->vertices >= 0) return ofly_fail(error, "there are two vertex elements");
        header->vertices = (int)header->elements->len;
    }
    element.name = g_strdup(words[0]);
    element.properties = g_array_new(FALSE, FALSE, sizeof(ply_property));
    g_array_set_clear_func(element.properties, clear_property);
    g_array_append_val(header->elements, element);
    return true;
}

static bool parse_format(ply_header *header, const char *word, GError **error)
{
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    for (header->encoding = 0; header->encoding < PLY_UNKNOWN; header->encoding++)
        if (is(word, names[header->encoding])) return true;
    return ofly_fail(error, "unknown format \"%.40s\"", word ? word : "");
}

static bool parse_line(ply_header *header, char **words, GError **error)
{
    if (is(words[0], "format")) return parse_format(header, words[1], error);
    if (is(words[0], "element")) return parse_element(header, words + 1, error);
    if (is(words[0], "property")) return parse_property(header, words + 1, error);
    header->geographic |= g_str_has_prefix(header->last_line.at, PLY_GEOGRAPHIC);
    /* A misspelled property would shift every value after it, so only the lines above the first
     * element may say what they like. */
    return !words[0] || !header->elements->len || is(words[0], "comment") ||
           is(words[0], "obj_info") || ofly_comment_text(header->last_line) ||
           ofly_fail(error, "unknown keyword \"%.40s\"", words[0]);
}

static bool parse_lines(ply_header *header, GError **error)
{
    for (unsigned number = 1; ofly_next_line(header->text, &header->last_line); number++) {
        g_auto(GStrv) words = ofly_line_words(header->last_line);
        if (is(words[0], "end_header")) {
            if (header->encoding == PLY_UNKNOWN)
                return ofly_fail(error, "the header has no format");
            return header->vertices >= 0 || ofly_fail(error, "the header has no vertex element");
        }
        if (parse_line(header, words, error)) continue;
        g_prefix_error(error, "line %u: ", number);
        return false;
    }
    return ofly_fail(error, "cut short or not PLY: no end_header in its first %d kB",
                     OFLY_HEAD_BYTES >> 10);
}

static void find_roles(ply_header *header)
{
    const ply_element *vertices = ply_element_at(header, header->vertices);
    unsigned count = vertices->properties->len;
    g_autofree const char **names = g_new(const char *, count);
    for (unsigned p = 0; p < count; p++)
        names[p] = ply_property_at(vertices, p)->is_list ? "" : ply_property_at(vertices, p)->name;
    header->roles = g_new(ofly_role, count);
    header->geographic |= ofly_roles_from_names(names, count, header->roles);
}

bool ofly_ply_read_header(ofly_input *input, ply_header *header, GError **error)
{
    *header =
        (ply_header){PLY_UNKNOWN, g_array_new(FALSE, FALSE, sizeof(ply_element)), .vertices = -1};
    g_array_set_clear_func(header->elements, clear_element);
    if (!(header->text = ofly_read_head(input, &header->text_encoding, error))) return false;
    if (!parse_lines(header, error)) return ofly_fail_in(error, ofly_input_name(input));
    if (header->text_encoding.utf16 && header->encoding != PLY_ASCII)
        return ofly_fail(error, "%s: binary data was saved as UTF-16 text", ofly_input_name(input));
    header->body = header->text_encoding.mark + (header->last_line.end + 1 - header->text->str);
    find_roles(header);
    return true;
}

void ofly_ply_clear_header(ply_header *header)
{
    if (header->text) g_string_free(header->text, TRUE);
    g_free(header->roles);
    g_clear_pointer(&header->elements, g_array_unref);
}
