#include "lod/measure.h"

#include "lod/globe.h"

static double detail_ratio(const ofly_rule *rule, const ofly_view *view, const ofly_node *node,
                           double error_px)
{
    ofly_node_rule own = rule->by_error ? OFLY_BY_ERROR : node->rule;
    /* With no tolerance everything refines, and still the worst first. */
    if (!rule->by_range && rule->max_error == 0) return 2 + error_px * 1e6;
    if (rule->by_range || own == OFLY_BY_DISTANCE) {
        double range = rule->by_range ? rule->range_factor * node->edge : node->threshold;
        return range /
               (MAX(ofly_length(ofly_sub(node->center, view->eye)), view->near) * rule->scale);
    }
    if (own != OFLY_BY_PIXEL_SIZE) return error_px / (rule->max_error * rule->scale);
    if (!(node->threshold > 0)) return INFINITY;
    double size = ofly_view_pixel_size(view, node->center, node->edge);
    return nextafter(size / (node->threshold * rule->scale), INFINITY); /* Equal refines too. */
}

bool ofly_follows_tile_rule(const ofly_visit *visit)
{
    const ofly_rule *rule = &visit->layer->rule;
    return visit->node->rule == OFLY_BY_TILE_ERROR && !rule->by_range && !rule->by_error;
}

bool ofly_is_requested(const ofly_select_desc *desc, const ofly_node *node)
{
    bool inside = !node->request_volume;
    for (size_t v = 0; !inside && v < desc->view_count; v++)
        inside = ofly_volume_distance(node->request_volume, desc->views[v].eye) == 0;
    return inside;
}

static double pixels_at(const ofly_view *view, const ofly_node *node, ofly_box box, double length)
{
    return ofly_view_pixels(view,
                            node->volume ? ofly_volume_distance(node->volume, view->eye)
                                         : ofly_box_distance(box, view->eye),
                            length);
}

static bool sees_a_child(const ofly_view *view, const ofly_node *node)
{
    for (uint32_t i = 0; i < node->child_count; i++)
        if (ofly_view_sees_volume(view, node->children[i].volume)) return true;
    return false;
}

/* The moments at which `ruler` lacks detail for `view`, were it where `node` is. */
static ofly_moments lacks_detail(const ofly_select_desc *desc, const ofly_view *view,
                                 const ofly_visit *ruler, const ofly_node *node, ofly_box box,
                                 double *worst)
{
    bool fades = desc->cutoffs && !node->outlined;
    ofly_moments lacking = 0;
    for (int m = 0; m < (fades ? OFLY_MOMENTS : 1); m++, view += desc->view_count) {
        if (fades && !(ruler->moments >> m & 1)) continue;
        double ratio = detail_ratio(&ruler->layer->rule, view, ruler->node,
                                    pixels_at(view, node, box, ruler->node->error));
        if (fades) ratio /= desc->cutoffs[m];
        *worst = MAX(*worst, ratio);
        if (ratio > 1) lacking |= fades ? 1U << m : ruler->moments;
    }
    return lacking;
}

/* The moments at which a node in view is wanted. `parent` may be NULL. */
static ofly_moments wanted_at(const ofly_select_desc *desc, const ofly_view *view,
                              const ofly_visit *parent, const ofly_node *node, ofly_box box)
{
    bool adds_the_near = parent && parent->node->refine == OFLY_REFINE_ADD &&
                         ofly_follows_tile_rule(parent) && parent->ratio > 1;
    return adds_the_near ? lacks_detail(desc, view, parent, node, box, &(double){0})
                         : OFLY_ALL_MOMENTS;
}

static bool sees(const ofly_view *view, const ofly_visit *visit, ofly_box box)
{
    const ofly_node *node = visit->node;
    if (!(node->volume ? ofly_view_sees_volume(view, node->volume) : ofly_view_sees(view, box)))
        return false;
    if (node->culled_with_children && ofly_follows_tile_rule(visit) && !sees_a_child(view, node))
        return false;
    return !(visit->layer->source->on_globe && ofly_globe_hides(node, view));
}

bool ofly_measure_visit(const ofly_select_desc *desc, const ofly_visit *parent, ofly_visit *visit)
{
    const ofly_node *node = visit->node;
    const ofly_style *style = &visit->layer->style;
    ofly_box box = ofly_box_intersection(node->bounds, ofly_box_mul(style->clip, style->unit));
    if (ofly_box_is_empty(box) || !ofly_is_requested(desc, node)) return false;
    ofly_moments seen = 0;
    visit->content_culled = true;
    for (const ofly_view *view = desc->views; view < desc->views + desc->view_count; view++) {
        ofly_moments moments =
            sees(view, visit, box) ? visit->moments & wanted_at(desc, view, parent, node, box) : 0;
        if (!moments) continue;
        seen |= moments;
        if (!node->content_volume || ofly_view_sees_volume(view, node->content_volume)) {
            visit->content_culled = false;
            visit->seen_by |= 1U << (view - desc->views);
        }
        if (!ofly_node_has_children(node) && !node->outlined) continue;
        visit->error_px = MAX(visit->error_px, pixels_at(view, node, box, node->error));
        visit->finer |= moments & lacks_detail(desc, view, visit, node, box, &visit->ratio);
    }
    visit->moments = seen;
    return seen;
}
