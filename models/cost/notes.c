/* Hands each note to the scopes that it applies to, which sets their certainty. */
#include "models/base/text.h"
#include "models/cost/model.h"
#include "models/cost/threads.h"

#include <inttypes.h>

static void add_once(const Study *study, const Scope *scope, Note note) {
    Cost *cost = study_cost(study, scope);
    VEC_EACH (known, cost->notes)
        if (known->loc.line == note.loc.line && text_equal(known->message, note.message) &&
            text_equal(known->loc.file, note.loc.file))
            return;
    VEC_PUSH(study->arena, cost->notes, note);
    Certainty certainty = note.kind == NOTE_OMITTED   ? CERTAINTY_INCOMPLETE
                          : note.kind == NOTE_ASSUMED ? CERTAINTY_ASSUMED
                                                      : CERTAINTY_DERIVED;
    if (certainty > cost->certainty)
        cost->certainty = certainty;
}

void notes_add(const Study *study, const Scope *scope, Note note) {
    add_once(study, scope, note);
    for (const Scope *outer = scope->parent; outer; outer = outer->parent)
        add_once(study, outer, note);
}

static void add_inside(const Study *study, const Scope *scope, Note note) {
    VEC_EACH (child, scope->children) {
        add_once(study, *child, note);
        add_inside(study, *child, note);
    }
}

typedef struct {
    const Study *study;
    const Scope *scope;
} TeamNotes;

static void note_team_size(const Expr *size, void *context) {
    const TeamNotes *team = context;
    const Study *study = team->study;
    const Size *named = &study->outline->nest->sizes.items[size->value];
    SizeValue value = study->options->bindings->sizes[size->value];
    if (value.from != FROM_ASSUMED)
        return;
    VEC_EACH (note, study_cost(study, team->scope)->notes)
        if (note->code == NOTE_SIZE_ASSUMED && text_equal(note->subject, named->name))
            return;
    notes_add(study, team->scope,
              note_about(NOTE_SIZE_ASSUMED, named->name, named->loc,
                         arena_printf(study->arena, "`%s` is assumed to be %" PRId64, named->name, value.value),
                         arena_printf(study->arena, "give it with `--set %s=N`", named->name)));
}

/* The caches are divided once, for the largest team. */
static void note_team(const Study *study, const Scope *scope) {
    if (scope->team != scope || !scope->written_threads || !(scope->runs > 0) ||
        !study->machine.model->threads_partition_caches)
        return;
    expr_each(scope->node->loop.threads, EXPR_SIZE, note_team_size, &(TeamNotes){study, scope});
    if (scope->threads > 1 &&
        scope->written_threads < threads_most(study->outline, &study->machine, study->options->threads))
        notes_add(study, scope,
                  note_new(NOTE_PRAGMA_ASSUMED, scope->node->loc,
                           "these threads are assumed to get no more of a shared cache than those of the largest team",
                           NULL));
}

/* Whether `site` runs alike in every iteration of the loops that `team` shares out. */
static bool is_uniform(const Site *site, const Scope *team) {
    bool is_alike = site->runs == site->scope->iterations;
    for (const Scope *scope = site->scope; scope != team; scope = scope->parent)
        is_alike = is_alike && scope->runs == scope->parent->iterations &&
                   !expr_has(scope->node->loop.lower, EXPR_ITERATOR) &&
                   !expr_has(scope->node->loop.upper, EXPR_ITERATOR);
    return is_alike;
}

/* Whether each thread has a block of one size, and the iterations that it gets decide which part of it is used. */
static bool uses_part_of_copy(const Site *site, const Scope *team) {
    return site_is_access(site) && site->node->access.is_private && site->node->access.array->bytes && site->runs > 0 &&
           threads_split_access(team, site);
}

/* Where threads differ, which of them reach their copy, and how much of it, is not worked out. */
static void note_copies(const Study *study, const Scope *scope) {
    const double noticeable = 0.01;
    if (scope->team != scope || !scope->node->loop.parallel)
        return;
    SITES_EACH (site, study->outline, scope)
        if (scope->threads > 1 && uses_part_of_copy(site, scope))
            notes_add(study, scope,
                      note_new(NOTE_PRAGMA_ASSUMED, site->node->loc,
                               "the threads are assumed to use different parts of their copies of this array", NULL));
    double chunk = threads_chunk(scope, study->options->bindings);
    bool all_work = chunk == 1 || ceil(threads_shared_trips(scope) / chunk) >= scope->threads;
    bool is_alike = scope->written_threads <= scope->threads && all_work;
    SITES_EACH (site, study->outline, scope)
        is_alike = is_alike && (!site_is_access(site) || !site->node->access.is_private || is_uniform(site, scope));
    if (is_alike)
        return;
    double bytes = 0;
    const Scope *function = study->outline->scopes.items[0];
    VEC_EACH (part, study->measure->footprint.arrays)
        if (threads_use_copies(study->outline, scope, part->array))
            bytes += threads_copy_bytes(study->outline, study->measure, &study->machine, function, part->array);
    if (bytes > noticeable * study->costs[0]->traffic.footprint_bytes)
        notes_add(study, scope,
                  note_new(NOTE_PRAGMA_ASSUMED, scope->node->loc,
                           "each thread is assumed to use the whole of its own copy of the private arrays", NULL));
}

void notes_fill(const Study *study) {
    const Outline *outline = study->outline;
    VEC_EACH (scoped, study->measure->notes) {
        const Scope *scope = scoped->node ? outline->scope_of[scoped->node->id] : NULL;
        notes_add(study, scope ? scope : outline->scopes.items[0], scoped->note);
        if (scope && scoped->node->kind == NODE_LOOP)
            add_inside(study, scope, scoped->note);
    }
    VEC_EACH (scope, outline->scopes) {
        note_team(study, *scope);
        note_copies(study, *scope);
    }
}
