/* bindings.h: a value for each of a nest's sizes and branch probabilities, and where it came from. */
#pragma once

#include "models/sizes/roles.h"

/* In order of precedence. */
typedef enum { FROM_FLAG, FROM_COMMENT, FROM_CONFIG, FROM_RECORD, FROM_SOURCE, FROM_ASSUMED } Origin;

typedef enum {
    SETTING_SIZE,
    SETTING_TRIPS,
    SETTING_TAKEN,
    SETTING_CALLS,
    SETTING_GATHER, /* within `value` elements of a point that moves through the array: 0 is ordered, INFINITY random */
    SETTING_BASIS,  /* of a recorded trip count: see recorded.h */
    SETTING_MISSED, /* the share of a recorded branch's outcomes that their history did not foretell */
} SettingKind;

/* One thing that the user said: `n=4096`, `matmul:n=64`, `trips=27`, `taken=0.1`. */
typedef struct {
    SettingKind kind;
    Origin from;
    const char *function; /* the one function that it holds for, or NULL for all */
    const char *name;     /* of a SETTING_SIZE; the callee of a SETTING_CALLS */
    SourceLoc place;      /* of the loop, branch, call or gather; a NULL file matches any, as does column 0 */
    double value;         /* of all but SETTING_SIZE and SETTING_CALLS */
    int64_t size;         /* SETTING_SIZE; never negative */
    SourceLoc said_at;    /* the comment or the line of configuration, for errors */
    int last_line;        /* of a SETTING_GATHER that is for several lines; else 0 */
    const char *formulas; /* in place of `size`, for a part of a launch: see launches.h */
} Setting;
typedef VEC(Setting) SettingList;

typedef struct {
    int64_t value;
    Origin from;
    double mean;  /* a trip count that was given with a fraction, which `value` rounds up; else 0 */
    bool follows; /* it has the value and the origin of the size that is its fallback */
} SizeValue;

typedef struct {
    double taken;
    Origin from;
    double missed; /* how often it is mispredicted; 0 where its share is only assumed */
} BranchProbability;
#define BRANCH_ASSUMED_TAKEN 0.5

/* Indexed like the nest's sizes and data branches. */
typedef struct {
    SizeValue *sizes;
    BranchProbability *branches;
    bool has_means;
    const SizeRole *roles; /* in the nest that sizes were assumed for; NULL if none was */
    SettingList gathers;   /* see gathers.h */
} Bindings;

/* Gives every size and data branch a value: from the first setting of highest precedence that names it or an alias,
 * else from its default. Other branches are taken half the time. Other sizes are FROM_ASSUMED and, like the row
 * pitches, have no value yet. Settings that match nothing are passed over: they may be meant for another function. */
Bindings bindings_given(Arena *arena, const Nest *nest, const SettingList *settings);

/* A copy of `bindings` in which size `index` is `value`, and the row pitches follow. */
Bindings bindings_with(Arena *arena, const Nest *nest, const Bindings *bindings, size_t index, int64_t value);

/* Whether `loc` is on the line of a setting's `place`. Either file may be the end of the other's path. */
bool setting_is_place(SourceLoc place, SourceLoc loc);

/* Whether `setting` names anything in `nest`. */
bool setting_applies(const Setting *setting, const Nest *nest);

/* Computes an expression over sizes alone. False if it holds anything else, or overflows. */
bool bindings_evaluate(const Bindings *bindings, const Expr *e, int64_t *value);
