#include "study/report/flights.h"

#include <string.h>

enum { PICTURES = 240, LEAST_PICTURES_A_RUN = 2 };

static const char *const columns[] = {"index",         "nodes.wanted", "nodes.drawn",
                                      "points.budget", "points.drawn", "triangles",
                                      "loads.bytes",   "ms.select",    "loads.latency_ms.p95",
                                      "ms.wait",       "ms.upload",    "ms.draw",
                                      "ms.shade",      "ms.read",      "ms.frame"};

/* A reader clicks on the peaks of these. */
static const char *const spiky[] = {"ms.frame",    "loads.latency_ms.p95", "points.drawn",
                                    "loads.bytes", "nodes.drawn",          "triangles"};

typedef struct {
    double value, index;
} peak;

static int by_falling_value(const void *a, const void *b)
{
    double left = ((const peak *)a)->value, right = ((const peak *)b)->value;
    return (left < right) - (left > right);
}

static GArray *peaks_of(const cJSON *list, const char *column)
{
    GArray *peaks = g_array_new(FALSE, FALSE, sizeof(peak));
    for (const cJSON *item = cJSON_GetArrayItem(list, 0); item; item = item->next) {
        peak next = {ofly_number_at(item, column), ofly_number_at(item, "index")};
        if (next.value > 0) g_array_append_val(peaks, next);
    }
    g_array_sort(peaks, by_falling_value);
    return peaks;
}

static void choose(GHashTable *chosen, double index)
{
    g_hash_table_add(chosen, g_memdup2(&index, sizeof index));
}

/* The same frames for all runs of a scene, so that any two can be laid over each other: the
 * highest peaks, and then frames spread over the path. */
static GHashTable *frames_to_show(const GPtrArray *runs, const cJSON *changed_images,
                                  unsigned quota)
{
    GHashTable *chosen = g_hash_table_new_full(g_double_hash, g_double_equal, g_free, NULL);
    g_autoptr(GPtrArray) rankings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_ptr_array_add(rankings, peaks_of(changed_images, "score"));
    const ofly_result *last = NULL;
    for (size_t c = 0; c < G_N_ELEMENTS(spiky); c++) {
        for (unsigned r = runs->len; r-- > 0;) {
            const ofly_result *run = runs->pdata[r];
            if (run)
                g_ptr_array_add(rankings, peaks_of(ofly_item_at(run->run, "frames"), spiky[c]));
            if (!last) last = run;
        }
    }
    for (unsigned rank = 0; rank < quota; rank++) {
        for (unsigned i = 0; i < rankings->len && g_hash_table_size(chosen) < quota * 2 / 3; i++) {
            const GArray *peaks = rankings->pdata[i];
            if (rank < peaks->len) choose(chosen, g_array_index(peaks, peak, rank).index);
        }
    }
    size_t count = last ? last->frame_count : 0;
    size_t spread = count <= quota ? count : quota - g_hash_table_size(chosen);
    for (size_t i = 0; i < spread; i++)
        choose(chosen, ofly_number_at(last->frames[i * count / spread], "index"));
    return chosen;
}

static cJSON *flight_of(const ofly_result *run, const char *label, GHashTable *chosen,
                        ofly_gallery *gallery)
{
    cJSON *json = cJSON_CreateObject();
    ofly_json_add_text(json, "label", label);
    static const char *const whole[] = {"summary", "settings", "environment", "scene"};
    for (size_t i = 0; i < G_N_ELEMENTS(whole); i++)
        cJSON_AddItemReferenceToObject(json, whole[i], (cJSON *)ofly_item_at(run->run, whole[i]));
    cJSON *frames = cJSON_AddObjectToObject(json, "frames");
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
        cJSON *values = cJSON_AddArrayToObject(frames, columns[c]);
        for (size_t i = 0; i < run->frame_count; i++)
            cJSON_AddItemToArray(values,
                                 cJSON_CreateNumber(ofly_number_at(run->frames[i], columns[c])));
    }
    cJSON *pictures = cJSON_AddObjectToObject(json, "pictures");
    for (size_t i = 0; i < run->frame_count; i++) {
        double index = ofly_number_at(run->frames[i], "index");
        if (!g_hash_table_contains(chosen, &index)) continue;
        g_autofree char *path = ofly_result_image_path(run, i);
        if (!path) continue;
        g_autofree char *name = g_utf8_make_valid(path, -1), *key = g_strdup_printf("%.0f", index);
        ofly_gallery_add(gallery, name, path);
        cJSON_AddStringToObject(pictures, key, name);
    }
    return json;
}

const cJSON *ofly_outcome_of(const cJSON *comparison, const char *name)
{
    for (const cJSON *scene = ofly_first_in(comparison, "scenes"); scene; scene = scene->next)
        if (strcmp(ofly_text_at(scene, "name"), name) == 0) return scene;
    return NULL;
}

static GPtrArray *scene_names(const GPtrArray *all)
{
    GPtrArray *names = g_ptr_array_new();
    for (unsigned r = 0; r < all->len; r++) {
        const GPtrArray *scenes = ((const ofly_results *)all->pdata[r])->scenes;
        for (unsigned s = 0; s < scenes->len; s++) {
            char *name = ((const ofly_result *)scenes->pdata[s])->name;
            if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, name);
        }
    }
    return names;
}

cJSON *ofly_report_scenes(const GPtrArray *all, const char *const *labels, const cJSON *comparison,
                          ofly_gallery *gallery)
{
    g_autoptr(GPtrArray) names = scene_names(all);
    unsigned quota = MAX(PICTURES / MAX(names->len * all->len, 1), LEAST_PICTURES_A_RUN);
    cJSON *scenes = cJSON_CreateArray();
    for (unsigned s = 0; s < names->len; s++) {
        const char *name = names->pdata[s];
        g_autoptr(GPtrArray) runs = g_ptr_array_new();
        for (unsigned r = 0; r < all->len; r++)
            g_ptr_array_add(runs, (void *)ofly_results_find(all->pdata[r], name));
        const cJSON *changed = ofly_item_at(ofly_outcome_of(comparison, name), "changed_images");
        g_autoptr(GHashTable) chosen = frames_to_show(runs, changed, quota);
        cJSON *scene = ofly_json_append_object(scenes);
        ofly_json_add_text(scene, "name", name);
        cJSON *flights = cJSON_AddArrayToObject(scene, "flights");
        for (unsigned r = 0; r < runs->len; r++)
            if (runs->pdata[r])
                cJSON_AddItemToArray(flights,
                                     flight_of(runs->pdata[r], labels[r], chosen, gallery));
    }
    return scenes;
}
