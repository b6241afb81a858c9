/* target_report.h: the hardware database, as `rafter targets` shows it. */
#pragma once

#include "analyzer/system/terminal.h"
#include "models/base/text.h"
#include "models/target/target.h"

/* `name` is what --target takes, which for a user's file need not be the name inside it. */
typedef struct {
    const char *name;
    const Target *target;
} ListedTarget;
typedef VEC(ListedTarget) TargetListing;

/* With `nominal`, roofs and ridges are the data sheet's wherever it has them. */
void target_list_text(Text *out, const Terminal *terminal, const TargetListing *targets, bool nominal);
void target_list_json(Text *out, const TargetListing *targets, bool nominal);
void target_list_csv(Text *out, const TargetListing *targets, bool nominal);

/* With `explain`, every figure follows, with its basis and source. */
void target_show_text(Text *out, const Terminal *terminal, const Target *target, bool nominal, bool explain);
void target_show_json(Text *out, const Target *target, bool nominal);
void target_show_csv(Text *out, const Target *target);

/* The JSON Schema of target files, for editors. */
void target_schema_json(Text *out);
