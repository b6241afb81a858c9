/* fortran_bindings.c: libraries that Fortran calls by names of their own, and with every argument by reference. */
#include "analyzer/frontend/extract/library.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

enum { INTEGER_BYTES = 4 };

/* BLAS's test of an option's letter. An option that is data decides a branch. */
static bool compare_letters(Extractor *ex, KnownCall *call) {
    const IrType *byte = integer_type(1);
    const Expr *given = access_peek(ex, call->args[0], byte), *letter = access_peek(ex, call->args[1], byte);
    if (!given || !letter || letter->kind != EXPR_CONSTANT || depends_on_data(given)) {
        call->result.expr = new_branch(ex, given ? value_varies(ex, (Value){.expr = given}) : all_open_loops(ex), NULL);
        return true;
    }
    int code = (unsigned char)letter->value;
    call->result.expr = expr_or(ex->pool, expr_equal(ex->pool, given, expr_constant(ex->pool, toupper(code))),
                                expr_equal(ex->pool, given, expr_constant(ex->pool, tolower(code))));
    return true;
}

static bool call_openmp_binding(Extractor *ex, KnownCall *call) {
    KnownCall plain = *call;
    Value number = {0};
    plain.symbol = arena_strndup(ex->arena, call->symbol, strlen(call->symbol) - 1);
    if (call->count == 1 && text_starts_with(call->symbol, "omp_set_") && !text_ends_with(call->symbol, "lock_")) {
        number.expr = access_peek(ex, call->args[0], integer_type(INTEGER_BYTES));
        plain.args = &number;
    }
    bool is_known = call_openmp(ex, &plain) || call_library(ex, &plain);
    call->result = plain.result;
    return is_known;
}

bool call_fortran_binding(Extractor *ex, const IrFunction *function, KnownCall *call) {
    if (!text_ends_with(call->symbol, "_"))
        return false;
    if (text_equal(call->symbol, "lsame_") && call->count >= 2 && call->instruction->type->kind == IR_INTEGER)
        return compare_letters(ex, call);
    if (function->body)
        return false;
    if (text_equal(call->symbol, "xerbla_")) {
        library_leave_program(ex, call, true);
        return true;
    }
    return text_starts_with(call->symbol, "omp_") && call_openmp_binding(ex, call);
}
