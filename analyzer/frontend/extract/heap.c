/* heap.c: allocating and freeing. An allocation in a loop is a new block in each iteration, unless that iteration frees
 * it: an allocator hands back the block that was freed last. */
#include "analyzer/frontend/extract/extractor.h"

static const char sometimes_freed[] = "a block is freed only sometimes; it is assumed to be used again";

/* The blocks of one allocation are the rows of one array, as those of a `double **` are. */
static const Expr *block_offset(Extractor *ex, Object *object) {
    const Expr *offset = ex->zero;
    for (int depth = ex->depth; depth-- > object->reused_depth;) {
        const void *key = (const void *)(intptr_t)(depth + 1);
        const Expr *pitch = map_get_pair(&ex->block_pitches, object, key);
        if (!pitch) {
            pitch = new_size(ex, (Size){.kind = SIZE_ROW_PITCH, .name = "pitch(block)", .loc = ex->loc, .bits = 64});
            map_put_pair(&ex->scratch, &ex->block_pitches, object, key, pitch);
        }
        const Expr *lower = ex->loops[depth] ? ex->loops[depth]->loop.lower : ex->zero;
        offset = expr_add(ex->pool, offset, expr_mul(ex->pool, pitch, expr_sub(ex->pool, ex->iterators[depth], lower)));
    }
    return offset;
}

static bool is_vacant(const Extractor *ex, const Object *block, const Object *asker) {
    VEC_EACH (other, ex->tenants)
        if (*other != asker && object_memory(*other) == object_memory(block) && !(*other)->is_freed)
            return false;
    return block == asker || block->is_freed;
}

/* The block of its size that was freed last; NULL if there is none. */
static const Object *block_handed_back(const Extractor *ex, const Object *object) {
    for (size_t k = ex->freed.count; k-- && object->block == ex->zero && object->array->bytes;) {
        const Object *block = ex->freed.items[k];
        if (block->is_surely_freed && block->block == ex->zero && block->array->bytes == object->array->bytes &&
            block->region_line == object->region_line && is_vacant(ex, block, object))
            return block;
    }
    return NULL;
}

static bool is_whole_heap(const Extractor *ex, const Object *memory) {
    VEC_EACH (other, ex->objects)
        if ((*other)->array->kind == ARRAY_HEAP && object_memory(*other) != memory)
            return false;
    return true;
}

static const Object *last_other(const ObjectList *blocks, const Object *object) {
    for (size_t k = blocks->count; k--;)
        if (blocks->items[k] != object)
            return blocks->items[k];
    return NULL;
}

/* Among several blocks, which memory a new one gets is the allocator's choice. */
static void place_block(Extractor *ex, Object *object) {
    const Object *given = block_handed_back(ex, object);
    if (given && !map_get(&ex->placed_blocks, object) && object_memory(given) != object) {
        object->memory = object_memory(given);
        VEC_PUSH(&ex->scratch, ex->tenants, object->memory);
        VEC_PUSH(&ex->scratch, ex->tenants, object);
    }
    map_put(&ex->scratch, &ex->placed_blocks, object, object);
    bool reuses = given && given != object && object_memory(given) == object_memory(object);
    const Object *other = reuses ? given : last_other(&ex->freed, object);
    other = other ? other : last_other(&ex->tenants, object);
    if (other && !(given && is_whole_heap(ex, object_memory(object))))
        emit_note(ex, NOTE_BLOCK_ASSUMED, other->array->name, "allocate the work space once",
                  "this block is assumed %sto get the memory that `%s` had", reuses ? "" : "not ", other->array->name);
}

/* A helper that frees what it allocates gets the same block at each call by the same threads. */
Value heap_new_block(Extractor *ex, const Expr *bytes) {
    Object *freed = map_get(&ex->freed_blocks, ex->instruction);
    if (freed && freed->is_freed && freed->block == ex->zero && freed->region_line == openmp_region_line(ex) &&
        !map_get_pair(&ex->allocations, ex->instruction, ex->frame) && !ex->frame->function->is_library)
        map_put_pair(&ex->scratch, &ex->allocations, ex->instruction, ex->frame, freed);
    const Object *before = map_get_pair(&ex->allocations, ex->instruction, ex->frame);
    Contents kept = before ? before->contents : (Contents){0};
    Object *object = allocate_object(ex, ARRAY_HEAP, bytes);
    if (object->is_reuse_guessed && object->reused_depth)
        emit_note(ex, NOTE_BLOCK_ASSUMED, object->array->name, "allocate the work space once", "%s", sometimes_freed);
    object->allocation = ex->instruction;
    object->is_freed = false;
    object->allocated_when = facts_here(ex);
    object->block = block_offset(ex, object);
    object->region_line = openmp_region_line(ex);
    if (!ex->probes)
        place_block(ex, object);
    if (object->block != ex->zero) {
        object->array->bytes = NULL;
        object->contents = kept;
        if (object->reused_depth)
            emit_note(ex, NOTE_BLOCK_ASSUMED, NULL, "allocate the rows once",
                      "these blocks are freed and allocated again; they are assumed to come back in the same order");
    }
    return (Value){.expr = expr_add(ex->pool, object->base, object->block)};
}

/* Flang is told to leave `allocate` to its library, so what it gets from malloc is its own. */
static void allocate_first(Extractor *ex, KnownCall *call) {
    const Expr *bytes = call_argument(call, 0).expr;
    if (ex->frame->function->language == LANGUAGE_FORTRAN && !ex->instruction->variable)
        call->result.expr = temporary_new(ex, TEMPORARY_ELEMENTAL, bytes)->base;
    else
        call->result = heap_new_block(ex, bytes);
}

static void allocate_second(Extractor *ex, KnownCall *call) {
    call->result = heap_new_block(ex, call_argument(call, 1).expr);
}

/* Its pages come zeroed from the system, so it moves nothing. */
static void allocate_zeroed(Extractor *ex, KnownCall *call) {
    const Expr *count = call_argument(call, 0).expr, *item = call_argument(call, 1).expr;
    const Expr *bytes = count && item ? expr_mul(ex->pool, count, item) : NULL;
    call->result = heap_new_block(ex, bytes);
    if (bytes && bytes->kind == EXPR_CONSTANT && count == ex->one)
        memory_fill(ex, object_of(ex, call->result.expr), 0, bytes->value, true);
}

static void allocate_through_pointer(Extractor *ex, KnownCall *call) {
    if (call->count)
        access_store(ex, call->args[0], call->instruction->operands[0].type,
                     heap_new_block(ex, call_argument(call, 2).expr), (AccessFlags){0});
    call->result.expr = ex->zero;
}

static void reallocate(Extractor *ex, KnownCall *call) {
    Value old = call_argument(call, 0);
    Object *object = old.expr ? object_of(ex, old.expr) : NULL;
    if (old.expr != ex->zero)
        emit_note(ex, NOTE_BLOCK_ASSUMED, call->name, "allocate the final size at once",
                  "`%s` is assumed to copy nothing", call->name);
    if (object)
        object->array->bytes = NULL;
    call->result = object ? old : heap_new_block(ex, call_argument(call, 1).expr);
}

/* A block is taken to be used again, which it is only if it is freed whenever it is allocated. */
static void watch_release(Extractor *ex, const Object *object, int depth) {
    const Expr *reach = ex->reach, *kept = expr_and(ex->pool, object->allocated_when, expr_not(ex->pool, reach));
    ex->reach = ex->one;
    if (depth < ex->depth || depends_on_data(kept) || expr_has(kept, EXPR_BASE))
        emit_note(ex, NOTE_BLOCK_ASSUMED, object->array->name, "allocate the work space once", "%s", sometimes_freed);
    else
        emit_assumption(ex, ASSUMPTION_MODELLED, kept, sometimes_freed);
    ex->reach = reach;
}

/* A block that the next iteration allocates and keeps may get the memory of the one that this iteration frees. */
static void note_kept_blocks(Extractor *ex, const Object *freed, int depth) {
    VEC_EACH (other, ex->objects)
        if ((*other)->allocation && *other != freed && !(*other)->is_freed && (*other)->born > ex->began[0] &&
            (*other)->block != ex->zero && (*other)->reused_depth < depth) {
            emit_note(ex, NOTE_BLOCK_ASSUMED, freed->array->name, "allocate the work space once",
                      "the blocks that later iterations keep are assumed not to get the memory that `%s` had",
                      freed->array->name);
            return;
        }
}

/* The loops that were open when the block was allocated, and still are, get the same block in every iteration. */
static void release_block(Extractor *ex, const Expr *address, Object *object) {
    int depth = 0;
    while (object && depth < ex->depth && ex->began[depth] < object->born)
        depth++;
    if (!object && address && expr_has(address, EXPR_BASE) && ex->depth)
        emit_note(ex, NOTE_BLOCK_ASSUMED, NULL, "allocate the buffers before the loop",
                  "this frees a block of an earlier iteration; later allocations are assumed not to get it back");
    if (object && object->temporary)
        object->released = ex->steps;
    if (!object || !object->allocation)
        return;
    if (object->block != ex->zero)
        object->is_reuse_guessed |= depends_on_data(ex->reach);
    else if (ex->depth || ex->frame->depth)
        watch_release(ex, object, depth);
    object->is_freed = true;
    object->is_surely_freed = expr_and(ex->pool, object->allocated_when, expr_not(ex->pool, ex->reach)) == ex->zero;
    if (object->in_memory && !ex->probes && (!ex->freed.count || VEC_LAST(ex->freed) != object))
        VEC_PUSH(&ex->scratch, ex->freed, object);
    for (size_t k = 0; ex->has_temporaries && ex->depth && k < ex->objects.count; k++) /* in the next iteration */
        ex->objects.items[k]->follows_free |=
            ex->objects.items[k]->temporary && ex->objects.items[k]->born > ex->began[0];
    if (object->in_memory && !ex->probes && depth)
        note_kept_blocks(ex, object, depth);
    map_put(&ex->scratch, &ex->freed_blocks, object->allocation, object);
    if (depth > object->reused_depth) {
        object->reused_depth = depth;
        ex->revisions++;
    }
}

/* A pointer that is null at some sizes, as that of an empty matrix is, frees its block at the others. */
void heap_release(Extractor *ex, const Expr *address) {
    const Expr *reach = ex->reach;
    Object *object = address ? object_of(ex, address) : NULL;
    AddressCase cases[MAX_ADDRESS_CASES];
    if (!object && address && expr_has(address, EXPR_BASE) && !depends_on_data(address) &&
        address_cases(ex, address, cases) == 1 && cases[0].offset == cases[0].object->block) {
        object = cases[0].object;
        ex->reach = expr_and(ex->pool, reach, cases[0].condition);
    }
    release_block(ex, address, object);
    ex->reach = reach;
}

static void release(Extractor *ex, KnownCall *call) { heap_release(ex, call_argument(call, 0).expr); }

static const struct {
    void (*handler)(Extractor *ex, KnownCall *call);
    const char *symbols;
} functions[] = {
    {allocate_first,
     "malloc valloc _mm_malloc mkl_malloc fftw_malloc fftwf_malloc _Znw* _Zna* __cxa_allocate_exception"},
    {allocate_second, "aligned_alloc memalign mmap"},
    {allocate_zeroed, "calloc"},
    {allocate_through_pointer, "posix_memalign"},
    {reallocate, "realloc"},
    {release, "free _mm_free mkl_free fftw_free fftwf_free munmap _Zdl* _Zda*"},
};

bool call_heap(Extractor *ex, KnownCall *call) {
    for (size_t k = 0; k < COUNT_OF(functions); k++)
        if (symbol_matches(functions[k].symbols, call->symbol)) {
            functions[k].handler(ex, call);
            return true;
        }
    return false;
}
