#include "analyzer/check/release.h"

#include "analyzer/advice/rules.h"
#include "analyzer/report/json_value.h"

#include <limits.h>

/* The first release did not record these, so they never change. */
enum { FIRST_MODEL = 1 };
static const char *const first_rules[] = {"strided-access", "cache-conflict", "lost-reuse",    "fusable-loops",
                                          "low-ceiling",    "memory-bound",   "assumed-sizes", "traffic-grew"};

Release release_current(Arena *arena) {
    Release release = {.model = RELEASE_MODEL};
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        VEC_PUSH(arena, release.rules, rule_info(rule)->name);
    VEC_PUSH(arena, release.rules, BASELINE_GROWTH_RULE);
    return release;
}

bool release_read(Arena *arena, const json_t *root, const char *path, Release *release, Error *err) {
    const json_t *rules = json_object_get(root, "rules"), *model = json_object_get(root, "model"), *item;
    json_int_t number = model ? json_integer_value(model) : FIRST_MODEL;
    *release = (Release){.model = (int)number};
    size_t index;
    for (index = 0; !rules && index < COUNT_OF(first_rules); index++)
        VEC_PUSH(arena, release->rules, first_rules[index]);
    json_array_foreach (rules, index, item)
        if (json_is_string(item))
            VEC_PUSH(arena, release->rules, arena_strdup(arena, json_string_value(item)));
    bool rules_fit = !rules || (json_is_array(rules) && json_array_size(rules) == release->rules.count);
    if (rules_fit && (!model || json_is_integer(model)) && number >= 0 && number <= INT_MAX)
        return true;
    error_set(err, (SourceLoc){.file = path}, "%s",
              rules_fit ? "`model` must be a whole number" : "`rules` must be a list of names");
    return error_remedy(err, "undo the edit, or write the file again");
}

void release_put(json_t *root, const Release *release) {
    json_put_number(root, "model", release->model);
    json_put_texts(root, "rules", &release->rules);
}

bool release_is_first(const Release *release) {
    bool same = release->model == FIRST_MODEL && release->rules.count == COUNT_OF(first_rules);
    for (size_t k = 0; same && k < COUNT_OF(first_rules); k++)
        same = strings_contain(&release->rules, first_rules[k]);
    return same;
}

Release release_common(Arena *arena, const Release *a, const Release *b) {
    Release common = {.model = a->model == b->model ? a->model : RELEASE_MODEL_MIXED};
    VEC_EACH (rule, a->rules)
        if (strings_contain(&b->rules, *rule))
            VEC_PUSH(arena, common.rules, *rule);
    return common;
}

bool release_same_model(const Release *a, const Release *b) {
    return a->model == b->model && a->model != RELEASE_MODEL_MIXED;
}
