/* branches.h: the cycles that a scalar body loses to branches on data which a record says are hard to predict. */
#pragma once

#include "models/cost/model.h"

typedef struct {
    double cycles;
    const Site *worst;  /* the comparison that loses most; NULL if none does */
    double worst_share; /* of its outcomes that are missed */
} Mispredictions;

Mispredictions branches_missed(const Study *study, const Scope *scope);
/* Says where a branch that is taken to be predicted would otherwise double the function's time. */
void branches_remark(const Study *study);
/* The end of each run is missed where a loop's length varies, as a recorded mean with a fraction shows. */
double branches_exit_cycles(const Study *study, const Scope *scope);
