/* What the threads of a kernel ask of the first level. */
#include "models/cost/gpu/launch.h"

void launch_requests_fill(const Study *study, SiteTraffic *traffic) {
    VEC_EACH (site, study->outline->sites) {
        const KernelShape *shape = study_shape(study, site->scope);
        if (!site_is_access(site) || !shape || shape_in_registers(shape, site->node->access.array))
            continue;
        Flow *flow = traffic[site_index(study->outline, site)].flows;
        *(site_is_store(site) ? &flow->write_bytes : &flow->read_bytes) = site->runs * (double)site->node->access.bytes;
    }
}
