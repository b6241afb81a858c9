#include "analyzer/report/csv.h"

#include "analyzer/report/wording.h"

#include <inttypes.h>

typedef struct {
    CsvSheet csv;
    const View *view;
    const Target *target;
    StringList level_names;
} LoopSheet;

static void write_identity(LoopSheet *sheet, const FunctionReport *function, const LoopReport *loop, int depth) {
    SourceLoc loc = loop ? loop->span.start : function->loc;
    csv_text_column(&sheet->csv, "function", function->name);
    csv_text_column(&sheet->csv, "file", loc.file);
    csv_number_column(&sheet->csv, "line", loc.line);
    csv_number_column(&sheet->csv, "column", loc.column ? loc.column : NAN);
    csv_number_column(&sheet->csv, "depth", depth);
    csv_text_column(&sheet->csv, "variable", loop ? wording_loop(loop) : NULL);
    csv_number_column(&sheet->csv, "iterations", loop ? loop->iterations : NAN);
}

void csv_level_columns(CsvSheet *sheet, const char *name, const LevelCost *level, const PerFigures *per) {
    for (int written = 0; written < 2; written++) {
        double bytes = !level ? NAN : round(written ? level->write_bytes : level->read_bytes);
        const char *heading = sheet->headings ? arena_printf(sheet->row.out->arena, "%s_%s_bytes%s", name,
                                                             written ? "write" : "read", per ? "_per" : "")
                                              : NULL;
        csv_number_column(sheet, heading, per ? per_bytes(per, bytes) : bytes);
    }
}

static void write_traffic(LoopSheet *sheet, const Cost *cost, const PerFigures *per) {
    VEC_EACH (name, sheet->level_names)
        csv_level_columns(&sheet->csv, *name, cost_level(cost, *name), per);
}

static void write_cost(LoopSheet *sheet, const Cost *cost) {
    csv_number_column(&sheet->csv, "flops", cost->work.flops);
    for (OpClass op_class = OP_ADD; op_class <= OP_SPECIAL; op_class++)
        csv_number_column(&sheet->csv, op_class_name(op_class), cost->work.ops[op_class]);
    csv_number_column(&sheet->csv, "int_ops", cost->work.int_ops);
    csv_number_column(&sheet->csv, "footprint_bytes", round(cost->traffic.footprint_bytes));
    write_traffic(sheet, cost, NULL);
    csv_number_column(&sheet->csv, "traffic_error", cost->traffic.error);
    csv_text_column(&sheet->csv, "main_array", cost->traffic.arrays.count ? cost->traffic.arrays.items[0].name : NULL);
    csv_number_column(&sheet->csv, "intensity", cost->traffic.intensity);
    csv_number_column(&sheet->csv, "intensity_low", cost->traffic.intensity_range[0]);
    csv_number_column(&sheet->csv, "intensity_high", cost->traffic.intensity_range[1]);
    csv_number_column(&sheet->csv, "best_intensity", cost->traffic.best_intensity);
    csv_text_column(&sheet->csv, "precision", cost->roof.has_arithmetic ? precision_name(cost->roof.precision) : NULL);
    csv_text_column(&sheet->csv, "unit", cost_unit_name(cost));
    csv_number_column(&sheet->csv, "ridge", cost->roof.ridge);
    csv_text_column(&sheet->csv, "bound", bound_name(cost->roof.bound));
    csv_text_column(&sheet->csv, "limit", cost_limit_name(cost));
    csv_number_column(&sheet->csv, "attainable_flops", cost->roof.attainable_flops);
    csv_number_column(&sheet->csv, "seconds", cost->roof.seconds);
    csv_number_column(&sheet->csv, "expected_seconds", cost->expected.seconds);
    csv_text_column(&sheet->csv, "held_by", cost_held_by_name(cost));
    csv_number_column(&sheet->csv, "threads", cost->roof.threads);
    csv_number_column(&sheet->csv, "cycles", cost->expected.cycles);
    csv_number_column(&sheet->csv, "joules", cost->energy.joules);
    csv_text_column(&sheet->csv, "certainty", certainty_name(cost->certainty));
}

static void write_conditions(LoopSheet *sheet, const FunctionReport *function) {
    Arena *arena = sheet->csv.row.out->arena;
    StringList sizes = {0};
    VEC_EACH (size, function->sizes)
        VEC_PUSH(arena, sizes, arena_printf(arena, "%s=%" PRId64, size->name, size->value.value));
    csv_text_column(&sheet->csv, "sizes", strings_join(arena, &sizes, " "));
    csv_text_column(&sheet->csv, "target", sheet->target->name);
    csv_text_column(&sheet->csv, "schedule", schedule_name(function->schedule));
    csv_text_column(&sheet->csv, "roofs", roofs_name(function->nominal_roofs));
    csv_text_column(&sheet->csv, "with", function->with);
    csv_text_column(&sheet->csv, "legal", legality_name(function->legal));
}

static void write_rows(LoopSheet *sheet, const FunctionReport *function, const LoopReport *loop, int depth) {
    const Cost *cost = loop ? &loop->cost : &function->cost;
    write_identity(sheet, function, loop, depth);
    write_cost(sheet, cost);
    write_conditions(sheet, function);
    if (sheet->view->per) {
        PerFigures figures = per_figures(cost, per_count(sheet->view->per, function, loop));
        csv_number_column(&sheet->csv, "per_count", figures.count);
        csv_number_column(&sheet->csv, "flops_per", figures.flops);
        csv_number_column(&sheet->csv, "int_ops_per", figures.int_ops);
        write_traffic(sheet, cost, &figures);
        csv_number_column(&sheet->csv, "seconds_per", figures.seconds);
        csv_number_column(&sheet->csv, "expected_seconds_per", figures.expected_seconds);
        csv_number_column(&sheet->csv, "cycles_per", figures.cycles);
        csv_number_column(&sheet->csv, "joules_per", figures.joules);
    }
    csv_text_column(&sheet->csv, "built_with", function->build ? function->build->text : NULL);
    csv_end(&sheet->csv.row);
    const LoopReportList *inner = loop ? &loop->loops : &function->loops;
    VEC_EACH (each, *inner)
        write_rows(sheet, function, *each, depth + 1);
}

void csv_write_report(Text *out, const Report *report, const View *view) {
    LoopSheet sheet = {.csv = {.row = {.out = out}, .headings = true}, .view = view, .target = report->target};
    sheet.level_names = functions_level_names(out->arena, (const FunctionReport *const *)report->functions.items,
                                              report->functions.count);
    write_rows(&sheet, &(FunctionReport){0}, NULL, 0);
    sheet.csv.headings = false;
    VEC_EACH (function, report->functions)
        write_rows(&sheet, *function, NULL, 0);
}
