/* PROJ, which is loaded for the first reference system that needs it, and never uses the network.
 */
#pragma once

#include <proj.h>
#include <proj_experimental.h>

#include "base/error.h"

/* clang-format off */
#define OFLY_PROJ_FUNCTIONS(X) \
    X(context_create) X(context_destroy) X(context_set_enable_network) X(log_func) X(create) \
    X(destroy) X(create_crs_to_crs_from_pj) X(normalize_for_visualization) X(trans) \
    X(get_source_crs) X(as_wkt) X(uom_get_info_from_database) X(crs_alter_cs_linear_unit) \
    X(create_vertical_crs) X(create_compound_crs) \
    X(get_type) X(get_name) X(crs_get_sub_crs) X(crs_get_coordinate_system) X(cs_get_axis_count) \
    X(cs_get_axis_info) X(crs_demote_to_2D) X(is_equivalent_to_with_ctx) X(identify) \
    X(list_get) X(list_get_count) X(list_destroy) X(int_list_destroy)
/* clang-format on */
#define OFLY_PROJ_DECLARE(name) typeof(proj_##name) *(name);

/* For one thread at a time. */
typedef struct {
    PJ_CONTEXT *context;
    GPtrArray *kept;
    OFLY_PROJ_FUNCTIONS(OFLY_PROJ_DECLARE)
} ofly_proj;

bool ofly_proj_open(ofly_proj *proj, GError **error);
void ofly_proj_close(ofly_proj *proj); /* Accepts a zeroed one, or one that failed to open. */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ofly_proj, ofly_proj_close)

/* Returns `object`, which may be NULL, and destroys it on closing. */
PJ *ofly_proj_keep(const ofly_proj *proj, PJ *object);

/* The system that a text of geo/crs.h names, kept; or NULL. */
PJ *ofly_proj_crs(const ofly_proj *proj, const char *text);

/* These accept NULL. The second drops a system's attached way to WGS 84. */
PJ_TYPE ofly_proj_type(const ofly_proj *proj, const PJ *object);
PJ *ofly_proj_unbound(const ofly_proj *proj, PJ *crs);

/* Meters or radians in the unit of an axis; 0 if the system has no such axis of its own. */
double ofly_proj_unit(const ofly_proj *proj, const PJ *crs, int axis);
