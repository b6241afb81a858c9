/* What is said about which loops, and what is not. */
#include "analyzer/advice/advice.h"
#include "analyzer/pipeline.h"
#include "models/base/text.h"
#include "tests/support/analysed.h"
#include "tests/support/steps_check.h"
#include "tests/support/test.h"

#include <math.h>
#include <string.h>

static const char target[] = "epyc-7763";

static Report advise_on(Arena *arena, TestSource source, const char *target_name, RuleOptions rules, Error *err) {
    const Frontend *frontend = test_frontend(arena, source);
    Report report = {.target = test_target(arena, target_name)};
    PipelineRequest request = {0};
    assert_true(pipeline_analyze(arena, &request, frontend, &report, err));
    advice_find(arena, frontend, &request.analysis, &rules, 1, &report, err);
    return report;
}

static Report advise(Arena *arena, TestSource source, RuleOptions rules) {
    Error err = {0};
    Report report = advise_on(arena, source, target, rules, &err);
    assert_string_equal(err.message, "");
    return report;
}

static const char *rules_of(Arena *arena, const Report *report) {
    StringList names = {0};
    VEC_EACH (finding, report->findings)
        VEC_PUSH(arena, names, finding->rule);
    return strings_join(arena, &names, " ");
}

/* Its findings are `rules`; returns the first. */
static const Finding *expect(Arena *arena, TestSource source, const char *rules) {
    Report report = advise(arena, source, (RuleOptions){0});
    assert_string_equal(rules_of(arena, &report), rules);
    VEC_EACH (finding, report.findings)
        assert_contains(finding->message, target);
    return report.findings.items;
}

static TestSource example(const char *path, const char *function, const char *set) {
    return (TestSource){.path = path, .function = function, .set = set};
}

/* The steps of a finding, applied to the whole function, are legal and give the gain that it promises. */
static void assert_remedy_works(Arena *arena, TestSource source, const Finding *finding) {
    const SourceFunction *function = &test_frontend(arena, source)->functions.items[0];
    AnalysisOptions options = {.settings = function->settings};
    const Target *machine = test_target(arena, target);
    Error err = {0};
    const FunctionReport *after =
        analyze_with(arena, function->nest, steps_of(arena, finding->with), machine, &options, &err);
    assert_string_equal(err.message, "");
    assert_int_equal(after->legal, LEGAL_YES);
    const FunctionReport *from_data = analyze_with(arena, function->nest, finding->steps, machine, &options, &err);
    assert_near(from_data->cost.expected.seconds, after->cost.expected.seconds, 0);
    double before = analyze_nest(arena, function->nest, machine, &options)->cost.expected.seconds;
    assert_near(before / after->cost.expected.seconds, finding->gain, 0.15);
}

TEST(column_walks_get_an_interchange) {
    Arena arena = {0};
    TestSource product = example("examples/dense.c", "matmul_ijk", "n=2048");
    const Finding *finding = expect(&arena, product, "strided-access");
    assert_string_equal(finding->subject, "b[k * n + j]");
    assert_contains(finding->message, "jumps 16.0 KiB");
    assert_contains(finding->with, "order i,k,j; tile");
    assert_contains(finding->notes.items[0].message, "make `j` the inner loop (--with 'order k,j')");
    assert_remedy_works(&arena, product, finding);
    finding = expect(&arena, example("examples/dense.c", "matvec_by_columns", "n=8000"), "strided-access");
    assert_contains(finding->notes.items[0].message, "(--with 'order i,j')");
    arena_release(&arena);
}

TEST(a_transpose_gets_tiles_since_no_order_helps) {
    Arena arena = {0};
    TestSource source = example("examples/dense.c", "transpose", "n=12000");
    const Finding *finding = expect(&arena, source, "strided-access");
    assert_contains(finding->with, "tile");
    assert_remedy_works(&arena, source, finding);
    arena_release(&arena);
}

/* No order alone helps: each leaves one of the three arrays strided. */
TEST(a_product_of_two_transposes_gets_tiles) {
    Arena arena = {0};
    TestSource source = {"void f(int n, const float *a, const float *b, float *c) {\n"
                         "  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {\n"
                         "    float sum = 0;\n"
                         "    for (int k = 0; k < n; k++) sum += a[i + k * n] * b[k + j * n];\n"
                         "    c[i * n + j] += sum;\n} }\n",
                         .set = "n=10000"};
    const Finding *finding = expect(&arena, source, "strided-access");
    assert_contains(finding->with, "tile");
    assert_remedy_works(&arena, source, finding);
    arena_release(&arena);
}

TEST(a_few_fields_of_large_structs_get_arrays_of_their_own) {
    Arena arena = {0};
    const Finding *finding = expect(&arena, example("examples/stream.c", "drift", "n=1e7"), "strided-access");
    assert_contains(finding->help, "each field of `p`");
    assert_near(finding->gain, 128.0 / 72, 0.05);
    arena_release(&arena);
}

TEST(structs_are_found_however_their_fields_are_spelt) {
    static const char *const bodies[] = {"p[i].x *= 2;", "p[i] .x *= 2;", "{ struct Particle *q = &p[i]; q->x *= 2; }",
                                         "{ double *x = &p[i].x; *x *= 2; }"};
    Arena arena = {0};
    double gain = 0;
    for (size_t k = 0; k < COUNT_OF(bodies); k++) {
        const char *text = arena_printf(&arena,
                                        "struct Particle { double x, v, other[14]; };\n"
                                        "void push(int n, struct Particle *p) { for (int i = 0; i < n; i++) %s }\n",
                                        bodies[k]);
        const Finding *finding = expect(&arena, (TestSource){text, "push.c", .set = "n=3e7"}, "strided-access");
        assert_contains(finding->help, "each field of `p`");
        gain = k ? gain : finding->gain;
        assert_near(finding->gain, gain, 0);
    }
    arena_release(&arena);
}

TEST(tiles_that_conflict_get_padding) {
    Arena arena = {0};
    TestSource source = example("examples/dense.c", "transpose_tiled", "n=1024,tile=32");
    const Finding *finding = expect(&arena, source, "cache-conflict");
    assert_contains(finding->message, "8-way L1");
    assert_contains(finding->with, "out=8");
    assert_remedy_works(&arena, source, finding);
    expect(&arena, example("examples/dense.c", "transpose_tiled", "n=1000,tile=32"), "");
    arena_release(&arena);
}

TEST(an_untiled_product_loses_reuse) {
    Arena arena = {0};
    TestSource source = example("examples/dense.c", "matmul_ikj", "n=4000");
    const Finding *finding = expect(&arena, source, "lost-reuse");
    assert_string_equal(finding->subject, "b");
    assert_remedy_works(&arena, source, finding);
    arena_release(&arena);
}

/* Each of the three loops moves 12 bytes an element; fused, x is read and the other three are written. */
TEST(element_wise_layers_get_one_warning_to_fuse_them) {
    Arena arena = {0};
    TestSource source = example("examples/ml.c", "scale_shift_relu", "n=1e8");
    const Finding *finding = expect(&arena, source, "fusable-loops");
    assert_contains(finding->message, "3.35 GiB where 2.61 GiB");
    assert_contains(finding->notes.items[0].message, "drop scaled,shifted");
    assert_remedy_works(&arena, source, finding);
    arena_release(&arena);
}

TEST(loops_that_share_a_changing_variable_are_not_to_be_fused) {
    static const char *const bodies[][3] = {{"r[i] = s * a[i];", "t += a[i];", "fusable-loops"},
                                            {"r[i] = s * a[i];", "s += a[i];", NULL},
                                            {"{ r[i] = a[i]; c++; }", "r[i] *= c;", NULL}};
    Arena arena = {0};
    for (size_t k = 0; k < COUNT_OF(bodies); k++) {
        const char *text = arena_printf(&arena,
                                        "void f(int n, const double *restrict a, double *restrict r) {\n"
                                        "double s = 2, t = 0; int c = 0;\nfor (int i = 0; i < n; i++) %s\n"
                                        "for (int i = 0; i < n; i++) %s\nr[n] = s + t; }\n",
                                        bodies[k][0], bodies[k][1]);
        Report report = advise(&arena, (TestSource){text, .set = "n=1e8"}, (RuleOptions){.all = true});
        assert_int_equal(strstr(rules_of(&arena, &report), "fusable-loops") != NULL, bodies[k][2] != NULL);
    }
    arena_release(&arena);
}

TEST(a_triad_gets_no_false_hope) {
    Arena arena = {0};
    const Finding *finding = expect(&arena, example("examples/stream.c", "triad", "n=1e8"), "memory-bound");
    assert_null(finding->with);
    assert_true(isnan(finding->gain));
    assert_contains(finding->help, "no interchange or tiling can help");
    arena_release(&arena);
}

TEST(loops_held_by_their_arithmetic_get_no_memory_warning) {
    Arena arena = {0};
    expect(&arena, example("examples/signal.c", "gravity", "n=1e7"), "low-ceiling");
    expect(&arena, example("examples/ml.c", "gelu", "n=1e8"), "");
    arena_release(&arena);
}

#define REPEATED(type, statement)                                                                                      \
    (TestSource){.source = "#include <math.h>\n" type " f(" type " s, " type " *restrict a, " type " *restrict b) {\n" \
                           "  " type " t = 0;\n  for (int r = 0; r < 10000; r++)\n"                                    \
                           "    for (int i = 0; i < 1000; i++) " statement ";\n  return t;\n}\n"}

TEST(low_ceilings_name_their_remedy) {
    Arena arena = {0};
    assert_contains(expect(&arena, REPEATED("double", "t += a[i] * b[i]"), "low-ceiling")->help, "reorder");
    assert_contains(expect(&arena, REPEATED("double", "a[i] = b[i] / s"), "low-ceiling")->help, "reciprocal");
    assert_contains(expect(&arena, REPEATED("float", "a[i] = 0.1 * b[i] + 0.3"), "low-ceiling")->message, "double");
    expect(&arena, REPEATED("float", "a[i] = 0.1f * b[i] + 0.3f"), "");
    expect(&arena, REPEATED("double", "a[i] = s / b[i]"), "");
    arena_release(&arena);
}

TEST(an_illegal_rewrite_is_never_proposed) {
    Arena arena = {0};
    TestSource skewed = {.source = "void f(double a[9000][9000]) {\n  for (int j = 1; j < 9000; j++)\n"
                                   "    for (int i = 0; i < 8999; i++) a[i][j] += a[i + 1][j - 1];\n}\n"};
    Report report = advise(&arena, skewed, (RuleOptions){0});
    assert_int_equal(report.findings.count, 1);
    assert_string_equal(report.findings.items[0].rule, "strided-access");
    assert_null(report.findings.items[0].with);
    arena_release(&arena);
}

/* Data decides whether two stores meet. */
TEST(an_interchange_that_is_not_proved_is_named_without_steps) {
    Arena arena = {0};
    TestSource source = {.source = "void f(int n, double a[n][n], const int *bin, double *last) {\n"
                                   "  for (int j = 0; j < n; j++)\n"
                                   "    for (int i = 0; i < n; i++) last[bin[i]] = 2 * a[i][j];\n}\n"};
    const Finding *finding = expect(&arena, source, "strided-access");
    assert_null(finding->with);
    assert_contains(finding->help, "not proved, make `j` the inner loop");
    arena_release(&arena);
}

TEST(a_copy_of_an_edge_needs_real_sizes) {
    Arena arena = {0};
    TestSource source = {.source =
                             "void f(int n, int pitch, double *a, const double *b) {\n  for (int k = 0; k < 2; k++)\n"
                             "    for (int i = 0; i < n; i++) a[i * pitch + k] = b[i * pitch + k];\n}\n"};
    expect(&arena, source, "assumed-sizes");
    source.set = "n=4e7,pitch=2";
    expect(&arena, source, "strided-access");
    arena_release(&arena);
}

TEST(steps_name_their_loops_apart_from_others_in_the_function) {
    Arena arena = {0};
    TestSource source = {.source =
                             "void f(double a[5000][5000], double b[5000][5000]) {\n"
                             "  for (int j = 0; j < 5000; j++)\n    for (int i = 0; i < 5000; i++) a[i][j] += 1;\n"
                             "  for (int j = 0; j < 5000; j++)\n    for (int i = 0; i < 5000; i++) b[i][j] += 1;\n}\n"};
    assert_string_equal(expect(&arena, source, "strided-access strided-access")[1].with, "order i@5,j@4");
    arena_release(&arena);
}

TEST(cheap_cached_and_initialising_loops_are_quiet_unless_all_is_asked_for) {
    Arena arena = {0};
    expect(&arena, example("examples/dense.c", "matvec_by_columns", "n=30"), "");
    TestSource quiet[] = {example("examples/stream.c", "triad", "n=500000"),
                          {.source = "void f(double *a) { for (int i = 0; i < 100000000; i++) a[i] = 0.5 * i; }"}};
    for (size_t k = 0; k < COUNT_OF(quiet); k++) {
        expect(&arena, quiet[k], "");
        Report report = advise(&arena, quiet[k], (RuleOptions){.all = true});
        assert_string_equal(rules_of(&arena, &report), "memory-bound");
    }
    arena_release(&arena);
}

TEST(assumed_sizes_get_a_few_warnings_a_summary_and_no_errors) {
    Arena arena = {0};
    Text text = {.arena = &arena};
    for (int k = 0; k < 5; k++)
        text_printf(&text, "void f%d(int n%d, double *a) { for (int i = 0; i < n%d; i++) a[i] += 1; }\n", k, k, k);
    TestSource source = {.source = text_string(&text)};
    Report report = advise(&arena, source, (RuleOptions){.werror = true});
    assert_string_equal(rules_of(&arena, &report), "memory-bound memory-bound memory-bound assumed-sizes");
    assert_contains(report.findings.items[0].message, "holds from about n0=");
    assert_contains(VEC_LAST(report.findings).message, "`n3`, `n4`");
    VEC_EACH (finding, report.findings)
        assert_int_not_equal(finding->severity, SEVERITY_ERROR);
    assert_int_equal(advise(&arena, source, (RuleOptions){.all = true}).findings.count, 5);
    report = advise(&arena, example("examples/stream.c", "triad", "n=1e8"), (RuleOptions){.werror = true});
    assert_int_equal(report.findings.items[0].severity, SEVERITY_ERROR);
    arena_release(&arena);
}

TEST(set_up_code_and_what_callers_hardly_notice_stay_quiet) {
    Arena arena = {0};
    const char *named = "void %s(double *a) { for (int i = 0; i < 100000000; i++) a[i] += 1; }";
    expect(&arena, (TestSource){.source = arena_printf(&arena, named, "init_grid")}, "");
    expect(&arena, (TestSource){.source = arena_printf(&arena, named, "finite_step")}, "memory-bound");
    const char *model =
        "void norm(double *a) { for (int i = 0; i < 10000000; i++) a[i] += 1; }\n"
        "void step(double *a, double *b) { norm(a); for (long i = 0; i < 5000000000; i++) b[i] += 1; }\n";
    assert_string_equal(expect(&arena, (TestSource){.source = model}, "memory-bound")->function, "step");
    arena_release(&arena);
}

TEST(a_sparse_product_waits_on_memory_however_its_gathers_fall) {
    Arena arena = {0};
    expect(&arena, example("examples/irregular.c", "csr_matvec", "rows=1e7"), "memory-bound");
    arena_release(&arena);
}

TEST(a_helpers_loop_is_reported_once) {
    Arena arena = {0};
    TestSource source = {.source =
                             "void add(int n, double *a) { for (int i = 0; i < n; i++) a[i] += 1; }\n"
                             "void f(double *a) { add(100000000, a); }\nvoid g(double *a) { add(200000000, a); }\n"};
    assert_int_equal(expect(&arena, source, "memory-bound")->assumed_sizes.count, 0);
    arena_release(&arena);
}

TEST(rules_are_switched_off_by_flags_and_comments) {
    Arena arena = {0};
    Error err = {0};
    RuleOptions rules = {0};
    assert_true(rule_options_apply(&arena, &rules, "no-memory-bound", &err));
    assert_int_equal(advise(&arena, example("examples/stream.c", "triad", "n=1e8"), rules).findings.count, 0);
    assert_false(rule_options_apply(&arena, &rules, "no-memory-bond", &err));
    assert_contains(err.remedy, "are `memory-bound`");

    const char *source =
        "void f(double *a) {\n  // rafter: ignore %s\n  for (int i = 0; i < 100000000; i++) a[i] += 1;\n}\n";
    expect(&arena, (TestSource){.source = arena_printf(&arena, source, "memory-bound")}, "");
    expect(&arena, (TestSource){.source = arena_printf(&arena, source, "lost-reuse")}, "memory-bound");
    advise_on(&arena, (TestSource){.source = arena_printf(&arena, source, "slow")}, target, rules, &err);
    assert_contains(err.message, "no rule `slow`");
    assert_int_equal(err.line, 2);
    arena_release(&arena);
}

TEST(on_a_gpu_the_order_of_the_loops_is_not_the_sources_fault) {
    Arena arena = {0};
    Error err = {0};
    Report report =
        advise_on(&arena, example("examples/dense.c", "matmul_ijk", "n=4096"), "h100-sxm", (RuleOptions){0}, &err);
    assert_string_equal(rules_of(&arena, &report), "");
    report =
        advise_on(&arena, example("examples/ml.c", "scale_shift_relu", "n=1e8"), "h100-sxm", (RuleOptions){0}, &err);
    assert_string_equal(rules_of(&arena, &report), "fusable-loops");
    arena_release(&arena);
}

TEST(a_stride_that_stays_in_cache_still_costs_its_vectors) {
    Arena arena = {0};
    TestSource source = example("examples/dense.c", "matmul_ijk", "n=150");
    const Finding *finding = expect(&arena, source, "strided-access");
    assert_contains(finding->message, "one by one");
    assert_remedy_works(&arena, source, finding);
    arena_release(&arena);
}

TEST(a_struct_with_holes_is_told_so) {
    Arena arena = {0};
    TestSource source = {
        .source =
            "struct s { int i; long l; short h; double d; char c; };\n"
            "long f(int n, const struct s *p) { long t = 0; for (int k = 0; k < n; k++) t += p[k].i; return t; }\n",
        .set = "n=1e7"};
    assert_contains(expect(&arena, source, "strided-access")->notes.items[0].message, "16 of its 40 bytes");
    arena_release(&arena);
}

/* The members take 8 + 8 + 4 + 2 + 1 bytes, which is 24 with the padding at the end. */
TEST(so_is_one_that_is_copied_whole_and_waits_on_memory) {
    Arena arena = {0};
    TestSource source = {.source =
                             "struct s { int i; long l; short h; double d; char c; };\n"
                             "void f(int n, const struct s *p, struct s *q) {\n"
                             "    for (int k = 0; k < n; k++) { struct s t = p[k]; t.d = t.d * 2 + t.i; q[k] = t; }\n"
                             "}\n",
                         .set = "n=50000000"};
    const Finding *finding = expect(&arena, source, "memory-bound");
    assert_int_equal(finding->notes.count, 1);
    assert_contains(finding->notes.items[0].message, "saves 16 of its 40 bytes");
    arena_release(&arena);
}

TEST(a_struct_that_is_scattered_is_not_named_after_its_source) {
    Arena arena = {0};
    TestSource source = {.source = "struct s { double x[5]; };\n"
                                   "void f(int n, const struct s *p, const int *to, struct s *q) {\n"
                                   "    for (int k = 0; k < n; k++) q[to[k]] = p[k];\n"
                                   "}\n",
                         .set = "n=50000000"};
    assert_contains(expect(&arena, source, "memory-bound")->message, "if `q` lands at random");
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(column_walks_get_an_interchange),
        cmocka_unit_test(a_transpose_gets_tiles_since_no_order_helps),
        cmocka_unit_test(a_product_of_two_transposes_gets_tiles),
        cmocka_unit_test(a_few_fields_of_large_structs_get_arrays_of_their_own),
        cmocka_unit_test(structs_are_found_however_their_fields_are_spelt),
        cmocka_unit_test(tiles_that_conflict_get_padding),
        cmocka_unit_test(an_untiled_product_loses_reuse),
        cmocka_unit_test(element_wise_layers_get_one_warning_to_fuse_them),
        cmocka_unit_test(loops_that_share_a_changing_variable_are_not_to_be_fused),
        cmocka_unit_test(a_triad_gets_no_false_hope),
        cmocka_unit_test(loops_held_by_their_arithmetic_get_no_memory_warning),
        cmocka_unit_test(low_ceilings_name_their_remedy),
        cmocka_unit_test(an_illegal_rewrite_is_never_proposed),
        cmocka_unit_test(an_interchange_that_is_not_proved_is_named_without_steps),
        cmocka_unit_test(a_copy_of_an_edge_needs_real_sizes),
        cmocka_unit_test(steps_name_their_loops_apart_from_others_in_the_function),
        cmocka_unit_test(cheap_cached_and_initialising_loops_are_quiet_unless_all_is_asked_for),
        cmocka_unit_test(assumed_sizes_get_a_few_warnings_a_summary_and_no_errors),
        cmocka_unit_test(set_up_code_and_what_callers_hardly_notice_stay_quiet),
        cmocka_unit_test(a_sparse_product_waits_on_memory_however_its_gathers_fall),
        cmocka_unit_test(a_helpers_loop_is_reported_once),
        cmocka_unit_test(rules_are_switched_off_by_flags_and_comments),
        cmocka_unit_test(on_a_gpu_the_order_of_the_loops_is_not_the_sources_fault),
        cmocka_unit_test(a_stride_that_stays_in_cache_still_costs_its_vectors),
        cmocka_unit_test(a_struct_with_holes_is_told_so),
        cmocka_unit_test(so_is_one_that_is_copied_whole_and_waits_on_memory),
        cmocka_unit_test(a_struct_that_is_scattered_is_not_named_after_its_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
