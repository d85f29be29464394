/* The inside of a resource, for the pager and its parts. */
#pragma once

#include "lod/content.h"
#include "lod/layer.h"

/* What a cache that loads on demand would say. Counts follow from this alone. */
typedef enum {
    OFLY_ABSENT,
    OFLY_HINTED, /* Absent, but being loaded ahead. */
    /* Failed in an earlier frame. It passes for absent until it is wanted, so that a frame does not
     * depend on those before it. */
    OFLY_FAILED_BEFORE,
    OFLY_REQUESTED,
    OFLY_RESIDENT,
    OFLY_FAILED,
} ofly_residence;

/* How far the real load is. Guarded by the loader's lock. */
typedef enum { OFLY_JOB_IDLE, OFLY_JOB_WAITING, OFLY_JOB_RUNNING, OFLY_JOB_DONE } ofly_job;

/* What loading ahead has to get out of a resource; see sketch.h. */
typedef enum { OFLY_NEED_BYTES, OFLY_NEED_POINT_COUNT, OFLY_NEED_COSTS, OFLY_NEED_NODES } ofly_need;

struct ofly_resource {
    const ofly_layer *layer;
    ofly_resource *owner; /* Whose payload names this one; NULL if the roots' does. */
    ofly_need need;
    const ofly_payload *named_by;
    uint64_t place; /* That its payload will have. */

    /* The pager's. */
    ofly_residence residence;
    uint32_t dependents; /* Resources that this one owns and that are not absent. */
    uint64_t wanted_in;  /* The last frame that used it. */
    double priority;     /* In that frame; the greatest loads first. */
    double requested_ms;
    GList link; /* In the list for its residence. */

    /* The link's. */
    double arrives_ms; /* NaN until it is on a lane. */

    /* The loader's. The results may be read once the job is done. */
    ofly_job job;
    GList job_link;
    ofly_payload *payload;
    GError *error;
    double started_ms, done_ms;

    _Alignas(16) char key[];
};

typedef struct {
    ofly_node *nodes;
    uint32_t count;
} ofly_node_run;

/* NULL if the payload has no such content. */
ofly_content *ofly_payload_content(const ofly_payload *payload, uint32_t index);

/* NULL unless it is loaded. */
ofly_content *ofly_node_content(const ofly_node *node);

/* As the index gives them, else as loaded; 0 while neither is known. */
ofly_cost ofly_node_cost(const ofly_node *node);
