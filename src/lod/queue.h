/* The visits that want to refine, as a binary heap in a GArray. */
#pragma once

#include "base/error.h"

typedef struct {
    double ratio;
    uint32_t visit;
} ofly_candidate;

/* Ties go by order of discovery, which follows from the layers and the nodes' paths. */
static inline bool ofly_goes_first(ofly_candidate a, ofly_candidate b)
{
    return a.ratio > b.ratio || (a.ratio == b.ratio && a.visit < b.visit);
}

static inline void ofly_queue_push(GArray *queue, ofly_candidate added)
{
    size_t at = queue->len;
    ofly_candidate *heap = (ofly_candidate *)g_array_append_val(queue, added)->data;
    for (; at && ofly_goes_first(added, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static inline uint32_t ofly_queue_pop(GArray *queue)
{
    ofly_candidate *heap = (ofly_candidate *)queue->data, first = heap[0],
                   last = heap[queue->len - 1];
    size_t count = queue->len - 1, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && ofly_goes_first(heap[child + 1], heap[child]);
        if (!ofly_goes_first(heap[child], last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    g_array_set_size(queue, count);
    return first.visit;
}
