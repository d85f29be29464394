#include "run/output.h"

#include <string.h>
#include <unistd.h>

#include "base/outfile.h"
#include "image/png_write.h"
#include "run/folder.h"
#include "run/resume.h"
#include "run/video.h"
#include "run/video_record.h"

struct ofly_output {
    ofly_output_desc desc;
    ofly_output_state state;
    const ofly_scene *scene;
    const ofly_record *record;
    uint64_t path_frames;
    uint64_t reached; /* Frames that the loop has come to. Until then, a kept one may be stale. */
    ofly_folder *folder;
    ofly_journal *journal;
    char *record_path, *journal_path;
    int64_t *drawn_us; /* As in ofly_resumption; NULL unless the run resumes. */
    GPtrArray *videos; /* Of ofly_video, for each track. NULL for a folder. */
};

static ofly_track *track_at(const ofly_output *output, unsigned index)
{
    return ofly_track_at(output->state.tracks, index);
}

static char *video_path(const ofly_output *output, unsigned track)
{
    const char *view = strchr(track_at(output, track)->stem, '-');
    return view ? ofly_video_variant(output->desc.path, view + 1) : g_strdup(output->desc.path);
}

static bool plan_videos(ofly_output *output, GError **error)
{
    const ofly_output_desc *desc = &output->desc;
    if (desc->resume || desc->shard.count)
        return ofly_fail(error,
                         "%s: a video cannot be resumed or sharded; render into a folder, and "
                         "give that to octofly merge with -o %s",
                         desc->path, desc->path);
    output->videos = g_ptr_array_new_with_free_func((GDestroyNotify)ofly_video_free);
    output->state.in_order = true;
    for (unsigned i = 0; i < output->state.tracks->len; i++) {
        ofly_track *track = track_at(output, i);
        if (!track->in_video)
            return ofly_fail(error, "%s: a video cannot hold depth; render into a folder",
                             desc->path);
        track->saved = false;
        g_autofree char *path = video_path(output, i);
        if (ofly_scene_reads(output->scene, path))
            return ofly_fail(error, "%s: is an input too", path);
        if (!ofly_video_check(path, track->channels, error)) return false;
    }
    return true;
}

static bool claim(ofly_output *output, GError **error)
{
    const ofly_output_desc *desc = &output->desc;
    if (output->scene->settings.loading == OFLY_LOADING_REALTIME &&
        (desc->range.first || desc->shard.count || desc->resume))
        return ofly_fail(error, "realtime loading cannot skip frames, so it takes no range, shard "
                                "or resuming; simulated can");
    bool may_be_file = desc->owes_range && !g_file_test(desc->path, G_FILE_TEST_IS_DIR);
    if (may_be_file && g_regex_match_simple("(?i)\\.(png|jpe?g)\\z", desc->path, G_REGEX_RAW, 0))
        return ofly_fail(error, "%s: frames go into a folder; for a still, give one and --frames 1",
                         desc->path);
    bool is_video = may_be_file && ofly_is_video_name(desc->path);
    if (is_video && !plan_videos(output, error)) return false;
    g_autofree char *folder = is_video ? g_path_get_dirname(desc->path) : g_strdup(desc->path);
    output->folder = (desc->shard.count ? ofly_folder_share : ofly_folder_claim)(folder, error);
    if (!output->folder) return false;
    g_autofree char *record = ofly_record_name(desc->shard);
    g_autofree char *journal = ofly_journal_name(desc->shard);
    output->record_path = is_video ? ofly_video_record_path(desc->path, error)
                                   : ofly_folder_path(output->folder, record);
    output->journal_path = ofly_folder_path(output->folder, journal);
    return output->record_path;
}

ofly_output *ofly_output_claim(const ofly_output_desc *desc, const ofly_scene *scene,
                               GError **error)
{
    ofly_output *output = g_new(ofly_output, 1);
    *output = (ofly_output){.desc = *desc, .state.tracks = ofly_tracks_of(scene), .scene = scene};
    for (unsigned i = 0; !desc->path && i < output->state.tracks->len; i++)
        track_at(output, i)->saved = false;
    if (!desc->path || claim(output, error)) return output;
    ofly_output_free(output);
    return NULL;
}

void ofly_output_free(ofly_output *output)
{
    if (!output) return;
    g_clear_pointer(&output->videos, g_ptr_array_unref);
    ofly_journal_free(output->journal);
    ofly_folder_release(output->folder);
    g_array_unref(output->state.tracks);
    g_free(output->state.difference);
    g_free(output->record_path);
    g_free(output->journal_path);
    g_free(output->drawn_us);
    g_free(output);
}

const ofly_output_state *ofly_output_state_of(const ofly_output *output)
{
    return &output->state;
}

static void add_pair(cJSON *head, const char *key, double first, double second)
{
    cJSON_AddItemToObject(head, key, ofly_json_new_numbers((double[]){first, second}, 2));
}

static cJSON *head_of(const ofly_output *output)
{
    const ofly_output_desc *desc = &output->desc;
    cJSON *head = ofly_record_head(output->record);
    if (desc->owes_range)
        add_pair(head, "range", (double)desc->range.first, (double)desc->range.end);
    if (desc->shard.count) add_pair(head, "shard", desc->shard.index, desc->shard.count);
    if (output->videos) {
        g_autofree char *name = g_path_get_basename(desc->path);
        ofly_json_add_text(head, "video", name);
    }
    return head;
}

static bool will_write(const ofly_output *output, const ofly_run_file *file)
{
    bool found = false;
    for (unsigned i = 0; i < output->state.tracks->len; i++) {
        g_autofree char *name = ofly_picture_name(track_at(output, i)->stem, file->index);
        found |= track_at(output, i)->saved && strcmp(name, file->name) == 0;
    }
    return found;
}

static ofly_fate fate_of_picture(const ofly_output *output, const ofly_run_file *file)
{
    bool needed = will_write(output, file), own = ofly_range_has(output->state.frames, file->index);
    if (needed && ofly_journal_has(output->journal, file->index)) return OFLY_FATE_LEAVE;
    if (own) return needed ? OFLY_FATE_MAKE_WAY : OFLY_FATE_REMOVE;
    bool of_other_shard = output->desc.shard.count && file->index < output->path_frames;
    return of_other_shard ? OFLY_FATE_LEAVE : OFLY_FATE_REMOVE;
}

static ofly_fate fate_of(const void *context, const ofly_run_file *file)
{
    const ofly_output *output = context;
    if (file->kind == OFLY_FILE_PICTURE) return fate_of_picture(output, file);
    ofly_shard own = output->desc.shard;
    if (file->shard.count != own.count) return OFLY_FATE_REMOVE;
    if (file->shard.index != own.index) return OFLY_FATE_LEAVE;
    if (file->kind == OFLY_FILE_RECORD) return OFLY_FATE_MAKE_WAY;
    return output->desc.owes_range ? OFLY_FATE_REPLACE : OFLY_FATE_REMOVE;
}

static bool settle_range(ofly_output *output, GError **error)
{
    ofly_frame_range *range = &output->desc.range;
    if (!range->end || range->end == UINT64_MAX) range->end = output->path_frames;
    if (range->first >= output->path_frames || range->end > output->path_frames)
        return ofly_fail(error, "the range goes past the path, which is 0:%" G_GUINT64_FORMAT,
                         output->path_frames);
    output->state.frames = ofly_shard_range(output->desc.shard, *range);
    return !output->desc.shard.count ||
           ofly_folder_reserve(output->folder, output->state.frames, error);
}

static bool open_journal(ofly_output *output, GError **error)
{
    g_autoptr(cJSON) head = head_of(output);
    output->journal = ofly_journal_new(output->journal_path, head, output->path_frames, error);
    if (!output->journal || !output->desc.resume) return output->journal != NULL;
    g_autofree char *folder = g_path_get_dirname(output->journal_path);
    output->drawn_us = g_new0(int64_t, output->path_frames);
    /* Good frames outside the range stay too, so that a path can be drawn piece by piece. */
    ofly_frame_range all = {0, output->path_frames};
    ofly_resumption resumption = {folder,
                                  head,
                                  output->desc.shard.count ? output->state.frames : all,
                                  output->journal,
                                  output->drawn_us,
                                  NULL};
    bool ok = ofly_resume(&resumption, error);
    output->state.difference = resumption.difference;
    output->state.kept = ofly_output_count(output);
    return ok;
}

static bool start_videos(ofly_output *output, GError **error)
{
    g_ptr_array_set_size(output->videos, (int)output->state.tracks->len);
    for (unsigned i = 0; i < output->videos->len; i++) {
        const ofly_track *track = track_at(output, i);
        g_autofree char *path = video_path(output, i);
        ofly_image shape = {track->width, track->height, track->channels};
        output->videos->pdata[i] = ofly_video_new(path, &shape, output->scene->settings.fps, error);
        if (!output->videos->pdata[i]) return false;
    }
    return true;
}

bool ofly_output_begin(ofly_output *output, const ofly_record *record, uint64_t path_frames,
                       GError **error)
{
    output->record = record;
    output->path_frames = path_frames;
    if (!settle_range(output, error)) return false;
    if (!output->folder) return true;
    if (!open_journal(output, error)) return false;
    if (output->videos) return start_videos(output, error);
    g_autoptr(GPtrArray) old = ofly_folder_survey(output->folder, fate_of, output, error);
    if (!old) return false;
    /* In this order, a frame that is kept is in some record at every moment. */
    return (!output->desc.owes_range || ofly_journal_publish(output->journal, error)) &&
           ofly_remove_all(old, error);
}

bool ofly_output_keeps(ofly_output *output, uint64_t index, int64_t data_changed_us)
{
    output->reached++;
    if (!output->drawn_us || !output->drawn_us[index]) return false;
    if (output->drawn_us[index] >= data_changed_us) return true;
    ofly_journal_forget(output->journal, index);
    output->state.kept--;
    return false;
}

bool ofly_output_add_image(ofly_output *output, const ofly_frame *frame, unsigned track,
                           const ofly_image *image, GError **error)
{
    if (output->videos) return ofly_video_add(output->videos->pdata[track], image, error);
    if (!track_at(output, track)->saved) return true;
    g_autofree char *name = ofly_picture_name(track_at(output, track)->stem, frame->index);
    g_autofree char *path = ofly_folder_path(output->folder, name);
    return ofly_png_save_hashed(image, frame->hashes[track], path, error);
}

bool ofly_output_add_frame(ofly_output *output, const ofly_frame *frame, GError **error)
{
    if (!output->journal) return true;
    g_autoptr(cJSON) json = ofly_frame_to_json(frame);
    g_autofree char *line = cJSON_PrintUnformatted(json);
    return ofly_journal_add(output->journal, frame->index, line, error);
}

uint64_t ofly_output_count(ofly_output *output)
{
    uint64_t count = 0;
    for (uint64_t i = output->state.frames.first; i < output->state.frames.end; i++)
        count += ofly_journal_has(output->journal, i);
    return count;
}

/* One that was stopped early plays, and gets a name that does not pass it off as whole. */
static bool end_videos(const ofly_output *output, cJSON *head, bool partial, GError **error)
{
    const GPtrArray *videos = output->videos;
    for (unsigned i = 0; i < videos->len; i++)
        if (!ofly_video_finish(videos->pdata[i], error)) return false;
    unlink(output->record_path); /* It is of the video that goes now. */
    for (unsigned i = 0; i < videos->len; i++) {
        g_autofree char *whole = video_path(output, i);
        g_autofree char *path = partial ? ofly_video_variant(whole, "partial") : g_strdup(whole);
        g_autofree char *name = g_path_get_basename(path);
        if (i == 0) cJSON_ReplaceItemInObject(head, "video", ofly_json_new_text(name));
        if (!ofly_video_commit(videos->pdata[i], path, error)) return false;
    }
    return true;
}

bool ofly_output_save(ofly_output *output, GError **error)
{
    g_autoptr(cJSON) head = head_of(output);
    uint64_t count = ofly_output_count(output);
    bool partial =
        output->desc.owes_range &&
        MIN(count, output->reached) < output->state.frames.end - output->state.frames.first;
    output->state.partial = partial;
    if (partial) cJSON_AddTrueToObject(head, "partial");
    if (output->videos && !count) return true;
    if ((output->videos && !end_videos(output, head, partial, error)) ||
        !ofly_journal_save(output->journal, output->record_path, head,
                           ofly_record_ending(output->record), error))
        return false;
    if (output->desc.owes_range && !output->videos) unlink(output->journal_path);
    return true;
}
