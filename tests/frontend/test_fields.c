/* An access knows its struct member however it is spelt. The offsets follow from the x86-64 and AArch64 ABIs. */
#include "models/base/text.h"
#include "tests/support/source.h"
#include "tests/support/test.h"

#include <inttypes.h>

#define TYPES                                                                                                          \
    "struct V { float x, y; };\n"                                                                                      \
    "struct P { double x; struct V pos; double u[2], v[4]; };\n"                                                       \
    "struct Cell { long count; struct P atoms[100]; };\n"                                                              \
    "struct Tail { long count; double a[]; };\n"                                                                       \
    "static void helper(struct P *q) { q->pos.y = 1; }\n"

typedef struct {
    const char *parameters, *statement;
    const char *field; /* of the store, as NAME@OFFSET/STRUCT_BYTES */
} FieldCase;

static void describe_store(Node *node, void *text) {
    if (node->kind != NODE_ACCESS || !node->access.write)
        return;
    const StructField *field = node->access.field;
    if (field)
        text_printf(text, "%s@%" PRId64 "/%" PRId64, field->name ? field->name : "?", field->offset_bytes,
                    field->struct_bytes);
    else
        text_printf(text, "none");
}

static void check_cases(const char *path, const char *prelude, const FieldCase *cases, size_t count) {
    Arena arena = {0};
    Text source = {.arena = &arena};
    text_printf(&source, "%s", prelude);
    for (size_t k = 0; k < count; k++)
        text_printf(&source, "void f%zu(int n, %s) { for (int i = 0; i < n; i++) { %s; } }\n", k, cases[k].parameters,
                    cases[k].statement);
    const Frontend *frontend = test_frontend(&arena, (TestSource){.source = text_string(&source), .path = path});
    assert_int_equal(frontend->functions.count, count);
    for (size_t k = 0; k < count; k++) {
        Text found = {.arena = &arena};
        nodes_walk(&frontend->functions.items[k].nest->body, describe_store, &found);
        if (!text_equal(text_string(&found), cases[k].field))
            fail_msg("`%s` gives %s, expected %s", cases[k].statement, text_string(&found), cases[k].field);
    }
    arena_release(&arena);
}

TEST(every_spelling_in_c) {
    static const FieldCase cases[] = {
        {"struct P *p", "p[i].x = 1", "x@0/64"},
        {"struct P *p", "p[i] .x = 1", "x@0/64"},
        {"struct P *p", "struct P *q = &p[i]; q->x = 1", "x@0/64"},
        {"struct P *p", "(p + i)->x = 1", "x@0/64"},
        {"struct P *p", "p++->x = 1", "x@0/64"},
        {"struct P *p", "(*(p + i)).pos.y = 1", "pos.y@12/64"},
        {"struct P *p", "p[i - 1].v[2] = 1", "v@48/64"},
        {"struct P *p", "for (int j = 1; j < 5; j++) p[i].v[j - 1] = 1", "v@32/64"},
        {"struct P *p", "helper(&p[i])", "pos.y@12/64"},
        {"struct P *p, struct V *from", "p[i].pos = from[i]", "pos@8/64"},
        {"struct P *p, int *at", "p[at[i]].pos.x = 1", "pos.x@8/64"},
        {"struct P **p", "for (int j = 0; j < n; j++) p[i][j].pos.y = 1", "pos.y@12/64"},
        {"struct P p[][n]", "p[i][i].pos.y = 1", "pos.y@12/64"},
        {"struct Cell *cell", "cell->atoms[i].pos.y = 1", "pos.y@12/64"},
        {"struct Cell *cells", "cells[i].atoms[1].x = 1", "atoms.x@72/6408"},
        {"void *p", "((struct P *)p)[i].pos.y = 1", "?@12/64"},
        {"double *a", "a[8 * i + 1] = 1", "none"},
        {"struct P *p", "p->v[i] = 1", "none"},
        {"struct P *p", "p[i] = p[i + 1]", "none"},
        {"struct Tail *t", "t->a[i] = 1", "none"},
    };
    check_cases("test.c", TYPES, cases, COUNT_OF(cases));
}

TEST(containers_and_references) {
    static const FieldCase cases[] = {
        {"std::vector<P> &p", "p[i].pos.y = 1", "pos.y@12/64"},
        {"std::vector<P> &p", "for (P &q : p) q.v[1] = 1", "v@40/64"},
        {"std::array<P, 99> &p", "p[i].x = 1", "x@0/64"},
        {"Derived *d", "d[i].y = 1", "y@4/12"},
        {"std::vector<double> &a", "a[i] = 1", "none"},
        {"std::vector<std::array<double, 3>> &a", "a[i][1] = 1", "none"},
    };
    check_cases("test.cpp", "#include <array>\n#include <vector>\n" TYPES "struct Derived : V { float z; };\n", cases,
                COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_spelling_in_c),
                                       cmocka_unit_test(containers_and_references)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
