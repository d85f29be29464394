/* Splats points in a compute shader (Schütz, Kerbl and Wimmer, 2021) into the same keys as the SIMD
 * kernels. Without 64-bit atomics, one pass finds each pixel's depth and a second its color. */
#include "draw/gl_arena.h"
#include "draw/gl_raster.h"

/* A workgroup draws one batch of a run. */
enum { RUN_BATCHES = 16, MOST_GROUPS = 65535, POINTS_AT = 0, RUNS_AT = 1, KEYS_AT = 2 };

/* As the shader reads it. Offsets are in words. */
typedef struct {
    float rows[3][4];
    uint32_t groups_at, batches_at, count, hidden_lanes;
    float limits[2], unused[2];
} run;

G_STATIC_ASSERT(sizeof(ofly_group) == 64 * 4 && sizeof(ofly_batch) == 7 * 4 &&
                offsetof(ofly_batch, spacing) == 6 * 4 && OFLY_BATCH_POINTS == 256);

static const char splat_shader[] =
    "layout(local_size_x = 256) in;\n"
    "struct run { vec4 rows[3]; uint groups_at, batches_at, count, hidden_lanes; vec2 limits; };\n"
    "layout(std430, binding = 0) readonly buffer point_page { uint words[]; };\n"
    "layout(std430, binding = 1) readonly buffer run_list { run runs[]; };\n"
    "uniform vec2 image;\n"
    "#if WIDE\n"
    "layout(std430, binding = 2) buffer key_image { uint64_t keys[]; };\n"
    "void store(int at, uint depth, uint rgb) {\n"
    "    uint64_t key = uint64_t(depth) << 32 | uint64_t(rgb);\n"
    "    if (key > keys[at]) atomicMax(keys[at], key);\n"
    "}\n"
    "#else\n"
    "layout(std430, binding = 2) buffer key_image { uint halves[]; };\n"
    "uniform bool colors;\n"
    "void store(int at, uint depth, uint rgb) {\n"
    "    uint nearest = halves[2 * at + 1];\n"
    "    if (colors ? depth == nearest : depth > nearest)\n"
    "        atomicMax(halves[2 * at + int(!colors)], colors ? rgb : depth);\n"
    "}\n"
    "#endif\n"
    "float real(uint at) { return uintBitsToFloat(words[at]); }\n"
    "void main() {\n"
    "    run r = runs[gl_WorkGroupID.y];\n"
    "    uint index = gl_GlobalInvocationID.x, lane = index & 15u;\n"
    "    if (index >= r.count || (r.hidden_lanes >> lane & 1u) != 0u) return;\n"
    "    uint at = r.groups_at + index / 16u * 64u + lane;\n"
    "    vec4 p = vec4(real(at), real(at + 16u), real(at + 32u), 1);\n"
    "    float z = dot(r.rows[2], p);\n"
    "    if (!(z >= near)) return;\n"
    "    float size = size_of(real(r.batches_at + gl_WorkGroupID.x * 7u + 6u), r.limits, z);\n"
    "    vec2 center = vec2(dot(r.rows[0], p), dot(r.rows[1], p)) / (orthographic ? 1.0 : z);\n"
    "    vec2 corner = floor(center + (image + 1 - size) / 2);\n"
    "    ivec2 first = ivec2(clamp(corner, vec2(0), image));\n"
    "    ivec2 end = ivec2(clamp(corner + size, vec2(0), image));\n"
    "    uint depth = floatBitsToUint(near / z), rgb = words[at + 48u];\n"
    "    for (int y = first.y; y < end.y; y++)\n"
    "        for (int x = first.x; x < end.x; x++)\n"
    "            if (covers(vec2(x, y) - corner, size)) store(y * int(image.x) + x, depth, rgb);\n"
    "}\n";

/* One triangle over the whole image copies the keys into the framebuffer. */
static const char cover_shader[] =
    "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }\n";

static const char copy_shader[] =
    "layout(std430, binding = 2) readonly buffer key_image { uvec2 keys[]; };\n"
    "uniform int width;\n"
    "out vec4 pixel;\n"
    "void main() {\n"
    "    uvec2 key = keys[int(gl_FragCoord.y) * width + int(gl_FragCoord.x)];\n"
    "    pixel = unpackUnorm4x8(key.x);\n"
    "    gl_FragDepth = uintBitsToFloat(key.y);\n"
    "}\n";

typedef struct {
    ofly_gl_raster base;
    const ofly_gl *gl;
    ofly_point_look look;
    ofly_gl_arena *arena;
    /* A GArray of runs for each page in use, which may be that of another view's arena. */
    GHashTable *page_runs;
    GLuint splat, copy, vertex_array, runs, keys;
} compute;

static void destroy(ofly_gl_raster *base)
{
    g_autofree compute *raster = (compute *)base;
    const ofly_gl *gl = raster->gl;
    ofly_gl_arena_free(raster->arena);
    g_hash_table_unref(raster->page_runs);
    gl->DeleteProgram(raster->splat);
    gl->DeleteProgram(raster->copy);
    gl->DeleteVertexArrays(1, &raster->vertex_array);
    gl->DeleteBuffers(2, (GLuint[]){raster->runs, raster->keys});
}

static bool upload(ofly_gl_raster *base, const ofly_draw_list *list, GError **error)
{
    for (unsigned i = 0; i < list->items->len; i++) {
        ofly_content *content = g_array_index(list->items, ofly_draw_item, i).content;
        if (!content->attachment.data &&
            !ofly_gl_arena_add(((compute *)base)->arena, content, error))
            return false;
    }
    return true;
}

static void add_runs(compute *raster, const ofly_view *view, const ofly_draw_item *item)
{
    const ofly_points *points = &item->content->points;
    const ofly_gl_block *block = item->content->attachment.data;
    GArray *runs = g_hash_table_lookup(raster->page_runs, GUINT_TO_POINTER(block->page));
    if (!runs) {
        runs = g_array_new(FALSE, FALSE, sizeof(run));
        g_hash_table_insert(raster->page_runs, GUINT_TO_POINTER(block->page), runs);
    }
    run next = {.hidden_lanes = item->hidden_lanes,
                .limits = {item->spacing_limit, ofly_item_spacing(item, 0)}};
    ofly_view_rows(view, points->origin, next.rows);
    const char *start = (const char *)points->groups;
    for (uint32_t b = item->first_batch, end = b + item->batch_count; b < end; b += RUN_BATCHES) {
        next.groups_at = (block->offset + (size_t)b * OFLY_BATCH_GROUPS * sizeof(ofly_group)) / 4;
        next.batches_at = (block->offset + ((const char *)&points->batches[b] - start)) / 4;
        next.count =
            ofly_points_before(points, MIN(b + RUN_BATCHES, end)) - ofly_points_before(points, b);
        g_array_append_val(runs, next);
    }
}

static void dispatch(const compute *raster)
{
    const ofly_gl *gl = raster->gl;
    GHashTableIter pages;
    g_hash_table_iter_init(&pages, raster->page_runs);
    for (void *page, *value; g_hash_table_iter_next(&pages, &page, &value);) {
        const GArray *runs = value;
        gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, POINTS_AT, GPOINTER_TO_UINT(page));
        gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, RUNS_AT, raster->runs);
        for (unsigned first = 0; first < runs->len; first += MOST_GROUPS) {
            unsigned count = MIN(runs->len - first, MOST_GROUPS);
            gl->BufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)(count * sizeof(run)),
                           &g_array_index(runs, run, first), GL_STREAM_DRAW);
            gl->DispatchCompute(RUN_BATCHES, count, 1);
        }
    }
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

static void draw(ofly_gl_raster *base, const ofly_view *view, const ofly_draw_list *list)
{
    compute *raster = (compute *)base;
    const ofly_gl *gl = raster->gl;
    g_hash_table_remove_all(raster->page_runs);
    for (unsigned i = 0; i < list->items->len; i++)
        add_runs(raster, view, &g_array_index(list->items, ofly_draw_item, i));
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, KEYS_AT, raster->keys);
    gl->ClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    gl->UseProgram(raster->splat);
    ofly_point_shader_aim(gl, raster->splat, view, raster->look);
    gl->Uniform2f(gl->GetUniformLocation(raster->splat, "image"), (float)view->width,
                  (float)view->height);
    for (int pass = 0; pass < (gl->wide_atomics ? 1 : 2); pass++) {
        gl->Uniform1i(gl->GetUniformLocation(raster->splat, "colors"), pass);
        dispatch(raster);
    }
    gl->Viewport(0, 0, view->width, view->height);
    gl->Disable(GL_CULL_FACE);
    gl->UseProgram(raster->copy);
    gl->Uniform1i(gl->GetUniformLocation(raster->copy, "width"), view->width);
    gl->BindVertexArray(raster->vertex_array);
    gl->DrawArrays(GL_TRIANGLES, 0, 3);
}

static bool build_programs(compute *raster, GError **error)
{
    const ofly_gl *gl = raster->gl;
    g_autofree char *rules = ofly_point_shader_head(raster->look);
    g_autofree char *head =
        g_strconcat(gl->wide_atomics ? "#version 440 core\n"
                                       "#extension GL_ARB_gpu_shader_int64 : require\n"
                                       "#extension GL_NV_shader_atomic_int64 : require\n"
                                       "#define WIDE 1\n"
                                     : "#version 430 core\n#define WIDE 0\n",
                    rules, NULL);
    raster->splat =
        ofly_gl_link(gl, head, &(ofly_gl_stage){GL_COMPUTE_SHADER, splat_shader}, 1, error);
    const ofly_gl_stage stages[] = {{GL_VERTEX_SHADER, cover_shader},
                                    {GL_FRAGMENT_SHADER, copy_shader}};
    raster->copy = raster->splat ? ofly_gl_link(gl, "#version 430 core\n", stages, 2, error) : 0;
    return raster->copy;
}

ofly_gl_raster *ofly_gl_compute_new(const ofly_gl *gl, ofly_point_look look, int width, int height,
                                    GError **error)
{
    if (!gl->DispatchCompute)
        return ofly_fail_null(error, "raster compute needs GL 4.3, and %s has %s", gl->renderer,
                              gl->version);
    compute *raster = g_new(compute, 1);
    *raster = (compute){{2.1, upload, draw, destroy},
                        gl,
                        look,
                        ofly_gl_arena_new(gl),
                        .page_runs =
                            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    gl->GenVertexArrays(1, &raster->vertex_array);
    gl->GenBuffers(1, &raster->runs);
    gl->GenBuffers(1, &raster->keys);
    gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, raster->keys);
    gl->BufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)sizeof(uint64_t) * width * height, NULL,
                   GL_DYNAMIC_COPY);
    if (build_programs(raster, error)) return &raster->base;
    destroy(&raster->base);
    return NULL;
}
