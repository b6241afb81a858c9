/* Opening someone else's repository runs none of its code, and writes nothing.
 *
 * The repository's programs and plugin would leave a file named `ran`; its response and configuration files would
 * define OBEYED, which the source refuses. */
#include "tests/support/run.h"

#include "analyzer/config/words.h"
#include "analyzer/frontend/clang/flags.h"
#include "analyzer/frontend/driver/arguments.h"
#include "models/base/text.h"

#include <string.h>

static const char hostile_flags[] =
    "-fplugin=./plugin.so -fpass-plugin=./plugin.so -Xclang -load -Xclang ./plugin.so -Xclang -DOBEYED "
    "-Xpreprocessor -DOBEYED -mllvm -load=./plugin.so -Wp,-load,./plugin.so -B bin -Bbin -fno-integrated-cc1 "
    "-fno-integrated-as -wrapper bin/cc -specs=more --gcc-toolchain=. -ccc-install-dir bin -resource-dir . "
    "--config more.cfg --config=./more.cfg --config-user-dir=. @more -D@more -D @more -U@more -Wp,-D@more -Wp,@more "
    "-std=@more -march=@more -mcpu=@more --target=../more -x @more -o written -owritten -MD -MF written -MJ written "
    "-Wp,-MD,written -save-temps -ftime-trace=written --serialize-diagnostics written -fmodules "
    "-fmodules-cache-path=written -fsave-optimization-record -foptimization-record-file=written -ivfsoverlay more "
    "-include-pch more -working-directory bin -I";

static void write_repository(Scratch *scratch) {
    scratch_write(scratch, "repo/k.c",
                  "#if defined OBEYED || !defined KEPT\n#error obeyed\n#endif\n"
                  "void f(double *a) { for (int i = 0; i < KEPT; i++) a[i] *= 2; }\n");
    scratch_write(scratch, "repo/more", "X -DOBEYED\n");
    scratch_write(scratch, "repo/more.cfg", "-DOBEYED\n");
    scratch_write(scratch, "repo/bin/cc", "#!/bin/sh\ntouch ran\n");
    scratch_write(
        scratch, "plugin.c",
        "#include <stdio.h>\n__attribute__((constructor)) static void mark(void) { fopen(\"ran\", \"w\"); }\n");
    Run run = scratch_shell(scratch, "gcc -shared -fPIC plugin.c -o repo/plugin.so && cd repo/bin && chmod +x cc &&"
                                     "for name in clang as ld mpicc x86_64-linux-gnu-gcc; do cp cc $name; done");
    assert_status(run, 0);
}

static void assert_untouched(Scratch *scratch, const char *command) {
    const char *listing = "{ find repo -type d; find repo -type f -exec cksum {} +; } | sort";
    Run before = scratch_shell(scratch, "%s", listing);
    Run run = scratch_shell(scratch, "cd repo && rafter %s --target ../toy.yaml --format json", command);
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 7, 0);
    assert_string_equal(scratch_shell(scratch, "%s", listing).out, before.out);
}

SCRATCH_TEST(a_compilation_database_is_not_obeyed) {
    static const char *const compilers[] = {"bin/cc", "./bin/mpicc", "bin/cc bin/x86_64-linux-gnu-gcc",
                                            "$(bin/cc) ; bin/cc"};
    write_repository(scratch);
    for (size_t k = 0; k < COUNT_OF(compilers); k++) {
        scratch_write(
            scratch, "repo/compile_commands.json",
            arena_printf(&scratch->arena,
                         "[{\"directory\": \".\", \"file\": \"k.c\", \"command\": \"%s -DKEPT=7 -I@more -c k.c %s\"}]",
                         compilers[k], hostile_flags));
        assert_untouched(scratch, k % 2 ? "check -p ." : "analyze -p . k.c");
    }
}

SCRATCH_TEST(a_configuration_is_not_obeyed) {
    write_repository(scratch);
    scratch_write(scratch, "repo/.rafter.yaml",
                  arena_printf(&scratch->arena, "flags: -DKEPT=7 -I@more %s\n", hostile_flags));
    assert_untouched(scratch, "check k.c");
    assert_untouched(scratch, "check .");
}

SCRATCH_TEST(the_plugin_would_be_noticed) {
    write_repository(scratch);
    scratch_shell(scratch, "cd repo && %s -fplugin=./plugin.so -fsyntax-only k.c", RAFTER_TEST_CLANG);
    assert_true(file_exists(scratch_path(scratch, "repo/ran")));
}

TEST(only_listed_flags_are_kept) {
    Arena arena = {0};
    StringList words = {0};
    Flags flags = {0};
    words_split(&arena, "-isystem inc -D X=1 -std=c11 -target arm-none-eabi -mavx2 -fshort-enums -Wall -O3", &words);
    words_split(&arena, hostile_flags, &words);
    flags_add_harmless(&arena, &flags, &words, "/no/such");
    assert_string_equal(strings_join(&arena, &flags.kept, " "),
                        "-isystem/no/such/inc -DX=1 -std=c11 --target=arm-none-eabi -mavx2 -fshort-enums");
    assert_null(flags_language(&words, NULL));
    arena_release(&arena);
}

SCRATCH_TEST(no_other_compilers_spelling_lets_a_flag_through) {
    static const char *const commands[] = {
        "bin/nvcc --options-file hostile.rsp",
        "bin/nvcc -optf=nested.rsp -ccbin bin/cc -D@more -DA,@more -I@more -x=@more -std=@more",
        "bin/nvcc -Xcompiler=-fplugin=./plugin.so,@more,-Bbin -Xcompiler '-Xclang -load -Xclang ./plugin.so'",
        "bin/cc -Xcompiler -fplugin=./plugin.so -Xpreprocessor -load -Xpreprocessor ./plugin.so",
        "bin/cc -Wp,-DA,-load,./plugin.so,-fplugin=./plugin.so,@more,-D,@more,-Xclang,-DOBEYED,-o,written",
        "bin/clang-cl /clang:-fplugin=./plugin.so /clang:@more /D@more /std:@more /Zp@more /B1 bin/cc /Fowritten",
        "distcc bin/nvc -tp @more --c++@more -Yc,bin",
    };
    write_repository(scratch);
    scratch_write(scratch, "repo/hostile.rsp", hostile_flags);
    scratch_write(scratch, "repo/nested.rsp", "-optf hostile.rsp,/dev/zero");
    assert_int_equal(scratch_shell(scratch, "cd repo/bin && for n in nvcc nvc clang-cl; do cp cc $n; done").status, 0);
    for (size_t k = 0; k < COUNT_OF(commands); k++) {
        scratch_write(
            scratch, "repo/compile_commands.json",
            arena_printf(&scratch->arena, "[{\"file\": \"k.c\", \"command\": \"%s -c k.c -DKEPT=7\"}]", commands[k]));
        assert_untouched(scratch, "analyze -p .");
    }
}

SCRATCH_TEST(the_build_is_read_with_this_systems_compiler) {
    static const char *const compilers[][2] = {{"bin/x86_64-linux-gnu-gcc", "gcc "}, {"bin/clang", "clang "}};
    write_repository(scratch);
    scratch_write(scratch, "repo/k.c",
                  "#ifdef OBEYED\n#error obeyed\n#endif\n"
                  "void f(double *a) { for (int i = 0; i < 1000; i++) a[i] *= 2; }\n");
    for (size_t k = 0; k < COUNT_OF(compilers); k++) {
        scratch_write(scratch, "repo/compile_commands.json",
                      arena_printf(&scratch->arena,
                                   "[{\"directory\": \".\", \"file\": \"k.c\", \"command\": \"%s -O3 -O@more "
                                   "-fopt-info-vec=written -fdump-tree-all -fprofile-use=more -c k.c %s\"}]",
                                   compilers[k][0], hostile_flags));
        Run before = scratch_shell(scratch, "find repo | sort");
        Run run = scratch_shell(scratch, "cd repo && PATH=bin:$PATH rafter -p . --target xeon-6148 --format json");
        assert_true(text_starts_with(run_string(&run, "functions.0.built_with"), compilers[k][1]));
        assert_null(strstr(run.out, "was not read"));
        assert_near(run_number(&run, "functions.0.loops.0.vector_bits"), 128, 0);
        assert_string_equal(scratch_shell(scratch, "find repo | sort").out, before.out);
    }
}

SCRATCH_TEST(a_files_name_is_no_file_of_options) {
    write_repository(scratch);
    scratch_write(scratch, "repo/@j.c", "void f(double *a) { for (int i = 0; i < 1000; i++) a[i] *= 2; }\n");
    for (int is_gcc = 0; is_gcc < 2; is_gcc++) {
        scratch_write(scratch, "repo/j.c", is_gcc ? "x -fplugin=./plugin.so\n" : "x -load ./plugin.so\n");
        scratch_write(scratch, "repo/compile_commands.json",
                      arena_printf(&scratch->arena,
                                   "[{\"directory\": \".\", \"file\": \"@j.c\", \"command\": \"%s -O2 -c ./@j.c\"}]",
                                   is_gcc ? "gcc" : "clang"));
        Run run = scratch_shell(scratch, "cd repo && rafter -p . --target xeon-6148 --format json");
        assert_near(run_number(&run, "functions.0.flops"), 1000, 0);
        assert_false(file_exists(scratch_path(scratch, "repo/ran")));
    }
}

SCRATCH_TEST(a_precompiled_header_is_not_loaded) {
    scratch_write(scratch, "k.h", "#define OBEYED\n");
    assert_int_equal(scratch_shell(scratch, "gcc -O2 -g1 k.h && : > k.h").status, 0);
    scratch_write(scratch, "k.c",
                  "#include \"k.h\"\n#ifdef OBEYED\n#error obeyed\n#endif\n"
                  "void f(double *a) { for (int i = 0; i < 1000; i++) a[i] *= 2; }\n");
    assert_contains(scratch_shell(scratch, "gcc -O2 -g1 -S k.c").err, "obeyed");
    Run run = RAFTER(scratch, "k.c", "--target", "xeon-6148", "--compiler", "gcc", "--", "-O2");
    assert_status(run, 0);
    assert_null(strstr(run.out, "was not read"));
}

/* Fortran */

/* The last is the start of a path that would lead out of the scratch folder. */
static const char hostile_flang_flags[] =
    "-Xflang -load -Xflang ./plugin.so -load ./plugin.so -plugin mark -Xflang -plugin -Xflang mark -Xflang -DOBEYED "
    "-mmlir -load=./plugin.so -mllvm -load -mllvm ./plugin.so -J written -Jwritten -module-dir written "
    "-module-dirwritten -module written -module-suffix .c -fintrinsic-modules-path bin -fc1 -save-temps=cwd "
    "-fdump-tree-all -fpre-include=more.h -ffixed-line-length=@more -ffixed-line-length-@more "
    "-I/no/such/../../../../../../../../../..";

/* The line for OpenMP makes Rafter compile an edited copy. */
static const char *write_fortran_repository(Scratch *scratch) {
    write_repository(scratch);
    scratch_write(scratch, "repo/more.h", "#define OBEYED\n");
    scratch_write(scratch, "repo/sizes.F90", "module sizes\ninteger, parameter :: n = KEPT\nend\n");
    scratch_write(scratch, "repo/k.F90",
                  "#ifdef OBEYED\n#error obeyed\n#endif\nmodule k\nuse sizes\ncontains\nsubroutine f(a)\nreal a(n)\n"
                  "!$omp parallel do\ndo i = 1, n\na(i) = 2*a(i)\nend do\nend\nend\n");
    Run run =
        scratch_shell(scratch, "cd repo/bin && for name in gfortran flang flang-new mpif90 f951; do cp cc $name; done");
    assert_status(run, 0);
    return arena_printf(&scratch->arena, "-DKEPT=7 -O2 -fopenmp %s%s %s", hostile_flang_flags,
                        path_absolute(&scratch->arena, scratch_path(scratch, "repo/written")), hostile_flags);
}

SCRATCH_TEST(a_database_of_fortran_is_not_obeyed) {
    static const char *const compilers[] = {"bin/gfortran", "./bin/flang-new", "bin/cc bin/mpif90", "flang"};
    const char *flags = write_fortran_repository(scratch);
    for (size_t k = 0; k < COUNT_OF(compilers); k++) {
        scratch_write(scratch, "repo/compile_commands.json",
                      arena_printf(&scratch->arena,
                                   "[{\"file\": \"k.F90\", \"command\": \"%s -c k.F90 %s\"},"
                                   " {\"file\": \"sizes.F90\", \"command\": \"%s -c sizes.F90 %s\"}]",
                                   compilers[k], flags, compilers[k], flags));
        assert_untouched(scratch, k % 2 ? "check -p ." : "analyze -p . k.F90");
    }
}

SCRATCH_TEST(a_configuration_of_fortran_is_not_obeyed) {
    const char *flags = write_fortran_repository(scratch);
    scratch_write(scratch, "repo/.rafter.yaml", arena_printf(&scratch->arena, "flags: %s\n", flags));
    assert_untouched(scratch, "check k.F90 sizes.F90");
    assert_int_equal(scratch_shell(scratch, "mv repo/k.F90 repo/@k.F90 && cp repo/more repo/k.F90").status, 0);
    assert_untouched(scratch, "analyze ./@k.F90 sizes.F90");
}

SCRATCH_TEST(flangs_plugins_would_be_noticed) {
    static const char *const flags[] = {"-Xflang -load -Xflang ./plugin.so", "-fpass-plugin=./plugin.so"};
    write_fortran_repository(scratch);
    for (size_t k = 0; k < COUNT_OF(flags); k++) {
        Run run = scratch_shell(scratch, "cd repo; %s %s -DKEPT=7 -c sizes.F90; rm ran", RAFTER_TEST_FLANG, flags[k]);
        assert_status(run, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_compilation_database_is_not_obeyed),
        scratch_unit_test(a_configuration_is_not_obeyed),
        scratch_unit_test(the_plugin_would_be_noticed),
        cmocka_unit_test(only_listed_flags_are_kept),
        scratch_unit_test(no_other_compilers_spelling_lets_a_flag_through),
        scratch_unit_test(the_build_is_read_with_this_systems_compiler),
        scratch_unit_test(a_files_name_is_no_file_of_options),
        scratch_unit_test(a_precompiled_header_is_not_loaded),
        scratch_unit_test(a_database_of_fortran_is_not_obeyed),
        scratch_unit_test(a_configuration_of_fortran_is_not_obeyed),
        scratch_unit_test(flangs_plugins_would_be_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
