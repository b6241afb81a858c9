#include "tests/support/served.h"

#include "analyzer/lsp/document/lines.h"
#include "analyzer/lsp/document/uri.h"
#include "models/base/text.h"

#include <string.h>

enum { LAST_LINE = 1 << 30 };

const char sum_by_columns[] = "// rafter: n=8192\n"
                              "void add(int n, const double a[n][n], double b[n][n]) {\n"
                              "    for (int j = 0; j < n; j++)\n"
                              "        for (int i = 0; i < n; i++)\n"
                              "            b[i][j] += a[i][j];\n"
                              "}\n";
const char sum_by_rows[] = "// rafter: n=8192\n"
                           "void add(int n, const double a[n][n], double b[n][n]) {\n"
                           "    for (int i = 0; i < n; i++)\n"
                           "        for (int j = 0; j < n; j++)\n"
                           "            b[i][j] += a[i][j];\n"
                           "}\n";

int served_setup(void **state) {
    if (scratch_setup(state) != 0)
        return -1;
    Scratch *scratch = *state;
    Served *served = *state = ARENA_NEW(&scratch->arena, Served);
    *served = (Served){.scratch = scratch, .arena = &scratch->arena};
    scratch_write(scratch, ".rafter.yaml", "target: toy.yaml\n");
    return 0;
}

int served_teardown(void **state) {
    Served *served = *state;
    int status = served->editor.server ? editor_stop(&served->editor) : 0;
    *state = served->scratch;
    return scratch_teardown(state) || status;
}

void served_launch(Served *served, const char *option) {
    StringList options = {.items = (const char *[]){"--debounce=0", option}, .count = option ? 2 : 1};
    assert_true(editor_start(&served->editor, served->scratch->folder, &served->scratch->environment, &options));
}

void served_start(Served *served, const char *option) {
    served_launch(served, option);
    assert_non_null(editor_initialize(
        &served->editor, json_pack("{s:{s:{s:[s]}}}", "textDocument", "hover", "contentFormat", "markdown")));
}

const char *served_uri(Served *served, const char *name) {
    return uri_from_path(served->arena, scratch_path(served->scratch, name));
}

json_t *served_diagnostics(Served *served, const char *name) {
    json_t *diagnostics = editor_diagnostics(&served->editor, served_uri(served, name));
    assert_non_null(diagnostics);
    return diagnostics;
}

json_t *served_open(Served *served, const char *name, const char *text) {
    editor_open(&served->editor, served_uri(served, name), text_ends_with(name, "pp") ? "cpp" : "c", text);
    return served_diagnostics(served, name);
}

json_t *served_change(Served *served, const char *name, const char *text) {
    editor_change(&served->editor, served_uri(served, name), text);
    return served_diagnostics(served, name);
}

json_t *served_place(Served *served, const char *name, int line, int character, int last_line) {
    json_t *start = json_pack("{s:i, s:i}", "line", line, "character", character);
    return json_pack("{s:{s:s}, s:O, s:{s:o, s:{s:i, s:i}}}", "textDocument", "uri", served_uri(served, name),
                     "position", start, "range", "start", start, "end", "line", last_line, "character", character);
}

static json_t *result_of(Served *served, const char *method, json_t *params) {
    return json_at(editor_request(&served->editor, method, params), "result");
}

const char *served_hover(Served *served, const char *name, int line, int character) {
    json_t *hover = result_of(served, "textDocument/hover", served_place(served, name, line, character, line));
    return json_is_null(hover) ? NULL : string_at(hover, "contents.value");
}

json_t *served_hints(Served *served, const char *name) {
    return result_of(served, "textDocument/inlayHint", served_place(served, name, 0, 0, LAST_LINE));
}

json_t *served_actions(Served *served, const char *name, int line) {
    return result_of(served, "textDocument/codeAction", served_place(served, name, line, 0, line));
}

const char *string_at(json_t *root, const char *path) {
    json_t *value = json_at(root, path);
    assert_true(json_is_string(value));
    return json_string_value(value);
}

json_int_t integer_at(json_t *root, const char *path) {
    json_t *value = json_at(root, path);
    assert_true(json_is_integer(value));
    return json_integer_value(value);
}

json_t *item_with(json_t *items, const char *key, const char *part) {
    for (size_t k = 0; k < json_array_size(items); k++)
        if (strstr(string_at(json_array_get(items, k), key), part))
            return json_array_get(items, k);
    return NULL;
}

/* The action's edits are in the order of the text. */
const char *served_applied(Served *served, const char *name, const char *text, json_t *action) {
    assert_non_null(action);
    json_t *edits = json_object_get(json_at(action, "edit.changes"), served_uri(served, name));
    Lines lines = lines_new(served->arena, (Bytes){text, strlen(text)});
    Text out = {.arena = served->arena};
    Range range = {0};
    for (size_t k = 0; k < json_array_size(edits); k++) {
        size_t done = range.end;
        assert_true(lines_read_range(&lines, json_at(json_array_get(edits, k), "range"), &range));
        text_printf(&out, "%.*s%s", (int)(range.start - done), text + done,
                    string_at(json_array_get(edits, k), "newText"));
    }
    text_printf(&out, "%s", text + range.end);
    return text_string(&out);
}
