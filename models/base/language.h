/* language.h: how a source language spells and compares names. */
#pragma once

#include <stdbool.h>

/* C stands for its whole family. */
typedef enum { LANGUAGE_C, LANGUAGE_FORTRAN } Language;

/* Fortran's names are the same in either case, and with or without blanks. Either may be NULL, which equals only NULL.
 */
bool language_same_name(Language language, const char *a, const char *b);
