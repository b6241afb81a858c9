/* patcher.h: what the kinds of rewrite share while they are repeated on the text. Internal to this folder. */
#pragma once

#include "analyzer/patch/distribute.h"
#include "analyzer/patch/patch.h"
#include "analyzer/patch/spelling.h"

/* An outermost loop that some step moves, or several that are fused, with the pragmas before it. */
typedef struct {
    const SourceText *source;
    Range range;
    size_t loop_start;
    Block block;
    Surroundings around;
} Root;
typedef VEC(Root) RootList;

typedef struct {
    Arena *arena;
    const SourceSet *sources;
    const Nest *original;
    Error *err;
    RootList roots;
    Spelling spelling;
} Patcher;

/* Where the statement of a reshape's first loop stands. */
typedef struct {
    const Root *root;
    Block *block;
    size_t index;
} StatementPlace;

/* The statement of `loop` among those of `block`, which then has its id and knows its variable's type. NULL, with the
 * error set, if there is none. */
Statement *patcher_find(Patcher *patcher, const Root *root, const Block *block, const ReshapedLoop *loop);
/* The same, for a loop that is to get new bounds: it must count its variable up by 1, in a signed type. The
 * bounds in its header become signed too. */
Statement *patcher_find_counted(Patcher *patcher, const Root *root, const Block *block, const ReshapedLoop *loop);

/* The type for a new loop variable. */
const char *patcher_index_type(const Patcher *patcher);

/* A statement that is just this text, and one that is `opening` around `body`. */
Statement *statement_of_text(Arena *arena, const char *text);
Statement *statement_around(Arena *arena, const char *opening, Block body);
/* Puts `statements` in place of `count` that start at `place`. */
void statements_replace(Arena *arena, StatementPlace place, size_t count, Block statements);

/* Each repeats one reshape, or returns false with the error set. */
bool patch_time_tiles(Patcher *patcher, StatementPlace place, const Reshape *reshape);
bool patch_fusion(Patcher *patcher, StatementPlace place, const Reshape *reshape);
bool patch_copies(Patcher *patcher, StatementPlace place, const Reshape *reshape);
/* For an unrolled loop, before it is tiled: the copy for the iterations that are left over, or NULL, in `*remainder`,
 * and the limit of the whole tiles as the loop's own. */
bool patch_remainder(Patcher *patcher, const Root *root, Statement *loop, const Reshape *reshape,
                     Statement **remainder);
/* Appends the edit that lengthens an array's rows in its declaration. */
bool patch_padding(Patcher *patcher, const RowPadding *padding, PatchEditList *edits);
