/* Where a function's time goes: to each call that it makes, and to each of its own nests. A loop that only drives calls
 * or other nests, as a loop over layers or time steps does, is looked through. */
#include "models/base/map.h"
#include "models/cost/study.h"

#include <stdlib.h>

typedef struct {
    Hotspot hotspot;
    double longest; /* of its nests, which gives the verdict */
    size_t order;
} HotspotEntry;

typedef struct {
    const Study *study;
    VEC(HotspotEntry *) entries;
    Map by_call;
} HotspotRanking;

static const Call *outermost_call(const Scope *scope) {
    const Call *call = scope->node->call;
    while (call && call->caller)
        call = call->caller;
    return call;
}

static bool is_driver(const Scope *scope) {
    if (outermost_call(scope) || scope->children.count < 2)
        return false;
    bool calls = false;
    VEC_EACH (child, scope->children)
        calls |= outermost_call(*child) != NULL;
    return calls || (scope->depth == 1 && scope->carries == CARRIES_SEQUENCE);
}

/* Tile loops go by the source's loop inside them. */
static const char *loop_name(Arena *arena, const Scope *scope) {
    while (scope->node->loop.origin == LOOP_ADDED && scope->children.count)
        scope = VEC_LAST(scope->children);
    const Loop *loop = &scope->node->loop;
    if (loop->label)
        return loop->label;
    return loop->variable ? arena_printf(arena, "loop over %s", loop->variable) : "loop";
}

static void add(HotspotRanking *ranking, const Scope *scope, double seconds) {
    Arena *arena = ranking->study->arena;
    const Call *call = outermost_call(scope);
    HotspotEntry *entry = call ? map_get(&ranking->by_call, call) : NULL;
    if (!entry) {
        entry = ARENA_NEW(arena, HotspotEntry);
        entry->hotspot.name = call ? call->function : loop_name(arena, scope);
        entry->hotspot.loc = call ? call->site : scope->node->loc;
        entry->order = ranking->entries.count;
        VEC_PUSH(arena, ranking->entries, entry);
        if (call)
            map_put(arena, &ranking->by_call, call, entry);
    }
    entry->hotspot.expected_seconds += seconds;
    if (seconds > entry->longest) {
        entry->longest = seconds;
        entry->hotspot.bound = study_cost(ranking->study, scope)->roof.bound;
    }
}

/* Returns the seconds that it has accounted for. */
static double add_children(HotspotRanking *ranking, const Scope *scope) {
    double total = 0;
    VEC_EACH (child, scope->children) {
        double seconds = study_cost(ranking->study, *child)->expected.seconds;
        if (!(seconds > 0))
            continue;
        double own = is_driver(*child) ? seconds - add_children(ranking, *child) : seconds;
        if (own > 0.01 * seconds)
            add(ranking, *child, own);
        total += seconds;
    }
    return total;
}

static int costliest_first(const void *left, const void *right) {
    const HotspotEntry *a = *(const HotspotEntry *const *)left, *b = *(const HotspotEntry *const *)right;
    if (a->hotspot.expected_seconds != b->hotspot.expected_seconds)
        return a->hotspot.expected_seconds > b->hotspot.expected_seconds ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

void hotspots_fill(const Study *study, FunctionReport *report) {
    HotspotRanking ranking = {.study = study};
    add_children(&ranking, study->outline->scopes.items[0]);
    if (ranking.entries.count > 1)
        qsort(ranking.entries.items, ranking.entries.count, sizeof *ranking.entries.items, costliest_first);
    VEC_EACH (entry, ranking.entries) {
        (*entry)->hotspot.time_share = (*entry)->hotspot.expected_seconds / report->cost.expected.seconds;
        VEC_PUSH(study->arena, report->hotspots, (*entry)->hotspot);
    }
}
