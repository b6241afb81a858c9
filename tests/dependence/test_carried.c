/* What loops carry: on seeded random nests against all pairs of their iterations, and on kernels whose answer is known.
 */
#include "models/base/random.h"
#include "models/dependence/carried.h"
#include "models/lower/assume.h"
#include "tests/support/analysed.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 3 };

typedef struct {
    const Node *access, *loops[DEEPEST];
    int64_t iterators[DEEPEST], address;
} Execution;

typedef struct {
    Arena arena;
    Random random;
    Nest *nest;
    const Expr *n;
    SizeValue size;
    int depth, loads_left;
    Execution now;
    VEC(Execution) executions;
} RandomNest;

static int64_t draw(RandomNest *t, int64_t low, int64_t high) { return random_between(&t->random, low, high); }

static const Expr *some_iterator(RandomNest *t) {
    const Expr *e = t->depth ? t->now.loops[draw(t, 0, t->depth - 1)]->loop.iterator : t->n;
    return expr_offset(t->nest->pool, e, draw(t, 0, 1) ? 0 : draw(t, -2, 2));
}

static const Expr *some_index(RandomNest *t) {
    ExprPool *pool = t->nest->pool;
    const Expr *a = some_iterator(t), *b = some_iterator(t), *small = expr_constant(pool, draw(t, 2, 3));
    const Expr *choices[] = {a,
                             a,
                             a,
                             a,
                             a,
                             small,
                             expr_add(pool, a, b),
                             expr_sub(pool, t->n, a),
                             expr_mul(pool, a, small),
                             expr_floor_div(pool, a, small),
                             expr_floor_mod(pool, a, small),
                             expr_min(pool, a, b)};
    return choices[draw(t, 0, COUNT_OF(choices) - 1)];
}

/* All loads come before all stores in the text, so that no array is a temporary. The array is local, so only
 * overwriting it counts for nothing. */
static void add_nodes(RandomNest *t, NodeList *body) {
    ExprPool *pool = t->nest->pool;
    for (int64_t count = t->depth ? draw(t, 1, 2) : 1; count > 0; count--) {
        int64_t pick = t->depth ? draw(t, 0, 6) : 6;
        NodeKind kind = pick == 0 ? NODE_GUARD : pick < 4 || t->depth == DEEPEST ? NODE_ACCESS : NODE_LOOP;
        Node *node = nest_new_node(&t->arena, t->nest, kind, NO_LOC);
        VEC_PUSH(&t->arena, *body, node);
        const Expr *a = some_index(t), *b = some_index(t);
        if (kind == NODE_ACCESS) {
            const Expr *offset = expr_scale(pool, expr_add(pool, expr_mul(pool, a, t->n), b), 8);
            node->access = (Access){t->nest->arrays.items[0], offset, offset, 8, .write = t->loads_left-- <= 0};
        } else if (kind == NODE_GUARD) {
            node->guard.condition = (draw(t, 0, 2) ? expr_less : expr_equal)(pool, a, b);
            node->guard.condition = draw(t, 0, 2) ? node->guard.condition : expr_not(pool, node->guard.condition);
            add_nodes(t, &node->guard.body);
        } else {
            node->loop.lower = t->depth && !draw(t, 0, 2) ? a : expr_constant(pool, draw(t, 0, 1));
            node->loop.upper = t->depth && !draw(t, 0, 2) ? b : t->n;
            node->loop.iterator = expr_fresh(pool, EXPR_ITERATOR, false);
            t->now.loops[t->depth++] = node;
            add_nodes(t, &node->loop.body);
            t->now.loops[--t->depth] = NULL;
        }
    }
}

static bool leaf_value(const Expr *leaf, int64_t *value, void *context) {
    const RandomNest *t = context;
    *value = t->size.value;
    for (int k = 0; k < t->depth; k++)
        *value = t->now.loops[k]->loop.iterator == leaf ? t->now.iterators[k] : *value;
    return true;
}

static int64_t value_of(RandomNest *t, const Expr *e) {
    int64_t value = 0;
    assert_true(expr_evaluate(e, leaf_value, t, &value));
    return value;
}

static void run(RandomNest *t, const NodeList *nodes) {
    VEC_EACH (item, *nodes) {
        const Node *node = *item;
        if (node->kind == NODE_ACCESS) {
            t->now.access = node;
            t->now.address = value_of(t, node->access.offset);
            VEC_PUSH(&t->arena, t->executions, t->now);
        } else if (node->kind == NODE_GUARD && value_of(t, node->guard.condition)) {
            run(t, &node->guard.body);
        } else if (node->kind == NODE_LOOP) {
            int64_t *at = &t->now.iterators[t->depth], lower = value_of(t, node->loop.lower),
                    upper = value_of(t, node->loop.upper);
            t->now.loops[t->depth++] = node;
            for (*at = lower; *at < upper; ++*at)
                run(t, &node->loop.body);
            t->now.loops[--t->depth] = NULL;
        }
    }
}

static const Node *carrier(const Execution *store, const Execution *load) {
    if (!store->access->access.write || load->access->access.write || store->address != load->address)
        return NULL;
    for (int k = 0; k < DEEPEST && store->loops[k] && store->loops[k] == load->loops[k]; k++)
        if (store->iterators[k] != load->iterators[k])
            return store->loops[k];
    return NULL;
}

TEST(loops_carry_what_a_run_shows) {
    int trials = getenv("RAFTER_TRIALS") ? (int)strtol(getenv("RAFTER_TRIALS"), NULL, 10) : 1500, carrying = 0;
    for (int seed = 0; seed < trials; seed++) {
        RandomNest t = {.random = {(uint64_t)seed}};
        t.nest = nest_new(&t.arena, "random", NO_LOC);
        t.n = nest_add_size(&t.arena, t.nest, (Size){.name = "n", .bits = 32, .used = true});
        nest_add_array(&t.arena, t.nest, "a", ARRAY_LOCAL);
        t.size.value = draw(&t, 2, 7);
        t.loads_left = (int)draw(&t, 1, 2);
        add_nodes(&t, &t.nest->body);
        run(&t, &t.nest->body);
        bool *carries = ARENA_ARRAY(&t.arena, bool, t.nest->node_count);
        VEC_EACH (store, t.executions)
            VEC_EACH (load, t.executions)
                if (carrier(store, load))
                    carries[carrier(store, load)->id] = true;
        Dependences found = dependences_find(&t.arena, t.nest, &(Bindings){.sizes = &t.size});
        for (size_t id = 0; id < t.nest->node_count; id++) {
            if (carries[id] != (found.loops[id].carries == CARRIES_SEQUENCE))
                fail_msg("seed %d: node %zu %s a dependence", seed, id, carries[id] ? "carries" : "does not carry");
            carrying += carries[id];
        }
        arena_release(&t.arena);
    }
    assert_true(carrying > trials / 10);
}

typedef struct {
    const Dependences *found;
    char letters[8];
} Spelt;

static void spell(Node *node, void *context) {
    Spelt *spelt = context;
    if (node->kind == NODE_LOOP)
        spelt->letters[strlen(spelt->letters)] = "-RS"[spelt->found->loops[node->id].carries];
}

#define I "for (int i = 0; i < n; i++) "
#define J "for (int j = 0; j < n; j++) "

/* A letter for each loop, in the order of the text: nothing, a Reduction or a Sequence. */
TEST(tells_reductions_and_temporaries_from_sequences) {
    static const char *const kernels[][2] = {
        {I J "a[i] += b[i * n + j];", "-R"},
        {I J "a[i + j] += b[j];", "R-"},
        {I "for (int j = 0; j < i; j++) a[i] -= b[i * n + j] * a[j];", "SR"},
        {I "for (int j = 0; j < i; j++) { double t = a[i * n + j]; a[i * n + j] = a[j * n + i]; a[j * n + i] = t; }",
         "--"},
        {I "{" J "a[j] = b[i * n + j];" J "b[i * n + j] = a[n - 1 - j]; }", "---"},
        {I "{" J "b[j] = a[j];" J "a[j] = 2 * b[j]; }", "S--"},
        {I J "a[(i + 1) * n + j] = a[i * n + j];", "S-"},
        {I J "{ a[j] += b[i]; b[n + i * n + j] = a[j]; }", "S-"},
        {"double s = 0;" I J "s += a[i * n + j]; *b = s;", "RR"},
        {"double s = 0;" I "{ s += a[i]; b[i] = s; }", "S"},
        {"double s = 0, t = 0;" I "{ s += a[i]; t += s; } *b = t;", "S"},
        {"double top = 0;" I "if (a[i] > top) top = a[i]; *b = top;", "R"},
        {"unsigned h = 1;" I "h = (h ^ c[i]) * 16777619; *b = h;", "S"},
        {I "a[c[i]] += 1;", "-"},
        {I "{ a[0] = 1;" J "b[j] = a[j];" J "a[j + 1] = b[j]; }", "S--"},
        {I J "a[n + j] = a[j] + b[j];", "S-"},
        {I "*a = b[i] * b[i] - *a;", "S"},
        {I "*a = (int)*a + b[i];", "S"},
        {I "{ *a += b[i]; *a *= b[n + i]; }", "S"},
        {"int s = 0;" I "s = (char)s + c[i]; *b = s;", "S"},
        {"int s = 0;" I "{ s ^= c[i]; s += c[n + i]; } *b = s;", "S"},
        {"int s = 0;" I "s ^= c[i]; *b = s;", "R"},
        {"unsigned s = 1;" I "{ s ^= s << 13; a[i] = s; }", "S"},
        {"int k = 0;" I J "if (a[i * n + j] > 0) k++; *b = k;", "RR"},
        {I J "a[j] = b[j] * a[c[j]];", "S-"},
    };
    for (size_t k = 0; k < COUNT_OF(kernels); k++) {
        Arena arena = {0};
        const Nest *nest = test_nest(
            &arena, arena_printf(&arena, "void f(int n, double *a, double *b, int *c) { %s }", kernels[k][0]), "f");
        Bindings bindings = bindings_resolve(&arena, nest, &(SettingList){0}, 1 << 20);
        Dependences found = dependences_find(&arena, nest, &bindings);
        Spelt spelt = {.found = &found};
        nodes_walk(&nest->body, spell, &spelt);
        if (strcmp(spelt.letters, kernels[k][1]) != 0)
            fail_msg("%s: %s, not %s", kernels[k][0], spelt.letters, kernels[k][1]);
        arena_release(&arena);
    }
}

/* Each layer needs all of the one before, and each row of a substitution the rows above: a launch takes 3 us or more.
 */
TEST(a_sequence_launches_a_kernel_in_each_iteration) {
    Arena arena = {0};
    TestSource layers = {
        .source =
            "void f(int depth, int n, const float *w, float *x, float *t) { for (long l = 0; l < depth; l++) {" I J
            "t[l * n + i] += w[(2 * l * n + i) * n + j] * x[l * n + j];" I J
            "x[(l + 1) * n + i] += w[((2 * l + 1) * n + i) * n + j] * t[l * n + j]; } }",
        .set = "depth=100,n=256"};
    assert_true(test_analysed(&arena, layers, "h100-sxm", (AnalysisOptions){0})->cost.expected.seconds > 200 * 2.5e-6);
    TestSource rows = {.source = "void f(int n, const double *l, double *x) {" I
                                 "for (long j = 0; j < i; j++) x[i] -= l[i * n + j] * x[j]; }",
                       .set = "n=8000"};
    assert_true(test_analysed(&arena, rows, "h100-sxm", (AnalysisOptions){0})->cost.expected.seconds > 7999 * 2.5e-6);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(loops_carry_what_a_run_shows),
                                       cmocka_unit_test(tells_reductions_and_temporaries_from_sequences),
                                       cmocka_unit_test(a_sequence_launches_a_kernel_in_each_iteration)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
