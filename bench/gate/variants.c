/* Slower and faulty builds, for testing the gate. gate_variants.py compiles this with -DVARIANT_x
 * and links it over one function with --wrap, so the program itself has no hook. */
#include <stdio.h>
#include <time.h>

#include "base/random.h"
#include "draw/bins.h"
#include "image/png_write.h"
#include "lod/planner.h"
#include "lod/style.h"

/* Stops compiling if the wrapped function changes. */
#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name

/* AMOUNT steps, each of which needs the one before. */
G_GNUC_UNUSED static void compute(void)
{
    static _Thread_local volatile uint64_t result;
    uint64_t value = result;
    for (long step = 0; step < AMOUNT; step++) value = ofly_random(value, step);
    result = value;
}

#if defined(VARIANT_calibration)
int __wrap_main(void) /* NOLINT(bugprone-reserved-identifier) */
{
    enum { ROUNDS = 1000 };
    clock_t began = clock();
    for (int i = 0; i < ROUNDS; i++) compute();
    double cpu_ms = (double)(clock() - began) * 1e3 / CLOCKS_PER_SEC;
    return printf("%g\n", (double)AMOUNT * ROUNDS / cpu_ms) < 0;
}

#elif defined(VARIANT_slow_drawing)
WRAP(ofly_bins_fill);
void __wrap_ofly_bins_fill(ofly_bins *bins, const ofly_view *view, const ofly_draw_list *list,
                           ofly_sizing sizing, int margin, ofly_workers *workers)
{
    compute();
    __real_ofly_bins_fill(bins, view, list, sizing, margin, workers);
}

#elif defined(VARIANT_slow_encoding)
WRAP(ofly_png_save_hashed);
bool __wrap_ofly_png_save_hashed(const ofly_image *image, uint64_t hash, const char *path,
                                 GError **error)
{
    compute();
    return __real_ofly_png_save_hashed(image, hash, path, error);
}

#elif defined(VARIANT_no_culling)
WRAP(ofly_view_sees);
bool __wrap_ofly_view_sees(const ofly_view *view G_GNUC_UNUSED, ofly_box box G_GNUC_UNUSED)
{
    return true;
}

#elif defined(VARIANT_lost_node) || defined(VARIANT_lost_node_counted)
/* Leaves out the node nearest to AMOUNT percent of the way through the selection. */
WRAP(ofly_draw_list_of);
ofly_draw_list __wrap_ofly_draw_list_of(const ofly_selection *selection, uint64_t step)
{
    ofly_draw_list whole = __real_ofly_draw_list_of(selection, step);
    uint32_t index = selection->visits->len * AMOUNT / 100;
    while (index + 1 < selection->visits->len && ofly_selection_at(selection, index)->refined)
        index++;
    ofly_node *node = ofly_selection_at(selection, index)->node;
    ofly_resource *content = g_steal_pointer(&node->content_from);
    ofly_draw_list list = __real_ofly_draw_list_of(selection, step);
    node->content_from = content;
#ifdef VARIANT_lost_node_counted
    list.nodes = whole.nodes;
    list.points = whole.points;
#endif
    ofly_draw_list_clear(&whole);
    return list;
}

#elif defined(VARIANT_thrashing)
WRAP(ofly_pager_new);
ofly_pager *__wrap_ofly_pager_new(const ofly_pager_desc *desc)
{
    ofly_pager_desc forgetful = *desc;
    forgetful.cache_bytes = 1;
    return __real_ofly_pager_new(&forgetful);
}

#elif defined(VARIANT_over_budget)
WRAP(ofly_planner_new);
ofly_planner *__wrap_ofly_planner_new(const ofly_planner_desc *desc, GError **error)
{
    ofly_planner_desc greedy = *desc;
    greedy.point_budget += greedy.point_budget * AMOUNT / 100;
    return __real_ofly_planner_new(&greedy, error);
}

#elif defined(VARIANT_wrong_color)
/* AMOUNT levels too much of one channel. */
WRAP(ofly_style_paint);
void __wrap_ofly_style_paint(const ofly_style *style, const ofly_samples *samples, int level,
                             uint32_t *rgb)
{
    __real_ofly_style_paint(style, samples, level, rgb);
    for (size_t i = 0; i < samples->count; i++) rgb[i] += MIN(AMOUNT, 0xff - (rgb[i] & 0xff));
}
#endif
