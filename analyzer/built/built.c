#include "analyzer/built/built.h"

#include "analyzer/built/loops.h"
#include "models/base/parallel.h"
#include "models/base/text.h"
#include "models/cost/compiler.h"

enum { COSTLY_ITERATIONS = 256 };

typedef struct {
    UnitCompiler compiler;
    bool has_build, is_needed;
    IndexedOutput indexed;
} BuiltUnit;

typedef struct {
    Arena *arena;
    const Frontend *frontend;
    BuiltUnit *units;
    /* Of the function in hand: */
    const SourceFunction *function;
    Build *build;
} BuildReader;

/* The file that has the loop, unless it is in a header: then the function's own. */
static BuiltUnit *unit_at(const BuildReader *reader, SourceLoc loc) {
    size_t own = 0;
    for (size_t k = 0; k < reader->frontend->units.count; k++) {
        if (text_equal(reader->frontend->units.items[k]->path, loc.file))
            return &reader->units[k];
        own = reader->frontend->units.items[k] == reader->function->unit ? k : own;
    }
    return &reader->units[own];
}

/* Infinite unless its bounds are constants. */
static double constant_trips(const Loop *loop) {
    bool is_constant = loop->lower->kind == EXPR_CONSTANT && loop->upper->kind == EXPR_CONSTANT;
    return is_constant ? fmax((double)loop->upper->value - (double)loop->lower->value, 0) : INFINITY;
}

static void find_needed(const BuildReader *reader, const NodeList *body, double iterations) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        double inside = node->kind == NODE_LOOP ? iterations * constant_trips(&node->loop) : iterations;
        if (node->kind == NODE_LOOP && node->loop.origin == LOOP_SOURCE && inside >= COSTLY_ITERATIONS &&
            build_node_count(node))
            unit_at(reader, node->loc)->is_needed = true;
        if (node_body(node))
            find_needed(reader, node_body(node), inside);
    }
}

static void read_unit(Arena *arena, size_t index, void *context) {
    BuiltUnit *unit = &((BuiltUnit *)context)[index];
    if (!unit->has_build)
        return;
    unit->indexed.output = compiler_output(arena, &unit->compiler, unit->is_needed);
    loops_index(arena, &unit->indexed);
}

/* Returns whether `body` has a loop that a compiler would not unroll. */
static bool add_loops(const BuildReader *reader, const NodeList *body, const Node *around) {
    bool has_loop = false;
    VEC_EACH (item, *body) {
        const Node *node = *item;
        bool is_outer = node_body(node) && add_loops(reader, node_body(node), node->kind == NODE_LOOP ? node : around);
        has_loop |=
            is_outer || (node->kind == NODE_LOOP && constant_trips(&node->loop) > compiler_habits.most_unrolled_trips);
        BuiltLoop loop;
        if (node->kind == NODE_LOOP && !is_outer && node->loop.origin == LOOP_SOURCE &&
            !build_loop(reader->build, node) &&
            loops_find(reader->arena, &unit_at(reader, node->loc)->indexed, reader->function->symbol, node, around,
                       &loop))
            VEC_PUSH(reader->arena, reader->build->loops, loop);
    }
    return has_loop;
}

/* The widest vectors that the compiler chose anywhere say more than its flags. */
static const Build *build_of(BuildReader *reader) {
    const BuiltUnit *own = unit_at(reader, NO_LOC);
    if (!own->has_build)
        return NULL;
    Build *build = reader->build = arena_copy(reader->arena, &own->indexed.output.build, sizeof *build);
    add_loops(reader, &reader->function->nest->body, NULL);
    VEC_EACH (loop, build->loops)
        if (loop->vector_bits > build->vector_bits && loop->vector_bits < INT32_MAX)
            build->vector_bits = loop->vector_bits;
    return build;
}

const Build *const *builds_read(Arena *arena, const Frontend *frontend, const Target *target, Error *err) {
    if (!compiler_check_named(arena, frontend, err))
        return NULL;
    const Build **builds = ARENA_ARRAY(arena, const Build *, frontend->functions.count + 1);
    BuildReader reader = {arena, frontend, .units = ARENA_ARRAY(arena, BuiltUnit, frontend->units.count)};
    bool has_any = false;
    for (size_t k = 0; k < frontend->units.count; k++)
        has_any |= reader.units[k].has_build =
            compiler_choose(arena, &frontend->request, frontend->units.items[k], target, &reader.units[k].compiler);
    if (!has_any)
        return builds;
    VEC_EACH (function, frontend->functions) {
        reader.function = function;
        find_needed(&reader, &function->nest->body, 1);
    }
    parallel_for(arena, frontend->units.count, frontend->request.threads, read_unit, reader.units);
    for (size_t k = 0; k < frontend->functions.count; k++) {
        reader.function = &frontend->functions.items[k];
        builds[k] = build_of(&reader);
    }
    return builds;
}
