/* Footprints of shapes whose size is known. Lines are one element long wherever alignment is not the point. */
#include "models/reuse/footprint.h"
#include "tests/support/stream_text.h"
#include "tests/support/test.h"

#include <math.h>

enum { WHOLE = -1 };

/* Of the loop at `level` around the first reference. */
static double lines_of(const char *text, int level, int64_t line_bytes) {
    Arena arena = {0};
    Stream stream = stream_from_text(&arena, "%s", text);
    const Node *loop = level == WHOLE ? NULL : stream.references.items[0].loop[level];
    double bytes = footprint_of(&arena, &stream, loop, line_bytes, &(Budget){.left = BUDGET_FOOTPRINTS}).bytes;
    arena_release(&arena);
    return bytes / (double)line_bytes;
}

TEST(each_loop_of_a_product) {
    const char *product = "for i 0 999 for j 0 999 for k 0 999 load a 8 1000i+k load b 8 1000k+j store c 8 1000i+j";
    assert_near(lines_of(product, WHOLE, 64), 3 * 125000, 0);
    assert_near(lines_of(product, 1, 64), 125000 + 2 * 125, 0);
    assert_near(lines_of(product, 2, 64), 125 + 1000 + 1, 0);
}

TEST(arrays_and_written_bytes_are_listed) {
    Arena arena = {0};
    Stream stream = stream_from_text(&arena, "for i 0 799 load c 8 i if 399-i store c 8 i end load a 4 i");
    Footprint footprint = footprint_of(&arena, &stream, NULL, 64, &(Budget){.left = BUDGET_FOOTPRINTS});
    assert_int_equal(footprint.arrays.count, 2);
    assert_int_equal(footprint.arrays.items[0].array, 2);
    assert_near(footprint.arrays.items[0].bytes, 6400, 0);
    assert_near(footprint.arrays.items[1].bytes, 3200, 0);
    assert_near(footprint.written_bytes, 3200, 0);
    arena_release(&arena);
}

TEST(triangles) {
    assert_near(lines_of("for i 0 99 for j 0 i load a 8 100i+j", WHOLE, 8), 5050, 0);
    assert_near(lines_of("for i 0 999999 for j 0 i load a 8 1000000i+j", WHOLE, 8), 5e11, 0.001);
    assert_near(lines_of("for i 0 4999 for j 0 i load a 8 5000i+j load a 8 5000j+i", WHOLE, 8), 25e6, 0.01);
    assert_near(lines_of("for i 0 999 for j 0 i for k 0 j load a 8 1000000i+1000j+k", WHOLE, 8),
                1000.0 * 1001 * 1002 / 6, 0.01);
    assert_near(lines_of("for i 0 9999 for j 0,i-5 9999,i+5 load a 8 10000i+j load a 8 10000j+i", WHOLE, 8),
                11 * 10000 - 30, 0.01);
}

/* The diagonal's step is a whole number of lines here, though the rows' is not. Each row then starts a new line with
 * its last element, or by columns ends one with its first. */
TEST(a_diagonal_has_its_own_alignment) {
    double below = 0, above = 0;
    for (int row = 0; row < 383; row++) {
        int start = 8 * 511 * row, diagonal = start + 8 * row;
        int lines_below = diagonal / 64 - start / 64 + 1, lines_above = (start + 8 * 382) / 64 - diagonal / 64 + 1;
        below += lines_below;
        above += lines_above;
    }
    assert_near(lines_of("for i 0 382 for j 0 i load a 8 511i+j", WHOLE, 64), below, 0.004);
    assert_near(lines_of("for j 0 382 for i j 382 load a 8 511i+j", WHOLE, 64), below, 0.004);
    assert_near(lines_of("for i 0 382 for j i 382 load a 8 511i+j", WHOLE, 64), above, 0.004);
    assert_near(lines_of("for j 0 382 for i 0 j load a 8 511i+j", WHOLE, 64), above, 0.004);
}

TEST(the_largest_execution_counts) {
    assert_near(lines_of("for i 0 999 for j 0 i load a 8 j", 1, 8), 1000, 0);
    assert_near(lines_of("for i 0 1000 for j 0 i-1 for k i 999 load a 8 1000j+k", 1, 8), 500 * 500, 0.01);
    assert_near(lines_of("for x 0 3 for i 32x 32x+31,99 load a 8 i", 1, 8), 32, 0);
    assert_near(lines_of("for i 0 99 for j 0 7 load a 8 9i+j", 1, 64), 2, 0);
}

TEST(tiles_that_do_not_meet_leave_holes) {
    assert_near(lines_of("for x 0 999 for i 64x 64x+15 load a 8 i", WHOLE, 8), 16000, 0);
    assert_near(lines_of("for x 0 999 for i 8x 8x+7 for j 8x 8x+7 load a 8 8000i+j", WHOLE, 8), 64000, 0);
    assert_near(lines_of("for t 0 9999 for i t t+99 load a 8 i-t", WHOLE, 8), 100, 0);
}

TEST(a_sliding_guard_leaves_holes_only_under_it) {
    assert_near(lines_of("for i 0 13 for j 0 7 if 8i+j-3,8-8i-j load b 8 8i+j end if 1-j load a 8 8i+j", WHOLE, 8),
                6 + 28, 0);
    assert_near(lines_of("for i 0 99 for j 0 799 load b 8 0 if j-8i,8i+1-j load a 8 j", WHOLE, 8), 1 + 200, 0);
}

TEST(subscripts_that_slide_stay_within_their_array) {
    assert_near(lines_of("for k 1 399 for i 0 k-1 load a 8 k-i-1", WHOLE, 64), 50, 0);
    assert_near(lines_of("for k 1 99999 for i 0 k-1 load a 8 k-i-1", WHOLE, 8), 99999, 0);
    assert_near(lines_of("for y 0 223 for x 0 223 for r -3 3 for s -3 3 if y+r,223-y-r,x+s,223-x-s "
                         "load a 4 224y+224r+x+s",
                         WHOLE, 64),
                224 * 14, 0);
}

TEST(a_wavefront_covers_its_square) {
    assert_near(lines_of("for d 2 766 for i 1,d-383 383,d-1 load a 4 383i+d-384 load a 4 383i+d-1 "
                         "load a 4 383i+d-385 store a 4 383i+d",
                         WHOLE, 64),
                384 * 24, 0.005);
    assert_near(lines_of("for d 0 766 for i 0,d-383 383,d load a 4 383i+d", WHOLE, 64), 384 * 24, 0.005);
}

TEST(partial_tiles) {
    assert_near(lines_of("for x 0 31 for y 0 31 for i 0 31 for j 0 31 if 999-32x-i,999-32y-j "
                         "load a 8 32768x+1024i+32y+j",
                         WHOLE, 64),
                125000, 0);
}

TEST(interleaved_strides) {
    assert_near(lines_of("for i 0 999 for j 0 999 load a 8 1001i+1000j", WHOLE, 8), 1e6, 0.01);
}

TEST(nothing_and_too_much) {
    assert_near(lines_of("for i 0 9 if i-10 load a 8 i", 0, 64), 0, 0);
    assert_true(isnan(lines_of("for i 0 2000000000 load a 8 2000000000i", WHOLE, 64)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_loop_of_a_product),
        cmocka_unit_test(arrays_and_written_bytes_are_listed),
        cmocka_unit_test(triangles),
        cmocka_unit_test(a_diagonal_has_its_own_alignment),
        cmocka_unit_test(the_largest_execution_counts),
        cmocka_unit_test(tiles_that_do_not_meet_leave_holes),
        cmocka_unit_test(subscripts_that_slide_stay_within_their_array),
        cmocka_unit_test(a_wavefront_covers_its_square),
        cmocka_unit_test(a_sliding_guard_leaves_holes_only_under_it),
        cmocka_unit_test(partial_tiles),
        cmocka_unit_test(interleaved_strides),
        cmocka_unit_test(nothing_and_too_much),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
