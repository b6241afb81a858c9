/* json.h: reports as JSON. docs/json.md lists the fields. Each function returns a new reference. */
#pragma once

#include "analyzer/report/json_value.h"
#include "analyzer/report/view.h"
#include "models/report/report.h"

enum { JSON_SCHEMA = 1 };

/* { "schema", "target", "functions", "findings" } */
json_t *json_report(const Report *report, const View *view);
json_t *json_function(const FunctionReport *function, const View *view);
json_t *json_finding(const Finding *finding);
json_t *json_target_summary(const Target *target);

/* Appends { "name", "read_bytes", "write_bytes" }, and returns it, borrowed. */
json_t *json_append_level(json_t *levels, const char *name, double read_bytes, double write_bytes);
/* Adds "entry", which may be NULL, and "profile". */
void json_put_profile(json_t *object, const char *entry, const Profile *rows);
/* Adds the view's imported points, if it has any. */
void json_put_measured(json_t *object, const View *view);
