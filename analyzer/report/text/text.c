#include "analyzer/report/text/text.h"

#include "analyzer/report/text/page.h"
#include "analyzer/report/wording.h"
#include "analyzer/report/working.h"
#include "models/base/map.h"
#include "models/base/terms.h"
#include "models/nest/launch.h"
#include "models/report/per.h"
#include "models/report/profile.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SECTIONS = 3, MOST_RANKED = 8, MOST_NOTES = 12, MOST_NOTES_IN_TABLE = 4, LONGEST_NAME = 48 };
enum { ROWS_BETWEEN_HEADINGS = 24, LONGEST_SIZES = 120, SCREEN_LINES = 45, CAVEAT_LINES = 2 };

/* The main nest of a program has this share of its time, and one call of it has all that but this error. */

static const char *title_of(const Page *page, const FunctionReport *function, int longest_sizes) {
    return page_title(page, function,
                      terminal_shorten(page->arena, wording_sizes(page->arena, function), longest_sizes));
}

static bool is_launch_part(const char *size) {
    for (LaunchPart part = 0; part < LAUNCH_SHARED; part++)
        if (text_equal(size, launch_part_name(part)))
            return true;
    return false;
}

/* The title shows the assumed sizes, so their notes are folded into one, or in a table of many functions into none. */
static NoteList fold_sizes(const Page *page, const FunctionReport *function, bool in_table) {
    Arena *arena = page->arena;
    NoteList notes = {0};
    StringList settings = {0};
    bool assumes_launch = false;
    VEC_EACH (note, function->cost.notes) {
        if (note->code == NOTE_SIZE_ASSUMED && is_launch_part(note->subject)) {
            assumes_launch = true;
            continue;
        }
        const char *setting = note->code == NOTE_SIZE_ASSUMED ? arena_printf(arena, "%s=N", note->subject) : NULL;
        if (!setting)
            VEC_PUSH(arena, notes, *note);
        else
            strings_add_once(arena, &settings, setting);
        if (in_table && note->code == NOTE_VERDICT_VARIES)
            VEC_LAST(notes).remedy = NULL;
    }
    if (assumes_launch)
        VEC_PUSH(arena, notes,
                 note_new(NOTE_KERNEL_ASSUMED, function->loc, "its launch is assumed",
                          "give it with `--grid` and `--block`"));
    if (in_table || !settings.count)
        return notes;
    if (page->view->explain || settings.count == 1)
        return function->cost.notes;
    const char *remedy = arena_printf(arena, "give them with `%s`, or in a `%s rafter:` comment",
                                      wording_set(arena, &settings), language_terms(function->nest->language)->comment);
    VEC_PUSH(arena, notes,
             note_new(NOTE_SIZE_ASSUMED, function->loc, arena_printf(arena, "%zu sizes are assumed", settings.count),
                      remedy));
    return notes;
}

/* Up to `most` of its notes, omissions first. In a table, those in `seen` were shown under another function. */
static const char *notes_of(const Page *page, const FunctionReport *function, size_t most, Map *seen) {
    Text text = {.arena = page->arena};
    NoteList notes = fold_sizes(page, function, seen != NULL);
    size_t count = 0;
    for (int kind = NOTE_OMITTED; kind >= NOTE_REMARK; kind--)
        VEC_EACH (note, notes) {
            if ((int)note->kind != kind || note->code == NOTE_DOES_NOT_FIT)
                continue;
            const char *key = wording_note(page->arena, note, NULL);
            if ((seen && map_get_string(seen, key)) || ++count > most)
                continue;
            if (seen)
                map_put_string(page->arena, seen, key, key);
            text_printf(&text, "%s", page_note(page, note, function->loc.file));
        }
    if (count > most)
        text_printf(&text, "%*sand %zu more, which --explain lists\n", PAGE_INDENT, "", count - most);
    return text_string(&text);
}

static void write_summary(const Page *page, const FunctionReport *function) {
    const Cost *cost = &function->cost;
    StringList sentences = wording_summary(page->arena, cost);
    VerdictWords verdict = wording_verdict_words(page->arena, cost);
    const char *lead = page_ink(page, page_bound_ink(cost_holding_bound(cost)), verdict.lead);
    text_printf(page->out, "%s", page_paragraph(page, PAGE_INDENT, lead, verdict.rest));
    for (size_t k = 1; k < sentences.count; k++)
        page_print(page, PAGE_INDENT, "%s", sentences.items[k]);
    if (function->as_written)
        page_print(page, PAGE_INDENT, "As written it is %s; expect %s.",
                   wording_headline(page->arena, &function->as_written->cost),
                   quantity_seconds(function->as_written->cost.expected.seconds).text);
}

static void write_working(const Page *page, const FunctionReport *function) {
    SectionList sections = working_sections(page->arena, &page->view->terminal, function, NULL);
    VEC_EACH (section, sections) {
        if (section->describes_launch) /* it stands above */
            continue;
        page_heading(page, section->title);
        section->table.indent = 2 * PAGE_INDENT;
        table_write(page->out, &section->table);
        VEC_EACH (paragraph, section->paragraphs)
            page_print(page, 2 * PAGE_INDENT, "%s", *paragraph);
    }
}

static Table ranking_table(const Page *page) {
    Table table = page_table(page, 2 * PAGE_INDENT);
    for (int k = 0; k < 5; k++)
        table_column(&table, NULL, k < 2 ? ALIGN_RIGHT : ALIGN_LEFT);
    return table;
}

static void write_hotspots(const Page *page, const FunctionReport *function) {
    if (function->hotspots.count < 3)
        return;
    page_heading(page, "Where the time goes");
    Table table = ranking_table(page);
    for (size_t k = 0; k < function->hotspots.count && (k < MOST_RANKED || page->view->explain); k++) {
        const Hotspot *spot = &function->hotspots.items[k];
        table_cell(&table, INK_PLAIN, "%s", wording_percent(spot->time_share).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_seconds(spot->expected_seconds).text);
        table_cell(&table, INK_PLAIN, "%s", terminal_shorten(page->arena, spot->name, LONGEST_NAME));
        table_cell(&table, INK_FAINT, "%s", wording_place(page->arena, spot->loc, function->loc.file));
        table_cell(&table, page_bound_ink(spot->bound), "%s%s", spot->bound ? bound_name(spot->bound) : "",
                   spot->bound ? "-bound" : "");
    }
    table_write(page->out, &table);
}

static void write_regimes(const Page *page, const FunctionReport *function) {
    if (function->regimes.count)
        page_heading(page, "At other sizes");
    VEC_EACH (regime, function->regimes)
        page_print(page, 2 * PAGE_INDENT, "%s", regime->message);
}

static const char *per_caveat(const Page *page, const FunctionReport *function) {
    if (!page->view->per || !isnan(per_count(page->view->per, function, NULL)))
        return "";
    return page_paragraph(page, PAGE_INDENT, page_ink(page, INK_CYAN, "note: "),
                          arena_printf(page->arena, "it has no `%s`, so these are totals", page->view->per));
}

static void write_loops(const Page *page, const FunctionReport *function) {
    text_printf(page->out, "\n");
    LoopTable loops = loops_table(page, &function, 1);
    loops_add(page, &loops, function);
    table_write(page->out, &loops.table);
}

void text_write_function(Text *out, const FunctionReport *function, const View *view) {
    Page page = {out->arena, out, view};
    text_printf(out, "%s", title_of(&page, function, INT_MAX));
    page_print(&page, PAGE_INDENT, "on %s: %s", function->target->name, wording_conditions(page.arena, function));
    text_printf(out, "%s\n%s", page_rewrite(&page, function), page_misfits(&page, function));
    write_summary(&page, function);
    write_loops(&page, function);
    loops_write_legend(&page, &function, 1);
    text_printf(out, "%s", per_caveat(&page, function));
    kernels_write(&page, function);
    write_hotspots(&page, function);
    profile_write_communication(&page, function);
    plot_write(&page, &function, 1);
    if (view->explain)
        write_working(&page, function);
    io_bounds_write(&page, function);
    write_regimes(&page, function);
    const char *notes = notes_of(&page, function, view->explain ? SIZE_MAX : MOST_NOTES, NULL);
    text_printf(out, "%s%s", *notes ? "\n" : "", notes);
}

static int by_time(const void *a, const void *b) {
    const FunctionReport *first = *(const FunctionReport *const *)a, *second = *(const FunctionReport *const *)b;
    double difference = fmax(second->cost.expected.seconds, 0) - fmax(first->cost.expected.seconds, 0);
    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(first->name, second->name);
}

/* It comes last, since the end is what a terminal shows. */
static void write_closing(const Page *page, const FunctionReport *const *functions, size_t count) {
    size_t bounds[BOUND_COMPUTE + 1] = {0}, certainties[CERTAINTY_INCOMPLETE + 1] = {0};
    const char *remedy = "";
    for (size_t k = 0; k < count; k++) {
        if (!*remedy && function_assumes_sizes(functions[k]))
            remedy = arena_printf(page->arena, " --set NAME=N, or a comment `%s rafter: NAME=N`, gives a size.",
                                  language_terms(functions[k]->nest->language)->comment);
        bounds[cost_holding_bound(&functions[k]->cost)]++;
        certainties[functions[k]->cost.certainty]++;
    }
    const FunctionReport **ranked = arena_copy(page->arena, functions, count * sizeof *functions);
    qsort(ranked, count, sizeof *ranked, by_time);
    page_heading(page, "Costliest, for one call each");
    Table table = ranking_table(page);
    for (size_t k = 0; k < count && k < MOST_RANKED; k++) {
        const Cost *cost = &ranked[k]->cost;
        table_cell(&table, INK_PLAIN, "%s", "");
        table_cell(&table, INK_PLAIN, "%s", quantity_seconds(cost->expected.seconds).text);
        table_cell(&table, INK_PLAIN, "%s", terminal_shorten(page->arena, ranked[k]->name, LONGEST_NAME));
        table_cell(&table, INK_FAINT, "%s", wording_place(page->arena, ranked[k]->loc, NULL));
        table_cell(&table, page_bound_ink(cost_holding_bound(cost)), "%s", wording_headline(page->arena, cost));
    }
    table_write(page->out, &table);
    text_printf(page->out, "\n");
    page_print(page, 0,
               "%zu functions: %zu memory-bound, %zu cache-bound, %zu compute-bound; %zu derived, %zu assumed, "
               "%zu incomplete.",
               count, bounds[BOUND_MEMORY], bounds[BOUND_CACHE], bounds[BOUND_COMPUTE], certainties[CERTAINTY_DERIVED],
               certainties[CERTAINTY_ASSUMED], certainties[CERTAINTY_INCOMPLETE]);
    page_print(page, 0, "--function NAME shows one in full.%s", remedy);
}

static void write_overview(const Page *page, const FunctionReport *const *functions, size_t count) {
    LoopTable loops = loops_table(page, functions, count);
    const FunctionReport *const *usual = functions;
    while ((*usual)->cost.roof.threads != loops.usual_threads)
        usual++;
    page_print(page, 0, "On %s: %s", (*usual)->target->name, wording_conditions(page->arena, *usual));
    text_printf(page->out, "\n");
    for (size_t k = 0; k < count; k++)
        if (*page_misfits(page, functions[k]))
            text_printf(page->out, "%s%s\n", page_title(page, functions[k], ""), page_misfits(page, functions[k]));
    Table *table = &loops.table;
    Map seen = {0};
    size_t heading_at = 0;
    for (size_t k = 0; k < count; k++) {
        const FunctionReport *function = functions[k];
        table_line(table, k ? "\n" : "");
        if (table->cells.count >= heading_at + ROWS_BETWEEN_HEADINGS * table->columns.count) {
            table_line(table, NULL);
            heading_at = table->cells.count;
        }
        table_line(table, title_of(page, function, LONGEST_SIZES));
        if (function->schedule != (*usual)->schedule || function->nominal_roofs != (*usual)->nominal_roofs)
            table_line(table, page_paragraph(page, PAGE_INDENT, "", wording_conditions(page->arena, function)));
        table_line(table, page_rewrite(page, function));
        loops_add(page, &loops, function);
        table_line(table, per_caveat(page, function));
        table_line(table, notes_of(page, function, MOST_NOTES_IN_TABLE, &seen));
    }
    table_write(page->out, table);
    text_printf(page->out, "\n");
    loops_write_legend(page, functions, count);
    plot_write(page, functions, count);
    write_closing(page, functions, count);
}

void text_write_measured(Text *out, const View *view) {
    if (!view->measured.count)
        return;
    Page page = {out->arena, out, view};
    text_printf(out, "\n");
    Table table = page_table(&page, PAGE_INDENT);
    static const char *const headings[] = {"measured", "FLOPs", "traffic", "FLOP/B", "time", "rate"};
    for (size_t k = 0; k < COUNT_OF(headings); k++)
        table_column(&table, headings[k], k ? ALIGN_RIGHT : ALIGN_LEFT);
    VEC_EACH (point, view->measured) {
        table_cell(&table, INK_PLAIN, "%s", terminal_shorten(page.arena, point->name, LONGEST_NAME));
        table_cell(&table, INK_PLAIN, "%s", wording_count(point->flops).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_bytes(point->bytes).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_plain(measured_intensity(point)).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_seconds(point->seconds).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_si(measured_rate(point), "FLOP/s").text);
    }
    table_write(out, &table);
}

static size_t count_lines(const Text *text) {
    size_t count = 0;
    for (size_t at = 0; at < text->length; at++)
        count += text->bytes[at] == '\n';
    return count;
}

/* A program that drives one kernel gets that kernel's verdict and loops too, and its roofline, as far as they fit in
 * `room` lines. */
static void write_main_nest(const Page *page, const Report *report, size_t room) {
    const ProfileRow *row = report->profile.items;
    const FunctionReport *alone = profile_main_nest(page->arena, report);
    if (!alone || report->profile.count > MOST_RANKED)
        return;
    Text text = {.arena = page->arena};
    Page draft = {page->arena, &text, page->view};
    page_heading(&draft, arena_printf(page->arena, "%s, %s", row->function,
                                      wording_place(page->arena, row->loc, report->entry->loc.file)));
    write_summary(&draft, alone);
    write_loops(&draft, alone);
    size_t length = count_lines(&text) <= room ? text.length : 0;
    plot_write(&draft, &alone, 1);
    text_append(page->out, text.bytes, count_lines(&text) <= room ? text.length : length);
}

static void write_program(const Page *page, const Report *report) {
    Text opening = {.arena = page->arena}, closing = {.arena = page->arena};
    profile_write(&(Page){page->arena, &opening, page->view}, report);
    profile_write_closing(&(Page){page->arena, &closing, page->view}, report);
    size_t used = count_lines(&opening) + count_lines(&closing) + CAVEAT_LINES;
    text_printf(page->out, "%s", text_string(&opening));
    write_main_nest(page, report, used < SCREEN_LINES ? SCREEN_LINES - used : 0);
    text_printf(page->out, "%s", text_string(&closing));
}

static void write_functions(const Page *page, const Report *report) {
    const FunctionReport *const *functions = (const FunctionReport *const *)report->functions.items;
    size_t count = report->functions.count;
    if (count > MOST_SECTIONS && !page->view->in_full && !page->view->explain)
        write_overview(page, functions, count);
    else
        for (size_t k = 0; k < count; k++) {
            text_printf(page->out, "%s", k ? "\n" : "");
            text_write_function(page->out, functions[k], page->view);
        }
}

void text_write_report(Text *out, const Report *report, const View *view) {
    Page page = {out->arena, out, view};
    if (view->profile == PROFILE_FIRST) {
        profile_write(&page, report);
        text_printf(out, "\n");
    }
    if (view->profile == PROFILE_ALONE)
        write_program(&page, report);
    else
        write_functions(&page, report);
    text_write_measured(out, view);
    const char *caveat = wording_target_caveat(report->target);
    if (caveat && report->functions.count)
        text_printf(out, "\n%s", page_paragraph(&page, 0, "", caveat));
}
