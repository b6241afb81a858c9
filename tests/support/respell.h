/* respell.h: changes to any C or C++ text that keep its meaning. */
#pragma once

#include "models/base/vec.h"

/* With spaces, line breaks and comments around its punctuation, except in preprocessor lines. */
const char *respell_spacing(Arena *arena, const char *text);
/* With other names for these identifiers, which sort in another order. */
const char *respell_names(Arena *arena, const char *text, const StringList *names);
/* Adds each identifier of `text` once. */
void respell_list_names(Arena *arena, const char *text, StringList *names);
