/* digits.h: the threads of a launch at given sizes, numbered so that their code is affine wherever that is possible.
 *
 * Along each axis, a thread's place in the grid is a number with mixed digits. They start as the thread's index and the
 * block's. Digits with one value are dropped, a digit is split by the period that the code divides it by, and the two
 * are first merged if the code divides their sum: `i / n` and `i % n` then are digits themselves. With a filter, so is
 * a grid-stride loop around all accesses. */
#pragma once

#include "models/nest/launch.h"
#include "models/sizes/range.h"

typedef struct {
    const Expr *iterator; /* counts from 0 */
    int64_t extent;
} LaunchDigit;

enum { MOST_LAUNCH_DIGITS = 10 };

/* Which accesses to keep. All else goes, but the loops and guards around them and the barriers between them. NULL keeps
 * every node, and leaves the addresses as they are, over iterators that are gone: such code serves only for counting.
 */
typedef bool AccessFilter(const Access *access, const void *context);

/* A value: a copy can be changed without harm to the original. Nodes keep their ids. */
typedef struct {
    Arena *arena;
    Nest *nest; /* that gets the new nodes and expressions */
    const RangeScope *host;
    AccessFilter *filter;
    const void *filter_context;

    int64_t grid[LAUNCH_AXES], block[LAUNCH_AXES]; /* the largest, if they vary */
    struct {
        LaunchDigit digits[MOST_LAUNCH_DIGITS + 2]; /* lowest first; cuts may add two */
        int count;
    } axes[LAUNCH_AXES];
    bool takes_in_loop; /* a grid-stride loop has become more threads along x */
    NodeList body;      /* under guards for the numbers that are no threads */
} LaunchDigits;

/* Fills in `digits`, whose fields up to the filter's context are set. False if an extent has no bound. */
bool digits_find(LaunchDigits *digits, const Node *launch);

/* The host's loops, and then the digits. */
RangeScope digits_scope(const LaunchDigits *digits);

/* How many of an axis's lowest digits span `threads` neighbours, after splitting one if need be. They span `*spanned`,
 * which is the nearest number that whole digits allow. At most twice for each axis. */
int digits_cut(LaunchDigits *digits, int axis, int64_t threads, int64_t *spanned);

/* `nodes`, which lie in `scope`, simplified and filtered, with `by` in place of `iterator` unless that is NULL. */
NodeList digits_rewrite(const LaunchDigits *digits, RangeScope *scope, const NodeList *nodes, const Expr *iterator,
                        const Expr *by);

/* A list of one new guard around `body`; or `body` itself, if it is empty or the condition always holds. */
NodeList digits_guard(const LaunchDigits *digits, const Expr *condition, NodeList body);
