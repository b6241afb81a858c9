/* --emit-patch on loops as people write them. */
#include "tests/support/run.h"

static const char *const cases[][2] = {
    {"old_style", "tile i=8,j=8,k=5"},
    {"old_style", "order k,j,i"},
    {"old_style", "tile i=16/4,j=16/4; order i,k,j"},
    {"old_style", "order k,j,i; tile k=8,j=8,i=4"},
    {"row_pointers", "tile j=8,i=4"},
    {"under_a_condition", "tile j=4,i=5"},
    {"threaded", "tile i=8,j=8"},
    {"inlined_twice", "order x,y"},
    {"adds_to_result", "tile i=8; order j,i"},
};

static Run build_and_run(Scratch *scratch, const char *file) {
    Run run = scratch_shell(scratch,
                            "'%s' -Wall -Werror -Wno-unknown-pragmas -Wno-unused-variable -o program '%s' && ./program",
                            RAFTER_TEST_CLANG, file);
    assert_status(run, 0);
    return run;
}

/* Returns the patched text. */
static const char *patch_with(Scratch *scratch, const char *file, const char *function, const char *steps,
                              const char *options) {
    Run run = scratch_shell(
        scratch,
        "set -o pipefail; rafter '%s' --function %s --with '%s' %s --target toy.yaml --emit-patch -- -fopenmp "
        "| patch -p1 --fuzz=0 --binary",
        file, function, steps, options);
    assert_status(run, 0);
    return scratch_read(scratch, file);
}

static const char *patch(Scratch *scratch, const char *file, const char *function, const char *steps) {
    return patch_with(scratch, file, function, steps, "");
}

SCRATCH_TEST(patched_loops_compute_the_same) {
    const char *original = scratch_read(scratch, "tests/inputs/rewrite/patched.c");
    const char *expected = build_and_run(scratch, "tests/inputs/rewrite/patched.c").out;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        scratch_write(scratch, "loops.c", original);
        assert_string_not_equal(patch(scratch, "loops.c", cases[k][0], cases[k][1]), original);
        assert_string_equal(build_and_run(scratch, "loops.c").out, expected);
    }
}

/* With and without threads, and with other values for the macros. */
static const char *checksums_of_steps(Scratch *scratch) {
    Run run = scratch_shell(scratch,
                            "for flags in -fopenmp '-DN=13 -DM=29 -DK=11'; do '%s' -w $flags -o program loops.c && "
                            "OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive ./program || exit 1; done",
                            RAFTER_TEST_CLANG);
    assert_status(run, 0);
    return run.out;
}

SCRATCH_TEST(skewed_fused_unrolled_and_padded_loops_compute_the_same) {
    static const char *const steps[][2] = {
        {"swaps_in_macros", "skew t; tile t=4,y=5,x=3"},
        {"in_place", "skew t; tile t=4,y=8,x=8"},
        {"unsigned_limit", "skew t; tile t=8,y=4,x=4"},
        {"macros_of_one_value", "skew t; tile t=4,y=5,x=3"},
        {"taps", "skew t; tile t=2,y=5"},
        {"planes_by_parity", "skew t; tile t=3,y=5,x=3"},
        {"flux_difference", "fuse"},
        {"without_braces", "fuse"},
        {"two_lengths", "fuse"},
        {"short_and_ahead", "fuse"},
        {"hides_a_scale", "fuse"},
        {"rows_together", "unroll i=3"},
        {"starts_past_unsigned", "unroll i=4"},
        {"half_the_rows", "unroll i=4"},
        {"turns_round", "pad turned=3"},
    };
    const char *text = scratch_read(scratch, "tests/inputs/rewrite/steps.c");
    scratch_write(scratch, "loops.c", text);
    const char *expected = checksums_of_steps(scratch);
    for (size_t k = 0; k < COUNT_OF(steps); k++) {
        const char *before = text;
        text = patch_with(scratch, "loops.c", steps[k][0], steps[k][1], "--set n=19");
        assert_string_not_equal(text, before);
    }
    assert_string_equal(checksums_of_steps(scratch), expected);
}

SCRATCH_TEST(steps_that_would_change_the_results_are_refused) {
    static const char time_tiles[] = "skew t; tile t=4,y=5,x=3";
    static const char *const refused[][3] = {
        {"counts_in_a_lambda", time_tiles, "`steps`"},
        {"temporary_by_pointer", time_tiles, "may change `held` by another name"},
        {"temporary_by_reference", time_tiles, "may change `held` by another name"},
        {"private_by_reference", time_tiles, "cannot be moved to the tiles"},
        {"private_by_reference", "skew t; tile t=2,y=2147483647", "would overflow"},
        {"size_is_reassigned", time_tiles, "bounds cannot be written"},
        {"shrinks_from_a_macro", time_tiles, "bounds cannot be written"},
        {"edge_at_a_macro", time_tiles, "bounds cannot be written"},
        {"ends_at_an_outer_counter", "fuse", "also names something else"},
        {"fills", "pad flat=3", "past its declared dimension"},
        {"fills", "pad bracketed=3", "its padding would show"},
        {"fills", "pad by_macro=3", "its padding would show"},
        {"fills", "pad by_reference=3", "its padding would show"},
        {"fills", "pad scoped=3", "its padding would show"},
    };
    for (size_t k = 0; k < COUNT_OF(refused); k++) {
        Run run = RAFTER(scratch, "tests/inputs/rewrite/refused_steps.cpp", "--function", refused[k][0], "--with",
                         refused[k][1], "--set", "n=19", "--target", "toy.yaml", "--emit-patch", "--", "-fopenmp");
        assert_status(run, 2);
        assert_contains(run.err, refused[k][2]);
    }
}

/* 250 counts, and 28 of 140 in steps of 5. */
SCRATCH_TEST(tiles_of_narrow_counters_and_of_strides_in_macros) {
    scratch_write(scratch, "loops.c",
                  "#include <stdio.h>\n#define WINDOW 2*2+1\ntypedef unsigned char byte;\nint y[256];\n"
                  "void narrow(void) {\n  for (byte i = 0; i < 250; i++) y[i] += 1;\n}\n"
                  "void strided(int n) {\n  for (int i = 0; i < n; i += WINDOW) y[i] += 1000;\n}\n"
                  "int main(void) { narrow(); strided(140); int s = 0; for (int k = 0; k < 256; k++) s += y[k]; "
                  "printf(\"%d\", s); }\n");
    assert_contains(patch(scratch, "loops.c", "narrow", "tile i=8"), "int i_tile");
    assert_contains(patch_with(scratch, "loops.c", "strided", "tile i=4", "--set n=15"), "4 * (WINDOW)");
    assert_string_equal(build_and_run(scratch, "loops.c").out, "28250");
}

SCRATCH_TEST(calls_that_need_different_patches_are_refused) {
    scratch_write(scratch, "twice.c",
                  "static void h(int r, int c, float *y) {\n  for (int i = 0; i < r; i++)\n"
                  "    for (int j = 0; j <= i && j < c; j++) y[i * c + j] += 1;\n}\n"
                  "void f(int n, int m, float *y, float *z) { h(n, n, y); h(n, m, z); }\n");
    Run run = RAFTER(scratch, "twice.c", "--function", "f", "--set", "n=24,m=24", "--with", "order j,i", "--target",
                     "toy.yaml", "--emit-patch");
    assert_status(run, 2);
    assert_contains(run.err, "no patch can be made");
    scratch_write(scratch, "either.c",
                  "static void h(int a, int b, float *x, float *y) {\n  for (int i = 0; i < a; i++) x[i] += 1;\n"
                  "  for (int i = 0; i < b; i++) y[i] = x[i];\n}\n"
                  "void f(int n, int full, float *x, float *y) { if (full) h(n, n, x, y); else h(n, n / 2, x, y); }\n");
    run = RAFTER(scratch, "either.c", "--function", "f", "--set", "n=40,full=1", "--with", "fuse", "--target",
                 "toy.yaml", "--emit-patch");
    assert_status(run, 2);
    assert_contains(run.err, "need different changes");
    scratch_write(
        scratch, "once.c",
        "static void h(int n, float *a, float *v, float *y) {\n  for (int i = 0; i < n; i++) {\n    float s = 0;\n"
        "    for (int j = 0; j < 3; j++) s += a[j * n + i] * v[i];\n    y[i] = s;\n  }\n}\n"
        "void f(int n, float *a, float *v, float *y) {\n"
        "  for (int t = 0; t < 10; t++) if (t != 5) h(n, a, v, y); else h(n, a, y, y);\n}\n");
    run = RAFTER(scratch, "once.c", "--function", "f", "--set", "n=40", "--with", "order j,i", "--target", "toy.yaml",
                 "--emit-patch");
    assert_status(run, 2);
    assert_string_equal(run.out, "");
}

SCRATCH_TEST(an_auto_counter_keeps_its_type) {
    scratch_write(scratch, "auto.cpp",
                  "void f(unsigned long n, int m, float *y) {\n  for (auto i = 0; i < n; i++)\n"
                  "    for (int j = 0; j < m; j++) y[i * m + j] = i - j;\n}\n");
    assert_contains(patch_with(scratch, "auto.cpp", "f", "unroll i=4", "--set n=40,m=24"),
                    "for (int i = (int)(n) / 4 * 4;");
}

SCRATCH_TEST(names_comments_and_pragmas_are_kept) {
    scratch_write(scratch, "loops.c", scratch_read(scratch, "tests/inputs/rewrite/patched.c"));
    const char *text = patch(scratch, "loops.c", "old_style", "order j,k,i");
    assert_contains(text, "\tfor (j = 0; j < N; j++)\n\t\tfor (k = 0; k < N; ++k)\n\t\t\tfor (i = j; i < N; i++)");
    assert_contains(text, "c[AT(i, j)] += a[AT(i, k)] * b[AT(k, j)]; // the product\n");
    assert_contains(text, "/* one row */");
    text = patch(scratch, "loops.c", "threaded", "tile i=8,j=8");
    assert_contains(text,
                    "#pragma omp parallel for schedule(static)\n    for (int i_tile = 0; i_tile < n; i_tile += 8)\n");
}

SCRATCH_TEST(the_file_keeps_its_form) {
    scratch_write(scratch, "my loops.c",
                  "\xEF\xBB\xBFvoid f(int n, float *a) {\r\n  for (int i = 0; i < n; i++)\r\n"
                  "    for (int j = 0; j < n; j++) a[j * n + i] = 0; /* caf\xE9 */ }");
    assert_string_equal(patch(scratch, "my loops.c", "f", "order j,i"),
                        "\xEF\xBB\xBFvoid f(int n, float *a) {\r\n  for (int j = 0; j < n; j++)\r\n"
                        "    for (int i = 0; i < n; i++)\r\n      a[j * n + i] = 0; /* caf\xE9 */ }");
}

SCRATCH_TEST(what_text_cannot_follow_is_refused) {
    static const char *const refused[][3] = {
        {"running_index", "order j,i", "`at` carries a value"},
        {"breaks_out", "order j,i", "`break`"},
        {"no_for", "order j,i", "not an ordinary `for`"},
        {"adds_to_result", "order j,i", "temporary array"},
        {"threaded", "type fp32", "only the steps"},
    };
    for (size_t k = 0; k < COUNT_OF(refused); k++) {
        Run run = RAFTER(scratch, "tests/inputs/rewrite/patched.c", "--function", refused[k][0], "--with",
                         refused[k][1], "--target", "toy.yaml", "--emit-patch");
        assert_status(run, 2);
        assert_contains(run.err, refused[k][2]);
        assert_string_equal(run.out, "");
    }
    Run illegal = RAFTER(scratch, "tests/inputs/rewrite/legality.c", "--function", "smoothed", "--with", "order j,i",
                         "--target", "toy.yaml", "--emit-patch");
    assert_status(illegal, 2);
    assert_contains(illegal.err, "is illegal");
}

SCRATCH_TEST(what_would_change_its_meaning_is_refused) {
    static const char *const refused[][2] = {
        {"flips_in_a_macro", "value left in"},
        {"clamps_in_a_macro", "value left in"},
        {"tells_a_helper", "value left in"},
        {"divides_in_brackets", "when `n` is 0"},
        {"counts_below_zero", "when `n` is 0"},
        {"shifts_when_small", "a test of the sizes"},
        {"counter_read_later", "`i` may be read after"},
        {"read_next_time", "`j` may be read after"},
        {"captured", "`j` is also used outside"},
        {"hidden_index", "the macro `TAKE`"},
        {"index_by_pointer", "would differ in the store"},
        {"sum_used_twice", "cannot stand in for `sum`"},
        {"sum_changed_later", "cannot stand in for `sum`"},
        {"counts_its_trips", "`count` carries a value"},
        {"declaration_left_behind", "no longer declared"},
        {"alternates", "`sign` carries a value"},
        {"divided_bound", "could trap"},
        {"bound_by_pointer", "could trap"},
        {"reads_old_result", "cannot stand in for `sum`"},
        {"copies_first_value", "`first` carries a value"},
        {"other_signedness", "cannot stand in for `sum`"},
        {"sum_by_address", "cannot stand in for `sum`"},
        {"cleans_up", "must last to its end"},
        {"own_constant", "must last to its end"},
        {"knows_its_line", "may change when they move"},
        {"frozen_bound", "source's own names"},
        {"mapped", "maps data to a device"},
        {"last_private", "by `lastprivate`"},
        {"collapsed_above", "ties the loops"},
        {"thread_numbers", "ask for their numbers"},
        {"not_in_effect", "was not in effect"},
        {"not_compiled", "is not compiled here"},
    };
    for (size_t k = 0; k < COUNT_OF(refused); k++) {
        Run run = RAFTER(scratch, "tests/inputs/rewrite/refused.c", "--function", refused[k][0], "--with", "order j,i",
                         "--set", "n=40", "--target", "toy.yaml", "--emit-patch", "--", "-fno-openmp");
        assert_status(run, 2);
        assert_contains(run.err, refused[k][1]);
    }
}

SCRATCH_TEST(a_thread_number_is_no_ground_for_a_proof) {
    Run run = RAFTER(scratch, "tests/inputs/rewrite/refused.c", "--function", "thread_numbers", "--with", "order j,i",
                     "--set", "n=40", "--target", "epyc-7763", "--emit-patch", "--", "-fopenmp");
    assert_status(run, 2);
    assert_contains(run.err, "not proved legal");
}

SCRATCH_TEST(a_chunk_keeps_its_iterations_and_an_else_its_if) {
    scratch_write(scratch, "loops.c",
                  "void f(int n, float *a) {\n#pragma omp parallel for schedule(dynamic, 64)\n"
                  "  for (int i = 0; i < n; i++)\n    for (int j = 0; j < n; j++) a[j * n + i] = 0;\n}\n"
                  "void g(int n, float *a) {\n  if (n > 5)\n    for (int i = 0; i < n; i++)\n"
                  "      for (int j = 0; j < n; j++) { if (i > j) a[j * n + i] = 0; }\n  else a[0] = 1;\n}\n");
    assert_contains(patch(scratch, "loops.c", "f", "tile i=16,j=16"), "schedule(dynamic, 4)\n  for (int i_tile");
    assert_contains(patch(scratch, "loops.c", "g", "order j,i"), "= 0;\n    }\n  else");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(patched_loops_compute_the_same),
        scratch_unit_test(skewed_fused_unrolled_and_padded_loops_compute_the_same),
        scratch_unit_test(steps_that_would_change_the_results_are_refused),
        scratch_unit_test(names_comments_and_pragmas_are_kept),
        scratch_unit_test(an_auto_counter_keeps_its_type),
        scratch_unit_test(tiles_of_narrow_counters_and_of_strides_in_macros),
        scratch_unit_test(calls_that_need_different_patches_are_refused),
        scratch_unit_test(the_file_keeps_its_form),
        scratch_unit_test(what_text_cannot_follow_is_refused),
        scratch_unit_test(what_would_change_its_meaning_is_refused),
        scratch_unit_test(a_thread_number_is_no_ground_for_a_proof),
        scratch_unit_test(a_chunk_keeps_its_iterations_and_an_else_its_if),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
