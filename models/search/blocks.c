#include "models/search/blocks.h"

#include "models/base/integer.h"
#include "models/base/text.h"
#include "models/cost/driver/cost.h"
#include "models/kernel/compiled.h"
#include "models/report/figures.h"
#include "models/report/inputs.h"
#include "models/search/kernel_edits.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_THREADS = 64, MOST_THREADS = 1024, LEAST_WIDTH = 8, QUICK_WIDTH = 32, USUALLY_SHOWN = 5 };
/* The tree of a block's reduction, or a partial block, changes the work or the data by less. */
static const double same_problem = 1.05;

typedef struct {
    LaunchLoops loops;
    bool is_indexed[LAUNCH_AXES], is_read[LAUNCH_AXES]; /* the code has threadIdx; blockDim */
    bool is_scaled[LAUNCH_AXES];                        /* it multiplies blockIdx by blockDim */
    const Array *fixed_tile;
    bool has_barrier;
} BlockUse;

static void note_product(const Expr *product, void *context) {
    BlockUse *use = context;
    for (int axis = 0; axis < LAUNCH_AXES; axis++)
        use->is_scaled[axis] |= expr_mentions(product, use->loops.grid[axis]->loop.iterator) &&
                                expr_mentions(product, use->loops.block[axis]->loop.upper);
}

static void note_uses(BlockUse *use, const Expr *e) {
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        use->is_indexed[axis] |= expr_mentions(e, use->loops.block[axis]->loop.iterator);
        use->is_read[axis] |= expr_mentions(e, use->loops.block[axis]->loop.upper);
    }
    expr_each(e, EXPR_PRODUCT, note_product, use);
}

static void survey(Node *node, void *context) {
    BlockUse *use = context;
    use->has_barrier |= node_is_barrier(node);
    if (node->kind == NODE_ACCESS) {
        note_uses(use, node->access.offset);
        if (node->access.array->space == SPACE_SHARED && node->access.array->bytes)
            use->fixed_tile = node->access.array;
    } else if (node->kind == NODE_GUARD) {
        note_uses(use, node->guard.condition);
    } else if (node->kind == NODE_LOOP) {
        note_uses(use, node->loop.lower);
        note_uses(use, node->loop.upper);
    }
}

static BlockUse use_of(Arena *arena, const Nest *kernel) {
    BlockUse use = {.loops = launch_loops(launches_in(arena, &kernel->body).items[0])};
    nodes_walk(use.loops.body, survey, &use);
    return use;
}

Bindings blocks_rebind(Arena *arena, const Nest *kernel, const Bindings *bindings, const int64_t block[LAUNCH_AXES]) {
    BlockUse use = use_of(arena, kernel);
    Bindings changed = *bindings;
    changed.sizes = arena_copy(arena, bindings->sizes, kernel->sizes.count * sizeof *bindings->sizes);
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        int64_t *blocks = &changed.sizes[launch_size(kernel, LAUNCH_GRID + axis)].value, all;
        int64_t *threads = &changed.sizes[launch_size(kernel, LAUNCH_BLOCK + axis)].value;
        if (use.is_scaled[axis] && block[axis] > 0 && !__builtin_mul_overflow(*blocks, *threads, &all))
            *blocks = int_ceil_div(all, block[axis]);
        *threads = block[axis];
    }
    double reach = kernel_dynamic_reach(kernel, bindings);
    int64_t *shared = &changed.sizes[launch_size(kernel, LAUNCH_SHARED)].value;
    if (reach > 0)
        *shared = (int64_t)fmin(ceil((double)*shared * kernel_dynamic_reach(kernel, &changed) / reach), INT32_MAX);
    return changed;
}

const char *blocks_obstacle(Arena *arena, const Nest *nest) {
    if (!nest_is_kernel(nest))
        return "it is host code, whose launches are its own";
    BlockUse use = use_of(arena, nest);
    if (use.fixed_tile)
        return arena_printf(arena, "its shared array `%s` has a fixed size", use.fixed_tile->name);
    if (!use.is_scaled[0] && !use.has_barrier && kernel_relies_on_warps(use.loops.grid[LAUNCH_AXES - 1]))
        return "its threads work together only by shuffles, so it may assume that a block is one warp";
    return use.is_read[0] && use.is_indexed[0] ? NULL : "it does not read `blockDim.x`, so it assumes its block";
}

static const char *blocks_text(Arena *arena, const int64_t extents[LAUNCH_AXES]) {
    Text text = {.arena = arena};
    for (int axis = 0; axis < (extents[2] != 1 ? 3 : extents[1] != 1 ? 2 : 1); axis++)
        text_printf(&text, "%s%" PRId64, axis ? "," : "", extents[axis]);
    return text_string(&text);
}

static bool is_about(double a, double b) { return a <= same_problem * b && b <= same_problem * a; }

static void add_variant(Arena *arena, Comparison *comparison, const FunctionReport *report, const char *label) {
    VEC_PUSH(arena, comparison->variants, (Variant){.report = report, .series = label, .label = label});
}

static const char *flags_of(Arena *arena, const KernelShape *shape) {
    int64_t dynamic = shape->shared_bytes - shape->static_shared_bytes;
    return arena_printf(arena, "--block %s --grid %s%s", blocks_text(arena, shape->block),
                        blocks_text(arena, shape->grid),
                        dynamic ? arena_printf(arena, " --shared %" PRId64, dynamic) : "");
}

static void try_block(Arena *arena, Comparison *comparison, const AnalysisOptions *options,
                      const int64_t block[LAUNCH_AXES]) {
    const FunctionReport *base = comparison->variants.items[0].report;
    if (!memcmp(block, base->cost.gpu->shape->block, sizeof base->cost.gpu->shape->block))
        return;
    Bindings bindings = blocks_rebind(arena, base->nest, &base->bindings, block);
    AnalysisOptions changed = *options;
    changed.bindings = arena_copy(arena, &bindings, sizeof bindings);
    FunctionReport *report = cost_nest(arena, base->nest, base->target, &changed, POLICY_WRITTEN);
    comparison->searched++;
    inputs_fill(arena, report);
    if (!error_is_set(&report->cost.gpu->shape->failure) &&
        is_about(cost_work(&report->cost), cost_work(&base->cost)) &&
        is_about(report->cost.traffic.footprint_bytes, base->cost.traffic.footprint_bytes))
        add_variant(arena, comparison, report, flags_of(arena, report->cost.gpu->shape));
}

Comparison *blocks_search(Arena *arena, const FunctionReport *base, const AnalysisOptions *options, bool is_quick) {
    const KernelShape *shape = base->cost.gpu->shape;
    BlockUse use = use_of(arena, base->nest);
    Comparison *comparison = ARENA_NEW(arena, Comparison);
    add_variant(arena, comparison, base, "original");
    bool has_rows = use.is_read[1] && use.is_indexed[1];
    int64_t least = kernel_relies_on_warps(shape->launch) ? shape->warp_lanes : is_quick ? QUICK_WIDTH : LEAST_WIDTH;
    for (int64_t threads = LEAST_THREADS; threads <= MOST_THREADS; threads *= 2)
        for (int64_t x = least; x <= threads; x *= 2) {
            int64_t block[LAUNCH_AXES] = {x, has_rows ? threads / x / shape->block[2] : shape->block[1],
                                          shape->block[2]};
            int64_t all = block[0] * block[1] * block[2];
            if (all >= threads && all < 2 * threads && (!is_quick || !has_rows || x == least))
                try_block(arena, comparison, options, block);
        }
    comparison_rank(arena, comparison);
    return comparison;
}

Comparison *blocks_tune(Arena *arena, const FunctionReport *base, const AnalysisOptions *options, size_t shown) {
    Comparison *comparison = blocks_search(arena, base, options, false);
    size_t kept = 0, others = 0;
    VEC_EACH (variant, comparison->variants)
        if (variant->is_baseline || others++ < (shown ? shown : USUALLY_SHOWN))
            comparison->variants.items[kept++] = *variant;
    comparison->variants.count = kept;
    VEC_EACH (variant, comparison->variants) {
        if (variant->is_baseline)
            continue;
        FunctionReport *report = arena_copy(arena, variant->report, sizeof *report);
        report->legal = LEGAL_UNPROVED;
        report->obstacle =
            note_new(NOTE_EVIDENCE, report->loc,
                     "another block does the same work, but is not proved to give the same results", NULL);
        variant->report = report;
    }
    const char *original = flags_of(arena, base->cost.gpu->shape);
    VEC_PUSH(arena, comparison->conclusions,
             others ? arena_printf(arena, "The original is `%s`.", original)
                    : arena_printf(arena,
                                   "No other block than `%s` does the same work. If the grid has to follow it in "
                                   "another way, use `rafter compare --sweep block=64..1024` with a `--grid` over "
                                   "`blockDim.x`.",
                                   original));
    return comparison;
}
