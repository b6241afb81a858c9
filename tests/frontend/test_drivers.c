/* Which driver takes a file, and what the front end makes of one that has no index. */
#include "analyzer/frontend/drivers.h"
#include "tests/support/source.h"
#include "tests/support/test.h"

#include <string.h>

static const char *language_of(const Driver *driver) { return driver ? driver->language : "none"; }

TEST(a_file_goes_to_the_driver_of_its_language) {
    static const char *const cases[][3] = {
        {"a.c", NULL, "c"},   {"a.c", "/opt/c++/gcc", "c"}, {"a.c", "mpicxx", "c++"}, {"dir/a.h", "g++-12", "c++"},
        {"a.C", NULL, "c++"}, {"a.cpp", "gcc", "c++"},      {"a.txt", "g++", "none"}, {"a.c/b", NULL, "none"},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_string_equal(language_of(driver_for_file(cases[k][0], cases[k][1])), cases[k][2]);
    assert_string_equal(language_of(driver_for_language("c++-header")), "c++");
    assert_string_equal(language_of(driver_for_language("cpp-output")), "c");
    assert_string_equal(language_of(driver_for_language("assembler")), "none");
    assert_true(driver_is_header("a.hpp") && !driver_is_source("a.hpp"));
    assert_true(driver_is_source("a.cc") && !driver_is_header("a.cc"));
}

TEST(the_index_is_optional) {
    static const char text[] = "void f(int n, double *a) {\n"
                               "#pragma omp parallel for\n"
                               "    for (int i = 0; i < n; i++) a[i] = 0;\n"
                               "}\n";
    for (int has_index = 0; has_index <= 1; has_index++) {
        Arena arena = {0};
        Driver driver = *driver_for_language("c");
        driver.index = has_index ? driver.index : NULL;
        FrontendRequest request = {.driver = &driver};
        VEC_PUSH(&arena, request.files, (InputFile){.path = "test.other"});
        VEC_PUSH(&arena, request.unsaved, (FileText){"test.other", text, strlen(text)});
        const Frontend *frontend = frontend_load(&arena, &request);
        assert_int_equal(frontend->errors.count, 0);
        assert_int_equal(frontend->functions.count, 1);
        const Loop *loop = &test_loop_at(frontend->functions.items[0].nest, 3)->loop;
        assert_int_equal(loop->body.count, 1);
        const Access *store = &loop->body.items[0]->access;
        assert_string_equal(store->array->name, "a");
        assert_int_equal(store->text != NULL, has_index);
        assert_int_equal(loop->parallel, has_index);
        arena_release(&arena);
    }
}

typedef struct {
    Driver driver;
    int *compilations;
} CountingDriver;

static bool counted_compile(Arena *arena, const Compilation *compilation, const StringList *flags, Compiled *result) {
    ++*((const CountingDriver *)compilation->driver)->compilations;
    return driver_for_language("c")->compile(arena, compilation, flags, result);
}

/* Whether or not the guess from the lines holds, the team is the one that the compiler would see. */
TEST(plain_pragmas_take_one_compilation) {
    static const struct {
        const char *lines;
        int compilations, team;
    } cases[] = {
        {"  # pragma omp parallel for num_threads(3) // why\n", 1, 3},
        {"#pragma omp parallel for \\\r\n    num_threads( 2+2 )\r\n", 1, 4},
        {"#if 0\n#pragma omp parallel for num_threads(3)\n#else\n#pragma omp parallel for num_threads(5)\n#endif\n", 1,
         5},
        {"/*\n#pragma omp parallel for num_threads(3) */\n", 1, 0},
        {"#pragma omp parallel for /* why */ num_threads(6)\n", 2, 6},
        {"#pragma omp parallel for num_threads(2)\nfor (int j = 0; j < n; j++) a[j] = 1;\n"
         "_Pragma(\"omp parallel for num_threads(7)\")\n",
         2, 7},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Arena arena = {0};
        int compilations = 0;
        CountingDriver counting = {*driver_for_language("c"), &compilations};
        counting.driver.compile = counted_compile;
        const char *text = arena_printf(
            &arena, "void f(int n, double *a) {\n%sfor (int i = 0; i < n; i++) a[i] = 0;\n}\n", cases[k].lines);
        FrontendRequest request = {.driver = &counting.driver};
        VEC_PUSH(&arena, request.files, (InputFile){.path = "test.c"});
        VEC_PUSH(&arena, request.unsaved, (FileText){"test.c", text, strlen(text)});
        const Frontend *frontend = frontend_load(&arena, &request);
        if (compilations != cases[k].compilations)
            fail_msg("%s took %d compilations", cases[k].lines, compilations);
        int last_line = (int)sources_find(&frontend->sources, "test.c")->line_starts.count - 2;
        const Expr *team = test_loop_at(frontend->functions.items[0].nest, last_line)->loop.threads;
        assert_int_equal(team ? team->value : 0, cases[k].team);
        arena_release(&arena);
    }
}

TEST(an_unknown_call_is_about_its_callee) {
    Arena arena = {0};
    const Nest *nest = test_nest(&arena, "void hidden(void);\nvoid f(int n) { while (n-- > 0) hidden(); }\n", "f");
    const Node *node = test_loop_at(nest, 2);
    while (node_body(node))
        node = node_body(node)->items[0];
    assert_int_equal(node->kind, NODE_NOTE);
    assert_int_equal(node->note.code, NOTE_UNKNOWN_CALL);
    assert_string_equal(node->note.subject, "hidden");
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_goes_to_the_driver_of_its_language), cmocka_unit_test(the_index_is_optional),
        cmocka_unit_test(plain_pragmas_take_one_compilation), cmocka_unit_test(an_unknown_call_is_about_its_callee)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
