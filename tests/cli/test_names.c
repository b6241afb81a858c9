/* What the names in settings and steps reach, and gates that stay open on unchanged code. */
#include "tests/support/run.h"

#include "models/base/text.h"

#include <string.h>

#define ON_TOY(...) RAFTER(scratch, __VA_ARGS__, "--target", "toy.yaml")
#define AS_JSON(...) ON_TOY(__VA_ARGS__, "--format", "json")

#define BY_COLUMNS "{ for (int j = 0; j < n; j++)\n for (int i = 0; i < n; i++) a[i * n + j] += 1; }\n"
#define FIELD_LOOP                                                                                                     \
    "struct S { int n; double *v; };\n"                                                                                \
    "void g(struct S *s) { for (int i = 0; i < s->n; i++) s->v[i] += 1; }\n"

static void assert_passes(Run run) { assert_status(run, 0); }

static double flops_of(Run run) {
    assert_status(run, 0);
    return run_number(&run, "functions.0.flops");
}

SCRATCH_TEST(a_short_name_yields_to_full_ones) {
    scratch_write(scratch, "p.c", FIELD_LOOP);
    assert_near(flops_of(AS_JSON("p.c", "--set", "n=20")), 20, 0);
    scratch_write(scratch, "p.c", "// rafter: s->n=30\n" FIELD_LOOP);
    assert_near(flops_of(AS_JSON("p.c", "--set", "n=20")), 30, 0);
    scratch_write(scratch, "p.c", FIELD_LOOP "void f(int n, double *a) " BY_COLUMNS);
    Run run = AS_JSON("p.c", "--set", "n=20");
    assert_string_equal(run_string(&run, "functions.0.certainty"), "assumed");
    assert_near(run_number(&run, "functions.1.flops"), 400, 0);
    assert_near(flops_of(AS_JSON("p.c", "--set", "g:n=7,n=20")), 7, 0);
}

SCRATCH_TEST(a_name_in_another_projects_header_still_resolves) {
    scratch_write(scratch, "lib/LICENSE", "");
    scratch_write(scratch, "lib/k.h", "static inline void add(int n, double *a) " BY_COLUMNS);
    scratch_write(scratch, "app/p.c", "#include \"k.h\"\nvoid f(int q, double *b) { add(q, b); }\n");
    Run run = AS_JSON("app/p.c", "-Ilib", "--set", "q=20");
    assert_int_equal(json_array_size(json_at(run.json, "functions")), 1);
    assert_contains(ON_TOY("app/p.c", "-Ilib", "--set", "add:n=20").out, "n=20");
    assert_passes(ON_TOY("check", "app/p.c", "-Ilib", "--set", "n=20"));
    assert_contains(ON_TOY("app/p.c", "-Ilib", "--function", "f", "--with", "order i,j").out, "`order i,j`: legal");
    run = ON_TOY("app/p.c", "-Ilib", "--set", "j=20");
    assert_status(run, 2);
}

SCRATCH_TEST(a_gate_catches_a_loop_in_another_projects_header) {
    scratch_write(scratch, "app/lib/LICENSE", "");
    scratch_write(scratch, "app/lib/k.h", "static inline void add(int n, double *a) " BY_COLUMNS);
    scratch_write(scratch, "app/p.c", "#include \"k.h\"\nvoid f(int q, double *b) { add(q, b); }\n");
    Run run = ON_TOY("check", "app/p.c", "-Iapp/lib", "--set", "q=2000", "--werror");
    assert_status(run, 1);
    assert_contains(run.out, "strided-access");
    assert_passes(ON_TOY("check", "app/p.c", "--set", "q=2000", "--werror", "--", "-isystem", "app/lib"));
}

SCRATCH_TEST(the_fields_of_an_extern_go_by_their_names) {
    scratch_write(scratch, "p.c",
                  "struct M { int n, k; double *v; }; extern struct M *p, m;\n"
                  "void f(double *a) { for (int i = 0; i < p->n; i++) a[i] += 1;\n"
                  "    for (int i = 0; i < m.n; i++) for (int j = 0; j < m.k; j++) a[i] += 1; }\n");
    assert_near(flops_of(AS_JSON("p.c", "--set", "p->n=5,m.n=10,m.k=100")), 1005, 0);
    assert_near(flops_of(AS_JSON("p.c", "--set", "p[0]=5,m=10,m.k=2")), 25, 0);
}

static void write_build(Scratch *scratch) {
    scratch_write(scratch, "k.c", "void add(int n, double *a) " BY_COLUMNS);
    scratch_write(scratch, "other.c", "void add(int n, double *a) " BY_COLUMNS);
    scratch_write(scratch, "main.c",
                  "void add(int n, double *a);\ndouble grid[1000000];\nint main(void) { add(1000, grid); }\n");
    const char *entry = "{\"directory\": \"%s\", \"file\": \"%s\", \"command\": \"cc -c %s\"}";
    const char *const files[] = {"k.c", "other.c", "main.c"};
    StringList entries = {0};
    for (size_t k = 0; k < COUNT_OF(files); k++)
        VEC_PUSH(&scratch->arena, entries, arena_printf(&scratch->arena, entry, scratch->folder, files[k], files[k]));
    scratch_write(scratch, "compile_commands.json",
                  arena_printf(&scratch->arena, "[%s]", strings_join(&scratch->arena, &entries, ",")));
}

SCRATCH_TEST(only_the_named_files_get_warnings_and_each_of_them_does) {
    write_build(scratch);
    Run run = ON_TOY("check", "-p", ".", "main.c", "--werror");
    assert_status(run, 0);
    assert_contains(run.out, "No warnings");
    assert_null(strstr(ON_TOY("-p", ".", "main.c", "--full").out, scratch->folder));
    assert_contains(ON_TOY("check", "-p", ".", "main.c", "--function", "main", "--function", "add").out, "k.c:2:");
    run = ON_TOY("check", "-p", ".", "-Wall");
    assert_contains(run.out, "k.c:2:");
    assert_contains(run.out, "other.c:2:");
}

SCRATCH_TEST(one_rank_by_default_fails_no_gate) {
    scratch_write(scratch, "p.c",
                  "int MPI_Comm_size(int, int *);\n"
                  "void k(int n, double *x) { int np; MPI_Comm_size(0, &np);\n"
                  "    for (int i = 0; i < n / np; i++) x[i] += 1; }\n");
    assert_passes(ON_TOY("check", "p.c", "--set", "n=1e8", "--werror"));
    Run run = ON_TOY("check", "p.c", "--set", "n=1e8", "--werror", "--ranks", "1");
    assert_status(run, 1);
}

SCRATCH_TEST(a_flag_for_a_function_that_main_does_not_reach_shows_it) {
    scratch_write(scratch, "p.c",
                  "void rows(double *a, const int *lengths) { for (int j = 0; j < 9; j++)\n"
                  "    for (int i = 0; i < lengths[j]; i++) a[i] += 1; }\n"
                  "double b[1000];\nint main(void) { for (int i = 0; i < 1000; i++) b[i] += 1; }\n");
    assert_contains(ON_TOY("p.c", "--trips", "2=50").out, "trips@2=50");
}

SCRATCH_TEST(sizes_with_one_name_are_all_listed_and_an_idle_record_is_noted) {
    scratch_write(scratch, "p.c",
                  "void f(double *a, int k, int m) {\n"
                  "while (a[k] < 1) k++; while (a[m] < 2) m++; }\n");
    scratch_write(scratch, "p.yaml", "version: 1\ntrips:\n  p.c:2:1: 10\n  p.c:2:23: 900\n");
    Run run = AS_JSON("p.c", "--sizes", "p.yaml");
    assert_near(run_number(&run, "functions.0.sizes.trips@2.value"), 10, 0);
    assert_near(run_number(&run, "functions.0.sizes.trips@2:23.value"), 900, 0);
    assert_null(strstr(run.err, "no effect"));
    scratch_write(scratch, "p.yaml", "version: 1\ntrips:\n  other.c:2: 10\n");
    assert_contains(ON_TOY("p.c", "--sizes", "p.yaml").err, "this record has no effect");
}

SCRATCH_TEST(saved_json_makes_a_whole_baseline) {
    scratch_write(scratch, "p.c",
                  "double a[1000000], b[1000000], c[1000000], d[1000000];\n"
                  "void fa(void) { for (int i = 0; i < 1000000; i++) a[i] *= 3; }\n"
                  "void fb(void) { for (int i = 0; i < 1000000; i++) b[i] *= 3; }\n"
                  "void fc(void) { for (int i = 0; i < 1000000; i++) c[i] *= 3; }\n"
                  "void fd(void) { for (int i = 0; i < 1000000; i++) d[i] *= 3; }\n"
                  "int main(void) { for (int t = 0; t < 10; t++) { fa(); fb(); fc(); fd(); } }\n");
    assert_passes(AS_JSON("check", "p.c", "-o", "p.rafter.json"));
    assert_passes(RAFTER(scratch, "check", "--merge", "p.rafter.json", "--write-baseline", "base.json"));
    Run run = ON_TOY("check", "p.c", "--baseline", "base.json");
    assert_status(run, 0);
    assert_contains(run.out, "4 warnings in the baseline");
}

SCRATCH_TEST(a_step_is_not_proved_where_a_negative_size_runs_other_code) {
    scratch_write(scratch, "p.c",
                  "void f(int n, int d, double a[n][n]) { for (int j = 1; j < n - 1; j++) {\n"
                  "    int low = d < 0;\n"
                  "    for (int i = 1; i < n; i++) a[i][j] += low ? a[i - 1][j + 1] : 1; } }\n");
    assert_contains(ON_TOY("p.c", "--set", "n=100", "--with", "order i,j").out, "if `d` is negative");
    Run run = ON_TOY("p.c", "--set", "n=100,d=0", "--with", "order i,j");
    assert_contains(run.out, "`order i,j`: legal");
    assert_null(strstr(run.out, "loops of its own"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_short_name_yields_to_full_ones),
        scratch_unit_test(a_name_in_another_projects_header_still_resolves),
        scratch_unit_test(a_gate_catches_a_loop_in_another_projects_header),
        scratch_unit_test(the_fields_of_an_extern_go_by_their_names),
        scratch_unit_test(only_the_named_files_get_warnings_and_each_of_them_does),
        scratch_unit_test(one_rank_by_default_fails_no_gate),
        scratch_unit_test(a_flag_for_a_function_that_main_does_not_reach_shows_it),
        scratch_unit_test(sizes_with_one_name_are_all_listed_and_an_idle_record_is_noted),
        scratch_unit_test(saved_json_makes_a_whole_baseline),
        scratch_unit_test(a_step_is_not_proved_where_a_negative_size_runs_other_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
