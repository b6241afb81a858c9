/* comments.h: what `// rafter:` comments say. docs/configuration.md has their forms. */
#pragma once

#include "analyzer/frontend/source/syntax.h"
#include "analyzer/setting.h"

/* A `// rafter: ignore` comment, and the lines that it covers. */
typedef struct {
    const char *file;
    int first_line, last_line;
    const char *rule; /* NULL for all */
    SourceLoc said_at;
} Ignore;

/* A setting, and the part of a file that it is for. */
typedef struct {
    Setting setting;
    const SourceText *source;       /* that holds the comment; NULL if it is not from one */
    const FunctionSyntax *function; /* that a size is for; NULL for the whole file */
    Range subject;                  /* the statement that any other kind is for */
} ScopedSetting;
typedef VEC(ScopedSetting) ScopedSettingList;

typedef struct {
    ScopedSettingList settings;
    VEC(DeclaredCost) costs;
    VEC(Ignore) ignores;
} Comments;

/* Appends what one comment says. False, with `err` set, if it is malformed or misplaced. */
bool comment_read(Arena *arena, const SourceText *source, const Directive *comment, Comments *comments, Error *err);
