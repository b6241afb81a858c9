/* load.h: compiles a document as its project would. */
#pragma once

#include "analyzer/lsp/document/document.h"
#include "analyzer/lsp/study/build.h"

typedef struct {
    Arena *arena;
    const Document *open, *document;
    BuildDatabase *build;
    FrontendRequest request; /* with no files and no unsaved text */
} Loading;

/* A source file is compiled with its entry in the database, or the nearest. So is a header. But one that does not
 * compile by itself, or whose templates then have no instances, is seen through a source file that includes it. */
const Frontend *load_document(const Loading *loading);

/* The error that left it with no result, or NULL. */
const Error *load_failure(const Frontend *frontend);
