/* inputs.h: a function's inputs as slots: where its sizes lie, and what to build if its arguments are generated.
 *
 * The parameters and globals are followed through their declared types. An integer gets the value of the size that has
 * its name, and a pointer a block as large as the array of its name. */
#pragma once

#include "analyzer/frontend/ir/ir.h"
#include "analyzer/verify/runtime/protocol.h"
#include "models/sizes/bindings.h"

/* Size number `size` is the value of a slot, divided by `unit`. */
typedef struct {
    size_t size, slot;
    int64_t unit;
} SizeSlot;

/* An array that comes with a descriptor. The slots of its dimensions' words follow each other. */
typedef struct {
    const char *name;
    size_t first_word;
    int rank;
    int64_t element_bytes;
    bool has_own_bounds;
} DescribedInput;

typedef struct {
    VEC(Slot) slots;
    VEC(DescribedInput) described;
    const Array *missing; /* in Fortran: one that comes from outside, and for which nothing is built; or NULL */
    VEC(SizeSlot) sizes;
    StringList globals; /* the symbols that SLOT_GLOBALs number */
    double bytes;       /* of all blocks */
} Inputs;

/* `function` has a body with at most RUN_MAX_ARGUMENTS parameters. `units` have the globals. */
Inputs inputs_of(Arena *arena, const Nest *nest, const Bindings *bindings, const IrFunction *function,
                 IrUnit *const *units, size_t unit_count);
