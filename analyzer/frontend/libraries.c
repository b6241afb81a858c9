#include "analyzer/frontend/libraries.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/names.h"
#include "models/base/text.h"

#include <stdlib.h>
#include <string.h>

static const char *const root_marks[] = {".git",    ".hg",     "LICENSE",     "LICENSE.txt",   "LICENSE.md",
                                         "LICENCE", "COPYING", "COPYING.txt", "COPYING.README"};

static const char common_folders[] = "/ /usr /usr/local /usr/src /opt /home /tmp /var /var/tmp /mnt /nix /nix/store";

/* The libraries whose insides Rafter models, even where a project has copied them among its own files. */
static const char modelled_headers[] = "*/Eigen/src/* */Kokkos_*.hpp */KokkosExp_*.hpp";

typedef struct {
    Arena *arena;
    StringList own; /* the absolute folders of the analysed files, and of their build */
    const char *home;
    bool owns_all;
    Map verdicts; /* by a header's folder */
} LibrarySearch;

static bool is_root(Arena *arena, const char *folder) {
    for (size_t k = 0; k < COUNT_OF(root_marks); k++)
        if (file_exists(path_join(arena, folder, root_marks[k])))
            return true;
    return false;
}

/* Whether `own` lies under `folder`, and in no project that is itself under it. */
static bool shares_project(Arena *arena, const char *own, const char *folder) {
    if (!text_starts_with(own, folder) || own[strlen(folder)] != '/')
        return false;
    while (!text_equal(own, folder) && !is_root(arena, own))
        own = path_folder(arena, own);
    return text_equal(own, folder) || is_root(arena, folder);
}

/* Goes up from `folder` to the first that says whose it is. */
static bool is_foreign(const LibrarySearch *search, const char *folder) {
    for (;; folder = path_folder(search->arena, folder)) {
        if (strings_contain(&search->own, folder))
            return false;
        if (folder[0] != '/' || argument_matches(folder, common_folders) || text_equal(folder, search->home))
            return true;
        VEC_EACH (own, search->own)
            if (shares_project(search->arena, *own, folder))
                return false;
        if (is_root(search->arena, folder))
            return true;
    }
}

static bool lies_in_library(LibrarySearch *search, const char *path) {
    if (argument_matches(path, modelled_headers))
        return true;
    if (search->owns_all)
        return false;
    const char *folder = path_folder(search->arena, path), *verdict = map_get_string(&search->verdicts, folder);
    if (!verdict) {
        verdict = is_foreign(search, path_absolute(search->arena, folder)) ? folder : "";
        map_put_string(search->arena, &search->verdicts, folder, verdict);
    }
    return *verdict;
}

static bool speaks_to_rafter(Arena *arena, const SourceText *header) {
    VEC_EACH (directive, header->directives) {
        Pragma pragma = directive->is_pragma ? pragma_read(arena, directive->text) : (Pragma){0};
        if (!directive->is_pragma || pragma.is_openmp || pragma.simd || pragma.reorder || pragma.reorders_onwards)
            return true;
    }
    return false;
}

static bool defines_any(const SourceText *source, const StringList *names) {
    VEC_EACH (function, source->functions)
        if (strings_contain(names, function->name))
            return true;
    return false;
}

static void add_if_lacking(LibrarySearch *search, const TranslationUnit *unit, const char *wanted, StringList *names) {
    const char *name = function_name_bare(search->arena, wanted);
    VEC_EACH (source, unit->sources.files)
        if (!strstr(wanted, "::") && (*source == unit->main || !lies_in_library(search, (*source)->path)) &&
            defines_any(*source, &(StringList){&name, 1, 1}))
            return;
    VEC_PUSH(search->arena, *names, name);
}

void libraries_find(Arena *arena, TranslationUnit *unit, const InputFile *file) {
    if (unit->sources.files.count < 2)
        return;
    const FrontendRequest *request = unit->request;
    LibrarySearch search = {arena, .home = getenv("HOME"), .owns_all = request->owns_all_headers};
    VEC_PUSH(arena, search.own, path_absolute(arena, path_folder(arena, file->path)));
    if (file->directory)
        VEC_PUSH(arena, search.own, path_absolute(arena, file->directory));
    StringList folders = {0}, wanted = {0};
    VEC_EACH (other, request->files)
        strings_add_once(arena, &folders, path_folder(arena, other->path));
    VEC_EACH (folder, folders)
        VEC_PUSH(arena, search.own, path_absolute(arena, *folder));
    VEC_EACH (name, request->functions)
        add_if_lacking(&search, unit, *name, &wanted);
    VEC_EACH (name, request->instantiate)
        add_if_lacking(&search, unit, *name, &wanted);
    if (request->entry)
        add_if_lacking(&search, unit, request->entry, &wanted);
    VEC_EACH (item, unit->sources.files) {
        SourceText *header = *item;
        if (header == unit->main || !lies_in_library(&search, header->path) || defines_any(header, &wanted) ||
            strings_contain(&request->own_headers, header->path) || speaks_to_rafter(arena, header))
            continue;
        header->functions.count = 0;
        VEC_PUSH(arena, unit->sources.system_headers, source_plain_path(header->path));
    }
}

static bool mentions(const SourceText *header, const char *word) {
    size_t length = 0;
    while (is_word_character(word[length]))
        length++;
    if (!length || text_ends_with(header->path, word))
        return true;
    for (const char *at = header->text; *at; at++)
        if (!strncmp(at, word, length) && !is_word_character(at[length]) &&
            (at == header->text || !is_word_character(at[-1])))
            return true;
    return false;
}

void libraries_mentioning(Arena *arena, const TranslationUnit *unit, const StringList *words, StringList *headers) {
    VEC_EACH (word, *words)
        VEC_EACH (header, unit->sources.files)
            if (strings_contain(&unit->sources.system_headers, source_plain_path((*header)->path)) &&
                !argument_matches((*header)->path, modelled_headers) && mentions(*header, *word))
                strings_add_once(arena, headers, (*header)->path);
}

/* A file that the index does not know is named by a #line, or there is no index. */
bool libraries_hold(const Map *listed, const SourceSet *sources, const char *path) {
    return map_get_string(listed, path) ||
           (text_starts_with(path, "/usr/") && !text_starts_with(path, "/usr/src/") && !sources_find(sources, path));
}
