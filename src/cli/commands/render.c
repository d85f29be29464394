#include <stdio.h>

#include "base/progress.h"
#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/setting_flags.h"
#include "run/run.h"

static ofly_exit report(const ofly_run *flight, const ofly_output_desc *desc)
{
    const ofly_record *record = ofly_run_record(flight);
    const ofly_output_state *state = ofly_output_state_of(ofly_run_output(flight));
    uint64_t done = ofly_output_count(ofly_run_output(flight));
    uint64_t asked = state->frames.end - state->frames.first;
    ofly_cli_complain_all(record->failures);
    if (state->partial) {
        fprintf(stderr,
                "octofly: stopped after %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " frames%s\n",
                done, asked, state->in_order ? "" : "; --resume draws the rest");
        ofly_interrupt_deliver();
        return OFLY_EXIT_ERROR;
    }
    printf("%s: %" G_GUINT64_FORMAT " frame%s", desc->path, done, done == 1 ? "" : "s");
    if (desc->resume) printf(" (%" G_GUINT64_FORMAT " kept)", state->kept);
    printf(" in %.2f s\n", record->wall_s);
    bool incomplete = record->failures->len && !ofly_run_scene(flight)->settings.allow_missing;
    return incomplete ? OFLY_EXIT_INCOMPLETE : OFLY_EXIT_OK;
}

static ofly_exit fly(const char *input, const GPtrArray *settings, const ofly_output_desc *desc,
                     GError **error)
{
    signal(SIGPIPE, SIG_IGN); /* For ffmpeg's pipe, and so that a lost log loses no frames. */
    g_autoptr(ofly_run) flight =
        ofly_run_open_to(input, (const char *const *)settings->pdata, desc, error);
    if (!flight) return OFLY_EXIT_ERROR;
    const ofly_output_state *state = ofly_output_state_of(ofly_run_output(flight));
    if (state->difference && !state->kept) {
        g_autofree char *note = g_strdup_printf("%s: starting over: the earlier run differs in %s",
                                                desc->path, state->difference);
        ofly_cli_complain(note);
    }
    ofly_progress_begin("rendering", state->frames.end - state->frames.first, "frames");
    bool ok = ofly_run_all(flight, ofly_interrupt_defer(), error) && ofly_run_save(flight, error);
    ofly_progress_end();
    return ok ? report(flight, desc) : OFLY_EXIT_ERROR;
}

static ofly_exit run(GOptionContext *options, char **argv, GError **error)
{
    g_autofree char *output = NULL, *range = NULL, *shard = NULL;
    gboolean resume = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Folder for the frames and run.json, or a video: .mp4 or .webm", "DIR|VIDEO"},
        {"range", 0, 0, G_OPTION_ARG_FILENAME, &range,
         "Only the frames from A up to but not including B", "A:B"},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &resume,
         "Keep the frames in DIR that are whole and still right", NULL},
        {"shard", 0, 0, G_OPTION_ARG_FILENAME, &shard,
         "Only share I, from 0, of N; octofly merge joins them", "I/N"},
        {0}};
    GPtrArray *settings = ofly_cli_add_settings(options);
    g_auto(GStrv) inputs = ofly_cli_parse(options, entries, argv, 1, 1, error);
    ofly_output_desc desc = {.path = output, .owes_range = true, .resume = resume};
    bool ok =
        inputs && ofly_cli_require("-o DIR", output, error) &&
        (!range || ofly_range_parse(range, &desc.range, error) || ofly_fail_in(error, "--range")) &&
        (!shard || ofly_shard_parse(shard, &desc.shard, error) || ofly_fail_in(error, "--shard"));
    return ok ? fly(inputs[0], settings, &desc, error) : OFLY_EXIT_ERROR;
}

const ofly_command ofly_command_render = {
    .name = "render",
    .arguments = "SCENE|DATA -o DIR|VIDEO",
    .summary = "Fly a camera through data; write PNG frames or a video, and run.json",
    .example = "survey.laz -o out --size 1280x720 --frames 60",
    .run = run,
};
