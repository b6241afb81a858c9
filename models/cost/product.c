#include "models/cost/product.h"

const Site *site_converted_from(const Outline *outline, const Site *site) {
    if (site_is_class(site, OP_CONVERT) || site_is_class(site, OP_NEGATE))
        return site_operand(outline, site, 0);
    if (!site_is_class(site, OP_ADD) || !precision_is_integer(site_precision(site)))
        return NULL;
    const Site *a = site_operand(outline, site, 0), *b = site_operand(outline, site, 1);
    return !b || !b->varies ? a : !a || !a->varies ? b : NULL;
}

/* The narrowest format that a factor passes through, among integers or reals as `widest` is. PRECISION_COUNT
 * for a real that any format holds, as it was an integer of 8 bits or fewer. */
static Precision factor_precision(const Outline *outline, const Site *factor, Precision widest) {
    bool is_integer = precision_is_integer(widest);
    for (; factor; factor = site_converted_from(outline, factor)) {
        Precision own = site_precision(factor);
        if (precision_is_integer(own) != is_integer)
            return !is_integer && precision_bits(own) <= 8 ? PRECISION_COUNT : widest;
        widest = precision_bits(own) < precision_bits(widest) ? own : widest;
    }
    return widest;
}

Precision product_precision(const Outline *outline, const Site *product) {
    Precision own = site_precision(product), a = factor_precision(outline, site_operand(outline, product, 0), own),
              b = factor_precision(outline, site_operand(outline, product, 1), own);
    if (a == PRECISION_COUNT || b == PRECISION_COUNT)
        a = b = a < b ? a : b;
    if (a == PRECISION_COUNT || (a != b && precision_bits(a) == precision_bits(b)))
        return own;
    return precision_bits(a) > precision_bits(b) ? a : b;
}

Precision product_written_precision(const Outline *outline, const Site *product) {
    const Site *a = site_past_conversions(outline, site_operand(outline, product, 0)),
               *b = site_past_conversions(outline, site_operand(outline, product, 1));
    Precision own = site_precision(product);
    bool is_narrow = a && b && site_is_load(a) && site_is_load(b) && site_precision(a) == site_precision(b) &&
                     precision_is_integer(site_precision(a)) == precision_is_integer(own) &&
                     precision_bits(site_precision(a)) < precision_bits(own);
    return is_narrow ? site_precision(a) : own;
}

bool site_is_product(const Site *site) { return site_is_class(site, OP_FMA) || site_is_class(site, OP_MUL); }

const Site *heaviest_product(const Outline *outline, const Scope *scope) {
    const Site *heaviest = NULL;
    SITES_EACH (site, outline, scope)
        if (site_is_product(site) && site_operand(outline, site, 0) && site_operand(outline, site, 1) &&
            site->charged > (heaviest ? heaviest->charged : 0))
            heaviest = site;
    return heaviest;
}
