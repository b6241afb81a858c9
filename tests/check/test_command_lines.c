/* Other compilers' command lines. Each flag is obeyed, is known to be idle, or is noted. */
#include "tests/support/run.h"

#include "models/base/text.h"

#include <string.h>

/* With `condition` true, 7 * 3 FLOPs. */
static Run analyze(Scratch *scratch, const char *command, const char *condition) {
    scratch_write(
        scratch, "k.c",
        arena_printf(&scratch->arena,
                     "enum E { ONE };\nstruct S { char c; int i; };\n_Static_assert(%s, \"\");\n"
                     "void f(double *a) { for (int j = 0; j < 3; j++) for (int i = 0; i < 7; i++) a[i] *= 2; }\n",
                     condition));
    json_t *database = json_pack("[{s:s, s:s, s:s}]", "directory", ".", "file", "k.c", "command", command);
    json_dump_file(database, scratch_path(scratch, "compile_commands.json"), 0);
    json_decref(database);
    Run run = RAFTER(scratch, "-p", ".", "--target", "toy.yaml", "--format", "json");
    if (run.status)
        fail_msg("%s: %s", command, run.err);
    assert_near(run_number(&run, "functions.0.flops"), 21, 0);
    return run;
}

SCRATCH_TEST(flags_are_obeyed_in_each_spelling) {
    static const char both[] = "A == 1 && B == 2", openmp[] = "_OPENMP && A == 1";
    static const char *const cases[][2] = {
        {"gcc -Wp,-DA=1,-MD,k.d,-DB=2 -c k.c", both},
        {"gcc -Wp,-I,inc -include b.h -DA -c k.c", both},
        {"distcc -DA -DB=2 -c k.c", both},
        {"distcc k.c -DA -DB=2", both},
        {"env -u X LANG=C nice -n 5 sccache gcc -DA -DB=2 -c k.c", both},
        {"/bin/sh ../libtool --tag=CC --mode=compile gcc -DA -Xcompiler -DB=2 -c k.c", both},
        {"icx -xHost -fp-model precise -qopt-report=3 -ipo -qopenmp -DA -c k.c", openmp},
        {"mpiicc -xCORE-AVX512 --target=x86_64-linux-gnu -c k.c", "__AVX512F__"},
        {"nvc -mp -fast -Minfo=all -tp px -DA -c k.c", openmp},
        {"nvc -Mfcon -Muchar -c k.c", "sizeof 1.0 == 4 && (char)-1 > 0"},
        {"cc -h omp -hfp3 -h std=c11 -DA -c k.c", openmp},
        {"clang -Xpreprocessor -fopenmp -DA -c k.c", openmp},
        {"nvcc -Xcompiler=-fopenmp -DA -arch sm_80 -c k.c", openmp},
        {"nvcc -Xcompiler -Wall,-fopenmp -gencode arch=compute_80,code=sm_80 -DA -c k.c", openmp},
        {"nvcc --options-file one.rsp -c k.c", both},
        {"nvcc -D A=1,B=2 -c k.c", both},
        {"gcc -fpack-struct=2 -fshort-enums -fwrapv -c k.c", "sizeof(struct S) == 6 && sizeof(enum E) == 1"},
        {"arm-none-eabi-gcc -mcpu=cortex-m4 -mfpu=auto --specs=nano.specs -c k.c", "sizeof(enum E) == 1"},
        {"arm-none-eabi-gcc -mcpu=cortex-m4 -fno-short-enums -c k.c", "sizeof(enum E) == 4"},
        {"unheard-of riscv-none-elf-gcc -march=rv32imac -mabi=ilp32 -c k.c", "__riscv_xlen == 32"},
        {"riscv-none-elf-gcc -march=rv64gc -mabi=lp64d -mcmodel=medany -c k.c", "__riscv_xlen == 64"},
        {"aarch64-linux-gnu-gcc -mcpu=cortex-a76.cortex-a55 -mabi=lp64 -c k.c", "__ARM_FEATURE_DOTPROD"},
        {"gcc -O3 -g3 -Wall -Wl,-z,now -fPIC -pipe -MD -MT k.o -MF k.d -funroll-loops -fno-strict-aliasing -flto=auto "
         "-mtune=generic -fvisibility=hidden -fno-omit-frame-pointer --param max-unroll-times=4 -o k.o -c k.c -lm",
         "1"},
    };
    scratch_write(scratch, "inc/b.h", "#define B 2\n");
    scratch_write(scratch, "one.rsp", "-DA\n-optf two.rsp\n");
    scratch_write(scratch, "two.rsp", "-isystem=inc --pre-include \"b.h\"\r\n");
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Run run = analyze(scratch, cases[k][0], cases[k][1]);
        if (!text_equal(run_string(&run, "functions.0.certainty"), "derived"))
            fail_msg("%s: %s", cases[k][0], run_string(&run, "functions.0.assumptions.0.message"));
    }
}

SCRATCH_TEST(a_flag_that_is_not_obeyed_is_noted) {
    static const char *const cases[][3] = {
        {"gcc -fnever-heard-of -c k.c", "1", "`-fnever-heard-of`,"},
        {"gcc -ffp-contract=off -c k.c", "1", "`-ffp-contract=off`,"},
        {"gcc @flags -c k.c", "1", "`@flags`,"},
        {"CPATH=inc gcc -c k.c", "1", "`CPATH=inc`,"},
        {"nvc -Mnovel -c k.c", "1", "`-Mnovel`,"},
        {"nvcc -optf gone.rsp -c k.c", "1", "gone.rsp`,"},
        {"nvcc -optf circle.rsp -c k.c", "1", "circle.rsp`,"},
        {"x86_64-linux-gnu-gcc -march=znver99 -c k.c", "__AVX512F__", "`-march=znver99`,"},
        {"gcc -march=armv8.2-a+dotprod+new+newer -c k.c", "__ARM_FEATURE_DOTPROD", "+new+newer`,"},
        {"riscv64-unknown-elf-gcc -march=rv32imac_xnew -mabi=ilp32 -c k.c", "__riscv_xlen == 32", "_xnew`,"},
        {"gcc -mcpu=cortex-m99 -c k.c", "__arm__", "`-mcpu=cortex-m99`,"},
        {"nonesuch-esp32-elf-gcc -c k.c", "1", "`--target=nonesuch-esp32-elf`,"},
        {"gcc -std=c99x -c k.c", "1", "`-std=c99x`,"},
        /* Windows has another `long`, and other macros. */
        {"C:\\VC\\cl.exe /nologo /DA=1 /I .\\inc /FIb.h /J /O2 /EHsc /MD /Fok.obj /c k.c",
         "A == 1 && B == 2 && (char)-1 > 0", "without `--driver-mode=cl`, which"},
        {"clang-cl -D A /openmp /Zp2 /volatile:ms -c -- k.c", "A && _OPENMP && sizeof(struct S) == 6",
         "/volatile:ms`,"},
    };
    scratch_write(scratch, "inc/b.h", "#define B 2\n");
    scratch_write(scratch, "circle.rsp", "-optf circle.rsp,circle.rsp");
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Run run = analyze(scratch, cases[k][0], cases[k][1]);
        assert_contains(run.out, cases[k][2]);
        assert_string_equal(run_string(&run, "functions.0.certainty"), "assumed");
        assert_string_equal(run_string(&run, "functions.0.loops.0.loops.0.certainty"), "assumed");
        assert_int_equal(json_array_size(json_at(run.json, "functions.0.assumptions")), 1);
    }
}

SCRATCH_TEST(a_callee_brings_its_files_doubts_and_skipped_files_are_named) {
    scratch_write(scratch, "a.c",
                  "void g(double *);\nvoid f(double *a) { g(a); }\n"
                  "void h(double *a) { for (int i = 0; i < 7; i++) a[i] *= 2; }\n");
    scratch_write(scratch, "b.c", "void g(double *a) { for (int i = 0; i < 7; i++) a[i] *= 2; }\n");
    scratch_write(
        scratch, "compile_commands.json",
        "[{\"file\": \"a.c\", \"command\": \"cc -c a.c\"}, {\"file\": \"b.c\", \"command\": \"cc -fodd -c b.c\"},"
        " {\"file\": \"a.c\", \"command\": \"cc -DSINGLE -c a.c\"},"
        " {\"file\": \"c.m\", \"command\": \"gcc -c c.m\"},"
        " {\"file\": \"d.cpp\", \"command\": \"nvcc -x cu -c d.cpp\"}]");
    Run run =
        RAFTER(scratch, "-p", ".", "--function", "f", "--function", "h", "--target", "toy.yaml", "--format", "json");
    assert_status(run, 0);
    assert_string_equal(run_string(&run, "functions.0.certainty"), "assumed");
    assert_string_equal(run_string(&run, "functions.1.certainty"), "derived");
    assert_contains(run.err, "not C, C++ or Fortran: c.m\n");
    assert_contains(run.err, "kernels need a GPU target: d.cpp\n");
    assert_contains(run.err, "analysed in the first: a.c");
    run = RAFTER(scratch, "check", "-p", ".", "--target", "toy.yaml");
    assert_contains(arena_printf(&scratch->arena, "%s%s", run.out, run.err), " is read without `");
    scratch_write(scratch, "e.cu", "");
    assert_contains(RAFTER(scratch, "cc", "true", "-c", "e.cu").err, "not C, C++ or Fortran: e.cu");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(flags_are_obeyed_in_each_spelling),
        scratch_unit_test(a_flag_that_is_not_obeyed_is_noted),
        scratch_unit_test(a_callee_brings_its_files_doubts_and_skipped_files_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
