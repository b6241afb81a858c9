/* incore.h: the time that a body takes in a core, from its demand on each resource. The machines' models share this. */
#pragma once

#include "models/cost/model.h"

/* The seconds for which each resource is busy, and the sites that do most to keep it so. */
typedef struct {
    double arithmetic, convert, divide, special, matrix;
    double loads, stores, issue, stepping;
    double locks; /* with which nothing overlaps */
    const Site *lock, *converter, *divider, *function, *scattered;
    bool runs_in_stretches; /* the body is so long that its loads, arithmetic and stores overlap only in part */
} Demand;

/* Adds an operation's time in the pipes, with `lanes` elements to an instruction. Returns how many it issues. */
double demand_operation(const Study *study, const Site *site, double lanes, Demand *demand);
/* Adds `seconds` to one resource's `total`, and makes `site` its `cause` if that is more than all before. */
void demand_charge(double *total, const Site **cause, const Site *site, double seconds);
double demand_seconds(const Study *study, const Demand *demand);

/* `narrow` is the demand without SIMD. `wide`, the demand with it, applies if `simd` allows and it is no slower. */
CoreTime incore_time(const Study *study, const Scope *scope, const Simd *simd, const Demand *narrow,
                     const Demand *wide);
/* With full vectors, and with loads, stores and loop control hidden behind the arithmetic. */
CoreTime incore_arithmetic_time(const Study *study, const Scope *scope);
/* Records a bottleneck, but for its reason, if `seconds` is noticeably more than `builds_on` and than the roof's. */
bool incore_note(CoreTime *time, CeilingKind kind, double seconds, double builds_on, SourceLoc loc);
