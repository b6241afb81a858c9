/* `rafter analyze` from end to end. The figures are worked out by hand for toy.yaml. */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <string.h>

/* For each i: one multiply-add; b and c are read, and a is filled and then written back. */
static const char triad[] = "void triad(int n, double s, double *a, const double *b, const double *c) {\n"
                            "    for (int i = 0; i < n; i++)\n"
                            "        a[i] = b[i] + s * c[i];\n"
                            "}\n";

#define TRIAD(scratch, ...)                                                                                            \
    (scratch_write(scratch, "triad.c", triad), RAFTER(scratch, "triad.c", "--target", "toy.yaml", __VA_ARGS__))

SCRATCH_TEST(json_has_the_figures_under_their_names) {
    Run run = TRIAD(scratch, "--set", "n=1e6", "--format", "json");
    assert_status(run, 0);
    assert_string_equal(run.err, "");
    static const struct {
        const char *path;
        double value;
    } numbers[] = {
        {"flops", 2e6},
        {"ops.fma", 1e6},
        {"ops.add", 0},
        {"ops.mul", 0},
        {"ops.div", 0},
        {"ops.special", 0},
        {"int_ops", 0},
        {"footprint_bytes", 24e6},
        {"best_intensity", 1.0 / 12},
        {"levels.0.read_bytes", 16e6},
        {"levels.0.write_bytes", 8e6},
        {"levels.-1.read_bytes", 24e6},
        {"levels.-1.write_bytes", 8e6},
        {"levels.-1.intensity", 1.0 / 16},
        {"levels.-1.seconds", 32e6 / 20e9},
        {"intensity", 1.0 / 16},
        {"intensity_range.0", 1.0 / 16},
        {"intensity_range.1", 1.0 / 16},
        {"ridge", 2},
        {"attainable_flops", 20e9 / 16},
        {"seconds", 32e6 / 20e9},
    };
    static const char *const strings[][2] = {
        {"bound", "memory"},        {"limit", "DRAM"},       {"certainty", "derived"},
        {"roof.precision", "fp64"}, {"roof.unit", "vector"}, {"levels.-1.name", "DRAM"},
        {"formulas.flops", "2*n"},  {"arrays.0.name", "a"},  {"file", "triad.c"},
    };
    const char *const owners[] = {"functions.0", "functions.0.loops.0"};
    for (size_t owner = 0; owner < COUNT_OF(owners); owner++) {
        Run part = {.json = json_at(run.json, owners[owner])};
        for (size_t k = 0; k < COUNT_OF(numbers); k++)
            assert_near(run_number(&part, numbers[k].path), numbers[k].value, 1e-3);
        for (size_t k = 0; k < COUNT_OF(strings); k++)
            assert_string_equal(run_string(&part, strings[k][0]), strings[k][1]);
        assert_true(json_is_integer(json_at(part.json, "flops")));
        assert_true(json_is_null(json_at(part.json, "joules")));
        assert_int_equal(json_array_size(json_at(part.json, "assumptions")), 0);
        assert_true(run_number(&part, "expected_seconds") >= run_number(&part, "seconds"));
        assert_true(run_number(&part, "traffic_error") < 0.01);
    }
    assert_near(run_number(&run, "schema"), 1, 0);
    assert_string_equal(run_string(&run, "target.name"), "toy");
    assert_string_equal(run_string(&run, "functions.0.sizes.n.from"), "flag");
    assert_string_equal(run_string(&run, "functions.0.loops.0.variable"), "i");
    assert_near(run_number(&run, "functions.0.loops.0.column"), 5, 0);
    assert_true(json_is_array(json_at(run.json, "findings")));
}

SCRATCH_TEST(counts_stay_integers_while_they_fit) {
    scratch_write(scratch, "cube.c",
                  "void cube(long n, double *s) { for (long i = 0; i < n; i++) for (long j = 0; j < n; j++)\n"
                  "for (long k = 0; k < n; k++) s[k] += 1; }\n");
    Run run = RAFTER(scratch, "cube.c", "--target=toy.yaml", "--set=n=1000001", "--format=json");
    assert_contains(run.out, "\"flops\": 1000003000003000001,");
    run = RAFTER(scratch, "cube.c", "--target=toy.yaml", "--set=n=1e7", "--format=json");
    assert_near(run_number(&run, "functions.0.flops"), 1e21, 1e-14);
}

SCRATCH_TEST(text_gives_the_verdict_the_loops_and_a_roofline) {
    Run run = TRIAD(scratch, "--set", "n=2^20");
    assert_status(run, 0);
    assert_contains(run.out, "Memory-bound: DRAM limits it to 1.25 GFLOP/s, 3% of the fp64 vector peak.");
    assert_contains(run.out, "DRAM moves 32.0 MiB, 50% of it for `a`.");
    assert_contains(run.out, "2  i     2.10 M   24.0 MiB  24.0 MiB  32.0 MiB  32.0 MiB  0.0625");
    assert_contains(run.out, "* its bound");
    assert_null(strchr(run.out, '\033'));
    assert_null(strstr(run.out, " \n"));
    assert_contains(TRIAD(scratch, "--color", "always").out, "\033[1;31mMemory-bound:\033[0m");
}

SCRATCH_TEST(colour_needs_a_terminal_and_no_objection) {
    scratch_write(scratch, "triad.c", triad);
    const char *line = "script -qec 'rafter triad.c --target toy.yaml' /dev/null";
    assert_contains(scratch_shell(scratch, "TERM=xterm %s", line).out, "\033[1;31mMemory-bound:");
    assert_contains(scratch_shell(scratch, "TERM=xterm NO_COLOR=1 %s", line).out, "  Memory-bound: DRAM");
}

SCRATCH_TEST(a_narrow_terminal_gets_fewer_columns) {
    scratch_write(scratch, "triad.c", triad);
    Run run = scratch_shell(
        scratch, "NO_COLOR=1 script -qec 'stty cols 80; rafter triad.c --target toy.yaml' /dev/null | tee shown");
    assert_contains(run.out, "shows every level");
    assert_string_equal(scratch_shell(scratch, "grep -c '.\\{82\\}' shown").out, "0\n");
}

/* Between two uses of a line of x lie all of x and one row of a: 2 * 4096 * 8 bytes, twice the L1. */
SCRATCH_TEST(explain_says_which_reuse_fits_and_by_how_much) {
    scratch_write(scratch, "matvec.c",
                  "void matvec(int n, const double *a, const double *x, double *y) {\n"
                  "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j]; }\n");
    Run run = RAFTER(scratch, "matvec.c", "--target", "toy.yaml", "--set", "n=4096", "--explain");
    assert_contains(run.out, "x      across i (line 2)");
    assert_contains(run.out, "2.00x too big    fits, 6% full");
    assert_contains(run.out, "33554432 FLOPs = 2 x 16777216 fma");
}

SCRATCH_TEST(per_divides_work_traffic_and_time) {
    static const struct {
        const char *per;
        double bytes;
    } cases[] = {{"n", 32}, {"iteration", 32}, {"n/4", 128}, {"(n - 5e5) * 2^2", 16}, {"1000", 32000}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Run run = TRIAD(scratch, "--set", "n=1e6", "--per", cases[k].per, "--format", "json");
        assert_near(run_number(&run, "functions.0.per.levels.-1.read_bytes"), cases[k].bytes * 3 / 4, 1e-3);
        assert_near(run_number(&run, "functions.0.loops.0.per.flops"), cases[k].bytes / 16, 1e-9);
        assert_near(run_number(&run, "functions.0.flops"), 2e6, 0);
    }
    assert_contains(TRIAD(scratch, "--set", "n=2^20", "--per", "n").out, "24 B  32 B  32 B");
}

SCRATCH_TEST(csv_has_a_row_for_the_function_and_each_loop) {
    Run run = TRIAD(scratch, "--set", "n=1e6", "-o", "out.csv");
    assert_string_equal(run.out, "");
    run = scratch_shell(scratch, "cut -d, -f1,3,5,6,8,15,20,21 out.csv");
    assert_string_equal(run.out, "function,line,depth,variable,flops,footprint_bytes,DRAM_read_bytes,DRAM_write_bytes\n"
                                 "triad,1,0,,2000000,24000000,24000000,8000000\n"
                                 "triad,2,1,i,2000000,24000000,24000000,8000000\n");
}

SCRATCH_TEST(odd_file_names_stay_text) {
    const char *name = "=1+\"a\",\xe9\033[31m.c";
    scratch_write(scratch, name, triad);
    assert_contains(RAFTER(scratch, name, "--target=toy.yaml", "--format=csv").out, ",\"'=1+\"\"a\"\",\uFFFD");
    Run run = RAFTER(scratch, name, "--target=toy.yaml", "--format=json");
    assert_string_equal(run_string(&run, "functions.0.file"), "=1+\"a\",\uFFFD\033[31m.c");
    assert_null(strchr(RAFTER(scratch, name, "--target=toy.yaml").out, '\033'));
}

SCRATCH_TEST(many_functions_make_one_table) {
    Text source = {.arena = &scratch->arena};
    for (int k = 1; k <= 5; k++)
        text_printf(&source, "void f%d(int n, float *a) { for (int i = 0; i < %d * n; i++) a[i] *= 2; }\n", k, k);
    scratch_write(scratch, "five.c", text_string(&source));
    Run run = RAFTER(scratch, "five.c", "--target", "toy.yaml");
    assert_contains(run.out, "f5  five.c:5  assuming n=");
    assert_contains(run.out, "5 functions: 5 memory-bound, 0 cache-bound, 0 compute-bound; 0 derived, 5 assumed");
    assert_contains(run.out, "--set NAME=N");
    assert_null(strstr(run.out, "Memory-bound:"));
    assert_string_equal(run.out, RAFTER(scratch, "five.c", "--target", "toy.yaml", "-j1").out);
}

SCRATCH_TEST(mistakes_get_their_place_and_remedy) {
    scratch_write(scratch, "triad.c", triad);
    scratch_write(scratch, "syntax.c", "void f(int n) {\n    n = ;\n}\n");
    scratch_write(scratch, "whole.c", "#include \"triad.c\"\n");
    scratch_write(scratch, "header.c", "#include \"absent.h\"\n");
    scratch_shell(scratch, "sed s/bandwidth/bandwith/ toy.yaml > bad.yaml");
    static const char *const cases[][3] = {
        {"traid.c", "traid.c: error:", "`triad.c`"},
        {"syntax.c", "syntax.c:2:9: error:", "help:"},
        {"header.c", "header.c:1:10: error:", "-I"},
        {"triad.c --function traid", "`traid`", "`triad`"},
        {"triad.c --set m=4", "`m`", "`n`"},
        {"triad.c --set n=4k", "--set: `4k` is ambiguous", "4Ki"},
        {"triad.c --target epyc-7736", "`epyc-7736`", "`epyc-7763`"},
        {"triad.c --target bad.yaml", "bad.yaml:6:", "`bandwidth`"},
        {"triad.c --target host --target toy.yaml", "one target", "rafter compare"},
        {"triad.c --per m", "--per: `m`", "`n`"},
        {"triad.c --with 'tile q=4'", "`q`", "`i`"},
        {"triad.c --explian", "`--explian`", "`--explain`"},
        {"triad.c -output x", "`-output`", "`--output`"},
        {"triad.c -O3", "`-O3`", "`-- -O3`"},
        {"triad.c --sweep n=1..4", "`--sweep`", "`rafter compare`"},
        {"triad.c --function", "needs a value", "--function NAME"},
        {"triad.c --warm=1", "takes no value", "`=1`"},
        {"triad.c --threads 0", "--threads: `0`", "N|all"},
        {"triad.c --numa locl", "`locl`", "`local`"},
        {"triad.c --clock 2.4", "--clock", "2.4GHz"},
        {"triad.c --format sarif", "no sarif format", "text|json"},
        {"triad.c -o missing/out.json", "missing/out.json: error:", "make the folder"},
        {"triad.c -o ./triad.c", "overwrite", "another file"},
        {"whole.c -o triad.c", "overwrite", "another file"},
        {"analyse triad.c", "`analyse`", "`analyze`"},
        {"--explain", "no source file", "FILE..."},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Run run = scratch_shell(scratch, "rafter %s", cases[k][0]);
        assert_status(run, 2);
        assert_string_equal(run.out, "");
        assert_contains(run.err, cases[k][1]);
        assert_contains(run.err, cases[k][2]);
    }
    assert_string_equal(scratch_read(scratch, "triad.c"), triad);
}

SCRATCH_TEST(one_bad_file_does_not_hide_the_others) {
    Run run = TRIAD(scratch, "missing.c", "--format", "json");
    assert_status(run, 2);
    assert_string_equal(run_string(&run, "functions.0.name"), "triad");
    assert_contains(run.err, "missing.c");
}

SCRATCH_TEST(a_failed_run_or_write_keeps_the_old_output) {
    scratch_write(scratch, "triad.c", triad);
    scratch_write(scratch, "out/report.html", "old");
    const char *const failures[] = {"rafter missing.c", "rafter triad.c --set m=1", "ulimit -f 16; rafter triad.c"};
    for (size_t k = 0; k < COUNT_OF(failures); k++) {
        Run run = scratch_shell(scratch, "%s --target toy.yaml -o out/report.html", failures[k]);
        assert_status(run, 2);
        assert_string_equal(scratch_shell(scratch, "ls -A out; cat out/report.html").out, "report.html\nold");
    }
    assert_contains(scratch_shell(scratch, "%s -o out/report.html", failures[2]).err,
                    "out/report.html: error: cannot write");
}

SCRATCH_TEST(streams_behave_as_in_any_filter) {
    scratch_write(scratch, "triad.c", triad);
    const char *line = "rafter triad.c --target toy.yaml";
    assert_contains(scratch_shell(scratch, "echo before >log; %s -o /dev/stdout >>log; cat log", line).out,
                    "before\ntriad ");
    Run run = scratch_shell(scratch, "set -o pipefail; %s | true", line);
    assert_status(run, 0);
    assert_string_equal(run.err, "");
    run = scratch_shell(scratch, "%s >/dev/full", line);
    assert_status(run, 2);
    assert_contains(run.err, "No space left");
}

SCRATCH_TEST(help_and_version_need_no_file) {
    Run run = RAFTER(scratch, "--help");
    assert_status(run, 0);
    assert_contains(run.out, "--set [FUNCTION:]NAME=N");
    assert_contains(run.out, "Examples\n  rafter ");
    assert_string_equal(RAFTER(scratch, "help", "tune").out, RAFTER(scratch, "tune", "-h").out);
    assert_true(text_starts_with(RAFTER(scratch, "--version").out, "rafter 0."));
    run = scratch_shell(scratch, "rafter");
    assert_status(run, 2);
    assert_contains(run.err, "Usage:");
}

SCRATCH_TEST(control_characters_stay_out_of_csv) {
    scratch_write(scratch, "k\033[2J\r.c", "void f(double *a) { for (int i = 0; i < 7; i++) a[i] *= 2; }\n");
    Run run = RAFTER(scratch, "k\033[2J\r.c", "--target", "toy.yaml", "--format", "csv");
    assert_contains(run.out, "k\uFFFD[2J\uFFFD.c");
}

SCRATCH_TEST(the_server_takes_the_arguments_that_editors_add) {
    Run run = scratch_shell(scratch, "m='{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":{}}';"
                                     "printf 'Content-Length: %%d\\r\\n\\r\\n%%s' ${#m} $m |"
                                     "rafter lsp --stdio --clientProcessId=$$");
    assert_contains(run.out, "capabilities");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(json_has_the_figures_under_their_names),
        scratch_unit_test(counts_stay_integers_while_they_fit),
        scratch_unit_test(text_gives_the_verdict_the_loops_and_a_roofline),
        scratch_unit_test(colour_needs_a_terminal_and_no_objection),
        scratch_unit_test(a_narrow_terminal_gets_fewer_columns),
        scratch_unit_test(explain_says_which_reuse_fits_and_by_how_much),
        scratch_unit_test(per_divides_work_traffic_and_time),
        scratch_unit_test(csv_has_a_row_for_the_function_and_each_loop),
        scratch_unit_test(odd_file_names_stay_text),
        scratch_unit_test(many_functions_make_one_table),
        scratch_unit_test(mistakes_get_their_place_and_remedy),
        scratch_unit_test(one_bad_file_does_not_hide_the_others),
        scratch_unit_test(a_failed_run_or_write_keeps_the_old_output),
        scratch_unit_test(streams_behave_as_in_any_filter),
        scratch_unit_test(help_and_version_need_no_file),
        scratch_unit_test(control_characters_stay_out_of_csv),
        scratch_unit_test(the_server_takes_the_arguments_that_editors_add),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
