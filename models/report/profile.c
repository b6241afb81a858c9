#include "models/report/profile.h"

#include "models/base/map.h"
#include "models/base/text.h"

#include <math.h>
#include <stdlib.h>

/* Time outside every loop gets a row if it is more than this part of the whole. */
static const double least_loose_share = 0.005;

typedef struct {
    ProfileRow row;
    double hottest_seconds;
    size_t order;
} ProfileTally;

typedef struct {
    Arena *arena;
    const FunctionReport *entry;
    Map by_place;
    VEC(ProfileTally *) tallies;
} Profiler;

static double seconds_of(const Cost *cost) { return fmax(cost->expected.seconds, 0); }

/* Loops over threads, tiles or recursive calls go by the costliest loop of the source inside them. */
static const LoopReport *source_loop(const LoopReport *loop) {
    const LoopReport *costliest = NULL;
    VEC_EACH (inner, loop->loops)
        if (loop->node->loop.origin == LOOP_ADDED &&
            (!costliest || seconds_of(&(*inner)->cost) > seconds_of(&costliest->cost)))
            costliest = *inner;
    return costliest ? source_loop(costliest) : loop;
}

static ProfileTally *add_tally(Profiler *p, ProfileRow row) {
    ProfileTally *tally = arena_copy(p->arena, &(ProfileTally){row, -1, p->tallies.count}, sizeof *tally);
    VEC_PUSH(p->arena, p->tallies, tally);
    return tally;
}

static ProfileTally *tally_for(Profiler *p, const LoopReport *nest) {
    SourceLoc loc = nest->span.start;
    const char *key = loc_key(p->arena, loc);
    ProfileTally *tally = map_get_string(&p->by_place, key);
    if (!tally) {
        tally = add_tally(p, (ProfileRow){.function = nest->call ? nest->call->function : p->entry->name, .loc = loc});
        map_put_string(p->arena, &p->by_place, key, tally);
    }
    if (nest->call)
        strings_add_once(p->arena, &tally->row.callers,
                         nest->call->caller ? nest->call->caller->function : p->entry->name);
    tally->row.certainty = nest->cost.certainty > tally->row.certainty ? nest->cost.certainty : tally->row.certainty;
    return tally;
}

/* Adds what `cost` holds beside `loops`, and returns those seconds. */
static double add_own(ProfileRow *row, const Cost *cost, const LoopReportList *loops) {
    double seconds = seconds_of(cost);
    row->flops += cost->work.flops;
    VEC_EACH (inner, *loops) {
        seconds -= seconds_of(&(*inner)->cost);
        row->flops -= (*inner)->cost.work.flops;
    }
    row->expected_seconds += fmax(seconds, 0);
    return seconds;
}

/* `nest` is the source nest that is open around `loop`, with its tally; or NULL. */
static void add_loop(Profiler *p, const LoopReport *loop, const LoopReport *nest, ProfileTally *tally) {
    bool starts_nest = !nest || loop->call != nest->call;
    if (starts_nest) {
        nest = source_loop(loop);
        tally = tally_for(p, nest);
    }
    double seconds = add_own(&tally->row, &loop->cost, &loop->loops);
    if (seconds > tally->hottest_seconds) {
        tally->hottest_seconds = seconds;
        tally->row.nest = nest;
        tally->row.hottest = loop;
        tally->row.bound = loop->cost.roof.bound;
    }
    VEC_EACH (inner, loop->loops)
        add_loop(p, *inner, starts_nest && nest != loop ? NULL : nest, tally);
}

static int costliest_first(const void *left, const void *right) {
    const ProfileTally *a = *(const ProfileTally *const *)left, *b = *(const ProfileTally *const *)right;
    if (a->row.expected_seconds != b->row.expected_seconds)
        return a->row.expected_seconds > b->row.expected_seconds ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

Profile profile_of(Arena *arena, const FunctionReport *entry) {
    Profiler p = {arena, .entry = entry};
    VEC_EACH (loop, entry->loops)
        add_loop(&p, *loop, NULL, NULL);
    ProfileRow loose = {entry->name, entry->loc, .bound = entry->cost.roof.bound, .certainty = entry->cost.certainty};
    if (add_own(&loose, &entry->cost, &entry->loops) > least_loose_share * seconds_of(&entry->cost))
        add_tally(&p, loose);
    if (p.tallies.count)
        qsort(p.tallies.items, p.tallies.count, sizeof *p.tallies.items, costliest_first);
    double total = 0;
    VEC_EACH (tally, p.tallies)
        total += (*tally)->row.expected_seconds;
    Profile profile = {0};
    VEC_EACH (tally, p.tallies) {
        if (!((*tally)->row.expected_seconds > 0))
            break;
        (*tally)->row.time_share = (*tally)->row.expected_seconds / total;
        VEC_PUSH(arena, profile, (*tally)->row);
    }
    return profile;
}

const FunctionReport *profile_main_nest(Arena *arena, const Report *report) {
    static const double least_share = 0.75, other_calls_share = 0.01;
    const ProfileRow *row = report->profile.items;
    if (!row->nest || row->time_share < least_share ||
        !(fabs(row->nest->cost.expected.seconds / row->expected_seconds - 1) < other_calls_share))
        return NULL;
    LoopReport *nest = arena_copy(arena, row->nest, sizeof *nest);
    nest->cost.expected.time_share = 1;
    FunctionReport *alone = arena_copy(arena, report->entry, sizeof *alone);
    alone->cost = nest->cost;
    alone->loops = (LoopReportList){0};
    VEC_PUSH(arena, alone->loops, nest);
    alone->as_written = NULL;
    return alone;
}
