#include "formats/rows/fields.h"

#include "base/text.h"

void ofly_part_init(ofly_part *part, const char *format, const ofly_input *input)
{
    part->format = format;
    part->name = g_strdup(ofly_input_name(input));
    part->stamp = ofly_input_stamp(input);
    part->claimed = ofly_box_empty();
}

ofly_input *ofly_part_reopen(const ofly_part *part, GError **error)
{
    g_autoptr(ofly_input) input = ofly_input_open(part->name, error);
    if (input && ofly_input_stamp(input) != part->stamp)
        return ofly_fail_null(error, "%s: the file changed while it was being read", part->name);
    return g_steal_pointer(&input);
}

#define UNIT "(m|mm|cm|km|ft|usft|feet|meters?|metres?|deg|degrees|dd)?"
#define AXIS(name)                                                                                 \
    "(pos|position|points?|coords?|coordinates?)?" name "(pos|coord|coordinate)?" UNIT
#define CHANNEL(name) "(diffuse|colou?r)?(" name ")"

/* Patterns for a name in lower case, less its brackets and punctuation. The earlier wins. */
static const struct {
    const char *pattern;
    ofly_role role;
    bool degrees;
} meanings[] = {
    {"x", OFLY_ROLE_X, false},
    {"y", OFLY_ROLE_Y, false},
    {"z", OFLY_ROLE_Z, false},
    {AXIS("x") "|points0|(utm)?(easting|east|rechtswert)" UNIT "|utm[xe]", OFLY_ROLE_X, false},
    {AXIS("y") "|points1|(utm)?(northing|north|hochwert)" UNIT "|utm[yn]", OFLY_ROLE_Y, false},
    {AXIS("z") "|points2|(elevation|elev|altitude|alt)" UNIT, OFLY_ROLE_Z, false},
    {"(longitude|long|lon|lng)" UNIT, OFLY_ROLE_X, true},
    {"(latitude|lat)" UNIT, OFLY_ROLE_Y, true},
    {"(height|h|up|rl|h\u00f6he|hoehe)" UNIT, OFLY_ROLE_Z, false},
    {"e" UNIT, OFLY_ROLE_X, false},
    {"n" UNIT, OFLY_ROLE_Y, false},
    {CHANNEL("red"), OFLY_ROLE_RED, false},
    {CHANNEL("green"), OFLY_ROLE_GREEN, false},
    {CHANNEL("blue"), OFLY_ROLE_BLUE, false},
    {CHANNEL("rf?") "|rgb0", OFLY_ROLE_RED, false},
    {CHANNEL("gf?") "|rgb1", OFLY_ROLE_GREEN, false},
    {CHANNEL("bf?") "|rgb2", OFLY_ROLE_BLUE, false},
    {"(scalar)?intensity", OFLY_ROLE_INTENSITY, false},
    {"i|reflectance", OFLY_ROLE_INTENSITY, false},
    {"(scalar)?classification", OFLY_ROLE_CLASS, false},
    {"class", OFLY_ROLE_CLASS, false},
};
enum { MEANINGS = G_N_ELEMENTS(meanings) };

/* One for each meaning, then one for what a name loses before it is matched. */
static void *compile_patterns(void *unused G_GNUC_UNUSED)
{
    static GRegex *patterns[MEANINGS + 1];
    for (size_t m = 0; m < MEANINGS; m++) {
        g_autofree char *whole = g_strdup_printf("^(%s)$", meanings[m].pattern);
        patterns[m] = g_regex_new(whole, 0, 0, NULL);
    }
    patterns[MEANINGS] = g_regex_new("[(\\[].*?[)\\]]|[^\\pL\\pN]", 0, 0, NULL);
    return patterns;
}

static size_t meaning_of(const char *name)
{
    static GOnce once = G_ONCE_INIT;
    GRegex **patterns = g_once(&once, compile_patterns, NULL);
    g_autofree char *utf8 = ofly_decode_text(name, strlen(name), NULL);
    if (!utf8 || !g_utf8_validate(utf8, -1, NULL) || strlen(utf8) > 200) return MEANINGS;
    g_autofree char *plain = g_utf8_normalize(utf8, -1, G_NORMALIZE_NFKC);
    g_autofree char *lower = g_utf8_strdown(plain, -1);
    g_autofree char *key = g_regex_replace_literal(patterns[MEANINGS], lower, -1, 0, "", 0, NULL);
    size_t m = 0;
    while (m < MEANINGS && !g_regex_match(patterns[m], key, 0, NULL)) m++;
    return m;
}

bool ofly_roles_from_names(const char *const *names, size_t count, ofly_role *roles)
{
    size_t best[OFLY_ROLE_OTHER], holder[OFLY_ROLE_OTHER] = {0};
    for (int role = 0; role < OFLY_ROLE_OTHER; role++) best[role] = MEANINGS;
    for (size_t i = 0; i < count; i++) {
        size_t m = meaning_of(names[i]);
        roles[i] = OFLY_ROLE_OTHER;
        if (m == MEANINGS || m >= best[meanings[m].role]) continue;
        best[meanings[m].role] = m;
        holder[meanings[m].role] = i;
    }
    /* A lone "r" is a radius or a range. */
    bool colored =
        MAX(best[OFLY_ROLE_RED], MAX(best[OFLY_ROLE_GREEN], best[OFLY_ROLE_BLUE])) < MEANINGS;
    for (int role = 0; role < OFLY_ROLE_OTHER; role++)
        if (best[role] < MEANINGS && (colored || !ofly_is_color(role))) roles[holder[role]] = role;
    return MAX(best[OFLY_ROLE_X], best[OFLY_ROLE_Y]) < MEANINGS &&
           meanings[best[OFLY_ROLE_X]].degrees && meanings[best[OFLY_ROLE_Y]].degrees;
}

static bool has_name(const ofly_layout *layout, const char *name)
{
    for (uint32_t f = 0; f < layout->field_count; f++)
        if (strcmp(layout->fields[f].name, name) == 0) return true;
    return false;
}

void ofly_layout_add_named(ofly_layout *layout, const char *name, ofly_role role, ofly_type type,
                           uint32_t at)
{
    enum { SUFFIX_ROOM = 6 };
    ofly_field field = {.role = role, .type = type, .at = at};
    if (role != OFLY_ROLE_OTHER) name = ofly_role_name(role);
    g_autofree char *utf8 = ofly_decode_text(name, strlen(name), NULL);
    g_strlcpy(field.name, utf8 && *utf8 ? utf8 : "attribute", sizeof field.name - SUFFIX_ROOM);
    const char *end;
    g_utf8_validate(field.name, -1, &end);
    char *suffix = field.name + (end - field.name);
    *suffix = '\0';
    if (has_name(layout, field.name))
        g_snprintf(suffix, SUFFIX_ROOM, "_%u", layout->field_count + 1);
    ofly_layout_add(layout, field);
}

bool ofly_drop_gaps(const ofly_layout *layout, ofly_gaps gaps, uint64_t first, GByteArray *records,
                    GError **error)
{
    enum { STRIP = 512 };
    size_t size = layout->record_size, count = records->len / size, kept = 0;
    for (size_t start = 0; start < count; start += STRIP) {
        size_t length = MIN(STRIP, count - start);
        double axis[3][STRIP];
        for (int a = 0; a < 3; a++)
            ofly_field_decode(ofly_layout_find(layout, OFLY_ROLE_X + a),
                              records->data + start * size, size, length, axis[a]);
        for (size_t i = 0; i < length; i++) {
            ofly_vec at = ofly_xyz(axis[0][i], axis[1][i], axis[2][i]);
            if (ofly_is_finite(at)) {
                if (kept < start + i)
                    memcpy(records->data + kept * size, records->data + (start + i) * size, size);
                kept++;
            } else if (!ofly_is_gap(at, gaps)) {
                return ofly_fail(error,
                                 "point %" G_GUINT64_FORMAT " has a coordinate that is not finite",
                                 first + start + i + 1);
            }
        }
    }
    g_byte_array_set_size(records, kept * size);
    return true;
}

bool ofly_check_room(const ofly_input *input, uint64_t offset, uint64_t count, size_t size,
                     GError **error)
{
    uint64_t room = (ofly_input_size(input) - MIN(offset, ofly_input_size(input))) / MAX(size, 1);
    return !size || count <= room ||
           ofly_fail(error,
                     "%s: cut short: it holds %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
                     " records",
                     ofly_input_name(input), room, count);
}
