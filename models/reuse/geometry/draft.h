/* draft.h: references on their way to becoming sites. */
#pragma once

#include "models/reuse/geometry/sites.h"

typedef struct {
    AccessSite site;
    const Node *access;
    const Polytope *domain; /* as given; the site gets it closed */
    int position[MAX_LEVELS + 1];
    const Node *loop[MAX_LEVELS];
} SiteDraft;

typedef VEC(SiteDraft) SiteDrafts;

/* The number of loops that both are in. */
static inline int drafts_common_depth(const SiteDraft *a, const SiteDraft *b) {
    int k = 0;
    while (k < a->site.depth && k < b->site.depth && a->position[k] == b->position[k])
        k++;
    return k;
}

/* Whether the two, which are next to each other, are in one stretch of straight-line code. */
static inline bool drafts_in_one_stretch(const SiteDraft *a, const SiteDraft *b) {
    return a->site.depth == b->site.depth && drafts_common_depth(a, b) == a->site.depth;
}

/* Makes an iterator relative to its lower bound wherever that makes the bytes touched easier to describe. Returns
 * whether any changed, in which case the domains must be closed again. */
bool drafts_rebase(Arena *arena, SiteDrafts *drafts);

/* Bit k: iterator k moves an inner range by more than its width. */
uint32_t iterators_leaving_holes(const Polytope *domain);

void drafts_merge(SiteDrafts *drafts, const SiteOptions *options);
