/* cpu.h: the models of machines that run the loops as a C compiler translates them, on one core unless told otherwise.
 */
#pragma once

#include "models/cost/model.h"

extern const MachineModel cpu_model, microcontroller_model;
