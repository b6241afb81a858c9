/* lines.h: a document's text, and its places as the protocol counts them: lines from 0, ended by LF, CR LF or CR, and
 * UTF-16 code units within a line. Everywhere else a place is a byte offset. */
#pragma once

#include "analyzer/frontend/source/syntax.h"
#include "analyzer/system/file.h"

#include <jansson.h>

typedef struct {
    Bytes text; /* UTF-8, followed by a zero */
    VEC(size_t) starts;
} Lines;

/* Copies `text`. */
Lines lines_new(Arena *arena, Bytes text);

/* The line that holds `offset`, without its ending. */
Range lines_around(const Lines *lines, size_t offset);

/* These return a new Position and a new Range of the protocol. */
json_t *lines_position(const Lines *lines, size_t offset);
json_t *lines_range(const Lines *lines, Range range);

/* False if the JSON has another shape. A place past the end of its line, or of the text, stands for that end. */
bool lines_read_position(const Lines *lines, const json_t *position, size_t *offset);
bool lines_read_range(const Lines *lines, const json_t *range, Range *bytes);
