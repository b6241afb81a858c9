/* The variables of `do` loops that move. Each ends with a value that depends on which loops had iterations, so nothing
 * may read it. The compiled code cannot show that: it sets the variable once more as the loop ends. */
#include "analyzer/patch/do_band.h"

#include <string.h>

static bool is_counted_around(const SourceText *source, const FortranStatement *statement, const char *name) {
    VEC_EACH (loop, source->loops)
        if (loop->whole.start < statement->whole.start && statement->whole.start < loop->whole.end &&
            language_same_name(LANGUAGE_FORTRAN, loop->variable, name))
            return true;
    return false;
}

static bool is_name_at(Arena *arena, const FortranStatement *statement, size_t at, const char *name) {
    return language_same_name(LANGUAGE_FORTRAN, statement_name(arena, statement, at), name);
}

/* The `=` of `(a(i), i = 1, n)`, if such a list over `name` starts at `at`; else `at`. */
static size_t skip_implied_do(Arena *arena, const FortranStatement *statement, size_t at, const char *name) {
    if (statement->code[at] != '(' || (at && is_word_character(statement->code[at - 1])))
        return at;
    size_t equals = statement_find(statement, at + 1, "="), start = equals - strlen(name);
    bool is_list = statement->code[equals] == '=' && equals > at + strlen(name) && statement->code[start - 1] == ',' &&
                   statement->code[equals + 1] != '=' && is_name_at(arena, statement, start, name);
    return is_list ? equals : at;
}

static bool reads(Arena *arena, const FortranStatement *statement, const char *name) {
    StatementHead head = statement_head(statement);
    size_t set = head.kind == STATEMENT_DO ? head.subject : head.kind == STATEMENT_ASSIGNMENT ? head.start : SIZE_MAX;
    if (head.kind == STATEMENT_OTHER && text_starts_with(statement->code, "integer"))
        return false;
    for (size_t at = 0; at < statement->length; at = skip_implied_do(arena, statement, at, name) + 1)
        if (at != set && statement_starts_name(statement, at) && (!at || statement->code[at - 1] != '%') &&
            is_name_at(arena, statement, at, name))
            return true;
    return false;
}

/* Whether a `go to` could lead here from further down. */
static bool may_be_jumped_to(const SourceText *source, const FortranStatement *statement) {
    VEC_EACH (loop, source->loops)
        if (loop->whole.end == statement->whole.end)
            return false;
    return statement->label && !text_starts_with(statement->code, "format(");
}

/* A statement that reads the loop's variable outside all loops over it, and may run after this one; or NULL. The
 * procedure's own statement names its result. */
static const FortranStatement *later_reader(const DoBand *band, const LoopSyntax *loop) {
    const SourceText *source = band->tree->source;
    const FunctionSyntax *procedure = source_function_around(source, loop->whole.start);
    size_t from = loop->whole.start;
    VEC_EACH (outer, source->loops)
        from = range_holds(outer->whole, from) ? outer->whole.start : from;
    VEC_EACH (statement, source->fortran->statements) {
        if (source_function_around(source, statement->whole.start) != procedure)
            continue;
        if (statement->whole.start < from && may_be_jumped_to(source, statement))
            from = statement->whole.start;
        StatementKind kind = statement_head(statement).kind;
        bool is_later = statement->whole.start >= from;
        if ((is_later && kind == STATEMENT_INCLUDE) ||
            ((is_later || kind == STATEMENT_PROCEDURE) && reads(band->arena, statement, loop->variable) &&
             !is_counted_around(source, statement, loop->variable)))
            return statement;
    }
    return NULL;
}

/* The nest has a formula for such a variable, so no dependence shows that its iterations must stay in order. */
static bool check_running_indices(const DoBand *band, const DoItem *loop, const DoBlock *all) {
    const Loop *compiled = do_compiled(band, loop);
    for (size_t k = 0; compiled && k < compiled->carried.count; k++) {
        const CarriedVariable *variable = &compiled->carried.items[k];
        VEC_EACH (item, *all)
            if (variable->is_computed && !(*item)->is_loop && variable->name &&
                language_same_name(LANGUAGE_FORTRAN, do_target(band->arena, *item), variable->name))
                return patch_refuse(band->err, do_item_loc(band, *item), "`%s` runs on from one iteration to the next",
                                    variable->name);
    }
    return true;
}

bool do_check_counters(const DoBand *band) {
    DoBlock all = do_flatten(band->arena, &(DoBlock){band->loops.items, 1, 1});
    VEC_EACH (item, all) {
        const char *variable = (*item)->syntax ? (*item)->control.variable : NULL;
        const LoopLocal *local = variable ? do_local(band, *item, variable) : NULL;
        if (variable && !local)
            return patch_refuse(
                band->err, do_item_loc(band, *item),
                "other code may see `%s`: it is no local variable, is saved, or is passed to a procedure", variable);
        const FortranStatement *reader = local ? later_reader(band, (*item)->syntax) : NULL;
        if (reader)
            return patch_refuse(band->err, source_loc(band->tree->source, reader->whole.start),
                                "`%s` may be read after its loop, and could have another value here", variable);
    }
    VEC_EACH (loop, band->loops)
        if (band->loops.count > 1 && !check_running_indices(band, *loop, &all))
            return false;
    return true;
}
