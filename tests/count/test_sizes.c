/* The values that sizes get when nobody gives them. */
#include "models/base/text.h"
#include "models/count/measure.h"
#include "models/lower/assume.h"
#include "models/nest/names.h"
#include "models/sizes/bindings.h"
#include "tests/support/source.h"
#include "tests/support/test.h"

enum { CACHE_BYTES = 32 << 20 };

static int64_t value_in(const Nest *nest, const SettingList *settings, const char *name) {
    Arena arena = {0};
    Bindings bindings = bindings_resolve(&arena, nest, settings, CACHE_BYTES);
    int64_t value = -1;
    for (size_t s = 0; s < nest->sizes.count; s++)
        value = text_equal(nest->sizes.items[s].name, name) ? bindings.sizes[s].value : value;
    arena_release(&arena);
    return value;
}

/* Of the first function in `source`, or of `function` in the file `source`. */
static int64_t assumed(const char *source, const char *function, const char *name) {
    Arena arena = {0};
    int64_t value =
        value_in(function ? test_nest_file(&arena, source, function) : test_nest(&arena, source, NULL), NULL, name);
    arena_release(&arena);
    return value;
}

TEST(the_data_outgrows_the_cache_but_not_by_far) {
    int64_t side = assumed("examples/dense.c", "matmul_ikj", "n"),
            edge = assumed("examples/stencil.c", "seven_point", "n");
    assert_in_range(24 * side * side, 2 * CACHE_BYTES, 16 * CACHE_BYTES);
    assert_in_range(16 * edge * edge * edge, 2 * CACHE_BYTES, 16 * CACHE_BYTES);
    assert_int_not_equal(side % 64, 0);
}

TEST(what_is_small_by_its_use_stays_small) {
    static const struct {
        const char *source, *name;
        int64_t least, most;
    } cases[] = {
        {"void f(int n, int q, float *a) { for (int b = 0; b < n; b += q) for (int i = b; i < b + q && i < n; i++) "
         "a[i] *= 2; }",
         "q", 8, 64},
        {"void f(int n, int q, float *a) { for (int i = q; i < n - q; i++) for (int k = -q; k <= q; k++) a[i] += a[i + "
         "k]; }",
         "q", 1, 4},
        {"void f(int n, int q, float *a, float *w) { for (int i = 0; i < n; i++) for (int k = 0; k < q; k++) a[i] += "
         "a[i + k] * w[k]; }",
         "q", 3, 64},
        {"void f(int n, int q, float *a) { for (int i = 0; i < n; i++) for (int j = i < q ? 0 : i - q; j < n && j <= i "
         "+ q; j++) a[i] += a[j]; }",
         "q", 1, 4},
        {"void f(int n, int q, float *a) { for (int t = 0; t < q; t++) for (int i = 0; i < n; i++) a[i] *= 2; }", "q",
         2, 100},
        {"void f(int n, int q, float *a) { for (int i = 0; i < n; i++) a[i * q] *= 2; }", "q", 1, 2},
        {"void f(int n, int q, float *a) { for (int i = q; i < n; i++) a[i] *= 2; }", "q", 0, 1},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_in_range(assumed(cases[k].source, NULL, cases[k].name), cases[k].least, cases[k].most);
}

TEST(each_nest_in_a_time_loop_outgrows_the_cache) {
    static const char source[] =
        "void f(int now, int end, int m, int n, float *a, float *b) { for (int t = now; t < end; t++) {"
        " for (long i = 0; i < (long)m * m; i++) a[i] *= 2; for (int i = 0; i < n; i++) b[i] *= 2; } }";
    assert_true(4 * assumed(source, NULL, "n") > CACHE_BYTES);
    assert_true(assumed(source, NULL, "now") < assumed(source, NULL, "end"));
}

TEST(a_leading_dimension_is_as_long_as_a_row) {
    static const char source[] = "void f(int m, int n, int ld, float *a) { for (int i = 0; i < m; i++) for (int j = 0; "
                                 "j < n; j++) a[i * ld + j] *= 2; }";
    assert_int_equal(assumed(source, NULL, "ld"), assumed(source, NULL, "n"));
}

TEST(a_declared_dimension_is_met_exactly) {
    static const char source[] = "double g[333][77]; void f(int m, int n) { for (int i = 0; i < m; i++) for (int j = "
                                 "0; j < n; j++) g[i][j] *= 2; }";
    assert_int_equal(assumed(source, NULL, "m"), 333);
    assert_int_equal(assumed(source, NULL, "n"), 77);
}

TEST(guards_let_the_loops_run) {
    assert_int_equal(
        assumed("void f(int n, int mode, float *a) { if (mode != 7) return; for (int i = 0; i < n; i++) a[i] *= 2; }",
                NULL, "mode"),
        7);
    assert_int_equal(
        assumed("void f(int n, float *a) { if (n > 4321) return; for (int i = 0; i < n; i++) a[i] *= 2; }", NULL, "n"),
        4321);
    assert_int_equal(
        assumed("void f(int n, float *a) { if (n % 64) return; for (int i = 0; i < n; i++) a[i] *= 2; }", NULL, "n") %
            64,
        0);
}

TEST(an_extent_that_is_also_the_default_tile_is_no_tile) {
    const char *source = "void f(int n, int tile, float *a) {\n"
                         "  if (tile <= 0) tile = n;\n"
                         "  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i * n + j] = 1;\n"
                         "  for (int i = 0; i < n; i += tile) for (int j = 0; j < n; j += tile)\n"
                         "    for (int y = i; y < i + tile && y < n; y++)\n"
                         "      for (int x = j; x < j + tile && x < n; x++) a[y * n + x] *= 2;\n}\n";
    assert_in_range(assumed(source, NULL, "n"), 1000, 50000);
    assert_in_range(assumed(source, NULL, "tile"), 2, 200);
}

TEST(an_index_does_not_overflow) {
    int64_t n = assumed("void f(int n, char *a) { for (int i = 0; i < n; i++) a[i * 2000] += 1; }", NULL, "n");
    assert_in_range(n * 2000, INT32_MAX / 4, INT32_MAX);
}

TEST(a_doubling_loop_gets_a_large_power_of_two) {
    int64_t n = assumed("examples/signal.c", "butterflies", "n");
    assert_int_equal(n & (n - 1), 0);
    assert_true(4 * n > CACHE_BYTES);
}

TEST(names_are_read_word_by_word) {
    static const struct {
        const char *name;
        NameGuess guess;
        bool suggests;
    } cases[] = {
        {"config.numHeads", NAMED_FEW, true},
        {"heads->n", NAMED_FEW, false},
        {"NVar", NAMED_FEW, true},
        {"border", NAMED_FEW, false},
        {"W", NAMED_WEIGHTS, true},
        {"row_sums", NAMED_WEIGHTS, false},
        {"grid_initialize", NAMED_INITIALISER, true},
        {"MPIInit", NAMED_INITIALISER, true},
        {"init<std::byte>", NAMED_INITIALISER, true},
        {"IS_FINITE", NAMED_INITIALISER, false},
        {"initial_guess_step", NAMED_INITIALISER, false},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_int_equal(name_suggests(cases[k].name, cases[k].guess), cases[k].suggests);
}

/* Whether the measure of `loops`, in a function of `n` and `batch`, says that `batch` was guessed from its name. */
static bool remarks_on_batch(const char *loops) {
    Arena arena = {0};
    const Nest *nest =
        test_nest(&arena, arena_printf(&arena, "void f(int n, int batch, float *a) { %s }", loops), NULL);
    Bindings bindings = bindings_resolve(&arena, nest, NULL, CACHE_BYTES);
    const Measure *measure = measure_nest(&arena, nest, &bindings, &(MeasureRequest){0});
    bool found = false;
    VEC_EACH (scoped, measure->notes)
        found |= scoped->note.code == NOTE_NAME_GUESSED && text_equal(scoped->note.subject, "batch");
    arena_release(&arena);
    return found;
}

TEST(a_name_that_decides_a_size_is_reported) {
    assert_true(remarks_on_batch("for (int b = 0; b < batch; b++) for (int i = 0; i < n; i++) a[b * n + i] *= 2;"));
    assert_false(remarks_on_batch("for (int b = 0; b < batch; b++) for (int i = 0; i < n; i++) a[i] *= 2;"));
    assert_false(remarks_on_batch("for (int b = 0; b < batch; b++) a[b] *= 2;"));
}

TEST(a_doubling_loop_decides_before_a_name) {
    static const char form[] = "void f(int %s, float *a) { for (int h = 1; h < %s; h *= 2) for (int i = 0; i < %s - h; "
                               "i++) a[i] += a[i + h]; }";
    Arena arena = {0};
    int64_t dim = assumed(arena_printf(&arena, form, "dim", "dim", "dim"), NULL, "dim");
    assert_int_equal(dim, assumed(arena_printf(&arena, form, "n", "n", "n"), NULL, "n"));
    assert_int_equal(dim & (dim - 1), 0);
    arena_release(&arena);
}

TEST(the_first_setting_of_the_highest_origin_wins) {
    Arena arena = {0};
    const Nest *nest = test_nest(&arena, "void f(int n, float *a) { for (int i = 0; i < n; i++) a[i] *= 2; }", NULL);
    Setting settings[] = {{SETTING_SIZE, FROM_CONFIG, "f", "n", .size = 1},
                          {SETTING_SIZE, FROM_FLAG, "g", "n", .size = 2},
                          {SETTING_SIZE, FROM_COMMENT, NULL, "n", .size = 3},
                          {SETTING_SIZE, FROM_COMMENT, NULL, "n", .size = 4}};
    assert_int_equal(value_in(nest, &(SettingList){settings, COUNT_OF(settings), 0}, "n"), 3);
    assert_false(setting_applies(&settings[1], nest));
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_data_outgrows_the_cache_but_not_by_far),
        cmocka_unit_test(what_is_small_by_its_use_stays_small),
        cmocka_unit_test(each_nest_in_a_time_loop_outgrows_the_cache),
        cmocka_unit_test(a_leading_dimension_is_as_long_as_a_row),
        cmocka_unit_test(a_declared_dimension_is_met_exactly),
        cmocka_unit_test(guards_let_the_loops_run),
        cmocka_unit_test(an_extent_that_is_also_the_default_tile_is_no_tile),
        cmocka_unit_test(an_index_does_not_overflow),
        cmocka_unit_test(a_doubling_loop_gets_a_large_power_of_two),
        cmocka_unit_test(names_are_read_word_by_word),
        cmocka_unit_test(a_name_that_decides_a_size_is_reported),
        cmocka_unit_test(a_doubling_loop_decides_before_a_name),
        cmocka_unit_test(the_first_setting_of_the_highest_origin_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
