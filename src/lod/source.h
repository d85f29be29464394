/* What a format fills in to be drawn. Embed it as the first member of the format's own struct. */
#pragma once

#include "base/json.h"
#include "geo/warp.h"
#include "lod/reuse.h"

typedef struct ofly_source ofly_source;

struct ofly_source {
    /* Fills an empty payload. `key` is one given to ofly_payload_add_resource, or NULL for the
     * payload whose top nodes are the roots. Many threads call it at once. The error names the
     * file and the node. */
    bool (*load)(ofly_source *source, const void *key, ofly_payload *payload, GError **error);
    void (*free)(ofly_source *source); /* Frees all but the text and JSON below. */
    ofly_reuse *reuse;                 /* Owned. Needed if `load` calls ofly_payload_set_file. */

    const char *format;   /* As `info` shows it. */
    char *name;           /* The path, for messages. */
    char *crs;            /* WKT or "EPSG:N"; NULL if unknown. */
    GStrv attributes;     /* Names of all that the points carry. */
    cJSON *details;       /* An object whose members `info` adds to its own; or NULL. */
    GStrv credits;        /* Plain text: whom its provider wants named in every frame; or NULL. */
    GStrv logos;          /* Images to show with them: names for ofly_read_file, or data: URIs. */
    uint64_t fingerprint; /* Of the data, not of its path or date. */

    /* As far as the index knows them, or OFLY_UNKNOWN. `depth` is the deepest level, from 0. */
    uint64_t points, nodes, depth;
    uint64_t triangles; /* Over all levels; 0 without meshes. */
    ofly_box bounds;
    const ofly_volume *volume; /* Optional: tighter than `bounds`, for data that lies aslant. */
    ofly_spread spread;        /* Its `core` is what default cameras frame, for meshes too. */
    ofly_columns columns; /* Those that hold something: color that is all zero is not among them. */
    bool geographic;      /* x and y are degrees of longitude and latitude. */
    bool on_globe;        /* Earth-centered, Earth-fixed meters. */
    double max_error;     /* Its default, in pixels; 0: that for point spacing. */
    ofly_vec origin;      /* Added to its coordinates to give those of `crs`. */

    /* Set when a scene places it on the globe. That moves `volume` and `spread.core` there, but not
     * `bounds`. */
    ofly_warp *warp;
    ofly_volume placed_volume;
};

void ofly_source_free(ofly_source *source); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_source, ofly_source_free)

/* Loads one resource now, on this thread; NULL loads the roots. */
ofly_payload *ofly_source_load(ofly_source *source, const ofly_resource *resource,
                               const ofly_style *style, GError **error);
