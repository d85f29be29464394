/* How one node stands to the views: whether they see it, and how much detail it lacks. */
#pragma once

#include "lod/select.h"

/* Completes `visit` from its node, layer and moments. Returns whether any view sees the node; the
 * one that needs the most detail decides. `parent` may be NULL. */
bool ofly_measure_visit(const ofly_select_desc *desc, const ofly_visit *parent, ofly_visit *visit);

bool ofly_follows_tile_rule(const ofly_visit *visit);

/* Whether an eye is in the node's request volume, if it has one. */
bool ofly_is_requested(const ofly_select_desc *desc, const ofly_node *node);
