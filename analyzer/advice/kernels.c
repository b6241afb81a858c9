/* The rules for GPU kernels. No remedy here is a proved rewrite: each is costed on a changed copy of the nest. */
#include "analyzer/advice/diagnosis.h"

#include "models/base/quantity.h"
#include "models/base/text.h"
#include "models/kernel/warps.h"
#include "models/nest/tree.h"
#include "models/search/blocks.h"
#include "models/search/kernel_edits.h"
#include "models/search/variant.h"

#include <inttypes.h>

static const KernelCost *launch_in(const FunctionReport *isolated) {
    const LoopReport *loop = isolated->loops.items[0];
    while (!loop->cost.gpu)
        loop = loop->loops.items[0];
    return loop->cost.gpu;
}

/* Keeps the remedy that gains most. They are offered simplest first, so a later one must be plainly better. */
static void offer(const Trial *trial, Diagnosis *diagnosis, const FunctionReport *report, const char *action) {
    if (!report || report->cost.certainty == CERTAINTY_INCOMPLETE)
        return;
    Remedy remedy = {.nest = report->nest,
                     .report = report,
                     .gain = trial->base->cost.expected.seconds / report->cost.expected.seconds};
    if (!isfinite(remedy.gain) || remedy.gain < slight_gain ||
        (diagnosis->remedy.gain >= worthwhile_gain ? simpler_remedy_share : 1) * remedy.gain <= diagnosis->remedy.gain)
        return;
    diagnosis->remedy = remedy;
    diagnosis->help = diagnosis_help(trial, action, &remedy);
    diagnosis->is_minor = remedy.gain < worthwhile_gain;
}

static const FunctionReport *cost_of(const Trial *trial, const Nest *changed) {
    return changed && trial_may_go_on(trial->budget) ? trial_at(trial, changed, trial->options.bindings) : NULL;
}

static double request_units(const Array *array, RequestCost cost) {
    return array->space == SPACE_SHARED ? cost.turns : cost.sectors;
}

/* The access to `space` that wastes most, if its requests cost plainly more than they need. Where data gives the
 * addresses, that cost is only a guess. `passed` is by array, or NULL. */
static const Node *most_wasteful(const Trial *trial, const KernelCost *gpu, MemorySpace space, const bool *passed) {
    const Node *worst = NULL;
    double most = 0;
    VEC_EACH (site, trial->outline->sites) {
        const Access *access = &site->node->access;
        if (!gpu->nodes || !site_is_access(site) || access->array->space != space ||
            expr_has(access->offset, EXPR_DATA) || (passed && passed[access->array->index]))
            continue;
        const WarpNode *own = &gpu->nodes[site->node->id];
        double each = request_units(access->array, own->each), ideal = request_units(access->array, own->ideal);
        if (!own->is_unsampled && each >= wasteful_request * ideal && own->requests * (each - ideal) > most) {
            most = own->requests * (each - ideal);
            worst = site->node;
        }
    }
    return worst;
}

static Diagnosis about_access(Rule rule, const Node *node) {
    return (Diagnosis){rule, diagnosis_span(node), node->access.text ? node->access.text : node->access.array->name,
                       .is_minor = true};
}

static void offer_exchange(const Trial *trial, Diagnosis *diagnosis, const KernelShape *shape) {
    if (shape->block[1] == 1 || shape->launch->loop.launch->has_any_grid)
        return;
    const char *action = "exchange `threadIdx.x` and `threadIdx.y`";
    if (shape->block[0] != shape->block[1])
        action = arena_printf(trial->arena, "%s, and `blockDim` likewise, in a block of %" PRId64 "x%" PRId64, action,
                              shape->block[1], shape->block[0]);
    offer(trial, diagnosis, cost_of(trial, kernel_exchange_threads(trial->arena, trial->nest, shape->launch)), action);
}

/* Mending one array gains little while another wastes as much, so the next worst are added in turn. */
static void offer_layouts(const Trial *trial, Diagnosis *diagnosis, const KernelCost *gpu, const Node *worst) {
    Arena *arena = trial->arena;
    bool *passed = ARENA_ARRAY(arena, bool, trial->nest->arrays.count);
    StringList names = {0};
    const Nest *changed = trial->nest;
    for (const Node *node = worst; node && changed && names.count < MOST_TRANSPOSED_ARRAYS;
         node = most_wasteful(trial, gpu, SPACE_GLOBAL, passed)) {
        passed[node->access.array->index] = true;
        VEC_PUSH(arena, names, node->access.array->name);
        changed = kernel_transpose_array(arena, changed, trial->options.bindings, gpu->shape->launch, &node->access);
        const char *list = strings_join(arena, &names, "` and `");
        offer(trial, diagnosis, cost_of(trial, changed),
              worst->access.field
                  ? arena_printf(arena, "keep each %s of `%s` in an array of its own", diagnosis_terms(trial)->member,
                                 list)
                  : arena_printf(arena, "store `%s` transposed, or reach %s through a tile in shared memory", list,
                                 names.count > 1 ? "each" : "it"));
    }
}

Diagnosis diagnose_uncoalesced(const Trial *trial) {
    Arena *arena = trial->arena;
    const KernelCost *gpu = launch_in(trial->base);
    const Node *node = most_wasteful(trial, gpu, SPACE_GLOBAL, NULL);
    if (!node)
        return (Diagnosis){0};
    const WarpNode *own = &gpu->nodes[node->id];
    Diagnosis diagnosis = about_access(RULE_UNCOALESCED, node);
    diagnosis.message = arena_printf(
        arena, "a warp's %s `%s` touches %s sectors of %" PRId64 " bytes, where %s would hold its data",
        node->access.write ? "store to" : "load of", diagnosis.subject, quantity_plain(own->each.sectors).text,
        request_sector_bytes(trial->target), quantity_plain(own->ideal.sectors).text);
    Diagnosis unmended = diagnosis;
    offer_exchange(trial, &diagnosis, gpu->shape);
    if (diagnosis.remedy.report &&
        launch_in(diagnosis.remedy.report)->sectors_per_request * about_equal > gpu->sectors_per_request)
        diagnosis = unmended; /* it only hands the waste to another access */
    if (diagnosis.remedy.gain < ample_gain)
        offer_layouts(trial, &diagnosis, gpu, node);
    return diagnosis;
}

static void offer_padding(const Trial *trial, Diagnosis *diagnosis, const Access *access, int64_t row_bytes,
                          bool is_row) {
    Arena *arena = trial->arena;
    const Array *array = access->array;
    int64_t gap = 0;
    const Nest *padded = kernel_pad_shared(arena, trial->nest, trial->options.bindings,
                                           launch_in(trial->base)->shape->launch, array, row_bytes, &gap);
    if (!padded)
        return;
    int64_t elements = row_bytes / access->bytes;
    offer(trial, diagnosis, cost_of(trial, padded),
          is_row ? arena_printf(arena, "pad each row of `%s` from %" PRId64 " to %" PRId64 " elements", array->name,
                                elements, elements + gap / access->bytes)
                 : arena_printf(arena, "leave a gap of %" PRId64 " bytes after every %" PRId64 " of `%s`", gap,
                                row_bytes, array->name));
}

Diagnosis diagnose_bank_conflict(const Trial *trial) {
    const KernelCost *gpu = launch_in(trial->base);
    const Node *node = most_wasteful(trial, gpu, SPACE_SHARED, NULL);
    if (!node)
        return (Diagnosis){0};
    const WarpNode *own = &gpu->nodes[node->id];
    const Array *array = node->access.array;
    Diagnosis diagnosis = about_access(RULE_BANK_CONFLICT, node);
    diagnosis.message =
        arena_printf(trial->arena, "a warp's %s `%s` takes %s turns in the banks of shared memory, where %s would do",
                     node->access.write ? "store to" : "load of", diagnosis.subject,
                     quantity_plain(own->each.turns).text, quantity_plain(own->ideal.turns).text);
    int64_t row = 0, banks = (int64_t)(GPU_FIGURE(trial->target, banks) * GPU_FIGURE(trial->target, bank_bytes));
    if (array->rank > 1 && bindings_evaluate(trial->options.bindings, array->stride_bytes[array->rank - 2], &row) &&
        (double)row >= row_elements * (double)node->access.bytes)
        offer_padding(trial, &diagnosis, &node->access, row, true);
    if (diagnosis.is_minor && banks > 0 && row != banks)
        offer_padding(trial, &diagnosis, &node->access, banks, false);
    if (diagnosis.is_minor)
        offer_exchange(trial, &diagnosis, gpu->shape);
    return diagnosis;
}

static void offer_block(const Trial *trial, Diagnosis *diagnosis) {
    Arena *arena = trial->arena;
    if (blocks_obstacle(arena, trial->nest) || !trial_may_go_on(trial->budget))
        return;
    const Comparison *found = blocks_search(arena, trial->base, &trial->options, true);
    trial->budget->left -= (int64_t)found->searched * variant_expense(trial->base);
    const Variant *best = comparison_winner(found);
    if (best)
        offer(trial, diagnosis, best->report, arena_printf(arena, "change the block (%s)", best->label));
}

/* Registers that the user gave stay what they are under any bounds, so they are given again. */
static void offer_registers(const Trial *trial, Diagnosis *diagnosis, const KernelShape *shape, int64_t blocks) {
    Arena *arena = trial->arena;
    const Nest *bounded = kernel_bound_launch(arena, trial->nest, shape->launch, shape->threads, blocks);
    Trial fewer = *trial;
    if (!shape->estimates_registers) {
        const Node *launch = launches_in(arena, &bounded->body).items[0];
        Setting setting = {SETTING_SIZE, FROM_FLAG, .name = launch_key_flag(KEY_REGISTERS), .size = shape->registers};
        while (setting.size > 1 &&
               shape_of(arena, bounded, launch, trial->options.bindings, trial->target, setting.size)
                       ->room[OCCUPANCY_REGISTERS] < blocks)
            setting.size -= setting.size % REGISTER_STEP ? setting.size % REGISTER_STEP : REGISTER_STEP;
        setting.formulas = arena_printf(arena, "%" PRId64, setting.size);
        fewer.options.settings = (SettingList){0};
        VEC_PUSH(arena, fewer.options.settings, setting);
    }
    offer(trial, diagnosis, cost_of(&fewer, bounded),
          arena_printf(arena, "use fewer registers, as `__launch_bounds__(%" PRId64 ", %" PRId64 ")` asks",
                       shape->threads, blocks));
}

static void offer_shared(const Trial *trial, Diagnosis *diagnosis, const KernelShape *shape) {
    int64_t bytes = shape->shared_bytes / 2;
    offer(trial, diagnosis, cost_of(trial, kernel_set_shared(trial->arena, trial->nest, shape->launch, bytes)),
          arena_printf(trial->arena, "do the same with %s of shared memory in a block",
                       quantity_bytes((double)bytes).text));
}

static bool assumes_block(const Trial *trial) {
    size_t size = launch_size(trial->nest, LAUNCH_BLOCK);
    return size != SIZE_MAX && trial->options.bindings->sizes[size].from == FROM_ASSUMED;
}

static const char *occupancy_cause(const Trial *trial, const KernelShape *shape) {
    Arena *arena = trial->arena;
    if (shape->waves < 1)
        return arena_printf(arena, "its grid has %.0f blocks for %.0f multiprocessors", shape->blocks,
                            trial->target->cores.value);
    if (shape->limit == OCCUPANCY_REGISTERS)
        return arena_printf(arena, "a thread has %s%" PRId64 " registers", shape->estimates_registers ? "about " : "",
                            shape->registers);
    if (shape->limit == OCCUPANCY_SHARED)
        return arena_printf(arena, "a block has %s of shared memory", quantity_bytes((double)shape->shared_bytes).text);
    return arena_printf(arena, "a block has %" PRId64 " threads", shape->threads);
}

Diagnosis diagnose_occupancy(const Trial *trial) {
    Arena *arena = trial->arena;
    const KernelShape *shape = launch_in(trial->base)->shape;
    double occupancy = shape->occupancy * fmin(shape->waves, 1);
    if (occupancy > low_occupancy || shape->launch->loop.launch->has_any_grid || assumes_block(trial))
        return (Diagnosis){0};
    Diagnosis diagnosis = {RULE_LOW_OCCUPANCY, .subject = shape->launch->loop.launch->name, .is_minor = true};
    offer_block(trial, &diagnosis);
    if (diagnosis.is_minor && shape->waves > 1 && shape->limit == OCCUPANCY_REGISTERS)
        offer_registers(trial, &diagnosis, shape, shape->resident_blocks + (shape->resident_blocks + 1) / 2);
    if (diagnosis.is_minor && shape->waves > 1 && shape->limit == OCCUPANCY_SHARED)
        offer_shared(trial, &diagnosis, shape);
    if (diagnosis.help) /* low occupancy is no fault in itself */
        diagnosis.message = arena_printf(arena, "`%s` has an occupancy of %.2g%%, since %s", diagnosis.subject,
                                         100 * occupancy, occupancy_cause(trial, shape));
    return diagnosis;
}

/* The nest's copies alone, each made once. */
static double seconds_to_copy_once(const Trial *trial) {
    Nest *once = arena_copy(trial->arena, trial->nest, sizeof *once);
    NodeList nodes = tree_flatten(trial->arena, &trial->nest->body);
    once->body = (NodeList){0};
    once->assumptions.count = 0;
    VEC_EACH (node, nodes)
        if (node_is_copy(*node) && trial->base->measure->nodes[(*node)->id].runs[CASE_ESTIMATE] > 0)
            VEC_PUSH(trial->arena, once->body, *node);
    return trial_at(trial, once, trial->options.bindings)->cost.link.seconds;
}

Diagnosis diagnose_transfer(const Trial *trial, bool is_program) {
    Arena *arena = trial->arena;
    const Cost *cost = &trial->base->cost;
    double kernels = cost->expected.seconds - cost->link.seconds;
    if (!(cost->link.seconds > kernels) || !(kernels > 0))
        return (Diagnosis){0};
    Diagnosis diagnosis = {RULE_TRANSFER_BOUND, .subject = ""};
    VEC_EACH (ceiling, cost->expected.ceilings)
        if (ceiling->kind == CEILING_TRANSFER)
            diagnosis.span = (SourceSpan){ceiling->loc, ceiling->loc};
    diagnosis.message = arena_printf(arena, "`%s` takes %s to copy %s between host and device, and %s in its kernels",
                                     trial->nest->name, quantity_seconds(cost->link.seconds).text,
                                     quantity_bytes(cost->link.bytes).text, quantity_seconds(kernels).text);
    diagnosis.remedy.gain = cost->expected.seconds / (kernels + seconds_to_copy_once(trial));
    const char *action = "keep the data on the device, and copy it once, outside the loop, if the host can do without";
    if (!(diagnosis.remedy.gain >= worthwhile_gain)) {
        diagnosis.remedy.gain = cost->expected.seconds / kernels;
        diagnosis.is_minor = is_program; /* which has to copy its data once */
        action = "keep the data on the device from call to call";
    }
    diagnosis.help = diagnosis_help(trial, action, &diagnosis.remedy);
    return diagnosis;
}
