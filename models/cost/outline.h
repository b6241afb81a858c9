/* outline.h: a nest at given sizes, laid out for costing: a flat list of its accesses and operations, the loops as
 * ranges of that list, and for each what changes from one iteration to the next. */
#pragma once

#include "models/count/measure.h"
#include "models/dependence/carried.h"

/* A set of the loops around something: bit d stands for the one at depth d. */
typedef uint32_t LoopSet;

/* A loop, or at depth 0 the function. */
typedef struct Scope Scope;
struct Scope {
    const Node *node; /* NULL for the function */
    size_t index;     /* in the outline's scopes */
    int depth;
    Scope *parent;
    VEC(Scope *) children;
    size_t first_site, end_site; /* all that it holds, inner loops included */
    Carries carries;
    bool can_move_inwards;   /* see LoopDependences */
    LoopSet bounded_by;      /* the loops that move both its bounds, so that it walks a tile */
    bool steps_tiles;        /* it moves both bounds of some loop inside */
    bool unrolled;           /* so short, whatever the sizes, that a compiler leaves no loop */
    bool tuned;              /* registers, matrix units and the order of reductions are used as well as can be */
    int64_t probe;           /* its iterator in the iteration at which addresses are sampled */
    double before_probe;     /* the iterations before that one */
    int64_t written_threads; /* the team that the source gives it, or 0 */

    /* Set by outline_count: */
    double runs, iterations;
    /* Set by threads_assign: */
    int threads;
    const Scope *team; /* the loop, this one or one around it, whose iterations the threads share; or NULL */
};

/* An access, operation or carried scalar. */
typedef struct {
    const Node *node;
    Scope *scope;
    LoopSet varies;     /* the loops in which its value changes */
    const Expr *branch; /* the condition of the outermost guard on data around it, inside its loop; or NULL */

    /* Of an access: */
    LoopSet moves;                   /* the loops in which its address changes, directly or through inner bounds */
    LoopSet gathers;                 /* those in which data decides where it goes */
    LoopSet divided, divided_slowly; /* those whose iterator is divided in it; and by something other than a constant */
    const double *stride_bytes;      /* by depth, the other iterators held still; NaN if it cannot be computed */
    double address;                  /* in the sampled iteration; NaN likewise */

    /* Set by outline_count: */
    double runs;    /* as written */
    double charged; /* once what does not change in a loop is hoisted out of it */
} Site;

typedef struct {
    const Nest *nest;
    Dependences dependences;
    VEC(Scope *) scopes; /* parents first; the first is the function */
    VEC(Site) sites;     /* in program order; a loop's scalars come first in it */
    size_t *site_of;     /* by node id, counting from 1 */
    Scope **scope_of;    /* by node id: a loop's own scope, and for other nodes the innermost around them */
} Outline;

/* `tuned` holds for every loop if it is set, and otherwise for those that stand for a library's routine. */
Outline *outline_build(Arena *arena, const Nest *nest, const Bindings *bindings, bool tuned);
void outline_count(Outline *outline, const Measure *measure);

/* NULL for a NULL node. */
const Site *outline_site(const Outline *outline, const Node *node);

/* Loops with `site` pointing at each site in `scope`, those of its inner loops included. */
// NOLINTBEGIN(bugprone-macro-parentheses): `site` is the name being declared
#define SITES_EACH(site, outline, scope)                                                                               \
    for (const Site *site = (outline)->sites.items + (scope)->first_site;                                              \
         site != (outline)->sites.items + (scope)->end_site; site++)
// NOLINTEND(bugprone-macro-parentheses)

static inline LoopSet scope_bit(const Scope *scope) { return (LoopSet)1 << scope->depth; }
/* The mean number of iterations in one run. */
static inline double scope_trips(const Scope *scope) { return scope->runs > 0 ? scope->iterations / scope->runs : 0; }
/* Whether `inner` is `outer` or lies in it. */
bool scope_holds(const Scope *outer, const Scope *inner);
/* The loop that is left around `scope`'s body once short loops are unrolled. */
const Scope *scope_host(const Scope *scope);
/* Whether no loop is left inside it once short loops are unrolled. */
bool scope_is_innermost(const Scope *scope);
/* The product of the trips of those `loops` that are `scope` or lie around it. */
double scope_extent(const Scope *scope, LoopSet loops);

static inline bool site_is_access(const Site *site) { return site->node->kind == NODE_ACCESS; }
static inline bool site_is_conditional(const Site *site) {
    return site->branch || site->runs < site->scope->iterations;
}
static inline bool site_is_store(const Site *site) { return site_is_access(site) && site->node->access.write; }
static inline bool site_is_load(const Site *site) { return site_is_access(site) && !site->node->access.write; }
static inline bool site_is_operation(const Site *site) { return site->node->kind == NODE_OPERATION; }
/* `site` may be NULL in these two. */
static inline bool site_is_class(const Site *site, OpClass op_class) {
    return site && site_is_operation(site) && site->node->operation.op_class == op_class;
}
/* Of an access, an operation or a scalar. */
static inline Precision site_precision(const Site *site) {
    return site_is_access(site)      ? site->node->access.element
           : site_is_operation(site) ? site->node->operation.precision
                                     : site->node->scalar.precision;
}
const Site *site_past_conversions(const Outline *outline, const Site *site);
/* NULL for an operand that is no node. */
static inline const Site *site_operand(const Outline *outline, const Site *site, int index) {
    return outline_site(outline, site->node->operands[index]);
}
static inline size_t site_index(const Outline *outline, const Site *site) { return site - outline->sites.items; }
/* An access as written, else its array's name; a scalar's name. */
const char *site_name(const Site *site);
