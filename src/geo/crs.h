/* Reference systems as text: WKT, a PROJ string, "EPSG:N" or, with heights, "EPSG:N+M". */
#pragma once

#include "base/vec.h"

bool ofly_crs_is_wkt(const char *crs);
bool ofly_crs_is_geocentric(const char *crs);

/* Software that reprojects a file does not always update what the file says. */
bool ofly_bounds_fit_degrees(ofly_box bounds);

/* Whether x and y are degrees. If `crs` is NULL or unknown the answer comes from `bounds`, and is
 * yes only for a shape that nothing but degrees gives. */
bool ofly_crs_is_geographic(const char *crs, ofly_box bounds);

/* EPSG codes; all but the first may be 0. A unit replaces that of its system. */
typedef struct {
    int system, unit, vertical, vertical_unit;
} ofly_crs_codes;

/* In codes where they can say it, else as WKT. Passes over codes that PROJ does not know. The
 * caller frees the result. */
char *ofly_crs_from_codes(ofly_crs_codes codes);

/* NULL if PROJ does not know the system. The caller frees the result. */
char *ofly_crs_to_wkt(const char *crs);
