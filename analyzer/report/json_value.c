#include "analyzer/report/json_value.h"

#include "analyzer/system/utf8.h"

#include <math.h>
#include <stdint.h>

/* All that a double holds for certain: 0.1 is then written as 0.1. */
enum { DIGITS = 15 };

json_t *json_from_text(const char *text) {
    json_t *value = text ? json_string(text) : json_null();
    if (!value) {
        Arena arena = {0};
        value = json_string(utf8_repair(&arena, text));
        arena_release(&arena);
    }
    return value;
}

json_t *json_from_texts(const char *const *texts, size_t count) {
    json_t *array = json_array();
    for (size_t k = 0; k < count; k++)
        json_array_append_new(array, json_from_text(texts[k]));
    return array;
}

json_t *json_from_number(long double number) {
    if (!isfinite((double)number))
        return json_null();
    if (number == floorl(number) && fabsl(number) <= (long double)INT64_MAX)
        return json_integer((json_int_t)number);
    return json_real((double)number);
}

void json_put_text(json_t *object, const char *key, const char *text) { json_put(object, key, json_from_text(text)); }

void json_put_texts(json_t *object, const char *key, const StringList *texts) {
    json_put(object, key, json_from_texts(texts->items, texts->count));
}

void json_put_number(json_t *object, const char *key, long double number) {
    json_put(object, key, json_from_number(number));
}

void json_put_place(json_t *object, SourceLoc loc) {
    json_put_text(object, "file", loc.file);
    json_put(object, "line", loc.line ? json_integer(loc.line) : json_null());
    json_put(object, "column", loc.column ? json_integer(loc.column) : json_null());
}

json_t *json_add_array(json_t *object, const char *key) {
    json_t *array = json_array();
    json_put(object, key, array);
    return array;
}

json_t *json_add_object(json_t *object, const char *key) {
    json_t *inner = json_object();
    json_put(object, key, inner);
    return inner;
}

json_t *json_append_object(json_t *array) {
    json_t *item = json_object();
    json_array_append_new(array, item);
    return item;
}

static int append(const char *bytes, size_t length, void *out) {
    text_append(out, bytes, length);
    return 0;
}

static void dump(Text *out, json_t *value, size_t layout) {
    json_dump_callback(value, append, out, layout | JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS));
    json_decref(value);
}

void json_write(Text *out, json_t *value) {
    dump(out, value, JSON_INDENT(2));
    text_append(out, "\n", 1);
}

void json_write_compact(Text *out, json_t *value) { dump(out, value, JSON_COMPACT); }
