/* witness.c: finds the values in the user's code that a run could read each size from. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"

enum { NO_WITNESS = 1, FIRST_WITNESS };

/* A bool is the condition that its size is at least 1. */
static const Expr *size_in(Extractor *ex, const Expr *e) {
    if (e && e->kind == EXPR_IF && e->args[0]->kind == EXPR_NONNEGATIVE) {
        const Expr *size = expr_offset(ex->pool, e->args[0]->args[0], 1);
        bool is_flag = size->kind == EXPR_SIZE && ex->nest->sizes.items[size->value].bits == 1;
        e = is_flag && e == expr_at_least(ex->pool, size, ex->one) ? size : NULL;
    }
    return e && e->kind == EXPR_SIZE && ex->nest->sizes.items[e->value].kind == SIZE_VARIABLE ? e : NULL;
}

/* One that has another value in some other call is withdrawn, by clearing its symbol. Sizes of one name are given
 * together, so they count as one. */
void witness_value(Extractor *ex, size_t slot, const IrType *type, Value value) {
    const IrFunction *function = ex->frame->function;
    if (!ex->options->lists_witnesses || ex->probes || function->is_library || type->kind != IR_INTEGER)
        return;
    const Expr *size = size_in(ex, value.expr);
    const void *key = (const void *)(slot + 1);
    size_t known = (size_t)map_get_pair(&ex->witnesses, function, key);
    if (known >= FIRST_WITNESS) {
        SizeWitness *witness = &ex->nest->witnesses.items[known - FIRST_WITNESS];
        const Size *sizes = ex->nest->sizes.items;
        if (!size || !text_equal(sizes[size->value].name, sizes[witness->size].name))
            witness->symbol = NULL;
    } else if (!known) {
        known = size ? ex->nest->witnesses.count + FIRST_WITNESS : NO_WITNESS;
        map_put_pair(&ex->scratch, &ex->witnesses, function, key, (const void *)known);
        if (size)
            VEC_PUSH(ex->arena, ex->nest->witnesses,
                     (SizeWitness){(size_t)size->value, function->symbol, function->loc.line, slot, ex->frame->depth});
    }
}

void witness_assignment(Extractor *ex, const IrInstruction *instruction, const Expr *size) {
    if (!ex->options->lists_witnesses)
        return;
    map_put_pair(&ex->scratch, &ex->witnesses, ex->frame->function, (const void *)(instruction->slot + 1), NULL);
    witness_value(ex, instruction->slot, instruction->type, (Value){.expr = size});
}
