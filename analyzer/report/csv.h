/* csv.h: a report as one table, with a row for each function and each loop. docs/json.md lists the columns. */
#pragma once

#include "analyzer/report/view.h"
#include "models/base/text.h"
#include "models/report/report.h"

void csv_write_report(Text *out, const Report *report, const View *view);
