/* setting.h: sizes, trip counts and branch frequencies as users type them, in a flag, a comment or a file.
 * Each function returns false, with `err` set, on text that is malformed or could be read in two ways. */
#pragma once

#include "models/sizes/bindings.h"

/* What the user says that one call of a function with no body costs. */
typedef struct {
    const char *function;
    int64_t flops;
} DeclaredCost;

/* 4096, 1e6, 1.5e6, 1_000_000, 0x100, 2^20, 1<<20, 4Ki, true, and products such as 3*2^20. Never negative. Refuses 4k
 * (1000 or 1024?), 1.000 and 010. `at` is the place for the error. */
bool setting_parse_size(const char *text, SourceLoc at, int64_t *size, Error *err);
/* The same into a setting that has its name. No size is negative, so `lbound(a)=-2` becomes `-lbound(a)=2`. */
bool setting_parse_own_size(Arena *arena, Setting *setting, const char *text, SourceLoc at, Error *err);

/* A mean trip count (27, 4.5, 2^10) for SETTING_TRIPS, a frequency (0.1, 10%, 1/3) for SETTING_TAKEN, or a pattern
 * (ordered, random, 2e4) for SETTING_GATHER. */
bool setting_parse_value(SettingKind kind, const char *text, SourceLoc at, double *value, Error *err);

typedef struct {
    const char *name, *value;
} Assignment;
typedef VEC(Assignment) AssignmentList;

/* Splits `n=4096, m = 64 k=3` at commas and spaces, and appends the parts. */
bool setting_split(Arena *arena, const char *text, SourceLoc at, AssignmentList *assignments, Error *err);

/* Parses a list of `[FUNCTION:]NAME=SIZE` for SETTING_SIZE, and otherwise of `[FILE:]LINE=VALUE`. Each setting that it
 * appends starts as a copy of `pattern`, which gives the kind, the origin and the place where it was said. */
bool settings_parse(Arena *arena, const char *text, Setting pattern, SettingList *settings, Error *err);

/* How messages speak of what a setting for a line is about. */
typedef struct {
    const char *key;    /* "trips" */
    const char *noun;   /* "loop" */
    const char *phrase; /* "loop whose trip count depends on data" */
} SettingSubject;
const SettingSubject *setting_subject(SettingKind kind);

/* The places in `nest` that a setting of this kind, which is not SETTING_SIZE, could be for. */
typedef VEC(SourceLoc) SourceLocList;
SourceLocList setting_places(Arena *arena, SettingKind kind, const Nest *nest);
