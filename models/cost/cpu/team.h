/* team.h: what the threads of a CPU cost each other. */
#pragma once

#include "models/cost/model.h"

/* `scope` is the loop that a team of several threads shares, and takes `seconds` if they never wait for each other. */
TeamTime team_time(const Study *study, const Scope *scope, double seconds);
