#include "models/cost/threads.h"

#include "models/base/integer.h"
#include "models/cost/model.h"

bool threads_are_marked(const Scope *scope) {
    bool found = scope->node && scope->node->loop.parallel;
    VEC_EACH (child, scope->children)
        found = found || threads_are_marked(*child);
    return found;
}

static int or_default(const Machine *machine, int asked) {
    return asked == THREADS_AS_WRITTEN ? machine->model->default_threads : asked;
}

int threads_most(const Outline *outline, const Machine *machine, int asked) {
    int all = (int)int_max(machine->cores / machine->ranks, 1);
    asked = or_default(machine, asked);
    if (asked == THREADS_AS_WRITTEN)
        return threads_are_marked(outline->scopes.items[0]) ? all : 1;
    return asked == THREADS_ALL ? all : (int)int_min(asked, all);
}

bool threads_can_share(const Scope *scope) {
    return scope_is_innermost(scope) || (scope->carries != CARRIES_SEQUENCE && scope_trips(scope) > 1);
}

void threads_assign(Outline *outline, const Machine *machine, int asked) {
    int most = threads_most(outline, machine, asked);
    bool everywhere = or_default(machine, asked) != THREADS_AS_WRITTEN;
    VEC_EACH (item, outline->scopes) {
        Scope *scope = *item;
        scope->threads = everywhere ? most : 1;
        if (!scope->node)
            continue;
        const Scope *team = scope->parent->team;
        int size = team ? team->threads : machine->model->team_size(scope, most, everywhere);
        if (size) {
            scope->team = team ? team : scope;
            scope->threads = size;
        }
    }
}
