/* gathers.h: the accesses whose address is data, and what has been said about their patterns. */
#pragma once

#include "models/sizes/bindings.h"

/* The last EXPR_DATA in `offset` that may have any value; NULL if there is none. */
const Expr *gather_in(const Nest *nest, const Expr *offset);

/* What a window counts: the structs of an array of them, or else the numbers. */
int64_t gather_element_bytes(const Access *access);

/* The gathers and scatters of `nest`, in order. */
NodeList gathers_of(Arena *arena, const Nest *nest);

/* Whether a SETTING_GATHER is for the access at `loc`. */
bool gather_setting_covers(const Setting *setting, SourceLoc loc);

/* The first SETTING_GATHER of highest precedence for the access at `loc`; NULL if there is none. */
const Setting *gather_pattern(const Bindings *bindings, SourceLoc loc);
