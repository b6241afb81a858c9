/* The analytical model against the simulator, on random nests, sizes and caches. */
#include "models/reuse/footprint.h"
#include "tests/support/simulate.h"
#include "tests/support/stream_text.h"
#include "tests/support/test.h"
#include "tests/support/traffic.h"

#include <math.h>

enum { CACHES = 3, ACCESSES = 40000 };

typedef CacheModel CacheMaker(Random *random, int level);

typedef struct {
    CacheMaker *make_cache;
    bool warm;
    int streams;
    double usual, worst; /* errors: of nine pairs of stream and cache in ten, and of all */
} Trial;

static void run_trial(uint64_t seed, Trial trial) {
    Random random = {seed};
    int unusual = 0, outside_error_bars = 0;
    for (int round = 0; round < trial.streams; round++) {
        Arena arena = {0};
        const char *text = random_stream_text(&arena, &random, ACCESSES);
        Stream stream = stream_from_text(&arena, "%s", text);
        CacheModel caches[CACHES];
        for (int c = 0; c < CACHES; c++)
            caches[c] = trial.make_cache(&random, c);
        ReuseRequest request = {.caches = caches, .cache_count = CACHES, .warm = trial.warm};
        const Reuse *reuse = reuse_predict(&arena, &stream, &request, &(Budget){.left = BUDGET_REUSE}, &(Error){0});
        const Exchange *truth = simulate_stream(&arena, &stream, &request);
        for (size_t c = 0; c < CACHES; c++) {
            Exchange predicted = traffic_total(&stream, &request, reuse->exchanges, c);
            double error = traffic_error(predicted, traffic_total(&stream, &request, truth, c));
            if (error > trial.worst)
                fail_msg("%.1f%% off in %ld bytes on %s", 100 * error, (long)caches[c].bytes, text);
            unusual += error > trial.usual;
            outside_error_bars +=
                error > 0.005 + 3 * sqrt(predicted.variance) / (predicted.fill_bytes + predicted.write_back_bytes);
        }
        arena_release(&arena);
    }
    assert_in_range(unusual, 0, trial.streams * CACHES / 10);
    assert_in_range(outside_error_bars, 0, trial.streams * CACHES / 20);
}

static CacheModel plain_cache(Random *random, int level) {
    return (CacheModel){.bytes = 64 * random_between(random, 24 << 2 * level, 96 << 2 * level), .line_bytes = 64};
}

static CacheModel cache_with_sets(Random *random, int level) {
    int ways = (int)random_between(random, 1, 12);
    int64_t sets = (random_between(random, 0, 3) ? 4 * random_between(random, 1, 2) : 11) << 2 * level;
    return (CacheModel){.bytes = 64 * sets * ways, .line_bytes = 64, .ways = ways};
}

static CacheModel cache_with_sectors(Random *random, int level) {
    CacheModel cache = plain_cache(random, level);
    cache.line_bytes = 16 << random_between(random, 0, 3);
    cache.sector_bytes = cache.line_bytes >> random_between(random, 0, 2);
    return cache;
}

static CacheModel write_through_cache(Random *random, int level) {
    CacheModel cache = plain_cache(random, level);
    cache.write_through = true;
    cache.no_write_allocate = level == 0;
    return cache;
}

TEST(fully_associative) { run_trial(1, (Trial){plain_cache, false, 60, 0.01, 0.05}); }
TEST(warm) { run_trial(2, (Trial){plain_cache, true, 20, 0.01, 0.05}); }
TEST(set_associative) { run_trial(3, (Trial){cache_with_sets, false, 20, 0.02, 0.10}); }
TEST(other_lines_and_sectors) { run_trial(4, (Trial){cache_with_sectors, false, 12, 0.01, 0.05}); }
TEST(write_through) { run_trial(5, (Trial){write_through_cache, false, 8, 0.01, 0.05}); }

static double moved_bytes(Exchange exchange) { return exchange.fill_bytes + exchange.write_back_bytes; }

static CacheModel cache_of(int64_t sets, int ways) {
    return (CacheModel){.bytes = 64 * sets * (ways ? ways : 1), .line_bytes = 64, .ways = ways};
}

static double simulated_bytes(Arena *arena, const Stream *stream, CacheModel cache) {
    ReuseRequest request = {.caches = &cache, .cache_count = 1};
    return moved_bytes(traffic_total(stream, &request, simulate_stream(arena, stream, &request), 0));
}

/* The size at which the simulated traffic falls most steeply: a working set. */
static int64_t find_step(Arena *arena, const Stream *stream, int ways) {
    int64_t low = ways ? 8 : 64, high = 32 * low;
    double above = simulated_bytes(arena, stream, cache_of(low, ways));
    double below = simulated_bytes(arena, stream, cache_of(high, ways));
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        double here = simulated_bytes(arena, stream, cache_of(middle, ways));
        bool is_lower = above * below > here * here;
        *(is_lower ? &high : &low) = middle;
        *(is_lower ? &below : &above) = here;
    }
    return low;
}

/* What `derived` promises, where it is hardest to keep. */
static void hold_at_step(Arena *arena, const char *text, int ways) {
    Stream stream = stream_from_text(arena, "%s", text);
    int64_t step = find_step(arena, &stream, ways);
    for (int64_t size = step; size <= step + 1; size++) {
        CacheModel cache = cache_of(size, ways);
        ReuseRequest request = {.caches = &cache, .cache_count = 1};
        const Reuse *reuse = reuse_predict(arena, &stream, &request, &(Budget){.left = BUDGET_REUSE}, &(Error){0});
        Exchange predicted = traffic_total(&stream, &request, reuse->exchanges, 0);
        double truth = simulated_bytes(arena, &stream, cache), gap = fabs(moved_bytes(predicted) - truth);
        if (gap > fmax(0.05 * truth, 3 * sqrt(predicted.variance)))
            fail_msg("%.1f%% off in %ld bytes on %s", 100 * gap / truth, (long)cache.bytes, text);
    }
}

TEST(the_error_covers_a_working_set_of_the_size_of_the_cache) {
    Arena arena = {0};
    hold_at_step(&arena, "for t 1 3 for i 0 41 for j 0 i,66 load c 4 j store a 4 2j+138i load b 8 j load b 8 j-1", 0);
    hold_at_step(
        &arena,
        "for i 1 23 for j 1 22 load d 4 28j+55i load d 4 28j+55i-1 load d 4 28j+55i+27 "
        "for k 0 i,22 load b 8 k+60j load b 8 k+60j+1 store b 8 k+60j load b 8 k+30i end for k 1 22 store d 4 28k+27j",
        0);
    Random random = {7};
    for (int round = 0; round < 40; round++) {
        hold_at_step(&arena, random_stream_text(&arena, &random, ACCESSES), round < 30 ? 0 : 8);
        arena_release(&arena);
    }
}

/* A cache larger than the data fills each line once. */
TEST(footprints) {
    Random random = {6};
    for (int round = 0; round < 150; round++) {
        Arena arena = {0};
        const char *text = random_stream_text(&arena, &random, ACCESSES);
        Stream stream = stream_from_text(&arena, "%s", text);
        CacheModel cache = {.bytes = (int64_t)1 << 40, .line_bytes = 8 << round % 5};
        ReuseRequest request = {.caches = &cache, .cache_count = 1};
        Exchange truth = traffic_total(&stream, &request, simulate_stream(&arena, &stream, &request), 0);
        Footprint footprint =
            footprint_of(&arena, &stream, NULL, cache.line_bytes, &(Budget){.left = BUDGET_FOOTPRINTS});
        if (traffic_error((Exchange){.fill_bytes = footprint.bytes, .write_back_bytes = footprint.written_bytes},
                          truth) > 0.01)
            fail_msg("%.0f bytes for %.0f on %s", footprint.bytes, truth.fill_bytes, text);
        arena_release(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fully_associative),
        cmocka_unit_test(warm),
        cmocka_unit_test(set_associative),
        cmocka_unit_test(other_lines_and_sectors),
        cmocka_unit_test(write_through),
        cmocka_unit_test(footprints),
        cmocka_unit_test(the_error_covers_a_working_set_of_the_size_of_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
