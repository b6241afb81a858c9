#include "analyzer/patch/confirm.h"

#include "analyzer/patch/distribute.h"
#include "models/base/text.h"
#include "models/count/runs.h"
#include "models/nest/tree.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SAMPLED_ITERATIONS = 2, MOST_SAMPLED_NODES = 1 << 20, SOME_TRIPS = 3, VERY_MANY = 1 << 24 };

/* Sizes that are known by their line, which a patch moves, get one value in both nests, as do branches. */
static Bindings comparable_bindings(Arena *arena, const Nest *nest, const Nest *paper, const Bindings *given) {
    Bindings bindings = bindings_given(arena, nest, &(SettingList){0});
    for (size_t k = 0; k < nest->sizes.count; k++) {
        const Size *size = &nest->sizes.items[k];
        bool is_variable = size->kind == SIZE_VARIABLE;
        bindings.sizes[k] =
            (SizeValue){is_variable || size->kind == SIZE_TRIPS ? SOME_TRIPS : VERY_MANY, .from = FROM_FLAG};
        for (size_t other = 0; is_variable && other < paper->sizes.count; other++)
            if (text_equal(paper->sizes.items[other].name, size->name))
                bindings.sizes[k].value = given->sizes[other].value;
    }
    return bindings;
}

/* What is compared. Local arrays are left out: a patch names and declares them in its own way. */
typedef struct {
    Count flops, stored_bytes, unknown_runs;
    bool is_exact;
    StringList places; /* "load of byte 8 of `a` (sample 2)", sorted */
    bool has_all_places;
} NestOutcome;

typedef struct {
    Arena *arena;
    Bindings bindings;
    Map iterators; /* to their values */
    Map seen;
    StringList places;
    size_t visited;
} PlaceSampler;

static bool leaf_value(const Expr *leaf, int64_t *value, void *context) {
    const PlaceSampler *sampler = context;
    const int64_t *known =
        leaf->kind == EXPR_SIZE ? &sampler->bindings.sizes[leaf->value].value : map_get(&sampler->iterators, leaf);
    *value = known ? *known : 0;
    return known;
}

static void sample_access(PlaceSampler *sampler, const Access *access, int64_t number) {
    int64_t offset = 0;
    if (access->array->kind == ARRAY_LOCAL || !expr_evaluate(access->offset, leaf_value, sampler, &offset))
        return;
    const char *place = arena_printf(sampler->arena, "%s of byte %" PRId64 " of `%s` (sample %" PRId64 ")",
                                     access->write ? "store" : "load", offset, access->array->name, number);
    if (!map_get_string(&sampler->seen, place))
        VEC_PUSH(sampler->arena, sampler->places, place);
    map_put_string(sampler->arena, &sampler->seen, place, place);
}

/* `number` has a digit for each loop around `nodes`, which tells its iteration; `weight` is that of the next. */
static void sample(PlaceSampler *sampler, const NodeList *nodes, int64_t number, int64_t weight) {
    VEC_EACH (item, *nodes) {
        const Node *node = *item;
        int64_t holds = 1, lower = 0, upper = 0;
        if (++sampler->visited > MOST_SAMPLED_NODES)
            return;
        if (node->kind == NODE_ACCESS)
            sample_access(sampler, &node->access, number);
        if (node->kind == NODE_GUARD && (!expr_evaluate(node->guard.condition, leaf_value, sampler, &holds) || holds))
            sample(sampler, &node->guard.body, number, weight);
        if (node->kind != NODE_LOOP || !expr_evaluate(node->loop.lower, leaf_value, sampler, &lower) ||
            !expr_evaluate(node->loop.upper, leaf_value, sampler, &upper))
            continue;
        int64_t *at = ARENA_NEW(sampler->arena, int64_t);
        map_put(sampler->arena, &sampler->iterators, node->loop.iterator, at);
        for (*at = lower; *at < upper && *at - lower < SAMPLED_ITERATIONS; ++*at)
            sample(sampler, &node->loop.body, number + (*at - lower) * weight, weight * SAMPLED_ITERATIONS);
    }
}

/* An accumulator that moves to memory may be updated there less often on paper than in the text, or more often. */
static bool moves_accumulators(const Rewrite *rewrite) {
    VEC_EACH (reshape, rewrite->reshapes)
        if (reshape->expansions.count)
            return true;
    return false;
}

static NestOutcome outcome_of(Arena *arena, const Nest *nest, const Rewrite *rewrite, const Bindings *given) {
    PlaceSampler sampler = {.arena = arena, .bindings = comparable_bindings(arena, nest, rewrite->nest, given)};
    sample(&sampler, &nest->body, 0, moves_accumulators(rewrite) ? 0 : 1);
    strings_sort(&sampler.places);
    NestOutcome outcome = {.places = sampler.places, .has_all_places = sampler.visited <= MOST_SAMPLED_NODES};
    NodeMeasure *measures = ARENA_ARRAY(arena, NodeMeasure, nest->node_count);
    BranchProbabilities probabilities = branch_probabilities(arena, nest, &sampler.bindings);
    outcome.is_exact =
        !runs_count(arena, expr_pool_new(arena, nest->pool), nest, &sampler.bindings, &probabilities, measures).count;
    NodeList nodes = tree_flatten(arena, &nest->body);
    VEC_EACH (item, nodes) {
        const Node *node = *item;
        Count runs = measures[node->id].runs[CASE_ESTIMATE];
        if (node->kind == NODE_OPERATION)
            outcome.flops += runs * (Count)operation_flops(&node->operation);
        else if (node_is_store(node) && node->access.array->kind != ARRAY_LOCAL)
            outcome.stored_bytes += runs * (Count)node->access.bytes;
        else if (node->kind == NODE_NOTE && node->note.kind == NOTE_OMITTED)
            outcome.unknown_runs += runs;
    }
    return outcome;
}

/* The first, in order, that only one of the lists has; NULL if they are the same. */
static const char *first_difference(const StringList *a, const StringList *b) {
    for (size_t at = 0; at < a->count || at < b->count; at++)
        if (at == a->count || at == b->count || !text_equal(a->items[at], b->items[at]))
            return at < a->count && !strings_contain(b, a->items[at]) ? a->items[at] : b->items[at];
    return NULL;
}

bool patch_matches(Arena *arena, const Rewrite *rewrite, const Bindings *bindings, const Nest *patched, Error *err) {
    const Nest *paper = rewrite->nest;
    NestOutcome promised = outcome_of(arena, paper, rewrite, bindings),
                got = outcome_of(arena, patched, rewrite, bindings);
    const struct {
        const char *what;
        Count promised, got;
    } counts[] = {
        {"FLOPs", promised.flops, got.flops},
        {"steps that are not understood", promised.unknown_runs, got.unknown_runs},
        {"stored bytes", promised.stored_bytes, moves_accumulators(rewrite) ? promised.stored_bytes : got.stored_bytes},
    };
    Count tolerance = promised.is_exact && got.is_exact ? 1e-12L : 0.05L;
    for (size_t k = 0; k < COUNT_OF(counts); k++)
        if (fabsl(counts[k].got - counts[k].promised) > tolerance * counts[k].promised)
            return patch_refuse(err, paper->loc, "the patched text would have %.0Lf %s, where the rewrite has %.0Lf",
                                counts[k].got, counts[k].what, counts[k].promised);
    const char *place =
        promised.has_all_places && got.has_all_places ? first_difference(&promised.places, &got.places) : NULL;
    return !place || patch_refuse(err, paper->loc, "the patched text and the rewrite would differ in the %s", place);
}

static FileTextList patched_texts(Arena *arena, const Frontend *frontend, const PatchEditList *edits) {
    FileTextList texts = {0};
    VEC_EACH (unsaved, frontend->request.unsaved)
        VEC_PUSH(arena, texts, *unsaved);
    VEC_EACH (edit, *edits) {
        if (edit != edits->items && edit[-1].source == edit->source)
            continue;
        const char *text = patch_apply(arena, edit->source, edits);
        VEC_PUSH(arena, texts, (FileText){edit->source->path, text, strlen(text)});
    }
    return texts;
}

bool patch_confirm(Arena *arena, const Frontend *frontend, const SourceFunction *function, const Rewrite *rewrite,
                   const Bindings *bindings, const PatchEditList *edits, Error *err) {
    if (!edits->count)
        return true;
    FrontendRequest request = frontend->request;
    request.unsaved = patched_texts(arena, frontend, edits);
    request.functions = (StringList){0};
    VEC_PUSH(arena, request.functions, function->nest->name);
    request.allow_unmatched = true;
    const Frontend *patched = frontend_load(arena, &request);
    VEC_EACH (problem, patched->errors)
        if (problem->is_fatal)
            return patch_refuse(err, function->nest->loc, "the patched text would not compile: %s",
                                problem->error.message);
    VEC_EACH (other, patched->functions)
        if (text_equal(other->symbol, function->symbol) && text_equal(other->unit->path, function->unit->path))
            return patch_matches(arena, rewrite, bindings, other->nest, err);
    return patch_refuse(err, function->nest->loc, "`%s` could not be extracted from the patched text",
                        function->nest->name);
}
