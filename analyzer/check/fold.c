/* Makes one warning of a program's many `memory-bound` ones. */
#include "analyzer/advice/rules.h"
#include "analyzer/check/results.h"
#include "analyzer/report/wording.h"
#include "models/base/text.h"

enum { LEAST_FOLDED = 3, MOST_NAMED = 5 };

typedef VEC(const Diagnostic *) FoldedGroup;

static bool is_plain(const Diagnostic *diagnostic) {
    return diagnostic->finding.time_share > 0 &&
           text_equal(diagnostic->finding.rule, rule_info(RULE_MEMORY_BOUND)->name);
}

/* What a gate tells apart stays apart. */
static FoldedGroup group_of(Arena *arena, const DiagnosticList *diagnostics, const Diagnostic *member) {
    FoldedGroup group = {0};
    VEC_EACH (other, *diagnostics)
        if (is_plain(other) && other->program == member->program && other->state == member->state &&
            other->finding.severity == member->finding.severity)
            VEC_PUSH(arena, group, other);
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
        const char *message = arena_printf(arena, "so does this one in `%s`, with %s of the program's time",
                                           other->function, wording_percent(other->time_share).text);
        if (k <= MOST_NAMED)
            VEC_PUSH(arena, first.finding.notes, note_new(NOTE_EVIDENCE, other->span.start, message, NULL));
    }
    first.finding.message = arena_printf(arena, "%s; so do %zu more, with %s of the program's time between them",
                                         first.finding.message, group->count - 1, wording_percent(share).text);
    return first;
}

Results results_folded(Arena *arena, const Results *results) {
    Results shown = *results;
    shown.diagnostics = (DiagnosticList){0};
    VEC_EACH (diagnostic, results->diagnostics) {
        FoldedGroup group =
            is_plain(diagnostic) ? group_of(arena, &results->diagnostics, diagnostic) : (FoldedGroup){0};
        if (group.count < LEAST_FOLDED || diagnostic->state == BASELINE_KNOWN)
            VEC_PUSH(arena, shown.diagnostics, *diagnostic);
        else if (group.items[0] == diagnostic)
            VEC_PUSH(arena, shown.diagnostics, folded(arena, &group));
    }
    return shown;
}
