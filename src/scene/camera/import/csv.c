/* A table of poses, with a header that names its columns. */
#include "scene/camera/import/import.h"
#include "scene/camera/import/poses.h"
#include "scene/camera/import/sheet.h"

/* Those that belong together are in a row. */
typedef enum {
    X,
    Y,
    Z,
    LONGITUDE,
    LATITUDE,
    HEIGHT,
    TARGET_X,
    TARGET_Y,
    TARGET_Z,
    TARGET_LONGITUDE,
    TARGET_LATITUDE,
    TARGET_HEIGHT,
    QX,
    QY,
    QZ,
    QW,
    TIME,
    HOLD,
    HEADING,
    PITCH,
    ROLL,
    FOV,
    ORTHOGRAPHIC,
    FIELDS,
} field;

/* They match in lower case and without punctuation. Messages use the first of each. */
static const char *const NAMES[FIELDS] = {
    [X] = "x eyex posx positionx camerax camx easting east",
    [Y] = "y eyey posy positiony cameray camy northing north",
    [Z] = "z eyez posz positionz cameraz camz",
    [LONGITUDE] = "longitude lon lng long",
    [LATITUDE] = "latitude lat",
    [HEIGHT] = "height alt altitude elevation h",
    [TARGET_X] = "target_x targetx lookatx lookx",
    [TARGET_Y] = "target_y targety lookaty looky",
    [TARGET_Z] = "target_z targetz lookatz lookz",
    [TARGET_LONGITUDE] = "target_longitude targetlongitude targetlon",
    [TARGET_LATITUDE] = "target_latitude targetlatitude targetlat",
    [TARGET_HEIGHT] = "target_height targetheight targetalt targetaltitude",
    [QX] = "qx quatx",
    [QY] = "qy quaty",
    [QZ] = "qz quatz",
    [QW] = "qw quatw",
    [TIME] = "time t seconds timestamp",
    [HOLD] = "hold",
    [HEADING] = "heading yaw azimuth bearing",
    [PITCH] = "pitch",
    [ROLL] = "roll",
    [FOV] = "fov fieldofview",
    [ORTHOGRAPHIC] = "orthographic",
};

static const struct {
    const char *names;
    double factor;
} UNITS[] = {
    {"s sec seconds m meters metres deg degrees", 1},
    {"ms milliseconds", 1e-3},
    {"rad radians", 1 / OFLY_DEGREE},
    {"ft feet", 0.3048},
};

typedef struct {
    int column[FIELDS]; /* -1 if it is absent. */
    double factor[FIELDS];
    field eye[3], target[3];
    unsigned width;
} header;

/* Whether `text` is one of `words` and then, unless that is NULL, one of `endings`. Both lists have
 * spaces between their items. */
static bool spells(const char *text, const char *words, const char *endings)
{
    g_auto(GStrv) all = g_strsplit(words, " ", -1);
    for (char **word = all; *word; word++) {
        if (!g_str_has_prefix(text, *word)) continue;
        const char *rest = text + strlen(*word);
        if (endings ? spells(rest, endings, NULL) : !*rest) return true;
    }
    return false;
}

/* Returns FIELDS for a name that is not ours. */
static field field_named(ofly_cell cell, double *factor)
{
    g_autoptr(GString) name = g_string_new(NULL);
    bool punctuated = false;
    for (int i = 0; i < cell.length; i++) {
        if (g_ascii_isalnum(cell.text[i]))
            g_string_append_c(name, g_ascii_tolower(cell.text[i]));
        else
            punctuated = true;
    }
    *factor = 1;
    for (field f = 0; f < FIELDS; f++)
        if (spells(name->str, NAMES[f], NULL)) return f;
    for (size_t u = 0; punctuated && u < G_N_ELEMENTS(UNITS); u++) {
        *factor = UNITS[u].factor;
        for (field f = 0; f < FIELDS; f++)
            if (spells(name->str, NAMES[f], UNITS[u].names)) return f;
    }
    return FIELDS;
}

static bool has(const header *head, field f)
{
    return head->column[f] >= 0;
}

static bool fail_field(GError **error, const char *before, field f, const char *after)
{
    return ofly_fail(error, "%s%.*s%s", before, (int)strcspn(NAMES[f], " "), NAMES[f], after);
}

/* Picks x, y, z or longitude, latitude, height; z and height stand in for each other. */
static bool pick_place(header *head, field x, field picked[3], GError **error)
{
    bool geodetic = !has(head, x) && !has(head, x + 1) && (has(head, x + 3) || has(head, x + 4));
    int found = 0;
    for (int a = 0; a < 3; a++) picked[a] = x + (geodetic ? 3 : 0) + a;
    field stand_in = x + (geodetic ? 2 : 5);
    if (!has(head, picked[2]) && has(head, stand_in)) picked[2] = stand_in;
    for (int a = 0; a < 3; a++) found += has(head, picked[a]);
    for (int a = 0; found && a < 3; a++) {
        if (!has(head, picked[a])) return fail_field(error, "the header has no ", picked[a], "");
        if (!geodetic) head->factor[picked[a]] = 1; /* The data's own unit, whatever that is. */
    }
    return true;
}

/* Leaves `width` at 0 if the line is not a header. */
static bool read_header(const ofly_sheet *sheet, header *head, GError **error)
{
    field twice = FIELDS;
    for (field f = 0; f < FIELDS; f++) head->column[f] = -1;
    for (unsigned i = 0; i < sheet->cells->len; i++) {
        double factor;
        field f = field_named(ofly_sheet_cell(sheet, i), &factor);
        if (f == FIELDS) continue;
        if (has(head, f)) twice = f;
        head->column[f] = (int)i;
        head->factor[f] = factor;
    }
    if (!(has(head, X) && has(head, Y)) && !(has(head, LONGITUDE) && has(head, LATITUDE)))
        return true;
    head->width = sheet->cells->len;
    if (twice != FIELDS) return fail_field(error, "two columns give ", twice, "");
    for (field f = QX; f <= QW; f++)
        if (has(head, f) != has(head, QW) || (has(head, f) && !has(head, X)))
            return ofly_fail(error, "a quaternion needs qx, qy, qz and qw, beside x, y and z");
    return pick_place(head, X, head->eye, error) && pick_place(head, TARGET_X, head->target, error);
}

static bool read_values(const ofly_sheet *sheet, const header *head, double *values, GError **error)
{
    if (sheet->cells->len > head->width)
        return ofly_fail(error, "it has %u values, and the header %u", sheet->cells->len,
                         head->width);
    for (field f = 0; f < FIELDS; f++) {
        ofly_cell cell = ofly_sheet_cell(sheet, head->column[f]);
        values[f] = has(head, f) ? cell.value * head->factor[f] : NAN;
        if (cell.kind != OFLY_CELL_EMPTY && !isfinite(values[f]))
            return ofly_fail(error, "\"%.*s\" is not a number", MIN(cell.length, 40), cell.text);
    }
    return true;
}

static bool read_place(const double *values, const field fields[3], bool required,
                       ofly_place *place, GError **error)
{
    ofly_vec at = ofly_xyz(values[fields[0]], values[fields[1]], values[fields[2]]);
    if (!required && isnan(at.x) && isnan(at.y) && isnan(at.z)) return true;
    for (int a = 0; a < 3; a++)
        if (isnan(at.axis[a])) return fail_field(error, "", fields[a], " is missing");
    *place = (ofly_place){at, fields[0] == LONGITUDE || fields[0] == TARGET_LONGITUDE};
    return true;
}

static bool add_row(const header *head, const double *v, GArray *rows,
                    const ofly_camera_key *common, GError **error)
{
    ofly_camera_key key = ofly_key_empty();
    key = (ofly_camera_key){v[TIME],  v[HOLD], key.eye, key.target,     v[HEADING],
                            v[PITCH], v[ROLL], v[FOV],  v[ORTHOGRAPHIC]};
    if (!read_place(v, head->eye, true, &key.eye, error)) return false;
    if (!has(head, QW))
        return read_place(v, head->target, false, &key.target, error) &&
               ofly_keys_add(rows, key, common, error);
    for (field f = QX; f < FIELDS; f++)
        if ((f <= TIME || f == FOV) && has(head, f) && isnan(v[f]))
            return fail_field(error, "", f, " is missing");
    ofly_pose pose = {has(head, TIME) ? key.time : rows->len,
                      key.eye.at,
                      {v[QX], v[QY], v[QZ], v[QW]},
                      has(head, FOV) ? key.fov : 0};
    return ofly_key_check(&key, error) && ofly_poses_add(rows, pose, error);
}

/* A row without numbers holds units, notes or the header again; a spreadsheet may end on sums. */
static bool is_pose(const ofly_sheet *sheet)
{
    ofly_cell first = ofly_sheet_cell(sheet, 0);
    g_autofree char *label = g_ascii_strdown(first.text, first.length);
    return !sheet->is_comment && ofly_sheet_count_numbers(sheet) &&
           !(first.kind == OFLY_CELL_TEXT && spells(label, "total totals sum", NULL));
}

static bool find_header(ofly_sheet *sheet, header *head, GError **error)
{
    while (!head->width && ofly_sheet_next(sheet)) {
        if (!read_header(sheet, head, error)) return ofly_sheet_fail(sheet, error);
        if (!sheet->is_comment && ofly_sheet_count_numbers(sheet) > MAX(sheet->cells->len / 2, 2))
            break;
    }
    return head->width ||
           ofly_fail(error, "a table of poses needs rows under a header with x, y and z, "
                            "or longitude, latitude and height");
}

bool ofly_import_csv(const GString *text, ofly_path *path, GError **error)
{
    g_auto(ofly_sheet) sheet = ofly_sheet_of(text);
    header head = {0};
    if (!find_header(&sheet, &head, error)) return false;
    g_autoptr(GArray) rows =
        g_array_new(FALSE, FALSE, has(&head, QW) ? sizeof(ofly_pose) : sizeof(ofly_camera_key));
    while (ofly_sheet_next(&sheet)) {
        if (!is_pose(&sheet)) continue;
        double values[FIELDS];
        if (!read_values(&sheet, &head, values, error) ||
            !add_row(&head, values, rows, &path->common, error))
            return ofly_sheet_fail(&sheet, error);
    }
    if (!rows->len) return ofly_fail(error, "it has no poses");
    if (!has(&head, QW)) {
        path->keys = g_steal_pointer(&rows);
        return true;
    }
    path->route = ofly_poses_route(rows);
    path->route->counts_frames = !has(&head, TIME);
    return true;
}
