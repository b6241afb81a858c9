#include "analyzer/advice/program.h"

#include "analyzer/advice/onset.h"
#include "analyzer/advice/set_up.h"
#include "analyzer/advice/thresholds.h"
#include "analyzer/frontend/entry.h"
#include "models/base/map.h"
#include "models/nest/tree.h"
#include "models/report/figures.h"
#include "models/report/summaries.h"

#include <stdlib.h>

typedef struct {
    Arena arena;
    Map all, running; /* by place */
    size_t all_count, running_count;
} LoopCensus;

static void count_places(LoopCensus *census, const LoopReportList *loops) {
    VEC_EACH (loop, *loops) {
        const char *key = loc_key(&census->arena, (*loop)->span.start);
        census->all_count += !map_get_string(&census->all, key);
        map_put_string(&census->arena, &census->all, key, key);
        if ((*loop)->iterations > 0) {
            census->running_count += !map_get_string(&census->running, key);
            map_put_string(&census->arena, &census->running, key, key);
        }
        count_places(census, &(*loop)->loops);
    }
}

bool program_is_ranked(Arena *arena, const Frontend *frontend, const Report *report) {
    if (!report->entry || !report->entry->loops.count || !report->profile.count)
        return false;
    const EntryStanding *standings = entry_standings(arena, frontend);
    for (size_t k = 0; k < frontend->functions.count; k++)
        if (frontend->functions.items[k].is_entry && standings[k] != STANDING_ENTRY)
            return false;
    if (!function_assumes_sizes(report->entry))
        return true;
    if (onset_is_cheap(report->entry->target, report->entry->cost.expected.seconds))
        return false;
    LoopCensus census = {0};
    count_places(&census, &report->entry->loops);
    arena_release(&census.arena);
    return (double)census.running_count >= least_running_share * (double)census.all_count;
}

typedef struct {
    Subject subject;     /* its costliest call */
    double seconds;      /* of all its calls */
    double sure_seconds; /* the same, if each loop whose trip count is a guess ran once */
    double bytes;        /* that they load and store */
    bool is_in_loop;     /* some call is */
    size_t order;
} RankedNest;

typedef struct {
    Arena *arena;
    VEC(RankedNest *) nests;
    Map by_place;
    double speed_up;
} Ranking;

/* A loop that is worth a look by itself, as against a helper's loop over a row or over the corners of an element. */
static bool is_kernel(const Target *target, const LoopReport *loop) {
    double runs = (double)loop->runs;
    return loop->node->loop.origin != LOOP_BULK && runs > 0 &&
           (!onset_is_cheap(target, loop->cost.expected.seconds / runs) ||
            loop_innermost_iterations(loop) >= (loop->loops.count ? KERNEL_ITERATIONS : FLAT_KERNEL_ITERATIONS) * runs);
}

static bool calls_kernel(const Target *target, const LoopReport *loop) {
    VEC_EACH (inner, loop->loops)
        if (((*inner)->call != loop->call && is_kernel(target, *inner)) || calls_kernel(target, *inner))
            return true;
    return false;
}

bool program_loop_repeats(const Node *loop, NodeList nodes, bool guards_count) {
    return !loop->loop.parallel && !nodes_mention(&nodes, loop->loop.iterator,
                                                  MENTION_ADDRESS | MENTION_BOUND | (guards_count ? MENTION_GUARD : 0));
}

/* A time step or a benchmark's repetition, written out in one function: its kernels go over the same data every time.
 * A loop that fetches something new for its one kernel, as an n-body's outer loop does, is part of that kernel. */
static bool repeats_kernels(const Target *target, const LoopReport *loop) {
    size_t kernels = 0;
    VEC_EACH (inner, loop->loops) {
        Node *node = (Node *)(*inner)->node;
        if (!program_loop_repeats(loop->node, (NodeList){&node, 1, 1}, false))
            return false;
        kernels += is_kernel(target, *inner);
    }
    return kernels > 1 || (kernels && program_loop_repeats(loop->node, loop->node->loop.body, true));
}

bool program_loop_hides_kernels(const LoopReport *loop) {
    VEC_EACH (inner, loop->loops)
        if (cost_lacks_nodes(&loop->cost) && !cost_lacks_nodes(&(*inner)->cost) && (*inner)->loops.count &&
            (*inner)->cost.work.flops > 0)
            return true;
    return false;
}

static bool is_looked_through(const Target *target, const LoopReport *loop) {
    bool is_recursion = loop->node->loop.recurs && loop->node->loop.origin == LOOP_ADDED && loop->loops.count;
    return (is_recursion || program_loop_hides_kernels(loop) || calls_kernel(target, loop) ||
            repeats_kernels(target, loop)) &&
           loop_own_seconds(loop) < loop->cost.expected.seconds / 2;
}

typedef struct {
    const FunctionReport *function;
    double factor;
} TripGuess;

static void regard_guess(const Expr *size, void *context) {
    TripGuess *guess = context;
    SizeValue value = guess->function->bindings.sizes[size->value];
    if (guess->function->nest->sizes.items[size->value].kind == SIZE_TRIPS && value.from == FROM_ASSUMED)
        guess->factor = fmax(guess->factor, fmin((double)value.value, doubted_trips));
}

/* By how much a guess at its trip count may inflate a loop's time. */
static double guessed_factor(const FunctionReport *function, const LoopReport *loop) {
    TripGuess guess = {function, 1};
    expr_each(loop->node->loop.upper, EXPR_SIZE, regard_guess, &guess);
    return guess.factor;
}

static double sure_seconds(const FunctionReport *function, const LoopReport *loop) {
    double seconds = fmax(loop_own_seconds(loop), 0);
    VEC_EACH (inner, loop->loops)
        seconds += sure_seconds(function, *inner);
    return seconds / guessed_factor(function, loop);
}

static void add_call(Ranking *ranking, Subject subject) {
    const char *key = loc_key(ranking->arena, subject.loop->span.start);
    RankedNest *nest = map_get_string(&ranking->by_place, key);
    if (!nest) {
        nest = arena_copy(ranking->arena, &(RankedNest){subject, .order = ranking->nests.count}, sizeof *nest);
        map_put_string(ranking->arena, &ranking->by_place, key, nest);
        VEC_PUSH(ranking->arena, ranking->nests, nest);
    }
    nest->seconds += subject.seconds;
    nest->sure_seconds += sure_seconds(subject.function, subject.loop);
    if (subject.loop->cost.traffic.levels.count)
        nest->bytes += level_bytes(&subject.loop->cost.traffic.levels.items[0]);
    nest->is_in_loop |= subject.loop->runs > 1;
    if (subject.seconds > nest->subject.seconds)
        nest->subject = subject;
}

static void add_calls(Ranking *ranking, Subject subject, const LoopReportList *loops) {
    subject.siblings = loops;
    for (subject.index = 0; subject.index < loops->count; subject.index++) {
        subject.loop = loops->items[subject.index];
        subject.seconds = subject.loop->cost.expected.seconds / ranking->speed_up;
        if (is_looked_through(subject.function->target, subject.loop))
            add_calls(ranking, subject, &subject.loop->loops);
        else if (subject.seconds > 0)
            add_call(ranking, subject);
    }
}

static int costliest_first(const void *left, const void *right) {
    const RankedNest *a = *(const RankedNest *const *)left, *b = *(const RankedNest *const *)right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static bool is_one_pass(const RankedNest *nest) {
    return !nest->is_in_loop && nest->bytes <= one_pass_traffic * nest->subject.loop->cost.traffic.footprint_bytes;
}

static bool is_work(const Subject *subject) {
    return !subject->is_set_up && !set_up_only_fills_or_prints(&subject->loop->cost) && !set_up_by_name(subject);
}

static bool is_on_reals(const Subject *subject) { return subject->loop->cost.work.flops > 0; }

static double work_seconds(const Ranking *ranking) {
    double seconds = 0;
    VEC_EACH (nest, ranking->nests)
        seconds += is_work(&(*nest)->subject) ? (*nest)->seconds : 0;
    return seconds;
}

/* How long a run is hangs on a count of steps, and a guess at that is modest. So where some nests are repeated, those
 * that pass over their data once come before or after the work, whatever their shares. */
static void mark_set_up(const Ranking *ranking, const Target *target) {
    VEC_EACH (nest, ranking->nests) {
        Subject *subject = &(*nest)->subject;
        subject->seconds = (*nest)->seconds;
        subject->goes_by_name = !(*nest)->is_in_loop;
        subject->is_set_up = (is_one_pass(*nest) || subject->is_assumed) && set_up_is_held_by_effects(subject->loop);
    }
    bool names_leave_work = !onset_is_cheap(target, work_seconds(ranking));
    double repeated = 0;
    VEC_EACH (nest, ranking->nests) {
        (*nest)->subject.goes_by_name &= names_leave_work;
        repeated += is_work(&(*nest)->subject) && !is_one_pass(*nest) ? (*nest)->seconds : 0;
    }
    double work = work_seconds(ranking);
    VEC_EACH (nest, ranking->nests) {
        Subject *subject = &(*nest)->subject;
        subject->is_incidental = is_one_pass(*nest) && repeated > least_repeated_share * work;
        subject->is_set_up |= subject->is_incidental && subject->is_assumed;
    }
}

/* Where guessed trip counts alone put a nest above the least share, or far below it, they do not decide. */
static void doubt_weight(Subject *subject, double sure_share) {
    bool is_hidden = subject->weight < least_program_share && sure_share >= least_hidden_share;
    subject->needs_sure_remedy = is_hidden || sure_share < least_program_share;
    subject->weight = is_hidden ? sure_share : subject->weight;
}

/* Guesses inflate set-up, and book-keeping on integers with its searches and its branches on data. So at assumed sizes
 * such nests do not get to hide the arithmetic. */
SubjectList program_subjects(Arena *arena, Subject entry, double speed_up) {
    Ranking ranking = {arena, .speed_up = speed_up};
    add_calls(&ranking, entry, &entry.function->loops);
    if (ranking.nests.count)
        qsort(ranking.nests.items, ranking.nests.count, sizeof *ranking.nests.items, costliest_first);
    mark_set_up(&ranking, entry.function->target);
    SubjectList subjects = {0};
    double work = work_seconds(&ranking), on_reals = 0, sure = 0;
    VEC_EACH (nest, ranking.nests) {
        bool is_core = is_work(&(*nest)->subject) && is_on_reals(&(*nest)->subject);
        on_reals += is_core ? (*nest)->seconds : 0;
        sure += is_core ? (*nest)->sure_seconds : 0;
    }
    VEC_EACH (nest, ranking.nests) {
        Subject subject = (*nest)->subject;
        subject.weight = subject.time_share = subject.seconds * speed_up / entry.function->cost.expected.seconds;
        if (subject.is_assumed && is_work(&subject))
            subject.weight = subject.seconds / (is_on_reals(&subject) ? on_reals : work);
        if (subject.is_assumed && is_work(&subject) && is_on_reals(&subject))
            doubt_weight(&subject, (*nest)->sure_seconds / sure);
        subject.is_doubtful =
            subject.is_assumed && !is_on_reals(&subject) && !onset_is_cheap(entry.function->target, on_reals);
        VEC_PUSH(arena, subjects, subject);
    }
    return subjects;
}

static bool holds_place(const LoopReport *loop, SourceLoc place) {
    bool found = loc_equal(loop->span.start, place);
    VEC_EACH (inner, loop->loops)
        found = found || holds_place(*inner, place);
    return found;
}

bool program_subject_holds(const Subject *subject, SourceLoc loop) { return holds_place(subject->loop, loop); }

static bool holds_id(const LoopReport *loop, size_t id) {
    bool found = loop->node->id == id;
    VEC_EACH (inner, loop->loops)
        found = found || holds_id(*inner, id);
    return found;
}

const char *program_owner(const Subject *subject, StepList steps) {
    bool is_own = subject_is_ranked(subject) && subject->loop->call;
    VEC_EACH (step, steps)
        VEC_EACH (item, step->items)
            is_own = is_own && (step->kind == STEP_FUSE || ((step->kind == STEP_TILE || step->kind == STEP_ORDER ||
                                                             step->kind == STEP_SKEW || step->kind == STEP_UNROLL) &&
                                                            item->has_id && holds_id(subject->loop, item->id)));
    return is_own ? subject->loop->call->function : subject->function->name;
}
