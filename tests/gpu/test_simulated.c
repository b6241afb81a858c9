/* Kernels are run thread by thread through tests/inputs/gpu/simulator.h, and whatever Rafter calls `derived` must agree
 * with that. random_program.h and reported.h say how to choose other kernels and another binary. */
#include "models/base/text.h"
#include "tests/support/random_kernel.h"
#include "tests/support/random_program.h"
#include "tests/support/reported.h"

#include <math.h>
#include <string.h>

#define LAUNCH "// rafter: "
#define SAMPLING 0.05 /* what the means over sampled warps may be off by */

typedef struct {
    int kernels, derived, wrong;
} Tally;

typedef struct {
    char name[64], grid[32], block[32], n[16], m[16];
    const char *text;
} Kernel;
typedef VEC(Kernel) KernelList;

static KernelList kernels_of(Arena *arena, const char *source) {
    KernelList kernels = {0};
    for (const char *at = strstr(source, LAUNCH), *next; at; at = next) {
        next = strstr(at + 1, LAUNCH);
        Kernel kernel = {.text = arena_printf(arena, "%.*s", (int)(next ? next - at : (ptrdiff_t)strlen(at)), at)};
        assert_int_equal(sscanf(at, LAUNCH "grid=%31s block=%31s n=%15s m=%15s KERNEL(%63[^)]", kernel.grid,
                                kernel.block, kernel.n, kernel.m, kernel.name),
                         5);
        VEC_PUSH(arena, kernels, kernel);
    }
    return kernels;
}

static json_t *simulate(Scratch *scratch, KernelList kernels) {
    Text text = {.arena = &scratch->arena};
    text_printf(&text, "#include \"tests/inputs/gpu/on_host.h\"\n#include \"kernels.cu\"\n"
                       "int main() {\n    __builtin_printf(\"[\");\n");
    VEC_EACH (kernel, kernels)
        text_printf(&text, "    simulate_launch((Kernel *)%s, {%s}, {%s}, %s, %s);\n", kernel->name, kernel->grid,
                    kernel->block, kernel->n, kernel->m);
    text_printf(&text, "    __builtin_printf(\"0]\");\n}\n");
    scratch_write(scratch, "host.cpp", text_string(&text));
    Run run = scratch_shell(scratch,
                            "{ test -f simulator.o || '%s' -O2 -c tests/inputs/gpu/simulator.c; } && "
                            "'%s' -w -O0 -std=c++17 -fno-exceptions host.cpp simulator.o -o host && ./host",
                            RAFTER_TEST_CLANG, RAFTER_TEST_CLANG);
    assert_status(run, 0);
    return run.json;
}

static const char *difference(Arena *arena, json_t *function, json_t *truth) {
    static const char *const keys[] = {"sectors_per_request", "shared_load_wavefronts", "shared_store_wavefronts"};
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        double got = reported_number(json_at(function, "gpu"), keys[k]), right = reported_number(truth, keys[k]);
        if (fabs(got - right) > SAMPLING * right)
            return arena_printf(arena, "%s is %g, not %g", keys[k], got, right);
    }
    return reported_difference(arena, function, truth, reported_number(function, "traffic_error"));
}

static void judge(Scratch *scratch, const char *source, Tally *tally) {
    KernelList kernels = kernels_of(&scratch->arena, source);
    scratch_write(scratch, "kernels.cu", source);
    json_t *truths = simulate(scratch, kernels);
    Run run =
        scratch_shell(scratch, "'%s' kernels.cu --format json --registers 32 --target tests/inputs/gpu/small.yaml",
                      reported_binary());
    assert_status(run, 0);
    for (size_t k = 0; k < kernels.count; k++) {
        const Kernel *kernel = &kernels.items[k];
        json_t *function = reported_named(json_at(run.json, "functions"), kernel->name);
        assert_non_null(function);
        tally->kernels++;
        if (!reported_is_derived(function)) {
            printf("not derived: %s: %s\n", kernel->name,
                   json_string_value(json_at(function, "assumptions.0.message")));
            continue;
        }
        const char *fault = difference(&scratch->arena, function, json_array_get(truths, k));
        tally->derived++;
        tally->wrong += fault != NULL;
        if (fault)
            printf("WRONG: %s\n%s\n", fault, kernel->text);
    }
    reported_forget(scratch);
    fflush(stdout);
}

static void assert_sound(Tally tally, int least_derived_percent) {
    printf("%d kernels, %d derived, %d of those wrong\n", tally.kernels, tally.derived, tally.wrong);
    assert_int_equal(tally.wrong, 0);
    assert_true(100 * tally.derived >= least_derived_percent * tally.kernels);
}

SCRATCH_TEST(random_kernels_agree_with_the_simulator) {
    Tally tally = {0};
    for (Seeds rest = seeds_of_test(60); rest.count;) {
        Seeds seeds = seeds_take(&rest);
        Text text = {.arena = &scratch->arena};
        text_printf(&text, KERNEL_PRELUDE);
        for (uint64_t k = 0; k < seeds.count; k++)
            text_printf(&text, "%s", random_kernel(text.arena, seeds.first + k));
        judge(scratch, text_string(&text), &tally);
    }
    assert_sound(tally, 50);
}

/* Their reuse is near a cache's size, their blocks share data by chance, or few of their blocks are busy. */
SCRATCH_TEST(what_depends_on_the_order_of_blocks_is_right_or_assumed) {
    const uint64_t seeds[] = {99, 142, 224, 343, 387, 2065, 2193, 2396, 2554, 2592, 2789, 10021, 10102, 10357, 10960};
    Text text = {.arena = &scratch->arena};
    text_printf(&text, KERNEL_PRELUDE);
    for (size_t k = 0; k < COUNT_OF(seeds); k++)
        text_printf(&text, "%s", random_kernel(text.arena, seeds[k]));
    Tally tally = {0};
    judge(scratch, text_string(&text), &tally);
    assert_sound(tally, 0);
}

SCRATCH_TEST(idioms_agree_with_the_simulator) {
    Tally tally = {0};
    scratch_write(scratch, "kernels.h", KERNEL_PRELUDE);
    judge(scratch, scratch_read(scratch, "tests/inputs/gpu/idioms.cu"), &tally);
    assert_sound(tally, 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_unit_test(random_kernels_agree_with_the_simulator),
                                       scratch_unit_test(idioms_agree_with_the_simulator),
                                       scratch_unit_test(what_depends_on_the_order_of_blocks_is_right_or_assumed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
