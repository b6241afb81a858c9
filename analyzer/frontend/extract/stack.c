/* stack.c: which local arrays have the same stack memory. An optimising compiler gives one slot to arrays of a function
 * whose blocks do not nest. What arrays of different functions share depends on inlining, and so is doubted. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/nest/tree.h"

enum {
    SMALL_BYTES = 256, /* up to this, an array's place on the stack does not show */
    MOST_ARRAYS = 256, /* of more, all are doubted */
};

typedef struct {
    StackArray local;
    size_t first_use, last_use; /* ids of nodes */
} Lifetime;
typedef VEC(Lifetime) Lifetimes;

static bool is_large(const Expr *bytes) { return bytes->kind != EXPR_CONSTANT || bytes->value > SMALL_BYTES; }

bool stack_is_followed(const Extractor *ex, ArrayKind kind, const Expr *bytes) {
    return kind == ARRAY_LOCAL && !ex->kernel && !ex->frame->function->is_library && is_large(bytes);
}

void stack_declare(Extractor *ex, Object *object, const Expr *bytes) {
    if (ex->probes || map_get_pair(&ex->declared_arrays, object, ex->frame))
        return;
    map_put_pair(&ex->scratch, &ex->declared_arrays, object, ex->frame, object);
    const IrVariable *variable = ex->instruction->variable;
    bool is_clear = variable && !variable->names_other_stack && !(variable->scope && variable->scope->is_jumped_into);
    StackArray local = {object, ex->frame, is_clear ? variable->scope : NULL, bytes, !is_clear};
    VEC_PUSH(&ex->scratch, ex->stack_arrays, local);
}

void stack_enter_region(Extractor *ex, Object *object, int region_line) {
    if (ex->region_array && ex->region_line != region_line)
        object->array->shares_stack = ex->region_array->array->shares_stack = true;
    ex->region_array = object;
    ex->region_line = object->region_line = region_line;
}

/* Whether `outer` is declared around `inner`, or around the call that leads to it. */
static bool encloses(const StackArray *outer, const StackArray *inner) {
    const Frame *frame = inner->frame;
    const IrScope *scope = inner->scope;
    for (; frame && frame != outer->frame; frame = frame->caller)
        scope = frame->called_in;
    return frame && ir_scope_encloses(outer->scope, scope);
}

static bool overlap(const StackArray *a, const StackArray *b) { return encloses(a, b) || encloses(b, a); }

static bool is_fixed_size(const StackArray *local) { return local->bytes->kind == EXPR_CONSTANT; }

/* Whether one compiled function lays out both, in one way: in its frame, or by moving the stack pointer. */
static bool are_laid_out_together(const StackArray *a, const StackArray *b) {
    return a->frame == b->frame && a->object->region_line == b->object->region_line &&
           is_fixed_size(a) == is_fixed_size(b);
}

/* GCC and Clang both take the arrays of fixed size from the largest down, and put each in the first slot that is free
 * throughout its block. They take equals in opposite orders. A slot is known by the least index among its arrays. */
static size_t *colour_slots(Arena *arena, const Lifetimes *all, bool from_last) {
    size_t count = all->count, *order = ARENA_ARRAY(arena, size_t, count), *slot = ARENA_ARRAY(arena, size_t, count);
    size_t placed = 0;
    for (size_t turn = 0; turn < count; turn++) {
        size_t k = from_last ? count - 1 - turn : turn, at = placed;
        slot[k] = k;
        if (!is_fixed_size(&all->items[k].local))
            continue;
        for (; at && all->items[order[at - 1]].local.bytes->value < all->items[k].local.bytes->value; at--)
            order[at] = order[at - 1];
        order[at] = k;
        placed++;
    }
    for (size_t at = 0; at < placed; at++) {
        const StackArray *local = &all->items[order[at]].local;
        for (size_t head = 0; head < at && slot[order[at]] == order[at]; head++) {
            bool is_free =
                slot[order[head]] == order[head] && are_laid_out_together(local, &all->items[order[head]].local);
            for (size_t other = head; is_free && other < at; other++)
                is_free = slot[order[other]] != order[head] || !overlap(local, &all->items[order[other]].local);
            slot[order[at]] = is_free ? order[head] : order[at];
        }
    }
    size_t *least = ARENA_ARRAY(arena, size_t, count);
    for (size_t k = count; k--;)
        least[slot[k]] = k;
    for (size_t k = 0; k < count; k++)
        slot[k] = least[slot[k]];
    return slot;
}

/* The slot of the variable-length array that is on top of the stack when number `k` is pushed; SIZE_MAX if none is. */
static size_t slot_beneath(const Lifetimes *all, const size_t *slot, size_t k) {
    const StackArray *local = &all->items[k].local;
    while (k--)
        if (are_laid_out_together(local, &all->items[k].local) && encloses(&all->items[k].local, local))
            return slot[k];
    return SIZE_MAX;
}

static void stack_variable_lengths(const Lifetimes *all, size_t *slot) {
    for (size_t k = 0; k < all->count; k++) {
        const StackArray *local = &all->items[k].local;
        for (size_t other = 0; other < k && !is_fixed_size(local) && slot[k] == k; other++) {
            const StackArray *earlier = &all->items[other].local;
            if (are_laid_out_together(local, earlier) && local->object->array->bytes &&
                local->bytes == earlier->bytes && !overlap(local, earlier) &&
                slot_beneath(all, slot, k) == slot_beneath(all, slot, other))
                slot[k] = slot[other];
        }
    }
}

/* Compilers let an array's life start at its first use. */
static bool starts_after(const Lifetime *outer, const Lifetime *inner) {
    return outer->first_use > inner->last_use && !encloses(&inner->local, &outer->local) &&
           is_fixed_size(&outer->local) && is_fixed_size(&inner->local);
}

static bool slot_is_taken_during(const Lifetimes *all, const size_t *slot, size_t of, const Lifetime *during) {
    for (size_t k = 0; k < all->count; k++) {
        const Lifetime *own = &all->items[k];
        if (slot[k] == slot[of] && overlap(&own->local, &during->local) && !starts_after(own, during) &&
            !starts_after(during, own))
            return true;
    }
    return false;
}

static bool are_used_in_turn(const Lifetime *a, const Lifetime *b) {
    return a->first_use > b->last_use || b->first_use > a->last_use;
}

static bool may_coincide(const Lifetimes *all, const size_t *slot, size_t a, size_t b) {
    const StackArray *x = &all->items[a].local, *y = &all->items[b].local;
    if (object_memory(x->object) == object_memory(y->object))
        return false;
    if ((x->has_unclear_life || y->has_unclear_life) && are_used_in_turn(&all->items[a], &all->items[b]))
        return true;
    if (x->frame == y->frame && !are_laid_out_together(x, y))
        return false;
    return !slot_is_taken_during(all, slot, a, &all->items[b]) && !slot_is_taken_during(all, slot, b, &all->items[a]);
}

static Lifetimes used_arrays(Extractor *ex) {
    Lifetime *uses = ARENA_ARRAY(&ex->scratch, Lifetime, ex->nest->arrays.count);
    NodeList nodes = tree_flatten(&ex->scratch, &ex->nest->body);
    VEC_EACH (node, nodes) {
        Lifetime *use = (*node)->kind == NODE_ACCESS ? &uses[(*node)->access.array->index] : NULL;
        if (use)
            *use =
                (Lifetime){.first_use = use->first_use ? use->first_use : (*node)->id + 1, .last_use = (*node)->id + 1};
    }
    Lifetimes used = {0};
    VEC_EACH (local, ex->stack_arrays) {
        const Array *array = local->object->array;
        if (nest_lists_array(ex->nest, array))
            VEC_PUSH(&ex->scratch, used, (Lifetime){*local, uses[array->index].first_use, uses[array->index].last_use});
    }
    return used;
}

static void doubt(const Lifetime *a, const Lifetime *b) {
    Array *x = a->local.object->array, *y = b->local.object->array;
    if (x != y)
        (x->index > y->index ? x : y)->may_overlay = (x->index > y->index ? y : x)->name;
}

void stack_lay_out(Extractor *ex) {
    Lifetimes all = ex->stack_arrays.count > 1 ? used_arrays(ex) : (Lifetimes){0};
    if (all.count > MOST_ARRAYS) {
        VEC_EACH (lifetime, all)
            doubt(all.items, lifetime);
        return;
    }
    size_t *slot = colour_slots(&ex->scratch, &all, false);
    const size_t *otherwise = colour_slots(&ex->scratch, &all, true);
    for (size_t k = 0; k < all.count; k++)
        if (otherwise[k] != slot[k])
            doubt(&all.items[k], &all.items[slot[k] == k ? otherwise[k] : slot[k]]);
    stack_variable_lengths(&all, slot);
    for (size_t k = 0; k < all.count; k++)
        if (slot[k] != k)
            all.items[k].local.object->memory = object_memory(all.items[slot[k]].local.object);
    for (size_t k = 0; k < all.count; k++)
        for (size_t other = 0; other < k; other++)
            if (may_coincide(&all, slot, k, other))
                doubt(&all.items[k], &all.items[other]);
}
