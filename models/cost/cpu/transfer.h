/* transfer.h: the time that a body's data takes on its way through a CPU's caches. */
#pragma once

#include "models/cost/model.h"

TransferTime transfer_time(const Study *study, const Scope *scope);
