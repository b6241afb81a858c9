/* What the target makes worth saying about a function. None of it changes the certainty, which is about the source. */
#include "models/base/quantity.h"
#include "models/cost/instructions.h"
#include "models/cost/matrix_misses.h"
#include "models/cost/model.h"
#include "models/report/figures.h"

static void remark_as(NoteCode code, const Study *study, const Scope *scope, const char *message, const char *remedy) {
    SourceLoc loc = scope->node ? scope->node->loc : study->outline->nest->loc;
    notes_add(study, scope, note_new(code, loc, message, remedy));
}

static void remark(const Study *study, const Scope *scope, const char *message, const char *remedy) {
    remark_as(NOTE_TARGET_CAVEAT, study, scope, message, remedy);
}

static const char *precision_remark(const Study *study, Precision precision, Engine engine) {
    const Target *target = study->machine.target;
    const char *name = precision_name(precision);
    bool lacks = machine_lacks(&study->machine, precision);
    if (target->emulated[precision])
        return arena_printf(study->arena, "%s does %s in software%s", target->name, name,
                            engine.exists ? "" : ", at a rate that is not known, so its time is left out");
    if (!engine.exists)
        return arena_printf(study->arena,
                            lacks ? "%s is unsupported on %s, so its time is left out"
                                  : "no rate is known for %s on %s, so its time is left out",
                            name, target->name);
    if (lacks && precision_is_integer(precision) && precision_bits(engine.precision) < precision_bits(precision))
        return arena_printf(study->arena,
                            "%s has no %s arithmetic of its own: it is taken to be the summing and rescaling of the %s "
                            "products, and timed at their rate",
                            target->name, name, precision_name(engine.precision));
    if (precision_bits(engine.precision) < precision_bits(precision) || engine.precision == precision)
        return NULL;
    return arena_printf(study->arena,
                        lacks ? "%s is unsupported on %s: it is timed as %s"
                              : "%s has no roof of its own for such arithmetic on %s: it is timed as %s",
                        name, target->name, precision_name(engine.precision));
}

static void remark_on_precisions(const Study *study) {
    const char *said[PRECISION_COUNT] = {0};
    SourceLoc said_at[PRECISION_COUNT];
    VEC_EACH (site, study->outline->sites) {
        if (!site_is_operation(site) || !(operation_charged_work(site) > 0))
            continue;
        Precision precision = site->node->operation.precision;
        Engine engine = operation_engine(study, site);
        if (engine.exists && engine.precision == precision && !study->machine.target->emulated[precision])
            continue;
        if (!said[precision]) {
            said[precision] = precision_remark(study, precision, engine);
            said_at[precision] = site->node->loc;
        }
        if (said[precision])
            notes_add(study, site->scope,
                      note_about(NOTE_PRECISION_LACKING, precision_name(precision), said_at[precision], said[precision],
                                 NULL));
    }
}

static void remark_on_memories(const Study *study, const Scope *function) {
    const Machine *machine = &study->machine;
    Fit *fit = &study_cost(study, function)->traffic.fit;
    *fit = FIT_YES;
    for (size_t k = machine->cache_count; k < machine->channels.count; k++) {
        const Channel *channel = &machine->channels.items[k];
        double capacity = channel->level ? channel->level->bytes.value : channel->region->bytes.value, bytes = 0;
        VEC_EACH (array, study->measure->footprint.arrays) {
            if (machine->home[array->array] != k)
                continue;
            bytes += array->bytes * machine->ranks;
            if (channel->region && channel->region->read_only && array->written_bytes > 0)
                remark_as(NOTE_DOES_NOT_FIT, study, function,
                          arena_printf(study->arena, "`%s` is written to, but %s is read-only",
                                       study->outline->nest->arrays.items[array->array]->name, channel->name),
                          NULL);
        }
        if (*fit != FIT_NO && bytes > 0 && !(bytes <= capacity))
            *fit = isnan(capacity) ? FIT_UNKNOWN : FIT_NO;
        if (bytes > capacity)
            remark_as(NOTE_DOES_NOT_FIT, study, function,
                      arena_printf(study->arena, "the data does not fit: it takes %s of %s, which holds %s",
                                   quantity_bytes(bytes).text, channel->name, quantity_bytes(capacity).text),
                      machine->target->regions.count ? "--with 'place ARRAY=REGION' moves an array elsewhere" : NULL);
    }
}

static bool holds_tile_loop(const Scope *scope) {
    bool found = scope->steps_tiles;
    VEC_EACH (child, scope->children)
        found = found || holds_tile_loop(*child);
    return found;
}

/* Whether it only starts or finishes results: it sums nothing, and goes through each array once, along the rows. */
static bool streams_through(const Study *study, const Scope *tile) {
    SITES_EACH (site, study->outline, tile) {
        for (const Scope *scope = site->scope; scope != tile->parent; scope = scope->parent)
            if (scope->carries != CARRIES_NOTHING)
                return false;
        if (!site_is_access(site) || site->scope->children.count)
            continue;
        const Access *access = &site->node->access;
        if (!(fabs(site->stride_bytes[site->scope->depth]) <= (double)access->bytes) && site_is_load(site))
            return false;
        SITES_EACH (other, study->outline, tile)
            if (site_is_access(other) && other->node->access.array == access->array &&
                other->node->access.offset != access->offset)
                return false;
    }
    return true;
}

/* Whether it only copies or fills, beside the nest's work. */
static bool only_moves(const Study *study, const Scope *tile) {
    return cost_work(study_cost(study, tile)) == 0 && cost_work(study_cost(study, study->outline->scopes.items[0])) > 0;
}

/* A tile is one run of the outermost loop that walks a window and has no more tile loops in it. It has to fit the
 * largest scratchpad, unless the best schedule can stream it through. */
static void remark_on_tiles(const Study *study, const Scope *scope, const Level *pad, double capacity) {
    if (!scope->bounded_by || holds_tile_loop(scope)) {
        VEC_EACH (child, scope->children)
            remark_on_tiles(study, *child, pad, capacity);
        return;
    }
    double bytes = study_cost(study, scope)->traffic.footprint_bytes;
    bool is_best = options_policy(study->options, study->machine.target) == POLICY_BEST && scope->tuned;
    if (bytes > capacity && !(is_best && (streams_through(study, scope) || only_moves(study, scope))))
        remark_as(NOTE_DOES_NOT_FIT, study, scope,
                  arena_printf(study->arena, "a tile takes %s and does not fit in the %s of scratchpad in %s",
                               quantity_bytes(bytes).text, quantity_bytes(capacity).text, pad->name),
                  "`rafter tune` finds tiles that fit");
}

static void remark_on_scratchpads(const Study *study, const Scope *function) {
    const Level *largest = NULL;
    double capacity = 0;
    VEC_EACH (level, study->machine.target->levels) {
        double bytes = level->kind == LEVEL_SCRATCHPAD ? level->bytes.value : level->scratchpad_bytes.value;
        if (bytes > capacity) {
            capacity = bytes;
            largest = level;
        }
    }
    if (largest)
        remark_on_tiles(study, function, largest, capacity);
}

static void remark_on_options(const Study *study, const Scope *function) {
    const Machine *machine = &study->machine;
    const Target *target = machine->target;
    Arena *arena = study->arena;
    const Build *build = function->tuned ? NULL : study->options->build;
    if (build && build->unread)
        remark(study, function,
               arena_printf(arena,
                            "the compiler's output was not read, as %s; the expected times go by its flags alone",
                            build->unread),
               NULL);
    for (size_t k = 0; build && k < build->loops.count; k++)
        if (build->loops.items[k].is_interchanged)
            remark(study, function,
                   arena_printf(arena,
                                "the compiler interchanges the loop at line %d with the one around it; the figures are "
                                "for the loops as written",
                                build->loops.items[k].loc.line),
                   "make the same interchange with `--with 'order ...'`");
    if (build && build->is_unoptimised)
        remark(study, function, "the expected times of an unoptimised build are rough, and leave out its calls",
               "give the `-O` flag of the build that matters, after `--`");
    if (fmax(study->options->threads, 1) * machine->ranks > machine->cores)
        remark(study, function,
               arena_printf(arena, "%s has only %d core%s, which the threads and ranks share", target->name,
                            machine->cores, machine->cores == 1 ? "" : "s"),
               NULL);
    if (machine->numa != NUMA_LOCAL && figure_or(target->numa_domains, 1) <= 1)
        remark(study, function, arena_printf(arena, "%s is one NUMA domain, so --numa changes nothing", target->name),
               NULL);
    else if (machine->numa != NUMA_LOCAL && !figure_known(target->remote_bandwidth))
        remark(study, function,
               arena_printf(arena, "the bandwidth between the NUMA domains of %s is not known, and limits nothing here",
                            target->name),
               "give it in a target file that extends this one");
    if (machine->model->caveat && function->children.count)
        remark(study, function, machine->model->caveat, NULL);
}

static void remark_on_bandwidths(const Study *study, const Scope *function) {
    const Machine *machine = &study->machine;
    const Cost *cost = study_cost(study, function);
    for (size_t k = 0; k < cost->traffic.levels.count; k++) {
        const LevelCost *level = &cost->traffic.levels.items[k];
        size_t lender = machine_timed_as(machine, k);
        if (!(level_bytes(level) > 0) || (lender == k && (k < machine->cache_count || !isnan(level->seconds))))
            continue;
        const char *instead = lender == k ? "the verdict leaves it out"
                              : k < machine->cache_count
                                  ? "the bound leaves it out and the expected time takes that of "
                                  : "it is timed as part of ";
        remark(study, function,
               arena_printf(study->arena, "the bandwidth of %s is not known, so %s%s", level->name, instead,
                            lender == k ? "" : machine->channels.items[lender].name),
               "give it in a target file that extends this one");
    }
}

void remarks_fill(const Study *study) {
    const Scope *function = study->outline->scopes.items[0];
    remark_on_precisions(study);
    matrix_misses_fill(study);
    remark_on_memories(study, function);
    remark_on_scratchpads(study, function);
    remark_on_bandwidths(study, function);
    remark_on_options(study, function);
    if (study->machine.model->add_remarks)
        study->machine.model->add_remarks(study);
}
