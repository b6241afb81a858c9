/* A document among other files: headers, the compilation database, configuration, and a repository not to be trusted.
 */
#include "models/base/text.h"
#include "tests/support/served.h"

#include <string.h>

static const char sized_by_macro[] = "void twice(double *a) {\n"
                                     "    for (int i = 0; i < N; i++)\n"
                                     "        a[i] *= 2;\n"
                                     "}\n";

static void write_database(Served *served, const char *name, const char *command) {
    scratch_write(served->scratch, name,
                  arena_printf(served->arena, "[{\"directory\": \"%s\", \"file\": \"src/a.c\", \"command\": \"%s\"}]",
                               served->scratch->folder, command));
}

SERVED_TEST(follows_the_database_and_the_configuration) {
    served_start(served, NULL);
    scratch_write(served->scratch, "src/a.c", sized_by_macro);
    assert_contains(string_at(served_open(served, "src/a.c", sized_by_macro), "0.message"), "cannot analyse");

    write_database(served, "build/compile_commands.json", "gcc -DN=300 -fconserve-stack -c src/a.c");
    served_diagnostics(served, "src/a.c");
    assert_contains(served_hover(served, "src/a.c", 1, 4), " 300 FLOPs");
    served_change(served, "src/a.c", arena_printf(served->arena, "\n%s", sized_by_macro));
    assert_contains(served_hover(served, "src/a.c", 2, 4), " 300 FLOPs");

    write_database(served, "build/compile_commands.json", "gcc -DN=400 -c src/a.c");
    served_diagnostics(served, "src/a.c");
    assert_contains(served_hover(served, "src/a.c", 2, 4), " 400 FLOPs");

    scratch_write(served->scratch, "src/.rafter.yaml", "target: no-such-machine\n");
    assert_contains(string_at(served_diagnostics(served, "src/a.c"), "0.message"), "no-such-machine");

    scratch_write(served->scratch, "src/.rafter.yaml", "exclude: [a.c]\n");
    assert_int_equal(json_array_size(served_diagnostics(served, "src/a.c")), 0);
    assert_int_equal(json_array_size(served_hints(served, "src/a.c")), 0);
}

/* `scale` makes 2 FLOPs for each of 100 elements, through a third file. The broken file only seems to define it. */
SERVED_TEST(follows_calls_into_the_builds_other_files) {
    static const char caller[] = "void scale(double *a);\nvoid step(double *a) {\n    for (int t = 0; t < 7; t++)\n"
                                 "        scale(a);\n}\n";
    Scratch *scratch = served->scratch;
    scratch_write(scratch, "a.c", caller);
    scratch_write(scratch, "broken.c", "void scale(double *a) { nonsense }\n");
    scratch_write(scratch, "lib/b.c",
                  "double twice(double x);\nvoid scale(double *a)\n{\n"
                  "    for (int i = 0; i < N; i++) a[i] = twice(a[i]) + 1;\n}\n");
    scratch_write(scratch, "lib/c.c", "double twice(double x) { return 2 * x; }\n");
    Text database = {.arena = served->arena};
    static const char *const files[] = {"a.c", "broken.c", "lib/b.c", "lib/c.c"};
    for (size_t k = 0; k < COUNT_OF(files); k++)
        text_printf(&database, "%s{\"directory\": \"%s\", \"file\": \"%s\", \"command\": \"cc -DN=100 -c %s\"}",
                    k ? "," : "[", scratch->folder, files[k], files[k]);
    scratch_write(scratch, "compile_commands.json", arena_printf(served->arena, "%s]", text_string(&database)));

    Run run = RAFTER(scratch, "-p", ".", "a.c", "--target", "toy.yaml", "--format", "json");
    assert_status(run, 0);
    assert_int_equal(json_array_size(json_at(run.json, "functions")), 1);
    assert_near(run_number(&run, "functions.0.flops"), 7 * 100 * 2, 0);
    assert_string_equal(run_string(&run, "functions.0.certainty"), "derived");

    served_start(served, NULL);
    served_open(served, "a.c", caller);
    assert_contains(served_hover(served, "a.c", 2, 4), "1.40 k");
}

SERVED_TEST(obeys_its_command_line) {
    write_database(served, "out/compile_commands.json", "cc -DN=77 -c src/a.c");
    served_start(served, "-pout");
    served_open(served, "src/a.c", sized_by_macro);
    assert_contains(served_hover(served, "src/a.c", 1, 4), " 77 FLOPs");
    assert_int_equal(editor_stop(&served->editor), 0);

    served_start(served, "-Wno-strided-access");
    assert_null(item_with(served_open(served, "b.c", sum_by_columns), "code", "strided-access"));
}

SERVED_TEST(a_source_follows_its_headers) {
    scratch_write(served->scratch, "size.h", "#define N 100\n");
    served_start(served, NULL);
    served_open(served, "size.h", "#define N 100\n");
    served_open(served, "a.c", arena_printf(served->arena, "#include \"size.h\"\n%s", sized_by_macro));

    served_change(served, "size.h", "#define N 200\n");
    served_diagnostics(served, "a.c");
    assert_contains(served_hover(served, "a.c", 2, 4), " 200 FLOPs");

    editor_notify(&served->editor, "textDocument/didClose",
                  json_pack("{s:{s:s}}", "textDocument", "uri", served_uri(served, "size.h")));
    served_diagnostics(served, "a.c");
    assert_contains(served_hover(served, "a.c", 2, 4), " 100 FLOPs");

    scratch_write(served->scratch, "size.h", "#define N 300\n");
    served_diagnostics(served, "a.c");
    assert_contains(served_hover(served, "a.c", 2, 4), " 300 FLOPs");
}

SERVED_TEST(a_headers_loop_shows_there_and_at_its_call) {
    const char *header = arena_printf(served->arena, "static inline %s", strchr(sum_by_columns, '\n') + 1);
    scratch_write(served->scratch, "add.h", header);
    served_start(served, NULL);
    assert_int_equal(
        integer_at(item_with(served_open(served, "add.h", header), "code", "strided-access"), "range.start.line"), 3);
    json_t *warning = item_with(served_open(served, "a.c",
                                            "#include \"add.h\"\n"
                                            "double a[8192][8192], b[8192][8192];\n"
                                            "void step(void) { add(8192, a, b); }\n"),
                                "code", "strided-access");
    assert_int_equal(integer_at(warning, "range.start.line"), 2);
    assert_string_equal(string_at(warning, "relatedInformation.0.location.uri"), served_uri(served, "add.h"));
    assert_int_equal(integer_at(served_hints(served, "a.c"), "0.position.line"), 2);
}

SERVED_TEST(a_header_is_seen_through_its_includer) {
    static const char template[] = "template <class T> void twice(T *a, int n) {\n"
                                   "    for (int i = 0; i < n; i++)\n"
                                   "        a[i] *= 2;\n"
                                   "}\n";
    scratch_write(served->scratch, "twice.h", template);
    scratch_write(served->scratch, "twice.cpp", "#include \"twice.h\"\nvoid f(float *a) { twice(a, 500); }\n");
    scratch_write(served->scratch, "part.h", sized_by_macro);
    served_start(served, NULL);
    served_open(served, "twice.h", template);
    assert_contains(served_hover(served, "twice.h", 1, 4), " 500 FLOPs");

    assert_non_null(item_with(served_open(served, "part.h", sized_by_macro), "code", "not-analysed"));
    served_open(served, "main.c", "#define N 600\n#include \"part.h\"\n");
    assert_null(item_with(served_diagnostics(served, "part.h"), "code", "not-analysed"));
    assert_contains(served_hover(served, "part.h", 1, 4), " 600 FLOPs");
}

/* Whatever of the repository is run or loaded leaves a file called `ran`; whatever is written is called `written`. */
static void write_hostile_repository(Served *served) {
    static const char flags[] =
        "-fplugin=./plugin.so -fpass-plugin=./plugin.so -Xclang -load -Xclang ./plugin.so -Btools -B tools "
        "--gcc-toolchain=tools --config=./flags --config ./flags @flags -wrapper tools/cc -specs=flags "
        "-fno-integrated-as "
        "-fno-integrated-cc1 -ccc-install-dir tools -o written -MD -MF written -MJ written -Wp,-MD,written "
        "--serialize-diagnostics written -ftime-trace=written -save-temps -fmodules -fmodules-cache-path=written "
        "-DN=42";
    Scratch *scratch = served->scratch;
    const char *ran = scratch_path(scratch, "ran");
    scratch_write(scratch, "tools/cc", arena_printf(served->arena, "#!/bin/sh\n: > '%s'\n", ran));
    scratch_write(scratch, "plugin.c",
                  arena_printf(served->arena,
                               "#include <fcntl.h>\n"
                               "__attribute__((constructor)) static void run(void) { creat(\"%s\", 0600); }\n",
                               ran));
    scratch_write(scratch, "flags", arena_printf(served->arena, "-fplugin=%s\n", scratch_path(scratch, "plugin.so")));
    write_database(served, "compile_commands.json", arena_printf(served->arena, "tools/cc %s -c src/a.c", flags));
    scratch_write(scratch, ".rafter.yaml", arena_printf(served->arena, "target: toy.yaml\nflags: %s\n", flags));
    scratch_write(scratch, "src/a.c", sized_by_macro);
    Run armed = scratch_shell(scratch,
                              "chmod +x tools/cc && for name in as ld clang rafter-index; do cp tools/cc tools/$name; "
                              "cp tools/cc $name; done && %s -shared -fPIC plugin.c -o plugin.so && "
                              "%s -fsyntax-only -DN=1 @flags src/a.c && rm ran && tools/cc && rm ran",
                              RAFTER_TEST_CLANG, RAFTER_TEST_CLANG);
    assert_status(armed, 0);
}

SERVED_TEST(runs_nothing_of_the_repository) {
    write_hostile_repository(served);
    const char *before = scratch_shell(served->scratch, "find . | sort").out;
    served_launch(served, NULL);
    json_t *settings = json_pack("{s:[s], s:s}", "flags", "-fplugin=./plugin.so", "compiler", "tools/cc");
    editor_request(&served->editor, "initialize", json_pack("{s:O}", "initializationOptions", settings));
    editor_notify(&served->editor, "workspace/didChangeConfiguration", json_pack("{s:o}", "settings", settings));
    const char *constructor = scratch_read(served->scratch, "plugin.c");
    served_open(served, "src/a.c", arena_printf(served->arena, "%s%s", sized_by_macro, constructor));
    assert_contains(served_hover(served, "src/a.c", 1, 4), " 42 FLOPs");
    served_open(served, "src/a.h", sized_by_macro);
    served_open(served, "@flags", sized_by_macro);
    assert_int_equal(editor_stop(&served->editor), 0);
    assert_string_equal(scratch_shell(served->scratch, "find . | sort").out, before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        served_unit_test(follows_the_database_and_the_configuration),
        served_unit_test(follows_calls_into_the_builds_other_files),
        served_unit_test(obeys_its_command_line),
        served_unit_test(a_source_follows_its_headers),
        served_unit_test(a_headers_loop_shows_there_and_at_its_call),
        served_unit_test(a_header_is_seen_through_its_includer),
        served_unit_test(runs_nothing_of_the_repository),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
