/* The reuse model on streams whose traffic has a closed form, and on those that need its rarer paths. */
#include "models/base/text.h"
#include "tests/support/simulate.h"
#include "tests/support/stream_text.h"
#include "tests/support/test.h"
#include "tests/support/traffic.h"

#define CACHE(size, ...) ((CacheModel){.bytes = (size), .line_bytes = 64, __VA_ARGS__})

static Exchange predict(const char *text, CacheModel cache, bool warm) {
    Arena arena = {0};
    Stream stream = stream_from_text(&arena, "%s", text);
    ReuseRequest request = {.caches = &cache, .cache_count = 1, .warm = warm};
    const Reuse *reuse = reuse_predict(&arena, &stream, &request, &(Budget){.left = BUDGET_REUSE}, &(Error){0});
    assert_non_null(reuse);
    Exchange total = traffic_total(&stream, &request, reuse->exchanges, 0);
    arena_release(&arena);
    return total;
}

static void assert_as_simulated(const char *text, CacheModel cache, double tolerance) {
    Arena arena = {0};
    Stream stream = stream_from_text(&arena, "%s", text);
    ReuseRequest request = {.caches = &cache, .cache_count = 1};
    Exchange truth = traffic_total(&stream, &request, simulate_stream(&arena, &stream, &request), 0);
    arena_release(&arena);
    assert_near(1 + traffic_error(predict(text, cache, false), truth), 1, tolerance);
}

TEST(streaming_is_exact) {
    Exchange triad = predict("for i 0 999999 load b 8 i load c 8 i store a 8 i", CACHE(32768), false);
    assert_near(triad.fill_bytes, 24e6, 1e-12);
    assert_near(triad.write_back_bytes, 8e6, 1e-12);
    assert_near(triad.variance, 0, 0);
}

TEST(a_product_at_a_million) {
    const char *product = "for i 0 999999 for j 0 999999 for k 0 999999 "
                          "load a 8 1000000i+k load b 8 1000000k+j load c 8 1000000i+j store c 8 1000000i+j";
    assert_near(predict(product, CACHE(1 << 20), false).fill_bytes, (64 + 8) * 1e18, 0.005);
    assert_near(predict(product, CACHE(1 << 27), false).fill_bytes, 8e18, 0.005);
    assert_near(predict(product, CACHE(1 << 27), false).write_back_bytes, 8e12, 0.005);
}

TEST(reuse_ends_one_line_past_the_capacity) {
    assert_near(predict("for t 1 10 for i 0 511 load a 64 i", CACHE(32768), false).fill_bytes, 32768, 1e-12);
    assert_near(predict("for t 1 10 for i 0 512 load a 64 i", CACHE(32768), false).fill_bytes, 10 * 513 * 64, 1e-12);
}

TEST(a_warm_cache_keeps_what_fits) {
    const char *scale = "for i 0 4095 load a 8 i store a 8 i";
    Exchange kept = predict(scale, CACHE(32768), true), lost = predict(scale, CACHE(16384), true);
    assert_near(kept.fill_bytes + kept.write_back_bytes, 0, 0);
    assert_near(lost.fill_bytes, 32768, 1e-12);
    assert_near(lost.write_back_bytes, 32768, 1e-12);
}

TEST(stores_that_do_not_allocate_cause_no_fills) {
    Exchange streamed = predict("for t 1 3 for i 0 999 load b 8 i stream a 8 i", CACHE(1 << 20), false);
    assert_near(streamed.fill_bytes, 8000, 1e-12);
    assert_near(streamed.write_back_bytes, 24000, 1e-12);
    CacheModel cache = CACHE(1 << 20, .no_write_allocate = true);
    assert_as_simulated("for i 0 999 store t 8 i end for i 0 999 load t 8 i store u 8 i", cache, 0.001);
    assert_as_simulated("for t 1 3 for i 0 999 load a 8 i store a 8 i store b 8 i", cache, 0.001);
}

TEST(a_write_back_is_charged_to_the_store) {
    Arena arena = {0};
    Stream stream = stream_from_text(&arena, "for i 0 799 load a 8 i store a 8 i end for i 0 1599 load a 8 i");
    ReuseRequest request = {.caches = &CACHE(32768), .cache_count = 1};
    const Exchange *exchanges =
        reuse_predict(&arena, &stream, &request, &(Budget){.left = BUDGET_REUSE}, &(Error){0})->exchanges;
    assert_near(exchanges[0].fill_bytes, 6400, 0.02);
    assert_near(exchanges[0].write_back_bytes + exchanges[1].fill_bytes, 0, 0);
    assert_near(exchanges[1].write_back_bytes, 6400, 1e-12);
    assert_near(exchanges[2].fill_bytes, 6400, 0.02);
    arena_release(&arena);
}

/* x[j] comes back after one row of the matrix and all of x. */
TEST(steps_show_which_reuse_fits) {
    Arena arena = {0};
    Stream stream = stream_from_text(&arena, "for i 0 99 for j 0 3999 load a 8 4000i+j load b 8 j");
    CacheModel caches[] = {CACHE(32768), {.bytes = 1 << 17, .line_bytes = 128}};
    ReuseRequest request = {.caches = caches, .cache_count = 2};
    const Reuse *reuse = reuse_predict(&arena, &stream, &request, &(Budget){.left = BUDGET_REUSE}, &(Error){0});
    assert_int_equal(reuse->steps.count, 1);
    const ReuseStep *step = reuse->steps.items;
    assert_int_equal(step->array, 1);
    assert_ptr_equal(step->loop, stream.references.items[0].loop[0]);
    assert_near(step->distance_bytes, 64000, 0.02);
    assert_near(step->reused_bytes, 99 * 32000, 0.02);
    assert_near(step->missed_share[0], 1, 0);
    assert_near(step->missed_share[1], 0, 0);
    arena_release(&arena);
}

/* A column of 64 rows, 4 KiB apart, is in one set of 8 ways, so each element is a fill where 8 could share one. */
TEST(a_column_at_a_power_of_two_conflicts) {
    Exchange aliased = predict("for j 0 511 for i 0 63 load a 8 512i+j", CACHE(32768, .ways = 8), false);
    assert_near(aliased.fill_bytes, 512 * 64 * 64, 0.005);
    assert_near(aliased.conflict_bytes, 512 * 64 * 56, 0.005);
    assert_near(predict("for j 0 511 for i 0 63 load a 8 520i+j", CACHE(32768, .ways = 8), false).conflict_bytes, 0, 0);
}

TEST(a_hashed_cache_loses_reuse_gradually) {
    CacheModel cache = CACHE(1 << 21, .ways = 16, .hashed = true);
    assert_as_simulated("for t 1 4 for i 0 24575 load a 64 i", cache, 0.03);
    assert_as_simulated("for t 1 4 for i 0 36863 store a 64 i", cache, 0.03);
}

TEST(wide_and_unrolled_accesses) {
    assert_as_simulated("for t 1 20 for i 0 2 load a 1000 i store b 1000 i", CACHE(4096), 0.01);
    assert_as_simulated("for t 1 20 load a 4000 0", CACHE(4096), 0.01);
    Arena arena = {0};
    Text text = {.arena = &arena};
    text_printf(&text, "for i 0 99 for j 0 3 ");
    for (int copy = 0; copy < 64; copy++)
        text_printf(&text, "load a 8 64j+%d store b 8 6400j+%d+i ", copy, 100 * copy);
    assert_as_simulated(text_string(&text), CACHE(16384), 0.02);
    assert_as_simulated(text_string(&text), CACHE(32768, .ways = 4), 0.03);
    arena_release(&arena);
}

/* The gap that evicts a line lies in the middle of the loads between two stores. */
TEST(a_write_back_can_hide_behind_loads) {
    assert_as_simulated("for t 1 9 for i 0 799 store a 8 i end for r 1 5 for i 0 799 load a 8 i end "
                        "if r-3,3-r for i 0 7999 load b 8 i",
                        CACHE(32768), 0.01);
}

TEST(bands_wavefronts_and_skewed_tiles) {
    assert_as_simulated("for k 0 299 for i k+1 k+20,299 store a 8 300i+k for j k+1 k+20,299 "
                        "load a 8 300i+k load a 8 300k+j load a 8 300i+j store a 8 300i+j",
                        CACHE(4096), 0.03);
    assert_as_simulated("for d 2 798 for i 1,d-399 399,d-1 load a 4 399i+d-400 load a 4 399i+d-1 store a 4 399i+d",
                        CACHE(16384), 0.03);
    assert_as_simulated("for x 0 5 for y 0 5 for t 0 7 for i 1,20x-t 108,20x+19-t for j 1,20y-t 108,20y+19-t "
                        "load a 8 110i+j-110 load a 8 110i+j+110 store a 8 110i+j",
                        CACHE(16384), 0.03);
    assert_as_simulated("for t 1 3 for i 0 99 for j 0 59 store a 8 200i+201j", CACHE(32768), 0.03);
}

/* A packed triangle comes as many pieces of one access, each with its own domain and strides. */
TEST(an_access_in_a_thousand_pieces) {
    Arena arena = {0};
    Text text = {.arena = &arena};
    text_printf(&text, "for t 1 2 for i 0 39 for j 0 199 ");
    for (int i = 0; i < 40; i++)
        for (int j = 0; j < 200; j += 8)
            text_printf(&text, "if i-%d,%d-i,j-%d,%d-j store a 8 %dj+%d end ", i, i, j, j + 7, 41 + j / 8, i);
    assert_as_simulated(text_string(&text), CACHE(4096), 0.05);
    arena_release(&arena);
}

TEST(a_program_of_many_nests) {
    Arena arena = {0};
    Random random = {1};
    Text text = {.arena = &arena};
    text_printf(&text, "for t 1 3 ");
    for (int nest = 0; nest < 80; nest++) {
        text_printf(&text, "for i 0 511 ");
        for (int access = 0; access < 5; access++)
            text_printf(&text, "%s %c 8 i+%d ", access == 4 ? "store" : "load", (int)random_between(&random, 'a', 'z'),
                        512 * (int)random_between(&random, 0, 3));
        text_printf(&text, "end ");
    }
    assert_as_simulated(text_string(&text), CACHE(300000), 0.02);
    assert_as_simulated(text_string(&text), CACHE(1 << 20, .ways = 16), 0.02);
    arena_release(&arena);
}

TEST(results_repeat) {
    const char *solve = "for i 0 499 for j 0 i-1 load a 8 500i+j load a 8 500j+i store b 8 j";
    Exchange first = predict(solve, CACHE(16384), false), second = predict(solve, CACHE(16384), false);
    assert_memory_equal(&first, &second, sizeof first);
}

TEST(refuses_what_it_cannot_compute) {
    Arena arena = {0};
    Stream stream = stream_from_text(&arena, "for i 0 2000000000 load a 8 2000000000i");
    Error err = {0};
    ReuseRequest request = {.caches = &CACHE(32768), .cache_count = 1};
    assert_null(reuse_predict(&arena, &stream, &request, &(Budget){.left = BUDGET_REUSE}, &err));
    assert_contains(err.message, "2^61");
    request.caches = &(CacheModel){.bytes = 4800, .line_bytes = 48};
    assert_null(reuse_predict(&arena, &stream, &request, &(Budget){.left = BUDGET_REUSE}, &err));
    assert_contains(err.message, "power of two");
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streaming_is_exact),
        cmocka_unit_test(a_product_at_a_million),
        cmocka_unit_test(reuse_ends_one_line_past_the_capacity),
        cmocka_unit_test(a_warm_cache_keeps_what_fits),
        cmocka_unit_test(stores_that_do_not_allocate_cause_no_fills),
        cmocka_unit_test(a_write_back_is_charged_to_the_store),
        cmocka_unit_test(steps_show_which_reuse_fits),
        cmocka_unit_test(a_column_at_a_power_of_two_conflicts),
        cmocka_unit_test(a_hashed_cache_loses_reuse_gradually),
        cmocka_unit_test(wide_and_unrolled_accesses),
        cmocka_unit_test(a_write_back_can_hide_behind_loads),
        cmocka_unit_test(bands_wavefronts_and_skewed_tiles),
        cmocka_unit_test(an_access_in_a_thousand_pieces),
        cmocka_unit_test(a_program_of_many_nests),
        cmocka_unit_test(results_repeat),
        cmocka_unit_test(refuses_what_it_cannot_compute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
