#include "analyzer/lsp/document/lines.h"

#include <string.h>

Lines lines_new(Arena *arena, Bytes text) {
    char *copy = ARENA_ARRAY(arena, char, text.length + 1);
    memcpy(copy, text.bytes, text.length);
    Lines lines = {.text = {copy, text.length}};
    VEC_PUSH(arena, lines.starts, 0);
    for (size_t at = 0; at < text.length; at++)
        if (copy[at] == '\n' || (copy[at] == '\r' && copy[at + 1] != '\n'))
            VEC_PUSH(arena, lines.starts, at + 1);
    return lines;
}

static size_t line_of(const Lines *lines, size_t offset) {
    size_t low = 0, high = lines->starts.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(lines->starts.items[middle] <= offset ? &low : &high) = middle;
    }
    return low;
}

static Range line_range(const Lines *lines, size_t line) {
    Range range = {lines->starts.items[line],
                   line + 1 < lines->starts.count ? lines->starts.items[line + 1] : lines->text.length};
    while (range.end > range.start &&
           (lines->text.bytes[range.end - 1] == '\n' || lines->text.bytes[range.end - 1] == '\r'))
        range.end--;
    return range;
}

Range lines_around(const Lines *lines, size_t offset) { return line_range(lines, line_of(lines, offset)); }

/* A character's units are counted at its first byte. Only one of four bytes takes two. */
static int utf16_units(char byte) {
    unsigned char bits = (unsigned char)byte;
    return (bits & 0xC0) == 0x80 ? 0 : bits >= 0xF0 ? 2 : 1;
}

json_t *lines_position(const Lines *lines, size_t offset) {
    size_t line = line_of(lines, offset);
    Range range = line_range(lines, line);
    json_int_t character = 0;
    for (size_t at = range.start; at < offset && at < range.end; at++)
        character += utf16_units(lines->text.bytes[at]);
    return json_pack("{s:I, s:I}", "line", (json_int_t)line, "character", character);
}

json_t *lines_range(const Lines *lines, Range range) {
    return json_pack("{s:o, s:o}", "start", lines_position(lines, range.start), "end",
                     lines_position(lines, range.end));
}

bool lines_read_position(const Lines *lines, const json_t *position, size_t *offset) {
    json_int_t line, character;
    if (json_unpack((json_t *)position, "{s:I, s:I}", "line", &line, "character", &character) != 0 || line < 0 ||
        character < 0)
        return false;
    *offset = lines->text.length;
    if ((size_t)line >= lines->starts.count)
        return true;
    Range range = line_range(lines, (size_t)line);
    for (*offset = range.start; *offset < range.end; ++*offset) {
        character -= utf16_units(lines->text.bytes[*offset]);
        if (character < 0)
            break;
    }
    return true;
}

bool lines_read_range(const Lines *lines, const json_t *range, Range *bytes) {
    return lines_read_position(lines, json_object_get(range, "start"), &bytes->start) &&
           lines_read_position(lines, json_object_get(range, "end"), &bytes->end) && bytes->start <= bytes->end;
}
