/* reach.h: the globals that a function or its callees name. */
#pragma once

#include "analyzer/frontend/ir/ir.h"
#include "models/base/map.h"

/* By symbol. The units need not be linked. A call through a pointer is taken to reach the functions that are named. */
Map reach_globals(Arena *arena, const IrFunction *function, IrUnit *const *units, size_t unit_count);
