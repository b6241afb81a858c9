/* flag_table.h: what is known of each flag in GCC's and Clang's spelling. A flag that is in no list could mean
 * anything. */
#pragma once

#include <stdbool.h>

typedef enum {
    FLAG_UNKNOWN,
    FLAG_SWITCH,     /* changes the language or the platform, and can neither run, load nor write anything */
    FLAG_UNWANTED,   /* about output, optimisation or instrumentation: Clang never gets it */
    FLAG_NO_BEARING, /* leaves the meaning of the code alone: Clang gets it only if the user typed it */
} FlagClass;

FlagClass flag_class(const char *word);
/* Whether it changes the code that GCC or Clang makes of a loop, and is safe to give to either. */
bool flag_steers_optimiser(const char *word);
