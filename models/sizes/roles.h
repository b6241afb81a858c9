/* roles.h: what each size is for, as far as its uses and its name tell. */
#pragma once

#include "models/nest/nest.h"

typedef enum {
    ROLE_EXTENT,     /* of the data */
    ROLE_POWER_OF_2, /* an extent that a loop doubles up to, or halves */
    ROLE_EXPONENT,   /* the logarithm of an extent */
    ROLE_TILE,
    ROLE_OUTER_TILE,
    ROLE_PARTS,  /* how many equal parts an extent is divided into, such as attention heads */
    ROLE_RADIUS, /* of a stencil */
    ROLE_WINDOW, /* the side of a filter that slides in two or more dimensions */
    ROLE_TAPS,   /* the length of one that slides in one */
    ROLE_FEW,    /* components, fields, a batch */
    ROLE_CHANNELS,
    ROLE_REPEATS, /* of a loop that goes over the same data again */
    ROLE_STEP,    /* between the elements visited */
    ROLE_PITCH,   /* from row to row */
    ROLE_START,   /* of a range or in an array */
    ROLE_FLAG,    /* only ever tested; if it is so by name, it is off */
    ROLE_INNER_TRIPS,
    ROLE_TRIP_CAP,
    ROLE_COUNT,
} Role;

typedef struct {
    Role role;
    int depth; /* of a ROLE_PITCH: the deepest loop whose iterator it multiplies */
    bool is_tested;
    bool is_by_name; /* under other names, its own or those of the loops around its loop, it would have another role */
} SizeRole;

/* Indexed like the nest's sizes. */
SizeRole *roles_of(Arena *arena, const Nest *nest);
