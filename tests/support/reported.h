/* reported.h: reads Rafter's JSON, and holds a cost in it against other figures. */
#pragma once

#include "tests/support/run.h"

/* The binary under test: the one that was built, or $RAFTER_OTHER_BINARY. */
const char *reported_binary(void);

/* As json_at; null is 0. */
double reported_number(json_t *root, const char *path);
/* The first of `items` with this `name`, or NULL. */
json_t *reported_named(json_t *items, const char *name);
bool reported_is_derived(json_t *cost);
/* What a level reads and writes. */
double reported_bytes(json_t *level);

/* What `derived` promises. `truth` has `flops`, `footprint_bytes`, perhaps `int_ops`, and for none or all of the
 * `caches` the `read_bytes` and `write_bytes` below it. The work must be equal, the footprint within 2% and two lines,
 * and the traffic within four lines and 5% or three times `error`. Returns what differs, or NULL. */
const char *reported_difference(Arena *arena, json_t *cost, json_t *truth, double error);

/* Frees the JSON of all runs so far, for tests that make thousands. */
void reported_forget(Scratch *scratch);
