#include "tests/support/simulate.h"

#include "models/poly/closure.h"
#include "models/reuse/simulator.h"

/* The closed domains only say which iterations are worth visiting. Whether a reference runs in one is decided by its
 * domain as given, so that the simulation shares as little as it can with the model that it checks. */
typedef struct {
    const Reference *references;
    const Polytope **domains; /* NULL where empty */
    Simulator *simulator;
    Interval at[MAX_LEVELS];
} StreamWalk;

static int64_t evaluate(const Affine *affine, const Interval *at, int depth) {
    int64_t value = affine->constant;
    for (int k = 0; k < depth; k++)
        value += affine->coefficient[k] * at[k].low;
    return value;
}

static void run_reference(StreamWalk *walk, size_t index) {
    const Reference *reference = &walk->references[index];
    const Polytope *domain = reference->domain;
    for (int k = 0; k < domain->depth; k++)
        if (walk->at[k].low < domain->box[k].low || walk->at[k].low > domain->box[k].high)
            return;
    for (size_t c = 0; c < domain->cut_count; c++)
        if (evaluate(&domain->cuts[c], walk->at, domain->depth) < 0)
            return;
    simulator_access(walk->simulator,
                     &(SimulatedAccess){.owner = index,
                                        .array = reference->array,
                                        .address = evaluate(&reference->address, walk->at, reference->domain->depth),
                                        .bytes = reference->bytes,
                                        .write = reference->write,
                                        .non_temporal = reference->non_temporal});
}

static void run_body(StreamWalk *walk, size_t first, size_t end, int level) {
    const Reference *references = walk->references;
    for (size_t next = first; first < end; first = next) {
        if (references[first].domain->depth == level) {
            run_reference(walk, next++);
            continue;
        }
        Interval range = EMPTY_RANGE;
        for (; next < end && references[next].position[level] == references[first].position[level] &&
               references[next].domain->depth > level;
             next++) {
            const Polytope *domain = walk->domains[next];
            Interval own = domain ? polytope_range(domain, level, walk->at, WHOLE_RANGE) : (Interval){1, 0};
            if (own.low <= own.high)
                range = interval_join(range, own);
        }
        for (int64_t value = range.low; value <= range.high; value++) {
            walk->at[level] = (Interval){value, value};
            run_body(walk, first, next, level + 1);
        }
    }
}

const Exchange *simulate_stream(Arena *arena, const Stream *stream, const ReuseRequest *request) {
    size_t count = stream->references.count;
    StreamWalk walk = {.references = stream->references.items,
                       .domains = ARENA_ARRAY(arena, const Polytope *, count),
                       .simulator = simulator_new(arena, request->caches, request->cache_count, count)};
    for (size_t index = 0; index < count; index++)
        if (!polytope_close(arena, walk.references[index].domain, &walk.domains[index]))
            return NULL;
    run_body(&walk, 0, count, 0);
    if (request->warm) {
        simulator_restart(walk.simulator);
        run_body(&walk, 0, count, 0);
    }
    return simulator_exchanges(walk.simulator);
}
