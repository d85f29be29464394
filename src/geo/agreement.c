#include "geo/agreement.h"

#include <math.h>

#include "geo/proj_library.h"

enum { HORIZONTAL, VERTICAL, ROLES };
enum { EQUIVALENT_CONFIDENCE = 70 }; /* On proj_identify's scale: only the names differ. */

typedef struct {
    ofly_proj proj;
    struct {
        const PJ *crs;
        const char *file;
    } first[ROLES];
} comparison;

static PJ *keep(comparison *job, PJ *object)
{
    return ofly_proj_keep(&job->proj, object);
}

/* Registered systems that `crs` is, or else itself. Writers vary in the names of datums and
 * methods, and in how many digits they give. */
static GPtrArray *aliases_of(comparison *job, const PJ *crs)
{
    const ofly_proj *proj = &job->proj;
    GPtrArray *aliases = g_ptr_array_new();
    g_ptr_array_add(aliases, (PJ *)crs);
    int *confidence = NULL;
    PJ_OBJ_LIST *found = proj->identify(proj->context, crs, "EPSG", NULL, &confidence);
    for (int i = 0; found && i < proj->list_get_count(found); i++)
        if (confidence[i] >= EQUIVALENT_CONFIDENCE)
            g_ptr_array_add(aliases, keep(job, proj->list_get(proj->context, found, i)));
    proj->list_destroy(found);
    proj->int_list_destroy(confidence);
    return aliases;
}

/* Point clouds have east as x, whatever order their system gives its axes. */
static const PJ *east_first(comparison *job, const PJ *crs)
{
    PJ *turned = keep(job, job->proj.normalize_for_visualization(job->proj.context, crs));
    return turned ? turned : crs;
}

static bool is_equivalent(comparison *job, const PJ *a, const PJ *b)
{
    return job->proj.is_equivalent_to_with_ctx(job->proj.context, east_first(job, a),
                                               east_first(job, b),
                                               PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS);
}

static bool is_same(comparison *job, const PJ *a, const PJ *b)
{
    if (is_equivalent(job, a, b)) return true;
    g_autoptr(GPtrArray) left = aliases_of(job, a), right = aliases_of(job, b);
    for (unsigned l = 0; l < left->len; l++)
        for (unsigned r = 0; r < right->len; r++)
            if (is_equivalent(job, left->pdata[l], right->pdata[r])) return true;
    return false;
}

static bool check_role(comparison *job, int role, const PJ *crs, const char *file, GError **error)
{
    if (!crs) return true;
    if (!job->first[role].crs) {
        job->first[role].crs = crs;
        job->first[role].file = file;
        return true;
    }
    const ofly_proj *proj = &job->proj;
    const PJ *first = job->first[role].crs;
    if (is_same(job, first, crs)) return true;
    bool same_unit = fabs(ofly_proj_unit(proj, crs, 0) - ofly_proj_unit(proj, first, 0)) < 1e-9;
    return ofly_fail(error,
                     "%s: its reference system, \"%.80s\", is not that of %s, \"%.80s\"%s; "
                     "reproject one of them first",
                     file, proj->get_name(crs), job->first[role].file, proj->get_name(first),
                     same_unit ? "" : ", and has another unit");
}

static bool check(comparison *job, PJ *crs, const char *file, GError **error)
{
    const ofly_proj *proj = &job->proj;
    crs = ofly_proj_unbound(proj, crs);
    switch (ofly_proj_type(proj, crs)) {
    case PJ_TYPE_COMPOUND_CRS:
        return check(job, keep(job, proj->crs_get_sub_crs(proj->context, crs, 0)), file, error) &&
               check(job, keep(job, proj->crs_get_sub_crs(proj->context, crs, 1)), file, error);
    case PJ_TYPE_VERTICAL_CRS:
        /* Writers put this in when they know only the unit. */
        return !g_ascii_strcasecmp(proj->get_name(crs), "unknown") ||
               check_role(job, VERTICAL, crs, file, error);
    case PJ_TYPE_GEOCENTRIC_CRS:
        return check_role(job, HORIZONTAL, crs, file, error);
    case PJ_TYPE_PROJECTED_CRS:
    case PJ_TYPE_GEOGRAPHIC_2D_CRS:
    case PJ_TYPE_GEOGRAPHIC_3D_CRS:
        return check_role(job, HORIZONTAL,
                          keep(job, proj->crs_demote_to_2D(proj->context, NULL, crs)), file, error);
    default:
        return true;
    }
}

static bool check_all(const GPtrArray *claims, GError **error)
{
    comparison job = {0};
    if (!ofly_proj_open(&job.proj, error)) {
        g_prefix_error(error, "%s: its reference system cannot be compared with that of %s: ",
                       ((ofly_crs_claim *)claims->pdata[1])->file,
                       ((ofly_crs_claim *)claims->pdata[0])->file);
        return false;
    }
    bool ok = true;
    for (unsigned c = 0; ok && c < claims->len; c++) {
        const ofly_crs_claim *claim = claims->pdata[c];
        ok = check(&job, ofly_proj_crs(&job.proj, claim->crs), claim->file, error);
    }
    ofly_proj_close(&job.proj);
    return ok;
}

bool ofly_check_crs_agreement(const ofly_crs_claim *claims, size_t count, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (const ofly_crs_claim *claim = claims; count--; claim++)
        if (g_hash_table_add(seen, (char *)claim->crs)) g_ptr_array_add(distinct, (void *)claim);
    return distinct->len < 2 || check_all(distinct, error);
}
