/* view.h: Fortran's arrays as their descriptors give them, and the loops that run over their elements. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"
#include "analyzer/frontend/ir/descriptor.h"

/* A scalar has rank 0. Dimensions are in Fortran's order, and strides in bytes. */
typedef struct {
    const Expr *base, *element_bytes;
    int rank, type, attribute;
    const Expr *lower[DESCRIPTOR_MAX_RANK], *extent[DESCRIPTOR_MAX_RANK], *stride[DESCRIPTOR_MAX_RANK];
} ArrayView;

/* What lies at `offset` in a descriptor. */
const Expr *view_field(Extractor *ex, Value descriptor, int64_t offset, const IrType *type);
void view_set_word(Extractor *ex, Value descriptor, int64_t offset, const Expr *value);
/* False if the descriptor is absent, or its rank or type is not known. */
bool view_read(Extractor *ex, Value descriptor, ArrayView *view);
void view_write(Extractor *ex, Value descriptor, const ArrayView *view);
void view_set_dynamic_type(Extractor *ex, Value descriptor, int rank, const Expr *description);
void view_copy_dynamic_type(Extractor *ex, Value to, Value from);
void view_nullify(Extractor *ex, Value descriptor);
/* Sets the strides of a contiguous array, and returns its bytes. */
const Expr *view_pack(Extractor *ex, ArrayView *view);
const Expr *view_element_count(Extractor *ex, const ArrayView *view);

/* NULL if the length of an element is not a small constant. */
const IrType *view_element_type(Extractor *ex, const ArrayView *view);
/* `at` counts from 0 in each dimension. */
Value view_load(Extractor *ex, const ArrayView *view, const Expr *const *at);
void view_store(Extractor *ex, const ArrayView *view, const Expr *const *at, Value value);

/* shapes.c */

/* The current statement has two arrays with these extents in one dimension. If it is sure to run, one that nobody gave
 * follows the other. Returns `b`, unless only `a` is known. */
const Expr *view_conform(Extractor *ex, const Expr *a, const Expr *b);

/* What lies in a field of a descriptor that comes from outside: see docs/fortran.md. `place` is that of `offset`. */
const Expr *view_initial_field(Extractor *ex, Object *object, int64_t offset, SourcePlace place, const IrType *type);
/* The same in any element of an array of structures. All are taken to be like the first, in which `offset` lies. */
const Expr *view_common_field(Extractor *ex, Object *object, int64_t offset, const IrType *type);
/* Once the nest is settled: declares the sizes that were never read, and remarks on the arrays that were taken to be
 * laid out so. */
void view_finish_shapes(Extractor *ex);

/* Loops over a shape, with the first dimension innermost. */
typedef struct {
    int rank;
    const Expr *at[DESCRIPTOR_MAX_RANK];
    SavedContext scopes[DESCRIPTOR_MAX_RANK];
    Node *scalars[DESCRIPTOR_MAX_RANK];
} ElementLoops;

/* `label` is NULL for a statement of the user's. There must be room for the loops: see elements_fit. */
ElementLoops elements_begin(Extractor *ex, const char *label, int rank, const Expr *const *extents);
static inline bool elements_fit(const Extractor *ex, int rank) { return ex->depth + rank <= NEST_MAX_DEPTH; }
/* What the loops carry in a register, as an iteration finds it. */
Value elements_carry(Extractor *ex, ElementLoops *loops, const IrType *type);
/* `next` is what an iteration hands on, if they carry anything. Returns the last of those. */
Value elements_end(Extractor *ex, const ElementLoops *loops, Value next);

/* array_intrinsics.c, array_stacks.c and array_assignment.c. Each returns false if it cannot model the call, and has
 * then done nothing. */
bool call_array_intrinsic(Extractor *ex, KnownCall *call, const char *name);
bool saved_begin(Extractor *ex, KnownCall *call);
bool saved_push(Extractor *ex, KnownCall *call);
bool saved_take(Extractor *ex, KnownCall *call);
bool constructor_begin(Extractor *ex, KnownCall *call);
bool constructor_append(Extractor *ex, KnownCall *call);
bool array_assign(Extractor *ex, Value to, Value from);
/* Copies each element, or one scalar to all. */
void array_copy(Extractor *ex, const char *label, const ArrayView *to, const ArrayView *from);
