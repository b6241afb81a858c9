#include "analyzer/lsp/document/marks.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

/* Two texts that are the same but for one stretch. */
typedef struct {
    const Lines *before, *after;
    Range removed, added;
} MarkShift;

json_t *mark_new_range(Range range) { return json_pack("[I, I]", (json_int_t)range.start, (json_int_t)range.end); }

static Range range_of(const json_t *pair) {
    return (Range){(size_t)json_integer_value(json_array_get(pair, 0)),
                   (size_t)json_integer_value(json_array_get(pair, 1))};
}

Range mark_range(const json_t *mark) { return range_of(json_object_get(mark, "range")); }

static bool is_own_range(const char *key, const json_t *value) {
    return text_equal(key, "range") && json_is_array(value);
}

/* The stretch is of whole lines, so that a line added above a similar one is not taken for a change to it. */
static MarkShift change_between(const Lines *before, const Lines *after) {
    Bytes old = before->text, new = after->text;
    size_t shorter = old.length < new.length ? old.length : new.length, head = 0, tail = 0;
    while (head < shorter && old.bytes[head] == new.bytes[head])
        head++;
    head = lines_around(before, head).start;
    while (head + tail < shorter && old.bytes[old.length - 1 - tail] == new.bytes[new.length - 1 - tail])
        tail++;
    return (MarkShift){before, after, {head, old.length - tail}, {head, new.length - tail}};
}

static size_t find(const Lines *lines, size_t from, size_t to, Bytes wanted) {
    const char *found = from < to ? memmem(lines->text.bytes + from, to - from, wanted.bytes, wanted.length) : NULL;
    return found ? (size_t)(found - lines->text.bytes) : SIZE_MAX;
}

/* An editor may send many edits as one. A line within the stretch is then found again by its text, without its indent:
 * the third such line before is the third after. */
static bool follow_line(const MarkShift *change, size_t *offset) {
    const char *old = change->before->text.bytes;
    Range line = lines_around(change->before, *offset);
    while (line.start < *offset && isblank((unsigned char)old[line.start]))
        line.start++;
    Bytes wanted = {old + line.start, line.end - line.start};
    size_t limit = lines_around(change->after, change->added.end).end;
    size_t from = change->removed.start, to = change->added.start;
    for (; wanted.length; from++, to++) {
        from = find(change->before, from, line.end, wanted);
        to = find(change->after, to, limit, wanted);
        if (from == SIZE_MAX || to == SIZE_MAX)
            return false;
        if (from == line.start) {
            *offset = to + ((*offset < line.end ? *offset : line.end) - from);
            return true;
        }
    }
    return false;
}

/* The line that is being typed in has no match. A place before the first change to it stays where it is. */
static bool stays_in_line(const MarkShift *change, size_t offset) {
    size_t start = change->removed.start;
    return offset < change->added.end &&
           memcmp(change->before->text.bytes + start, change->after->text.bytes + start, offset - start + 1) == 0;
}

static bool follow_offset(const MarkShift *change, size_t *offset) {
    if (*offset < change->removed.start)
        return true;
    if (*offset < change->removed.end)
        return follow_line(change, offset) || stays_in_line(change, *offset);
    *offset += change->added.end - change->removed.end;
    return true;
}

/* A range lasts as long as its first character. If its last is gone, it ends with its first line. */
static bool follow_range(const MarkShift *change, json_t *pair) {
    Range range = range_of(pair);
    size_t last = range_is_empty(range) ? range.start : range.end - 1;
    bool is_empty = range_is_empty(range);
    if (!follow_offset(change, &range.start))
        return false;
    if (follow_offset(change, &last) && last >= range.start && last < change->after->text.length)
        range.end = last + 1;
    else
        range.end = lines_around(change->after, range.start).end;
    if (is_empty || range.end < range.start)
        range.end = range.start;
    json_integer_set(json_array_get(pair, 0), (json_int_t)range.start);
    json_integer_set(json_array_get(pair, 1), (json_int_t)range.end);
    return true;
}

/* False if `value` has lost its place; the nearest array around it then drops it. */
static bool follow(const MarkShift *change, json_t *value) {
    for (size_t k = json_array_size(value); k-- > 0;)
        if (!follow(change, json_array_get(value, k)))
            json_array_remove(value, k);
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        if (!(is_own_range(key, member) ? follow_range(change, member) : follow(change, member)))
            return false;
    return true;
}

void marks_follow(json_t *marks, const Lines *before, const Lines *after) {
    MarkShift change = change_between(before, after);
    follow(&change, marks);
}

static void convert(json_t *value, const Lines *lines) {
    for (size_t k = 0; k < json_array_size(value); k++)
        convert(json_array_get(value, k), lines);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        json_t *member = json_object_iter_value(at);
        if (is_own_range(json_object_iter_key(at), member))
            json_object_iter_set_new(value, at, lines_range(lines, range_of(member)));
        else
            convert(member, lines);
    }
}

json_t *marks_for_client(const json_t *marks, const Lines *lines) {
    json_t *copy = json_deep_copy(marks);
    convert(copy, lines);
    return copy;
}
