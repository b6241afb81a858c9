/* wording.h: a report's values as words, the same in every format. */
#pragma once

#include "models/base/quantity.h"
#include "models/report/figures.h"

/* The names that JSON and CSV use. */
const char *certainty_name(Certainty certainty);
const char *bound_name(Bound bound); /* NULL for BOUND_NONE */
const char *origin_name(Origin origin);
const char *note_kind_name(NoteKind kind);
const char *legality_name(Legality legal); /* NULL for LEGAL_UNPROVED */
const char *severity_name(Severity severity);

/* "FLOP", or "op" where there is integer work. */
const char *wording_work_unit(const Cost *cost);
Quantity wording_cores(int cores); /* "1 core" */
/* "13%", "0.4%", "<0.1%". */
Quantity wording_percent(double share);
/* "17.2 G"; below one, as --per gives, "0.25". */
Quantity wording_count(double count);
/* Operations per byte: "0.25", "inf" where nothing moves, "-" with no work. */
Quantity wording_intensity(const Cost *cost, double intensity);

/* "file.c:12"; "line 12" if it lies in `current_file`, which may be NULL. */
const char *wording_place(Arena *arena, SourceLoc loc, const char *current_file);
/* What a loop goes by: "i", "memcpy", "loop". */
const char *wording_loop(const LoopReport *loop);
/* "--set n=1,m=2", from "n=1" and "m=2"; quoted if a shell needs it. */
const char *wording_set(Arena *arena, const StringList *settings);
/* "n=2048; assuming m=64"; empty if it has no sizes. */
const char *wording_sizes(Arena *arena, const FunctionReport *function);
/* Baselines store that text, so its form is fixed. This reads back each `name=value` that was not assumed. */
StringList wording_known_sizes(Arena *arena, const char *sizes);
/* How it is taken to run: "1 core, loops as written, measured roofs". */
const char *wording_conditions(Arena *arena, const FunctionReport *function);
/* Its text, and why its output was not read if it was not. */
const char *wording_build(Arena *arena, const Build *build);
const char *wording_loop_conditions(Arena *arena, const FunctionReport *function, const LoopReport *loop);
/* "FLOPs = 2*n^3", and the like for footprint and best intensity: all but plain numbers. */
StringList wording_formulas(Arena *arena, const Cost *cost);

/* The roof: "DRAM-bound", "compute-bound", "no verdict". */
const char *wording_verdict(Arena *arena, const Cost *cost);
/* What holds it, which may be far under the roof: "DRAM", "latency". */
const char *wording_holder(Arena *arena, const Cost *cost);
/* The same as a verdict: "DRAM-bound", "under the latency ceiling". */
const char *wording_headline(Arena *arena, const Cost *cost);
/* A clause on how that holds it: "it waits on DRAM, ...". The cost must have a bound. */
const char *wording_cause(Arena *arena, const Cost *cost);
/* The verdict as a sentence in two parts: "Memory-bound:" and " DRAM limits it to ...". */
typedef struct {
    const char *lead, *rest;
} VerdictWords;
VerdictWords wording_verdict_words(Arena *arena, const Cost *cost);
/* A few sentences, that one first: what limits it, what it moves, how long it takes, what holds it back, and its
 * formulas. */
StringList wording_summary(Arena *arena, const Cost *cost);
/* Sentences on the steps that were applied: whether they are legal, and what they rely on. */
StringList wording_rewrite(Arena *arena, const FunctionReport *function);
/* "line 7: MESSAGE; REMEDY", and what goes before it: "assumed: ". */
const char *wording_note(Arena *arena, const Note *note, const char *current_file);
const char *wording_note_lead(NoteKind kind);
/* What follows a verdict in a table: "", " ~" or " ?". */
const char *wording_certainty_sign(Certainty certainty);
/* "across k (line 5)", "within t (line 3)", "between nests". */
const char *wording_reuse_carrier(Arena *arena, const ReuseWorking *step, const char *current_file);
/* A caveat about the target itself, or NULL. */
const char *wording_target_caveat(const Target *target);
