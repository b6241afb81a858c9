/* Walks a target file by the tables of fields.h. */
#include "hwdb/read/reader.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_TEXT = 1000, MOST_SOURCES = 500 };

/* Text from a target ends up in terminals and tables, so it is one line with no control characters. */
bool reader_text(TargetReader reader, const YamlNode *node, const char *what, const char **text) {
    if (!yaml_expect(node, YAML_TEXT, what, reader.err))
        return false;
    size_t length = strlen(node->text);
    while (length && isspace((unsigned char)node->text[length - 1]))
        length--;
    if (!length || length > LONGEST_TEXT) {
        error_set(reader.err, node->loc, "%s is %s", what, length ? "too long" : "empty");
        return error_remedy(reader.err, "write from 1 to %d characters", LONGEST_TEXT);
    }
    char *line = arena_strndup(reader.arena, node->text, length);
    for (char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    *text = line;
    return true;
}

bool reader_choice(TargetReader reader, const YamlNode *node, const char *what, Words words, size_t *index) {
    StringList list = fields_words(reader.arena, words);
    return yaml_choice(node, what, list.items, list.count, index, reader.err);
}

bool reader_enter(TargetReader *reader, const YamlNode *map, const char *what, const FieldList *fields) {
    StringList keys = {0};
    VEC_EACH (field, *fields)
        VEC_PUSH(reader->arena, keys, field->key);
    if (!yaml_check_keys(map, what, keys.items, keys.count, reader->err))
        return false;
    const YamlNode *basis = yaml_get(map, "basis"), *source = yaml_get(map, "source");
    if (basis) {
        size_t index;
        if (!reader_choice(*reader, basis, "`basis`", WORDS_BASIS, &index))
            return false;
        reader->basis = index;
        reader->source = NULL;
    }
    return !source || reader_text(*reader, source, "`source`", &reader->source);
}

/* A single value stands for a list of one. */
static YamlNode as_list(Arena *arena, const YamlNode *node) {
    YamlNode list = {.kind = YAML_LIST, .loc = node->loc};
    VEC_PUSH(arena, list.items, node);
    return node->kind == YAML_LIST ? *node : list;
}

static bool read_precisions(TargetReader reader, const YamlNode *node, bool flags[PRECISION_COUNT]) {
    const char *names[PRECISION_COUNT];
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++) {
        names[precision] = precision_name(precision);
        flags[precision] = false;
    }
    YamlNode list = as_list(reader.arena, node);
    VEC_EACH (item, list.items) {
        size_t index;
        if (!yaml_choice(*item, "a precision", names, PRECISION_COUNT, &index, reader.err))
            return false;
        flags[index] = true;
    }
    return true;
}

static bool read_notes(TargetReader reader, const YamlNode *node, StringList *notes) {
    *notes = (StringList){0};
    YamlNode list = as_list(reader.arena, node);
    VEC_EACH (item, list.items) {
        const char *note = NULL;
        if (!reader_text(reader, *item, "a note", &note))
            return error_remedy(reader.err, "write each note as one line of text, in quotes if it holds a colon");
        VEC_PUSH(reader.arena, *notes, note);
    }
    return true;
}

static bool read_sources(TargetReader reader, const YamlNode *map) {
    if (!yaml_expect(map, YAML_MAP, "`sources`", reader.err))
        return false;
    if (map->entries.count > MOST_SOURCES) {
        error_set(reader.err, map->loc, "there are more than %d sources", MOST_SOURCES);
        return error_remedy(reader.err, "keep those that the figures cite");
    }
    VEC_EACH (entry, map->entries) {
        TargetSource source = {0};
        YamlNode key = {.kind = YAML_TEXT, .loc = entry->loc, .text = entry->key};
        if (!reader_text(reader, &key, "a source's name", &source.key) ||
            !reader_text(reader, entry->value, "a source", &source.reference))
            return false;
        TargetSource *inherited = NULL;
        VEC_EACH (known, reader.target->sources)
            if (text_equal(known->key, source.key))
                inherited = known;
        if (inherited)
            *inherited = source;
        else
            VEC_PUSH(reader.arena, reader.target->sources, source);
    }
    return true;
}

static bool read_field(TargetReader reader, const Field *field, const YamlNode *node, void *place) {
    const char *what = arena_printf(reader.arena, "`%s`", field->key);
    size_t index = 0;
    bool flag = false, ok = true;
    switch (field->kind) {
    case FIELD_FIGURE:
        return reader_figure(reader, node, what, field->range, place);
    case FIELD_RATE:
        return reader_rate(reader, node, what, field->range, place);
    case FIELD_FLAG:
        ok = yaml_flag(node, what, &flag, reader.err);
        *(bool *)place = flag != field->inverted;
        return ok;
    case FIELD_TEXT:
        return reader_text(reader, node, what, place);
    case FIELD_CHOICE:
        ok = reader_choice(reader, node, what, field->words, &index);
        *(unsigned *)place = ok ? index : 0;
        return ok;
    case FIELD_GROUP:
        return reader_group(reader, node, what, field->fields, place);
    case FIELD_LEVELS:
        return reader_levels(reader, node);
    case FIELD_REGIONS:
        return reader_regions(reader, node);
    case FIELD_PRECISIONS:
        return read_precisions(reader, node, place);
    case FIELD_SOURCES:
        return read_sources(reader, node);
    case FIELD_NOTES:
        return read_notes(reader, node, place);
    case FIELD_VERSION:
        break;
    }
    return ok;
}

bool reader_group(TargetReader reader, const YamlNode *map, const char *what, const Field *table, void *base) {
    FieldList fields = fields_expand(reader.arena, table);
    if (!reader_enter(&reader, map, what, &fields))
        return false;
    VEC_EACH (field, fields) {
        const YamlNode *node = yaml_get(map, field->key);
        if (node && !field->directive && !read_field(reader, field, node, (char *)base + field->offset))
            return false;
    }
    return true;
}

bool reader_check_root(Arena *arena, const YamlNode *root, Error *err) {
    if (root->kind != YAML_MAP) {
        error_set(err, root->loc, root->kind == YAML_NULL ? "the file is empty" : "this is not a target file");
        return error_remedy(err, "a target has keys such as `compute:` and `memory:`; "
                                 "`rafter targets show NAME --format yaml` prints one to start from");
    }
    const YamlNode *schema = yaml_get(root, "schema");
    double version = 0;
    if (schema && !(schema->text && units_parse(schema->text, DIMENSION_NUMBER, schema->loc, &version, err) &&
                    version == TARGET_SCHEMA_VERSION)) {
        error_set(err, schema->loc, "this version of Rafter reads schema %d, not `%.60s`", TARGET_SCHEMA_VERSION,
                  schema->text ? schema->text : "");
        return error_remedy(err, "write `schema: %d`, or use a newer Rafter", TARGET_SCHEMA_VERSION);
    }
    TargetReader reader = {.arena = arena, .err = err};
    FieldList fields = fields_expand(arena, target_fields);
    return reader_enter(&reader, root, "a target", &fields);
}

static void scale_figure(Figure *figure, double factor) {
    figure->value *= factor;
    if (factor != 1 && (figure->basis == BASIS_MEASURED || figure->basis == BASIS_DATASHEET))
        figure->basis = BASIS_DERIVED;
}

static void scale_rate(Rate *rate, double cores, double clock) {
    scale_figure(&rate->nominal, cores * clock);
    scale_figure(&rate->measured, cores * clock);
    scale_figure(&rate->one_core, clock);
}

/* Inherited peaks and cache bandwidths follow a change of cores or clock. Main memory's bandwidth does not. */
static void rescale(Target *target, double old_cores, double old_clock) {
    double cores = target->cores.value / old_cores, clock = target->clock_hz.value / old_clock;
    clock = isnan(clock) ? 1 : clock;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
            scale_rate(&target->arithmetic[unit][precision].peak, cores, clock);
    VEC_EACH (level, target->levels) {
        bool by_all = level->shared_by.value == old_cores && (old_cores > 1 || level->kind == LEVEL_MAIN);
        if (by_all || level->shared_by.value > target->cores.value)
            level->shared_by.value = target->cores.value;
        if (level->kind == LEVEL_MAIN)
            continue;
        scale_rate(&level->bandwidth, cores, clock);
        for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
            scale_rate(&level->patterns[pattern], cores, clock);
    }
    if (target->numa_domains.value > target->cores.value)
        target->numa_domains.value = target->cores.value;
}

/* These two come first, since rates depend on them. */
static bool read_cores_and_clock(TargetReader reader, const YamlNode *root) {
    Target *target = reader.target;
    double old_cores = target->cores.value, old_clock = target->clock_hz.value;
    FieldList fields = fields_expand(reader.arena, target_fields);
    if (!reader_enter(&reader, root, "a target", &fields))
        return false;
    VEC_EACH (field, fields) {
        const YamlNode *node = yaml_get(root, field->key);
        void *place = (char *)target + field->offset;
        if (node && (place == &target->cores || place == &target->clock_hz) && !read_field(reader, field, node, place))
            return false;
    }
    if (!figure_known(target->cores)) {
        error_set(reader.err, yaml_get(root, "cores")->loc, "`cores` cannot be unknown");
        return error_remedy(reader.err, "write `cores: 1` to treat the device as a whole");
    }
    rescale(target, old_cores, old_clock);
    return true;
}

static bool has_peak(const Target *target) {
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
            if (figure_known(rate_roof(&target->arithmetic[unit][precision].peak, false)))
                return true;
    return false;
}

static SourceLoc place_of(const YamlNode *root, const char *key) {
    return yaml_get(root, key) ? yaml_get(root, key)->loc : root->loc;
}

bool reader_apply(Arena *arena, const YamlNode *root, Target *target, Error *err) {
    TargetReader reader = {.arena = arena, .target = target, .err = err};
    if (!figure_known(target->cores)) {
        target->cores.value = 1;
        target->core.has_fma = true;
    }
    if (!read_cores_and_clock(reader, root) || !reader_group(reader, root, "a target", target_fields, target))
        return false;
    if (!has_peak(target)) {
        error_set(err, place_of(root, "compute"), "the target has no peak under `compute`");
        return error_remedy(err, "add one, such as `compute: {fp64: 40 GFLOP/s}`");
    }
    if (!target->levels.count) {
        error_set(err, root->loc, "the target has no `memory`");
        return error_remedy(err, "add at least main memory, such as `memory: [{name: DRAM, bandwidth: 20 GB/s}]`");
    }
    if (target->numa_domains.value > target->cores.value) {
        error_set(err, place_of(root, "numa"), "there are more NUMA domains than cores");
        return error_remedy(err, "set `cores` to those of all the domains together");
    }
    return true;
}
