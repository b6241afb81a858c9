#include "analyzer/lsp/study/load.h"

#include "analyzer/frontend/drivers.h"
#include "models/base/text.h"

#include <string.h>

enum { MOST_INCLUDERS = 3, MOST_SUPPORTING_FILES = 8 };

const Error *load_failure(const Frontend *frontend) {
    VEC_EACH (problem, frontend->errors)
        if (problem->is_fatal)
            return &problem->error;
    return NULL;
}

static bool is_saved(Arena *arena, const Document *document) {
    Bytes text = document->lines.text, saved;
    Error err;
    return file_is_ordinary(document->path) && file_read(arena, document->path, text.length, &saved, &err) &&
           saved.length == text.length && memcmp(saved.bytes, text.bytes, text.length) == 0;
}

/* One file may be open under two names. The document itself comes last, and so wins. */
static FileTextList unsaved_texts(const Loading *loading) {
    FileTextList texts = {0};
    for (const Document *other = loading->open; other; other = other->next)
        if (other != loading->document && !is_saved(loading->arena, other))
            VEC_PUSH(loading->arena, texts, (FileText){other->path, other->lines.text.bytes, other->lines.text.length});
    const Document *own = loading->document;
    VEC_PUSH(loading->arena, texts, (FileText){own->path, own->lines.text.bytes, own->lines.text.length});
    return texts;
}

/* `driver` is NULL for that of its name and its build. */
static const Frontend *load_file(const Loading *loading, const char *path, const Driver *driver) {
    Arena *arena = loading->arena;
    FrontendRequest *request = arena_copy(arena, &loading->request, sizeof *request);
    VEC_PUSH(arena, request->files, build_file(loading->build, path));
    request->project = (ProjectFiles){build_files, loading->build, MOST_SUPPORTING_FILES};
    request->driver = driver;
    request->unsaved = unsaved_texts(loading);
    request->finds_modules = true;
    return frontend_load(arena, request);
}

/* Editors guess the language of a `.h` file, so both are tried. */
static const Frontend *load_alone(const Loading *loading) {
    const Document *document = loading->document;
    if (!driver_for_file(document->path, NULL))
        return load_file(loading, document->path, document->driver);
    const Frontend *first = load_file(loading, document->path, NULL);
    if (!load_failure(first) || !text_ends_with(document->path, ".h"))
        return first;
    const char *compiler = build_file(loading->build, document->path).compiler;
    const Driver *c = driver_for_language("c");
    const Driver *other = driver_for_file(document->path, compiler) == c ? driver_for_language("c++") : c;
    const Frontend *second = load_file(loading, document->path, other);
    return load_failure(second) && document->driver != other ? first : second;
}

/* The open files that are known to include the header, then those beside it with its name. */
static StringList includers_of(const Loading *loading) {
    static const char *const endings[] = {".c", ".cpp", ".cc", ".cxx"};
    Arena *arena = loading->arena;
    const char *header = loading->document->path;
    StringList paths = {0};
    for (const Document *other = loading->open; other; other = other->next)
        if (!driver_is_header(other->path) && document_depends_on(other, header))
            VEC_PUSH(arena, paths, other->path);
    for (size_t k = 0; k < COUNT_OF(endings); k++) {
        const char *path = arena_printf(arena, "%.*s%s", (int)(strrchr(header, '.') - header), header, endings[k]);
        if (file_is_ordinary(path) && !strings_contain(&paths, path))
            VEC_PUSH(arena, paths, path);
    }
    paths.count = paths.count < MOST_INCLUDERS ? paths.count : MOST_INCLUDERS;
    return paths;
}

static size_t functions_in(const Frontend *frontend, const char *path) {
    const SourceText *source = sources_find(&frontend->sources, path);
    size_t count = 0;
    VEC_EACH (function, frontend->functions)
        count += sources_find(&frontend->sources, function->nest->loc.file) == source;
    return count;
}

const Frontend *load_document(const Loading *loading) {
    const char *path = loading->document->path;
    const Frontend *alone = load_alone(loading);
    if (!driver_is_header(path) || (!load_failure(alone) && !alone->notes.count))
        return alone;
    StringList includers = includers_of(loading);
    VEC_EACH (includer, includers) {
        const Frontend *through = load_file(loading, *includer, NULL);
        if (!load_failure(through) && sources_find(&through->sources, path) &&
            (load_failure(alone) || functions_in(through, path) > functions_in(alone, path)))
            return through;
    }
    return alone;
}
