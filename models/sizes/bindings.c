#include "models/sizes/bindings.h"

#include "models/base/text.h"
#include "models/sizes/gathers.h"
#include "models/sizes/pitch.h"
#include "models/sizes/recorded.h"

#include <math.h>
#include <string.h>

static const double assumed_probability = 0.5, most_trips = 0x1p50;

/* `scale` names `blas::scale<float>` too. */
static bool names_function(const char *wanted, const char *name) {
    size_t length = strlen(wanted);
    for (const char *part = name; part; part = strstr(part, "::") ? strstr(part, "::") + 2 : NULL)
        if (!strncmp(part, wanted, length) && (part[length] == '\0' || part[length] == '<'))
            return true;
    return false;
}

static bool ends_with_path(const char *path, const char *tail) {
    while (text_starts_with(tail, "./"))
        tail += 2;
    size_t length = strlen(path), tail_length = strlen(tail);
    return text_ends_with(path, tail) && (length == tail_length || path[length - tail_length - 1] == '/');
}

bool setting_is_place(SourceLoc place, SourceLoc loc) {
    return place.line == loc.line && (!place.column || place.column == loc.column) &&
           (!place.file ||
            (loc.file && (ends_with_path(loc.file, place.file) || ends_with_path(place.file, loc.file))));
}

static bool holds_for(const Setting *setting, const Nest *nest) {
    return !setting->function || names_function(setting->function, nest->name);
}

/* An alias yields to a size that has the name as its own. */
static bool names_size(const Setting *setting, const Nest *nest, const Size *size) {
    if (size->kind == SIZE_ROW_PITCH || (setting->kind != SETTING_SIZE && setting->kind != SETTING_TRIPS) ||
        !holds_for(setting, nest))
        return false;
    if (setting->kind == SETTING_TRIPS)
        return size->kind != SIZE_VARIABLE && setting_is_place(setting->place, size->loc);
    if (text_equal(size->name, setting->name))
        return true;
    if (!strings_contain(&size->aliases, setting->name))
        return false;
    VEC_EACH (other, nest->sizes)
        if (text_equal(other->name, setting->name))
            return false;
    return true;
}

static bool names_branch(const Setting *setting, const Nest *nest, const DataBranch *branch) {
    return setting->kind == SETTING_TAKEN && holds_for(setting, nest) && setting_is_place(setting->place, branch->loc);
}

static bool names_gather(const Setting *setting, const Nest *nest) {
    Arena scratch = {0};
    NodeList gathers = gathers_of(&scratch, nest);
    bool found = false;
    VEC_EACH (gather, gathers)
        found = found || gather_setting_covers(setting, (*gather)->loc);
    arena_release(&scratch);
    return found;
}

bool setting_applies(const Setting *setting, const Nest *nest) {
    if (setting->kind == SETTING_GATHER)
        return names_gather(setting, nest);
    VEC_EACH (size, nest->sizes)
        if (names_size(setting, nest, size))
            return true;
    VEC_EACH (branch, nest->branches)
        if (names_branch(setting, nest, branch))
            return true;
    VEC_EACH (call, nest->indirect_calls)
        if (setting->kind == SETTING_CALLS && setting_is_place(setting->place, *call))
            return true;
    return false;
}

/* Of two from the same origin, one for this function beats one for all; then the earlier wins. */
static bool overrides(const Setting *later, const Setting *earlier) {
    if (!earlier || later->from != earlier->from)
        return !earlier || later->from < earlier->from;
    return later->function && !earlier->function;
}

static SizeValue resolve_size(const Nest *nest, const Size *size, const SettingList *settings) {
    const Setting *best = NULL;
    VEC_EACH (setting, *settings)
        if (overrides(setting, best) && names_size(setting, nest, size))
            best = setting;
    if (best && best->kind == SETTING_TRIPS) {
        double trips = fmin(best->value, most_trips);
        return (SizeValue){(int64_t)ceil(trips), best->from, .mean = trips == ceil(trips) ? 0 : trips};
    }
    if (best)
        return (SizeValue){.value = best->size, .from = best->from};
    bool is_known = size->has_default || size->kind == SIZE_ROW_PITCH;
    return (SizeValue){.value = size->default_value, .from = is_known ? FROM_SOURCE : FROM_ASSUMED};
}

static BranchProbability resolve_branch(const Nest *nest, const DataBranch *branch, const SettingList *settings) {
    const Setting *best = NULL;
    VEC_EACH (setting, *settings)
        if (overrides(setting, best) && names_branch(setting, nest, branch))
            best = setting;
    return best ? (BranchProbability){best->value, best->from} : (BranchProbability){assumed_probability, FROM_ASSUMED};
}

Bindings bindings_given(Arena *arena, const Nest *nest, const SettingList *settings) {
    Bindings bindings = {.sizes = ARENA_ARRAY(arena, SizeValue, nest->sizes.count),
                         .branches = ARENA_ARRAY(arena, BranchProbability, nest->branches.count)};
    const SettingList *given = settings ? settings : &(SettingList){0};
    for (size_t s = 0; s < nest->sizes.count; s++) {
        bindings.sizes[s] = resolve_size(nest, &nest->sizes.items[s], given);
        bindings.has_means = bindings.has_means || bindings.sizes[s].mean > 0;
        if (bindings.sizes[s].from == FROM_ASSUMED && !bindings.roles)
            bindings.roles = roles_of(arena, nest);
    }
    for (size_t c = 0; c < nest->branches.count; c++)
        bindings.branches[c] = resolve_branch(nest, &nest->branches.items[c], given);
    VEC_EACH (setting, *given)
        if (setting->kind == SETTING_GATHER)
            VEC_PUSH(arena, bindings.gathers, *setting);
    recorded_scale(nest, given, &bindings);
    return bindings;
}

Bindings bindings_with(Arena *arena, const Nest *nest, const Bindings *bindings, size_t index, int64_t value) {
    Bindings result = *bindings;
    result.sizes = arena_copy(arena, bindings->sizes, nest->sizes.count * sizeof *bindings->sizes);
    result.sizes[index] = (SizeValue){.value = value, .from = bindings->sizes[index].from};
    pitch_set_rows(nest, &result);
    return result;
}

static bool size_value(const Expr *leaf, int64_t *value, void *context) {
    const Bindings *bindings = context;
    if (leaf->kind == EXPR_SIZE)
        *value = bindings->sizes[leaf->value].value;
    return leaf->kind == EXPR_SIZE;
}

bool bindings_evaluate(const Bindings *bindings, const Expr *e, int64_t *value) {
    return expr_evaluate(e, size_value, (void *)bindings, value);
}
