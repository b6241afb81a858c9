#include "analyzer/lsp/document/document.h"

#include "analyzer/frontend/drivers.h"
#include "analyzer/lsp/document/stamp.h"
#include "analyzer/lsp/document/uri.h"
#include "models/base/text.h"

#include <math.h>

static const char *path_of(Arena *arena, const char *uri) {
    const char *path = uri_to_path(arena, uri);
    if (path)
        return path_absolute(arena, path);
    return text_starts_with(uri, "untitled:") ? arena_printf(arena, "/untitled/%s", path_name(uri)) : NULL;
}

Document *document_open(const char *uri, const char *language_id, Bytes text) {
    Arena arena = {0};
    const char *path = path_of(&arena, uri);
    /* Editors take HIP for C++ and OpenCL for C. */
    const Driver *driver = path && driver_is_for_device(path) ? NULL : driver_for_editor(language_id);
    if (!path || !(driver || driver_for_file(path, NULL))) {
        arena_release(&arena);
        return NULL;
    }
    Document *document = ARENA_NEW(&arena, Document);
    *document = (Document){.uri = arena_strdup(&arena, uri), .path = path, .driver = driver, .due_at = INFINITY};
    document->arena = arena;
    document->lines = lines_new(&document->text_arena, text);
    document->diagnostics = json_array();
    return document;
}

static void replace(json_t **kept, json_t *value) {
    json_decref(*kept);
    *kept = value;
}

void document_close(Document *document) {
    child_cancel(&document->worker);
    json_t *kept[] = {document->diagnostics, document->hints,  document->hovers, document->actions,
                      document->failure,     document->inputs, document->memo};
    for (size_t k = 0; k < COUNT_OF(kept); k++)
        json_decref(kept[k]);
    arena_release(&document->text_arena);
    Arena arena = document->arena;
    arena_release(&arena);
}

static void set_text(Document *document, Bytes text) {
    Arena arena = {0};
    Lines lines = lines_new(&arena, text);
    marks_follow(document->diagnostics, &document->lines, &lines);
    marks_follow(document->hints, &document->lines, &lines);
    marks_follow(document->hovers, &document->lines, &lines);
    replace(&document->actions, NULL);
    arena_release(&document->text_arena);
    document->text_arena = arena;
    document->lines = lines;
}

bool document_change(Document *document, const json_t *change, size_t most_bytes) {
    const json_t *added = json_object_get(change, "text"), *place = json_object_get(change, "range");
    Bytes old = document->lines.text;
    Range removed = {0, old.length};
    if (!json_is_string(added) ||
        (place && !json_is_null(place) && !lines_read_range(&document->lines, place, &removed)))
        return false;
    if (old.length - (removed.end - removed.start) + json_string_length(added) > most_bytes)
        return false;
    Arena arena = {0};
    Text text = {.arena = &arena};
    text_append(&text, old.bytes, removed.start);
    text_append(&text, json_string_value(added), json_string_length(added));
    text_append(&text, old.bytes + removed.end, old.length - removed.end);
    set_text(document, (Bytes){text_string(&text), text.length});
    arena_release(&arena);
    return true;
}

static uint64_t stamp_of(const json_t *paths) {
    uint64_t stamp = 0;
    for (size_t k = 0; k < json_array_size(paths); k++)
        stamp = stamp_file(stamp, json_string_value(json_array_get(paths, k)));
    return stamp;
}

bool document_is_unanalysed(const Document *document) {
    for (size_t k = 0; k < json_array_size(document->diagnostics); k++)
        if (text_equal(json_string_value(json_object_get(json_array_get(document->diagnostics, k), "code")),
                       NOT_ANALYSED))
            return true;
    return document->failure;
}

bool document_inputs_changed(Document *document) {
    uint64_t before = document->inputs_stamp;
    document->inputs_stamp = stamp_of(document->inputs);
    return document->inputs_stamp != before;
}

bool document_depends_on(const Document *document, const char *path) {
    for (size_t k = 0; k < json_array_size(document->inputs); k++)
        if (text_equal(json_string_value(json_array_get(document->inputs, k)), path))
            return true;
    return false;
}

void document_take_result(Document *document, json_t *result) {
    replace(&document->failure, json_incref(json_object_get(result, "failure")));
    replace(&document->inputs, json_incref(json_object_get(result, "inputs")));
    replace(&document->memo, json_incref(json_object_get(result, "memo")));
    document->inputs_stamp = stamp_of(document->inputs);
    if (!document->failure) {
        replace(&document->diagnostics, json_incref(json_object_get(result, "diagnostics")));
        replace(&document->hints, json_incref(json_object_get(result, "hints")));
        replace(&document->hovers, json_incref(json_object_get(result, "hovers")));
        document->has_result = true;
    }
    replace(&document->actions, document->failure ? NULL : json_array());
    json_decref(result);
}

void document_take_actions(Document *document, json_t *actions) {
    if (document->actions)
        json_array_extend(document->actions, actions);
    json_decref(actions);
}

void document_take_failure(Document *document, json_t *diagnostic) {
    replace(&document->failure, diagnostic);
    replace(&document->actions, NULL);
}
