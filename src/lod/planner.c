#include "lod/planner.h"

#include "base/clock.h"
#include "lod/loader.h"

/* Of a budget. The rest is for the levels that fade out. */
static const double SHARE_BEFORE_FADING = 0.75;

struct ofly_planner {
    ofly_planner_desc desc;
    GPtrArray *roots;
    ofly_pager *pager;
    ofly_select_desc frame;
    ofly_selection wanted, ready;
    double cutoffs[OFLY_MOMENTS];
    uint64_t last_plan_bytes;
    double select_ms;
};

void ofly_plan_clear(ofly_plan *plan)
{
    ofly_draw_list_clear(&plan->list);
    while (plan->view_list_count) ofly_draw_list_clear(&plan->view_lists[--plan->view_list_count]);
    g_clear_pointer(&plan->view_lists, g_free);
    ofly_loads_clear(&plan->loads);
}

ofly_planner *ofly_planner_new(const ofly_planner_desc *desc, GError **error)
{
    g_autoptr(ofly_planner) planner = g_new0(ofly_planner, 1);
    planner->desc = *desc;
    planner->pager = ofly_pager_new(&desc->paging);
    planner->roots = g_ptr_array_new_with_free_func((GDestroyNotify)ofly_payload_free);
    for (const ofly_layer *layer = desc->layers; layer < desc->layers + desc->layer_count;
         layer++) {
        ofly_payload *roots = ofly_source_load(layer->source, NULL, &layer->style, error);
        if (!roots) return NULL;
        ofly_payload_adopt(roots, layer, NULL);
        g_ptr_array_add(planner->roots, roots);
    }
    planner->frame = (ofly_select_desc){.layers = desc->layers,
                                        .roots = (ofly_payload *const *)planner->roots->pdata,
                                        .layer_count = desc->layer_count,
                                        .point_budget = desc->point_budget,
                                        .triangle_budget = desc->triangle_budget,
                                        .pager = planner->pager};
    return g_steal_pointer(&planner);
}

void ofly_planner_free(ofly_planner *planner)
{
    if (!planner) return;
    ofly_pager_free(planner->pager);
    g_ptr_array_unref(planner->roots);
    ofly_selection_clear(&planner->wanted);
    ofly_selection_clear(&planner->ready);
    g_free(planner);
}

static bool waits(const ofly_planner *planner)
{
    return planner->desc.paging.loading == OFLY_LOADING_COMPLETE;
}

static ofly_select_mode choosing_mode(const ofly_planner *planner)
{
    return waits(planner) ? OFLY_SELECT_EXACT : OFLY_SELECT_KNOWN;
}

static void run_selection(ofly_planner *planner, ofly_select_desc desc, ofly_select_mode mode,
                          ofly_selection *selection)
{
    double began = ofly_now_ms();
    desc.mode = mode;
    ofly_select(&desc, selection);
    planner->select_ms += ofly_now_ms() - began - selection->waited_ms;
}

static double cutoff_at(ofly_planner *planner, int moment)
{
    planner->frame.stamp++;
    ofly_select_desc plain = planner->frame;
    if (!plain.point_budget && !plain.triangle_budget) return 1;
    plain.views += moment * plain.view_count;
    plain.cutoffs = NULL;
    plain.point_budget = (uint64_t)ceil((double)plain.point_budget * SHARE_BEFORE_FADING);
    plain.triangle_budget = (uint64_t)ceil((double)plain.triangle_budget * SHARE_BEFORE_FADING);
    run_selection(planner, plain, choosing_mode(planner), &planner->wanted);
    return planner->wanted.cutoff;
}

/* Detail also changes as the budget reaches further or less far, and that fades too. */
static void find_cutoffs(ofly_planner *planner)
{
    double *cutoffs = planner->cutoffs;
    cutoffs[OFLY_MOMENTS - 1] = cutoff_at(planner, OFLY_MOMENTS - 1);
    cutoffs[0] = cutoff_at(planner, 0);
    bool within_budget = cutoffs[0] == 1 && cutoffs[OFLY_MOMENTS - 1] == 1;
    for (int m = 1; m < OFLY_MOMENTS - 1; m++)
        cutoffs[m] = within_budget ? 1 : cutoff_at(planner, m);
    planner->frame.cutoffs = cutoffs;
}

/* Selects, and asks for the contents. Returns about how much memory the absent ones will take. */
static uint64_t choose(ofly_planner *planner)
{
    const ofly_selection *wanted = &planner->wanted;
    planner->frame.stamp++;
    run_selection(planner, planner->frame, choosing_mode(planner), &planner->wanted);
    uint64_t incoming = 0;
    for (uint32_t i = 0; i < wanted->visits->len; i++) {
        const ofly_visit *visit = ofly_selection_at(wanted, i);
        ofly_resource *resource = visit->node->content_from;
        /* A frame that does not wait shows coarser nodes meanwhile, so it wants those too. */
        if (!resource || (waits(planner) && !ofly_visit_is_shown(visit))) continue;
        double priority =
            visit->parent == i ? INFINITY : ofly_selection_at(wanted, visit->parent)->ratio;
        ofly_pager_want(planner->pager, resource, priority);
        if (resource->residence == OFLY_REQUESTED)
            incoming += ofly_points_bytes(ofly_node_cost(visit->node).points);
    }
    return incoming * planner->desc.paging.copies;
}

bool ofly_planner_begin(ofly_planner *planner, const ofly_view *views, size_t view_count,
                        double time_ms)
{
    planner->frame.views = views;
    planner->frame.view_count = view_count;
    planner->select_ms = 0;
    ofly_pager_begin_frame(planner->pager, time_ms);
    if (planner->desc.fades) find_cutoffs(planner);
    uint64_t incoming = choose(planner);
    if (!waits(planner)) return true;
    ofly_pager_make_room(planner->pager, incoming);
    /* A little over is worth the overlap, even with the smallest cache. */
    return incoming < 16 << 20 ||
           planner->last_plan_bytes + incoming <= planner->desc.paging.cache_bytes;
}

/* Every how many points are drawn: 1, unless the roots alone are over the budget. */
static uint64_t thinning(const ofly_planner *planner, const ofly_selection *selection)
{
    uint64_t budget = planner->desc.point_budget, points = selection->cost.points;
    return budget && points > budget ? (points - 1) / budget + 1 : 1;
}

static void count_wanted(const ofly_planner *planner, ofly_plan *plan)
{
    const ofly_selection *wanted = &planner->wanted;
    uint64_t step = thinning(planner, wanted);
    plan->visited = wanted->visited;
    plan->culled = wanted->culled;
    plan->budget_hit = wanted->budget_hit || planner->cutoffs[0] > 1;
    plan->full_detail = !wanted->undecided;
    for (uint32_t i = 0; i < wanted->visits->len; i++) {
        const ofly_visit *visit = ofly_selection_at(wanted, i);
        plan->nodes_wanted += ofly_visit_is_outline(visit);
        if (!ofly_visit_is_shown(visit)) continue;
        plan->nodes_wanted++;
        plan->points_wanted += ofly_node_cost(visit->node).points / step;
    }
}

static ofly_draw_list list_for_view(const ofly_selection *all, size_t view, uint64_t step)
{
    g_autoptr(GArray) visits = g_array_copy(all->visits);
    ofly_selection own = {.visits = visits};
    for (uint32_t i = 0; i < visits->len; i++) {
        ofly_visit *visit = ofly_selection_at(&own, i);
        if (visit->seen_by >> view & 1) continue;
        /* Such a visit shows neither its content nor an outline. */
        visit->content_culled = visit->refined = true;
        visit->ratio = INFINITY;
    }
    return ofly_draw_list_of(&own, step);
}

static void add_view_lists(const ofly_planner *planner, const ofly_selection *drawn,
                           ofly_plan *plan)
{
    plan->view_list_count = planner->frame.view_count > 1 ? planner->frame.view_count : 0;
    plan->view_lists = g_new(ofly_draw_list, plan->view_list_count);
    for (size_t v = 0; v < plan->view_list_count; v++)
        plan->view_lists[v] = list_for_view(drawn, v, thinning(planner, drawn));
}

ofly_plan ofly_planner_finish(ofly_planner *planner)
{
    const ofly_selection *drawn = &planner->wanted;
    if (waits(planner)) {
        while (!ofly_pager_settle(planner->pager))
            choose(planner); /* A failure changes the choice. */
    } else {
        run_selection(planner, planner->frame, OFLY_SELECT_READY, &planner->ready);
        drawn = &planner->ready;
    }
    double began = ofly_now_ms();
    ofly_plan plan = {.list = ofly_draw_list_of(drawn, thinning(planner, drawn))};
    add_view_lists(planner, drawn, &plan);
    count_wanted(planner, &plan);
    plan.full_detail &= !drawn->undecided;
    for (uint32_t i = 0; i < drawn->visits->len; i++) {
        const ofly_visit *visit = ofly_selection_at(drawn, i);
        bool whole = !ofly_node_has_children(visit->node) && !ofly_visit_is_outline(visit);
        if (!visit->refined && !whole) plan.error_px = MAX(plan.error_px, visit->error_px);
    }
    plan.loads = ofly_pager_end_frame(planner->pager);
    plan.select_ms = planner->select_ms + ofly_now_ms() - began;
    planner->last_plan_bytes = ofly_points_bytes(plan.list.points) * planner->desc.paging.copies;
    return plan;
}
