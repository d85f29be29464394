/* The tree that every source presents. A node is not the unit of loading: a resource is, and its
 * payload yields nodes, contents or both. */
#pragma once

#include "lod/samples.h"
#include "lod/volume.h"

#define OFLY_UNKNOWN UINT64_MAX

/* Deeper trees are refused, which also ends a hierarchy that contains itself. */
enum { OFLY_MAX_DEPTH = 256 };

typedef struct ofly_resource ofly_resource;
typedef struct ofly_payload ofly_payload;
typedef struct ofly_node ofly_node;
typedef struct ofly_content ofly_content;
typedef struct ofly_style ofly_style;

typedef enum { OFLY_REFINE_REPLACE, OFLY_REFINE_ADD } ofly_refine;

/* When a node refines, unless the layer imposes a rule. */
typedef enum {
    OFLY_BY_ERROR,
    OFLY_BY_DISTANCE, /* While the eye is nearer to `center` than `threshold`. */
    /* While OpenSceneGraph's pixel size of the sphere around `center`, `edge` wide, is at least
     * `threshold`. */
    OFLY_BY_PIXEL_SIZE,
    /* By error, as 3D Tiles clients do. It adds only the children that are near enough themselves.
     * It is replaced only if a child is in view and the eye is in every child's request volume. */
    OFLY_BY_TILE_ERROR,
} ofly_node_rule;

/* What budgets count. */
typedef struct {
    uint64_t points, triangles;
} ofly_cost;

/* Sources give positions in the data's coordinates and lengths in the unit of z. */
struct ofly_node {
    /* Holds its content and all its descendants'. The tighter the better, but a group whose file
     * is still unread may have infinite bounds. */
    ofly_box bounds;
    ofly_vec center; /* Of its cell, for the range rule, as is `edge`. */
    double edge;
    /* The size of the detail that it lacks: for points, their spacing. Unused without children.
     * INFINITY marks a mere group, with no content, that always gives way to its children. */
    double error;
    double threshold;
    ofly_node_rule rule;
    ofly_refine refine;
    /* Until its rule wants more, its cell shows as a wire box, in place of its content. */
    bool outlined;
    bool culled_with_children; /* Under the tile rule, it is out of view if they all are. */
    uint32_t child_count;
    ofly_node *children;          /* In the same payload. */
    ofly_resource *children_from; /* Or, if set, the top nodes of this resource. */
    /* In place of content: a tree that shows until the node refines. The budget does not hold such
     * a refinement back. */
    ofly_node *coarse;
    ofly_resource *content_from; /* NULL: nothing to draw, unless `content` is set. */
    ofly_content *content;       /* In the node's own payload. It tells its own counts. */
    uint32_t content_index;      /* Which of that resource's contents. */
    uint32_t refined_in;         /* Selection's own. */
    uint64_t points, triangles;  /* In the content of `content_from`, at most; or OFLY_UNKNOWN. */

    /* For `info`, which counts as the data does. */
    uint32_t more_contents; /* Beyond the first, that were joined into its one content. */
    bool is_link;           /* It only joins the data's own nodes to each other or to content. */

    /* Optional, and in memory that lasts as long as the payload. */
    const ofly_volume *volume; /* Stands in for `bounds` in culling and in the error rule. */
    const ofly_volume *request_volume; /* The node shows only while the eye is in it. */
    const ofly_volume *content_volume; /* Culls its content, but not its children. */
    const char *name;                  /* For `info --tree`. */
};

static inline bool ofly_node_has_content(const ofly_node *node)
{
    return node->content || node->content_from;
}

static inline bool ofly_node_has_children(const ofly_node *node)
{
    return node->child_count || node->children_from;
}

/* What one load yields. It owns all that is added to it. */
struct ofly_payload {
    /* Set for the source. */
    const ofly_style *style; /* NULL in a scan, which checks every byte and keeps only tallies. */
    ofly_columns columns;    /* The attributes needed; others may be left unread. */

    /* Set by the source. */
    ofly_node *top; /* The first `top_count` nodes here have no parent in this payload. */
    uint32_t top_count;
    uint64_t transfer_bytes; /* Read from the file to make this. */
    GError *flaw;            /* In a scan: why what was counted could still not be drawn. */

    /* Kept by the functions below. */
    GArray *node_runs;
    GPtrArray *resources, *contents, *textures, *allocations;
    uint64_t memory_bytes; /* Without the next. */
    uint64_t mesh_bytes;   /* With textures. They are held once, here or by GL. */
    uint64_t reserved_bytes;

    /* Kept by lod/reuse.h. */
    uint64_t file, place; /* Hashes: of its file's path, or 0; and of the way to it from a root. */
    bool in_repeat;       /* Its file, or one above it, has another place in the tree too. */
};

/* Call it before making something whose size the file's own does not bound. Fails once the total is
 * out of proportion to `transfer_bytes`. */
bool ofly_payload_reserve(ofly_payload *payload, uint64_t bytes, GError **error);

/* A zeroed array that never moves. */
ofly_node *ofly_payload_add_nodes(ofly_payload *payload, uint32_t count);

/* Zeroed memory for nodes to point to. */
void *ofly_payload_alloc(ofly_payload *payload, size_t size);
void *ofly_payload_copy(ofly_payload *payload, const void *data, size_t size);
const char *ofly_payload_copy_text(ofly_payload *payload, const char *text);

/* Names something to load later. `key` is copied, and comes back to the source's `load`. */
ofly_resource *ofly_payload_add_resource(ofly_payload *payload, const void *key, size_t key_size);

typedef struct {
    int level;    /* Depth of the node, from 0. */
    bool ordered; /* Already along a space-filling curve, such as Morton order. */
} ofly_points_hints;

/* Adds the next content, empty. It takes any number of point sets and meshes (lod/mesh.h). */
ofly_content *ofly_payload_add_content(ofly_payload *payload);

/* Copies what it needs from `samples`, whose positions must be finite. */
void ofly_content_add_points(ofly_payload *payload, ofly_content *content,
                             const ofly_samples *samples, ofly_points_hints hints);

/* Adds the next content, with these points. */
void ofly_payload_add_points(ofly_payload *payload, const ofly_samples *samples,
                             ofly_points_hints hints);

ofly_payload *ofly_payload_new(const ofly_style *style);
void ofly_payload_free(ofly_payload *payload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_payload, ofly_payload_free)
