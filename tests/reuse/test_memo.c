/* What is recalled is what would have been predicted, whatever was asked before. */
#include "models/reuse/memo.h"
#include "tests/support/stream_text.h"
#include "tests/support/test.h"

static void assert_as_predicted(Arena *arena, ReuseMemo *memo, const char *text, CacheModel cache, bool warm) {
    Stream stream = stream_from_text(arena, "%s", text);
    ReuseRequest request = {&cache, 1, warm, .rough = true};
    Budget plain = {.left = BUDGET_REUSE}, recalling = plain;
    const Reuse *predicted = reuse_predict(arena, &stream, &request, &plain, &(Error){0});
    const Reuse *recalled = reuse_recall(arena, memo, &stream, &request, &recalling, &(Error){0});
    assert_memory_equal(recalled->exchanges, predicted->exchanges, stream.references.count * sizeof(Exchange));
    assert_int_equal(recalled->is_coarse, predicted->is_coarse);
    assert_int_equal(recalling.left, plain.left);
}

TEST(streams_and_caches_that_differ_in_one_thing_are_kept_apart) {
    static const char *const texts[] = {
        "for i 0 99 for j 0 99 load a 8 100j+i store b 8 j end end",
        "for i 0 99 for j 0 98 load a 8 100j+i store b 8 j end end",
        "for i 0 99 for j 0 i,99 load a 8 100j+i store b 8 j end end",
        "for i 0 99 for j 0 99 load a 8 128j+i store b 8 j end end",
        "for i 0 99 for j 0 99 load a 4 100j+i store b 8 j end end",
        "for i 0 99 for j 0 99 load a 8 100j+i store a 8 j end end",
        "for i 0 99 for j 0 99 load a 8 100j+i load b 8 j end end",
        "for i 0 99 for j 0 99 load a 8 100j+i stream b 8 j end end",
        "for i 0 99 for j 0 99 load a 8 100j+i end for j 0 99 store b 8 j end end",
    };
    static const CacheModel caches[] = {{.bytes = 8192, .line_bytes = 64},
                                        {.bytes = 4096, .line_bytes = 64},
                                        {.bytes = 8192, .line_bytes = 64, .ways = 2},
                                        {.bytes = 8192, .line_bytes = 64, .write_through = true}};
    Arena arena = {0};
    ReuseMemo memo = EMPTY_MEMO;
    for (int round = 0; round < 4; round++)
        for (size_t t = 0; t < COUNT_OF(texts); t++)
            for (size_t c = 0; c < COUNT_OF(caches); c++)
                assert_as_predicted(&arena, &memo, texts[t], caches[c], round % 2);
    assert_int_equal(memo.predictions.count, 2 * COUNT_OF(texts) * COUNT_OF(caches));
    reuse_memo_release(&memo);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(streams_and_caches_that_differ_in_one_thing_are_kept_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
