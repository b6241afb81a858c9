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

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_trips_comment_holds_for_callers_in_other_files),
        scratch_unit_test(sizes_flow_from_a_constructor_in_another_file),
        scratch_unit_test(an_ambiguous_short_name_lists_what_it_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
