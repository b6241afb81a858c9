/* recorded.h: carries the counts of a recorded run over to other sizes.
 *
 * A count grows with the data that its loop walks or gathers from, as far as the loops around it do not already:
 *
 *     count = recorded x (room / recorded room) / (around / recorded around)
 *
 * kept between the recorded count and that times the growth of the room. So the elements of a region grow with the
 * mesh, and the entries of a sparse row, the atoms of a cell and the steps to convergence stay as they were. */
#pragma once

#include "models/sizes/bindings.h"

/* A SETTING_BASIS keeps them as `size` and `value`, as the sizes of the run may have been compiled in. */
typedef struct {
    double room;   /* the most of the loop's steps that an array which it walks or gathers from holds; 0 if not known */
    double around; /* the iterations of the loops around it that walk data */
} CountBasis;

/* For each of the nest's sizes; zero unless it is a recorded trip count that could grow. */
CountBasis *recorded_bases(Arena *arena, const Nest *nest, const Bindings *bindings);

/* The value that the source gives a size unless its input does; -1 if there is none. A SETTING_BASIS with a `name` says
 * what that was when the record was made. */
int64_t recorded_default(const Size *size);

/* Moves the sizes that were recorded at their defaults to the present ones. Then scales those that follow a size which
 * `settings` override, and the trip counts that have a basis. */
void recorded_scale(const Nest *nest, const SettingList *settings, Bindings *bindings);
