#include "analyzer/verify/verify.h"

#include "analyzer/verify/judge.h"
#include "models/base/quantity.h"
#include "models/base/text.h"
#include "models/cost/caches.h"
#include "models/cost/driver/cost.h"
#include "models/count/runs.h"
#include "models/lower/assume.h"
#include "models/lower/unfold.h"
#include "models/report/figures.h"

#include <math.h>

/* Assumed sizes are made smaller until the run takes seconds. No machine simulates faster than the second figure. */
static const double comfortable_accesses = 3e7, most_accesses_per_second = 2e8;

typedef struct {
    IrUnit **units;
    const IrFunction *function;
    bool has_main, has_fortran;
} Code;

static Code read_code(Arena *arena, const VerifyRequest *request) {
    const Frontend *frontend = request->frontend;
    Code code = {.units = ARENA_ARRAY(arena, IrUnit *, frontend->units.count)};
    for (size_t u = 0; u < frontend->units.count; u++) {
        const SourceUnit *unit = frontend->units.items[u];
        Error ignored;
        code.units[u] = ir_import(arena, unit->bitcode, unit->bitcode_length, unit->fortran, &ignored);
        if (!code.units[u])
            return (Code){0};
        code.has_fortran = code.has_fortran || unit->fortran;
        VEC_EACH (function, code.units[u]->functions) {
            code.has_main = code.has_main || ((*function)->body && text_equal((*function)->symbol, "main"));
            if (unit == request->function->unit && (*function)->body &&
                text_equal((*function)->symbol, request->function->symbol))
                code.function = *function;
        }
    }
    return code;
}

static bool uses_main(const VerifyRequest *request, const Code *code) {
    const SourceFunction *function = request->function;
    if (request->options->inputs != INPUTS_AUTO || text_equal(function->symbol, "main"))
        return request->options->inputs == INPUTS_MAIN || text_equal(function->symbol, "main");
    VEC_EACH (setting, function->settings)
        if (setting->from == FROM_FLAG && setting->kind == SETTING_SIZE && setting_applies(setting, function->nest) &&
            !strings_contain(&request->frontend->constants, setting->name))
            return false;
    return code->has_main;
}

typedef struct {
    const NodeMeasure *nodes;
    Count accesses;
} AccessCount;

static void add_accesses(Node *node, void *context) {
    AccessCount *count = context;
    count->accesses += node->kind == NODE_ACCESS ? count->nodes[node->id].runs[CASE_ESTIMATE] : 0;
}

static double accesses_of(const Nest *nest, const Bindings *bindings) {
    Arena arena = {0};
    NodeMeasure *nodes = ARENA_ARRAY(&arena, NodeMeasure, nest->node_count);
    BranchProbabilities probabilities = branch_probabilities(&arena, nest, bindings);
    runs_count(&arena, expr_pool_new(&arena, nest->pool), nest, bindings, &probabilities, nodes);
    AccessCount count = {nodes, 0};
    nodes_walk(&nest->body, add_accesses, &count);
    arena_release(&arena);
    return (double)count.accesses;
}

static Bindings runnable_bindings(Arena *arena, const VerifyRequest *request) {
    enum { LEAST_CACHE_BYTES = 256 };
    const SourceFunction *function = request->function;
    double cache_bytes = caches_largest_bytes(request->target);
    Bindings bindings = bindings_resolve(arena, function->nest, &function->settings, cache_bytes);
    while (cache_bytes > LEAST_CACHE_BYTES && accesses_of(function->nest, &bindings) > comfortable_accesses) {
        cache_bytes /= 2;
        bindings = bindings_resolve(arena, function->nest, &function->settings, cache_bytes);
    }
    return bindings;
}

/* One thread's view of each level above main memory. */
static void choose_caches(Arena *arena, Harness *harness, const AnalysisOptions *options, Verification *result) {
    Machine machine = cost_machine(arena, result->nest, result->target, options);
    CachePlan plan = caches_plan(arena, &machine, 1, false);
    CacheModel *caches = ARENA_ARRAY(arena, CacheModel, machine.cache_count);
    for (size_t k = 0; k < machine.cache_count; k++) {
        caches[harness->cache_count++] = plan.models.items[plan.levels[k].whole];
        VEC_PUSH(arena, result->levels, result->target->levels.items[k + 1].name);
    }
    harness->caches = caches;
}

static bool check_inputs(const Harness *harness, const Nest *nest, Error *err) {
    if (harness->from_main)
        return true;
    if (harness->inputs.missing) {
        error_set(err, nest->loc, "`%s` cannot be generated for `%s`", harness->inputs.missing->name, nest->name);
        return error_remedy(err, "call it from a program of your own, and leave out `--set`");
    }
    if (harness->expected_accesses > most_accesses_per_second * harness->runner.most_seconds) {
        error_set(err, nest->loc, "`%s` makes %s at these sizes, too many to simulate in %s", nest->name,
                  quantity_si(harness->expected_accesses, " accesses").text,
                  quantity_seconds(harness->runner.most_seconds).text);
        return error_remedy(err, "give smaller sizes with `--set`, or raise `--time-limit`");
    }
    if (harness->inputs.bytes < harness->runner.most_memory_bytes)
        return true;
    error_set(err, nest->loc, "the arguments of `%s` need %s at these sizes, and the limit is %s", nest->name,
              quantity_bytes(harness->inputs.bytes).text, quantity_bytes(harness->runner.most_memory_bytes).text);
    return error_remedy(err, "give smaller sizes with `--set`, or raise `--memory-limit`");
}

/* The counts stand even if this fails. */
static void time_optimised(Arena *arena, const Harness *harness, const AnalysisOptions *options, Verification *result) {
    if (!result->target->is_host) {
        VEC_PUSH(arena, result->caveats,
                 arena_printf(arena, "it was not timed, since %s is not this machine", result->target->name));
        return;
    }
    Error err = {0};
    Observed observed;
    progress_set(harness->request->progress, 0, "building with optimisation");
    const char *program = harness_build_optimised(arena, harness, &err);
    if (!program || !harness_run(arena, harness, program, true, &observed, &err)) {
        VEC_PUSH(arena, result->caveats, arena_printf(arena, "it was not timed: %s", err.message));
        return;
    }
    const Cost *cost = &analyze_nest(arena, result->nest, result->target, options)->cost;
    result->measured_seconds = observed.outcome.seconds;
    result->least_seconds = cost->roof.seconds;
    result->expected_seconds = cost->expected.seconds;
    result->measured_rate = cost_work(cost) / observed.outcome.seconds;
    result->attainable_rate = cost->roof.attainable_flops;
    result->headroom = cost->roof.seconds > 0 ? observed.outcome.seconds / cost->roof.seconds : NAN;
    result->limit = cost_limit_name(cost);
    if (result->target->estimated)
        VEC_PUSH(arena, result->caveats, "this machine's roofs are estimates; `rafter targets probe` measures them");
}

static bool run_harness(Arena *arena, Harness *harness, const Code *code, Verification *result, Error *err) {
    const VerifyRequest *request = harness->request;
    Bindings bindings = runnable_bindings(arena, request);
    const Nest *nest = result->nest = unfold_recursion(arena, result->nest, &bindings);
    AnalysisOptions options = {.bindings = &bindings, .threads = 1, .schedule = SCHEDULE_WRITTEN, .warm = true};
    harness->inputs = inputs_of(arena, nest, &bindings, code->function, code->units, request->frontend->units.count);
    harness->rows = rows_of(arena, nest);
    harness->expected_accesses = accesses_of(nest, &bindings);
    choose_caches(arena, harness, &options, result);
    progress_set(request->progress, 0, "building");
    const char *program = check_inputs(harness, nest, err) ? harness_build_counting(arena, harness, err) : NULL;
    Observed observed;
    if (!program || !harness_run(arena, harness, program, false, &observed, err))
        return false;
    bindings = judge_adopt(arena, harness, &observed, &bindings, result);
    judge_compare(arena, harness, &observed, &bindings, result);
    time_optimised(arena, harness, &options, result);
    return true;
}

static bool check_code(const VerifyRequest *request, const Code *code, Error *err) {
    const Nest *nest = request->function->nest;
    if (!code->function)
        return error_set(err, nest->loc, "the compiled code has no body for `%s`", nest->name);
    if (code->function->body->parameters.count > RUN_MAX_ARGUMENTS)
        return error_set(err, nest->loc, "`%s` has more than %d parameters", nest->name, RUN_MAX_ARGUMENTS);
    if (!uses_main(request, code) || code->has_main)
        return true;
    error_set(err, nest->loc, "`--inputs main` needs a `main`, and these files have none");
    return error_remedy(err, "also name the file that has it, or use `--inputs generated`");
}

const Verification *verify_function(Arena *arena, const VerifyRequest *request, Error *err) {
    Code code = read_code(arena, request);
    if (!check_code(request, &code, err))
        return NULL;
    Harness harness = {request,
                       {request->frontend, request->options, .loc = request->function->nest->loc},
                       .from_main = uses_main(request, &code),
                       .has_fortran = code.has_fortran};
    Verification *result = ARENA_NEW(arena, Verification);
    *result = (Verification){request->function->nest, request->target, .from_main = harness.from_main};
    result->measured_seconds = result->least_seconds = result->expected_seconds = NAN;
    result->measured_rate = result->attainable_rate = result->headroom = NAN;
    bool ok = runner_open(arena, &harness.runner, err) && run_harness(arena, &harness, &code, result, err);
    progress_clear(request->progress);
    runner_close(&harness.runner);
    return ok ? result : NULL;
}
