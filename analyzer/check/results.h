/* results.h: what `check` and `cc` found, gathered from any number of runs.
 *
 * Each run hands its findings over as a JSON document, which is also what `--format json` prints. So one path serves
 * the files of a project, analysed side by side, and the results that a build saved on its way. */
#pragma once

#include "analyzer/check/release.h"
#include "analyzer/frontend/frontend.h"
#include "models/report/report.h"

#include <jansson.h>

/* The first line of a span. `from` and `to` count characters from 0. */
typedef struct {
    const char *text; /* NULL if it is not known */
    int from, to;
} Quote;

/* BASELINE_NONE: there is no baseline, or it cannot judge this finding. */
typedef enum { BASELINE_NONE, BASELINE_KNOWN, BASELINE_NEW } BaselineState;

/* The finding's `loop` is not set. */
typedef struct {
    Finding finding;
    Quote quote;
    const char *code; /* a hash of the text of its loop nest that white space does not change */
    BaselineState state;
    size_t program; /* which of the merged programs its `time_share` is a share of */
} Diagnostic;
typedef VEC(Diagnostic) DiagnosticList;

typedef struct {
    const char *level;
    double bytes;
} LevelTraffic;

/* An outermost loop of a function. */
typedef struct {
    SourceLoc loc;
    int last_line; /* 0 if it is not known */
    Quote quote;
    const char *function, *code;
    const char *arrays; /* their names, sorted */
    const char *sizes;
    const char *verdict, *held_by; /* its roof, and what sets its time; saved results may lack the second */
    bool sizes_assumed;
    double iterations; /* of its innermost loops */
    double expected_seconds;
    VEC(LevelTraffic) traffic;
} NestResult;
typedef VEC(NestResult) NestResultList;

/* Start with a zeroed one, and end with results_release. */
typedef struct {
    json_t *target;    /* as in a report; NULL until a document has one */
    Release release;   /* what all the documents with a target have in common */
    json_t *functions; /* set it to an array to keep the functions' full reports */
    DiagnosticList diagnostics;
    NestResultList nests;
    size_t programs;   /* the documents that had a profile */
    const char *entry; /* NULL unless just one did */
    Profile profile;   /* of that one; its rows have no loops and no findings */
    SourceErrorList errors;
    StringList files;
    StringList function_names, size_names;
    StringList dropped_flags;   /* a sentence for each file that was read without some of its flags */
    StringList skipped_by_name; /* as in a report */
    StringList builds;          /* that the times are for */
    Map seen;
} Results;

/* document.c: these return a new reference. `report` has its findings. Unless `in_full`, a function has only its own
 * name and those of its sizes. */
json_t *document_from_run(Arena *arena, const Frontend *frontend, const Report *report, bool in_full,
                          const Error *also);
json_t *document_from_failure(Arena *arena, const char *path, const Error *err);
json_t *document_from_results(Arena *arena, const Results *results);
json_t *document_nest(const NestResult *nest);

/* Adds what is not there yet, so a header's loop counts once. False, with `err` set, if it is no such document or is
 * for another target. `origin` names it in errors. */
bool results_add(Arena *arena, Results *results, const json_t *document, const char *origin, Error *err);

/* Sorts by share of a program's time, then by file and line, after the last results_add. */
void results_sort(Results *results);
/* fold.c: sorted results as they are shown, in which a project's many `memory-bound` warnings are one, at the
 * costliest. Gates and saved results need them all. The copy borrows from `results`, and is not released. */
Results results_folded(Arena *arena, const Results *results);
void results_release(Results *results);

const char *results_target_name(const Results *results);
/* Those of this severity that a baseline does not excuse. */
size_t results_count(const Results *results, Severity severity);

/* Files are taken from `folder`, which is NULL for the working directory. Missing fields are zero. */
Diagnostic results_read_diagnostic(Arena *arena, const json_t *object, const char *folder);
NestResult results_read_nest(Arena *arena, const json_t *object, const char *folder);
