/* What the warps of a kernel ask of the first level. Its traffic is the sectors of global and local memory, as a
 * profiler counts it; shared and constant memory have ceilings of their own. */
#include "models/cost/gpu/launch.h"
#include "models/kernel/warps.h"

static const double most_unsampled_share = 0.05; /* of the instructions, with no note */
static const double most_error = 0.05 / 3;       /* likewise */

static void count_access(const Study *study, const Site *site, KernelCost *gpu, Flow *flow, double *sectors) {
    const Access *access = &site->node->access;
    const WarpNode *own = &gpu->nodes[site->node->id];
    if (access->is_atomic && !access->write) /* it is one request with its store */
        return;
    double bytes = own->requests * own->each.sectors * (double)request_sector_bytes(study->machine.target);
    *(access->write ? &flow->write_bytes : &flow->read_bytes) = bytes;
    if (access->array->space == SPACE_GLOBAL) {
        gpu->requests += own->requests;
        *sectors += own->requests * own->each.sectors;
    } else if (access->array->space == SPACE_SHARED) {
        *(access->write ? &gpu->shared_store_wavefronts : &gpu->shared_load_wavefronts) +=
            own->requests * own->each.turns;
    }
}

static void count_launch(const Study *study, const Scope *launch, SiteTraffic *traffic) {
    const KernelShape *shape = study_shape(study, launch);
    KernelCost *gpu = study_cost(study, launch)->gpu;
    gpu->nodes = warps_count(study->arena, study->outline->nest, shape, study->options->bindings, study->measure,
                             study->machine.target);
    gpu->requests = gpu->shared_load_wavefronts = gpu->shared_store_wavefronts = 0;
    double sectors = 0, instructions = 0, lanes = 0, unsampled = 0;
    SourceLoc place = launch->node->loc;
    SITES_EACH (site, study->outline, launch) {
        const WarpNode *own = &gpu->nodes[site->node->id];
        double count = site_is_access(site) ? own->requests : own->runs;
        if (site_is_access(site))
            count_access(study, site, gpu, traffic[site_index(study->outline, site)].flows, &sectors);
        instructions += count;
        lanes += count * own->lanes;
        place = own->is_unsampled && count > unsampled ? site->node->loc : place;
        unsampled += own->is_unsampled ? count : 0;
    }
    gpu->sectors_per_request = gpu->requests > 0 ? sectors / gpu->requests : NAN;
    gpu->active_lane_share = instructions > 0 ? fmin(lanes / instructions / (double)shape->warp_lanes, 1) : NAN;
    if (unsampled > most_unsampled_share * instructions)
        notes_add(study, launch,
                  note_new(NOTE_KERNEL_ASSUMED, place,
                           "no sampled warp shows how the lanes run this; each is taken to run it alone", NULL));
    if (gpu->nodes[launch->node->id].error > most_error)
        notes_add(study, launch,
                  note_new(NOTE_KERNEL_ASSUMED, launch->node->loc,
                           "the blocks differ much in their requests; a sample of them stands for all", NULL));
}

void launch_requests_fill(const Study *study, SiteTraffic *traffic) {
    VEC_EACH (scope, study->outline->scopes)
        if (scope_is_launch(*scope) && !error_is_set(&study_shape(study, *scope)->failure))
            count_launch(study, *scope, traffic);
}
