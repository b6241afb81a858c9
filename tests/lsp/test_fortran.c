/* The language server on Fortran. */
#include "tests/support/served.h"

static json_t *open_fortran(Served *served, const char *name, const char *text) {
    editor_open(&served->editor, served_uri(served, name), "fortran", text);
    return served_diagnostics(served, name);
}

SERVED_TEST(puts_the_first_subscript_innermost) {
    static const char before[] = "! rafter: n=8192\n"
                                 "subroutine scale(n, a)\n"
                                 "  real(8) :: a(n,n)\n"
                                 "  do i = 1, n\n"
                                 "    do j = 1, n\n"
                                 "      a(i,j) = 2 * a(i,j)\n"
                                 "    end do\n"
                                 "  end do\n"
                                 "end\n";
    served_start(served, NULL);
    json_t *warning = item_with(open_fortran(served, "a.f90", before), "code", "strided-access");
    assert_contains(string_at(warning, "message"), "`a(i,j)` jumps 64");
    assert_contains(string_at(warning, "message"), "make `i` the inner loop");
    assert_contains(string_at(served_hints(served, "a.f90"), "0.label"), "FLOP/B");
    assert_contains(served_hover(served, "a.f90", 3, 2), "DRAM");
    json_t *actions = served_actions(served, "a.f90", 3);
    assert_contains(served_applied(served, "a.f90", before, item_with(actions, "title", "Rewrite")),
                    "  do j = 1, n\n    do i = 1, n\n      a(i,j)");
    const char *quiet = served_applied(served, "a.f90", before, item_with(actions, "title", "Ignore"));
    assert_contains(quiet, "\n  ! rafter: ignore strided-access\n  do i");
    assert_null(item_with(served_change(served, "a.f90", quiet), "code", "strided-access"));
}

SERVED_TEST(comments_replace_every_assumption_in_fixed_form) {
    const char *text = "      SUBROUTINE CLIP(V)\n"
                       "      REAL*8 V(:,:)\n"
                       "      DO 10 J = 1, SIZE(V,2)\n"
                       "      DO 10 I = 1, SIZE(V,1)\n"
                       "   10 IF (V(I,J) .LT. 0)\n"
                       "     &   V(I,J) = 2 * V(I,J)\n"
                       "      END\n";
    served_start(served, NULL);
    open_fortran(served, "a.f", text);
    assert_contains(string_at(served_hints(served, "a.f"), "0.label"), "assumed");
    text =
        served_applied(served, "a.f", text, item_with(served_actions(served, "a.f", 4), "title", "`! rafter: taken="));
    assert_contains(text, "\n! rafter: taken=0.5\n   10 IF");
    assert_null(item_with(served_change(served, "a.f", text), "code", "bad-setting"));
    text =
        served_applied(served, "a.f", text, item_with(served_actions(served, "a.f", 1), "title", "`! rafter: size("));
    assert_null(item_with(served_change(served, "a.f", text), "code", "bad-setting"));
    json_t *reply = editor_request(&served->editor, "textDocument/codeAction", served_place(served, "a.f", 0, 0, 99));
    assert_null(item_with(json_at(reply, "result"), "title", "Add"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        served_unit_test(puts_the_first_subscript_innermost),
        served_unit_test(comments_replace_every_assumption_in_fixed_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
