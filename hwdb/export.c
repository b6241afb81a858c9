#include "hwdb/export.h"

#include "models/base/text.h"

#include <ctype.h>
#include <float.h>
#include <string.h>
#include <strings.h>

enum { ALL_DIGITS = 12, LINE_COLUMNS = 120 };

const char *export_value(Arena *arena, double value, Dimension dimension, int digits) {
    static const char *const binary[] = {"", "Ki", "Mi", "Gi", "Ti"}, *const large[] = {"", "k", "M", "G", "T", "P"};
    static const char *const small[] = {"", "m", "u", "n", "p", "f"};
    static const struct {
        const char *unit;
        const char *const *prefixes;
        size_t prefix_count;
        double step;
    } spellings[DIMENSION_COUNT] = {
        [DIMENSION_BYTES] = {"B", binary, COUNT_OF(binary), 1024},
        [DIMENSION_BITS] = {"bit", large, 1, 1000},
        [DIMENSION_BANDWIDTH] = {"B/s", large, COUNT_OF(large), 1000},
        [DIMENSION_OPERATION_RATE] = {"op/s", large, COUNT_OF(large), 1000},
        [DIMENSION_FREQUENCY] = {"Hz", large, COUNT_OF(large), 1000},
        [DIMENSION_SECONDS] = {"s", small, COUNT_OF(small), 1e-3},
        [DIMENSION_WATTS] = {"W", small, COUNT_OF(small), 1e-3},
        [DIMENSION_JOULES] = {"J", small, COUNT_OF(small), 1e-3},
        [DIMENSION_JOULES_PER_BYTE] = {"J/B", small, COUNT_OF(small), 1e-3},
    };
    if (!spellings[dimension].unit)
        return arena_printf(arena, "%.*g", value >= 1000 ? ALL_DIGITS : digits, value);
    double step = spellings[dimension].step;
    size_t at = 0;
    for (; at + 1 < spellings[dimension].prefix_count && (step > 1 ? value >= step : value < 1); at++) {
        if (dimension == DIMENSION_BYTES && digits >= ALL_DIGITS && fmod(value * 64, step) != 0)
            break;
        value /= step;
    }
    return arena_printf(arena, "%.*g %s%s", value >= 1000 ? DBL_DECIMAL_DIG - 1 : digits, value,
                        spellings[dimension].prefixes[at], spellings[dimension].unit);
}

/* The named items of a FIELD_LEVELS or FIELD_REGIONS, each of which starts with its name. */
typedef struct {
    const char *first;
    size_t count, stride;
    const Field *fields;
} Items;

static Items items_of(const Target *target, FieldKind kind) {
    if (kind == FIELD_LEVELS)
        return (Items){(const char *)target->levels.items, target->levels.count, sizeof(Level), level_fields};
    return (Items){(const char *)target->regions.items, target->regions.count, sizeof(Region), region_fields};
}

typedef struct {
    Arena *arena;
    const Target *target;
    FigureList figures;
    Figure usual; /* its basis and source are stated once, for the whole file */
} Exporter;

/* `range` is that of the enclosing rate, if there is one. */
static void collect(Exporter *exporter, const char *prefix, const Field *table, const FieldRange *range,
                    const char *base) {
    Arena *arena = exporter->arena;
    FieldList fields = fields_expand(arena, table);
    VEC_EACH (field, fields) {
        const char *place = base + field->offset;
        if (field->alias || (field->kind == FIELD_FIGURE && !figure_known(*(const Figure *)place)))
            continue;
        const FieldRange *own = field->range ? field->range : range;
        if (field->kind == FIELD_FIGURE && own)
            VEC_PUSH(arena, exporter->figures,
                     (NamedFigure){arena_printf(arena, "%s%s", prefix, field->key), *(const Figure *)place,
                                   own->dimension, false});
        else if (field->kind == FIELD_RATE || field->kind == FIELD_GROUP)
            collect(exporter, arena_printf(arena, "%s%s.", prefix, field->key),
                    field->kind == FIELD_RATE ? rate_fields : field->fields, own, place);
        else if (field->kind == FIELD_LEVELS || field->kind == FIELD_REGIONS) {
            Items items = items_of(exporter->target, field->kind);
            for (size_t k = 0; k < items.count; k++) {
                const char *item = items.first + k * items.stride;
                collect(exporter, arena_printf(arena, "%s.%s.", field->key, *(const char *const *)item), items.fields,
                        NULL, item);
            }
        }
    }
}

FigureList export_figures(Arena *arena, const Target *target) {
    Exporter exporter = {.arena = arena, .target = target};
    collect(&exporter, "", target_fields, NULL, (const char *)target);
    return exporter.figures;
}

FigureList export_figures_and_defaults(Arena *arena, const Target *target) {
    FigureList figures = export_figures(arena, target), defaults = export_figures(arena, target->defaults);
    VEC_EACH (named, defaults) {
        named->is_default = true;
        VEC_EACH (own, figures)
            named->is_default &= !text_equal(own->path, named->path);
        if (named->is_default)
            VEC_PUSH(arena, figures, *named);
    }
    return figures;
}

static const char *quoted(Arena *arena, const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ._-/()+";
    if (isalpha((unsigned char)text[0]) && !text[strspn(text, plain)] && strcasecmp(text, "null") != 0)
        return text;
    Text out = {.arena = arena};
    text_append(&out, "'", 1);
    for (; *text; text++)
        text_append(&out, *text == '\'' ? "''" : text, *text == '\'' ? 2 : 1);
    text_append(&out, "'", 1);
    return text_string(&out);
}

static bool same_provenance(Figure a, Figure b) { return a.basis == b.basis && text_equal(a.source, b.source); }

static const char *figure_text(const Exporter *exporter, Figure figure, Dimension dimension) {
    Arena *arena = exporter->arena;
    const char *value = export_value(arena, figure.value, dimension, ALL_DIGITS);
    if (same_provenance(figure, exporter->usual))
        return value;
    return arena_printf(arena, "[%s, %s%s%s]", value, basis_name(figure.basis), figure.source ? ", " : "",
                        figure.source ? quoted(arena, figure.source) : "");
}

/* Each on a line of its own. */
static const char *block(Arena *arena, const StringList *lines, int indent, const char *bullet) {
    Text out = {.arena = arena};
    VEC_EACH (line, *lines)
        text_printf(&out, "\n%*s%s%s", indent, "", bullet, *line);
    return lines->count ? text_string(&out) : NULL;
}

/* On one line if that fits after a key at `indent`, and otherwise in a block. */
static const char *map_text(Arena *arena, const StringList *entries, int indent) {
    enum { KEY_COLUMNS = 12 };
    const char *line = strings_join(arena, entries, ", ");
    if (!entries->count || strchr(line, '\n') || strlen(line) + indent + KEY_COLUMNS > LINE_COLUMNS)
        return block(arena, entries, indent + 2, "");
    return arena_printf(arena, " {%s}", line);
}

static StringList map_entries(const Exporter *exporter, const Field *table, const FieldRange *range, const char *base,
                              int indent);

static const char *list_text(const Exporter *exporter, FieldKind kind) {
    Arena *arena = exporter->arena;
    const Target *target = exporter->target;
    StringList lines = {0};
    if (kind == FIELD_SOURCES) {
        VEC_EACH (source, target->sources)
            VEC_PUSH(arena, lines,
                     arena_printf(arena, "%s: %s", quoted(arena, source->key), quoted(arena, source->reference)));
    } else if (kind == FIELD_NOTES) {
        VEC_EACH (note, target->notes)
            VEC_PUSH(arena, lines, quoted(arena, *note));
    } else {
        Items items = items_of(target, kind);
        for (size_t k = 0; k < items.count; k++) {
            StringList entries = map_entries(exporter, items.fields, NULL, items.first + k * items.stride, 4);
            VEC_PUSH(arena, lines, strings_join(arena, &entries, "\n    "));
        }
    }
    return block(arena, &lines, 2, kind == FIELD_SOURCES ? "" : "- ");
}

static const char *precisions_text(Arena *arena, const bool *flags) {
    StringList names = {0};
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
        if (flags[precision])
            VEC_PUSH(arena, names, precision_name(precision));
    return names.count ? arena_printf(arena, " [%s]", strings_join(arena, &names, ", ")) : NULL;
}

/* What follows the key's colon, or NULL if the key is left out. */
static const char *field_text(const Exporter *exporter, const Field *field, const FieldRange *range, const void *place,
                              int indent) {
    Arena *arena = exporter->arena;
    const char *word = NULL;
    switch (field->kind) {
    case FIELD_FIGURE:
        if (range && figure_known(*(const Figure *)place))
            word = figure_text(exporter, *(const Figure *)place, range->dimension);
        break;
    case FIELD_FLAG:
        if (*(const bool *)place || place == &exporter->target->core.has_fma)
            word = *(const bool *)place != field->inverted ? "true" : "false";
        break;
    case FIELD_TEXT:
        word = *(const char *const *)place ? quoted(arena, *(const char *const *)place) : NULL;
        break;
    case FIELD_CHOICE:
        word = fields_words(arena, field->words).items[*(const unsigned *)place];
        break;
    case FIELD_RATE:
    case FIELD_GROUP: {
        const Field *table = field->kind == FIELD_RATE ? rate_fields : field->fields;
        StringList entries = map_entries(exporter, table, range, place, indent + 2);
        return map_text(arena, &entries, indent);
    }
    case FIELD_PRECISIONS:
        return precisions_text(arena, place);
    default:
        return list_text(exporter, field->kind);
    }
    return word ? arena_printf(arena, " %s", word) : NULL;
}

static StringList map_entries(const Exporter *exporter, const Field *table, const FieldRange *range, const char *base,
                              int indent) {
    StringList entries = {0};
    FieldList fields = fields_expand(exporter->arena, table);
    VEC_EACH (field, fields) {
        if (field->directive || field->alias)
            continue;
        const char *text =
            field_text(exporter, field, field->range ? field->range : range, base + field->offset, indent);
        if (text)
            VEC_PUSH(exporter->arena, entries, arena_printf(exporter->arena, "%s:%s", field->key, text));
    }
    return entries;
}

static Figure commonest_provenance(const FigureList *figures) {
    Figure best = {0};
    size_t most = 0;
    VEC_EACH (candidate, *figures) {
        size_t count = 0;
        VEC_EACH (other, *figures)
            count += same_provenance(candidate->figure, other->figure);
        if (count > most) {
            most = count;
            best = candidate->figure;
        }
    }
    return best;
}

const char *export_yaml(Arena *arena, const Target *target) {
    FigureList figures = export_figures(arena, target);
    Exporter exporter = {.arena = arena, .target = target, .usual = commonest_provenance(&figures)};
    Text out = {.arena = arena};
    text_printf(&out, "schema: %d\n", TARGET_SCHEMA_VERSION);
    if (exporter.usual.basis != BASIS_UNSTATED)
        text_printf(&out, "basis: %s\n", basis_name(exporter.usual.basis));
    if (exporter.usual.source)
        text_printf(&out, "source: %s\n", quoted(arena, exporter.usual.source));
    StringList entries = map_entries(&exporter, target_fields, NULL, (const char *)target, 0);
    text_printf(&out, "%s\n", strings_join(arena, &entries, "\n"));
    return text_string(&out);
}
