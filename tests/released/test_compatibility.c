/* What each release wrote still opens whole, and what it offered is still there: see tests/inputs/released. */
#include "analyzer/check/baseline.h"
#include "analyzer/cli/command.h"
#include "tests/support/run.h"

#include <glob.h>
#include <string.h>

static StringList matches(Arena *arena, const char *pattern) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found))
        fail_msg("nothing matches %s", pattern);
    StringList paths = {0};
    for (size_t k = 0; k < found.gl_pathc; k++)
        VEC_PUSH(arena, paths, arena_strdup(arena, found.gl_pathv[k]));
    globfree(&found);
    return paths;
}

/* Makes the scratch folder a copy of a release's. */
static void enter(Scratch *scratch, const char *folder) {
    Run run = scratch_shell(scratch,
                            "find . -mindepth 1 -maxdepth 1 ! -name tests ! -name .home -exec rm -r {} + && cp -r %s/. "
                            ". && chmod -R u+w . && mv config.yaml .rafter.yaml",
                            folder);
    assert_status(run, 0);
}

/* A test whose body runs once in the folder of each release. */
#define RELEASE_TEST(name)                                                                                             \
    static void name##_for(Scratch *scratch);                                                                          \
    SCRATCH_TEST(name) {                                                                                               \
        StringList folders = matches(&scratch->arena, "tests/inputs/released/*/");                                     \
        VEC_EACH (folder, folders) {                                                                                   \
            print_message("%s\n", *folder);                                                                            \
            enter(scratch, *folder);                                                                                   \
            name##_for(scratch);                                                                                       \
        }                                                                                                              \
    }                                                                                                                  \
    static void name##_for(Scratch *scratch)

static json_t *stored(Scratch *scratch, const char *name) {
    json_t *root = json_loads(scratch_read(scratch, name), 0, NULL);
    assert_non_null(root);
    VEC_PUSH(&scratch->arena, scratch->parsed, root);
    return root;
}

/* Whether `now` holds all that `before` does. Objects may gain fields, lists may gain items, and null may get a value.
 */
static bool holds(json_t *now, json_t *before) {
    const char *key;
    size_t index, at = 0;
    json_t *item;
    json_object_foreach (before, key, item)
        if (!holds(json_object_get(now, key), item))
            return false;
    json_array_foreach (before, index, item) {
        while (at < json_array_size(now) && !holds(json_array_get(now, at), item))
            at++;
        if (at++ == json_array_size(now))
            return false;
    }
    if (json_is_object(before) || json_is_array(before))
        return now && json_typeof(now) == json_typeof(before);
    return now && (json_is_null(before) || json_equal(now, before));
}

static void assert_holds(json_t *now, json_t *before, const char *file) {
    const char *key;
    json_t *item;
    assert_true(json_object_size(before));
    json_object_foreach (before, key, item)
        if (!holds(json_object_get(now, key), item))
            fail_msg("%s: some of `%s` is lost or changed", file, key);
}

RELEASE_TEST(targets_keep_every_figure) {
    StringList paths = matches(&scratch->arena, scratch_path(scratch, "*.yaml"));
    VEC_EACH (path, paths) {
        const char *file = path_name(*path);
        Run run = RAFTER(scratch, "targets", "show", file, "--format", "json");
        assert_status(run, 0);
        assert_string_equal(run.err, "");
        const char *shown =
            arena_printf(&scratch->arena, "shown/%.*s.json", (int)(strlen(file) - strlen(".yaml")), file);
        assert_holds(json_at(run.json, "target"), json_at(stored(scratch, shown), "target"), file);

        /* JSON leaves out some flags, and the machine that was probed. */
        run = scratch_shell(scratch,
                            "rafter targets show %s --format yaml > now && grep -oE '\\w+: true|^machine: .*' %s | "
                            "while read -r said; do grep -qF \"$said\" now || echo \"$said\"; done",
                            file, file);
        assert_status(run, 0);
        assert_string_equal(run.out, "");

        run = RAFTER(scratch, "solver.c", "--target", file, "--format", "json");
        assert_status(run, 0);
        assert_true(run_number(&run, "functions.0.expected_seconds") > 0);
    }
}

RELEASE_TEST(saved_results_merge_whole) {
    StringList paths = matches(&scratch->arena, scratch_path(scratch, "results/*"));
    Run run = RAFTER(scratch, "check", "--merge", "results", "--format", "json");
    assert_status(run, 0);
    VEC_EACH (path, paths) {
        json_t *before = stored(scratch, *path);
        json_object_del(before, "directory");
        assert_holds(run.json, before, *path);
    }
}

RELEASE_TEST(a_baseline_is_read_whole) {
    Error err = {0};
    const char *again = scratch_path(scratch, "again.json");
    const Baseline *baseline = baseline_read(&scratch->arena, scratch_path(scratch, "baseline.json"), &err);
    assert_string_equal(err.message, "");
    json_t *before = stored(scratch, "baseline.json");
    Results results = {.target = json_pack("{ss}", "name", baseline->target_name),
                       .release = baseline->release,
                       .diagnostics = baseline->diagnostics,
                       .nests = baseline->nests};
    VEC_EACH (diagnostic, results.diagnostics)
        diagnostic->finding.severity = SEVERITY_WARNING;
    assert_true(baseline_write(&scratch->arena, again, &results, &err));
    results_release(&results);
    assert_holds(stored(scratch, again), before, "baseline.json");
}

/* If the first half fails after a correction to the models, raise RELEASE_MODEL. */
RELEASE_TEST(a_baseline_passes_its_code_and_fails_worse) {
    Run run = RAFTER(scratch, "check", "solver.c", "--baseline", "baseline.json", "--werror");
    assert_status(run, 0);
    assert_string_equal(run.err, "");
    assert_contains(run.out, "in the baseline");
    run = scratch_shell(scratch,
                        "echo 'void added(double a[4000][4000]) { for (int j = 0; j < 4000; j++) for (int i = 0; i < "
                        "4000; i++) a[i][j] *= 2; }' >> solver.c && rafter check solver.c --baseline baseline.json");
    assert_status(run, 1);
    assert_contains(run.out, "[new,-Wstrided-access]");
}

/* A release that adds settings adds a test like this one. */
SCRATCH_TEST(every_setting_of_the_first_release_takes_effect) {
    enter(scratch, "tests/inputs/released/cab6ad3");
    Run run = RAFTER(scratch, "solver.c", "--format", "json");
    assert_string_equal(run_string(&run, "target.name"), "epyc-7763");
    assert_near(run_number(&run, "functions.0.sizes.n.value"), 5000, 0);
    scratch_write(scratch, "k.c",
                  "#if !defined NDEBUG || __STDC_VERSION__ != 201112\n#error the flags are lost\n#endif\n"
                  "double table_lookup(double);\n"
                  "void f(int n, double *a) {\n#pragma omp parallel for\n"
                  "    for (int i = 0; i < n; i++) a[i] = table_lookup(a[i]);\n}\n");
    run = RAFTER(scratch, "k.c", "--format", "json");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 20 * 4000, 0);
    assert_near(run_number(&run, "functions.0.threads"), 1, 0);

    scratch_write(scratch, "third_party/broken.c", "int x = ;\n");
    scratch_write(
        scratch, "k.c",
        "float f(const float *a) {\n    float s = 0;\n"
        "    for (int t = 0; t < 100000; t++)\n        for (int i = 0; i < 1000; i++) s += a[i];\n    return s;\n}\n");
    run = scratch_shell(scratch, "rm tests && rafter check . -Wall");
    assert_status(run, 0);
    assert_null(strstr(run.out, "low-ceiling"));
    assert_contains(RAFTER(scratch, "check", "k.c", "-Wall", "-Wlow-ceiling").out, "low-ceiling");
}

static void check_options(Scratch *scratch, const char *name, json_t *options) {
    const Command *command = command_find(name);
    if (!command)
        fail_msg("the command `%s` is gone", name);
    StringList offered = {0};
    OptionTable table = option_table();
    VEC_EACH (option, table) {
        StringList spellings = option_spellings(&scratch->arena, option);
        VEC_EACH (spelling, spellings)
            if (command && option->commands & command->id)
                VEC_PUSH(&scratch->arena, offered, *spelling);
    }
    size_t index;
    json_t *option;
    json_array_foreach (options, index, option)
        if (!strings_contain(&offered, json_string_value(option)))
            fail_msg("`rafter %s` has lost %s", name, json_string_value(option));
}

/* `path` is keys joined by points. Any one item of a list will do. */
static bool has_field(json_t *value, const char *path) {
    size_t index, length = strcspn(path, ".");
    json_t *item;
    json_array_foreach (value, index, item)
        if (has_field(item, path))
            return true;
    item = json_object_getn(value, path, length);
    return item && (!path[length] || has_field(item, path + length + 1));
}

static void check_fields(Scratch *scratch, const char *command, json_t *fields) {
    Run run = scratch_shell(scratch, "rafter %s solver.c --format json", command);
    assert_status(run, 0);
    size_t index;
    json_t *field;
    json_array_foreach (fields, index, field)
        if (!has_field(run.json, json_string_value(field)))
            fail_msg("`rafter %s` has lost the field %s", command, json_string_value(field));
}

RELEASE_TEST(options_fields_and_targets_still_exist) {
    json_t *interface = stored(scratch, "interface.json"), *item;
    assert_int_equal(json_object_size(interface), 3); /* a further section needs a check here */
    const char *command;
    json_object_foreach (json_at(interface, "options"), command, item)
        check_options(scratch, command, item);
    json_object_foreach (json_at(interface, "fields"), command, item)
        check_fields(scratch, command, item);
    size_t index;
    json_array_foreach (json_at(interface, "targets"), index, item) {
        Run run = RAFTER(scratch, "targets", "show", json_string_value(item));
        assert_status(run, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(targets_keep_every_figure),
        scratch_unit_test(saved_results_merge_whole),
        scratch_unit_test(a_baseline_is_read_whole),
        scratch_unit_test(a_baseline_passes_its_code_and_fails_worse),
        scratch_unit_test(every_setting_of_the_first_release_takes_effect),
        scratch_unit_test(options_fields_and_targets_still_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
