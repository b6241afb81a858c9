#include "models/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool error_set(Error *err, SourceLoc loc, const char *format, ...) {
    Error fresh = {.line = loc.line, .column = loc.column}; /* the arguments may point into `err` */
    snprintf(fresh.file, sizeof fresh.file, "%s", loc.file ? loc.file : "");
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *err = fresh;
    return false;
}

bool error_remedy(Error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(err->remedy, sizeof err->remedy, format, args);
    va_end(args);
    return false;
}

int loc_compare(SourceLoc a, SourceLoc b) {
    int files = strcmp(a.file ? a.file : "", b.file ? b.file : "");
    return files ? files : a.line != b.line ? a.line - b.line : a.column - b.column;
}

const char *loc_key(Arena *arena, SourceLoc loc) {
    return arena_printf(arena, "%s:%d:%d", loc.file ? loc.file : "", loc.line, loc.column);
}
