/* launch.h: the stages that cost a nest with launches as it is written. driver/cost.c runs them in this order. */
#pragma once

#include "models/cost/model.h"
#include "models/kernel/shape.h"

/* Whether it launches a kernel or copies to or from a device. */
bool launch_model_applies(const Nest *nest, const Target *target);

/* The shape of the launch that `scope` is or lies in; NULL on the host. */
static inline const KernelShape *study_shape(const Study *study, const Scope *scope) {
    return study->shapes[scope->index];
}
/* Whether it is the outermost of a launch's six loops, whose cost has the `gpu` figures. */
static inline bool scope_is_launch(const Scope *scope) { return node_is_launch(scope->node); }
/* The launch that `scope` is or lies in. */
static inline const Scope *scope_launch(const Scope *scope) {
    while (!scope_is_launch(scope))
        scope = scope->parent;
    return scope;
}
/* Over all its runs. */
static inline double launch_blocks(const Study *study, const Scope *launch) {
    return (double)study->measure->nodes[launch_loops(launch->node).grid[0]->id].iterations;
}

/* launch.c: sets `study->shapes` and each launch's `gpu`, with notes on what is assumed or cannot run. */
void launch_shapes_fill(Study *study);
/* requests.c: each access's flow in the first channel, and the counters in each launch's `gpu`. */
void launch_requests_fill(const Study *study, SiteTraffic *traffic);
/* flows.c: each access's flows in the other channels, and its `memory_bytes`. */
void launch_flows_fill(const Study *study, SiteTraffic *traffic);
/* time.c: `expected` of every scope, launches included and copies left out. Needs the roofline. */
void launch_time_fill(Study *study);
/* The times that it finds: of all that a scope in a launch holds, inner loops included. */
typedef struct KernelTime KernelTime;
struct KernelTime {
    CoreTime core;
    TransferTime transfer;
};
/* copies.c: `link` of every scope, whose time it adds to `expected`. */
void launch_copies_fill(const Study *study);

/* The setting's value, or 0 if there is none. -1, with `err` set, if it is no number of registers. */
int64_t launch_given_registers(const Nest *nest, const AnalysisOptions *options, Error *err);
