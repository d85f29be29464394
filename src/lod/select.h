/* Chooses the nodes for a frame: one traversal for every source. The node that lacks the most
 * detail refines first, until none lacks any or the next would break the budget. */
#pragma once

#include "lod/pager.h"
#include "lod/view.h"

/* A fade looks back at this many moments, the present first. A set of them has a bit for each. */
enum { OFLY_MOMENTS = 16, OFLY_ALL_MOMENTS = (1 << OFLY_MOMENTS) - 1 };
typedef uint16_t ofly_moments;

typedef enum {
    OFLY_SELECT_EXACT, /* Waits for what it must know, so it chooses as if all were known. */
    OFLY_SELECT_KNOWN, /* Requests what it would like to know, and goes on without it. */
    OFLY_SELECT_READY, /* The part of the KNOWN choice with the same stamp that is loaded. */
} ofly_select_mode;

typedef struct {
    const ofly_layer *layers;
    ofly_payload *const *roots; /* One for each layer. */
    size_t layer_count;
    const ofly_view *views;
    size_t view_count;
    uint64_t point_budget, triangle_budget; /* 0: none. */
    ofly_pager *pager;
    ofly_select_mode mode;
    uint32_t stamp; /* Differs from frame to frame, and from 0. */
    /* For a fade, the ratio above which a node refines at each moment. `views` then goes on with
     * those of each earlier moment, which decide detail, while the present ones cull. */
    const double *cutoffs;
} ofly_select_desc;

/* A node in view. Groups get none: their children stand in their place. */
typedef struct {
    ofly_node *node;
    const ofly_layer *layer;
    uint32_t parent; /* Index of its visit; its own for a root. */
    uint32_t first_child, child_count;
    uint32_t depth;
    bool refined;
    bool content_culled;
    ofly_moments moments, finer; /* At which it is reached, and at which it wants to refine. */
    uint16_t seen_by;            /* A bit for each view that sees its content. */
    double ratio;                /* Detail wanted over detail held. Above 1 it wants to refine. */
    double error_px;             /* What it lacks, on screen. */
} ofly_visit;

typedef struct {
    GArray *visits; /* Of ofly_visit, parents first. */
    uint64_t visited, culled;
    ofly_cost cost; /* Above a budget only if the roots alone are. */
    bool budget_hit;
    double cutoff;  /* The ratio of the node that the budget stopped; else 1. */
    bool undecided; /* Something that is still loading could change the choice. */
    double waited_ms;
} ofly_selection;

/* Replaces the contents of `selection`, which starts zeroed. */
void ofly_select(const ofly_select_desc *desc, ofly_selection *selection);
void ofly_selection_clear(ofly_selection *selection);

static inline ofly_visit *ofly_selection_at(const ofly_selection *selection, uint32_t index)
{
    return &g_array_index(selection->visits, ofly_visit, index);
}

static inline bool ofly_visit_is_outline(const ofly_visit *visit)
{
    const ofly_node *node = visit->node;
    return node->outlined && (ofly_node_has_children(node) ? !visit->refined : visit->ratio <= 1);
}

/* The moments at which its children do not take its place. */
static inline ofly_moments ofly_visit_moments(const ofly_visit *visit)
{
    if (!visit->refined || visit->node->refine == OFLY_REFINE_ADD) return visit->moments;
    return visit->finer ? visit->moments & ~visit->finer : 0;
}

/* Whether its content is among those chosen. */
static inline bool ofly_visit_is_shown(const ofly_visit *visit)
{
    const ofly_node *node = visit->node;
    bool exists =
        node->content_from ? node->content_from->residence != OFLY_FAILED : node->content != NULL;
    return exists && !visit->content_culled && !ofly_visit_is_outline(visit) &&
           ofly_visit_moments(visit);
}
