/* Holds counting, lowering and the reuse model against the walker, on seeded random nests. */
#include "models/base/random.h"
#include "models/count/measure.h"
#include "models/lower/lower.h"
#include "tests/support/simulate.h"
#include "tests/support/test.h"
#include "tests/support/walker.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Arena arena;
    Random random;
    Nest *nest;
    const Expr *n;
    SizeValue size;
    bool plain; /* only what is affine as written */
    int depth;
    const Expr *iterators[4];
} Maker;

static int64_t draw(Maker *m, int64_t low, int64_t high) { return random_between(&m->random, low, high); }
static const Expr *constant(Maker *m, int64_t low, int64_t high) {
    return expr_constant(m->nest->pool, draw(m, low, high));
}
static const Expr *iterator(Maker *m) { return m->depth ? m->iterators[draw(m, 0, m->depth - 1)] : m->n; }

static const Expr *make_condition(Maker *m, int levels);

static const Expr *make_value(Maker *m, int levels) {
    ExprPool *pool = m->nest->pool;
    if (!levels)
        return expr_offset(pool, draw(m, 0, 5) ? iterator(m) : m->n, draw(m, -2, 2));
    const Expr *a = make_value(m, levels - 1), *b = make_value(m, (int)draw(m, 0, levels - 1));
    const Expr *divisor = draw(m, 0, 3) ? constant(m, 2, 6) : m->n;
    switch (draw(m, 0, m->plain ? 4 : 13)) {
    case 0:
        return expr_add(pool, a, b);
    case 1:
        return expr_sub(pool, m->n, a);
    case 2:
        return expr_min(pool, a, b);
    case 3:
        return expr_max(pool, a, b);
    case 5:
        return expr_floor_div(pool, a, divisor);
    case 6:
        return expr_trunc_div(pool, expr_sub(pool, a, b), divisor);
    case 7:
        return expr_floor_mod(pool, expr_add(pool, a, b), divisor);
    case 8:
        return expr_bit_and(pool, a, constant(m, -8, 12));
    case 9:
        return expr_select(pool, make_condition(m, 0), a, b);
    case 10:
        return expr_scale(pool, a, draw(m, -2, 3));
    case 11:
        return expr_power(pool, 2, expr_min(pool, a, constant(m, 1, 4)));
    case 12:
        return expr_log(pool, draw(m, 2, 3), a);
    default:
        return a;
    }
}

static const Expr *make_condition(Maker *m, int levels) {
    ExprPool *pool = m->nest->pool;
    const Expr *a = make_value(m, levels), *b = draw(m, 0, 1) ? make_value(m, 0) : constant(m, 0, 3);
    const Expr *test = draw(m, 0, 2) ? expr_less(pool, a, b) : expr_equal(pool, a, b);
    test = draw(m, 0, 2) ? expr_not(pool, test) : test;
    return levels && !draw(m, 0, 2) ? (draw(m, 0, 1) ? expr_or : expr_and)(pool, test, make_condition(m, 0)) : test;
}

static void make_body(Maker *m, NodeList *body, int levels);

static Node *make_node(Maker *m, int levels) {
    ExprPool *pool = m->nest->pool;
    int64_t pick = !levels ? 0 : m->depth ? draw(m, 0, 4) : 4;
    NodeKind kind = pick < 2 || m->depth == 3 ? NODE_ACCESS : pick == 2 ? NODE_GUARD : NODE_LOOP;
    Node *node = nest_new_node(&m->arena, m->nest, kind, NO_LOC);
    if (kind == NODE_ACCESS) {
        const Expr *row = expr_mul(pool, make_value(m, (int)draw(m, 0, 1)), expr_offset(pool, m->n, 3));
        const Expr *offset = expr_scale(pool, expr_add(pool, row, make_value(m, (int)draw(m, 0, 1))), 8);
        node->access = (Access){m->nest->arrays.items[draw(m, 0, 2)], offset, offset, 8, .write = !draw(m, 0, 2)};
    } else if (kind == NODE_GUARD) {
        node->guard.condition = make_condition(m, 1);
        make_body(m, &node->guard.body, levels - 1);
    } else {
        node->loop.lower = m->depth && !draw(m, 0, 2) ? make_value(m, 1) : constant(m, -3, 2);
        node->loop.upper = m->depth && !draw(m, 0, 1) ? make_value(m, (int)draw(m, 1, 2)) : m->n;
        node->loop.iterator = m->iterators[m->depth++] = expr_fresh(pool, EXPR_ITERATOR, false);
        make_body(m, &node->loop.body, levels - 1);
        m->depth--;
    }
    return node;
}

static void make_body(Maker *m, NodeList *body, int levels) {
    for (int64_t count = draw(m, 1, m->depth ? 3 : 2); count > 0; count--) {
        Node *node = make_node(m, levels);
        VEC_PUSH(&m->arena, *body, node);
    }
}

static Bindings make_nest(Maker *m, int64_t least_size, int64_t most_size, int levels) {
    m->nest = nest_new(&m->arena, "random", NO_LOC);
    m->n = nest_add_size(&m->arena, m->nest, (Size){.name = "n", .bits = 32, .used = true});
    for (int a = 0; a < 3; a++)
        nest_add_array(&m->arena, m->nest, "a", ARRAY_ARGUMENT);
    make_body(m, &m->nest->body, levels);
    m->size.value = draw(m, least_size, most_size);
    return (Bindings){.sizes = &m->size};
}

static Walked walk(Maker *m, const Bindings *bindings, const ReuseRequest *request) {
    Walked walked;
    Error err = {0};
    if (!walk_nest(&m->arena, m->nest, bindings, &(WalkRequest){*request, .most_steps = UINT64_MAX}, &walked, &err))
        fail_msg("%s", err.message);
    return walked;
}

static int trials(int usual) {
    return getenv("RAFTER_TRIALS") ? (int)strtol(getenv("RAFTER_TRIALS"), NULL, 10) : usual;
}

TEST(counts_are_exact_unless_noted) {
    int exact = 0, total = trials(250);
    for (int seed = 0; seed < total; seed++) {
        Maker m = {.random = {(uint64_t)seed}};
        Bindings bindings = make_nest(&m, 1, 24, 4);
        Walked walked = walk(&m, &bindings, &(ReuseRequest){0});
        const Measure *measure = measure_nest(&m.arena, m.nest, &bindings, &(MeasureRequest){.skip_footprints = true});
        for (size_t id = 0; !measure->notes.count && id < m.nest->node_count; id++)
            if (measure->nodes[id].runs[CASE_ESTIMATE] != walked.runs[id] ||
                measure->nodes[id].iterations != walked.iterations[id])
                fail_msg("seed %d, node %zu", seed, id);
        exact += !measure->notes.count;
        arena_release(&m.arena);
    }
    assert_in_range(exact, total * 9 / 10, total);
}

/* The same traffic for every access in a small cache means the same addresses in the same order. */
TEST(the_stream_is_the_nest) {
    CacheModel caches[] = {{.bytes = 64, .line_bytes = 8}, {.bytes = 2048, .line_bytes = 64}};
    ReuseRequest request = {caches, .cache_count = COUNT_OF(caches)};
    int exact = 0, total = trials(250);
    for (int seed = 0; seed < total; seed++) {
        Maker m = {.random = {(uint64_t)seed + 1000000}};
        Bindings bindings = make_nest(&m, 1, 20, 3);
        Walked walked = walk(&m, &bindings, &request);
        Lowered lowered = lower_nest(&m.arena, m.nest->pool, m.nest, &bindings, &(BranchProbabilities){0}, 64);
        if (!lowered.gaps.count && lowered.placements.count == lowered.stream.references.count) {
            const Exchange *got = simulate_stream(&m.arena, &lowered.stream, &request);
            double *fills = ARENA_ARRAY(&m.arena, double, m.nest->node_count *COUNT_OF(caches));
            for (size_t k = 0; k < lowered.stream.references.count * COUNT_OF(caches); k++)
                fills[lowered.stream.references.items[k / 2].access->id * 2 + k % 2] += got[k].fill_bytes;
            for (size_t k = 0; k < m.nest->node_count * COUNT_OF(caches); k++)
                if (fills[k] != walked.exchanges[k].fill_bytes)
                    fail_msg("seed %d, node %zu: %g for %g", seed, k / 2, fills[k], walked.exchanges[k].fill_bytes);
            exact++;
        }
        arena_release(&m.arena);
    }
    assert_in_range(exact, total * 9 / 10, total);
}

typedef struct {
    const Measure *measure;
    const Walked *walked;
    double predicted[2], simulated[2];
} Totals;

static void add_traffic(Node *node, void *context) {
    Totals *totals = context;
    for (size_t k = 0; node->kind == NODE_ACCESS && k < 2; k++) {
        const Exchange *got = &totals->measure->nodes[node->id].exchanges[CASE_ESTIMATE][k];
        const Exchange *expected = &totals->walked->exchanges[node->id * 2 + k];
        totals->predicted[k] += got->fill_bytes + got->write_back_bytes;
        totals->simulated[k] += expected->fill_bytes + expected->write_back_bytes;
    }
}

TEST(predicted_traffic_is_near_the_simulated) {
    int close = 0, total = trials(30);
    for (int seed = 0; seed < total; seed++) {
        Maker m = {.random = {(uint64_t)seed + 2000000}, .plain = seed % 2};
        Bindings bindings = make_nest(&m, 100, 200, 2);
        CacheModel caches[] = {{.bytes = 64 * draw(&m, 32, 128), .line_bytes = 64},
                               {.bytes = 64 * draw(&m, 512, 4096), .line_bytes = 64}};
        MeasureRequest request = {{caches, .cache_count = 2}, .skip_footprints = true};
        Walked walked = walk(&m, &bindings, &request.reuse);
        Totals totals = {measure_nest(&m.arena, m.nest, &bindings, &request), .walked = &walked};
        nodes_walk(&m.nest->body, add_traffic, &totals);
        for (int k = 0; k < 2 && !totals.measure->notes.count; k++) {
            double error = fabs(totals.predicted[k] - totals.simulated[k]) / fmax(totals.simulated[k], 1);
            if (error > 0.25)
                fail_msg("seed %d: %g for %g", seed, totals.predicted[k], totals.simulated[k]);
            close += error <= 0.05;
        }
        arena_release(&m.arena);
    }
    assert_in_range(close, 2 * total * 9 / 10, 2 * total);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact_unless_noted),
        cmocka_unit_test(the_stream_is_the_nest),
        cmocka_unit_test(predicted_traffic_is_near_the_simulated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
