#include "models/sizes/bindings.h"

#include "models/base/text.h"
#include "models/nest/short_names.h"
#include "models/sizes/followers.h"
#include "models/sizes/gathers.h"
#include "models/sizes/launches.h"
#include "models/sizes/pitch.h"
#include "models/sizes/recorded.h"

#include <math.h>
#include <string.h>

static const double most_trips = 0x1p50;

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

static bool names_size(const Setting *setting, const Nest *nest, const Size *size) {
    if (setting->kind == SETTING_TRIPS)
        return size->kind != SIZE_VARIABLE && size->kind != SIZE_ROW_PITCH && size->kind != SIZE_LAUNCH &&
               holds_for(setting, nest) && setting_is_place(setting->place, size->loc);
    if (setting->kind != SETTING_SIZE || size_name_fit(size, setting->name) == FIT_NONE || !holds_for(setting, nest))
        return false;
    SizeMeaning meaning = size_meaning(nest, setting->name);
    return !meaning.is_ambiguous && size_is_candidate(size, setting->name, meaning);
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
    if (launch_setting_key(setting, nest) != KEY_NONE)
        return holds_for(setting, nest);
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

static bool is_short_form(const Setting *setting, const Size *size) {
    return setting->kind == SETTING_SIZE && size_name_fit(size, setting->name) > FIT_ALIAS;
}

/* A full name beats a short one from any source but a record, which has only full ones. */
static SizeValue resolve_size(const Nest *nest, const Size *size, const SettingList *settings) {
    const Setting *best = NULL;
    VEC_EACH (setting, *settings) {
        if (!names_size(setting, nest, size))
            continue;
        bool by_form = best && (best->from == FROM_RECORD) == (setting->from == FROM_RECORD) &&
                       is_short_form(best, size) != is_short_form(setting, size);
        if (by_form ? is_short_form(best, size) : overrides(setting, best))
            best = setting;
    }
    if (best && best->kind == SETTING_TRIPS) {
        double trips = fmin(best->value, most_trips);
        return (SizeValue){(int64_t)ceil(trips), best->from, .mean = trips == ceil(trips) ? 0 : trips};
    }
    if (best)
        return (SizeValue){.value = best->size, .from = best->from};
    if (size->fallback)
        return (SizeValue){expr_constant_term(size->fallback), FROM_ASSUMED,
                           .follows = size_followed(size) != SIZE_MAX};
    bool is_known = size->has_default || size->kind == SIZE_ROW_PITCH;
    return (SizeValue){.value = size->default_value, .from = is_known ? FROM_SOURCE : FROM_ASSUMED};
}

static BranchProbability resolve_branch(const Nest *nest, const DataBranch *branch, const SettingList *settings) {
    const Setting *best = NULL;
    double missed = 0;
    VEC_EACH (setting, *settings) {
        if (overrides(setting, best) && names_branch(setting, nest, branch))
            best = setting;
        if (setting->kind == SETTING_MISSED && setting_is_place(setting->place, branch->loc))
            missed = setting->value;
    }
    if (!best)
        return (BranchProbability){BRANCH_ASSUMED_TAKEN, FROM_ASSUMED, 0};
    if (best->from != FROM_RECORD && !(missed > 0)) /* a share that someone states is taken to have no pattern */
        missed = fmin(best->value, 1 - best->value);
    return (BranchProbability){best->value, best->from, fmin(missed, 2 * fmin(best->value, 1 - best->value))};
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
    for (size_t s = 0; s < nest->sizes.count; s++) { /* a size that bears its follower's name equals it */
        size_t followed = size_followed(&nest->sizes.items[s]);
        if (followed != SIZE_MAX && bindings.sizes[s].from < bindings.sizes[followed].from &&
            strings_contain(&nest->sizes.items[followed].aliases, nest->sizes.items[s].name))
            bindings.sizes[followed] = bindings.sizes[s];
    }
    for (size_t s = 0; s < nest->sizes.count; s++) {
        size_t followed = size_followed(&nest->sizes.items[s]);
        if (followed != SIZE_MAX && bindings.sizes[followed].from < bindings.sizes[s].from)
            bindings.sizes[s] = (SizeValue){.from = bindings.sizes[followed].from, .follows = true};
    }
    followers_update(nest, &bindings);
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
    followers_update(nest, &result);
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
