/* budget.h: how much work one function and one file may take.
 *
 * Work is counted in steps and never by the clock, so results are the same on every machine and with any number of
 * threads. Memory follows from the number of nodes. Past its limit a stage takes a cheaper way, and the result is
 * `assumed`, or leaves its part out, and the result is `incomplete`. */
#pragma once

#include "models/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* For one function, callees included. */
enum {
    BUDGET_NODES = 60000,                 /* extraction: loops, guards, accesses and operations */
    BUDGET_INSTRUCTIONS = 4000000,        /* extraction: instructions run */
    BUDGET_ALGEBRA = 40000000,            /* extraction: steps of algebra */
    BUDGET_SIZES = 8000000,               /* choosing the sizes that nobody gave: nodes visited */
    BUDGET_NEST_CASES = 600000,           /* counting, and lowering: for each outermost loop, */
    BUDGET_CASES = 8 * BUDGET_NEST_CASES, /* and for all */
    BUDGET_CASE_STEPS = 16,               /* what one of those costs in steps of geometry, which these count: */
    BUDGET_COVER = 100000,                /* the shape of what one access touches */
    BUDGET_LARGEST_RUN = 2000000,         /* the search for one loop's largest run */
    BUDGET_FOOTPRINTS = 60000000,         /* of the function and all its loops */
    BUDGET_REUSE = 200000000,             /* traffic */
    BUDGET_OTHER_SIZES = 40000000,        /* a function that took more is not studied at other sizes, */
    BUDGET_OTHER_SIZES_NODES = 15000,     /* nor is one that has more nodes */
    BUDGET_VERDICTS = 10000000,           /* past this many steps or nodes, */
    BUDGET_VERDICTS_NODES = 2500,         /* its verdict at other sizes is left to `--explain` */
    BUDGET_FORMULAS = 400000,             /* steps of algebra; past it, the remaining loops get no formulas */
    BUDGET_LISTED_LOOPS = 2000,           /* in its report */
};

/* For rewrites and searches, in steps of geometry. A search ends what it has begun, and then begins nothing more. */
enum {
    BUDGET_PASS_STEPS = 4,           /* what it costs to pass over one node, */
    BUDGET_COPY_STEPS = 50,          /* to copy it, */
    BUDGET_COSTING_STEPS = 1000,     /* and to cost it, traffic aside */
    BUDGET_MOVES = 200000000,        /* carrying out one list of steps */
    BUDGET_PROOFS = 400000000,       /* proving it legal */
    BUDGET_SCHEDULE = 100000000,     /* the best schedule of one function */
    BUDGET_SEARCH = 400000000,       /* `tune`'s search, */
    BUDGET_CLIMB = 80000000,         /* of which one kernel looks for better neighbours within this, */
    BUDGET_FINALISTS = 400000000,    /* and its proofs and reports for the whole function */
    BUDGET_ADVICE = 100000000,       /* the remedies for one nest, */
    BUDGET_FILE_ADVICE = 1000000000, /* and for one file */
    BUDGET_PLAIN_SEARCH = 5000000,   /* tiles as a remedy: at least this outside a program, */
    BUDGET_PROFILE_SEARCH = 300000,  /* and this in a profile */
    BUDGET_PATCH_STATEMENTS = 200,   /* not steps: the statements between the loops that a patch moves */
};

/* For extraction, whose effort is counted in steps of algebra. Code is measured by the values that its IR defines. */
enum {
    BUDGET_INSTRUCTION_EFFORT = 2,            /* what it costs to run one instruction, */
    BUDGET_NODE_EFFORT = 250,                 /* and to keep one node, which the models then work on */
    BUDGET_FILE_EFFORT = 5000000,             /* all the functions of a file share this, */
    BUDGET_VALUE_EFFORT = 1000,               /* and this for each value, */
    BUDGET_MOST_FILE_EFFORT = 20000000,       /* up to this, which bounds the memory */
    BUDGET_MOST_EFFORT = 8000000,             /* the most of it for one function */
    BUDGET_NAMED_EFFORT = 8 * BUDGET_ALGEBRA, /* for a file's functions that the user names */
    BUDGET_LEAST_EFFORT = 100000,             /* however little is left, a function gets this, */
    BUDGET_OWN_EFFORT = 1000,                 /* and this for each value of its own, */
    BUDGET_CHEAP_CALLEE = 30000,              /* and follows the callees that take no more than this */
    BUDGET_RETRY_DIVISOR = 32, /* one that is then too large follows only those that take this part of its effort */
    BUDGET_MANY_BRANCHES = 32, /* with more on data, a function's nodes cost the models twice as much */
};

/* For one file. Once that is spent, each further function gets a short budget: 1/BUDGET_SHORT_DIVISOR of the usual
 * for the best schedule, footprints, traffic and listed loops, and no study at other sizes. */
enum {
    BUDGET_FILE_STEPS = 5 * BUDGET_REUSE,
    BUDGET_FILE_LISTED_LOOPS = 3 * BUDGET_LISTED_LOOPS,
    BUDGET_SHORT_DIVISOR = 64,
    BUDGET_INSTANCE_NODES = 3000,  /* of callees at the sizes of deferred calls, if no size or function is named; */
    BUDGET_INSTANCE_OVERHEAD = 50, /* each counts as so many more */
};

static inline int64_t budget_limit(int64_t usual, bool is_short) {
    return is_short ? usual / BUDGET_SHORT_DIVISOR : usual;
}

/* What is left to one stage. */
typedef struct {
    int64_t left;      /* negative once it is spent; what was being worked out then is worthless */
    int64_t shortcuts; /* how often a cheaper way was taken */
    int64_t given_up;  /* searches that found nothing because they grew too long */
} Budget;

static inline bool budget_is_spent(const Budget *budget) { return budget->left < 0; }

/* The share of what is left that `steps` take. It is capped, since anything above 1 means the same. */
static inline double budget_share(const Budget *budget, int64_t steps) {
    return steps > budget->left || budget->left == 0 ? 2 : (double)steps / (double)budget->left;
}

/* Does the work for one function, nest or variant, and returns the share of a file's or a search's budget that it took.
 * It may be run again for the same index, and the last run counts. */
typedef double BudgetedJob(Arena *arena, size_t index, bool is_short, void *context);

/* As parallel_for. A job is short exactly if those before it have spent the budgets of `files` files. */
void budget_for(Arena *arena, size_t count, int threads, size_t files, BudgetedJob *job, void *context);
