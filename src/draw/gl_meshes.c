#include "draw/gl_meshes.h"

#include "draw/gl_upload.h"
#include "draw/mesh_program.h"

struct ofly_gl_meshes {
    const ofly_gl *gl;
    ofly_gl_trash *trash;
    float line_width;
    GLuint shape_instances;
    ofly_mesh_program programs[OFLY_FEATURE_SETS];
};

ofly_gl_meshes *ofly_gl_meshes_new(const ofly_gl *gl, ofly_gl_trash *trash, float line_width)
{
    ofly_gl_meshes *meshes = g_new(ofly_gl_meshes, 1);
    *meshes =
        (ofly_gl_meshes){gl, trash, .line_width = gl->wide_lines ? line_width : MIN(line_width, 1)};
    gl->GenBuffers(1, &meshes->shape_instances);
    return meshes;
}

void ofly_gl_meshes_free(ofly_gl_meshes *meshes)
{
    if (!meshes) return;
    meshes->gl->DeleteBuffers(1, &meshes->shape_instances);
    for (int i = 0; i < OFLY_FEATURE_SETS; i++) meshes->gl->DeleteProgram(meshes->programs[i].name);
    g_free(meshes);
}

static ofly_mesh_features features_of(const ofly_mesh_job *job)
{
    const ofly_mesh *mesh = job->mesh;
    const ofly_material *material = &mesh->material;
    const float *color = material->color;
    ofly_mesh_features lighting =
        ofly_mesh_has(mesh, OFLY_ARRAY_NORMALS) ? OFLY_LIT_SMOOTH : OFLY_LIT_FLAT;
    return (material->texture ? OFLY_TEXTURED : 0) |
           (ofly_mesh_has(mesh, OFLY_ARRAY_COLORS) || job->instances ? OFLY_COLORED : 0) |
           (color[0] != 1 || color[1] != 1 || color[2] != 1 || color[3] != 1 ? OFLY_TINTED : 0) |
           (material->lit ? lighting : 0) |
           (mesh->instance_count || job->instances ? OFLY_INSTANCED : 0) |
           (material->alpha == OFLY_ALPHA_MASK ? OFLY_MASKED : 0) |
           (isfinite(mesh->clip.min.x) ? OFLY_CLIPPED : 0) |
           (job->orthographic ? OFLY_ORTHOGRAPHIC : 0) |
           (job->moments != OFLY_ALL_MOMENTS ? OFLY_FADING : 0);
}

bool ofly_gl_meshes_upload(ofly_gl_meshes *meshes, const ofly_mesh_queue *queue, GError **error)
{
    for (ofly_pass pass = 0; pass < OFLY_PASS_COUNT; pass++) {
        for (unsigned i = 0; i < queue->jobs[pass]->len; i++) {
            const ofly_mesh_job *job = &g_array_index(queue->jobs[pass], ofly_mesh_job, i);
            ofly_gl_upload_mesh(meshes->gl, meshes->trash, job->mesh);
            ofly_mesh_features features = features_of(job);
            ofly_mesh_program *program = &meshes->programs[features];
            if (!program->name && !ofly_mesh_program_build(program, meshes->gl, features, error))
                return false;
        }
    }
    return true;
}

static void set_enabled(const ofly_gl *gl, GLenum what, bool enabled)
{
    (enabled ? gl->Enable : gl->Disable)(what);
}

static void set_clipping(const ofly_gl *gl, bool enabled)
{
    for (GLenum i = 0; i < 6; i++) set_enabled(gl, GL_CLIP_DISTANCE0 + i, enabled);
}

/* For positions relative to the eye. */
static ofly_affine view_space_of(const ofly_view *view)
{
    ofly_affine to_view = {0};
    for (int a = 0; a < 3; a++)
        to_view.column[a] = ofly_xyz(view->right.axis[a], -view->up.axis[a], view->forward.axis[a]);
    return to_view;
}

static void set_planes(const ofly_gl *gl, GLint location, const ofly_view *view, ofly_box clip)
{
    ofly_affine to_view = view_space_of(view);
    float planes[6][4];
    for (int p = 0; p < 6; p++) {
        int axis = p % 3;
        double sign = p < 3 ? 1 : -1, edge = (p < 3 ? clip.min : clip.max).axis[axis];
        for (int a = 0; a < 3; a++) planes[p][a] = (float)(sign * to_view.column[axis].axis[a]);
        planes[p][3] = (float)(sign * (view->eye.axis[axis] - edge));
    }
    gl->Uniform4fv(location, 6, planes[0]);
}

static void set_uniforms(const ofly_gl *gl, const ofly_mesh_program *program, const ofly_view *view,
                         const ofly_mesh_job *job)
{
    const ofly_mesh *mesh = job->mesh;
    /* Survey coordinates cancel here, in doubles. */
    ofly_affine placement = mesh->placement, to_view = view_space_of(view);
    if (!job->instances) placement.origin = ofly_sub(placement.origin, view->eye);
    placement = ofly_affine_mul(&to_view, &placement);
    ofly_instance matrix = ofly_instance_of(&placement, ofly_xyz(0, 0, 0));
    gl->Uniform4fv(program->rows, 3, matrix.rows[0]);
    gl->Uniform3f(program->projection, (float)(2 * view->focal / view->width),
                  (float)(2 * view->focal / view->height), (float)view->near);
    gl->Uniform2f(program->shift, (float)(2 * view->axis[0] / view->width),
                  (float)(2 * view->axis[1] / view->height));
    gl->Uniform1i(program->moments, job->moments);
    gl->Uniform4fv(program->tint, 1, mesh->material.color);
    gl->Uniform1f(program->cutoff, mesh->material.cutoff);
    if (program->planes >= 0) set_planes(gl, program->planes, view, mesh->clip);
}

static void bind_shape_instances(const ofly_gl_meshes *meshes, const GArray *instances)
{
    const ofly_gl *gl = meshes->gl;
    const size_t stride = sizeof(ofly_shape_instance);
    gl->BindBuffer(GL_ARRAY_BUFFER, meshes->shape_instances);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(instances->len * stride), instances->data,
                   GL_STREAM_DRAW);
    ofly_gl_point_at_instances(gl, 0, stride);
    gl->EnableVertexAttribArray(OFLY_ARRAY_COLORS);
    gl->VertexAttribDivisor(OFLY_ARRAY_COLORS, 1);
    gl->VertexAttribPointer(OFLY_ARRAY_COLORS, 4, GL_UNSIGNED_BYTE, GL_TRUE, stride,
                            ofly_gl_offset(offsetof(ofly_shape_instance, color)));
}

static uint64_t draw_runs(const ofly_gl *gl, const ofly_mesh_queue *queue, const ofly_mesh_job *job,
                          uint32_t instances, bool mirrored)
{
    const ofly_mesh *mesh = job->mesh;
    GLenum mode = mesh->primitive == OFLY_TRIANGLES ? GL_TRIANGLES
                  : mesh->primitive == OFLY_LINES   ? GL_LINES
                                                    : GL_TRIANGLE_STRIP;
    GLenum type = mesh->index_size == sizeof(uint16_t) ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
    /* The image is stored top row first, which GL takes for a mirror. */
    gl->FrontFace(mirrored == (ofly_affine_determinant(&mesh->placement) < 0) ? GL_CW : GL_CCW);
    g_autofree GLsizei *counts = g_new(GLsizei, job->run_count);
    g_autofree const void **starts = g_new(const void *, job->run_count);
    bool together = job->run_count > 1 && mesh->primitive != OFLY_SEPARATE_STRIPS;
    for (uint32_t i = 0; i < job->run_count; i++) {
        ofly_index_run run = g_array_index(queue->runs, ofly_index_run, job->first_run + i);
        counts[i] = (GLsizei)run.count;
        starts[i] =
            ofly_gl_offset(mesh->starts[OFLY_ARRAY_INDICES] + (size_t)run.first * mesh->index_size);
        if (!together)
            gl->DrawElementsInstanced(mode, counts[i], type, starts[i], (GLsizei)instances);
    }
    if (together) gl->MultiDrawElements(mode, counts, type, starts, (GLsizei)job->run_count);
    return together ? 1 : job->run_count;
}

static uint64_t draw_instances(const ofly_gl *gl, const ofly_mesh_queue *queue,
                               const ofly_mesh_job *job, bool mirrored)
{
    const ofly_mesh *mesh = job->mesh;
    uint32_t plain = mesh->instance_count - mesh->mirrored_count;
    uint32_t first = mirrored ? plain : 0, count = mirrored ? mesh->mirrored_count : plain;
    if (!count) return 0;
    gl->BindBuffer(GL_ARRAY_BUFFER, ((const ofly_gl_objects *)mesh->attachment.data)->buffer);
    ofly_gl_point_at_instances(gl,
                               mesh->starts[OFLY_ARRAY_INSTANCES] + first * sizeof(ofly_instance),
                               sizeof(ofly_instance));
    return draw_runs(gl, queue, job, count, mirrored);
}

static void bind(const ofly_gl_meshes *meshes, const ofly_view *view, const ofly_mesh_job *job)
{
    const ofly_gl *gl = meshes->gl;
    const ofly_mesh *mesh = job->mesh;
    ofly_mesh_features features = features_of(job);
    gl->UseProgram(meshes->programs[features].name);
    set_uniforms(gl, &meshes->programs[features], view, job);
    gl->BindVertexArray(((const ofly_gl_objects *)mesh->attachment.data)->vertex_array);
    if (job->instances) bind_shape_instances(meshes, job->instances);
    if (mesh->material.texture) {
        const ofly_gl_objects *objects = mesh->material.texture->attachment.data;
        gl->BindTexture(GL_TEXTURE_2D, objects->texture);
    }
    set_clipping(gl, features & OFLY_CLIPPED);
    set_enabled(gl, GL_CULL_FACE, !mesh->material.double_sided);
    set_enabled(gl, GL_PRIMITIVE_RESTART, mesh->primitive >= OFLY_STRIPS);
    gl->PrimitiveRestartIndex(mesh->index_size == sizeof(uint16_t) ? UINT16_MAX : UINT32_MAX);
}

static void set_pass(const ofly_gl *gl, ofly_pass pass)
{
    gl->DepthMask(GL_TRUE);
    set_enabled(gl, GL_BLEND, pass != OFLY_PASS_SOLID);
    set_enabled(gl, GL_LINE_SMOOTH, pass == OFLY_PASS_LINES);
    set_clipping(gl, false);
    gl->Disable(GL_PRIMITIVE_RESTART); /* In GL 3.3 it would skip a point of DrawArrays too. */
}

static uint64_t draw_pass(ofly_gl_meshes *meshes, const ofly_view *view,
                          const ofly_mesh_queue *queue, ofly_pass pass, bool leaves_depth)
{
    const ofly_gl *gl = meshes->gl;
    gl->Viewport(0, 0, view->width, view->height);
    gl->BlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    gl->LineWidth(meshes->line_width);
    set_pass(gl, pass);
    gl->DepthMask(leaves_depth);
    uint64_t calls = 0;
    for (unsigned i = 0; i < queue->jobs[pass]->len; i++) {
        const ofly_mesh_job *job = &g_array_index(queue->jobs[pass], ofly_mesh_job, i);
        bind(meshes, view, job);
        if (job->mesh->instance_count)
            calls += draw_instances(gl, queue, job, false) + draw_instances(gl, queue, job, true);
        else
            calls += draw_runs(gl, queue, job, job->instances ? job->instances->len : 1, false);
    }
    set_pass(gl, OFLY_PASS_SOLID);
    return calls;
}

uint64_t ofly_gl_meshes_draw(ofly_gl_meshes *meshes, const ofly_view *view,
                             const ofly_mesh_queue *queue, ofly_pass pass)
{
    return draw_pass(meshes, view, queue, pass, pass == OFLY_PASS_SOLID);
}

void ofly_gl_meshes_add_line_depth(ofly_gl_meshes *meshes, const ofly_view *view,
                                   const ofly_mesh_queue *queue)
{
    draw_pass(meshes, view, queue, OFLY_PASS_LINES, true);
}
