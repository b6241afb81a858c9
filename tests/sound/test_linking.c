/* Which definition a call reaches when several files of a build have one. */
#include "models/base/text.h"
#include "tests/support/reported.h"

static void write_build(Scratch *scratch, const char *stub_attribute) {
    Arena *arena = &scratch->arena;
    const char *kernel = "%s void kernel(double *a) { for (int i = 0; i < %d; i++) a[i] *= 2; }\n";
    scratch_write(scratch, "main.c", "void kernel(double *a);\ndouble a[4096];\nint main(void) { kernel(a); }\n");
    scratch_write(scratch, "a_stub.c", arena_printf(arena, kernel, stub_attribute, 16));
    scratch_write(scratch, "real.c", arena_printf(arena, kernel, "", 4096));
    const char *files[] = {"main.c", "a_stub.c", "real.c"};
    Text text = {.arena = arena};
    for (size_t k = 0; k < COUNT_OF(files); k++)
        text_printf(&text, "%s{\"directory\": \"%s\", \"file\": \"%s\", \"command\": \"cc -c %s\"}", k ? "," : "[",
                    scratch->folder, files[k], files[k]);
    scratch_write(scratch, "compile_commands.json", arena_printf(arena, "%s]", text_string(&text)));
}

static json_t *analyse_main(Scratch *scratch, const char *files) {
    Run run = scratch_shell(scratch, "'%s' %s -p . --function main --target xeon-8480 --format json", reported_binary(),
                            files);
    assert_status(run, 0);
    return json_at(run.json, "functions.0");
}

SCRATCH_TEST(a_function_that_two_files_define_is_assumed_until_one_is_named) {
    write_build(scratch, "");
    assert_false(reported_is_derived(analyse_main(scratch, "main.c")));
    json_t *named = analyse_main(scratch, "main.c real.c");
    assert_true(reported_is_derived(named));
    assert_int_equal(reported_number(named, "flops"), 4096);
}

SCRATCH_TEST(a_weak_definition_yields_to_a_strong_one) {
    write_build(scratch, "__attribute__((weak))");
    json_t *function = analyse_main(scratch, "main.c");
    assert_true(reported_is_derived(function));
    assert_int_equal(reported_number(function, "flops"), 4096);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_function_that_two_files_define_is_assumed_until_one_is_named),
        scratch_unit_test(a_weak_definition_yields_to_a_strong_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
