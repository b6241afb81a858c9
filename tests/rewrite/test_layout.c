/* `split` and `transpose` must cost what the code does when it is written that way. */
#include "tests/support/run.h"

static const char source[] =
    "struct s { double x, v; float w[2]; double rest[13]; };\n"
    "void structs(int n, struct s *p) { for (int i = 1; i < n; i++) p[i].x += p[i - 1].v * p[i].w[1]; }\n"
    "void arrays(int n, double *x, double *v, float *w) { for (int i = 1; i < n; i++) x[i] += v[i - 1] * w[i]; }\n"
    "void whole(int n, struct s *p) { for (int i = 1; i < n; i++) { p[i] = p[i - 1]; p[i].x += 1; } }\n"
    "void across(int n, double *a, const double *b) {\n"
    "    for (int i = 0; i < n; i++) for (int j = 0; j < 300; j++) a[i * 300 + j] = b[j * n + i]; }\n"
    "void along(int n, double *a, const double *b) {\n"
    "    for (int i = 0; i < n; i++) for (int j = 0; j < 300; j++) a[i * 300 + j] = b[i * 300 + j]; }\n"
    "float c[4][1000][200];\n"
    "void planes(int n) { for (int k = 0; k < 4; k++) for (int j = 0; j < 200; j++) for (int i = 0; i < n; i++)\n"
    "    c[k][i][j] *= 2; }\n"
    "float d[4][200][1000];\n"
    "void turned(int n) { for (int k = 0; k < 4; k++) for (int j = 0; j < 200; j++) for (int i = 0; i < n; i++)\n"
    "    d[k][j][i] *= 2; }\n";

static Run analysed(Scratch *scratch, const char *function, const char *with) {
    scratch_write(scratch, "k.c", source);
    return scratch_shell(scratch, "rafter k.c --target toy.yaml --set n=900 --format json --function %s %s", function,
                         with);
}

static void assert_alike(Scratch *scratch, const char *function, const char *with, const char *by_hand) {
    static const char *const figures[] = {"functions.0.footprint_bytes", "functions.0.levels.1.read_bytes",
                                          "functions.0.levels.1.write_bytes", "functions.0.levels.2.read_bytes"};
    Run changed = analysed(scratch, function, with), written = analysed(scratch, by_hand, "");
    assert_status(changed, 0);
    for (size_t k = 0; k < COUNT_OF(figures); k++)
        assert_near(run_number(&changed, figures[k]), run_number(&written, figures[k]), 0.01);
}

SCRATCH_TEST(each_member_gets_an_array) {
    assert_alike(scratch, "structs", "--with 'split p'", "arrays");
    assert_contains(analysed(scratch, "structs", "--with 'split p; type p.v=fp32'").out, "\"p.v\"");
    assert_bad_input(analysed(scratch, "arrays", "--with 'split x'"), "split x", "not an array of structs");
    assert_bad_input(analysed(scratch, "whole", "--with 'split p'"), "split p", "one fixed member");
}

SCRATCH_TEST(rows_become_columns) {
    assert_alike(scratch, "across", "--with 'transpose b'", "along");
    assert_alike(scratch, "planes", "--with 'transpose c'", "turned");
    assert_alike(scratch, "across", "--with 'transpose b; transpose b'", "across");
    assert_bad_input(analysed(scratch, "arrays", "--with 'transpose x'"), "transpose x", "rows and columns");
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_unit_test(each_member_gets_an_array),
                                       scratch_unit_test(rows_become_columns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
