#include "models/count/notes.h"

#include "models/base/map.h"
#include "models/base/terms.h"
#include "models/base/text.h"
#include "models/count/chords.h"
#include "models/lower/assumptions.h"
#include "models/nest/short_names.h"
#include "models/nest/tree.h"
#include "models/sizes/followers.h"
#include "models/sizes/gathers.h"
#include "models/sizes/launches.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* One size, data branch or unknown. */
typedef struct {
    Note note;         /* without a message if nothing was assumed */
    bool covered;      /* a loop around the walk has the note, which then holds for all inside */
    const Node *noted; /* the loop in whose body the note was last placed */
    bool placed, reached;
} NoteSubject;

typedef VEC(NoteSubject *) NoteSubjects;

typedef struct {
    Arena *arena, *scratch;
    Measure *measure;
    NoteSubject *sizes, *branches, *unknowns;
    NoteSubjects found;
    const Nest *nest;
    const Bindings *bindings;
} NoteWalk;

static bool is_guessed(const Bindings *bindings, size_t size) {
    return bindings->roles && bindings->roles[size].is_by_name;
}

static Note size_note(Arena *arena, const Size *size, int64_t value, bool is_by_name) {
    int line = size->loc.line;
    const char *comment = language_terms(size->language)->comment, *quote = text_shell_quote(size->name);
    if (size->kind == SIZE_LAUNCH)
        return launch_assumed_note(arena, size, value);
    if (size->kind == SIZE_VARIABLE)
        return note_about(NOTE_SIZE_ASSUMED, size->name, size->loc,
                          arena_printf(arena, "`%s` is assumed to be %" PRId64, size->name, value),
                          arena_printf(arena, "give it with `--set %s%s=N%s`, or a comment `%s rafter: %s=N`", quote,
                                       size->name, quote, comment, size->name));
    const char *message =
        size->kind == SIZE_TRIP_CAP && value > INT32_MAX
            ? "this loop can end early, at a point that cannot be derived; it is assumed to run to its end"
            : arena_printf(
                  arena,
                  "this loop's trip count depends on the data, or cannot be derived; it is assumed to be %" PRId64 "%s",
                  value, is_by_name ? ", as the outer loop's bound is named like a small count" : "");
    return note_new(NOTE_TRIPS_ASSUMED, size->loc, message,
                    arena_printf(arena, "give the mean with `--trips %d=N`, or `%s rafter: trips=N` above the loop",
                                 line, comment));
}

static Note branch_note(Arena *arena, Language language, const DataBranch *branch, double taken) {
    return note_new(
        NOTE_BRANCH_ASSUMED, branch->loc,
        arena_printf(arena, "this condition depends on the data; it is assumed to hold %g%% of the time", 100 * taken),
        arena_printf(arena,
                     "give the share, from 0 to 1, with `--taken %d=P`, or `%s rafter: taken=P` above the branch",
                     branch->loc.line, language_terms(language)->comment));
}

static Note unknown_note(const Unknown *unknown) {
    const char *message = unknown->kind == UNKNOWN_CURSOR
                              ? "this index advances with the data; it is assumed to move steadily through its array"
                              : "this index depends on the data; it is assumed to be random, and the range runs from "
                                "each line fetched once to a miss on every access";
    return note_new(NOTE_INDEX_ASSUMED, unknown->loc, message,
                    unknown->kind == UNKNOWN_CURSOR
                        ? "`rafter verify` measures the traffic on your own data"
                        : "give its pattern with `--gather LINE=ordered`, or measure it with `rafter verify`");
}

static Note recorded_note(const Nest *nest) {
    return note_new(NOTE_RECORDED, nest->loc, "what depends on the data is taken from a recorded run, and scaled",
                    "record a run that is more like the one to predict, or override it with flags");
}

/* Notes the pattern of a gather that has one. The note of its index, which other lines may share, moves on to those. */
static bool note_pattern(NoteWalk *walk, const Node *node) {
    const Expr *gather = walk->bindings->gathers.count ? gather_in(walk->nest, node->access.offset) : NULL;
    const Setting *pattern = gather ? gather_pattern(walk->bindings, node->loc) : NULL;
    Note *shared = gather ? &walk->unknowns[gather->value].note : NULL;
    if (shared && !pattern && gather_pattern(walk->bindings, shared->loc))
        shared->loc = node->loc;
    if (!pattern)
        return false;
    Note given =
        note_new(NOTE_INDEX_ASSUMED, node->loc, "this index depends on the data; its pattern is taken as given",
                 "`rafter record` measures it");
    VEC_PUSH(walk->arena, walk->measure->notes,
             (ScopedNote){pattern->from == FROM_RECORD ? recorded_note(walk->nest) : given, node});
    return true;
}

static void find_subject(const Expr *part, void *context) {
    NoteWalk *walk = context;
    NoteSubject *table = part->kind == EXPR_SIZE     ? walk->sizes
                         : part->kind == EXPR_BRANCH ? walk->branches
                                                     : walk->unknowns;
    size_t index = (size_t)part->value;
    NoteSubject *subject = &table[part->kind == EXPR_SIZE ? size_leader(walk->nest, walk->bindings, index) : index];
    if (subject->note.message && !subject->covered)
        VEC_PUSH(walk->scratch, walk->found, subject);
}

static void find_subjects(NoteWalk *walk, const Expr *e) {
    static const ExprKind kinds[] = {EXPR_SIZE, EXPR_BRANCH, EXPR_DATA};
    for (size_t k = 0; k < COUNT_OF(kinds); k++)
        if (expr_has(e, kinds[k]))
            expr_each(e, kinds[k], find_subject, walk);
}

static bool is_reached(const Measure *measure, const Node *node) {
    return measure->nodes[node->id].runs[CASE_ESTIMATE] > 0 || measure->nodes[node->id].runs[CASE_MOST] > 0;
}

static void find_named_size(NoteWalk *walk, const char *name) {
    for (size_t s = 0; s < walk->nest->sizes.count; s++)
        if (walk->sizes[s].note.message && !walk->sizes[s].covered && walk->nest->sizes.items[s].used &&
            size_name_fit(&walk->nest->sizes.items[s], name) != FIT_NONE)
            VEC_PUSH(walk->scratch, walk->found, &walk->sizes[s]);
}

/* A short message moves too little to count. One note, at the function, stands for all the others. */
static void note_message(NoteWalk *walk, const Node *node) {
    enum { SHORT_BYTES = 1024 };
    if (node->message_bytes && node->message_bytes->kind == EXPR_CONSTANT && node->message_bytes->value <= SHORT_BYTES)
        return;
    Note note = note_about(NOTE_CALL_ASSUMED, "MPI", walk->nest->loc,
                           "MPI's messages are assumed to take no time and to leave the caches as they are", NULL);
    VEC_PUSH(walk->arena, walk->measure->notes, (ScopedNote){note, node});
}

static void walk_body(NoteWalk *walk, const NodeList *body, const Node *loop, size_t first_pending);

/* A loop takes the notes of its bounds, and those of the guards around it, which are `found` from `first_pending`. */
static void walk_loop(NoteWalk *walk, const Node *node, size_t first_pending) {
    find_subjects(walk, node->loop.lower);
    find_subjects(walk, node->loop.upper);
    size_t end = walk->found.count;
    for (size_t s = first_pending; s < end; s++) {
        NoteSubject *subject = walk->found.items[s];
        if (!subject->covered)
            VEC_PUSH(walk->arena, walk->measure->notes, (ScopedNote){subject->note, node});
        subject->covered = subject->reached = true;
    }
    walk_body(walk, &node->loop.body, node, end);
    for (size_t s = first_pending; s < end; s++)
        walk->found.items[s]->covered = false;
}

static void walk_body(NoteWalk *walk, const NodeList *body, const Node *loop, size_t first_pending) {
    for (size_t n = 0; n < body->count && is_reached(walk->measure, body->items[n]); n++) {
        const Node *node = body->items[n];
        size_t start = walk->found.count;
        if (node->kind == NODE_NOTE && node->note.code == NOTE_COMMUNICATION)
            note_message(walk, node);
        else if (node_is_copy(node) && node->message_bytes)
            find_subjects(walk, node->message_bytes);
        else if (node_is_copy(node) || (node->kind == NODE_ACCESS && note_pattern(walk, node)))
            continue;
        else if (node->kind == NODE_NOTE && node->note.code == NOTE_SIZE_DECIDES)
            find_named_size(walk, node->note.subject);
        else if (node->kind == NODE_NOTE)
            VEC_PUSH(walk->arena, walk->measure->notes, (ScopedNote){node->note, node});
        else if (node->kind == NODE_LOOP)
            walk_loop(walk, node, first_pending);
        else if (node->kind == NODE_ACCESS || node->kind == NODE_GUARD)
            find_subjects(walk, node->kind == NODE_ACCESS ? node->access.offset : node->guard.condition);
        for (size_t s = start; node->kind != NODE_LOOP && s < walk->found.count; s++) {
            NoteSubject *subject = walk->found.items[s];
            if (!subject->placed || subject->noted != loop)
                VEC_PUSH(walk->arena, walk->measure->notes, (ScopedNote){subject->note, node});
            subject->placed = subject->reached = true;
            subject->noted = loop;
        }
        if (node->kind == NODE_GUARD)
            walk_body(walk, &node->guard.body, loop, first_pending);
        walk->found.count = start;
    }
}

/* One remark for the function, about the first such size, that lists them all. */
static void note_guesses_from_names(const NoteWalk *walk, const Nest *nest, const Bindings *bindings) {
    StringList names = {0};
    for (size_t s = 0; s < nest->sizes.count; s++) {
        const Size *size = &nest->sizes.items[s];
        if (walk->sizes[s].reached && is_guessed(bindings, s) && size->kind == SIZE_VARIABLE &&
            !strings_contain(&names, size->name))
            VEC_PUSH(walk->scratch, names, size->name);
    }
    if (!names.count)
        return;
    const char *message = arena_printf(walk->arena,
                                       names.count == 1 ? "the value of `%s` is guessed from its name"
                                                        : "the values of `%s` are guessed from their names",
                                       strings_join(walk->scratch, &names, "`, `"));
    Note note = note_about(NOTE_NAME_GUESSED, names.items[0], nest->loc, message, NULL);
    VEC_PUSH(walk->arena, walk->measure->notes, (ScopedNote){note, NULL});
}

void notes_add_assumptions(Arena *arena, Measure *measure, const Nest *nest, const Bindings *bindings) {
    Arena scratch = {0};
    NoteWalk walk = {arena,
                     &scratch,
                     measure,
                     .nest = nest,
                     .bindings = bindings,
                     .sizes = ARENA_ARRAY(&scratch, NoteSubject, nest->sizes.count),
                     .branches = ARENA_ARRAY(&scratch, NoteSubject, nest->branches.count),
                     .unknowns = ARENA_ARRAY(&scratch, NoteSubject, nest->unknowns.count)};
    for (size_t s = 0; s < nest->sizes.count; s++)
        if (bindings->sizes[s].from == FROM_ASSUMED && nest->sizes.items[s].kind != SIZE_ROW_PITCH)
            walk.sizes[s].note =
                size_note(arena, &nest->sizes.items[s], bindings->sizes[s].value, is_guessed(bindings, s));
    for (size_t c = 0; c < nest->branches.count; c++)
        if (bindings->branches[c].from == FROM_ASSUMED)
            walk.branches[c].note =
                branch_note(arena, nest->language, &nest->branches.items[c], bindings->branches[c].taken);
    for (size_t s = 0; s < nest->sizes.count; s++)
        if (bindings->sizes[s].from == FROM_RECORD)
            walk.sizes[s].note = recorded_note(nest);
    for (size_t c = 0; c < nest->branches.count; c++)
        if (bindings->branches[c].from == FROM_RECORD)
            walk.branches[c].note = recorded_note(nest);
    for (size_t u = 0; u < nest->unknowns.count; u++)
        walk.unknowns[u].note = unknown_note(&nest->unknowns.items[u]);
    walk_body(&walk, &nest->body, NULL, 0);
    note_guesses_from_names(&walk, nest, bindings);
    arena_release(&scratch);
}

typedef struct {
    const Expr *iterator;
    const Node *loop;
} LoopByIterator;

static void match_loop(Node *node, void *context) {
    LoopByIterator *search = context;
    if (node->kind == NODE_LOOP && node->loop.iterator == search->iterator)
        search->loop = node;
}

/* Whether no note with this message has been given for this line; it then counts as given. */
static bool is_news(Arena *scratch, Map *given, SourceLoc loc, const char *message) {
    const char *key = arena_printf(scratch, "%s:%d:%s", loc.file ? loc.file : "", loc.line, message);
    bool news = !map_get_string(given, key);
    map_put_string(scratch, given, key, key);
    return news;
}

void notes_add_broken_assumptions(Arena *arena, Measure *measure, const Nest *nest, const Bindings *bindings) {
    static const char *const remedies[] = {
        [ASSUMPTION_IN_BOUNDS] = "check the sizes; the figures are those of an array that is large enough",
        [ASSUMPTION_NO_OVERFLOW] = "use a wider type, or smaller sizes",
        [ASSUMPTION_LOOP_ENDS] = "give sizes at which the loop ends, with `--set`",
        [ASSUMPTION_MODELLED] = "check the sizes, or hold the figures against a run with `rafter verify`",
    };
    static const NoteCode codes[] = {[ASSUMPTION_IN_BOUNDS] = NOTE_OUT_OF_BOUNDS,
                                     [ASSUMPTION_NO_OVERFLOW] = NOTE_OVERFLOW,
                                     [ASSUMPTION_LOOP_ENDS] = NOTE_ENDLESS_LOOP,
                                     [ASSUMPTION_MODELLED] = NOTE_VALUE_NOT_MODELLED};
    Arena scratch = {0};
    Map given = {0};
    VEC_EACH (assumption, nest->assumptions) {
        if (!assumption_is_broken(nest, assumption, bindings) ||
            !is_news(&scratch, &given, assumption->loc, assumption->message))
            continue;
        LoopByIterator search = {assumption->loops.count ? VEC_LAST(assumption->loops)->loop.iterator : NULL, NULL};
        nodes_walk(&nest->body, match_loop, &search);
        Note note = note_new(codes[assumption->kind], assumption->loc, assumption->message, remedies[assumption->kind]);
        VEC_PUSH(arena, measure->notes, (ScopedNote){note, search.loop});
    }
    arena_release(&scratch);
}

static Note gap_note(Arena *arena, const Gap *gap, bool in_counts) {
    static const struct {
        const char *reason, *remedy;
    } texts[] = {
        [OBSTACLE_UNDEFINED] = {"at these sizes it divides by zero, or overflows", "give other sizes with `--set`"},
        [OBSTACLE_TOO_LARGE] = {"at these sizes its indices or addresses pass 2^61", "give smaller sizes with `--set`"},
        [OBSTACLE_TOO_DEEP] = {"it lies more than 16 loops deep", "analyse the inner function with `--function`"},
        [OBSTACLE_TOO_MUCH_WORK] = {"it falls into more cases than the limit of work allows",
                                    "analyse the functions that it calls, or give smaller sizes with `--set`"},
    };
    const char *what = in_counts ? "counts" : "traffic";
    if (gap->why == OBSTACLE_PERIOD)
        return note_new(
            NOTE_NOT_AFFINE, gap->node->loc,
            "this condition repeats only after many iterations; the accesses under it are assumed to fall at random",
            "`rafter verify` simulates the traffic exactly");
    if (gap->why == OBSTACLE_NOT_AFFINE)
        return note_new(
            NOTE_NOT_AFFINE, gap->node->loc,
            arena_printf(
                arena,
                "bounds or conditions inside this loop are not linear in its variable; the %s of sample iterations "
                "stand for the rest",
                what),
            "`rafter verify` counts them exactly");
    return note_new(
        NOTE_PAST_LIMIT, gap->node->loc,
        arena_printf(arena, "this is left out of the %s, in whole or in part: %s", what, texts[gap->why].reason),
        texts[gap->why].remedy);
}

void notes_add_gaps(Arena *arena, Measure *measure, const Nest *nest, const Gaps *in_counts, const Lowered *lowered) {
    Arena scratch = {0};
    unsigned *given = ARENA_ARRAY(&scratch, unsigned, nest->node_count);
    for (size_t g = 0; g < in_counts->count + lowered->gaps.count; g++) {
        const Gap *gap = g < in_counts->count ? &in_counts->items[g] : &lowered->gaps.items[g - in_counts->count];
        if (!(given[gap->node->id] >> gap->why & 1))
            VEC_PUSH(arena, measure->notes, (ScopedNote){gap_note(arena, gap, g < in_counts->count), gap->node});
        given[gap->node->id] |= 1U << gap->why;
    }
    VEC_EACH (placement, lowered->placements) {
        const Node *node = placement->reference.access;
        if (placement->kind != PLACED_NOWHERE || expr_has(node->access.offset, EXPR_DATA) || given[node->id])
            continue;
        given[node->id] = 1;
        const char *message = arena_printf(arena,
                                           "the subscript of `%s` is not linear in the loops' variables; it is "
                                           "assumed to be random within its range",
                                           node->access.array->name);
        Note note = note_new(NOTE_NOT_AFFINE, node->loc, message, "`rafter verify` simulates the traffic exactly");
        VEC_PUSH(arena, measure->notes, (ScopedNote){note, node});
    }
    arena_release(&scratch);
}

void notes_add_chords(Arena *arena, Measure *measure, const Nest *nest, const Lowered *lowered, int64_t line_bytes) {
    Arena scratch = {0};
    NodeList doubted = chords_in_doubt(&scratch, nest, lowered, &measure->footprint, line_bytes);
    VEC_EACH (node, doubted) {
        const char *message = arena_printf(arena,
                                           "the subscript of `%s` has a power of a loop's variable; it is assumed to "
                                           "fall anywhere in a line",
                                           (*node)->access.array->name);
        Note note = note_new(NOTE_NOT_AFFINE, (*node)->loc, message, "`rafter verify` simulates the traffic exactly");
        VEC_PUSH(arena, measure->notes, (ScopedNote){note, *node});
    }
    arena_release(&scratch);
}

static const double noticeable_stack_share = 0.01; /* of the footprint */
static const double noticeable_stack_bytes = 1024; /* enough to tip a cache, whatever the footprint */

static void note_overlay(Arena *arena, Measure *measure, const Nest *nest, const Array *array) {
    const char *other = text_equal(array->name, array->may_overlay) ? "another " : "";
    const char *message = arena_printf(arena, "`%s` is assumed not to reuse the stack memory of %s`%s`", array->name,
                                       other, array->may_overlay);
    Note note = note_about(NOTE_BLOCK_ASSUMED, array->name, array->loc, message, "declare the work space once");
    NodeList nodes = tree_flatten(arena, &nest->body);
    VEC_EACH (node, nodes)
        if ((*node)->kind == NODE_ACCESS && (*node)->access.array->index == array->index &&
            measure->nodes[(*node)->id].runs[CASE_MOST] > 0)
            VEC_PUSH(arena, measure->notes, (ScopedNote){note, *node});
}

void notes_add_shared_stack(Arena *arena, Measure *measure, const Nest *nest) {
    double bytes = 0, noticeable = noticeable_stack_share * measure->footprint.bytes;
    VEC_EACH (array, nest->arrays)
        for (size_t k = 0; (*array)->may_overlay && k < measure->footprint.arrays.count; k++) {
            const ArrayFootprint *part = &measure->footprint.arrays.items[k];
            if (part->array == array_memory(*array) && part->bytes > fmin(noticeable, noticeable_stack_bytes))
                note_overlay(arena, measure, nest, *array);
        }
    VEC_EACH (part, measure->footprint.arrays) {
        const Array *array = nest->arrays.items[part->array];
        bytes += array->shares_stack ? part->bytes : 0;
        if (!(bytes > noticeable))
            continue;
        const char *message = arena_printf(
            arena, "`%s` is assumed to have stack memory of its own, the same inside and outside each parallel region",
            array->name);
        Note note = note_about(NOTE_BLOCK_ASSUMED, array->name, array->loc, message, "pass in the work space");
        VEC_PUSH(arena, measure->notes, (ScopedNote){note, NULL});
        return;
    }
}
