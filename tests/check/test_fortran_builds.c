/* Fortran under `rafter cc`, `check -p` and the CMake package; and the commands that refuse it. */
#include "tests/support/run.h"

#include <string.h>

/* `sweep` doubles an array of 2000 by 2000 three times, across its columns. Its module has a macro of its own. */
static void copy_project(Scratch *scratch) {
    assert_int_equal(scratch_shell(scratch, "cp -rL tests/inputs/mixed_project p").status, 0);
}

static const char makefile[] = "FLAGS = -O2 -cpp -DSIDE=2000 -DPASSES=3 -J mods -fdefault-real-8 -I mods -Iinc\n"
                               "all: lib/grid.F90 src/sweep.F90 src/old.f90\n"
                               "\t$(FC) $(FLAGS) -c lib/grid.F90\n"
                               "\t$(FC) $(FLAGS) -c src/sweep.F90\n"
                               "\t$(FC) $(FLAGS) -ffixed-form -c src/old.f90\n";

SCRATCH_TEST(make_builds_the_same_files) {
    const char *const compilers[] = {"gfortran", RAFTER_TEST_FLANG};
    copy_project(scratch);
    scratch_write(scratch, "p/Makefile", makefile);
    scratch_write(scratch, "p/.rafter.yaml", "target: ../toy.yaml\n");
    assert_int_equal(scratch_shell(scratch, "cd p && mkdir mods && mv src/old.f src/old.f90").status, 0);
    for (size_t k = 0; k < COUNT_OF(compilers); k++) {
        Run run = scratch_shell(scratch,
                                "cd p && c=%s && sums() { find . -type f -exec cksum {} + | sort; } &&"
                                "make -s FC=$c && sums > ../sums && rm *.o mods/* && make -s FC=\"rafter cc $c\" &&"
                                "sums | cmp - ../sums && rm *.o mods/*",
                                compilers[k]);
        assert_status(run, 0);
        assert_contains(run.err, "[-Wstrided-access]");
        assert_contains(run.err, "src/old.f90:4:7: warning: on toy, this loop waits on DRAM (0.0625 FLOP/B");
        assert_null(strstr(run.err, "not fully analysed"));
    }
}

SCRATCH_TEST(the_builds_flags_decide_the_meaning) {
    scratch_write(scratch, "k.txt",
                  "      SUBROUTINE F(A)\nC     Fixed form\n      REAL A(9000000)\n!$OMP PARALLEL DO\n"
                  "      DO I = 1, 9000000\n        A(I) = 2*A(I)\n      END DO\n      END\n");
    const char *line = "rafter cc --target epyc-7763 --format json -- gfortran -c %s -x f77 k.txt 2>&1";
    Run run = scratch_shell(scratch, line, "");
    assert_near(run_number(&run, "functions.0.loops.0.threads"), 1, 0);
    assert_near(run_number(&run, "functions.0.footprint_bytes"), 4 * 9e6, 0);
    run = scratch_shell(scratch, line, "-J . -fdefault-real-8 -fopenmp");
    assert_near(run_number(&run, "functions.0.loops.0.threads"), 64, 0);
    assert_near(run_number(&run, "functions.0.footprint_bytes"), 8 * 9e6, 0);
}

SCRATCH_TEST(the_status_is_the_compilers) {
    scratch_write(scratch, "bad.f90", "x = = 1\nend\n");
    Run plain = scratch_shell(scratch, "gfortran -c bad.f90"), run = RAFTER(scratch, "cc", "gfortran", "-c", "bad.f90");
    assert_status(run, 1);
    assert_string_equal(run.err, plain.err);

    scratch_write(scratch, "gone.f90", "module gone\nend\n");
    scratch_write(scratch, "k.f90", "subroutine f(a)\nuse gone\nreal a(9)\na = 1\nend\n");
    run = scratch_shell(scratch, "gfortran -c gone.f90 && rm gone.f90 && rafter cc gfortran -c k.f90 && rm k.o");
    assert_status(run, 0);
    assert_contains(run.err, "note: not fully analysed: k.f90:2");
    run = scratch_shell(scratch, "RAFTER_FLANG=/no/such rafter cc gfortran -c k.f90 && rm k.o");
    assert_status(run, 0);
    assert_contains(run.err, "install the package flang-");
}

SCRATCH_TEST(cmake_builds_the_same_objects_and_gates) {
    static const char *const generators[] = {"Ninja", "Unix Makefiles"};
    for (size_t k = 0; k < COUNT_OF(generators); k++) {
        assert_int_equal(scratch_shell(scratch, "rm -rf p b").status, 0);
        copy_project(scratch);
        Run run = scratch_shell(scratch,
                                "FC=gfortran cmake -S p -B b -G '%s' && cmake --build b &&"
                                "find b -name '*.o' -exec sha256sum {} + > sums &&"
                                "cmake b -DCHECK_WITH_RAFTER=ON -DRafter_DIR=%s/cmake/package -DRafter_PROGRAM=%s &&"
                                "cmake --build b --target solver-rafter-baseline && sha256sum -c sums",
                                generators[k], path_absolute(&scratch->arena, "."), RAFTER_BINARY);
        assert_status(run, 0);
        assert_contains(run.out, "sweep.F90.o: OK");
        assert_contains(run.out, "u(i, j) = 2*u(i, j)");
        assert_contains(run.out, " in 3 files, for toy.");
        run = RAFTER(scratch, "check", "-p", "b", "--baseline", "p/baseline.json");
        assert_status(run, 0);
        run = scratch_shell(scratch, "sed -i 's/= 1, PASSES/= 0, PASSES/' p/src/sweep.F90 &&"
                                     "cmake --build b -t solver-rafter");
        assert_int_not_equal(run.status, 0);
        assert_contains(run.out, "[traffic-grew]");
    }
}

/* The entries that `ninja -t compdb` and Bear write: one to preprocess each file, and one to compile the copy. */
SCRATCH_TEST(a_preprocessed_copy_stands_for_its_file) {
    copy_project(scratch);
    Run run = scratch_shell(scratch, "FC=gfortran cmake -S p -B b -G Ninja > log && cd b && ninja > log &&"
                                     "ninja -t compdb $(ninja -t rules | grep -E '_(COMPILER|PREPROCESS\\w*)__') > "
                                     "compile_commands.json && grep -q '\"file\": .*-pp.f90' compile_commands.json &&"
                                     "rafter check -p . --target ../toy.yaml --format json");
    assert_status(run, 0);
    assert_null(strstr(run.out, "-pp.f"));
    assert_null(strstr(run.out, "is read without"));
    assert_contains(run.out, "sweep.F90");
}

SCRATCH_TEST(errors_have_their_place) {
    scratch_write(scratch, "a.f90", "module a\nuse b\nend\n");
    scratch_write(scratch, "b.f90", "module b\nuse a\nend\n");
    assert_bad_input(RAFTER(scratch, "a.f90", "b.f90"), "b.f90:2:5: error: `a` is defined in a.f90, which needs",
                     "a third");
    scratch_write(scratch, "k.f90", "\nsubroutine k(n, a)\nreal a(n)\na = 2*a\nend\n");
    assert_bad_input(RAFTER(scratch, "k.f90", "--set", "m=3"), "k.f90:2", "no size named `m` in `k`");
    scratch_write(scratch, "co.f90", "\n\nsubroutine k(a)\nreal a(9)[*]\na = 2*a\nend\n");
    assert_bad_input(RAFTER(scratch, "co.f90"), "co.f90:3", "Flang cannot compile this");
}

SCRATCH_TEST(each_program_gets_its_own_module) {
    static const char user[] = "subroutine f(a)\nuse sizes\nreal a(n)\ndo i = 1, n\na(i) = 2*a(i)\nend do\nend\n";
    scratch_write(scratch, "one/sizes.F90", "module sizes\ninteger, parameter :: n = LENGTH\nend\n");
    scratch_write(scratch, "two/sizes.F90", "module sizes\ninteger, parameter :: n = LENGTH\nend\n");
    scratch_write(scratch, "one/f.f90", user);
    scratch_write(scratch, "two/f.f90", user);
    scratch_write(scratch, "compile_commands.json",
                  "[{\"file\": \"one/sizes.F90\", \"command\": \"gfortran -DLENGTH=100 -c one/sizes.F90\"},"
                  " {\"file\": \"two/sizes.F90\", \"command\": \"gfortran -DLENGTH=200 -c two/sizes.F90\"},"
                  " {\"file\": \"one/f.f90\", \"command\": \"gfortran -c one/f.f90\"},"
                  " {\"file\": \"two/f.f90\", \"command\": \"ccache gfortran -c two/f.f90\"}]");
    Run run = RAFTER(scratch, "check", "-p", ".", "--target", "toy.yaml", "--format", "json");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 100, 0);
    assert_near(run_number(&run, "functions.1.flops"), 200, 0);
}

static const char program[] = "real a(1000)\ndo i = 1, 1000\na(i) = 2*a(i)\nend do\nend\n";

SCRATCH_TEST(a_builds_time_goes_by_its_flags) {
    scratch_write(scratch, "k.f90", program);
    const char *line = "rafter cc --target xeon-6148 --format json -- gfortran -c %s k.f90 2>&1";
    Run run = scratch_shell(scratch, line, "-O3");
    assert_near(run_number(&run, "functions.0.loops.0.vector_bits"), 128, 0);
    assert_contains(run.out, "output was not read, as the file is Fortran");
    run = scratch_shell(scratch, line, "-O3 -march=haswell");
    assert_near(run_number(&run, "functions.0.loops.0.vector_bits"), 256, 0);
}

SCRATCH_TEST(record_and_a_named_compiler_are_refused) {
    scratch_write(scratch, "k.f90", program);
    assert_bad_input(RAFTER(scratch, "record", "k.f90"), "does not run Fortran", "--set");
    assert_bad_input(RAFTER(scratch, "k.f90", "--compiler", "gfortran"), "for Fortran", "leave it out");
    assert_bad_input(RAFTER(scratch, "check", "k.f90", "--compiler", "gcc"), "for Fortran", "leave it out");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(make_builds_the_same_files),
        scratch_unit_test(the_builds_flags_decide_the_meaning),
        scratch_unit_test(the_status_is_the_compilers),
        scratch_unit_test(cmake_builds_the_same_objects_and_gates),
        scratch_unit_test(a_preprocessed_copy_stands_for_its_file),
        scratch_unit_test(each_program_gets_its_own_module),
        scratch_unit_test(errors_have_their_place),
        scratch_unit_test(a_builds_time_goes_by_its_flags),
        scratch_unit_test(record_and_a_named_compiler_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
