#include "base/numbers.h"
#include "lod/samples.h"

/* The 1st and 99th percentiles, leaving out at least one value at each end of all but a handful.
 * Sorts `values`. */
static void central_range(double *values, size_t count, double range[2])
{
    ofly_sort_doubles(values, count);
    size_t skipped = count < 10 ? 0 : MAX(1, count / 100);
    range[0] = count ? values[skipped] : 0;
    range[1] = count ? values[count - 1 - skipped] : 0;
}

/* A length to judge distances along an axis by. Heights may be meters beside degrees, which are far
 * longer: so the width may speak for the height, but the height only for a mere pole. */
static double yardstick(ofly_box box, int axis)
{
    ofly_vec size = ofly_box_size(box);
    double width = MAX(size.x, size.y),
           length = axis == 2 || width == 0 ? MAX(width, size.z) : width;
    return length > 0 ? length : INFINITY;
}

/* Narrows `central` to what the middle four fifths reach without crossing a wide gap. */
static ofly_box without_islands(double *const sorted[3], size_t count, ofly_box central)
{
    size_t outer = count < 5 ? 0 : MAX(1, count / 10);
    ofly_box bulk, mainland;
    for (int a = 0; a < 3; a++) {
        bulk.min.axis[a] = sorted[a][outer];
        bulk.max.axis[a] = sorted[a][count - 1 - outer];
    }
    for (int a = 0; a < 3; a++) {
        const double *low = sorted[a] + outer, *high = sorted[a] + count - 1 - outer;
        double least = yardstick(bulk, a);
        while (low > sorted[a] && *low - low[-1] <= 3 * MAX(least, *high - *low)) low--;
        while (high < sorted[a] + count - 1 && high[1] - *high <= 3 * MAX(least, *high - *low))
            high++;
        mainland.min.axis[a] = *low;
        mainland.max.axis[a] = *high;
    }
    return ofly_box_intersection(mainland, central);
}

ofly_spread ofly_spread_of(const ofly_samples *sample)
{
    enum { MOST_VALUES = 1 << 14 };
    size_t step = sample->count / MOST_VALUES + 1, taken = (sample->count + step - 1) / step;
    g_autofree double *values = g_new(double, 3 * taken);
    double *const sorted[3] = {values, values + taken, values + 2 * taken};
    ofly_box central;
    for (int a = 0; a < 3; a++) {
        for (size_t i = 0; i < taken; i++) sorted[a][i] = sample->axis[a][i * step];
        double range[2];
        central_range(sorted[a], taken, range);
        central.min.axis[a] = range[0];
        central.max.axis[a] = range[1];
    }
    ofly_spread spread = {.height = {central.min.z, central.max.z}};
    spread.core = central = without_islands(sorted, taken, central);

    /* Fringes and towers belong to the scene; what lies far beyond them does not. */
    ofly_vec reach = ofly_xyz(yardstick(central, 0), yardstick(central, 1), yardstick(central, 2));
    reach = ofly_scale(reach, 0.5);
    ofly_box near = {ofly_sub(central.min, reach), ofly_add(central.max, reach)};
    for (size_t i = 0; i < sample->count; i++) {
        ofly_vec position = ofly_samples_position(sample, i);
        if (ofly_box_contains(near, position)) spread.core = ofly_box_with(spread.core, position);
    }

    size_t count = 0;
    for (size_t i = 0; sample->intensity && i < sample->count; i += step)
        if (isfinite(sample->intensity[i])) values[count++] = sample->intensity[i];
    central_range(values, count, spread.intensity);
    return spread;
}
