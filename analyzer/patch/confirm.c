#include "analyzer/patch/confirm.h"

#include "analyzer/patch/distribute.h"
#include "analyzer/patch/trace.h"
#include "models/base/text.h"
#include "models/count/runs.h"
#include "models/lower/assumptions.h"
#include "models/nest/tree.h"

#include <math.h>
#include <string.h>

enum { SOME_TRIPS = 3, VERY_MANY = 1 << 24 };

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
    Trace trace;
} NestOutcome;

/* An accumulator that moves to memory may be updated there less often on paper than in the text, or more often. */
static bool moves_accumulators(const Rewrite *rewrite) {
    VEC_EACH (reshape, rewrite->reshapes)
        if (reshape->expansions.count)
            return true;
    return false;
}

static NestOutcome outcome_of(Arena *arena, const Nest *nest, const Rewrite *rewrite, const Bindings *given) {
    Bindings bindings = comparable_bindings(arena, nest, rewrite->nest, given);
    NestOutcome outcome = {.trace = trace_nest(arena, nest, &bindings, !moves_accumulators(rewrite))};
    NodeMeasure *measures = ARENA_ARRAY(arena, NodeMeasure, nest->node_count);
    BranchProbabilities probabilities = branch_probabilities(arena, nest, &bindings);
    outcome.is_exact =
        !runs_count(arena, expr_pool_new(arena, nest->pool), nest, &bindings, &probabilities, measures).count;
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

static bool matches_at(Arena *arena, const Rewrite *rewrite, const Bindings *bindings, const Nest *patched,
                       Error *err) {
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
    if (!promised.trace.is_whole || !got.trace.is_whole)
        return patch_refuse(err, paper->loc, "the function is too large for the patched text to be checked");
    const char *place = first_difference(&promised.trace.events, &got.trace.events);
    return !place || patch_refuse(err, paper->loc, "the patched text and the rewrite would differ in the %s", place);
}

static bool breaks_assumption(const Nest *nest, const Bindings *bindings) {
    VEC_EACH (assumption, nest->assumptions)
        if (assumption_is_broken(nest, assumption, bindings))
            return true;
    return false;
}

static bool is_sound_at(Arena *arena, const Nest *nest, const Nest *paper, const Bindings *given) {
    Bindings bindings = comparable_bindings(arena, nest, paper, given);
    return !breaks_assumption(nest, &bindings);
}

/* The given sizes may be equal by chance, or fit in one tile. These differ from each other, in either order. */
typedef struct {
    int64_t first, apart;
} OtherSizes;

static const OtherSizes other_sizes[] = {{5, 2}, {29, -2}, {1031, 36}};

static Bindings at_other_sizes(Arena *arena, const Nest *paper, const Bindings *given, OtherSizes other) {
    enum { DISTINCT = 12 };
    Bindings bindings = comparable_bindings(arena, paper, paper, given);
    for (size_t k = 0, count = 0; k < paper->sizes.count; k++)
        if (paper->sizes.items[k].kind == SIZE_VARIABLE && paper->sizes.items[k].used)
            bindings.sizes[k].value = other.first + other.apart * (int64_t)(count++ % DISTINCT);
    return bindings;
}

bool patch_matches(Arena *arena, const Rewrite *rewrite, const Bindings *bindings, const Nest *patched, Error *err) {
    const Nest *paper = rewrite->nest;
    if (!matches_at(arena, rewrite, bindings, patched, err))
        return false;
    if (is_sound_at(arena, paper, paper, bindings) && !is_sound_at(arena, patched, paper, bindings))
        return patch_refuse(err, paper->loc, "a counter or a bound of the patched loops would wrap");
    for (size_t k = 0; k < COUNT_OF(other_sizes); k++) {
        Bindings other = at_other_sizes(arena, paper, bindings, other_sizes[k]);
        if (!breaks_assumption(paper, &other) && !matches_at(arena, rewrite, &other, patched, &(Error){0}))
            return patch_refuse(err, paper->loc, "the patched text would be right at these sizes, but not at others");
    }
    return true;
}

static bool misbehaves_at(Arena *arena, const Nest *nest, Bindings bindings, const char *name) {
    for (size_t k = 0; k < nest->sizes.count; k++)
        if (text_equal(nest->sizes.items[k].name, name))
            bindings.sizes[k].value = 0;
    return trace_nest(arena, nest, &bindings, false).has_undefined_bound || breaks_assumption(nest, &bindings);
}

/* A bound that moves outwards is now worked out even where the loop that was around it is empty. */
static bool check_empty_loops(Arena *arena, const Nest *original, const Bindings *given, const Nest *patched,
                              Error *err) {
    enum { MOST_SIZES = 12 };
    size_t tried = 0;
    VEC_EACH (size, original->sizes)
        if (size->used && size->kind == SIZE_VARIABLE && ++tried <= MOST_SIZES &&
            misbehaves_at(arena, patched, comparable_bindings(arena, patched, original, given), size->name) &&
            !misbehaves_at(arena, original, comparable_bindings(arena, original, original, given), size->name)) {
            patch_refuse(err, original->loc, "a bound of the patched loops would trap or wrap when `%s` is 0",
                         size->name);
            return error_remedy(err, "return early in that case");
        }
    return true;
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
                   const Bindings *bindings, const PatchEditList *edits, PatchedSource *patched, Error *err) {
    *patched = (PatchedSource){frontend, function};
    if (!edits->count)
        return true;
    FrontendRequest request = frontend->request;
    request.unsaved = patched_texts(arena, frontend, edits);
    request.functions = (StringList){0};
    VEC_PUSH(arena, request.functions, function->nest->name);
    request.allow_unmatched = true;
    patched->frontend = frontend_load(arena, &request);
    VEC_EACH (problem, patched->frontend->errors)
        if (problem->is_fatal)
            return patch_refuse(err, function->nest->loc, "the patched text would not compile: %s",
                                problem->error.message);
    VEC_EACH (other, patched->frontend->functions) {
        patched->function = other;
        if (text_equal(other->symbol, function->symbol) && text_equal(other->unit->path, function->unit->path))
            return patch_matches(arena, rewrite, bindings, other->nest, err) &&
                   check_empty_loops(arena, function->nest, bindings, other->nest, err);
    }
    return patch_refuse(err, function->nest->loc, "`%s` could not be extracted from the patched text",
                        function->nest->name);
}
