#include "lod/walk.h"

#include "base/progress.h"
#include "lod/resource.h"

typedef struct {
    const ofly_node *node;
    ofly_tally tally;
    GError *error;
} check;

typedef struct {
    ofly_source *source;
    const ofly_walk_desc *desc;
    ofly_census *census;
    GArray *checks; /* Gathered so that they can run side by side. */
    bool within_limits;
} walker;

ofly_census ofly_census_empty(void)
{
    return (ofly_census){.tally = ofly_tally_empty(),
                         .failures = g_ptr_array_new_with_free_func(g_free)};
}

void ofly_census_clear(ofly_census *census)
{
    g_clear_pointer(&census->failures, g_ptr_array_unref);
}

/* Triangles count at every level, but points that children replace are mere copies. */
static ofly_tally tally_of(const ofly_node *node, const ofly_content *content)
{
    ofly_tally tally = *content->tally;
    if (node->refine == OFLY_REFINE_ADD || !ofly_node_has_children(node)) return tally;
    return (ofly_tally){.triangles = tally.triangles,
                        .vertices = tally.vertices,
                        .bounds = tally.vertices ? tally.bounds : ofly_box_empty()};
}

static bool run_check(void *context, uint64_t index, int lane G_GNUC_UNUSED,
                      GError **error G_GNUC_UNUSED)
{
    walker *walk = context;
    check *job = &g_array_index(walk->checks, check, index);
    const ofly_node *node = job->node;
    g_autoptr(ofly_payload) payload =
        node->content ? NULL
                      : ofly_source_load(walk->source, node->content_from, NULL, &job->error);
    const ofly_content *content =
        payload ? ofly_payload_content(payload, node->content_index) : node->content;
    if (content) job->tally = tally_of(node, content);
    if (payload) job->error = g_steal_pointer(&payload->flaw);
    ofly_progress_add(job->tally.points);
    return true;
}

static void note_failure(walker *walk, GError *error)
{
    g_ptr_array_add(walk->census->failures, g_strdup(error->message));
    g_error_free(error);
}

static void run_checks(walker *walk)
{
    if (!walk->checks->len) return;
    ofly_parallel_for(walk->desc->workers, walk->checks->len, run_check, walk, NULL);
    for (unsigned i = 0; i < walk->checks->len; i++) {
        check *job = &g_array_index(walk->checks, check, i);
        ofly_tally_add(&walk->census->tally, &job->tally);
        if (job->error) note_failure(walk, job->error);
    }
    g_array_set_size(walk->checks, 0);
}

static bool visit_payload(walker *walk, const ofly_payload *payload, int depth, GError **error);

/* Contents are slow to check, so a tree that may be too large is first walked without them. */
static bool check_limits(walker *walk, GError **error)
{
    if (walk->within_limits || !walk->desc->workers) return true;
    g_auto(ofly_census) unused = ofly_census_empty();
    return walk->within_limits = ofly_walk(walk->source, &(ofly_walk_desc){0}, &unused, error);
}

static bool visit_page(walker *walk, const ofly_resource *resource, int depth, GError **error)
{
    ofly_source *source = walk->source;
    GError *cause = NULL;
    g_autoptr(ofly_payload) page = ofly_source_load(source, resource, NULL, &cause);
    if (page) cause = g_steal_pointer(&page->flaw);
    if (cause) note_failure(walk, cause);
    if (!ofly_reuse_check(source->reuse, source->name, error)) return false;
    if (!page) return true;
    return (!page->in_repeat || check_limits(walk, error)) &&
           visit_payload(walk, page, depth, error);
}

static bool visit(walker *walk, const ofly_node *node, int depth, GError **error)
{
    if (depth > OFLY_MAX_DEPTH)
        return ofly_fail(error, "%s: the tree is deeper than %d levels", walk->source->name,
                         OFLY_MAX_DEPTH);
    ofly_census *census = walk->census;
    census->contents += ofly_node_has_content(node) + node->more_contents;
    if (node->is_link) {
        depth--;
    } else {
        census->nodes++;
        census->depth = MAX(census->depth, (uint64_t)depth);
        if (walk->desc->on_node) walk->desc->on_node(walk->desc->context, node, depth);
    }
    if (walk->desc->workers && ofly_node_has_content(node))
        g_array_append_vals(walk->checks, &(check){node, ofly_tally_empty(), NULL}, 1);

    if (node->coarse && !visit(walk, node->coarse, depth + 1, error)) return false;
    if (node->children_from) return visit_page(walk, node->children_from, depth + 1, error);
    for (uint32_t i = 0; i < node->child_count; i++)
        if (!visit(walk, &node->children[i], depth + 1, error)) return false;
    return true;
}

static bool visit_payload(walker *walk, const ofly_payload *payload, int depth, GError **error)
{
    for (uint32_t i = 0; i < payload->top_count; i++)
        if (!visit(walk, &payload->top[i], depth, error)) return false;
    run_checks(walk); /* They point into this payload. */
    return true;
}

bool ofly_walk(ofly_source *source, const ofly_walk_desc *desc, ofly_census *census, GError **error)
{
    g_autoptr(ofly_payload) roots = ofly_source_load(source, NULL, NULL, error);
    if (!roots) return false;
    g_autoptr(GArray) checks = g_array_new(FALSE, FALSE, sizeof(check));
    bool shows_progress = desc->workers && source->points != OFLY_UNKNOWN;
    if (shows_progress) ofly_progress_begin("scanning", source->points, "points");
    bool ok = visit_payload(&(walker){source, desc, census, checks, false}, roots, 0, error);
    if (shows_progress) ofly_progress_end();
    return ok;
}
