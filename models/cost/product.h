/* product.h: multiplies, and how narrow their factors are before they are converted. */
#pragma once

#include "models/cost/outline.h"

/* Whether it is a multiply or a multiply-add. */
bool site_is_product(const Site *site);
/* The product of two values that is done most often in `scope`, or NULL. */
const Site *heaviest_product(const Outline *outline, const Scope *scope);

/* What `site` is a conversion of, or an integer less its zero point; else NULL. */
const Site *site_converted_from(const Outline *outline, const Site *site);

/* The narrowest that holds both of its factors, before they are widened or have a zero point taken off. */
Precision product_precision(const Outline *outline, const Site *product);
/* As written, only two loads of one type that are widened to be multiplied count as narrow. */
Precision product_written_precision(const Outline *outline, const Site *product);
