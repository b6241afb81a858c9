#include "analyzer/frontend/source/doubts.h"

#include "models/base/text.h"
#include "models/nest/tree.h"

/* Lines as the compiler reports them. */
typedef struct {
    int first, last;
} LineRange;

typedef struct {
    Note note;
    const SourceText *source; /* NULL if a #line names the file */
    LineRange statement, function;
} PragmaDoubt;

typedef struct {
    Arena *arena;
    const SourceSet *sources;
    Nest *nest;
    VEC(PragmaDoubt) doubts;
    Map sources_by_name;
} DoubtPass;

/* Without a message if the pragma is modelled in full. */
static Note note_for(Arena *arena, const SourceText *source, const Directive *directive, OpenMP openmp) {
    SourceLoc loc = source_reported_loc(source, directive->whole.start);
    Pragma pragma = pragma_read(arena, directive->text);
    if (pragma.is_openmp && (openmp == OPENMP_OFF || (openmp == OPENMP_SIMD_ONLY && !pragma.simd)))
        return (Note){0};
    if (pragma.unknown)
        return note_about(
            NOTE_PRAGMA_UNKNOWN, pragma.unknown, loc,
            arena_printf(arena, "`%s` in this directive is not known, so its effect is left out", pragma.unknown),
            "if it changes nothing, hide it with `#ifndef` and a macro of your own");
    const char *why = pragma.assumed;
    if (!why && pragma.construct && !directive->is_marked && openmp_has_threads(openmp))
        why = "it cannot be tied to its statement, as in the midst of a macro; its loop is taken to be shared by the "
              "default team, and all else to run once";
    if (!why && source_is_renumbered(source, directive->whole.start) &&
        (pragma.simd || pragma.reorder || pragma.reorders_onwards || pragma.tile_sizes.count))
        why = "under `#line`, what it says of SIMD and tiles is left out";
    if (!why)
        return (Note){0};
    bool is_offloaded = pragma.is_offloading && (directive->is_marked || !pragma.role);
    return note_new(is_offloaded ? NOTE_NOT_OFFLOADED : NOTE_PRAGMA_ASSUMED, loc,
                    arena_printf(arena, "this directive is not modelled: %s", why), NULL);
}

static void add_doubt(DoubtPass *pass, const SourceText *source, const Directive *directive, Note note) {
    int shift = note.loc.line - source_loc(source, directive->whole.start).line;
    const FunctionSyntax *function = source_function_around(source, directive->whole.start);
    size_t end = !function ? source->length : directive->subject.end ? directive->subject.end : directive->whole.end;
    PragmaDoubt doubt = {note, sources_find(pass->sources, note.loc.file),
                         .statement = {note.loc.line, source_loc(source, end).line + shift}};
    doubt.function = function ? (LineRange){source_loc(source, function->whole.start).line + shift,
                                            source_loc(source, function->whole.end).line + shift}
                              : doubt.statement;
    VEC_PUSH(pass->arena, pass->doubts, doubt);
}

/* The line may set what any loop of its function goes by. */
static void doubt_function(DoubtPass *pass, const SourceText *source, Range line) {
    if (!source_function_around(source, line.start))
        return;
    add_doubt(pass, source, &(Directive){.whole = line},
              note_new(NOTE_PRAGMA_ASSUMED, source_reported_loc(source, line.start),
                       "this line is code only under OpenMP, and is taken for a comment",
                       "give `-- -fopenmp` or `-- -fno-openmp`"));
    VEC_LAST(pass->doubts).statement = VEC_LAST(pass->doubts).function;
}

static bool overlaps(DoubtPass *pass, const PragmaDoubt *doubt, LineRange lines, SourceLoc start, int last) {
    if (!start.file || start.line > lines.last || (last > start.line ? last : start.line) < lines.first)
        return false;
    if (!doubt->source)
        return text_equal(start.file, doubt->note.loc.file);
    if (!map_get(&pass->sources_by_name, start.file))
        map_put(pass->arena, &pass->sources_by_name, start.file, sources_find(pass->sources, start.file));
    return map_get(&pass->sources_by_name, start.file) == doubt->source;
}

/* Whether `node`, or a call on the way to it from the loop `around`, is in the pragma's function. Of the loop's own
 * function, only the lines of the loop count. */
static bool is_reached(DoubtPass *pass, const PragmaDoubt *doubt, const Node *node, const Node *around) {
    SourceLoc loc = node->loc;
    for (const Call *call = node->call; !around || call != around->call; call = call->caller) {
        if (overlaps(pass, doubt, doubt->function, loc, 0))
            return true;
        if (!call)
            break;
        loc = call->site;
    }
    return false;
}

static bool bears_on(DoubtPass *pass, const PragmaDoubt *doubt, const NodeList *nodes, const Node *around) {
    VEC_EACH (node, *nodes)
        if ((*node)->kind == NODE_GUARD ? bears_on(pass, doubt, &(*node)->guard.body, around)
                                        : (*node)->kind != NODE_NOTE && is_reached(pass, doubt, *node, around))
            return true;
    return false;
}

static void note_body(DoubtPass *pass, NodeList *body, const Node *loop) {
    VEC_EACH (doubt, pass->doubts)
        if ((loop ? overlaps(pass, doubt, doubt->statement, loop->loc, loop->loop.end.line)
                  : overlaps(pass, doubt, doubt->function, pass->nest->loc, 0)) ||
            bears_on(pass, doubt, body, loop)) {
            Node *node = nest_new_node(pass->arena, pass->nest, NODE_NOTE, doubt->note.loc);
            node->note = doubt->note;
            list_insert(pass->arena, body, 0, node);
        }
}

static void note_loop(Node *node, void *pass) {
    if (node->kind == NODE_LOOP)
        note_body(pass, &node->loop.body, node);
}

void doubts_note(Arena *arena, const SourceSet *sources, OpenMP openmp, Nest *nest) {
    DoubtPass pass = {arena, sources, .nest = nest};
    Arena scratch = {0};
    VEC_EACH (source, sources->files)
        VEC_EACH (directive, (*source)->directives)
            if (directive->is_pragma && note_for(&scratch, *source, directive, openmp).message)
                add_doubt(&pass, *source, directive, note_for(arena, *source, directive, openmp));
    arena_release(&scratch);
    VEC_EACH (source, sources->files)
        for (size_t k = 0; openmp == OPENMP_UNSAID && k < (*source)->openmp_lines.count; k++)
            doubt_function(&pass, *source, (*source)->openmp_lines.items[k]);
    if (!pass.doubts.count)
        return;
    nodes_walk(&nest->body, note_loop, &pass);
    note_body(&pass, &nest->body, NULL);
}
