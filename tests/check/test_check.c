/* `rafter check`: its formats, switches, projects and baselines. */
#include "analyzer/check/line_hash.h"
#include "tests/support/run.h"

#include "models/base/text.h"

#include <string.h>

#define CHECK(...) RAFTER(scratch, "check", "--target", "toy.yaml", __VA_ARGS__)

/* On the toy target its columns outgrow L1, so it walks them at a loss. */
#define COLUMNS(name)                                                                                                  \
    "void " name "(double a[1000][1000]) {\n"                                                                          \
    "    for (int j = 0; j < 1000; j++)\n"                                                                             \
    "        for (int i = 0; i < 1000; i++)\n"                                                                         \
    "\t/* \xc3\xa9 */ a[i][j] *= 2;\n"                                                                                 \
    "}\n"

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

SCRATCH_TEST(a_warning_looks_like_a_compilers) {
    scratch_write(scratch, "k.c", COLUMNS("f"));
    Run run = CHECK("k.c");
    assert_status(run, 0);
    assert_contains(run.out, "k.c:4:11: warning: ");
    assert_contains(run.out, "[-Wstrided-access]\n"
                             "    4 |         /* \xc3\xa9 */ a[i][j] *= 2;\n"
                             "      |                 ^~~~~~~\n");
    assert_contains(run.out, "1 warning in 1 file, for toy.\n");
    run = CHECK("k.c", "--werror");
    assert_status(run, 1);
    assert_contains(run.out, "[-Werror,-Wstrided-access]");
}

SCRATCH_TEST(warnings_can_be_switched_off) {
    scratch_write(scratch, "k.c",
                  "// rafter: ignore strided-access, memory-bound -- by design\n" COLUMNS("f") COLUMNS("g"));
    Run run = CHECK("k.c", "--format", "json");
    assert_int_equal(json_array_size(json_at(run.json, "findings")), 1);
    assert_string_equal(run_string(&run, "findings.0.function"), "g");
    assert_int_equal(occurrences(CHECK("k.c", "-Wno-strided-access").out, "strided-access"), 0);
    scratch_write(scratch, ".rafter.yaml", "rules: {strided-access: off}\n");
    assert_int_equal(occurrences(CHECK("k.c").out, "strided-access"), 0);
    assert_int_equal(occurrences(CHECK("k.c", "-Wstrided-access").out, "strided-access"), 1);
    scratch_write(scratch, "k.c", "// rafter: ignore\n\n" COLUMNS("f") COLUMNS("g"));
    assert_contains(CHECK("k.c", "-Wstrided-access").out, "No warnings");
    scratch_write(scratch, ".rafter.yaml", "exclude: '*.h'\n");
    scratch_write(scratch, "lib/k.h", "static " COLUMNS("f"));
    scratch_write(scratch, "k.c", "#include \"lib/k.h\"\nvoid g(double a[1000][1000]) { f(a); }\n");
    assert_contains(CHECK("k.c").out, "No warnings");
}

SCRATCH_TEST(sarif_counts_characters_and_escapes_paths) {
    scratch_write(scratch, "my src/k#1.c", COLUMNS("f"));
    Run run = CHECK("my src/k#1.c", "gone.c", "--format", "sarif");
    assert_status(run, 2);
    assert_string_equal(run_string(&run, "version"), "2.1.0");
    assert_string_equal(run_string(&run, "runs.0.results.0.ruleId"), "strided-access");
    assert_string_equal(run_string(&run, "runs.0.results.0.locations.0.physicalLocation.artifactLocation.uri"),
                        "my%20src/k%231.c");
    assert_near(run_number(&run, "runs.0.results.0.locations.0.physicalLocation.region.startColumn"), 10, 0);
    assert_near(run_number(&run, "runs.0.results.0.locations.0.physicalLocation.region.endColumn"), 17, 0);
    assert_true(json_is_false(json_at(run.json, "runs.0.invocations.0.executionSuccessful")));
}

static void write_project(Scratch *scratch) {
    assert_int_equal(scratch_shell(scratch, "cp -rL tests/inputs/project p").status, 0);
    scratch_write(scratch, "p/src/broken.c", "int x = ;\n");
    scratch_write(scratch, "p/vendor/old.c", COLUMNS("old"));
    scratch_write(scratch, "p/.rafter.yaml", "exclude: [vendor/]\n");
    scratch_write(
        scratch, "p/build/compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"../src/broken.c\", \"command\": \"cc -c ../src/broken.c\"},\n"
        " {\"directory\": \".\", \"file\": \"../src/step.c\",\n"
        "  \"command\": \"gcc -I ../include \\\"-DSCALE=(1 + 2)\\\" -fipa-pta -mavx-nonsense -c ../src/step.c\"},\n"
        " {\"directory\": \"../src\", \"file\": \"restart.c\", \"arguments\": [\"mpicc\", \"-I../src/../include\", "
        "\"restart.c\"]},\n"
        " {\"directory\": \"..\", \"file\": \"vendor/old.c\", \"command\": \"cc -c vendor/old.c\"},\n"
        " {\"directory\": \"..\", \"file\": \"start.S\", \"command\": \"cc -c start.S\"}]\n");
}

SCRATCH_TEST(a_project_is_checked_file_by_file) {
    write_project(scratch);
    Run run = CHECK("-p", "p/build", "-j", "3");
    assert_status(run, 2);
    assert_contains(run.err, "p/src/broken.c:1:9: error: expected expression");
    assert_int_equal(occurrences(run.out, "[-Wstrided-access]"), 1);
    assert_contains(run.out, "p/include/columns.h:5:");
    assert_contains(run.out, "[-Wmemory-bound]");
    assert_contains(run.out, "Costliest loops");
    assert_contains(run.out, "in 3 files");
    assert_string_equal(CHECK("-p", "p/build", "-j", "1").out, run.out);
    run = CHECK("-p", "p/build", "p/src/step.c", "p/src/restart.c", "--set", "nn=3");
    assert_status(run, 2);
    assert_contains(run.err, "no file has a size named `nn`");
    run = RAFTER(scratch, "-p", "p/build", "p/src/step.c", "--function", "triad", "--target", "toy.yaml", "--format",
                 "json");
    assert_near(run_number(&run, "functions.0.flops"), 2e7, 0);
}

SCRATCH_TEST(a_file_that_hangs_costs_only_itself) {
    scratch_write(scratch, "src/a.c", "#include \"silent.h\"\n");
    scratch_write(scratch, "src/b.c", COLUMNS("f"));
    assert_int_equal(scratch_shell(scratch, "mkfifo src/silent.h").status, 0);
    Run run = CHECK("src", "--timeout", "10");
    assert_status(run, 2);
    assert_contains(run.err, "src/a.c: error:");
    assert_contains(run.err, "did not finish");
    assert_contains(run.out, "src/b.c:4:11: warning");
}

SCRATCH_TEST(a_nest_skipped_for_its_name_is_mentioned) {
    scratch_write(scratch, "k.c", COLUMNS("init_grid"));
    Run run = CHECK("k.c");
    assert_contains(run.out, "Skipped loops in `init_grid`");
    assert_contains(run.out, "No warnings");
    run = CHECK("k.c", "-Wall");
    assert_null(strstr(run.out, "Skipped"));
    assert_contains(run.out, "k.c:4:11: warning");
}

SCRATCH_TEST(separate_runs_merge) {
    write_project(scratch);
    Run run = scratch_shell(
        scratch, "cd p && rafter check src/step.c -Iinclude -DSCALE=3 --target ../toy.yaml -o ../one.json && cd src && "
                 "rafter check restart.c -I../include --target ../../toy.yaml -o ../../two.json && "
                 "rafter check halve.cpp --target epyc-7763 -o ../../other.json");
    assert_status(run, 0);
    run = RAFTER(scratch, "check", "--merge", "one.json", "two.json", "--werror");
    assert_status(run, 1);
    assert_int_equal(occurrences(run.out, "Wstrided-access]"), 1);
    assert_contains(run.out, "p/include/columns.h:5:");
    run = RAFTER(scratch, "check", "--merge", "one.json", "other.json");
    assert_status(run, 2);
    assert_contains(run.err, "same --target");
    scratch_write(
        scratch, "odd.json",
        "{\"schema\": 1, \"files\": [3], \"nests\": [{}, 1, {\"file\": \"\"}], \"errors\": 4,"
        "\"findings\": [null, {\"function\": \"f\", \"notes\": [1], \"source\": {\"text\": \"\", \"to\": 9}}]}");
    assert_int_equal(RAFTER(scratch, "check", "--merge", "odd.json").status, 0);
    assert_int_equal(RAFTER(scratch, "check", "--merge", "odd.json", "--format", "sarif").status, 0);
}

#define SUM(terms) "void sum(int *a, int *b, int *c) {\n    for (int i = 0; i < 9000; i++) " terms ";\n}\n"

SCRATCH_TEST(a_baseline_fails_only_on_what_is_worse) {
    scratch_write(scratch, "a/src/k.c", COLUMNS("f") SUM("a[i] += b[i]"));
    Run run =
        scratch_shell(scratch, "cp toy.yaml a && rafter check a/src --target a/toy.yaml --write-baseline a/base.json"
                               " && mv a moved");
    assert_status(run, 0);
    const char *gate = "cd moved/src && rafter check k.c --baseline ../base.json --werror %s";

    scratch_write(scratch, "moved/src/k.c",
                  "\n\n" SUM("a[i] = 1;\n for (int i = 0; i < 9000; i++) a[i]+=b[i]") COLUMNS("renamed"));
    run = scratch_shell(scratch, gate, "");
    assert_status(run, 0);
    assert_contains(run.out, "Nothing new in 1 file, for toy; 1 warning in the baseline.");

    scratch_write(scratch, "moved/src/k.c", COLUMNS("copy") COLUMNS("f") SUM("a[i] += b[i]"));
    run = scratch_shell(scratch, gate, "");
    assert_status(run, 1);
    assert_contains(run.out, "k.c:4:11: error:");
    assert_int_equal(occurrences(run.out, "error:"), 1);

    /* 12 bytes an iteration become 16. */
    scratch_write(scratch, "moved/src/k.c", COLUMNS("f") SUM("a[i] += b[i] + c[i]"));
    run = scratch_shell(scratch, gate, "--tolerance 30%");
    assert_status(run, 1);
    assert_contains(run.out, "k.c:7:5: error: this loop's");
    assert_contains(run.out, "[traffic-grew]");
    assert_int_equal(scratch_shell(scratch, gate, "--tolerance 35%").status, 0);
    run = scratch_shell(scratch, gate, "--target epyc-7763");
    assert_status(run, 2);
    assert_contains(run.err, "this baseline is for `toy`");
}

/* Sets a field of a stored file to `value`, which is JSON; NULL removes it. */
static void edit(Scratch *scratch, const char *name, const char *object, const char *key, const char *value) {
    json_t *root = json_loads(scratch_read(scratch, name), 0, NULL);
    if (value)
        assert_int_equal(json_object_set_new(json_at(root, object), key, json_loads(value, JSON_DECODE_ANY, NULL)), 0);
    else
        json_object_del(json_at(root, object), key);
    assert_int_equal(json_dump_file(root, scratch_path(scratch, name), 0), 0);
    json_decref(root);
}

#define GATE(...) CHECK("k.c", "--baseline", "base.json", "--werror", __VA_ARGS__)

SCRATCH_TEST(a_rule_that_the_baseline_never_knew_warns_until_it_is_adopted) {
    scratch_write(scratch, "k.c", SUM("a[i] += b[i]"));
    CHECK("k.c", "--write-baseline", "base.json");
    scratch_write(scratch, "k.c", COLUMNS("f") SUM("a[i] += b[i]"));
    assert_int_equal(GATE(NULL).status, 1);
    edit(scratch, "base.json", "", "rules", NULL); /* the first release had this rule */
    assert_int_equal(GATE(NULL).status, 1);

    edit(scratch, "base.json", "", "rules", "[\"lost-reuse\", \"traffic-grew\", \"of-a-later-release\"]");
    Run run = GATE(NULL);
    assert_status(run, 0);
    assert_contains(run.out, "k.c:4:11: warning: ");
    assert_contains(run.out, "(adopt the rule with --write-baseline)");
    run = GATE("--format", "sarif");
    assert_string_equal(run_string(&run, "runs.0.results.0.level"), "warning");
    scratch_write(scratch, "k.c", COLUMNS("f") SUM("a[i] += b[i] + c[i]"));
    assert_int_equal(GATE(NULL).status, 1);

    CHECK("k.c", "--write-baseline", "base.json");
    assert_contains(GATE(NULL).out, "Nothing new");
    scratch_write(scratch, "k.c", COLUMNS("f") COLUMNS("g") SUM("a[i] += b[i] + c[i]"));
    assert_int_equal(GATE(NULL).status, 1);

    edit(scratch, "base.json", "", "rules", "[3]");
    assert_bad_input(GATE(NULL), "`rules` must be a list of names", "write the file again");
    edit(scratch, "base.json", "", "rules", NULL);
    edit(scratch, "base.json", "", "model", "\"new\"");
    assert_bad_input(GATE(NULL), "`model` must be a whole number", "write the file again");
}

SCRATCH_TEST(corrected_figures_fail_only_loops_that_changed) {
    scratch_write(scratch, "k.c", COLUMNS("f") SUM("a[i] += b[i]"));
    CHECK("k.c", "--write-baseline", "base.json");
    edit(scratch, "base.json", "", "findings", "[]");
    edit(scratch, "base.json", "nests.1.traffic_bytes", "DRAM", "1000");
    Run run = GATE(NULL);
    assert_status(run, 1);
    assert_int_equal(occurrences(run.out, "error:"), 2);

    edit(scratch, "base.json", "", "model", "1000");
    run = GATE(NULL);
    assert_status(run, 0);
    assert_int_equal(occurrences(run.out, "warning:"), 2);
    assert_int_equal(occurrences(run.out, "(renew them with --write-baseline)"), 2);

    scratch_write(scratch, "k.c", COLUMNS("f") COLUMNS("copy") SUM("a[i] += c[i]"));
    run = GATE(NULL);
    assert_status(run, 1);
    assert_int_equal(occurrences(run.out, "warning:"), 1);
    assert_int_equal(occurrences(run.out, "error:"), 2);
}

/* A build keeps the results of files that it did not compile again, whichever release saved them. */
SCRATCH_TEST(a_baseline_from_older_results_claims_only_their_rules) {
    scratch_write(scratch, "k.c", SUM("a[i] += b[i]"));
    scratch_write(scratch, "other.c", SUM("a[i] += b[i]"));
    CHECK("k.c", "-o", "old.json");
    CHECK("other.c", "-o", "new.json");
    edit(scratch, "old.json", "", "rules", "[\"traffic-grew\"]");
    RAFTER(scratch, "check", "--merge", "new.json", "old.json", "-o", "both.json");
    RAFTER(scratch, "check", "--merge", "both.json", "--write-baseline", "base.json");
    scratch_write(scratch, "k.c", COLUMNS("f") SUM("a[i] += b[i]"));
    Run run = GATE(NULL);
    assert_status(run, 0);
    assert_contains(run.out, "a release without this rule");
}

SCRATCH_TEST(a_baseline_needs_a_named_target_and_every_file) {
    scratch_write(scratch, "k.c", COLUMNS("f"));
    Run run = RAFTER(scratch, "check", "k.c", "--write-baseline", "base.json");
    assert_status(run, 2);
    assert_contains(run.err, "named target");
    run = CHECK("k.c", "gone.c", "--write-baseline", "base.json");
    assert_status(run, 2);
    assert_false(file_exists(scratch_path(scratch, "base.json")));
    run = CHECK("--write-baseline", "k.c", "k.c");
    assert_status(run, 2);
    assert_string_equal(scratch_read(scratch, "k.c"), COLUMNS("f"));
    scratch_write(scratch, "base.json", "{\"schema\": 1,\n<<<<<<< HEAD\n");
    assert_contains(CHECK("k.c", "--baseline", "base.json").err, "base.json:2:");
}

/* The expected hashes are those that github/codeql-action publishes with its tests. */
SCRATCH_TEST(sarif_has_the_line_hash_that_github_works_out) {
    Map files = {0};
    const char *path = scratch_write(scratch, "lines", " a\r\nb\r  \t\tc\n d");
    assert_string_equal(line_hash(&scratch->arena, &files, (SourceLoc){path, 1, 1}), "271789c17abda88f:1");
    assert_string_equal(line_hash(&scratch->arena, &files, (SourceLoc){path, 4, 1}), "a23a3dc5e078b07b:1");
    assert_null(line_hash(&scratch->arena, &files, (SourceLoc){path, 5, 1}));
    path = scratch_write(scratch, "k.c", COLUMNS("f"));
    Run run = CHECK("k.c", "--format", "sarif");
    int line = (int)run_number(&run, "runs.0.results.0.locations.0.physicalLocation.region.startLine");
    assert_string_equal(run_string(&run, "runs.0.results.0.partialFingerprints.primaryLocationLineHash"),
                        line_hash(&scratch->arena, &files, (SourceLoc){path, line, 1}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_warning_looks_like_a_compilers),
        scratch_unit_test(warnings_can_be_switched_off),
        scratch_unit_test(sarif_counts_characters_and_escapes_paths),
        scratch_unit_test(a_project_is_checked_file_by_file),
        scratch_unit_test(a_file_that_hangs_costs_only_itself),
        scratch_unit_test(a_nest_skipped_for_its_name_is_mentioned),
        scratch_unit_test(separate_runs_merge),
        scratch_unit_test(a_baseline_fails_only_on_what_is_worse),
        scratch_unit_test(a_rule_that_the_baseline_never_knew_warns_until_it_is_adopted),
        scratch_unit_test(corrected_figures_fail_only_loops_that_changed),
        scratch_unit_test(a_baseline_from_older_results_claims_only_their_rules),
        scratch_unit_test(a_baseline_needs_a_named_target_and_every_file),
        scratch_unit_test(sarif_has_the_line_hash_that_github_works_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
