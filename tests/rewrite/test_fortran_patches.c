/* --emit-patch on Fortran's `do` loops. A patched program must print what the original does. */
#include "tests/support/run.h"

typedef struct {
    const char *function, *steps;
} PatchCase;

static const char *build_and_run(Scratch *scratch, const char *file) {
    Run run = scratch_shell(scratch, "'%s' -o program %s && ./program", RAFTER_TEST_FLANG, file);
    assert_status(run, 0);
    return run.out;
}

static Run emit(Scratch *scratch, const char *file, PatchCase one, const char *then) {
    return scratch_shell(scratch,
                         "set -o pipefail; rafter %s --function %s --with '%s' --target toy.yaml --emit-patch %s", file,
                         one.function, one.steps, then);
}

/* The cases are for different procedures, so one program shows them all. Returns its text. */
static const char *patch_all(Scratch *scratch, const char *name, const char *expected, const PatchCase *cases) {
    scratch_write(scratch, name, scratch_read(scratch, arena_printf(&scratch->arena, "tests/inputs/rewrite/%s", name)));
    for (; cases->function; cases++) {
        const char *before = scratch_read(scratch, name);
        Run run = emit(scratch, name, *cases, "| patch -p1 --fuzz=0 --binary");
        assert_status(run, 0);
        assert_string_not_equal(scratch_read(scratch, name), before);
    }
    assert_string_equal(build_and_run(scratch, name), expected);
    return scratch_read(scratch, name);
}

SCRATCH_TEST(free_form_computes_the_same) {
    const char *expected = build_and_run(scratch, "tests/inputs/rewrite/patched.f90");
    const char *text = patch_all(scratch, "patched.f90", expected,
                                 (PatchCase[]){{"TRANSPOSES", "order J,I"},
                                               {"multiplies", "order j,k,i"},
                                               {"accumulates", "order j,k,i"},
                                               {"strides", "order j,i"},
                                               {"triangle", "order j,i"},
                                               {"neighbours", "order j,i"},
                                               {"components", "order j,i"},
                                               {0}});
    assert_contains(text, "    ! Row by row.\n    columns: do j = 1, m\n      rows: do i = 1, n ! outer\n");
    text = patch_all(scratch, "patched.f90", expected,
                     (PatchCase[]){{"transposes", "tile i=16/4,j=8/4"},
                                   {"multiplies", "order j,k,i; tile j=8,k=5,i=4"},
                                   {"accumulates", "tile i=8,j=8,k=5"},
                                   {"strides", "tile i=5,j=3"},
                                   {"triangle", "tile i=8,j=5"},
                                   {"threaded", "tile j=8,i=4"},
                                   {0}});
    assert_contains(text, "    integer(8) :: i_tile2\n");
    assert_contains(text, "    !$omp& private(i)\n    do j_tile");
}

SCRATCH_TEST(fixed_form_computes_the_same) {
    const char *expected = build_and_run(scratch, "tests/inputs/rewrite/patched.f");
    patch_all(scratch, "patched.f", expected,
              (PatchCase[]){{"shared", "order j,i"}, {"wide", "order j,indexoftherow"}, {"tabs", "order j,i"}, {0}});
    const char *text = patch_all(
        scratch, "patched.f", expected,
        (PatchCase[]){{"shared", "tile i=8,j=4"}, {"wide", "tile indexoftherow=8,j=4"}, {"tabs", "tile i=8,j=4"}, {0}});
    assert_contains(text, "      DO I = I_TILE, MIN(I_TILE + 7, N)\n");
    assert_contains(text, "      END DO\n   10 CONTINUE\n");
}

SCRATCH_TEST(doubtful_loops_get_no_patch) {
    static const struct {
        PatchCase asked;
        const char *reason;
    } cases[] = {
        {{"read_after", "tile i=4"}, "`i` may be read after"},
        {{"module_counter", "tile @18=4"}, "other code may see `row`"},
        {{"changes_bound", "tile i=4"}, "may change the bounds"},
        {{"named_cycle", "order j,i"}, "names no loop"},
        {{"conditional", "order j,i"}, "a line of the preprocessor"},
        {{"under_openmp", "tile i=4"}, "code only under OpenMP"},
        {{"collapsed", "tile i=4,j=4"}, "by `collapse`"},
        {{"threaded", "order j,i"}, "an outermost loop that stays so"},
        {{"offloaded", "tile i=4,j=4"}, "OpenACC"},
        {{"hinted", "order j,i"}, "a directive at this loop"},
        {{"divides", "order j,i"}, "could trap"},
        {{"concurrent", "tile i=4"}, "not a `do` loop that counts"},
        {{"one_line", "order j,i"}, "has another statement"},
        {{"scales", "order j,i"}, "would need a temporary array"},
        {{"packs", "order j,i"}, "`at` runs on"},
        {{"two_loops", "fuse"}, "only the steps `order` and `tile`"},
        {{"threaded", "unroll j=2"}, "only the steps `order` and `tile`"},
        {{"threaded", "pad a=8"}, "only the steps `order` and `tile`"},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_bad_input(emit(scratch, "tests/inputs/rewrite/refused.F90", cases[k].asked, ""), "no patch can be made",
                         cases[k].reason);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(free_form_computes_the_same),
        scratch_unit_test(fixed_form_computes_the_same),
        scratch_unit_test(doubtful_loops_get_no_patch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
