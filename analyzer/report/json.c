#include "analyzer/report/json.h"

#include "analyzer/report/wording.h"
#include "analyzer/system/utf8.h"
#include "models/kernel/shape.h"
#include "models/report/per.h"

static json_t *json_note(const Note *note) {
    json_t *object = json_object();
    json_put_text(object, "kind", note_kind_name(note->kind));
    json_put_place(object, note->loc);
    json_put_text(object, "message", note->message);
    json_put_text(object, "remedy", note->remedy);
    return object;
}

static void put_notes(json_t *object, const char *key, const NoteList *notes) {
    json_t *array = json_add_array(object, key);
    VEC_EACH (note, *notes)
        json_array_append_new(array, json_note(note));
}

static void put_work(json_t *object, const Cost *cost) {
    json_put_number(object, "flops", cost->work.flops);
    json_t *ops = json_add_object(object, "ops");
    for (OpClass op_class = OP_ADD; op_class < OP_MOVE; op_class++)
        if (op_class <= OP_SPECIAL || cost->work.ops[op_class] > 0)
            json_put_number(ops, op_class_name(op_class), cost->work.ops[op_class]);
    json_put_number(object, "int_ops", cost->work.int_ops);
    json_t *precisions = json_add_object(object, "work_by_precision");
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
        if (cost->work.by_precision[precision] > 0)
            json_put_number(precisions, precision_name(precision), cost->work.by_precision[precision]);
}

json_t *json_append_level(json_t *levels, const char *name, double read_bytes, double write_bytes) {
    json_t *object = json_append_object(levels);
    json_put_text(object, "name", name);
    json_put_number(object, "read_bytes", read_bytes);
    json_put_number(object, "write_bytes", write_bytes);
    return object;
}

/* Traffic is an estimate, so fractions of a byte mean nothing. */
static json_t *append_level(json_t *levels, const LevelCost *level) {
    return json_append_level(levels, level->name, round(level->read_bytes), round(level->write_bytes));
}

static void put_traffic(json_t *object, const Cost *cost) {
    json_put_number(object, "footprint_bytes", round(cost->traffic.footprint_bytes));
    json_put_number(object, "best_intensity", cost->traffic.best_intensity);
    json_t *levels = json_add_array(object, "levels");
    VEC_EACH (level, cost->traffic.levels) {
        json_t *item = append_level(levels, level);
        json_put_number(item, "conflict_bytes", round(level->conflict_bytes));
        json_put_number(item, "intensity", level->intensity);
        json_put_number(item, "bandwidth", level->bandwidth);
        json_put_number(item, "seconds", level->seconds);
    }
    json_t *arrays = json_add_array(object, "arrays");
    VEC_EACH (array, cost->traffic.arrays) {
        json_t *item = json_append_object(arrays);
        json_put_text(item, "name", array->name);
        json_put_number(item, "footprint_bytes", round(array->footprint_bytes));
        json_put_number(item, "share", array->share);
        json_t *its_levels = json_add_array(item, "levels");
        for (size_t k = 0; k < cost->traffic.levels.count; k++)
            append_level(its_levels, &array->levels[k]);
    }
    json_put_number(object, "intensity", cost->traffic.intensity);
    json_t *range = json_add_array(object, "intensity_range");
    for (size_t k = 0; k < COUNT_OF(cost->traffic.intensity_range); k++)
        json_array_append_new(range, json_from_number(cost->traffic.intensity_range[k]));
    json_put_number(object, "traffic_error", cost->traffic.error);
}

static void put_verdict(json_t *object, const Cost *cost) {
    if (cost->roof.has_arithmetic) {
        json_t *roof = json_add_object(object, "roof");
        json_put_text(roof, "precision", precision_name(cost->roof.precision));
        json_put_text(roof, "unit", cost_unit_name(cost));
        json_put_number(roof, "peak", cost->roof.peak);
    } else
        json_put(object, "roof", json_null());
    json_put_text(object, "unsupported", cost_unsupported_name(cost));
    json_put_number(object, "ridge", cost->roof.ridge);
    json_put_text(object, "bound", bound_name(cost->roof.bound));
    json_put_text(object, "limit", cost_limit_name(cost));
    json_put_number(object, "attainable_flops", cost->roof.attainable_flops);
    json_put_number(object, "peak_share", cost->roof.peak_share);
    json_put_number(object, "compute_seconds", cost->roof.compute_seconds);
    json_put_number(object, "seconds", cost->roof.seconds);
}

static void put_expectation(json_t *object, const Cost *cost) {
    json_put_number(object, "expected_seconds", cost->expected.seconds);
    json_put_number(object, "headroom", cost->expected.headroom);
    json_put_number(object, "time_share", cost->expected.time_share);
    json_put_text(object, "held_by", cost_held_by_name(cost));
    json_put_text(object, "expected_bound", bound_name(cost->expected.bound));
    json_t *ceilings = json_add_array(object, "ceilings");
    VEC_EACH (ceiling, cost->expected.ceilings) {
        json_t *item = json_append_object(ceilings);
        json_put_text(item, "name", ceiling_name(ceiling->kind));
        json_put_text(item, "reason", ceiling->reason);
        json_put_place(item, ceiling->loc);
        json_put_number(item, "rate", ceiling->rate);
        json_put_number(item, "seconds", ceiling->seconds);
        json_put(item, "holds", json_boolean(ceiling->holds));
    }
    json_put_number(object, "vector_bits", cost->expected.vector_bits);
    json_put_number(object, "threads", cost->roof.threads);
    json_put_number(object, "saturation_cores", cost->expected.saturation_cores);
    json_put_text(object, "stationary", cost->roof.stationary);
    json_put_number(object, "cycles", cost->expected.cycles);
    json_put_number(object, "joules", cost->energy.joules);
    json_put_number(object, "ops_per_joule", cost->energy.ops_per_joule);
    json_put_text(object, "energy_basis", cost->energy.basis);
}

static void put_formula(json_t *formulas, json_t *leading, const char *key, Formula formula) {
    json_put_text(formulas, key, formula.text);
    if (formula.text && formula.leading_order)
        json_array_append_new(leading, json_string(key));
}

static void put_gpu(json_t *object, const KernelCost *gpu) {
    const KernelShape *shape = gpu->shape;
    json_t *grid = json_add_array(object, "grid"), *block = json_add_array(object, "block");
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        json_array_append_new(grid, json_integer(shape->grid[axis]));
        json_array_append_new(block, json_integer(shape->block[axis]));
    }
    json_put_number(object, "registers", shape->registers);
    json_put(object, "registers_estimated", json_boolean(shape->estimates_registers));
    json_put_number(object, "spilled_registers", shape->spilled_registers);
    json_put_number(object, "local_bytes", shape->local_bytes);
    json_put_number(object, "shared_bytes", shape->shared_bytes);
    json_put_number(object, "resident_blocks", shape->resident_blocks);
    json_put_number(object, "occupancy", shape->occupancy);
    json_put_text(object, "occupancy_limit", occupancy_limit_name(shape->limit));
    json_put_number(object, "waves", shape->waves);
    json_put_number(object, "requests", gpu->requests);
    json_put_number(object, "sectors_per_request", gpu->sectors_per_request);
    json_put_number(object, "shared_load_wavefronts", gpu->shared_load_wavefronts);
    json_put_number(object, "shared_store_wavefronts", gpu->shared_store_wavefronts);
    json_put_number(object, "active_lane_share", gpu->active_lane_share);
}

/* The fields that functions and loops share. */
static void put_cost(json_t *object, const Cost *cost) {
    put_work(object, cost);
    put_traffic(object, cost);
    put_verdict(object, cost);
    put_expectation(object, cost);
    if (cost->gpu)
        put_gpu(json_add_object(object, "gpu"), cost->gpu);
    json_put_text(object, "certainty", certainty_name(cost->certainty));
    json_t *assumptions = json_add_array(object, "assumptions"), *remarks = json_add_array(object, "remarks");
    VEC_EACH (note, cost->notes)
        json_array_append_new(note->kind == NOTE_REMARK ? remarks : assumptions, json_note(note));
    json_t *formulas = json_add_object(object, "formulas"), *leading = json_add_array(object, "leading_order");
    put_formula(formulas, leading, "flops", cost->formulas.flops);
    put_formula(formulas, leading, "footprint_bytes", cost->formulas.footprint);
    put_formula(formulas, leading, "best_intensity", cost->formulas.best_intensity);
}

static void put_per(json_t *object, const View *view, const FunctionReport *function, const LoopReport *loop) {
    if (!view->per)
        return;
    double count = per_count(view->per, function, loop);
    if (isnan(count)) {
        json_put(object, "per", json_null());
        return;
    }
    const Cost *cost = loop ? &loop->cost : &function->cost;
    PerFigures figures = per_figures(cost, count);
    json_t *per = json_add_object(object, "per");
    json_put_text(per, "name", view->per);
    json_put_number(per, "count", count);
    json_put_number(per, "flops", figures.flops);
    json_put_number(per, "int_ops", figures.int_ops);
    json_t *levels = json_add_array(per, "levels");
    VEC_EACH (level, cost->traffic.levels)
        json_append_level(levels, level->name, per_bytes(&figures, level->read_bytes),
                          per_bytes(&figures, level->write_bytes));
    json_put_number(per, "seconds", figures.seconds);
    json_put_number(per, "expected_seconds", figures.expected_seconds);
    json_put_number(per, "rate", figures.rate);
    json_put_number(per, "cycles", figures.cycles);
    json_put_number(per, "joules", figures.joules);
}

static void put_loops(json_t *object, const LoopReportList *loops, const FunctionReport *function, const View *view) {
    json_t *array = json_add_array(object, "loops");
    VEC_EACH (each, *loops) {
        const LoopReport *loop = *each;
        json_t *item = json_append_object(array);
        json_put_place(item, loop->span.start);
        json_put_number(item, "end_line", loop->span.end.line ? loop->span.end.line : NAN);
        json_put_text(item, "variable", loop->variable);
        json_put_text(item, "label", loop->label);
        json_t *calls = json_add_array(item, "calls");
        for (const Call *call = loop->call; call; call = call->caller) {
            json_t *step = json_append_object(calls);
            json_put_text(step, "function", call->function);
            json_put_place(step, call->site);
        }
        json_put_number(item, "runs", loop->runs);
        json_put_number(item, "iterations", loop->iterations);
        put_cost(item, &loop->cost);
        put_per(item, view, function, loop);
        if (loop->as_written)
            put_cost(json_add_object(item, "as_written"), loop->as_written);
        put_loops(item, &loop->loops, function, view);
    }
}

static void put_conditions(json_t *object, const FunctionReport *function) {
    json_t *sizes = json_add_object(object, "sizes");
    Arena arena = {0};
    VEC_EACH (size, function->sizes) {
        json_t *item = json_add_object(sizes, utf8_repair(&arena, size->name));
        json_put(item, "value", json_integer(size->value.value));
        json_put_text(item, "from", origin_name(size->value.from));
    }
    arena_release(&arena);
    json_t *free_sizes = json_add_array(object, "free_sizes");
    VEC_EACH (size, function->free_sizes) {
        json_t *item = json_append_object(free_sizes);
        json_put_text(item, "name", size->name);
        json_put(item, "value", json_integer(size->value));
    }
    json_t *communication = json_add_array(object, "communication");
    VEC_EACH (row, function->communication) {
        json_t *item = json_append_object(communication);
        json_put_text(item, "routine", row->routine);
        json_put_place(item, row->loc);
        json_put_number(item, "calls", row->calls);
        json_put_number(item, "bytes", row->bytes);
    }
    json_put_text(object, "schedule", schedule_name(function->schedule));
    json_put_text(object, "scheduled_with", function->scheduled_with);
    json_put_text(object, "built_with", function->build ? function->build->text : NULL);
    json_put_text(object, "roofs", roofs_name(function->nominal_roofs));
    json_put_number(object, "ranks", function->ranks);
    json_put_text(object, "numa", numa_name(function->numa));
    json_put(object, "warm", json_boolean(function->warm));
    json_put_number(object, "clock_hz", function->clock_hz > 0 ? function->clock_hz : NAN);
    json_put_text(object, "with", function->with ? function->with : "");
    json_put(object, "legal",
             function->legal == LEGAL_UNPROVED ? json_null() : json_boolean(function->legal == LEGAL_YES));
    json_put(object, "obstacle", function->obstacle.message ? json_note(&function->obstacle) : json_null());
    put_notes(object, "with_notes", &function->with_notes);
}

static void put_working(json_t *object, const FunctionReport *function) {
    json_t *working = json_add_array(object, "reuse");
    VEC_EACH (step, function->working) {
        json_t *item = json_append_object(working);
        json_put_text(item, "array", step->array);
        json_put_text(item, "variable", step->variable);
        json_put_place(item, step->loop);
        json_put(item, "same_iteration", json_boolean(step->same_iteration));
        json_put_number(item, "reused_bytes", round(step->reused_bytes));
        json_put_number(item, "distance_bytes", round(step->distance_bytes));
        json_t *caches = json_add_array(item, "caches");
        for (size_t k = 0; k < function_cache_count(function); k++) {
            json_t *cache = json_append_object(caches);
            json_put_text(cache, "name", function->cost.traffic.levels.items[k].name);
            json_put_number(cache, "capacity_bytes", step->capacity_bytes[k]);
            json_put_number(cache, "missed_share", step->missed_share[k]);
        }
    }
    json_t *regimes = json_add_array(object, "regimes");
    VEC_EACH (regime, function->regimes) {
        json_t *item = json_append_object(regimes);
        json_put_text(item, "size", regime->size);
        json_put(item, "value", json_integer(regime->value));
        json_put_text(item, "message", regime->message);
    }
    json_t *hotspots = json_add_array(object, "hotspots");
    VEC_EACH (hotspot, function->hotspots) {
        json_t *item = json_append_object(hotspots);
        json_put_text(item, "name", hotspot->name);
        json_put_place(item, hotspot->loc);
        json_put_number(item, "expected_seconds", hotspot->expected_seconds);
        json_put_number(item, "time_share", hotspot->time_share);
        json_put_text(item, "bound", bound_name(hotspot->bound));
    }
}

static void put_io_bounds(json_t *object, const FunctionReport *function) {
    json_t *io_bounds = json_add_array(object, "lower_bounds");
    VEC_EACH (bound, function->io_bounds) {
        json_t *item = json_append_object(io_bounds);
        json_put_text(item, "cache", bound->cache);
        json_put_text(item, "level", bound->level);
        json_put_number(item, "cache_bytes", bound->cache_bytes);
        json_put_number(item, "traffic_bytes", round(bound->traffic_bytes));
        json_put_number(item, "least_bytes", round(bound->least_bytes));
        json_put_text(item, "basis", bound->from_contraction ? "contraction" : "footprint");
    }
    json_t *curve = json_add_array(object, "curve");
    VEC_EACH (point, function->curve) {
        json_t *item = json_append_object(curve);
        json_put_number(item, "cache_bytes", point->cache_bytes);
        json_put_number(item, "traffic_bytes", round(point->traffic_bytes));
        json_put_number(item, "least_bytes", round(point->least_bytes));
        json_put_number(item, "intensity", point->intensity);
    }
}

json_t *json_function(const FunctionReport *function, const View *view) {
    json_t *object = json_object();
    json_put_text(object, "name", function->name);
    json_put_text(object, "file", function->loc.file);
    json_put_number(object, "line", function->loc.line);
    put_conditions(object, function);
    put_cost(object, &function->cost);
    Fit fit = function->cost.traffic.fit;
    json_put(object, "fits", fit == FIT_UNKNOWN ? json_null() : json_boolean(fit == FIT_YES));
    json_put_number(object, "transfer_bytes", function->cost.link.bytes);
    put_per(object, view, function, NULL);
    if (function->as_written)
        put_cost(json_add_object(object, "as_written"), &function->as_written->cost);
    put_working(object, function);
    put_io_bounds(object, function);
    put_loops(object, &function->loops, function, view);
    return object;
}

json_t *json_finding(const Finding *finding) {
    json_t *object = json_object();
    json_put_text(object, "rule", finding->rule);
    json_put_text(object, "severity", severity_name(finding->severity));
    json_put_place(object, finding->span.start);
    json_put_number(object, "end_line", finding->span.end.line ? finding->span.end.line : NAN);
    json_put_number(object, "end_column", finding->span.end.column ? finding->span.end.column : NAN);
    json_put_text(object, "function", finding->function);
    json_put_text(object, "message", finding->message);
    json_put_text(object, "help", finding->help);
    json_put_text(object, "with", finding->with);
    json_put_number(object, "gain", finding->gain > 0 ? finding->gain : NAN);
    if (finding->time_share > 0)
        json_put_number(object, "time_share", finding->time_share);
    json_put_text(object, "subject", finding->subject);
    json_put_texts(object, "assumed_sizes", &finding->assumed_sizes);
    put_notes(object, "notes", &finding->notes);
    return object;
}

json_t *json_target_summary(const Target *target) {
    json_t *object = json_object();
    json_put_text(object, "name", target->name);
    json_put_text(object, "description", target->description);
    json_put_text(object, "kind", device_kind_name(target->kind));
    json_put_number(object, "cores", target->cores.value);
    json_put(object, "estimated", json_boolean(target->estimated));
    return object;
}

void json_put_measured(json_t *object, const View *view) {
    json_t *points = view->measured.count ? json_add_array(object, "measured") : NULL;
    VEC_EACH (point, view->measured) {
        json_t *item = json_append_object(points);
        json_put_text(item, "name", point->name);
        json_put_number(item, "flops", point->flops);
        json_put_number(item, "bytes", point->bytes);
        json_put_number(item, "seconds", point->seconds);
    }
}

void json_put_profile(json_t *object, const char *entry, const Profile *rows) {
    json_put_text(object, "entry", entry);
    json_t *profile = json_add_array(object, "profile");
    VEC_EACH (row, *rows) {
        json_t *item = json_append_object(profile);
        json_put_text(item, "function", row->function);
        json_put_place(item, row->loc);
        json_put_number(item, "flops", row->flops);
        json_put_number(item, "expected_seconds", row->expected_seconds);
        json_put_number(item, "time_share", row->time_share);
        json_put_text(item, "bound", bound_name(row->bound));
        json_put_text(item, "certainty", certainty_name(row->certainty));
        json_put_texts(item, "callers", &row->callers);
    }
}

json_t *json_report(const Report *report, const View *view) {
    json_t *object = json_object();
    json_put_number(object, "schema", JSON_SCHEMA);
    json_put(object, "target", json_target_summary(report->target));
    json_put_profile(object, report->entry ? report->entry->name : NULL, &report->profile);
    json_t *functions = json_add_array(object, "functions"), *findings = json_add_array(object, "findings");
    VEC_EACH (function, report->functions)
        json_array_append_new(functions, json_function(*function, view));
    VEC_EACH (finding, report->findings)
        json_array_append_new(findings, json_finding(finding));
    json_put_measured(object, view);
    return object;
}
