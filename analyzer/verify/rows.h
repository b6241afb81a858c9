/* rows.h: the loops that counts are kept for, and which of them an instruction belongs to.
 *
 * Instructions are matched to loops by their places in the source, so that the count owes nothing to how the front end
 * understood the code. Loops that cannot be told apart by place, as in one macro, share a row. */
#pragma once

#include "models/nest/nest.h"

typedef struct {
    VEC(const Node *) loops; /* none for the function, which is row 0 */
    size_t parent;
    int depth;
    VEC(size_t) children;
} Row;

/* A row comes after its parent. */
typedef VEC(Row) Rows;

/* An instruction's place, then that of each call through which it was inlined. */
typedef VEC(SourceLoc) Places;

Rows rows_of(Arena *arena, const Nest *nest);
size_t rows_owner(const Rows *rows, Language language, const Places *places);

/* Files are compared by their last name, since Clang and the front end may spell a path differently. */
bool place_is(SourceLoc a, SourceLoc b);
