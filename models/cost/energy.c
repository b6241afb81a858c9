/* The energy roofline (Choi, Bedard, Fowler and Vuduc 2013): joules = operations x energy per operation + bytes x
 * energy per byte. Unlike times, these always add. A target that lacks either figure is bounded by its rated power
 * instead. */
#include "models/cost/instructions.h"

/* NaN if some operation has no figure. */
static double arithmetic_joules(const Study *study, const Scope *scope) {
    double joules = 0;
    SITES_EACH (site, study->outline, scope) {
        if (!site_is_operation(site) || !(operation_charged_work(site) > 0))
            continue;
        Engine engine = operation_engine(study, site);
        joules += operation_charged_work(site) *
                  study->machine.target->arithmetic[engine.unit][engine.precision].joules_per_op.value;
    }
    return joules;
}

/* NaN if a memory that is used has no figure; a cache that has none is left out. */
static double traffic_joules(const Study *study, const Cost *cost) {
    double joules = 0;
    for (size_t k = 0; k < cost->traffic.levels.count; k++) {
        const Channel *channel = &study->machine.channels.items[k];
        Figure per_byte = channel->level ? channel->level->joules_per_byte : channel->region->joules_per_byte;
        double bytes = cost->traffic.levels.items[k].read_bytes + cost->traffic.levels.items[k].write_bytes;
        if (bytes > 0 && (figure_known(per_byte) || k >= study->machine.cache_count))
            joules += bytes * per_byte.value;
    }
    return joules;
}

static void fill_scope(const Study *study, const Scope *scope) {
    Cost *cost = study_cost(study, scope);
    double arithmetic = arithmetic_joules(study, scope), traffic = traffic_joules(study, cost);
    double rated = study->machine.target->watts.value * cost->expected.seconds / study->machine.ranks;
    cost->energy.joules = NAN;
    if (arithmetic + traffic > 0) {
        cost->energy.joules = arithmetic + traffic;
        cost->energy.basis = "from energy per operation and per byte";
    } else if (!isnan(rated)) {
        cost->energy.joules = rated;
        cost->energy.basis = "at most: the rated power for the expected time";
    } else if (arithmetic > 0 || traffic > 0) {
        cost->energy.joules = arithmetic > 0 ? arithmetic : traffic;
        cost->energy.basis =
            arithmetic > 0 ? "at least: from energy per operation alone" : "at least: from energy per byte alone";
    }
    cost->energy.ops_per_joule =
        cost->energy.joules > 0 ? (double)(cost->work.flops + cost->work.int_ops) / cost->energy.joules : NAN;
}

void energy_fill(const Study *study) {
    VEC_EACH (scope, study->outline->scopes)
        fill_scope(study, *scope);
}
