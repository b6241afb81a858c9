/* names.h: all that is guessed from the names in the source.
 *
 * Ask only what the code's structure leaves open, and where the answer changes a result, tell the user. */
#pragma once

#include <stdbool.h>

typedef enum {
    /* Of a size: */
    NAMED_FEW, /* components, fields, a batch */
    NAMED_CHANNELS,
    NAMED_TAPS,
    NAMED_RADIUS,
    NAMED_TILE,
    NAMED_WINDOW,
    NAMED_STEP,
    NAMED_DIAGNOSTIC, /* a switch for debugging or for more output */
    /* Of an array: */
    NAMED_WEIGHTS,
    /* Of a function: */
    NAMED_INITIALISER,
    NAMED_SET_UP_OR_CHECK, /* a kernel may have such a name too, so ask only of what is not known to be repeated */
} NameGuess;

bool name_suggests(const char *name, NameGuess guess);
