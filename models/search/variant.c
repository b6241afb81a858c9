#include "models/search/variant.h"

#include "models/base/text.h"
#include "models/target/target.h"

static bool check_regions(Arena *arena, const Nest *nest, const Target *target, Error *err) {
    VEC_EACH (array, nest->arrays) {
        const char *wanted = (*array)->region;
        if (!wanted || target_region(target, wanted))
            continue;
        StringList names = {0};
        VEC_EACH (region, target->regions)
            VEC_PUSH(arena, names, region->name);
        error_set(err, NO_LOC, "`%s` cannot be placed in `%s`: %s has no such memory region", (*array)->name, wanted,
                  target->name);
        return names.count ? error_remedy(err, "its regions are %s", strings_nearest(arena, &names, wanted, 12))
                           : error_remedy(err, "it has none; a target file lists them under `regions:`");
    }
    return true;
}

FunctionReport *analyze_with(Arena *arena, const Nest *nest, const char *with, const Target *target,
                             const AnalysisOptions *options, Error *err) {
    if (!with || !*with)
        return analyze_nest(arena, nest, target, options);
    AnalysisOptions settled = *options;
    if (!settled.bindings) {
        Bindings bindings = analysis_bindings(arena, nest, target, options);
        settled.bindings = arena_copy(arena, &bindings, sizeof bindings);
    }
    const Rewrite *rewrite = rewrite_nest(arena, nest, with, &(RewriteOptions){.bindings = settled.bindings}, err);
    if (!rewrite || !check_regions(arena, rewrite->nest, target, err))
        return NULL;
    return analyze_rewrite(arena, rewrite, with, target, &settled);
}

FunctionReport *analyze_rewrite(Arena *arena, const Rewrite *rewrite, const char *with, const Target *target,
                                const AnalysisOptions *options) {
    AnalysisOptions *settled = arena_copy(arena, options, sizeof *options);
    bool is_device = target->kind == DEVICE_GPU || target->kind == DEVICE_ACCELERATOR;
    if (rewrite->reshapes.count && is_device && settled->schedule == SCHEDULE_DEFAULT)
        settled->schedule = SCHEDULE_CANDIDATE;
    FunctionReport *report = analyze_nest(arena, rewrite->nest, target, settled);
    report->with = with;
    report->legal = rewrite->legal;
    report->obstacle = rewrite->obstacle;
    report->with_notes = rewrite->notes;
    return report;
}
