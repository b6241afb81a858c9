#include "models/formula/probes.h"

#include "models/count/footprints.h"
#include "models/count/runs.h"
#include "models/lower/assumptions.h"
#include "models/sizes/pitch.h"
#include "models/sizes/roles.h"

enum {
    LARGE_VALUE = 64,
    AMPLE_VALUE = 600, /* at which edges and partial lines change a footprint by a few percent at most */
};

typedef struct {
    Arena *arena;
    const Nest *nest;
    const SizeRole *roles;
    const Growth *growth;
    int64_t line_bytes;
    bool *reached;
} Prober;

static Growth growth_of(const Size *size, Role role, int64_t value) {
    if (size->kind == SIZE_ROW_PITCH)
        return GROWTH_LARGE;
    switch (role) {
    case ROLE_EXTENT:
    case ROLE_POWER_OF_2:
    case ROLE_PITCH:
        return value >= LARGE_VALUE / 4 ? GROWTH_LARGE : GROWTH_FREE;
    case ROLE_FEW:
    case ROLE_CHANNELS:
    case ROLE_TAPS:
    case ROLE_REPEATS:
    case ROLE_INNER_TRIPS:
    case ROLE_EXPONENT:
        return value >= 4 * (int64_t)LARGE_VALUE ? GROWTH_LARGE : GROWTH_FREE;
    default:
        return GROWTH_SMALL;
    }
}

static Figures add_up(Prober *p, const NodeList *body, const NodeMeasure *nodes, Figures *figures) {
    Figures total = {.runs = 1};
    VEC_EACH (item, *body) {
        const Node *node = *item;
        Count runs = nodes[node->id].runs[CASE_ESTIMATE];
        Figures own = node_body(node) ? add_up(p, node_body(node), nodes, figures) : (Figures){0};
        if (node->kind == NODE_OPERATION) {
            own.flops = runs * operation_flops(&node->operation);
            own.work = own.flops + runs * operation_int_ops(&node->operation);
        }
        figures[node->id] = (Figures){own.flops, own.work, runs};
        p->reached[node->id] = p->reached[node->id] || runs > 0;
        total.flops += own.flops;
        total.work += own.work;
    }
    return total;
}

static SizeProbe probe_of(Prober *p, const Bindings *bindings, const NodeMeasure *nodes, const Footprint *whole) {
    size_t count = p->nest->node_count;
    Figures *figures = ARENA_ARRAY(p->arena, Figures, count + 1);
    figures[count] = add_up(p, &p->nest->body, nodes, figures);
    Footprint *footprints = whole ? ARENA_ARRAY(p->arena, Footprint, count + 1) : NULL;
    for (size_t id = 0; whole && id <= count; id++)
        footprints[id] = id < count ? nodes[id].footprint : *whole;
    return (SizeProbe){*bindings, figures, footprints};
}

static SizeProbe take(Prober *p, const Bindings *bindings, bool with_footprints) {
    Arena scratch = {0};
    ExprPool *pool = expr_pool_new(&scratch, p->nest->pool);
    NodeMeasure *nodes = ARENA_ARRAY(&scratch, NodeMeasure, p->nest->node_count);
    BranchProbabilities probabilities = branch_probabilities(&scratch, p->nest, bindings);
    runs_count(&scratch, pool, p->nest, bindings, &probabilities, nodes);
    Footprint whole = {0};
    if (with_footprints) {
        Lowered lowered = lower_nest(&scratch, pool, p->nest, bindings, &probabilities, p->line_bytes);
        whole = footprints_measure(p->arena, p->nest, &lowered, p->line_bytes, &(Budget){.left = BUDGET_OTHER_SIZES},
                                   nodes);
    }
    SizeProbe probe = probe_of(p, bindings, nodes, with_footprints ? &whole : NULL);
    arena_release(&scratch);
    return probe;
}

static Bindings copy_of(const Prober *p, const Bindings *bindings) {
    Bindings copy = *bindings;
    copy.sizes = arena_copy(p->arena, bindings->sizes, p->nest->sizes.count * sizeof *bindings->sizes);
    return copy;
}

/* Scales the large sizes by one factor, which keeps them equal, or multiples, where they were. */
static bool enlarge(const Prober *p, const Bindings *given, Bindings *large) {
    int64_t least = AMPLE_VALUE, greatest = 0;
    for (size_t s = 0; s < p->nest->sizes.count; s++) {
        if (p->nest->sizes.items[s].used && p->growth[s] == GROWTH_LARGE) {
            least = int_min(least, given->sizes[s].value);
            greatest = int_max(greatest, given->sizes[s].value);
        }
    }
    int64_t factor = 1;
    while (least > 0 && least * factor < AMPLE_VALUE && greatest < INT32_MAX / factor)
        factor *= 2;
    *large = copy_of(p, given);
    for (size_t s = 0; s < p->nest->sizes.count; s++)
        if (p->nest->sizes.items[s].used && p->growth[s] == GROWTH_LARGE && !given->sizes[s].mean)
            large->sizes[s].value *= factor;
    pitch_set_rows(p->nest, large);
    return factor > 1 && !assumptions_passed(p->nest, given, large, ASSUMPTION_IN_BOUNDS);
}

/* Flags stay as they are: a formula is for the branch that they choose. */
static Bindings disturbed(const Prober *p, const Bindings *from, bool shrink) {
    static const int64_t hundredths[] = {61, 83, 71, 53, 89}, nudges[] = {5, 3, 11, 7, 1, 13};
    Bindings result = copy_of(p, from);
    for (size_t s = 0, moved = 0; s < p->nest->sizes.count; s++) {
        Role role = p->roles[s].role;
        int64_t *value = &result.sizes[s].value;
        if (!p->nest->sizes.items[s].used || role == ROLE_FLAG || role == ROLE_TRIP_CAP || role == ROLE_PITCH ||
            result.sizes[s].mean > 0 || *value > INT64_MAX / 100)
            continue;
        if (shrink && p->growth[s] == GROWTH_LARGE)
            *value = role == ROLE_POWER_OF_2 ? *value / 2 : *value * hundredths[moved % COUNT_OF(hundredths)] / 100;
        else if (role != ROLE_STEP || !shrink)
            *value += shrink || role == ROLE_EXPONENT || role == ROLE_RADIUS ? 1 : nudges[moved % COUNT_OF(nudges)];
        moved++;
    }
    pitch_set_rows(p->nest, &result);
    return result;
}

Probes probes_take(Arena *arena, const Nest *nest, const Bindings *bindings, const Measure *measure,
                   int64_t line_bytes) {
    Growth *growth = ARENA_ARRAY(arena, Growth, nest->sizes.count);
    Prober p = {arena, nest, roles_of(arena, nest), growth, line_bytes, ARENA_ARRAY(arena, bool, nest->node_count)};
    bool has_sizes = false;
    for (size_t s = 0; s < nest->sizes.count; s++) {
        growth[s] = growth_of(&nest->sizes.items[s], p.roles[s].role, bindings->sizes[s].value);
        has_sizes = has_sizes || nest->sizes.items[s].used;
    }
    Probes probes = {.growth = growth, .reached = p.reached};
    SizeProbe given = probe_of(&p, bindings, measure->nodes, &measure->footprint);
    for (ProbeKind kind = 0; kind < PROBE_KIND_COUNT; kind++)
        probes.at[kind] = given;
    if (!has_sizes)
        return probes;
    Bindings large;
    if (enlarge(&p, bindings, &large))
        probes.at[PROBE_LARGE] = take(&p, &large, true);
    Bindings uneven = disturbed(&p, &probes.at[PROBE_LARGE].bindings, true), odd = disturbed(&p, bindings, false);
    probes.at[PROBE_UNEVEN] = take(&p, &uneven, true);
    probes.at[PROBE_ODD] = take(&p, &odd, false);
    return probes;
}
