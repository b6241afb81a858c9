/* balance.h: how evenly a team's threads share a loop. */
#pragma once

#include "models/cost/model.h"

typedef struct {
    double factor;  /* the busiest thread's work over the mean */
    bool is_uneven; /* it is the iterations that differ, and not only their number for each thread */
} TeamBalance;

TeamBalance balance_of_team(const Study *study, const Scope *team);
