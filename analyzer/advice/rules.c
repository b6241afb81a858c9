#include "analyzer/advice/rules.h"

#include "models/base/text.h"

#include <string.h>

static const RuleInfo rules[RULE_COUNT] = {
    [RULE_STRIDED_ACCESS] =
        {"strided-access", "The inner loop jumps through memory and uses little of each line.",
         "Interchange or tile the loops, or keep the fields of a struct or derived type in arrays of their own."},
    [RULE_CACHE_CONFLICT] = {"cache-conflict",
                             "Rows, or in Fortran columns, fall into the same cache sets and evict each other.",
                             "Pad them."},
    [RULE_LOST_REUSE] = {"lost-reuse", "Data leaves the cache before it is used again.", "Tile the loops."},
    [RULE_FUSABLE_LOOPS] = {"fusable-loops", "Neighbouring loops each pass over the same data.", "Fuse them."},
    [RULE_LOW_CEILING] =
        {"low-ceiling", "A dependence chain, a divide or an accidental double holds the loop far under its roof.",
         "Allow the reduction to be reordered, multiply by a reciprocal, or stay in single precision."},
    [RULE_MEMORY_BOUND] = {"memory-bound", "The loop waits on main memory, and no rewrite of it was found to help.",
                           "Move fewer bytes, or do more work for each pass over them."},
    [RULE_NOT_VECTORIZED] = {"not-vectorized", "The build leaves a loop scalar that could run on vectors.",
                             "Change a flag, rule out that arrays overlap, or copy a bound into a local variable."},
    [RULE_THREAD_OVERHEAD] = {"thread-overhead", "Threads spend their time starting, or taking turns.",
                              "Share a larger loop, hand out larger chunks, or use a reduction."},
    [RULE_LOAD_IMBALANCE] = {"load-imbalance", "Some threads have far more to do than others.",
                             "Change the schedule, or share out more iterations."},
    [RULE_FALSE_SHARING] = {"false-sharing", "Threads store to different parts of one cache line.",
                            "Work in a local variable, or pad each thread's part."},
    [RULE_UNCOALESCED] = {"uncoalesced", "The threads of a warp reach global memory far from each other.",
                          "Exchange the thread indices, or transpose the array."},
    [RULE_BANK_CONFLICT] = {"bank-conflict", "The threads of a warp reach the same bank of shared memory.",
                            "Pad the tile."},
    [RULE_LOW_OCCUPANCY] = {"low-occupancy", "Too few warps fit on a multiprocessor to hide a kernel's waits.",
                            "Change the block, or use fewer registers or less shared memory."},
    [RULE_TRANSFER_BOUND] = {"transfer-bound", "Copies between host and device take longer than the kernels.",
                             "Keep the data on the device."},
    [RULE_ASSUMED_SIZES] = {"assumed-sizes", "Some findings were held back because they rest on assumed sizes.",
                            "Give the sizes, or pass -Wall."},
    [RULE_OVER_BUDGET] = {"over-budget",
                          "Some loops were not examined in full, as that takes more work than the budget allows.",
                          "Split the nest, or try `rafter tune` on it; --function lifts only the budget of the file."},
};

const RuleInfo *rule_info(Rule rule) { return &rules[rule]; }

const char *rule_split_remedy(Language language) {
    return language == LANGUAGE_FORTRAN ? "keep each component of `" : "keep each field of `";
}

bool rule_from_name(Arena *arena, const char *name, SourceLoc said_at, Rule *rule, Error *err) {
    StringList names = {0};
    for (*rule = 0; *rule < RULE_COUNT; ++*rule) {
        if (text_equal(rules[*rule].name, name))
            return true;
        VEC_PUSH(arena, names, rules[*rule].name);
    }
    error_set(err, said_at, "there is no rule `%.80s`", name);
    return error_remedy(err, "the rules are %s", strings_nearest(arena, &names, name, RULE_COUNT));
}

bool rule_options_apply(Arena *arena, RuleOptions *options, const char *word, Error *err) {
    bool on = !text_starts_with(word, "no-");
    const char *name = on ? word : word + strlen("no-");
    Rule rule;
    if (text_equal(name, "all"))
        options->all = on;
    else if (text_equal(name, "error"))
        options->werror = on;
    else if (rule_from_name(arena, name, NO_LOC, &rule, err))
        options->rules[rule] = on ? RULE_ON : RULE_OFF;
    else
        return false;
    return true;
}
