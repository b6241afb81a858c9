/* baseline.h: the findings and traffic that a project has accepted, and what has become worse since.
 *
 * A baseline holds no line numbers, and its paths start at its own folder, so it can be committed with the code. */
#pragma once

#include "analyzer/check/results.h"

typedef struct {
    const char *path;
    const char *target_name;
    const char *target; /* as for --target */
    Release release;
    DiagnosticList diagnostics;
    NestResultList nests;
} Baseline;

/* NULL, with `err` set, if it is missing or malformed. */
const Baseline *baseline_read(Arena *arena, const char *path, Error *err);

bool baseline_write(Arena *arena, const char *path, const Results *results, Error *err);

/* Marks each warning as known or new, makes errors of the new ones and only of those, and adds an error for each nest
 * whose traffic grew by more than the share `tolerance`. What may be due to another release of Rafter stays a warning,
 * with a note: a finding of a rule that the baseline's writer lacked and, under another model, anything about an
 * unchanged nest. False, with `err` set, if the targets differ. */
bool baseline_apply(Arena *arena, const Baseline *baseline, double tolerance, Results *results, Error *err);
