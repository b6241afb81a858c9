/* csv.h: a report as one table, with a row for each function and each loop. docs/json.md lists the columns. */
#pragma once

#include "analyzer/report/csv_row.h"
#include "analyzer/report/view.h"
#include "models/base/text.h"
#include "models/report/per.h"

void csv_write_report(Text *out, const Report *report, const View *view);

/* The two columns of the level called `name`, empty if `level` is NULL. They are totals if `per` is NULL. */
void csv_level_columns(CsvSheet *sheet, const char *name, const LevelCost *level, const PerFigures *per);
