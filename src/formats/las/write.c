#include "base/cursor.h"
#include "formats/las/compressor.h"
#include "formats/las/fields.h"
#include "formats/las/las.h"
#include "formats/las/plan.h"

/* A thread's block in hand, and its totals over all blocks. */
typedef struct {
    GByteArray *converted;
    const uint8_t *data;
    size_t size;
    int32_t min[3], max[3];
    uint64_t by_return[16];
    double min_time, max_time;
} lane;

typedef struct {
    ofly_las_plan plan;
    ofly_outfile *file;
    bool compress;
    ofly_compressor *compressor;
    lane *lanes;
    int lane_count;
    uint64_t points, point_bytes;
    int guessed_wrong;
} writer;

static void tally(lane *totals, const ofly_las_header *header, size_t count)
{
    lane sum = *totals;
    int mask = ofly_las_is_wide(header) ? 15 : 7;
    for (const uint8_t *record = sum.data; count--; record += header->record_size) {
        for (int a = 0; a < 3; a++) {
            int32_t value = ofly_load_i32(record + a * sizeof value);
            sum.min[a] = MIN(sum.min[a], value);
            sum.max[a] = MAX(sum.max[a], value);
        }
        sum.by_return[record[14] & mask]++;
    }
    *totals = sum;
}

static void tally_times(lane *totals, const ofly_las_header *header, size_t count)
{
    size_t at = ofly_las_formats[header->format & ~OFLY_LAS_COMPRESSED].time;
    for (size_t i = 0; at && i < count; i++) {
        double time = ofly_load_f64(totals->data + i * header->record_size + at);
        if (time == 0) continue;
        totals->min_time = MIN(time, totals->min_time);
        totals->max_time = MAX(time, totals->max_time);
    }
}

static bool encode_block(void *context, const ofly_block *block, GError **error)
{
    writer *out = context;
    lane *mine = &out->lanes[block->lane];
    const ofly_las_header *header = &out->plan.frame.header;
    mine->data = block->records;
    mine->size = block->count * header->record_size;
    if (mine->size > G_MAXINT)
        return ofly_fail(error, "%s: a block is too large to convert", block->part->name);
    if (out->plan.moves) {
        mine->data = g_byte_array_set_size(mine->converted, mine->size)->data;
        if (!ofly_las_convert(&out->plan, block, mine->converted->data)) {
            g_atomic_int_set(&out->guessed_wrong, true);
            return ofly_fail(error, "a value does not fit the point format");
        }
    }
    tally(mine, header, block->count);
    if (header->minor >= 5) tally_times(mine, header, block->count);
    return !out->compressor || ofly_compressor_work(out->compressor, error);
}

static bool append_block(void *context, const ofly_block *block, GError **error)
{
    writer *out = context;
    const lane *mine = &out->lanes[block->lane];
    out->points += block->count;
    if (out->compressor) return ofly_compressor_add(out->compressor, mine->data, mine->size, error);
    uint64_t offset = out->plan.frame.head->len + out->point_bytes;
    out->point_bytes += mine->size;
    return ofly_outfile_write_at(out->file, offset, mine->data, mine->size, error);
}

/* Bounds that are right to within a step stay, so that a sound file comes back byte for byte. */
static void set_bounds(ofly_las_header *header, const writer *out)
{
    if (!out->points && !out->plan.same_file) memset(header->bounds, 0, sizeof header->bounds);
    for (int a = 0; a < 3 && out->points; a++) {
        int32_t min = INT32_MAX, max = INT32_MIN;
        for (int i = 0; i < out->lane_count; i++) {
            min = MIN(min, out->lanes[i].min[a]);
            max = MAX(max, out->lanes[i].max[a]);
        }
        double scale = header->scale[a], slack = out->plan.same_file ? fabs(scale) : 0;
        double low = (scale > 0 ? min : max) * scale + header->offset[a];
        double high = (scale > 0 ? max : min) * scale + header->offset[a];
        if (!(fabs(header->bounds[a].min - low) < slack)) header->bounds[a].min = low;
        if (!(fabs(header->bounds[a].max - high) < slack)) header->bounds[a].max = high;
    }
}

static void set_counts(ofly_las_frame *frame, const writer *out)
{
    ofly_las_header *header = &frame->header;
    ofly_las_frame_set_points(frame, out->points);
    for (size_t r = 0; r < G_N_ELEMENTS(header->by_return); r++) {
        uint64_t count = 0;
        for (int i = 0; i < out->lane_count; i++) count += out->lanes[i].by_return[r + 1];
        header->by_return[r] = count;
        if (r < G_N_ELEMENTS(header->legacy_by_return))
            header->legacy_by_return[r] = header->legacy_points ? count : 0;
    }
}

static void set_times(ofly_las_header *header, const writer *out)
{
    double min = INFINITY, max = -INFINITY;
    for (int i = 0; i < out->lane_count; i++) {
        min = MIN(min, out->lanes[i].min_time);
        max = MAX(max, out->lanes[i].max_time);
    }
    header->min_time = min <= max ? min : 0;
    header->max_time = min <= max ? max : 0;
}

static bool write_points(writer *out, const ofly_cloud *cloud, ofly_workers *workers,
                         GError **error)
{
    ofly_las_frame *frame = &out->plan.frame;
    g_autoptr(ofly_compressor) compressor = NULL;
    if (out->compress) {
        ofly_laz_codec codec = ofly_laz_codec_for(&frame->header);
        ofly_laz_mark(frame, &codec);
        out->compressor = compressor = ofly_compressor_new(&codec, out->file, frame->head->len);
    }
    return ofly_cloud_visit(cloud, workers, "writing", encode_block, append_block, out, error) &&
           (!compressor || ofly_compressor_finish(compressor, workers, &out->point_bytes, error));
}

static bool write_frame(writer *out, GError **error)
{
    ofly_las_frame *frame = &out->plan.frame;
    set_bounds(&frame->header, out);
    if (!out->plan.same_file || out->points != frame->points) set_counts(frame, out);
    if (!out->plan.same_file) set_times(&frame->header, out);
    ofly_las_frame_seal(frame, out->point_bytes);
    return ofly_outfile_write_at(out->file, 0, frame->head->data, frame->head->len, error) &&
           ofly_outfile_write_at(out->file, frame->tail_offset, frame->tail->data, frame->tail->len,
                                 error);
}

/* `guess` says whether the plan may be guessed, and comes back as whether a guess was wrong. */
static bool attempt(const ofly_cloud *cloud, const char *path, bool *guess, ofly_workers *workers,
                    GError **error)
{
    writer out = {.compress = g_ascii_tolower(path[strlen(path) - 1]) == 'z',
                  .lane_count = ofly_workers_count(workers)};
    if (out.compress && !ofly_laz_available(error)) {
        *guess = false;
        return ofly_fail_in(error, path);
    }
    g_autoptr(ofly_outfile) file = out.file = ofly_outfile_new(path, error);
    g_autofree lane *lanes = out.lanes = g_new(lane, out.lane_count);
    for (int i = 0; i < out.lane_count; i++)
        lanes[i] = (lane){.converted = g_byte_array_new(),
                          .min = {INT32_MAX, INT32_MAX, INT32_MAX},
                          .max = {INT32_MIN, INT32_MIN, INT32_MIN},
                          .min_time = INFINITY,
                          .max_time = -INFINITY};
    bool ok = file && ofly_las_plan_init(&out.plan, cloud, *guess, workers, error) &&
              write_points(&out, cloud, workers, error) && write_frame(&out, error) &&
              ofly_outfile_commit(file, error);
    for (int i = 0; i < out.lane_count; i++) g_byte_array_unref(lanes[i].converted);
    ofly_las_plan_clear(&out.plan);
    *guess = out.guessed_wrong;
    return ok;
}

bool ofly_las_write(const ofly_cloud *cloud, const char *path, ofly_workers *workers,
                    GError **error)
{
    for (bool guess = true; !attempt(cloud, path, &guess, workers, error); guess = false) {
        if (!guess) return false;
        g_clear_error(error);
    }
    return true;
}
