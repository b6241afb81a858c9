/* instance.h: one level of a recursion, copied at given arguments and sizes. */
#pragma once

#include "models/base/map.h"
#include "models/sizes/bindings.h"

typedef struct {
    Arena *arena;
    Nest *nest; /* that gets the copies */
    const Bindings *bindings;
    bool *is_fixed; /* for each size: whether its value went into a copy */
} Instantiator;

/* A copy of `nodes`, which are the nest's own if `call` is NULL. On the way to each recursive call, guards are decided
 * and the recursive function's short loops are unrolled, so most calls come to lie side by side. `position` changes
 * with the calls that the copy stands for. */
NodeList instance_of(const Instantiator *maker, const NodeList *nodes, const RecursiveCall *call, const Expr *position);

/* Adds the callee's assumptions to the nest's, inside `loops`. */
void instance_add_assumptions(const Instantiator *maker, const RecursiveCall *call, NodeList loops);

/* The first recursive call in or under `node`, or NULL. */
const Node *instance_first_call(const Node *node);
