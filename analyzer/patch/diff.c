/* Edits as a unified diff, and as the text that they lead to. */
#include "analyzer/patch/patch.h"

#include "analyzer/system/file.h"
#include "models/base/text.h"

#include <string.h>

enum { CONTEXT_LINES = 3 };

const char *patch_apply(Arena *arena, const SourceText *source, const PatchEditList *edits) {
    Text text = {.arena = arena};
    size_t done = 0;
    VEC_EACH (edit, *edits)
        if (edit->source == source) {
            text_append(&text, source->text + done, edit->range.start - done);
            text_printf(&text, "%s", edit->text);
            done = edit->range.end;
        }
    text_append(&text, source->text + done, source->length - done);
    return text_string(&text);
}

/* Each with its ending, as `patch` sees them. */
static StringList lines_of(Arena *arena, const char *text, size_t length) {
    StringList lines = {0};
    for (const char *end = text + length; text < end;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text)), *next = newline ? newline + 1 : end;
        VEC_PUSH(arena, lines, arena_strndup(arena, text, (size_t)(next - text)));
        text = next;
    }
    return lines;
}

/* Lines `from` to just before `to` of the old text become `lines`. */
typedef struct {
    size_t from, to;
    StringList lines;
} LineChange;

static bool is_line(const StringList *lines, size_t at, const char *text) {
    return at < lines->count && text_equal(lines->items[at], text);
}

static LineChange change_of(Arena *arena, const PatchEdit *edit, const StringList *old) {
    LineChange change = {.from = lines_of(arena, edit->source->text, edit->range.start).count};
    change.to = lines_of(arena, edit->source->text, edit->range.end).count;
    const char *mark = change.from == 0 && edit->source->had_byte_order_mark ? "\xEF\xBB\xBF" : "";
    const char *text = arena_printf(arena, "%s%s", mark, edit->text);
    change.lines = lines_of(arena, text, strlen(text));
    while (change.lines.count && change.from < change.to && is_line(old, change.from, change.lines.items[0])) {
        change.from++;
        change.lines.items++;
        change.lines.count--;
    }
    while (change.lines.count && change.from < change.to && is_line(old, change.to - 1, VEC_LAST(change.lines))) {
        change.to--;
        change.lines.count--;
    }
    return change;
}

static void write_lines(Text *out, char sign, const StringList *lines, size_t from, size_t to) {
    for (size_t at = from; at < to && at < lines->count; at++)
        text_printf(out, "%c%s%s", sign, lines->items[at],
                    text_ends_with(lines->items[at], "\n") ? "" : "\n\\ No newline at end of file\n");
}

/* `*shift` is how many lines the earlier hunks have added. */
static void write_hunk(Text *out, const StringList *old, const LineChange *changes, size_t count, size_t *shift) {
    size_t from = changes[0].from > CONTEXT_LINES ? changes[0].from - CONTEXT_LINES : 0;
    size_t to = changes[count - 1].to + CONTEXT_LINES < old->count ? changes[count - 1].to + CONTEXT_LINES : old->count;
    size_t added = 0;
    for (size_t k = 0; k < count; k++)
        added += changes[k].lines.count - (changes[k].to - changes[k].from);
    text_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", from + 1, to - from, from + 1 + *shift, to - from + added);
    *shift += added;
    for (const LineChange *change = changes; change != changes + count; from = change->to, change++) {
        write_lines(out, ' ', old, from, change->from);
        write_lines(out, '-', old, change->from, change->to);
        write_lines(out, '+', &change->lines, 0, change->lines.count);
    }
    write_lines(out, ' ', old, from, to);
}

/* From the working directory, or for a file outside it, from the root. */
static const char *name_in_diff(Arena *arena, const char *path) {
    while (text_starts_with(path, "./"))
        path += 2;
    if (*path != '/' && !strstr(path, "../"))
        return path;
    const char *absolute = path_absolute(arena, path), *here = arena_printf(arena, "%s/", path_absolute(arena, "."));
    return absolute + (text_starts_with(absolute, here) ? strlen(here) : 1);
}

static void write_file(Text *out, const SourceText *source, const PatchEditList *edits) {
    Arena *arena = out->arena;
    StringList old = lines_of(arena, source->text, source->length);
    if (source->had_byte_order_mark && old.count)
        old.items[0] = arena_printf(arena, "\xEF\xBB\xBF%s", old.items[0]);
    VEC(LineChange) changes = {0};
    VEC_EACH (edit, *edits)
        if (edit->source == source)
            VEC_PUSH(arena, changes, change_of(arena, edit, &old));
    const char *name = name_in_diff(arena, source->path), *tab = strchr(name, ' ') ? "\t" : "";
    text_printf(out, "--- a/%s%s\n+++ b/%s%s\n", name, tab, name, tab);
    size_t shift = 0;
    for (size_t first = 0, end = 1; first < changes.count; first = end++) {
        while (end < changes.count && changes.items[end].from <= changes.items[end - 1].to + 2 * (size_t)CONTEXT_LINES)
            end++;
        write_hunk(out, &old, changes.items + first, end - first, &shift);
    }
}

const char *patch_diff(Arena *arena, const PatchEditList *edits) {
    Text out = {.arena = arena};
    VEC_EACH (edit, *edits)
        if (edit == edits->items || edit[-1].source != edit->source)
            write_file(&out, edit->source, edits);
    return text_string(&out);
}
