/* examine.h: all the rules on one nest, and the choice among what they find: one finding for each cause. */
#pragma once

#include "analyzer/advice/rules.h"
#include "analyzer/advice/subjects.h"
#include "models/analysis.h"

typedef struct {
    Rule rule;
    Finding finding;
    bool is_held_back; /* it rests on assumed sizes, and only counts towards the summary */
    size_t
        fused_loops; /* how many loops it covers, from its own on, if it is about fusing or time-tiling them; else 0 */
} Candidate;
typedef VEC(Candidate) CandidateList;

typedef enum {
    SCRUTINY_DOUBTFUL, /* on assumed sizes, nothing is said */
    SCRUTINY_PLAIN,    /* on assumed sizes, only what has a worthwhile remedy that keeps the results is said */
    SCRUTINY_COSTLY,   /* the nest is among the costliest of its file, so nothing is held back */
    SCRUTINY_ALL,      /* what is true but minor is said too */
} Scrutiny;

/* Searches with up to `threads`. Draws on `budget`, whose `given_up` then says whether some remedy was not tried. */
CandidateList examine_subject(Arena *arena, const Subject *subject, const AnalysisOptions *options, Scrutiny scrutiny,
                              int threads, Budget *budget);
