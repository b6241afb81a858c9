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

/* launch.c: sets `study->shapes` and each launch's `gpu`, with notes on what is assumed or cannot run. */
void launch_shapes_fill(Study *study);
/* requests.c: each access's flow in the first channel, and the counters in each launch's `gpu`. */
void launch_requests_fill(const Study *study, SiteTraffic *traffic);
/* flows.c: each access's flows in the other channels, and its `memory_bytes`. */
void launch_flows_fill(const Study *study, SiteTraffic *traffic);
/* time.c: `expected` of every scope, launches included and copies left out. Needs the roofline. */
void launch_time_fill(const Study *study);
/* copies.c: `link` of every scope, whose time it adds to `expected`. */
void launch_copies_fill(const Study *study);

/* The setting's value, or 0 if there is none. -1, with `err` set, if it is no number of registers. */
int64_t launch_given_registers(const Nest *nest, const AnalysisOptions *options, Error *err);
