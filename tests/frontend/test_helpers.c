/* However a file is compiled and indexed, the result is that of Clang and rafter-index, each run as a program. */
#include "tests/support/run.h"

static const char *const commands[] = {
    "examples/matmul.c --format json",
    "vector.cpp --format json",
    "threads.c --format json",
    "examples/matmul.c --format json -- -mllvm -stats",
    "examples/matmul.c -- -march=no-such",
    "examples/matmul.c -- --target=no-such",
    "examples/matmul.c -- -std=no-such -Xclang -no-such",
    "broken.c",
    "examples/matmul.c -- -fno-such-flag",
};

static void write_sources(Scratch *scratch) {
    scratch_write(scratch, "vector.cpp",
                  "#include <array>\n"
                  "template <class T> static void twice(T &all) { for (auto &x : all) x *= 2; }\n"
                  "// rafter: n=100\n"
                  "void f(int n, std::array<double, 8> *a) { for (int i = 0; i < n; i++) twice(a[i]); }\n");
    scratch_write(scratch, "threads.c",
                  "void f(int n, double *a) {\n#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] *= 2;\n}\n");
    scratch_write(scratch, "broken.c", "int f(void) { return a + b; }\n");
}

/* `change` is done to a copy of the programs. */
static const char *install(Scratch *scratch, const char *name, const char *change) {
    const char *built = path_folder(&scratch->arena, RAFTER_BINARY);
    Run copy = scratch_shell(scratch, "mkdir %s && cd %s && cp '%s'/rafter . && ln -s '%s'/rafter-* . && %s", name,
                             name, built, built, change);
    assert_status(copy, 0);
    return name;
}

SCRATCH_TEST(every_way_gives_the_same_result) {
    write_sources(scratch);
    const char *apart = install(scratch, "apart", "rm -f *.so rafter-compile");
    const char *const others[] = {
        install(scratch, "forked", "true"),
        install(scratch, "programs", "rm *.so"),
        install(scratch, "unloadable", "rm -f rafter-compile.so && echo text >rafter-compile.so"),
        install(
            scratch, "crashing",
            "rm -f rafter-compile* && printf '#!/bin/sh\\nkill -SEGV $$' >rafter-compile && chmod +x rafter-compile"),
    };
    for (size_t c = 0; c < COUNT_OF(commands); c++) {
        Run wanted = scratch_shell(scratch, "%s/rafter --target toy.yaml %s", apart, commands[c]);
        assert_true(wanted.status ? *wanted.err : *wanted.out);
        for (size_t k = 0; k < COUNT_OF(others); k++) {
            Run run = scratch_shell(scratch, "%s/rafter --target toy.yaml %s", others[k], commands[c]);
            assert_status(run, wanted.status);
            assert_string_equal(run.out, wanted.out);
            assert_string_equal(run.err, wanted.err);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_unit_test(every_way_gives_the_same_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
