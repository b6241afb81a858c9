/* Diagnostics, hints, hovers and code actions in one file. */
#include "models/base/text.h"
#include "tests/support/served.h"

#include <string.h>

/* One add for two doubles read and one written back is 1/24 FLOP/B; at 20 GB/s, 2% of 40 GFLOP/s. */
SERVED_TEST(shows_the_unsaved_buffer) {
    scratch_write(served->scratch, "a.c", "this is not C\n");
    served_start(served, NULL);
    json_t *warning = item_with(served_open(served, "a.c", sum_by_columns), "code", "strided-access");
    assert_int_equal(integer_at(warning, "severity"), 2);
    assert_int_equal(integer_at(warning, "range.start.line"), 4);
    assert_string_equal(string_at(warning, "source"), "rafter");
    assert_contains(string_at(warning, "message"), "toy");

    assert_null(item_with(served_change(served, "a.c", sum_by_rows), "code", "strided-access"));
    json_t *hints = served_hints(served, "a.c");
    assert_int_equal(json_array_size(hints), 1);
    assert_string_equal(string_at(hints, "0.label"), "0.0417 FLOP/B \u00b7 DRAM-bound \u00b7 2% of peak");
    assert_int_equal(integer_at(hints, "0.position.line"), 2);
    assert_int_equal(integer_at(hints, "0.position.character"), strlen("    for (int i = 0; i < n; i++)"));
}

SERVED_TEST(a_hint_names_what_holds_a_loop_under_its_roof) {
    served_start(served, NULL);
    served_open(served, "a.c", "void f(double *x) { for (int i = 0; i < 1000000; i++) x[i % 64] = 3 / x[i % 64]; }\n");
    const char *label = string_at(served_hints(served, "a.c"), "0.label");
    assert_contains(label, "under the divide ceiling");
    assert_null(strstr(label, "-bound"));
}

SERVED_TEST(hovers_show_the_working) {
    served_start(served, NULL);
    served_open(served, "a.c", sum_by_rows);
    const char *hover = served_hover(served, "a.c", 2, 6);
    assert_contains(hover, "Loop `i` in `add`");
    assert_contains(hover, "67108864 FLOPs");
    assert_contains(hover, "DRAM moves 1.50 GiB");
    assert_contains(hover, "n=8192");
    assert_contains(served_hover(served, "a.c", 3, 8), "Loop `j`");
    assert_contains(served_hover(served, "a.c", 1, 6), "FLOPs = n^2");
    assert_null(served_hover(served, "a.c", 4, 12));
}

SERVED_TEST(the_users_text_stays_text) {
    served_start(served, NULL);
    served_open(served, "a.c",
                "void g(double *);\n"
                "void f(int n, double *a) {\n"
                "    for (int i = 0; i < n; i++)\n"
                "#line 1 \"``![x](y)<img>\"\n"
                "        g(a + i);\n"
                "}\n");
    assert_contains(served_hover(served, "a.c", 2, 4), "!\\[x](y)\\<img>");
}

/* Before the access stand a byte-order mark on line 0, and on its own line 20 UTF-16 units in 25 bytes. */
SERVED_TEST(places_are_in_utf16) {
    static const char name[] = "caf\xc3\xa9 #1/a%20+b.c";
    const char *text = "\xef\xbb\xbf// rafter: n=8192\r\n"
                       "void add(int n, const double a[n][n], double b[n]) {\r\n"
                       "/*\xf0\x9f\x98\x80*/for (int j = 0; j < n; j++)\r\n"
                       "    for (int i = 0; i < n; i++)\r\n"
                       "/*\xf0\x9f\x98\x80\xc3\xa9\xe2\x82\xac*/    b[j] += a[i][j];\r\n"
                       "}\r\n";
    scratch_write(served->scratch, name, "");
    served_start(served, NULL);
    json_t *warning = item_with(served_open(served, name, text), "code", "strided-access");
    assert_int_equal(integer_at(warning, "range.start.line"), 4);
    assert_int_equal(integer_at(warning, "range.start.character"), 20);
    assert_int_equal(integer_at(warning, "range.end.character"), 27);
    assert_null(served_hover(served, name, 2, 5));
    assert_non_null(served_hover(served, name, 2, 6));

    const char *ignoring =
        served_applied(served, name, text, item_with(served_actions(served, name, 4), "title", "Ignore strided"));
    assert_contains(ignoring, "*//* rafter: ignore strided-access */ for (int j");
    assert_null(item_with(served_change(served, name, ignoring), "code", "strided-access"));
}

SERVED_TEST(the_last_good_result_stays) {
    served_start(served, NULL);
    served_open(served, "a.c", sum_by_columns);
    json_t *diagnostics = served_change(served, "a.c", arena_printf(served->arena, "\n\n%svoid g(", sum_by_columns));
    assert_int_equal(integer_at(item_with(diagnostics, "code", "strided-access"), "range.start.line"), 6);
    assert_int_equal(integer_at(item_with(diagnostics, "code", "not-analysed"), "severity"), 4);
    assert_int_equal(integer_at(served_hints(served, "a.c"), "0.position.line"), 4);
    assert_contains(string_at(served_hints(served, "a.c"), "0.label"), "out of date");
    assert_contains(served_hover(served, "a.c", 4, 4), "Out of date");
    assert_int_equal(json_array_size(served_actions(served, "a.c", 4)), 0);
    assert_int_equal(json_array_size(served_change(served, "a.c", "int none;\n")), 0);
}

SERVED_TEST(says_why_there_is_no_result) {
    served_start(served, NULL);
    json_t *diagnostics = served_open(served, "a.c", "\n#include \"missing.h\"\n");
    assert_contains(string_at(diagnostics, "0.message"), "missing.h");
    assert_int_equal(integer_at(diagnostics, "0.range.start.line"), 1);
    diagnostics =
        served_change(served, "a.c", arena_printf(served->arena, "\n// rafter: ignore strided\n%s", sum_by_rows));
    assert_int_equal(integer_at(item_with(diagnostics, "code", "bad-setting"), "range.start.line"), 1);
}

SERVED_TEST(takes_changes_to_a_range) {
    served_start(served, NULL);
    served_open(served, "a.c", sum_by_rows);
    json_t *change = json_pack("{s:{s:{s:i, s:i}, s:{s:i, s:i}}, s:s}", "range", "start", "line", 0, "character", 13,
                               "end", "line", 0, "character", 17, "text", "10");
    editor_notify(&served->editor, "textDocument/didChange",
                  json_pack("{s:{s:s, s:i}, s:[o]}", "textDocument", "uri", served_uri(served, "a.c"), "version", 2,
                            "contentChanges", change));
    served_diagnostics(served, "a.c");
    assert_contains(served_hover(served, "a.c", 2, 4), " 100 FLOPs");
}

SERVED_TEST(applies_a_legal_rewrite) {
    served_start(served, NULL);
    served_open(served, "a.c", sum_by_columns);
    json_t *action = item_with(served_actions(served, "a.c", 4), "title", "Rewrite");
    assert_string_equal(string_at(action, "diagnostics.0.code"), "strided-access");
    assert_string_equal(served_applied(served, "a.c", sum_by_columns, action), sum_by_rows);

    json_t *params = served_place(served, "a.c", 4, 0, 4);
    json_object_set_new(params, "context", json_pack("{s:[s]}", "only", "source.organizeImports"));
    assert_int_equal(
        json_array_size(json_at(editor_request(&served->editor, "textDocument/codeAction", params), "result")), 0);
}

/* The distance is (1, -1), so the interchange would read an element before it is written. */
SERVED_TEST(offers_no_illegal_rewrite) {
    served_start(served, NULL);
    served_open(served, "a.c",
                "// rafter: n=8192\n"
                "void shift(int n, double a[n][n]) {\n"
                "    for (int j = 1; j < n; j++)\n"
                "        for (int i = 0; i < n - 1; i++)\n"
                "            a[i][j] = 2 * a[i + 1][j - 1];\n"
                "}\n");
    assert_contains(string_at(served_hints(served, "a.c"), "0.label"), "-bound");
    assert_null(item_with(served_actions(served, "a.c", 4), "title", "Rewrite"));
}

SERVED_TEST(comments_replace_every_assumption) {
    const char *text = "struct Rows { int count; const int *start; };\n"
                       "static void\n"
                       "clip(const struct Rows *m, double *v) {\n"
                       "\tfor (int i = 0; i < m->count; i++)\n"
                       "\t\tfor (int k = m->start[i]; k < m->start[i + 1]; k++)\n"
                       "\t\t\tif (v[k] < 0)\n"
                       "\t\t\t\tv[k] *= 2;\n"
                       "}\n";
    static const char *const comments[] = {
        "\n\t\t\t// rafter: taken=", "\n\t\t// rafter: trips=", "};\n// rafter: m->count="};
    served_start(served, NULL);
    served_open(served, "a.c", text);
    assert_contains(string_at(served_hints(served, "a.c"), "0.label"), "assumed");
    for (int k = 0; k < (int)COUNT_OF(comments); k++) {
        text = served_applied(served, "a.c", text,
                              item_with(served_actions(served, "a.c", 5 - k), "title", strchr(comments[k], '/')));
        assert_contains(text, comments[k]);
        assert_null(item_with(served_change(served, "a.c", text), "code", "bad-setting"));
    }
    json_t *actions = json_at(
        editor_request(&served->editor, "textDocument/codeAction", served_place(served, "a.c", 0, 0, 99)), "result");
    assert_null(item_with(actions, "title", "Add"));
}

SERVED_TEST(analyses_buffers_that_have_no_file) {
    served_start(served, "--target=toy.yaml");
    editor_open(&served->editor, "untitled:Untitled-1", "c", sum_by_columns);
    assert_non_null(item_with(editor_diagnostics(&served->editor, "untitled:Untitled-1"), "code", "strided-access"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        served_unit_test(shows_the_unsaved_buffer),
        served_unit_test(a_hint_names_what_holds_a_loop_under_its_roof),
        served_unit_test(hovers_show_the_working),
        served_unit_test(the_users_text_stays_text),
        served_unit_test(places_are_in_utf16),
        served_unit_test(the_last_good_result_stays),
        served_unit_test(says_why_there_is_no_result),
        served_unit_test(takes_changes_to_a_range),
        served_unit_test(applies_a_legal_rewrite),
        served_unit_test(offers_no_illegal_rewrite),
        served_unit_test(comments_replace_every_assumption),
        served_unit_test(analyses_buffers_that_have_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
