#include "analyzer/report/verification.h"

#include "analyzer/report/json.h"
#include "analyzer/report/table.h"
#include "analyzer/report/wording.h"

#include <inttypes.h>
#include <math.h>

enum { INDENT = 2 };

static const char *loop_name(const Node *loop) {
    return loop->loop.variable ? loop->loop.variable : loop->loop.label ? loop->loop.label : "loop";
}

static void add_pair(Table *table, const char *predicted, const char *counted, Agreement agreement) {
    static const char *const signs[] = {[AGREEMENT_YES] = "", [AGREEMENT_NO] = "!", [AGREEMENT_UNKNOWN] = "?"};
    static const Ink inks[] = {[AGREEMENT_YES] = INK_PLAIN, [AGREEMENT_NO] = INK_RED, [AGREEMENT_UNKNOWN] = INK_YELLOW};
    table_cell(table, INK_PLAIN, "%s", predicted);
    table_cell(table, inks[agreement], "%s%s", signs[agreement], counted);
}

static const char *counted_integers(Arena *arena, const VerifiedRow *row) {
    return row->most_int_ops > row->counted_int_ops
               ? arena_printf(arena, "%.0Lf to %.0Lf", row->counted_int_ops, row->most_int_ops)
               : arena_printf(arena, "%.0Lf", row->counted_int_ops);
}

static void write_rows(Text *out, const Verification *v, const View *view) {
    Arena *arena = out->arena;
    Table table = {.arena = arena, .terminal = &view->terminal, .indent = INDENT};
    table_column(&table, "line", ALIGN_RIGHT);
    table_column(&table, "loop", ALIGN_LEFT);
    table_column(&table, "FLOPs", ALIGN_RIGHT);
    table_column(&table, "counted", ALIGN_RIGHT);
    const VerifiedRow *whole = &v->rows.items[0];
    bool has_integers = whole->predicted_int_ops > 0 || whole->counted_int_ops > 0;
    if (has_integers) {
        table_column(&table, "int ops", ALIGN_RIGHT);
        table_column(&table, "counted", ALIGN_RIGHT);
    }
    VEC_EACH (level, v->levels) {
        table_column(&table, *level, ALIGN_RIGHT);
        table_column(&table, "simulated", ALIGN_RIGHT);
    }
    VEC_EACH (row, v->rows) {
        SourceLoc loc = row->loop ? row->loop->loc : v->nest->loc;
        bool is_elsewhere = loc.file && !text_equal(loc.file, v->nest->loc.file);
        table_cell(&table, INK_FAINT, "%s%s%d", is_elsewhere ? path_name(loc.file) : "", is_elsewhere ? ":" : "",
                   loc.line);
        table_cell(&table, INK_PLAIN, "%*s%s", row->depth, "", row->loop ? loop_name(row->loop) : "all");
        add_pair(&table, arena_printf(arena, "%.0Lf", row->predicted_flops),
                 arena_printf(arena, "%.0Lf", row->counted_flops), row->flops_agree);
        if (has_integers)
            add_pair(&table, arena_printf(arena, "%.0Lf", row->predicted_int_ops), counted_integers(arena, row),
                     row->int_ops_agree);
        for (size_t k = 0; k < v->levels.count; k++)
            add_pair(&table, quantity_bytes(row->predicted[k].read_bytes + row->predicted[k].write_bytes).text,
                     quantity_bytes(row->counted[k].read_bytes + row->counted[k].write_bytes).text,
                     row->traffic_agrees[k]);
    }
    table_write(out, &table);
}

static void write_measurements(Text *out, const Verification *v, const View *view) {
    if (!v->measurements.count)
        return;
    text_printf(out, "\n  Measured on %s; each comment goes above its line:\n",
                v->from_main ? "your program's data" : "generated data, which may not be like yours");
    Table table = {.arena = out->arena, .terminal = &view->terminal, .indent = 2 * INDENT};
    for (int column = 0; column < 3; column++)
        table_column(&table, NULL, ALIGN_LEFT);
    VEC_EACH (m, v->measurements) {
        table_cell(&table, INK_PLAIN, "%s", wording_place(out->arena, m->loc, v->nest->loc.file));
        table_cell(&table, INK_BOLD, "%s", m->comment);
        if (isnan(m->expected))
            table_cell(&table, INK_FAINT, "it was assumed to run to its end");
        else
            table_cell(&table, m->disagrees ? INK_RED : INK_FAINT, "%s%g was %s", m->disagrees ? "!" : "", m->expected,
                       m->was_given ? "given" : "assumed");
    }
    table_write(out, &table);
}

static void write_timing(Text *out, const Verification *v) {
    if (isnan(v->measured_seconds))
        return;
    text_printf(out, "\n  Built with -O3 -march=native, it takes %s on one core",
                quantity_seconds(v->measured_seconds).text);
    if (v->measured_rate > 0)
        text_printf(out, ": %s, under a roof of %s", quantity_si(v->measured_rate, "op/s").text,
                    quantity_si(v->attainable_rate, "op/s").text);
    text_printf(out, ".\n");
    if (!isnan(v->headroom))
        text_printf(out, "  The roofline allows %s (%s-bound) and expects %s: the headroom is %sx.\n",
                    quantity_seconds(v->least_seconds).text, v->limit, quantity_seconds(v->expected_seconds).text,
                    quantity_plain(v->headroom).text);
}

static void write_safely(Text *out, const View *view, int indent, Ink ink, const char *line) {
    Table table = {.arena = out->arena, .terminal = &view->terminal, .indent = indent};
    table_column(&table, NULL, ALIGN_LEFT);
    table_cell(&table, ink, "%s", line);
    table_write(out, &table);
}

static void write_one(Text *out, const Verification *v, const View *view) {
    static const struct {
        Ink ink;
        const char *text;
    } verdicts[] = {
        [AGREEMENT_YES] = {INK_GREEN, "Confirmed: the run agrees with the prediction."},
        [AGREEMENT_NO] = {INK_RED, "Mismatch: the figures marked ! differ from the prediction."},
        [AGREEMENT_UNKNOWN] = {INK_YELLOW,
                               "Not confirmed: the figures marked ? differ, but the two cannot be compared in full."},
    };
    Arena *arena = out->arena;
    StringList sizes = {0};
    VEC_EACH (size, v->sizes)
        VEC_PUSH(arena, sizes, arena_printf(arena, "%s=%" PRId64, size->name, size->value.value));
    write_safely(out, view, 0, INK_BOLD,
                 arena_printf(arena, "%s  %s%s%s", v->nest->name, wording_place(arena, v->nest->loc, NULL),
                              sizes.count ? "  " : "", strings_join(arena, &sizes, ", ")));
    write_safely(out, view, INDENT, INK_FAINT,
                 arena_printf(arena, "run %s, through the caches of %s",
                              v->from_main ? "from `main`" : "on generated arguments", v->target->name));
    text_printf(out, "\n");
    write_rows(out, v, view);
    write_measurements(out, v, view);
    write_timing(out, v);
    text_printf(out, "\n");
    write_safely(out, view, INDENT, verdicts[v->agreement].ink, verdicts[v->agreement].text);
    VEC_EACH (caveat, v->caveats)
        write_safely(out, view, INDENT, INK_PLAIN, arena_printf(arena, "note: %s", *caveat));
}

void verification_write_text(Text *out, const VerificationList *list, const View *view) {
    for (size_t k = 0; k < list->count; k++) {
        text_printf(out, "%s", k ? "\n" : "");
        write_one(out, list->items[k], view);
    }
}

static void put_agreement(json_t *object, const char *key, Agreement agreement) {
    json_put(object, key, agreement == AGREEMENT_UNKNOWN ? json_null() : json_boolean(agreement == AGREEMENT_YES));
}

static void put_figures(json_t *object, const Verification *v, Count flops, Count int_ops, const Traffic *traffic) {
    json_put_number(object, "flops", flops);
    json_put_number(object, "int_ops", int_ops);
    json_t *levels = json_add_array(object, "levels");
    for (size_t k = 0; k < v->levels.count; k++)
        json_append_level(levels, v->levels.items[k], round(traffic[k].read_bytes), round(traffic[k].write_bytes));
}

/* Writes row `index` and those inside it, and returns the index of the next. */
static size_t put_row(json_t *object, const Verification *v, size_t index) {
    const VerifiedRow *row = &v->rows.items[index++];
    put_figures(json_add_object(object, "predicted"), v, row->predicted_flops, row->predicted_int_ops, row->predicted);
    json_t *counted = json_add_object(object, "counted");
    put_figures(counted, v, row->counted_flops, row->counted_int_ops, row->counted);
    json_put_number(counted, "most_int_ops", row->most_int_ops);
    json_t *agrees = json_add_object(object, "agrees"), *loops = json_add_array(object, "loops");
    put_agreement(agrees, "flops", row->flops_agree);
    put_agreement(agrees, "int_ops", row->int_ops_agree);
    for (size_t k = 0; k < v->levels.count; k++)
        put_agreement(agrees, v->levels.items[k], row->traffic_agrees[k]);
    while (index < v->rows.count && v->rows.items[index].depth > row->depth) {
        json_t *loop = json_append_object(loops);
        json_put_place(loop, v->rows.items[index].loop->loc);
        json_put_text(loop, "variable", v->rows.items[index].loop->loop.variable);
        index = put_row(loop, v, index);
    }
    return index;
}

static void put_verification(json_t *object, const Verification *v) {
    json_put_text(object, "name", v->nest->name);
    json_put_place(object, v->nest->loc);
    json_put_text(object, "inputs", v->from_main ? "main" : "generated");
    json_t *sizes = json_add_object(object, "sizes");
    VEC_EACH (size, v->sizes)
        json_put_number(json_add_object(sizes, size->name), "value", size->value.value);
    put_agreement(object, "confirmed", v->agreement);
    put_row(object, v, 0);
    json_t *measurements = json_add_array(object, "measurements");
    VEC_EACH (m, v->measurements) {
        json_t *item = json_append_object(measurements);
        json_put_place(item, m->loc);
        json_put_number(item, m->kind == SETTING_TRIPS ? "trips" : "taken", m->measured);
        json_put_number(item, m->was_given ? "given" : "assumed", m->expected);
        json_put_text(item, "comment", m->comment);
    }
    json_put_texts(object, "notes", &v->caveats);
    json_put_number(object, "measured_seconds", v->measured_seconds);
    json_put_number(object, "seconds", v->least_seconds);
    json_put_number(object, "expected_seconds", v->expected_seconds);
    json_put_number(object, "measured_flops", v->measured_rate);
    json_put_number(object, "attainable_flops", v->attainable_rate);
    json_put_number(object, "headroom", v->headroom);
}

void verification_write_json(Text *out, const Target *target, const VerificationList *list) {
    json_t *root = json_object();
    json_put_number(root, "schema", JSON_SCHEMA);
    json_put_text(json_add_object(root, "target"), "name", target->name);
    json_t *functions = json_add_array(root, "functions");
    VEC_EACH (v, *list)
        put_verification(json_append_object(functions), *v);
    json_write(out, root);
}
