/* ir.h: the small instruction set that functions are copied into. It is LLVM's SSA form after SROA, with addresses in
 * bytes, the loops found, and the edges that are never taken removed. */
#pragma once

#include "analyzer/frontend/ir/program.h"
#include "analyzer/frontend/ir/source_type.h"
#include "models/base/precision.h"
#include "models/base/text.h"
#include "models/nest/nest.h"

#include <stdint.h>

typedef enum { IR_VOID, IR_INTEGER, IR_POINTER, IR_FLOAT, IR_AGGREGATE } IrTypeKind;

/* A vector is described by its element, with more than one lane. */
typedef struct IrType IrType;
struct IrType {
    IrTypeKind kind;
    Precision precision;
    int bits, lanes;
    int64_t bytes;
    size_t field_count; /* of an aggregate; 0 for a long array */
    const IrType **fields;
    int64_t *field_offsets;
    bool is_descriptor; /* see descriptor.h */
};

/* The narrowest integer precision that holds so many bits. */
static inline Precision ir_integer_precision(int bits) {
    return bits > 32 ? PRECISION_INT64 : bits > 16 ? PRECISION_INT32 : bits > 8 ? PRECISION_INT16 : PRECISION_INT8;
}

/* Whether values of this type are followed as symbolic integers. */
static inline bool ir_is_scalar_integer(const IrType *type) {
    return type->lanes == 1 && (type->kind == IR_INTEGER || type->kind == IR_POINTER);
}

/* A block of the source. NULL stands for a function's outermost. */
typedef struct IrScope {
    struct IrScope *parent;
    bool is_jumped_into; /* a `goto` or a `switch` may pass its declarations by */
} IrScope;

static inline bool ir_scope_encloses(const IrScope *outer, const IrScope *inner) {
    while (inner && inner != outer)
        inner = inner->parent;
    return inner == outer;
}

typedef struct {
    const char *name;
    SourceLoc loc;
    const SourceType *type;
    const IrScope *scope;   /* of a local */
    int column;             /* of a local's name; 0 if it is not known. `loc` has none */
    bool names_other_stack; /* it only points at the stack memory that it names, as at that of alloca() */
} IrVariable;

typedef struct IrGlobal IrGlobal;

typedef enum {
    OPERAND_SLOT,    /* a parameter or an instruction's result */
    OPERAND_INTEGER, /* sign-extended, except that true is 1; also a null pointer */
    OPERAND_REAL,
    OPERAND_GLOBAL, /* its address plus `integer` */
    OPERAND_FUNCTION,
    OPERAND_UNDEFINED,
    OPERAND_AGGREGATE, /* a constant structure, or a short constant array */
    OPERAND_CONSTANT,  /* any other constant */
} IrOperandKind;

typedef struct IrOperand {
    IrOperandKind kind;
    const IrType *type;
    int64_t integer;
    union {
        size_t slot;
        double real;
        IrGlobal *global;
        IrFunction *function;
        const struct IrOperand *fields;
    };
} IrOperand;

typedef struct {
    int64_t offset;
    IrOperand value;
} IrInitial;

struct IrGlobal {
    const char *symbol;
    IrVariable variable;
    int64_t bytes;
    int address_space;
    bool is_defined, is_internal, is_device;
    bool is_constant;          /* declared so, or a static table that is only read */
    bool is_only_read;         /* it is static, and nothing stores to it or takes its address */
    bool starts_with_pointers; /* to variables, however many */
    VEC(IrInitial) initials;   /* the integers and pointers that it starts with, if they are few */
    const char *text;          /* if it is a constant string */
    IrGlobal *resolved;
    /* Of a variable in a COMMON block: */
    IrGlobal *common;
    int64_t common_offset;
    StringList other_names; /* that any procedure has for it */
};

typedef enum {
    IR_ADD,
    IR_SUB,
    IR_MUL,
    IR_SDIV,
    IR_UDIV,
    IR_SREM,
    IR_UREM,
    IR_SHL,
    IR_LSHR,
    IR_ASHR,
    IR_AND,
    IR_OR,
    IR_XOR,
    IR_FADD,
    IR_FSUB,
    IR_FMUL,
    IR_FREM,
    IR_FDIV,
    IR_FNEG,
    IR_SUBTRAHEND, /* the c of a fused a * b - c, negated at no cost */
    IR_ICMP,
    IR_FCMP,
    IR_TRUNC,
    IR_ZEXT,
    IR_SEXT,
    IR_CONVERT, /* to, from or between floating-point types */
    IR_COPY,    /* the same bits under another type */
    IR_SHUFFLE, /* lanes moved between vectors and scalars */
    IR_SELECT,
    IR_PHI,
    IR_EXTRACT,
    IR_INSERT,
    IR_ALLOCA,
    IR_ADDRESS,
    IR_LOAD,
    IR_STORE,  /* value, address */
    IR_UPDATE, /* atomic read, change and write: address, value */
    IR_CALL,   /* the arguments, then the callee */
    IR_RETURN,
    IR_UNSUPPORTED,
} IrOpcode;

typedef enum {
    IR_EQUAL,
    IR_NOT_EQUAL,
    IR_LESS,
    IR_AT_MOST,
    IR_GREATER,
    IR_AT_LEAST,
    IR_IS_NAN,
    IR_NOT_NAN
} IrPredicate;

typedef struct IrBlock IrBlock;
typedef struct IrLoop IrLoop;

/* What operand k + 1 of an IR_ADDRESS indexes. */
typedef struct {
    int64_t stride_bytes;
    int64_t extent; /* the declared dimension; 0 if there is none */
    bool over_structs;
} IrIndex;

typedef struct {
    IrOpcode opcode;
    const IrType *type;
    size_t slot;
    size_t operand_count;
    IrOperand *operands;
    SourceLoc loc;
    const IrVariable *variable; /* the source's variable that it stands for, or is assigned to; may be NULL */
    const IrScope *scope;       /* IR_CALL */

    IrPredicate predicate;
    bool is_unsigned;
    bool decides_exit;      /* a comparison that says whether its loop goes on */
    bool is_in_loop;        /* of its own function */
    bool is_safeguard;      /* a comparison that only decides whether to fail, or to free */
    bool is_modular;        /* arithmetic that wraps by definition, as unsigned does */
    bool differs_by_thread; /* a copy that holds only outside OpenMP's constructs; see sharing.c */
    bool only_updates;      /* a load that goes nowhere but into the next value of its place */
    bool is_recovery;       /* a test for NaN that Clang puts after complex arithmetic */
    bool is_counter;        /* the phi of a Fortran loop's counter; the exit tests another, of the iterations left */
    bool is_scratch;        /* an IR_ALLOCA for a descriptor that Flang fills just before each use */
    bool is_aligned;        /* an IR_CALL on a line that FortranSource has among its `aligned_lines` */
    bool is_volatile, non_temporal;
    int alignment;          /* on a GPU: of a load or store, or the least of a call's pointers; 0 if not known */
    OpClass update;         /* on a GPU: what an IR_UPDATE does */
    int64_t bytes;          /* IR_ADDRESS: the constant offset; IR_ALLOCA: the size of one item */
    const IrIndex *indices; /* IR_ADDRESS */
    const unsigned *path;   /* IR_EXTRACT and IR_INSERT: field numbers, outermost first */
    size_t path_length;
    IrBlock **incoming; /* IR_PHI: where each operand comes from */
    const char *text;   /* IR_CALL: inline assembly; IR_UNSUPPORTED: what it is */
} IrInstruction;

typedef struct {
    IrBlock *from, *to;
    size_t index;      /* among the function's edges */
    int64_t value;     /* taken when its block's selector equals this, */
    bool is_otherwise; /* or when no other edge is */
    bool is_pruned;    /* leads only to failure, so is never taken */
    bool is_tangled;   /* enters a loop in its middle */
} IrEdge;
typedef VEC(IrEdge *) IrEdgeList;

struct IrBlock {
    size_t index;
    VEC(IrInstruction) instructions; /* phis first */
    IrOperand selector;              /* if there are several edges */
    SourceLoc branch_loc;
    SourceSpan loop_span; /* of the loop that its branch closes, if any */
    int unroll;           /* of that loop on a GPU, as in Loop */
    IrEdgeList edges, entries;
    bool ends_well;      /* it returns, jumps far, or exits with a status that may be 0 */
    bool catches, frees; /* it starts a handler; it calls free() or delete */
    bool is_rare;        /* it grows a container */
    IrLoop *loop;        /* the innermost that holds it, or NULL */
};

/* Blocks in an order in which they can run. A loop directly inside is there as its header alone. */
typedef VEC(IrBlock *) IrRegion;

struct IrLoop {
    IrBlock *header;
    IrLoop *parent;
    IrRegion region;
    IrEdgeList exits;
    VEC(const IrInstruction *) results; /* computed inside it and used outside */
    LoopLocals locals;
    SourceSpan span;
};

typedef struct {
    const IrType *type;
    const IrVariable *variable; /* may be NULL */
    int64_t offset;             /* where in that variable it goes, if a structure is passed in pieces */
    bool is_whole_object;       /* it points at the variable, which is passed in memory */
    bool is_host;               /* that variable holds those of the procedure around this one */
    bool is_restrict;
    int address_space;    /* of a pointer */
    int64_t copied_bytes; /* if not 0, the callee gets a copy of so much of what it points at */
    const char *name;
} IrParameter;

typedef struct {
    const IrFunction *caller;
    const IrInstruction *call;
} IrCallSite;

struct IrBody {
    VEC(IrParameter) parameters; /* the first slots */
    size_t slot_count, edge_count;
    const IrInstruction **definitions; /* by slot; NULL for parameters */
    VEC(IrBlock *) blocks;
    IrRegion region;
    VEC(IrLoop *) loops;
    bool is_mergeable;       /* inline, or a template's instance: every unit's copy is the same */
    const IrFunction *rival; /* another unit's definition, which a call from a third could as well reach; or NULL */
    StringList aliased;      /* the local variables whose address it keeps in a pointer or a reference */
    bool may_loop;
    bool catches; /* it has a handler for exceptions */
    VEC(IrCallSite) callers;
};

struct IrUnit {
    IrFunctionList functions;
    VEC(IrGlobal *) globals;
    bool is_device;  /* compiled for a GPU */
    bool is_support; /* nobody named its file, so its definitions yield to those of the others */
};

/* The instruction that computes `operand`; NULL for a parameter or a constant. */
static inline const IrInstruction *ir_definition(const IrBody *body, const IrOperand *operand) {
    return operand->kind == OPERAND_SLOT ? body->definitions[operand->slot] : NULL;
}

/* The function that `call` names, as it was linked; NULL if it calls through a pointer, is no call, or is NULL. */
static inline const IrFunction *ir_callee(const IrInstruction *call) {
    const IrOperand *callee = call && call->opcode == IR_CALL ? &call->operands[call->operand_count - 1] : NULL;
    return callee && callee->kind == OPERAND_FUNCTION ? callee->function->resolved : NULL;
}

bool ir_loop_contains(const IrLoop *loop, const IrBlock *block);

/* Fills in a body's entries, pruning, loops and regions from its blocks and edges. */
void ir_find_loops(Arena *arena, IrBody *body);
