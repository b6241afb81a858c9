/* usage.h: what a piece of C or C++ text does with its variables. Where it cannot tell, a variable is needed. */
#pragma once

#include "analyzer/patch/words.h"

typedef struct {
    StringList declared;
    StringList redeclared; /* more than once */
    StringList changed;    /* declared, assigned or incremented, or their address is taken */
    StringList outer;      /* those of `changed` that are declared outside the text */
    StringList needed;     /* used where nothing here is sure to have given them a value */
} Usage;

/* The text may also be the rest of a function from some statement on, with braces that it did not open. */
Usage words_usage(Arena *arena, const char *text);
