/* Times `rafter lsp` from an edit to its diagnostics, with no debounce, and follows the server's memory.
 *
 *     build/bench/editor [--edits N] FILE... [--OPTION=VALUE...] [-- COMPILER FLAGS]
 *
 * Other options go to the server. Each edit puts another declaration at the top of the file, which moves every line,
 * and is followed by a request for the hints, as in an editor. Memory is read after the tenth edit and after the last.
 */
#include "tests/support/editor.h"
#include "analyzer/lsp/document/uri.h"
#include "analyzer/report/table.h"
#include "analyzer/system/process.h"
#include "models/base/quantity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILE_BYTES = 8 << 20, WARM_UP_EDITS = 10, LAST_LINE = 1 << 30 };

typedef struct {
    StringList files, options;
    long edits;
} Plan;

static Plan read_plan(Arena *arena, int argc, char **argv) {
    Plan plan = {.edits = 20};
    bool has_target = false, in_flags = false;
    for (int at = 1; at < argc; at++)
        has_target |= text_starts_with(argv[at], "--target");
    VEC_PUSH(arena, plan.options, "--debounce=0");
    if (!has_target)
        VEC_PUSH(arena, plan.options, "--target=epyc-7763");
    for (int at = 1; at < argc; at++) {
        in_flags |= text_equal(argv[at], "--");
        StringList *list = in_flags || argv[at][0] == '-' ? &plan.options : &plan.files;
        if (text_equal(argv[at], "--edits") && at + 1 < argc)
            plan.edits = strtol(argv[++at], NULL, 10);
        else
            VEC_PUSH(arena, *list, argv[at]);
    }
    return plan;
}

/* The memory that is the server's own, without the libraries that it maps. */
static double private_bytes(Arena *arena, pid_t server) {
    Bytes status;
    Error err;
    const char *field = file_read(arena, arena_printf(arena, "/proc/%d/status", server), MOST_FILE_BYTES, &status, &err)
                            ? strstr(status.bytes, "RssAnon:")
                            : NULL;
    return field ? 1024 * strtod(field + strlen("RssAnon:"), NULL) : NAN;
}

static size_t count_hints(Editor *editor, const char *uri) {
    json_t *params = json_pack("{s:{s:s}, s:{s:{s:i, s:i}, s:{s:i, s:i}}}", "textDocument", "uri", uri, "range",
                               "start", "line", 0, "character", 0, "end", "line", LAST_LINE, "character", 0);
    return json_array_size(json_object_get(editor_request(editor, "textDocument/inlayHint", params), "result"));
}

/* NaN if the file gave no hints, since a failure is quick. */
static double time_edit(Editor *editor, const char *uri, const char *text, long number) {
    Arena arena = {0};
    const char *changed = arena_printf(&arena, "int edit_%ld;\n%s%s", number, number % 2 ? "\n" : "", text);
    double start = clock_seconds();
    editor_change(editor, uri, changed);
    bool is_answered = editor_diagnostics(editor, uri) != NULL;
    double seconds = clock_seconds() - start;
    bool has_hints = is_answered && count_hints(editor, uri);
    editor_forget(editor);
    arena_release(&arena);
    return has_hints ? seconds : NAN;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool measure(Arena *arena, const Plan *plan, const char *file, Table *table) {
    Bytes text;
    Error err;
    Editor editor;
    if (!file_read(arena, file, MOST_FILE_BYTES, &text, &err) ||
        !editor_start(&editor, ".", &(StringList){0}, &plan->options))
        return false;
    const char *uri = uri_from_path(arena, path_absolute(arena, file));
    editor_initialize(&editor, NULL);
    editor_open(&editor, uri, text_ends_with(file, ".c") ? "c" : "cpp", text.bytes);
    bool ok = editor_diagnostics(&editor, uri) != NULL;
    double *seconds = ARENA_ARRAY(arena, double, (size_t)plan->edits), early_bytes = NAN;
    for (long k = 0; ok && k < plan->edits; k++) {
        seconds[k] = time_edit(&editor, uri, text.bytes, k);
        ok = !isnan(seconds[k]);
        early_bytes = k < WARM_UP_EDITS ? private_bytes(arena, editor.server) : early_bytes;
    }
    double last_bytes = private_bytes(arena, editor.server);
    if (editor_stop(&editor) != 0 || !ok)
        return false;
    qsort(seconds, (size_t)plan->edits, sizeof *seconds, ascending);
    table_cell(table, INK_PLAIN, "%s", path_name(file));
    for (long half = 0; half <= 2; half++)
        table_cell(table, INK_PLAIN, "%s", quantity_seconds(seconds[half * (plan->edits - 1) / 2]).text);
    table_cell(table, INK_PLAIN, "%s", quantity_bytes(early_bytes).text);
    table_cell(table, INK_PLAIN, "%s", quantity_bytes(last_bytes).text);
    return true;
}

int main(int argc, char **argv) {
    static const char *const headings[] = {"file", "fastest", "median", "slowest", "memory at first", "at last"};
    Arena arena = {0};
    Plan plan = read_plan(&arena, argc, argv);
    Table table = {.arena = &arena, .terminal = &(Terminal){0}};
    for (size_t k = 0; k < COUNT_OF(headings); k++)
        table_column(&table, headings[k], k ? ALIGN_RIGHT : ALIGN_LEFT);
    int status = plan.files.count && plan.edits > 0 ? 0 : 2;
    if (status)
        fputs("usage: editor [--edits N] FILE... [--OPTION=VALUE...] [-- COMPILER FLAGS]\n", stderr);
    VEC_EACH (file, plan.files)
        if (plan.edits > 0 && !measure(&arena, &plan, *file, &table)) {
            fprintf(stderr, "%s: the server gave no result\n", *file);
            status = 1;
        }
    Text out = {.arena = &arena};
    table_write(&out, &table);
    fputs(text_string(&out), stdout);
    arena_release(&arena);
    return status;
}
