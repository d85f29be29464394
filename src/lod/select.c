#include "lod/select.h"

#include "base/clock.h"
#include "lod/measure.h"
#include "lod/queue.h"

enum { HINTS = 32 }; /* Refinements near the head of the queue whose needs are loaded ahead. */

typedef struct {
    const ofly_select_desc *desc;
    ofly_selection *out;
    GArray *queue; /* Of ofly_candidate. */
} selector;

/* What stands between a node and its refinement. */
typedef struct {
    bool pending, failed;
    bool unrequested; /* The eye is outside a child's request volume. */
} obstacles;

static bool is_resident(const ofly_resource *resource, obstacles *found)
{
    found->failed |= resource->residence == OFLY_FAILED;
    found->pending |= resource->residence < OFLY_RESIDENT;
    return resource->residence == OFLY_RESIDENT;
}

static bool cost_is_unknown(const ofly_select_desc *desc, const ofly_node *node)
{
    return (node->points == OFLY_UNKNOWN && desc->point_budget) ||
           (node->triangles == OFLY_UNKNOWN && desc->triangle_budget);
}

static void check_content(selector *select, const ofly_node *node, double priority,
                          obstacles *found)
{
    const ofly_select_desc *desc = select->desc;
    ofly_resource *resource = node->content_from;
    bool cost_unknown = cost_is_unknown(desc, node);
    if (cost_unknown && desc->mode != OFLY_SELECT_READY)
        ofly_pager_want(desc->pager, resource, priority);
    if (cost_unknown || desc->mode == OFLY_SELECT_READY || resource->residence == OFLY_FAILED)
        is_resident(resource, found);
}

static ofly_visit at_moments(ofly_visit visit, ofly_moments moments)
{
    visit.moments = moments;
    return visit;
}

static void gather_children(selector *select, ofly_visit like, const ofly_node *parent,
                            double priority, obstacles *found);

static void gather_either(selector *select, ofly_visit like, const ofly_visit *choice,
                          double priority, obstacles *found);

/* Adds a visit, modeled on `like`, for each of `nodes` that is in view. */
static void gather(selector *select, ofly_visit like, ofly_node *nodes, uint32_t count,
                   double priority, obstacles *found)
{
    for (ofly_node *node = nodes; node < nodes + count; node++) {
        ofly_visit visit = like;
        visit.node = node;
        select->out->visited++;
        const ofly_visit *parent =
            like.parent ? ofly_selection_at(select->out, like.parent - 1) : NULL;
        if (!ofly_measure_visit(select->desc, parent, &visit)) {
            found->unrequested |= !ofly_is_requested(select->desc, node);
            select->out->culled++;
        } else if (node->coarse) {
            gather_either(select, like, &visit, priority, found);
        } else if (isinf(node->error) && !ofly_node_has_content(node)) {
            gather_children(select, at_moments(like, visit.moments), node, priority, found);
        } else {
            if (node->content_from && !visit.content_culled)
                check_content(select, node, priority, found);
            if (!visit.parent) visit.parent = select->out->visits->len + 1;
            visit.parent--;
            g_array_append_val(select->out->visits, visit);
        }
    }
}

/* `like.parent` is one more than the parent's index, or 0 for a root. */
static void gather_children(selector *select, ofly_visit like, const ofly_node *parent,
                            double priority, obstacles *found)
{
    ofly_resource *page = parent->children_from;
    if (++like.depth > OFLY_MAX_DEPTH) {
        found->failed = true;
    } else if (!page) {
        gather(select, like, parent->children, parent->child_count, priority, found);
    } else {
        if (select->desc->mode != OFLY_SELECT_READY)
            ofly_pager_want(select->desc->pager, page, priority);
        if (is_resident(page, found))
            gather(select, like, page->payload->top, page->payload->top_count, priority, found);
    }
}

/* The children of a node that wants them, if they are all there; else its coarse tree. */
static void gather_either(selector *select, ofly_visit like, const ofly_visit *choice,
                          double priority, obstacles *found)
{
    uint32_t first = select->out->visits->len;
    obstacles finer = {0};
    ofly_moments coarse = choice->moments & ~choice->finer;
    if (choice->finer)
        gather_children(select, at_moments(like, choice->finer), choice->node, priority, &finer);
    if (finer.pending && select->desc->mode == OFLY_SELECT_EXACT) {
        found->pending = true;
        return;
    }
    if (finer.pending || finer.failed) {
        select->out->undecided |= finer.pending;
        g_array_set_size(select->out->visits, first);
        coarse = choice->moments;
    }
    like.depth++;
    if (coarse) gather(select, at_moments(like, coarse), choice->node->coarse, 1, priority, found);
}

/* Starts the loads that the refinement of `parent` will wait for. `node` is it or a group in it. */
static void hint_children(const ofly_select_desc *desc, const ofly_visit *parent,
                          const ofly_node *node)
{
    if (node->children_from) ofly_pager_hint(desc->pager, node->children_from);
    for (uint32_t i = 0; !node->children_from && i < node->child_count; i++) {
        ofly_visit visit = {
            .node = &node->children[i], .layer = parent->layer, .moments = parent->moments};
        const ofly_node *child = visit.node;
        bool is_group = isinf(child->error) && !ofly_node_has_content(child);
        bool waits = child->content_from && cost_is_unknown(desc, child);
        if (!(is_group || waits) || !ofly_measure_visit(desc, parent, &visit)) continue;
        if (is_group) hint_children(desc, parent, child);
        if (waits && !visit.content_culled) ofly_pager_hint(desc->pager, child->content_from);
    }
}

static void wait_for_requests(selector *select)
{
    for (unsigned i = 0; i < MIN(select->queue->len, HINTS); i++) {
        uint32_t index = g_array_index(select->queue, ofly_candidate, i).visit;
        const ofly_visit *next = ofly_selection_at(select->out, index);
        hint_children(select->desc, next, next->node);
    }
    double began = ofly_now_ms();
    ofly_pager_settle(select->desc->pager);
    select->out->waited_ms += ofly_now_ms() - began;
}

/* Appends the visits that would take the place of `parent`, or the roots of `layer`. */
static obstacles expand(selector *select, const ofly_visit *parent, uint32_t index, size_t layer)
{
    const ofly_select_desc *desc = select->desc;
    ofly_selection *out = select->out;
    uint64_t visited = out->visited, culled = out->culled;
    for (uint32_t first = out->visits->len;; g_array_set_size(out->visits, first)) {
        obstacles found = {0};
        out->visited = visited;
        out->culled = culled;
        if (parent) {
            ofly_visit like = {.layer = parent->layer,
                               .parent = index + 1,
                               .depth = parent->depth,
                               .moments = parent->finer ? parent->finer : parent->moments};
            gather_children(select, like, parent->node, parent->ratio, &found);
        } else {
            gather(select, (ofly_visit){.layer = &desc->layers[layer], .moments = OFLY_ALL_MOMENTS},
                   desc->roots[layer]->top, desc->roots[layer]->top_count, INFINITY, &found);
        }
        out->undecided |= found.pending && desc->mode != OFLY_SELECT_EXACT;
        if (!found.pending || desc->mode != OFLY_SELECT_EXACT) return found;
        wait_for_requests(select);
    }
}

/* Capped, so that no sum of what files claim can overflow. */
static ofly_cost cost_of(const ofly_visit *visit)
{
    if (visit->content_culled || ofly_visit_is_outline(visit)) return (ofly_cost){0};
    ofly_cost cost = ofly_node_cost(visit->node);
    return (ofly_cost){MIN(cost.points, UINT32_MAX), MIN(cost.triangles, UINT32_MAX)};
}

/* The selection's cost with the visits from `first` on added, and `removed` taken away. */
static ofly_cost cost_with(const ofly_selection *out, uint32_t first, ofly_cost removed)
{
    ofly_cost total = {out->cost.points - removed.points, out->cost.triangles - removed.triangles};
    for (uint32_t i = first; i < out->visits->len; i++) {
        ofly_cost added = cost_of(ofly_selection_at(out, i));
        total.points += added.points;
        total.triangles += added.triangles;
    }
    return total;
}

static void enqueue_from(selector *select, uint32_t first)
{
    const ofly_select_desc *desc = select->desc;
    for (uint32_t i = first; i < select->out->visits->len; i++) {
        const ofly_visit *visit = ofly_selection_at(select->out, i);
        const ofly_resource *content = visit->node->content_from;
        /* Its children are the only way left to show a node that did not load. */
        bool lost = content && content->residence == OFLY_FAILED;
        bool refines = desc->mode == OFLY_SELECT_READY ? visit->node->refined_in == desc->stamp
                                                       : visit->ratio > 1 || lost;
        if (refines && ofly_node_has_children(visit->node))
            ofly_queue_push(select->queue, (ofly_candidate){visit->ratio, i});
    }
}

static bool over_budget(const ofly_select_desc *desc, ofly_cost cost)
{
    return (desc->point_budget && cost.points > desc->point_budget) ||
           (desc->triangle_budget && cost.triangles > desc->triangle_budget);
}

static void refine(selector *select, uint32_t index)
{
    const ofly_select_desc *desc = select->desc;
    ofly_selection *out = select->out;
    ofly_visit parent = *ofly_selection_at(out, index);
    uint32_t first = out->visits->len;
    obstacles found = expand(select, &parent, index, 0);

    /* A node that is replaced stays until all that replaces it is there, so that no hole opens. */
    bool replaced = parent.node->refine == OFLY_REFINE_REPLACE && ofly_visit_is_shown(&parent);
    bool blocked =
        replaced ? found.pending || found.failed : found.pending && desc->mode == OFLY_SELECT_KNOWN;
    blocked |= (found.pending || found.failed) && first == out->visits->len;
    if (replaced && !blocked && ofly_follows_tile_rule(&parent) &&
        (found.unrequested || first == out->visits->len)) {
        ofly_selection_at(out, index)->error_px = 0; /* Nothing finer is on offer. */
        blocked = true;
    }
    parent.refined = true;
    bool goes = replaced && !ofly_visit_moments(&parent);
    ofly_cost cost =
        cost_with(out, first, goes ? cost_of(ofly_selection_at(out, index)) : (ofly_cost){0});
    out->budget_hit |= !blocked && over_budget(desc, cost);
    if (out->budget_hit) out->cutoff = CLAMP(parent.ratio, 1, 1e30);
    if (blocked || out->budget_hit) {
        g_array_set_size(out->visits, first);
        return;
    }
    out->cost = cost;
    parent.first_child = first;
    parent.child_count = out->visits->len - first;
    parent.node->refined_in = desc->stamp;
    *ofly_selection_at(out, index) = parent;
    enqueue_from(select, first);
}

void ofly_select(const ofly_select_desc *desc, ofly_selection *selection)
{
    GArray *visits = selection->visits ? g_array_set_size(selection->visits, 0)
                                       : g_array_new(FALSE, FALSE, sizeof(ofly_visit));
    *selection = (ofly_selection){.visits = visits, .cutoff = 1};
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(ofly_candidate));
    selector select = {desc, selection, queue};

    for (size_t layer = 0; layer < desc->layer_count; layer++) expand(&select, NULL, 0, layer);
    selection->cost = cost_with(selection, 0, (ofly_cost){0});
    selection->budget_hit = over_budget(desc, selection->cost);
    enqueue_from(&select, 0);
    while (queue->len && !selection->budget_hit) refine(&select, ofly_queue_pop(queue));
}

void ofly_selection_clear(ofly_selection *selection)
{
    g_clear_pointer(&selection->visits, g_array_unref);
}
