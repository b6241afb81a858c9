#include "analyzer/advice/examine.h"

#include "analyzer/advice/onset.h"
#include "analyzer/advice/program.h"
#include "analyzer/pipeline.h"
#include "models/base/integer.h"
#include "models/base/text.h"
#include "models/nest/tree.h"
#include "models/report/figures.h"
#include "models/search/variant.h"
#include "models/target/target.h"

typedef struct {
    Arena *arena;
    const Subject *subject;
    AnalysisOptions options;
    Scrutiny scrutiny;
    int threads;
    Budget *budget;
    CandidateList found;
} Examination;

static bool is_major(const Diagnosis *diagnosis) { return diagnosis->message && !diagnosis->is_minor; }

/* Whether it points into a helper that the nest calls, such as a wrapper of `sqrt`, which many nests may share. */
static bool points_into_helper(const Subject *subject, const Diagnosis *diagnosis) {
    SourceLoc loc = diagnosis->span.start;
    SourceSpan nest = subject->loop->span;
    return diagnosis->rule == RULE_LOW_CEILING && loc.line && nest.end.line &&
           (!text_equal(loc.file, nest.start.file) || loc.line < nest.start.line || loc.line > nest.end.line);
}

/* In a program a remedy has to show in the whole. A chain whose state a helper keeps is a generator, and is meant to be
 * one. Fusion also speeds up other nests than this one, so it is not judged by this one's share. What is
 * incidental is worth only a remedy that takes no thought. */
static bool is_lost_in_program(const Subject *subject, const Diagnosis *diagnosis) {
    double gain = diagnosis->remedy.gain;
    if (subject->is_incidental && (diagnosis->changes_results || !(gain > 0)))
        return true;
    if (!subject_is_ranked(subject) || !(gain > 0) || diagnosis->rule == RULE_FUSABLE_LOOPS)
        return false;
    return subject->weight * (1 - 1 / gain) <
               (diagnosis->changes_results ? least_inexact_saving : least_program_saving) ||
           (!diagnosis->remedy.nest && points_into_helper(subject, diagnosis));
}

/* A sum of integers, or a walk through objects, whose length nobody gave is mostly over a few dimensions or names. */
static bool is_book_keeping(const Subject *subject) {
    const Cost *cost = &subject->loop->cost;
    return !subject_is_ranked(subject) && !(cost->work.flops > 0) &&
           (!(cost->traffic.levels.items[0].write_bytes > 0) || cost->traffic.intensity < walk_intensity);
}

static bool needs_real_sizes(const Examination *examination, const Trial *trial, const Diagnosis *diagnosis) {
    const Subject *subject = examination->subject;
    if (subject->kind != SUBJECT_NEST) /* how a warp's lanes lie does not hang on the sizes, but a share of time does */
        return examination->scrutiny != SCRUTINY_ALL && diagnosis->rule == RULE_TRANSFER_BOUND;
    if (examination->scrutiny != SCRUTINY_ALL && !subject_is_ranked(subject) &&
        !(cost_work(&subject->loop->cost) > 0) && diagnosis->remedy.gain < assumed_copy_gain)
        return true;
    if (examination->scrutiny != SCRUTINY_ALL && subject->needs_sure_remedy &&
        !(diagnosis->remedy.steps.count && diagnosis->remedy.gain >= ample_gain && !diagnosis->changes_results))
        return true;
    if (examination->scrutiny != SCRUTINY_ALL && onset_is_unfounded(subject, trial, diagnosis))
        return true;
    switch (examination->scrutiny) {
    case SCRUTINY_DOUBTFUL:
        return true;
    case SCRUTINY_PLAIN:
        return diagnosis->remedy.gain < worthwhile_gain || diagnosis->changes_results ||
               (subject->is_passed_over && !diagnosis->remedy.nest);
    case SCRUTINY_COSTLY:
        return diagnosis->rule == RULE_MEMORY_BOUND && is_book_keeping(subject);
    case SCRUTINY_ALL:
        break;
    }
    return false;
}

static void add_candidate(Examination *examination, const Trial *trial, const Diagnosis *diagnosis) {
    Arena *arena = examination->arena;
    const Subject *subject = examination->subject;
    bool is_minor = diagnosis->is_minor || is_lost_in_program(subject, diagnosis);
    if (!diagnosis->message || (is_minor && examination->scrutiny != SCRUTINY_ALL))
        return;
    Finding finding = {
        .rule = rule_info(diagnosis->rule)->name,
        .severity = SEVERITY_WARNING,
        .span = diagnosis->span.start.line ? diagnosis->span : subject->loop->span,
        .function = program_owner(subject, diagnosis->remedy.steps),
        .help = diagnosis->help,
        .steps = diagnosis->remedy.steps,
        .nest = trial->function,
        .with = diagnosis->remedy.steps.count ? steps_print(arena, diagnosis->remedy.steps) : NULL,
        .gain = diagnosis->remedy.gain > 0 ? diagnosis->remedy.gain : NAN,
        .time_share = subject->time_share,
        .loop = subject->loop,
        .subject = diagnosis->subject ? diagnosis->subject : "",
        .assumed_sizes = onset_assumed_sizes(trial),
        .notes = diagnosis->notes,
    };
    finding.message = arena_printf(arena, "on %s, %s", trial->target->name, diagnosis->message);
    if (subject_is_ranked(subject) && points_into_helper(subject, diagnosis)) {
        VEC_PUSH(arena, finding.notes, note_new(NOTE_EVIDENCE, finding.span.start, "the cause is here", NULL));
        finding.span = subject->loop->span;
    }
    bool is_held_back = finding.assumed_sizes.count && needs_real_sizes(examination, trial, diagnosis);
    is_held_back |= diagnosis->rule == RULE_MEMORY_BOUND && examination->scrutiny != SCRUTINY_ALL &&
                    subject_is_ranked(subject) && onset_rests_on_guessed_count(trial);
    if (finding.assumed_sizes.count && !is_held_back) {
        Onset onset = onset_find(trial, diagnosis);
        finding.message = arena_printf(arena, "%s (%s)", finding.message, onset.text);
        is_held_back = examination->scrutiny != SCRUTINY_ALL && !subject_is_ranked(subject) &&
                       onset.seconds > unlikely_call_seconds;
    }
    VEC_EACH (note, diagnosis->remedy.notes)
        VEC_PUSH(arena, finding.notes,
                 note_new(NOTE_EVIDENCE, note->loc, arena_printf(arena, "this %s", note->message), note->remedy));
    VEC_PUSH(arena, examination->found, (Candidate){diagnosis->rule, finding, is_held_back, 0});
}

/* Another remedy for the same cause becomes a note, if it offers anything of its own. */
static void note_alternative(const Trial *trial, Diagnosis *chosen, const Diagnosis *other) {
    if (!is_major(other) || other == chosen || other->remedy.gain < alternative_gain * chosen->remedy.gain)
        return;
    VEC_PUSH(trial->arena, chosen->notes,
             note_new(NOTE_EVIDENCE, chosen->span.start.line ? chosen->span.start : other->span.start,
                      arena_printf(trial->arena, "or %s", other->help), NULL));
}

/* Whether the order of some loop is a library's, a recursion's or the compiler's. A team of threads is an added loop
 * too. */
static bool has_foreign_order(const Trial *trial) {
    VEC_EACH (scope, trial->outline->scopes) {
        const Loop *loop = (*scope)->node ? &(*scope)->node->loop : NULL;
        const BuiltLoop *built = build_loop(trial->options.build, (*scope)->node);
        if ((built && built->is_interchanged) ||
            (loop && (loop->origin == LOOP_ROUTINE || (loop->origin == LOOP_ADDED && !loop->parallel))))
            return true;
    }
    return false;
}

static bool outgrows_caches(const Examination *examination, const Cost *cost) {
    return cost->traffic.footprint_bytes >
           onset_cache_bytes(examination->subject->function->target, cost->roof.threads);
}

/* What the build withholds comes before what the source does. */
static Diagnosis in_core_cause(const Trial *trial) {
    Diagnosis vectors = diagnose_vectors(trial), ceiling = is_major(&vectors) ? vectors : diagnose_ceiling(trial);
    return vectors.message && !is_major(&ceiling) ? vectors : ceiling;
}

/* The cause of a nest's slowness, with the simplest remedy that gets most of the gain. A stride comes first, since it
 * also loses reuse and makes conflicts; a conflict next, since no tile is needed where padding will do. A remedy that
 * keeps the results comes before one that does not. A minor cause does not end the wait on memory, so that then goes
 * into `beside`. */
static Diagnosis main_cause(const Examination *examination, const Trial *trial, Diagnosis *beside) {
    const Cost *cost = &examination->subject->loop->cost;
    bool order_matters = options_policy(&trial->options, trial->target) != POLICY_BEST && !has_foreign_order(trial);
    Diagnosis stride = {0}, conflict = {0}, reuse = {0}, ceiling = {0}, memory = {0};
    if (order_matters && trial->target->levels.count > 1) {
        stride = diagnose_stride(trial);
        reuse = diagnose_order(trial, cost, &stride.remedy);
        /* A pitch that is only assumed says nothing about sets. */
        if (stride.remedy.gain < ample_gain && !onset_assumed_sizes(trial).count)
            conflict = diagnose_conflict(trial);
    }
    if (stride.message && reuse.remedy.gain >= tiling_gain &&
        (!is_major(&stride) || stride.remedy.gain < simpler_remedy_share * reuse.remedy.gain)) {
        if (is_major(&stride))
            VEC_PUSH(trial->arena, stride.notes,
                     note_new(NOTE_EVIDENCE, stride.span.start,
                              arena_printf(trial->arena, "or, more simply, %s", stride.help), NULL));
        stride.remedy = reuse.remedy;
        stride.help = reuse.help;
        stride.is_minor = false;
    }
    if (order_matters && !is_major(&stride))
        ceiling = in_core_cause(trial);
    if (is_major(&ceiling) && ceiling.rule == RULE_NOT_VECTORIZED && reuse.rule == RULE_LOW_CEILING)
        reuse = (Diagnosis){0};
    Diagnosis *causes[] = {&stride, &conflict, &reuse, &ceiling, &memory};
    bool ceiling_counts = !ceiling.is_minor && !(ceiling.changes_results && (is_major(&conflict) || is_major(&reuse)));
    double best = fmax(fmax(conflict.remedy.gain, reuse.remedy.gain), ceiling_counts ? ceiling.remedy.gain : 0);
    for (size_t k = 0; k < COUNT_OF(causes); k++) {
        if (!is_major(causes[k]) || (causes[k] != &stride && causes[k]->remedy.gain < simpler_remedy_share * best))
            continue;
        for (size_t other = 0; other < COUNT_OF(causes); other++)
            note_alternative(trial, causes[k], causes[other]);
        return *causes[k];
    }
    memory = diagnose_memory_bound(trial, cost, subject_is_ranked(examination->subject) ? inexact_gain : 0);
    /* A program shows what stays in cache between calls; for a function alone, or at assumed sizes, its footprint has
     * to tell. If all of a program's data fits, what waits is the first pass. */
    memory.is_minor |=
        !memory.span.start.line && /* else it names an access that misses every cache */
        !outgrows_caches(examination, cost) &&
        !(subject_is_ranked(examination->subject) && cost->roof.bound == BOUND_MEMORY &&
          !onset_assumed_sizes(trial).count && outgrows_caches(examination, &examination->subject->function->cost));
    if (outgrows_caches(examination, cost) && cost->expected.headroom >= costly_stride_slowdown &&
        limit_is_ceiling(cost->expected.held_by, CEILING_STRIDED) &&
        (!onset_assumed_sizes(trial).count || examination->subject->time_share >= dominant_share)) {
        stride.is_minor = false;
        if (!stride.help)
            stride.help = "the interchanges and tilings that were tried are illegal or gain too little; "
                          "storing the array transposed would remove the stride";
    }
    for (size_t k = 0; k < COUNT_OF(causes) && !is_major(&memory); k++)
        if (causes[k]->message) {
            *beside = causes[k] != &memory && !is_major(causes[k]) ? memory : (Diagnosis){0};
            return *causes[k];
        }
    return memory;
}

static bool share_large_array(const Cost *earlier, const Cost *later) {
    VEC_EACH (array, earlier->traffic.arrays)
        VEC_EACH (other, later->traffic.arrays)
            if (array->name == other->name &&
                other->footprint_bytes > shared_array_share * later->traffic.footprint_bytes)
                return true;
    return false;
}

/* How many loops from `loops[0]` on might be worth fusing: each goes over data of one before it. */
static size_t fusable_run(LoopReport *const *loops, size_t available) {
    size_t count = 1;
    for (bool shares = true; shares && count < available && count < MOST_FUSED_LOOPS; count += shares) {
        const LoopReport *next = loops[count];
        shares = false;
        for (size_t k = 0; k < count; k++)
            shares |= share_large_array(&loops[k]->cost, &next->cost);
        shares = shares && next->call == loops[0]->call && next->node->loop.origin == LOOP_SOURCE &&
                 next->cost.certainty != CERTAINTY_INCOMPLETE &&
                 next->span.start.line != loops[count - 1]->span.start.line;
    }
    return count;
}

/* Returns how many loops it proposes to fuse, or 0. */
static size_t try_fusion(Examination *examination, LoopReport *const *loops, size_t available) {
    const Cost *first = &loops[0]->cost;
    if (first->expected.bound != BOUND_MEMORY || !outgrows_caches(examination, first) ||
        loops[0]->node->loop.origin != LOOP_SOURCE)
        return 0;
    for (size_t count = fusable_run(loops, available); count > 1 && trial_may_go_on(examination->budget); count--) {
        Trial trial = trial_new(examination->arena, examination->budget, examination->subject->function,
                                &examination->options, loops, count, subject_is_ranked(examination->subject));
        Diagnosis fusion = diagnose_fusion(&trial, loops, count);
        if (is_major(&fusion)) {
            add_candidate(examination, &trial, &fusion);
            return count;
        }
    }
    return 0;
}

/* A large nest gets no search, since its proofs grow with the square of its size; nor does a costly one on guesses. A
 * program's nests share one budget for it, by their times. A profile tries only the most promising tilings. */
static void limit_search(Trial *trial, const Subject *subject) {
    bool is_large = rewrite_node_count(trial->nest) > MOST_TILED_NODES ||
                    (!subject_is_ranked(subject) && onset_assumed_sizes(trial).count && trial_is_costly(trial));
    trial->budget->given_up += is_large;
    if (is_large || (subject->is_doubtful && onset_assumed_sizes(trial).count))
        trial->search_steps = 0;
    else if (subject_is_ranked(subject))
        trial->search_steps = (int64_t)(subject->weight * PROGRAM_SEARCH_STEPS);
    else
        trial->search_steps = int_max(BUDGET_PLAIN_SEARCH, 20 * variant_expense(trial->base));
    if (subject->is_for_profile)
        trial->search_steps =
            int_min(trial->search_steps, int_max(BUDGET_PROFILE_SEARCH, 3 * variant_expense(trial->base)));
}

static LoopReport *loop_around(const LoopReportList *loops, const LoopReportList *inner) {
    VEC_EACH (loop, *loops) {
        LoopReport *found = &(*loop)->loops == inner ? *loop : loop_around(&(*loop)->loops, inner);
        if (found)
            return found;
    }
    return NULL;
}

/* In a program each sweep of a time loop is a subject. The first that is hot speaks for them all, if tiles across the
 * steps help. */
static bool try_time_tiles(Examination *examination) {
    const Subject *sweep = examination->subject;
    Subject whole = *sweep;
    whole.loop = loop_around(&sweep->function->loops, sweep->siblings);
    if (!whole.loop || sweep->loop->cost.roof.bound == BOUND_COMPUTE ||
        !program_loop_repeats(whole.loop->node, (NodeList){(Node **)&sweep->loop->node, 1, 1}, false) ||
        tree_flatten_node(examination->arena, (Node *)whole.loop->node).count > MOST_TILED_NODES)
        return false;
    double seconds = whole.loop->cost.expected.seconds, scale = seconds / sweep->loop->cost.expected.seconds;
    for (size_t k = 0; k < sweep->index; k++)
        if (sweep->siblings->items[k]->cost.expected.seconds >= hot_loop_share * seconds)
            return false;
    whole.time_share = fmin(sweep->time_share * scale, 1);
    whole.weight = fmin(sweep->weight * scale, 1);
    Trial trial = trial_new(examination->arena, examination->budget, sweep->function, &examination->options,
                            &whole.loop, 1, false);
    trial.is_time_loop = true;
    trial.search_threads = examination->threads;
    limit_search(&trial, &whole);
    Diagnosis tiles = diagnose_order(&trial, &whole.loop->cost, &(Remedy){0});
    if (!is_major(&tiles))
        return false;
    examination->subject = &whole;
    add_candidate(examination, &trial, &tiles);
    examination->subject = sweep;
    if (examination->found.count)
        VEC_LAST(examination->found).fused_loops = sweep->siblings->count - sweep->index;
    return examination->found.count;
}

static void examine_launch(Examination *examination) {
    const Subject *subject = examination->subject;
    Trial trial = trial_new(examination->arena, examination->budget, subject->function, &examination->options,
                            &subject->loop, 1, false);
    Diagnosis found[] = {diagnose_uncoalesced(&trial), diagnose_bank_conflict(&trial), diagnose_occupancy(&trial)};
    for (size_t k = 0; k < COUNT_OF(found); k++)
        add_candidate(examination, &trial, &found[k]);
}

static void examine_copies(Examination *examination) {
    const FunctionReport *function = examination->subject->function;
    Trial trial = trial_whole(examination->arena, examination->budget, function, &examination->options);
    Diagnosis transfer = diagnose_transfer(&trial, function->nest->is_program);
    add_candidate(examination, &trial, &transfer);
}

static void examine_nest(Examination *examination) {
    const Subject *subject = examination->subject;
    bool is_time_tiled = try_time_tiles(examination);
    size_t fused = is_time_tiled ? 1
                                 : try_fusion(examination, subject->siblings->items + subject->index,
                                              subject->siblings->count - subject->index);
    if (fused && !is_time_tiled && examination->found.count)
        VEC_LAST(examination->found).fused_loops = fused;
    const LoopReportList *inner = &subject->loop->loops;
    for (size_t k = 0; !fused && k + 1 < inner->count; k++)
        fused = try_fusion(examination, inner->items + k, inner->count - k);

    Trial trial = trial_new(examination->arena, examination->budget, subject->function, &examination->options,
                            &subject->loop, 1, subject_is_ranked(subject));
    trial.search_threads = examination->threads;
    if (examination->scrutiny != SCRUTINY_ALL)
        limit_search(&trial, subject);
    Diagnosis threads = diagnose_threads(&trial);
    add_candidate(examination, &trial, &threads);
    if (threads.remedy.gain >= ample_gain) /* it hides all else */
        return;
    Diagnosis causes[2] = {0};
    causes[0] = main_cause(examination, &trial, &causes[1]);
    Diagnosis promotion = trial.base->nest == trial.nest ? diagnose_double(&trial) : (Diagnosis){0};
    for (const Diagnosis *cause = causes; cause < causes + COUNT_OF(causes); cause++)
        if (!(fused && cause->rule == RULE_MEMORY_BOUND) && !(is_major(&promotion) && cause->is_minor))
            add_candidate(examination, &trial, cause);
    add_candidate(examination, &trial, &promotion);
}

CandidateList examine_subject(Arena *arena, const Subject *subject, const AnalysisOptions *options, Scrutiny scrutiny,
                              int threads, Budget *budget) {
    ReuseMemo memo = EMPTY_MEMO;
    Examination examination = {arena,  subject, pipeline_options(options, subject->source), scrutiny, threads,
                               budget, {0}};
    examination.options.memo = &memo;
    if (subject->kind == SUBJECT_NEST)
        examine_nest(&examination);
    else if (subject->kind == SUBJECT_LAUNCH)
        examine_launch(&examination);
    else
        examine_copies(&examination);
    reuse_memo_release(&memo);
    return examination.found;
}
