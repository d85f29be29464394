#include "draw/gl_arena.h"

/* Block sizes rise by steps of a quarter at most. */
enum { LARGEST_PAGE = 128 << 20, LEAST_BLOCK_BITS = 8, STEPS = 4, CLASSES = STEPS * 20 };

struct ofly_gl_arena {
    const ofly_gl *gl;
    GArray *pages;
    size_t page_bytes; /* A power of two, and so the size of a class. */
    size_t used;       /* Of the last page. */
    GAsyncQueue *unused[CLASSES];
};

ofly_gl_arena *ofly_gl_arena_new(const ofly_gl *gl)
{
    ofly_gl_arena *arena = g_new(ofly_gl_arena, 1);
    size_t page_bytes = MIN((size_t)1 << (g_bit_storage(gl->max_storage_bytes) - 1), LARGEST_PAGE);
    *arena = (ofly_gl_arena){gl, g_array_new(FALSE, FALSE, sizeof(GLuint)), page_bytes,
                             .used = page_bytes};
    for (int i = 0; i < CLASSES; i++) arena->unused[i] = g_async_queue_new_full(g_free);
    return arena;
}

void ofly_gl_arena_free(ofly_gl_arena *arena)
{
    arena->gl->DeleteBuffers((GLsizei)arena->pages->len, (GLuint *)arena->pages->data);
    g_array_unref(arena->pages);
    for (int i = 0; i < CLASSES; i++) g_async_queue_unref(arena->unused[i]);
    g_free(arena);
}

static size_t class_bytes(uint32_t size_class)
{
    return ((size_t)(STEPS + size_class % STEPS) << (LEAST_BLOCK_BITS + size_class / STEPS)) /
           STEPS;
}

static void release(void *data)
{
    ofly_gl_block *block = data;
    g_async_queue_push(block->arena->unused[block->size_class], block);
}

static ofly_gl_block *new_block(ofly_gl_arena *arena, uint32_t size_class)
{
    if (arena->used + class_bytes(size_class) > arena->page_bytes) {
        GLuint page;
        arena->gl->GenBuffers(1, &page);
        arena->gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, page);
        arena->gl->BufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)arena->page_bytes, NULL,
                              GL_STATIC_DRAW);
        g_array_append_val(arena->pages, page);
        arena->used = 0;
    }
    ofly_gl_block block = {g_array_index(arena->pages, GLuint, arena->pages->len - 1), size_class,
                           arena->used, arena};
    arena->used += class_bytes(size_class);
    return g_memdup2(&block, sizeof block);
}

bool ofly_gl_arena_add(ofly_gl_arena *arena, ofly_content *content, GError **error)
{
    size_t bytes = ofly_points_bytes(content->points.count);
    if (bytes > arena->page_bytes)
        return ofly_fail(error, "a node of %u points is too large for raster compute; use gl",
                         content->points.count);
    uint32_t size_class = 0;
    while (class_bytes(size_class) < bytes) size_class++;
    ofly_gl_block *block = g_async_queue_try_pop(arena->unused[size_class]);
    if (!block) block = new_block(arena, size_class);
    content->attachment = (ofly_attachment){block, release};
    arena->gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, block->page);
    arena->gl->BufferSubData(GL_SHADER_STORAGE_BUFFER, (GLintptr)block->offset, (GLsizeiptr)bytes,
                             content->points.groups);
    return true;
}
