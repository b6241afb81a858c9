/* given.c: a program's input and tables are followed, so its loops and tests on them are known. A trip count, a
 * probability or a value that the user gives for one of those still holds. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"
#include "models/nest/short_names.h"

static bool names_line(const Extractor *ex, SettingKind kind) {
    VEC_EACH (setting, ex->options->given) {
        SourceLoc place = setting->place;
        place.line = place.line < ex->loc.line && ex->loc.line <= setting->last_line ? ex->loc.line : place.line;
        place.column = 0;
        if (setting->kind == kind && setting_is_place(place, ex->loc))
            return true;
    }
    return false;
}

bool given_trips(const Extractor *ex, const IrLoop *loop) {
    VEC_EACH (edge, loop->exits) {
        const IrOperand *selector = &(*edge)->from->selector;
        if ((*edge)->from->edges.count > 1 && selector->kind == OPERAND_SLOT &&
            ex->frame->values[selector->slot].is_set_up)
            return names_line(ex, SETTING_TRIPS);
    }
    return false;
}

bool given_size(const Extractor *ex, const char *name) {
    VEC_EACH (setting, ex->options->given)
        if (setting->kind == SETTING_SIZE && language_same_name(ex->nest->language, setting->name, name))
            return true;
    return false;
}

static bool is_for_nest(const Setting *setting, const Nest *nest) {
    return !setting->place.line || (setting->place.line <= nest->loc.line && nest->loc.line <= setting->last_line);
}

const Setting *given_size_of(const Extractor *ex, const Size *size) {
    const Setting *first = NULL;
    VEC_EACH (setting, ex->options->given)
        if (setting->kind == SETTING_SIZE && size_name_fit(size, setting->name) != FIT_NONE &&
            is_for_nest(setting, ex->nest) && (!first || setting->from < first->from))
            first = setting;
    return first;
}

/* A name that fits a size which the value is made of is meant for that size. */
static bool names_variable(const Extractor *ex, const char *name, const Expr *value) {
    bool is_named = given_size(ex, name);
    for (size_t s = 0; is_named && s < ex->nest->sizes.count; s++)
        is_named =
            size_name_fit(&ex->nest->sizes.items[s], name) == FIT_NONE || !expr_mentions(value, expr_size(ex->pool, s));
    return is_named;
}

Value given_result(Extractor *ex, const IrInstruction *instruction, Value value) {
    const Expr *e = value.expr;
    if (!value.is_set_up || !e || depends_on_data(e) || expr_has(e, EXPR_BASE) || ex->frame->function->is_library)
        return value;
    if (instruction->opcode == IR_ICMP && !instruction->decides_exit && names_line(ex, SETTING_TAKEN))
        return opaque_value(ex, (Value){.source = value.source, .varies = all_open_loops(ex)}, instruction->type);
    if (instruction->variable && instruction->type->kind == IR_INTEGER && instruction->type->bits > 1 &&
        e->kind != EXPR_SIZE && !value_varies(ex, value) && names_variable(ex, instruction->variable->name, e))
        return (Value){.expr = variable_size(ex, instruction, e->kind == EXPR_CONSTANT && e->nonnegative ? e : NULL),
                       .source = value.source};
    return value;
}
