#include "models/sizes/gathers.h"

#include "models/base/integer.h"

typedef struct {
    const Nest *nest;
    const Expr *gather; /* the last found */
} GatherSearch;

static void note_gather(const Expr *data, void *context) {
    GatherSearch *search = context;
    if (search->nest->unknowns.items[data->value].kind == UNKNOWN_GATHER)
        search->gather = data;
}

const Expr *gather_in(const Nest *nest, const Expr *offset) {
    GatherSearch search = {.nest = nest};
    expr_each(offset, EXPR_DATA, note_gather, &search);
    return search.gather;
}

int64_t gather_element_bytes(const Access *access) {
    return int_max(1, access->field ? access->field->struct_bytes : access->bytes / int_max(1, access->lanes));
}

typedef struct {
    Arena *arena;
    const Nest *nest;
    NodeList found;
} GatherCensus;

static void list_gather(Node *node, void *context) {
    GatherCensus *census = context;
    if (node->kind == NODE_ACCESS && gather_in(census->nest, node->access.offset))
        VEC_PUSH(census->arena, census->found, node);
}

NodeList gathers_of(Arena *arena, const Nest *nest) {
    GatherCensus census = {arena, .nest = nest};
    nodes_walk(&nest->body, list_gather, &census);
    return census.found;
}

bool gather_setting_covers(const Setting *setting, SourceLoc loc) {
    if (setting->place.line < loc.line && loc.line <= setting->last_line)
        loc.line = setting->place.line;
    return setting->kind == SETTING_GATHER && setting_is_place(setting->place, loc);
}

const Setting *gather_pattern(const Bindings *bindings, SourceLoc loc) {
    const Setting *best = NULL;
    VEC_EACH (setting, bindings->gathers)
        if ((!best || setting->from < best->from) && gather_setting_covers(setting, loc))
            best = setting;
    return best;
}
