#include "analyzer/check/formats.h"

#include "analyzer/report/table.h"
#include "analyzer/report/wording.h"
#include "analyzer/system/utf8.h"

#include <stdlib.h>
#include <string.h>

enum { TAB_STOP = 8, COSTLIEST_SHOWN = 5, SKIPPED_SHOWN = 3, MOST_SIZES_COLUMNS = 60 };

static void write_line(Text *out, const Terminal *terminal, SourceLoc loc, Severity severity, const char *message) {
    static const Ink inks[] = {
        [SEVERITY_NOTE] = INK_CYAN, [SEVERITY_WARNING] = INK_MAGENTA, [SEVERITY_ERROR] = INK_RED};
    Arena *arena = out->arena;
    const char *place = terminal_safe(arena, loc.file ? loc.file : "rafter");
    if (loc.file && loc.line)
        place = arena_printf(arena, "%s:%d:%d", place, loc.line, loc.column ? loc.column : 1);
    text_printf(out, "%s %s %s\n", terminal_paint(arena, terminal, INK_BOLD, arena_printf(arena, "%s:", place)),
                terminal_paint(arena, terminal, inks[severity], arena_printf(arena, "%s:", severity_name(severity))),
                terminal_paint(arena, terminal, severity == SEVERITY_NOTE ? INK_PLAIN : INK_BOLD,
                               terminal_safe(arena, message)));
}

/* Tabs become spaces, so that the marks line up whatever the terminal's tab stops are. */
static void write_quote(Text *out, const Terminal *terminal, int line, Quote quote) {
    Text shown = {.arena = out->arena}, marks = {.arena = out->arena};
    int column = 0;
    const char *at = quote.text;
    for (int index = 0; *at; index++) {
        const char *start = at;
        bool is_tab = utf8_next(&at) == '\t';
        int width = is_tab ? TAB_STOP - column % TAB_STOP : 1;
        text_append(&shown, is_tab ? "        " : start, is_tab ? (size_t)width : (size_t)(at - start));
        for (int k = 0; k < width && (index <= quote.from || index < quote.to); k++)
            text_append(&marks, index < quote.from ? " " : index == quote.from && !k ? "^" : "~", 1);
        column += width;
    }
    const char *number = arena_printf(out->arena, "%5d", line);
    text_printf(out, "%s | %s\n%*s | %s\n", number, terminal_safe(out->arena, text_string(&shown)), (int)strlen(number),
                "", terminal_paint(out->arena, terminal, INK_GREEN, text_string(&marks)));
}

static const char *tag_of(Arena *arena, const Diagnostic *diagnostic) {
    const Finding *finding = &diagnostic->finding;
    if (text_equal(finding->rule, BASELINE_GROWTH_RULE))
        return finding->rule;
    const char *cause = diagnostic->state == BASELINE_NEW     ? "new,"
                        : finding->severity == SEVERITY_ERROR ? "-Werror,"
                                                              : "";
    return arena_printf(arena, "%s-W%s", cause, finding->rule);
}

static void write_diagnostic(Text *out, const Terminal *terminal, const Diagnostic *diagnostic) {
    Arena *arena = out->arena;
    const Finding *finding = &diagnostic->finding;
    SourceLoc loc = finding->span.start;
    bool is_summary = !finding->function;
    const char *message =
        is_summary && finding->help ? arena_printf(arena, "%s; %s", finding->message, finding->help) : finding->message;
    if (finding->time_share > 0)
        message = arena_printf(arena, "%s of the time: %s", wording_percent(finding->time_share).text, message);
    write_line(out, terminal, loc, finding->severity,
               arena_printf(arena, "%s [%s]", message, tag_of(arena, diagnostic)));
    if (is_summary)
        return;
    if (diagnostic->quote.text)
        write_quote(out, terminal, loc.line, diagnostic->quote);
    if (finding->help)
        write_line(out, terminal, loc, SEVERITY_NOTE, finding->help);
    VEC_EACH (note, finding->notes)
        write_line(out, terminal, note->loc.file ? note->loc : loc, SEVERITY_NOTE,
                   note->remedy ? arena_printf(arena, "%s (%s)", note->message, note->remedy) : note->message);
}

void diagnostics_write(Text *out, const Results *results, const Terminal *terminal) {
    VEC_EACH (diagnostic, results->diagnostics)
        if (diagnostic->state != BASELINE_KNOWN)
            write_diagnostic(out, terminal, diagnostic);
}

/* A time at known sizes means more than a longer one at assumed sizes. */
static int costlier_first(const void *a, const void *b) {
    const NestResult *first = *(const NestResult *const *)a, *second = *(const NestResult *const *)b;
    if (first->sizes_assumed != second->sizes_assumed)
        return first->sizes_assumed ? 1 : -1;
    if (first->expected_seconds != second->expected_seconds)
        return first->expected_seconds > second->expected_seconds ? -1 : 1;
    return first < second ? -1 : first > second;
}

static void write_profile(Text *out, const Results *results, const Terminal *terminal) {
    const double noticeable_share = 0.01;
    Table table = {.arena = out->arena, .terminal = terminal, .indent = 2};
    for (int k = 0; k < 4; k++)
        table_column(&table, NULL, k < 2 ? ALIGN_RIGHT : ALIGN_LEFT);
    for (size_t k = 0; k < results->profile.count && k < COSTLIEST_SHOWN; k++) {
        const ProfileRow *row = &results->profile.items[k];
        if (k && row->time_share < noticeable_share)
            break;
        table_cell(&table, INK_BOLD, "%s", wording_percent(row->time_share).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_seconds(row->expected_seconds).text);
        table_cell(&table, INK_PLAIN, "%s", wording_place(out->arena, row->loc, NULL));
        table_cell(&table, INK_PLAIN, "%s%s", row->function, wording_certainty_sign(row->certainty));
    }
    text_printf(out, "%sCostliest loops of `%s`:\n", out->length ? "\n" : "",
                terminal_safe(out->arena, results->entry));
    table_write(out, &table);
}

/* A loop that several functions reach is listed once. */
void diagnostics_write_costliest(Text *out, const Results *results, const Terminal *terminal) {
    const double noticeable_seconds = 1e-5;
    if (results->entry && results->profile.count > 1) {
        write_profile(out, results, terminal);
        return;
    }
    Arena *arena = out->arena;
    VEC(const NestResult *) nests = {0};
    VEC_EACH (nest, results->nests)
        if (nest->expected_seconds >= noticeable_seconds)
            VEC_PUSH(arena, nests, nest);
    if (nests.count < 2)
        return;
    qsort(nests.items, nests.count, sizeof *nests.items, costlier_first);
    Table table = {.arena = arena, .terminal = terminal, .indent = 2};
    static const Alignment alignments[] = {ALIGN_RIGHT, ALIGN_LEFT, ALIGN_LEFT, ALIGN_LEFT, ALIGN_LEFT};
    for (size_t k = 0; k < COUNT_OF(alignments); k++)
        table_column(&table, NULL, alignments[k]);
    StringList shown = {0};
    bool any_assumed = false;
    for (size_t k = 0; k < nests.count && shown.count < COSTLIEST_SHOWN; k++) {
        const NestResult *nest = nests.items[k];
        const char *place = wording_place(arena, nest->loc, NULL);
        if (strings_contain(&shown, place))
            continue;
        if (nest->sizes_assumed && shown.count && !any_assumed)
            table_line(&table, "At assumed sizes:\n");
        any_assumed = nest->sizes_assumed;
        VEC_PUSH(arena, shown, place);
        table_cell(&table, INK_BOLD, "%s", quantity_seconds(nest->expected_seconds).text);
        table_cell(&table, INK_PLAIN, "%s", place);
        table_cell(&table, INK_PLAIN, "%s", terminal_shorten(arena, nest->function, MOST_SIZES_COLUMNS));
        table_cell(&table, INK_PLAIN, "%s", nest->held_by ? nest->held_by : nest->verdict);
        table_cell(&table, INK_FAINT, "%s", terminal_shorten(arena, nest->sizes, MOST_SIZES_COLUMNS));
    }
    text_printf(out, "%sCostliest loops, for one call:\n", out->length ? "\n" : "");
    table_write(out, &table);
}

static const char *counted(Arena *arena, size_t count, const char *noun) {
    return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static void write_skipped(Text *out, StringList names) {
    size_t more = names.count > SKIPPED_SHOWN ? names.count - SKIPPED_SHOWN : 0;
    names.count -= more;
    if (names.count)
        text_printf(out, "Skipped loops in `%s`%s, taken by name to set up or check; -Wall examines them.\n",
                    terminal_safe(out->arena, strings_join(out->arena, &names, "`, `")),
                    more ? arena_printf(out->arena, " and %zu more", more) : "");
}

static void write_dropped_flags(Text *out, const StringList *notes) {
    for (size_t k = 0; k < notes->count && k < SKIPPED_SHOWN; k++)
        text_printf(out, "%s.\n", terminal_safe(out->arena, notes->items[k]));
    if (notes->count > SKIPPED_SHOWN)
        text_printf(out, "The same goes for %s more.\n", counted(out->arena, notes->count - SKIPPED_SHOWN, "file"));
}

void diagnostics_write_totals(Text *out, const Results *results) {
    write_dropped_flags(out, &results->dropped_flags);
    write_skipped(out, results->skipped_by_name);
    Arena *arena = out->arena;
    for (size_t k = 0; k < results->builds.count && k < SKIPPED_SHOWN; k++)
        text_printf(out, "Times are for %s.\n", terminal_safe(arena, results->builds.items[k]));
    size_t warnings = results_count(results, SEVERITY_WARNING), errors = results_count(results, SEVERITY_ERROR);
    size_t known = 0, failed = 0;
    VEC_EACH (diagnostic, results->diagnostics)
        known += diagnostic->state == BASELINE_KNOWN;
    VEC_EACH (problem, results->errors)
        failed += problem->is_fatal;
    StringList found = {0};
    if (warnings)
        VEC_PUSH(arena, found, counted(arena, warnings, "warning"));
    if (errors)
        VEC_PUSH(arena, found, counted(arena, errors, "error"));
    const char *target = results_target_name(results);
    text_printf(out, "%s in %s",
                found.count ? strings_join(arena, &found, " and ")
                : known     ? "Nothing new"
                            : "No warnings",
                counted(arena, results->files.count, "file"));
    if (target)
        text_printf(out, ", for %s", terminal_safe(arena, target));
    if (known)
        text_printf(out, "; %s in the baseline", counted(arena, known, "warning"));
    if (failed)
        text_printf(out, "; not every file could be analysed");
    text_printf(out, ".\n");
}
