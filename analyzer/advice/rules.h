/* rules.h: the kinds of finding, and which of them are switched on. */
#pragma once

#include "models/base/arena.h"
#include "models/base/error.h"
#include "models/base/language.h"

typedef enum {
    RULE_STRIDED_ACCESS,
    RULE_CACHE_CONFLICT,
    RULE_LOST_REUSE,
    RULE_FUSABLE_LOOPS,
    RULE_LOW_CEILING,
    RULE_MEMORY_BOUND,
    RULE_NOT_VECTORIZED,
    RULE_THREAD_OVERHEAD,
    RULE_LOAD_IMBALANCE,
    RULE_FALSE_SHARING,
    RULE_UNCOALESCED,
    RULE_BANK_CONFLICT,
    RULE_LOW_OCCUPANCY,
    RULE_TRANSFER_BOUND,
    RULE_ASSUMED_SIZES, /* the summary of what was held back */
    RULE_OVER_BUDGET,   /* the summary of what was not examined in full */
    RULE_COUNT,
} Rule;

typedef struct {
    const char *name;    /* `strided-access` */
    const char *summary; /* one sentence */
    const char *remedy;  /* the usual one, in one sentence */
} RuleInfo;

const RuleInfo *rule_info(Rule rule);
/* False, with `err` set at `said_at` and the nearest names as its remedy, if there is no such rule. */
bool rule_from_name(Arena *arena, const char *name, SourceLoc said_at, Rule *rule, Error *err);

typedef enum { RULE_AS_CONFIGURED, RULE_ON, RULE_OFF } RuleSwitch;

/* What the command line says; it overrides .rafter.yaml. Zeroed, these are the defaults. */
typedef struct {
    RuleSwitch rules[RULE_COUNT];
    bool all;    /* -Wall: also what is cheap, stays in cache, only initialises, or rests on assumed sizes */
    bool werror; /* warnings that do not rest on assumed sizes become errors */
} RuleOptions;

/* Applies what follows -W: `all`, `error`, `no-error`, `RULE` or `no-RULE`. False, with `err` set, if it is none. */
bool rule_options_apply(Arena *arena, RuleOptions *options, const char *word, Error *err);

/* How the remedy of a struct of arrays begins; the array's name follows. Saved results have only its text. */
const char *rule_split_remedy(Language language);
