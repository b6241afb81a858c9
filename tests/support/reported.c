#include "tests/support/reported.h"

#include "models/base/text.h"

#include <math.h>
#include <stdlib.h>

enum { LINE = 64 };

const char *reported_binary(void) {
    const char *other = getenv("RAFTER_OTHER_BINARY");
    return other ? other : RAFTER_BINARY;
}

double reported_number(json_t *root, const char *path) { return json_number_value(json_at(root, path)); }

json_t *reported_named(json_t *items, const char *name) {
    for (size_t k = 0; k < json_array_size(items); k++)
        if (text_equal(json_string_value(json_at(json_array_get(items, k), "name")), name))
            return json_array_get(items, k);
    return NULL;
}

bool reported_is_derived(json_t *cost) { return text_equal(json_string_value(json_at(cost, "certainty")), "derived"); }

double reported_bytes(json_t *level) {
    return reported_number(level, "read_bytes") + reported_number(level, "write_bytes");
}

const char *reported_difference(Arena *arena, json_t *cost, json_t *truth, double error) {
    static const struct {
        const char *key;
        double share, slack;
    } figures[] = {{"flops", 0, 0}, {"int_ops", 0, 0}, {"footprint_bytes", 0.02, 2 * LINE}};
    for (size_t k = 0; k < COUNT_OF(figures); k++) {
        json_t *known = json_object_get(truth, figures[k].key);
        double got = reported_number(cost, figures[k].key), right = json_number_value(known);
        if (known && fabs(got - right) > figures[k].share * right + figures[k].slack)
            return arena_printf(arena, "%s is %.0f, not %.0f", figures[k].key, got, right);
    }
    for (size_t k = 0; k < json_array_size(json_at(truth, "caches")); k++) {
        json_t *got = json_array_get(json_at(cost, "levels"), k + 1);
        json_t *right = json_array_get(json_at(truth, "caches"), k);
        double read = reported_number(got, "read_bytes"), right_read = reported_number(right, "read_bytes");
        double written = reported_number(got, "write_bytes"), right_written = reported_number(right, "write_bytes");
        double allowed = fmax(0.05, 3 * error) * fmin(read + written, right_read + right_written) + 4 * LINE;
        if (fabs(read - right_read) + fabs(written - right_written) > allowed)
            return arena_printf(arena, "traffic of %s is %.0f + %.0f (error %.3f), not %.0f + %.0f",
                                json_string_value(json_at(got, "name")), read, written, error, right_read,
                                right_written);
    }
    return NULL;
}

void reported_forget(Scratch *scratch) {
    VEC_EACH (json, scratch->parsed)
        json_decref(*json);
    scratch->parsed.count = 0;
}
