/* Figures and rates: `VALUE`, `[VALUE, BASIS, SOURCE]`, and `{nominal: ..., measured: ..., one_core: ...}`. */
#include "hwdb/read/reader.h"

#include <string.h>
#include <strings.h>

static bool out_of_range(TargetReader reader, const YamlNode *node, const char *what, const FieldRange *range,
                         double value) {
    const char *example = units_example(range->dimension);
    if (value == 0) {
        error_set(reader.err, node->loc, "%s cannot be zero", what);
        return error_remedy(reader.err, "leave it out if it is unknown or does not apply");
    }
    error_set(reader.err, node->loc, "`%.60s` is too %s for %s", node->text, value < range->least ? "small" : "large",
              what);
    if (range->dimension == DIMENSION_NUMBER || range->dimension == DIMENSION_CYCLES || range->power_of_two)
        return error_remedy(reader.err, "give a value from %.7g to %.7g", range->least, range->most);
    return error_remedy(reader.err, "check its unit: write a value such as `%s`", example);
}

static bool check_range(TargetReader reader, const YamlNode *node, const char *what, const FieldRange *range,
                        double *value) {
    if (*value < range->least || *value > range->most)
        return out_of_range(reader, node, what, range, *value);
    /* 1.1 MiB is a size as people give it; 1.1 bytes is not. */
    if (range->dimension == DIMENSION_BYTES && *value >= 1024)
        *value = round(*value);
    int exponent;
    if (range->whole && *value != floor(*value))
        error_set(reader.err, node->loc, "%s must be a whole number, but is `%.60s`", what, node->text);
    else if (range->power_of_two && frexp(*value, &exponent) != 0.5)
        error_set(reader.err, node->loc, "%s must be a power of two, but is `%.60s`", what, node->text);
    else
        return true;
    return error_remedy(reader.err, "write a value such as `%s`",
                        range->power_of_two ? "64 B" : units_example(range->dimension));
}

/* For `16 FLOP/cycle` or `32 B/cy`, the same amount each second; otherwise NULL. */
static const char *per_second(Arena *arena, const char *text, Dimension dimension) {
    const char *slash = strrchr(text, '/');
    if ((dimension != DIMENSION_BANDWIDTH && dimension != DIMENSION_OPERATION_RATE) || !slash ||
        (strcasecmp(slash, "/cycle") != 0 && strcasecmp(slash, "/cy") != 0))
        return NULL;
    return arena_printf(arena, "%.*s/s", (int)(slash - text), text);
}

/* A rate for each cycle is that of one core, and `cores` of them make the figure. */
static bool read_value(TargetReader reader, const YamlNode *node, const char *what, const FieldRange *range,
                       double cores, Figure *figure) {
    if (!yaml_expect(node, YAML_TEXT, what, reader.err))
        return error_remedy(reader.err, "write a value such as `%s`, or `unknown`", units_example(range->dimension));
    if (strcasecmp(node->text, "unknown") == 0) {
        *figure = UNKNOWN_FIGURE;
        return true;
    }
    *figure = (Figure){reader.target->cores.value, reader.basis, reader.source};
    if (range->takes_all && strcasecmp(node->text, "all") == 0)
        return true;
    const char *each_cycle = per_second(reader.arena, node->text, range->dimension);
    if (!units_parse(each_cycle ? each_cycle : node->text, range->dimension, node->loc, &figure->value, reader.err))
        return false;
    if (each_cycle) {
        Figure clock = reader.target->clock_hz;
        if (!figure_known(clock)) {
            error_set(reader.err, node->loc, "`%.60s` needs the target's clock", node->text);
            return error_remedy(reader.err, "add a line such as `clock: 2.4 GHz`, or give a rate for each second");
        }
        figure->value *= cores * clock.value;
        if (clock.basis == BASIS_UNVERIFIED)
            figure->basis = BASIS_UNVERIFIED;
        else if (figure->basis == BASIS_DATASHEET)
            figure->basis = BASIS_DERIVED;
    }
    return check_range(reader, node, what, range, &figure->value);
}

static bool read_figure(TargetReader reader, const YamlNode *node, const char *what, const FieldRange *range,
                        double cores, Figure *figure) {
    if (node->kind != YAML_LIST)
        return read_value(reader, node, what, range, cores, figure);
    if (node->items.count < 2 || node->items.count > 3) {
        error_set(reader.err, node->loc, "%s must be a value, or `[VALUE, BASIS, SOURCE]`", what);
        return error_remedy(reader.err, "put a source that holds commas in quotes");
    }
    size_t basis;
    reader.source = NULL;
    if (!reader_choice(reader, node->items.items[1], "the basis", WORDS_BASIS, &basis) ||
        (node->items.count == 3 && !reader_text(reader, node->items.items[2], "the source", &reader.source)))
        return false;
    reader.basis = basis;
    return read_value(reader, node->items.items[0], what, range, cores, figure);
}

bool reader_figure(TargetReader reader, const YamlNode *node, const char *what, const FieldRange *range,
                   Figure *figure) {
    return read_figure(reader, node, what, range, reader.target->cores.value, figure);
}

static bool read_rate_parts(TargetReader reader, const YamlNode *map, const char *what, const FieldRange *range,
                            Rate *rate) {
    FieldList fields = fields_expand(reader.arena, rate_fields);
    if (!reader_enter(&reader, map, what, &fields))
        return false;
    VEC_EACH (field, fields) {
        const YamlNode *node = yaml_get(map, field->key);
        if (!node || field->directive)
            continue;
        Figure *figure = (Figure *)((char *)rate + field->offset);
        TargetReader part = reader;
        if (figure == &rate->measured && part.basis == BASIS_UNSTATED)
            part.basis = BASIS_MEASURED;
        if (!read_figure(part, node, what, range, figure == &rate->one_core ? 1 : reader.target->cores.value, figure))
            return false;
    }
    return true;
}

/* A lone figure takes the place of the whole of an inherited rate, or a measured roof would silently win over it. */
bool reader_rate(TargetReader reader, const YamlNode *node, const char *what, const FieldRange *range, Rate *rate) {
    if (node->kind == YAML_MAP)
        return read_rate_parts(reader, node, what, range, rate);
    Figure figure = UNKNOWN_FIGURE;
    if (!reader_figure(reader, node, what, range, &figure))
        return false;
    *rate = rate_blank();
    *(figure.basis == BASIS_MEASURED ? &rate->measured : &rate->nominal) = figure;
    return true;
}
