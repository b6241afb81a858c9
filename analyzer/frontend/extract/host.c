/* host.c: what a host's code asks of its GPU, through the functions that clang/stand_ins/cuda declares without a body.
 *
 * Clang makes two calls of `kernel<<<...>>>(...)`: one with the extents, and one of a stub, which passes its own
 * address and those of its arguments to cudaLaunchKernel. */
#include "analyzer/frontend/extract/kernel.h"

enum { COPY_TO_DEVICE = 1 }; /* as in cudaMemcpyKind */

static void configure(Extractor *ex, KnownCall *call) {
    for (size_t part = 0; part < LAUNCH_PART_COUNT; part++) {
        const Expr *e = call_argument(call, part).expr;
        ex->next_launch[part] = e ? resolve_distances(ex, e) : NULL;
    }
}

static bool is_derived(const Expr *e) {
    return e && !depends_on_data(e) && !expr_has(e, EXPR_BASE) && e->kind != EXPR_UNKNOWN;
}

typedef struct {
    Nest *nest;
    const Expr *side;
} BlockSide;

static void fall_back_on_side(const Expr *size, void *context) {
    const BlockSide *block = context;
    Size *known = &block->nest->sizes.items[size->value];
    known->fallback = known->fallback || known->has_default ? known->fallback : block->side;
}

/* A block of which nothing is known has 256 threads, or about as many. */
static void settle_extents(Extractor *ex, const Expr **parts) {
    static const int64_t sides[] = {256, 256, 16, 8};
    int axes = 0;
    for (int part = LAUNCH_BLOCK; part < LAUNCH_SHARED; part++)
        axes += parts[part] != ex->one;
    BlockSide block = {ex->nest, expr_constant(ex->pool, sides[axes])};
    for (int part = 0; part < LAUNCH_PART_COUNT; part++) {
        bool is_block = part >= LAUNCH_BLOCK && part < LAUNCH_SHARED;
        if (is_derived(parts[part]) && (part != LAUNCH_SHARED || is_fixed(parts[part]))) {
            if (is_block)
                expr_each(parts[part], EXPR_SIZE, fall_back_on_side, &block);
        } else if (part < LAUNCH_BLOCK) {
            parts[part] = trips_size(ex, &ex->next_launch[part], SIZE_TRIPS, ex->loc);
        } else {
            parts[part] = is_block ? block.side : ex->zero;
            emit_note(ex, NOTE_KERNEL_ASSUMED, NULL, "analyse the kernel alone, with `--block` and `--shared`",
                      "`%s` of this launch is not known, and is taken to be %d", launch_part_name(part),
                      (int)parts[part]->value);
        }
    }
}

static Value *read_arguments(Extractor *ex, const IrFunction *kernel, const Expr *table, const IrType *pointer) {
    Value *args = ARENA_ARRAY(&ex->scratch, Value, kernel->body->parameters.count);
    for (size_t k = 0; k < kernel->body->parameters.count; k++) {
        const IrParameter *parameter = &kernel->body->parameters.items[k];
        Value slot = {.expr = expr_offset(ex->pool, table, (int64_t)k * pointer->bytes)};
        args[k] = access_load(ex, slot, pointer, (AccessFlags){0});
        if (!parameter->copied_bytes)
            args[k] = access_load(ex, args[k], parameter->type, (AccessFlags){0});
    }
    return args;
}

static void launch(Extractor *ex, KnownCall *call) {
    enum { FROM_THE_END = 3 }; /* the arguments' place; how many come before depends on how `dim3` is passed */
    const Object *target = call->count > FROM_THE_END && call->args[0].expr ? object_of(ex, call->args[0].expr) : NULL;
    const IrFunction *kernel = target && target->function ? target->function->resolved->other_side : NULL;
    const Expr *table = kernel ? call->args[call->count - FROM_THE_END].expr : NULL;
    if (!table || ex->depth + LAUNCH_SHARED > NEST_MAX_DEPTH) {
        call_leave_out(ex, call, "the kernel of this launch is not known, so its work is left out", NULL);
        return;
    }
    kernel = kernel->resolved;
    KnownCall inner = {.instruction = call->instruction, .count = kernel->body->parameters.count};
    inner.args = read_arguments(ex, kernel, table, call->instruction->operands[0].type);
    if (ex->survey && !ex->probes) {
        defaults_observe(ex, kernel, inner.args);
    } else if (!ex->probes) {
        settle_extents(ex, ex->next_launch);
        kernel_launch(ex, kernel, ex->next_launch, &inner);
    }
    for (size_t k = 0; k < inner.count; k++) {
        const IrParameter *parameter = &kernel->body->parameters.items[k];
        if (parameter->type->kind == IR_POINTER && !parameter->copied_bytes)
            access_unknown_write(ex, inner.args[k]);
    }
}

void host_emit_copy(Extractor *ex, NoteCode direction, const Expr *address, const Expr *bytes) {
    const Object *object = address ? object_of(ex, address) : NULL;
    bool is_declared =
        ex->offload && bytes && bytes->kind == EXPR_UNKNOWN && object && object->array->kind == ARRAY_ARGUMENT;
    bytes = bytes ? resolve_distances(ex, bytes) : NULL;
    if (ex->probes)
        return;
    Node *node = emit_node(ex, NODE_NOTE);
    node->note = note_about(direction, object ? object->array->name : "a copy", ex->loc,
                            direction == NOTE_COPY_TO_DEVICE ? "a copy to the device" : "a copy to the host", NULL);
    node->message_bytes = is_declared || (is_derived(bytes) && is_fixed(bytes)) ? bytes : NULL;
}

static void transfer(Extractor *ex, KnownCall *call) {
    bool is_inward = call->args[3].expr && expr_is(call->args[3].expr, COPY_TO_DEVICE);
    host_emit_copy(ex, is_inward ? NOTE_COPY_TO_DEVICE : NOTE_COPY_TO_HOST, call->args[is_inward].expr,
                   call->args[2].expr);
    access_unknown_write(ex, call->args[0]);
    ex->uses_device = true;
}

static void assume(Extractor *ex, KnownCall *call) {
    const IrOperand *text = &call->instruction->operands[0];
    if (text->kind == OPERAND_GLOBAL && text->global->text)
        emit_note(ex, NOTE_KERNEL_ASSUMED, NULL, NULL, "%s", text->global->text);
}

static void test_zero(Extractor *ex, KnownCall *call) {
    call->result.expr =
        call->args[0].was_zero || (call->args[0].is_literal && call->args[0].literal == 0) ? ex->one : ex->zero;
}

/* What the integer at an address is assumed to be, should it become a size. */
static void preset(Extractor *ex, KnownCall *call) {
    const Expr *address = call->args[0].expr, *value = call->args[1].expr;
    if (address && value && value->kind == EXPR_CONSTANT && value->value > 0)
        map_put(&ex->scratch, &ex->presets, address, value);
}

static void query(Extractor *ex, KnownCall *call) { call_unknown_result(ex, call, (Value){0}); }

static const struct {
    void (*handler)(Extractor *ex, KnownCall *call);
    size_t least_arguments;
    const char *symbol;
} functions[] = {
    {configure, LAUNCH_PART_COUNT, "__rafter_configure"},
    {NULL, 0, "__cudaPopCallConfiguration"},
    {launch, 1, "cudaLaunchKernel"},
    {transfer, 4, "__rafter_transfer"},
    {assume, 1, "__rafter_assume"},
    {test_zero, 1, "__rafter_is_zero*"},
    {preset, 2, "__rafter_preset"},
    {query, 0, "__rafter_query"},
};

bool call_host(Extractor *ex, KnownCall *call) {
    for (size_t k = 0; k < COUNT_OF(functions); k++)
        if (call->count >= functions[k].least_arguments && symbol_matches(functions[k].symbol, call->symbol)) {
            call->result = (Value){.expr = ex->zero}; /* success */
            if (functions[k].handler)
                functions[k].handler(ex, call);
            return true;
        }
    return false;
}
