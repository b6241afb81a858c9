/* scene.h: a report or a comparison as the pictures and the HTML page see it: rows, the marks that stand for them, and
 * the roofs over those. */
#pragma once

#include "analyzer/report/view.h"
#include "models/search/comparison.h"
#include "models/target/target.h"

#include <stdint.h>

#define SCENE_NONE SIZE_MAX

/* A function, a variant, a loop, or a row of a program's profile. The rows come first, each with the loop that best
 * stands for it; the other entries are in the order of their trees, parents first. */
typedef struct {
    const FunctionReport *function;
    const LoopReport *loop; /* NULL for the function as a whole */
    const Variant *variant; /* NULL outside a comparison */
    const Cost *cost;
    const char *name;  /* under its parent: "i, line 4" */
    const char *label; /* complete in itself: "matmul:4" */
    int depth;
    size_t shown_by;       /* the entry whose mark stands for it: itself, one with the same figures, or SCENE_NONE */
    const ProfileRow *row; /* or NULL */
} SceneEntry;

typedef struct {
    const char *name;
    double rate;
    size_t marks; /* that it limits; for a peak, that lie under it */
} Roof;
typedef VEC(Roof) RoofList;

/* The roofs of a target for the marks that run on one core, or for those on several: then the highest of theirs. */
typedef struct {
    const Target *target;
    size_t target_index;
    int threads;
    const char *name;
    const Cost *example; /* of the costliest mark under it */
    RoofList slopes;     /* one for each of the costs' levels; the rate is NaN where there is none */
    RoofList peaks;      /* for each precision and unit in use */
    double highest_peak;
} SceneMachine;

typedef struct {
    size_t entry, machine;
    const Cost *cost;
    const char *label;
    const Cost *origin; /* what it was before it was changed, or NULL: an arrow leads from there */
    bool is_illegal;
    double weight; /* the heaviest are labelled first */
} Mark;

typedef struct {
    const char *title;
    const char *work_unit;
    bool mixes_units; /* a few marks do integer work, which is shown as FLOPs */
    const View *view;
    const Report *report; /* one of these two is NULL */
    const Comparison *comparison;
    bool is_program; /* it is shown by its profile, with one mark for each source nest */
    VEC(SceneEntry) entries;
    VEC(Mark) marks; /* heaviest first */
    VEC(SceneMachine) machines;
    size_t target_count;
    size_t unplaced; /* nests or variants with no arithmetic or no time, which a roofline cannot show */
} Scene;

/* Both borrow their arguments. */
const Scene *scene_of_report(Arena *arena, const Report *report, const View *view);
const Scene *scene_of_comparison(Arena *arena, const Comparison *comparison, const View *view);

/* The level of a mark's main point: the one that limits it, or else the furthest that moves anything. Variants are all
 * taken at the same level, so that their arrows mean something. */
size_t scene_main_level(const Scene *scene, const Cost *cost);
/* "0.25 FLOP/B at DRAM" */
const char *scene_intensity(Arena *arena, const Cost *cost, size_t level);
/* "matmul:4: 0.25 FLOP/B at DRAM, DRAM-bound, 3.44 s", for its point at `level`. */
const char *scene_describe(Arena *arena, const SceneEntry *entry, size_t level);
