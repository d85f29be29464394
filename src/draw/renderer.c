#include "draw/renderer.h"

#include "base/clock.h"
#include "draw/gl_meshes.h"
#include "draw/gl_raster.h"
#include "draw/gl_state.h"
#include "draw/gl_target.h"
#include "draw/tiles.h"
#include "draw/triangles.h"

/* In a panel's pixels. A larger picture is drawn in parts, which keeps GL's buffers small; they
 * overlap, so that shading sees across the seams. All but the first divide by every zoom. */
enum { LARGEST_PANEL = 8192, LARGEST_PART = 4080, PART_MARGIN = 12, CACHED_ROWS = 24 };

struct ofly_renderer {
    ofly_renderer_desc desc;
    ofly_kernels kernels;
    int part[2], margin, panel[2]; /* The image's pixels that a panel gives, and its own. */
    ofly_point_look look;
    ofly_tiles *tiles;
    ofly_triangles *triangles;
    ofly_gl_trash *trash;
    ofly_gl_raster *gl_points; /* NULL with the SIMD raster. */
    ofly_mesh_queue queue;
    ofly_gl_target *target; /* Made when first needed, as are the next two. */
    ofly_gl_meshes *gl_meshes;
    ofly_pixels shaded; /* What the kernels made, to be drawn over. */
};

/* One panel of one frame. GL draws under the tiles what they are to shade, and over them what
 * stays unshaded or blends. Baked meshes join the first if they are shaded, else follow the tiles.
 */
typedef struct {
    const ofly_draw_list *list;
    ofly_draw_stats *stats;
    bool under, baked_under, tiles, baked, over;
    ofly_pass first_over;
    uint32_t background;
    float shade_strength;
    ofly_view view;
    ofly_film film;
} panel;

static bool gl_can_hold(const ofly_renderer_desc *desc, int64_t width, int64_t height)
{
    return MAX(width, height) <= MIN(LARGEST_PANEL, desc->gl->max_side) &&
           (desc->raster != OFLY_RASTER_COMPUTE || !desc->gl->DispatchCompute ||
            width * height * (int64_t)sizeof(uint64_t) <= desc->gl->max_storage_bytes);
}

static void lay_out_panels(ofly_renderer *renderer)
{
    const int size[] = {renderer->desc.width, renderer->desc.height}, zoom = renderer->desc.zoom;
    bool whole = gl_can_hold(&renderer->desc, size[0] * zoom, size[1] * zoom);
    int side = LARGEST_PART;
    while (!gl_can_hold(&renderer->desc, side + 2 * PART_MARGIN, side + 2 * PART_MARGIN))
        side -= PART_MARGIN;
    renderer->margin = whole ? 0 : PART_MARGIN;
    for (int a = 0; a < 2; a++) {
        int count = whole ? 1 : (size[a] * zoom - 1) / side + 1;
        renderer->part[a] = (size[a] - 1) / count + 1;
        renderer->panel[a] = renderer->part[a] * zoom + 2 * renderer->margin;
    }
}

static bool open_raster(ofly_renderer *renderer, GError **error)
{
    ofly_renderer_desc *desc = &renderer->desc;
    bool blends = desc->splat == OFLY_SPLAT_BLENDED;
    if (desc->raster == OFLY_RASTER_AUTO)
        desc->raster = desc->gl->software || blends ? OFLY_RASTER_SIMD : OFLY_RASTER_GL;
    renderer->queue = ofly_mesh_queue_new(desc->raster == OFLY_RASTER_SIMD);
    if (desc->raster == OFLY_RASTER_SIMD) return true;
    if (blends) return ofly_fail(error, "splat blended needs raster simd or auto");
    renderer->gl_points = desc->raster == OFLY_RASTER_GL
                              ? ofly_gl_points_new(desc->gl, renderer->trash, renderer->look, error)
                              : ofly_gl_compute_new(desc->gl, renderer->look, renderer->panel[0],
                                                    renderer->panel[1], error);
    return renderer->gl_points && ofly_gl_check(desc->gl, error);
}

ofly_renderer *ofly_renderer_new(const ofly_renderer_desc *desc, GError **error)
{
    const ofly_gl *gl = desc->gl;
    if (MAX(desc->width, desc->height) > gl->max_side)
        return ofly_fail_null(error, "size %dx%d is past the limit of %s, %d pixels a side",
                              desc->width, desc->height, gl->renderer, gl->max_side);
    g_autoptr(ofly_renderer) renderer = g_new(ofly_renderer, 1);
    int zoom = MAX(desc->zoom, 1);
    *renderer = (ofly_renderer){.desc = *desc,
                                .kernels = ofly_kernels_pick(desc->isa),
                                .look = {desc->point_size * zoom, desc->splat},
                                .trash = ofly_gl_trash_new(gl)};
    renderer->desc.isa = renderer->kernels.isa;
    renderer->desc.zoom = zoom;
    lay_out_panels(renderer);
    renderer->tiles =
        ofly_tiles_new(renderer->panel[0], renderer->panel[1], renderer->kernels, desc->workers);
    renderer->triangles = ofly_triangles_new(renderer->kernels, desc->workers);
    return open_raster(renderer, error) ? g_steal_pointer(&renderer) : NULL;
}

void ofly_renderer_free(ofly_renderer *renderer)
{
    if (!renderer) return;
    ofly_tiles_free(renderer->tiles);
    ofly_triangles_free(renderer->triangles);
    if (renderer->gl_points) renderer->gl_points->free(renderer->gl_points);
    ofly_gl_meshes_free(renderer->gl_meshes);
    ofly_mesh_queue_clear(&renderer->queue);
    ofly_gl_target_free(renderer->target);
    ofly_gl_trash_free(renderer->trash);
    g_free(renderer->shaded.rgb);
    g_free(renderer->shaded.depth);
    g_free(renderer);
}

const ofly_renderer_desc *ofly_renderer_resolved(const ofly_renderer *renderer)
{
    return &renderer->desc;
}

double ofly_renderer_copies(const ofly_renderer *renderer)
{
    return renderer->gl_points ? renderer->gl_points->copies : 1;
}

static bool upload(ofly_renderer *renderer, const panel *job, GError **error)
{
    const ofly_renderer_desc *desc = &renderer->desc;
    double clock = ofly_now_ms();
    if (!renderer->target) {
        renderer->target =
            ofly_gl_target_new(desc->gl, renderer->panel[0], renderer->panel[1], error);
        if (!renderer->target) return false;
        renderer->gl_meshes =
            ofly_gl_meshes_new(desc->gl, renderer->trash, (float)(desc->line_width * desc->zoom));
    }
    ofly_gl_raster *points = renderer->gl_points;
    bool ok = (!points || points->upload(points, job->list, error)) &&
              ofly_gl_meshes_upload(renderer->gl_meshes, &renderer->queue, error);
    job->stats->upload_ms = ofly_lap_ms(&clock);
    return ok;
}

static void draw_meshes(ofly_renderer *renderer, const panel *job, ofly_pass first, ofly_pass end)
{
    for (ofly_pass pass = first; pass < end; pass++)
        job->stats->draw_calls +=
            ofly_gl_meshes_draw(renderer->gl_meshes, &job->view, &renderer->queue, pass);
}

static void draw_under(ofly_renderer *renderer, const panel *job)
{
    double clock = ofly_now_ms();
    ofly_gl_target_begin(renderer->target, 0);
    draw_meshes(renderer, job, OFLY_PASS_SOLID, job->first_over);
    if (renderer->gl_points) renderer->gl_points->draw(renderer->gl_points, &job->view, job->list);
    ofly_gl_target_send(renderer->target, true);
    job->stats->draw_ms += ofly_lap_ms(&clock);
}

static void draw_tiles(ofly_renderer *renderer, const panel *job)
{
    const ofly_renderer_desc *desc = &renderer->desc;
    int radius = MIN(MAX((desc->height + 540) / 1080, 1) * desc->zoom, OFLY_MAX_SHADE_RADIUS);
    ofly_tiles_job tiles = {.view = &job->view,
                            .list = renderer->gl_points ? NULL : job->list,
                            .look = renderer->look,
                            .under = job->under ? renderer->target : NULL,
                            .background = job->background,
                            .shade_radius = desc->eye_dome_lighting ? radius : 0,
                            .shade_strength = job->shade_strength,
                            .film = job->baked || job->over ? NULL : &job->film,
                            .kept = renderer->shaded};
    ofly_tiles_times times = ofly_tiles_draw(renderer->tiles, &tiles);
    job->stats->draw_ms += times.draw_ms;
    job->stats->read_ms += times.read_ms;
    job->stats->shade_ms += times.shade_ms;
}

static void draw_baked(ofly_renderer *renderer, const panel *job, bool under)
{
    double clock = ofly_now_ms();
    ofly_triangles_draw(
        renderer->triangles,
        &(ofly_triangles_job){.view = &job->view,
                              .queue = &renderer->queue,
                              .background = job->background,
                              .merges = under || job->tiles,
                              .film = under || job->over ? NULL : &job->film,
                              .kept =
                                  under ? ofly_gl_target_receive(renderer->target, job->view.height)
                                        : renderer->shaded});
    job->stats->draw_calls += renderer->queue.baked->len;
    job->stats->draw_ms += ofly_lap_ms(&clock);
}

static void develop_target(ofly_renderer *renderer, const panel *job, const ofly_film *film)
{
    for (int y = 0, height = job->view.height; y < height; y += CACHED_ROWS) {
        ofly_rect part = {0, y, job->view.width, MIN(CACHED_ROWS, height - y)};
        ofly_pixels pixels = ofly_gl_target_receive(renderer->target, y + part.height);
        renderer->kernels.develop(film, ofly_pixels_from(pixels, 0, y), part);
    }
}

static void draw_over(ofly_renderer *renderer, const panel *job)
{
    double clock = ofly_now_ms();
    if (job->tiles || job->baked)
        ofly_gl_target_resume(renderer->target, &renderer->shaded);
    else
        ofly_gl_target_begin(renderer->target, job->background);
    draw_meshes(renderer, job, job->first_over, OFLY_PASS_COUNT);
    ofly_gl_target_send(renderer->target,
                        job->film.depth || !ofly_background_is_plain(job->film.background));
    job->stats->draw_ms += ofly_lap_ms(&clock);
    develop_target(renderer, job, &job->film);
    job->stats->read_ms += ofly_lap_ms(&clock);
}

/* After the colors are developed, since there a pixel with depth counts as opaque. */
static void add_line_depth(ofly_renderer *renderer, const panel *job)
{
    double clock = ofly_now_ms();
    ofly_gl_meshes_add_line_depth(renderer->gl_meshes, &job->view, &renderer->queue);
    ofly_gl_target_send(renderer->target, true);
    job->stats->draw_ms += ofly_lap_ms(&clock);
    ofly_film film = job->film;
    film.depth_only = true;
    develop_target(renderer, job, &film);
    job->stats->read_ms += ofly_lap_ms(&clock);
}

static void draw_panel(ofly_renderer *renderer, panel *job, const ofly_view *view, int x, int y)
{
    const int zoom = renderer->desc.zoom, margin = renderer->margin;
    job->view = ofly_view_window(view, zoom, x * zoom - margin, y * zoom - margin,
                                 renderer->panel[0], renderer->panel[1]);
    job->film.part = (ofly_rect){x, y, MIN(renderer->part[0], view->width - x),
                                 MIN(renderer->part[1], view->height - y)};
    if (job->under) draw_under(renderer, job);
    if (job->baked_under) draw_baked(renderer, job, true);
    if (job->tiles) draw_tiles(renderer, job);
    if (job->baked) draw_baked(renderer, job, false);
    if (job->over) draw_over(renderer, job);
    if (job->film.depth && renderer->queue.jobs[OFLY_PASS_LINES]->len)
        add_line_depth(renderer, job);
}

static void choose_stages(const ofly_renderer *renderer, panel *job)
{
    GArray *const *meshes = renderer->queue.jobs;
    bool points = job->list->items->len > 0;
    bool shaded_meshes = renderer->desc.shade_meshes && meshes[OFLY_PASS_SOLID]->len;
    job->first_over = shaded_meshes ? OFLY_PASS_LINES : OFLY_PASS_SOLID;
    bool baked = renderer->queue.baked && renderer->queue.baked->len;
    job->baked_under = baked && renderer->desc.shade_meshes;
    job->baked = baked && !job->baked_under;
    job->under = shaded_meshes || job->baked_under || (renderer->gl_points && points);
    for (ofly_pass pass = job->first_over; pass < OFLY_PASS_COUNT; pass++)
        job->over |= meshes[pass]->len > 0;
    job->tiles = job->under || points || !(job->baked || job->over);
}

bool ofly_renderer_draw(ofly_renderer *renderer, const ofly_view *view, const ofly_draw_list *list,
                        ofly_picture picture, ofly_draw_stats *stats, GError **error)
{
    const ofly_renderer_desc *desc = &renderer->desc;
    double clock = ofly_now_ms();
    ofly_gl_trash_empty(renderer->trash);
    ofly_mesh_queue_fill(&renderer->queue, view, list, desc->triangle_budget);
    *stats = (ofly_draw_stats){.draw_calls = list->items->len,
                               .triangles = renderer->queue.shapes.triangles,
                               .draw_ms = ofly_lap_ms(&clock)};
    panel job = {
        .list = list,
        .stats = stats,
        .shade_strength = (float)picture.shading_strength,
        .background = ofly_background_is_plain(desc->background) ? desc->background.top : 0,
        .film = {.image = picture.image,
                 .depth = picture.depth,
                 .background = desc->background,
                 .near_steps = picture.depth ? (float)(view->near / picture.depth_step) : 0,
                 .zoom = desc->zoom,
                 .margin = renderer->margin},
    };
    choose_stages(renderer, &job);
    if (job.tiles + job.baked + job.over > 1 && !renderer->shaded.rgb) {
        size_t width = renderer->panel[0], count = width * renderer->panel[1];
        renderer->shaded = (ofly_pixels){g_new(uint32_t, count), g_new(float, count), width};
    }
    bool uses_gl = job.under || job.over;
    if (uses_gl) ofly_gl_reset_state(desc->gl);
    bool ok = !uses_gl || upload(renderer, &job, error);
    for (int y = 0; ok && y < desc->height; y += renderer->part[1])
        for (int x = 0; x < desc->width; x += renderer->part[0])
            draw_panel(renderer, &job, view, x, y);
    if (!uses_gl) return true;
    ok = ok && ofly_gl_check(desc->gl, error);
    ofly_gl_reset_state(desc->gl);
    return ok;
}
