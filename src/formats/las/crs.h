/* The records in which LAS states its reference system: GeoTIFF keys, or WKT. */
#pragma once

#include "formats/las/frame.h"

/* As in geo/crs.h, or NULL. The caller frees it. */
char *ofly_las_crs(const ofly_las_frame *frame, bool *geographic);

/* Makes the frame state a system in the way that its point format allows: its own or, if it has
 * none, `crs`, which may be NULL. */
void ofly_las_state_crs(ofly_las_frame *frame, const char *crs, bool geographic);
