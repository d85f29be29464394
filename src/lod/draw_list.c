#include "lod/draw_list.h"

#include "lod/packed_mesh.h"

/* Fewer points than the first say little about their own spacing. A leaf with fewer than the second
 * may hold strays, such as birds, which are not to swell until they touch. */
enum { FEW_POINTS = 64, SURFACE_POINTS = 1024 };

typedef struct {
    float own;    /* The spacing of the points shown in this node's place, or infinity. */
    float limit;  /* From its ancestors. */
    float finest; /* Of itself and all its descendants. */
} spacings;

static ofly_content *shown_content(const ofly_visit *visit)
{
    return ofly_visit_is_shown(visit) ? ofly_node_content(visit->node) : NULL;
}

/* Points fade in over the first half of a fade and out over the second, so that no gaps open
 * between two thinned levels. This many of a group's lanes show. */
static int shown_lanes(const ofly_visit *visit)
{
    return MIN(2 * __builtin_popcount(ofly_visit_moments(visit)), OFLY_MOMENTS);
}

static uint16_t hidden_lanes(const ofly_visit *visit)
{
    static const int spread[OFLY_GROUP_POINTS] = {0, 8, 4, 12, 2, 10, 6, 14,
                                                  1, 9, 5, 13, 3, 11, 7, 15};
    uint16_t hidden = 0;
    for (int i = shown_lanes(visit); i < OFLY_GROUP_POINTS; i++) hidden |= 1U << spread[i];
    return hidden;
}

/* For each visit, the widest spacing of the well-filled nodes in it, or else around it; or 0. */
static float *surface_spacings(const ofly_selection *selection)
{
    float *widest = g_new0(float, selection->visits->len);
    for (uint32_t i = selection->visits->len; i-- > 0;) {
        const ofly_visit *visit = ofly_selection_at(selection, i);
        const ofly_content *content = shown_content(visit);
        if (content && content->points.count >= SURFACE_POINTS)
            widest[i] = MAX(widest[i], content->points.spacing);
        widest[visit->parent] = MAX(widest[visit->parent], widest[i]);
    }
    for (uint32_t i = 0; i < selection->visits->len; i++)
        if (!widest[i]) widest[i] = widest[ofly_selection_at(selection, i)->parent];
    return widest;
}

/* A cloud that is all in one spot would be a single pixel. */
static float root_limit(const ofly_node *root, const ofly_content *content)
{
    return content && !content->points.spacing && root->edge ? (float)root->edge / 256 : INFINITY;
}

static float child_limit(const ofly_node *parent, spacings of_parent, const ofly_content *content)
{
    /* What is added fills gaps in its parent, however sparse it is by itself. */
    float limit = parent->refine == OFLY_REFINE_ADD ? of_parent.own : INFINITY;
    return content && content->points.count < FEW_POINTS ? MIN(limit, (float)parent->error) : limit;
}

static bool may_be_strays(const ofly_node *node, const ofly_content *content)
{
    return content && content->points.count < SURFACE_POINTS && !ofly_node_has_children(node);
}

static spacings *work_out_spacings(const ofly_selection *selection)
{
    g_autofree float *surface = surface_spacings(selection);
    spacings *all = g_new0(spacings, selection->visits->len);
    for (uint32_t i = 0; i < selection->visits->len; i++) {
        const ofly_visit *visit = ofly_selection_at(selection, i);
        const ofly_node *parent = ofly_selection_at(selection, visit->parent)->node;
        const ofly_content *content = shown_content(visit);
        float limit = visit->parent == i ? root_limit(visit->node, content)
                                         : child_limit(parent, all[visit->parent], content);
        if (surface[i] && may_be_strays(visit->node, content)) limit = MIN(limit, 2 * surface[i]);
        float own = content && content->points.spacing > 0 ? content->points.spacing : INFINITY;
        if (content) own *= sqrtf((float)OFLY_GROUP_POINTS / (float)shown_lanes(visit));
        all[i] = (spacings){MIN(own, limit), limit, MIN(own, limit)};
    }
    for (uint32_t i = selection->visits->len; i-- > 0;) {
        spacings *parent = &all[ofly_selection_at(selection, i)->parent];
        parent->finest = MIN(parent->finest, all[i].finest);
    }
    return all;
}

/* Lowers `limit` to the spacing of the descendants that reach into `box`. */
static float finest_within(const ofly_selection *selection, const spacings *all,
                           const ofly_visit *visit, ofly_box box, float limit)
{
    for (uint32_t i = visit->first_child; i < visit->first_child + visit->child_count; i++) {
        const ofly_visit *child = ofly_selection_at(selection, i);
        if (all[i].finest < limit &&
            !ofly_box_is_empty(ofly_box_intersection(box, child->node->bounds)))
            limit = finest_within(selection, all, child, box, MIN(limit, all[i].own));
    }
    return limit;
}

static void add_batches(ofly_draw_list *list, ofly_draw_item item)
{
    ofly_content_ref(item.content);
    g_array_append_val(list->items, item);
}

/* Points that stay when finer ones are added must shrink to their size, or they would hide them. */
static void add_refined(ofly_draw_list *list, const ofly_selection *selection, const spacings *all,
                        uint32_t index, ofly_content *content)
{
    const ofly_points *points = &content->points;
    const ofly_visit *visit = ofly_selection_at(selection, index);
    ofly_draw_item run = {content, .hidden_lanes = hidden_lanes(visit)};
    for (uint32_t b = 0; b < points->batch_count; b++) {
        const ofly_batch *batch = &points->batches[b];
        ofly_box box = {
            ofly_add(points->origin, ofly_xyz(batch->min[0], batch->min[1], batch->min[2])),
            ofly_add(points->origin, ofly_xyz(batch->max[0], batch->max[1], batch->max[2]))};
        float limit = finest_within(selection, all, visit, box, all[index].limit);
        if (run.batch_count && limit != run.spacing_limit) {
            add_batches(list, run);
            run.first_batch = b;
            run.batch_count = 0;
        }
        run.spacing_limit = limit;
        run.batch_count++;
    }
    add_batches(list, run);
}

static void clear_item(void *item)
{
    ofly_content_unref(((ofly_draw_item *)item)->content);
}

static void add_points(ofly_draw_list *list, const ofly_selection *selection, const spacings *all,
                       uint32_t index, ofly_content *set)
{
    list->points += set->points.count;
    const ofly_visit *visit = ofly_selection_at(selection, index);
    if (set->points.count && visit->child_count && visit->node->refine == OFLY_REFINE_ADD)
        add_refined(list, selection, all, index, set);
    else if (set->points.count)
        add_batches(list, (ofly_draw_item){set, 0, set->points.batch_count, all[index].limit,
                                           hidden_lanes(visit)});
}

/* The box around a node's sphere would dwarf its meshes. */
static ofly_box shown_bounds(const ofly_visit *visit)
{
    const ofly_content *content = shown_content(visit);
    if (!visit->node->volume || !content->meshes) return visit->node->bounds;
    ofly_box bounds = ofly_box_empty();
    for (unsigned i = 0; i < content->meshes->len; i++)
        bounds = ofly_box_union(bounds, ((const ofly_mesh *)content->meshes->pdata[i])->bounds);
    return bounds;
}

static ofly_affine outline_of(const ofly_visit *visit)
{
    const ofly_node *node = visit->node;
    const ofly_volume *box = node->volume;
    if (box && box->kind == OFLY_VOLUME_BOX)
        return (ofly_affine){{box->half_axes[0], box->half_axes[1], box->half_axes[2]},
                             box->center};
    bool cell = ofly_visit_is_outline(visit);
    ofly_box bounds = cell ? node->bounds : shown_bounds(visit);
    ofly_vec size = cell ? ofly_xyz(node->edge, node->edge, node->edge) : ofly_box_size(bounds);
    ofly_affine placement = ofly_affine_scaling(ofly_scale(size, 0.5));
    placement.origin = cell ? node->center : ofly_box_center(bounds);
    return placement;
}

static void add_outline(ofly_draw_list *list, const ofly_visit *visit)
{
    ofly_outline outline = {outline_of(visit), ofly_level_color(visit->depth)};
    if (ofly_affine_is_finite(&outline.placement)) g_array_append_val(list->outlines, outline);
}

ofly_draw_list ofly_draw_list_of(const ofly_selection *selection, uint64_t step)
{
    ofly_draw_list list = {.outlines = g_array_new(FALSE, FALSE, sizeof(ofly_outline)),
                           .items = g_array_new(FALSE, FALSE, sizeof(ofly_draw_item)),
                           .moments = g_array_new(FALSE, FALSE, sizeof(ofly_moments)),
                           .contents =
                               g_ptr_array_new_with_free_func((GDestroyNotify)ofly_content_unref)};
    g_array_set_clear_func(list.items, clear_item);
    g_autofree spacings *all = work_out_spacings(selection);
    for (uint32_t i = 0; i < selection->visits->len; i++) {
        const ofly_visit *visit = ofly_selection_at(selection, i);
        ofly_content *content = shown_content(visit);
        if (!content && !ofly_visit_is_outline(visit)) continue;
        list.nodes++;
        if (!content || visit->layer->style.boxes) add_outline(&list, visit);
        if (!content) continue;
        list.triangles += content->cost.triangles;
        g_ptr_array_add(list.contents, ofly_content_ref(content));
        ofly_moments moments = ofly_visit_moments(visit);
        g_array_append_val(list.moments, moments);
        for (ofly_content *set = content; set; set = set->more_points) {
            ofly_content *kept = step > 1 ? ofly_content_new(ofly_points_thin(&set->points, step))
                                          : ofly_content_ref(set);
            add_points(&list, selection, all, i, kept);
            ofly_content_unref(kept);
        }
    }
    return list;
}

void ofly_draw_list_clear(ofly_draw_list *list)
{
    g_clear_pointer(&list->outlines, g_array_unref);
    g_clear_pointer(&list->items, g_array_unref);
    g_clear_pointer(&list->moments, g_array_unref);
    g_clear_pointer(&list->contents, g_ptr_array_unref);
}
