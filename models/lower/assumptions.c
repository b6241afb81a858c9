#include "models/lower/assumptions.h"

#include "models/lower/descent.h"

enum { MOST_COPIES = 256, SLABS = 1 };

/* Whether the assumption is violated, from ranges alone, which is quick: [0, 0] if it surely never is. */
static ValueRange assumption_screen(const Assumption *assumption, const Bindings *bindings) {
    RangeScope scope = {.bindings = bindings};
    VEC_EACH (loop, assumption->loops)
        if (!range_enter(&scope, &(*loop)->loop))
            return (ValueRange){0, 0};
    return range_of(&scope, assumption->violated);
}

static void note_violation(Descent *d, const Node *owner, const Cells *region) {
    if (owner && owner->kind == NODE_GUARD)
        *d->results += region->count;
}

bool assumption_seems_broken(const Nest *nest, const Assumption *assumption, const Bindings *bindings, Budget *cases) {
    if (assumption_screen(assumption, bindings).high == 0)
        return false;
    if (budget_is_spent(cases))
        return true;
    Arena arena = {0};
    Node *node = ARENA_NEW(&arena, Node);
    *node = (Node){.kind = NODE_GUARD, .guard = {.condition = assumption->violated}};
    for (size_t k = assumption->loops.count; k-- > 0;) {
        const Loop *loop = &assumption->loops.items[k]->loop;
        Node *around = ARENA_NEW(&arena, Node);
        *around = (Node){.kind = NODE_LOOP, .loop = {loop->iterator, loop->lower, .upper = loop->upper}};
        VEC_PUSH(&arena, around->loop.body, node);
        node = around;
    }
    static const Visitor visitor = {.body = note_violation, .most_copies = MOST_COPIES, .slabs = SLABS};
    size_t violations = 0;
    Descent d = {&arena, expr_pool_new(&arena, nest->pool), &visitor, .results = &violations};
    descend(&d, &(NodeList){&node, 1, 1}, bindings);
    cases->left -= BUDGET_CASES - d.scope.budget;
    bool is_decided = !d.gaps.count;
    arena_release(&arena);
    return violations || !is_decided;
}

bool assumption_is_broken(const Nest *nest, const Assumption *assumption, const Bindings *bindings) {
    return assumption_seems_broken(nest, assumption, bindings, &(Budget){.left = BUDGET_CASES});
}

bool assumptions_passed(const Nest *nest, const Bindings *before, const Bindings *after, AssumptionKind kind) {
    VEC_EACH (assumption, nest->assumptions)
        if (assumption->kind == kind && assumption_screen(assumption, after).high > 0 &&
            assumption_screen(assumption, before).high == 0)
            return true;
    return false;
}
