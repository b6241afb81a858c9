#include "analyzer/frontend/source/references.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_REFERENCES = 64, MOST_TEXT = 120 };

/* The distinct ones to one array, in the order in which they are evaluated. */
typedef struct {
    size_t count;
    const char *texts[MOST_REFERENCES];
    Range ranges[MOST_REFERENCES];
} ReferenceTexts;

/* Without continuation marks, and with one blank for a run of them; or, with `is_bare`, without subscripts. */
static const char *reference_text(Arena *arena, const SourceText *source, Range range, bool is_bare) {
    Text text = {.arena = arena};
    int depth = 0;
    for (size_t at = range.start; at < range.end; at++) {
        char c = (char)(source->text[at] == '&' || isspace((unsigned char)source->text[at]) ? ' ' : source->text[at]);
        depth += c == '(';
        if (!(is_bare && depth) && (c != ' ' || (text.length && text.bytes[text.length - 1] != ' ')))
            text_append(&text, &c, 1);
        depth -= c == ')';
    }
    return text_string(&text);
}

/* An array that is a component goes by the last name on its path too. */
static bool refers_to(Arena *arena, const SourceText *source, const AccessSyntax *syntax, const Access *access) {
    const char *path = reference_text(arena, source, syntax->whole, true),
               *component = strrchr(access->array->name, '%');
    return syntax->is_assigned == access->write &&
           language_same_name(LANGUAGE_FORTRAN, arena_strndup(arena, path, strcspn(path, "%")), access->text) &&
           (!component || !strchr(path, '%') || language_same_name(LANGUAGE_FORTRAN, strrchr(path, '%'), component));
}

static ReferenceTexts references_like(Arena *arena, const SourceText *source, size_t first, const Access *access) {
    ReferenceTexts found = {0};
    const AccessSyntax *all = source->accesses.items;
    for (size_t k = first;
         k < source->accesses.count && all[k].point == all[first].point && found.count < MOST_REFERENCES; k++) {
        const char *text =
            refers_to(arena, source, &all[k], access) ? reference_text(arena, source, all[k].whole, false) : NULL;
        for (size_t known = 0; known < found.count; known++)
            text = language_same_name(LANGUAGE_FORTRAN, found.texts[known], text) ? NULL : text;
        if (text) {
            found.texts[found.count] = text;
            found.ranges[found.count++] = all[k].whole;
        }
    }
    return found;
}

static bool are_alike(const Node *a, const Node *b) {
    return a->kind == NODE_ACCESS && a->access.array == b->access.array && a->access.write == b->access.write &&
           text_equal(a->access.text, b->access.text);
}

/* The place of `node` among the distinct addresses of those like it; `*distinct` is their number. */
static size_t rank_among(Node *const *nodes, size_t count, const Node *node, size_t *distinct) {
    size_t rank = 0;
    *distinct = 0;
    for (size_t k = 0; k < count; k++) {
        bool is_new = are_alike(nodes[k], node);
        for (size_t earlier = 0; is_new && earlier < k; earlier++)
            is_new = !are_alike(nodes[earlier], node) || nodes[earlier]->access.offset != nodes[k]->access.offset;
        rank = is_new && nodes[k]->access.offset == node->access.offset ? *distinct : rank;
        *distinct += is_new;
    }
    return rank;
}

void references_match(Arena *arena, const SourceText *source, Node *const *nodes, size_t count) {
    enum { MOST_NODES = 256 };
    size_t point = source_offset(source, nodes[0]->loc), first = source_first_access(source, point);
    if (first == source->accesses.count || source->accesses.items[first].point != point || count > MOST_NODES)
        return;
    Arena scratch = {0};
    Access *matched = ARENA_ARRAY(&scratch, Access, count);
    for (size_t k = 0; k < count; k++) {
        if (nodes[k]->kind != NODE_ACCESS || !nodes[k]->access.text)
            continue;
        ReferenceTexts written = references_like(&scratch, source, first, &nodes[k]->access);
        size_t distinct, rank = rank_among(nodes, count, nodes[k], &distinct);
        rank = written.count == 1 ? 0 : rank;
        if ((written.count == 1 || written.count == distinct) && written.texts[rank] &&
            strlen(written.texts[rank]) <= MOST_TEXT)
            matched[k] = (Access){.text = arena_strdup(arena, written.texts[rank]),
                                  .span = source_span(source, written.ranges[rank])};
    }
    for (size_t k = 0; k < count; k++)
        if (matched[k].text) {
            nodes[k]->access.text = matched[k].text;
            nodes[k]->access.span = matched[k].span;
            nodes[k]->access.span.start.file = nodes[k]->access.span.end.file = nodes[k]->loc.file;
        }
    arena_release(&scratch);
}
