/* rafter compare: variants side by side. */
#include "analyzer/cli/grid.h"
#include "analyzer/cli/variants.h"
#include "analyzer/setting.h"
#include "models/base/parallel.h"
#include "models/rewrite/steps.h"
#include "models/search/blocks.h"

#include <stdatomic.h>
#include <stdlib.h>

static bool sweeps_block(const VariantGrid *grid, const Setting *setting, const Nest *nest) {
    if (!setting->name)
        return false;
    bool is_block = launch_setting_key(setting, nest) == KEY_BLOCK || text_starts_with(setting->name, "blockDim.");
    VEC_EACH (axis, grid->axes)
        if (is_block && text_equal(axis->name, setting->name))
            return true;
    return false;
}

/* A grid from the source or a comment is meant for the block that comes with it, so it follows a block that is swept.
 * So does the shared memory. What a flag gives stays. */
static void follow_block(Arena *arena, const VariantGrid *grid, const GridPoint *point, Bindings *bindings) {
    const Nest *nest = point->function->nest;
    AnalysisOptions unswept = point->options;
    unswept.settings = (SettingList){0};
    VEC_EACH (setting, point->options.settings)
        if (!sweeps_block(grid, setting, nest))
            VEC_PUSH(arena, unswept.settings, *setting);
    if (!nest_is_kernel(nest) || unswept.settings.count == point->options.settings.count)
        return;
    Bindings before = analysis_bindings(arena, nest, point->target, &unswept);
    if (before.sizes[launch_size(nest, LAUNCH_BLOCK)].from == FROM_ASSUMED)
        return;
    int64_t block[LAUNCH_AXES];
    for (int axis = 0; axis < LAUNCH_AXES; axis++)
        block[axis] = bindings->sizes[launch_size(nest, LAUNCH_BLOCK + axis)].value;
    Bindings after = blocks_rebind(arena, nest, &before, block);
    for (size_t k = 0; k < nest->sizes.count; k++)
        if (bindings->sizes[k].from != FROM_FLAG)
            bindings->sizes[k] = after.sizes[k];
}

/* Sizes that nobody gave are assumed once, as large as any variant wants them, so that all solve the same problem. */
static void bind_sizes(Arena *arena, VariantGrid *grid) {
    Map largest = {0};
    VEC_EACH (point, grid->points) {
        const Nest *nest = point->function->nest;
        Bindings bindings = analysis_bindings(arena, nest, point->target, &point->options);
        follow_block(arena, grid, point, &bindings);
        point->options.bindings = arena_copy(arena, &bindings, sizeof bindings);
        for (size_t k = 0; k < nest->sizes.count; k++) {
            const SizeValue *known = map_get_string(&largest, nest->sizes.items[k].name), *own = &bindings.sizes[k];
            if (nest->sizes.items[k].kind == SIZE_VARIABLE && nest->sizes.items[k].used && own->from == FROM_ASSUMED &&
                (!known || own->value > known->value))
                map_put_string(arena, &largest, nest->sizes.items[k].name, own);
        }
    }
    VEC_EACH (point, grid->points) {
        const Nest *nest = point->function->nest;
        Bindings bindings = *point->options.bindings;
        for (size_t k = 0; k < nest->sizes.count; k++) {
            const SizeValue *shared = map_get_string(&largest, nest->sizes.items[k].name);
            if (shared && bindings.sizes[k].from == FROM_ASSUMED && bindings.sizes[k].value != shared->value) {
                bindings = bindings_with(arena, nest, &bindings, k, shared->value);
                bindings.sizes[k].from = FROM_ASSUMED;
            }
        }
        point->options.bindings = arena_copy(arena, &bindings, sizeof bindings);
    }
}

typedef struct {
    VariantGrid *grid;
    Progress *progress;
    const Error **failures;
    atomic_size_t first_failure; /* later points are not worth analysing */
} VariantBatch;

static void analyze_point(Arena *arena, size_t index, void *context) {
    VariantBatch *batch = context;
    if (index > atomic_load(&batch->first_failure))
        return;
    GridPoint *point = &batch->grid->points.items[index];
    Error err = {0};
    StepList steps = steps_join(arena, point->function->written_steps, point->steps);
    FunctionReport *report = analyze_with(arena, point->function->nest, steps, point->target, &point->options, &err);
    if (!report && !steps.count && point->target->kind == DEVICE_GPU) { /* it cannot run, and is listed so */
        batch->failures[index] = arena_copy(arena, &err, sizeof err);
        report = analyze_nest(arena, point->function->nest, point->target, &point->options);
    }
    if (report) {
        report->steps = point->steps;
        report->with = point->with;
    } else {
        batch->failures[index] = arena_copy(arena, &err, sizeof err);
        atomic_store(&batch->first_failure, index);
    }
    point->variant.report = report;
    progress_step(batch->progress, batch->grid->points.count, point->variant.label);
}

/* Once its sizes are bound, nothing else would find a launch's formula at fault. */
static bool check_launch(const GridPoint *point, Error *err) {
    for (LaunchKey key = 0; key < KEY_NONE; key++) {
        const Nest *nest = point->function->nest;
        const Setting *setting = launch_setting(&point->options.settings, nest, key);
        if (setting && !launch_setting_values(setting, nest, point->options.bindings, &(LaunchValues){0}, err))
            return false;
    }
    return true;
}

static bool analyze_grid(Arena *arena, const Options *options, VariantGrid *grid, Progress *progress, Error *err) {
    bind_sizes(arena, grid);
    VEC_EACH (point, grid->points)
        if (!check_launch(point, err))
            return false;
    VariantBatch batch = {grid, progress, ARENA_ARRAY(arena, const Error *, grid->points.count), SIZE_MAX};
    parallel_for(arena, grid->points.count, options->jobs, analyze_point, &batch);
    bool any_runs = false;
    for (size_t k = 0; k < grid->points.count; k++)
        any_runs |= !batch.failures[k];
    for (size_t k = 0; k < grid->points.count; k++)
        if (batch.failures[k] && (!any_runs || !grid->points.items[k].variant.report)) {
            *err = *batch.failures[k];
            return false;
        }
    return true;
}

static bool set_price(VariantGrid *grid, const Assignment *given, Error *err) {
    const double seconds_each_hour = 3600;
    char *end = NULL;
    double hourly = strtod(given->value, &end);
    if (*end || !(hourly > 0) || isinf(hourly)) {
        error_set(err, NO_LOC, "`%.80s` is no price", given->value);
        return error_remedy(err, "write what an hour costs as a plain number, as in `--price %.80s=2.50`", given->name);
    }
    bool is_used = false;
    VEC_EACH (point, grid->points)
        if (text_equal(point->target->name, given->name)) {
            point->variant.price = hourly / seconds_each_hour * point->variant.report->cost.expected.seconds;
            is_used = true;
        }
    if (!is_used) {
        error_set(err, NO_LOC, "`--price` names `%.80s`, which is not compared", given->name);
        return error_remedy(err, "add `--target %.80s`, or leave its price out", given->name);
    }
    return true;
}

static bool set_prices(Arena *arena, const Options *options, VariantGrid *grid, Error *err) {
    AssignmentList prices = {0};
    VEC_EACH (text, options->prices)
        if (!setting_split(arena, *text, NO_LOC, &prices, err))
            return false;
    VEC_EACH (price, prices)
        if (!set_price(grid, price, err))
            return false;
    return true;
}

static Status write_winning_patch(Arena *arena, const Options *options, const VariantGrid *grid,
                                  const Comparison *comparison, Error *err) {
    const Variant *winner = comparison_winner(comparison);
    if (!winner || !winner->report->steps.count) {
        command_print_note(options, "no legal rewrite is faster than the source as it is, so the patch is empty");
        return command_write(arena, options, &(Text){.arena = arena}, err);
    }
    const GridPoint *point = &grid->points.items[winner->position];
    return variants_write_patch(arena, options, (PatchedSource){point->frontend, point->function}, &point->options,
                                winner->report, err);
}

static int run_compare(Arena *arena, const Options *options, Error *err) {
    Progress *progress = progress_start(arena, "comparing");
    VariantGrid grid = {0};
    bool built = grid_build(arena, options, progress, &grid, err);
    progress_clear(progress);
    progress = progress_start(arena, "comparing");
    bool analysed = built && analyze_grid(arena, options, &grid, progress, err);
    progress_clear(progress);
    if (grid.failed_frontend)
        return request_print_errors(arena, options, grid.failed_frontend);
    if (!analysed || !set_prices(arena, options, &grid, err))
        return STATUS_BAD_INPUT;

    Comparison comparison = {.axes = grid.axes};
    VEC_EACH (point, grid.points)
        VEC_PUSH(arena, comparison.variants, point->variant);
    comparison_rank(arena, &comparison);
    if (options->emit_patch)
        return write_winning_patch(arena, options, &grid, &comparison, err);
    if (comparison.variants.count == 1)
        command_print_note(options,
                           "there is only one variant; add --function, --target, --with, --sweep or --variant");
    return variants_write(arena, options, &comparison, &grid.points.items[0].frontend->sources, err);
}

const Command compare_command = {
    .id = COMMAND_COMPARE,
    .name = "compare",
    .usage = "FILE... [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "functions, rewrites, sizes and machines side by side",
    .details =
        "Ranks variants by their expected time. Each repeated --function, --target and --with, and each value of "
        "a --sweep, is combined with all the others; --variant pairs them instead. The original is always "
        "listed, and an illegal rewrite never wins.",
    .examples = "rafter compare dense.c --function matmul_ijk --function matmul_ikj --set n=2048\n"
                "rafter compare matmul.c --set n=2048 --with 'tile i=T,k=T,j=T' --sweep T=16..256\n"
                "rafter compare ml.c --function linear --target h100-sxm --with 'type fp16' --sweep batch=1..1024\n"
                "rafter compare ml.c --function gelu --variant 'cpu: --target epyc-7763 --threads all' "
                "--variant 'gpu: --target a100-sxm --with \"type fp16\"'\n",
    .formats = VARIANT_FORMATS,
    .run = run_compare,
};
