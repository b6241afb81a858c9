/* Verdicts on rewrites whose legality is known from their dependences. */
#include "models/base/text.h"
#include "models/lower/assume.h"
#include "models/rewrite/rewrite.h"
#include "tests/support/source.h"
#include "tests/support/steps_check.h"
#include "tests/support/test.h"

typedef struct {
    const char *function, *steps;
    Legality legal;
    const char *said; /* part of the obstacle or of a note; NULL if there must be neither */
} Ruling;

static const Ruling rulings[] = {
    {"nine_point_in_place", "order j,i", LEGAL_NO, "distance (1, -1) in (i, j)"},
    {"nine_point_in_place", "tile i=32,j=32", LEGAL_NO, "`a[i - 1][j + 1]` would be read before `a[i][j]`"},
    {"nine_point_in_place", "tile i=32", LEGAL_YES, NULL},
    {"nine_point_in_place", "tile i=32,j=5000", LEGAL_UNPROVED, "not at all sizes"},
    {"five_point_in_place", "order j,i; tile j=8/4,i=16/4", LEGAL_YES, NULL},
    {"smoothed", "order j,i", LEGAL_NO, "the scalar `t` carries a value"},
    {"smoothed", "tile i=4,j=4", LEGAL_NO, "the scalar `t` carries a value"},
    {"smoothed", "tile i=4; tile j=4", LEGAL_YES, NULL},
    {"quotient", "order j,i", LEGAL_NO, "the scalar `q` carries a value"},
    {"total", "order j,i", LEGAL_YES, "reorders the floating-point reduction into `sum`"},
    {"running_total", "order j,i", LEGAL_NO, "the scalar `sum`"},
    {"shifted_rows", "order j,i", LEGAL_UNPROVED, "`shift`, which is only assumed"},
    {"scatter", "order j,i", LEGAL_UNPROVED, "not affine"},
    {"histogram", "order j,i", LEGAL_YES, "not overlapping"},
    {"prints", "order j,i", LEGAL_UNPROVED, "prints"},
    {"calls_out", "order j,i", LEGAL_UNPROVED, "effects are unknown"},
    {"device", "order j,i", LEGAL_NO, "volatile"},
    {"copy", "order j,i", LEGAL_YES, "`b` and `a` not overlapping"},
    {"shifted", "order j,i", LEGAL_YES, "for these sizes only"},
    {"looks_ahead", "fuse i,j", LEGAL_YES, "trail by 1 iteration"},
    {"looks_ahead", "fuse; drop t", LEGAL_UNPROVED, "other elements than the one just written"},
    {"looks_far_ahead", "fuse i,j", LEGAL_NO, "`t[n - 1 - j]` would be read before `t[i]`"},
    {"looks_far_ahead", "fuse", LEGAL_YES, "fuses nothing"},
    {"differences", "fuse; drop t", LEGAL_YES, "nothing reading `t` afterwards"},
    {"wraps_round", "skew t; tile t=4,i=8", LEGAL_NO, "would be read before"},
    {"wraps_round", "skew t; tile t=4,j=8", LEGAL_YES, "`j` by 0 for each step"},
    {"nine_point_in_place", "unroll i=2", LEGAL_NO, "distance (1, -1) in (i, j)"},
    {"five_point_in_place", "unroll i=2", LEGAL_YES, NULL},
    {"before_the_row", "transpose a", LEGAL_UNPROVED, "may leave its rows"},
    {"five_point_in_place", "transpose a", LEGAL_YES, "changing with it"},
    {"stores_now_and_then", "drop t", LEGAL_UNPROVED, "other elements than the one just written"},
    {"smooths_each_row", "order j,i", LEGAL_YES, "keeps `t` in a temporary array"},
    {"normalise", "fuse i,j", LEGAL_NO, "the final value of `sum`"},
    {"chained", "drop t", LEGAL_NO, "fuse the loops first"},
    {"chained", "fuse; drop t", LEGAL_YES, "nothing reading `t` afterwards"},
    {"chained", "fuse; drop x", LEGAL_NO, "read before it is written"},
    {"chained", "fuse; drop y", LEGAL_NO, "it is a result"},
    {"local_pair", "tile j=4,i=4", LEGAL_YES, NULL},
    {"local_pair", "order k,j", LEGAL_NO, "`pair["},
    {"parallel_rows", "order j,i", LEGAL_YES, "sequential"},
    {"parallel_bins", "order j,i", LEGAL_YES, "makes the parallel loop"},
    {"private_counter", "tile i=4,j=4", LEGAL_YES, NULL},
    {"simd_rows", "order j,i", LEGAL_YES, "makes the SIMD loop"},
    {"each_thread", "order j,i", LEGAL_UNPROVED, "every thread runs"},
    {"largest", "order j,i", LEGAL_YES, "reorders the floating-point reduction into `top`"},
    {"steered", "order j,i", LEGAL_UNPROVED, "may decide how long a loop runs"},
    {"steered_later", "fuse i,j", LEGAL_UNPROVED, "may decide how long"},
    {"two_searches", "fuse i,j", LEGAL_UNPROVED, "on data"},
    {"past_the_row", "order j,i", LEGAL_UNPROVED, "past its declared dimension"},
    {"guessed_step", "order j,i", LEGAL_UNPROVED, "`x[0]` is only assumed"},
    {"swaps_buffers", "order j,i", LEGAL_YES, "`from` being computed from the loops' variables"},
    {"counts_then_scales", "fuse i,j", LEGAL_UNPROVED, "changes `count`"},
    {"scales_then_sums", "fuse i,j", LEGAL_UNPROVED, "changes `scale`"},
    {"optional_bias", "order j,i", LEGAL_YES, NULL},
    {"skews_if_null", "order j,i", LEGAL_UNPROVED, "not to be null"},
    {"shifts_if_null", "order j,i", LEGAL_UNPROVED, "not to be null"},
    {"counts_in_a_helper", "fuse i,j", LEGAL_UNPROVED, "changes `ticks`"},
    {"reads_then_overwrites", "fuse i,j", LEGAL_UNPROVED, "share `shift`"},
    {"overwrites_in_a_macro", "fuse i,j", LEGAL_UNPROVED, "share `shift`"},
    {"overwrites_by_pointer", "fuse i,j", LEGAL_UNPROVED, "share `shift`"},
    {"overwrites_a_field", "fuse i,j", LEGAL_UNPROVED, "share `by`"},
    {"set_between", "fuse i,j", LEGAL_UNPROVED, "share `shift`"},
    {"reads_the_counter", "fuse i,j", LEGAL_UNPROVED, "share `i`"},
    {"shares_temporaries", "fuse i,j", LEGAL_YES, NULL},
    {"keeps_the_last", "order j,i", LEGAL_UNPROVED, "`last` may be read after"},
    {"keeps_the_last", "tile i=4,j=4", LEGAL_UNPROVED, "`last` may be read after"},
    {"keeps_it_by_pointer", "order j,i", LEGAL_UNPROVED, "`last` may be read after"},
    {"sums_afresh", "fuse i,j", LEGAL_YES, NULL},
    {"upwind", "order j,i", LEGAL_YES, "shifts and strides are positive"},
    {"strided_result", "order j,i", LEGAL_YES, "shifts and strides are positive"},
    {"local_on_one_line", "order j,i", LEGAL_YES, NULL},
    {"local_of_the_header", "order j,i", LEGAL_NO, "`pair["},
    {"seen_by_a_call", "fuse; drop t", LEGAL_UNPROVED, "effects are unknown"},
};

static void check(Arena *arena, const SourceFunction *function, const Ruling *ruling) {
    Bindings bindings = bindings_resolve(arena, function->nest, &function->settings, 1 << 20);
    Error err = {0};
    const Rewrite *rewrite = rewrite_nest(arena, function->nest, steps_of(arena, ruling->steps),
                                          &(RewriteOptions){.bindings = &bindings}, &err);
    if (!rewrite || rewrite->legal != ruling->legal) {
        fail_msg("%s, `%s`: %s", ruling->function, ruling->steps,
                 !rewrite         ? err.message
                 : rewrite->legal ? rewrite->obstacle.message
                                  : "legal");
        return;
    }
    Text said = {.arena = arena};
    text_printf(&said, "%s", rewrite->legal == LEGAL_YES ? "" : rewrite->obstacle.message);
    VEC_EACH (note, rewrite->notes)
        text_printf(&said, "%s\n", note->message);
    if (ruling->said)
        assert_contains(text_string(&said), ruling->said);
    else
        assert_string_equal(text_string(&said), "");
}

TEST(rules_as_the_dependences_say) {
    Arena arena = {0};
    const Frontend *frontend = test_frontend(
        &arena, (TestSource){.path = "tests/inputs/rewrite/legality.c", .flags = "-fopenmp", .set = "n=100,step=3"});
    size_t checked = 0;
    VEC_EACH (function, frontend->functions)
        for (size_t k = 0; k < COUNT_OF(rulings); k++)
            if (text_equal(function->nest->name, rulings[k].function)) {
                check(&arena, function, &rulings[k]);
                checked++;
            }
    assert_int_equal(checked, COUNT_OF(rulings));
    arena_release(&arena);
}

/* A best schedule is costed at the assumed sizes and pointers, and promises nothing about others. */
TEST(a_schedule_on_paper_may_rest_on_assumptions) {
    static const char *const functions[] = {"guessed_step", "skews_if_null"};
    Arena arena = {0};
    for (size_t k = 0; k < COUNT_OF(functions); k++) {
        TestSource source = {.path = "tests/inputs/rewrite/legality.c", .function = functions[k], .set = "n=100"};
        const SourceFunction *function = test_frontend(&arena, source)->functions.items;
        Bindings bindings = bindings_resolve(&arena, function->nest, &function->settings, 1 << 20);
        RewriteOptions options = {.bindings = &bindings, .trusts_assumptions = true};
        StepList steps = steps_of(&arena, "order j,i");
        assert_int_equal(rewrite_nest(&arena, function->nest, steps, &options, &(Error){0})->legal, LEGAL_YES);
    }
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rules_as_the_dependences_say),
                                       cmocka_unit_test(a_schedule_on_paper_may_rest_on_assumptions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
