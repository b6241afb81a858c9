#include "models/cost/threads.h"

#include "models/base/integer.h"
#include "models/cost/model.h"

static bool is_marked(const Scope *scope) {
    return scope->node && (scope->node->loop.parallel || scope->written_threads == 1);
}

bool threads_are_marked(const Scope *scope) {
    bool found = is_marked(scope);
    VEC_EACH (child, scope->children)
        found = found || threads_are_marked(*child);
    return found;
}

static int or_default(const Machine *machine, int asked) {
    return asked == THREADS_AS_WRITTEN ? machine->model->default_threads : asked;
}

static int all_cores(const Machine *machine) { return (int)int_max(machine->cores / machine->ranks, 1); }

static int default_team(const Machine *machine, int asked) { return asked > 0 ? asked : all_cores(machine); }

const Bindings *threads_bind(Arena *arena, const Nest *nest, const Bindings *bindings, const Machine *machine,
                             int asked) {
    for (size_t k = 0; k < nest->sizes.count; k++)
        if (nest->sizes.items[k].kind == SIZE_THREADS) {
            Bindings bound = bindings_with(arena, nest, bindings, k, default_team(machine, asked));
            bound.sizes[k].from = asked == THREADS_AS_WRITTEN ? FROM_SOURCE : FROM_FLAG;
            return arena_copy(arena, &bound, sizeof bound);
        }
    return bindings;
}

/* A device is used whole, whatever the host's teams. */
static bool has_teams(const Machine *machine) { return machine->model->default_threads == THREADS_AS_WRITTEN; }

/* The cores that the loop's team has, were it to have one. */
static int team_cores(const Scope *scope, const Machine *machine, int asked) {
    int64_t size = has_teams(machine) && scope->written_threads ? scope->written_threads : default_team(machine, asked);
    return (int)int_min(size, all_cores(machine));
}

static int most_in(const Scope *scope, const Machine *machine, int asked) {
    if (!has_teams(machine) || !threads_are_marked(scope))
        return or_default(machine, asked) == THREADS_AS_WRITTEN ? 1 : team_cores(scope, machine, asked);
    int most = is_marked(scope) ? team_cores(scope, machine, asked) : 1;
    VEC_EACH (child, scope->children)
        if (is_marked(scope) ? most == 1 && threads_are_marked(*child) : true)
            most = (int)int_max(most, most_in(*child, machine, asked));
    return most;
}

int threads_most(const Outline *outline, const Machine *machine, int asked) {
    return most_in(outline->scopes.items[0], machine, asked);
}

bool threads_can_share(const Scope *scope) {
    return scope_is_innermost(scope) || (scope->carries != CARRIES_SEQUENCE && scope_trips(scope) > 1);
}

const Scope *threads_collapsed(const Scope *scope) {
    const Scope *child = scope->children.count == 1 ? scope->children.items[0] : NULL;
    return child && child->node->loop.parallel && child->node->loop.threads == scope->node->loop.threads ? child : NULL;
}

/* The iterations of the independent loops from `scope` down to its busiest innermost one. */
static double independent_trips(const Scope *scope) {
    double most = 0, inside = 1;
    VEC_EACH (child, scope->children) {
        double work = (*child)->iterations * (double)((*child)->end_site - (*child)->first_site);
        if (work > most) {
            most = work;
            inside = independent_trips(*child);
        }
    }
    return (scope->carries == CARRIES_NOTHING ? fmax(scope_trips(scope), 1) : 1) * inside;
}

bool threads_are_dealt(const Scope *team) { return team->tuned && (!team->node->loop.parallel || team->steps_tiles); }

double threads_shared_trips(const Scope *team) {
    double trips = scope_trips(team), dealt = threads_are_dealt(team) ? independent_trips(team) : 0;
    for (const Scope *scope = threads_collapsed(team); scope; scope = threads_collapsed(scope))
        trips *= scope_trips(scope);
    return fmax(trips, dealt);
}

double threads_chunk(const Scope *team, const Bindings *bindings) {
    const Expr *written = team->node->loop.sharing.chunk;
    int64_t chunk = 1;
    return written && bindings_evaluate(bindings, written, &chunk) && chunk > 1 ? (double)chunk : 1;
}

void threads_assign(Outline *outline, const Machine *machine, int asked) {
    int most = (int)int_min(threads_most(outline, machine, asked), default_team(machine, asked));
    bool everywhere = or_default(machine, asked) != THREADS_AS_WRITTEN;
    VEC_EACH (item, outline->scopes) {
        Scope *scope = *item;
        scope->threads = everywhere ? most : 1;
        if (!scope->node)
            continue;
        const Scope *team = scope->parent->team;
        int cores = team_cores(scope, machine, asked);
        int size = team ? team->threads : machine->model->team_size(scope, cores, everywhere);
        /* A region inside one that has a single thread gets a team of its own. */
        if (team && size == 1 && has_teams(machine) && scope->written_threads > 1 && team->written_threads == 1) {
            team = NULL;
            size = machine->model->team_size(scope, cores, everywhere);
        }
        if (size) {
            scope->team = team ? team : scope;
            scope->threads = size;
        }
    }
}

bool threads_split_access(const Scope *team, const Site *access) {
    for (const Scope *scope = team; scope; scope = threads_collapsed(scope))
        if (access->moves & ~access->gathers & scope_bit(scope))
            return true;
    return false;
}

bool threads_use_copies(const Outline *outline, const Scope *team, size_t array) {
    bool is_private = false;
    if (outline->nest->arrays.items[array]->kind == ARRAY_ARGUMENT || !team->node->loop.parallel)
        return false;
    SITES_EACH (site, outline, team)
        if (site_is_access(site) && array_memory(site->node->access.array) == array && site->runs > 0) {
            if (!site->node->access.is_private || threads_split_access(team, site))
                return false;
            is_private = true;
        }
    return is_private;
}

static double bytes_in(const Measure *measure, const Scope *scope, size_t array) {
    const Footprint *footprint = scope->node ? &measure->nodes[scope->node->id].footprint : &measure->footprint;
    VEC_EACH (part, footprint->arrays)
        if (part->array == array)
            return part->bytes;
    return 0;
}

/* A loop's footprint is that of its largest run, which need not be the one that uses most of this array. */
static double most_bytes_in(const Measure *measure, const Scope *scope, size_t array) {
    double bytes = bytes_in(measure, scope, array);
    VEC_EACH (child, scope->children)
        bytes = fmax(bytes, most_bytes_in(measure, *child, array));
    return bytes;
}

static size_t sites_on(const Outline *outline, const Scope *scope, size_t array) {
    size_t count = 0;
    SITES_EACH (site, outline, scope)
        count += site_is_access(site) && array_memory(site->node->access.array) == array && site->runs > 0;
    return count;
}

/* What the teams in `scope` add to the footprint of `whole`, which is or holds it. */
static double copy_bytes(const Outline *outline, const Measure *measure, const Scope *whole, const Scope *scope,
                         size_t array) {
    double bytes = 0;
    if (scope->team == scope && scope->threads > 1 && threads_use_copies(outline, scope, array)) {
        bytes = bytes_in(measure, whole, array);
        if (sites_on(outline, scope, array) < sites_on(outline, whole, array))
            bytes = fmin(bytes, most_bytes_in(measure, scope, array));
        bytes *= scope->threads - 1;
    }
    if (!scope->team || scope->threads == 1)
        VEC_EACH (child, scope->children)
            bytes = fmax(bytes, copy_bytes(outline, measure, whole, *child, array));
    return bytes;
}

double threads_copy_bytes(const Outline *outline, const Measure *measure, const Machine *machine, const Scope *scope,
                          size_t array) {
    bool may_have_copies = has_teams(machine) && outline->nest->arrays.items[array]->kind != ARRAY_ARGUMENT;
    return may_have_copies ? copy_bytes(outline, measure, scope, scope, array) : 0;
}
