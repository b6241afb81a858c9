#include "analyzer/frontend/source/syntax.h"

#include <limits.h>
#include <stdlib.h>

const char *source_plain_path(const char *path) {
    return path[0] == '.' && path[1] == '/' && path[2] != '/' ? path + 2 : path;
}

const SourceText *sources_find(const SourceSet *sources, const char *path) {
    if (!path)
        return NULL;
    const SourceText *found = map_get_string(&sources->by_path, source_plain_path(path));
    char real[PATH_MAX];
    return found || !realpath(path, real) ? found : map_get_string(&sources->by_path, real);
}

void sources_add(Arena *arena, SourceSet *sources, SourceText *source) {
    const SourceText *known = sources_find(sources, source->path);
    map_put_string(arena, &sources->by_path, source_plain_path(source->path), known ? known : source);
    if (known)
        return;
    VEC_PUSH(arena, sources->files, source);
    char real[PATH_MAX];
    if (realpath(source->path, real))
        map_put_string(arena, &sources->by_path, arena_strdup(arena, real), source);
}

/* As in Clang, a line ends at LF, CRLF or a lone CR. */
SourceText *source_new(Arena *arena, const char *path, const char *text, size_t length) {
    SourceText *source = ARENA_NEW(arena, SourceText);
    *source = (SourceText){.path = path, .text = text, .length = length};
    VEC_PUSH(arena, source->line_starts, 0);
    for (size_t at = 0; at < length; at++)
        if (text[at] == '\n' || (text[at] == '\r' && (at + 1 == length || text[at + 1] != '\n')))
            VEC_PUSH(arena, source->line_starts, at + 1);
    return source;
}

Range source_line(const SourceText *source, int line) {
    size_t count = source->line_starts.count;
    if (line < 1)
        return (Range){0, 0};
    if ((size_t)line > count)
        return (Range){source->length, source->length};
    Range range = {source->line_starts.items[line - 1],
                   (size_t)line < count ? source->line_starts.items[line] : source->length};
    while (range.end > range.start && (source->text[range.end - 1] == '\n' || source->text[range.end - 1] == '\r'))
        range.end--;
    return range;
}

size_t source_offset(const SourceText *source, SourceLoc loc) {
    Range line = source_line(source, loc.line);
    size_t offset = line.start + (size_t)(loc.column > 0 ? loc.column - 1 : 0);
    return offset < line.end ? offset : line.end;
}

SourceLoc source_loc(const SourceText *source, size_t offset) {
    if (offset > source->length)
        offset = source->length;
    size_t low = 0, high = source->line_starts.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(source->line_starts.items[middle] <= offset ? &low : &high) = middle;
    }
    return (SourceLoc){source_plain_path(source->path), (int)low + 1,
                       (int)(offset - source->line_starts.items[low]) + 1};
}

SourceLoc source_reported_loc(const SourceText *source, size_t offset) {
    SourceLoc written = source_loc(source, offset), loc = written;
    VEC_EACH (change, source->renumberings)
        if (change->from <= written.line)
            loc = (SourceLoc){change->file, change->line + (written.line - change->from), written.column};
    return loc;
}

bool source_is_renumbered(const SourceText *source, size_t offset) {
    return source->renumberings.count && !loc_equal(source_reported_loc(source, offset), source_loc(source, offset));
}

SourceSpan source_span(const SourceText *source, Range range) {
    return (SourceSpan){source_loc(source, range.start), source_loc(source, range.end)};
}

const char *source_copy(Arena *arena, const SourceText *source, Range range) {
    if (range.end > source->length)
        range.end = source->length;
    return range_is_empty(range) ? "" : arena_strndup(arena, source->text + range.start, range.end - range.start);
}

const LoopSyntax *source_loop_at(const SourceText *source, SourceLoc loc) {
    size_t offset = source_offset(source, loc), low = 0, high = source->loops.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (source->loops.items[middle].whole.start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < source->loops.count && source->loops.items[low].whole.start == offset ? &source->loops.items[low]
                                                                                       : NULL;
}

const FunctionSyntax *source_function_around(const SourceText *source, size_t offset) {
    const FunctionSyntax *innermost = NULL;
    VEC_EACH (function, source->functions)
        if (range_holds(function->whole, offset))
            innermost = function;
    return innermost;
}

size_t source_first_access(const SourceText *source, size_t point) {
    size_t low = 0, high = source->accesses.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (source->accesses.items[middle].point < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
