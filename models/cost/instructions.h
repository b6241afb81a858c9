/* instructions.h: what one operation costs. Where a target gives no figure for a slow instruction or a latency, the
 * default for its kind stands in: these only ever lower a ceiling, and never enter the bound. */
#pragma once

#include "models/cost/study.h"

/* The unit that runs an operation when all goes well. */
Engine operation_engine(const Study *study, const Site *site);
/* Operations per second that its threads reach at best. */
double operation_peak(const Study *study, const Site *site);
/* Its FLOPs or int_ops over one call, less what is hoisted. */
double operation_charged_work(const Site *site);

Instruction operation_instruction(const Operation *operation);
/* Whether it is part of a product of narrow integers. C widens those to 32 bits, and compilers seldom undo that. */
bool operation_is_widened(const Study *study, const Site *site);
/* The time that an operation takes over one call, with `lanes` elements to an instruction; infinite `lanes` mean full
 * vectors. `fused` marks a multiply or add that is half of a multiply-add. NaN if the target has no rate for it. */
double operation_seconds(const Study *study, const Site *site, double lanes, bool fused);
double operation_latency_cycles(const Machine *machine, const Operation *operation);
/* Whether the build makes a multiply and an add of a multiply-add. */
bool operation_is_split(const Study *study, const Site *site);
/* Whether the build calls the library for what could be one instruction. */
bool operation_is_called(const Study *study, const Site *site);
