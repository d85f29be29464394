#include "formats/las/plan.h"

#include "formats/las/crs.h"
#include "formats/las/fields.h"
#include "formats/las/ranges.h"

enum { STRIP = 512, RETURNS_BYTE = 14 };

/* One field's way into the LAS record. */
typedef struct {
    ofly_field from, to;
    double factor;
} move;

typedef struct {
    const ofly_cloud *cloud;
    GPtrArray *ranges;
    ofly_layout layout;
    uint32_t standard_count;
    GHashTable *extras; /* The index of a field in `layout`, by the name that it had. */
    double color_peak;
} planner;

/* Formats spell a name as GpsTime, gps-time or gps_time. */
static bool same_word(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a && strchr("_- ", *a)) a++;
        while (*b && strchr("_- ", *b)) b++;
        if (g_ascii_tolower(*a) != g_ascii_tolower(*b)) return false;
        if (!*a) return true;
    }
}

static const ofly_field *find_standard(const ofly_field *field, const ofly_field *standard,
                                       uint32_t count)
{
    const char *name = same_word(field->name, "scan_angle_rank") ? "scan_angle"
                       : same_word(field->name, "infrared")      ? "nir"
                       : same_word(field->name, "scan_channel")  ? "scanner_channel"
                                                                 : field->name;
    for (uint32_t i = 0; i < count; i++)
        if (standard[i].role == field->role &&
            (field->role != OFLY_ROLE_OTHER || same_word(name, standard[i].name)))
            return &standard[i];
    return NULL;
}

static bool stored_alike(const ofly_field *a, const ofly_field *b)
{
    return a->type == b->type && a->bits == b->bits && a->scale == b->scale &&
           a->offset == b->offset;
}

/* Whole degrees count as held by the fine scan angle, since rounding gives them back. */
static bool holds(const ofly_field *to, const ofly_field *from, ofly_range range)
{
    if (to->role <= OFLY_ROLE_Z || stored_alike(to, from)) return true;
    if (to->type >= OFLY_F32) return to->type == OFLY_F64 && ofly_type_size(from->type) < 8;
    double low, high;
    ofly_field_limits(to, &low, &high);
    return range.decimals == 0 && range.min >= low * to->scale && range.max <= high * to->scale;
}

/* The smallest point format among those with standard fields for the most of the data. */
static int choose_format(const planner *job)
{
    static const int by_size[OFLY_LAS_FORMATS] = {0, 2, 1, 3, 6, 7, 8, 4, 5, 9, 10};
    int best = 0;
    uint64_t best_score = 0;
    for (int i = 0; i < OFLY_LAS_FORMATS; i++) {
        g_auto(ofly_layout) standard = ofly_las_standard_layout(by_size[i]);
        uint64_t score = 0;
        for (unsigned p = 0; p < job->cloud->parts->len; p++) {
            const ofly_layout *layout = &ofly_cloud_part(job->cloud, p)->layout;
            const ofly_range *ranges = job->ranges->pdata[p];
            for (uint32_t f = 0; f < layout->field_count; f++) {
                const ofly_field *from = &layout->fields[f];
                const ofly_field *to = find_standard(from, standard.fields, standard.field_count);
                score += to && (ofly_is_color(to->role) || holds(to, from, ranges[f]));
            }
        }
        if (score > best_score) best = by_size[i];
        best_score = MAX(best_score, score);
    }
    return best;
}

static double color_peak(const planner *job, unsigned part)
{
    const ofly_layout *layout = &ofly_cloud_part(job->cloud, part)->layout;
    const ofly_range *ranges = job->ranges->pdata[part];
    double peak = 0;
    for (uint32_t f = 0; f < layout->field_count; f++)
        if (ofly_is_color(layout->fields[f].role)) peak = MAX(peak, ranges[f].max);
    return peak;
}

/* LAS color has 16 bits. Where all is 8-bit color in 16-bit fields already, that stays. */
static double color_factor(const planner *job, unsigned part, const ofly_field *field)
{
    double peak = color_peak(job, part);
    int full = ofly_full_color(peak, field->type >= OFLY_F32);
    if (peak == 0 || full == UINT16_MAX) return 1;
    if (full == 1) return UINT16_MAX;
    return field->type == OFLY_U16 && job->color_peak <= UINT8_MAX ? 1 : UINT16_MAX / UINT8_MAX;
}

/* Returns its index. Parts that store one attribute in different ways share a double. */
static uint32_t add_extra(planner *job, const ofly_field *from)
{
    ofly_field extra = *from;
    extra.role = OFLY_ROLE_OTHER;
    extra.shift = extra.bits = 0;
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(job->extras, from->name));
    if (!index) {
        index = job->layout.field_count;
        g_hash_table_insert(job->extras, (char *)from->name, GUINT_TO_POINTER(index));
        ofly_layout_add_unique(&job->layout, extra, OFLY_LAS_NAME_LENGTH);
    }
    ofly_field *shared = &job->layout.fields[index];
    if (!stored_alike(shared, &extra)) {
        shared->type = OFLY_F64;
        shared->scale = 1;
        shared->offset = 0;
    }
    return index;
}

/* Until place_extras, `to.at` is the index of the field. */
static void add_move(GArray *moves, const ofly_field *from, uint32_t index, double factor)
{
    g_array_append_val(moves, ((move){*from, {.at = index}, factor}));
}

static GArray *plan_part(planner *job, unsigned part)
{
    const ofly_layout *layout = &ofly_cloud_part(job->cloud, part)->layout;
    const ofly_range *ranges = job->ranges->pdata[part];
    GArray *moves = g_array_new(FALSE, FALSE, sizeof(move));
    g_autofree bool *taken = g_new0(bool, job->standard_count);
    for (uint32_t f = 0; f < layout->field_count; f++) {
        const ofly_field *from = &layout->fields[f];
        const ofly_field *to = find_standard(from, job->layout.fields, job->standard_count);
        uint32_t index = to ? to - job->layout.fields : 0;
        bool exact = to && !taken[index] && holds(to, from, ranges[f]);
        if (exact) {
            taken[index] = true;
            add_move(moves, from, index,
                     ofly_is_color(from->role) ? color_factor(job, part, from) : 1);
            continue;
        }
        /* Viewers look only at standard fields, so those get an approximation. */
        if (to && ofly_is_color(from->role))
            add_move(moves, from, index, color_factor(job, part, from));
        if (from->role == OFLY_ROLE_INTENSITY) {
            ofly_field raised = *from;
            double low = MIN(ranges[f].min, 0), span = ranges[f].max - low;
            raised.offset -= low;
            add_move(moves, &raised, index,
                     span <= 1 || span > UINT16_MAX ? UINT16_MAX / MAX(span, 1) : 1);
        }
        if (from->role == OFLY_ROLE_CLASS) add_move(moves, from, index, 1);
        add_move(moves, from, add_extra(job, from), 1);
    }
    return moves;
}

static void place_extras(planner *job, int format, GPtrArray *all_moves)
{
    ofly_layout *layout = &job->layout;
    layout->record_size = ofly_las_formats[format].size;
    for (uint32_t f = job->standard_count; f < layout->field_count; f++) {
        layout->fields[f].at = layout->record_size;
        layout->record_size += ofly_type_size(layout->fields[f].type);
    }
    for (unsigned p = 0; p < all_moves->len; p++) {
        GArray *moves = all_moves->pdata[p];
        for (unsigned m = 0; m < moves->len; m++) {
            move *step = &g_array_index(moves, move, m);
            step->to = layout->fields[step->to.at];
        }
    }
}

static bool plan_conversion(ofly_las_plan *plan, planner *job, GError **error)
{
    int format = choose_format(job);
    job->extras = g_hash_table_new(g_str_hash, g_str_equal);
    job->layout = ofly_las_standard_layout(format);
    job->standard_count = job->layout.field_count;
    ofly_las_header *header = &plan->frame.header;
    for (int a = 0; a < 3; a++) {
        ofly_fit_axis(job->cloud, job->ranges, &job->layout.fields[a]);
        header->scale[a] = job->layout.fields[a].scale;
        header->offset[a] = job->layout.fields[a].offset;
    }
    plan->moves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned p = 0; p < job->cloud->parts->len; p++)
        g_ptr_array_add(plan->moves, plan_part(job, p));
    place_extras(job, format, plan->moves);
    g_hash_table_unref(job->extras);

    g_auto(ofly_layout) layout = job->layout;
    header->format = format;
    header->record_size = layout.record_size;
    header->minor = MAX(header->minor, 2);
    /* PDAL names extra bytes only in LAS 1.4. */
    if (format > 3 || layout.field_count > job->standard_count)
        ofly_las_frame_upgrade(&plan->frame);
    ofly_las_describe_extras(&plan->frame, &layout);
    return ofly_layout_check(&layout, error) || ofly_fail_in(error, job->cloud->name);
}

/* The first part that has a reference system, or else the first; of LAS parts only, if `las`. */
static const ofly_part *leading_part(const ofly_cloud *cloud, bool las)
{
    const ofly_part *leader = NULL;
    for (unsigned p = 0; p < cloud->parts->len; p++) {
        const ofly_part *part = ofly_cloud_part(cloud, p);
        if ((part->las_head || !las) && (!leader || (part->crs && !leader->crs))) leader = part;
    }
    return leader;
}

/* In millions of seconds. Without an offset of its own, that of adjusted standard time. */
static int time_offset(const ofly_las_header *header)
{
    return header->encoding & OFLY_LAS_OFFSET_TIME ? header->time_offset : 1000;
}

/* Removes from the leader's frame what is not true of all parts. */
static bool merge_frames(ofly_las_frame *frame, const ofly_part *leader, const ofly_cloud *cloud,
                         GError **error)
{
    ofly_las_header *header = &frame->header;
    for (unsigned p = 0; p < cloud->parts->len; p++) {
        const ofly_part *part = ofly_cloud_part(cloud, p);
        g_auto(ofly_las_frame) other = {0};
        if (part->las_head && !ofly_las_frame_parse(&other, part->las_head, part->las_tail, error))
            return ofly_fail_in(error, part->name);
        if (other.header.source_id != header->source_id) header->source_id = 0;
        if (other.points && time_offset(&other.header) != time_offset(header))
            return ofly_fail(error,
                             "%s: its GPS times have another offset than those of %s, and one LAS "
                             "file cannot hold both",
                             part->name, leader->name);
    }
    strncpy(header->system, "MERGE", sizeof header->system);
    ofly_las_forget_extra_ranges(frame);
    return true;
}

static bool choose_frame(ofly_las_frame *frame, const ofly_cloud *cloud, GError **error)
{
    const ofly_part *leader = leading_part(cloud, true);
    if (!leader) {
        ofly_las_frame_init(frame);
        return true;
    }
    if (!ofly_las_frame_parse(frame, leader->las_head, leader->las_tail, error))
        return ofly_fail_in(error, leader->name);
    return cloud->parts->len == 1 || merge_frames(frame, leader, cloud, error);
}

static bool frame_suits_all(const ofly_las_frame *frame, const ofly_cloud *cloud)
{
    g_auto(ofly_layout) layout = {0};
    bool suits = ofly_las_layout(frame, &layout, NULL);
    for (unsigned p = 0; suits && p < cloud->parts->len; p++) {
        const ofly_part *part = ofly_cloud_part(cloud, p);
        suits = part->las_head && ofly_layout_equal(&part->layout, &layout);
    }
    return suits;
}

static bool measure(planner *job, ofly_las_plan *plan, bool colors_only, ofly_workers *workers,
                    GError **error)
{
    g_clear_pointer(&job->ranges, g_ptr_array_unref);
    job->ranges = ofly_measure_ranges(job->cloud, colors_only, workers, &plan->points, error);
    for (unsigned p = 0; job->ranges && p < job->ranges->len; p++)
        job->color_peak = MAX(job->color_peak, color_peak(job, p));
    return job->ranges;
}

static bool color_depths_agree(const planner *job)
{
    const ofly_field channel = {.type = OFLY_U16};
    for (unsigned p = 0; p < job->ranges->len; p++)
        if (color_factor(job, p, &channel) != 1) return false;
    return true;
}

static bool make_plan(ofly_las_plan *plan, planner *job, bool may_guess, ofly_workers *workers,
                      GError **error)
{
    const ofly_cloud *cloud = job->cloud;
    if (!choose_frame(&plan->frame, cloud, error)) return false;
    if (frame_suits_all(&plan->frame, cloud)) {
        plan->same_file = cloud->parts->len == 1;
        if (plan->same_file || !ofly_las_formats[plan->frame.header.format].rgb) return true;
        if (!measure(job, plan, true, workers, error)) return false;
        if (color_depths_agree(job)) return true;
    } else if (may_guess && (job->ranges = ofly_guess_ranges(cloud))) {
        plan->guessed = true;
        return plan_conversion(plan, job, error);
    }
    return measure(job, plan, false, workers, error) && plan_conversion(plan, job, error);
}

/* A lone LAS file stays as it is, unless it is a tile whose system only its index states. */
static void state_crs(ofly_las_plan *plan, const ofly_part *located)
{
    g_autofree char *own = ofly_las_crs(&plan->frame, &(bool){false});
    if (!plan->same_file || (located->crs && !own))
        ofly_las_state_crs(&plan->frame, located->crs, located->geographic);
}

bool ofly_las_plan_init(ofly_las_plan *plan, const ofly_cloud *cloud, bool may_guess,
                        ofly_workers *workers, GError **error)
{
    *plan = (ofly_las_plan){.points = ofly_cloud_points(cloud)};
    planner job = {.cloud = cloud};
    bool ok = make_plan(plan, &job, may_guess, workers, error);
    g_clear_pointer(&job.ranges, g_ptr_array_unref);
    if (ok) state_crs(plan, leading_part(cloud, false));
    if (ok && plan->points > UINT32_MAX) ofly_las_frame_upgrade(&plan->frame);
    return ok;
}

void ofly_las_plan_clear(ofly_las_plan *plan)
{
    ofly_las_frame_clear(&plan->frame);
    g_clear_pointer(&plan->moves, g_ptr_array_unref);
}

static bool apply(const move *step, const uint8_t *from, size_t from_stride, uint8_t *to,
                  size_t to_stride, size_t count)
{
    if (step->factor == 1 && !step->to.bits && stored_alike(&step->from, &step->to)) {
        ofly_copy_column(to + step->to.at, to_stride, from + step->from.at, from_stride,
                         ofly_type_size(step->to.type), count);
        return true;
    }
    double values[STRIP];
    ofly_field_decode(&step->from, from, from_stride, count, values);
    for (size_t i = 0; i < count; i++) values[i] *= step->factor;
    return ofly_field_encode(&step->to, values, count, to, to_stride);
}

bool ofly_las_convert(const ofly_las_plan *plan, const ofly_block *block, uint8_t *records)
{
    const GArray *moves = plan->moves->pdata[block->part_index];
    size_t from_stride = block->part->layout.record_size, stride = plan->frame.header.record_size;
    uint8_t only_return = ofly_las_is_wide(&plan->frame.header) ? 0x11 : 0x09;
    bool fits = true;
    for (size_t first = 0; first < block->count; first += STRIP) {
        size_t count = MIN(STRIP, block->count - first);
        uint8_t *strip = memset(records + first * stride, 0, count * stride);
        for (size_t i = 0; i < count; i++) strip[i * stride + RETURNS_BYTE] = only_return;
        for (unsigned m = 0; m < moves->len; m++)
            fits &= apply(&g_array_index(moves, move, m), block->records + first * from_stride,
                          from_stride, strip, stride, count);
    }
    return fits || !plan->guessed;
}
