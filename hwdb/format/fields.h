/* fields.h: the keys of a target file, as tables. The reader, the writer and the JSON Schema all follow them. */
#pragma once

#include "models/base/units.h"
#include "models/target/target.h"

enum { TARGET_SCHEMA_VERSION = 1, TARGET_MOST_LEVELS = 8, TARGET_MOST_REGIONS = 32 };

/* The values that a figure can have. The bounds are wide: they are there to catch a forgotten unit. */
typedef struct {
    Dimension dimension;
    double least, most;
    bool whole, power_of_two;
    bool takes_all; /* the word `all` stands for the number of cores */
} FieldRange;

typedef enum {
    FIELD_FIGURE,
    FIELD_RATE,
    FIELD_FLAG,
    FIELD_TEXT,
    FIELD_CHOICE, /* an enumeration, of `words` */
    FIELD_GROUP,  /* a map of `fields` */
    FIELD_LEVELS,
    FIELD_REGIONS,
    FIELD_PRECISIONS, /* a list of their names, for an array of flags */
    FIELD_SOURCES,
    FIELD_NOTES,
    FIELD_VERSION,
} FieldKind;

/* A row that stands for one key for each member of an enumeration. */
typedef enum {
    FAMILY_NONE,
    FAMILY_PRECISION,
    FAMILY_UNIT,
    FAMILY_CORE_UNIT,
    FAMILY_INSTRUCTION,
    FAMILY_PATTERN
} Family;

typedef enum { WORDS_NONE, WORDS_BASIS, WORDS_DEVICE_KIND, WORDS_LEVEL_KIND } Words;

typedef struct Field Field;
struct Field {
    const char *key;
    FieldKind kind;
    Words words;
    size_t offset; /* from the start of what the enclosing map describes */
    const FieldRange *range;
    const char *help;
    const Field *fields; /* ends with a zeroed row */
    size_t stride;       /* between the members of a family */
    Family family;
    bool inverted;  /* the flag is stored as its opposite */
    bool directive; /* it steers the reader, and is not stored */
    bool alias;     /* another key says the same, so it is never written */
};
typedef VEC(Field) FieldList;

extern const Field target_fields[], level_fields[], region_fields[], rate_fields[];

/* The table's keys, with families spelled out, followed by `basis` and `source`, which every map may have. */
FieldList fields_expand(Arena *arena, const Field *table);

/* In the order of their enumeration. */
StringList fields_words(Arena *arena, Words words);
