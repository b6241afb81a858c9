/* Bytes are those of the lines that are filled and written back below the toy's L1. */
#include "tests/support/run.h"

#define VERIFY(scratch, ...) RAFTER(scratch, "verify", "--target", "toy.yaml", "--format", "json", __VA_ARGS__)

static void assert_confirmed(Run run, double flops, double read_bytes, double write_bytes) {
    assert_status(run, 0);
    assert_true(json_is_true(json_at(run.json, "functions.0.confirmed")));
    assert_near(run_number(&run, "functions.0.counted.flops"), flops, 0);
    assert_near(run_number(&run, "functions.0.counted.levels.0.read_bytes"), read_bytes, 0.02);
    assert_near(run_number(&run, "functions.0.counted.levels.0.write_bytes"), write_bytes, 0.02);
}

SCRATCH_TEST(fixed_form_with_common_and_assumed_sizes) {
    scratch_write(scratch, "k.f",
                  "      SUBROUTINE AXPY(S, X, Y)\n      COMMON /SIZES/ M, N\n      DIMENSION X(*), Y(*)\n"
                  "      DO 10 I = 1, N\n   10 Y(I) = Y(I)\n     &  + S*X(I)\n      END\n");
    Run run = VERIFY(scratch, "k.f", "--set", "n=20000");
    assert_confirmed(run, 2 * 20000, 8 * 20000, 4 * 20000);
    assert_near(run_number(&run, "functions.0.loops.0.counted.flops"), 2 * 20000, 0);
}

/* A cube is two products, and a real times a complex number is two as well. */
SCRATCH_TEST(explicit_shapes_under_openmp) {
    scratch_write(scratch, "k.f90",
                  "subroutine f(n, a, z)\nreal(8) a(0:n-1, n), t\ncomplex(8) z(n, n)\n!$omp parallel do private(t)\n"
                  "do j = 1, n\ndo i = 1, n\nt = a(i-1, j)**3\nz(i, j) = t*z(i, j)\nend do\nend do\nend\n");
    assert_confirmed(VERIFY(scratch, "k.f90", "--set", "n=100", "--", "-fopenmp"), 4e4, 24e4, 16e4);
}

SCRATCH_TEST(array_syntax_has_the_temporaries_that_it_needs) {
    scratch_write(scratch, "k.f90",
                  "subroutine update(a, b, s)\nreal(8) a(:, :), b(:, :), s\nb = b + s*a\nend\n"
                  "subroutine copy(n, a, b)\nreal(8) a(n), b(n)\na = 0\nb = a\nend\n"
                  "subroutine shift(n, a)\nreal(8) a(n)\na(2:n) = 2*a(1:n-1)\nend\n");
    assert_confirmed(VERIFY(scratch, "k.f90", "--function", "update", "--set", "size(b,1)=100,size(b,2)=200"), 4e4,
                     32e4, 16e4);
    assert_confirmed(VERIFY(scratch, "k.f90", "--function", "copy", "--set", "n=20000"), 0, 48e4, 32e4);
    assert_confirmed(VERIFY(scratch, "k.f90", "--function", "shift", "--set", "n=20001"), 2e4, 64e4, 32e4);
}

static const char grid[] = "module grid\ninteger nx, ny\nreal(8), allocatable :: u(:, :)\nend\n";
static const char sweep[] =
    "subroutine sweep()\nuse grid\ndo j = 1, ny\ndo i = 1, nx\nu(i, j) = 2*u(i, j)\nend do\nend do\nend\n";

SCRATCH_TEST(a_modules_arrays_come_from_the_build) {
    scratch_write(scratch, "grid.f90", grid);
    scratch_write(scratch, "sweep.f90", sweep);
    scratch_write(scratch, "compile_commands.json",
                  "[{\"file\": \"grid.f90\", \"command\": \"gfortran -c grid.f90\"},"
                  " {\"file\": \"sweep.f90\", \"command\": \"gfortran -c sweep.f90\"}]");
    assert_confirmed(VERIFY(scratch, "-p", ".", "sweep.f90", "--set", "nx=200,ny=100"), 2e4, 16e4, 16e4);
    assert_false(file_exists(scratch_path(scratch, "grid.mod")));
}

SCRATCH_TEST(components_a_hosts_variables_and_arrays_that_are_freed) {
    scratch_write(scratch, "k.f90",
                  "module m\ntype field\ninteger n\nreal(8), allocatable :: u(:)\nend type\ncontains\n"
                  "subroutine last(f)\ntype(field) f\ndo i = 1, f%n\nf%u(i) = 2*f%u(i)\nend do\ndeallocate(f%u)\nend\n"
                  "subroutine outer(n, a)\nreal(8) a(n)\ncall inner\ncontains\n"
                  "subroutine inner\ninteger k\ndo k = 1, n\na(k) = 2*a(k)\nend do\nend\nend\nend\n");
    assert_confirmed(VERIFY(scratch, "k.f90", "--function", "last", "--set", "f%n=20000"), 2e4, 16e4, 16e4);
    assert_confirmed(VERIFY(scratch, "k.f90", "--function", "inner", "--set", "n=20000"), 2e4, 16e4, 16e4);
}

/* The program's own `nx` is not the module's. */
SCRATCH_TEST(sizes_come_from_the_program) {
    scratch_write(scratch, "grid.f90", grid);
    scratch_write(scratch, "sweep.f90", sweep);
    scratch_write(scratch, "main.f90",
                  "program run\nuse grid, only: u, ny, mx => nx\ninteger :: nx = 7\nmx = 200\nny = 100\n"
                  "allocate(u(mx, ny))\nu = 1\ncall sweep\nprint *, nx\nend\n");
    Run run = VERIFY(scratch, "grid.f90", "sweep.f90", "main.f90", "--function", "sweep");
    assert_confirmed(run, 2e4, 16e4, 16e4);
    assert_string_equal(run_string(&run, "functions.0.inputs"), "main");
    assert_confirmed(VERIFY(scratch, "grid.f90", "sweep.f90", "main.f90", "--function", "run"), 2e4, 32e4, 32e4);
}

/* A quarter of the elements are 8, and each of those is halved three times. */
SCRATCH_TEST(measures_masks_and_trip_counts) {
    scratch_write(scratch, "k.f90",
                  "subroutine f(n, a, b)\nreal a(n), b(n)\nwhere (a > 1) b = 2*a\n"
                  "do i = 1, n\ndo while (a(i) > 1)\na(i) = a(i)/2\nend do\nend do\nend\n"
                  "real a(4000), b(4000)\na = 0\na(::4) = 8\ncall f(4000, a, b)\nend\n");
    Run run = VERIFY(scratch, "k.f90", "--function", "f");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.counted.flops"), 1000 + 3000, 0);
    assert_contains(run.out, "\"! rafter: trips=0.75\"");
    assert_contains(run.out, "\"! rafter: taken=0.25\"");
}

SCRATCH_TEST(a_wrong_share_is_a_mismatch) {
    scratch_write(scratch, "k.f90",
                  "subroutine f(n, a)\nreal a(n)\ndo i = 1, n\n! rafter: taken=0.9\n"
                  "if (i > 1 .and. a(i) > 0) a(i) = 2*a(i)\nend do\nend\n");
    Run run = VERIFY(scratch, "k.f90", "--set", "n=20000");
    assert_status(run, 1);
}

static void assert_unsettled(Run run, const char *note) {
    assert_status(run, 0);
    assert_true(json_is_null(json_at(run.json, "functions.0.confirmed")));
    assert_contains(run.out, note);
}

SCRATCH_TEST(what_cannot_be_compared_is_no_mismatch) {
    scratch_write(scratch, "k.f90",
                  "module m\ncontains\nsubroutine total(a, s)\nreal a(:)\ns = sum(a)\nend\n"
                  "subroutine twice(a)\nreal a(:)\na = 2*a\nend\nend\n"
                  "use m\nreal a(16, 9000)\na = 1\ncall twice(a(1, :))\ncall total(a(:, 1), s)\nend\n");
    assert_unsettled(VERIFY(scratch, "k.f90", "--function", "total", "--set", "size(a)=9000"), "Flang's library");
    assert_unsettled(VERIFY(scratch, "k.f90", "--function", "twice"), "`a` is not contiguous");
    scratch_write(scratch, "k.f90",
                  "subroutine rows(n, a)\nreal a(n, n)\ndo i = 1, n\ncall twice(n, a(i, :))\nend do\nend\n"
                  "subroutine twice(n, a)\nreal a(n)\na = 2*a\nend\n"
                  "subroutine reads(n, a)\nreal a(*)\ncharacter(2) :: text = '50'\nread (text, *) n\n"
                  "do i = 1, n\na(i) = 2*a(i)\nend do\nend\n");
    assert_unsettled(VERIFY(scratch, "k.f90", "--function", "rows", "--set", "n=400"), "Flang's library");
    assert_unsettled(VERIFY(scratch, "k.f90", "--function", "reads", "--set", "n=900"), "changes one of them");
}

SCRATCH_TEST(what_cannot_be_run_is_refused) {
    scratch_write(scratch, "k.f90",
                  "subroutine f(n, b)\ntype row\nreal, allocatable :: x(:)\nend type\ntype(row) b(n)\n"
                  "do j = 1, n\nb(j)%x(1) = 2*b(j)%x(2)\nend do\nend\n"
                  "subroutine g(n)\ndo i = 1, n\ncall elsewhere(i)\nend do\nend\n");
    assert_bad_input(VERIFY(scratch, "k.f90", "--function", "f", "--set", "n=9"), "cannot be generated", "program");
    assert_bad_input(VERIFY(scratch, "k.f90", "--function", "g", "--set", "n=9"), "`elsewhere_`", "--link");
}

SCRATCH_TEST(an_optimised_build_is_timed) {
    scratch_write(scratch, "k.f90",
                  "real a(1000)\na = 1\ncall twice\nprint *, a(1)\ncontains\nsubroutine twice\na = 2*a\nend\nend\n");
    Run run = RAFTER(scratch, "verify", "k.f90", "--function", "twice", "--format", "json");
    assert_status(run, 0);
    assert_true(run_number(&run, "functions.0.measured_seconds") > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(fixed_form_with_common_and_assumed_sizes),
        scratch_unit_test(explicit_shapes_under_openmp),
        scratch_unit_test(array_syntax_has_the_temporaries_that_it_needs),
        scratch_unit_test(a_modules_arrays_come_from_the_build),
        scratch_unit_test(components_a_hosts_variables_and_arrays_that_are_freed),
        scratch_unit_test(sizes_come_from_the_program),
        scratch_unit_test(measures_masks_and_trip_counts),
        scratch_unit_test(a_wrong_share_is_a_mismatch),
        scratch_unit_test(what_cannot_be_compared_is_no_mismatch),
        scratch_unit_test(what_cannot_be_run_is_refused),
        scratch_unit_test(an_optimised_build_is_timed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
