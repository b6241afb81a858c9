#include "models/reuse/footprint.h"

#include "models/reuse/sampling/distinct.h"

#include <math.h>

/* Alignment changes a count by about a line in each row, which matters only when there are few. */
enum { SEARCH_HALVINGS = 6, ALIGNMENTS_TRIED = 8, FEW_LINES = 512, MOST_REACH = 1 << 20 };

/* The search for the largest execution of one loop of the stream. An execution is given by how far along its range
 * each outer iterator is, so that it stays valid when the ones outside it move. */
typedef struct {
    double along[MAX_LEVELS];
    int64_t nudge[MAX_LEVELS];
} Execution;

typedef struct {
    LineCounter *counter;
    Interval sites;
    int depth; /* the loops around it */
    Execution best;
    double best_lines;
    ArrayLinesList scratch;
    int64_t until; /* the search ends once less than this is left of the budget */
} LargestSearch;

/* Each iterator's range is taken over the sites that still run, given the outer ones. */
static void locate(const LargestSearch *s, const Execution *execution, int64_t *at) {
    Interval held[MAX_LEVELS];
    for (int k = 0; k < s->depth; k++) {
        Interval range = EMPTY_RANGE;
        const Polytope *previous = NULL;
        for (int64_t index = s->sites.low; index <= s->sites.high; index++) {
            const Polytope *domain = s->counter->table->sites.items[index].domain;
            Interval own = {0, domain == previous ? -1 : 0};
            for (int outer = 0; outer <= k && own.low <= own.high; outer++)
                own = polytope_range(domain, outer, held, outer < k ? held[outer] : WHOLE_RANGE);
            if (own.low <= own.high)
                range = interval_join(range, own);
            previous = domain;
        }
        if (range.low > range.high)
            range = (Interval){0, 0};
        int64_t last = range.high - range.low, offset = (int64_t)(execution->along[k] * (double)last + 0.5);
        offset += execution->along[k] > 0.5 ? -execution->nudge[k] : execution->nudge[k];
        at[k] = range.low + int_max(0, int_min(last, offset));
        held[k] = (Interval){at[k], at[k]};
    }
}

/* Returns the lines of the best execution with one iterator moved, and keeps it if it is larger. */
static double try_execution(LargestSearch *s, int level, double along, int64_t nudge) {
    Budget *budget = s->counter->table->budget;
    if (budget->left < s->until) {
        budget->shortcuts++;
        return 0;
    }
    budget->left -= interval_length(s->sites) * s->depth;
    Execution execution = s->best;
    execution.along[level] = fmax(0, fmin(1, along));
    execution.nudge[level] = nudge;
    int64_t at[MAX_LEVELS];
    locate(s, &execution, at);
    double lines = count_distinct_lines(s->counter, s->sites, at, s->depth, COUNT_QUICKLY, &s->scratch);
    if (lines > s->best_lines) {
        s->best = execution;
        s->best_lines = lines;
    }
    return lines;
}

/* Whether the iterator changes which sites run, how far they reach, or how they overlap. */
static bool reshapes(const LargestSearch *s, int level) {
    const SiteTable *table = s->counter->table;
    const AccessSite *first = &table->sites.items[s->sites.low];
    if (!first->block[level]->steady)
        return true;
    for (const AccessSite *site = first; site <= &table->sites.items[s->sites.high]; site++) {
        const AccessSite *before = site->rank ? table->of_array[site->array].items[site->rank - 1] : site;
        if (site->domain->closure->first_bound[level] < site->domain->closure->first_bound[level + 1] ||
            (before >= first && before->address.coefficient[level] != site->address.coefficient[level]))
            return true;
    }
    return false;
}

static bool realigns(const LargestSearch *s, int level) {
    for (int64_t index = s->sites.low; index <= s->sites.high; index++) {
        const AccessSite *site = &s->counter->table->sites.items[index];
        if (site->address.coefficient[level] % s->counter->cover.line_bytes || site->domain->closure->dependents[level])
            return true;
    }
    return false;
}

/* The size of a slice of a polytope has one peak, so a search by halving finds it. */
static void search_level(LargestSearch *s, int level) {
    double start = try_execution(s, level, 0, 0), middle = try_execution(s, level, 0.5, 0);
    double end = try_execution(s, level, 1, 0);
    if (start == middle && middle >= end)
        return;
    for (int halving = 2; halving <= SEARCH_HALVINGS; halving++) {
        double along = s->best.along[level], step = ldexp(1, -halving);
        if (along > 0)
            try_execution(s, level, along - step, 0);
        if (along < 1)
            try_execution(s, level, along + step, 0);
    }
}

static void find_largest(LargestSearch *s, int64_t *at) {
    int reshaping = 0;
    s->until = int_max(0, s->counter->table->budget->left - BUDGET_LARGEST_RUN);
    for (int k = 0; k < s->depth; k++)
        reshaping += reshapes(s, k);
    if (s->depth)
        try_execution(s, 0, 0, 0);
    for (int sweep = 0; sweep < int_min(2, reshaping); sweep++)
        for (int k = 0; k < s->depth; k++)
            if (reshapes(s, k))
                search_level(s, k);
    for (int k = 0; k < s->depth; k++) {
        int tries = !realigns(s, k) ? 0 : s->best_lines < FEW_LINES ? ALIGNMENTS_TRIED : 2;
        for (int nudge = 1; nudge < tries; nudge++)
            try_execution(s, k, s->best.along[k], nudge);
    }
    locate(s, &s->best, at);
}

static int level_of(const Reference *reference, const Node *loop) {
    for (int k = 0; k < reference->domain->depth; k++)
        if (reference->loop[k] == loop)
            return k;
    return -1;
}

/* Unrolling an outer loop leaves several copies of a loop in the stream, and the largest of them counts. */
static ArrayLinesList largest_copy(LineCounter *counter, const Node *loop) {
    const SiteTable *table = counter->table;
    ArrayLinesList largest = {0}, arrays = {0};
    double most = 0;
    for (size_t index = 0; index < table->sites.count;) {
        const AccessSite *site = &table->sites.items[index];
        LargestSearch s = {.counter = counter, .sites = {0, (int64_t)table->sites.count - 1}, .best_lines = -1};
        while (loop && site->block[s.depth]->loop != loop)
            s.depth++;
        if (loop)
            s.sites = (Interval){(int64_t)index, (int64_t)site->block[s.depth]->end_site - 1};
        int64_t at[MAX_LEVELS];
        find_largest(&s, at);
        double lines = count_distinct_lines(counter, s.sites, at, s.depth, COUNT_CAREFULLY, &arrays);
        if (lines > most) {
            most = lines;
            largest = arrays;
            arrays = (ArrayLinesList){0};
        }
        index = (size_t)s.sites.high + 1;
    }
    return largest;
}

Footprint footprint_of(Arena *arena, const Stream *stream, const Node *loop, int64_t line_bytes, Budget *budget) {
    Arena scratch = {0};
    int64_t shortcuts = budget->shortcuts;
    ReferenceList chosen = {0};
    for (size_t index = 0; index < stream->references.count; index++)
        if (!loop || level_of(&stream->references.items[index], loop) >= 0)
            VEC_PUSH(&scratch, chosen, index);
    SiteOptions options = {.unit_bytes = line_bytes,
                           .line_bytes = line_bytes,
                           .reach = MOST_REACH,
                           .widest_bytes = MAX_MAGNITUDE,
                           .budget = budget};
    SiteTable table;
    Footprint footprint = {.bytes = NAN, .written_bytes = NAN};
    if (!budget_is_spent(budget) && sites_build(&scratch, stream, &chosen, &options, &table)) {
        LineCounter counter;
        line_counter_init(&counter, &scratch, &table, line_bytes);
        ArrayLinesList arrays = largest_copy(&counter, loop);
        footprint = (Footprint){.is_coarse = budget->shortcuts > shortcuts};
        VEC_EACH (array, arrays) {
            ArrayFootprint own = {array->array, round(array->lines) * (double)line_bytes,
                                  round(array->written_lines) * (double)line_bytes};
            footprint.bytes += own.bytes;
            footprint.written_bytes += own.written_bytes;
            VEC_PUSH(arena, footprint.arrays, own);
        }
    }
    arena_release(&scratch);
    return budget_is_spent(budget) ? (Footprint){.bytes = NAN, .written_bytes = NAN} : footprint;
}
