/* A comparison for a person at a terminal. */
#include "analyzer/report/comparison.h"

#include "analyzer/report/table.h"
#include "analyzer/report/text/text.h"
#include "analyzer/report/wording.h"
#include "models/cost/energy.h"
#include "models/report/per.h"

#include <inttypes.h>
#include <string.h>

enum { WIDEST_LABEL = 44, MOST_CAVEATS = 8, MOST_NAMED = 4, MOST_LEVELS = 5 };

/* Columns that would say the same in every row are left out, and so is a sweep that the labels show. */
typedef struct {
    Text *out;
    const Comparison *comparison;
    const View *view;
    VEC(const Variant *) rows;
    StringList levels;
    bool *shows_axis;
    bool shows_work, shows_cycles, has_machines, labels_apart;
    bool has_rivals; /* some problem has more than one variant */
} ComparisonPage;

static void write_paragraph(const ComparisonPage *page, Ink ink, int indent, const char *text) {
    Arena *arena = page->out->arena;
    const char *wrapped = terminal_wrap(arena, terminal_safe(arena, text), indent, indent + (indent ? 2 : 0),
                                        page->view->terminal.columns);
    text_printf(page->out, "%*s%s\n", indent, "", terminal_paint(arena, &page->view->terminal, ink, wrapped));
}

static bool is_swept(const Comparison *comparison, Language language, const char *name) {
    VEC_EACH (axis, comparison->axes)
        if (language_same_name(language, axis->name, name))
            return true;
    return false;
}

/* Whether a record gave it, and another variant has it scaled to another value. */
static bool is_rescaled(const ComparisonPage *page, const SizeReport *size) {
    VEC_EACH (row, page->rows)
        VEC_EACH (other, (*row)->report->sizes)
            if (size->value.from == FROM_RECORD && text_equal(other->name, size->name) &&
                other->value.value != size->value.value)
                return true;
    return false;
}

/* What all variants share: the function, the target and its conditions, and the sizes that are not swept. */
static void write_heading(const ComparisonPage *page) {
    Arena *arena = page->out->arena;
    const FunctionReport *first = page->rows.items[0]->report;
    const char *name = first->name, *target = first->target->name, *conditions = wording_conditions(arena, first);
    StringList sizes = {0};
    VEC_EACH (row, page->rows) {
        FunctionReport report = *(*row)->report;
        name = text_equal(name, report.name) ? name : NULL;
        target = text_equal(target, report.target->name) ? target : NULL;
        conditions = text_equal(conditions, wording_conditions(arena, &report)) ? conditions : NULL;
        VEC_EACH (size, (*row)->report->sizes) {
            report.sizes.items = size;
            report.sizes.count = 1;
            const char *text = wording_sizes(arena, &report);
            if (*text && !is_swept(page->comparison, report.nest->language, size->name) &&
                !strings_contain(&sizes, text) && !is_rescaled(page, size))
                VEC_PUSH(arena, sizes, text);
        }
    }
    Text heading = {.arena = arena};
    text_printf(&heading, "%s%s%s", name ? name : "Variants", target ? " on " : "", target ? target : "");
    if (sizes.count)
        text_printf(&heading, ", %s", strings_join(arena, &sizes, ", "));
    if (conditions)
        text_printf(&heading, ": %s", conditions);
    if (page->view->per)
        text_printf(&heading, "; per %s", page->view->per);
    write_paragraph(page, INK_BOLD, 0, text_string(&heading));
    text_printf(page->out, "\n");
}

static void add_columns(const ComparisonPage *page, Table *table) {
    table_column(table, "#", ALIGN_RIGHT);
    for (size_t axis = 0; axis < page->comparison->axes.count; axis++)
        if (page->shows_axis[axis])
            table_column(table, terminal_safe(table->arena, page->comparison->axes.items[axis].name), ALIGN_RIGHT);
    table_column(table, "variant", ALIGN_LEFT);
    table_column(table, "work", ALIGN_RIGHT);
    VEC_EACH (level, page->levels)
        table_column(table, terminal_safe(table->arena, *level), ALIGN_RIGHT);
    static const TableColumn rest[] = {{"op/B", ALIGN_RIGHT},     {"limit", ALIGN_LEFT},   {"rate", ALIGN_RIGHT},
                                       {"expected", ALIGN_RIGHT}, {"cycles", ALIGN_RIGHT}, {"each second", ALIGN_RIGHT},
                                       {"energy", ALIGN_RIGHT},   {"cost", ALIGN_RIGHT},   {"speed-up", ALIGN_RIGHT},
                                       {"", ALIGN_LEFT}};
    for (size_t k = 0; k < COUNT_OF(rest); k++)
        table_column(table, rest[k].heading, rest[k].alignment);
}

/* What a buyer asks of several machines. */
static void add_purchase(const ComparisonPage *page, Table *table, Ink ink, const Variant *variant,
                         const PerFigures *per) {
    table_cell(table, ink, "%s", page->has_machines && page->view->per ? quantity_plain(per->rate).text : "");
    bool has_energy = page->has_machines && per->joules > 0;
    table_cell(table, ink, "%s%s",
               has_energy && energy_is_partial(variant->report->target, &variant->report->cost) ? ">" : "",
               has_energy ? quantity_si(per->joules, "J").text : "");
    table_cell(table, ink, variant->price > 0 ? "%.3g" : "", variant->price / per->count);
}

static void add_row(const ComparisonPage *page, Table *table, size_t row) {
    const Variant *variant = page->rows.items[row];
    const FunctionReport *report = variant->report;
    const Cost *cost = &report->cost;
    PerFigures per = per_figures(cost, page->view->per ? per_count(page->view->per, report, NULL) : 1);
    bool stands_out = variant->is_winner && page->has_rivals;
    Ink ink = report->legal == LEGAL_NO ? INK_FAINT : stands_out ? INK_GREEN : INK_PLAIN;
    table_cell(table, ink, "%zu", row + 1);
    for (size_t axis = 0; axis < page->comparison->axes.count; axis++)
        if (page->shows_axis[axis])
            table_cell(table, ink, variant->point[axis] < 0 ? "-" : "%" PRId64, variant->point[axis]);
    bool is_nameless = page->comparison->series.count == 1 && text_equal(variant->label, variant->series) &&
                       page->comparison->axes.count;
    table_cell(table, ink, "%s", page->labels_apart || is_nameless ? "" : variant->label);
    if (comparison_cannot_run(report)) {
        while ((table->cells.count + 1) % table->columns.count)
            table_cell(table, ink, "%s", "");
        table_cell(table, INK_RED, "cannot run");
        return;
    }
    const char *unit = wording_work_unit(cost);
    table_cell(table, ink, "%s", page->shows_work ? quantity_si(per.work, unit).text : "");
    for (size_t k = 0; k < page->levels.count; k++) {
        const LevelCost *level = comparison_level(variant, &page->levels, k);
        table_cell(table, ink, "%s", level ? quantity_bytes(per_bytes(&per, level_bytes(level))).text : "-");
    }
    table_cell(table, ink, "%s", cost_work(cost) > 0 ? wording_intensity(cost, cost->traffic.intensity).text : "");
    const char *limit = cost->gpu ? cost_held_by_name(cost) : cost_limit_name(cost); /* kernels seldom reach a roof */
    table_cell(table, ink, "%s", limit ? limit : "?");
    table_cell(table, ink, "%s",
               page->shows_work ? quantity_si(cost_expected_rate(cost), arena_printf(table->arena, "%s/s", unit)).text
                                : "");
    table_cell(table, ink, "%s", quantity_seconds(per.expected_seconds).text);
    table_cell(table, ink, "%s", page->shows_cycles ? quantity_plain(per.cycles).text : "");
    add_purchase(page, table, ink, variant, &per);
    if (page->has_rivals && !isnan(variant->speedup))
        table_cell(table, ink, "%sx", quantity_plain(variant->speedup).text);
    else
        table_cell(table, ink, "%s", "");
    const char *flag = report->legal == LEGAL_NO ? "illegal" : report->legal == LEGAL_UNPROVED ? "not proved" : "";
    table_cell(table, report->legal == LEGAL_NO ? INK_RED : INK_YELLOW, "%s",
               *flag                                     ? flag
               : cost->traffic.fit == FIT_NO             ? "does not fit"
               : cost->certainty == CERTAINTY_INCOMPLETE ? "incomplete"
                                                         : "");
}

static void write_table(const ComparisonPage *page) {
    Arena *arena = page->out->arena;
    Table table = {.arena = arena, .terminal = &page->view->terminal, .indent = 2};
    add_columns(page, &table);
    for (size_t row = 0; row < page->rows.count; row++) {
        if (row && page->has_rivals && page->rows.items[row]->problem != page->rows.items[row - 1]->problem)
            table_line(&table, "\n");
        add_row(page, &table, row);
    }
    table_write(page->out, &table);
    text_printf(page->out, "\n");
    for (size_t row = 0; row < page->rows.count && page->labels_apart; row++) {
        const Variant *variant = page->rows.items[row];
        bool is_steps = text_equal(variant->label, variant->report->with);
        text_printf(page->out, "  %*zu  %s%s%s\n", page->rows.count > 99 ? 3 : 1 + (page->rows.count > 9), row + 1,
                    is_steps ? "--with '" : "", terminal_safe(arena, variant->label), is_steps ? "'" : "");
    }
    if (page->labels_apart)
        text_printf(page->out, "\n");
}

/* Something to say about some of the rows. */
typedef struct {
    const char *text;
    VEC(size_t) rows;
} Caveat;
typedef VEC(Caveat) CaveatList;

static void add_caveat(Arena *arena, CaveatList *caveats, size_t row, const char *text) {
    size_t at = 0;
    while (at < caveats->count && !text_equal(caveats->items[at].text, text))
        at++;
    if (at == caveats->count)
        VEC_PUSH(arena, *caveats, (Caveat){.text = text});
    if (!caveats->items[at].rows.count || VEC_LAST(caveats->items[at].rows) != row)
        VEC_PUSH(arena, caveats->items[at].rows, row);
}

/* A note at the function's own line needs no place. */
static const char *placed(Arena *arena, const FunctionReport *report, Note note) {
    if (!note.loc.line || note.loc.line == report->loc.line)
        note.loc = NO_LOC;
    return wording_note(arena, &note, report->loc.file);
}

/* Obstacles come first, since they decide what may be used at all. */
static CaveatList gather_caveats(const ComparisonPage *page) {
    Arena *arena = page->out->arena;
    CaveatList caveats = {0};
    for (size_t row = 0; row < page->rows.count; row++) {
        const FunctionReport *report = page->rows.items[row]->report;
        if (report->legal != LEGAL_YES)
            add_caveat(arena, &caveats, row, placed(arena, report, report->obstacle));
        VEC_EACH (note, report->cost.notes)
            if (note->code == NOTE_LAUNCH_FAILS)
                add_caveat(arena, &caveats, row, placed(arena, report, *note));
    }
    for (size_t row = 0; row < page->rows.count; row++) {
        const FunctionReport *report = page->rows.items[row]->report;
        if (comparison_cannot_run(report))
            continue;
        VEC_EACH (note, report->cost.notes)
            add_caveat(arena, &caveats, row, placed(arena, report, *note));
        VEC_EACH (note, report->with_notes)
            add_caveat(arena, &caveats, row, note->message);
        if (wording_target_caveat(report->target))
            add_caveat(arena, &caveats, row, wording_target_caveat(report->target));
    }
    return caveats;
}

static void write_caveats(const ComparisonPage *page) {
    CaveatList caveats = gather_caveats(page);
    size_t shown = page->view->explain || caveats.count <= MOST_CAVEATS ? caveats.count : MOST_CAVEATS;
    if (shown)
        text_printf(page->out, "\n");
    for (size_t at = 0; at < shown; at++) {
        const Caveat *caveat = &caveats.items[at];
        Text line = {.arena = page->out->arena};
        for (size_t k = 0; k < caveat->rows.count && k < MOST_NAMED && caveat->rows.count < page->rows.count; k++)
            text_printf(&line, "%s%zu", k ? ", " : "#", caveat->rows.items[k] + 1);
        if (line.length && caveat->rows.count > MOST_NAMED)
            text_printf(&line, " and %zu more", caveat->rows.count - MOST_NAMED);
        text_printf(&line, "%s%s", line.length ? ": " : "", caveat->text);
        write_paragraph(page, INK_FAINT, 2, text_string(&line));
    }
    if (shown < caveats.count)
        text_printf(page->out, "  and %zu more notes, which --explain shows\n", caveats.count - shown);
}

static ComparisonPage lay_out(Text *out, const Comparison *comparison, const View *view) {
    Arena *arena = out->arena;
    ComparisonPage page = {out, comparison, view, .levels = comparison_levels(arena, comparison)};
    page.has_rivals = comparison->variants.count > comparison->problem_count;
    page.shows_axis = ARENA_ARRAY(arena, bool, comparison->axes.count);
    for (size_t problem = 0; problem < comparison->problem_count; problem++)
        VEC_EACH (variant, comparison->variants)
            if (variant->problem == problem)
                VEC_PUSH(arena, page.rows, variant);
    for (size_t row = 0; row < page.rows.count; row++) {
        const Variant *variant = page.rows.items[row], *before = page.rows.items[row ? row - 1 : 0];
        double work = cost_work(&variant->report->cost), work_before = cost_work(&before->report->cost);
        page.shows_work |= !comparison_cannot_run(variant->report) && variant->problem == before->problem &&
                           fabs(work - work_before) > 0.02 * work;
        page.shows_cycles |= view->per && variant->report->target->kind == DEVICE_MICROCONTROLLER;
        page.has_machines |= !text_equal(variant->report->target->name, before->report->target->name);
        page.labels_apart |= comparison->searched || strlen(variant->label) > WIDEST_LABEL;
        for (size_t axis = 0; axis < comparison->axes.count; axis++)
            page.shows_axis[axis] |= comparison->axes.items[axis].is_size ||
                                     (variant->point[axis] >= 0 && text_equal(variant->label, variant->series));
    }
    page.labels_apart &= page.rows.count > 1;
    if (page.levels.count > MOST_LEVELS) { /* of machines so unlike, only main memory compares */
        page.levels = (StringList){&VEC_LAST(page.levels), 1, 1};
        page.shows_cycles = false;
    }
    return page;
}

void comparison_write_text(Text *out, const Comparison *comparison, const View *view) {
    ComparisonPage page = lay_out(out, comparison, view);
    if (!page.rows.count)
        return;
    write_heading(&page);
    write_table(&page);
    VEC_EACH (conclusion, comparison->conclusions)
        write_paragraph(&page, INK_PLAIN, 0, *conclusion);
    const char *unlike = comparison_unlike_conditions(out->arena, comparison);
    if (unlike)
        write_paragraph(&page, INK_PLAIN, 0, unlike);
    write_caveats(&page);
    const Variant *winner = comparison_winner(comparison);
    if (view->explain && winner) {
        text_printf(out, "\n");
        text_write_function(out, winner->report, view);
    }
}
