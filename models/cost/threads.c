#include "models/cost/threads.h"

#include "models/base/integer.h"

static bool holds_parallel_loop(const Scope *scope) {
    bool found = scope->node && scope->node->loop.parallel;
    VEC_EACH (child, scope->children)
        found = found || holds_parallel_loop(*child);
    return found;
}

int threads_most(const Outline *outline, const Machine *machine, int asked) {
    int all = (int)int_max(machine->cores / machine->ranks, 1);
    if (asked == THREADS_AS_WRITTEN)
        return machine->is_device || holds_parallel_loop(outline->scopes.items[0]) ? all : 1;
    return asked == THREADS_ALL ? all : (int)int_min(asked, all);
}

/* Where the source does not say, threads share the outermost loop that is no sequence, or else the innermost. */
static bool suits_a_team(const Scope *scope) {
    return scope_is_innermost(scope) || (scope->carries != CARRIES_SEQUENCE && scope_trips(scope) > 1);
}

/* Loops that are parallel one inside the other are collapsed into one. */
static double parallel_trips(const Scope *scope) {
    bool collapsed = scope->children.count == 1 && scope->children.items[0]->node->loop.parallel;
    return scope_trips(scope) * (collapsed ? parallel_trips(scope->children.items[0]) : 1);
}

void threads_assign(Outline *outline, const Machine *machine, int asked) {
    int most = threads_most(outline, machine, asked);
    bool everywhere = asked != THREADS_AS_WRITTEN || machine->is_device;
    VEC_EACH (item, outline->scopes) {
        Scope *scope = *item;
        scope->threads = everywhere ? most : 1;
        if (!scope->node)
            continue;
        if (scope->parent->team) {
            scope->team = scope->parent->team;
            scope->threads = scope->parent->threads;
        } else if (scope->node->loop.parallel && !machine->is_device) {
            scope->team = scope;
            scope->threads = (int)fmax(fmin(most, ceil(parallel_trips(scope))), 1);
        } else if (everywhere && (machine->is_device || !holds_parallel_loop(scope)) && suits_a_team(scope)) {
            scope->team = scope;
        }
    }
}

/* On a device, a sequence at the top of a function stays on the host, and launches each nest in it. */
static bool stays_on_host(const Scope *scope) { return !scope->node || (scope->depth == 1 && !scope->team); }

double threads_launches(const Scope *scope, const Machine *machine) {
    if (machine->is_device)
        return !stays_on_host(scope) && stays_on_host(scope->parent) ? scope->runs : 0;
    return scope->team == scope && scope->threads > 1 ? scope->runs : 0;
}
