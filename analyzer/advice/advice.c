/* Examines every nest, then decides what is said: rules that are off, ignore comments, and assumed sizes. */
#include "analyzer/advice/advice.h"

#include "analyzer/advice/examine.h"
#include "analyzer/advice/program.h"
#include "analyzer/advice/thresholds.h"
#include "models/base/budget.h"
#include "models/base/terms.h"
#include "models/base/text.h"
#include "models/target/target.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED_SIZES = 8, FEW_SUBJECTS = 8 };

typedef struct {
    Arena *arena;
    const Frontend *frontend;
    const AnalysisOptions *options;
    const RuleOptions *rules;
    SubjectList subjects;
    CandidateList *candidates; /* by subject */
    bool *cut_short;           /* likewise */
    int search_threads;        /* for each subject */
} Advisor;

/* What was held back in one file. */
typedef struct {
    const Subject *first;
    size_t count;
    StringList sizes;
} HeldBack;
typedef VEC(HeldBack) HeldBackList;

static bool is_on(const Advisor *advisor, const Subject *subject, Rule rule) {
    bool on = true;
    VEC_EACH (setting, subject->source->unit->config->rules)
        on = text_equal(setting->name, rule_info(rule)->name) ? setting->enabled : on;
    return advisor->rules->rules[rule] == RULE_AS_CONFIGURED ? on : advisor->rules->rules[rule] == RULE_ON;
}

static bool is_wanted(const Advisor *advisor, const Subject *subject, const Candidate *candidate) {
    const Finding *finding = &candidate->finding;
    return is_on(advisor, subject, candidate->rule) &&
           !frontend_ignores(advisor->frontend, finding->rule, finding->span.start) &&
           !frontend_ignores(advisor->frontend, finding->rule, subject->loop->span.start) &&
           !config_excludes(subject->source->unit->config, subject->loop->span.start.file);
}

/* Whether an earlier finding proposes to fuse this nest. That leaves nothing more to say of its traffic. */
static bool is_covered(const Advisor *advisor, const Subject *subject, const Candidate *candidate) {
    if (candidate->rule != RULE_MEMORY_BOUND && !candidate->fused_loops)
        return false;
    VEC_EACH (earlier, advisor->subjects) {
        if (earlier->siblings != subject->siblings || earlier->index >= subject->index)
            continue;
        VEC_EACH (fusion, advisor->candidates[earlier - advisor->subjects.items])
            if (earlier->index + fusion->fused_loops > subject->index)
                return true;
    }
    return false;
}

/* By the file that was compiled: its headers count with it. */
static bool in_same_file(const Subject *a, const Subject *b) { return a->source->unit == b->source->unit; }

static bool is_among_costliest(const Advisor *advisor, const Subject *subject) {
    if (subject_is_ranked(subject))
        return true;
    if (subject->is_passed_over)
        return false;
    size_t costlier = 0;
    VEC_EACH (other, advisor->subjects)
        costlier += !subject_is_ranked(other) && !other->is_doubtful && !other->is_quiet &&
                    in_same_file(other, subject) &&
                    (other->seconds > subject->seconds || (other->seconds == subject->seconds && other < subject));
    return costlier < COSTLIEST_FEW;
}

static double examine_one(Arena *arena, size_t index, bool is_too_late, void *context) {
    const Advisor *advisor = context;
    const Subject *subject = &advisor->subjects.items[index];
    if (subject->is_quiet && !advisor->rules->all)
        return 0;
    advisor->candidates[index] = (CandidateList){0};
    advisor->cut_short[index] = true;
    if (is_too_late)
        return 0;
    Scrutiny scrutiny = advisor->rules->all                    ? SCRUTINY_ALL
                        : subject->is_doubtful                 ? SCRUTINY_DOUBTFUL
                        : is_among_costliest(advisor, subject) ? SCRUTINY_COSTLY
                                                               : SCRUTINY_PLAIN;
    Budget budget = {.left = BUDGET_ADVICE};
    advisor->candidates[index] =
        examine_subject(arena, subject, advisor->options, scrutiny, advisor->search_threads, &budget);
    advisor->cut_short[index] = budget.given_up > 0;
    return (double)(BUDGET_ADVICE - budget.left) / BUDGET_FILE_ADVICE;
}

/* A program gets one summary, however many files it has. */
static void hold_back(Arena *arena, const Report *report, HeldBackList *files, const Subject *subject,
                      const Finding *finding) {
    HeldBack *held = NULL;
    VEC_EACH (file, *files)
        held = report->entry || in_same_file(file->first, subject) ? file : held;
    if (!held) {
        VEC_PUSH(arena, *files, (HeldBack){.first = subject});
        held = &VEC_LAST(*files);
    }
    held->count++;
    VEC_EACH (name, finding->assumed_sizes)
        strings_add_once(arena, &held->sizes, *name);
}

static SourceLoc summary_place(const HeldBack *held) {
    SourceLoc loc = held->first->loop->span.start;
    const char *path = held->first->source->unit->path;
    return text_equal(loc.file, path) ? loc : (SourceLoc){path, 1, 1};
}

static Finding over_budget(Arena *arena, const HeldBack *held) {
    SourceLoc loc = summary_place(held);
    return (Finding){
        .rule = rule_info(RULE_OVER_BUDGET)->name,
        .severity = SEVERITY_NOTE,
        .span = {loc, loc},
        .message = arena_printf(
            arena,
            "%zu loop%s not examined in full, as that takes more work than the budget allows; the first is in `%s`",
            held->count, held->count == 1 ? " was" : "s were", program_owner(held->first, (StepList){0})),
        .gain = NAN,
    };
}

static Finding summary_of(Arena *arena, const HeldBack *held) {
    StringList named = held->sizes;
    named.count = named.count < MOST_NAMED_SIZES ? named.count : MOST_NAMED_SIZES;
    SourceLoc loc = summary_place(held);
    return (Finding){
        .rule = rule_info(RULE_ASSUMED_SIZES)->name,
        .severity = SEVERITY_NOTE,
        .span = {loc, loc},
        .message = arena_printf(
            arena,
            "%zu more loop%s slow on %s if %s large; give `%s`%s with --set or a `%s rafter:` "
            "comment, or see %s with -Wall",
            held->count, held->count == 1 ? " is" : "s are", held->first->function->target->name,
            held->count == 1 ? "its sizes are" : "their sizes are", strings_join(arena, &named, "`, `"),
            named.count < held->sizes.count ? " and others" : "",
            language_terms(held->first->function->nest->language)->comment, held->count == 1 ? "it" : "them"),
        .gain = NAN,
        .assumed_sizes = held->sizes,
    };
}

static int in_reading_order(const void *left, const void *right) {
    const Finding *a = left, *b = right;
    SourceLoc here = a->span.start, there = b->span.start;
    int files = strcmp(here.file ? here.file : "", there.file ? there.file : "");
    if (files || !a->loop != !b->loop)
        return files ? files : a->loop ? -1 : 1;
    return loc_equal(here, there) ? strcmp(a->rule, b->rule) : loc_compare(here, there);
}

/* Two nests may both reach the same access, through a helper. */
static bool is_said(const Report *report, const Finding *finding) {
    VEC_EACH (said, report->findings)
        if (said->rule == finding->rule && loc_equal(said->span.start, finding->span.start))
            return true;
    return false;
}

static bool is_pulled_in(const Frontend *frontend, SourceLoc loc) {
    const SourceText *source = frontend->pulled_in.count ? sources_find(&frontend->sources, loc.file) : NULL;
    return source && strings_contain(&frontend->pulled_in, source->path);
}

/* That a nest waits on memory comes with no remedy, so it is news only if the heaviest does, or much of the program. */
static bool program_waits_on_memory(const Advisor *advisor) {
    double share = 0, heaviest = 0;
    VEC_EACH (subject, advisor->subjects)
        heaviest = fmax(heaviest, subject->is_quiet || subject->is_doubtful ? 0 : subject->weight);
    VEC_EACH (subject, advisor->subjects)
        VEC_EACH (candidate, advisor->candidates[subject - advisor->subjects.items])
            if (candidate->rule == RULE_MEMORY_BOUND && !candidate->is_held_back)
                share += subject->weight >= heaviest ? 1 : subject->weight;
    return share >= least_waiting_share;
}

static void select_findings(const Advisor *advisor, Report *report) {
    Arena *arena = advisor->arena;
    HeldBackList held = {0}, unfinished = {0};
    size_t first = report->findings.count;
    bool waiting_matters = advisor->rules->all || program_waits_on_memory(advisor);
    VEC_EACH (subject, advisor->subjects) {
        if (is_pulled_in(advisor->frontend, subject->loop->span.start))
            continue;
        if (subject->quiet_by_name && !advisor->rules->all &&
            !strings_contain(&report->skipped_by_name, subject->quiet_by_name))
            VEC_PUSH(arena, report->skipped_by_name, subject->quiet_by_name);
        if (advisor->cut_short[subject - advisor->subjects.items])
            hold_back(arena, report, &unfinished, subject, &(Finding){0});
        VEC_EACH (candidate, advisor->candidates[subject - advisor->subjects.items]) {
            Finding finding = candidate->finding;
            if (!is_wanted(advisor, subject, candidate) || is_covered(advisor, subject, candidate) ||
                is_said(report, &finding) || is_pulled_in(advisor->frontend, finding.span.start) ||
                (candidate->rule == RULE_MEMORY_BOUND && subject_is_ranked(subject) && !waiting_matters))
                continue;
            if (candidate->is_held_back) {
                hold_back(arena, report, &held, subject, &finding);
                continue;
            }
            if (advisor->rules->werror && !finding.assumed_sizes.count)
                finding.severity = SEVERITY_ERROR;
            VEC_PUSH(arena, report->findings, finding);
        }
    }
    VEC_EACH (file, held)
        if (is_on(advisor, file->first, RULE_ASSUMED_SIZES))
            VEC_PUSH(arena, report->findings, summary_of(arena, file));
    VEC_EACH (file, unfinished)
        if (is_on(advisor, file->first, RULE_OVER_BUDGET))
            VEC_PUSH(arena, report->findings, over_budget(arena, file));
    if (report->findings.count > first)
        qsort(report->findings.items + first, report->findings.count - first, sizeof(Finding), in_reading_order);
}

static bool check_rule_names(Arena *arena, const Frontend *frontend, Error *err) {
    Rule rule;
    VEC_EACH (ignore, frontend->ignores)
        if (ignore->rule && !rule_from_name(arena, ignore->rule, ignore->said_at, &rule, err))
            return false;
    VEC_EACH (unit, frontend->units)
        VEC_EACH (setting, (*unit)->config->rules)
            if (!rule_from_name(arena, setting->name, setting->said_at, &rule, err))
                return false;
    return true;
}

/* Nests differ so much in their work that a few of them cannot keep the cores busy, so each may then use them all. */
static void examine_all(Advisor *advisor, int threads) {
    size_t examined = 0;
    VEC_EACH (subject, advisor->subjects)
        examined += !subject->is_quiet || advisor->rules->all;
    advisor->search_threads = examined <= FEW_SUBJECTS ? threads : 1;
    advisor->candidates = ARENA_ARRAY(advisor->arena, CandidateList, advisor->subjects.count);
    advisor->cut_short = ARENA_ARRAY(advisor->arena, bool, advisor->subjects.count);
    budget_for(advisor->arena, advisor->subjects.count, threads, advisor->frontend->units.count, examine_one, advisor);
}

bool advice_find(Arena *arena, const Frontend *frontend, const AnalysisOptions *options, const RuleOptions *rules,
                 int threads, Report *report, Error *err) {
    Advisor advisor = {arena, frontend, options, rules, .subjects = subjects_find(arena, frontend, report)};
    examine_all(&advisor, threads);
    select_findings(&advisor, report);
    return check_rule_names(arena, frontend, err);
}

/* Of the findings on the costliest subject that holds the row's hottest loop, the one that gains most. */
static const Finding *finding_for(const Advisor *advisor, const ProfileRow *row) {
    VEC_EACH (subject, advisor->subjects) {
        if (!program_subject_holds(subject, row->hottest->span.start) && !program_subject_holds(subject, row->loc))
            continue;
        const Finding *best = NULL;
        VEC_EACH (candidate, advisor->candidates[subject - advisor->subjects.items])
            if (is_wanted(advisor, subject, candidate) && !candidate->is_held_back &&
                (!best || candidate->finding.gain > fmax(best->gain, 0)))
                best = &candidate->finding;
        return best;
    }
    return NULL;
}

void advice_for_profile(Arena *arena, const Frontend *frontend, const AnalysisOptions *options, int threads,
                        Report *report) {
    if (!program_is_ranked(arena, frontend, report))
        return;
    const RuleOptions usual = {0};
    Advisor advisor = {arena, frontend, options, .rules = &usual};
    SubjectList subjects = subjects_find(arena, frontend, report);
    VEC_EACH (subject, subjects)
        if (subject_is_ranked(subject) && !subject->is_quiet && advisor.subjects.count < PROFILE_REMEDIES)
            VEC_PUSH(arena, advisor.subjects, *subject);
    VEC_EACH (subject, advisor.subjects)
        subject->is_for_profile = true;
    examine_all(&advisor, threads);
    VEC_EACH (row, report->profile)
        row->finding = row->hottest ? finding_for(&advisor, row) : NULL;
}
