/* Hands each note to the scopes that it applies to, which sets their certainty. */
#include "models/base/text.h"
#include "models/cost/study.h"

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
    for (; scope; scope = scope->parent)
        add_once(study, scope, note);
}

static void add_inside(const Study *study, const Scope *scope, Note note) {
    VEC_EACH (child, scope->children) {
        add_once(study, *child, note);
        add_inside(study, *child, note);
    }
}

void notes_fill(const Study *study) {
    const Outline *outline = study->outline;
    VEC_EACH (scoped, study->measure->notes) {
        const Scope *scope = scoped->node ? outline->scope_of[scoped->node->id] : NULL;
        notes_add(study, scope ? scope : outline->scopes.items[0], scoped->note);
        if (scope && scoped->node->kind == NODE_LOOP)
            add_inside(study, scope, scoped->note);
    }
}
