#include "analyzer/frontend/clang/stand_ins.h"

#include "models/base/text.h"

#include <string.h>

/* It exists only for Clang, which is handed the texts. */
#define FOLDER "/usr/include/rafter-stand-ins"

// NOLINTNEXTLINE(readability-identifier-naming): each is named after its file
extern const unsigned char rafter_prelude_hpp[], rafter_markers_hpp[], execution[], Kokkos_Core_hpp[];

static const struct {
    const char *name;
    const unsigned char *text;
} headers[] = {
    {"rafter_prelude.hpp", rafter_prelude_hpp},
    {"rafter_markers.hpp", rafter_markers_hpp},
    {"execution", execution},
    {"Kokkos_Core.hpp", Kokkos_Core_hpp},
};

Compilation stand_ins_add(Arena *arena, const Compilation *compilation) {
    static const char *const first[] = {("-I" FOLDER), "-Xclang", "-include", "-Xclang", "rafter_prelude.hpp"};
    Compilation with = *compilation;
    with.flags = (StringList){0};
    with.replaced.capacity = with.replaced.count;
    strings_append(arena, &with.flags, first, COUNT_OF(first));
    for (size_t k = 0; k < COUNT_OF(headers); k++) {
        const char *text = (const char *)headers[k].text;
        VEC_PUSH(arena, with.replaced, (FileText){path_join(arena, FOLDER, headers[k].name), text, strlen(text)});
        if (strchr(headers[k].name, '.')) /* a bare word could start the name of one of the user's headers */
            VEC_PUSH(arena, with.flags, arena_printf(arena, "--system-header-prefix=%s", headers[k].name));
    }
    strings_append(arena, &with.flags, compilation->flags.items, compilation->flags.count);
    return with;
}

/* One that is there makes `__has_include` find a library that may not be. */
bool stand_ins_may_explain(const char *messages) {
    return !strstr(messages, "file not found") || strstr(messages, FOLDER);
}
