/* check.h: what the commands `check` and `cc` share. */
#pragma once

#include "analyzer/check/check.h"
#include "analyzer/cli/request.h"

CheckRequest check_request_from_options(Arena *arena, const Options *options);

/* In the format that the options ask for. Text has only the diagnostics. */
/* JSON can be merged into a baseline, so it is never folded. */
Results check_shown_results(Arena *arena, const Options *options, const Results *results);
void check_write_results(Text *out, Format format, const Results *results, const Terminal *terminal);
