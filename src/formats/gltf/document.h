/* The JSON of a glTF file and the bytes that it describes. Version 2 refers to its objects by
 * index, and version 1 by name. The subtrees of 3D Tiles hold their bytes in the same way. */
#pragma once

#include "formats/gltf/elements.h"
#include "formats/gltf/json.h"
#include "lod/node.h"

typedef enum {
    OFLY_GLTF_BUFFERS,
    OFLY_GLTF_VIEWS,
    OFLY_GLTF_ACCESSORS,
    OFLY_GLTF_IMAGES,
    OFLY_GLTF_SAMPLERS,
    OFLY_GLTF_TEXTURES,
    OFLY_GLTF_TECHNIQUES,
    OFLY_GLTF_MATERIALS,
    OFLY_GLTF_MESHES,
    OFLY_GLTF_SKINS,
    OFLY_GLTF_NODES,
    OFLY_GLTF_SCENES,
    OFLY_GLTF_TABLE_COUNT,
} ofly_gltf_table;

typedef struct {
    const cJSON *json;
    GBytes *bytes; /* Of a buffer, view or accessor that had to be fetched or decoded. */
    GArray *uses;  /* Of a mesh or a joint, its placements; of an image, its textures. */
} ofly_gltf_object;

typedef struct {
    cJSON *json;
    const char *path;      /* What its URIs are relative to. */
    ofly_cursor body;      /* The binary part of its own file. */
    ofly_payload *payload; /* Counts the bytes that are read and made. */
    struct {
        GArray *objects;
        GHashTable *names;
    } tables[OFLY_GLTF_TABLE_COUNT];
} ofly_gltf_document;

/* Call it once the other members are set. The document takes over `json`. */
void ofly_gltf_index(ofly_gltf_document *document);
void ofly_gltf_document_clear(ofly_gltf_document *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ofly_gltf_document, ofly_gltf_document_clear)

/* `id` is an index or a name; NULL finds nothing. */
ofly_gltf_object *ofly_gltf_find(ofly_gltf_document *document, ofly_gltf_table table,
                                 const cJSON *id, GError **error);

/* The file that a URI names. */
GBytes *ofly_gltf_fetch(ofly_gltf_document *document, const char *uri, GError **error);

/* These give bytes that last as long as the document. `stride` may be NULL. */
bool ofly_gltf_view(ofly_gltf_document *document, const cJSON *id, ofly_cursor *bytes,
                    size_t *stride, GError **error);
bool ofly_gltf_accessor(ofly_gltf_document *document, const cJSON *id, ofly_elements *elements,
                        GError **error);
