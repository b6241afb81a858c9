/* The remarks say whether a loop is vectorised, and the instructions on its lines say the rest. */
#include "analyzer/built/loops.h"

#include "analyzer/frontend/driver/arguments.h"
#include "models/base/integer.h"
#include "models/base/text.h"
#include "models/nest/tree.h"

#include <string.h>

typedef VEC(const void *) LineItems;

static void index_item(Arena *arena, Map *files, Map *by_line, SourceLoc loc, const void *item) {
    if (!loc.file || loc.line <= 0)
        return;
    if (!map_get_string(files, loc.file))
        map_put_string(arena, files, loc.file, loc.file);
    const void *file = map_get_string(files, loc.file), *line = (const void *)(size_t)loc.line;
    LineItems *items = map_get_pair(by_line, file, line);
    if (!items) {
        items = ARENA_NEW(arena, LineItems);
        map_put_pair(arena, by_line, file, line, items);
    }
    VEC_PUSH(arena, *items, item);
}

void loops_index(Arena *arena, IndexedOutput *indexed) {
    VEC_EACH (instruction, indexed->output.assembly.instructions)
        index_item(arena, &indexed->files, &indexed->instructions, instruction->loc, instruction);
    VEC_EACH (remark, indexed->output.remarks)
        index_item(arena, &indexed->files, &indexed->remarks, remark->loc, remark);
}

/* Clang puts an OpenMP loop's remarks and its control at the pragma. */
static SourceLoc start_of(const Node *node) {
    SourceLoc pragma = node->loop.pragma;
    if (!pragma.line || pragma.line > node->loc.line)
        return node->loc;
    return (SourceLoc){node->loc.file, pragma.line, pragma.line < node->loc.line ? 1 : pragma.column};
}

static SourceSpan span_of(const Node *node) {
    SourceLoc end = node->loop.end;
    return (SourceSpan){start_of(node),
                        text_equal(end.file, node->loc.file) && end.line >= node->loc.line ? end : node->loc};
}

/* All that a macro expands to is at one place, which then ends nothing. */
static bool lies_in(SourceLoc loc, SourceSpan span) {
    bool is_point = loc_equal(span.start, span.end);
    return text_equal(loc.file, path_name(span.start.file)) && loc.line >= span.start.line &&
           loc.line <= span.end.line &&
           (!loc.column || is_point ||
            ((loc.line > span.start.line || loc.column >= span.start.column) &&
             (loc.line < span.end.line || loc.column <= span.end.column)));
}

/* Both kinds of item start with their place. */
static LineItems items_in(Arena *arena, const IndexedOutput *indexed, const Map *by_line, SourceSpan span) {
    LineItems found = {0};
    const void *file = span.start.file ? map_get_string(&indexed->files, path_name(span.start.file)) : NULL;
    for (int line = span.start.line; file && line <= span.end.line; line++) {
        const LineItems *items = map_get_pair(by_line, file, (const void *)(size_t)line);
        for (size_t k = 0; items && k < items->count; k++)
            if (lies_in(*(const SourceLoc *)items->items[k], span))
                VEC_PUSH(arena, found, items->items[k]);
    }
    return found;
}

typedef struct {
    bool is_stated, is_vectorised, is_outer, is_interchanged;
    VectorRefusal refusal;
} CompilerVerdict;

/* GCC's reasons for the loop around, for other widths and for straight-line code land on the same lines. So the first
 * counts, unless it is a vague one and another names a call or the bound. */
static CompilerVerdict verdict_in(const LineItems *remarks) {
    CompilerVerdict verdict = {.is_stated = remarks->count > 0};
    VEC_EACH (item, *remarks) {
        const VectorRemark *remark = *item;
        verdict.is_vectorised |= remark->is_vectorised;
        verdict.is_interchanged |= remark->is_interchanged;
        bool is_vague = verdict.refusal == REFUSAL_CONTROL || verdict.refusal == REFUSAL_ACCESS;
        if (verdict.refusal == REFUSAL_UNSTATED ||
            (is_vague && (remark->refusal == REFUSAL_CALL || remark->refusal == REFUSAL_BOUND)))
            verdict.refusal = remark->refusal;
    }
    return verdict;
}

/* A loop that is unrolled in full, or whose iterations run inside those of a vector, goes by the loop around it. */
static CompilerVerdict verdict_on(Arena *arena, const IndexedOutput *indexed, const Node *node, const Node *around) {
    LineItems remarks = items_in(arena, indexed, &indexed->remarks, span_of(node));
    CompilerVerdict verdict = verdict_in(&remarks);
    if (!around || around->loc.line >= node->loc.line || !text_equal(around->loc.file, node->loc.file))
        return verdict;
    SourceLoc header_end = {around->loc.file, around->loc.line, INT32_MAX};
    remarks = items_in(arena, indexed, &indexed->remarks, (SourceSpan){start_of(around), header_end});
    CompilerVerdict outer = verdict_in(&remarks);
    outer.is_outer = true;
    verdict.is_interchanged |= outer.is_interchanged;
    return !verdict.is_vectorised && (outer.is_vectorised || !verdict.is_stated) ? outer : verdict;
}

/* The lines of the helpers that a loop calls, which its instructions have once those are inlined. */
typedef struct {
    Arena *arena;
    SourceSpan own;
    VEC(SourceSpan) lines;
} HelperLines;

static void add_helper_line(Node *node, void *context) {
    HelperLines *helpers = context;
    SourceLoc loc = {node->loc.file ? path_name(node->loc.file) : NULL, node->loc.line, 1};
    bool is_known = !loc.file || !loc.line || lies_in((SourceLoc){loc.file, loc.line, 0}, helpers->own);
    VEC_EACH (line, helpers->lines)
        is_known = is_known || loc_equal(line->start, loc);
    if (!is_known)
        VEC_PUSH(helpers->arena, helpers->lines, (SourceSpan){loc, {loc.file, loc.line, INT32_MAX}});
}

static bool lies_in_helper(SourceLoc loc, const HelperLines *helpers) {
    VEC_EACH (line, helpers->lines)
        if (lies_in(loc, *line))
            return true;
    return false;
}

static LineItems items_in_helpers(const IndexedOutput *indexed, const Map *by_line, const HelperLines *helpers) {
    LineItems found = {0};
    VEC_EACH (line, helpers->lines) {
        LineItems items = items_in(helpers->arena, indexed, by_line, *line);
        VEC_EACH (item, items)
            VEC_PUSH(helpers->arena, found, *item);
    }
    return found;
}

/* Compilers name a parallel region, and a clone, by the function and a suffix. */
static bool is_part_of(const char *function, const char *symbol) {
    return function && text_starts_with(function, symbol) && strchr(".", function[strlen(symbol)]);
}

/* One trip through a tight loop. */
typedef struct {
    bool is_own; /* it is in the function that is analysed */
    int vector_bits, adds;
    int gathers, branches;
    bool fuses, chooses;
    InstructionCounts counts;
} MachineTrip;

/* A compare and its branch are issued as one. Returns whether the loop is that of `helpers->own`. */
static bool read_trip(const Assembly *assembly, size_t number, const char *symbol, const HelperLines *helpers,
                      MachineTrip *trip) {
    TightLoop loop = assembly->loops.items[number - 1];
    const MachineInstruction *last = &assembly->instructions.items[loop.end - 1];
    size_t inside = 0;
    *trip =
        (MachineTrip){text_equal(last->function, symbol), .counts.all = fmax((double)(loop.end - loop.first) - 1, 1)};
    for (const MachineInstruction *at = &assembly->instructions.items[loop.first]; at <= last; at++) {
        inside +=
            lies_in(at->loc, helpers->own) || (is_part_of(at->function, symbol) && lies_in_helper(at->loc, helpers));
        trip->vector_bits = (int)int_max(trip->vector_bits, at->vector_bits);
        trip->adds += at->adds;
        trip->fuses |= at->fuses;
        trip->chooses |= at->chooses;
        trip->gathers += at->gathers;
        trip->branches += at->flow == FLOW_BRANCHES;
        trip->counts.loads += at->loads;
        trip->counts.stores += at->stores;
    }
    return lies_in(last->loc, helpers->own) || 2 * inside > loop.end - loop.first;
}

/* The main loop does more in a trip than those for the remainder or for overlapping arrays. */
static bool is_preferred(const MachineTrip *a, const MachineTrip *b) {
    if (a->is_own != b->is_own)
        return a->is_own;
    if (a->vector_bits != b->vector_bits)
        return a->vector_bits > b->vector_bits;
    if (a->adds != b->adds)
        return a->adds > b->adds;
    return !a->adds && a->counts.stores != b->counts.stores ? a->counts.stores > b->counts.stores
                                                            : a->counts.all < b->counts.all;
}

static MachineTrip main_trip(const Assembly *assembly, const LineItems *instructions, const char *symbol,
                             const HelperLines *helpers) {
    MachineTrip best = {0}, trip;
    Map seen = {0};
    VEC_EACH (item, *instructions) {
        size_t number = ((const MachineInstruction *)*item)->loop;
        if (!number || map_get(&seen, (const void *)number))
            continue;
        map_put(helpers->arena, &seen, (const void *)number, *item);
        if (read_trip(assembly, number, symbol, helpers, &trip) &&
            (!(best.counts.all > 0) || is_preferred(&trip, &best)))
            best = trip;
    }
    return best;
}

/* One iteration of the source, with every branch taken. */
typedef struct {
    double adds, stores;
    bool has_guard;
} SourceIteration;

/* Any loop inside has constant bounds. */
static void add_iteration(SourceIteration *sum, const NodeList *body, double copies) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        sum->has_guard |= node->kind == NODE_GUARD;
        if (node->kind == NODE_GUARD)
            add_iteration(sum, &node->guard.body, copies);
        else if (node->kind == NODE_LOOP)
            add_iteration(sum, &node->loop.body, copies * (double)(node->loop.upper->value - node->loop.lower->value));
        else if (node->kind == NODE_ACCESS)
            sum->stores += node->access.write ? copies : 0;
        else if (node->kind == NODE_OPERATION && !precision_is_integer(node->operation.precision) &&
                 (node->operation.op_class == OP_ADD || node->operation.op_class == OP_FMA))
            sum->adds += copies * (double)node->operation.lanes;
    }
}

/* A trip stands for as many iterations as it has times their floating-point adds, which a compiler seldom hoists or
 * merges; failing those, times their scalar stores. The instructions that a branch skips cannot be counted. */
static InstructionCounts counts_of(const MachineTrip *trip, const Node *node) {
    SourceIteration source = {0};
    add_iteration(&source, &node->loop.body, 1);
    double ratio = source.adds > 0     ? trip->adds / source.adds
                   : trip->vector_bits ? 0
                                       : trip->counts.stores / source.stores;
    double iterations = round(ratio);
    if (!(iterations >= 1) || isinf(ratio) || fabs(ratio / iterations - 1) > 0.25 ||
        (source.has_guard && trip->branches > 1))
        return (InstructionCounts){0};
    return (InstructionCounts){trip->counts.all / iterations, trip->counts.loads / iterations,
                               trip->counts.stores / iterations, trip->gathers / iterations};
}

bool loops_find(Arena *arena, const IndexedOutput *indexed, const char *symbol, const Node *node, const Node *around,
                BuiltLoop *loop) {
    Arena scratch = {0};
    SourceSpan span = span_of(node);
    LineItems instructions = items_in(&scratch, indexed, &indexed->instructions, span);
    CompilerVerdict verdict = verdict_on(&scratch, indexed, node, around);
    HelperLines helpers = {.arena = &scratch, .own = span};
    nodes_walk(&node->loop.body, add_helper_line, &helpers);
    LineItems inlined = items_in_helpers(indexed, &indexed->instructions, &helpers);
    VEC_EACH (item, instructions)
        VEC_PUSH(&scratch, inlined, *item);
    MachineTrip trip = main_trip(&indexed->output.assembly, &inlined, symbol, &helpers), anywhere = {0};
    if (!verdict.is_stated && trip.vector_bits) { /* GCC puts its remark at the first statement */
        LineItems remarks = items_in_helpers(indexed, &indexed->remarks, &helpers);
        verdict = verdict_in(&remarks);
    }
    *loop = (BuiltLoop){node->loc, build_node_count(node), node->loop.reorder, .vector_bits = 0};
    bool is_library = false;
    VEC_EACH (item, instructions) {
        const MachineInstruction *instruction = *item;
        if (!trip.is_own || text_equal(instruction->function, symbol))
            anywhere.vector_bits = (int)int_max(anywhere.vector_bits, instruction->vector_bits);
        anywhere.fuses |= instruction->fuses;
        if (instruction->flow != FLOW_CALLS)
            continue;
        strings_add_once(arena, &loop->calls, instruction->destination);
        is_library |= argument_matches(instruction->destination, "memset* memcpy* memmove*");
    }
    /* Vector code may be unrolled in full, beside a scalar loop for arrays that overlap. */
    bool is_tight = trip.counts.all > 0 && (trip.vector_bits || !verdict.is_vectorised || !anywhere.vector_bits);
    const MachineTrip *found = is_tight ? &trip : &anywhere;
    loop->counts = counts_of(found, node);
    loop->chooses = found->chooses;
    loop->vector_bits = is_library && !is_tight && !anywhere.fuses ? INT32_MAX
                        : verdict.is_vectorised                    ? found->vector_bits
                                                                   : 0;
    if (verdict.is_vectorised && !loop->vector_bits && !is_tight) /* its instructions went to another line */
        loop->vector_bits = indexed->output.build.vector_bits;
    loop->is_accepted = verdict.is_vectorised;
    loop->is_interchanged = verdict.is_interchanged;
    loop->spans_outer = verdict.is_outer && loop->vector_bits > 0 && !is_library;
    loop->fuses = found->fuses;
    loop->gathers = found->gathers > 0;
    VectorRefusal of_all = indexed->output.build.refusal;
    loop->refusal = of_all == REFUSAL_LEVEL ? of_all : verdict.refusal;
    bool has_code = instructions.count > 0 || verdict.is_vectorised;
    arena_release(&scratch);
    return has_code;
}
