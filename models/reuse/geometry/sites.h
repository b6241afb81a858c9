/* sites.h: a stream made ready for queries. Domains are closed, references that never run are gone, neighbouring
 * references are merged into one site, and the loop tree is explicit. */
#pragma once

#include "models/base/budget.h"
#include "models/lower/stream.h"
#include "models/poly/closure.h"

/* A loop, or a stretch of straight-line code between loops. */
typedef struct {
    size_t first_site, end_site;
    int first_order, last_order;
    const Node *loop;
    int64_t body_bytes; /* of its sites together */
    bool has_inner_loops;
    bool steady; /* the domains inside are the same in every iteration */
} SiteBlock;

/* One or more references to neighbouring bytes of one array, from one stretch of code. */
typedef struct {
    size_t array;
    size_t rank; /* among the sites of its array */
    bool write, is_approximate;
    int64_t bytes, unmerged_bytes; /* the second of one reference */
    int depth;
    const Polytope *domain; /* closed */
    Affine address;
    SparseAffine strides; /* the address again, smallest stride first */
    int64_t stride_unit;  /* the strides' greatest common divisor */
    /* Bit k: the bytes touched are no box in the address's iterators, unless iterator k is held still. */
    uint32_t slanted;
    int first, last;                        /* in program order, of its references */
    size_t fill_owner, write_owner;         /* the stream's references that are charged */
    const SiteBlock *block[MAX_LEVELS + 1]; /* its loops, then its stretch */
    Budget *budget;                         /* that all queries draw on; once it is spent, they find nothing */
} AccessSite;

/* Sets `strides` and `stride_unit` from the address. `terms` has room for `depth` of them, and is kept. */
void site_sort_strides(AccessSite *site, SparseTerm *terms);

typedef VEC(const AccessSite *) SiteList;

typedef struct {
    VEC(AccessSite) sites; /* in program order */
    SiteList *of_array;
    size_t array_count;
    Budget *budget;
} SiteTable;

typedef VEC(size_t) ReferenceList;

typedef struct {
    bool repeated;      /* put a loop of two iterations around everything */
    int64_t unit_bytes; /* what is touched is told apart at this size, and no finer */
    int64_t line_bytes;
    int reach;            /* a line survives this many other references */
    int64_t widest_bytes; /* the order of accesses within this many bytes does not matter */
    Budget *budget;
} SiteOptions;

/* The sites of the `chosen` references. False if an address or a bound is too large to compute with. */
bool sites_build(Arena *arena, const Stream *stream, const ReferenceList *chosen, const SiteOptions *options,
                 SiteTable *table);

/* When an access happens: the iterators of the site's outermost `depth` loops, then a place in program order. */
typedef struct {
    const AccessSite *site;
    int depth, order;
    int64_t at[MAX_LEVELS];
} IterationPoint;

/* The number of outer loops of which both are in the same iteration. */
static inline int points_agree(const IterationPoint *a, const IterationPoint *b) {
    int k = 0;
    while (k < a->depth && k < b->depth && a->site->block[k] == b->site->block[k] && a->at[k] == b->at[k])
        k++;
    return k;
}

/* Whether both are in the same loop at `level`. */
static inline bool points_share_loop(const IterationPoint *a, const IterationPoint *b, int level) {
    return level < a->depth && level < b->depth && a->site->block[level] == b->site->block[level];
}

static inline bool point_before(const IterationPoint *a, const IterationPoint *b) {
    int k = points_agree(a, b);
    return points_share_loop(a, b, k) ? a->at[k] < b->at[k] : a->order < b->order;
}
