/* The cost of a query grows with the square of the sites in a loop, so references that share lines in one stretch of
 * code become one site. They must be close enough in program order that no line is lost between them. */
#include "models/reuse/geometry/draft.h"

enum { MAX_SITES_SEARCHED = 128 };

static bool move_together(const AccessSite *a, const AccessSite *b) {
    return a->array == b->array && a->domain == b->domain && affine_is_parallel(&a->address, &b->address, 1, a->depth);
}

/* Filling a gap of less than a unit touches no new unit. Only copies of one access may grow past a line, since the
 * first reference is charged for all. */
static bool absorb(SiteDraft *earlier, const SiteDraft *later, const SiteOptions *options) {
    AccessSite *a = &earlier->site;
    const AccessSite *b = &later->site;
    if (b->first - a->last > options->reach || !move_together(a, b))
        return false;
    int64_t start = int_min(a->address.constant, b->address.constant);
    int64_t span = int_max(a->address.constant + a->bytes, b->address.constant + b->bytes) - start;
    bool same_bytes = span == a->bytes && span == b->bytes;
    bool neighbours = a->write == b->write && span - a->bytes - b->bytes < options->unit_bytes &&
                      span <= (earlier->access == later->access ? options->widest_bytes : options->line_bytes);
    if (!same_bytes && !neighbours)
        return false;
    if (!a->write)
        a->write_owner = b->write_owner;
    a->write |= b->write;
    a->is_approximate |= b->is_approximate;
    a->address.constant = start;
    a->bytes = span;
    a->last = (int)int_max(a->last, b->last);
    return true;
}

static void merge_once(SiteDrafts *drafts, const SiteOptions *options) {
    size_t kept = 0;
    VEC_EACH (draft, *drafts) {
        bool absorbed = false;
        for (size_t back = 1; !absorbed && back <= kept && back <= MAX_SITES_SEARCHED; back++) {
            if (!drafts_in_one_stretch(&drafts->items[kept - back], draft))
                break;
            absorbed = absorb(&drafts->items[kept - back], draft, options);
        }
        if (!absorbed)
            drafts->items[kept++] = *draft;
    }
    drafts->count = kept;
}

/* The second pass joins neighbours that the first has made alike, such as the updates of a struct's fields. */
void drafts_merge(SiteDrafts *drafts, const SiteOptions *options) {
    merge_once(drafts, options);
    merge_once(drafts, options);
}
