#include "analyzer/import/measured.h"

#include "analyzer/import/figures.h"
#include "analyzer/system/file.h"
#include "models/base/text.h"

#include <csv.h>
#include <fnmatch.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { MOST_BYTES = 1 << 22, MOST_POINTS = 10000, MOST_TITLE_ROWS = 50 };
static const char *const column_names[COLUMN_COUNT] = {"name", "FLOPs", "bytes", "seconds"};
static const char layout_remedy[] = "start the table with the headings name,flops,bytes,seconds";

typedef struct {
    StringList cells;
    int line;
} ImportedRow;

/* The file as split at one delimiter. */
typedef struct {
    Arena *arena;
    const char *path;
    char delimiter;
    VEC(ImportedRow) rows; /* without the blank ones */
    ImportedRow unfinished;
    int line;
    size_t first, width;         /* of the data: its first row, and the cells that a row may have */
    size_t places[COLUMN_COUNT]; /* of each column in a row */
    double scales[COLUMN_COUNT];
    char decimal_mark; /* 0 if no number tells */
} ImportedSheet;

static void end_cell(void *bytes, size_t length, void *context) {
    ImportedSheet *sheet = context;
    if (!sheet->unfinished.cells.count)
        sheet->unfinished.line = sheet->line;
    VEC_PUSH(sheet->arena, sheet->unfinished.cells, length ? arena_strndup(sheet->arena, bytes, length) : "");
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ImportedSheet *sheet = context;
    ImportedRow row = sheet->unfinished;
    while (row.cells.count && !*VEC_LAST(row.cells))
        row.cells.count--;
    if (row.cells.count)
        VEC_PUSH(sheet->arena, sheet->rows, row);
    sheet->unfinished = (ImportedRow){0};
}

/* The parser is fed a line at a time, so that each row knows its line number. */
static void split(ImportedSheet *sheet, const char *text) {
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)sheet->delimiter);
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        length += text_starts_with(text + length, "\r\n") ? 2 : text[length] != '\0';
        sheet->line++;
        csv_parse(&parser, text, length, end_cell, end_row, sheet);
        text += length;
    }
    csv_fini(&parser, end_cell, end_row, sheet);
    csv_free(&parser);
}

static const char *cell_at(const ImportedRow *row, size_t place) {
    return place < row->cells.count ? row->cells.items[place] : "";
}
static bool is_number(const char *cell) { return figures_numeral(cell).digits[0] != '\0'; }
static SourceLoc place_of(const ImportedSheet *sheet, const ImportedRow *row) {
    return (SourceLoc){sheet->path, row->line, 0};
}

/* How many of the columns of figures `row` has a heading for. */
static int count_headings(const ImportedSheet *sheet, const ImportedRow *row) {
    unsigned found = 0;
    VEC_EACH (cell, row->cells)
        found |= is_number(*cell) ? 0 : 1U << figures_heading(sheet->arena, *cell).column;
    return __builtin_popcount(found & (1U << COLUMN_FLOPS | 1U << COLUMN_BYTES | 1U << COLUMN_SECONDS));
}

/* The row that looks most like the headings, and in `count` how many it has. */
static size_t find_headings(const ImportedSheet *sheet, int *count) {
    size_t best = 0;
    *count = 0;
    for (size_t k = 0; k < sheet->rows.count && k < MOST_TITLE_ROWS; k++) {
        int found = count_headings(sheet, &sheet->rows.items[k]);
        best = found > *count ? k : best;
        *count = found > *count ? found : *count;
    }
    return best;
}

/* The first column that nothing else claims and that holds no number. */
static size_t guess_name_place(const ImportedSheet *sheet) {
    for (size_t place = 0; sheet->first < sheet->rows.count && place < sheet->width; place++) {
        const char *cell = cell_at(&sheet->rows.items[sheet->first], place);
        if (*cell && !is_number(cell))
            return place;
    }
    return SIZE_MAX;
}

static bool read_headings(ImportedSheet *sheet, size_t at, Error *err) {
    const ImportedRow *row = &sheet->rows.items[at];
    const char *taken[COLUMN_COUNT] = {0}, *doubtful[COLUMN_COUNT] = {0};
    sheet->first = at + 1;
    sheet->width = row->cells.count;
    sheet->places[COLUMN_NAME] = guess_name_place(sheet);
    for (size_t place = 0; place < row->cells.count; place++) {
        const char *cell = row->cells.items[place];
        Heading heading = figures_heading(sheet->arena, cell);
        if (heading.column == COLUMN_OTHER || (heading.column == COLUMN_NAME && taken[COLUMN_NAME]))
            continue;
        if (isnan(heading.scale)) {
            doubtful[heading.column] = cell;
            continue;
        }
        if (taken[heading.column]) {
            error_set(err, place_of(sheet, row), "both `%s` and `%s` could hold the %s", taken[heading.column], cell,
                      column_names[heading.column]);
            return error_remedy(err, "rename or remove the one that is not meant");
        }
        taken[heading.column] = cell;
        sheet->places[heading.column] = place;
        sheet->scales[heading.column] = heading.scale;
    }
    for (Column column = COLUMN_FLOPS; column < COLUMN_COUNT; column++) {
        if (taken[column])
            continue;
        if (!doubtful[column]) {
            error_set(err, place_of(sheet, row), "no column holds the %s", column_names[column]);
            return error_remedy(err, "%s", layout_remedy);
        }
        error_set(err, place_of(sheet, row), "the unit of the column `%s` is not clear", doubtful[column]);
        return error_remedy(err, "give totals, not rates, under headings such as `GFLOP`, `bytes` and `time (ms)`");
    }
    return true;
}

static bool starts_without_headings(ImportedSheet *sheet) {
    const ImportedRow *row = sheet->rows.items;
    if (!sheet->rows.count || row->cells.count != COLUMN_COUNT)
        return false;
    for (Column column = COLUMN_NAME; column < COLUMN_COUNT; column++) {
        if (column != COLUMN_NAME && !is_number(cell_at(row, column)))
            return false;
        sheet->places[column] = column;
        sheet->scales[column] = 1;
    }
    sheet->width = COLUMN_COUNT;
    return true;
}

/* The delimiter is the one that gives the headings. */
static bool find_table(Arena *arena, const char *path, const char *text, ImportedSheet *sheet, Error *err) {
    int most = 0;
    size_t heading_row = 0;
    ImportedSheet bare = {0};
    for (const char *delimiter = ",;\t|"; *delimiter && most < COLUMN_COUNT - 1; delimiter++) {
        ImportedSheet trial = {.arena = arena, .path = path, .delimiter = *delimiter};
        split(&trial, text);
        int count = 0;
        size_t at = find_headings(&trial, &count);
        if (count > most) {
            *sheet = trial;
            most = count;
            heading_row = at;
        }
        if (starts_without_headings(&trial))
            bare = trial;
    }
    if (most > 1)
        return read_headings(sheet, heading_row, err);
    *sheet = bare;
    if (bare.rows.count)
        return true;
    error_set(err, (SourceLoc){.file = path}, "this file has no table of names, FLOPs, bytes and seconds");
    return error_remedy(err, "%s", layout_remedy);
}

/* Comments, remarks under the table and repeated headings hold no figures. */
static bool is_data(const ImportedSheet *sheet, const ImportedRow *row) {
    bool filled = false, numeric = false;
    for (Column column = COLUMN_FLOPS; column < COLUMN_COUNT; column++) {
        filled |= *cell_at(row, sheet->places[column]) != '\0';
        numeric |= is_number(cell_at(row, sheet->places[column]));
    }
    if (row->cells.count == 1)
        return cell_at(row, 0)[0] != '#' && strpbrk(cell_at(row, 0), "\r\n"); /* a quotation that was never closed */
    return numeric || (filled && cell_at(row, 0)[0] != '#' && count_headings(sheet, row) < COLUMN_COUNT - 1);
}

/* One file has one decimal mark, so any number that shows it settles the others. */
static bool find_decimal_mark(ImportedSheet *sheet, Error *err) {
    const char *witness = NULL;
    for (size_t k = sheet->first; k < sheet->rows.count; k++)
        for (Column column = COLUMN_FLOPS; column < COLUMN_COUNT; column++) {
            const char *cell = cell_at(&sheet->rows.items[k], sheet->places[column]);
            Numeral numeral = figures_numeral(cell);
            char mark = figures_decimal_mark(&numeral);
            if (mark && witness && mark != sheet->decimal_mark) {
                error_set(err, place_of(sheet, &sheet->rows.items[k]), "`%s` and `%s` use different decimal marks",
                          witness, cell);
                return error_remedy(err, "write all the numbers one way");
            }
            if (mark) {
                sheet->decimal_mark = mark;
                witness = cell;
            }
        }
    return true;
}

static bool read_figure(const ImportedSheet *sheet, const ImportedRow *row, Column column, double *value, Error *err) {
    const char *cell = cell_at(row, sheet->places[column]);
    Numeral numeral = figures_numeral(cell);
    /* Where commas separate the cells, a point is a decimal point. */
    const char *doubtful_marks = sheet->delimiter == ',' ? "," : ".,";
    *value = figures_value(&numeral, sheet->decimal_mark ? sheet->decimal_mark : '.');
    if (!sheet->decimal_mark && !isnan(*value) && strpbrk(numeral.digits, doubtful_marks)) {
        error_set(err, place_of(sheet, row), "`%s` is ambiguous: its mark could separate thousands or decimals", cell);
        return error_remedy(err, "leave out a thousands separator, or add a fourth decimal: `%s0`", numeral.digits);
    }
    *value *= *numeral.unit ? figures_unit(column, numeral.unit) : sheet->scales[column];
    if (*value > 1e-30 && *value < 1e30)
        return true;
    if (*cell)
        error_set(err, place_of(sheet, row), "`%.80s` is not a positive number of %s", cell, column_names[column]);
    else
        error_set(err, place_of(sheet, row), "this row has no %s", column_names[column]);
    return error_remedy(err, "a point needs FLOPs, bytes and seconds above 0; mend the row, or remove it");
}

static bool read_row(const ImportedSheet *sheet, const ImportedRow *row, Measured *point, Error *err) {
    if (row->cells.count > sheet->width) {
        error_set(err, place_of(sheet, row), "this row has %zu cells, and the table has %zu columns", row->cells.count,
                  sheet->width);
        return error_remedy(err, "put quotation marks around a name or number that holds `%c`", sheet->delimiter);
    }
    const char *name = cell_at(row, sheet->places[COLUMN_NAME]);
    *point = (Measured){.name = *name ? name : arena_printf(sheet->arena, "line %d", row->line),
                        .loc = place_of(sheet, row)};
    if (read_figure(sheet, row, COLUMN_FLOPS, &point->flops, err) &&
        read_figure(sheet, row, COLUMN_BYTES, &point->bytes, err) &&
        read_figure(sheet, row, COLUMN_SECONDS, &point->seconds, err))
        return true;
    if (row == sheet->rows.items + sheet->first && !is_number(cell_at(row, sheet->places[COLUMN_SECONDS])))
        error_remedy(
            err,
            "if this row holds units, move them into the headings, as in `time (ms)`; otherwise mend or remove it");
    return false;
}

static bool has_label(const ImportedRow *row, const char *pattern) {
    VEC_EACH (cell, row->cells)
        if (**cell && !is_number(*cell))
            return fnmatch(pattern, *cell, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    return false;
}

/* Whether each figure that `row` has is the sum or the mean of the points', to a spreadsheet's rounding. */
static bool sums_up(const ImportedSheet *sheet, const ImportedRow *row, const Measured *points, size_t count) {
    double sums[COLUMN_COUNT] = {0}, value;
    for (size_t k = 0; k < count; k++) {
        sums[COLUMN_FLOPS] += points[k].flops;
        sums[COLUMN_BYTES] += points[k].bytes;
        sums[COLUMN_SECONDS] += points[k].seconds;
    }
    bool is_sum = count > 1, is_mean = count > 1;
    for (Column column = COLUMN_FLOPS; column < COLUMN_COUNT; column++)
        if (read_figure(sheet, row, column, &value, &(Error){0})) {
            is_sum &= fabs(value / sums[column] - 1) < 0.005;
            is_mean &= fabs(value * (double)count / sums[column] - 1) < 0.005;
        }
    return is_sum || is_mean;
}

/* A spreadsheet's row of totals. `sum` and `mean` are also names of kernels, so their figures decide. */
static bool is_summary(const ImportedSheet *sheet, const ImportedRow *row, const Measured *points, size_t count) {
    if (has_label(row, "@(?(grand |sub|sub-)total?(s|e)|gesamt?(summe|ergebnis))?( [(]*)?(:)"))
        return sheet->rows.count > sheet->first + 1;
    return (!*cell_at(row, sheet->places[COLUMN_NAME]) ||
            has_label(row, "@(total *|* total|sum|summe|somme|suma|all|overall|mean|average|avg|mittelwert)?(:)")) &&
           sums_up(sheet, row, points, count);
}

bool measured_read(Arena *arena, const char *path, MeasuredList *points, Error *err) {
    Bytes content;
    if (!file_read(arena, path, MOST_BYTES, &content, err))
        return false;
    if (strlen(content.bytes) != content.length) {
        error_set(err, (SourceLoc){.file = path}, "this is not UTF-8 text: it may be UTF-16, or a workbook");
        return error_remedy(err, "save it as \"CSV UTF-8\"");
    }
    const char *text = content.bytes + (text_starts_with(content.bytes, "\ufeff") ? strlen("\ufeff") : 0);
    ImportedSheet sheet = {0};
    if (!find_table(arena, path, text, &sheet, err) || !find_decimal_mark(&sheet, err))
        return false;
    size_t before = points->count;
    for (const ImportedRow *row = sheet.rows.items + sheet.first; row < sheet.rows.items + sheet.rows.count; row++) {
        size_t count = points->count - before;
        if (!is_data(&sheet, row) || is_summary(&sheet, row, count ? points->items + before : NULL, count))
            continue;
        if (points->count == MOST_POINTS) {
            error_set(err, place_of(&sheet, row), "there are more than %d points", MOST_POINTS);
            return error_remedy(err, "keep those that the picture should show");
        }
        Measured point;
        if (!read_row(&sheet, row, &point, err))
            return false;
        VEC_PUSH(arena, *points, point);
    }
    if (points->count > before)
        return true;
    error_set(err, (SourceLoc){.file = path}, "this table has headings but no rows");
    return error_remedy(err, "add a row for each measurement");
}
