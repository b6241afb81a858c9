/* The JSON Schema of target files, from the tables that the reader follows. It holds the keys and the shapes of values;
 * units and ranges are the reader's to check. */
#include "analyzer/report/target_report.h"

#include "analyzer/report/json_value.h"
#include "hwdb/format/fields.h"

typedef struct {
    Arena *arena;
    json_t *definitions;
} Schema;

static json_t *reference(const char *name) { return json_pack("{s:s+}", "$ref", "#/definitions/", name); }
static json_t *of_type(const char *type) { return json_pack("{s:s}", "type", type); }
static json_t *either(json_t *a, json_t *b) { return json_pack("{s:[oo]}", "anyOf", a, b); }
static json_t *list_of(json_t *item) { return json_pack("{s:s, s:o}", "type", "array", "items", item); }
static json_t *map_of(json_t *item) { return json_pack("{s:s, s:o}", "type", "object", "additionalProperties", item); }

static json_t *one_of(StringList words) {
    json_t *list = json_array();
    VEC_EACH (word, words)
        json_array_append_new(list, json_string(*word));
    return json_pack("{s:o}", "enum", list);
}

static json_t *group_schema(Schema *schema, const Field *table);

/* A table that several keys share is defined once. */
static json_t *shared_group(Schema *schema, const char *name, const Field *table) {
    if (!json_object_get(schema->definitions, name))
        json_put(schema->definitions, name, group_schema(schema, table));
    return reference(name);
}

static json_t *named_items(Schema *schema, const char *name, const Field *table) {
    return either(list_of(shared_group(schema, name, table)), map_of(reference(name)));
}

static json_t *precisions_schema(Arena *arena) {
    StringList names = {0};
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
        VEC_PUSH(arena, names, precision_name(precision));
    return either(list_of(one_of(names)), one_of(names));
}

static json_t *field_schema(Schema *schema, const Field *field) {
    switch (field->kind) {
    case FIELD_FIGURE:
        return reference("figure");
    case FIELD_RATE:
        return reference("rate");
    case FIELD_FLAG:
        return of_type("boolean");
    case FIELD_TEXT:
        return reference("text");
    case FIELD_CHOICE:
        return field->words == WORDS_BASIS ? reference("basis") : one_of(fields_words(schema->arena, field->words));
    case FIELD_GROUP:
        return field->fields->family == FAMILY_INSTRUCTION ? shared_group(schema, "instructions", field->fields)
                                                           : group_schema(schema, field->fields);
    case FIELD_LEVELS:
        return named_items(schema, "level", level_fields);
    case FIELD_REGIONS:
        return named_items(schema, "region", region_fields);
    case FIELD_PRECISIONS:
        return precisions_schema(schema->arena);
    case FIELD_SOURCES:
        return map_of(reference("text"));
    case FIELD_NOTES:
        return either(list_of(reference("text")), reference("text"));
    case FIELD_VERSION:
        break;
    }
    return json_pack("{s:i}", "const", TARGET_SCHEMA_VERSION);
}

static json_t *group_schema(Schema *schema, const Field *table) {
    json_t *properties = json_object();
    FieldList fields = fields_expand(schema->arena, table);
    VEC_EACH (field, fields) {
        json_t *property = field_schema(schema, field);
        const char *example = field->range ? units_example(field->range->dimension) : NULL;
        if (field->help)
            json_put_text(property, "description",
                          example ? arena_printf(schema->arena, "%s For example: %s", field->help, example)
                                  : field->help);
        json_put(properties, field->key, property);
    }
    return json_pack("{s:s, s:b, s:o}", "type", "object", "additionalProperties", false, "properties", properties);
}

void target_schema_json(Text *out) {
    Schema schema = {out->arena, json_object()};
    json_put(schema.definitions, "text", json_pack("{s:[ss]}", "type", "string", "number"));
    json_put(schema.definitions, "basis", one_of(fields_words(out->arena, WORDS_BASIS)));
    json_put(
        schema.definitions, "figure",
        either(reference("text"), json_pack("{s:s, s:i, s:i, s:[ooo]}", "type", "array", "minItems", 2, "maxItems", 3,
                                            "items", reference("text"), reference("basis"), reference("text"))));
    json_put(schema.definitions, "rate", either(reference("figure"), group_schema(&schema, rate_fields)));
    json_t *root =
        json_pack("{s:s, s:s}", "$schema", "http://json-schema.org/draft-07/schema#", "title", "Rafter target file");
    json_object_update_new(root, group_schema(&schema, target_fields));
    json_put(root, "definitions", schema.definitions);
    json_write(out, root);
}
