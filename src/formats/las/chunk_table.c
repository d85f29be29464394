/* Each entry is the difference from the one before, under an adaptive arithmetic coder. See
 * Isenburg, "LASzip: lossless compression of LiDAR data", PE&RS 2013, and Said, "Introduction to
 * arithmetic coding", HPL-2004-76. */
#include "formats/las/chunk_table.h"

#include "base/cursor.h"

enum { MODELED_BITS = 8, MAX_RAW_BITS = 19, WIDTHS = 33, LEAST_RANGE = 1 << 24 };

typedef struct {
    uint32_t symbols, precision;
    uint32_t period, longest_period, countdown; /* Of the refreshes of `start`. */
    uint32_t seen[1 << MODELED_BITS], start[1 << MODELED_BITS];
} model;

/* One set of routines serves both directions, so that they cannot disagree. */
typedef struct {
    GByteArray *out; /* NULL when decoding. */
    ofly_cursor in;
    uint32_t range, position; /* The interval's base, or the code's offset within it. */
    model width[2], value[WIDTHS];
} coder;

static void refresh(model *m)
{
    uint32_t total = 0, sum = 0;
    for (uint32_t s = 0; s < m->symbols; s++) total += m->seen[s];
    if (total > 1U << m->precision) {
        bool is_flag = m->precision != 15;
        total = (total + 1) / 2;
        for (uint32_t s = 0; s < m->symbols; s++) sum += m->seen[s] = (m->seen[s] + 1) / 2;
        if (is_flag) m->seen[1] = MAX(total - m->seen[0], 1);
        total = is_flag ? m->seen[0] + m->seen[1] : sum;
    }
    sum = 0;
    for (uint32_t s = 0; s < m->symbols; sum += m->seen[s++])
        m->start[s] = 0x80000000U / MAX(total, 1) * sum >> (31 - m->precision);
    m->countdown = m->period;
    m->period = MIN(m->period * 5 / 4, m->longest_period);
}

static void init_model(model *m, uint32_t symbols, uint32_t precision)
{
    *m = (model){symbols, precision, .period = (symbols + 6) / 2,
                 .longest_period = (symbols + 6) * 8};
    for (uint32_t s = 0; s < symbols; s++) m->seen[s] = 1;
    refresh(m);
}

static coder *coder_new(void)
{
    coder *c = g_new0(coder, 1);
    c->range = UINT32_MAX;
    for (int i = 0; i < 2; i++) init_model(&c->width[i], WIDTHS, 15);
    init_model(&c->value[0], 2, 13);
    for (int i = 1; i < WIDTHS; i++) init_model(&c->value[i], 1 << MIN(i, MODELED_BITS), 15);
    return c;
}

static void narrow(coder *c, uint32_t start, uint32_t range)
{
    if (!c->out)
        c->position -= start;
    else if (__builtin_add_overflow(c->position, start, &c->position))
        for (size_t i = c->out->len; ++c->out->data[--i] == 0;) continue;
    for (c->range = range; c->range < LEAST_RANGE; c->range <<= 8) {
        if (c->out) g_byte_array_append(c->out, &(uint8_t){c->position >> 24}, 1);
        c->position = c->position << 8 | (c->out ? 0 : ofly_cursor_u8(&c->in));
    }
}

/* These three write the value that they are given, or ignore it and read one; and return it. */
static uint32_t code_symbol(coder *c, model *m, uint32_t symbol)
{
    uint32_t unit = c->range >> m->precision, last = m->symbols - 1;
    if (!c->out)
        for (symbol = 0; symbol < last && m->start[symbol + 1] * unit <= c->position;) symbol++;
    uint32_t start = m->start[symbol] * unit;
    narrow(c, start, (symbol == last ? c->range : m->start[symbol + 1] * unit) - start);
    m->seen[symbol]++;
    if (--m->countdown == 0) refresh(m);
    return symbol;
}

static uint32_t code_raw(coder *c, int bits, uint32_t value)
{
    if (bits > MAX_RAW_BITS) {
        uint32_t low = code_raw(c, 16, value & UINT16_MAX);
        return low | code_raw(c, bits - 16, value >> 16) << 16;
    }
    uint32_t unit = c->range >> bits;
    if (!c->out) value = c->position / unit;
    narrow(c, value * unit, unit);
    return value;
}

/* A difference is its width in bits, then its rank among those of that width. */
static uint32_t code_number(coder *c, int column, uint32_t previous, uint32_t number)
{
    int64_t difference = (int32_t)(number - previous);
    uint32_t magnitude = difference > 0 ? difference - 1 : -difference;
    int width = code_symbol(c, &c->width[column], magnitude ? g_bit_storage(magnitude) : 0);
    if (width == 0) return previous + code_symbol(c, &c->value[0], difference);
    if (width == 32) return previous + 0x80000000U;

    uint32_t widest = (1U << width) - 1, rank = difference > 0 ? magnitude : widest - magnitude;
    int raw = MAX(width - MODELED_BITS, 0);
    uint32_t high = code_symbol(c, &c->value[width], rank >> raw) << raw;
    rank = high | code_raw(c, raw, rank & ((1U << raw) - 1));
    return previous + (rank > widest / 2 ? rank + 1 : rank - widest);
}

bool ofly_chunk_table_decode(const uint8_t *coded, size_t size, bool has_points,
                             ofly_laz_chunk *chunks, size_t count)
{
    g_autofree coder *c = coder_new();
    c->in = (ofly_cursor){.data = coded, .size = size};
    c->position = __builtin_bswap32(ofly_cursor_u32(&c->in)); /* GLib's would read four times. */
    ofly_laz_chunk last = {0};
    for (size_t i = 0; i < count; i++) {
        if (has_points) last.points = code_number(c, 0, last.points, 0);
        last.size = code_number(c, 1, last.size, 0);
        if (c->in.failed) return false;
        chunks[i] = last;
    }
    return true;
}

void ofly_chunk_table_encode(const ofly_laz_chunk *chunks, size_t count, GByteArray *coded)
{
    if (count == 0) return;
    g_autofree coder *c = coder_new();
    c->out = coded;
    for (size_t i = 0; i < count; i++)
        code_number(c, 1, i ? chunks[i - 1].size : 0, chunks[i].size);
    uint32_t base = GUINT32_TO_BE(c->position);
    g_byte_array_append(coded, (const uint8_t *)&base, sizeof base);
}
