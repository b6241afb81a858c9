/* release.h: what the Rafter that wrote a baseline or a file of results knew, so that an upgrade fails no gate. */
#pragma once

#include "models/base/error.h"
#include "models/base/vec.h"

#include <jansson.h>

/* The rule that only a baseline can break. */
#define BASELINE_GROWTH_RULE "traffic-grew"

/* Raise RELEASE_MODEL in a release that gives unchanged code more traffic, or more findings of an existing rule. */
enum { RELEASE_MODEL = 2, RELEASE_MODEL_MIXED = 0 };

typedef struct {
    StringList rules;
    int model; /* the revision of the models and the built-in targets */
} Release;

Release release_current(Arena *arena);

/* From the fields `rules` and `model`; one that is absent is as in the first release. False, with `err` set at
 * `path`, if either is malformed. */
bool release_read(Arena *arena, const json_t *root, const char *path, Release *release, Error *err);
void release_put(json_t *root, const Release *release);
/* Whether a file that leaves both fields out would say the same. */
bool release_is_first(const Release *release);

/* For results from both: the rules that both knew, and RELEASE_MODEL_MIXED unless they had one model. */
Release release_common(Arena *arena, const Release *a, const Release *b);
bool release_same_model(const Release *a, const Release *b);
