#include "models/reuse/steps.h"

#include <math.h>

/* Sampling leaves a distance as loose bounds wherever no capacity lies between them. This much work goes into
 * measuring the examples again, and past it the bounds have to do. */
enum { DISTANCE_BUDGET = 400000 };

typedef struct {
    ReuseStep step;
    double touches, lines;
    double missed[MAX_TIERS];
} StepSum;

typedef VEC(StepSum *) StepSums;

/* A step is known by its loop and by this. */
static const void *step_key(const ReuseStep *step) {
    return (const void *)(2 * step->array + step->same_iteration + 1);
}

static double typical_lines(EvictionJudge *judge, const Carrier *carrier, int64_t work_limit) {
    if (!carrier->example_count || eviction_work(judge) > work_limit)
        return carrier->weighted_lines / carrier->weight;
    double sum = 0;
    for (const IterationPoint *pair = carrier->examples; pair < carrier->examples + 2 * (size_t)carrier->example_count;
         pair += 2)
        sum += eviction_distance(judge, &pair[0], &pair[1]);
    return sum / carrier->example_count;
}

static StepSums sum_carriers(const Estimate *estimate) {
    Arena *arena = estimate->sampler->arena;
    EvictionJudge *judge = &estimate->sampler->judge;
    int64_t work_limit = eviction_work(judge) + DISTANCE_BUDGET;
    StepSums sums = {0};
    Map known = {0};
    VEC_EACH (stratum, estimate->strata) {
        double draws = (double)(*stratum)->draws;
        for (const Carrier *carrier = (*stratum)->carriers; carrier; carrier = carrier->next) {
            ReuseStep step = {.array = (*stratum)->site->array, .loop = carrier->loop ? carrier->loop->loop : NULL};
            step.same_iteration = step.loop && carrier->same_iteration;
            StepSum *sum = map_get_pair(&known, step_key(&step), step.loop);
            if (!sum) {
                sum = ARENA_NEW(arena, StepSum);
                sum->step = step;
                map_put_pair(arena, &known, step_key(&step), step.loop, sum);
                VEC_PUSH(arena, sums, sum);
            }
            sum->touches += carrier->weight / draws;
            sum->lines += carrier->weight / draws * typical_lines(judge, carrier, work_limit);
            for (int t = 0; t < judge->tier_count; t++)
                sum->missed[t] += carrier->missed[t] / draws;
        }
    }
    return sums;
}

void steps_add(Arena *arena, Reuse *reuse, size_t cache_count, const Estimate *estimate, const size_t *cache_of_tier) {
    const EvictionJudge *judge = &estimate->sampler->judge;
    const CacheShape *shape = &judge->tiers[0].shape;
    Map shares = {0};
    VEC_EACH (step, reuse->steps) {
        map_put_pair(estimate->sampler->arena, &shares, step_key(step), step->loop, step->missed_share);
    }
    StepSums sums = sum_carriers(estimate);
    VEC_EACH (each, sums) {
        StepSum *sum = *each;
        double *missed_share = map_get_pair(&shares, step_key(&sum->step), sum->step.loop);
        if (!missed_share) {
            sum->step.missed_share = missed_share = ARENA_ARRAY(arena, double, cache_count);
            sum->step.reused_bytes = sum->touches * (double)shape->sector_bytes;
            sum->step.distance_bytes = round(sum->lines / sum->touches) * (double)shape->line_bytes;
            VEC_PUSH(arena, reuse->steps, sum->step);
        }
        for (int t = 0; t < judge->tier_count; t++)
            if (!judge->tiers[t].aside)
                missed_share[cache_of_tier[t]] = sum->missed[t] / sum->touches;
    }
}
