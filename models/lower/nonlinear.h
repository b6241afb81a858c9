/* nonlinear.h: the operations that are not affine, on affine forms. Each appends pieces, or meets an obstacle. */
#pragma once

#include "models/lower/pieces.h"

/* Whether `piece` has one value, given the levels that are held. */
bool piece_constant(const AffineScope *scope, const Piece *piece, int64_t *value);
/* Like piece_constant, but a value that varies is an obstacle. */
bool piece_need_constant(AffineScope *scope, const Piece *piece, int64_t *value);

/* `divisor` is not 0. */
void piece_floor_div(AffineScope *scope, const Piece *dividend, int64_t divisor, Pieces *pieces);
void piece_trunc_div(AffineScope *scope, const Piece *dividend, int64_t divisor, Pieces *pieces);
void piece_bit_and(AffineScope *scope, const Piece *piece, int64_t mask, Pieces *pieces);
/* The product of `count` forms on `where`. */
void piece_product(AffineScope *scope, const Polytope *where, const Affine *factors, size_t count, Pieces *pieces);
