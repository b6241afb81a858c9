#include "models/kernel/warps.h"

#include "models/base/integer.h"
#include "models/base/random.h"
#include "models/nest/tree.h"
#include "models/sizes/gathers.h"

enum {
    MOST_VISITS = 8192, /* of a warp to an access, guard or loop; one block is sampled whatever it takes */
    MOST_BLOCKS = 32,
    MOST_ITERATIONS = 64, /* of the loops around a node, in one warp */
    CLOSER_LOOK = 8, /* times the blocks, if those of the first look differ much; with half as many times the visits */
    HOST_TRIES = 16,
    DATA_VALUES = 1 << 22, /* that an index from data has: enough for lanes not to meet */
};

static const int64_t most_offset = INT64_C(1) << 52;
static const double most_first_error = 0.01;

typedef struct {
    const Expr *iterator;
    int64_t values[WARP_MOST_LANES];
} LaneIterator;

/* Weighted runs or iterations. */
typedef struct {
    double total, lanes;
    double in_warp, in_busiest; /* of this warp, and of this block's busiest */
    double busiest, peak;       /* the sum of the latter over the blocks; its largest, unweighted */
} Occurrences;

/* Sums over the samples, each weighted by the runs that it stands for. */
typedef struct {
    Occurrences runs, iterations;
    double costed;
    RequestCost cost, ideal;
} NodeSample;

/* What one sampled block adds to the sums over all accesses. */
typedef struct {
    double lanes, requests, cost;
    double unseen; /* the share of the blocks that it stands for which are not it */
} BlockSample;

typedef struct {
    Arena *arena;
    const Nest *nest;
    const KernelShape *shape;
    const Bindings *bindings;
    const Target *target;
    const CompiledNode *compiled;
    NodeSample *samples;
    NodeList nodes;              /* all of the thread's */
    VEC(LaneIterator) iterators; /* outermost first */
    VEC(BlockSample) sampled;
    int lane;
    double visits;
    double blocks; /* of all its runs */
    Random random;
} WarpSampler;

static bool lane_leaf(const Expr *leaf, int64_t *value, void *context);

/* Data is random, and the same wherever its arguments are. */
static uint64_t draw_data(WarpSampler *sampler, const Expr *leaf) {
    uint64_t hash = hash_mix(leaf->kind, (uint64_t)leaf->value);
    for (size_t k = 0; k < leaf->count; k++) {
        int64_t arg = 0;
        hash = hash_mix(hash, expr_evaluate(leaf->args[k], lane_leaf, sampler, &arg) ? (uint64_t)arg : 0);
    }
    return random_next(&(Random){hash});
}

static uint64_t data_values(const WarpSampler *sampler, const Expr *data) {
    int64_t values = sampler->nest->unknowns.items[data->value].values;
    return values ? (uint64_t)values : DATA_VALUES;
}

static bool lane_leaf(const Expr *leaf, int64_t *value, void *context) {
    WarpSampler *sampler = context;
    if (leaf->kind == EXPR_SIZE)
        *value = sampler->bindings->sizes[leaf->value].value;
    else if (leaf->kind == EXPR_DATA)
        *value = (int64_t)(draw_data(sampler, leaf) % data_values(sampler, leaf));
    else if (leaf->kind == EXPR_BRANCH)
        *value = (double)draw_data(sampler, leaf) < ldexp(sampler->bindings->branches[leaf->value].taken, 64);
    else {
        size_t k = sampler->iterators.count;
        while (k > 0 && sampler->iterators.items[k - 1].iterator != leaf)
            k--;
        *value = k ? sampler->iterators.items[k - 1].values[sampler->lane] : 0;
        return k > 0;
    }
    return true;
}

/* Returns the lanes in which it has a value. */
static LaneSet evaluate_lanes(WarpSampler *sampler, const Expr *e, LaneSet lanes, int64_t *values) {
    LaneSet known = 0;
    for (; lanes; lanes &= lanes - 1) {
        int lane = sampler->lane = __builtin_ctzll(lanes);
        known |= (LaneSet)(expr_evaluate(e, lane_leaf, sampler, &values[lane]) && int_abs(values[lane]) < most_offset)
                 << lane;
    }
    return known;
}

/* A gather is anywhere in its array, or within its pattern's window of the orderly place. */
static LaneSet find_offsets(WarpSampler *sampler, const Node *node, LaneSet lanes, int64_t *offsets) {
    const Access *access = &node->access;
    const Expr *gather = gather_in(sampler->nest, access->offset);
    const Setting *pattern = gather ? gather_pattern(sampler->bindings, node->loc) : NULL;
    bool is_random = gather && (!pattern || pattern->value >= DATA_VALUES);
    int64_t size = 0, width = sampler->compiled[node->id].bytes;
    if (!is_random || !access->array->bytes || !bindings_evaluate(sampler->bindings, access->array->bytes, &size))
        size = 0;
    lanes = evaluate_lanes(sampler, is_random ? access->offset : access->orderly_offset, lanes, offsets);
    for (LaneSet rest = lanes; rest; rest &= rest - 1) {
        int64_t *offset = &offsets[sampler->lane = __builtin_ctzll(rest)];
        if (pattern && !is_random)
            *offset += (int64_t)(draw_data(sampler, gather) % (2 * (uint64_t)pattern->value + 1)) *
                       gather_element_bytes(access);
        *offset = size > 0 ? int_floor_mod(*offset, size) : *offset;
        *offset -= width > access->bytes ? int_floor_mod(*offset, width) : 0;
    }
    return lanes;
}

static void add_cost(RequestCost *sum, RequestCost cost, double weight) {
    sum->sectors += weight * cost.sectors;
    sum->lines += weight * cost.lines;
    sum->turns += weight * cost.turns;
    sum->same_address += weight * cost.same_address;
}

static void sample_access(WarpSampler *sampler, const Node *node, LaneSet lanes, double weight) {
    int64_t offsets[WARP_MOST_LANES];
    const CompiledNode *compiled = &sampler->compiled[node->id];
    if (!(compiled->kept > 0) || find_offsets(sampler, node, lanes, offsets) != lanes)
        return;
    NodeSample *sample = &sampler->samples[node->id];
    RequestCost ideal, cost = request_cost(sampler->target, &node->access, compiled->bytes, offsets, lanes, &ideal);
    BlockSample *block = &VEC_LAST(sampler->sampled);
    block->lanes += weight * compiled->kept * __builtin_popcountll(lanes);
    block->requests += weight * compiled->kept;
    block->cost += weight * compiled->kept * fmax(cost.sectors, cost.turns);
    sample->costed += weight;
    add_cost(&sample->cost, cost, weight);
    add_cost(&sample->ideal, ideal, weight);
}

/* Sample `k` of `count`, which is at most `total`: the first and the last, where edges are, stand for themselves, and
 * the others each for an equal stretch of the rest. Sets how many it stands for. */
static int64_t stratum(Random *random, int64_t k, int64_t count, int64_t total, double *weight) {
    int64_t ends = count > 2, inner = total - 2 * ends, strata = count - 2 * ends;
    *weight = 1;
    if (ends && (k == 0 || k == count - 1))
        return k ? total - 1 : 0;
    int64_t from = (int64_t)((Int128)inner * (k - ends) / strata),
            to = (int64_t)((Int128)inner * (k - ends + 1) / strata);
    *weight = (double)(to - from);
    return ends + random_between(random, from, to - 1);
}

static void occur(Occurrences *occurrences, LaneSet lanes, double weight) {
    occurrences->total += weight;
    occurrences->in_warp += weight;
    occurrences->lanes += weight * __builtin_popcountll(lanes);
}

static void end_warp(Occurrences *occurrences, double block_weight, bool ends_block) {
    occurrences->busiest += fmax(occurrences->in_warp - occurrences->in_busiest, 0);
    occurrences->peak = fmax(occurrences->peak, occurrences->in_warp / block_weight);
    occurrences->in_busiest = ends_block ? 0 : fmax(occurrences->in_busiest, occurrences->in_warp);
    occurrences->in_warp = 0;
}

/* `count` is the true total, of which the samples may have met very little. */
static WarpBalance balance_of(const WarpSampler *sampler, const Occurrences *occurrences, double count) {
    if (!(occurrences->busiest > 0 && count > 0))
        return (WarpBalance){1, 1};
    double busy = occurrences->total / occurrences->busiest;
    return (WarpBalance){busy, occurrences->peak * busy * sampler->blocks / count};
}

static void sample_body(WarpSampler *sampler, const NodeList *body, LaneSet lanes, double weight, double room);

/* The lanes start together, each from its own lower bound, and the warp goes on until the last has finished. */
static void sample_loop(WarpSampler *sampler, const Node *node, LaneSet lanes, double weight, double room) {
    int64_t lower[WARP_MOST_LANES], upper[WARP_MOST_LANES], trips = 0;
    lanes = evaluate_lanes(sampler, node->loop.lower, lanes, lower);
    lanes = evaluate_lanes(sampler, node->loop.upper, lanes, upper);
    for (LaneSet rest = lanes; rest; rest &= rest - 1)
        trips = int_max(trips, upper[__builtin_ctzll(rest)] - lower[__builtin_ctzll(rest)]);
    int64_t count = int_min(trips, int_max(lround(pow(room, 1.0 / (1 + tree_loop_height(&node->loop.body)))), 1));
    NodeSample *sample = &sampler->samples[node->id];
    VEC_PUSH(sampler->arena, sampler->iterators, (LaneIterator){.iterator = node->loop.iterator});
    for (int64_t k = 0; k < count; k++) {
        double share;
        int64_t trip = stratum(&sampler->random, k, count, trips, &share);
        LaneSet active = 0;
        for (LaneSet rest = lanes; rest; rest &= rest - 1) {
            int lane = __builtin_ctzll(rest);
            VEC_LAST(sampler->iterators).values[lane] = lower[lane] + trip;
            active |= (LaneSet)(lower[lane] + trip < upper[lane]) << lane;
        }
        occur(&sample->iterations, active, weight * share);
        sample_body(sampler, &node->loop.body, active, weight * share, room / (double)count);
    }
    sampler->iterators.count--;
}

/* `room` is how many iterations of its innermost loops may be sampled. */
static void sample_body(WarpSampler *sampler, const NodeList *body, LaneSet lanes, double weight, double room) {
    for (size_t k = 0; lanes && k < body->count; k++) {
        const Node *node = body->items[k];
        occur(&sampler->samples[node->id].runs, lanes, weight);
        sampler->visits += node->kind != NODE_OPERATION;
        if (node->kind == NODE_LOOP) {
            sample_loop(sampler, node, lanes, weight, room);
        } else if (node->kind == NODE_GUARD) {
            int64_t holds[WARP_MOST_LANES];
            LaneSet taken = 0;
            for (LaneSet rest = evaluate_lanes(sampler, node->guard.condition, lanes, holds); rest; rest &= rest - 1)
                taken |= (LaneSet)(holds[__builtin_ctzll(rest)] != 0) << __builtin_ctzll(rest);
            sample_body(sampler, &node->guard.body, taken, weight, room);
        } else if (node->kind == NODE_ACCESS) {
            sample_access(sampler, node, lanes, weight);
        }
    }
}

static void bind_everywhere(WarpSampler *sampler, const Node *loop, int64_t value) {
    LaneIterator bound = {.iterator = loop->loop.iterator};
    for (int lane = 0; lane < WARP_MOST_LANES; lane++)
        bound.values[lane] = value;
    VEC_PUSH(sampler->arena, sampler->iterators, bound);
}

static int64_t host_value(WarpSampler *sampler, const Expr *e) {
    int64_t value;
    return evaluate_lanes(sampler, e, 1, &value) ? value : 0;
}

/* Picks an iteration of the host's loops on `path`. Returns how many it stands for; 0 if it launches nothing. */
static double pick_launch(WarpSampler *sampler, const NodeList *path) {
    double weight = 1;
    sampler->iterators.count = 0;
    for (size_t k = 0; k + 1 < path->count; k++) {
        const Node *node = path->items[k];
        if (node->kind == NODE_GUARD) {
            weight *= expr_has(node->guard.condition, EXPR_BRANCH) || host_value(sampler, node->guard.condition);
            continue;
        }
        int64_t lower = host_value(sampler, node->loop.lower), upper = host_value(sampler, node->loop.upper);
        if (upper <= lower)
            return 0;
        bind_everywhere(sampler, node, random_between(&sampler->random, lower, upper - 1));
        weight *= (double)(upper - lower);
    }
    return weight;
}

/* Every warp of block `k` of the `count` that are sampled. All of them draw the same iterations. */
static void sample_block(WarpSampler *sampler, int64_t k, int64_t count, double weight, double room) {
    LaunchLoops loops = launch_loops(sampler->shape->launch);
    int64_t grid[LAUNCH_AXES], block[LAUNCH_AXES], blocks = 1, threads = 1, width = sampler->shape->warp_lanes;
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        grid[axis] = int_min(host_value(sampler, loops.grid[axis]->loop.upper), most_offset / blocks);
        block[axis] = int_min(host_value(sampler, loops.block[axis]->loop.upper), sampler->shape->block[axis]);
        if (grid[axis] < 1 || block[axis] < 1)
            return;
        blocks *= grid[axis];
        threads *= block[axis];
    }
    double share = (double)blocks / (double)count;
    int64_t index = count <= blocks ? stratum(&sampler->random, k, count, blocks, &share) : k % blocks;
    for (int axis = 0; axis < LAUNCH_AXES; index /= grid[axis++])
        bind_everywhere(sampler, loops.grid[axis], index % grid[axis]);
    VEC_PUSH(sampler->arena, sampler->sampled, (BlockSample){.unseen = fmax(1 - 1 / share, 0)});
    size_t ids = sampler->iterators.count;
    for (int axis = 0; axis < LAUNCH_AXES; axis++)
        bind_everywhere(sampler, loops.block[axis], 0);
    Random start = sampler->random;
    for (int64_t first = 0; first < threads; first += width) {
        LaneSet lanes = 0;
        for (int lane = 0; lane < int_min(int_min(width, WARP_MOST_LANES), threads - first); lane++) {
            lanes |= (LaneSet)1 << lane;
            for (int64_t axis = 0, thread = first + lane; axis < LAUNCH_AXES; thread /= block[axis++])
                sampler->iterators.items[ids + axis].values[lane] = thread % block[axis];
        }
        sampler->random = start;
        sample_body(sampler, loops.body, lanes, weight * share, room);
        VEC_EACH (node, sampler->nodes) {
            NodeSample *sample = &sampler->samples[(*node)->id];
            end_warp(&sample->runs, weight * share, first + width >= threads);
            end_warp(&sample->iterations, weight * share, first + width >= threads);
        }
    }
}

/* Of the requests, or of their cost, for each active lane: whichever is larger. It is that of a ratio estimator.
 * That knows nothing of a kind of block that no sample met, so a quarter of the lanes missed stands in for it. */
static double sampling_error(const WarpSampler *sampler, const Measure *measure) {
    BlockSample sum = {0};
    VEC_EACH (block, sampler->sampled)
        sum = (BlockSample){sum.lanes + block->lanes, sum.requests + block->requests, .cost = sum.cost + block->cost};
    if (!(sum.cost > 0))
        return 0;
    double of_requests = 0, of_cost = 0, lanes = 0;
    VEC_EACH (node, sampler->nodes)
        if (sampler->samples[(*node)->id].costed > 0)
            lanes += sampler->compiled[(*node)->id].kept * (double)measure->nodes[(*node)->id].runs[CASE_ESTIMATE];
    VEC_EACH (block, sampler->sampled) {
        of_requests += block->unseen * pow(block->requests / sum.requests - block->lanes / sum.lanes, 2);
        of_cost += block->unseen * pow(block->cost / sum.cost - block->lanes / sum.lanes, 2);
    }
    double missed = fabs(lanes - sum.lanes) / fmax(lanes, sum.lanes);
    return fmax(sqrt(fmax(of_requests, of_cost)), missed / 4);
}

static void sample_launch(WarpSampler *sampler, double effort) {
    sampler->samples = ARENA_ARRAY(sampler->arena, NodeSample, sampler->nest->node_count);
    sampler->sampled.count = 0;
    const KernelShape *shape = sampler->shape;
    NodeList path = tree_path(sampler->arena, sampler->nest, shape->launch->id);
    double visits = 1;
    VEC_EACH (node, sampler->nodes)
        visits += node_body(*node) || sampler->compiled[(*node)->id].kept > 0;
    double bodies = fmax(MOST_VISITS / visits / (double)shape->warps, 1);
    double room = tree_loop_height(launch_loops(shape->launch).body) ? fmin(fmax(bodies / 4, 1), MOST_ITERATIONS) : 1;
    int64_t count = (int64_t)fmin(effort * fmin(bodies / room, MOST_BLOCKS), path.count > 1 ? INFINITY : shape->blocks);
    for (int64_t k = 0; k < count; k++) {
        double weight = 0;
        for (int tries = 0; tries < HOST_TRIES && !(weight > 0); tries++)
            weight = pick_launch(sampler, &path);
        if (weight > 0)
            sample_block(sampler, k, count, weight, room);
    }
}

static RequestCost mean_cost(RequestCost sum, double weight) {
    return (RequestCost){sum.sectors / weight, sum.lines / weight, sum.turns / weight, sum.same_address / weight};
}

static void scale_costs(const WarpSampler *sampler, const Node *node, WarpNode *own) {
    const NodeSample *sample = &sampler->samples[node->id];
    double costed = sample->costed;
    if (costed > 0) {
        own->each = mean_cost(sample->cost, costed);
        own->ideal = mean_cost(sample->ideal, costed);
        return;
    }
    MemorySpace space = node->access.array->space;
    double sectors = space == SPACE_GLOBAL || space == SPACE_LOCAL ? own->lanes : 0;
    own->each = own->ideal = (RequestCost){sectors, sectors, own->lanes, node->access.is_atomic};
    own->is_unsampled = own->requests > 0;
}

/* `around` is how often warps run the body, which no node in it can pass. */
static void scale_body(const WarpSampler *sampler, const Measure *measure, const NodeList *body, double around,
                       WarpNode *nodes) {
    VEC_EACH (item, *body) {
        Node *node = *item;
        const NodeSample *sample = &sampler->samples[node->id];
        WarpNode *own = &nodes[node->id];
        double runs = (double)measure->nodes[node->id].runs[CASE_ESTIMATE];
        *own = (WarpNode){sampler->compiled[node->id], .is_unsampled = runs > 0 && !(sample->runs.total > 0)};
        own->runs = fmin(sample->runs.total > 0 ? runs / (sample->runs.lanes / sample->runs.total) : runs, around);
        own->lanes = own->runs > 0 ? runs / own->runs : 0;
        own->of_runs = balance_of(sampler, &sample->runs, own->runs);
        if (node->kind == NODE_LOOP) {
            own->lanes = sample->iterations.total > 0 ? sample->iterations.lanes / sample->iterations.total
                                                      : fmax(own->lanes, 1);
            own->iterations = (double)measure->nodes[node->id].iterations / own->lanes;
            own->of_iterations = balance_of(sampler, &sample->iterations, own->iterations);
            scale_body(sampler, measure, &node->loop.body, own->iterations, nodes);
        } else if (node->kind == NODE_GUARD) {
            scale_body(sampler, measure, &node->guard.body, own->runs, nodes);
        } else if (node->kind == NODE_ACCESS) {
            own->requests = own->runs * own->compiled.kept;
            if (own->compiled.hoisted)
                own->requests = fmin(own->requests, nodes[own->compiled.hoisted->id].runs);
            scale_costs(sampler, node, own);
        }
    }
}

const WarpNode *warps_count(Arena *arena, const Nest *nest, const KernelShape *shape, const Bindings *bindings,
                            const Measure *measure, const Target *target) {
    Arena scratch = {0};
    LaunchLoops loops = launch_loops(shape->launch);
    WarpSampler sampler = {&scratch,
                           nest,
                           shape,
                           bindings,
                           target,
                           compiled_thread(&scratch, nest, shape),
                           .nodes = tree_flatten(&scratch, loops.body),
                           .blocks = (double)measure->nodes[loops.grid[0]->id].iterations};
    sample_launch(&sampler, 1);
    double spare = MOST_VISITS / fmax(sampler.visits, 1);
    double effort = sampling_error(&sampler, measure) > most_first_error
                        ? fmin(CLOSER_LOOK, spare * CLOSER_LOOK / 2)
                        : fmin(spare, MOST_BLOCKS / fmax((double)sampler.sampled.count, 1));
    if (effort >= 2 && (double)sampler.sampled.count < sampler.blocks)
        sample_launch(&sampler, effort);
    WarpNode *nodes = ARENA_ARRAY(arena, WarpNode, nest->node_count);
    nodes[shape->launch->id].error = sampling_error(&sampler, measure);
    scale_body(&sampler, measure, loops.body, sampler.blocks * (double)shape->warps, nodes);
    arena_release(&scratch);
    return nodes;
}
