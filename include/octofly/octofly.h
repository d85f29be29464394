/* Renders a scene to memory or to a folder, along its own path or from any camera. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "octofly/version.h"

#ifdef __cplusplus
extern "C" {
#endif

#define OFLY_API __attribute__((visibility("default")))

/* A function that fails sets `*error`, unless `error` is NULL, to one line that names the file and
 * the cause. The caller frees it, like all text that this library returns, with free(). */

/* A scene with its data open. Use it from the thread that opened it. */
typedef struct ofly_flight ofly_flight;

typedef struct {
    const char *input;           /* Required: a scene file, or data. */
    const char *const *settings; /* "key=value" texts, ending with NULL. NULL: none. */
    const char *folder;          /* For frames and run.json. NULL: nothing is written. */
    /* NULL: it makes a GL context of its own. Else it draws in the caller's, whose functions this
     * finds, as glfwGetProcAddress does. That must be GL 3.3 core, and current in every call. */
    void (*(*gl_lookup)(const char *name))(void);
} ofly_flight_desc;

/* `desc` is not needed once this returns. NULL on failure. */
OFLY_API ofly_flight *ofly_flight_open(const ofly_flight_desc *desc, char **error);
OFLY_API void ofly_flight_close(ofly_flight *flight); /* Accepts NULL. */

OFLY_API uint64_t ofly_flight_frame_count(const ofly_flight *flight);

/* Draws `count` frames from `first`. Within one call, loading, drawing and encoding overlap. */
OFLY_API bool ofly_flight_render(ofly_flight *flight, uint64_t first, uint64_t count, char **error);

/* A camera, in the data's coordinates, at a time in seconds. */
typedef struct {
    double time;
    double eye[3], target[3], up[3];
    double fov;          /* Vertical, in degrees. */
    double ortho_height; /* 0: perspective. Else orthographic, with this length top to bottom. */
} ofly_flight_pose;

/* That of a frame of the scene's own path; past the end, of the last. */
OFLY_API ofly_flight_pose ofly_flight_pose_at(const ofly_flight *flight, uint64_t frame);

/* The length of a step of 1 along each axis, in the unit of z: all 1, but for data in degrees. */
OFLY_API void ofly_flight_units(const ofly_flight *flight, double units[3]);

/* Draws one frame from `pose`, whose time is the clock of `simulated` loading and must not go back.
 * It is no frame of the path, so this is refused for a flight that has a folder. */
OFLY_API bool ofly_flight_look(ofly_flight *flight, const ofly_flight_pose *pose, char **error);

/* Writes a scene file with this flight's layers and settings, and a camera through `poses`, which
 * are in order of time. It has the `up` of the first. */
OFLY_API bool ofly_flight_save_scene(const ofly_flight *flight, const ofly_flight_pose *poses,
                                     size_t count, const char *path, char **error);

typedef struct {
    int width, height;
    int channels;          /* Bytes a pixel: red, green, blue, and alpha if 4. */
    const uint8_t *pixels; /* Rows from the top. The flight's own, good until it draws again. */
    uint64_t nodes, points, triangles; /* Drawn. */
    uint64_t failures; /* Parts of the data that have not loaded, in all frames so far. */
} ofly_flight_frame;

/* The last frame drawn; all zero before the first. */
OFLY_API ofly_flight_frame ofly_flight_last_frame(const ofly_flight *flight);

/* That frame's entry in run.json; NULL before the first. */
OFLY_API char *ofly_flight_last_frame_json(const ofly_flight *flight);

/* Writes run.json into the folder. It has the frames drawn so far, in the order of the path; of one
 * that was drawn twice, the later. */
OFLY_API bool ofly_flight_save(ofly_flight *flight, char **error);

#ifdef __cplusplus
}
#endif
