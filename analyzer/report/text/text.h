/* text.h: a report for a person at a terminal. A few functions each get a section with a verdict in words, their loops
 * and a roofline; many get one table. A program gets its profile, alone or before those. */
#pragma once

#include "analyzer/report/view.h"
#include "models/base/text.h"
#include "models/search/comparison.h"

void text_write_report(Text *out, const Report *report, const View *view);

/* One ranked table, with a group of rows for each value of a swept size; then the conclusions and the caveats. */
void comparison_write_text(Text *out, const Comparison *comparison, const View *view);

/* The view's imported points as a table; nothing if it has none. */
void text_write_measured(Text *out, const View *view);

/* One function's section. */
void text_write_function(Text *out, const FunctionReport *function, const View *view);
