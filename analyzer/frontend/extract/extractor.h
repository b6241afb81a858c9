/* extractor.h: the state of one extraction, and what its parts offer each other.
 *
 * The extractor runs a function on symbols. Each block is visited once, under the condition that it is reached, and
 * emits its nodes under that condition. A call is followed into its body. A loop's body is run twice: a probe, which
 * emits nothing, finds how each carried value changes, and the second run has those values in closed form. */
#pragma once

#include "analyzer/frontend/extract/extract.h"
#include "analyzer/frontend/ir/ir.h"
#include "models/base/map.h"
#include "models/nest/launch.h"

/* What is known of an instruction's result. */
typedef struct Value Value;
struct Value {
    const Expr *expr;          /* of a scalar integer or pointer; a pointer holds its object's EXPR_BASE */
    const Node *source;        /* the node that yields it, if it is data */
    const Value *fields;       /* of an aggregate, if they are known */
    const Expr *out_of_bounds; /* of a pointer: the condition that a subscript on the way broke its dimension */
    const Expr *numerator, *denominator; /* of a real that is a ratio of integers, as in ceil((double)n / tile) */
    const Expr *rounds_when; /* of a ratio: the condition that a real on the way to it was too large to be exact */
    double literal;
    uint32_t varies;   /* bit k: it changes with the open loop at depth k, beyond what `expr` shows */
    uint8_t data_bits; /* of integer data, before it was widened */
    bool is_literal, is_undefined;
    bool was_zero;   /* a real that was stored as the literal 0; a loop may have changed it since */
    bool is_modular; /* an integer that equals `expr` only modulo its range, for all that is known */
    bool is_users;   /* it comes from the user's code, even where library code now handles it */
    bool is_rounded; /* a ratio that the real may not hold exactly */
    bool is_single;  /* a ratio that has been a `float` */
    bool may_wrap;   /* a narrow integer, which is `expr` modulo its range */
    bool is_set_up;  /* it follows from a program's input or tables, so that settings may still treat it as data */
};

typedef struct MemoryCell MemoryCell;
typedef struct PointerStore PointerStore;

/* What a store to an unknown offset may have overwritten: an object's reals, its member arrays, its integers and
 * pointers, or (by a call) all of it. */
enum { CLOBBERED_REALS = 1, CLOBBERED_ARRAYS = 2, CLOBBERED_INTEGERS = 4, CLOBBERED_BY_CALL = 8 };

typedef struct {
    const MemoryCell *cells; /* oldest first; never changed in place */
    size_t count;
    unsigned clobbered;
    uint32_t clobbered_in;        /* bit k: the open loop at depth k clobbers it */
    const PointerStore *pointers; /* the newest of those that the function stored */
} Contents;

/* How the places in an object are spelt: `g.n`, `p->n` or `p[1].n`, and plain `n`. */
typedef enum { NAMED_DIRECTLY, NAMED_BY_POINTER, NAMED_AS_THIS } Naming;

/* Bytes whose value on entry, or from a call, has been read. */
typedef struct {
    const Expr *offset;
    int64_t bytes;
    bool in_loop;
} ReadPlace;

/* What a compiler's own array holds. See temporaries.c. */
typedef enum {
    TEMPORARY_NONE,
    TEMPORARY_ELEMENTAL, /* an expression whose elements can be computed where they are used */
    TEMPORARY_RESULT,    /* what an intrinsic gives, which can be written straight to its target */
    TEMPORARY_KEPT,
    TEMPORARY_TEXT,
} TemporaryKind;

/* A piece of memory, or a function, that an EXPR_BASE stands for. */
typedef struct Object {
    Array *array; /* its index is the object's until the nest is finished */
    const Expr *base;
    const SourceType *type; /* of what lies at its start */
    int64_t struct_bytes;   /* if `type` is not known: of the structs that it is indexed as, or 0 */
    Naming naming;
    int named_at_depth; /* of the call that named it; a name from nearer the top replaces it */
    const IrGlobal *global;
    const IrFunction *function;
    Contents contents;
    VEC(ReadPlace) read_places;
    int64_t version;             /* counts the stores that may have changed its integers */
    size_t born;                 /* the step at which it was last allocated */
    int region_line;             /* of the parallel region that declares or allocates it, or 0 */
    const struct Object *memory; /* another whose memory it gets, once that is dead; or NULL */
    /* Of a block from the heap: */
    const IrInstruction *allocation;
    const Expr *block; /* the offset of the newest, where a loop keeps many */
    const Expr *allocated_when;
    int reused_depth; /* so many of the outermost loops free it in each iteration */
    bool is_freed, is_surely_freed, is_reuse_guessed;
    size_t released;                      /* the step at which a temporary was freed; 0 if it was not */
    bool follows_free;                    /* a temporary that may be made after a block was freed */
    const Expr *lies_at;                  /* of the end of a range: its address in the array that the range starts in */
    const SourceDescriptor *described_by; /* the one from outside that led to it; or NULL */
    TemporaryKind temporary;
    bool has_aliases;      /* in Fortran: it is a pointer's or a target, so it may overlap another such */
    bool is_scratch;       /* see IrInstruction */
    bool is_from_library;  /* a library gave it: it may be null, or lie in another object */
    bool in_container;     /* a block that library code allocated */
    bool in_memory;        /* indexed, so that it cannot live in registers; or a block used past its first lines */
    bool holds_data;       /* an integer that depends on data was stored at a changing offset */
    bool is_set_up;        /* it holds a program's input, or a table that was filled pass by pass */
    bool gave_first_value; /* an integer or pointer that it holds on entry was read */
} Object;
typedef VEC(const Object *) ObjectList;

static inline const Object *object_memory(const Object *object) { return object->memory ? object->memory : object; }

/* One write to an object, with what it replaced. */
typedef struct {
    Object *object;
    Contents before;
    int64_t offset, bytes; /* bytes is 0 if it only clobbered the object */
    const IrType *type;    /* NULL for a copy or fill */
    unsigned clobbered;
    bool is_pointer; /* pointers, at offset + k * bytes */
} Write;
typedef VEC(Write) WriteList;

typedef struct RecursionState RecursionState;
typedef struct RunningKernel RunningKernel;
typedef struct LaunchSurvey LaunchSurvey;

/* One path of calls. It is kept, so what it allocates has the same identity each time that it runs. */
typedef struct Frame Frame;
struct Frame {
    const IrFunction *function;
    Frame *caller;
    const Call *call;
    const IrScope *called_in; /* the caller's block */
    const char *routine;      /* in library code: the outermost library function, as the user called it */
    int depth;
    bool catches;       /* it or a caller has a handler for exceptions */
    Value *values;      /* by slot */
    const Expr **edges; /* by edge: the condition that it is taken; NULL if it never is */
    Value result;
    /* When it was last entered: */
    const Expr *facts;
    int loop_depth;
    bool stands_for_many;
    RecursionState *recursion; /* see recursion.c */
};

/* A large local array, on one path of calls. */
typedef struct {
    Object *object;
    const Frame *frame;
    const IrScope *scope;
    const Expr *bytes;
    bool has_unclear_life; /* a temporary, memory from alloca(), or an array that a jump may pass by */
} StackArray;

typedef struct {
    UnknownKind kind;
    SourceLoc loc;
    const Expr *scale; /* a cursor stands near scale * args[0] / unit */
    int64_t unit;
    const Object *loaded_from; /* or NULL */
    bool is_input;             /* it comes from parsing text */
    int bits;                  /* of its type; 0 if that is not known */
} UnknownFacts;

/* Where a test of data is written, and whether it holds when the written condition does. */
typedef struct {
    SourceLoc loc;
    bool is_positive;
    const Node *source;
} TestOrigin;

typedef struct {
    Arena *arena; /* for the nest */
    Arena scratch;
    const ExtractOptions *options;
    const ExtractAllowance *allowance; /* or NULL */
    Nest *nest;
    ExprPool *pool;
    const Expr *zero, *one;

    Frame *frame;
    const IrInstruction *instruction;
    SourceLoc loc;
    int statement;
    int exclusions;    /* the atomic updates and critical sections that are open */
    const Expr *reach; /* that this point is reached, in an iteration of the innermost open loop */
    const Expr *known; /* all that holds whenever such an iteration starts */
    NodeList *out;
    int probes;      /* how many are under way; if any, nothing is emitted */
    Node probe_node; /* stands for every node then */
    int depth;
    const Expr *iterators[NEST_MAX_DEPTH];
    Node *loops[NEST_MAX_DEPTH];
    size_t began[NEST_MAX_DEPTH];               /* the step at which each was entered */
    size_t revisions;                           /* counts what was learnt that makes a loop's last pass out of date */
    struct Team *team;                          /* see openmp.c */
    RunningKernel *kernel;                      /* see kernel.h; NULL outside one */
    LaunchSurvey *survey;                       /* see defaults.c; NULL unless launches are only looked at */
    const Expr *next_launch[LAUNCH_PART_COUNT]; /* as the host has configured it; NULL where that is not known */
    struct Offload *offload;                    /* see offload.c */

    VEC(Object *) objects;
    /* These three only grow, so that a pass over a loop that is thrown away hides nothing from the next: */
    VEC(StackArray) stack_arrays;
    ObjectList freed;           /* the blocks that were used and freed */
    ObjectList tenants;         /* the blocks that share memory with another */
    const Object *region_array; /* the last array of a helper or a parallel region, of any size, */
    int region_line;            /* and the line of the region that it was in, or 0 */
    WriteList writes;           /* since the outermost open loop began */
    NodeList variables;         /* values that the code reads, though no node may use them: phis, and loads of locals */
    NodeList standing_for_many; /* loops around a body that stands for many calls of a recursion */
    Map recurring_loops;        /* by place: the loops in those bodies */
    NodeList results;           /* that recursive calls return */
    VEC(UnknownFacts) unknowns;
    VEC(SourceLoc) branches;
    VEC(int) size_named_at_depth;

    /* What is made once for a key. The key is (frame, instruction) unless stated. */
    Map frames, allocations, opaque_unknowns, branch_indices, named_sizes;
    Map loop_writes, loop_sizes; /* by (frame, loop) */
    Map symbols;                 /* by global or function */
    Map initial_values;          /* by (address, type) */
    Map load_unknowns;           /* by (object, type) */
    Map rows, single_rows;       /* by (object, offset in an element) */
    Map distances;               /* by (object, object) */
    Map stand_ins;               /* a probe's variable to its first value */
    Map test_origins;            /* by test */
    Map assumptions;             /* by condition */
    Map block_pitches;           /* by (object, depth) */
    Map declared_arrays;         /* by (object, frame): those in `stack_arrays` */
    Map placed_blocks;           /* by object: those whose memory is settled */
    Map freed_blocks;            /* by the instruction that allocated them */
    Map read_back;               /* a load of a size that the function stored, to that size's source or to itself */
    Map witnesses;               /* by (function, slot): its index among the nest's, plus 2; 1 if it is none */
    Map alignments;              /* by access, in a kernel */
    Map library_rows;            /* by symbol */

    Map data_bounds;        /* see bounds.c */
    Map signed_sizes;       /* those that stand for an integer which may be negative */
    Map parsed_when;        /* by size: the condition under which its variable takes it from the input */
    Map first_loads;        /* by (object, offset): 1 more than `loops_ended` when a size was first loaded from there */
    Map inputs_stored;      /* by (address, unknown): see input_is_another */
    size_t loops_ended;     /* of the user's */
    Map presets;            /* by address: the constant that was there when a call may have changed it */
    Map temporary_elements; /* by (array, offset): the subscripts of an element of a TEMPORARY_RESULT */
    Map saved_views;   /* by object: what a `forall` pushed on that stack, or what that temporary is the transpose of */
    Map shared_shapes; /* by (object, offset in an element): the descriptors that were set at a changing offset */
    Map aligned_loops; /* by node: those of an assignment that `is_aligned` */
    bool has_temporaries;
    bool has_input;   /* some unknown is input */
    bool uses_device; /* it launches a kernel, or copies to or from a GPU */
    struct {
        const Expr *rank, *ranks; /* NULL until they are asked for */
        const Expr *described;    /* the communicator that `--ranks` is for, or NULL */
        bool has_split;
    } mpi;

    size_t accounted; /* grows whenever an instruction becomes a node or a note, or is known to need neither */
    size_t steps, most_steps, most_nodes;
    const char *limit_met; /* once set, nothing more is run */
    SourceLoc limit_loc;
    bool limit_is_local; /* it ends only the callee that met it */
} Extractor;

/* extract.c */

/* One with no limits yet, that adds to `nest`. */
Extractor extractor_new(Arena *arena, Nest *nest, const ExtractOptions *options);
/* Runs `function` on sizes and arrays of its own. Returns the node that yields its result. */
const Node *extractor_run(Extractor *ex, const IrFunction *function, size_t most_algebra);
void sizes_mark_used(Nest *nest, const Expr *e);

/* emit.c: adding to the nest. */

/* A node at the current place, appended under the current condition. */
Node *emit_node(Extractor *ex, NodeKind kind);
/* Under a branch on data, the load or operation like this one that came just before the branch; or NULL. Using it
 * again keeps `if (fabs(a[i]) > top) top = fabs(a[i])` from making any figure depend on the data. */
Node *emitted_before_branch(Extractor *ex, const Node *like);
/* For Node.immediates. */
const Expr *emit_immediates(Extractor *ex, const Value *operands, size_t count);
/* Emits an operation on the data in up to three `operands`, and returns its result. */
Value emit_operation(Extractor *ex, Operation operation, const Value *operands, size_t count);
/* Four products and two sums. */
Value emit_complex_product(Extractor *ex, Precision precision, Value a, Value b);
/* Starts an atomic update or a critical section, which lasts until the caller lowers `exclusions` again. */
void emit_lock(Extractor *ex, MoveKind kind);
/* `subject` and `remedy` are borrowed, and may be NULL. */
__attribute__((format(printf, 5, 6))) void emit_note(Extractor *ex, NoteCode code, const char *subject,
                                                     const char *remedy, const char *format, ...);
/* `violated` is taken together with the conditions that lead here. */
void emit_assumption(Extractor *ex, AssumptionKind kind, const Expr *violated, const char *message);
/* Stops the extraction, which is then reported as incomplete. */
void give_up(Extractor *ex, const char *limit);

/* What to restore when a loop's body ends. */
typedef struct {
    const Expr *reach, *known;
    NodeList *out;
} SavedContext;
/* Starts the body of `loop`, which is NULL in a probe. The depth must be below NEST_MAX_DEPTH. */
SavedContext enter_loop(Extractor *ex, Node *loop, const Expr *iterator);
void leave_loop(Extractor *ex, SavedContext scope);
/* Emits and enters a loop that the source does not spell out, and gives its iterator, which counts from 0. */
SavedContext enter_implied_loop(Extractor *ex, LoopOrigin origin, const char *label, const Expr *trips,
                                const Expr **iterator);

/* value.c: making and combining values. */

Value operand_value(Extractor *ex, const IrOperand *operand);
/* `yes` where `condition` holds, else `no`. */
Value merge_values(Extractor *ex, const Expr *condition, Value yes, Value no, const IrType *type);
/* `like`, as a value of `type` about which nothing more is known. */
Value opaque_value(Extractor *ex, Value like, const IrType *type);
/* A condition that depends on data, and changes with the loops in `varies`. */
const Expr *new_branch(Extractor *ex, uint32_t varies, const Node *source);
size_t new_unknown(Extractor *ex, UnknownFacts facts);
uint32_t value_varies(const Extractor *ex, Value value);
/* Appends the iterators of the loops in `varies` to the `count` expressions in `args`, and returns the new count. */
size_t append_iterators(const Extractor *ex, uint32_t varies, const Expr **args, size_t count);

static inline uint32_t all_open_loops(const Extractor *ex) { return (1U << ex->depth) - 1; }
static inline bool depends_on_data(const Expr *e) { return expr_has(e, EXPR_DATA) || expr_has(e, EXPR_BRANCH); }
static inline bool depends_on_loops(const Expr *e) { return expr_has(e, EXPR_ITERATOR) || expr_has(e, EXPR_VARIABLE); }
static inline bool is_fixed(const Expr *e) { return !depends_on_data(e) && !depends_on_loops(e); }
static inline bool expr_is_power_of_two(const Expr *e) {
    return e->kind == EXPR_CONSTANT && e->value > 0 && !(e->value & (e->value - 1));
}

/* facts.c: what follows from the conditions that lead here. */

const Expr *facts_here(Extractor *ex);
bool facts_imply(Extractor *ex, const Expr *condition);
bool facts_show_nonnegative(Extractor *ex, const Expr *e);
/* `e` without the minima and maxima that are decided when `condition` holds too. */
const Expr *facts_simplify(Extractor *ex, const Expr *e, const Expr *condition);
/* max(0, e), or plain `e` where the facts allow. */
const Expr *facts_clamp(Extractor *ex, const Expr *e);

/* sizes.c: the sizes, and their names. */

const Expr *new_size(Extractor *ex, Size size);
/* Gives the name of the variable that `instruction` is assigned to to the size or heap block that it yields. */
Value name_result(Extractor *ex, const IrInstruction *instruction, Value value);
/* The assumed trip count of the loop at `loc`. `key` tells that loop from the frame's others. */
const Expr *trips_size(Extractor *ex, const void *key, SizeKind kind, SourceLoc loc);
void size_may_be_negative(Extractor *ex, const Expr *size);
/* A test of `difference` against 0 came out constant. That may be only because no size is negative. */
void size_watch_settled(Extractor *ex, const Expr *difference);
/* The size that is named after the variable which `instruction` is assigned to. `fallback` may be NULL. */
const Expr *variable_size(Extractor *ex, const IrInstruction *instruction, const Expr *fallback);
bool mentions_pitch(const Extractor *ex, const Expr *e);
Value parameter_value(Extractor *ex, const IrFunction *function, size_t index);

/* witness.c: if the options ask for witnesses, takes note that a slot of the running function has this value. */
void witness_value(Extractor *ex, size_t slot, const IrType *type, Value value);
/* An instruction assigns what turns out, after it has run, to be this size. */
void witness_assignment(Extractor *ex, const IrInstruction *instruction, const Expr *size);

/* given.c: what the user's settings say of values that a program sets up. They hold, as they would for data. */

bool given_size(const Extractor *ex, const char *name);
/* The setting of highest precedence that gives it, or NULL. */
const Setting *given_size_of(const Extractor *ex, const Size *size);
bool given_trips(const Extractor *ex, const IrLoop *loop);
/* `value`, or else the branch on data or the size that a setting asks for in its place. */
Value given_result(Extractor *ex, const IrInstruction *instruction, Value value);

/* bounds.c: loops that run to one bound of data. */

void bounds_name(Extractor *ex, const Expr *data, const IrVariable *variable);
/* A loop with the size `trips` has run `count` times; that is NULL if it has no bound. */
void bounds_record(Extractor *ex, const Expr *trips, const Expr *count);
/* Once the used sizes are known, makes a size of each bound that several loops share. */
void bounds_share(Extractor *ex);

/* input.c: the command line, and its defaults. */

bool input_is_program(const Extractor *ex);
/* `address` is stored in `table`. A parser that keeps the address of a default means to set it. */
void input_register_option(Extractor *ex, const Object *table, const Expr *address);
/* Whether a program sets up a short table of sizes in this loop, such as the sides of its grids. */
bool input_fills_table(const Extractor *ex, const IrLoop *loop, const WriteList *writes);
/* Whether the command line decides on this edge, which ends the program before its work, as `-h` does. */
bool input_ends_early(Extractor *ex, const IrEdge *edge);
/* What a loop's trip count falls back on if it streams a file's records through loops of arithmetic; else NULL. */
const Expr *input_records(Extractor *ex, const IrLoop *loop);
bool input_is_read_by(const IrInstruction *instruction);
/* Whether storing `value` here takes over what the user typed. */
bool input_sets(Extractor *ex, Value value);
void input_note_load(Extractor *ex, const Object *object, const Expr *offset, Value value);
bool input_place_was_loaded(const Extractor *ex, const Object *object, const Expr *offset);
/* Whether a loop has run since a size was loaded from this place, so that a new value there is another size. */
bool input_place_is_spent(const Extractor *ex, const Object *object, const Expr *offset);
/* The same for storing `input` there, but with one answer in all passes over a loop. */
bool input_is_another(Extractor *ex, const Object *object, const Expr *offset, const Expr *input);
/* The size for the variable that `instruction` assigns `data` to, with its default if it has one. */
const Expr *input_variable(Extractor *ex, const IrInstruction *instruction, const Expr *data);
/* If the variable that `instruction` assigns holds input or else a constant: one size, with that for its default.
 * Otherwise `value`. */
const Expr *input_with_default(Extractor *ex, const IrInstruction *instruction, const Expr *value);
/* What a loop leaves in the variable of `phi`. If it parses options into it, that is a size whose default is `first`.
 */
Value input_after_loop(Extractor *ex, const IrInstruction *phi, Value first, Value next, Value last);
/* A variable that starts as 0 is waiting to be set, so in the finished nest only a flag keeps that default. */
void input_drop_zeros(Extractor *ex);

/* objects.c: the pieces of memory, and what they hold before the function writes to them. */

Object *new_object(Extractor *ex, const char *name, ArrayKind kind, const SourceType *type, Naming naming);
Object *global_object(Extractor *ex, const IrGlobal *global);
Object *function_object(Extractor *ex, const IrFunction *function);
/* The object that the current instruction allocates, emptied. `bytes` may be NULL. */
Object *allocate_object(Extractor *ex, ArrayKind kind, const Expr *bytes);
/* The object whose base is a term of `address`, or NULL. */
Object *object_of(const Extractor *ex, const Expr *address);
SourcePlace object_place(Extractor *ex, const Object *object, int64_t offset);
const char *place_name(Extractor *ex, const Object *object, int64_t offset);
/* Whether it is one variable or structure, as opposed to an array of numbers. */
bool object_holds_fields(const Object *object);
/* The integer or pointer that is at a fixed offset on entry. */
const Expr *initial_value(Extractor *ex, Object *object, const Expr *offset, const IrType *type);
/* A new size that is named after a fixed place. */
const Expr *place_size(Extractor *ex, Object *object, int64_t offset, const IrType *type, const Expr *fallback);
/* Of all that the pointers at `place` in the elements of `table` lead to: `t[].data`, or `t(:)%data`. */
const char *rows_name(Extractor *ex, const Object *table, SourcePlace place);
/* The pointer that is at a changing offset: a row of the array of rows that `table` points to. */
const Expr *row_pointer(Extractor *ex, Object *table, const Expr *offset, const IrType *type);
/* `e` with each difference between two objects' addresses, as in `end - begin`, made a size. */
const Expr *resolve_distances(Extractor *ex, const Expr *e);

/* stack.c: which local arrays have the same stack memory. */

/* Whether what the current instruction allocates is a local array whose place on the stack can show. */
bool stack_is_followed(const Extractor *ex, ArrayKind kind, const Expr *bytes);
void stack_declare(Extractor *ex, Object *object, const Expr *bytes);
/* Compilers make a function of each parallel region, so arrays of helpers and regions that follow one another in
 * different regions may or may not share stack memory. `region_line` is 0 outside any. */
void stack_enter_region(Extractor *ex, Object *object, int region_line);
/* Once the nest's nodes and arrays are numbered: sets the objects' `memory`, and the arrays' `may_overlay`. */
void stack_lay_out(Extractor *ex);

/* memory.c: what has been stored at fixed places. Nothing here emits an access. */

Value memory_read(Extractor *ex, Object *object, const Expr *offset, const IrType *type);
void memory_write(Extractor *ex, Object *object, const Expr *offset, const IrType *type, Value value);
/* Whether what lies there is a value that the function stored, on every path. */
bool memory_is_stored(Extractor *ex, const Object *object, const Expr *offset, const IrType *type);
/* `source` is the node that loaded the bytes. */
void memory_copy(Extractor *ex, Object *to, int64_t to_offset, Object *from, const Expr *from_offset, int64_t bytes,
                 const Node *source);
/* Fills a range with zeros, or with something unknown. */
void memory_fill(Extractor *ex, Object *object, int64_t offset, int64_t bytes, bool with_zeros);
void memory_clobber(Extractor *ex, Object *object, unsigned clobbered, uint32_t in_loops);
/* Whether a value that is known there, or the condition for it, has `atom`. */
bool memory_mentions(const Object *object, const Expr *atom);
/* Makes data of the places that were read before a call filled the object again. */
void memory_forget_read_places(Extractor *ex, Object *object);
/* Call it before changing the contents of `object`, so that a loop can learn of the change and take it back. */
void memory_record(Extractor *ex, Object *object, Write write);
/* The user may set the integer at this place. If it holds a default, it holds a size from now on. */
bool memory_open_default(Extractor *ex, Object *object, int64_t offset);
/* Takes back the writes after the first `count`. */
void memory_undo(Extractor *ex, size_t count);

/* pointers.c: the pointers that the function has stored. */

/* `value` may be NULL. */
void pointers_store(Extractor *ex, Object *table, const Expr *offset, const Expr *value);
/* Unknown pointers may have been stored at residue + k * modulus, from `least` on. */
void pointers_forget(Extractor *ex, Object *table, int64_t residue, int64_t modulus, int64_t least);
/* What lies at `offset` after `stores`. Rows that came from outside are those of row_pointer. */
const Expr *pointers_load(Extractor *ex, Object *table, const PointerStore *stores, const Expr *offset,
                          const IrType *type);

/* access.c: loads, stores and copies through pointers. */

typedef struct {
    bool is_volatile, non_temporal, is_atomic;
} AccessFlags;
Value access_load(Extractor *ex, Value address, const IrType *type, AccessFlags flags);
void access_store(Extractor *ex, Value address, const IrType *type, Value value, AccessFlags flags);
/* These two emit no access, and are for what a library reads and sets through its arguments. The first may give NULL.
 */
const Expr *access_peek(Extractor *ex, Value address, const IrType *type);
void access_poke(Extractor *ex, Value address, const IrType *type, Value value);
/* A call may have changed whatever `address` points into. */
void access_unknown_write(Extractor *ex, Value address);
/* A call has put something new there, so that a size which was read from there before is not the same one. */
void access_fresh_write(Extractor *ex, Value address);
Value address_value(Extractor *ex, const IrInstruction *instruction);

/* One object that an address may point into, and when. */
typedef struct {
    const Expr *condition;
    Object *object;
    const Expr *offset;
} AddressCase;
enum { MAX_ADDRESS_CASES = 32 };
size_t address_cases(Extractor *ex, const Expr *address, AddressCase cases[MAX_ADDRESS_CASES]);
Node *emit_access(Extractor *ex, const AddressCase *place, const IrType *type, bool write);

/* members.c: whether writing `bytes` at a changing offset, in steps of `step`, leaves a structure's other members
 * alone. What that takes for granted becomes an assumption. */
bool stays_in_arrays(Extractor *ex, const Object *object, const Expr *offset, int64_t step, const Expr *bytes);

/* field.c: the member that `bytes` at `offset` lie in, or NULL. `loops` are those around the access. */
const StructField *field_at(Extractor *ex, const Object *object, const Expr *offset, int64_t bytes,
                            const NodeList *loops);

/* bulk.c: memcpy, memmove and memset. `from` is NULL for a fill with `byte`. */
void bulk_write(Extractor *ex, const char *label, Value to, const Value *from, Value byte, Value bytes);

/* integer.c and real.c: arithmetic. */

/* Of 1, 2, 4 or 8 bytes. */
const IrType *integer_type(int64_t bytes);

/* Up to this width, integers are followed as they wrap. */
enum { NARROW_BITS = 16 };

/* The low `bits` of `value`, read as signed. */
const Expr *integer_constant(Extractor *ex, uint64_t value, int bits);
Value integer_binary(Extractor *ex, IrOpcode opcode, const IrType *type, Value a, Value b);
Value integer_compare(Extractor *ex, const IrInstruction *instruction, Value a, Value b);
/* `a` read as unsigned, if it is a constant with its top bit set or a narrow value that may have wrapped. */
Value integer_unsigned(Extractor *ex, Value a, const IrType *type);
/* Where the value of `a` matters, and not only its low bits: watches that it lies in the range of its type. */
void integer_watch(Extractor *ex, Value a, const IrType *type, bool is_signed);
Value integer_resize(Extractor *ex, const IrInstruction *instruction, Value a);
/* Emits an integer operation if any operand is data. The result has no `expr`. */
Value integer_operation(Extractor *ex, OpClass op_class, const IrType *type, const Value *operands, size_t count);
/* A difference of addresses, without the bases that cancel whichever objects they choose. */
const Expr *cancel_bases(Extractor *ex, const Expr *e);
/* The halves of a 64-bit integer into which two fields were packed to pass a structure. */
const Expr *packed_half(Extractor *ex, const Expr *packed, bool high);
const Expr *pack_halves(Extractor *ex, const Expr *low, const Expr *high);

Value real_binary(Extractor *ex, IrOpcode opcode, const IrType *type, Value a, Value b);
Value real_compare(Extractor *ex, const IrInstruction *instruction, Value a, Value b);
Value real_convert(Extractor *ex, const IrType *from, const IrType *to, Value a);
/* `result`, which libm's `name` gives for `argument`, with its value as a ratio if that is known. */
Value real_rounded(Extractor *ex, const char *name, Value argument, Value result);
/* Gives `merged` the ratio of `yes` or `no`, if both have one. */
void real_merge(Extractor *ex, const Expr *condition, Value yes, Value no, Value *merged);
/* A real that counts is solved as the integer number of its sixteenths. The first gives NULL if it is no such number.
 */
const Expr *real_sixteenths(Extractor *ex, Value value);
Value real_counter(Extractor *ex, Value sixteenths, const IrType *type);
/* Emits a floating-point operation, unless it folds away on constants. */
Value real_operation(Extractor *ex, Operation operation, const Value *operands, size_t count);

/* instruction.c, region.c, loop.c and call.c: running code. */

void run_instruction(Extractor *ex, const IrInstruction *instruction);
/* Runs the blocks of `loop`, whose header's phis are set, or of the whole function if it is NULL. */
void run_region(Extractor *ex, const IrLoop *loop);
/* The edges into a block that count. */
typedef enum { ENTRIES_FORWARD, ENTRIES_BACK } Entries;
const Expr *entry_condition(Extractor *ex, const IrBlock *block, Entries entries);
Value phi_value(Extractor *ex, const IrInstruction *phi, const IrBlock *block, Entries entries);
void run_loop(Extractor *ex, const IrLoop *loop);
Value run_call(Extractor *ex, const IrInstruction *instruction);
/* The variable of the frame's function that `array` is, or NULL. */
const IrVariable *frame_variable(const Frame *frame, const Array *array);
bool frame_is_running(const Extractor *ex, const IrFunction *function);
Frame *new_frame(Extractor *ex, const IrFunction *function);

/* heap.c, openmp.c, offload.c, library.c, math.c, intrinsic.c and blas.c: functions known by name. Each returns false
 * if the name is not its own. */

typedef struct {
    const char *symbol, *name;
    const IrInstruction *instruction;
    const Value *args;
    size_t count;
    Value result;
} KnownCall;
/* Whether any of the space-separated `patterns` matches, in which `*` is any run of characters and `?` any one. */
bool symbol_matches(const char *patterns, const char *symbol);
static inline bool is_call_to(const IrInstruction *instruction, const char *patterns) {
    const IrFunction *callee = ir_callee(instruction);
    return callee && symbol_matches(patterns, callee->symbol);
}
static inline const IrType *argument_type(const KnownCall *call, size_t index) {
    return call->instruction->operands[index].type;
}
static inline Value call_argument(const KnownCall *call, size_t index) {
    return index < call->count ? call->args[index] : (Value){0};
}
/* The frame of this call of `function`, with its parameters set. */
Frame *call_frame(Extractor *ex, const IrFunction *function, const KnownCall *call);
/* Runs the body of `function` on the arguments of `call`, which may stand for many calls of a recursion. */
Value call_follow(Extractor *ex, const IrFunction *function, const KnownCall *call, bool stands_for_many);
/* A note stands for the call among the nodes, so its arguments flow into it and its result out of it. */
Value call_leave_out(Extractor *ex, const KnownCall *call, const char *message, const char *remedy);
/* What a call that was not followed gives back: something new each time, and a pointer to memory of its own. */
Value call_unknown_result(Extractor *ex, const KnownCall *call, Value like);
/* recursion.c: false if `function` is not running. */
bool call_recursion(Extractor *ex, const IrFunction *function, KnownCall *call);
/* Sets `recurs` in every copy of a loop that also runs in calls which the nest does not show one by one. */
void recursion_mark_loops(Extractor *ex);
bool call_heap(Extractor *ex, KnownCall *call);
/* As malloc and free. `bytes` and `address` may be NULL. */
Value heap_new_block(Extractor *ex, const Expr *bytes);
void heap_release(Extractor *ex, const Expr *address);
bool call_openmp(Extractor *ex, KnownCall *call);
bool call_offload(Extractor *ex, KnownCall *call);
/* Of the innermost open parallel region; 0 if there is none. */
int openmp_region_line(const Extractor *ex);
/* Whether a loop that starts here is one whose iterations several threads share. */
bool openmp_shares_loop(const Extractor *ex);
bool openmp_is_open(const Extractor *ex);
bool openmp_has_threads_here(const Extractor *ex);
/* copies.c: takes note that a known integer or pointer is read there. `offset` is NULL for a copy of any part. */
void openmp_note_read(Extractor *ex, const Object *object, const Expr *offset, bool only_updates);
/* The same of a write at a changing offset; or, if that is NULL, to any part. */
void openmp_note_write(Extractor *ex, const Object *object, const Expr *offset);
/* The condition under which all threads then find there what is stored. NULL if that depends on which of them store, or
 * in what order. `value` may be NULL. */
const Expr *openmp_store_holds(Extractor *ex, const Object *object, const Expr *offset, const Expr *value);
bool call_library(Extractor *ex, KnownCall *call);
bool call_mpi(Extractor *ex, KnownCall *call);
bool call_optional_file(Extractor *ex, KnownCall *call);
bool call_math(Extractor *ex, KnownCall *call);
bool call_intrinsic(Extractor *ex, KnownCall *call);
bool call_target_intrinsic(Extractor *ex, KnownCall *call);
bool call_blas(Extractor *ex, KnownCall *call);
bool call_fortran_runtime(Extractor *ex, KnownCall *call);
bool call_fortran_binding(Extractor *ex, const IrFunction *function, KnownCall *call);

/* temporaries.c: the arrays that a Fortran compiler makes for expressions. */

/* The one that the current instruction allocates. It has the same memory each time. */
Object *temporary_new(Extractor *ex, TemporaryKind kind, const Expr *bytes);
/* Takes note that `address` is the element with these subscripts, if it lies in a temporary. */
void temporaries_note_element(Extractor *ex, const Expr *address, const Expr *const *at, int rank);
/* Once the nest is pruned and settled. It must be pruned again. */
void temporaries_remove(Extractor *ex);

/* prune.c and settle.c: from what was emitted to a nest as nest.h promises it. */

/* Whether it is an access to a local that lives in registers. */
bool is_register_access(const Extractor *ex, const Node *node);
/* Drops accesses to registers, arithmetic for addresses, and what is left empty. `result` is what is returned. */
void prune_nest(Extractor *ex, const Node *result);
/* Turns tests of data into data branches, gives gathers their stand-ins, and numbers what is left. */
void settle_nest(Extractor *ex);
