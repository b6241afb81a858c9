#include "analyzer/frontend/source/annotate.h"

#include "analyzer/frontend/source/doubts.h"
#include "analyzer/frontend/source/references.h"
#include "models/base/text.h"
#include "models/rewrite/steps.h"
#include "models/sizes/launches.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ACCESS_TEXT = 120 };

typedef struct {
    Arena *arena;
    const Annotator *annotator;
    Nest *nest;
    Map sources_by_name, pragmas_by_directive;
    Map carried_names;
    StepList tilings;
} AnnotationPass;

/* What the pragmas above a loop ask of it and of the loops nested in it. */
typedef struct {
    const Node *outer; /* the nearest loop around */
    int64_t collapsed; /* how many more loops the next four are for */
    bool parallel, spreads, simd, reorder;
    SourceLoc loc;         /* of the last pragma */
    StringList tile_sizes; /* those still to be given to a loop */
    Step tiling;           /* the step so far */
} PragmaRequest;

static const SourceText *source_of(AnnotationPass *pass, SourceLoc loc) {
    const SourceText *source = loc.file ? map_get(&pass->sources_by_name, loc.file) : NULL;
    if (!source && loc.file) {
        source = sources_find(pass->annotator->sources, loc.file);
        map_put(pass->arena, &pass->sources_by_name, loc.file, source);
    }
    return source;
}

void annotate_note(Arena *arena, Nest *nest, NodeList *body, Note note) {
    Node *node = nest_new_node(arena, nest, NODE_NOTE, note.loc);
    node->note = note;
    VEC_PUSH(arena, *body, node);
    memmove(body->items + 1, body->items, (body->count - 1) * sizeof *body->items);
    body->items[0] = node;
}

/* Accesses */

static const char *on_one_line(Arena *arena, const SourceText *source, Range range) {
    Text text = {.arena = arena};
    for (size_t at = range.start; at < range.end; at++)
        if (!isspace((unsigned char)source->text[at]))
            text_append(&text, source->text + at, 1);
        else if (at + 1 < range.end && !isspace((unsigned char)source->text[at + 1]))
            text_append(&text, " ", 1);
    return text_string(&text);
}

enum { NO_LIKENESS = -1 };

/* Several expressions share a point: `a[i]` and `a[i][j]`, or all that one use of a macro holds. */
static int likeness(const SourceText *source, const AccessSyntax *syntax, const Access *access) {
    const char *name = access->array->name, *text = source->text + syntax->whole.start;
    size_t length = strcspn(name, "[");
    text += strspn(text, "*(");
    bool is_named = strncmp(text, name, length) == 0 && !is_word_character(text[length]);
    if (access->write && !syntax->is_assigned && !is_named)
        return NO_LIKENESS; /* a struct's copy is placed at its source */
    bool may_be_pointer = precision_is_integer(access->element) && !text_ends_with(name, "[]");
    return 4 * is_named + 2 * (syntax->is_pointer == may_be_pointer) + (syntax->is_assigned == access->write);
}

static bool same_text(const SourceText *source, Range a, Range b) {
    return a.end - a.start == b.end - b.start &&
           !memcmp(source->text + a.start, source->text + b.start, a.end - a.start);
}

/* Where two different expressions fit equally well, the access gets no text rather than a wrong one. */
static void annotate_access(AnnotationPass *pass, Node *node) {
    const SourceText *source = source_of(pass, node->loc);
    if (!source || source->language == LANGUAGE_FORTRAN)
        return;
    size_t point = source_offset(source, node->loc);
    const AccessSyntax *best = NULL;
    int best_likeness = NO_LIKENESS;
    bool is_tie = false;
    for (size_t k = source_first_access(source, point); k < source->accesses.count; k++) {
        const AccessSyntax *syntax = &source->accesses.items[k];
        if (syntax->point != point)
            break;
        int score = likeness(source, syntax, &node->access);
        if (score > best_likeness) {
            best = syntax;
            best_likeness = score;
            is_tie = false;
        } else if (best && score == best_likeness && !range_holds(best->whole, syntax->whole.start))
            is_tie = is_tie || !same_text(source, best->whole, syntax->whole);
    }
    if (!best || is_tie || range_is_empty(best->whole))
        return;
    node->access.span = source_span(source, best->whole);
    node->access.span.start.file = node->access.span.end.file = node->loc.file;
    if (best->whole.end - best->whole.start <= MOST_ACCESS_TEXT)
        node->access.text = on_one_line(pass->arena, source, best->whole);
}

/* C does not hold a caller to a parameter's first extent, so it is used only to limit a gather, which is assumed
 * anyway.
 */
static void limit_gather(AnnotationPass *pass, const Access *access) {
    Array *array = pass->nest->arrays.items[access->array->index];
    if (array->kind != ARRAY_ARGUMENT || array->bytes || !expr_has(access->offset, EXPR_DATA))
        return;
    const SourceText *source = source_of(pass, array->loc);
    if (!source)
        return;
    VEC_EACH (parameter, source->array_parameters)
        if (text_equal(parameter->name, array->name) && parameter->bytes > access->bytes &&
            source_reported_loc(source, parameter->name_at).line == array->loc.line)
            array->bytes = expr_constant(pass->nest->pool, parameter->bytes);
}

/* A data clause that names a parameter copies as much as its declaration shows, if that is an array. */
static void size_copy(AnnotationPass *pass, Node *node) {
    const SourceText *source = source_of(pass, pass->nest->loc);
    const FunctionSyntax *function = source ? source_function_around(source, source_offset(source, node->loc)) : NULL;
    node->message_bytes = NULL;
    for (size_t k = 0; function && !node->call && k < source->array_parameters.count; k++) {
        const ArrayParameter *parameter = &source->array_parameters.items[k];
        if (range_holds(function->whole, parameter->name_at) && text_equal(parameter->name, node->note.subject))
            node->message_bytes = expr_constant(pass->nest->pool, parameter->bytes);
    }
}

/* Loops */

static const Pragma *pragma_of(AnnotationPass *pass, const Directive *directive) {
    Pragma *pragma = map_get(&pass->pragmas_by_directive, directive);
    if (!pragma) {
        pragma = ARENA_NEW(pass->arena, Pragma);
        *pragma = pragma_read(pass->arena, directive->text);
        map_put(pass->arena, &pass->pragmas_by_directive, directive, pragma);
    }
    return pragma;
}

/* A positive number, or a constant that is one; else 0. */
static int64_t number_in_pragma(const AnnotationPass *pass, const char *text) {
    char *end = NULL;
    int64_t value = strtoll(text, &end, 0);
    if (end[strspn(end, "uUlL")] && !pass->annotator->constant_value(text, &value, pass->annotator->context))
        return 0;
    return value > 0 ? value : 0;
}

static void add_request(AnnotationPass *pass, Node *loop, const Directive *directive, PragmaRequest *request) {
    const Pragma *pragma = pragma_of(pass, directive);
    OpenMP openmp = pragma->is_openmp ? pass->annotator->openmp : OPENMP_ON;
    if (pragma->parallel && !openmp_has_threads(openmp))
        annotate_note(pass->arena, pass->nest, &loop->loop.body,
                      note_new(NOTE_PRAGMA_IGNORED, loop->loc,
                               "the file is built without OpenMP, so this loop runs on one thread", "-- -fopenmp"));
    if (openmp == OPENMP_OFF)
        return;
    request->parallel = request->parallel || (pragma->parallel && openmp != OPENMP_SIMD_ONLY && !directive->is_marked);
    request->spreads = request->spreads || pragma->spreads;
    request->simd = request->simd || pragma->simd;
    request->reorder = request->reorder || pragma->reorder;
    int64_t loops = pragma->collapse ? number_in_pragma(pass, pragma->collapse) : 1;
    if (request->collapsed < loops || !request->collapsed)
        request->collapsed = loops ? loops : 1;
    if (pragma->tile_sizes.count) {
        request->tile_sizes = pragma->tile_sizes;
        request->tiling = (Step){.kind = STEP_TILE};
    }
}

static bool starts_body(const LoopSyntax *loop, const Directive *directive) {
    return loop && !range_is_empty(directive->block) && directive->block.start == loop->body.start;
}

/* The loops that one macro writes share a place, and only the outermost takes the pragma. */
static void read_pragmas(AnnotationPass *pass, Node *loop, PragmaRequest *request) {
    const SourceText *source = source_of(pass, loop->loc);
    if (!source)
        return;
    size_t offset = source_offset(source, loop->loc);
    const LoopSyntax *syntax = source_loop_at(source, loop->loc);
    if (syntax && source->language == LANGUAGE_FORTRAN) {
        loop->loop.end = (SourceLoc){loop->loc.file, source_reported_loc(source, syntax->whole.end).line, 1};
    } else if (syntax) {
        loop->loop.body_start = source_reported_loc(source, syntax->body.start);
        loop->loop.body_start.file = loop->loc.file;
    }
    bool is_outermost = !request->outer || !loc_equal(request->outer->loc, loop->loc), reorders = false;
    VEC_EACH (directive, source->directives) {
        if (!directive->is_pragma || source_is_renumbered(source, directive->whole.start) ||
            (directive->whole.start > offset && !starts_body(syntax, directive)))
            continue;
        const Pragma *pragma = pragma_of(pass, directive);
        if (range_is_empty(directive->block) || range_holds(directive->block, offset) || starts_body(syntax, directive))
            reorders = pragma->reorders_onwards || (reorders && !pragma->ends_reordering);
        if (directive->subject.start == offset && is_outermost && loop->loop.origin == LOOP_SOURCE) {
            add_request(pass, loop, directive, request);
            request->loc = source_loc(source, directive->whole.start);
        }
    }
    loop->loop.reorder = loop->loop.reorder || reorders;
}

/* A helper that is inlined twice asks for its tiling twice. */
static bool is_listed(const AnnotationPass *pass, const Step *tiling) {
    const char *shown = step_print(pass->arena, tiling);
    VEC_EACH (listed, pass->tilings)
        if (text_equal(step_print(pass->arena, listed), shown))
            return true;
    return false;
}

static void take_tile_size(AnnotationPass *pass, Node *loop, PragmaRequest *request) {
    int64_t size = number_in_pragma(pass, request->tile_sizes.items[0]);
    if (!size || size > STEP_MAX_NUMBER || !loop->loop.variable) {
        annotate_note(pass->arena, pass->nest, &loop->loop.body,
                      note_new(NOTE_PRAGMA_ASSUMED, loop->loc,
                               "the sizes of `#pragma omp tile` are not plain numbers or "
                               "constants, so the loops are taken as untiled",
                               "--with 'tile ...'"));
        request->tile_sizes.count = 0;
        return;
    }
    request->tile_sizes.items++;
    request->tiling.items.capacity = request->tiling.items.count; /* sibling loops share the items so far */
    step_add(pass->arena, &request->tiling,
             (StepItem){.name = loop->loop.variable, .line = loop->loc.line, .numbers = {size}, .number_count = 1});
    if (--request->tile_sizes.count == 0 && !is_listed(pass, &request->tiling))
        VEC_PUSH(pass->arena, pass->tilings, request->tiling);
}

static void list_carried(Node *node, void *context) {
    AnnotationPass *pass = context;
    for (size_t k = 0; node->kind == NODE_LOOP && k < node->loop.carried.count; k++) {
        const char *name = node->loop.carried.items[k].name;
        map_put_string(pass->arena, &pass->carried_names, name, name);
    }
}

static void find_mentions(AnnotationPass *pass, Node *loop) {
    enum { LONGEST_NAME = 256 };
    const SourceText *source = pass->carried_names.count ? source_of(pass, loop->loc) : NULL;
    const LoopSyntax *syntax = source ? source_loop_at(source, loop->loc) : NULL;
    for (size_t at = syntax ? syntax->whole.start : 0; syntax && at < syntax->whole.end; at++) {
        char word[LONGEST_NAME];
        size_t length = 0;
        while (length + 1 < sizeof word && is_word_character(source->text[at]))
            word[length++] = source->text[at++];
        word[length] = '\0';
        const char *name = length ? map_get_string(&pass->carried_names, word) : NULL;
        if (name)
            strings_add_once(pass->arena, &loop->loop.mentioned, name);
    }
}

/* Returns what is asked of the loops inside. Collapsed loops share threads together, and the innermost has the SIMD. */
static PragmaRequest annotate_loop(AnnotationPass *pass, Node *node, PragmaRequest request) {
    Loop *loop = &node->loop;
    read_pragmas(pass, node, &request);
    find_mentions(pass, node);
    loop->parallel = loop->parallel || request.parallel;
    loop->is_spread = request.spreads;
    loop->pragma = request.collapsed <= 1 ? request.loc : NO_LOC;
    loop->simd = loop->simd || (request.simd && request.collapsed == 1);
    loop->reorder = loop->reorder || request.reorder || pass->annotator->reorder;
    if (request.tile_sizes.count)
        take_tile_size(pass, node, &request);
    if (--request.collapsed <= 0)
        request = (PragmaRequest){.tile_sizes = request.tile_sizes, .tiling = request.tiling};
    request.outer = node;
    return request;
}

static void annotate_statements(AnnotationPass *pass, const NodeList *nodes) {
    for (size_t first = 0, end = 1; first < nodes->count; first = end++) {
        const SourceText *source = source_of(pass, nodes->items[first]->loc);
        if (!source || source->language != LANGUAGE_FORTRAN)
            continue;
        while (end < nodes->count && loc_equal(nodes->items[end]->loc, nodes->items[first]->loc))
            end++;
        references_match(pass->arena, source, nodes->items + first, end - first);
    }
}

static void annotate_nodes(AnnotationPass *pass, const NodeList *nodes, PragmaRequest request) {
    annotate_statements(pass, nodes);
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        if (node->kind == NODE_ACCESS) {
            annotate_access(pass, node);
            limit_gather(pass, &node->access);
        } else if (node->message_bytes && node->message_bytes->kind == EXPR_UNKNOWN && node_is_copy(node)) {
            size_copy(pass, node);
        } else if (node->kind == NODE_GUARD) {
            annotate_nodes(pass, &node->guard.body, request);
        } else if (node->kind == NODE_LOOP) {
            annotate_nodes(pass, &node->loop.body, annotate_loop(pass, node, request));
        }
    }
}

/* A global that is only declared has no type in the debug information, so a field of it is named by its offset. The
 * source spells it out, at the place where it is first read. */
static void spell_field(Arena *arena, const SourceSet *sources, Size *size) {
    const SourceText *source = size->kind == SIZE_VARIABLE ? sources_find(sources, size->loc.file) : NULL;
    if (!source || source->language == LANGUAGE_FORTRAN || !size->loc.column || strpbrk(size->name, ".>@"))
        return;
    const char *text = source->text;
    size_t member = source_offset(source, size->loc), start = member, end = member;
    while (start && (is_word_character(text[start - 1]) || text[start - 1] == '.' ||
                     (start > 1 && text[start - 1] == '>' && text[start - 2] == '-')))
        start -= text[start - 1] == '>' ? 2 : 1;
    while (is_word_character(text[end]))
        end++;
    size_t root = strcspn(size->name, "[+");
    if (end == member || start + root >= member || strncmp(text + start, size->name, root) != 0 ||
        is_word_character(text[start + root]) || (text[end] && strchr("([", text[end])))
        return;
    VEC_PUSH(arena, size->aliases, size->name);
    size->name = source_copy(arena, source, (Range){start, end});
}

StepList annotate_nest(Arena *arena, const Annotator *annotator, Nest *nest) {
    AnnotationPass pass = {.arena = arena, .annotator = annotator, .nest = nest};
    VEC_EACH (size, nest->sizes)
        spell_field(arena, annotator->sources, size);
    nodes_walk(&nest->body, list_carried, &pass);
    annotate_nodes(&pass, &nest->body, (PragmaRequest){0});
    VEC_EACH (recursion, nest->recursions)
        annotate_nodes(&pass, &(*recursion)->calls->loop.body, (PragmaRequest){0});
    doubts_note(arena, annotator->sources, annotator->openmp, nest);
    return pass.tilings;
}
