/* In CSV a quoted value may hold line breaks (RFC 4180). These turn each into '\r', which lines do
 * not otherwise have, so that a row is one line again. */
#pragma once

#include "formats/rows/lines.h"

void ofly_join_quoted_lines(GString *text);

/* As ofly_read_lines, for the rows that start in the stretch. */
GString *ofly_read_joined_lines(ofly_input *input, ofly_encoding encoding, uint64_t from,
                                uint64_t to, GError **error);
