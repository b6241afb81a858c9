/* launches.h: what the user says about a kernel's launch.
 *
 * Each such setting is a SETTING_SIZE. One from `--grid` and its like has `formulas`, and is named as that flag is, so
 * that it names no size. A plain `block=256`, as a sweep or a comment gives it, counts too, unless the nest has a size
 * of that name. */
#pragma once

#include "models/nest/launch.h"
#include "models/sizes/bindings.h"

typedef enum { KEY_GRID, KEY_BLOCK, KEY_SHARED, KEY_REGISTERS, KEY_NONE } LaunchKey;

/* For `grid` or `--grid`, and so on. */
LaunchKey launch_key(const char *name);
const char *launch_key_flag(LaunchKey key); /* `--grid` */
LaunchKey launch_part_key(int part);        /* a LaunchPart, plus its axis */

/* The index of the SIZE_LAUNCH for `part`; SIZE_MAX unless the nest is a kernel that is analysed alone. */
size_t launch_size(const Nest *nest, int part);
static inline bool nest_is_kernel(const Nest *nest) { return launch_size(nest, LAUNCH_GRID) != SIZE_MAX; }
bool nest_has_launch(const Nest *nest);
static inline bool node_is_copy(const Node *node) {
    return node->kind == NODE_NOTE && (node->note.code == NOTE_COPY_TO_DEVICE || node->note.code == NOTE_COPY_TO_HOST);
}
/* That `size`, a SIZE_LAUNCH, is assumed to be `value`. */
Note launch_assumed_note(Arena *arena, const Size *size, int64_t value);

/* What `setting` says about a launch in `nest`; KEY_NONE if nothing. */
LaunchKey launch_setting_key(const Setting *setting, const Nest *nest);
/* The first of highest precedence, or NULL. */
const Setting *launch_setting(const SettingList *settings, const Nest *nest, LaunchKey key);

/* Appends the setting for `text`, starting from `pattern`. False, with `err` set, if the text is malformed. */
bool launch_setting_parse(Arena *arena, LaunchKey key, const char *text, Setting pattern, SettingList *settings,
                          Error *err);

typedef struct {
    int64_t values[LAUNCH_AXES];  /* 1 for an axis that is left out */
    bool is_assumed[LAUNCH_AXES]; /* it rests on an assumed size */
} LaunchValues;

/* Formulas are apart by commas, and have whole numbers, sizes, parentheses and + - * / % ^ <<. Division is C's. False,
 * with `err` set, for a name that is no size, and for a value that is negative, too large or undefined. */
bool launch_setting_values(const Setting *setting, const Nest *nest, const Bindings *bindings, LaunchValues *values,
                           Error *err);
