/* trial.h: one nest, or a few neighbours, taken out of their function so that remedies can be costed quickly. */
#pragma once

#include "analyzer/advice/thresholds.h"
#include "models/analysis.h"
#include "models/cost/outline.h"
#include "models/rewrite/rewrite.h"

typedef struct {
    Arena *arena;
    const Target *target;
    AnalysisOptions options; /* with the function's bindings */
    const Nest *function;
    const Nest *nest;           /* the loops alone, inside those around them; nodes keep their ids */
    const FunctionReport *base; /* of `nest` */
    const Outline *outline;     /* of `nest`, with its counts */
    double runs;                /* of its loops, in one call */
    bool is_ranked;             /* they are known to matter to a program */
    NodeList repetition;        /* if so, the loops around them that only repeat them; no remedy moves those */
    bool is_inner;              /* a loop around them does more than repeat them */
    bool is_time_loop;    /* its sweeps have trials of their own, so only tiles across its steps are searched for */
    Budget *budget;       /* once it is spent, no remedy is found, and `given_up` counts those not tried */
    int64_t search_steps; /* the most of it that the search for tiles is worth */
    int search_threads;   /* as for parallel_for */
} Trial;

typedef struct Remedy Remedy;
struct Remedy {
    StepList steps;               /* for `trial->function`; none if it is no rewrite */
    const Nest *nest;             /* with the remedy applied; NULL if there is no remedy */
    const FunctionReport *report; /* of that nest */
    double gain;                  /* 0 if there is no remedy */
    NoteList notes;               /* what it relies on */
    const Remedy *unproved;       /* if there is none only for want of a proof: what it would have been, */
    Note obstacle;                /* and what could not be proved */
};

/* `loops` are `count` loops of `function`'s report that stand in one body. With `is_ranked`, the loops that
 * only repeat them are left out, unless the data stays in cache from one repetition to the next. */
Trial trial_new(Arena *arena, Budget *budget, const FunctionReport *function, const AnalysisOptions *options,
                LoopReport *const *loops, size_t count, bool is_ranked);
/* All of the function, as its report has it. */
Trial trial_whole(Arena *arena, Budget *budget, const FunctionReport *function, const AnalysisOptions *options);

/* False, which the budget then records, if it is spent. */
bool trial_may_go_on(Budget *budget);

/* The gain of steps that move no code, and that no finding proposes as a rewrite: nothing is proved. */
Remedy trial_estimate(const Trial *trial, StepList steps);
/* No remedy unless the steps are proved legal and gain at least `least_gain`. */
Remedy trial_steps(const Trial *trial, StepList steps, double least_gain);
/* The fastest order and tiling, and padding if `may_pad`, that a quick search finds, if it is worthwhile. */
Remedy trial_search(const Trial *trial, bool may_pad);
/* Costs a changed copy of the trial's nest, for remedies that no step expresses. */
Remedy trial_changed(const Trial *trial, const Nest *changed);

/* The report of `nest` at other sizes. */
const FunctionReport *trial_at(const Trial *trial, const Nest *nest, const Bindings *bindings);

/* The cost of one of the trial's loops, as it stands. */
const Cost *trial_cost(const Trial *trial, const Scope *scope);
/* The innermost loops that each take a fair part of the time, costliest first. */
typedef VEC(const Scope *) ScopeList;
ScopeList trial_hot_loops(const Trial *trial);
/* Whether each variant of it takes long to analyse. */
bool trial_is_costly(const Trial *trial);
