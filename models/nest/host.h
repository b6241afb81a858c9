/* host.h: the part of a nest that is not in its launches. */
#pragma once

#include "models/nest/nest.h"

/* Leaves the launches, the copies and the notes on what is left out, with the loops and guards around them. A note says
 * so if the host had loops of its own. */
void host_drop_work(Arena *arena, Nest *nest);
