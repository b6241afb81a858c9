#include "analyzer/verify/judge.h"

#include "analyzer/frontend/ir/descriptor.h"
#include "analyzer/verify/instrument.h"
#include "models/base/terms.h"
#include "models/base/text.h"
#include "models/sizes/pitch.h"

#include <math.h>

/* How far a prediction may be off, as a share. Traffic also gets the model's own error, and in a loop a part of the
 * function's, since a line that two loops share may be charged to either. */
static const double traffic_leeway = 0.1, set_conflict_leeway = 0.25, data_leeway = 0.3, shared_traffic = 0.02;
static const double mean_leeway = 0.05;
enum { STRAY_BYTES = 4096 }; /* arguments and locals that the model keeps in registers */

static void adopt_trips(Arena *arena, const uint64_t *counters, const Size *size, SizeValue *value,
                        Verification *result) {
    double entries = (double)(counters[TRIPS_HEADS] - counters[TRIPS_REPEATS]);
    if (entries <= 0)
        return;
    double trips = (double)counters[TRIPS_ITERATIONS] / entries,
           expected = value->mean > 0 ? value->mean : (double)value->value;
    bool was_given = value->from != FROM_ASSUMED;
    Measurement measurement = {size->loc,
                               SETTING_TRIPS,
                               size->kind == SIZE_TRIP_CAP && !was_given ? NAN : expected,
                               trips,
                               was_given,
                               .comment =
                                   arena_printf(arena, trips < 1000 ? "%s rafter: trips=%.4g" : "%s rafter: trips=%.0f",
                                                language_terms(result->nest->language)->comment, trips)};
    measurement.disagrees = was_given && fabs(trips - expected) > mean_leeway * expected + 1 / entries &&
                            (size->kind == SIZE_TRIPS || trips < expected);
    VEC_PUSH(arena, result->measurements, measurement);
    if (!was_given)
        *value = (SizeValue){(int64_t)ceil(trips), FROM_FLAG, .mean = trips == ceil(trips) ? 0 : trips};
}

/* A setting holds for every branch on its line, so they are reported together. */
static void adopt_branches(Arena *arena, const Harness *harness, const Observed *observed, BranchProbability *values,
                           Verification *result) {
    const Nest *nest = result->nest;
    bool *done = ARENA_ARRAY(arena, bool, nest->branches.count);
    for (size_t c = 0; c < nest->branches.count; c++) {
        SourceLoc line = {nest->branches.items[c].loc.file, nest->branches.items[c].loc.line, 0};
        BranchProbability before = values[c];
        double tested = 0, taken = 0;
        for (size_t other = c; other < nest->branches.count; other++) {
            SourceLoc loc = nest->branches.items[other].loc;
            const uint64_t *counters = &observed->counters[counter_of_branch(&harness->rows, nest, other)];
            if (done[other] || !place_is(line, (SourceLoc){loc.file, loc.line, 0}) || !counters[BRANCH_TESTED])
                continue;
            done[other] = true;
            tested += (double)counters[BRANCH_TESTED];
            taken += (double)counters[BRANCH_TAKEN];
            if (values[other].from == FROM_ASSUMED)
                values[other] = (BranchProbability){(double)counters[BRANCH_TAKEN] / (double)counters[BRANCH_TESTED],
                                                    .from = FROM_FLAG};
        }
        if (tested == 0)
            continue;
        double share = taken / tested, noise = 3 * sqrt(before.taken * (1 - before.taken) / tested);
        bool was_given = before.from != FROM_ASSUMED;
        VEC_PUSH(arena, result->measurements,
                 (Measurement){
                     line, SETTING_TAKEN, before.taken, share, was_given,
                     was_given && fabs(share - before.taken) > mean_leeway + noise,
                     arena_printf(arena, "%s rafter: taken=%.3g", language_terms(nest->language)->comment, share)});
    }
}

/* What a Fortran procedure reads or works out for itself was neither put in place nor seen. */
static void doubt_sizes_without_slots(const Harness *harness, const Nest *nest, SizeValue *values) {
    for (size_t s = 0; s < nest->sizes.count; s++) {
        bool is_known = nest->sizes.items[s].kind != SIZE_VARIABLE;
        VEC_EACH (constant, harness->request->frontend->constants)
            is_known = is_known || language_same_name(nest->language, *constant, nest->sizes.items[s].name);
        VEC_EACH (slot, harness->inputs.sizes)
            is_known = is_known || slot->size == s;
        values[s].from = is_known ? values[s].from : FROM_ASSUMED;
    }
}

Bindings judge_adopt(Arena *arena, const Harness *harness, const Observed *observed, const Bindings *given,
                     Verification *result) {
    const Nest *nest = result->nest;
    Bindings bindings = {.sizes = arena_copy(arena, given->sizes, nest->sizes.count * sizeof *given->sizes),
                         .branches =
                             arena_copy(arena, given->branches, nest->branches.count * sizeof *given->branches)};
    bindings.gathers = given->gathers;
    VEC_EACH (slot, harness->inputs.sizes) {
        int64_t value = observed->slot_values[slot->slot];
        SizeValue *size = &bindings.sizes[slot->size];
        bool repeats = harness->inputs.slots.items[slot->slot].count != 1;
        if (value >= 0 && (value / slot->unit != size->value || size->from == FROM_ASSUMED))
            *size = (SizeValue){.value = value / slot->unit, .from = FROM_SOURCE};
        else if (repeats && !harness->from_main)
            size->from = FROM_SOURCE;
        else if (value < 0)
            size->from = FROM_ASSUMED;
    }
    if (nest->language == LANGUAGE_FORTRAN)
        doubt_sizes_without_slots(harness, nest, bindings.sizes);
    for (size_t s = 0; s < nest->sizes.count; s++) {
        const Size *size = &nest->sizes.items[s];
        if (size->used && size->kind == SIZE_VARIABLE)
            VEC_PUSH(arena, result->sizes, (SizeReport){size->name, bindings.sizes[s]});
        adopt_trips(arena, &observed->counters[counter_of_size(&harness->rows, s)], size, &bindings.sizes[s], result);
        bindings.has_means = bindings.has_means || bindings.sizes[s].mean > 0;
    }
    adopt_branches(arena, harness, observed, bindings.branches, result);
    pitch_set_rows(nest, &bindings);
    return bindings;
}

/* What the nodes under one row are predicted to do. */
typedef struct {
    const Measure *measure;
    size_t cache_count;
    Count flops, int_ops;
    Exchange *exchanges[CASE_COUNT];
    bool is_opaque;   /* some of its work is done out of sight, in a library */
    bool is_gathered; /* some address depends on data */
} PredictedFigures;

static void predict(Node *node, void *context) {
    PredictedFigures *p = context;
    const NodeMeasure *measure = &p->measure->nodes[node->id];
    bool is_declared = node->kind == NODE_OPERATION && node->operation.is_declared;
    if (measure->runs[CASE_ESTIMATE] > 0)
        p->is_opaque = p->is_opaque || is_declared || (node->kind == NODE_LOOP && node->loop.origin == LOOP_ROUTINE);
    if (node->kind == NODE_OPERATION) {
        p->flops += measure->runs[CASE_ESTIMATE] * operation_flops(&node->operation);
        p->int_ops += measure->runs[CASE_ESTIMATE] * operation_int_ops(&node->operation);
    }
    p->is_gathered = p->is_gathered || (node->kind == NODE_ACCESS && expr_has(node->access.offset, EXPR_DATA));
    for (Case which = 0; node->kind == NODE_ACCESS && which < CASE_COUNT; which++)
        for (size_t k = 0; k < p->cache_count; k++) {
            p->exchanges[which][k].fill_bytes += measure->exchanges[which][k].fill_bytes;
            p->exchanges[which][k].write_back_bytes += measure->exchanges[which][k].write_back_bytes;
            p->exchanges[which][k].variance += measure->exchanges[which][k].variance;
        }
}

typedef struct {
    Arena *arena;
    const Harness *harness;
    const Measure *measure;
    Count *work;      /* the work counters, for each row with all that it holds */
    Traffic *traffic; /* the same, [row * cache_count + cache] */
    bool is_firm;     /* nothing that the prediction rests on is unknown */
    bool is_exact;    /* nothing depends on data */
    Verification *result;
} Judge;

static PredictedFigures prediction_for(const Judge *j, const Row *row) {
    PredictedFigures p = {j->measure, .cache_count = j->harness->cache_count};
    for (Case which = 0; which < CASE_COUNT; which++)
        p.exchanges[which] = ARENA_ARRAY(j->arena, Exchange, p.cache_count);
    NodeList loops = {(Node **)row->loops.items, row->loops.count, row->loops.count};
    nodes_walk(loops.count ? &loops : &j->result->nest->body, predict, &p);
    return p;
}

static double moved(const Exchange *exchange) { return exchange->fill_bytes + exchange->write_back_bytes; }

static bool traffic_is_near(const Judge *j, const PredictedFigures *p, size_t row, size_t k) {
    const Traffic *own = &j->traffic[row * p->cache_count + k], *whole = &j->traffic[k];
    const Exchange *estimate = &p->exchanges[CASE_ESTIMATE][k];
    double counted = own->read_bytes + own->write_bytes;
    double leeway = !j->is_exact ? data_leeway : j->harness->caches[k].ways ? set_conflict_leeway : traffic_leeway;
    double slack = STRAY_BYTES + 3 * sqrt(estimate->variance) +
                   (row ? (j->is_exact ? shared_traffic : data_leeway) * (whole->read_bytes + whole->write_bytes) : 0);
    double least = fmin(moved(estimate), moved(&p->exchanges[CASE_LEAST][k]));
    double most = fmax(moved(estimate), moved(&p->exchanges[CASE_MOST][k]));
    /* Real indices may also repeat, and so touch fewer lines than one pass in order would. */
    return counted <= most * (1 + leeway) + slack && (counted >= least / (1 + leeway) - slack || p->is_gathered);
}

static Agreement agreement_of(const Judge *j, const PredictedFigures *p, bool is_near) {
    return is_near ? AGREEMENT_YES : j->is_firm && !p->is_opaque ? AGREEMENT_NO : AGREEMENT_UNKNOWN;
}

static void worsen(Verification *result, Agreement agreement) {
    if (agreement != AGREEMENT_YES && result->agreement != AGREEMENT_NO)
        result->agreement = agreement;
}

/* Whether `predicted` lies between the least and the most that were counted. `whole` is the function's count. */
static bool work_is_near(const Judge *j, size_t row, Count predicted, Count least, Count most, Count whole) {
    Count slack = j->is_exact ? 0 : mean_leeway * predicted + 3 * sqrtl(predicted) + (row ? 0.01L * whole : 0);
    return predicted >= least - slack && predicted <= most + slack;
}

static void add_row(Judge *j, size_t index) {
    const Row *row = &j->harness->rows.items[index];
    PredictedFigures p = prediction_for(j, row);
    Traffic *predicted = ARENA_ARRAY(j->arena, Traffic, p.cache_count);
    Agreement *agreements = ARENA_ARRAY(j->arena, Agreement, p.cache_count);
    const Count *work = &j->work[counter_of_row(index)];
    bool has_library = p.is_opaque;
    p.is_opaque = p.is_opaque || work[WORK_HIDDEN_CALLS] > 0;
    Count flops = work[WORK_UNMASKED_FLOPS] + work[WORK_MASKABLE_FLOPS];
    bool is_idle = index && p.flops + p.int_ops + flops + work[WORK_LEAST_INT_OPS] == 0;
    for (size_t k = 0; k < p.cache_count; k++) {
        predicted[k] =
            (Traffic){p.exchanges[CASE_ESTIMATE][k].fill_bytes, p.exchanges[CASE_ESTIMATE][k].write_back_bytes};
        agreements[k] = agreement_of(j, &p, traffic_is_near(j, &p, index, k));
        if (agreements[k] == AGREEMENT_NO && j->work[WORK_HIDDEN_CALLS] > 0) /* they leave other lines in the caches */
            agreements[k] = AGREEMENT_UNKNOWN;
        worsen(j->result, agreements[k]);
        is_idle = is_idle && agreements[k] == AGREEMENT_YES;
    }
    VerifiedRow verified = {
        row->loops.count ? row->loops.items[0] : NULL,
        row->depth,
        p.flops,
        flops,
        predicted,
        &j->traffic[index * p.cache_count],
        agreement_of(j, &p,
                     work_is_near(j, index, p.flops, work[WORK_UNMASKED_FLOPS], flops, j->work[WORK_UNMASKED_FLOPS])),
        agreements,
        p.int_ops,
        work[WORK_LEAST_INT_OPS],
        work[WORK_MOST_INT_OPS],
        agreement_of(j, &p,
                     work_is_near(j, index, p.int_ops, work[WORK_LEAST_INT_OPS], work[WORK_MOST_INT_OPS],
                                  j->work[WORK_LEAST_INT_OPS]))};
    worsen(j->result, verified.int_ops_agree);
    worsen(j->result, verified.flops_agree);
    if (!index && work[WORK_MASKABLE_FLOPS] > 0 && p.flops < flops)
        VEC_PUSH(j->arena, j->result->caveats, "the count takes in the lanes that a mask switches off");
    if (!index && has_library)
        VEC_PUSH(j->arena, j->result->caveats,
                 "what library routines and functions with a declared cost do is not counted");
    if (!index && work[WORK_HIDDEN_CALLS] > 0 && !has_library)
        VEC_PUSH(j->arena, j->result->caveats,
                 "what Flang's library does to arrays is not counted, and Flang may add temporaries");
    if (!is_idle || !verified.loop || j->measure->nodes[verified.loop->id].iterations > 0)
        VEC_PUSH(j->arena, j->result->rows, verified);
    VEC_EACH (child, row->children)
        add_row(j, *child);
}

static void add_up_counts(Judge *j, const Observed *observed) {
    const Rows *rows = &j->harness->rows;
    size_t caches = j->harness->cache_count;
    j->work = ARENA_ARRAY(j->arena, Count, counter_of_row(rows->count));
    j->traffic = ARENA_ARRAY(j->arena, Traffic, rows->count * caches);
    for (size_t own = 0; own < rows->count; own++) {
        for (size_t row = own, below = SIZE_MAX; below; below = row, row = rows->items[row].parent) {
            for (size_t k = 0; k < WORK_COUNTERS; k++)
                j->work[counter_of_row(row) + k] += observed->counters[counter_of_row(own) + k];
            for (size_t k = 0; k < caches; k++) {
                j->traffic[row * caches + k].read_bytes += observed->exchanges[own * caches + k].fill_bytes;
                j->traffic[row * caches + k].write_bytes += observed->exchanges[own * caches + k].write_back_bytes;
            }
        }
    }
}

/* A mismatch proves nothing if work was left out, or a size, trip count or branch is still assumed after the run. */
static void weigh_notes(Judge *j) {
    const Nest *nest = j->result->nest;
    j->is_firm = true;
    j->is_exact = !j->result->measurements.count && !nest->branches.count;
    VEC_EACH (scoped, j->measure->notes) {
        const Note *note = &scoped->note;
        bool is_open = note->kind == NOTE_OMITTED || note->code == NOTE_SIZE_ASSUMED ||
                       note->code == NOTE_CALL_ASSUMED || note->code == NOTE_TRIPS_ASSUMED ||
                       note->code == NOTE_BRANCH_ASSUMED;
        j->is_exact = j->is_exact && note->kind == NOTE_REMARK;
        if (!is_open)
            continue;
        if (j->is_firm)
            VEC_PUSH(j->arena, j->result->caveats,
                     arena_printf(j->arena, "the run could not settle line %d: %s", note->loc.line, note->message));
        j->is_firm = false;
    }
}

static void weigh_team(Node *node, void *context) {
    Judge *j = context;
    const NodeMeasure *measure = &j->measure->nodes[node->id];
    if (!is_loop_over_threads(node) || measure->iterations <= measure->runs[CASE_ESTIMATE])
        return;
    j->is_firm = false;
    VEC_PUSH(j->arena, j->result->caveats,
             arena_printf(j->arena, "line %d asks for several threads, and the run has one", node->loc.line));
}

/* The prediction takes arrays to be contiguous, and their lower bounds to be 1 unless they are given. */
static void weigh_layouts(Judge *j, const Observed *observed) {
    VEC_EACH (array, j->harness->inputs.described) {
        const int64_t *words = &observed->slot_values[array->first_word];
        const char *surprise = NULL;
        double stride = (double)array->element_bytes;
        for (int k = 0; k < array->rank && words[DIMENSION_LOWER] != SLOT_NOT_READ; k++, words += DIMENSION_WORDS) {
            if (words[DIMENSION_EXTENT] > 1 && (double)words[DIMENSION_STRIDE] != stride)
                surprise = "is not contiguous";
            else if (array->has_own_bounds && words[DIMENSION_LOWER] != 1)
                surprise = "has a lower bound other than 1";
            stride *= (double)words[DIMENSION_EXTENT];
        }
        if (!surprise)
            continue;
        j->is_firm = false;
        VEC_PUSH(j->arena, j->result->caveats,
                 arena_printf(j->arena, "in the run `%s` %s, unlike in the prediction", array->name, surprise));
    }
}

void judge_compare(Arena *arena, const Harness *harness, const Observed *observed, const Bindings *bindings,
                   Verification *result) {
    MeasureRequest request = {{harness->caches, .cache_count = harness->cache_count}, .skip_footprints = true};
    Judge j = {arena, harness, measure_nest(arena, result->nest, bindings, &request), .result = result};
    add_up_counts(&j, observed);
    weigh_notes(&j);
    weigh_layouts(&j, observed);
    if (observed->outcome.changed_integers) {
        j.is_firm = false;
        VEC_PUSH(arena, result->caveats, "the sizes are those at the call, and the procedure changes one of them");
    }
    nodes_walk(&result->nest->body, weigh_team, &j);
    add_row(&j, 0);
    VEC_EACH (measurement, result->measurements)
        worsen(result, measurement->disagrees ? AGREEMENT_NO : AGREEMENT_YES);
}
