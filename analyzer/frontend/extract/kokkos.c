/* kokkos.c: Kokkos's runtime, which allocates Views, counts references to them and waits. The loops of its policies
 * come from clang/stand_ins/Kokkos_Core.hpp. */
#include "analyzer/frontend/extract/dispatch.h"

#include "analyzer/frontend/extract/library.h"

#include <string.h>

static const char size_key = 0, call_key = 0; /* their addresses are keys among the extractor's allocations */

static bool give_true(Extractor *ex, const IrFunction *function, KnownCall *call) {
    (void)function;
    call->result.expr = ex->one;
    return true;
}

static bool give_this(Extractor *ex, const IrFunction *function, KnownCall *call) {
    (void)ex;
    (void)function;
    call->result = call_argument(call, 0);
    return true;
}

static bool read_clock(Extractor *ex, const IrFunction *function, KnownCall *call) {
    (void)function;
    library_keep_order(ex);
    call->result = opaque_value(ex, (Value){.varies = all_open_loops(ex)}, call->instruction->type);
    return true;
}

/* References are not counted, so no block is ever freed. That matters only if the same code allocates again. */
static void doubt_reuse(Extractor *ex) {
    const Frame *user = ex->frame;
    while (user->caller && user->function->is_library)
        user = user->caller;
    const Frame *earlier = map_get_pair(&ex->allocations, user->function, &call_key);
    if (ex->depth || (earlier && earlier != user))
        emit_note(ex, NOTE_BLOCK_ASSUMED, NULL, "allocate the View once",
                  "this View is assumed not to get the memory of an earlier one");
    map_put_pair(&ex->scratch, &ex->allocations, user->function, &call_key, user);
}

/* The block stands for its record too, of which nothing else is then read or written. */
static bool allocate(Extractor *ex, const IrFunction *function, KnownCall *call) {
    (void)function;
    Value bytes = call_argument(call, call->count - 1);
    KnownCall plain = {"malloc", call->name, call->instruction, &bytes, .count = 1};
    if (!bytes.expr || !call_heap(ex, &plain))
        return false;
    call->result = plain.result;
    map_put_pair(&ex->scratch, &ex->allocations, object_of(ex, plain.result.expr), &size_key, bytes.expr);
    doubt_reuse(ex);
    return true;
}

/* Each team gets the same scratch memory as the one before it on that thread. */
static bool take_scratch(Extractor *ex, const IrFunction *function, KnownCall *call) {
    (void)function;
    Object *block = allocate_object(ex, ARRAY_HEAP, NULL);
    block->is_freed = true;
    call->result.expr = block->base;
    return true;
}

/* `PerTeam(bytes)` only reserves scratch memory, where `PerTeam(team)` has a body. */
static bool skip_if_bodiless(Extractor *ex, const IrFunction *function, KnownCall *call) {
    return !function->body && dispatch_skip(ex, function, call);
}

/* The functor that gives a new View its values is made only if they are wanted. */
static bool initialise(Extractor *ex, const IrFunction *function, KnownCall *call) {
    for (size_t k = 1; k < call->count; k++) {
        const Object *block = call->args[k].expr ? object_of(ex, call->args[k].expr) : NULL;
        const Expr *bytes = block ? map_get_pair(&ex->allocations, block, &size_key) : NULL;
        if (!bytes)
            continue;
        if (strstr(function->name, ", false>::"))
            emit_note(ex, NOTE_CALL_ASSUMED, NULL, NULL, "the elements of this View are assumed to start as zeros");
        size_t first_node = ex->nest->node_count;
        bulk_write(ex, "memset", call->args[k], NULL, (Value){.expr = ex->zero}, (Value){.expr = bytes});
        if (!strstr(function->name, "Kokkos::Serial"))
            dispatch_share(ex, first_node);
    }
    return true;
}

/* On reals it is a loop that tries again after a collision; one try counts, as under `omp atomic`. */
static bool add_atomically(Extractor *ex, const IrFunction *function, KnownCall *call) {
    const IrType *type = call->count == 2 ? call->instruction->operands[1].type : NULL;
    if (!type || type->kind != IR_FLOAT || type->lanes != 1)
        return false;
    call->result = access_load(ex, call->args[0], type, (AccessFlags){0});
    IrOpcode opcode = symbol_matches("*_sub *_sub<*", function->name) ? IR_FSUB : IR_FADD;
    access_store(ex, call->args[0], type, real_binary(ex, opcode, type, call->result, call->args[1]), (AccessFlags){0});
    return true;
}

const DispatchRow kokkos_rows[] = {
    {allocate, "Kokkos::Impl::SharedAllocationRecord<*>::allocate Kokkos::kokkos_malloc<*"},
    {give_this, "Kokkos::Impl::SharedAllocationRecord<*>::data Kokkos::Impl::ViewValueFunctor<*>::operator="},
    {initialise, "Kokkos::Impl::ViewValueFunctor<*>::ViewValueFunctor*"},
    {take_scratch, "Kokkos::ScratchMemorySpace<*>::get_shmem*"},
    {skip_if_bodiless, "Kokkos::PerTeam Kokkos::PerThread"},
    {give_true, "Kokkos::is_initialized Kokkos::*::impl_is_initialized Kokkos::OpenMP::impl_thread_pool_size"},
    {add_atomically, "Kokkos::atomic_add Kokkos::atomic_add<* Kokkos::atomic_fetch_add Kokkos::atomic_fetch_add<* "
                     "Kokkos::atomic_sub Kokkos::atomic_sub<* Kokkos::atomic_fetch_sub Kokkos::atomic_fetch_sub<*"},
    {read_clock, "Kokkos::Timer::*"},
    {dispatch_skip,
     "Kokkos::Impl::ViewValueFunctor<*>::construct_shared_allocation* Kokkos::Impl::ViewValueFunctor<*>::~* "
     "Kokkos::Impl::SharedAllocationTracker::* Kokkos::Impl::ViewTracker<* Kokkos::kokkos_free<* "
     "Kokkos::Impl::runtime_check_rank* Kokkos::View<*>::label Kokkos::HostSpace::HostSpace "
     "Kokkos::initialize Kokkos::finalize Kokkos::ScopeGuard::* Kokkos::InitArguments::* "
     "Kokkos::InitializationSettings::* Kokkos::print_configuration Kokkos::fence Kokkos::*::fence "
     "Kokkos::team_policy_check_valid_storage_level_argument Kokkos::memory_fence Kokkos::Profiling::* "
     "Kokkos::Tools::* Kokkos::Serial::Serial "
     "Kokkos::OpenMP::OpenMP Kokkos::Impl::HostSharedPtr<* Kokkos::*>::set_auto_chunk_size"},
    {dispatch_set_up, "Kokkos::Impl::TeamPolicyInternal<*>::TeamPolicyInternal Kokkos::MDRangePolicy<* "
                      "Kokkos::Impl::to_array_potentially_narrowing<*"},
    {dispatch_doubt, "Kokkos::Impl::Parallel*>::execute"},
    {0},
};
