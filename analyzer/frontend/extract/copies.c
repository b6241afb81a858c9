/* copies.c: what the threads of a team share, what each has a copy of, and so which values of the one thread that is
 * run hold for all. ir/sharing.c has the part that SROA would hide. */
#include "analyzer/frontend/extract/construct.h"

/* Copies no larger than this are part of what a thread costs to start: a number to combine, a few lines to fill. */
enum { SMALL_REDUCTION_BYTES = 16, SMALL_COPY_BYTES = 1024 };

static const char changed_copy[] = "a `firstprivate` variable changes here; it is taken to change as on one thread";

static bool is_replicated(const Extractor *ex) { return ex->team && ex->team->open && ex->team->open->is_replicated; }

void copies_list(Extractor *ex, KnownCall *call) {
    Construct *construct = ex->team->open;
    const Expr *kind = call_argument(call, 0).expr, *bytes = call_argument(call, 1).expr;
    if (!construct)
        return;
    const Expr *place = call_argument(call, 3).expr;
    Object *object = place ? object_of(ex, place) : NULL;
    bool is_copied_in = kind && expr_is(kind, COPY_FIRST);
    bool is_array =
        object && place == object->base && object->array->kind != ARRAY_HEAP && object->array->bytes == bytes;
    Object *dropped = is_copied_in || (kind && expr_is(kind, COPY_PRIVATE)) ? object : NULL;
    VEC_PUSH(&ex->scratch, construct->originals,
             (Original){call_argument(call, 2), is_copied_in, dropped, object ? object->version : 0, is_array});
    if (!construct->region || !kind || !bytes)
        return;
    if (object && expr_is(kind, COPY_REDUCED) && object->type && object->type->kind == SOURCE_RECORD)
        VEC_PUSH(&ex->scratch, construct->combined, object);
    if (is_array && (expr_is(kind, COPY_PRIVATE) || expr_is(kind, COPY_REDUCED)) && object->type &&
        object->type->kind == SOURCE_RECORD)
        memory_clobber(ex, object, CLOBBERED_INTEGERS, 0); /* each copy is constructed anew */
    if (is_array)
        map_put(&ex->scratch, &construct->region->owners, object, construct->region);
    int64_t small = expr_is(kind, COPY_REDUCED) ? SMALL_REDUCTION_BYTES : SMALL_COPY_BYTES;
    if (!(is_array && expr_is(kind, COPY_PRIVATE)) && (bytes->kind != EXPR_CONSTANT || bytes->value > small))
        construct->doubt = "each thread has a copy of an array or object that this pragma lists; filling and "
                           "combining the copies is left out";
}

static void forget_contents(Extractor *ex, Object *object) {
    memory_clobber(ex, object, CLOBBERED_INTEGERS, 0);
    if (object->contents.pointers)
        pointers_forget(ex, object, 0, 1, 0);
}

/* What the threads stored in their copies of arrays and structures is gone. */
void copies_drop(Extractor *ex, Construct *construct) {
    VEC_EACH (object, construct->combined)
        forget_contents(ex, *object);
    VEC_EACH (before, construct->originals) {
        Object *object = before->object;
        if (!object || object->version == before->version)
            continue;
        if (before->is_copied_in)
            construct->doubt = changed_copy;
        if (before->is_whole && object->array->index < construct->before.count)
            object->contents = construct->before.items[object->array->index];
        else
            forget_contents(ex, object);
    }
}

void copies_original(Extractor *ex, KnownCall *call) {
    Construct *construct = ex->team->open;
    const Expr *index = call_argument(call, 0).expr;
    if (!construct || !index || (size_t)index->value >= construct->originals.count) {
        call_unknown_result(ex, call, (Value){0});
        return;
    }
    const Original *before = &construct->originals.items[index->value];
    if (before->is_copied_in && before->value.expr != call_argument(call, 1).expr)
        construct->doubt = changed_copy;
    call->result = before->value;
}

/* A block that is allocated once for the team, and kept, is one that its threads share. */
void copies_share_blocks(Extractor *ex, const Construct *construct) {
    VEC_EACH (object, ex->objects)
        if ((*object)->born >= construct->began && (*object)->array->kind == ARRAY_HEAP && !(*object)->is_freed)
            map_put(&ex->scratch, &construct->region->owners, *object, *object);
}

/* What else a region declares or allocates, each thread has for itself. A function's fixed locals are all allocated at
 * its start, so only their scopes tell. */
bool copies_is_private(const Construct *construct, const Object *object) {
    const void *owner = map_get(&construct->region->owners, object);
    const Array *array = object->array;
    if (owner)
        return owner == construct->region;
    if (object->born >= construct->began)
        return true;
    const IrVariable *variable = array->kind == ARRAY_LOCAL ? frame_variable(construct->frame, array) : NULL;
    return variable && !ir_scope_encloses(variable->scope, construct->begin->scope) &&
           array->loc.line >= construct->loc.line;
}

/* The region whose threads all run this code and share `object`, or NULL. */
static Construct *region_sharing(const Extractor *ex, const Object *object) {
    bool all_run = is_replicated(ex);
    for (Construct *construct = ex->team ? ex->team->open : NULL; construct; construct = construct->outer) {
        if (!(construct->kind & CONSTRUCT_REGION))
            continue;
        if (all_run)
            return copies_is_private(construct, object) ? NULL : construct;
        all_run = construct->outer && construct->outer->is_replicated;
    }
    return NULL;
}

void openmp_note_read(Extractor *ex, const Object *object, const Expr *offset, bool only_updates) {
    Construct *region = region_sharing(ex, object);
    if (!region)
        return;
    bool is_element = offset && (offset->kind != EXPR_CONSTANT || !object_holds_fields(object) ||
                                 object_place(ex, object, offset->value).in_array);
    offset = offset && offset->kind == EXPR_CONSTANT ? offset : NULL;
    map_put_pair(&ex->scratch, &region->reads, object, offset, region);
    if (only_updates)
        return;
    map_put_pair(&ex->scratch, &region->uses, object, offset, region);
    map_put(&ex->scratch, &region->used_objects, object, region);
    if (is_element)
        map_put(&ex->scratch, &region->used_arrays, object, region);
}

static void doubt_turns(Extractor *ex, Construct *region, const char *name) {
    region->doubt = arena_printf(
        ex->arena, "the threads read and change `%s` in turn; each is assumed to find its first value", name);
}

void openmp_note_write(Extractor *ex, const Object *object, const Expr *offset) {
    Construct *region = region_sharing(ex, object);
    bool is_own = !region || (offset && expr_mentions(offset, region->region->thread));
    if (!is_own && map_get(offset ? &region->used_arrays : &region->used_objects, object))
        doubt_turns(ex, region, object->array->name);
}

const Expr *openmp_store_holds(Extractor *ex, const Object *object, const Expr *offset, const Expr *value) {
    if (offset->kind != EXPR_CONSTANT)
        openmp_note_write(ex, object, offset);
    Construct *region = offset->kind == EXPR_CONSTANT ? region_sharing(ex, object) : NULL;
    if (!region)
        return ex->reach;
    if (map_get_pair(&region->uses, object, offset) || map_get_pair(&region->uses, object, NULL))
        doubt_turns(ex, region, place_name(ex, object, offset->value));
    const Expr *thread = region->region->thread;
    if (map_get_pair(&region->reads, object, offset) || map_get_pair(&region->reads, object, NULL) ||
        expr_mentions(ex->known, thread) || (value && expr_mentions(value, thread)))
        return NULL;
    const Expr *by_others = expr_substitute(ex->pool, ex->reach, thread, expr_offset(ex->pool, thread, 1));
    return by_others == ex->reach || by_others == ex->zero ? expr_substitute(ex->pool, ex->reach, thread, ex->zero)
                                                           : NULL;
}

/* The integers and pointers that one thread has computed since the construct began are not those that the team leaves
 * behind: all of them if `thread` is NULL, else those that depend on it. */
static void forget_results(Extractor *ex, const Construct *construct, const Expr *thread) {
    const IrBody *body = ex->frame->function->body;
    const IrInstruction *end = ex->instruction;
    VEC_EACH (block, body->blocks)
        VEC_EACH (instruction, (*block)->instructions) {
            Value *value = &ex->frame->values[instruction->slot];
            if (instruction->slot <= construct->begin->slot || !value->expr ||
                !ir_is_scalar_integer(instruction->type) ||
                !(thread ? expr_mentions(value->expr, thread)
                         : instruction->type->kind == IR_INTEGER || value->expr->kind != EXPR_BASE))
                continue;
            ex->instruction = instruction;
            *value =
                opaque_value(ex, (Value){.source = value->source, .varies = all_open_loops(ex)}, instruction->type);
        }
    ex->instruction = end;
    ex->steps += body->slot_count / 16;
    for (size_t k = 0; k < ex->objects.count; k++) {
        Object *object = ex->objects.items[k];
        const MemoryCell *before = k < construct->before.count ? construct->before.items[k].cells : NULL;
        if (object->contents.count && object->contents.cells != before && (!thread || memory_mentions(object, thread)))
            forget_contents(ex, object);
    }
}

/* What one thread stores in its own memory, the others do not have. */
static void forget_own_stores(Extractor *ex, const Construct *construct) {
    const Construct *region = construct->outer;
    while (!(region->kind & CONSTRUCT_REGION))
        region = region->outer;
    for (size_t k = 0; k < construct->before.count; k++) {
        Object *object = ex->objects.items[k];
        if (object->contents.count && object->contents.cells != construct->before.items[k].cells &&
            copies_is_private(region, object))
            forget_contents(ex, object);
    }
}

void copies_leave(Extractor *ex, const Construct *construct) {
    bool is_partial = construct->kind & CONSTRUCT_LOOP && !(construct->kind & CONSTRUCT_REGION) && construct->outer &&
                      construct->outer->is_replicated;
    if (is_partial || (construct->is_replicated && construct->kind & (CONSTRUCT_EXCLUSIVE | CONSTRUCT_MERGES)))
        forget_results(ex, construct, NULL);
    if (construct->kind & CONSTRUCT_ONCE && !(construct->kind & CONSTRUCT_LOOP) && construct->outer &&
        construct->outer->is_replicated)
        forget_own_stores(ex, construct);
    if (construct->region && construct->tells_threads_apart)
        forget_results(ex, construct, construct->region->thread);
}
