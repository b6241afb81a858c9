/* flow.c: a function's natural loops, one for each header, and an order in which its blocks can run. */
#include "analyzer/frontend/ir/ir.h"

typedef struct {
    size_t position;    /* in reverse postorder, from 1; 0 if it is never reached */
    IrBlock *dominator; /* the immediate one */
    bool can_finish;
    size_t doomed_edges;
    size_t next_edge;
    bool visited;
} BlockFacts;

typedef struct {
    Arena *arena;
    Arena scratch;
    IrBody *body;
    BlockFacts *facts;
    IrRegion order;
} ControlFlow;

static BlockFacts *facts_of(const ControlFlow *flow, const IrBlock *block) { return &flow->facts[block->index]; }

bool ir_loop_contains(const IrLoop *loop, const IrBlock *block) {
    for (const IrLoop *around = block->loop; around; around = around->parent)
        if (around == loop)
            return true;
    return false;
}

static void mark_finishing_blocks(ControlFlow *flow) {
    IrRegion work = {0};
    VEC_EACH (block, flow->body->blocks)
        if ((*block)->ends_well)
            VEC_PUSH(&flow->scratch, work, *block);
    while (work.count) {
        IrBlock *block = work.items[--work.count];
        if (facts_of(flow, block)->can_finish)
            continue;
        facts_of(flow, block)->can_finish = true;
        VEC_EACH (entry, block->entries)
            VEC_PUSH(&flow->scratch, work, (*entry)->from);
    }
}

/* An edge is never taken if it leads, through no loop, only to abort(), a throw or a failed assertion, while its block
 * has a way on that does not. The growth of a container is passed over likewise: its cost is amortised. */
static void prune_failures(ControlFlow *flow) {
    mark_finishing_blocks(flow);
    IrRegion doomed = {0};
    VEC_EACH (block, flow->body->blocks)
        if ((*block)->is_rare || (!(*block)->edges.count && !(*block)->ends_well))
            VEC_PUSH(&flow->scratch, doomed, *block);
    while (doomed.count) {
        IrBlock *block = doomed.items[--doomed.count];
        VEC_EACH (entry, block->entries) {
            IrBlock *from = (*entry)->from;
            BlockFacts *facts = facts_of(flow, from);
            bool is_last_way = ++facts->doomed_edges == from->edges.count;
            (*entry)->is_pruned = facts->can_finish && !is_last_way;
            if (is_last_way && !from->is_rare)
                VEC_PUSH(&flow->scratch, doomed, from);
        }
    }
}

/* The last edge is explored first, so that blocks come out in the order of the source. */
static void order_blocks(ControlFlow *flow) {
    IrRegion stack = {0}, finished = {0};
    VEC_PUSH(&flow->scratch, stack, flow->body->blocks.items[0]);
    flow->facts[0].visited = true;
    while (stack.count) {
        IrBlock *block = VEC_LAST(stack);
        BlockFacts *facts = facts_of(flow, block);
        if (facts->next_edge == block->edges.count) {
            VEC_PUSH(&flow->scratch, finished, block);
            stack.count--;
            continue;
        }
        const IrEdge *edge = block->edges.items[block->edges.count - ++facts->next_edge];
        if (!edge->is_pruned && !facts_of(flow, edge->to)->visited) {
            facts_of(flow, edge->to)->visited = true;
            VEC_PUSH(&flow->scratch, stack, edge->to);
        }
    }
    while (finished.count) {
        IrBlock *block = finished.items[--finished.count];
        VEC_PUSH(&flow->scratch, flow->order, block);
        facts_of(flow, block)->position = flow->order.count;
    }
}

static bool is_live(const ControlFlow *flow, const IrEdge *edge) {
    return !edge->is_pruned && !edge->is_tangled && facts_of(flow, edge->from)->position;
}

static bool goes_back(const ControlFlow *flow, const IrEdge *edge) {
    return facts_of(flow, edge->to)->position <= facts_of(flow, edge->from)->position;
}

static IrBlock *common_dominator(const ControlFlow *flow, IrBlock *a, IrBlock *b) {
    while (a != b) {
        if (facts_of(flow, a)->position > facts_of(flow, b)->position)
            a = facts_of(flow, a)->dominator;
        else
            b = facts_of(flow, b)->dominator;
    }
    return a;
}

/* Dominators along forward edges, which one sweep finds. An edge back to a block that does not dominate is tangled. */
static void find_dominators(ControlFlow *flow) {
    VEC_EACH (block, flow->order) {
        IrBlock **dominator = &facts_of(flow, *block)->dominator;
        VEC_EACH (entry, (*block)->entries)
            if (is_live(flow, *entry) && !goes_back(flow, *entry))
                *dominator = *dominator ? common_dominator(flow, *dominator, (*entry)->from) : (*entry)->from;
    }
    VEC_EACH (block, flow->order)
        VEC_EACH (edge, (*block)->edges)
            if (is_live(flow, *edge) && goes_back(flow, *edge))
                (*edge)->is_tangled = common_dominator(flow, (*edge)->to, *block) != (*edge)->to;
}

static SourceSpan loop_span(const ControlFlow *flow, const IrBlock *header) {
    SourceSpan span = {0};
    VEC_EACH (entry, header->entries) {
        if (!is_live(flow, *entry) || !goes_back(flow, *entry))
            continue;
        if ((*entry)->from->loop_span.start.line)
            return (*entry)->from->loop_span;
        span.end = (*entry)->from->branch_loc;
    }
    VEC_EACH (instruction, header->instructions)
        if (instruction->loc.line && instruction->opcode != IR_PHI && !span.start.line)
            span.start = instruction->loc;
    if (!span.start.line)
        span.start = header->branch_loc;
    return span;
}

/* Inner loops are found first, and are taken in whole. */
static void find_loop_at(ControlFlow *flow, IrBlock *header) {
    IrRegion work = {0};
    VEC_EACH (entry, header->entries)
        if (is_live(flow, *entry) && goes_back(flow, *entry))
            VEC_PUSH(&flow->scratch, work, (*entry)->from);
    if (!work.count)
        return;
    IrLoop *loop = ARENA_NEW(flow->arena, IrLoop);
    *loop = (IrLoop){.header = header, .span = loop_span(flow, header)};
    VEC_PUSH(flow->arena, flow->body->loops, loop);
    header->loop = loop;
    while (work.count) {
        IrBlock *block = work.items[--work.count];
        IrLoop *outermost = block->loop;
        while (outermost && outermost->parent)
            outermost = outermost->parent;
        if (outermost == loop)
            continue;
        if (outermost) {
            outermost->parent = loop;
            block = outermost->header;
        } else {
            block->loop = loop;
        }
        VEC_EACH (entry, block->entries)
            if (is_live(flow, *entry))
                VEC_PUSH(&flow->scratch, work, (*entry)->from);
    }
}

static IrRegion *region_of(const ControlFlow *flow, IrLoop *loop) { return loop ? &loop->region : &flow->body->region; }

/* Follows a branch's condition back through `!`, and through the phi and the earlier branches of `&&` and `||`. */
static void mark_deciding(const IrBody *body, const IrOperand *condition, int depth) {
    IrInstruction *source = (IrInstruction *)ir_definition(body, condition);
    if (!source || source->decides_exit || depth == 0)
        return;
    source->decides_exit = true;
    for (size_t k = 0; k < source->operand_count && (source->opcode == IR_PHI || source->opcode == IR_XOR); k++) {
        mark_deciding(body, &source->operands[k], depth - 1);
        if (source->incoming && source->incoming[k]->edges.count > 1)
            mark_deciding(body, &source->incoming[k]->selector, depth - 1);
    }
}

static void place_block(ControlFlow *flow, IrBlock *block) {
    enum { DECIDING_DEPTH = 8 };
    VEC_EACH (instruction, block->instructions)
        instruction->is_in_loop = block->loop;
    VEC_PUSH(flow->arena, *region_of(flow, block->loop), block);
    if (block->loop && block->loop->header == block)
        VEC_PUSH(flow->arena, *region_of(flow, block->loop->parent), block);
    VEC_EACH (edge, block->edges) {
        IrInstruction *test =
            block->edges.count == 2 ? (IrInstruction *)ir_definition(flow->body, &block->selector) : NULL;
        if (test && ((*edge)->is_pruned || ((*edge)->to->frees && (*edge)->to->entries.count == 1)))
            test->is_safeguard = true;
    }
    VEC_EACH (edge, block->edges)
        for (IrLoop *loop = block->loop; loop && is_live(flow, *edge) && !ir_loop_contains(loop, (*edge)->to);
             loop = loop->parent) {
            VEC_PUSH(flow->arena, loop->exits, *edge);
            if (block->edges.count == 2 && block->selector.type->bits == 1)
                mark_deciding(flow->body, &block->selector, DECIDING_DEPTH);
        }
}

static void note_use(ControlFlow *flow, IrBlock *const *defined_in, const IrOperand *operand, const IrBlock *user) {
    if (operand->kind != OPERAND_SLOT || !defined_in[operand->slot])
        return;
    const IrInstruction *definition = flow->body->definitions[operand->slot];
    for (IrLoop *loop = defined_in[operand->slot]->loop; loop && !ir_loop_contains(loop, user); loop = loop->parent) {
        bool known = false;
        VEC_EACH (result, loop->results)
            known |= *result == definition;
        if (!known)
            VEC_PUSH(flow->arena, loop->results, definition);
    }
}

static void find_results(ControlFlow *flow) {
    IrBlock **defined_in = ARENA_ARRAY(&flow->scratch, IrBlock *, flow->body->slot_count);
    VEC_EACH (block, flow->order)
        VEC_EACH (instruction, (*block)->instructions)
            defined_in[instruction->slot] = *block;
    VEC_EACH (block, flow->order) {
        VEC_EACH (instruction, (*block)->instructions)
            for (size_t k = 0; k < instruction->operand_count; k++)
                note_use(flow, defined_in, &instruction->operands[k], *block);
        if ((*block)->edges.count > 1)
            note_use(flow, defined_in, &(*block)->selector, *block);
    }
}

void ir_find_loops(Arena *arena, IrBody *body) {
    ControlFlow flow = {.arena = arena, .body = body};
    flow.facts = ARENA_ARRAY(&flow.scratch, BlockFacts, body->blocks.count);
    VEC_EACH (block, body->blocks)
        VEC_EACH (edge, (*block)->edges)
            VEC_PUSH(arena, (*edge)->to->entries, *edge);
    prune_failures(&flow);
    order_blocks(&flow);
    find_dominators(&flow);
    for (size_t k = flow.order.count; k-- > 0;)
        find_loop_at(&flow, flow.order.items[k]);
    VEC_EACH (block, flow.order)
        place_block(&flow, *block);
    if (body->loops.count)
        find_results(&flow);
    arena_release(&flow.scratch);
}
