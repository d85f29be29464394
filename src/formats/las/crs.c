#include "formats/las/crs.h"

#include "geo/crs.h"

#define PROJECTION "LASF_Projection"

enum { WKT_ID = 2112, PDAL_WKT2_ID = 4224, GEOTIFF_ID = 34735 };

/* See OGC GeoTIFF 1.1. */
enum {
    MODEL_KEY = 1024,
    GEODETIC_KEY = 2048,
    PROJECTED_KEY = 3072,
    PROJECTED_UNIT_KEY = 3076,
    VERTICAL_KEY = 4096,
    VERTICAL_UNIT_KEY = 4099,
};
enum { MODEL_PROJECTED = 1, MODEL_GEOGRAPHIC = 2, MODEL_GEOCENTRIC = 3 };
enum { FIRST_CODE = 1024, LAST_CODE = 32766 };

typedef struct __attribute__((packed)) {
    uint16_t id, location, count, value;
} geotiff_key;

static char *find_wkt(const ofly_las_frame *frame)
{
    static const struct {
        const char *user;
        int id;
    } places[] = {{PROJECTION, WKT_ID}, {"liblas", WKT_ID}, {PROJECTION, PDAL_WKT2_ID}};
    for (size_t p = 0; p < G_N_ELEMENTS(places); p++) {
        for (ofly_las_vlr vlr = {0};
             ofly_las_next_vlr(frame, places[p].user, places[p].id, &vlr);) {
            g_autofree char *text = g_strstrip(g_strndup((const char *)vlr.data, vlr.size));
            if (strpbrk(text, "[(")) return g_utf8_make_valid(text, -1);
        }
    }
    return NULL;
}

static int find_key(const ofly_las_frame *frame, int id)
{
    ofly_las_vlr vlr = {0};
    if (!ofly_las_next_vlr(frame, PROJECTION, GEOTIFF_ID, &vlr)) return 0;
    const geotiff_key *keys = (const geotiff_key *)vlr.data;
    for (size_t i = 1; i < vlr.size / sizeof *keys && i <= keys[0].value; i++)
        if (keys[i].id == id && keys[i].location == 0) return keys[i].value;
    return 0;
}

/* 0 unless the key holds a code of EPSG's. */
static int find_code(const ofly_las_frame *frame, int id)
{
    int value = find_key(frame, id);
    return value >= FIRST_CODE && value <= LAST_CODE ? value : 0;
}

static int find_model(const ofly_las_frame *frame)
{
    int stated = find_key(frame, MODEL_KEY);
    return stated                           ? stated
           : find_key(frame, PROJECTED_KEY) ? MODEL_PROJECTED
           : find_key(frame, GEODETIC_KEY)  ? MODEL_GEOGRAPHIC
                                            : 0;
}

static int key_of_system(int model)
{
    return model == MODEL_GEOGRAPHIC || model == MODEL_GEOCENTRIC ? GEODETIC_KEY : PROJECTED_KEY;
}

static bool wkt_rules(const ofly_las_header *header)
{
    return header->encoding & OFLY_LAS_WKT || ofly_las_is_wide(header);
}

char *ofly_las_crs(const ofly_las_frame *frame, bool *geographic)
{
    ofly_box bounds = ofly_las_frame_bounds(frame);
    int model = find_model(frame);
    ofly_crs_codes codes = {find_code(frame, key_of_system(model)),
                            find_code(frame, PROJECTED_UNIT_KEY), find_code(frame, VERTICAL_KEY),
                            find_code(frame, VERTICAL_UNIT_KEY)};
    char *wkt = wkt_rules(&frame->header) || !codes.system ? find_wkt(frame) : NULL;
    *geographic = wkt || !model ? ofly_crs_is_geographic(wkt, bounds)
                                : model == MODEL_GEOGRAPHIC && ofly_bounds_fit_degrees(bounds);
    return wkt || !codes.system ? wkt : ofly_crs_from_codes(codes);
}

/* A file may state its system only once. */
static void remove_crs(ofly_las_frame *frame)
{
    ofly_las_remove_vlrs(frame, PROJECTION, OFLY_LAS_ANY_ID);
    ofly_las_remove_vlrs(frame, "liblas", WKT_ID);
}

static bool state_as_keys(ofly_las_frame *frame, const char *crs, bool geographic)
{
    guint64 code;
    if (wkt_rules(&frame->header) || g_ascii_strncasecmp(crs, "EPSG:", 5) != 0 ||
        !g_ascii_string_to_unsigned(crs + 5, 10, FIRST_CODE, LAST_CODE, &code, NULL))
        return false;
    int model = geographic                    ? MODEL_GEOGRAPHIC
                : ofly_crs_is_geocentric(crs) ? MODEL_GEOCENTRIC
                                              : MODEL_PROJECTED;
    geotiff_key keys[] = {{1, 1, 0, 2}, /* The directory's version, and how many follow. */
                          {MODEL_KEY, 0, 1, model},
                          {key_of_system(model), 0, 1, code}};
    remove_crs(frame);
    ofly_las_add_vlr(frame, PROJECTION, GEOTIFF_ID, keys, sizeof keys);
    return true;
}

static void state_as_wkt(ofly_las_frame *frame, const char *wkt)
{
    remove_crs(frame);
    ofly_las_frame_upgrade(frame);
    frame->header.encoding |= OFLY_LAS_WKT;
    ofly_las_add_vlr(frame, PROJECTION, WKT_ID, wkt, MIN(strlen(wkt) + 1, OFLY_LAS_MAX_VLR_SIZE));
}

void ofly_las_state_crs(ofly_las_frame *frame, const char *crs, bool geographic)
{
    g_autofree char *own = ofly_las_crs(frame, &(bool){false});
    bool wide = ofly_las_is_wide(&frame->header);
    bool has_keys = ofly_las_next_vlr(frame, PROJECTION, GEOTIFF_ID, &(ofly_las_vlr){0});
    if (!has_keys && (wide || (own && frame->header.minor >= 4)))
        frame->header.encoding |= OFLY_LAS_WKT;
    if (own ? !(wide && has_keys) : !crs || state_as_keys(frame, crs, geographic)) return;
    g_autofree char *wkt = ofly_crs_to_wkt(own ? own : crs);
    /* What PROJ does not know is better kept in the wrong form than lost. */
    if (wkt || !own) state_as_wkt(frame, wkt ? wkt : crs);
}
