#include "analyzer/frontend/extract/kernel.h"

#include <string.h>

enum { WARP_THREADS = 32 };
enum { NVPTX_SHARED = 3, NVPTX_CONSTANT = 4 }; /* address spaces */

static void place(const Extractor *ex, Object *object, int space) {
    object->array->space = space == NVPTX_SHARED     ? SPACE_SHARED
                           : space == NVPTX_CONSTANT ? SPACE_CONSTANT
                                                     : SPACE_GLOBAL;
    if (space == NVPTX_SHARED)
        object->contents =
            (Contents){.clobbered = CLOBBERED_REALS | CLOBBERED_INTEGERS, .clobbered_in = ex->kernel->grid_loops};
}

Object *kernel_place_global(Extractor *ex, Object *object) {
    RunningKernel *kernel = ex->kernel;
    place(ex, object, object->global->address_space);
    if (object->array->space != SPACE_SHARED) {
        if (kernel->has_host && !(object->global->is_constant && object->array->space == SPACE_GLOBAL))
            object->contents.clobbered = CLOBBERED_BY_CALL;
        return object;
    }
    if (object->global->is_defined)
        return object;
    object->array->bytes = NULL;
    kernel->dynamic_shared = kernel->dynamic_shared ? kernel->dynamic_shared : object;
    return kernel->dynamic_shared;
}

const Expr *kernel_lane(Extractor *ex) {
    const Expr *rank = ex->zero;
    for (int part = LAUNCH_SHARED; part-- > LAUNCH_BLOCK;)
        rank = expr_add(ex->pool, expr_mul(ex->pool, rank, ex->kernel->extents[part]), ex->kernel->indices[part]);
    return expr_floor_mod(ex->pool, rank, expr_constant(ex->pool, WARP_THREADS));
}

bool kernel_agrees(Extractor *ex, const Object *object, Value value) {
    const Expr *e = value.expr, *reach = ex->reach;
    if (!ex->kernel || object->array->space != SPACE_SHARED || !ex->frame->function->is_kernel || ex->probes ||
        ex->depth != ex->frame->loop_depth || !e || depends_on_data(e) || expr_has(e, EXPR_BASE))
        return false;
    for (int part = LAUNCH_BLOCK; part < LAUNCH_SHARED; part++) {
        if (expr_mentions(e, ex->kernel->indices[part]))
            return false;
        reach = expr_substitute(ex->pool, reach, ex->kernel->indices[part], ex->zero);
    }
    return reach == ex->one;
}

/* A thread may come after any other, so nothing that the kernel overwrites has its first value for sure. Returns
 * whether the run so far relied on such a value; if so, memory is as the next run must find it. */
static bool forget_first_values(Extractor *ex, size_t since) {
    WriteList others = {0};
    for (size_t k = since; k < ex->writes.count; k++) {
        const Write *write = &ex->writes.items[k];
        if (kernel_shares(ex, write->object) && write->object->gave_first_value && write->clobbered != CLOBBERED_REALS)
            VEC_PUSH(&ex->scratch, others, *write);
    }
    if (!others.count || ex->limit_met)
        return false;
    memory_undo(ex, since);
    VEC_EACH (write, others)
        if (write->clobbered)
            memory_clobber(ex, write->object, write->clobbered, ex->kernel->grid_loops);
        else if (!write->is_pointer)
            memory_fill(ex, write->object, write->offset, write->bytes, false);
    return true;
}

/* A structure that is passed by value lies in constant memory. OpenCL's pointers say where they point. */
static void place_parameters(Extractor *ex) {
    const IrBody *body = ex->frame->function->body;
    for (size_t k = 0; k < body->parameters.count; k++) {
        const IrParameter *parameter = &body->parameters.items[k];
        bool is_placed = parameter->copied_bytes || parameter->address_space;
        Object *object = is_placed ? object_of(ex, ex->frame->values[k].expr) : NULL;
        if (object)
            place(ex, object, parameter->copied_bytes ? NVPTX_CONSTANT : parameter->address_space);
        if (object && parameter->copied_bytes)
            object->array->bytes = expr_constant(ex->pool, parameter->copied_bytes);
    }
}

static void run_body(Extractor *ex) {
    ex->frame->facts = facts_here(ex);
    ex->frame->loop_depth = ex->depth;
    run_region(ex, NULL);
}

static void run_thread(Extractor *ex) {
    size_t writes = ex->writes.count, assumptions = ex->nest->assumptions.count;
    run_body(ex);
    if (!forget_first_values(ex, writes))
        return;
    ex->out->count = 0;
    ex->nest->assumptions.count = assumptions;
    ex->assumptions = (Map){0};
    run_body(ex);
}

/* Runs the current frame, whose parameters are set. `site` is the node that becomes the outermost loop. */
static void run_in_launch(Extractor *ex, Node *site, const Expr *const parts[LAUNCH_PART_COUNT]) {
    const IrFunction *function = ex->frame->function;
    RunningKernel kernel = {.grid_loops = ((1U << LAUNCH_AXES) - 1) << ex->depth, .has_host = ex->frame->caller};
    memcpy(kernel.extents, parts, sizeof kernel.extents);
    Launch launch = {.name = function->name,
                     .shared_bytes = parts[LAUNCH_SHARED],
                     .most_threads = function->most_threads,
                     .least_blocks = function->least_blocks};
    for (int axis = 0; axis < LAUNCH_AXES && function->required_block[axis]; axis++)
        launch.defaults[LAUNCH_BLOCK + axis] = expr_constant(ex->pool, function->required_block[axis]);
    site->loop = launch_new(ex->arena, ex->nest, arena_copy(ex->arena, &launch, sizeof launch), parts, site->loc)->loop;
    LaunchLoops loops = launch_loops(site);
    SavedContext scopes[LAUNCH_SHARED];
    for (int k = 0; k < LAUNCH_SHARED; k++) {
        int axis = LAUNCH_AXES - 1 - k % LAUNCH_AXES;
        Node *loop = (k < LAUNCH_AXES ? loops.grid : loops.block)[axis];
        loop->call = site->call;
        kernel.indices[(k < LAUNCH_AXES ? LAUNCH_GRID : LAUNCH_BLOCK) + axis] = loop->loop.iterator;
        scopes[k] = enter_loop(ex, loop, loop->loop.iterator);
        ex->known = expr_and(ex->pool, ex->known, expr_less(ex->pool, loop->loop.iterator, loop->loop.upper));
    }
    ex->kernel = &kernel;
    ex->uses_device = true;
    place_parameters(ex);
    run_thread(ex);
    ex->kernel = NULL;
    for (int k = LAUNCH_SHARED; k-- > 0;)
        leave_loop(ex, scopes[k]);
}

void kernel_run(Extractor *ex) {
    const Expr *parts[LAUNCH_PART_COUNT];
    for (LaunchPart part = 0; part < LAUNCH_PART_COUNT; part++)
        parts[part] = new_size(
            ex, (Size){.kind = SIZE_LAUNCH, .name = launch_part_name(part), .loc = ex->loc, .bits = 32, .used = true});
    run_in_launch(ex, emit_node(ex, NODE_LOOP), parts);
}

void kernel_launch(Extractor *ex, const IrFunction *function, const Expr *const parts[LAUNCH_PART_COUNT],
                   const KnownCall *call) {
    Frame *frame = call_frame(ex, function, call);
    Node *site = emit_node(ex, NODE_LOOP);
    SourceLoc loc = ex->loc;
    ex->frame = frame;
    run_in_launch(ex, site, parts);
    ex->frame = frame->caller;
    ex->instruction = call->instruction;
    ex->loc = loc;
}
