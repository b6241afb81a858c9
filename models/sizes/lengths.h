/* lengths.h: assumed extents that are the length of the same arrays. */
#pragma once

#include "models/sizes/bindings.h"

/* Extents whose loops walk one array from its start, element by element, get one value: the largest that was given,
 * unless that is small, or else the least. An extent whose loops only gather, in a function that communicates, packs a
 * halo: it is at most the surface of a cube with as many elements as the array that it gathers from. */
void lengths_fit(const Nest *nest, Bindings *bindings, const SizeRole *roles);
