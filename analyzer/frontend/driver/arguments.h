/* arguments.h: the conventions of a command line that GCC's and LLVM's compilers share, whatever the language. */
#pragma once

#include "models/base/vec.h"

#include <stdbool.h>

/* Whether `word` matches one of the fnmatch `patterns`, which are separated by spaces. */
bool argument_matches(const char *word, const char *patterns);

/* The last flag that matches; or NULL. */
const char *flags_last(const StringList *flags, const char *patterns);

/* Whether it has only letters, digits and `_+-.`. */
bool argument_is_plain(const char *word);

/* Whether the word after `flag` belongs to it. */
bool flag_takes_next_word(const char *flag);

/* Whether it is `-x`, alone or joined to a language. Intel's `-xHost` is not. */
bool flag_names_language(const char *flag);

/* The language that the last `-x` names, which is NULL for `-x none`; `otherwise` if there is no `-x`. */
const char *flags_language(const StringList *words, const char *otherwise);

/* `path` from `folder`, spelled from the working directory if it lies there, and safe as an argument. */
const char *flags_resolve_path(Arena *arena, const char *folder, const char *path);
