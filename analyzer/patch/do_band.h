/* do_band.h: what the parts of a patch to Fortran share while one `order` or one level of `tile` is repeated on the
 * text. Each check returns false, with the error set, where moving the text could change its meaning. */
#pragma once

#include "analyzer/patch/distribute.h"
#include "analyzer/patch/do_tree.h"
#include "analyzer/patch/patch.h"

typedef struct {
    Arena *arena;
    const DoTree *tree;
    const Nest *original;
    const ExprPool *pool; /* of the rewrite */
    const Reshape *reshape;
    DoBlock loops; /* those of `reshape->before`, each directly in the one before */
    Error *err;
} DoBand;

static inline SourceLoc do_item_loc(const DoBand *band, const DoItem *item) {
    return source_loc(band->tree->source, item->statement->whole.start);
}

/* The place among the band's loops of the one that `loop` is, or splits. */
static inline size_t do_band_depth(const DoBand *band, const ReshapedLoop *loop) {
    size_t depth = 0;
    while (band->reshape->before.items[depth].id != (loop->tile ? loop->split_id : loop->id))
        depth++;
    return depth;
}

/* do_pieces.c */

/* The nests that take the code before and after the innermost loop; either may be NULL. */
typedef struct {
    DoItem *head, *tail;
} DoPieces;

/* Makes the band a perfect nest. Accumulators are renamed to the elements that they now live in, and scalars that are
 * set between the loops are set in the innermost. */
bool do_distribute(const DoBand *band, DoPieces *pieces);
/* The variable that the item counts in, or assigns to in whole or part; NULL if there is none. */
const char *do_target(Arena *arena, const DoItem *item);
/* The loop in the original nest; NULL for one over tiles, or one that never runs. */
const Loop *do_compiled(const DoBand *band, const DoItem *loop);
/* What the compiled loop does with a local variable; NULL if that is in memory, where any code may reach it. */
const LoopLocal *do_local(const DoBand *band, const DoItem *loop, const char *name);

/* do_counters.c */

/* That nothing reads the variables of the band's loops, or of those in it, once their loops have ended, and that no
 * other index runs on from one iteration to the next. */
bool do_check_counters(const DoBand *band);

/* do_bounds.c */

/* Whether it has only arithmetic and a few intrinsics, so that it may be worked out more or less often. */
bool do_is_plain(Arena *arena, const char *text);
/* That the bounds have the same values wherever the loops go. */
bool do_check_bounds(const DoBand *band);
/* That the bounds of `arranged`, which are the loops of `reshape->after`, can be worked out where they then stand. */
bool do_check_arranged(const DoBand *band, const DoBlock *arranged);
/* Gives `control` the bounds that `loop` has on paper, in the words of the band's own. */
bool do_respell(const DoBand *band, const ReshapedLoop *loop, DoControl *control);

/* do_directives.c */

/* That each directive of OpenMP, OpenACC or a compiler, on the band or around it, would keep its meaning. */
bool do_check_directives(const DoBand *band, bool is_distributed);
/* Whether the directives above the outermost loop are for its lanes, and so stay with it and not with its place. */
bool do_keeps_directives(const DoBand *band);

/* do_names.c */

/* A name for the loop over the tiles of `variable`, that neither the sources nor `taken` have. */
const char *do_tile_name(const DoTree *tree, const SourceSet *sources, const StringList *taken, const char *variable);
/* Adds the declaration of `name`, with the type of the variable that the source's `loop` counts in. Declarations that
 * go to one place are one edit. */
bool do_declare(const DoTree *tree, const LoopSyntax *loop, const char *name, PatchEditList *edits, Error *err);
