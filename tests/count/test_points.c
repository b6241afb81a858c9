#include "models/base/random.h"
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
        for (point[level] = box->low[level]; point[level] <= box->high[level]; point[level]++)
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

TEST(random_polytopes_agree_with_enumeration) {
    Random random = {1};
    int not_empty = 0;
    for (int trial = 0; trial < 1500; trial++) {
        Arena arena = {0};
        Polytope box = {.depth = (int)random_between(&random, 1, 4)};
        for (int k = 0; k < box.depth; k++) {
            box.low[k] = random_between(&random, -9, 3);
            box.high[k] = box.low[k] + random_between(&random, 0, 56 / box.depth);
        }
        Affine cuts[5] = {0};
        size_t count = (size_t)random_between(&random, 0, COUNT_OF(cuts));
        int64_t steepest = trial % 2 ? 1 : 5, point[STREAM_MAX_DEPTH];
        for (size_t c = 0; c < count; c++) {
            cuts[c].constant = random_between(&random, -5, 20);
            for (int k = 0; k < box.depth; k++)
                cuts[c].coefficient[k] = random_between(&random, -steepest, steepest);
        }
        int64_t expected = enumerate(&box, cuts, count, 0, point);
        assert_near(count_of(polytope_where(&arena, &box, cuts, count)), expected, 0);
        not_empty += expected > 0;
        arena_release(&arena);
    }
    assert_true(not_empty > 1000);
}

/* n > x0 > x1 > ... >= 0 */
static long double count_simplex(int depth, int64_t n) {
    Arena arena = {0};
    Polytope box = {.depth = depth};
    Affine cuts[STREAM_MAX_DEPTH] = {0};
    for (int k = 0; k < depth; k++)
        box.high[k] = n - 1;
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
    Polytope box = {.depth = 4, .high = {n, n, n - 1, n - 1}};
    Affine cuts[] = {
        {{-37, 0, 1, 0}, 0}, {{37, 0, -1, 0}, 36}, {{0, -53, 0, 1}, 0}, {{0, 53, 0, -1}, 52}, {{0, 0, 1, -1}, 0}};
    assert_near(count_of(polytope_where(&arena, &box, cuts, COUNT_OF(cuts))), n * (n + 1) / 2.0L, 0);
    arena_release(&arena);
}

TEST(refuses_when_the_budget_runs_out_or_there_is_no_bound) {
    Arena arena = {0};
    Polytope box = {.depth = 3, .high = {1000000, 1000000, 1000000}};
    Affine cut = {{-1009, -1013, -1019}, 900000000};
    int64_t budget = 1000;
    long double count;
    assert_false(points_count(polytope_where(&arena, &box, &cut, 1), &budget, &count));
    assert_false(points_count(&(Polytope){.depth = 1, .high = {POLYTOPE_FAR}}, &budget, &count));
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
