/* load.h: the stages of frontend_load, and the state that they share. */
#pragma once

#include "analyzer/frontend/extract/extract.h"
#include "analyzer/frontend/frontend.h"
#include "analyzer/frontend/ir/ir.h"
#include "analyzer/frontend/unmatched.h"

/* A function to extract, and the outcome. */
typedef struct {
    const IrFunction *chosen, *function; /* the second is that of its own copy of the unit, if it needs one */
    TranslationUnit *unit;
    SourceFunction result; /* its nest is NULL if there is nothing to show */
    bool is_refused;       /* so a setting that names nothing may be meant for it */
} ExtractionJob;

typedef struct {
    const FrontendRequest *request;
    Frontend *result;
    UnitList units;
    Map system_headers, units_by_function;
    const IrProgram *program;
    ExtractOptions options;
    VEC(ExtractionJob) jobs;
    const IrFunction *entry;
    Map covered; /* the names of the functions that the entry stands for, if they are to be skipped */
} Load;

/* load_units.c */

void load_add_errors(Arena *arena, Frontend *result, const SourceErrorList *errors);
void load_add_constants(Arena *arena, Frontend *result, const TranslationUnit *unit);
void load_units(Arena *arena, Load *load);
/* Linking changes the units, so a second program, with `changed` in place of `original`, imports them anew. */
const IrProgram *load_link(Arena *arena, Load *load, const TranslationUnit *original, const TranslationUnit *changed);
void load_declare_costs(Arena *arena, Load *load);
/* A name that fits in full comes before one that is the end of a longer one. */
const IrFunction *load_find_function(const IrProgram *program, const char *name);
/* The options for extracting from `program`. A callee that it lacks is an error, if `errors` is given. */
ExtractOptions load_options(Arena *arena, const Load *load, const IrProgram *program, SourceErrorList *errors);

/* load_choice.c */

bool load_all_compiled(const Load *load);
bool load_is_users(const IrFunction *function);
/* Returns whether every function that was named is there. */
bool load_choose_functions(Arena *arena, Load *load);

/* load_jobs.c */

/* The entry goes first, with a whole budget. */
void load_run_entry(Arena *arena, Load *load);
void load_run_others(Arena *arena, Load *load);
/* A named function that is too large to follow whole is extracted again after its callees, so that it can defer them.
 */
void load_rerun_refused(Arena *arena, Load *load);
