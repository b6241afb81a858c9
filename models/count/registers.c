#include "models/count/registers.h"

#include "models/base/map.h"

static bool stays_put(const Access *access, const Loop *loop) {
    return !access->is_volatile && access->offset->kind != EXPR_UNKNOWN &&
           !expr_mentions(access->offset, loop->iterator);
}

static bool holds_any(const NodeList *body, const Loop *loop) {
    VEC_EACH (node, *body) {
        if ((*node)->kind == NODE_ACCESS && stays_put(&(*node)->access, loop))
            return true;
        if ((*node)->kind == NODE_GUARD && holds_any(&(*node)->guard.body, loop))
            return true;
    }
    return false;
}

bool registers_hold_any(const Loop *loop) { return holds_any(&loop->body, loop); }

/* An earlier access, which covers later ones for as long as the walk is still inside the body that holds it. */
typedef struct {
    int64_t bytes;
    const bool *in_reach;
} EarlierAccess;

typedef struct {
    EarlierAccess known, stored;
} Address;

typedef struct {
    Arena *arena;
    const Count *iterating_runs;
    NodeMeasure *nodes;
    const Node *loop; /* the innermost, or NULL */
    Map addresses;    /* met in that loop's body, by array and offset */
} RegisterCharger;

static bool covers(const EarlierAccess *cover, const Access *access) {
    return cover->in_reach && *cover->in_reach && cover->bytes >= access->bytes;
}

static void charge_access(RegisterCharger *c, const Node *node, const bool *in_reach) {
    const Access *access = &node->access;
    Address *address = map_get_pair(&c->addresses, access->array, access->offset);
    if (!address) {
        address = ARENA_NEW(c->arena, Address);
        map_put_pair(c->arena, &c->addresses, access->array, access->offset, address);
    }
    EarlierAccess *cover = access->write ? &address->stored : &address->known;
    if (covers(cover, access) && !access->is_volatile && access->offset->kind != EXPR_UNKNOWN)
        return;
    *cover = (EarlierAccess){access->bytes, in_reach};
    if (!covers(&address->known, access))
        address->known = *cover;

    NodeMeasure *measure = &c->nodes[node->id];
    Count times = measure->runs[CASE_ESTIMATE];
    if (c->loop && stays_put(access, &c->loop->loop) && c->iterating_runs[c->loop->id] < times)
        times = c->iterating_runs[c->loop->id];
    Count bytes = times * access->bytes / (access->packing > 1 ? access->packing : 1);
    *(access->write ? &measure->register_write_bytes : &measure->register_read_bytes) = bytes;
}

static void charge_body(RegisterCharger *c, const NodeList *body) {
    bool *in_reach = ARENA_NEW(c->arena, bool);
    *in_reach = true;
    VEC_EACH (node, *body) {
        if ((*node)->kind == NODE_ACCESS)
            charge_access(c, *node, in_reach);
        else if ((*node)->kind == NODE_GUARD)
            charge_body(c, &(*node)->guard.body);
        else if ((*node)->kind == NODE_LOOP)
            charge_body(&(RegisterCharger){c->arena, c->iterating_runs, c->nodes, .loop = *node}, &(*node)->loop.body);
    }
    *in_reach = false;
}

void registers_charge(Arena *arena, const Nest *nest, const Count *iterating_runs, NodeMeasure *nodes) {
    charge_body(&(RegisterCharger){arena, iterating_runs, .nodes = nodes}, &nest->body);
}
