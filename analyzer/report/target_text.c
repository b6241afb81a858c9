#include "analyzer/report/target_report.h"

#include "analyzer/report/table.h"
#include "hwdb/export.h"
#include "models/base/quantity.h"

#include <string.h>

enum { SHOWN_DIGITS = 4 };

/* A table, and the marks that its cells have used. */
typedef struct {
    Text *out;
    const Terminal *terminal;
    Table table;
    bool marked[BASIS_COUNT];
} DataSheet;

static const char *const marks[BASIS_COUNT] = {[BASIS_UNVERIFIED] = "?", [BASIS_ESTIMATED] = "~"};

static const char *marked(DataSheet *sheet, Figure figure, const char *text) {
    if (!figure_known(figure))
        return "";
    sheet->marked[figure.basis] = true;
    return arena_printf(sheet->out->arena, "%s%s", marks[figure.basis] ? marks[figure.basis] : "", text);
}

static const char *spelled(DataSheet *sheet, Figure figure, Dimension dimension) {
    return marked(sheet, figure,
                  figure_known(figure) ? export_value(sheet->out->arena, figure.value, dimension, SHOWN_DIGITS) : "");
}

static void cell(DataSheet *sheet, const char *text) { table_cell(&sheet->table, INK_PLAIN, "%s", text); }

static void rate_cell(DataSheet *sheet, Figure figure, const char *unit) {
    cell(sheet, marked(sheet, figure, quantity_si(figure.value, unit).text));
}

static void rate_cells(DataSheet *sheet, const Rate *rate, const char *unit) {
    rate_cell(sheet, rate->nominal, unit);
    rate_cell(sheet, rate->measured, unit);
    rate_cell(sheet, rate->one_core, unit);
}

static const char *rate_unit(Precision precision) { return precision_is_integer(precision) ? "op/s" : "FLOP/s"; }

/* A heading that starts with `>` is of a column of numbers. */
static void start_table(DataSheet *sheet, int indent, const char *const *headings, size_t count) {
    sheet->table = (Table){.arena = sheet->out->arena, .terminal = sheet->terminal, .indent = indent};
    for (size_t k = 0; k < count; k++) {
        bool right = headings[k][0] == '>';
        table_column(&sheet->table, headings[k] + right, right ? ALIGN_RIGHT : ALIGN_LEFT);
    }
}

static void write_heading(DataSheet *sheet, const char *heading) {
    text_printf(sheet->out, "\n%s\n", terminal_paint(sheet->out->arena, sheet->terminal, INK_BOLD, heading));
}

static void write_paragraph(DataSheet *sheet, const char *text) {
    Arena *arena = sheet->out->arena;
    text_printf(sheet->out, "  %s\n", terminal_wrap(arena, terminal_safe(arena, text), 2, 4, sheet->terminal->columns));
}

static void write_legend(DataSheet *sheet) {
    if (sheet->marked[BASIS_UNVERIFIED] || sheet->marked[BASIS_ESTIMATED])
        text_printf(sheet->out, "\n");
    if (sheet->marked[BASIS_UNVERIFIED])
        text_printf(sheet->out, "? not verified against a source\n");
    if (sheet->marked[BASIS_ESTIMATED])
        text_printf(sheet->out, "~ estimated: `rafter targets probe` measures this machine\n");
}

void target_list_text(Text *out, const Terminal *terminal, const TargetListing *targets, bool nominal) {
    static const char *const headings[] = {"target", ">cores", ">fp64", ">fp32", ">memory", "description"};
    DataSheet sheet = {.out = out, .terminal = terminal};
    start_table(&sheet, 0, headings, COUNT_OF(headings));
    VEC_EACH (listed, *targets) {
        const Target *target = listed->target;
        table_cell(&sheet.table, INK_CYAN, "%s", listed->name);
        cell(&sheet, spelled(&sheet, target->cores, DIMENSION_NUMBER));
        rate_cell(&sheet, target_best_peak(target, PRECISION_FP64, nominal), "FLOP/s");
        rate_cell(&sheet, target_best_peak(target, PRECISION_FP32, nominal), "FLOP/s");
        rate_cell(&sheet, rate_roof(&target_main_memory(target)->bandwidth, nominal), "B/s");
        cell(&sheet, target->description ? target->description : target->file ? target->file : "");
    }
    table_write(out, &sheet.table);
    write_legend(&sheet);
}

static void write_summary(DataSheet *sheet, const Target *target) {
    Arena *arena = sheet->out->arena;
    const struct {
        Figure figure;
        Dimension dimension;
        const char *noun;
    } facts[] = {
        {target->cores, DIMENSION_NUMBER, target->cores.value == 1 ? " core" : " cores"},
        {target->clock_hz, DIMENSION_FREQUENCY, ""},
        {target->core.simd_bits, DIMENSION_BITS, " SIMD"},
        {target->numa_domains.value > 1 ? target->numa_domains : UNKNOWN_FIGURE, DIMENSION_NUMBER, " NUMA domains"},
        {target->watts, DIMENSION_WATTS, ""},
        {target->launch_seconds, DIMENSION_SECONDS, " to launch"},
    };
    text_printf(sheet->out, "%s%s%s\n  %s",
                terminal_paint(arena, sheet->terminal, INK_BOLD, terminal_safe(arena, target->name)),
                target->description ? ": " : "", terminal_safe(arena, target->description ? target->description : ""),
                device_kind_name(target->kind));
    for (size_t k = 0; k < COUNT_OF(facts); k++)
        if (figure_known(facts[k].figure))
            text_printf(sheet->out, ", %s%s", spelled(sheet, facts[k].figure, facts[k].dimension), facts[k].noun);
    text_printf(sheet->out, "\n");
    if (target->file)
        text_printf(sheet->out, "  from %s\n", terminal_safe(arena, target->file));
}

static const char *ridge_text(Arena *arena, double ridge) {
    return isnan(ridge) ? "" : arena_strdup(arena, quantity_plain(ridge).text);
}

static void write_peaks(DataSheet *sheet, const Target *target, bool nominal) {
    static const char *const headings[] = {"precision", "unit",   ">nominal",      ">measured",
                                           ">one core", ">ridge", ">nominal ridge"};
    Arena *arena = sheet->out->arena;
    bool ridges_differ = false;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
            ridges_differ |=
                fabs(target_ridge(target, unit, precision, nominal) - target_ridge(target, unit, precision, true)) > 0;
    write_heading(sheet, "Peaks");
    start_table(sheet, 2, headings, COUNT_OF(headings));
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
        for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
            const Rate *peak = &target->arithmetic[unit][precision].peak;
            if (!figure_known(rate_roof(peak, nominal)))
                continue;
            cell(sheet, precision_name(precision));
            cell(sheet, target->emulated[precision] ? "software" : unit_name(unit));
            rate_cells(sheet, peak, rate_unit(precision));
            cell(sheet, ridge_text(arena, target_ridge(target, unit, precision, nominal)));
            cell(sheet, ridges_differ ? ridge_text(arena, target_ridge(target, unit, precision, true)) : "");
        }
    table_write(sheet->out, &sheet->table);
    write_paragraph(sheet,
                    arena_printf(arena, "A loop with fewer operations per byte of %s than the ridge is bound by it.",
                                 target_main_memory(target)->name));
}

static const char *level_traits(DataSheet *sheet, const Level *level) {
    Arena *arena = sheet->out->arena;
    const struct {
        bool holds;
        const char *words;
    } traits[] = {
        {level->kind == LEVEL_SCRATCHPAD, "scratchpad"},
        {figure_known(level->scratchpad_bytes),
         arena_printf(arena, "%s as scratchpad", spelled(sheet, level->scratchpad_bytes, DIMENSION_BYTES))},
        {level->victim, "victim"},
        {level->hashed, "hashed"},
        {level->write_through, "write-through"},
        {level->no_write_allocate, "no write-allocate"},
    };
    StringList words = {0};
    for (size_t k = 0; k < COUNT_OF(traits); k++)
        if (traits[k].holds)
            VEC_PUSH(arena, words, traits[k].words);
    return strings_join(arena, &words, ", ");
}

static void write_memory(DataSheet *sheet, const Target *target) {
    static const char *const headings[] = {"level",    ">size",     ">shared by", ">line",    ">sector", ">ways",
                                           ">nominal", ">measured", ">one core",  ">latency", ""};
    write_heading(sheet, "Memory");
    start_table(sheet, 2, headings, COUNT_OF(headings));
    VEC_EACH (level, target->levels) {
        cell(sheet, level->name);
        cell(sheet, spelled(sheet, level->bytes, DIMENSION_BYTES));
        cell(sheet, target->cores.value > 1 ? spelled(sheet, level->shared_by, DIMENSION_NUMBER) : "");
        cell(sheet, spelled(sheet, level->line_bytes, DIMENSION_BYTES));
        cell(sheet, spelled(sheet, level->sector_bytes, DIMENSION_BYTES));
        cell(sheet, spelled(sheet, level->ways, DIMENSION_NUMBER));
        rate_cells(sheet, &level->bandwidth, "B/s");
        rate_cell(sheet, level->latency_seconds, "s");
        cell(sheet, level_traits(sheet, level));
    }
    table_write(sheet->out, &sheet->table);
}

static void write_regions(DataSheet *sheet, const Target *target) {
    static const char *const headings[] = {"region", ">size", ">nominal", ">measured", ">one core", "", ""};
    write_heading(sheet, "Regions");
    start_table(sheet, 2, headings, COUNT_OF(headings));
    VEC_EACH (region, target->regions) {
        cell(sheet, region->name);
        cell(sheet, spelled(sheet, region->bytes, DIMENSION_BYTES));
        rate_cells(sheet, &region->bandwidth, "B/s");
        cell(sheet, region->read_only ? "read-only" : "");
        cell(sheet, region->uncached ? "uncached" : "");
    }
    table_write(sheet->out, &sheet->table);
}

/* For each source, the keys under `core` that take a default from it. */
static void write_defaults(DataSheet *sheet, const Target *target) {
    Arena *arena = sheet->out->arena;
    FigureList figures = export_figures_and_defaults(arena, target);
    StringList sources = {0};
    VEC_EACH (first, figures) {
        if (!first->is_default || strings_contain(&sources, first->figure.source))
            continue;
        if (!sources.count)
            write_heading(sheet, "Defaults for the core");
        VEC_PUSH(arena, sources, first->figure.source);
        StringList keys = {0};
        VEC_EACH (named, figures) {
            if (!named->is_default || !text_equal(named->figure.source, first->figure.source))
                continue;
            const char *path = strchr(named->path, '.') + 1;
            const char *start = text_starts_with(named->path, "core.") ? path : named->path;
            const char *key = arena_strndup(arena, start, (size_t)(path - start) + strcspn(path, "."));
            strings_add_once(arena, &keys, key);
        }
        write_paragraph(sheet, arena_printf(arena, "%s: %s", marked(sheet, first->figure, first->figure.source),
                                            strings_join(arena, &keys, ", ")));
    }
}

static void write_figures(DataSheet *sheet, const Target *target) {
    static const char *const headings[] = {"figure", ">value", "basis", "source", ""};
    Arena *arena = sheet->out->arena;
    write_heading(sheet, "Figures");
    start_table(sheet, 2, headings, COUNT_OF(headings));
    FigureList figures = export_figures_and_defaults(arena, target);
    VEC_EACH (named, figures) {
        cell(sheet, named->path);
        cell(sheet, export_value(arena, named->figure.value, named->dimension, SHOWN_DIGITS));
        cell(sheet, basis_name(named->figure.basis));
        cell(sheet, named->figure.source ? named->figure.source : "");
        cell(sheet, named->is_default ? "default" : "");
    }
    table_write(sheet->out, &sheet->table);
    if (target->sources.count)
        write_heading(sheet, "Sources");
    VEC_EACH (source, target->sources)
        write_paragraph(sheet, arena_printf(arena, "%s: %s", source->key, source->reference));
}

void target_show_text(Text *out, const Terminal *terminal, const Target *target, bool nominal, bool explain) {
    DataSheet sheet = {.out = out, .terminal = terminal};
    write_summary(&sheet, target);
    write_peaks(&sheet, target, nominal);
    write_memory(&sheet, target);
    if (target->regions.count)
        write_regions(&sheet, target);
    write_defaults(&sheet, target);
    if (target->notes.count)
        write_heading(&sheet, "Notes");
    VEC_EACH (note, target->notes)
        write_paragraph(&sheet, *note);
    write_legend(&sheet);
    if (explain)
        write_figures(&sheet, target);
    else
        text_printf(out, "--explain lists every figure with its basis and source.\n");
}
