/* The working that --explain shows: the reuse model's steps, held against the caches that applied to them. */
#include "models/cost/study.h"

/* The view of a level that reuse carried by `scope` lives in. */
static size_t model_for(const Study *study, const Scope *scope, size_t level) {
    const LevelViews *views = &study->plan.levels[level];
    if (scope->team && scope->threads > 1)
        return scope->team == scope ? views->whole : views->slice;
    return study_cost(study, scope)->roof.threads > 1 ? views->pooled : views->whole;
}

void working_fill(const Study *study, FunctionReport *report) {
    if (!study->measure->reuse)
        return;
    size_t count = study->machine.cache_count;
    VEC_EACH (step, study->measure->reuse->steps) {
        const Scope *scope = step->loop ? study->outline->scope_of[step->loop->id] : study->outline->scopes.items[0];
        double *capacity = ARENA_ARRAY(study->arena, double, study->machine.channels.count);
        double *missed = ARENA_ARRAY(study->arena, double, study->machine.channels.count);
        for (size_t k = 0; k < study->machine.channels.count; k++) {
            capacity[k] = k < count ? (double)study->plan.models.items[model_for(study, scope, k)].bytes : NAN;
            missed[k] = k < count ? step->missed_share[model_for(study, scope, k)] : NAN;
        }
        ReuseWorking working = {
            .array = study->outline->nest->arrays.items[step->array]->name,
            .variable = step->loop ? step->loop->loop.variable : NULL,
            .loop = step->loop ? step->loop->loc : NO_LOC,
            .same_iteration = step->same_iteration,
            .reused_bytes = step->reused_bytes,
            .distance_bytes = step->distance_bytes,
            .capacity_bytes = capacity,
            .missed_share = missed,
        };
        VEC_PUSH(study->arena, report->working, working);
    }
}
