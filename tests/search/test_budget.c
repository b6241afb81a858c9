/* Inputs that are too much work for a rewrite or a search get an answer that says so. */
#include "models/base/text.h"
#include "models/lower/assume.h"
#include "models/search/tune.h"
#include "tests/support/analysed.h"
#include "tests/support/run.h"
#include "tests/support/source.h"

#include <string.h>

#define TOY "--set", "n=1000", "--target", "toy.yaml"

/* Writes `many.c`: a function with `count` of `line` between `before` and `after`. Each `#` in it is the line's number.
 */
static void write_many(Scratch *scratch, const char *before, const char *line, int count, const char *after) {
    Arena arena = {0};
    Text text = {.arena = &arena};
    text_printf(&text, "void f(int n, double a[n][n], double b[n][n], double c[][n][n]) {\n%s\n", before);
    for (int k = 0; k < count; k++)
        for (const char *at = line; *at; at++)
            if (*at == '#')
                text_printf(&text, "%d", k);
            else
                text_append(&text, at, 1);
    text_printf(&text, "%s}\n", after);
    scratch_write(scratch, "many.c", text_string(&text));
    arena_release(&arena);
}

SCRATCH_TEST(fusing_stops) {
    write_many(scratch, "", "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) c[#][i][j] += a[i][j];\n", 200,
               "");
    Run run = RAFTER(scratch, "many.c", TOY, "--with", "fuse", "--format", "json");
    assert_contains(run.out, "fusions, as more would take more work than the budget allows");
    assert_true(json_is_true(json_at(run.json, "functions.0.legal")));
}

SCRATCH_TEST(a_patch_is_refused) {
    write_many(scratch, "for (int i = 0; i < n; i++) {", "int u# = i + #;\n", 300,
               "for (int j = 0; j < n; j++) b[j][i] = u7; }");
    Run run = RAFTER(scratch, "many.c", TOY, "--with", "order j,i", "--emit-patch");
    assert_status(run, 2);
    assert_contains(run.err, "300 statements between the loops takes more work than the budget allows");
}

SCRATCH_TEST(the_best_schedule_leaves_nests_out) {
    write_many(scratch, "", "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) c[#][i][j] = a[i][j];\n", 70, "");
    Run run = RAFTER(scratch, "many.c", TOY, "--schedule", "best", "--format", "json");
    assert_contains(run.out, "no tiles are sought for this nest and lighter ones");
}

SCRATCH_TEST(check_says_what_it_has_not_examined) {
    write_many(scratch, "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) {", "c[#][i][j] += a[i][j];\n", 1000,
               "}");
    Run run = RAFTER(scratch, "check", "many.c", "--set", "n=1000", "--target", "epyc-7763");
    assert_status(run, 0);
    assert_contains(run.out, "1 loop was not examined in full");
}

static const Comparison *tune_within(Arena *arena, const SourceFunction *function, int64_t steps, int threads) {
    Bindings bindings = bindings_resolve(arena, function->nest, &function->settings, 1 << 20);
    TuneOptions tune = {.threads = threads, .budget = &(Budget){.left = steps}};
    return tune_nest(arena, function->nest, test_target(arena, "epyc-7763"), &(AnalysisOptions){.bindings = &bindings},
                     &tune, &(Error){0});
}

TEST(a_search_stops_at_the_same_place_with_any_number_of_threads) {
    Arena arena = {0};
    TestSource source = {.path = "examples/dense.c", .function = "matmul_ijk", .set = "n=1024"};
    const SourceFunction *function = test_frontend(&arena, source)->functions.items;
    const Comparison *full = tune_within(&arena, function, BUDGET_SEARCH, 1);
    assert_null(strstr(strings_join(&arena, &full->conclusions, " "), "cut short"));
    for (int64_t steps = 0; steps <= 4000000; steps += 2000000) {
        const Comparison *alone = tune_within(&arena, function, steps, 1),
                         *shared = tune_within(&arena, function, steps, 4);
        const char *said = strings_join(&arena, &alone->conclusions, " ");
        assert_contains(said, "The search was cut short");
        assert_null(strstr(said, "No loop order"));
        assert_true(alone->searched < full->searched);
        assert_string_equal(said, strings_join(&arena, &shared->conclusions, " "));
        VEC_EACH (variant, alone->variants)
            assert_int_equal(variant->report->legal, LEGAL_YES);
    }
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(fusing_stops),
        scratch_unit_test(a_patch_is_refused),
        scratch_unit_test(the_best_schedule_leaves_nests_out),
        scratch_unit_test(check_says_what_it_has_not_examined),
        cmocka_unit_test(a_search_stops_at_the_same_place_with_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
