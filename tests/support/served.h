/* served.h: tests of `rafter lsp`. The server runs in a scratch folder (see run.h), and must exit cleanly at the end.
 *
 *     SERVED_TEST(warns) {
 *         served_start(served, NULL);
 *         json_t *diagnostics = served_open(served, "a.c", "...");
 *     }
 *     ... served_unit_test(warns) in place of cmocka_unit_test. */
#pragma once

#include "tests/support/editor.h"
#include "tests/support/run.h"

typedef struct {
    Scratch *scratch;
    Arena *arena;
    Editor editor;
} Served;

#define SERVED_TEST(name)                                                                                              \
    static void name##_in(Served *served);                                                                             \
    static void name(void **state) { name##_in(*state); }                                                              \
    static void name##_in(Served *served)
#define served_unit_test(name) cmocka_unit_test_setup_teardown(name, served_setup, served_teardown)
int served_setup(void **state);
int served_teardown(void **state);

/* With no debounce, toy.yaml in .rafter.yaml, and one more option unless that is NULL. */
void served_launch(Served *served, const char *option);
/* The same, and initializes it as a client that takes Markdown. */
void served_start(Served *served, const char *option);

/* Names are relative to the scratch folder. A test fails if an answer does not come. */
const char *served_uri(Served *served, const char *name);
json_t *served_diagnostics(Served *served, const char *name);
/* These two wait for the diagnostics. Neither writes the file. */
json_t *served_open(Served *served, const char *name, const char *text);
json_t *served_change(Served *served, const char *name, const char *text);

/* New parameters with that position, and with the range from there to the same place in `last_line`. */
json_t *served_place(Served *served, const char *name, int line, int character, int last_line);
/* The text of the hover, or NULL; the hints of the whole file; the code actions at the start of a line. */
const char *served_hover(Served *served, const char *name, int line, int character);
json_t *served_hints(Served *served, const char *name);
json_t *served_actions(Served *served, const char *name, int line);
/* `text` after the action's edits. */
const char *served_applied(Served *served, const char *name, const char *text, json_t *action);

/* As json_at. */
const char *string_at(json_t *root, const char *path);
json_int_t integer_at(json_t *root, const char *path);
/* The first of `items` whose string `key` holds `part`, or NULL. */
json_t *item_with(json_t *items, const char *key, const char *part);

/* Line 0 gives n = 8192, and the loops are on lines 2 and 3. They add up a matrix by columns, or by rows. */
extern const char sum_by_columns[], sum_by_rows[];
