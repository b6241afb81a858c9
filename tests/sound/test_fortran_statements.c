/* Single Fortran statements, whose work and footprint follow from their meaning. */
#include "models/base/text.h"
#include "tests/support/reported.h"

enum { N = 64 };

static Run analyse(Scratch *scratch, const char *text, const char *sizes) {
    scratch_write(scratch, "a.f90", text);
    Run run = scratch_shell(scratch, "rafter a.f90 --target toy.yaml --format json %s", sizes);
    assert_status(run, 0);
    return run;
}

/* Footprints are in reals of 8 bytes. */
static const struct {
    const char *text;
    double flops, footprint;
} statements[] = {
    {"u = 2*u/x + 1", 5 * N, 3 * N},
    {"u = 1 - v*x", 3 * N, 5 * N},
    {"u = (0d0, 1d0)*v", 6 * N, 4 * N},
    {"u = v**3", 12 * N, 4 * N},
    {"u = matmul(a, v)", 4 * N *N, (N + 4) * N},
    {"u = dot_product(x, v)", 4 * N, 5 * N},
    {"b = matmul(transpose(a), a)", 2 * N *N *N, 2 * N *N},
    {"a = matmul(b, transpose(b))", 2 * N *N *N, 2 * N *N},
    {"allocate (f%q(n, n)); forall (j = 1:n, i = 1:n) f%q(i, j) = 2*f%q(i, j)", N *N, N *N},
    {"forall (j = 1:n) a(:, j) = x(j)*a(:, j)", N *N, (N + 1) * N},
    {"forall (j = 2:n - 1) a(:, j) = a(:, j - 1) + a(:, j + 1)", (N - 2) * N, (2 * N - 2) * N},
    {"do j = 2, n; a(2:n, j) = 2*a(1:n - 1, j - 1); end do", (N - 1) * (N - 1), N *N},
    {"a(2:n, 1:n - 1) = 2*a(1:n - 1, 2:n)", (N - 1) * (N - 1), N *N},
    {"x(2:n:2) = 2*x(1:n:2)", 0.5 * N, N},
    {"x(n:2:-1) = 2*x(n - 1:1:-1)", N - 1, N},
    {"x(n - 1:1:-1) = 2*x(n:2:-1)", N - 1, 2 * N},
    {"u(n:1:-1)%re = 2*u(n:1:-1)%im", N, 2 * N},
    {"x = [a(2:n, 1), a(1, 1)]", 0, 3 * N},
    {"w = [(x(1:i), i = 1, 15)]; w = 2*w", 120, 16 + 2 * 120},
    {"allocate (w(n)); w = x; x(n:1:-1) = w*x", N, 3 * N},
};

SCRATCH_TEST(statements_are_derived) {
    Text text = {.arena = &scratch->arena};
    for (size_t k = 0; k < COUNT_OF(statements); k++)
        text_printf(&text,
                    "subroutine f%zu(n, a, b, x, u, v)\ntype field\nreal(8), allocatable :: q(:, :)\nend type\n"
                    "type(field) :: f\nreal(8) :: a(n, n), b(n, n), x(n)\ncomplex(8) :: u(n), v(n)\n"
                    "real(8), allocatable :: w(:)\n%s\nend\n",
                    k, statements[k].text);
    Run run = analyse(scratch, text_string(&text), arena_printf(text.arena, "--set n=%d", N));
    for (size_t k = 0; k < COUNT_OF(statements); k++) {
        json_t *function = reported_named(json_at(run.json, "functions"), arena_printf(text.arena, "f%zu", k));
        double flops = reported_number(function, "flops"), reals = reported_number(function, "footprint_bytes") / 8;
        if (!reported_is_derived(function) || flops != statements[k].flops || reals != statements[k].footprint)
            fail_msg("%s: %s, %.0f FLOPs, %.0f reals", statements[k].text,
                     json_string_value(json_at(function, "certainty")), flops, reals);
    }
}

SCRATCH_TEST(loops_have_the_lines_of_their_own_statements) {
    Run run = analyse(scratch,
                      "subroutine f(n, x, y)\nreal :: x(n), y(n)\ni = 1\ndo\nx(i) = 2*x(i)\ni = i + 1\n"
                      "if (i > n) exit\nend do\ni = 0\nwhere (x > 0)\nx = 2*y\nelsewhere\nx = y + 1\nend where\nend\n",
                      "--set n=100 --taken 10=0.3");
    assert_string_equal(run_string(&run, "functions.0.certainty"), "derived");
    assert_near(run_number(&run, "functions.0.loops.0.line"), 4, 0);
    assert_near(run_number(&run, "functions.0.loops.-1.line"), 10, 0);
}

SCRATCH_TEST(an_inner_loop_that_never_runs_adds_no_iteration) {
    Run run =
        analyse(scratch, "subroutine f(n, x)\nreal :: x(n)\ndo i = 1, n\nif (i > n) x = x + 1\nx(i) = 1\nend do\nend\n",
                "--set n=20");
    assert_near(run_number(&run, "functions.0.loops.0.iterations"), 20, 0);
}

SCRATCH_TEST(sizes_that_the_code_never_reads_can_be_given) {
    Run run = analyse(scratch, "subroutine f(n, m, x)\nreal :: x(:)\nx(1:n) = 2*x(1:n)\nend\n",
                      "--set 'n=20,m=3,size(x)=40'");
    assert_near(run_number(&run, "functions.0.flops"), 20, 0);
}

/* Column 1 is then all that it touches. */
SCRATCH_TEST(an_unknown_subscript_is_assumed_to_be_1) {
    Run run =
        analyse(scratch, "subroutine f(n, k, a)\nreal(8) :: a(n, n)\ndo i = 1, n\na(i, k) = 2*a(i, 1)\nend do\nend\n",
                "--set n=64");
    assert_near(run_number(&run, "functions.0.footprint_bytes"), 8 * 64, 0);
}

SCRATCH_TEST(the_arrays_in_an_array_of_structures_have_one_shape) {
    const char *text = "module m\ntype field\nreal, allocatable :: u(:)\nend type\ntype(field), allocatable :: g(:)\n"
                       "contains\nsubroutine f()\ndo j = 1, 4\ng(j)%u = 2*g(j)%u\nend do\nend subroutine\nend module\n";
    assert_contains(analyse(scratch, text, "").out, "`size(g(:)%u)` is assumed");
    Run run = analyse(scratch, text, "--set 'size(g(:)%u)=100'");
    assert_string_equal(run_string(&run, "functions.0.certainty"), "derived");
    assert_near(run_number(&run, "functions.0.flops"), 400, 0);
}

SCRATCH_TEST(arrays_that_a_loop_allocates_in_structures_are_assumed_alike) {
    Run run = analyse(
        scratch,
        "subroutine f(n)\ntype field\nreal, allocatable :: u(:, :)\nend type\ntype(field), allocatable :: g(:)\n"
        "allocate (g(3))\ndo j = 1, 3\nallocate (g(j)%u(n, 0:n))\nend do\ndo j = 1, 3\ng(j)%u = 2*g(j)%u\nend "
        "do\nend\n",
        "--set n=100");
    assert_string_equal(run_string(&run, "functions.0.certainty"), "assumed");
    assert_near(run_number(&run, "functions.0.flops"), 3 * 100 * 101, 0);
    assert_string_equal(run_string(&run, "functions.0.arrays.0.name"), "g(:)%u");
}

SCRATCH_TEST(the_arrays_of_a_statement_have_one_shape) {
    const char *text =
        "subroutine f(a, b, c)\nreal(8) :: a(:, :), b(0:, :)\nreal(8), allocatable :: c(:, :)\nb = b + a*c\nend\n";
    for (const char *array = "abc"; *array; array++) {
        Run run = analyse(scratch, text,
                          arena_printf(&scratch->arena, "--set 'size(%c,1)=40,size(%c,2)=50'", *array, *array));
        assert_string_equal(run_string(&run, "functions.0.certainty"), "derived");
        assert_near(run_number(&run, "functions.0.flops"), 2 * 40 * 50, 0);
        assert_near(run_number(&run, "functions.0.footprint_bytes"), 3 * 8 * 40 * 50, 0);
    }
}

/* Neither a section nor a statement that may not run says how long the columns of `a` are. */
SCRATCH_TEST(other_shapes_stay_assumed) {
    static const char *const bodies[] = {"b = b + a(1:size(b, 1), 1:size(b, 2))",
                                         "if (k > 0) b = a\nb(1, :) = 2*a(1, 1:50)"};
    for (size_t k = 0; k < COUNT_OF(bodies); k++) {
        Run run = analyse(
            scratch,
            arena_printf(&scratch->arena, "subroutine f(k, a, b)\nreal(8) :: a(:, :), b(:, :)\n%s\nend\n", bodies[k]),
            "--set 'k=0,size(b,1)=40,size(b,2)=50'");
        assert_contains(run.out, "`size(a,1)` is assumed");
    }
}

SCRATCH_TEST(an_array_that_an_assignment_allocated_is_freed_like_any_other) {
    Run run = analyse(scratch,
                      "subroutine f(n, x)\nreal(8) :: x(n)\nreal(8), allocatable :: t(:), w(:)\nt = 2*x\nx = "
                      "t\ndeallocate (t)\nallocate (w(n + 1))\nw = 1\nend\n",
                      "--set n=64");
    assert_contains(run.out, "not to get the memory that `t` had");
}

SCRATCH_TEST(a_structure_may_have_many_arrays) {
    enum { ARRAYS = 60 };
    Text declared = {.arena = &scratch->arena}, allocated = declared, used = declared;
    for (int k = 0; k < ARRAYS; k++) {
        text_printf(&declared, "real(8), allocatable :: u%d(:, :, :)\n", k);
        text_printf(&allocated, "allocate (g%%u%d(n, n, 0:n))\n", k);
        text_printf(&used, "g%%u%d = 2*g%%u%d\n", k, (k + 1) % ARRAYS);
    }
    Run run =
        analyse(scratch,
                arena_printf(&scratch->arena, "subroutine f(n)\ntype grid\n%send type\ntype(grid) :: g\n%s%send\n",
                             text_string(&declared), text_string(&allocated), text_string(&used)),
                "--set n=8");
    assert_string_equal(run_string(&run, "functions.0.certainty"), "derived");
    assert_near(run_number(&run, "functions.0.flops"), ARRAYS * 8 * 8 * 9, 0);
    assert_near(run_number(&run, "functions.0.footprint_bytes"), 8 * ARRAYS * 8 * 8 * 9, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(statements_are_derived),
        scratch_unit_test(loops_have_the_lines_of_their_own_statements),
        scratch_unit_test(an_inner_loop_that_never_runs_adds_no_iteration),
        scratch_unit_test(sizes_that_the_code_never_reads_can_be_given),
        scratch_unit_test(an_unknown_subscript_is_assumed_to_be_1),
        scratch_unit_test(the_arrays_in_an_array_of_structures_have_one_shape),
        scratch_unit_test(arrays_that_a_loop_allocates_in_structures_are_assumed_alike),
        scratch_unit_test(the_arrays_of_a_statement_have_one_shape),
        scratch_unit_test(other_shapes_stay_assumed),
        scratch_unit_test(an_array_that_an_assignment_allocated_is_freed_like_any_other),
        scratch_unit_test(a_structure_may_have_many_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
