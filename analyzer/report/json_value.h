/* json_value.h: Jansson values from our own, for every JSON output. */
#pragma once

#include "models/base/error.h"
#include "models/base/text.h"

#include <jansson.h>

/* These three return a new reference, never NULL. */

/* `null` for NULL. Malformed UTF-8, which Jansson would refuse, is repaired. */
json_t *json_from_text(const char *text);
json_t *json_from_texts(const char *const *texts, size_t count);
/* An integer if it is whole and fits 64 bits; `null` if it is NaN or infinite. */
json_t *json_from_number(long double number);

static inline void json_put(json_t *object, const char *key, json_t *value) { json_object_set_new(object, key, value); }
void json_put_text(json_t *object, const char *key, const char *text);
void json_put_texts(json_t *object, const char *key, const StringList *texts);
void json_put_number(json_t *object, const char *key, long double number);
/* "file", "line" and "column", each `null` where it is not known. */
void json_put_place(json_t *object, SourceLoc loc);

/* Each adds an empty container, and returns it, borrowed, to be filled. */
json_t *json_add_array(json_t *object, const char *key);
json_t *json_add_object(json_t *object, const char *key);
json_t *json_append_object(json_t *array);

/* Appends `value`, indented and with a final newline, and releases it. */
void json_write(Text *out, json_t *value);
/* The same on one line, with no newline. */
void json_write_compact(Text *out, json_t *value);
