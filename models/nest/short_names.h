/* short_names.h: the short ways to name a size or an array that the source reaches by a long path. */
#pragma once

#include "models/nest/nest.h"

/* Whether `pattern` is `path`, or its end after a `.`, `%`, `->` or `::`. A `*` in it stands for any text. */
bool path_ends_like(Language language, const char *path, const char *pattern);

/* How a name fits a size, closest first. */
typedef enum { FIT_OWN_NAME, FIT_ALIAS, FIT_END_OF_PATH, FIT_CALLEES_LOCAL, FIT_NONE } NameFit;
NameFit size_name_fit(const Size *size, const char *name);

/* What a name means in a nest: the sizes that it fits as closely as `fit`. */
typedef struct {
    NameFit fit;       /* FIT_NONE if it fits no size */
    bool is_ambiguous; /* it is a short form of several names, and so means none */
    bool only_used;    /* a short form passes over the sizes that shape nothing, if it fits any other */
} SizeMeaning;
SizeMeaning size_meaning(const Nest *nest, const char *name);
/* Whether `size` is among them, even if they are ambiguous. */
bool size_is_candidate(const Size *size, const char *name, SizeMeaning meaning);

/* The shortest end of its path that means `size` alone. */
const char *size_short_name(const Nest *nest, const Size *size);
