/* core.h: a body's time in a CPU's core, where loads, stores and loop control compete with the arithmetic. */
#pragma once

#include "models/cost/model.h"

CoreTime core_time(const Study *study, const Scope *scope);
