/* The ranges of a loop and of the parts of its header. */
#include "analyzer/frontend/indexer/indexer.h"

enum { FOR_PARTS = 3 };

static int bracket_step(const IndexedFile *file, const Token *token) {
    char first = file->source->text[token->range.start];
    return token->kind != CXToken_Punctuation
               ? 0
               : (first == '(' || first == '[' || first == '{') - (first == ')' || first == ']' || first == '}');
}

/* Splits the tokens of `for (a; b; c)` into a, b and c, each with its range. False if they have another form. */
static bool split_header(Arena *arena, const IndexedFile *file, const TokenList *header, TokenList parts[FOR_PARTS],
                         Range ranges[FOR_PARTS]) {
    if (header->count < 2 || !token_is(file, &header->items[0], "for") || !token_is(file, &header->items[1], "("))
        return false;
    int part = 0, depth = 0;
    for (size_t k = 2; k < header->count; k++) {
        const Token *token = &header->items[k];
        depth += bracket_step(file, token);
        if (token_is(file, token, "#"))
            return false;
        if (depth < 0 || (depth == 0 && token_is(file, token, ";"))) {
            ranges[part] = parts[part].count
                               ? (Range){parts[part].items[0].range.start, VEC_LAST(parts[part]).range.end}
                               : (Range){token->range.start, token->range.start};
            if (++part == FOR_PARTS || depth < 0)
                return part == FOR_PARTS && depth < 0;
        } else if (token->kind != CXToken_Comment)
            VEC_PUSH(arena, parts[part], *token);
    }
    return false;
}

/* Reads `TYPE name = value` or `name = value`. */
static void read_init(Arena *arena, const IndexedFile *file, const TokenList *init, LoopSyntax *loop) {
    size_t equals = 0;
    int depth = 0;
    for (size_t k = 0; k < init->count; k++) {
        depth += bracket_step(file, &init->items[k]);
        if (depth == 0 && token_is(file, &init->items[k], ","))
            return;
        if (depth == 0 && !equals && token_is(file, &init->items[k], "="))
            equals = k;
    }
    if (!equals || equals + 1 == init->count || init->items[equals - 1].kind != CXToken_Identifier)
        return;
    const Token *before = equals > 1 ? &init->items[equals - 2] : NULL;
    if (before && (token_is(file, before, ".") || token_is(file, before, "->") || token_is(file, before, "::") ||
                   token_is(file, &init->items[0], "*")))
        return;
    loop->variable = source_copy(arena, file->source, init->items[equals - 1].range);
    loop->type = (Range){loop->init.start, before ? before->range.end : loop->init.start};
    loop->first_value = (Range){init->items[equals + 1].range.start, loop->init.end};
}

static bool is_plain_variable(CXCursor declaration) {
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    while (clang_getArrayElementType(type).kind != CXType_Invalid)
        type = clang_getArrayElementType(type);
    return declaration.kind == CXCursor_VarDecl && !clang_Cursor_hasAttrs(declaration) &&
           (type.kind != CXType_Record || clang_isPODType(type));
}

static enum CXChildVisitResult find_scoped(CXCursor cursor, CXCursor parent, CXClientData found) {
    *(bool *)found |= parent.kind == CXCursor_DeclStmt && !is_plain_variable(cursor);
    return cursor.kind == CXCursor_DeclStmt ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

void index_loop(Indexer *indexer, IndexedFile *file, CXCursor loop) {
    Children children = children_of(loop);
    LoopSyntax syntax = {
        .whole = place_statement(file, loop),
        .body = place_statement(file, loop.kind == CXCursor_DoStmt ? children.first : children.last),
    };
    if (children.last.kind == CXCursor_CompoundStmt)
        clang_visitChildren(children.last, find_scoped, &syntax.needs_its_scope);
    if (loop.kind == CXCursor_ForStmt && syntax.whole.start < syntax.body.start) {
        TokenList header = tokens_in(indexer, file, (Range){syntax.whole.start, syntax.body.start});
        TokenList parts[FOR_PARTS] = {0};
        Range ranges[FOR_PARTS] = {0};
        syntax.is_plain_for = split_header(indexer->arena, file, &header, parts, ranges);
        if (syntax.is_plain_for) {
            syntax.init = ranges[0];
            syntax.condition = ranges[1];
            syntax.step = ranges[2];
            read_init(indexer->arena, file, &parts[0], &syntax);
        }
    }
    VEC_PUSH(indexer->arena, file->source->loops, syntax);
}
