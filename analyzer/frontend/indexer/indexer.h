/* indexer.h: the parts of the indexer, which reads one file's syntax tree through libclang and writes its SourceSet.
 *
 * It runs in a process of its own, so that a parse can be timed out, and can crash or run out of memory without harm.
 */
#pragma once

#include "analyzer/frontend/source/syntax.h"

#include <clang-c/Index.h>

/* A prototype, or a call of a function that has no body here. */
typedef struct {
    size_t at;
    const char *name;
    bool in_system_header;
} Bodiless;

/* One of the user's files, and what is needed to find the subjects of its directives. */
typedef struct {
    CXFile handle;
    SourceText *source;
    VEC(Range) statements; /* declarations at file level too */
    VEC(Range) blocks;
    VEC(Bodiless) bodiless;
    Map macro_ends; /* from one more than the offset of a macro's use, to its end */
} IndexedFile;

typedef struct {
    Arena *arena;
    CXTranslationUnit unit;
    SourceSet sources;
    VEC(IndexedFile *) files;
    Map files_by_handle;
    Map macros; /* from a name to the CXCursor of its latest definition */
    Map macro_pragmas;
} Indexer;

/* places.c */

/* The user's file in which the location, or the macro that made it, stands; NULL for a system header. */
IndexedFile *place_file(const Indexer *indexer, CXSourceLocation location);
size_t place_offset(CXSourceLocation location);
/* With whole uses of macros. */
Range place_range(const IndexedFile *file, CXCursor cursor);
/* The same, and the `;` after it. */
Range place_statement(const IndexedFile *file, CXCursor cursor);
/* The same as place_range, but only a part of a macro's argument if that is where the expression is written. */
Range place_expression(const IndexedFile *file, CXCursor cursor);
size_t place_skip_space(const IndexedFile *file, size_t offset);

typedef struct {
    CXTokenKind kind;
    Range range;
} Token;
typedef VEC(Token) TokenList;
/* Those that start in `range`, comments included. */
TokenList tokens_in(const Indexer *indexer, const IndexedFile *file, Range range);
bool token_is(const IndexedFile *file, const Token *token, const char *text);

/* Copies the string and disposes of it. */
const char *string_keep(Arena *arena, CXString string);

/* tree.c: fills in the functions, loops, accesses and constants. */
void index_tree(Indexer *indexer);

/* loops.c */
void index_loop(Indexer *indexer, IndexedFile *file, CXCursor loop);

/* accesses.c: does nothing unless the expression is an access or assigns to one. */
void index_access(Indexer *indexer, IndexedFile *file, CXCursor expression);

/* macros.c */
void index_macro_definition(Indexer *indexer, CXCursor definition);
void index_macro_use(Indexer *indexer, IndexedFile *file, CXCursor use);
/* Adds the pragma whose `_Pragma` is token `first`. */
void index_pragma_operator(Indexer *indexer, IndexedFile *file, const TokenList *tokens, size_t first);

/* expansion.c: `words` with the user's macros expanded. False if that is past a limit. */
bool expand_macros(Indexer *indexer, const StringList *words, StringList *expanded);
/* The tokens of `cursor`, without comments. */
StringList cursor_words(Indexer *indexer, CXCursor cursor);

/* directives.c: after index_tree. */
void index_directives(Indexer *indexer, IndexedFile *file);

/* The first and last of a cursor's children; null cursors if it has none. */
typedef struct {
    CXCursor first, last;
} Children;
Children children_of(CXCursor cursor);
