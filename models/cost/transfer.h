/* transfer.h: the time that a body's data is expected to take on its way, which is more than the roofline's bound. */
#pragma once

#include "models/cost/incore.h"

typedef struct {
    double first_seconds; /* of the first level, which is the core's own loads and stores */
    double seconds;       /* of the rest */
    size_t channel;       /* the one that takes longest */
    Hold strided;         /* if misses that no prefetcher sees coming take much of it */
} TransferTime;

TransferTime transfer_time(const Study *study, const Scope *scope);
