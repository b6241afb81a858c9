#include "analyzer/check/line_hash.h"

#include "analyzer/system/file.h"
#include "analyzer/system/utf8.h"
#include "models/base/vec.h"

#include <inttypes.h>

enum { MOST_BYTES = 32 << 20, WINDOW = 100, BASE = 37, END_OF_FILE = 0xFFFF };

typedef VEC(uint16_t) CodeUnitList;

/* The text in UTF-16 without blanks and tabs, with each line end as a line feed, and a mark at its end. */
static CodeUnitList significant_units(Arena *arena, const char *text) {
    CodeUnitList units = {0};
    for (uint32_t code, previous = 0; *text; previous = code) {
        code = utf8_next(&text);
        if (code > 0xFFFF) {
            VEC_PUSH(arena, units, (uint16_t)(0xD800 + ((code - 0x10000) >> 10)));
            VEC_PUSH(arena, units, (uint16_t)(0xDC00 + (code & 0x3FF)));
        } else if (code != ' ' && code != '\t' && !(code == '\n' && previous == '\r'))
            VEC_PUSH(arena, units, (uint16_t)(code == '\r' ? '\n' : code));
    }
    VEC_PUSH(arena, units, END_OF_FILE);
    return units;
}

/* A line's hash is a polynomial in the units from its start on, which are zero past the end. */
static void hash_lines(Arena *arena, const char *text, StringList *hashes) {
    CodeUnitList units = significant_units(arena, text);
    Map occurrences = {0};
    for (size_t start = 0; start < units.count; start++) {
        if (start && units.items[start - 1] != '\n')
            continue;
        uint64_t hash = 0;
        for (size_t k = start; k < start + WINDOW; k++)
            hash = hash * BASE + (k < units.count ? units.items[k] : 0);
        const char *key = arena_printf(arena, "%" PRIx64, hash);
        size_t occurrence = (size_t)map_get_string(&occurrences, key) + 1;
        map_put_string(arena, &occurrences, key, (void *)occurrence);
        VEC_PUSH(arena, *hashes, arena_printf(arena, "%s:%zu", key, occurrence));
    }
}

const char *line_hash(Arena *arena, Map *files, SourceLoc loc) {
    if (!loc.file)
        return NULL;
    const StringList *hashes = map_get_string(files, loc.file);
    if (!hashes) {
        StringList *fresh = ARENA_NEW(arena, StringList);
        Bytes content;
        if (file_is_ordinary(loc.file) && file_read(arena, loc.file, MOST_BYTES, &content, &(Error){0}))
            hash_lines(arena, content.bytes, fresh);
        map_put_string(arena, files, loc.file, hashes = fresh);
    }
    size_t index = loc.line > 0 ? (size_t)loc.line - 1 : 0;
    return index < hashes->count ? hashes->items[index] : NULL;
}
