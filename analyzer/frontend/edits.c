#include "analyzer/frontend/edits.h"

#include "models/base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What gives a new number the type of the one that it replaces: `UL` for `(64UL)`, `.0` for `1e6`. */
static const char *type_suffix(Arena *arena, const char *old) {
    old += strspn(old, "( \t");
    if (!isdigit((unsigned char)old[0]))
        return "";
    bool is_hexadecimal = old[0] == '0' && tolower((unsigned char)old[1]) == 'x';
    const char *suffix = old + strspn(old, is_hexadecimal ? "0123456789xXabcdefABCDEF'" : "0123456789'");
    if (*suffix && strchr(".eE", *suffix))
        return strpbrk(suffix, "fF") ? ".0f" : ".0";
    return arena_strndup(arena, suffix, strspn(suffix, "uUlL"));
}

SourceEdit edit_set_constant(Arena *arena, const SourceText *source, const ConstantSyntax *constant, int64_t value) {
    const char *old = source_copy(arena, source, constant->value);
    const char *text = arena_printf(arena, "%s%" PRId64 "%s", *old ? "" : " = ", value, type_suffix(arena, old));
    return (SourceEdit){source, constant->value, text, .in_directive = constant->kind == CONSTANT_MACRO};
}

SourceEdit edit_keep_function(const SourceText *source, const FunctionSyntax *function) {
    return (SourceEdit){source, {function->whole.start, function->whole.start}, .text = " __attribute__((used))"};
}

SourceEdit edit_instantiate(Arena *arena, const SourceText *source, const char *name, bool is_class, size_t serial) {
    const char *use =
        is_class ? arena_printf(arena, "template class %s;", name)
                 : arena_printf(arena, "__attribute__((used)) static auto rafter_instance_%zu = &%s;", serial, name);
    const char *text = arena_printf(arena, "\n\n#line 1 \"<--instantiate>\"\n%s", use);
    return (SourceEdit){source, {source->length, source->length}, .text = text};
}

/* Puts what follows the edit back at its own line and column. */
static void restore_place(Text *text, const SourceEdit *edit) {
    SourceSpan span = source_span(edit->source, edit->range);
    if (edit->in_directive)
        for (int line = span.start.line; line < span.end.line; line++)
            text_printf(text, "\\\n");
    else
        text_printf(text, "\n#line %d\n%*s", source_reported_loc(edit->source, edit->range.end).line,
                    span.end.column - 1, "");
}

static int compare_edits(const void *a, const void *b) {
    const SourceEdit *first = a, *second = b;
    if (first->source != second->source)
        return strcmp(first->source->path, second->source->path);
    if (first->range.start != second->range.start)
        return first->range.start < second->range.start ? -1 : 1;
    return strcmp(first->text, second->text);
}

void edits_apply(Arena *arena, const SourceSet *sources, SourceEditList *edits, Compilation *compilation) {
    if (sources && compilation->driver->family == LANGUAGE_FORTRAN)
        fortran_edit_columns(arena, sources, edits, compilation);
    if (!edits->count)
        return;
    qsort(edits->items, edits->count, sizeof(SourceEdit), compare_edits);
    for (const SourceEdit *edit = edits->items, *end = edit + edits->count; edit < end;) {
        const SourceText *source = edit->source;
        Text text = {.arena = arena};
        size_t copied = 0;
        for (; edit < end && edit->source == source; edit++) {
            if (edit->range.start < copied)
                continue;
            text_append(&text, source->text + copied, edit->range.start - copied);
            text_append(&text, edit->text, strlen(edit->text));
            restore_place(&text, edit);
            copied = edit->range.end;
        }
        text_append(&text, source->text + copied, source->length - copied);
        compilation_replace(arena, compilation, (FileText){source->path, text_string(&text), text.length});
    }
}
