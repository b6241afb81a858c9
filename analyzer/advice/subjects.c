#include "analyzer/advice/subjects.h"

#include "analyzer/advice/onset.h"
#include "analyzer/advice/program.h"
#include "analyzer/advice/set_up.h"
#include "analyzer/advice/thresholds.h"
#include "analyzer/frontend/entry.h"
#include "models/base/map.h"
#include "models/base/text.h"
#include "models/cost/compiler.h"
#include "models/nest/tree.h"
#include "models/report/figures.h"
#include "models/report/summaries.h"
#include "models/sizes/launches.h"

#include <math.h>

typedef struct {
    Arena *arena;
    SubjectList subjects;
    Map by_place; /* to a place in `subjects` */
} SubjectSearch;

/* Such loops are part of the body around them, as those over an element's nodes are. */
static bool is_tiny(const LoopReport *loop) {
    const Loop *own = &loop->node->loop;
    bool tiny = own->lower->kind == EXPR_CONSTANT && own->upper->kind == EXPR_CONSTANT &&
                (double)own->upper->value - (double)own->lower->value <= compiler_habits.most_unrolled_trips;
    VEC_EACH (inner, loop->loops)
        tiny = tiny && is_tiny(*inner);
    return tiny;
}

static bool drives_calls(const LoopReport *loop) {
    bool calls = false;
    VEC_EACH (inner, loop->loops)
        calls |= (*inner)->call != loop->call && (*inner)->node->loop.origin == LOOP_SOURCE && (*inner)->loops.count &&
                 !is_tiny(*inner);
    return calls && (loop->loops.count > 1 || loop->loops.items[0]->loops.count);
}

static bool is_quiet(const Subject *subject) {
    const Cost *cost = &subject->loop->cost;
    bool is_minor = subject_is_ranked(subject)
                        ? subject->weight < least_program_share
                        : cost->expected.time_share < least_share || subject->share_in_callers < least_share_in_callers;
    return set_up_only_fills_or_prints(cost) || subject->is_set_up || cost_lacks_nodes(cost) || is_minor ||
           onset_is_cheap(subject->function->target, subject->seconds);
}

static bool is_better_instance(const Subject *subject, const Subject *known) {
    if (subject_is_ranked(known))
        return subject->is_set_apart;
    if (subject->is_assumed != known->is_assumed)
        return known->is_assumed;
    if (!subject->loop->call != !known->loop->call)
        return !subject->loop->call;
    return subject->seconds > known->seconds;
}

static void add(SubjectSearch *search, Subject subject) {
    const char *place = loc_key(search->arena, subject.loop->span.start);
    const size_t *known = map_get_string(&search->by_place, place);
    subject.share_in_callers =
        subject.loop->call && !subject.function->nest->is_program ? subject.loop->cost.expected.time_share : NAN;
    if (known && search->subjects.items) {
        Subject *listed = &search->subjects.items[*known];
        subject.share_in_callers = listed->share_in_callers = fmax(listed->share_in_callers, subject.share_in_callers);
        subject.share_repeated = listed->share_repeated = fmax(listed->share_repeated, subject.share_repeated);
        if (is_better_instance(&subject, listed))
            *listed = subject;
        return;
    }
    map_put_string(search->arena, &search->by_place, place,
                   arena_copy(search->arena, &search->subjects.count, sizeof(size_t)));
    VEC_PUSH(search->arena, search->subjects, subject);
}

static void add_loops(SubjectSearch *search, Subject subject, const LoopReportList *loops, double speed_up) {
    const LoopReport *driver = subject.loop;
    subject.siblings = loops;
    for (subject.index = 0; subject.index < loops->count; subject.index++) {
        subject.loop = loops->items[subject.index];
        if (drives_calls(subject.loop) || program_loop_hides_kernels(subject.loop)) {
            add_loops(search, subject, &subject.loop->loops, speed_up);
            continue;
        }
        subject.seconds = subject.loop->cost.expected.seconds / speed_up;
        subject.share_repeated = driver ? subject.loop->cost.expected.time_share : 0;
        if (subject.seconds > 0)
            add(search, subject);
    }
}

static void add_function(SubjectSearch *search, const FunctionReport *function, const SourceFunction *source,
                         EntryStanding standing) {
    if (nest_has_launch(function->nest)) /* see add_launches */
        return;
    Subject subject = {function->as_written ? function->as_written : function, source,
                       .is_assumed = function_assumes_sizes(function), .is_set_apart = standing == STANDING_SET_APART};
    double speed_up = subject.function->cost.expected.seconds / function->cost.expected.seconds;
    if (standing != STANDING_ENTRY) {
        add_loops(search, subject, &subject.function->loops, speed_up);
        return;
    }
    SubjectList ranked = program_subjects(search->arena, subject, speed_up);
    VEC_EACH (nest, ranked)
        add(search, *nest);
}

static bool rests_on_assumed(const FunctionReport *function) {
    VEC_EACH (note, function->cost.notes)
        if (note->code == NOTE_SIZE_ASSUMED)
            return true;
    return false;
}

static bool is_better_launch(const Subject *subject, const Subject *known) {
    if (subject->is_assumed != known->is_assumed)
        return known->is_assumed;
    return !nest_is_kernel(known->function->nest) &&
           (nest_is_kernel(subject->function->nest) || subject->seconds > known->seconds);
}

/* An offloaded loop has its function's name, and so is known by its place. */
static void add_launch(SubjectSearch *search, Subject subject) {
    const Launch *launch = subject.loop->node->loop.launch;
    const char *key = launch->has_any_grid
                          ? arena_printf(search->arena, "launch %s", loc_key(search->arena, subject.loop->span.start))
                          : arena_printf(search->arena, "kernel %s %s", launch->name, subject.source->unit->path);
    const Cost *cost = &subject.loop->cost;
    subject.seconds = cost->expected.seconds;
    subject.is_quiet = cost->certainty == CERTAINTY_INCOMPLETE || set_up_only_fills_or_prints(cost) ||
                       onset_is_cheap(subject.function->target, subject.seconds);
    const size_t *known = map_get_string(&search->by_place, key);
    if (!known) {
        map_put_string(search->arena, &search->by_place, key,
                       arena_copy(search->arena, &search->subjects.count, sizeof(size_t)));
        VEC_PUSH(search->arena, search->subjects, subject);
    } else if (search->subjects.items && is_better_launch(&subject, &search->subjects.items[*known])) {
        search->subjects.items[*known] = subject;
    }
}

/* A library's kernel has no lines of its own: all of it is placed at the call. */
static bool is_users_kernel(Arena *arena, const Node *launch) {
    NodeList nodes = tree_flatten(arena, launch_loops(launch).body);
    VEC_EACH (node, nodes)
        if (!loc_equal((*node)->loc, launch->loc))
            return true;
    return false;
}

static void add_launches(SubjectSearch *search, Subject subject, const LoopReportList *loops) {
    subject.siblings = loops;
    for (subject.index = 0; subject.index < loops->count; subject.index++) {
        subject.loop = loops->items[subject.index];
        if (!subject.loop->cost.gpu)
            add_launches(search, subject, &subject.loop->loops);
        else if (subject.loop->runs > 0 && subject.loop->cost.gpu->nodes &&
                 is_users_kernel(search->arena, subject.loop->node))
            add_launch(search, subject);
    }
}

static void add_device_work(SubjectSearch *search, const FunctionReport *function, const SourceFunction *source) {
    if (!function->loops.count || !nest_has_launch(function->nest))
        return;
    Subject subject = {function, source, .kind = SUBJECT_LAUNCH, .is_assumed = rests_on_assumed(function)};
    add_launches(search, subject, &function->loops);
    if (!(function->cost.link.seconds > 0))
        return;
    subject.kind = SUBJECT_COPIES;
    subject.siblings = &function->loops;
    subject.loop = function->loops.items[0];
    subject.is_quiet =
        function->cost.certainty == CERTAINTY_INCOMPLETE || !(function->cost.link.seconds >= cheap_copy_seconds);
    VEC_PUSH(search->arena, search->subjects, subject);
}

static bool calls_the_unknown(const FunctionReport *entry) {
    VEC_EACH (note, entry->cost.notes)
        if ((note->code == NOTE_UNKNOWN_CALL && !note->subject) || note->code == NOTE_NOT_EXTRACTED)
            return true;
    return false;
}

static bool is_called(const LoopReportList *loops, SourceLoc place) {
    VEC_EACH (loop, *loops)
        if (loc_equal((*loop)->span.start, place) || is_called(&(*loop)->loops, place))
            return true;
    return false;
}

/* What a program does not reach is dead code, unless a call that was not followed may lead there, or assumed sizes keep
 * it from all arithmetic. Where the entry ranks nothing, the kernels are still what some caller runs again and again.
 */
static void mark_doubtful(const SubjectList *subjects, const FunctionReport *entry, bool is_ranked) {
    bool is_whole =
        is_ranked && !calls_the_unknown(entry) && !onset_is_cheap(entry->target, entry->cost.expected.seconds);
    bool has_kernels = false, runs_reals = false;
    size_t candidates = 0;
    VEC_EACH (subject, *subjects) {
        candidates += !subject->is_quiet;
        has_kernels |=
            !subject->is_quiet && (subject_is_ranked(subject) || subject->share_repeated >= least_program_share);
        runs_reals |= !subject->is_quiet && subject_is_ranked(subject) && subject->loop->cost.work.flops > 0;
    }
    is_whole = is_whole && (runs_reals || !function_assumes_sizes(entry));
    bool shows_calls = false; /* though they may not run at its sizes */
    VEC_EACH (subject, *subjects)
        shows_calls |= !is_ranked && !subject->is_quiet && subject->loop->cost.work.flops > 0 &&
                       is_called(&entry->loops, subject->loop->span.start);
    shows_calls = shows_calls && !calls_the_unknown(entry);
    VEC_EACH (subject, *subjects) {
        if (subject_is_ranked(subject) || subject->is_set_apart)
            continue;
        subject->is_doubtful = is_whole || (shows_calls && !is_called(&entry->loops, subject->loop->span.start)) ||
                               (has_kernels && !(subject->share_repeated >= least_program_share));
        subject->needs_sure_remedy = !is_ranked && candidates > MOST_UNRANKED_NESTS;
        subject->is_passed_over = entry->loops.count && !(subject->share_repeated >= least_program_share);
        /* That its bounds are constants does not show that anybody cares for it, as a given size would. */
        subject->is_incidental = is_whole && (subject->is_assumed || !subject->function->sizes.count);
    }
}

SubjectList subjects_find(Arena *arena, const Frontend *frontend, const Report *report) {
    SubjectSearch search = {.arena = arena};
    const EntryStanding *standings =
        program_is_ranked(arena, frontend, report) ? entry_standings(arena, frontend) : NULL;
    for (size_t k = 0; standings && k < report->functions.count; k++)
        if (standings[k] == STANDING_ENTRY)
            add_function(&search, report->functions.items[k], &frontend->functions.items[k], standings[k]);
    for (size_t k = 0; k < report->functions.count; k++)
        if (!standings || standings[k] == STANDING_UNREACHED || standings[k] == STANDING_SET_APART)
            add_function(&search, report->functions.items[k], &frontend->functions.items[k],
                         standings ? standings[k] : STANDING_UNREACHED);
    VEC_EACH (subject, search.subjects) {
        if (!subject_is_ranked(subject))
            subject->goes_by_name = subject->is_assumed && !(subject->share_repeated > 0);
        subject->is_quiet = is_quiet(subject);
        subject->quiet_by_name = subject->is_quiet ? NULL : set_up_by_name(subject);
        subject->is_quiet |= subject->quiet_by_name != NULL;
    }
    if (report->entry)
        mark_doubtful(&search.subjects, report->entry, standings != NULL);
    for (size_t k = 0; k < report->functions.count; k++)
        add_device_work(&search, report->functions.items[k], &frontend->functions.items[k]);
    return search.subjects;
}
