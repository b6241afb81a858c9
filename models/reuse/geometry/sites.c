#include "models/reuse/geometry/draft.h"

#include <stdlib.h>
#include <string.h>

/* An access wider than this many lines becomes a loop, so that its own lines have an order. */
enum { WIDEST_ACCESS_LINES = 4, DOMAINS_REMEMBERED = 16 };

static SiteDraft draft_of(Arena *arena, const Stream *stream, size_t index, const SiteOptions *options) {
    const Reference *reference = &stream->references.items[index];
    int depth = reference->domain->depth, shift = options->repeated;
    SiteDraft draft = {.access = reference->access,
                       .domain =
                           shift ? polytope_enclose(arena, reference->domain, (Interval){0, 1}) : reference->domain,
                       .site = {.array = reference->array,
                                .write = reference->write,
                                .is_approximate = reference->is_approximate,
                                .bytes = reference->bytes,
                                .depth = depth + shift,
                                .address = shift ? affine_shift(&reference->address) : reference->address,
                                .fill_owner = index,
                                .write_owner = index}};
    memcpy(draft.position + shift, reference->position, (depth + 1) * sizeof draft.position[0]);
    memcpy(draft.loop + shift, reference->loop, depth * sizeof draft.loop[0]);
    if (reference->bytes > WIDEST_ACCESS_LINES * options->line_bytes) {
        int64_t piece = int_gcd(reference->bytes, options->unit_bytes);
        draft.domain = polytope_extend(arena, draft.domain, (Interval){0, reference->bytes / piece - 1});
        draft.site.address.coefficient[draft.site.depth++] = draft.site.bytes = piece;
    }
    return draft;
}

static int compare_places(const void *left, const void *right) {
    const SiteDraft *a = left, *b = right;
    int k = drafts_common_depth(a, b);
    if (a->position[k] != b->position[k])
        return a->position[k] < b->position[k] ? -1 : 1;
    if (a->site.depth != b->site.depth)
        return a->site.depth - b->site.depth;
    return a->site.fill_owner < b->site.fill_owner ? -1 : 1;
}

/* Gives every site its closed domain, and removes the drafts that never run. False if one is too large. Drafts with the
 * same domain share its closure, which is how merging knows that they run together. */
static bool drafts_close(Arena *arena, SiteDrafts *drafts) {
    size_t kept = 0;
    VEC_EACH (draft, *drafts) {
        const Polytope *domain = NULL;
        for (size_t back = 1; !domain && back <= kept && back <= DOMAINS_REMEMBERED; back++)
            if (polytope_is_same(draft->domain, drafts->items[kept - back].domain))
                domain = drafts->items[kept - back].site.domain;
        if (!domain && !polytope_close(arena, draft->domain, &domain))
            return false;
        if (!domain)
            continue;
        if (!polytope_can_evaluate(domain, &draft->site.address))
            return false;
        draft->site.domain = domain;
        drafts->items[kept++] = *draft;
    }
    drafts->count = kept;
    return true;
}

void site_sort_strides(AccessSite *site, SparseTerm *terms) {
    site->strides = (SparseAffine){.constant = site->address.constant, .terms = terms};
    site->stride_unit = 0;
    for (int level = 0; level < site->depth; level++) {
        int64_t stride = site->address.coefficient[level];
        if (!stride)
            continue;
        int at = site->strides.count++;
        for (; at > 0 && int_abs(terms[at - 1].coefficient) > int_abs(stride); at--)
            terms[at] = terms[at - 1];
        terms[at] = (SparseTerm){.level = level, .coefficient = stride};
        site->stride_unit = int_gcd(site->stride_unit, stride);
    }
}

/* An iterator slants the site if it moves two of the address's iterators at once: itself, or those whose bounds name
 * it, directly or through iterators that are not in the address. So does one that leaves holes. */
static void find_slants(AccessSite *site) {
    uint32_t moves[MAX_LEVELS] = {0};
    site->slanted = iterators_leaving_holes(site->domain);
    for (int k = MAX_LEVELS - 1; k >= 0; k--) {
        for (int inner = k + 1; inner < MAX_LEVELS; inner++)
            if (site->domain->closure->dependents[k] >> inner & 1)
                moves[k] |= site->address.coefficient[inner] ? 1U << inner : moves[inner];
        if (__builtin_popcount(moves[k]) + (site->address.coefficient[k] != 0) >= 2)
            site->slanted |= 1U << k;
    }
}

static void extend_block(SiteBlock *block, const SiteTable *table, const AccessSite *site, int level) {
    block->end_site++;
    block->body_bytes += site->bytes;
    block->last_order = (int)int_max(block->last_order, site->last);
    if (level == site->depth)
        return;
    const Polytope *domain = site->domain, *first = table->sites.items[block->first_site].domain;
    block->has_inner_loops |= site->depth > level + 1;
    block->steady &= !domain->closure->dependents[level] && domain->box[level].low == first->box[level].low &&
                     domain->box[level].high == first->box[level].high;
}

static void build_table(Arena *arena, const SiteDrafts *drafts, SiteTable *table) {
    table->sites.items = ARENA_ARRAY(arena, AccessSite, drafts->count);
    table->sites.count = table->sites.capacity = drafts->count;
    table->of_array = ARENA_ARRAY(arena, SiteList, table->array_count);
    SiteBlock *open[MAX_LEVELS + 1] = {0};
    for (size_t index = 0; index < drafts->count; index++) {
        const SiteDraft *draft = &drafts->items[index];
        AccessSite *site = &table->sites.items[index];
        *site = draft->site;
        site->budget = table->budget;
        int continued = index ? drafts_common_depth(draft - 1, draft) + drafts_in_one_stretch(draft - 1, draft) : 0;
        for (int k = 0; k <= site->depth; k++) {
            if (k >= continued || !open[k]) {
                open[k] = ARENA_NEW(arena, SiteBlock);
                *open[k] = (SiteBlock){.first_site = index,
                                       .end_site = index,
                                       .first_order = site->first,
                                       .loop = k < site->depth ? draft->loop[k] : NULL,
                                       .steady = true};
            }
            extend_block(open[k], table, site, k);
            site->block[k] = open[k];
        }
        site_sort_strides(site, ARENA_ARRAY(arena, SparseTerm, site->depth));
        find_slants(site);
        site->rank = table->of_array[site->array].count;
        VEC_PUSH(arena, table->of_array[site->array], site);
    }
}

bool sites_build(Arena *arena, const Stream *stream, const ReferenceList *chosen, const SiteOptions *options,
                 SiteTable *table) {
    Arena scratch = {0};
    SiteDrafts drafts = {.items = ARENA_ARRAY(&scratch, SiteDraft, chosen->count)};
    VEC_EACH (index, *chosen) {
        if (stream->references.items[*index].bytes > 0)
            drafts.items[drafts.count++] = draft_of(&scratch, stream, *index, options);
    }
    qsort(drafts.items, drafts.count, sizeof drafts.items[0], compare_places);
    bool built = drafts_close(arena, &drafts) && (!drafts_rebase(&scratch, &drafts) || drafts_close(arena, &drafts));
    if (built) {
        for (size_t index = 0; index < drafts.count; index++) {
            AccessSite *site = &drafts.items[index].site;
            site->first = site->last = (int)index;
            site->unmerged_bytes = site->bytes;
        }
        drafts_merge(&drafts, options);
        *table = (SiteTable){.array_count = stream->array_count, .budget = options->budget};
        build_table(arena, &drafts, table);
    }
    arena_release(&scratch);
    return built;
}
