/* loop.h: what running a loop, solving its recurrences and counting its trips share. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"

/* A value that one iteration hands to the next: in a header's phi, or in a place in memory. */
typedef struct {
    const IrInstruction *phi;
    Object *object;
    int64_t offset;
    const IrType *type;
    Value first, next;
    Value last;              /* of a place: what it holds when the loop is left */
    const Expr *variable;    /* stands for it in the probe; NULL unless it is an integer or a pointer */
    const Expr *probed;      /* `next` as the probe found it, over the variables */
    const Expr *closed;      /* its value in the iteration that the counter numbers */
    const Expr *clamped;     /* if `closed` overshoots once the loop is over: its value after `counter` iterations */
    bool has_no_closed_form; /* `closed` is data that stands in for it */
    Node *scalar;
} Carried;
typedef VEC(Carried) CarriedList;

/* The loops that any first value changes with. One carried value may be computed from another, and then changes too. */
uint32_t varies_with_starts(const Extractor *ex, const CarriedList *all);

/* Gives each carried integer its closed form over `counter`, which counts iterations from 0. One that has none becomes
 * an EXPR_DATA. `goes_on` is the condition for another iteration, over the variables. */
void solve_recurrences(Extractor *ex, const IrLoop *loop, CarriedList *carried, const Expr *counter,
                       const Expr *goes_on);

/* After the pass that emits nodes, which knows more than a probe, as where a pointer leads and that a byte wraps: takes
 * for granted, as an assumption, that it hands on what the probe did. `pass` is that pass's value of `counter`. */
void check_recurrences(Extractor *ex, const CarriedList *carried, const Expr *counter, const Expr *pass);

/* `e` with the closed forms found so far in place of their variables. */
const Expr *with_closed_forms(Extractor *ex, const CarriedList *carried, const Expr *e);

typedef struct {
    const Expr *count;    /* how often it goes on to another iteration; it may be negative for none */
    const Expr *in_range; /* holds in those iterations and fails in the last */
    const Expr *granted;  /* taken to hold in all of them: that no exit on data is taken */
    bool is_assumed;      /* the count is a SIZE_TRIPS, which numbers the runs of the body */
    bool leaves_early;
    bool is_exact; /* the count is never negative */
} Trips;

/* `goes_on` is over `iterator`, which starts at `lower`. */
Trips solve_trips(Extractor *ex, const IrLoop *loop, const Expr *goes_on, const Expr *iterator, const Expr *lower);

/* What one pass over a loop's body stored in a table: the stores from `newest` back to the step `since`. */
typedef struct {
    Object *table;
    const PointerStore *newest;
    size_t since;
    int64_t least; /* of their offsets; 0 if that is not known */
} StoredPointers;

typedef struct {
    const CarriedList *carried;
    const Expr *iterator, *lower;
    const Expr *count, *in_range; /* of the passes before the last, and the condition that tells them from it */
} LoopPasses;

/* For `least`, from a probe. */
int64_t pointers_least_offset(Extractor *ex, const StoredPointers *body, const CarriedList *carried,
                              const Expr *counter);
/* Adds the stores to the table, which is as it was before the loop. One that every iteration makes stays known. */
void pointers_end_loop(Extractor *ex, const StoredPointers *body, const LoopPasses *passes);
