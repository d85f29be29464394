#include "formats/inplace/metadata.h"

#include <xxhash.h>

#include "geo/crs.h"
#include "io/input.h"

enum { MAX_METADATA_BYTES = 16 << 20 };

ofly_claim ofly_metadata_claim(const ofly_probe *probe, const char *name, const char *sibling)
{
    g_autofree char *folder =
        probe->is_folder ? g_strdup(probe->path) : g_path_get_dirname(probe->path);
    g_autofree char *base = g_path_get_basename(probe->path);
    g_autofree char *file = g_build_filename(folder, name, NULL);
    g_autofree char *other = g_build_filename(folder, sibling, NULL);
    if (probe->is_folder ? !g_file_test(file, G_FILE_TEST_EXISTS) : strcmp(base, name) != 0)
        return OFLY_CLAIM_NONE;
    return ofly_exists(other) ? OFLY_CLAIM_VARIANT : OFLY_CLAIM_NONE;
}

cJSON *ofly_metadata_read(ofly_index *index, const char *path, const char *name, GError **error)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    index->name = g_build_filename(path, is_folder ? name : NULL, NULL);
    g_autoptr(ofly_input) input = ofly_input_open(index->name, error);
    cJSON *json = input ? ofly_read_json(index->name, MAX_METADATA_BYTES, error) : NULL;
    if (!json) return NULL;
    g_autofree char *text = ofly_json_print(json);
    index->stamp = ofly_input_stamp(input);
    index->fingerprint = XXH3_64bits(text, strlen(text));
    return json;
}

char *ofly_metadata_sibling(const ofly_index *index, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(index->name);
    return g_build_filename(folder, name, NULL);
}

bool ofly_metadata_finish(ofly_index *index, const cJSON *json, GError **error)
{
    double points = ofly_number_at(json, "points");
    index->points = points >= 0 && points < 0x1p63 ? (uint64_t)points : OFLY_UNKNOWN;
    index->geographic = ofly_crs_is_geographic(index->crs, index->claimed);
    return ofly_index_check(index, error);
}

bool ofly_metadata_add_field(ofly_index *index, const char *name, ofly_type type, double scale,
                             double offset, GError **error)
{
    ofly_layout *layout = &index->layout;
    if (layout->field_count >= OFLY_MAX_FIELDS)
        return ofly_fail(error, "a point may have at most %d attributes", OFLY_MAX_FIELDS);
    ofly_field field = {.type = type, .at = layout->record_size, .scale = scale, .offset = offset};
    while (field.role < OFLY_ROLE_OTHER &&
           (g_ascii_strcasecmp(name, ofly_role_name(field.role)) != 0 ||
            ofly_layout_find(layout, field.role)))
        field.role++;
    g_strlcpy(field.name, field.role < OFLY_ROLE_OTHER ? ofly_role_name(field.role) : name,
              sizeof field.name);
    ofly_layout_add_unique(layout, field, sizeof field.name - 1);
    return true;
}
