#include "io/asset.h"

#include "base/expansion.h"
#include "base/gzip.h"
#include "io/data_url.h"
#include "io/input.h"
#include "io/uri.h"

char *ofly_asset_resolve(const char *base, const char *reference, GError **error)
{
    if (ofly_is_data_url(reference)) return g_strdup(reference);
    if (ofly_is_data_url(base)) return ofly_fail_null(error, "a data: URI refers to %s", reference);
    return ofly_uri_resolve(base, reference, error);
}

const char *ofly_asset_name(const char *path)
{
    return ofly_is_data_url(path) ? "data: URI" : path;
}

/* At most, should the bytes be or hold JSON. */
static uint64_t parsed_size(GBytes *bytes)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    uint32_t values = 0;
    for (size_t i = 0; i < size; i++) values += data[i] == ',' || data[i] == '[';
    return values * sizeof(cJSON);
}

GBytes *ofly_asset_read(const char *path, uint64_t *transferred, GError **error)
{
    g_autoptr(GBytes) bytes = ofly_is_data_url(path)
                                  ? ofly_data_url_decode(path, error)
                                  : ofly_read_file(path, OFLY_MAX_ASSET_BYTES, error);
    if (!bytes) return NULL;
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    if (!ofly_is_data_url(path)) *transferred += size;
    if (!ofly_is_gzip(data, size)) return g_steal_pointer(&bytes);
    g_autoptr(GBytes) unzipped = ofly_gunzip(data, size, OFLY_MAX_ASSET_BYTES, error);
    if (unzipped && ofly_check_expanded(size, parsed_size(unzipped), error))
        return g_steal_pointer(&unzipped);
    ofly_fail_in(error, ofly_asset_name(path));
    return NULL;
}
