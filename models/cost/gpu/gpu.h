/* gpu.h: the models of machines that run each nest as a kernel, on all their cores. */
#pragma once

#include "models/cost/model.h"

extern const MachineModel gpu_model, accelerator_model;
/* For a nest that has launches of its own: see launch.h. */
extern const MachineModel launch_model;
