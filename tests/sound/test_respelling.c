/* Code that is spelled in another way gets the same figures, findings and winner. White space and names can be changed
 * in code of your choice too, with RAFTER_FILES and RAFTER_FLAGS as in test_physics.c. */
#include "models/base/text.h"
#include "tests/support/random_program.h"
#include "tests/support/reported.h"
#include "tests/support/respell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRAMS = 16, TUNED_IN_FILE = 2 };

typedef enum { SPACING, NAMES, POINTERS, SPLIT, INLINED, RESPELLING_COUNT } Respelling;

static const struct {
    const char *name;
    ProgramSpelling spelling;
} respellings[RESPELLING_COUNT] = {
    [SPACING] = {"white space and comments", SPELLING_PLAIN},    [NAMES] = {"other names", SPELLING_PLAIN},
    [POINTERS] = {"pointers for subscripts", SPELLING_POINTERS}, [SPLIT] = {"a loop split in two", SPELLING_SPLIT},
    [INLINED] = {"a helper inlined by hand", SPELLING_INLINED},
};

typedef struct {
    const char *words;
    Run run;
} KeptRun;

/* The code in `first`, which is analysed once for all its respellings. */
typedef struct {
    const char *flags;
    VEC(KeptRun) runs;
} Original;

typedef struct {
    Scratch *scratch;
    Original *original;
    Respelling respelling;
    /* The loops are other loops, so that the model draws other samples, and a finding may come twice. */
    bool is_restructured;
    int functions, findings, different, reuse_assumed;
} Comparison;

static Run run_in(Comparison *comparison, const char *folder, const char *words) {
    return scratch_shell(comparison->scratch, "'%s' %s %s/* --format json %s", reported_binary(), words, folder,
                         comparison->original->flags);
}

static Run run_original(Comparison *comparison, const char *words) {
    VEC_EACH (kept, comparison->original->runs)
        if (text_equal(kept->words, words))
            return kept->run;
    KeptRun kept = {words, run_in(comparison, "first", words)};
    VEC_PUSH(&comparison->scratch->arena, comparison->original->runs, kept);
    return kept.run;
}

static StringList rules_of(Comparison *comparison, json_t *report, const char *function) {
    Arena *arena = &comparison->scratch->arena;
    StringList rules = {0};
    size_t k;
    json_t *finding;
    json_array_foreach (json_at(report, "findings"), k, finding) {
        if (!text_equal(json_string_value(json_at(finding, "function")), function))
            continue;
        const char *rule = json_string_value(json_at(finding, "rule"));
        if (comparison->is_restructured)
            strings_add_once(arena, &rules, rule);
        else
            VEC_PUSH(arena, rules, arena_printf(arena, "%s %.3g", rule, reported_number(finding, "gain")));
    }
    strings_sort(&rules);
    return rules;
}

static const char *number_difference(Arena *arena, json_t *first, json_t *second, const char *path, double share) {
    double a = reported_number(first, path), b = reported_number(second, path);
    return fabs(a - b) <= share * fmin(a, b) ? NULL : arena_printf(arena, "%s is %.9g, not %.9g", path, b, a);
}

static const char *text_difference(Arena *arena, const char *what, const char *first, const char *second) {
    return text_equal(first, second) ? NULL : arena_printf(arena, "%s is `%s`, not `%s`", what, second, first);
}

/* Each half of a loop allocates for itself, and among several blocks it is the allocator that chooses. */
static bool assumes_only_reuse(json_t *function) {
    size_t k;
    json_t *assumption;
    json_array_foreach (json_at(function, "assumptions"), k, assumption)
        if (!strstr(json_string_value(json_at(assumption, "message")), "is assumed to get the memory that"))
            return false;
    return k > 0;
}

static const char *figures_difference(Comparison *comparison, json_t *first, json_t *second) {
    Arena *arena = &comparison->scratch->arena;
    const char *difference = text_difference(arena, "certainty", json_string_value(json_at(first, "certainty")),
                                             json_string_value(json_at(second, "certainty")));
    if (difference && comparison->respelling == SPLIT && reported_is_derived(first) && assumes_only_reuse(second)) {
        comparison->reuse_assumed++;
        difference = NULL;
    }
    if (difference || (comparison->is_restructured && !reported_is_derived(first)))
        return difference; /* what is assumed of one loop is assumed of each of its halves */
    if (comparison->is_restructured) {
        json_t *truth = json_copy(first), *caches = json_copy(json_at(first, "levels"));
        json_array_remove(caches, 0);
        json_object_set_new(truth, "caches", caches);
        VEC_PUSH(arena, comparison->scratch->parsed, truth);
        double error = hypot(reported_number(first, "traffic_error"), reported_number(second, "traffic_error"));
        return reported_difference(arena, second, truth, error);
    }
    StringList paths = {0};
    const char *const figures[] = {"flops", "int_ops", "footprint_bytes", "seconds", "expected_seconds"};
    strings_append(arena, &paths, figures, COUNT_OF(figures));
    for (size_t k = 0; k < 2 * json_array_size(json_at(first, "levels")); k++)
        VEC_PUSH(arena, paths, arena_printf(arena, "levels.%zu.%s_bytes", k / 2, k % 2 ? "write" : "read"));
    for (size_t k = 0; k < paths.count && !difference; k++)
        difference = number_difference(arena, first, second, paths.items[k], 1e-9);
    return difference;
}

/* Findings are about loops, and a part of a loop may earn one that the whole does not. None may be lost. */
static const char *findings_difference(Comparison *comparison, StringList first, StringList second) {
    Arena *arena = &comparison->scratch->arena;
    StringList kept = {0};
    VEC_EACH (rule, second)
        if (comparison->respelling != SPLIT || strings_contain(&first, *rule))
            VEC_PUSH(arena, kept, *rule);
    return text_difference(arena, "findings", strings_join(arena, &first, ", "), strings_join(arena, &kept, ", "));
}

/* A loop in a helper that several functions call is reported for only one of them. */
static const char *findings_difference_alone(Comparison *comparison, const char *function) {
    const char *words = arena_printf(&comparison->scratch->arena, "check -Wall --function '%s'", function);
    return findings_difference(comparison, rules_of(comparison, run_original(comparison, words).json, function),
                               rules_of(comparison, run_in(comparison, "second", words).json, function));
}

static json_t *winner_of(const Run *tuned) {
    size_t k;
    json_t *variant;
    json_array_foreach (json_object_get(tuned->json, "variants"), k, variant)
        if (json_is_true(json_at(variant, "winner")))
            return variant;
    return NULL;
}

/* Steps hold names and lines, so two winners are known to be the same by what they gain. */
static const char *winner_difference(Comparison *comparison, const char *function) {
    Arena *arena = &comparison->scratch->arena;
    const char *words = arena_printf(arena, "tune --function '%s'", function);
    Run first = run_original(comparison, words), second = run_in(comparison, "second", words);
    if (!winner_of(&first) || !winner_of(&second))
        return winner_of(&first) == winner_of(&second) ? NULL : "only one has a winner";
    return number_difference(arena, winner_of(&first), winner_of(&second), "speedup",
                             comparison->is_restructured ? 0.05 : 1e-9);
}

static json_t *original_report(Comparison *comparison) {
    Run original = run_original(comparison, "check -Wall");
    assert_status(original, 0);
    return original.json;
}

static void compare_with_second(Comparison *comparison) {
    json_t *report = original_report(comparison);
    Run respelled = run_in(comparison, "second", "check -Wall");
    assert_status(respelled, 0);
    json_t *functions = json_at(report, "functions"), *others = json_at(respelled.json, "functions");
    if (!comparison->is_restructured)
        assert_int_equal(json_array_size(others), json_array_size(functions));
    comparison->findings += (int)json_array_size(json_at(report, "findings"));
    for (size_t k = 0, tuned = 0; k < json_array_size(functions); k++, comparison->functions++) {
        json_t *function = json_array_get(functions, k);
        const char *name = json_string_value(json_at(function, "name"));
        StringList rules = rules_of(comparison, report, name);
        json_t *other = comparison->is_restructured ? reported_named(others, name) : json_array_get(others, k);
        if (!other && text_ends_with(json_string_value(json_at(function, "file")), ".h"))
            continue; /* a helper that is no longer called */
        const char *difference = other ? figures_difference(comparison, function, other) : "it is missing";
        if (!difference && (!comparison->is_restructured || reported_is_derived(function))) {
            difference = findings_difference(comparison, rules, rules_of(comparison, respelled.json, name));
            if (difference && comparison->is_restructured)
                difference = findings_difference_alone(comparison, name);
            if (!difference && rules.count && tuned++ < TUNED_IN_FILE)
                difference = winner_difference(comparison, name);
        }
        comparison->different += difference != NULL;
        if (difference)
            printf("DIFFERENT with %s: %s: %s\n", respellings[comparison->respelling].name, name, difference);
    }
}

/* The counters and arrays in a report. */
static void list_variables(Arena *arena, json_t *costs, StringList *names) {
    size_t k, j;
    json_t *cost, *array;
    json_array_foreach (costs, k, cost) {
        if (json_is_string(json_object_get(cost, "variable")) && !json_is_string(json_at(cost, "label")))
            strings_add_once(arena, names, json_string_value(json_at(cost, "variable")));
        json_array_foreach (json_at(cost, "arrays"), j, array)
            strings_add_once(arena, names, json_string_value(json_at(array, "name")));
        list_variables(arena, json_at(cost, "loops"), names);
    }
}

/* Those that are not in `kept`, and name no function or size: sizes are given and guessed by name. */
static StringList renamable(Arena *arena, json_t *report, StringList kept) {
    StringList variables = {0}, names = {0};
    size_t k;
    const char *size;
    json_t *function, *value;
    json_array_foreach (json_at(report, "functions"), k, function) {
        respell_list_names(arena, json_string_value(json_at(function, "name")), &kept);
        json_object_foreach (json_at(function, "sizes"), size, value)
            respell_list_names(arena, size, &kept);
    }
    list_variables(arena, json_at(report, "functions"), &variables);
    VEC_EACH (name, variables)
        if (!strings_contain(&kept, *name))
            VEC_PUSH(arena, names, *name);
    return names;
}

/* Respells the text of each file in `first`. `shared` holds the names that headers depend on. */
static void compare_texts(Comparison *comparison, const char *shared) {
    Scratch *scratch = comparison->scratch;
    Arena *arena = &scratch->arena;
    StringList kept = {0};
    respell_list_names(arena, shared, &kept);
    StringList names = renamable(arena, original_report(comparison), kept);
    for (const char *line = scratch_shell(scratch, "ls first").out; *line; line = strchr(line, '\n') + 1) {
        int length = (int)strcspn(line, "\n");
        const char *text = scratch_read(scratch, arena_printf(arena, "first/%.*s", length, line));
        scratch_write(scratch, arena_printf(arena, "second/%.*s", length, line),
                      comparison->respelling == SPACING ? respell_spacing(arena, text)
                                                        : respell_names(arena, text, &names));
    }
    compare_with_second(comparison);
}

static void compare_files(Comparison *comparisons, const char *files) {
    Scratch *scratch = comparisons->scratch;
    const char *flags = getenv("RAFTER_FLAGS") ? getenv("RAFTER_FLAGS") : "", *compiler = strstr(flags, "-- ");
    Run headers = scratch_shell(scratch,
                                "mkdir first && cp %s first && '%s' -MM %s %s | tr ' ' '\\n' | grep '\\.h[a-z]*$' | "
                                "xargs -r cat",
                                files, RAFTER_TEST_CLANG, compiler ? compiler + 2 : "", files);
    assert_status(headers, 0);
    Run folders = scratch_shell(scratch, "dirname %s | xargs printf -- '-I%%s '", files);
    *comparisons->original = (Original){.flags = arena_printf(&scratch->arena, "%s %s", folders.out, flags)};
    compare_texts(&comparisons[SPACING], headers.out);
    compare_texts(&comparisons[NAMES], headers.out);
}

static void compare_programs(Comparison *comparisons, Seeds seeds) {
    Scratch *scratch = comparisons->scratch;
    *comparisons->original = (Original){.flags = "-I. " PROGRAM_FLAGS};
    scratch_write(scratch, "first/programs.c", random_programs(&scratch->arena, seeds, SPELLING_PLAIN));
    for (Respelling k = 0; k < RESPELLING_COUNT; k++) {
        if (respellings[k].spelling == SPELLING_PLAIN) {
            compare_texts(&comparisons[k], "table shifted current data from to malloc calloc");
            continue;
        }
        scratch_write(scratch, "second/programs.c", random_programs(&scratch->arena, seeds, respellings[k].spelling));
        compare_with_second(&comparisons[k]);
    }
    fflush(stdout);
}

SCRATCH_TEST(other_spellings_get_the_same_result) {
    Original original = {0};
    Comparison comparisons[RESPELLING_COUNT];
    for (Respelling k = 0; k < RESPELLING_COUNT; k++)
        comparisons[k] = (Comparison){scratch, &original, k, .is_restructured = k == SPLIT || k == INLINED};
    const char *files = getenv("RAFTER_FILES");
    if (files)
        compare_files(comparisons, files);
    for (Seeds rest = seeds_of_test(PROGRAMS); !files && rest.count; reported_forget(scratch))
        compare_programs(comparisons, seeds_take(&rest));
    int different = 0;
    for (Respelling k = 0; k < (files ? POINTERS : RESPELLING_COUNT); k++) {
        const Comparison *done = &comparisons[k];
        printf("%s: %d functions, %d findings, %d different, %d assume that a block is reused\n", respellings[k].name,
               done->functions, done->findings, done->different, done->reuse_assumed);
        assert_true(done->functions > 0 && (files || done->findings > 0));
        different += done->different;
    }
    assert_int_equal(different, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_unit_test(other_spellings_get_the_same_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
