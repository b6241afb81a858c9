/* The source index, and what it adds to a nest: the text of accesses, the parts of loops, and pragmas. */
#include "tests/support/source.h"
#include "tests/support/test.h"

#include "models/base/text.h"
#include "models/rewrite/steps.h"

static void list_access(Node *node, void *context) {
    if (node->kind == NODE_ACCESS)
        text_printf(context, "%s%s|", node->access.write ? "=" : "", node->access.text ? node->access.text : "?");
}

/* The accesses in order, a store marked with `=`. */
static const char *accesses(Arena *arena, const Nest *nest) {
    Text text = {.arena = arena};
    text_printf(&text, "|");
    nodes_walk(&nest->body, list_access, &text);
    return text_string(&text);
}

TEST(accesses_have_their_text) {
    Arena arena = {0};
    const char *found =
        accesses(&arena, test_nest(&arena,
                                   "typedef struct { double *v; } M; typedef struct { float x, y; } P;\n"
                                   "void f(int n, double a[n][n], double *b, M *m, P *p, double **r) {\n"
                                   "    for (int i = 0; i < n; i++)\n"
                                   "        for (int j = 0; j < n; j++) {\n"
                                   "            a[i][j] += a[j][\n i] * *(b + j) + m->v[i*n + j];\n"
                                   "            p[j].y = r[i][j]; b[i]++;\n"
                                   "        }\n"
                                   "}\n",
                                   NULL));
    const char *const expected[] = {"|a[j][ i]|", "|*(b + j)|", "|m->v[i*n + j]|", "|a[i][j]|",
                                    "|=a[i][j]|", "|r[i][j]|",  "|=p[j].y|",       "|b[i]|=b[i]|"};
    for (size_t k = 0; k < COUNT_OF(expected); k++)
        assert_contains(found, expected[k]);
    arena_release(&arena);
}

TEST(accesses_in_macros_are_named_or_left_unnamed) {
    Arena arena = {0};
    const Nest *nest = test_nest(&arena,
                                 "#define AT(m, i, j) m[(i) * n + (j)]\n"
                                 "#define SUM(x, y) ((x) + (y))\n"
                                 "void f(int n, double *a, double *b, double *c) {\n"
                                 "    for (int i = 0; i < n; i++) {\n"
                                 "        AT(a, i, 0) = SUM(b[i], c[i]);\n"
                                 "        c[i] = SUM(b[i + 1], b[i + 2]);\n"
                                 "    }\n"
                                 "}\n",
                                 NULL);
    assert_string_equal(accesses(&arena, nest), "|b[i]|c[i]|=AT(a, i, 0)|?|?|=c[i]|");
    arena_release(&arena);
}

TEST(operators_are_accesses) {
    Arena arena = {0};
    const Nest *nest = test_nest_cpp(
        &arena,
        "template <class T> struct View { T *p; long n; T &operator()(long i, long j) { return p[i * n + j]; }\n"
        "                                 T &operator[](long i) { return p[i]; } };\n"
        "template <class T> void f(View<T> a, View<T> x) { for (long i = 0; i < a.n; i++) a(i, i) = x[i]; }\n",
        "f<float>");
    assert_string_equal(accesses(&arena, nest), "|x[i]|=a(i, i)|");
    nest = test_nest_cpp(
        &arena,
        "struct Mesh { double *p, *q; double &x(int i) { return p[i]; } double &y(int i) { return q[i]; } };\n"
        "void f(Mesh &mesh, int n) { for (int i = 0; i < n; i++) mesh.x(i) = mesh.y(i + 1); }\n",
        "f");
    assert_contains(accesses(&arena, nest), "|mesh.y(i + 1)|");
    assert_contains(accesses(&arena, nest), "|=mesh.x(i)|");
    arena_release(&arena);
}

TEST(a_for_loop_has_its_parts) {
    Arena arena = {0};
    const Frontend *frontend = test_frontend(
        &arena,
        (TestSource){.source = "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n"
                               "#define EACH(i) for (int i = 0; i < n; i++)\n"
                               "void f(int n, double *a) {\n"
                               "    for (unsigned long i = 1 + 1; i < MIN(n, 9); /* ; */ i += 2) a[i] = MIN(n, 2) ;\n"
                               "    EACH(k) { a[k] = 0; }\n"
                               "}\n"});
    const Nest *nest = frontend->functions.items[0].nest;
    const SourceText *source = sources_find(&frontend->sources, nest->loc.file);
    const LoopSyntax *loop = source_loop_at(source, test_loop_at(nest, 4)->loc);
    assert_true(loop->is_plain_for);
    assert_string_equal(loop->variable, "i");
    assert_string_equal(source_copy(&arena, source, loop->type), "unsigned long");
    assert_string_equal(source_copy(&arena, source, loop->first_value), "1 + 1");
    assert_string_equal(source_copy(&arena, source, loop->condition), "i < MIN(n, 9)");
    assert_string_equal(source_copy(&arena, source, loop->step), "i += 2");
    assert_string_equal(source_copy(&arena, source, loop->body), "a[i] = MIN(n, 2) ;");
    loop = source_loop_at(source, test_loop_at(nest, 5)->loc);
    assert_false(loop->is_plain_for);
    assert_string_equal(source_copy(&arena, source, loop->whole), "EACH(k) { a[k] = 0; }");
    arena_release(&arena);
}

static void list_loop(Node *node, void *context) {
    if (node->kind == NODE_LOOP)
        text_printf(context, "(%s%s%s)", node->loop.parallel ? "P" : "", node->loop.simd ? "S" : "",
                    node->loop.reorder ? "R" : "");
}

/* What `before` makes of a nest of two loops and of a loop after it. */
static void assert_loops(const char *before, const char *flags, const char *expected) {
    Arena arena = {0};
    const char *source =
        arena_printf(&arena,
                     "#include <omp.h>\n#define PRAGMA(x) _Pragma(#x)\n#define OMP(x) PRAGMA(omp x)\n#define TWO 2\n"
                     "double f(int n, double *a, double s) {\n%s\n"
                     "    for (int i = 0; i < n; i++)\n"
                     "        for (int j = 0; j < n; j++) s += a[i * n + j];\n"
                     "    for (int i = 0; i < n; i++) s += a[i];\n"
                     "    return s;\n}\n",
                     before);
    Text text = {.arena = &arena};
    const Frontend *frontend = test_frontend(&arena, (TestSource){.source = source, .flags = flags});
    nodes_walk(&frontend->functions.items[0].nest->body, list_loop, &text);
    if (!text_equal(text_string(&text), expected))
        fail_msg("`%s` with `%s` gives %s, not %s", before, flags ? flags : "", text_string(&text), expected);
    arena_release(&arena);
}

TEST(pragmas_reach_their_loops) {
    assert_loops("#pragma omp parallel for private(simd) reduction(+:s)", NULL, "(P)()()");
    assert_loops("#pragma omp parallel \\\r\n for simd collapse(TWO) reduction(+ : s) // both", NULL, "(PR)(PSR)()");
    assert_loops("#pragma omp parallel\n#pragma omp for\n// why\n", "-fopenmp", "(P)()()");
    assert_loops("#pragma omp parallel for num_threads(1)", NULL, "()()()");
    assert_loops("_Pragma(\"omp simd\")", NULL, "(S)()()");
    assert_loops("OMP(parallel for collapse(2))", NULL, "(P)(P)()");
    assert_loops("#pragma clang loop vectorize(enable)", NULL, "(R)()()");
    assert_loops("#pragma GCC ivdep", NULL, "(S)()()");
    assert_loops("#pragma clang fp reassociate(on)", NULL, "(R)(R)(R)");
}

TEST(flags_decide_what_pragmas_do) {
    const char *guarded = "#ifdef _OPENMP\n#pragma omp parallel for\n#endif";
    assert_loops(guarded, NULL, "()()()");
    assert_loops(guarded, "-fopenmp", "(P)()()");
    assert_loops("#pragma omp parallel for simd", "-fno-openmp", "()()()");
    assert_loops("#pragma omp parallel for simd", "-fopenmp-simd", "(S)()()");
    assert_loops("", "-Ofast", "(R)(R)(R)");
    assert_loops("", "-ffast-math -fno-associative-math", "()()()");
}

TEST(omp_tile_becomes_a_step) {
    Arena arena = {0};
    const Frontend *frontend =
        test_frontend(&arena, (TestSource){.set = "T=8",
                                           .source = "#define T 16\n"
                                                     "void f(int n, double a[n][n], double b[n][n]) {\n"
                                                     "#pragma omp tile sizes(32, T)\n"
                                                     "    for (int i = 0; i < n; i++)\n"
                                                     "        for (int j = 0; j < n; j++) a[i][j] = b[j][i];\n"
                                                     "}\n"});
    assert_string_equal(steps_print(&arena, frontend->functions.items[0].written_steps), "tile i@4=32,j@5=8");
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accesses_have_their_text),  cmocka_unit_test(accesses_in_macros_are_named_or_left_unnamed),
        cmocka_unit_test(operators_are_accesses),    cmocka_unit_test(a_for_loop_has_its_parts),
        cmocka_unit_test(pragmas_reach_their_loops), cmocka_unit_test(flags_decide_what_pragmas_do),
        cmocka_unit_test(omp_tile_becomes_a_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
