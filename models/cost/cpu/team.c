/* All that threads cost each other is counted in transfers of a line from one core's cache to another's. */
#include "models/cost/cpu/team.h"

#include "models/base/quantity.h"
#include "models/cost/cpu/balance.h"
#include "models/cost/threads.h"
#include "models/nest/tree.h"

/* Chosen with timings of GCC's OpenMP library on two cores (docs/accuracy.md). Each is for a doubling of the team. */
static const double fork_transfers = 10;      /* where the target has no `launch` */
static const double update_transfers = 0.3;   /* of a contended atomic: a core makes several before it loses the line */
static const double handover_transfers = 0.6; /* of a lock, or of a chunk of iterations */

static const double barrier_share = 0.4; /* of a fork and its join */
/* Of a loop's time. Whether threads meet at the borders of their chunks is a guess, which is no ground for a warning.
 */
static const double most_at_borders = 0.3;
/* That a core makes while it has a falsely shared line: with a load of it, and without. */
static const double updates_per_transfer = 8, stores_per_transfer = 64;

static double transfer_seconds(const Study *study) { return CORE_FIGURE(study->machine.target, transfer_seconds); }

static double line_bytes(const Study *study) {
    return study->machine.cache_count ? (double)study->plan.models.items[0].line_bytes : 1;
}

/* Threads are woken, and counted, along a tree. */
static double fork_seconds(const Study *study, int threads) {
    double levels = log2(2.0 * threads), stated = study->machine.target->launch_seconds.value;
    return isnan(stated) ? fork_transfers * levels * transfer_seconds(study)
                         : stated * levels / log2(2.0 * study->machine.cores);
}

static Bottleneck starting(const Study *study, const Scope *team) {
    TeamWait wait = team->node->loop.sharing.wait;
    double each = fork_seconds(study, team->threads) * (wait == WAIT_JOIN      ? 1
                                                        : wait == WAIT_BARRIER ? barrier_share
                                                                               : 0);
    const char *reason = arena_printf(study->arena,
                                      wait == WAIT_JOIN ? "starting and joining %d threads takes %s each time"
                                                        : "the barrier of %d threads takes %s each time",
                                      team->threads, quantity_seconds(each).text);
    return (Bottleneck){fmax(team->runs * each, 0), reason, team->node->loc};
}

static Bottleneck dispatching(const Study *study, const Scope *team) {
    if (team->node->loop.sharing.schedule != SHARED_ON_DEMAND)
        return (Bottleneck){0};
    const Scope *last = team;
    while (threads_collapsed(last))
        last = threads_collapsed(last);
    double chunk = threads_chunk(team, study->options->bindings);
    return (Bottleneck){last->iterations / chunk * handover_transfers * log2(team->threads) * transfer_seconds(study),
                        arena_printf(study->arena, "the threads take turns to fetch their iterations, %s at a time",
                                     quantity_plain(chunk).text),
                        team->node->loc};
}

static double lines_in(const Study *study, const Scope *team, const Site *access) {
    VEC_EACH (part, study->measure->nodes[team->node->id].footprint.arrays)
        if (part->array == array_memory(access->node->access.array))
            return fmax(part->bytes / line_bytes(study), 1);
    return 1;
}

/* NULL if it updates a variable, which all threads share. */
static const Site *updated_by(const Outline *outline, const Site *lock) {
    const Site *end = outline->sites.items + lock->scope->end_site;
    for (const Site *site = lock + 1; site < end && site->node->is_exclusive && !node_is_lock(site->node); site++)
        if (site_is_store(site))
            return site;
    return NULL;
}

/* Updates of one line take turns, and those of different lines each wait for their own. */
static double atomic_seconds(const Study *study, const Scope *team, const Site *lock) {
    const Site *store = updated_by(study->outline, lock);
    if (store && (store->node->access.is_private || threads_split_access(team, store)))
        return 0;
    double lines = store && store->moves >> team->depth ? lines_in(study, team, store) : 1;
    return lock->runs * transfer_seconds(study) *
           fmax(update_transfers * log2(team->threads) / lines, (1 - 1.0 / team->threads) / team->threads);
}

/* Critical sections run one at a time; they have their share of the accesses and operations. */
static Bottleneck contending(const Study *study, const Scope *team, double seconds) {
    Bottleneck found = {0};
    double all = 0, critical = 0, most = 0;
    bool is_critical = false;
    const Site *worst = NULL;
    SITES_EACH (site, study->outline, team) {
        double own = 0;
        if (node_is_lock(site->node)) {
            is_critical = site->node->operation.move == MOVE_CRITICAL;
            own = is_critical ? site->runs * handover_transfers * log2(team->threads) * transfer_seconds(study)
                              : atomic_seconds(study, team, site);
        }
        all += site->runs;
        critical += is_critical && site->node->is_exclusive ? site->runs : 0;
        found.seconds += own;
        worst = own > most ? site : worst;
        most = fmax(most, own);
    }
    if (!worst)
        return (Bottleneck){0};
    found.seconds += seconds * team->threads * critical / all;
    found.loc = worst->node->loc;
    found.reason = worst->node->operation.move == MOVE_CRITICAL
                       ? "the threads take turns in this section"
                       : "the threads take turns at this atomic update, and pass its line between their caches";
    return found;
}

/* Whether a compiler has to make the store in every iteration, though its place stays put. */
static bool may_be_read(const Study *study, const Site *store) {
    const Access *access = &store->node->access;
    SITES_EACH (site, study->outline, store->scope) {
        const Access *other = site_is_access(site) ? &site->node->access : access;
        if (other->array != access->array && other->element == access->element && !other->array->is_restrict &&
            !access->array->is_restrict &&
            (other->array->kind == ARRAY_ARGUMENT || access->array->kind == ARRAY_ARGUMENT))
            return true;
    }
    return false;
}

/* A store that no load waits for hardly holds a core up, and threads that go their own ways drift apart. */
static double transfers_for(const Study *study, const Scope *team, const Site *store) {
    bool is_moving = store->moves & scope_bit(store->scope);
    if (store->node->is_exclusive)
        return store->runs * update_transfers;
    if (is_moving ? team->node->loop.sharing.schedule == SHARED_ON_DEMAND || team->node->loop.origin == LOOP_ADDED
                  : store->node->access.is_volatile || site_is_conditional(store))
        return store->runs / updates_per_transfer;
    return (is_moving || may_be_read(study, store) ? store->runs : store->scope->runs) / stores_per_transfer;
}

/* The threads that store to one line at the same time: those whose chunks lie side by side in it; 0 if none do. */
static double line_sharers(const Study *study, const Scope *team, const Site *store) {
    double stride = fabs(store->stride_bytes[team->depth]);
    bool is_in_blocks = team->node->loop.sharing.schedule == SHARED_IN_BLOCKS;
    double chunk = is_in_blocks ? scope_trips(team) / team->threads : threads_chunk(team, study->options->bindings);
    if (store->node->access.is_private || store->gathers || !(stride > 0) || threads_collapsed(team) ||
        team->node->loop.sharing.schedule == SHARED_SHRINKING)
        return 0;
    for (const Scope *scope = store->scope; scope != team; scope = scope->parent)
        if (scope->bounded_by & scope_bit(team) && store->moves & scope_bit(scope))
            return 0;
    return fmin(line_bytes(study) / (stride * chunk), team->threads);
}

/* Memory from `malloc` starts within a line, so neighbouring chunks share the line at their border even if they are
 * whole lines long. That counts where each place is stored to again and again; `chunks` of them make a line. */
static double share_at_borders(const Study *study, const Scope *team, const Site *store, double chunks) {
    ArrayKind kind = store->node->access.array->kind;
    bool is_repeated = store->scope != team && !(store->moves >> (team->depth + 1));
    bool are_neighbours = team->node->loop.sharing.schedule != SHARED_IN_BLOCKS &&
                          fabs(store->stride_bytes[team->depth]) < line_bytes(study);
    return is_repeated && are_neighbours && kind != ARRAY_GLOBAL && kind != ARRAY_LOCAL ? fmin(chunks, 1) / 2 : 0;
}

/* The lines are passed on side by side, each among its own sharers. */
static Bottleneck falsely_sharing(const Study *study, const Scope *team, double own_seconds) {
    Bottleneck found = {0};
    SITES_EACH (site, study->outline, team) {
        double chunks = site_is_store(site) && site->runs > 0 ? line_sharers(study, team, site) : 0;
        if (chunks <= 0)
            continue;
        double sharers = fmax(chunks, 2);
        double seconds = transfers_for(study, team, site) * transfer_seconds(study) * sharers / team->threads;
        if (chunks < 2)
            seconds = fmin(share_at_borders(study, team, site, chunks) * seconds, most_at_borders * own_seconds);
        if (seconds > found.seconds)
            found = (Bottleneck){seconds,
                                 arena_printf(study->arena,
                                              "%.0f threads store to `%s` within one line, which goes back and forth "
                                              "between their caches",
                                              sharers, site_name(site)),
                                 site->node->loc};
    }
    return found;
}

TeamTime team_time(const Study *study, const Scope *scope, double seconds) {
    TeamBalance balance = balance_of_team(study, scope);
    TeamTime time = {.imbalance = balance.factor,
                     .starting = starting(study, scope),
                     .dispatching = dispatching(study, scope),
                     .contending = contending(study, scope, seconds),
                     .falsely_sharing = falsely_sharing(study, scope, seconds)};
    time.imbalance_reason = arena_printf(study->arena, "%s, and the busiest of %d threads has %s times its share",
                                         balance.is_uneven ? "the iterations differ in their work"
                                                           : "the iterations do not go round evenly",
                                         scope->threads, quantity_plain(balance.factor).text);
    return time;
}
