#include "analyzer/report/working.h"

#include "analyzer/report/launch_facts.h"
#include "analyzer/report/wording.h"

#include <inttypes.h>
#include <math.h>

static const double negligible_share = 0.005;

typedef struct {
    Arena *arena;
    const FunctionReport *function;
    const LoopReport *loop;
    const Cost *cost;
    Section *section;
} Working;

__attribute__((format(printf, 2, 3))) static void say(const Working *working, const char *format, ...) {
    va_list args;
    va_start(args, format);
    VEC_PUSH(working->arena, working->section->paragraphs, arena_vprintf(working->arena, format, args));
    va_end(args);
}

static void add_sizes(const Working *working) {
    static const char *const origins[] = {
        "given on the command line", "from a comment", "from .rafter.yaml", "recorded", "from the source", "assumed"};
    working->section->lists_sizes = true;
    if (working->loop)
        return;
    VEC_EACH (size, working->function->sizes)
        say(working, "%s = %" PRId64 ", %s", size->name, size->value.value, origins[size->value.from]);
}

static void add_launch(const Working *working) {
    working->section->describes_launch = true;
    LaunchFacts facts = working->cost->gpu ? launch_facts(working->arena, working->cost->gpu) : (LaunchFacts){0};
    VEC_EACH (fact, facts)
        say(working, "%s: %s", fact->topic, fact->text);
}

static void add_operations(const Working *working) {
    Arena *arena = working->arena;
    const Cost *cost = working->cost;
    StringList counted = {0}, apart = {0}, precisions = {0};
    for (OpClass op_class = OP_ADD; op_class < OP_MOVE; op_class++) {
        StringList *list = op_class <= OP_SPECIAL ? &counted : &apart;
        if (cost->work.ops[op_class] > 0)
            VEC_PUSH(arena, *list,
                     arena_printf(arena, "%s%.0Lf %s", op_class == OP_FMA ? "2 x " : "", cost->work.ops[op_class],
                                  op_class_name(op_class)));
    }
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
        if (cost->work.by_precision[precision] > 0)
            VEC_PUSH(arena, precisions,
                     arena_printf(arena, "%s in %s", wording_percent(cost_precision_share(cost, precision)).text,
                                  precision_name(precision)));
    if (working->loop)
        say(working, "%.0Lf %s in %.0Lf run%s", working->loop->iterations, cost->gpu ? "threads" : "iterations",
            working->loop->runs, working->loop->runs == 1 ? "" : "s");
    say(working, "%.0Lf FLOPs%s%s", cost->work.flops, counted.count ? " = " : "", strings_join(arena, &counted, " + "));
    if (cost->work.int_ops > 0)
        say(working, "%.0Lf integer operations on data", cost->work.int_ops);
    if (precisions.count)
        say(working, "%s", strings_join(arena, &precisions, ", "));
    if (apart.count)
        say(working, "not FLOPs: %s", strings_join(arena, &apart, ", "));
}

static void add_array_row(Table *table, const Cost *cost, const ArrayCost *array, bool written, bool is_first) {
    bool moves = false;
    for (size_t k = 0; k < cost->traffic.levels.count; k++)
        moves |= (written ? array->levels[k].write_bytes : array->levels[k].read_bytes) > 0;
    if (!moves)
        return;
    table_cell(table, INK_PLAIN, "%s", is_first ? array->name : "");
    table_cell(table, INK_PLAIN, "%s", is_first ? quantity_bytes(array->footprint_bytes).text : "");
    table_cell(table, INK_PLAIN, "%s", written ? "written" : "read");
    for (size_t k = 0; k < cost->traffic.levels.count; k++)
        table_cell(table, INK_PLAIN, "%s",
                   quantity_bytes(round(written ? array->levels[k].write_bytes : array->levels[k].read_bytes)).text);
}

static void add_arrays(const Working *working) {
    const Cost *cost = working->cost;
    Table *table = &working->section->table;
    table_column(table, "array", ALIGN_LEFT);
    table_column(table, "footprint", ALIGN_RIGHT);
    table_column(table, NULL, ALIGN_LEFT);
    VEC_EACH (level, cost->traffic.levels)
        table_column(table, level->name, ALIGN_RIGHT);
    VEC_EACH (array, cost->traffic.arrays) {
        size_t first_cell = table->cells.count;
        for (int written = 0; written < 2; written++)
            add_array_row(table, cost, array, written, table->cells.count == first_cell);
    }
    if (table->cells.count && working->loop && working->loop->runs > 1)
        say(working, "A footprint is that of one run; the traffic is that of all %.0Lf.", working->loop->runs);
    if (cost->traffic.error > 0)
        say(working, "The model's own standard error is %s.", wording_percent(cost->traffic.error).text);
}

/* Reuse can be lost although its distance is within the capacity: to set conflicts, or to a hashed cache. */
static void add_fit(Table *table, double fill, double missed_share) {
    if (missed_share < negligible_share)
        table_cell(table, INK_GREEN, "fits, %s full", wording_percent(fmin(fill, 1)).text);
    else if (missed_share > 1 - negligible_share && fill > 1)
        table_cell(table, INK_RED, "%sx too big", quantity_plain(fill).text);
    else if (fill > 1)
        table_cell(table, INK_YELLOW, "%s lost", wording_percent(missed_share).text);
    else
        table_cell(table, INK_YELLOW, "%s lost, %s full", wording_percent(missed_share).text,
                   wording_percent(fill).text);
}

static bool is_at(const LoopReport *loop, SourceLoc loc) {
    return loop->span.start.line == loc.line && loop->span.start.column == loc.column &&
           text_equal(loop->span.start.file, loc.file);
}

/* Whether `loop`, or a loop inside it, is `wanted`. If that is NULL, whether one of them starts at `loc`. */
static bool encloses(const LoopReport *loop, const LoopReport *wanted, SourceLoc loc) {
    if (wanted ? loop == wanted : is_at(loop, loc))
        return true;
    VEC_EACH (inner, loop->loops)
        if (encloses(*inner, wanted, loc))
            return true;
    return false;
}

/* A loop's working shows the reuse of its own arrays that is carried by itself, or by a loop inside or around it. */
static bool concerns(const Working *working, const ReuseWorking *step) {
    bool touched = false;
    VEC_EACH (array, working->cost->traffic.arrays)
        touched |= text_equal(array->name, step->array);
    if (!working->loop || !touched)
        return !working->loop;
    for (const LoopReportList *level = &working->function->loops; level;) {
        const LoopReport *around = NULL;
        VEC_EACH (each, *level)
            around = encloses(*each, working->loop, NO_LOC) ? *each : around;
        if (around && is_at(around, step->loop))
            return true;
        level = around ? &around->loops : NULL;
    }
    return !step->loop.line || encloses(working->loop, NULL, step->loop);
}

static void add_reuse(const Working *working) {
    const FunctionReport *function = working->function;
    const Cost *cost = working->cost;
    Table *table = &working->section->table;
    if (!function->working.count)
        return;
    table_column(table, "array", ALIGN_LEFT);
    table_column(table, "reused", ALIGN_LEFT);
    table_column(table, "saves", ALIGN_RIGHT);
    table_column(table, "needs", ALIGN_RIGHT);
    for (size_t k = 0; k < function_cache_count(function); k++)
        table_column(table,
                     arena_printf(working->arena, "%s %s", cost->traffic.levels.items[k].name,
                                  quantity_bytes(function->working.items[0].capacity_bytes[k]).text),
                     ALIGN_LEFT);
    VEC_EACH (step, function->working) {
        if (!concerns(working, step))
            continue;
        table_cell(table, INK_PLAIN, "%s", step->array);
        table_cell(table, INK_PLAIN, "%s", wording_reuse_carrier(working->arena, step, function->loc.file));
        table_cell(table, INK_PLAIN, "%s", quantity_bytes(round(step->reused_bytes)).text);
        table_cell(table, INK_PLAIN, "%s", quantity_bytes(round(step->distance_bytes)).text);
        for (size_t k = 0; k < function_cache_count(function); k++)
            add_fit(table, reuse_fill(step, k), step->missed_share[k]);
    }
}

static void add_roof(Table *table, bool limits, const char *name, Quantity amount, Quantity rate, double seconds) {
    Ink ink = limits ? INK_BOLD : INK_PLAIN;
    table_cell(table, ink, "%s", name);
    table_cell(table, ink, "%s", amount.text);
    table_cell(table, ink, "%s", rate.text);
    table_cell(table, ink, "%s", quantity_seconds(seconds).text);
    table_cell(table, ink, "%s", limits ? "the limit" : "");
}

static void add_roofs(const Working *working) {
    const Cost *cost = working->cost;
    const char *unit = wording_work_unit(cost);
    Table *table = &working->section->table;
    table_column(table, "roof", ALIGN_LEFT);
    table_column(table, "amount", ALIGN_RIGHT);
    table_column(table, "rate", ALIGN_RIGHT);
    table_column(table, "time", ALIGN_RIGHT);
    table_column(table, NULL, ALIGN_LEFT);
    if (cost_work(cost) > 0)
        add_roof(table, cost->roof.limit.kind == LIMIT_COMPUTE, "compute", quantity_si(cost_work(cost), unit),
                 quantity_si(cost->roof.peak, arena_printf(working->arena, "%s/s", unit)), cost->roof.compute_seconds);
    VEC_EACH (level, cost->traffic.levels)
        add_roof(table, cost_is_limited_by(cost, level), level->name, quantity_bytes(round(level_bytes(level))),
                 quantity_si(level->bandwidth, "B/s"), level->seconds);
}

static void add_ceilings(const Working *working) {
    VEC_EACH (ceiling, working->cost->expected.ceilings) {
        const char *place = wording_place(working->arena, ceiling->loc, working->function->loc.file);
        say(working, "%s needs %s%s: %s%s%s", ceiling_name(ceiling->kind), quantity_seconds(ceiling->seconds).text,
            ceiling->holds ? " and holds it" : "", place, *place ? ": " : "", ceiling->reason);
    }
}

static void add_formulas(const Working *working) {
    working->section->paragraphs = wording_formulas(working->arena, working->cost);
}

static void add_energy(const Working *working) {
    const Cost *cost = working->cost;
    if (cost->energy.joules > 0)
        say(working, "%s, or %s (%s)", quantity_si(cost->energy.joules, "J").text,
            quantity_si(cost->energy.ops_per_joule, arena_printf(working->arena, "%s/J", wording_work_unit(cost))).text,
            cost->energy.basis);
}

SectionList working_sections(Arena *arena, const Terminal *terminal, const FunctionReport *function,
                             const LoopReport *loop) {
    static const struct {
        const char *title;
        void (*add)(const Working *working);
    } parts[] = {
        {"Sizes", add_sizes},
        {"Kernel", add_launch},
        {"Work", add_operations},
        {"Formulas", add_formulas},
        {"Traffic by array", add_arrays},
        {"Reuse: a line stays in a cache if the data touched before it comes back fits", add_reuse},
        {"Time that each roof needs", add_roofs},
        {"Ceilings under the roof", add_ceilings},
        {"Energy", add_energy},
    };
    SectionList sections = {0};
    for (size_t k = 0; k < COUNT_OF(parts); k++) {
        Section section = {.title = parts[k].title, .table = {.arena = arena, .terminal = terminal}};
        parts[k].add(&(Working){arena, function, loop, loop ? &loop->cost : &function->cost, &section});
        if (section.table.cells.count || section.paragraphs.count)
            VEC_PUSH(arena, sections, section);
    }
    return sections;
}
