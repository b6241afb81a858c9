/* reader.h: from a target file's tree to a Target. Every function returns false, with `err` set, on a mistake. */
#pragma once

#include "hwdb/format/fields.h"
#include "hwdb/yaml/document.h"

/* Checks the version and the top-level keys of a file, so that `extends` can be followed. */
bool reader_check_root(Arena *arena, const YamlNode *root, Error *err);

/* Lays the file over `target`, which is new or is what the file extends, and checks the result. */
bool reader_apply(Arena *arena, const YamlNode *root, Target *target, Error *err);

/* The rest is shared by the reader's own files. A TargetReader is passed by value, so that a map's `basis` and `source`
 * hold for what is inside it and no further. */
typedef struct {
    Arena *arena;
    Target *target;
    Error *err;
    Basis basis;
    const char *source;
} TargetReader;

/* `what` names the node in messages. */
bool reader_group(TargetReader reader, const YamlNode *map, const char *what, const Field *table, void *base);
/* Checks the keys of `map`, and takes its `basis` and `source`. */
bool reader_enter(TargetReader *reader, const YamlNode *map, const char *what, const FieldList *fields);
bool reader_text(TargetReader reader, const YamlNode *node, const char *what, const char **text);
bool reader_choice(TargetReader reader, const YamlNode *node, const char *what, Words words, size_t *index);

bool reader_figure(TargetReader reader, const YamlNode *node, const char *what, const FieldRange *range,
                   Figure *figure);
bool reader_rate(TargetReader reader, const YamlNode *node, const char *what, const FieldRange *range, Rate *rate);

bool reader_levels(TargetReader reader, const YamlNode *node);
bool reader_regions(TargetReader reader, const YamlNode *node);
