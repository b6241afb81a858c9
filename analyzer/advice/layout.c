/* The rules about how a loop meets its arrays' layout: strided-access and cache-conflict. */
#include "analyzer/advice/diagnosis.h"
#include "analyzer/advice/onset.h"
#include "analyzer/report/wording.h"
#include "models/base/integer.h"
#include "models/target/target.h"

static double line_bytes(const Trial *trial) { return figure_or(trial->target->levels.items[0].line_bytes, 64); }

static const ArrayCost *array_cost(const Cost *cost, const Site *site) {
    VEC_EACH (array, cost->traffic.arrays)
        if (array->name == site->node->access.array->name)
            return array;
    return NULL;
}

/* What the first cache would exchange for an array if its lines held only what is used. A line that is written is
 * often read first, which is no fault of the stride. */
static double needed_bytes(const ArrayCost *array) {
    double written = array->levels[0].write_bytes;
    return fmax(array->levels[0].read_bytes, fmin(written, array->levels[1].read_bytes)) + written;
}

/* What an array brings into the first cache only to leave it unused. */
static double wasted_bytes(const ArrayCost *array) {
    return level_bytes(&array->levels[1]) - excess_traffic * needed_bytes(array);
}

static double inner_stride(const Site *site) { return fabs(site->stride_bytes[scope_host(site->scope)->depth]); }

/* Whether the inner loop steps from one struct to the next. */
static bool walks_structs(const Site *site) {
    const StructField *field = site->node->access.field;
    return field && (double)field->struct_bytes == inner_stride(site);
}

/* Whether the loop's other accesses use the rest of each struct, so that this one skips nothing. */
static bool uses_whole_structs(const Trial *trial, const Scope *loop, const Site *site) {
    if (!walks_structs(site))
        return false;
    const Access *own = &site->node->access;
    int64_t covered = 0;
    for (int64_t before = -1; covered > before;) {
        before = covered;
        SITES_EACH (other, trial->outline, loop) {
            const Access *access = site_is_access(other) ? &other->node->access : NULL;
            if (access && access->array == own->array && access->field && access->field->offset_bytes <= covered)
                covered = int_max(covered, access->field->offset_bytes + access->bytes);
        }
    }
    return covered >= own->field->struct_bytes;
}

/* The access that wastes most in `loop`, if that is a good part of what the loop moves. */
static const Site *worst_stride(const Trial *trial, const Scope *loop) {
    const Cost *cost = trial_cost(trial, loop);
    const Site *worst = NULL;
    double most = wasted_share * level_bytes(&cost->traffic.levels.items[1]);
    SITES_EACH (site, trial->outline, loop) {
        if (!site_is_access(site) || !(site->runs > 0) || site->gathers ||
            !(inner_stride(site) >= stride_elements * (double)site->node->access.bytes))
            continue;
        const ArrayCost *array = array_cost(cost, site);
        if (array && wasted_bytes(array) > most && !uses_whole_structs(trial, loop, site)) {
            most = wasted_bytes(array);
            worst = site;
        }
    }
    return worst;
}

/* Where the lines stay in cache, a stride still keeps the loop from whole vectors. */
static const Site *stride_in_core(const Trial *trial, const Scope *loop) {
    const Limit held_by = trial_cost(trial, loop)->expected.held_by;
    if (!limit_is_ceiling(held_by, CEILING_LOAD_STORE) && !limit_is_ceiling(held_by, CEILING_LATENCY) &&
        !limit_is_ceiling(held_by, CEILING_NO_SIMD))
        return NULL;
    SITES_EACH (site, trial->outline, loop)
        if (site_is_access(site) && site->runs > 0 && !site->gathers && inner_stride(site) >= line_bytes(trial) &&
            !walks_structs(site))
            return site;
    return NULL;
}

/* The loop around `site` in which it moves least, if that is less than a line. */
static const Scope *densest_loop(const Trial *trial, const Site *site) {
    const Scope *densest = NULL;
    double least = fmin(line_bytes(trial), inner_stride(site));
    for (const Scope *scope = scope_host(site->scope)->parent; scope->node; scope = scope->parent) {
        double stride = fabs(site->stride_bytes[scope->depth]);
        if (stride > 0 && stride < least) {
            least = stride;
            densest = scope;
        }
    }
    return densest;
}

/* The step that makes `dense` the innermost of the loops down to `inner`. */
static Step order_step(const Trial *trial, const Scope *dense, const Scope *inner) {
    Step step = {.kind = STEP_ORDER};
    for (int depth = dense->depth + 1; depth <= inner->depth; depth++) {
        const Scope *scope = inner;
        while (scope->depth > depth)
            scope = scope->parent;
        VEC_PUSH(trial->arena, step.items, rewrite_loop_item(trial->arena, trial->function, scope->node));
    }
    VEC_PUSH(trial->arena, step.items, rewrite_loop_item(trial->arena, trial->function, dense->node));
    return step;
}

/* With each field in an array of its own, the lines fetched hold only what is used. The loop then takes the time of the
 * bytes that are left, or that of its lowest ceiling in the core. */
static Remedy separate_fields(const Trial *trial, const Site *site) {
    const Cost *cost = trial_cost(trial, scope_host(site->scope));
    const ArrayCost *array = array_cost(cost, site);
    double moved = level_bytes(&cost->traffic.levels.items[1]);
    double saved = fmax(level_bytes(&array->levels[1]) - needed_bytes(array), 0);
    double seconds = fmax(cost->expected.seconds * (moved - saved) / moved, cost->roof.compute_seconds);
    VEC_EACH (ceiling, cost->expected.ceilings)
        if (ceiling->kind == CEILING_LATENCY || ceiling->kind == CEILING_DIVIDE || ceiling->kind == CEILING_SPECIAL)
            seconds = fmax(seconds, ceiling->seconds);
    double total = trial->base->cost.expected.seconds;
    return (Remedy){.gain = total / (total - cost->expected.seconds + seconds)};
}

static Diagnosis describe_stride(const Trial *trial, const Site *site) {
    const Scope *loop = scope_host(site->scope);
    const ArrayCost *array = array_cost(trial_cost(trial, loop), site);
    double touched = fmax(array->levels[0].read_bytes, array->levels[0].write_bytes);
    double used =
        line_bytes(trial) * fmin(touched / fmax(array->levels[1].read_bytes, array->levels[1].write_bytes), 1);
    const char *harm = "has its elements moved one by one";
    if (inner_stride(site) > far_stride_lines * line_bytes(trial))
        used = (double)site->node->access.bytes;
    if (wasted_bytes(array) > 0)
        harm = arena_printf(trial->arena, "uses %.0f byte%s of each %.0f-byte line", used, round(used) == 1 ? "" : "s",
                            line_bytes(trial));
    return (Diagnosis){
        .rule = RULE_STRIDED_ACCESS,
        .span = diagnosis_span(site->node),
        .subject = site_name(site),
        .level = 1,
        .message = arena_printf(trial->arena, "`%s` jumps %s on each iteration of the inner loop and %s",
                                site_name(site), quantity_bytes(inner_stride(site)).text, harm),
    };
}

/* The user can often see what the proof cannot. It has no steps, since those are taken to be legal. */
static void suggest_unproved(const Trial *trial, const Site *site, const char *action, const Remedy *failed,
                             Diagnosis *found) {
    *found = describe_stride(trial, site);
    found->remedy = *failed->unproved;
    found->remedy.steps = (StepList){0};
    action = arena_printf(trial->arena, "if that keeps the results, which is not proved, %s", action);
    found->help = diagnosis_help(trial, action, &found->remedy);
    VEC_PUSH(trial->arena, found->notes, note_new(NOTE_EVIDENCE, failed->obstacle.loc, failed->obstacle.message, NULL));
}

/* Each hot loop's interchange is kept if it adds to the gain of those before. */
static void try_interchange(const Trial *trial, const Site *site, double least_gain, Diagnosis *found) {
    const Scope *dense = densest_loop(trial, site);
    if (!dense)
        return;
    StepList steps = steps_append(trial->arena, found->remedy.steps, order_step(trial, dense, scope_host(site->scope)));
    double so_far = found->remedy.steps.count ? found->remedy.gain : 0;
    Remedy remedy = trial_steps(trial, steps, fmax(noticeable_gain * so_far, least_gain));
    const char *action = "interchange the loops";
    if (dense->node->loop.variable && !found->remedy.steps.count)
        action = arena_printf(trial->arena, "make `%s` the inner loop", dense->node->loop.variable);
    if (remedy.unproved && remedy.unproved->gain >= ample_gain && !found->remedy.nest)
        suggest_unproved(trial, site, action, &remedy, found);
    if (!remedy.nest)
        return;
    if (found->remedy.steps.count)
        VEC_PUSH(trial->arena, found->notes,
                 note_new(NOTE_EVIDENCE, site->node->loc, describe_stride(trial, site).message, NULL));
    else
        *found = describe_stride(trial, site);
    found->remedy = remedy;
    found->help = diagnosis_help(trial, action, &remedy);
}

static Note padding_note(const Trial *trial, const Site *site) {
    const StructField *field = site->node->access.field;
    const char *message =
        arena_printf(trial->arena, "or order the %s's %ss by size, which saves %d of its %d bytes in padding",
                     diagnosis_terms(trial)->record, diagnosis_terms(trial)->member, (int)field->spare_bytes,
                     (int)field->struct_bytes);
    return note_new(NOTE_EVIDENCE, site->node->loc, message, NULL);
}

NoteList diagnosis_padding_notes(const Trial *trial) {
    const Cost *cost = &trial->base->cost;
    size_t last = cost->traffic.levels.count - 1;
    double most = wasted_share * level_bytes(&cost->traffic.levels.items[last]);
    const Site *worst = NULL;
    VEC_EACH (site, trial->outline->sites) {
        const StructField *field = site_is_access(site) ? site->node->access.field : NULL;
        const ArrayCost *array = field && field->spare_bytes ? array_cost(cost, site) : NULL;
        double spare =
            array ? level_bytes(&array->levels[last]) * (double)field->spare_bytes / (double)field->struct_bytes : 0;
        worst = spare > most ? site : worst;
        most = fmax(most, spare);
    }
    NoteList notes = {0};
    if (worst && worst->node->access.field)
        VEC_PUSH(trial->arena, notes, padding_note(trial, worst));
    return notes;
}

Diagnosis diagnose_stride(const Trial *trial) {
    Diagnosis found = {0};
    ScopeList hot = trial_hot_loops(trial);
    VEC_EACH (loop, hot) {
        const Site *site = worst_stride(trial, *loop), *cached = site ? NULL : stride_in_core(trial, *loop);
        if (cached && !onset_assumed_sizes(trial).count)
            try_interchange(trial, cached, ample_gain, &found);
        if (!site)
            continue;
        /* Lines that only conflicts evict would have been used in full, so the stride is at fault only if another order
         * is plainly better. */
        const ArrayCost *array = array_cost(trial_cost(trial, *loop), site);
        bool conflicts = array->levels[1].conflict_bytes > conflict_waste_share * wasted_bytes(array);
        if (!found.message && !conflicts)
            found = describe_stride(trial, site);
        try_interchange(trial, site, conflicts ? conflict_order_gain : noticeable_gain, &found);
        if (found.remedy.gain > 0 || conflicts || !walks_structs(site))
            continue;
        found.remedy = separate_fields(trial, site);
        const char *action = arena_printf(trial->arena, "%s%s` in an array of its own",
                                          rule_split_remedy(trial->function->language), site->node->access.array->name);
        found.help = diagnosis_help(trial, action, &found.remedy);
        if (site->node->access.field->spare_bytes)
            VEC_PUSH(trial->arena, found.notes, padding_note(trial, site));
    }
    found.is_minor = found.remedy.gain < worthwhile_gain;
    return found;
}

/* The level that conflicts in the cache above it cost most time; 0 if they are a small part of every level's. */
static size_t most_conflicted_level(const Cost *cost) {
    size_t worst = 0;
    double most = 0;
    for (size_t k = 1; k < cost->traffic.levels.count; k++) {
        const LevelCost *level = &cost->traffic.levels.items[k];
        double share = level_conflict_share(level);
        if (share > conflict_share && share * level->seconds > most) {
            most = share * level->seconds;
            worst = k;
        }
    }
    return worst;
}

/* The first long stride, from the inner loop outwards; 0 if there is none. */
static double row_stride(const Site *site) {
    for (const Scope *scope = site->scope; scope->node; scope = scope->parent)
        if (fabs(site->stride_bytes[scope->depth]) > row_elements * (double)site->node->access.bytes)
            return fabs(site->stride_bytes[scope->depth]);
    return 0;
}

/* The access to `array` that runs most often, and of those the one that strides in the innermost loop. */
static const Site *busiest_access(const Trial *trial, const ArrayCost *array) {
    const Site *busiest = NULL;
    VEC_EACH (site, trial->outline->sites)
        if (site_is_access(site) && site->node->access.array->name == array->name && row_stride(site) > 0 &&
            (!busiest || site->runs * fmax(inner_stride(site), 1) > busiest->runs * fmax(inner_stride(busiest), 1)))
            busiest = site;
    return busiest;
}

/* One line more in each row moves the next row on by one set. */
Diagnosis diagnose_conflict(const Trial *trial) {
    Arena *arena = trial->arena;
    const Cost *cost = &trial->base->cost;
    size_t k = most_conflicted_level(cost);
    Step pad = {.kind = STEP_PAD};
    const Site *worst = NULL;
    double most = 0;
    VEC_EACH (array, cost->traffic.arrays) {
        const Site *site = k ? busiest_access(trial, array) : NULL;
        if (!site ||
            array->levels[k].conflict_bytes < conflict_array_share * cost->traffic.levels.items[k].conflict_bytes)
            continue;
        StepItem item = rewrite_array_item(site->node->access.array);
        item.numbers[item.number_count++] =
            (int64_t)ceil(line_bytes(trial) * 8 / precision_bits(site->node->access.element));
        step_add(arena, &pad, item);
        if (!worst || array->levels[k].conflict_bytes > most ||
            (array->levels[k].conflict_bytes == most && item.id < worst->node->access.array->index)) {
            most = array->levels[k].conflict_bytes;
            worst = site;
        }
    }
    Remedy remedy = worst ? trial_steps(trial, steps_append(arena, (StepList){0}, pad), noticeable_gain) : (Remedy){0};
    if (!worst || !remedy.nest)
        return (Diagnosis){0};
    const LevelCost *level = &cost->traffic.levels.items[k];
    const Level *cache = &trial->target->levels.items[k < trial->target->levels.count ? k - 1 : 0];
    return (Diagnosis){
        .rule = RULE_CACHE_CONFLICT,
        .span = diagnosis_span(worst->node),
        .subject = worst->node->access.array->name,
        .message =
            arena_printf(arena,
                         "%ss of `%s`, %s apart, evict each other from the %.0f-way %s and make %s "
                         "move %s times the bytes",
                         diagnosis_terms(trial)->row, worst->node->access.array->name,
                         quantity_bytes(row_stride(worst)).text, figure_or(cache->ways, 1), cache->name, level->name,
                         quantity_plain(level_bytes(level) / (level_bytes(level) - level->conflict_bytes)).text),
        .help = diagnosis_help(trial, arena_printf(arena, "pad each %s", diagnosis_terms(trial)->row), &remedy),
        .remedy = remedy,
        .is_minor = remedy.gain < worthwhile_gain,
    };
}
