#include "analyzer/verify/reach.h"

typedef struct {
    Arena *arena;
    Map bodies, seen, globals;
    VEC(const IrBody *) reached;
} GlobalReach;

static void reach_body(GlobalReach *reach, const IrBody *body) {
    if (!body || map_get(&reach->seen, body))
        return;
    map_put(reach->arena, &reach->seen, body, body);
    VEC_PUSH(reach->arena, reach->reached, body);
}

static void reach_operand(GlobalReach *reach, const IrOperand *operand) {
    if (operand->kind == OPERAND_GLOBAL)
        map_put_string(reach->arena, &reach->globals, operand->global->symbol, operand->global);
    else if (operand->kind == OPERAND_FUNCTION)
        reach_body(reach, operand->function->body ? operand->function->body
                                                  : map_get_string(&reach->bodies, operand->function->symbol));
    for (size_t k = 0; operand->kind == OPERAND_AGGREGATE && k < operand->type->field_count; k++)
        reach_operand(reach, &operand->fields[k]);
}

Map reach_globals(Arena *arena, const IrFunction *function, IrUnit *const *units, size_t unit_count) {
    GlobalReach reach = {.arena = arena};
    for (size_t u = 0; u < unit_count; u++)
        VEC_EACH (other, units[u]->functions)
            if ((*other)->body && !(*other)->is_internal)
                map_put_string(arena, &reach.bodies, (*other)->symbol, (*other)->body);
    reach_body(&reach, function->body);
    for (size_t next = 0; next < reach.reached.count; next++) {
        const IrBody *body = reach.reached.items[next];
        VEC_EACH (block, body->blocks)
            VEC_EACH (instruction, (*block)->instructions)
                for (size_t k = 0; k < instruction->operand_count; k++)
                    reach_operand(&reach, &instruction->operands[k]);
    }
    return reach.globals;
}
