/* Makes one warning of a project's many `memory-bound` ones, and of those that one new layout would mend. */
#include "analyzer/advice/rules.h"
#include "analyzer/check/results.h"
#include "analyzer/report/wording.h"
#include "models/base/text.h"

#include <string.h>

enum { LEAST_FOLDED = 2, MOST_NAMED = 5, FEW_FILES = 4 };

/* More than one pass takes over data of an assumed size, which is a gigabyte or so. */
static const double heavy_iterations = 1e10;
/* These take days, as all pairs of so much data do. One of the extents is then surely a short one. */
static const double endless_iterations = 1e14;

typedef VEC(const Diagnostic *) FoldedGroup;

/* At large enough sizes most simple loops wait on memory, so a project has such warnings in every file. */
static bool is_plain(const Results *results, const Diagnostic *diagnostic) {
    const Finding *finding = &diagnostic->finding;
    return (finding->time_share > 0 || (finding->assumed_sizes.count && results->files.count > 1)) &&
           text_equal(finding->rule, rule_info(RULE_MEMORY_BOUND)->name);
}

static bool splits_struct(const Diagnostic *diagnostic) {
    const char *help = diagnostic->finding.help;
    return help && (text_starts_with(help, rule_split_remedy(LANGUAGE_C)) ||
                    text_starts_with(help, rule_split_remedy(LANGUAGE_FORTRAN)));
}

static bool say_the_same(const Results *results, const Diagnostic *a, const Diagnostic *b) {
    if (!splits_struct(a) || !splits_struct(b))
        return is_plain(results, a) && is_plain(results, b);
    size_t to_name = strcspn(a->finding.help, "`") + 1;
    size_t to_name_end = to_name + strcspn(a->finding.help + to_name, "`") + 1;
    return !strncmp(a->finding.help, b->finding.help, to_name_end);
}

static size_t ranking_of(const Diagnostic *diagnostic) {
    return diagnostic->finding.time_share > 0 ? diagnostic->program : SIZE_MAX;
}

/* Zeroed if it is not listed. */
static NestResult nest_of(const Results *results, const Diagnostic *diagnostic) {
    VEC_EACH (nest, results->nests)
        if (text_equal(nest->code, diagnostic->code))
            return *nest;
    return (NestResult){0};
}

/* Nothing says which of a larger project's loops matter, and the sizes were chosen to outgrow the caches. If any of
 * them is large, the time goes to the nests whose work grows faster than their data. */
static bool is_no_news(const Results *results, const Diagnostic *diagnostic) {
    const Finding *finding = &diagnostic->finding;
    static const Rule of_loops[] = {RULE_STRIDED_ACCESS, RULE_LOST_REUSE,     RULE_FUSABLE_LOOPS,
                                    RULE_LOW_CEILING,    RULE_NOT_VECTORIZED, RULE_MEMORY_BOUND};
    double iterations = nest_of(results, diagnostic).iterations;
    bool is_of_loops = false;
    for (size_t k = 0; k < COUNT_OF(of_loops); k++)
        is_of_loops |= text_equal(finding->rule, rule_info(of_loops[k])->name);
    return is_of_loops && results->files.count > FEW_FILES && finding->assumed_sizes.count &&
           !(finding->time_share > 0) && finding->severity == SEVERITY_WARNING && diagnostic->state != BASELINE_KNOWN &&
           (is_plain(results, diagnostic) || !(iterations >= heavy_iterations && iterations < endless_iterations));
}

static Diagnostic no_news_note(Arena *arena, const Diagnostic *first, size_t count) {
    Diagnostic note = *first;
    note.finding = (Finding){
        .rule = rule_info(RULE_ASSUMED_SIZES)->name,
        .severity = SEVERITY_NOTE,
        .span = first->finding.span,
        .message = arena_printf(arena,
                                "%zu loop%s of the project, such as this, would be slow only on large data; give the "
                                "sizes, or see %s with -Wall",
                                count, count == 1 ? "" : "s", count == 1 ? "it" : "them"),
        .gain = NAN,
        .assumed_sizes = first->finding.assumed_sizes,
    };
    return note;
}

/* What a gate tells apart stays apart. The costliest comes first, as it does already among ranked ones. */
static FoldedGroup group_of(Arena *arena, const Results *results, const Diagnostic *member) {
    FoldedGroup group = {0};
    VEC_EACH (other, results->diagnostics)
        if (say_the_same(results, other, member) && ranking_of(other) == ranking_of(member) &&
            other->state == member->state && other->finding.severity == member->finding.severity)
            VEC_PUSH(arena, group, other);
    for (size_t k = 1; k < group.count && !(member->finding.time_share > 0); k++) {
        const Diagnostic *first = group.items[0], *other = group.items[k];
        if (nest_of(results, other).expected_seconds > nest_of(results, first).expected_seconds) {
            group.items[0] = other;
            group.items[k] = first;
        }
    }
    return group;
}

static Diagnostic folded(Arena *arena, const FoldedGroup *group) {
    Diagnostic first = *group->items[0];
    first.finding.notes = (NoteList){0};
    VEC_EACH (note, group->items[0]->finding.notes)
        VEC_PUSH(arena, first.finding.notes, *note);
    double share = 0;
    for (size_t k = 1; k < group->count; k++) {
        const Finding *other = &group->items[k]->finding;
        share += other->time_share;
        const char *message = arena_printf(arena, "so does this one in `%s`", other->function);
        if (other->time_share > 0)
            message = arena_printf(arena, "%s, with %s of the program's time", message,
                                   wording_percent(other->time_share).text);
        if (k <= MOST_NAMED)
            VEC_PUSH(arena, first.finding.notes, note_new(NOTE_EVIDENCE, other->span.start, message, NULL));
    }
    size_t more = group->count - 1;
    first.finding.message =
        arena_printf(arena, "%s; so %s %zu more", first.finding.message, more > 1 ? "do" : "does", more);
    if (share > 0)
        first.finding.message = arena_printf(arena, "%s, with %s of the program's time%s", first.finding.message,
                                             wording_percent(share).text, more > 1 ? " between them" : "");
    return first;
}

static Results without_no_news(Arena *arena, const Results *results) {
    Results kept = *results;
    kept.diagnostics = (DiagnosticList){0};
    FoldedGroup held = {0};
    VEC_EACH (diagnostic, results->diagnostics) {
        if (is_no_news(results, diagnostic))
            VEC_PUSH(arena, held, diagnostic);
        else
            VEC_PUSH(arena, kept.diagnostics, *diagnostic);
    }
    if (held.count)
        VEC_PUSH(arena, kept.diagnostics, no_news_note(arena, held.items[0], held.count));
    return kept;
}

Results results_folded(Arena *arena, const Results *results) {
    const Results kept = without_no_news(arena, results);
    Results shown = kept;
    shown.diagnostics = (DiagnosticList){0};
    VEC_EACH (diagnostic, kept.diagnostics) {
        FoldedGroup group =
            say_the_same(&kept, diagnostic, diagnostic) ? group_of(arena, &kept, diagnostic) : (FoldedGroup){0};
        if (group.count < LEAST_FOLDED || diagnostic->state == BASELINE_KNOWN)
            VEC_PUSH(arena, shown.diagnostics, *diagnostic);
        else if (group.items[0] == diagnostic)
            VEC_PUSH(arena, shown.diagnostics, folded(arena, &group));
    }
    return shown;
}
