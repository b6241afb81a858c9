/* Sizes across the files of a program, and the errors for short names. */
#include "tests/support/run.h"

SCRATCH_TEST(a_trips_comment_holds_for_callers_in_other_files) {
    scratch_write(scratch, "row.c",
                  "void row(const int *ends, int i, double *a) {\n"
                  "    // rafter: trips=7\n"
                  "    for (int k = ends[i]; k < ends[i + 1]; k++) a[i] *= 2;\n"
                  "}\n");
    scratch_write(scratch, "rows.c",
                  "void row(const int *ends, int i, double *a);\n"
                  "void rows(const int *ends, double *a) { for (int i = 0; i < 100; i++) row(ends, i, a); }\n");
    Run run = RAFTER(scratch, "rows.c", "row.c", "--function", "rows", "--target", "xeon-8480", "--format", "json");
    assert_near(run_number(&run, "functions.0.flops"), 700, 0);
}

SCRATCH_TEST(sizes_flow_from_a_constructor_in_another_file) {
    scratch_write(scratch, "grid.h", "struct Grid { Grid(int side); int cells; double *x; };\n");
    scratch_write(scratch, "grid.cpp",
                  "#include \"grid.h\"\nGrid::Grid(int side) : cells(side * side), x(new double[cells]) {}\n");
    scratch_write(scratch, "use.cpp",
                  "#include \"grid.h\"\n"
                  "void use() { Grid g(30); for (int i = 0; i < g.cells; i++) g.x[i] *= 2; }\n");
    Run run = RAFTER(scratch, "use.cpp", "grid.cpp", "--function", "use", "--target", "xeon-8480", "--format", "json");
    assert_near(run_number(&run, "functions.0.flops"), 900, 0);
}

SCRATCH_TEST(an_ambiguous_short_name_lists_what_it_fits) {
    scratch_write(scratch, "both.c",
                  "struct V { int rows; double *data; };\n"
                  "void both(struct V *a, struct V *b) {\n"
                  "    for (int i = 0; i < a->rows; i++) a->data[i] *= 2;\n"
                  "    for (int i = 0; i < b->rows; i++) b->data[i] *= 2;\n"
                  "}\n");
    Run run = RAFTER(scratch, "both.c", "--set", "rows=10", "--target", "xeon-8480");
    assert_status(run, 2);
    assert_contains(run.err, "`a->rows`, `b->rows`");
    run = RAFTER(scratch, "both.c", "--with", "type data=float", "--target", "xeon-8480");
    assert_status(run, 2);
    assert_contains(run.err, "`a->data`, `b->data`");
}

SCRATCH_TEST(an_inner_loop_that_data_ends_fits_its_row_or_its_probes) {
    scratch_write(scratch, "f.c",
                  "void row(int n, const int *len, float *a) {\n"
                  "    for (int i = 0; i < n; i++) for (int j = 0; j < len[i]; j++) a[8 * i + j] += 1; }\n"
                  "void window(int n, const int *len, float *a) {\n"
                  "    for (int i = 0; i < n; i++) for (int j = 0; j < len[i]; j++) a[2 * i + j] += 1; }\n"
                  "void probe(int n, unsigned m, unsigned *t, const unsigned *key) { for (int i = 0; i < n; i++) {\n"
                  "    unsigned s = key[i] % m; while (t[s] && t[s] != key[i]) s = (s + 1) % m; t[s] = key[i]; } }\n");
    Run run = RAFTER(scratch, "f.c", "--target", "epyc-7763", "--format", "json", "--set", "n=1000");
    assert_near(run_number(&run, "functions.0.flops"), 8 * 1000, 0);
    assert_near(run_number(&run, "functions.1.flops"), 20 * 1000, 0);
    assert_near(run_number(&run, "functions.2.sizes.trips@6.value"), 2, 0);
}

SCRATCH_TEST(a_narrow_index_reaches_only_so_far) {
    scratch_write(scratch, "f.c",
                  "typedef unsigned char Byte;\n"
                  "void half(int n, const Byte *b, const float *t, float *o) {\n"
                  "    for (int i = 0; i < n; i++) o[i] = t[b[i] >> 4]; }\n"
                  "void rounds(int n, const Byte *b, const int *t, float *o) { for (int i = 0; i < n; i++) {\n"
                  "    Byte s = b[i]; for (int r = 0; r < 9; r++) s = t[s] ^ r; o[i] = s; } }\n"
                  "void cut(int n, const Byte *b, const float *t, float *o) {\n"
                  "    for (int i = 0; i < n; i++) o[i] = t[(Byte)(b[i] * 1000 + i)]; }\n");
    Run run = RAFTER(scratch, "f.c", "--target", "epyc-7763", "--format", "json", "--set", "n=2^20");
    assert_near(run_number(&run, "functions.0.footprint_bytes"), 5 * 0x1p20 + 16 * 4, 0);
    assert_near(run_number(&run, "functions.1.footprint_bytes"), 5 * 0x1p20 + 256 * 4, 0);
    assert_near(run_number(&run, "functions.2.footprint_bytes"), 5 * 0x1p20 + 256 * 4, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_trips_comment_holds_for_callers_in_other_files),
        scratch_unit_test(sizes_flow_from_a_constructor_in_another_file),
        scratch_unit_test(an_ambiguous_short_name_lists_what_it_fits),
        scratch_unit_test(an_inner_loop_that_data_ends_fits_its_row_or_its_probes),
        scratch_unit_test(a_narrow_index_reaches_only_so_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
