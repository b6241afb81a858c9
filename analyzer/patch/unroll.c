/* Unrolling in the text: the loop over what is left after the whole groups, and the copies of the body. */
#include "analyzer/patch/operands.h"
#include "analyzer/patch/patcher.h"
#include "models/base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

/* A copy of the body's text, with `value` for the loop's variable if it is not NULL. */
static Statement *frozen_body(Arena *arena, const Statement *loop, const char *value) {
    const char *text = block_write(arena, &loop->body, (Layout){"", "    "});
    text = arena_strndup(arena, text, *text ? strlen(text) - 1 : 0);
    return statement_of_text(arena, value ? words_rename(arena, text, loop->header.variable, value) : text);
}

/* A sum is at least an `int`, and `auto` and templates would notice that. */
static const char *counter_in_copy(Arena *arena, const LoopHeader *header, int64_t copy) {
    const char *type = header_type(header);
    const char *value = copy ? arena_printf(arena, "(%s + %" PRId64 ")", header->first, copy) : header->first;
    return type && header->is_narrow ? arena_printf(arena, "((%s)%s)", type, value) : value;
}

bool patch_copies(Patcher *patcher, StatementPlace place, const Reshape *reshape) {
    Arena *arena = patcher->arena;
    const Statement *loop = place.block->items[place.index];
    SourceLoc loc = reshape->before.items[0].loc;
    const char *body = block_text(arena, &loop->body), *name = loop->header.variable;
    const char *macro = surroundings_hiding_macro(&place.root->around, body, &(StringList){&name, 1, 1});
    Usage usage = words_usage(arena, body);
    if (macro)
        return patch_refuse(patcher->err, loc, "the macro `%s` hides what the loops do with a variable", macro);
    if (strings_contain(&usage.changed, name))
        return patch_refuse(patcher->err, loc, "`%s` also names something else", name);
    if (!block_check_jumps(arena, &loop->body, true, loc, patcher->err))
        return false;
    Block copies = {0};
    for (int64_t k = 0; k < reshape->before.items[0].tile; k++) {
        Statement *copy = frozen_body(arena, loop, counter_in_copy(arena, &loop->header, k));
        if (usage.declared.count) {
            copy = statement_around(arena, "", (Block){arena_copy(arena, &copy, sizeof(Statement *)), 1, 1});
            copy->had_braces = true;
        }
        VEC_PUSH(arena, copies, copy);
    }
    assert(copies.count);
    VEC_EACH (line, loop->above) {
        if (**line == '#')
            return patch_refuse(patcher->err, loc, "`%s` would have no loop left", *line);
        VEC_PUSH(arena, copies.items[0]->above, *line);
    }
    statements_replace(arena, place, 1, copies);
    return true;
}

bool patch_remainder(Patcher *patcher, const Root *root, Statement *loop, const Reshape *reshape,
                     Statement **remainder) {
    Arena *arena = patcher->arena;
    LoopHeader *header = &loop->header;
    int64_t factor = reshape->after.items[0].tile;
    bool is_from_zero = loop->has_header && text_equal(header->first, "0");
    if (!loop->has_header || header->stride || header->descends || !(is_from_zero || header_is_signed(header)))
        return patch_refuse(patcher->err, reshape->before.items[0].loc,
                            "`%s` does not count up by 1, from 0 or in a signed variable", loop->opening);
    if (words_mention(arena, block_text(arena, &loop->body), "static"))
        return patch_refuse(patcher->err, reshape->before.items[0].loc, "a `static` variable would be declared twice");
    operands_sign_bounds(&root->around, loop->offset, header);
    const char *first = header_operand(arena, header->first), *end = header_end(arena, header);
    const char *length = is_from_zero ? end : arena_printf(arena, "%s - %s", end, header_factor(arena, first));
    const char *whole =
        arena_printf(arena, "%s / %" PRId64 " * %" PRId64, header_factor(arena, length), factor, factor);
    whole = is_from_zero ? whole : arena_printf(arena, "%s + %s", first, whole);

    /* Macros may give the bounds other values, so the text has a remainder even where the paper needs none. */
    LoopHeader rest = *header;
    rest.first = whole;
    Block body = {0};
    VEC_PUSH(arena, body, frozen_body(arena, loop, NULL));
    *remainder = statement_around(arena, header_write(arena, &rest), body);
    (*remainder)->had_braces = loop->had_braces || loop->body.count != 1;
    VEC_EACH (line, loop->above)
        if (**line == '#')
            VEC_PUSH(arena, (*remainder)->above, *line);
    header->limits.count = header->limits.capacity = 0;
    VEC_PUSH(arena, header->limits, (HeaderBound){whole, false});
    return true;
}
