/* loop.c: runs a loop: the probe, the pass that emits nodes, and the values on exit. Inside another loop's probe only
 * the probe is run, so the work grows with the square of the depth. */
#include "analyzer/frontend/extract/loop.h"

#include "analyzer/frontend/extract/dispatch.h"
#include "models/base/text.h"

typedef struct {
    const IrLoop *loop;
    SourceLoc loc;
    size_t began;      /* the step */
    WriteList *writes; /* the places that it is known to write to; kept from one run to the next */
    CarriedList carried;
    const Expr *counter;
    const Expr *iterator, *lower; /* in a probe, the counter and 0 */
    const Expr *goes_on;
    Node *node;
    VEC(StoredPointers) tables; /* that the last pass stored pointers in */
    size_t assumptions;         /* how many the nest had before that pass */
    bool counts_in_reals;       /* a floating-point variable is still being tried as a counter */
} LoopRun;

/* Whether an exit compares this real, or its next value. */
static bool decides_exit(const Extractor *ex, const LoopRun *run, const IrInstruction *phi) {
    const IrInstruction *const *definitions = ex->frame->function->body->definitions;
    VEC_EACH (edge, run->loop->exits) {
        const IrOperand *selector = &(*edge)->from->selector;
        const IrInstruction *test =
            (*edge)->from->edges.count == 2 && selector->kind == OPERAND_SLOT ? definitions[selector->slot] : NULL;
        for (size_t k = 0; test && test->opcode == IR_FCMP && k < test->operand_count; k++) {
            const IrInstruction *tested =
                test->operands[k].kind == OPERAND_SLOT ? definitions[test->operands[k].slot] : NULL;
            if (tested && tested->opcode != IR_PHI && tested->operand_count && tested->operands[0].kind == OPERAND_SLOT)
                tested = definitions[tested->operands[0].slot];
            if (tested == phi)
                return true;
        }
    }
    return false;
}

/* Whether it counts the loop's iterations. */
static bool controls(const LoopRun *run, const Carried *carried) {
    return (carried->phi && carried->phi->is_counter) || expr_mentions(run->goes_on, carried->variable);
}

static void find_carried(Extractor *ex, LoopRun *run) {
    const IrBlock *header = run->loop->header;
    run->carried = (CarriedList){0};
    VEC_EACH (phi, header->instructions)
        if (phi->opcode == IR_PHI)
            VEC_PUSH(&ex->scratch, run->carried,
                     (Carried){.phi = phi, .type = phi->type, .first = phi_value(ex, phi, header, ENTRIES_FORWARD)});
    VEC_EACH (write, *run->writes)
        if (write->type) {
            Value first = memory_read(ex, write->object, expr_constant(ex->pool, write->offset), write->type);
            VEC_PUSH(&ex->scratch, run->carried,
                     (Carried){.object = write->object, .offset = write->offset, .type = write->type, .first = first});
        }
    VEC_EACH (carried, run->carried)
        if (ir_is_scalar_integer(carried->type)) {
            if (!carried->first.expr || carried->first.expr->kind == EXPR_UNKNOWN)
                carried->first = opaque_value(ex, carried->first, carried->type);
            const SourceType *declared = carried->phi && carried->phi->variable ? carried->phi->variable->type : NULL;
            if (declared && declared->is_unsigned)
                carried->first = integer_unsigned(ex, carried->first, carried->type);
            carried->variable = expr_fresh(ex->pool, EXPR_VARIABLE, false);
            map_put(&ex->scratch, &ex->stand_ins, carried->variable, carried->first.expr);
        } else if (run->counts_in_reals && carried->phi && carried->type->kind == IR_FLOAT &&
                   carried->type->bits >= 32 && decides_exit(ex, run, carried->phi)) {
            carried->first.expr = real_sixteenths(ex, carried->first);
            carried->variable = carried->first.expr ? expr_fresh(ex->pool, EXPR_VARIABLE, false) : NULL;
        }
}

static int64_t least_stored(const LoopRun *run, const Object *table) {
    VEC_EACH (stored, run->tables)
        if (stored->table == table)
            return stored->least;
    return 0;
}

/* Whatever the loop overwrites without its value being followed is unknown inside it and after it. */
static void forget_overwritten(Extractor *ex, const LoopRun *run, uint32_t in_loops) {
    VEC_EACH (write, *run->writes) {
        if (write->is_pointer && in_loops)
            pointers_forget(ex, write->object, write->offset, write->bytes,
                            run->node ? least_stored(run, write->object) : 0);
        else if (write->clobbered)
            memory_clobber(ex, write->object, write->clobbered, in_loops);
        else if (!write->type && !write->is_pointer)
            memory_fill(ex, write->object, write->offset, write->bytes, false);
    }
}

static bool knows_write(const LoopRun *run, const Write *write) {
    VEC_EACH (old, *run->writes)
        if (old->object == write->object && old->offset == write->offset && old->bytes == write->bytes &&
            old->clobbered == write->clobbered && !old->type == !write->type && old->is_pointer == write->is_pointer)
            return true;
    return false;
}

/* Adds the writes since `from` that were not known. Returns whether there were any. A store that the probe did not see,
 * as through a pointer that moves to another object, cannot be followed from one iteration to the next. */
static bool learn_writes(Extractor *ex, const LoopRun *run, size_t from) {
    size_t known = run->writes->count;
    for (size_t k = from; k < ex->writes.count; k++) {
        Write write = ex->writes.items[k];
        bool is_kept = write.object->block && write.object->reused_depth < ex->depth && write.object->block != ex->zero;
        ex->steps += run->writes->count / 16;
        if (!(write.object->born <= run->began || is_kept) || write.object->is_scratch || knows_write(run, &write))
            continue;
        if (run->node && write.type && write.type->kind == IR_INTEGER)
            write = (Write){.object = write.object, .clobbered = CLOBBERED_INTEGERS};
        if (!knows_write(run, &write))
            VEC_PUSH(&ex->scratch, *run->writes, write);
    }
    return run->writes->count > known;
}

static Value value_in_iteration(Extractor *ex, const LoopRun *run, const Carried *carried) {
    Value value = {
        .source = carried->scalar, .data_bits = carried->next.data_bits, .is_set_up = carried->first.is_set_up};
    if (!carried->variable)
        value.varies = carried->first.varies | varies_with_starts(ex, &run->carried) | 1U << (ex->depth - 1);
    else if (!run->node)
        value.expr = carried->type->bits == 1 ? expr_at_least(ex->pool, carried->variable, ex->one) : carried->variable;
    else
        value.expr =
            expr_substitute(ex->pool, carried->closed, run->counter, expr_sub(ex->pool, run->iterator, run->lower));
    if (value.expr && run->node && carried->type->bits == 1)
        value.expr = expr_at_least(ex->pool, value.expr, ex->one);
    /* A narrow counter that controls the loop cannot have wrapped; any other may be meant to. */
    value.may_wrap = run->node && carried->variable && !controls(run, carried);
    value.is_modular = carried->first.is_modular || carried->next.is_modular;
    if (carried->variable && carried->type->kind == IR_FLOAT)
        value = real_counter(ex, value, carried->type);
    if (!ir_is_scalar_integer(carried->type) && !run->node)
        value.source = &ex->probe_node;
    return value;
}

static void set_carried(Extractor *ex, const Carried *carried, Value value) {
    if (carried->phi)
        ex->frame->values[carried->phi->slot] = value;
    else
        memory_write(ex, carried->object, expr_constant(ex->pool, carried->offset), carried->type, value);
}

static void collect_carried(Extractor *ex, LoopRun *run) {
    VEC_EACH (carried, run->carried) {
        ex->reach = run->goes_on;
        if (carried->phi) {
            carried->next = phi_value(ex, carried->phi, run->loop->header, ENTRIES_BACK);
            if (carried->variable && carried->type->kind == IR_FLOAT)
                carried->next.expr = real_sixteenths(ex, carried->next);
            continue;
        }
        const Expr *offset = expr_constant(ex->pool, carried->offset);
        carried->next = memory_read(ex, carried->object, offset, carried->type);
        ex->reach = expr_not(ex->pool, run->goes_on);
        carried->last = memory_read(ex, carried->object, offset, carried->type);
    }
}

static void collect_tables(Extractor *ex, LoopRun *run, size_t since) {
    VEC_EACH (write, *run->writes) {
        bool is_new = write->is_pointer;
        VEC_EACH (stored, run->tables)
            is_new = is_new && stored->table != write->object;
        if (is_new)
            VEC_PUSH(&ex->scratch, run->tables, (StoredPointers){.table = write->object});
    }
    VEC_EACH (stored, run->tables) {
        stored->newest = stored->table->contents.pointers;
        stored->since = since;
    }
}

/* Runs the body once. False if it wrote to places that were taken to be unchanged: it must then be run again. */
static bool run_body(Extractor *ex, LoopRun *run) {
    size_t before = ex->writes.count, revisions = ex->revisions;
    SavedContext scope = enter_loop(ex, run->node, run->iterator);
    ex->known = expr_and(ex->pool, ex->known, expr_at_least(ex->pool, run->iterator, run->lower));
    forget_overwritten(ex, run, 1U << (ex->depth - 1));
    VEC_EACH (carried, run->carried)
        set_carried(ex, carried, value_in_iteration(ex, run, carried));
    size_t prepared = ex->writes.count, since = ex->steps++;
    run_region(ex, run->loop);
    run->goes_on = entry_condition(ex, run->loop->header, ENTRIES_BACK);
    collect_carried(ex, run);
    ex->reach = run->goes_on;
    ex->loc = run->loc;
    if (run->node)
        check_recurrences(ex, &run->carried, run->counter, expr_sub(ex->pool, run->iterator, run->lower));
    bool learnt = learn_writes(ex, run, prepared) || ex->revisions > revisions;
    collect_tables(ex, run, since);
    memory_undo(ex, before);
    leave_loop(ex, scope);
    return !learnt || ex->limit_met;
}

/* A thread starts its share of a loop with values of its own, and not with those that the iteration before left. */
static void start_anywhere(Extractor *ex, const LoopRun *run) {
    VEC_EACH (carried, run->carried) {
        if (!carried->variable || carried->next.expr == carried->variable || controls(run, carried))
            continue;
        UnknownFacts facts = {UNKNOWN_CURSOR, ex->loc, ex->one, .unit = 1, .bits = carried->type->bits};
        carried->first.expr =
            expr_add(ex->pool, carried->first.expr, expr_data(ex->pool, new_unknown(ex, facts), &ex->zero, 1));
    }
}

static void probe(Extractor *ex, LoopRun *run) {
    run->node = NULL;
    run->iterator = run->counter;
    run->lower = ex->zero;
    bool settled = false;
    while (!settled) {
        find_carried(ex, run);
        ex->probes++;
        settled = run_body(ex, run);
        ex->probes--;
        VEC_EACH (carried, run->carried)
            if (carried->variable && carried->type->kind == IR_FLOAT && !carried->next.expr)
                settled = run->counts_in_reals = false;
    }
    if (openmp_shares_loop(ex))
        start_anywhere(ex, run);
    solve_recurrences(ex, run->loop, &run->carried, run->counter, run->goes_on);
    VEC_EACH (stored, run->tables)
        stored->least = pointers_least_offset(ex, stored, &run->carried, run->counter);
}

static const char *carried_name(const Carried *carried) {
    const char *name = carried->phi ? (carried->phi->variable ? carried->phi->variable->name : NULL)
                       : carried->object->array->kind == ARRAY_LOCAL && carried->object->type
                           ? carried->object->array->name
                           : NULL;
    return name && !text_starts_with(name, "__") ? name : NULL;
}

/* A Fortran `do` that has jumps in it tests a hidden count, and steps its variable last of all. */
static const Carried *stepped_last(const Extractor *ex, const LoopRun *run) {
    VEC_EACH (carried, run->carried)
        for (size_t k = 0; carried->variable && carried->phi && k < carried->phi->operand_count; k++) {
            const IrInstruction *step = ir_definition(ex->frame->function->body, &carried->phi->operands[k]);
            const IrBlock *latch = carried->phi->incoming[k];
            if (step && step->opcode == IR_ADD && latch->instructions.count && step == &VEC_LAST(latch->instructions) &&
                expr_mentions(carried->closed, run->counter) && carried_name(carried))
                return carried;
        }
    return NULL;
}

/* The variable that the exit tests: one with a closed form and a name, if there is a choice. */
static const Carried *controlling(const LoopRun *run) {
    const Carried *best = NULL;
    int best_score = 0;
    VEC_EACH (carried, run->carried) {
        if (!carried->variable || !controls(run, carried))
            continue;
        int score = 1 + (carried_name(carried) != NULL) + 2 * expr_mentions(carried->closed, run->counter) +
                    4 * !depends_on_data(carried->closed) + 8 * (carried->phi && carried->phi->is_counter);
        if (score > best_score) {
            best = carried;
            best_score = score;
        }
    }
    return best;
}

/* The iterator is the source's own variable where that steps by 1, so that `for (j = i; ...)` keeps `a[j]` free of i.
 */
static void choose_iterator(Extractor *ex, LoopRun *run, Loop *loop) {
    const Carried *control = controlling(run);
    bool is_hidden = control && !carried_name(control) && ex->frame->function->language == LANGUAGE_FORTRAN &&
                     !(control->phi && control->phi->is_counter);
    control = is_hidden && stepped_last(ex, run) ? stepped_last(ex, run) : control;
    const Expr *line[2];
    run->lower = ex->zero;
    if (control && control->type->kind != IR_FLOAT &&
        expr_polynomial_in(ex->pool, control->closed, run->counter, line, 1) == 1 && !depends_on_data(line[0]) &&
        !expr_has(line[0], EXPR_BASE)) {
        if (line[1] == ex->one)
            run->lower = line[0];
        else if (expr_is(line[1], -1) && expr_has(line[0], EXPR_ITERATOR))
            run->lower = expr_scale(ex->pool, line[0], -1);
    }
    run->iterator = expr_fresh(ex->pool, EXPR_ITERATOR, facts_show_nonnegative(ex, run->lower));
    loop->iterator = run->iterator;
    loop->lower = loop->upper = run->lower;
    if (!control || ex->frame->function->is_library)
        return;
    loop->variable = carried_name(control);
    loop->is_narrow = control->type->kind == IR_INTEGER && control->type->bits < 32;
    if (control->type->kind != IR_FLOAT && !depends_on_data(control->closed) && !expr_has(control->closed, EXPR_BASE))
        loop->variable_value =
            expr_substitute(ex->pool, control->closed, run->counter, expr_sub(ex->pool, run->iterator, run->lower));
}

/* Whether the iterators alone do not give its value. The counter of a loop whose bounds are data is left to the loop.
 */
static bool needs_scalar(const Extractor *ex, const LoopRun *run, const Carried *carried) {
    if (!carried->variable || carried->type->kind == IR_FLOAT || carried->next.source)
        return true;
    /* Data that was given a name looks like a size, and only its source tells. */
    bool starts_as_data = carried->type->kind == IR_INTEGER && carried->first.source &&
                          expr_has(carried->first.expr, EXPR_SIZE) && !map_get(&ex->read_back, carried->first.source);
    bool steps_by_data =
        carried->closed && (starts_as_data || depends_on_data(carried->closed)) && !controls(run, carried);
    return carried->has_no_closed_form ||
           (steps_by_data && (carried->first.source || depends_on_data(carried->next.expr)));
}

static void add_scalars(Extractor *ex, LoopRun *run) {
    VEC_EACH (carried, run->carried) {
        if (!needs_scalar(ex, run, carried))
            continue;
        Node *scalar = nest_new_node(ex->arena, ex->nest, NODE_SCALAR, run->loc);
        scalar->call = ex->frame->call;
        scalar->scalar = (Scalar){carried_name(carried), carried->type->precision, run->node};
        scalar->operands[0] = carried->first.source;
        scalar->immediates = emit_immediates(ex, &carried->first, 1);
        carried->scalar = scalar;
        if (carried->phi)
            VEC_PUSH(&ex->scratch, ex->variables, scalar);
        VEC_PUSH(ex->arena, run->node->loop.scalars, scalar);
    }
}

static void list_variables(Extractor *ex, const LoopRun *run, Loop *loop) {
    const StringList *aliased = &ex->frame->function->body->aliased; /* it may use them under any name */
    strings_append(ex->arena, &loop->mentioned, aliased->items, aliased->count);
    if (!ex->frame->function->is_library)
        loop->locals = run->loop->locals;
    VEC_EACH (carried, run->carried) {
        bool is_elsewhere = !carried->phi && carried->object->array->kind != ARRAY_LOCAL;
        const char *name = is_elsewhere ? carried->object->array->name : carried_name(carried);
        if (!name || ex->frame->function->is_library || text_equal(name, loop->variable) ||
            !(carried->scalar || expr_mentions(carried->closed, run->counter)))
            continue;
        SourceLoc declared = carried->phi ? carried->phi->variable->loc : carried->object->array->loc;
        VEC_PUSH(ex->arena, loop->carried, (CarriedVariable){name, is_elsewhere ? NO_LOC : declared, !carried->scalar});
    }
}

/* Whether `phi` is next a quotient or a remainder of its own value, by something other than a constant. */
static bool is_divided_round(const IrBody *body, const IrInstruction *phi) {
    for (size_t k = 0; k < phi->operand_count; k++) {
        bool is_divided = false;
        const IrInstruction *step = ir_definition(body, &phi->operands[k]);
        for (; step && step->opcode != IR_PHI && step->opcode != IR_LOAD && step->opcode != IR_CALL &&
               step->operand_count;
             step = ir_definition(body, &step->operands[0]))
            is_divided |= step->opcode >= IR_SDIV && step->opcode <= IR_UREM && step->operands[1].kind == OPERAND_SLOT;
        if (is_divided && step == phi)
            return true;
    }
    return false;
}

static bool run_for_real(Extractor *ex, LoopRun *run, Node *node) {
    bool in_library = ex->frame->function->is_library;
    node->loop = (Loop){.origin = in_library ? LOOP_LIBRARY : LOOP_SOURCE,
                        .label = in_library ? ex->frame->routine : NULL,
                        .end = in_library ? run->loc : run->loop->span.end};
    VEC_EACH (entry, run->loop->header->entries)
        if ((*entry)->from->unroll && ir_loop_contains(run->loop, (*entry)->from))
            node->loop.unroll = (*entry)->from->unroll;
    run->node = node;
    choose_iterator(ex, run, &node->loop);
    add_scalars(ex, run);
    list_variables(ex, run, &node->loop);
    run->assumptions = ex->nest->assumptions.count;
    if (!run_body(ex, run)) {
        ex->nest->assumptions.count = run->assumptions;
        return false;
    }
    VEC_EACH (carried, run->carried)
        if (carried->scalar)
            carried->scalar->operands[1] = carried->next.source;
        else if (carried->phi && node->loop.divides)
            node->loop.carries_division |= is_divided_round(ex->frame->function->body, carried->phi);
    return true;
}

static const Expr *passes_before_last(Extractor *ex, const Trips *trips) {
    return trips->is_exact ? trips->count : facts_clamp(ex, trips->count);
}

static bool accumulates(const Node *operation) {
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        if (operation->operands[k] && operation->operands[k]->kind == NODE_SCALAR)
            return true;
    return false;
}

/* Whether it is more than the reading of a bound. */
static bool does_work(const Extractor *ex, const LoopRun *run, const Node *node) {
    if (node->kind == NODE_GUARD) {
        VEC_EACH (inner, node->guard.body)
            if (does_work(ex, run, *inner))
                return true;
        return false;
    }
    if (node->kind == NODE_OPERATION)
        return operation_flops(&node->operation) > 0 || node->operation.move == MOVE_BARRIER ||
               (operation_int_ops(&node->operation) > 0 && accumulates(node));
    if (node->kind == NODE_NOTE)
        return node->note.kind == NOTE_OMITTED;
    if (node->kind != NODE_ACCESS)
        return node->kind != NODE_LOOP || node->loop.upper != node->loop.lower;
    bool reads_bound = !node->access.write && !expr_mentions(node->access.offset, run->iterator) &&
                       (precision_is_integer(node->access.element) || run->node->loop.leaves_early);
    return !reads_bound && !is_register_access(ex, node);
}

/* The test that ends a loop is made once more than its body runs, and what it takes for granted must hold then too. */
static void watch_last_pass(Extractor *ex, const LoopRun *run, const Trips *trips) {
    Node *longer = arena_copy(ex->arena, run->node, sizeof *run->node);
    longer->loop.upper = expr_offset(ex->pool, expr_add(ex->pool, run->lower, passes_before_last(ex, trips)), 1);
    for (size_t k = run->assumptions; k < ex->nest->assumptions.count; k++) {
        Assumption *assumption = &ex->nest->assumptions.items[k];
        if (assumption->loops.count && VEC_LAST(assumption->loops) == run->node &&
            expr_and(ex->pool, assumption->violated, expr_not(ex->pool, trips->in_range)) != ex->zero)
            VEC_LAST(assumption->loops) = longer;
    }
}

/* A loop that tests at its top does nothing in the pass that fails the test. Any other has that pass as one more
 * iteration, in which only what comes before the exit is run. */
static void set_bounds(Extractor *ex, const LoopRun *run, const Trips *trips) {
    Loop *loop = &run->node->loop;
    const Expr *is_last = expr_not(ex->pool, trips->in_range);
    bool has_last_pass = false;
    loop->leaves_early = trips->leaves_early;
    VEC_EACH (entry, loop->body) {
        Guard *guard = (*entry)->kind == NODE_GUARD ? &(*entry)->guard : NULL;
        if (guard)
            guard->condition = expr_assuming(ex->pool, guard->condition, trips->granted);
        if (!trips->is_assumed && (!guard || expr_and(ex->pool, guard->condition, is_last) != ex->zero))
            has_last_pass |= does_work(ex, run, *entry);
    }
    const Expr *end = expr_add(ex->pool, run->lower, has_last_pass ? passes_before_last(ex, trips) : trips->count);
    loop->upper = expr_offset(ex->pool, end, has_last_pass);
    if (!has_last_pass && !trips->is_assumed && !trips->leaves_early)
        watch_last_pass(ex, run, trips);
    VEC_EACH (entry, loop->body) {
        if ((*entry)->kind != NODE_GUARD)
            continue;
        const Expr **condition = &(*entry)->guard.condition,
                   *usually = expr_assuming(ex->pool, *condition, trips->in_range);
        *condition = has_last_pass ? expr_if(ex->pool, expr_less(ex->pool, run->iterator, end), usually,
                                             expr_assuming(ex->pool, *condition, is_last))
                                   : usually;
    }
}

typedef struct {
    const LoopRun *run;
    const Expr *leaving; /* what holds in the last pass */
    const Expr *passes;  /* before the last */
    bool is_assumed;
} Ending;

static const Expr *expr_at_end(Extractor *ex, const Ending *end, const Expr *e) {
    const LoopRun *run = end->run;
    e = expr_assuming(ex->pool, run->node ? e : with_closed_forms(ex, &run->carried, e), end->leaving);
    return expr_substitute(ex->pool, e, run->iterator, expr_add(ex->pool, run->lower, end->passes));
}

static Value value_at_end(Extractor *ex, const Ending *end, Value value, const IrType *type) {
    value.varies = value.varies & all_open_loops(ex);
    value.out_of_bounds = value.numerator = value.denominator = value.rounds_when = NULL;
    if (value.expr)
        value.expr = expr_at_end(ex, end, value.expr);
    else
        value.varies |= value_varies(ex, (Value){.expr = end->passes});
    if (value.fields) {
        Value *fields = ARENA_ARRAY(&ex->scratch, Value, type->field_count);
        for (size_t k = 0; k < type->field_count; k++)
            fields[k] = value_at_end(ex, end, value.fields[k], type->fields[k]);
        value.fields = fields;
    }
    return value;
}

/* The last exit's condition is the negation of all the others', so exactly one exit is always taken. A loop that seems
 * to take none has an assumed trip count, and then leaves by the first. */
static void take_exits(Extractor *ex, const Ending *end) {
    const Expr **last = NULL, *left = ex->reach;
    VEC_EACH (edge, end->run->loop->exits)
        if (!last && end->is_assumed && !(*edge)->is_pruned)
            last = &ex->frame->edges[(*edge)->index];
    VEC_EACH (edge, end->run->loop->exits) {
        const Expr **condition = &ex->frame->edges[(*edge)->index];
        const Expr *taken = *condition ? expr_at_end(ex, end, *condition) : ex->zero;
        *condition = expr_and(ex->pool, left, taken);
        left = expr_and(ex->pool, left, expr_not(ex->pool, taken));
        last = taken == ex->zero ? last : condition;
    }
    if (last)
        *last = expr_or(ex->pool, *last, left);
}

static void end_loop(Extractor *ex, const LoopRun *run, const Trips *trips) {
    const Expr *is_last = expr_not(ex->pool, trips->in_range), *leaving = expr_and(ex->pool, is_last, trips->granted);
    Ending end = {run, leaving == ex->zero ? is_last : leaving, passes_before_last(ex, trips), trips->is_assumed};
    VEC_EACH (result, run->loop->results) {
        Value *value = &ex->frame->values[(*result)->slot];
        *value = value_at_end(ex, &end, *value, (*result)->type);
    }
    LoopPasses passes = {&run->carried, run->iterator, run->lower, end.passes,
                         expr_and(ex->pool, trips->in_range, trips->granted)};
    forget_overwritten(ex, run, 0);
    VEC_EACH (stored, run->tables)
        pointers_end_loop(ex, stored, &passes);
    VEC_EACH (carried, run->carried) {
        Value last =
            carried->phi ? ex->frame->values[carried->phi->slot] : value_at_end(ex, &end, carried->last, carried->type);
        if (!run->node && !last.source && needs_scalar(ex, run, carried))
            last.source = &ex->probe_node;
        if (carried->clamped && carried->type->kind != IR_FLOAT)
            last.expr = expr_substitute(ex->pool, carried->clamped, run->counter, end.passes);
        bool takes_data = carried->variable && carried->next.expr && carried->next.expr->kind == EXPR_DATA;
        if (carried->phi && (carried->has_no_closed_form || takes_data) &&
            !expr_mentions(run->goes_on, carried->closed))
            last = input_after_loop(ex, carried->phi, carried->first, carried->next, last);
        set_carried(ex, carried, last);
    }
    ex->loops_ended += !ex->frame->function->is_library;
    take_exits(ex, &end);
}

/* Clang's own loop that clears the rest of an array, as in `long sizes[2] = {}`: one block, with no place and no call.
 */
static bool clears_array(const IrLoop *loop) {
    VEC_EACH (instruction, loop->header->instructions)
        if (instruction->opcode == IR_CALL || instruction->opcode == IR_LOAD || instruction->type->kind == IR_FLOAT)
            return false;
    return loop->region.count == 1 && !loop->header->loop_span.start.line && loop->header->instructions.count &&
           loop->header->instructions.items[0].type->kind == IR_POINTER;
}

static bool is_short_and_constant(Extractor *ex, const LoopRun *run, int most_passes) {
    const Expr *goes_on = with_closed_forms(ex, &run->carried, run->goes_on);
    for (int64_t pass = 0; pass <= most_passes; pass++) {
        const Expr *again = expr_substitute(ex->pool, goes_on, run->counter, expr_constant(ex->pool, pass));
        if (again != ex->one)
            return again == ex->zero;
    }
    return false;
}

static void run_unrolled(Extractor *ex, const LoopRun *run) {
    const IrBlock *header = run->loop->header;
    for (Entries entries = ENTRIES_FORWARD; entry_condition(ex, header, entries) != ex->zero; entries = ENTRIES_BACK) {
        VEC_EACH (carried, run->carried)
            if (carried->phi)
                carried->next = phi_value(ex, carried->phi, header, entries);
        VEC_EACH (carried, run->carried)
            if (carried->phi)
                set_carried(ex, carried, carried->next);
        run_region(ex, run->loop);
    }
}

void run_loop(Extractor *ex, const IrLoop *loop) {
    if (ex->depth == NEST_MAX_DEPTH) {
        give_up(ex, "loops nested 24 deep");
        return;
    }
    LoopRun run = {.loop = loop,
                   .counts_in_reals = true,
                   .loc = ex->loc,
                   .began = ex->steps++,
                   .counter = expr_fresh(ex->pool, EXPR_VARIABLE, true)};
    run.writes = map_get_pair(&ex->loop_writes, ex->frame, loop);
    if (!run.writes) {
        run.writes = ARENA_NEW(&ex->scratch, WriteList);
        map_put_pair(&ex->scratch, &ex->loop_writes, ex->frame, loop, run.writes);
    }
    probe(ex, &run);
    enum { MOST_PASSES = 8, MOST_TABLE_PASSES = 24 };
    bool fills_table = input_fills_table(ex, loop, run.writes);
    if (!ex->limit_met && (fills_table || dispatch_is_setting_up(ex) || clears_array(loop)) &&
        is_short_and_constant(ex, &run, fills_table ? MOST_TABLE_PASSES : MOST_PASSES)) {
        VEC_EACH (write, *run.writes)
            write->object->is_set_up |= fills_table;
        run_unrolled(ex, &run);
        return;
    }
    if (!ex->probes && !ex->limit_met) {
        Node *node = emit_node(ex, NODE_LOOP);
        while (!run_for_real(ex, &run, node))
            probe(ex, &run);
    }
    if (ex->limit_met)
        return;
    const Expr *goes_on = run.node ? run.goes_on : with_closed_forms(ex, &run.carried, run.goes_on);
    Trips trips = solve_trips(ex, loop, goes_on, run.iterator, run.lower);
    if (run.node)
        set_bounds(ex, &run, &trips);
    end_loop(ex, &run, &trips);
}
