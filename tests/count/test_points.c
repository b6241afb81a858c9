#include "models/base/random.h"
#include "models/poly/closure.h"
#include "models/poly/points.h"
#include "tests/support/test.h"

static long double count_of(const Polytope *p) {
    int64_t budget = 10000000;
    long double count = 0;
    assert_true(!p || points_count(p, &budget, &count));
    return count;
}

static int64_t enumerate(const Polytope *box, const Affine *cuts, size_t count, int level, int64_t *point) {
    if (level < box->depth) {
        int64_t total = 0;
        for (point[level] = box->box[level].low; point[level] <= box->box[level].high; point[level]++)
            total += enumerate(box, cuts, count, level + 1, point);
        return total;
    }
    for (size_t c = 0; c < count; c++) {
        int64_t value = cuts[c].constant;
        for (int k = 0; k < box->depth; k++)
            value += cuts[c].coefficient[k] * point[k];
        if (value < 0)
            return 0;
    }
    return 1;
}

/* The points of a closed polytope, from the range of each iterator in turn. */
static int64_t scan(const Polytope *closed, int level, Interval *at) {
    if (level == closed->depth)
        return 1;
    int64_t total = 0;
    Interval range = polytope_range(closed, level, at, WHOLE_RANGE);
    for (int64_t value = range.low; value <= range.high; value++) {
        at[level] = (Interval){value, value};
        total += scan(closed, level + 1, at);
    }
    return total;
}

static void assert_closure_has(Arena *arena, const Polytope *p, int64_t points) {
    const Polytope *closed;
    Interval at[MAX_LEVELS];
    int64_t point[MAX_LEVELS];
    assert_true(polytope_close(arena, p, &closed));
    assert_int_equal(closed ? scan(closed, 0, at) : 0, points);
    assert_int_equal(closed ? enumerate(closed, closed->cuts, closed->cut_count, 0, point) : 0, points);
}

TEST(random_polytopes_agree_with_enumeration) {
    Random random = {1};
    int not_empty = 0;
    for (int trial = 0; trial < 1500; trial++) {
        Arena arena = {0};
        Polytope box = {.depth = (int)random_between(&random, 1, 4)};
        for (int k = 0; k < box.depth; k++) {
            box.box[k].low = random_between(&random, -9, 3);
            box.box[k].high = box.box[k].low + random_between(&random, 0, 56 / box.depth);
        }
        Affine cuts[5] = {0};
        size_t count = (size_t)random_between(&random, 0, COUNT_OF(cuts));
        int64_t steepest = trial % 2 ? 1 : 5, point[MAX_LEVELS];
        for (size_t c = 0; c < count; c++) {
            cuts[c].constant = random_between(&random, -5, 20);
            for (int k = 0; k < box.depth; k++)
                cuts[c].coefficient[k] = random_between(&random, -steepest, steepest);
        }
        int64_t expected = enumerate(&box, cuts, count, 0, point);
        assert_near(count_of(polytope_where(&arena, &box, cuts, count)), expected, 0);
        Polytope cut = box;
        cut.cuts = cuts;
        cut.cut_count = count;
        assert_closure_has(&arena, &cut, expected);
        const Polytope *twice = polytope_enclose(&arena, &cut, (Interval){1, 2});
        assert_closure_has(&arena, polytope_skew(&arena, twice, box.depth, &(Affine){{3}, 0}), 2 * expected);
        not_empty += expected > 0;
        arena_release(&arena);
    }
    assert_true(not_empty > 1000);
}

/* n > x0 > x1 > ... >= 0 */
static long double count_simplex(int depth, int64_t n) {
    Arena arena = {0};
    Polytope box = {.depth = depth};
    Affine cuts[MAX_LEVELS] = {0};
    for (int k = 0; k < depth; k++)
        box.box[k].high = n - 1;
    for (int k = 0; k + 1 < depth; k++) {
        cuts[k].coefficient[k] = 1;
        cuts[k].coefficient[k + 1] = cuts[k].constant = -1;
    }
    long double count = count_of(polytope_where(&arena, &box, cuts, (size_t)depth - 1));
    arena_release(&arena);
    return count;
}

TEST(a_simplex_has_a_binomial_coefficient_of_points) {
    assert_near(count_simplex(3, 4000000), 2000000.0L * 1333333 * 3999998, 0);
    assert_near(count_simplex(16, 40), 62852101650, 0);
}

TEST(counts_past_64_bits_do_not_wrap) {
    long double n = 1e9L;
    assert_near(count_simplex(6, 1000000000), n * (n - 1) * (n - 2) * (n - 3) * (n - 4) * (n - 5) / 720, 1e-17);
}

/* Tiles of 37 by 53 over a triangle: the tile numbers are fixed by the points, so they add none. */
TEST(coprime_tiles_of_a_large_triangle) {
    Arena arena = {0};
    int64_t n = 1000003;
    Polytope box = {.depth = 4, .box = {{0, n}, {0, n}, {0, n - 1}, {0, n - 1}}};
    Affine cuts[] = {
        {{-37, 0, 1, 0}, 0}, {{37, 0, -1, 0}, 36}, {{0, -53, 0, 1}, 0}, {{0, 53, 0, -1}, 52}, {{0, 0, 1, -1}, 0}};
    assert_near(count_of(polytope_where(&arena, &box, cuts, COUNT_OF(cuts))), n * (n + 1) / 2.0L, 0);
    arena_release(&arena);
}

TEST(refuses_when_the_budget_runs_out_or_there_is_no_bound) {
    Arena arena = {0};
    Polytope box = {.depth = 3, .box = {{0, 1000000}, {0, 1000000}, {0, 1000000}}};
    Affine cut = {{-1009, -1013, -1019}, 900000000};
    int64_t budget = 1000;
    long double count;
    assert_false(points_count(polytope_where(&arena, &box, &cut, 1), &budget, &count));
    assert_false(points_count(&(Polytope){.depth = 1, .box = {{0, UNBOUNDED}}}, &budget, &count));
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_polytopes_agree_with_enumeration),
        cmocka_unit_test(a_simplex_has_a_binomial_coefficient_of_points),
        cmocka_unit_test(counts_past_64_bits_do_not_wrap),
        cmocka_unit_test(coprime_tiles_of_a_large_triangle),
        cmocka_unit_test(refuses_when_the_budget_runs_out_or_there_is_no_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
