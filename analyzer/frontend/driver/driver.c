#include "analyzer/frontend/driver/driver.h"

#include <string.h>

void compilation_replace(Arena *arena, Compilation *compilation, FileText text) {
    FileTextList replaced = {0};
    VEC_EACH (old, compilation->replaced)
        if (strcmp(old->path, text.path) != 0 && !file_same(old->path, text.path))
            VEC_PUSH(arena, replaced, *old);
    VEC_PUSH(arena, replaced, text);
    compilation->replaced = replaced;
}
