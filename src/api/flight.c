/* Opening a scene, and drawing its own path. */
#include "api/handle.h"

ofly_flight *ofly_flight_open(const ofly_flight_desc *desc, char **error)
{
    GError *cause = NULL;
    ofly_output_desc output = {.path = desc->folder, .gl_lookup = desc->gl_lookup};
    ofly_flight flight = {ofly_run_open_to(desc->input, desc->settings, &output, &cause),
                          desc->folder != NULL};
    return ofly_succeeded(cause, error) ? g_memdup2(&flight, sizeof flight) : NULL;
}

void ofly_flight_close(ofly_flight *flight)
{
    if (flight) ofly_run_free(flight->run);
    g_free(flight);
}

uint64_t ofly_flight_frame_count(const ofly_flight *flight)
{
    return ofly_run_frame_count(flight->run);
}

bool ofly_flight_render(ofly_flight *flight, uint64_t first, uint64_t count, char **error)
{
    GError *cause = NULL;
    ofly_run_frames(flight->run, first, count, &cause);
    return ofly_succeeded(cause, error);
}

ofly_flight_frame ofly_flight_last_frame(const ofly_flight *flight)
{
    const ofly_frame *frame = ofly_run_record(flight->run)->last_frame;
    const ofly_image *image = ofly_run_image(flight->run);
    if (!frame) return (ofly_flight_frame){0};
    return (ofly_flight_frame){.width = image->width,
                               .height = image->height,
                               .channels = image->channels,
                               .pixels = image->pixels,
                               .nodes = (uint64_t)frame->value[OFLY_NODES_DRAWN],
                               .points = (uint64_t)frame->value[OFLY_POINTS_DRAWN],
                               .triangles = (uint64_t)frame->value[OFLY_TRIANGLES],
                               .failures = ofly_run_record(flight->run)->failures->len};
}

char *ofly_flight_last_frame_json(const ofly_flight *flight)
{
    const ofly_frame *frame = ofly_run_record(flight->run)->last_frame;
    g_autoptr(cJSON) json = frame ? ofly_frame_to_json(frame) : NULL;
    return json ? ofly_json_print(json) : NULL;
}

bool ofly_flight_save(ofly_flight *flight, char **error)
{
    GError *cause = NULL;
    if (flight->has_folder)
        ofly_run_save(flight->run, &cause);
    else
        ofly_fail(&cause, "the flight was opened with no folder");
    return ofly_succeeded(cause, error);
}
