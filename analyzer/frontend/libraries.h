/* libraries.h: which of the headers that a file includes belong to a library, and not to the user.
 *
 * A library's functions are followed, but are reported at the user's lines. System headers are libraries. So is a
 * header in another project than the analysed files, a project's root being a folder with a repository or a licence.
 * Where there are no roots, so is one that shares with them only a folder that is everyone's, such as /, /tmp or the
 * home folder. */
#pragma once

#include "analyzer/frontend/unit.h"

/* Lists the libraries' headers among the unit's system headers, and forgets their functions; their constants can still
 * be set. A header stays the user's if it has a comment or a pragma that Rafter acts on, or a function that is asked
 * for by name and that the user's own files lack. */
void libraries_find(Arena *arena, TranslationUnit *unit, const InputFile *file);

/* Adds the headers that libraries_find took from the user, and whose text or path may have one of the `words`. */
void libraries_mentioning(Arena *arena, const TranslationUnit *unit, const StringList *words, StringList *headers);

/* `listed` has the units' system headers for keys. */
bool libraries_hold(const Map *listed, const SourceSet *sources, const char *path);
