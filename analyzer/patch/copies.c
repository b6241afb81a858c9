#include "analyzer/patch/copies.h"

#include "models/nest/tree.h"

typedef VEC(const Call *) CallList;

static CallList calls_with_loop(Arena *arena, const NodeList *loops, SourceLoc loc) {
    CallList calls = {0};
    VEC_EACH (loop, *loops)
        if (loc_equal((*loop)->loc, loc) && (!calls.count || VEC_LAST(calls) != (*loop)->call))
            VEC_PUSH(arena, calls, (*loop)->call);
    return calls;
}

RewriteList copies_of_rewrite(Arena *arena, const Nest *original, const Rewrite *rewrite) {
    NodeList loops = list_loops(arena, tree_flatten(arena, &original->body));
    CallList *calls = ARENA_ARRAY(arena, CallList, rewrite->reshapes.count);
    size_t most = 1;
    for (size_t r = 0; r < rewrite->reshapes.count; r++) {
        calls[r] = calls_with_loop(arena, &loops, rewrite->reshapes.items[r].before.items[0].loc);
        most = calls[r].count > most ? calls[r].count : most;
    }
    RewriteList copies = {0};
    for (size_t k = 0; k < most; k++) {
        Rewrite copy = *rewrite;
        copy.reshapes = (__typeof__(copy.reshapes)){0};
        for (size_t r = 0; r < rewrite->reshapes.count; r++) {
            const Reshape *reshape = &rewrite->reshapes.items[r];
            if (calls[r].count < 2 ||
                reshape->before.items[0].call == calls[r].items[k < calls[r].count ? k : calls[r].count - 1])
                VEC_PUSH(arena, copy.reshapes, *reshape);
        }
        VEC_PUSH(arena, copies, copy);
    }
    return copies;
}
