/* The table of loops. */
#include "analyzer/report/text/page.h"

#include "analyzer/report/wording.h"
#include "analyzer/system/file.h"
#include "models/base/integer.h"
#include "models/report/per.h"
#include "models/sizes/launches.h"

#include <string.h>

/* A callee's loops that take less than `minor_share` of the time are left out if they have rows of their own, or if
 * the function has more than MANY_LOOPS. */
enum { MANY_LOOPS = 16, LONGEST_NAME = 20, LONGEST_ARRAY = 16, FULL_WIDTH = 100 };
static const double minor_share = 0.02, notable_headroom = 1.5, notable_error = 0.02;

typedef struct {
    const Page *page;
    const LoopTable *shared;
    Table *table;
    const FunctionReport *function;
    bool is_long;
    size_t hidden;
} LoopRows;

static const char *key_of(Arena *arena, const LoopReport *loop) { return wording_place(arena, loop->span.start, NULL); }

static void find_own_loops(Arena *arena, const LoopReportList *loops, Map *found) {
    VEC_EACH (loop, *loops)
        if (!(*loop)->call) {
            map_put_string(arena, found, key_of(arena, *loop), *loop);
            find_own_loops(arena, &(*loop)->loops, found);
        }
}

static size_t count_loops(const LoopReportList *loops) {
    size_t count = loops->count;
    VEC_EACH (loop, *loops)
        count += count_loops(&(*loop)->loops);
    return count;
}

static size_t count_integer_kernels(const FunctionReport *const *functions, size_t count) {
    size_t found = 0;
    for (size_t k = 0; k < count; k++)
        found += cost_has_integer_work(&functions[k]->cost);
    return found;
}

static bool is_mostly_integer(const FunctionReport *const *functions, size_t count) {
    return 2 * count_integer_kernels(functions, count) >= count;
}

/* A narrow terminal has room for main memory, and for the caches that limit some function. */
static StringList choose_levels(const Page *page, const FunctionReport *const *functions, size_t count) {
    StringList all = functions_level_names(page->arena, functions, count), chosen = {0};
    int columns = page->view->terminal.columns;
    VEC_EACH (name, all) {
        bool wanted = !columns || columns >= FULL_WIDTH || page->view->explain || name == &VEC_LAST(all);
        for (size_t k = 0; k < count; k++)
            wanted |= cost_is_limited_by(&functions[k]->cost, cost_level(&functions[k]->cost, *name));
        if (wanted)
            VEC_PUSH(page->arena, chosen, *name);
    }
    return chosen;
}

LoopTable loops_table(const Page *page, const FunctionReport *const *functions, size_t count) {
    Table table = page_table(page, PAGE_INDENT);
    const char *unit = is_mostly_integer(functions, count) ? "op" : "FLOP";
    table_column(&table, "line", ALIGN_RIGHT);
    table_column(&table, "loop", ALIGN_LEFT);
    table_column(&table, arena_printf(page->arena, "%ss", unit), ALIGN_RIGHT);
    table_column(&table, "footprint", ALIGN_RIGHT);
    StringList level_names = choose_levels(page, functions, count);
    VEC_EACH (name, level_names)
        table_column(&table, *name, ALIGN_RIGHT);
    table_column(&table, arena_printf(page->arena, "%s/B", unit), ALIGN_RIGHT);
    table_column(&table, "expected", ALIGN_RIGHT);
    table_column(&table, "cycles", ALIGN_RIGHT);
    table_column(&table, "limit", ALIGN_LEFT);
    LoopTable loops = {table, level_names, functions[0]->cost.roof.threads, {0}};
    for (size_t k = 0; k < count; k++) {
        loops.usual_threads = (int)int_min(loops.usual_threads, functions[k]->cost.roof.threads);
        find_own_loops(page->arena, &functions[k]->loops, &loops.own_loops);
        if (functions[k]->cost.gpu)
            map_put_string(page->arena, &loops.own_loops, functions[k]->name, functions[k]);
    }
    return loops;
}

static void add_limit(LoopRows *rows, const Cost *cost) {
    Arena *arena = rows->page->arena;
    Text text = {.arena = arena};
    text_printf(&text, "%s", cost->roof.bound == BOUND_NONE ? wording_verdict(arena, cost) : cost_limit_name(cost));
    if (cost->roof.limit.kind == LIMIT_LEVEL && cost->traffic.arrays.count)
        text_printf(&text, " (%s)", terminal_shorten_start(arena, cost->traffic.arrays.items[0].name, LONGEST_ARRAY));
    const Ceiling *ceiling = cost_holding_ceiling(cost);
    if (ceiling && cost->expected.headroom >= notable_headroom)
        text_printf(&text, ", %s", ceiling_name(ceiling->kind));
    if (cost->roof.threads != rows->shared->usual_threads && cost->roof.bound != BOUND_NONE)
        text_printf(&text, ", %s", wording_cores(cost->roof.threads).text);
    if (cost->traffic.error >= notable_error && cost->roof.limit.kind == LIMIT_LEVEL)
        text_printf(&text, " +-%s", wording_percent(fmin(cost->traffic.error, 1)).text);
    text_printf(&text, "%s", wording_certainty_sign(cost->certainty));
    table_cell(rows->table, page_bound_ink(cost->roof.bound), "%s", text_string(&text));
}

/* With `repeats` the figures are faint: the loop is its parent's only one, and has much the same totals. */
static void add_figures(LoopRows *rows, const LoopReport *loop, const Cost *cost, bool repeats) {
    Table *table = rows->table;
    double count = per_count(rows->page->view->per, rows->function, loop);
    PerFigures per = per_figures_or_totals(cost, count);
    Ink ink = repeats ? INK_FAINT : INK_PLAIN;
    table_cell(table, ink, "%s", wording_count(per.work).text);
    table_cell(table, INK_PLAIN, "%s", quantity_bytes(cost->traffic.footprint_bytes).text);
    VEC_EACH (name, rows->shared->level_names) {
        const LevelCost *level = cost_level(cost, *name);
        table_cell(table, ink, "%s", level ? quantity_bytes(per_bytes(&per, round(level_bytes(level)))).text : "");
    }
    table_cell(table, ink, "%s", wording_intensity(cost, cost->traffic.intensity).text);
    table_cell(table, ink, "%s", quantity_seconds(per.expected_seconds).text);
    bool in_cycles = !isnan(count) || rows->function->target->kind == DEVICE_MICROCONTROLLER;
    table_cell(table, ink, "%s", in_cycles && per.cycles >= 0 ? wording_count(per.cycles).text : "");
    add_limit(rows, cost);
}

static void add_name(LoopRows *rows, const LoopReport *loop, const LoopReport *parent, int depth) {
    Arena *arena = rows->page->arena;
    SourceLoc loc = loop->span.start;
    bool elsewhere =
        loc.file && !loop->call && !text_equal(loc.file, parent ? parent->span.start.file : rows->function->loc.file);
    table_cell(rows->table, INK_FAINT, "%s%s%d",
               elsewhere ? terminal_shorten(arena, path_name(loc.file), LONGEST_NAME) : "", elsewhere ? ":" : "",
               loc.line);
    const char *name = wording_loop(loop);
    /* Kernels are told apart by their ends: `softmax_forward_kernel2`. */
    name = loop->label && !strchr(name, '<') && nest_has_launch(rows->function->nest)
               ? terminal_shorten_start(arena, name, LONGEST_NAME)
               : terminal_shorten(arena, name, LONGEST_NAME);
    if (loop->call && !loop->label && (!parent || parent->call != loop->call))
        name = terminal_shorten(arena, arena_printf(arena, "%s in %s", name, loop->call->function), LONGEST_NAME);
    table_cell(rows->table, depth ? INK_PLAIN : INK_BOLD, "%*s%s", depth, "", name);
}

/* A library chooses among its loops by the sizes, and those that it passes over say nothing of the user's line. */
static bool is_passed_over(const LoopReport *loop) { return loop->label && loop->runs == 0; }

static bool is_hidden(const LoopRows *rows, const LoopReport *loop) {
    return !rows->page->view->explain && loop->call && !(loop->cost.expected.time_share >= minor_share) &&
           (rows->is_long || map_get_string(&rows->shared->own_loops, key_of(rows->page->arena, loop)));
}

static bool is_kernel_shown_alone(const LoopRows *rows, const LoopReport *loop) {
    return loop->cost.gpu && !rows->function->cost.gpu && map_get_string(&rows->shared->own_loops, loop->label);
}

static void add_loops(LoopRows *rows, const LoopReportList *loops, const LoopReport *parent, int depth) {
    VEC_EACH (each, *loops) {
        const LoopReport *loop = *each;
        if (is_passed_over(loop))
            continue;
        if (is_hidden(rows, loop)) {
            rows->hidden += 1 + count_loops(&loop->loops);
            continue;
        }
        add_name(rows, loop, parent, depth);
        add_figures(rows, loop, &loop->cost, parent && loops->count == 1);
        if (!is_kernel_shown_alone(rows, loop))
            add_loops(rows, &loop->loops, loop, depth + 1);
    }
}

static void add_whole(LoopRows *rows, const char *name, const Cost *cost) {
    table_cell(rows->table, INK_PLAIN, "%s", "");
    table_cell(rows->table, INK_BOLD, "%s", name);
    add_figures(rows, NULL, cost, false);
}

void loops_add(const Page *page, LoopTable *loops, const FunctionReport *function) {
    Table *table = &loops->table;
    LoopRows rows = {page, loops, table, function, count_loops(&function->loops) > MANY_LOOPS, 0};
    add_loops(&rows, &function->loops, NULL, 0);
    if (rows.hidden)
        table_line(
            table,
            page_paragraph(page, 2 * PAGE_INDENT, "",
                           arena_printf(page->arena, "and %zu loop%s of its callees, under %s of the time each",
                                        rows.hidden, rows.hidden == 1 ? "" : "s", wording_percent(minor_share).text)));
    const Cost *only = function->loops.count == 1 ? &function->loops.items[0]->cost : NULL;
    if (!only || only->expected.time_share < 1 - minor_share || only->certainty != function->cost.certainty)
        add_whole(&rows, "total", &function->cost);
    if (function->as_written)
        add_whole(&rows, "as written", &function->as_written->cost);
}

void loops_write_legend(const Page *page, const FunctionReport *const *functions, size_t count) {
    Text legend = {.arena = page->arena};
    bool assumed = false, incomplete = false;
    for (size_t k = 0; k < count; k++) {
        incomplete |= functions[k]->cost.certainty == CERTAINTY_INCOMPLETE;
        VEC_EACH (note, functions[k]->cost.notes)
            assumed |= note->kind == NOTE_ASSUMED;
    }
    if (choose_levels(page, functions, count).count < functions_level_names(page->arena, functions, count).count)
        text_printf(&legend, "A wider terminal, or --explain, shows every level. ");
    if (page->view->per)
        text_printf(&legend, "Work, traffic and time are per %s. ", page->view->per);
    if (count_integer_kernels(functions, count) && !is_mostly_integer(functions, count))
        text_printf(&legend, "Integer operations on data count as FLOPs here. ");
    if (assumed)
        text_printf(&legend, "~ rests on an assumption. ");
    if (incomplete)
        text_printf(&legend, "? leaves something out. ");
    if (legend.length)
        page_print(page, PAGE_INDENT, "%.*s", (int)legend.length - 1, text_string(&legend));
}
