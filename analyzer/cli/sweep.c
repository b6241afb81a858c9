#include "analyzer/cli/sweep.h"

#include "analyzer/cli/files.h"
#include "analyzer/setting.h"
#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

static char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

static bool refuse_sweep(const char *text, const char *problem, Error *err) {
    error_set(err, NO_LOC, "in the sweep `%.200s`: %s", text, problem);
    return error_remedy(err, "`n=64..8192` doubles, `n=100..500:50` steps, and `T=16,24,32` lists");
}

static bool add_value(Arena *arena, const char *text, SweepAxis *axis, int64_t value, Error *err) {
    VEC_EACH (known, axis->values)
        if (*known == value)
            return true;
    if (axis->values.count == SWEEP_MAX_VARIANTS) {
        error_set(err, NO_LOC, "the sweep `%.200s` is too large: it has more than %d values", text, SWEEP_MAX_VARIANTS);
        return error_remedy(err, "take larger steps, or leave out the step so that the values double");
    }
    VEC_PUSH(arena, axis->values, value);
    return true;
}

static bool add_range(Arena *arena, const char *text, char *range, SweepAxis *axis, Error *err) {
    char *dots = strstr(range, ".."), *colon = dots ? strchr(dots, ':') : NULL;
    int64_t first = 0, last = 0, step = 0;
    if (dots)
        *dots = '\0';
    if (colon)
        *colon = '\0';
    if (!*trim(range) || (dots && !*trim(dots + 2)) || (colon && !*trim(colon + 1)))
        return refuse_sweep(text, "a number is missing", err);
    if (!setting_parse_size(trim(range), NO_LOC, &first, err) ||
        (dots && !setting_parse_size(trim(dots + 2), NO_LOC, &last, err)) ||
        (colon && !setting_parse_size(trim(colon + 1), NO_LOC, &step, err)))
        return false;
    if (!dots)
        return add_value(arena, text, axis, first, err);
    if (last < first)
        return refuse_sweep(text, "a range runs upwards", err);
    if (colon ? step == 0 : first == 0)
        return refuse_sweep(text, colon ? "a step must be at least 1" : "doubling cannot start from 0", err);
    for (int64_t value = first;; value += colon ? step : value) {
        if (!add_value(arena, text, axis, value, err))
            return false;
        if (last - value < (colon ? step : value))
            return true;
    }
}

bool sweep_parse(Arena *arena, const char *text, SweepAxisList *axes, Error *err) {
    char *rest = arena_strdup(arena, text);
    SweepAxis axis = {.name = trim(strsep(&rest, "="))};
    if (!rest || !*axis.name)
        return refuse_sweep(text, "expected NAME=VALUES", err);
    if (strchr(rest, '='))
        return refuse_sweep(text, "each name needs a --sweep of its own", err);
    VEC_EACH (other, *axes)
        if (text_equal(other->name, axis.name))
            return error_set(err, NO_LOC, "`%.200s` is swept twice", axis.name);
    while (rest)
        if (!add_range(arena, text, strsep(&rest, ","), &axis, err))
            return false;
    VEC_PUSH(arena, *axes, axis);
    return true;
}

/* At spaces, except within quotes. Nothing is expanded. False if a quote is left open. */
static bool split_words(Arena *arena, const char *text, StringList *words) {
    while (*(text += strspn(text, " \t\r\n"))) {
        Text word = {.arena = arena};
        char quote = '\0';
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? '\0' : *text;
            else
                text_append(&word, text, 1);
        }
        if (quote)
            return false;
        VEC_PUSH(arena, *words, text_string(&word));
    }
    return true;
}

static bool refuse_variant(const char *text, const char *problem, Error *err) {
    error_set(err, NO_LOC, "in the variant `%.200s`: %s", text, problem);
    return error_remedy(err, "write it like --variant 'small: --function f --target t --with \"tile i=32\"'");
}

/* With no room to spare, pushing to a list copies it, and the common options stay as they are. */
#define UNSHARE(vec) ((vec).capacity = (vec).count)

bool variant_parse(Arena *arena, const char *text, const Options *common, VariantRequest *variant, Error *err) {
    char *rest = arena_strdup(arena, text);
    variant->label = trim(strsep(&rest, ":"));
    StringList words = {0};
    if (!rest || !*variant->label || text_starts_with(variant->label, "--"))
        return refuse_variant(text, "it must start with a label and a colon", err);
    if (!split_words(arena, rest, &words))
        return refuse_variant(text, "a quote is not closed", err);

    Options *own = &variant->options;
    *own = *common;
    own->arguments = own->functions = own->targets = own->with = own->sweeps = own->variants = (StringList){0};
    UNSHARE(own->analysis.settings);
    UNSHARE(own->records);
    UNSHARE(own->compiler_flags);
    UNSHARE(own->instantiate);
    if (!options_parse(arena, &words, own, err))
        return false;
    if (own->sweeps.count || own->variants.count || own->output != common->output || own->per != common->per ||
        own->format != common->format || own->emit_patch != common->emit_patch)
        return refuse_variant(text, "sweeps, variants and options for the output belong outside it", err);
    if (own->arguments.count) {
        own->files = (InputFileList){0};
        if (!files_find(arena, own, err))
            return false;
    }
    own->functions = own->functions.count ? own->functions : common->functions;
    own->targets = own->targets.count ? own->targets : common->targets;
    own->with = own->with.count ? own->with : common->with;
    return true;
}
