/* input.c: what a program reads from its command line, its environment and its files, and the defaults that it has
 * for them. Such a value is a size, which falls back on its default. */
#include "analyzer/frontend/extract/extractor.h"
#include "analyzer/frontend/ir/null_test.h"

#include "models/base/text.h"
#include "models/nest/names.h"

enum { MOST_FOLLOWED = 64, TEXT_LENGTH = 20, FEWEST_DEFAULTS = 2 };

static bool parses_number(const IrInstruction *instruction) {
    return is_call_to(instruction, "atoi atol atoll strtol* strtoul* __isoc23_strto*l _ZNSt7__cxx11?sto*");
}

bool input_is_program(const Extractor *ex) { return ex->nest->is_program; }

/* Whether it calls a short function that touches no memory and calls no other. */
static bool calls_arithmetic(const IrInstruction *call) {
    enum { MOST_SLOTS = 64 };
    const IrFunction *callee = ir_callee(call);
    const IrBody *body = callee ? callee->body : NULL;
    if (!body || body->slot_count > MOST_SLOTS)
        return false;
    VEC_EACH (block, body->blocks)
        VEC_EACH (instruction, (*block)->instructions)
            if (instruction->opcode >= IR_LOAD && instruction->opcode <= IR_CALL)
                return false;
    return true;
}

bool input_fills_table(const Extractor *ex, const IrLoop *loop, const WriteList *writes) {
    enum { MOST_TABLE_BYTES = 256 };
    bool fills = false;
    for (size_t k = 0; k < writes->count; k++) {
        const Write *write = &writes->items[k];
        const Expr *bytes = write->object->array->bytes;
        bool is_record = write->object->array->kind != ARRAY_HEAP && write->object->type &&
                         write->object->type->kind == SOURCE_RECORD;
        if (write->is_pointer && !is_record)
            return false;
        fills |= is_record && write->clobbered == CLOBBERED_INTEGERS;
        bool is_set_up = !ex->depth || (write->object->array->kind == ARRAY_LOCAL && !write->object->holds_data);
        fills |= is_set_up && write->clobbered == CLOBBERED_INTEGERS && bytes && bytes->kind == EXPR_CONSTANT &&
                 bytes->value <= MOST_TABLE_BYTES;
    }
    if (!fills || ex->frame->function->is_library || !input_is_program(ex))
        return false;
    VEC_EACH (block, loop->region) {
        fills = fills && (*block)->loop == loop;
        VEC_EACH (instruction, (*block)->instructions)
            fills = fills && (instruction->opcode != IR_CALL || calls_arithmetic(instruction));
    }
    return fills;
}

const Expr *input_records(Extractor *ex, const IrLoop *loop) {
    enum { RECORDS = 1000000 };
    bool reads = false, computes = false;
    for (size_t b = 0; input_is_program(ex) && b < ex->frame->function->body->blocks.count; b++) {
        const IrBlock *block = ex->frame->function->body->blocks.items[b];
        bool is_own = block->loop == loop, is_inner = block->loop && block->loop->parent == loop;
        for (size_t k = 0; (is_own || is_inner) && k < block->instructions.count; k++) {
            const IrInstruction *instruction = &block->instructions.items[k];
            reads |= is_own && is_call_to(instruction, "fread") && instruction->operand_count > 3 &&
                     instruction->operands[1].kind == OPERAND_INTEGER &&
                     instruction->operands[2].kind == OPERAND_INTEGER;
            computes |= is_inner && instruction->opcode == IR_FMUL;
        }
    }
    return reads && computes ? expr_constant(ex->pool, RECORDS) : NULL;
}

bool input_is_read_by(const IrInstruction *instruction) {
    return parses_number(instruction) || is_call_to(instruction, "getopt getopt_long strcmp strncmp strcasecmp");
}

typedef struct {
    const Extractor *ex;
    bool found;
} InputSearch;

static void find_input(const Expr *data, void *context) {
    InputSearch *search = context;
    search->found |= search->ex->unknowns.items[data->value].is_input;
}

static bool mentions_input(const Extractor *ex, const Expr *e) {
    InputSearch search = {ex, false};
    if (expr_has(e, EXPR_DATA))
        expr_each(e, EXPR_DATA, find_input, &search);
    return search.found;
}

bool input_sets(Extractor *ex, Value value) {
    if (!ex->has_input || !value.expr)
        return false;
    if (value.expr->kind == EXPR_CONSTANT) /* as in a parser's `case 'v': verbose = 1` */
        return ex->depth && value.expr->value == 1 && mentions_input(ex, ex->reach);
    return value.expr->kind == EXPR_DATA && mentions_input(ex, value.expr);
}

void input_note_load(Extractor *ex, const Object *object, const Expr *offset, Value value) {
    if (offset->kind == EXPR_CONSTANT && value.expr && expr_has(value.expr, EXPR_SIZE) &&
        !map_get_pair(&ex->first_loads, object, offset))
        map_put_pair(&ex->scratch, &ex->first_loads, object, offset, (const void *)(ex->loops_ended + 1));
}

bool input_place_was_loaded(const Extractor *ex, const Object *object, const Expr *offset) {
    return map_get_pair(&ex->first_loads, object, offset);
}

bool input_place_is_spent(const Extractor *ex, const Object *object, const Expr *offset) {
    size_t first_load = (size_t)map_get_pair(&ex->first_loads, object, offset);
    return first_load && ex->loops_ended >= first_load;
}

bool input_is_another(Extractor *ex, const Object *object, const Expr *offset, const Expr *input) {
    const Expr *address = expr_add(ex->pool, object->base, offset);
    const void *origin = input->kind == EXPR_DATA ? (const void *)(size_t)input->value : ex->instruction;
    const Expr *answer = map_get_pair(&ex->inputs_stored, address, origin);
    if (!answer) {
        answer = input_place_is_spent(ex, object, offset) ? ex->one : ex->zero;
        map_put_pair(&ex->scratch, &ex->inputs_stored, address, origin, answer);
    }
    return answer == ex->one;
}

/* Whether a function that has the command line, other than `main` itself, is running. */
static bool is_parsing(const Extractor *ex) {
    const Frame *top = ex->frame;
    while (top->caller)
        top = top->caller;
    if (!input_is_program(ex) || top->function->body->parameters.count < 2)
        return false;
    for (const Frame *frame = ex->frame; frame != top; frame = frame->caller)
        for (size_t k = 0; k < frame->function->body->parameters.count; k++)
            if (frame->values[k].expr == top->values[1].expr)
                return true;
    return false;
}

void input_register_option(Extractor *ex, const Object *table, const Expr *address) {
    Object *object = address && table->array->kind == ARRAY_HEAP ? object_of(ex, address) : NULL;
    if (!object || object->array->kind > ARRAY_LOCAL || ex->frame->function->is_library || !is_parsing(ex))
        return;
    const Expr *offset = expr_sub(ex->pool, address, object->base);
    if (offset->kind == EXPR_CONSTANT)
        memory_open_default(ex, object, offset->value);
}

/* Whether the operand is computed from the command line's words, or from what parses them. */
static bool is_from_command_line(const Extractor *ex, const IrOperand *operand, int depth) {
    const Frame *top = ex->frame;
    while (top->caller)
        top = top->caller;
    if (operand->kind != OPERAND_SLOT || !depth || top->function->body->parameters.count < 2)
        return false;
    const IrInstruction *definition = ir_definition(ex->frame->function->body, operand);
    if (!definition)
        return ex->frame->values[operand->slot].expr == top->values[1].expr;
    size_t count = definition->opcode == IR_ADDRESS ? 1 : definition->operand_count;
    for (size_t k = 0; k < count && k < 3; k++)
        if (is_from_command_line(ex, &definition->operands[k], depth - 1))
            return true;
    return false;
}

/* Whether every way on from `block` soon exits, or returns from `main` with no more work. */
static bool ends_program(const Extractor *ex, const IrBlock *block, int *blocks_left) {
    if (block->loop || --*blocks_left < 0)
        return false;
    bool returns = false, works = false;
    VEC_EACH (instruction, block->instructions) {
        const IrFunction *callee = instruction->opcode == IR_CALL ? ir_callee(instruction) : NULL;
        returns |= instruction->opcode == IR_RETURN;
        works |=
            callee ? callee->body && callee->body->may_loop && !callee->is_library : instruction->opcode == IR_CALL;
    }
    if (works || (returns && ex->frame->caller))
        return false;
    VEC_EACH (edge, block->edges)
        if (!(*edge)->is_pruned && !ends_program(ex, (*edge)->to, blocks_left))
            return false;
    return true;
}

static bool edge_ends_program(const Extractor *ex, const IrEdge *edge) {
    int blocks_left = MOST_FOLLOWED;
    return edge->is_pruned || ends_program(ex, edge->to, &blocks_left);
}

bool input_ends_early(Extractor *ex, const IrEdge *edge) {
    enum { MOST_STEPS_BACK = 8 };
    const IrBlock *block = edge->from;
    if (block->edges.count < 2 || ex->reach == ex->zero || ex->frame->function->is_library || !input_is_program(ex))
        return false;
    VEC_EACH (entry, edge->to->entries)
        if ((*entry)->from->edges.count < 2) /* it only skips the last thing that the program does */
            return false;
    bool goes_on = false;
    const IrEdgeList *others = block->loop ? &block->loop->exits : &block->edges;
    if (!edge_ends_program(ex, edge))
        return false;
    VEC_EACH (other, *others)
        goes_on = goes_on || !edge_ends_program(ex, *other);
    const Expr *selector = goes_on ? operand_value(ex, &block->selector).expr : NULL;
    return selector && depends_on_data(selector) &&
           (mentions_input(ex, selector) || is_from_command_line(ex, &block->selector, MOST_STEPS_BACK));
}

/* The values that a variable may have been assigned. */
typedef struct {
    const IrBody *body;
    const IrInstruction *followed[MOST_FOLLOWED];
    size_t count;
    const IrOperand *constant; /* the first that is not negative */
    bool is_parsed, is_length;
} Assignments;

static void follow_assignments(Assignments *found, const IrInstruction *instruction) {
    for (size_t k = 0; k < found->count; k++)
        if (found->followed[k] == instruction)
            return;
    if (!instruction || found->count == MOST_FOLLOWED)
        return;
    found->followed[found->count++] = instruction;
    found->is_parsed |= parses_number(instruction);
    found->is_length |= is_call_to(instruction, "strlen strnlen");
    IrOpcode opcode = instruction->opcode;
    if (opcode != IR_PHI && opcode != IR_SELECT && opcode != IR_TRUNC && opcode != IR_SEXT && opcode != IR_ZEXT)
        return;
    for (size_t k = opcode == IR_SELECT; k < instruction->operand_count; k++) {
        const IrOperand *operand = &instruction->operands[k];
        if (operand->kind == OPERAND_SLOT)
            follow_assignments(found, found->body->definitions[operand->slot]);
        else if (operand->kind == OPERAND_INTEGER && operand->integer > 0 && !found->constant)
            found->constant = operand;
    }
}

/* In a function alone, a text is the data to work on. In a whole program it is a name or a message. */
static const Expr *default_of(Extractor *ex, const IrInstruction *instruction) {
    Assignments found = {.body = ex->frame->function->body};
    follow_assignments(&found, instruction);
    if (found.is_parsed && found.constant)
        return expr_constant(ex->pool, found.constant->integer);
    return found.is_length && input_is_program(ex) ? expr_constant(ex->pool, TEXT_LENGTH) : NULL;
}

/* Of a choice between input and a positive constant, as a helper that looks for an option returns it. */
static const Expr *constant_choice(const Expr *e) {
    if (e->kind != EXPR_SELECT)
        return e->kind == EXPR_CONSTANT && e->value > 0 ? e : NULL;
    const Expr *first = constant_choice(e->args[1]);
    return first ? first : constant_choice(e->args[2]);
}

/* An earlier call in the same block, with nothing between that could change a text, that parses the same one. */
static const IrInstruction *same_parse(Extractor *ex, const IrInstruction *call) {
    if (!parses_number(call) || call->operand_count != 2)
        return NULL;
    const Expr *text = operand_value(ex, &call->operands[0]).expr;
    const IrInstruction *same = NULL;
    VEC_EACH (block, ex->frame->function->body->blocks) {
        same = NULL;
        VEC_EACH (earlier, (*block)->instructions) {
            if (earlier == call)
                return text && !depends_on_data(text) ? same : NULL;
            if (earlier->opcode == IR_STORE || (earlier->opcode == IR_CALL && !parses_number(earlier)))
                same = NULL;
            else if (!same && ir_callee(earlier) == ir_callee(call) &&
                     operand_value(ex, &earlier->operands[0]).expr == text)
                same = earlier;
        }
    }
    return NULL;
}

const Expr *input_variable(Extractor *ex, const IrInstruction *instruction, const Expr *data) {
    bool is_input = mentions_input(ex, data);
    const Expr *fallback = default_of(ex, instruction);
    const IrInstruction *twin = fallback ? NULL : same_parse(ex, instruction);
    const Expr *known = twin ? ex->frame->values[twin->slot].expr : NULL;
    if (known && known->kind == EXPR_SIZE) {
        Size *size = &ex->nest->sizes.items[known->value];
        strings_add_once(ex->arena, ex->frame->depth ? &size->locals : &size->aliases, instruction->variable->name);
        return known;
    }
    const Expr *size = variable_size(ex, instruction, fallback || !is_input ? fallback : constant_choice(data));
    if (is_input && !ex->depth)
        map_put(&ex->scratch, &ex->parsed_when, size, ex->reach);
    return size;
}

typedef struct {
    Extractor *ex;
    const Expr *merged;
} DefaultMerge;

/* The parser's arm may clamp what it read, so long as that leaves the default as it is. */
static void merge_default(const Expr *size, void *context) {
    DefaultMerge *merge = context;
    Extractor *ex = merge->ex;
    const Expr *when = map_get(&ex->parsed_when, size);
    const Expr *skipped = when ? expr_and(ex->pool, ex->reach, expr_not(ex->pool, when)) : ex->zero;
    if (skipped == ex->zero)
        return;
    const Expr *preset = expr_assuming(ex->pool, merge->merged, skipped);
    const Expr *parsed = expr_assuming(ex->pool, merge->merged, when);
    if (preset->kind != EXPR_CONSTANT || !expr_mentions(parsed, size) ||
        (parsed != size && expr_substitute(ex->pool, parsed, size, preset) != preset))
        return;
    ex->nest->sizes.items[size->value].fallback = preset->nonnegative ? preset : NULL;
    map_put(&ex->scratch, &ex->parsed_when, size, ex->reach);
    merge->merged = parsed;
}

static bool may_return_input(const IrFunction *function) {
    if (!function || !function->body || function->is_library)
        return false;
    Assignments found = {.body = function->body};
    VEC_EACH (block, function->body->blocks)
        VEC_EACH (instruction, (*block)->instructions)
            if (instruction->opcode == IR_RETURN && instruction->operand_count)
                follow_assignments(&found, ir_definition(function->body, &instruction->operands[0]));
    return found.is_parsed;
}

/* A helper that searches the options is taken to find none, and a variable of the environment to be set. Either way
 * only one arm is left. */
const Expr *input_with_default(Extractor *ex, const IrInstruction *instruction, const Expr *value) {
    if (ex->depth || !ex->has_input || ex->frame->function->is_library || instruction->type->kind != IR_INTEGER)
        return value;
    if (value->kind == EXPR_CONSTANT && value->value > 0 && may_return_input(ir_callee(instruction)))
        return variable_size(ex, instruction, value);
    if (instruction->opcode != IR_PHI || !expr_has(value, EXPR_SIZE))
        return value;
    if (map_get(&ex->parsed_when, value) && !ex->nest->sizes.items[value->value].fallback)
        ex->nest->sizes.items[value->value].fallback = default_of(ex, instruction);
    DefaultMerge merge = {ex, value};
    expr_each(value, EXPR_SIZE, merge_default, &merge);
    return merge.merged;
}

Value input_after_loop(Extractor *ex, const IrInstruction *phi, Value first, Value next, Value last) {
    if (ex->depth || !ex->has_input || !phi->variable || phi->type->kind != IR_INTEGER || !first.expr || !next.expr ||
        ex->frame->function->is_library || !mentions_input(ex, next.expr))
        return last;
    const Expr *preset = first.expr->kind == EXPR_SIZE ? ex->nest->sizes.items[first.expr->value].fallback : first.expr;
    const Expr *size =
        variable_size(ex, phi, preset && preset->kind == EXPR_CONSTANT && preset->nonnegative ? preset : NULL);
    map_put(&ex->scratch, &ex->parsed_when, size, ex->reach);
    Assignments found = {.body = ex->frame->function->body};
    follow_assignments(&found, phi);
    for (size_t k = 0; k < found.count; k++)
        if (found.followed[k]->opcode != IR_PHI && found.followed[k]->is_in_loop &&
            found.followed[k]->variable == phi->variable)
            witness_assignment(ex, found.followed[k], size);
    return (Value){.expr = size, .source = last.source, .is_set_up = true};
}

void input_drop_zeros(Extractor *ex) {
    const SizeRole *roles = NULL;
    for (size_t s = 0; s < ex->nest->sizes.count; s++) {
        Size *size = &ex->nest->sizes.items[s];
        if (size->fallback != ex->zero || expr_size(ex->pool, s) == ex->mpi.rank)
            continue;
        roles = roles ? roles : roles_of(&ex->scratch, ex->nest);
        size->fallback = roles[s].role == ROLE_FLAG && size->used ? ex->zero : NULL;
    }
}

static bool is_positive(const IrOperand *operand) { return operand->kind == OPERAND_INTEGER && operand->integer > 0; }

/* How many positive constants `block` stores, or hands to the block after it. */
static int count_defaults(const IrBlock *block) {
    int count = 0;
    VEC_EACH (instruction, block->instructions)
        count += instruction->opcode == IR_STORE && is_positive(&instruction->operands[0]);
    VEC_EACH (edge, block->edges)
        VEC_EACH (phi, (*edge)->to->instructions)
            for (size_t k = 0; phi->opcode == IR_PHI && k < phi->operand_count; k++)
                count += phi->incoming[k] == block && is_positive(&phi->operands[k]);
    return count;
}

/* Whether the code tests the result of `open` at once, and sets several defaults if it is null. */
static bool has_defaults(const IrBody *body, const IrInstruction *open) {
    VEC_EACH (block, body->blocks) {
        const IrInstruction *test = (*block)->edges.count == 2 ? ir_definition(body, &(*block)->selector) : NULL;
        if (!test || test->opcode != IR_ICMP || test->predicate > IR_NOT_EQUAL ||
            test->operands[0].kind != OPERAND_SLOT || test->operands[0].slot != open->slot ||
            test->operands[1].kind != OPERAND_INTEGER)
            continue;
        const IrEdge *if_null = ir_null_edge(*block, test);
        return !if_null->is_pruned && if_null->to->entries.count == 1 && count_defaults(if_null->to) >= FEWEST_DEFAULTS;
    }
    return false;
}

bool call_optional_file(Extractor *ex, KnownCall *call) {
    if (!text_equal(call->symbol, "fopen") || !has_defaults(ex->frame->function->body, call->instruction))
        return false;
    emit_note(ex, NOTE_CALL_ASSUMED, "fopen", NULL,
              "this file is assumed not to exist, so that the program takes its defaults");
    call->result = (Value){.expr = ex->zero};
    return true;
}
