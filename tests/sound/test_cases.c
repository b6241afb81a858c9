/* Each comment `// want: WORDS => CONDITION`, or Fortran's `! want:`, in tests/inputs/sound is a test. Rafter runs on
 * that file with those words, and prints JSON unless they name a format or ask for a patch. A condition is clauses
 * joined by `and`, then by `or`:
 *
 *     VALUE == 3e7 [within SHARE]   or != < <= > >=. A value is a path in the first function, as `levels.0.name`;
 *                                   FUNCTION:PATH; changed:PATH, in the first variant with steps; VALUE/VALUE; or one
 *                                   of those that `measure` names
 *     agrees FLOPS FOOTPRINT R W R W   with these counts from a run, and its bytes below each cache of toy.yaml
 *     says TEXT                     the output or a message holds it
 *     omits TEXT                    the output does not hold it
 *     same_results                  the patch applies, compiles, and changes no result */
#include "models/base/text.h"
#include "tests/support/reported.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path, *words, *condition;
    Scratch *scratch;
    ProcessResult ran;
    json_t *report, *listed; /* the functions, or the variants */
} Case;

static StringList split(Arena *arena, const char *text, const char *separator) {
    StringList parts = {0};
    for (const char *end; (end = strstr(text, separator)); text = end + strlen(separator))
        VEC_PUSH(arena, parts, arena_printf(arena, "%.*s", (int)(end - text), text));
    VEC_PUSH(arena, parts, text);
    return parts;
}

static json_t *value_at(Case *test, const char *place) {
    StringList parts = split(&test->scratch->arena, place, ":");
    json_t *item = parts.count == 1 ? json_array_get(test->listed, 0) : reported_named(test->listed, parts.items[0]);
    for (size_t k = 0; !item && text_equal(parts.items[0], "changed") && k < json_array_size(test->listed); k++)
        if (json_string_length(json_at(json_array_get(test->listed, k), "with")))
            item = json_array_get(test->listed, k);
    return json_at(item, VEC_LAST(parts));
}

static double warned_lines(Case *test, const char *rule) {
    Arena *arena = &test->scratch->arena;
    StringList lines = {0};
    size_t k;
    json_t *finding;
    json_array_foreach (json_at(test->report, "findings"), k, finding)
        if (text_equal(json_string_value(json_at(finding, "rule")), rule))
            strings_add_once(arena, &lines, arena_printf(arena, "%.0f", reported_number(finding, "line")));
    return (double)lines.count;
}

static double measure(Case *test, const char *name) {
    StringList ratio = split(&test->scratch->arena, name, "/");
    if (ratio.count == 2)
        return measure(test, ratio.items[0]) / measure(test, ratio.items[1]);
    if (text_equal(name, "status"))
        return test->ran.status;
    if (text_equal(name, "output_bytes"))
        return (double)test->ran.out.length;
    if (text_equal(name, "peak_bytes"))
        return (double)test->ran.peak_bytes;
    if (text_starts_with(name, "warned_lines:"))
        return warned_lines(test, strchr(name, ':') + 1);
    if (text_equal(name, "memory_bytes"))
        return reported_bytes(value_at(test, "levels.-1"));
    if (text_equal(name, "busiest_level_bytes")) {
        double most = 0;
        for (size_t k = 0; k < json_array_size(value_at(test, "levels")); k++)
            most = fmax(most, reported_bytes(json_array_get(value_at(test, "levels"), k)));
        return most;
    }
    assert_true(json_is_number(value_at(test, name)));
    return json_number_value(value_at(test, name));
}

static bool comparison_holds(Case *test, const StringList *words) {
    assert_true(words->count == 3 || words->count == 5);
    const char *name = words->items[0], *relation = words->items[1], *wanted = words->items[2];
    char *end;
    double right = strtod(wanted, &end);
    if (*end) {
        json_t *value = value_at(test, name);
        const char *got = json_is_boolean(value) ? (json_is_true(value) ? "true" : "false") : json_string_value(value);
        print_message("%s is %s\n", name, got ? got : "neither a truth value nor a word");
        return text_equal(got, wanted) == text_equal(relation, "==");
    }
    double got = measure(test, name), share = words->count == 5 ? strtod(words->items[4], NULL) : 0;
    print_message("%s is %.12g\n", name, got);
    if (fabs(got - right) <= share * right)
        return strchr(relation, '=') && *relation != '!';
    return !isnan(got) && (*relation == '!' || *relation == (got < right ? '<' : '>'));
}

static bool agrees(Case *test, const StringList *words) {
    double n[6];
    assert_int_equal(words->count, 1 + COUNT_OF(n));
    for (size_t k = 0; k < COUNT_OF(n); k++)
        n[k] = strtod(words->items[k + 1], NULL);
    json_t *truth = json_pack("{sf sf s[{sf sf} {sf sf}]}", "flops", n[0], "footprint_bytes", n[1], "caches",
                              "read_bytes", n[2], "write_bytes", n[3], "read_bytes", n[4], "write_bytes", n[5]);
    VEC_PUSH(&test->scratch->arena, test->scratch->parsed, truth);
    const char *difference = reported_difference(&test->scratch->arena, json_array_get(test->listed, 0), truth, 0);
    if (difference)
        print_message("%s\n", difference);
    return !difference;
}

static bool same_results(Case *test) {
    if (test->ran.status != 0 || !test->ran.out.length)
        return false;
    const char *name = strstr(test->words, "--function ") + strlen("--function ");
    scratch_write(test->scratch, "change.patch", test->ran.out.bytes);
    Run run = scratch_shell(test->scratch,
                            "run() { '%s' -w -fopenmp -DFUNCTION=%.*s \"$1\" print_results.c -lm -o run && ./run; }; "
                            "file=%s; run $file >before && patch -s $file change.patch && run $file >after && "
                            "cmp before after",
                            RAFTER_TEST_CLANG, (int)strcspn(name, " "), name, path_name(test->path));
    print_message("%s%s", run.out, run.err);
    return run.status == 0;
}

static bool clause_holds(Case *test, const char *clause) {
    StringList words = split(&test->scratch->arena, clause, " ");
    if (text_equal(clause, "same_results"))
        return same_results(test);
    if (text_starts_with(clause, "says "))
        return strstr(test->ran.out.bytes, clause + strlen("says ")) ||
               strstr(test->ran.err.bytes, clause + strlen("says "));
    if (text_starts_with(clause, "omits "))
        return !strstr(test->ran.out.bytes, clause + strlen("omits "));
    return text_starts_with(clause, "agrees ") ? agrees(test, &words) : comparison_holds(test, &words);
}

static void run_rafter(Case *test) {
    Scratch *scratch = test->scratch;
    Run copied = scratch_shell(scratch, "cp %s tests/inputs/sound/harness/* .", test->path);
    assert_status(copied, 0);
    int command = text_starts_with(test->words, "--") ? 0 : (int)strcspn(test->words, " ");
    bool as_json = !strstr(test->words, "--format") && !strstr(test->words, "--emit-patch");
    const char *line[] = {"bash", "-c",
                          arena_printf(&scratch->arena, "exec '%s' %.*s %s %s %s", reported_binary(), command,
                                       test->words, path_name(test->path), as_json ? "--format json" : "",
                                       test->words + command)};
    ProcessRequest request = {.folder = scratch->folder, .environment = scratch->environment, .most_seconds = 600};
    strings_append(&scratch->arena, &request.words, line, COUNT_OF(line));
    assert_true(process_run(&scratch->arena, &request, &test->ran, &(Error){0}));
    assert_int_equal(test->ran.end, PROCESS_EXITED);
    test->report = json_loadb(test->ran.out.bytes, test->ran.out.length, 0, NULL);
    VEC_PUSH(&scratch->arena, scratch->parsed, test->report);
    json_t *variants = json_object_get(test->report, "variants");
    test->listed = variants ? variants : json_object_get(test->report, "functions");
}

static void want_holds(void **state) {
    Case *test = *state;
    run_rafter(test);
    StringList alternatives = split(&test->scratch->arena, test->condition, " or ");
    VEC_EACH (alternative, alternatives) {
        StringList clauses = split(&test->scratch->arena, *alternative, " and ");
        size_t held = 0;
        while (held < clauses.count && clause_holds(test, clauses.items[held]))
            held++;
        if (held == clauses.count)
            return;
    }
    fail_msg("%s => %s\n%s", test->words, test->condition, test->ran.err.bytes);
}

static int case_setup(void **state) { return scratch_setup((void **)&((Case *)*state)->scratch); }
static int case_teardown(void **state) { return scratch_teardown((void **)&((Case *)*state)->scratch); }

int main(void) {
    Arena arena = {0};
    VEC(struct CMUnitTest) tests = {0};
    glob_t files;
    bool found = glob("tests/inputs/sound/*.[cfF]*", 0, NULL, &files) == 0;
    for (size_t k = 0; found && k < files.gl_pathc; k++) {
        const char *path = files.gl_pathv[k];
        Bytes content = {"", 0};
        found = file_read(&arena, path, 1 << 20, &content, &(Error){0});
        StringList lines = split(&arena, content.bytes, "\n");
        for (size_t at = 0; at < lines.count; at++) {
            if (!text_starts_with(lines.items[at], "// want: ") && !text_starts_with(lines.items[at], "! want: "))
                continue;
            StringList sides = split(&arena, strchr(lines.items[at], ':') + strlen(": "), " => ");
            Case *test = ARENA_NEW(&arena, Case);
            *test = (Case){.path = path, .words = sides.items[0], .condition = VEC_LAST(sides)};
            const char *name = arena_printf(&arena, "%s:%zu", path, at + 1);
            VEC_PUSH(&arena, tests, (struct CMUnitTest){name, want_holds, case_setup, case_teardown, test});
        }
    }
    int failed = found && tests.count ? _cmocka_run_group_tests("cases", tests.items, tests.count, NULL, NULL) : 1;
    globfree(&files);
    arena_release(&arena);
    return failed != 0;
}
