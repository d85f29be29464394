/* What PLY, PCD and text files share: attributes known only by name, and empty samples. */
#pragma once

#include "formats/cloud.h"
#include "io/input.h"

/* Fills in what a part takes from its file. The count of points is an upper bound or estimate. */
void ofly_part_init(ofly_part *part, const char *format, const ofly_input *input);

/* Opens the part's file again; fails if it has changed. */
ofly_input *ofly_part_reopen(const ofly_part *part, GError **error);

/* Gives each of `count` names its role, each role once at most. Returns whether x and y are named
 * as longitude and latitude. */
bool ofly_roles_from_names(const char *const *names, size_t count, ofly_role *roles);

/* Adds a field under its role's name, or else under `name` made valid, short and unique. */
void ofly_layout_add_named(ofly_layout *layout, const char *name, ofly_role role, ofly_type type,
                           uint32_t at);

/* Scanners mark a pulse with no return by a position that is not a number. */
typedef enum {
    OFLY_GAPS_ALL_NAN,        /* Any other position that is not finite is an error. */
    OFLY_GAPS_ANY_NOT_FINITE, /* PCL's convention. */
} ofly_gaps;

static inline bool ofly_is_gap(ofly_vec at, ofly_gaps gaps)
{
    return gaps == OFLY_GAPS_ALL_NAN ? isnan(at.x) && isnan(at.y) && isnan(at.z)
                                     : !ofly_is_finite(at);
}

/* Removes the gaps from binary records, the first of which is point `first` of the file. */
bool ofly_drop_gaps(const ofly_layout *layout, ofly_gaps gaps, uint64_t first, GByteArray *records,
                    GError **error);

/* How many binary records make a block. */
static inline uint64_t ofly_block_points(const ofly_layout *layout)
{
    return (1 << 20) / layout->record_size;
}

/* Sets the counts of a part with `points` binary records. */
static inline void ofly_part_set_points(ofly_part *part, uint64_t points)
{
    uint64_t each = ofly_block_points(&part->layout);
    part->points = points;
    part->blocks = points / each + (points % each > 0);
}

/* Fails unless `count` records of `size` bytes lie in the file from `offset` on. */
bool ofly_check_room(const ofly_input *input, uint64_t offset, uint64_t count, size_t size,
                     GError **error);
