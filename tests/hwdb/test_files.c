/* Target files as people type them. */
#include "hwdb/builtin.h"
#include "hwdb/export.h"
#include "hwdb/hwdb.h"
#include "models/base/random.h"
#include "models/base/text.h"
#include "tests/support/run.h"
#include "tests/support/target_check.h"

#include <stdlib.h>
#include <string.h>

static const char toy[] = "schema: 1\n"
                          "name: toy\n"
                          "cores: 1\n"
                          "compute:\n"
                          "  fp64: 40 GFLOP/s\n"
                          "  fp32: 80 GFLOP/s\n"
                          "memory:\n"
                          "  - {name: L1, size: 32 KiB, line: 64 B, bandwidth: 200 GB/s, ways: 8}\n"
                          "  - {name: L2, size: 1 MiB, line: 64 B, bandwidth: 100 GB/s}\n"
                          "  - {name: DRAM, bandwidth: 20 GB/s}\n";

static const Target *parse(Arena *arena, const char *text) {
    Error err = {0};
    const Target *target = hwdb_parse(arena, "t.yaml", text, strlen(text), &err);
    if (!target)
        fail_msg("%d:%d: %s in\n%s", err.line, err.column, err.message, text);
    return target;
}

static const char *replaced(Arena *arena, const char *text, const char *old, const char *new) {
    assert_contains(text, old);
    Text out = {.arena = arena};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        text_printf(&out, "%.*s%s", (int)(at - text), text, new);
    text_printf(&out, "%s", text);
    return text_string(&out);
}

static double peak(const Target *target, Precision precision) {
    return rate_roof(&target->arithmetic[UNIT_VECTOR][precision].peak, false).value;
}

SCRATCH_TEST(reads_the_smallest_target_and_leaves_the_rest_unknown) {
    const Target *target = parse(&scratch->arena, toy);
    assert_string_equal(target->name, "toy");
    assert_near(peak(target, PRECISION_FP64), 40e9, 0);
    assert_int_equal(target->levels.count, 3);
    const Level *levels = target->levels.items;
    assert_near(levels[0].bytes.value, 32768, 0);
    assert_near(levels[0].ways.value, 8, 0);
    assert_near(rate_roof(&levels[1].bandwidth, false).value, 100e9, 0);
    assert_true(levels[1].kind == LEVEL_CACHE && levels[2].kind == LEVEL_MAIN);
    assert_true(isnan(levels[1].ways.value) && isnan(peak(target, PRECISION_FP16)) && isnan(target->clock_hz.value));
    assert_near(target_ridge(target, UNIT_VECTOR, PRECISION_FP32, false), 4, 1e-12);
}

SCRATCH_TEST(other_spellings_load_the_same) {
    static const char *const changes[][2] = {
        {"32 KiB", "32K"},
        {"32 KiB", "32768"},
        {"32 KiB", "'32 KB'"},
        {"GFLOP/s", "GFLOPS"},
        {"40 GFLOP/s", "0.04 TFLOP/s"},
        {"\n", "\r\n"},
        {"\n", "  # a comment\n\n"},
        {"schema: 1", "\xef\xbb\xbfschema: 1"},
        {"schema: 1", "%YAML 1.1\n---\nschema: 1"},
        {"schema: 1\n", ""},
        {"20 GB/s}\n", "20 GB/s}\n---\n"},
        {"20 GB/s}\n", "{nominal: 20 GB/s}}"},
        {"64 B, bandwidth: 200 GB/s, ways: 8}\n  - {name: L2, size: 1 MiB, line: 64 B,",
         "&line 64 B, bandwidth: 200 GB/s, ways: 8}\n  - {name: L2, size: 1 MiB, line: *line,"},
        {"{name: L1, size: 32 KiB, line: 64 B, bandwidth: 200 GB/s, ways: 8}\n  - {name: L2, size: 1 MiB, line: 64 B,",
         "&l1 {name: L1, size: 32 KiB, line: 64 B, bandwidth: 200 GB/s, ways: 8}\n"
         "  - {<<: *l1, name: L2, size: 1 MiB, ways: unknown,"},
        {"1 MiB, line: 64 B", "1 MiB"},
    };
    Arena *arena = &scratch->arena;
    for (size_t k = 0; k < COUNT_OF(changes); k++) {
        const Target *other = parse(arena, replaced(arena, toy, changes[k][0], changes[k][1]));
        assert_null(target_difference(arena, parse(arena, toy), other));
    }
}

SCRATCH_TEST(a_mistake_gets_its_place_and_remedy) {
    static const struct {
        const char *old, *new;
        int line, column;
        const char *message, *remedy;
    } cases[] = {
        {"bandwidth: 100", "bandwith: 100", 9, 41, "unknown key `bandwith`", "nearest are `bandwidth`"},
        {"compute:", "Compute:", 4, 1, "unknown key", "nearest are `compute`"},
        {"fp32", "fp332", 6, 3, "unknown key", "nearest are `fp32`"},
        {"fp32", "fp64", 6, 3, "given twice", "line 5"},
        {"  fp32", "\tfp32", 6, 1, "not valid YAML", "not tabs"},
        {"ways: 8}", "ways: 8", 9, 5, "not valid YAML", "line 8"},
        {"schema: 1", "```yaml", 1, 1, "not valid YAML", "fence"},
        {"cores: 1", "cores:\u00a01", 4, 1, "not valid YAML", "no-break space on line 3"},
        {"ways: 8", "ways:8", 8, 63, "unknown key", "space after the colon"},
        {"ways: 8", "ways: 0", 8, 69, "cannot be zero", "leave it out"},
        {"ways: 8", "ways: 7.5", 8, 69, "whole number", "8"},
        {"32 KiB", "32,768", 8, 25, "unknown key `768`", "comma"},
        {"32 KiB", "32", 8, 5, "less than one set", "unit"},
        {"32 KiB, line: 64 B", "32 KiB, line: 48 B", 8, 36, "power of two", "64 B"},
        {"32 KiB, line: 64 B", "32 KiB", 8, 5, "no `line`", "line: 64 B"},
        {"size: 1 MiB, ", "", 9, 5, "no `size`", "main memory last"},
        {"name: L2", "name: l1", 9, 5, "two levels", "line 8"},
        {"name: L2", "name: L2, shared_by: 4", 9, 5, "shared by 4 cores", "`cores`"},
        {"  - {name: DRAM, bandwidth: 20 GB/s}\n", "", 9, 5, "described as a cache", "DRAM"},
        {"40 GFLOP/s", "40", 5, 9, "too small", "unit"},
        {"40 GFLOP/s", "", 5, 8, "is empty", "unknown"},
        {"40 GFLOP/s", "16 FLOP/cycle", 5, 9, "needs the target's clock", "clock:"},
        {"40 GFLOP/s", "[40 GFLOP/s, mesured]", 5, 22, "cannot be `mesured`", "one of `measured`"},
        {"20 GB/s", "20 GB", 10, 29, "not a unit", "GB/s"},
        {"20 GB/s", "*fast", 10, 29, "no earlier value", "&fast"},
        {"schema: 1", "schema: 2", 1, 9, "reads schema 1", "newer"},
        {"toy", "t\xe9", 2, 9, "not UTF-8", "UTF-8"},
        {"cores: 1", "---\ncores: 1", 4, 1, "second document", "---"},
        {"cores: 1", "extends: epyc-7736", 3, 10, "unknown target", "nearest are `epyc-7763`"},
        {"cores: 1", "extends: h100-sxm", 10, 5, "no level `DRAM`", "replaces"},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        const char *text = replaced(&scratch->arena, toy, cases[k].old, cases[k].new);
        Error err = {0};
        assert_null(hwdb_parse(&scratch->arena, "t.yaml", text, strlen(text), &err));
        assert_contains(err.message, cases[k].message);
        assert_contains(err.remedy, cases[k].remedy);
        if (err.line != cases[k].line || err.column != cases[k].column)
            fail_msg("%s: at %d:%d", err.message, err.line, err.column);
    }
}

static void assert_refused(Text *text, const char *message) {
    Error err = {0};
    assert_null(hwdb_parse(text->arena, "t.yaml", text_string(text), text->length, &err));
    assert_contains(err.message, message);
}

SCRATCH_TEST(refuses_what_is_huge_deep_or_explosive) {
    Arena *arena = &scratch->arena;
    Text huge = {.arena = arena}, deep = huge, laughs = huge, chained = huge, circular = huge;
    text_printf(&huge, "%s#%*s", toy, 1 << 20, "");
    assert_refused(&huge, "1 MiB");
    for (int k = 0; k < 500000; k++)
        text_append(&deep, "[", 1);
    assert_refused(&deep, "nested more than 32");
    text_printf(&laughs, "- &a0 [x, x]\n");
    text_printf(&chained, "- &a0 [x]\n");
    for (int k = 1; k < 60; k++) {
        text_printf(&laughs, "- &a%d [*a%d, *a%d]\n", k, k - 1, k - 1);
        text_printf(&chained, "- &a%d [*a%d]\n", k, k - 1);
    }
    assert_refused(&laughs, "more than 100000 values");
    assert_refused(&chained, "nested more than 32");
    text_printf(&circular, "memory: &m [*m]\n");
    assert_refused(&circular, "no earlier value");
}

SCRATCH_TEST(extends_changes_one_figure_and_keeps_the_rest) {
    Arena *arena = &scratch->arena;
    const Target *target = parse(arena, "extends: xeon-6148\nmemory: {L2: {size: 2 MiB}, DRAM: {bandwidth: 300 GB/s}}");
    assert_string_equal(target->name, "t");
    assert_near(target->levels.items[1].bytes.value, 2 << 20, 0);
    assert_near(target->levels.items[1].ways.value, 16, 0);
    assert_near(peak(target, PRECISION_FP64), 1536e9, 1e-12);
    /* The inherited measurements of the whole device must not win over the new figure. */
    const Level *memory = target_main_memory(target);
    assert_near(rate_roof(&memory->bandwidth, false).value, 300e9, 0);
    assert_false(figure_known(memory->patterns[PATTERN_LOAD].measured));
    assert_near(memory->bandwidth.one_core.value, 19.7e9, 1e-12);
}

SCRATCH_TEST(peaks_and_caches_follow_cores_and_clock) {
    const Target *target = parse(&scratch->arena, "extends: xeon-6148\ncores: 10\nclock: 3 GHz");
    assert_near(peak(target, PRECISION_FP64), 10 * 3e9 * 32, 1e-12);
    assert_near(target->levels.items[1].bandwidth.nominal.value, 10 * 3e9 * 64, 1e-12);
    assert_near(target->levels.items[2].shared_by.value, 10, 0);
    assert_near(target_main_memory(target)->bandwidth.measured.value, 121e9, 0);
}

SCRATCH_TEST(extends_adds_replaces_and_removes_levels) {
    const Target *target = parse(&scratch->arena, "extends: xeon-6148\nmemory:\n"
                                                  "  - {name: L2, remove: true}\n"
                                                  "  - {name: L4, before: DRAM, size: 1 GiB, shared_by: all}\n"
                                                  "  - {name: HBM, replaces: DRAM, bandwidth: 1 TB/s}\n");
    StringList names = {0};
    VEC_EACH (level, target->levels)
        VEC_PUSH(&scratch->arena, names, level->name);
    assert_string_equal(strings_join(&scratch->arena, &names, " "), "L1 L3 L4 HBM");
    assert_null(target_flaw(target));
    assert_false(figure_known(target_main_memory(target)->bandwidth.one_core));
}

SCRATCH_TEST(defaults_follow_the_kind_and_yield_to_the_file) {
    Arena *arena = &scratch->arena;
    const Target *own = parse(arena, "extends: xeon-6148\ncore: {tlb: {entries: 1536}}");
    assert_near(CORE_FIGURE(own, tlb.entries), 1536, 0);
    assert_near(CORE_FIGURE(own, page_bytes), 4096, 0);
    assert_contains(export_yaml(arena, own), "entries");
    assert_null(strstr(export_yaml(arena, own), "prefetch"));
    int listed = 0;
    FigureList figures = export_figures_and_defaults(arena, own);
    VEC_EACH (named, figures) {
        listed += text_starts_with(named->path, "core.tlb.") ? 1 : 0;
        assert_true(!named->is_default || (named->figure.basis == BASIS_UNVERIFIED && named->figure.source));
    }
    assert_int_equal(listed, 2);
    /* What a base took by default is not inherited. */
    assert_true(isnan(CORE_FIGURE(parse(arena, "extends: xeon-6148\nkind: microcontroller"), tlb.walk_cycles)));
    assert_near(CORE_FIGURE(parse(arena, "extends: xeon-6148\ncore: {in_order: true}"), misses.dense), 1, 0);
}

/* Cuts a piece out, copies one from elsewhere in the text, or puts in a troublesome word. */
static const char *mutated(Arena *arena, Random *random, const char *text) {
    static const char *const words[] = {
        "0",   "1e308", "-1", "unknown", "all", "[", "{",       "}",      ": ",   ",",
        "&a ", "*a",    "'",  "\n",      "\t",  "~", "9999999", "/cycle", "<<: ", "remove: true, ",
        "\xff"};
    int length = (int)strlen(text), at = (int)random_between(random, 0, length);
    int cut = (int)random_between(random, 0, length - at < 4 ? length - at : 4);
    const char *piece = words[random_between(random, 0, COUNT_OF(words) - 1)];
    if (random_between(random, 0, 1))
        piece = text + random_between(random, 0, length);
    return arena_printf(arena, "%.*s%.*s%s", at, text, (int)random_between(random, 0, 14), piece, text + at + cut);
}

TEST(mutated_files_load_soundly_or_are_refused_in_place) {
    Random random = {7};
    int loaded_count = 0, total = 0;
    for (const BuiltinTarget *builtin = builtin_targets; builtin->name; builtin++)
        for (int round = 0; round < 60; round++, total++) {
            Arena arena = {0};
            const char *text = arena_strndup(&arena, (const char *)builtin->text, builtin->length);
            text = mutated(&arena, &random, round % 3 ? text : toy);
            bool loaded;
            const char *flaw = target_text_flaw(&arena, text, strlen(text), &loaded);
            if (flaw)
                fail_msg("%s\n%s", flaw, text);
            loaded_count += loaded;
            arena_release(&arena);
        }
    assert_in_range(loaded_count, total / 20, total - total / 20);
}

int main(void) {
    setenv("XDG_CONFIG_HOME", "/nonexistent", 1);
    const struct CMUnitTest tests[] = {
        scratch_unit_test(reads_the_smallest_target_and_leaves_the_rest_unknown),
        scratch_unit_test(other_spellings_load_the_same),
        scratch_unit_test(a_mistake_gets_its_place_and_remedy),
        scratch_unit_test(refuses_what_is_huge_deep_or_explosive),
        scratch_unit_test(extends_changes_one_figure_and_keeps_the_rest),
        scratch_unit_test(peaks_and_caches_follow_cores_and_clock),
        scratch_unit_test(extends_adds_replaces_and_removes_levels),
        scratch_unit_test(defaults_follow_the_kind_and_yield_to_the_file),
        cmocka_unit_test(mutated_files_load_soundly_or_are_refused_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
