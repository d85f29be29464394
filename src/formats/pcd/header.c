#include "formats/pcd/pcd.h"

#include "base/text.h"

#define MAX_POINTS (UINT64_C(1) << 48)

enum { FIELDS, SIZE, TYPE, COUNT, WIDTH, HEIGHT, POINTS, DATA, KEYS };
static const char *const keys[KEYS] = {"FIELDS", "SIZE",   "TYPE",   "COUNT",
                                       "WIDTH",  "HEIGHT", "POINTS", "DATA"};

/* The words of each key's line, the key first; NULL if it is absent. */
typedef struct {
    GStrv of[KEYS];
} entries;

static void clear_entries(entries *found)
{
    for (int key = 0; key < KEYS; key++) g_strfreev(found->of[key]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(entries, clear_entries)

/* Leaves `value` alone if the key is absent. */
static bool get_number(const entries *found, int key, unsigned index, uint64_t max, uint64_t *value,
                       GError **error)
{
    if (!found->of[key]) return true;
    const char *word = found->of[key][index];
    return ofly_parse_count(word ? word : "", 0, max, value, error) ||
           ofly_fail_in(error, keys[key]);
}

static bool get_type(const entries *found, unsigned index, ofly_type *type, GError **error)
{
    uint64_t size = 4;
    if (!get_number(found, SIZE, index, 8, &size, error)) return false;
    const char *letter = found->of[TYPE] ? found->of[TYPE][index] : "F";
    if (size == 1 && g_ascii_toupper(*letter) == 'B') letter = "U"; /* A bool. */
    for (*type = 0; *type < OFLY_TYPE_COUNT; ++*type)
        if (ofly_type_size(*type) == size && g_ascii_toupper(*letter) == "UIUIUIUIFF"[*type])
            return true;
    return ofly_fail(error, "field \"%.40s\" has the unknown type %.8s of size %d",
                     found->of[FIELDS][index], letter, (int)size);
}

static bool get_values(const entries *found, GArray *values, GError **error)
{
    if (!found->of[FIELDS]) return ofly_fail(error, "the header has no FIELDS");
    unsigned words = g_strv_length(found->of[FIELDS]);
    for (int key = SIZE; key <= COUNT; key++)
        if (found->of[key] && g_strv_length(found->of[key]) != words)
            return ofly_fail(error, "%s does not have one entry for each of the %u FIELDS",
                             keys[key], words - 1);
    for (unsigned f = 1; f < words; f++) {
        const char *name = found->of[FIELDS][f];
        uint64_t count = 1;
        ofly_type type;
        if (!get_type(found, f, &type, error) ||
            !get_number(found, COUNT, f, MAX_POINTS, &count, error))
            return false;
        if (values->len + count > OFLY_MAX_FIELDS)
            return ofly_fail(error, "a point may have at most %d values", OFLY_MAX_FIELDS);
        for (unsigned i = 0; i < count; i++) {
            bool numbered = count > 1 && strcmp(name, "_") != 0;
            pcd_value value = {numbered ? g_strdup_printf("%.48s_%u", name, i) : g_strdup(name),
                               type, i ? 0 : count * ofly_type_size(type)};
            g_array_append_val(values, value);
        }
    }
    return true;
}

static bool get_points(const entries *found, uint64_t *points, GError **error)
{
    uint64_t width = 0, height = 1;
    if (found->of[POINTS]) return get_number(found, POINTS, 1, MAX_POINTS, points, error);
    if (!found->of[WIDTH]) return ofly_fail(error, "the header has no POINTS");
    if (!get_number(found, WIDTH, 1, UINT32_MAX, &width, error) ||
        !get_number(found, HEIGHT, 1, UINT32_MAX, &height, error))
        return false;
    *points = width * height;
    return true;
}

static void clear_value(void *value)
{
    g_free(((pcd_value *)value)->name);
}

bool ofly_pcd_parse_header(const GString *head, pcd_header *header, GError **error)
{
    *header = (pcd_header){.values = g_array_new(FALSE, FALSE, sizeof(pcd_value))};
    g_array_set_clear_func(header->values, clear_value);
    g_auto(entries) found = {0};
    while (!found.of[DATA]) {
        if (!ofly_next_line(head, &header->last_line))
            return ofly_fail(error, "cut short or not PCD: no DATA line in its first %d kB",
                             OFLY_HEAD_BYTES >> 10);
        g_auto(GStrv) words = ofly_line_words(header->last_line);
        for (int key = 0; words && words[0] && key < KEYS; key++) {
            bool is_old_name = key == FIELDS && g_ascii_strcasecmp(words[0], "COLUMNS") == 0;
            if (!is_old_name && g_ascii_strcasecmp(words[0], keys[key]) != 0) continue;
            if (found.of[key]) return ofly_fail(error, "the header has %s twice", keys[key]);
            found.of[key] = g_steal_pointer(&words);
        }
    }
    static const char *const encodings[] = {"ascii", "binary", "binary_compressed", NULL};
    int encoding =
        ofly_parse_choice(found.of[DATA][1] ? found.of[DATA][1] : "", encodings, "DATA", error);
    if (encoding < 0) return false;
    header->encoding = encoding;
    return get_values(&found, header->values, error) && get_points(&found, &header->points, error);
}

void ofly_pcd_clear_header(pcd_header *header)
{
    g_clear_pointer(&header->values, g_array_unref);
}
