/* A kernel's traffic below the first level: each run of it moves what it touches in global memory once. */
#include "models/cost/gpu/launch.h"

static bool reaches(const Site *site, size_t array) {
    return site_is_access(site) && site->node->access.array->index == array;
}

static void spread_footprint(const Study *study, const Scope *launch, const ArrayFootprint *part,
                             SiteTraffic *traffic) {
    double runs[2] = {0}; /* of loads, and of stores */
    SITES_EACH (site, study->outline, launch)
        runs[site_is_store(site)] += reaches(site, part->array) ? site->runs : 0;
    SITES_EACH (site, study->outline, launch) {
        if (!reaches(site, part->array) || !(site->runs > 0))
            continue;
        SiteTraffic *own = &traffic[site_index(study->outline, site)];
        bool is_store = site_is_store(site);
        double bytes = launch->runs * (is_store ? part->written_bytes : part->bytes) * site->runs / runs[is_store];
        for (size_t channel = 1; channel < study->machine.channels.count; channel++)
            *(is_store ? &own->flows[channel].write_bytes : &own->flows[channel].read_bytes) = bytes;
        for (Case which = 0; which < CASE_COUNT; which++)
            own->memory_bytes[which] = bytes;
    }
}

void launch_flows_fill(const Study *study, SiteTraffic *traffic) {
    VEC_EACH (scope, study->outline->scopes) {
        if (!scope_is_launch(*scope))
            continue;
        VEC_EACH (part, study->measure->nodes[(*scope)->node->id].footprint.arrays) {
            MemorySpace space = study->outline->nest->arrays.items[part->array]->space;
            if (space == SPACE_GLOBAL || space == SPACE_CONSTANT)
                spread_footprint(study, *scope, part, traffic);
        }
        notes_add(study, *scope,
                  note_new(NOTE_KERNEL_OMITTED, (*scope)->node->loc,
                           "the caches are not modelled for kernels, so the traffic is only the data that it touches",
                           NULL));
    }
}
