/* nest.h: one function, callees included, as a tree of loops, guards, accesses and operations over symbolic sizes.
 *
 * The front end builds a nest once. After that it is read-only and may be shared between threads: a model that needs
 * new expressions makes a child of its pool, and a rewrite works on a copy. Nodes run in the order listed. */
#pragma once

#include "models/base/language.h"
#include "models/base/precision.h"
#include "models/expr/expr.h"
#include "models/nest/note.h"

enum { NEST_MAX_DEPTH = 24, NEST_MAX_RANK = 8, NODE_MAX_OPERANDS = 3 };

typedef struct Node Node;
typedef VEC(Node *) NodeList;

/* One call on the way from the nest's function to a node. */
typedef struct Call Call;
struct Call {
    const char *function; /* the callee, demangled */
    SourceLoc site;
    const Call *caller; /* NULL if the nest's own function makes the call */
};

/* Sizes: the integers that the function takes from outside. */

typedef enum {
    SIZE_VARIABLE,  /* an argument, global, field or container size */
    SIZE_TRIPS,     /* the mean trip count of the loop at `loc`, which depends on data */
    SIZE_TRIP_CAP,  /* the iterations after which the loop at `loc` leaves early on data; unless given, it never does */
    SIZE_ROW_PITCH, /* the bytes from row to row of an array of pointers to rows: the longest row, in whole lines */
    SIZE_THREADS,   /* OpenMP's default team: 1, until costing takes it from the options and the target */
    SIZE_LAUNCH,    /* an extent of the grid or block of a kernel that is analysed alone, or its dynamic shared bytes */
} SizeKind;

typedef struct {
    SizeKind kind;
    const char *name;   /* as the source spells it: `n`, `m->rows`, `v.size()`; `trips@LINE` for a trip count */
    StringList aliases; /* local variables that hold it */
    StringList locals;  /* the same, in the functions that it calls */
    SourceLoc loc;
    Language language;     /* of its names */
    bool is_extent;        /* of an array that comes with its shape, as in `size(a,1)` */
    int bits;              /* of its type; 1 for a bool */
    bool used;             /* some bound, guard or address mentions it */
    bool has_default;      /* an initialiser or the calls in the analysed files give it a value, */
    int64_t default_value; /* which is this */
    /* What it is taken to be unless it is given; or NULL. It is a constant, plus perhaps one size that has no fallback.
     * It then follows that size, as the trip counts of all the loops over one `length` do. */
    const Expr *fallback;
} Size;

/* An instruction or parameter whose value is a size, wherever the nest reaches it. */
typedef struct {
    size_t size;
    const char *symbol; /* of its function; NULL if it proved to have other values too */
    int line;           /* on which that function starts */
    size_t slot;        /* among that function's parameters and instructions, after SROA */
    int call_depth;
} SizeWitness;

/* The index of the size in its fallback; SIZE_MAX if there is none. */
static inline size_t size_followed(const Size *size) {
    return size->fallback && expr_has(size->fallback, EXPR_SIZE) ? (size_t)expr_term(size->fallback, 0).monomial->value
                                                                 : SIZE_MAX;
}

/* Aliases of the two sizes that MPI gives. */
#define SIZE_NAME_RANKS "MPI_Comm_size()"
#define SIZE_NAME_RANK "MPI_Comm_rank()"

/* A branch on data. An EXPR_BRANCH is true when the condition at `loc`, as written, is. */
typedef struct {
    SourceLoc loc;
} DataBranch;

/* An integer that depends on data, or that could not be derived, and reaches an address. */
typedef enum {
    UNKNOWN_GATHER, /* any value, as in x[column[at]] */
    UNKNOWN_CURSOR, /* moves steadily, by amounts that depend on data, as in `if (keep) out[count++] = ...` */
} UnknownKind;

typedef struct {
    UnknownKind kind;
    SourceLoc loc;
    int64_t values; /* how many its type has, if that is narrow; else 0 */
} Unknown;

/* Arrays: the distinct pieces of memory. Two overlap only if they are never live at once. */

typedef enum { ARRAY_ARGUMENT, ARRAY_GLOBAL, ARRAY_LOCAL, ARRAY_HEAP, ARRAY_INDIRECT } ArrayKind;

/* Where a kernel's array lies. A block has its own copy of a shared array, and a thread of a local one. */
typedef enum { SPACE_GLOBAL, SPACE_SHARED, SPACE_CONSTANT, SPACE_LOCAL } MemorySpace;

typedef struct {
    size_t index;     /* in the nest's arrays */
    const char *name; /* `a`, `m->data`; `a[]` for the rows that `a` points to */
    ArrayKind kind;
    SourceLoc loc;
    int column;        /* of a local's name, which `loc` lacks; or 0 */
    const Expr *bytes; /* as declared or allocated; NULL if not known */
    bool is_restrict, is_constant;
    bool may_alias;    /* the pointers to it could not be followed, so it may be part of any other array */
    bool shares_stack; /* whether it has the same stack memory as another array, or at each call, is not known */
    bool is_temporary; /* a rewrite made it */
    bool is_compilers; /* it holds a value of an array statement, and has no name in the source */
    size_t overlays;   /* it gets the memory of the array that stands so many places before it, once that is dead */
    const char *may_overlay; /* an earlier array on the stack, whose memory the compiler may give it; or NULL */
    MemorySpace space;
    /* The shape that its accesses imply, outermost dimension first; the last stride is an element's size. */
    int rank;
    const Expr *stride_bytes[NEST_MAX_RANK];
    const char *region; /* the target's memory region that a rewrite placed it in, or NULL */
    double density;     /* the share of its elements that structured sparsity keeps, and that is stored; 0 if dense */
} Array;

/* The index of the array that stands for its memory in streams and footprints. */
static inline size_t array_memory(const Array *array) { return array->index - array->overlays; }

/* Nodes */

typedef enum {
    LOOP_SOURCE,  /* written by the user */
    LOOP_LIBRARY, /* inside a library header; its place is the user's call */
    LOOP_BULK,    /* memcpy, memmove or memset */
    LOOP_ROUTINE, /* stands for a tuned library routine, such as a BLAS call: its order is the library's to choose */
    LOOP_ADDED,   /* made by a rewrite, or with no source loop behind it */
    LOOP_LAUNCH,  /* over a kernel's blocks or threads: see launch.h */
} LoopOrigin;

/* A variable of the source, other than its counter, that a loop hands from one iteration to the next. */
typedef struct {
    const char *name;
    SourceLoc declared; /* NO_LOC if it is no local */
    bool is_computed;   /* it has no NODE_SCALAR: the nest has its closed form wherever it is used */
} CarriedVariable;

/* A local variable that a loop uses, and of which the nest has only the values. */
typedef struct {
    const char *name;
    SourceLoc declared, last_set; /* the latter is its last assignment above the loop, or NO_LOC */
    bool is_assigned;
    bool is_overwritten; /* some assignment does not start from its present value */
    bool is_read_after;  /* the value that the loop leaves in it may be read */
    bool is_live;        /* that holds, or an iteration may read the value that it finds there */
} LoopLocal;
typedef VEC(LoopLocal) LoopLocals;

typedef struct Launch Launch; /* see launch.h */

/* Whether OpenMP or OpenACC moves a loop to a device, and who says which loops its threads share. */
typedef enum { OFFLOAD_NONE, OFFLOAD_BY_PRAGMAS, OFFLOAD_BY_COMPILER } Offloading;

/* OpenMP's `static` with no chunk and with one, `dynamic` and `guided`. */
typedef enum { SHARED_IN_BLOCKS, SHARED_IN_TURN, SHARED_ON_DEMAND, SHARED_SHRINKING } TeamSchedule;
/* What ends a shared loop. A join stands for its region's fork too. */
typedef enum { WAIT_JOIN, WAIT_BARRIER, WAIT_NONE } TeamWait;

/* How a team shares a loop. Zeroed, it is a plain `parallel for`. */
typedef struct {
    TeamSchedule schedule;
    TeamWait wait;
    const Expr *chunk; /* over sizes alone; or NULL */
} TeamSharing;

/* Runs `body` with `iterator` = lower, lower + 1, ... while it is below `upper`; not at all if upper <= lower. The
 * bounds hold no EXPR_DATA and no EXPR_BRANCH. Where the source's variable steps by 1 the iterator is that variable. */
typedef struct {
    const Expr *iterator, *lower, *upper;
    NodeList body;
    NodeList scalars; /* the NODE_SCALARs that it carries */
    VEC(CarriedVariable) carried;
    LoopLocals locals;
    StringList
        mentioned; /* of the variables that loops carry, at least those that its text names or its callees read */
    const char *variable;       /* the source's loop variable, or NULL */
    const Expr *variable_value; /* that variable in terms of the iterator, or NULL */
    const char *label;          /* the routine behind a loop that is not LOOP_SOURCE: `memcpy`, `std::transform` */
    const Expr *threads;        /* the team that the source gives it, over sizes alone; NULL if it does not say */
    const Launch *launch;       /* if it is the outermost of a kernel's six loops; else NULL */
    TeamSharing sharing;
    SourceLoc body_start; /* if the source's index has it */
    SourceLoc end;
    SourceLoc pragma; /* the last that is for it, if there is one; of collapsed loops, the innermost has it */
    LoopOrigin origin;
    Offloading offloading;
    int unroll;        /* in a kernel, the factor that the source asks for: INT_MAX for all; 0 if it does not say */
    bool is_narrow;    /* its variable has fewer bits than an `int` */
    bool parallel;     /* its iterations are shared among threads */
    bool is_spread;    /* a pragma shares them among a device's threads, if it is offloaded */
    bool simd;         /* the source asks for SIMD, whatever the dependences */
    bool reorder;      /* floating-point reductions in it may be reordered */
    bool leaves_early; /* it has an exit that depends on data */
    bool may_fail;     /* it checks its data, and would end the program or throw, which is taken not to happen */
    bool recurs;       /* it stands for calls of a recursion, or also runs in calls that are known at some sizes only */
    bool has_effects;  /* it prints, reads input, draws random numbers or the like, which has no nodes */
    bool divides;      /* it divides an index that changes with it by something other than a constant */
    bool carries_division; /* each iteration waits for such a quotient or remainder from the one before */
} Loop;

/* Runs `body` where `condition` holds. The condition has no EXPR_DATA: a test of data is an EXPR_BRANCH. */
typedef struct {
    const Expr *condition;
    NodeList body;
} Guard;

/* The member of a struct that an access reads or writes, where a subscript that is not constant picks the struct from
 * an array. Of several such arrays, as in `cells[i].atoms[j].x`, it is the innermost. */
typedef struct {
    const char *name;     /* `x`, `position.y`, `v` for `v[2]`; NULL if the debug information has none */
    int64_t offset_bytes; /* in the struct; where the access walks a member array, of the first element that it meets */
    int64_t struct_bytes;
    int64_t spare_bytes; /* of padding, that the struct would lose with its members in order of size */
} StructField;

/* A load, or a store of operands[0]. For a gather or scatter, operands[1] yields the index. */
typedef struct {
    const Array *array;
    const Expr *offset; /* bytes from the array's start */
    /* `offset` with a stand-in for each EXPR_DATA that walks the array once, in order: the best case. It is `offset`
     * itself where that holds no data. */
    const Expr *orderly_offset;
    int64_t bytes; /* all lanes together */
    int lanes;
    /* If above 1, this many neighbouring elements share the `bytes` at `offset`, as two int4 share a byte: register
     * traffic is less by this factor, and `subscripts` count elements, which `offset` no longer follows from. */
    int64_t packing;
    Precision element;
    bool write, is_volatile, non_temporal;
    bool is_atomic;  /* the load or the store of an atomic update, in a kernel */
    bool is_private; /* each thread of the team around it has its own copy of the array */
    /* offset = sum of subscripts[k] * array->stride_bytes[k], plus a constant below the last stride (a field).
     * NULL if that could not be recovered. That a subscript stays within its dimension is not proved. */
    const Expr *const *subscripts;
    const StructField *field; /* or NULL */
    const char *text;         /* as written, `a[i][j]`; NULL if not known */
    SourceSpan span;
} Access;

typedef enum {
    OP_ADD,
    OP_MUL,
    OP_FMA, /* operands[0] * operands[1] + operands[2] */
    OP_DIV,
    OP_SPECIAL,
    /* The rest are no FLOPs. */
    OP_COMPARE,
    OP_MIN,
    OP_MAX,
    OP_ABS,
    OP_NEGATE,
    OP_CONVERT,
    OP_MOVE, /* choosing, shuffling, shifting and masking: it carries values along, and is never listed */
    OP_CLASS_COUNT,
} OpClass;

/* What an OP_MOVE does with its operands, as far as that matters to regrouping it. */
typedef enum {
    MOVE_MIXES,   /* anything else */
    MOVE_CHOOSES, /* operands[0] or operands[1], as operands[2] says */
    MOVE_ADDS,    /* an OP_ADD that is no work: it counts, or makes an address */
    MOVE_AND,
    MOVE_OR,
    MOVE_XOR,
    MOVE_DIVIDES,  /* an integer's quotient or remainder, by something other than a constant */
    MOVE_ATOMIC,   /* a CPU's thread starts an atomic update, */
    MOVE_CRITICAL, /* or enters a critical section; the nodes of either follow, and are `is_exclusive` */
    MOVE_SHUFFLE,  /* a value from another thread of the warp, or a vote */
    MOVE_BARRIER,  /* the threads of a block wait for each other */
} MoveKind;

/* Arithmetic on data. At an integer precision, adds, multiplies and FMAs are int_ops; arithmetic for addresses and
 * loop control has no nodes. */
typedef struct {
    OpClass op_class;
    Precision precision; /* for integers, that of the data before C widened it: int8 in `sum += w[i] * x[i]` */
    int64_t lanes;       /* how many times it counts: a vector's lanes, or a declared cost */
    bool subtracts;      /* an OP_ADD that is operands[0] - operands[1] */
    bool is_ordered;     /* it costs what its class does, but is not associative: it saturates, or averages */
    uint8_t bits;        /* of each lane, as an integer instruction computes; or 0 */
    bool is_unsigned;    /* an integer OP_MIN or OP_MAX */
    bool is_declared;    /* an OP_ADD that stands for the declared cost of the function `name` */
    const char *name;    /* of an OP_SPECIAL: `sqrt`, `exp` */
    MoveKind move;
    bool is_rounding; /* an OP_CONVERT that does more than change the floating-point format */
    bool is_fast;     /* an approximate division or special function, which is one instruction */
    bool is_matrix;   /* an OP_FMA on a kernel's matrix units; `lanes` is one thread's share of its warp's product */
} Operation;

/* Data, or an integer with no closed form, that `loop` carries in a register: operands[0] in its first iteration, then
 * the previous one's operands[1]. Read after the loop, it is the final value. It is in its loop's `scalars`, not in a
 * body. */
typedef struct {
    const char *name; /* or NULL */
    Precision precision;
    const Node *loop;
} Scalar;

typedef struct Recursion Recursion;

/* A call of a function that is already running. Its node is a note, until lower/unfold.h replaces it. */
typedef struct {
    const Recursion *callee;
    const Expr **arguments; /* for its parameters; a pointer is its offset in bytes */
} RecursiveCall;

typedef struct {
    const char *name;  /* of the parameter */
    const Expr *value; /* as extracted: a rewrite leaves its iterators as they were */
} PassedInteger;

/* A call that the budget keeps from being followed. Its node is a note; report/summaries.h counts it. */
typedef struct {
    const char *symbol;
    SourceLoc defined_at;
    VEC(PassedInteger) arguments;
} DeferredCall;

typedef enum { NODE_LOOP, NODE_GUARD, NODE_ACCESS, NODE_OPERATION, NODE_SCALAR, NODE_NOTE } NodeKind;

struct Node {
    NodeKind kind;
    size_t id;         /* below the nest's node_count, for tables beside the nest */
    SourceLoc loc;     /* always in the user's code */
    const Call *call;  /* the call that it was reached through, or NULL */
    int statement;     /* nodes of one source statement share this number */
    bool is_exclusive; /* it is part of an atomic update or a critical section, on a CPU */
    /* The loads, operations and scalars whose results it uses. NULL stands for a constant, an argument or an index. */
    const Node *operands[NODE_MAX_OPERANDS];
    /* A checksum of the constants and indices among the operands, as far as they are known; or NULL. Nodes that compute
     * the same have the same, which is how a patch is held against its rewrite. */
    const Expr *immediates;
    const RecursiveCall *recursive_call; /* that a NODE_NOTE stands for, or NULL */
    const DeferredCall *deferred_call;   /* likewise */
    const Expr *message_bytes;           /* of a NOTE_COMMUNICATION or a copy, over sizes alone; NULL if not known */
    union {
        Loop loop;
        Guard guard;
        Access access;
        Operation operation;
        Scalar scalar;
        Note note;
    };
};

/* What the nest takes for granted and some sizes could break. It is broken if `violated` holds in any iteration of
 * `loops`; `violated` includes the guards on the way. */
typedef enum {
    ASSUMPTION_IN_BOUNDS,   /* a subscript stays within its declared dimension */
    ASSUMPTION_NO_OVERFLOW, /* index arithmetic fits its type */
    ASSUMPTION_LOOP_ENDS,   /* a loop's step is not 0, or it meets the value that `!=` waits for */
    ASSUMPTION_MODELLED,    /* an integer takes the values that the nest gives it */
} AssumptionKind;

typedef struct {
    AssumptionKind kind;
    SourceLoc loc;
    const char *message; /* what is wrong when it is broken */
    const Expr *violated;
    NodeList loops; /* outermost first; only their iterators and bounds are meaningful */
} Assumption;

/* The summary of a recursive function: what one call does. Each of its pointers stays in one array. */
struct Recursion {
    const Expr *const *parameters; /* iterators; NULL for one that is the same in all calls, or is no integer */
    size_t parameter_count;
    Node *calls; /* a loop in no body, with the function's body for its own; data changes with its iterator */
    VEC(Assumption) assumptions; /* their loops are those inside `calls` */
};

typedef struct Nest Nest;
struct Nest {
    const char *name; /* demangled and qualified, without parameters */
    SourceLoc loc;
    Language language;
    bool is_program; /* it is `main` */
    ExprPool *pool;
    NodeList body;
    size_t node_count;
    VEC(Size) sizes;
    VEC(DataBranch) branches;
    VEC(Unknown) unknowns;
    VEC(Array *) arrays;
    VEC(Assumption) assumptions;
    bool recurses;
    VEC(Recursion *) recursions;
    VEC(SourceLoc) indirect_calls; /* whose callee the code leaves open */
    VEC(SizeWitness) witnesses;    /* only if the front end is asked for them */
    const Nest *offloaded; /* the same for a GPU, with the same sizes, if pragmas offload some of it; else NULL */
};

/* An empty nest with a pool of its own. */
Nest *nest_new(Arena *arena, const char *name, SourceLoc loc);
/* A zeroed node with a new id, not yet in any body. */
Node *nest_new_node(Arena *arena, Nest *nest, NodeKind kind, SourceLoc loc);
Array *nest_add_array(Arena *arena, Nest *nest, const char *name, ArrayKind kind);
bool nest_lists_array(const Nest *nest, const Array *array);
/* Gives memory of their own to `array` and to those that share its. */
void nest_separate_array(Nest *nest, const Array *array);
/* Adds a size, and returns it as an expression. */
const Expr *nest_add_size(Arena *arena, Nest *nest, Size size);

/* Whether it stands for the threads of a parallel region, and so has no code behind it. */
static inline bool is_loop_over_threads(const Node *node) {
    return node->kind == NODE_LOOP && node->loop.origin == LOOP_ADDED && node->loop.threads == node->loop.upper;
}

/* The body of a loop or guard; NULL for other nodes. */
const NodeList *node_body(const Node *node);

/* Calls `visit` on every node in and under `nodes`, in order, parents first. Scalars are not visited. */
void nodes_walk(const NodeList *nodes, void (*visit)(Node *node, void *context), void *context);

const char *op_class_name(OpClass op_class); /* "add", "fma" */
/* What one execution adds to the FLOPs, or to the int_ops. */
int64_t operation_flops(const Operation *operation);
int64_t operation_int_ops(const Operation *operation);
