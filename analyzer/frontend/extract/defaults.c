/* defaults.c: what the host's launches say of a kernel that is analysed alone.
 *
 * Each function that launches it is run, without its kernels, in the same pool but with sizes of its own. Each launch
 * is then put in terms of the kernel's arguments, and what all launches agree on is kept. */
#include "analyzer/frontend/extract/kernel.h"

#include "models/base/budget.h"

#include <string.h>

enum { MOST_LAUNCHES = 8, BUDGET_SHARE = 8 };

struct LaunchSurvey {
    Extractor *kernel;
    size_t awaited, seen; /* launches of the function that is being run; and of all so far */
    const Expr *parts[LAUNCH_PART_COUNT];
    const Expr **arguments; /* constants, by parameter */
};

typedef struct {
    const Extractor *host, *kernel;
    const Value *args; /* NULL to take every size at its default */
    bool has_failed;
} Renaming;

/* The size that a parameter of the kernel is, or NULL. */
static const Expr *argument_size(const Extractor *kernel, size_t index) {
    const Expr *e = kernel->frame->values[index].expr;
    return e && e->kind == EXPR_SIZE ? e : NULL;
}

static const Expr *rename_size(ExprPool *pool, const Expr *size, void *context) {
    Renaming *renaming = context;
    for (size_t k = 0; renaming->args && k < renaming->kernel->frame->function->body->parameters.count; k++)
        if (renaming->args[k].expr == size && argument_size(renaming->kernel, k))
            return argument_size(renaming->kernel, k);
    const Size *known = &renaming->host->nest->sizes.items[size->value];
    renaming->has_failed |= !known->has_default;
    return expr_constant(pool, known->has_default ? known->default_value : 1);
}

static const Expr *for_kernel(const Extractor *host, const Expr *e, const Value *args) {
    if (!e || !is_fixed(e) || expr_has(e, EXPR_BASE))
        return NULL;
    Renaming renaming = {host, host->survey->kernel, args, false};
    e = expr_rewrite(host->pool, e, EXPR_KIND_BIT(EXPR_SIZE), rename_size, &renaming);
    return renaming.has_failed || e->kind == EXPR_UNKNOWN ? NULL : e;
}

static void agree(const LaunchSurvey *survey, const Expr **kept, const Expr *found) {
    *kept = !survey->seen || *kept == found ? found : NULL;
}

/* An argument that the host fixes may have gone into the grid, so the grid holds only while the argument has that
 * value. The same goes for the shared memory, and for a side of the block that equals the argument. */
void defaults_observe(Extractor *ex, const IrFunction *kernel, const Value *args) {
    LaunchSurvey *survey = ex->survey;
    if (kernel != survey->kernel->frame->function)
        return;
    const Expr *parts[LAUNCH_PART_COUNT];
    for (int part = 0; part < LAUNCH_PART_COUNT; part++) {
        bool is_block = part >= LAUNCH_BLOCK && part < LAUNCH_SHARED;
        const Expr *e = ex->next_launch[part];
        parts[part] = is_block && !for_kernel(ex, e, NULL) ? NULL : for_kernel(ex, e, args);
    }
    const Expr *plain[LAUNCH_PART_COUNT];
    memcpy(plain, parts, sizeof plain);
    for (size_t k = 0; k < kernel->body->parameters.count; k++) {
        const Expr *size = argument_size(survey->kernel, k), *value = size ? for_kernel(ex, args[k].expr, NULL) : NULL;
        agree(survey, &survey->arguments[k], value);
        if (!value || args[k].expr->kind == EXPR_SIZE || !survey->kernel->nest->sizes.items[size->value].used)
            continue;
        for (int part = 0; part < LAUNCH_PART_COUNT; part++)
            if (parts[part] &&
                (part < LAUNCH_BLOCK ||
                 (part == LAUNCH_SHARED ? plain[part] != ex->zero : plain[part] == value && value != ex->one)))
                parts[part] =
                    expr_select(ex->pool, expr_equal(ex->pool, size, value), parts[part], expr_constant(ex->pool, -1));
    }
    for (int part = 0; part < LAUNCH_PART_COUNT; part++)
        agree(survey, &survey->parts[part], parts[part]);
    survey->seen++;
    if (survey->awaited && ex->frame->depth == 1) /* and not one that a callee makes */
        survey->awaited--;
    if (!survey->awaited && !ex->depth)
        give_up(ex, "launches to look for");
}

/* False if it stopped before it had seen them all. */
static bool survey_caller(LaunchSurvey *survey, const IrFunction *caller, size_t launches) {
    const Extractor *kernel = survey->kernel;
    Arena arena = {0};
    Nest nest = {.name = caller->name, .loc = caller->loc, .pool = kernel->pool};
    Extractor ex = extractor_new(&arena, &nest, kernel->options);
    ex.most_steps = BUDGET_INSTRUCTIONS / BUDGET_SHARE;
    ex.most_nodes = BUDGET_NODES / BUDGET_SHARE;
    ex.survey = survey;
    survey->awaited = launches;
    extractor_run(&ex, caller, expr_pool_work(ex.pool) + BUDGET_ALGEBRA / BUDGET_SHARE);
    bool is_whole = !ex.limit_met || !survey->awaited;
    arena_release(&ex.scratch);
    arena_release(&arena);
    return is_whole;
}

void defaults_take_from_host(Extractor *ex, Launch *launch) {
    const IrFunction *kernel = ex->frame->function;
    const IrBody *stub = kernel->other_side->resolved->body;
    LaunchSurvey survey = {ex, .arguments = ARENA_ARRAY(&ex->scratch, const Expr *, kernel->body->parameters.count)};
    if (stub->callers.count > MOST_LAUNCHES)
        return;
    for (size_t first = 0, end = 0; first < stub->callers.count; first = end) {
        const IrFunction *caller = stub->callers.items[first].caller;
        while (end < stub->callers.count && stub->callers.items[end].caller == caller)
            end++;
        if (!survey_caller(&survey, caller, end - first))
            return;
    }
    for (int part = 0; part < LAUNCH_PART_COUNT; part++)
        if (survey.parts[part]) {
            launch->defaults[part] = survey.parts[part];
            sizes_mark_used(ex->nest, survey.parts[part]);
        }
    for (size_t k = 0; k < kernel->body->parameters.count; k++) {
        const Expr *value = survey.arguments[k];
        if (!value || value->kind != EXPR_CONSTANT || value->value < 0)
            continue;
        Size *size = &ex->nest->sizes.items[argument_size(ex, k)->value];
        size->has_default = true;
        size->default_value = value->value;
    }
}
