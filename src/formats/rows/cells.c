#include "formats/rows/cells.h"

enum { LONGEST_NUMBER = 400 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\0';
}

/* Steps over `prefix` if the text starts with it. */
static bool skip(const char **at, const char *end, const char *prefix)
{
    size_t length = strlen(prefix);
    if ((size_t)(end - *at) < length || memcmp(*at, prefix, length) != 0) return false;
    *at += length;
    return true;
}

/* Spaces that do not break, in UTF-8 and Windows-1252, and the mark of a joined file. */
static bool skip_odd_space(const char **at, const char *end)
{
    return skip(at, end, "\u00a0") || skip(at, end, "\u202f") || skip(at, end, "\xa0") ||
           skip(at, end, "\ufeff");
}

/* Whether `text` is digits in threes, as in "1,234.5". "1,234" is not: it may be a fraction. */
static bool is_grouped(const char *text, char mark, char decimal_mark)
{
    text += *text == '-';
    size_t digits = strspn(text, "0123456789"), groups = 0;
    if (digits < 1 || digits > 3) return false;
    for (text += digits; *text == mark && strspn(text + 1, "0123456789") == 3; text += 4) groups++;
    if (*text) return groups && *text == decimal_mark && !strchr(text, mark);
    return groups > (mark == '.' || mark == ',');
}

/* Reads a number as spreadsheets, word processors and Fortran write it. */
static bool read_dressed_number(const char *at, const char *end, char decimal_mark, double *value)
{
    if (end - at >= LONGEST_NUMBER) return false;
    char text[LONGEST_NUMBER], *out = text;
    skip(&at, end, "+");
    while (at < end) {
        if (skip(&at, end, "\u2212"))
            *out++ = '-';
        else if (skip_odd_space(&at, end))
            *out++ = '\'';
        else if (g_ascii_tolower(*at) == 'd' && end - at > 2 && (at[1] == '+' || at[1] == '-'))
            *out++ = 'e', at++;
        else
            *out++ = *at++;
    }
    while (out > text && out[-1] == '\'') out--;
    *out = '\0';
    const char marks[] = {decimal_mark == '.' ? ',' : '.', '\'', ' '};
    for (size_t m = 0; m < sizeof marks; m++) {
        if (!is_grouped(text, marks[m], decimal_mark)) continue;
        out = text;
        for (const char *in = text; *in; in++)
            if (*in != marks[m]) *out++ = *in;
        break;
    }
    return ofly_scan_number(text, out, decimal_mark, value) == out;
}

static bool means_missing(const char *text, size_t length)
{
    static const char *const words[] = {"", "-", "na", "n/a", "#n/a", "null", "none"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strlen(words[i]) == length && !g_ascii_strncasecmp(text, words[i], length)) return true;
    return false;
}

const char *ofly_closing_quote(const char *at, const char *end)
{
    while ((at = memchr(at + 1, '"', end - at - 1)) && at[1] == '"')
        if (++at == end) return NULL;
    return at;
}

ofly_cell ofly_take_any_cell(ofly_line *line, ofly_dialect dialect)
{
    bool by_blanks = dialect.separator == ' ';
    const char *text = line->at;
    do {
        while (is_blank(*text) && (by_blanks || *text != dialect.separator)) text++;
    } while (*text & 0x80 && skip_odd_space(&text, line->end));
    if (by_blanks && (text == line->end || (text[0] == '#' && text[1] == ' '))) {
        line->at = line->end + 1;
        return (ofly_cell){OFLY_CELL_NONE, 0, line->end, NAN};
    }

    const char *quote = *text == '"' ? ofly_closing_quote(text, line->end) : NULL;
    const char *end = quote ? quote : text;
    while (end < line->end && (by_blanks ? !is_blank(*end) : *end != dialect.separator)) end++;
    line->at = end + 1;
    while (end > text && is_blank(end[-1])) end--;
    if (quote && quote + 1 == end) text++, end--;
    while (text < end && is_blank(*text)) text++;
    while (end > text && is_blank(end[-1])) end--;

    ofly_cell cell = {OFLY_CELL_NUMBER, (int)(end - text), text, NAN};
    if (ofly_scan_number(text, end, dialect.decimal_mark, &cell.value) == end ||
        read_dressed_number(text, end, dialect.decimal_mark, &cell.value))
        return cell;
    cell.kind = means_missing(text, end - text) ? OFLY_CELL_EMPTY : OFLY_CELL_TEXT;
    cell.value = NAN;
    return cell;
}

ofly_cell_counts ofly_count_cells(ofly_line line, ofly_dialect dialect)
{
    ofly_cell_counts counts = {0};
    for (ofly_cell cell; (cell = ofly_take_cell(&line, dialect)).kind;) {
        counts.cells++;
        counts.numbers += cell.kind == OFLY_CELL_NUMBER;
        counts.texts += cell.kind == OFLY_CELL_TEXT;
        if (cell.length) counts.width = counts.cells;
    }
    return counts;
}

const char *ofly_comment_text(ofly_line line)
{
    const char *at = line.at + strspn(line.at, " \t");
    /* A spreadsheet's error in the first column is a broken row, which must not vanish. */
    static const char *const errors[] = {"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?"};
    for (size_t i = 0; *at == '#' && i < G_N_ELEMENTS(errors); i++)
        if (skip(&at, line.end, errors[i])) return NULL;
    if (*at != '#' && *at != '%' && !skip(&at, line.end, "//") && !skip(&at, line.end, "```"))
        return NULL;
    return at + strspn(at, "#%/ ");
}

bool ofly_line_is_idle(ofly_line line)
{
    const char *at = line.at;
    while (*at == ' ') at++;
    if (g_ascii_isdigit(*at) || *at == '-') return false;
    return at + strspn(at, " \t,;|\"\x1a") == line.end || ofly_comment_text(line);
}

bool ofly_line_is_count(ofly_line line, uint64_t *count)
{
    const char *digits = line.at;
    while (*digits == ' ' || *digits == '\t' || *digits == '"') digits++;
    const char *at = digits;
    while (g_ascii_isdigit(*at)) at++;
    if (at == digits || *at == '.' || at + strspn(at, " \t,;\"") != line.end) return false;
    *count = g_ascii_strtoull(digits, NULL, 10);
    return true;
}

ofly_dialect ofly_guess_dialect(const ofly_line *lines, size_t count)
{
    /* The earlier wins a tie. */
    static const ofly_dialect dialects[] = {{',', '.'}, {';', '.'}, {'\t', '.'}, {'|', '.'},
                                            {' ', '.'}, {';', ','}, {'\t', ','}, {'|', ','},
                                            {' ', ','}, {',', ','}};
    enum { PER_ROW = 64, PER_EVEN_ROW = 4 };
    ofly_dialect best = {' ', '.'};
    int64_t best_score = 0;
    for (size_t d = 0; d < G_N_ELEMENTS(dialects); d++) {
        int64_t score = 0;
        unsigned previous_cells = 0;
        for (size_t i = 0; i < count; i++) {
            char separator = dialects[d].separator;
            if (separator != ' ' && !memchr(lines[i].at, separator, lines[i].end - lines[i].at))
                continue;
            ofly_cell_counts row = ofly_count_cells(lines[i], dialects[d]);
            if (row.numbers < 3) continue;
            score += PER_ROW - MIN(row.texts, PER_ROW / 2);
            score += row.cells == previous_cells ? PER_EVEN_ROW : 0;
            previous_cells = row.cells;
        }
        if (score > best_score) best = dialects[d], best_score = score;
    }
    return best;
}

ofly_dialect ofly_dialect_of(const GString *text)
{
    enum { SAMPLE_LINES = 200 };
    ofly_line lines[SAMPLE_LINES], line = {0};
    size_t count = 0;
    while (count < SAMPLE_LINES && ofly_next_line(text, &line))
        if (!ofly_line_is_idle(line)) lines[count++] = line;
    ofly_dialect dialect = ofly_guess_dialect(lines, count);
    /* A header alone has no numbers to go by. */
    if (count == 1 && !ofly_count_cells(lines[0], dialect).numbers) dialect.separator = ',';
    return dialect;
}
