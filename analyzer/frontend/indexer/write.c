#include "analyzer/frontend/indexer/write.h"

#include "analyzer/frontend/indexer/indexer.h"
#include "analyzer/frontend/source/index_format.h"

#include <stdio.h>
#include <stdlib.h>

static void add_file(CXFile handle, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    (void)stack;
    (void)depth;
    Indexer *indexer = data;
    Arena *arena = indexer->arena;
    if (!handle || map_get(&indexer->files_by_handle, handle))
        return;
    const char *path = string_keep(arena, clang_getFileName(handle));
    if (clang_Location_isInSystemHeader(clang_getLocationForOffset(indexer->unit, handle, 0))) {
        VEC_PUSH(arena, indexer->sources.system_headers, source_plain_path(path));
        return;
    }
    size_t length = 0;
    const char *text = clang_getFileContents(indexer->unit, handle, &length);
    if (!text)
        return;
    IndexedFile *file = ARENA_NEW(arena, IndexedFile);
    *file = (IndexedFile){.handle = handle, .source = source_new(arena, path, text, length)};
    map_put(arena, &indexer->files_by_handle, handle, file);
    VEC_PUSH(arena, indexer->files, file);
    sources_add(arena, &indexer->sources, file->source);
}

static int compare(size_t a, size_t b) { return (a > b) - (a < b); }

static int outer_first(Range a, Range b) {
    return a.start != b.start ? compare(a.start, b.start) : compare(b.end, a.end);
}

static int compare_loops(const void *a, const void *b) {
    return outer_first(((const LoopSyntax *)a)->whole, ((const LoopSyntax *)b)->whole);
}

static int compare_accesses(const void *a, const void *b) {
    const AccessSyntax *first = a, *second = b;
    return first->point != second->point ? compare(first->point, second->point)
                                         : outer_first(first->whole, second->whole);
}

static void sort(SourceText *source) {
    if (source->loops.count)
        qsort(source->loops.items, source->loops.count, sizeof(LoopSyntax), compare_loops);
    if (source->accesses.count)
        qsort(source->accesses.items, source->accesses.count, sizeof(AccessSyntax), compare_accesses);
}

bool index_write(CXTranslationUnit unit, int descriptor) {
    Arena arena = {0};
    Indexer indexer = {.arena = &arena, .unit = unit};
    clang_getInclusions(unit, add_file, &indexer);
    index_tree(&indexer);
    VEC_EACH (file, indexer.files) {
        index_directives(&indexer, *file);
        sort((*file)->source);
    }
    Text out = {.arena = &arena};
    index_encode(&indexer.sources, &out);
    FILE *stream = fdopen(descriptor, "w");
    bool is_written = stream && fwrite(out.bytes, 1, out.length, stream) == out.length;
    return stream && fclose(stream) == 0 && is_written;
}
