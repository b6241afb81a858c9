/* unit.h: one translation unit on its way from text to IR. For the front end's own use. */
#pragma once

#include "analyzer/frontend/frontend.h"
#include "analyzer/frontend/modules.h"

/* A constant that was compiled with a value from a setting. */
typedef struct {
    const char *name;
    int64_t value;
    SourceLoc loc;
    const FunctionSyntax *owner; /* of a local one */
} SetConstant;

typedef struct {
    SourceUnit result;
    const FrontendRequest *request;
    Compilation as_written; /* before any edit */
    SourceSet sources;
    const SourceText *main;
    const SourceSet *foreseen; /* the constructs that the first compilation marked, or NULL */
    Comments comments;
    ScopedSettingList settings; /* from flags, comments and configuration; of two that hold, the first wins */
    VEC(SetConstant) constants;
    const Error *host_error; /* why only its kernels were compiled, or NULL */
    const char *path_read;   /* if it has paths for several instruction sets, a remark on that; else NULL */
    IrUnit *ir;              /* NULL if the file did not compile */
    SourceErrorList errors;
    NoteList notes;
} TranslationUnit;

static inline Language unit_language(const TranslationUnit *unit) {
    return unit->as_written.driver ? unit->as_written.driver->family : LANGUAGE_C;
}

static inline bool unit_same_name(const TranslationUnit *unit, const char *a, const char *b) {
    return language_same_name(unit_language(unit), a, b);
}

/* unit.c: compiles and indexes the file as it is written. Whatever goes wrong is in the unit's errors. */
TranslationUnit *unit_load(Arena *arena, const FrontendRequest *request, const InputFile *file,
                           const ModuleCatalog *modules);
/* Says how the file would be compiled. False if it would not be. */
bool unit_configure(Arena *arena, const FrontendRequest *request, const InputFile *file, Compilation *compilation);
void unit_add_error(Arena *arena, TranslationUnit *unit, const Error *err, const char *details, bool is_fatal);
/* Notes the unit's dropped flags and `path_read` in a nest that `is_own`, or that reaches code in the unit's file. */
void unit_note_flags(Arena *arena, const TranslationUnit *unit, Nest *nest, bool is_own);
/* Takes the bitcode of a compilation as the unit's own. */
void unit_take_bitcode(Arena *arena, TranslationUnit *unit, const Compilation *compilation, const Compiled *compiled);
/* A new copy of its IR. NULL, with `err` set, if the bitcode cannot be read. */
IrUnit *unit_import(Arena *arena, const SourceUnit *unit, Error *err);

/* adjust.c: compiles it again if there are constants to set, unused functions to keep or templates to instantiate.
 * With `only_for`, the settings that hold for that function alone count too. */
void unit_adjust(Arena *arena, TranslationUnit *unit, const IrFunction *only_for);
/* Whether that function has settings of its own for constants that the whole file shares. */
bool unit_needs_own_copy(const TranslationUnit *unit, const IrFunction *function);
/* Whether it has the template that `name`, such as `f<float>`, would instantiate. */
bool unit_has_template(Arena *arena, const TranslationUnit *unit, const char *name);

/* settings.c */

/* Reads the comments, and lists the unit's settings. */
void unit_gather_settings(Arena *arena, TranslationUnit *unit);
/* Whether the setting holds for the function with this name and place. With a NULL name: whether it holds for all. */
bool unit_setting_holds(const TranslationUnit *unit, const ScopedSetting *setting, const char *function, SourceLoc loc);
/* Of a setting for a line: the last that it reaches. */
int unit_setting_last_line(const ScopedSetting *scoped);
/* The first size setting of that name that holds there, or NULL. */
const Setting *unit_find_size(const TranslationUnit *unit, const char *name, const char *function, SourceLoc loc);
/* Adds the constants that were set to the nest's sizes, and returns the settings for it. */
SettingList unit_settle_nest(Arena *arena, const TranslationUnit *unit, Nest *nest);
/* Appends what the comments of `unit` say about its loops and branches, for a nest of another unit that calls them. */
void unit_add_line_settings(Arena *arena, const TranslationUnit *unit, const Nest *nest, SettingList *settings);
/* Takes a size's setting from the functions where its name is a short form, if another that they do not call has it
 * for a full name. */
void settings_prefer_full_names(Arena *arena, Frontend *frontend);
/* For Annotator, with the unit for a context. */
bool unit_constant_value(const char *name, int64_t *value, const void *unit);
