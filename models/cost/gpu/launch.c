#include "models/cost/gpu/launch.h"

#include "models/base/quantity.h"

static void find_device_use(Node *node, void *context) {
    *(bool *)context |= node_is_launch(node) || node_is_copy(node);
}

bool launch_model_applies(const Nest *nest, const Target *target) {
    bool found = false;
    if (target->kind == DEVICE_GPU)
        nodes_walk(&nest->body, find_device_use, &found);
    return found;
}

int64_t launch_given_registers(const Nest *nest, const AnalysisOptions *options, Error *err) {
    const Setting *setting = launch_setting(&options->settings, nest, KEY_REGISTERS);
    LaunchValues said = {0};
    if (setting && !launch_setting_values(setting, nest, options->bindings, &said, err))
        return -1;
    if (!setting || said.values[0] > 0)
        return said.values[0];
    error_set(err, setting->said_at, "a thread cannot have 0 registers");
    error_remedy(err, "give the number that `ptxas -v` prints, or leave it out to have it estimated");
    return -1;
}

static void note_shape(const Study *study, const Scope *scope, const KernelShape *shape) {
    Arena *arena = study->arena;
    const Nest *nest = study->outline->nest;
    SourceLoc loc = scope->node->loc;
    if (error_is_set(&shape->failure)) {
        notes_add(study, scope, note_new(NOTE_LAUNCH_FAILS, loc, shape->failure.message, shape->failure.remedy));
        return;
    }
    size_t shared = launch_size(nest, LAUNCH_SHARED);
    if (shared != SIZE_MAX && study->options->bindings->sizes[shared].from == FROM_ASSUMED)
        notes_add(
            study, scope,
            launch_assumed_note(arena, &nest->sizes.items[shared], study->options->bindings->sizes[shared].value));
    if (shape->varies)
        notes_add(study, scope,
                  note_new(NOTE_KERNEL_ASSUMED, loc,
                           "this launch changes from run to run; its occupancy is that of the largest", NULL));
    double usual = GPU_FIGURE(study->machine.target, most.shared_bytes);
    if ((double)shape->shared_bytes > usual)
        notes_add(study, scope,
                  note_new(NOTE_TARGET_CAVEAT, loc,
                           arena_printf(arena, "a block has over %s of shared memory only if the host asks for it",
                                        quantity_bytes(usual).text),
                           "set `cudaFuncAttributeMaxDynamicSharedMemorySize` before the launch"));
}

static bool holds_host_work(const Study *study, const Scope *scope) {
    SITES_EACH (site, study->outline, scope)
        if (site->scope == scope && site->runs > 0 && site_is_operation(site) &&
            operation_flops(&site->node->operation))
            return true;
    return false;
}

void launch_shapes_fill(Study *study) {
    const Outline *outline = study->outline;
    int64_t registers = launch_given_registers(outline->nest, study->options, &(Error){0});
    study->shapes = ARENA_ARRAY(study->arena, const KernelShape *, outline->scopes.count);
    VEC_EACH (item, outline->scopes) {
        const Scope *scope = *item;
        if (!scope->node)
            continue;
        study->shapes[scope->index] = study_shape(study, scope->parent);
        if (!scope_is_launch(scope) && !study_shape(study, scope) && holds_host_work(study, scope))
            notes_add(study, scope,
                      note_new(NOTE_KERNEL_OMITTED, scope->node->loc,
                               "this loop runs on the host, whose speed is not known; it is costed as if on the device",
                               NULL));
        if (!scope_is_launch(scope))
            continue;
        const KernelShape *shape = study->shapes[scope->index] =
            shape_of(study->arena, outline->nest, scope->node, study->options->bindings, study->machine.target,
                     registers > 0 ? registers : 0);
        KernelCost *gpu = arena_copy(study->arena, &(KernelCost){shape, NAN, NAN, NAN, NAN, NAN, NULL, 0}, sizeof *gpu);
        study_cost(study, scope)->gpu = gpu;
        if (nest_is_kernel(outline->nest))
            study->costs[0]->gpu = gpu;
        if (scope->runs > 0)
            note_shape(study, scope, shape);
    }
}
