/* check.h: from source files to results, each file or group of files in a process of its own. */
#pragma once

#include "analyzer/advice/rules.h"
#include "analyzer/check/results.h"
#include "analyzer/pipeline.h"

typedef struct {
    PipelineRequest pipeline;
    RuleOptions rules;
    bool one_by_one;     /* each file is analysed by itself, as a compiler sees it */
    bool may_be_program; /* but a few files with one `main` between them are analysed together */
    bool keeps_nests;    /* the results need every function's nests, as a baseline does */
    double most_seconds; /* for one of those, or else for each file of the group; 0: five minutes */
} CheckRequest;

/* The target as --target or .rafter.yaml names it; NULL for the host. */
const char *check_named_target(Arena *arena, const PipelineRequest *request);

/* Adds to `results`. Whatever befalls a file, a crash and a time-out included, becomes one of their errors. */
void check_run(Arena *arena, const CheckRequest *request, const Target *target, Results *results);

/* Adds the results that earlier runs saved: files, or folders that hold files named *.rafter.json. `rules` switches
 * findings off, and makes errors of warnings. False, with `err` set, if any cannot be read. */
bool check_merge(Arena *arena, const StringList *paths, const RuleOptions *rules, Results *results, Error *err);

/* Where, in `folder`, the results for one source file are saved. */
const char *check_results_path(Arena *arena, const char *folder, const char *source_path);
