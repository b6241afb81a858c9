/* What a user of Fortran reads is in Fortran's terms, and what they type may be in either case. */
#include "tests/support/run.h"

#include <string.h>

static const char source[] = "module terms\n"
                             "  type particle\n"
                             "    real(8) :: x, rest(15)\n"
                             "  end type\n"
                             "  type field\n"
                             "    real(8), allocatable :: W(:,:)\n"
                             "  end type\n"
                             "contains\n"
                             "  subroutine push(n, p)\n"
                             "    type(particle) :: p(n)\n"
                             "    do i = 1, n\n"
                             "      p(i)%x = p(i)%x * 2\n"
                             "    end do\n"
                             "  end subroutine\n"
                             "  real function dot(n, x, y)\n"
                             "    real :: x(n), y(n)\n"
                             "    dot = 0\n"
                             "    do i = 1, n\n"
                             "      if (x(i) > 0) dot = dot + x(i) * y(i)\n"
                             "    end do\n"
                             "  end function\n"
                             "  subroutine Turn(n, A, f)\n"
                             "    real(8) :: A(n,n)\n"
                             "    type(field) :: f\n"
                             "    do Line = 1, n\n"
                             "      do j = 1, n\n"
                             "        A(Line,j) = f%W(j,1)\n"
                             "      end do\n"
                             "    end do\n"
                             "  end subroutine\n"
                             "end module\n";

SCRATCH_TEST(no_output_speaks_of_c) {
    static const char *const commands[] = {"a.f90", "a.f90 --explain", "a.f90 --format json", "check a.f90 -Wall"};
    static const char *const words[] = {"// rafter", "#pragma", "restrict", "struct ", "field of"};
    scratch_write(scratch, "a.f90", source);
    for (size_t k = 0; k < COUNT_OF(commands); k++) {
        Run run = scratch_shell(scratch, "rafter %s --target toy.yaml", commands[k]);
        assert_status(run, 0);
        for (size_t word = 0; word < COUNT_OF(words); word++)
            assert_null(strstr(run.out, words[word]));
        if (k < 2)
            assert_contains(run.out, "`! rafter:");
        if (k == 3)
            assert_contains(run.out, "keep each component of `p` in an array of its own");
    }
}

SCRATCH_TEST(steps_take_names_in_either_case) {
    scratch_write(scratch, "a.f90", source);
    Run run = scratch_shell(scratch, "rafter a.f90 --target toy.yaml --function TURN --set N=512 --format json "
                                     "--with 'order J,line; tile LINE=8; pad a=8; type F%%w=fp32'");
    assert_status(run, 0);
    assert_true(json_is_true(json_at(run.json, "functions.0.legal")));
    assert_bad_input(scratch_shell(scratch, "rafter a.f90 --target toy.yaml --function dot --with 'pad X=8'"),
                     "`x` is not indexed by columns", "");
}

SCRATCH_TEST(sizes_and_components_are_named_as_in_fortran) {
    scratch_write(scratch, "a.f90", source);
    Run run = scratch_shell(scratch,
                            "rafter a.f90 --target toy.yaml --function push --set n=1000000 --per N --with 'split P'");
    assert_status(run, 0);
    assert_contains(run.out, "`p%x`");
    run = scratch_shell(
        scratch, "rafter compare a.f90 --target toy.yaml --function push --set n=7 --sweep N=10,20 --format json");
    assert_status(run, 0);
    assert_near(run_number(&run, "variants.0.flops") + run_number(&run, "variants.1.flops"), 10 + 20, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(no_output_speaks_of_c),
        scratch_unit_test(steps_take_names_in_either_case),
        scratch_unit_test(sizes_and_components_are_named_as_in_fortran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
