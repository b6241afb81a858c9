/* confirm.h: a patch is compiled and extracted again, and held against the rewrite that it stands for. Editing text
 * cannot see through macros, references and overloading; the compiler can. */
#pragma once

#include "analyzer/frontend/frontend.h"
#include "analyzer/patch/patch.h"

typedef struct {
    const Frontend *frontend;
    const SourceFunction *function; /* one of the front end's */
} PatchedSource;

/* `rewrite` was made from `function`, at `bindings`. False, with `err` set, unless the edited text compiles and passes
 * patch_matches. No file is touched. Without edits, `*patched` is the source as it is. */
bool patch_confirm(Arena *arena, const Frontend *frontend, const SourceFunction *function, const Rewrite *rewrite,
                   const Bindings *bindings, const PatchEditList *edits, PatchedSource *patched, Error *err);

/* Whether `patched` has the rewrite's counts, and touches the same places in the first iterations of every loop. */
bool patch_matches(Arena *arena, const Rewrite *rewrite, const Bindings *bindings, const Nest *patched, Error *err);
