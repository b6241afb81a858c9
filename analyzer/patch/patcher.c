#include "analyzer/patch/patcher.h"

#include "analyzer/patch/operands.h"
#include "models/nest/tree.h"

/* In any instance of its template. */
static bool is_ever_narrow(const Patcher *patcher, SourceLoc loc) {
    NodeList loops = list_loops(patcher->arena, tree_flatten(patcher->arena, &patcher->original->body));
    VEC_EACH (loop, loops)
        if ((*loop)->loop.is_narrow && loc_equal((*loop)->loc, loc))
            return true;
    return false;
}

Statement *patcher_find(Patcher *patcher, const Root *root, const Block *block, const ReshapedLoop *loop) {
    Statement *found = NULL;
    VEC_EACH (statement, *block)
        if (sources_find(patcher->sources, loop->loc.file) == root->source &&
            statement_is_loop(*statement, loop->id, source_offset(root->source, loop->loc)))
            found = *statement;
    if (!found) {
        patch_refuse(patcher->err, loop->loc,
                     "this is not an ordinary `for` loop that stands directly in the one around it");
        return NULL;
    }
    if (!found->id && found->has_header && !found->header.type)
        found->header.declared_type = surroundings_type_of(&root->around, found->offset, found->header.variable);
    if (!found->id)
        found->header.is_narrow = is_ever_narrow(patcher, loop->loc);
    found->id = loop->id + 1;
    if (found->header.is_narrow && found->header.type && words_mention(patcher->arena, found->header.type, "auto")) {
        patch_refuse(patcher->err, loop->loc,
                     "this counter's narrow type comes from its first value, which may change");
        return NULL;
    }
    return found;
}

Statement *patcher_find_counted(Patcher *patcher, const Root *root, const Block *block, const ReshapedLoop *loop) {
    Statement *found = patcher_find(patcher, root, block, loop);
    if (found && !(found->has_header && loop->counts_itself && !found->header.stride && !found->header.descends &&
                   header_is_signed(&found->header))) {
        patch_refuse(patcher->err, loop->loc, "`%s` needs new bounds, and does not count a signed variable up by 1",
                     found->opening);
        return NULL;
    }
    if (found)
        operands_sign_bounds(&root->around, found->offset, &found->header);
    return found;
}

const char *patcher_index_type(const Patcher *patcher) {
    VEC_EACH (size, patcher->original->sizes)
        if (size->used && size->bits > 32)
            return "long";
    return "int";
}

Statement *statement_of_text(Arena *arena, const char *text) {
    return arena_copy(arena, &(Statement){.text = text}, sizeof(Statement));
}

Statement *statement_around(Arena *arena, const char *opening, Block body) {
    return arena_copy(arena, &(Statement){.opening = opening, .body = body, .offset = SIZE_MAX}, sizeof(Statement));
}

void statements_replace(Arena *arena, StatementPlace place, size_t count, Block statements) {
    Block result = {0};
    for (size_t at = 0; at < place.index; at++)
        VEC_PUSH(arena, result, place.block->items[at]);
    VEC_EACH (statement, statements)
        VEC_PUSH(arena, result, *statement);
    for (size_t at = place.index + count; at < place.block->count; at++)
        VEC_PUSH(arena, result, place.block->items[at]);
    *place.block = result;
}
