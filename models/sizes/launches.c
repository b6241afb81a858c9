#include "models/sizes/launches.h"

#include "models/base/text.h"
#include "models/nest/short_names.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FORMULAS = 400 };

static const char *const flags[KEY_NONE] = {"--grid", "--block", "--shared", "--registers"};

LaunchKey launch_key(const char *name) {
    LaunchKey key = 0;
    while (key < KEY_NONE && !text_equal(name, flags[key]) && !text_equal(name, flags[key] + 2))
        key++;
    return key;
}

const char *launch_key_flag(LaunchKey key) { return flags[key]; }

LaunchKey launch_part_key(int part) {
    return part < LAUNCH_BLOCK ? KEY_GRID : part < LAUNCH_SHARED ? KEY_BLOCK : KEY_SHARED;
}

size_t launch_size(const Nest *nest, int part) {
    for (size_t s = 0; s < nest->sizes.count; s++)
        if (nest->sizes.items[s].kind == SIZE_LAUNCH && text_equal(nest->sizes.items[s].name, launch_part_name(part)))
            return s;
    return SIZE_MAX;
}

static void find_launch(Node *node, void *context) { *(bool *)context |= node_is_launch(node); }

bool nest_has_launch(const Nest *nest) {
    bool found = false;
    nodes_walk(&nest->body, find_launch, &found);
    return found;
}

Note launch_assumed_note(Arena *arena, const Size *size, int64_t value) {
    int part = 0;
    while (part < LAUNCH_SHARED && !text_equal(size->name, launch_part_name(part)))
        part++;
    return note_about(NOTE_SIZE_ASSUMED, size->name, size->loc,
                      arena_printf(arena, "`%s` is assumed to be %" PRId64, size->name, value),
                      arena_printf(arena, "give it with `%s %s`", flags[launch_part_key(part)],
                                   part < LAUNCH_SHARED ? "X[,Y[,Z]]" : "BYTES"));
}

LaunchKey launch_setting_key(const Setting *setting, const Nest *nest) {
    LaunchKey key = setting->kind == SETTING_SIZE ? launch_key(setting->name) : KEY_NONE;
    if (key == KEY_NONE || !(key == KEY_REGISTERS ? nest_has_launch(nest) : nest_is_kernel(nest)))
        return KEY_NONE;
    return setting->formulas || size_meaning(nest, setting->name).fit == FIT_NONE ? key : KEY_NONE;
}

const Setting *launch_setting(const SettingList *settings, const Nest *nest, LaunchKey key) {
    const Setting *best = NULL;
    VEC_EACH (setting, *settings)
        if (launch_setting_key(setting, nest) == key && setting_applies(setting, nest) &&
            (!best || setting->from < best->from))
            best = setting;
    return best;
}

/* Computes in long double, which holds every 64-bit integer. With no nest it only checks the syntax. */
typedef struct {
    const char *at;
    const Nest *nest;
    const Bindings *bindings;
    bool is_assumed, is_malformed;
    char unknown[LONGEST_FORMULAS + 1]; /* the first name that is no size */
} FormulaReader;

static bool take(FormulaReader *reader, const char *token) {
    reader->at += strspn(reader->at, " \t");
    bool found = text_starts_with(reader->at, token);
    reader->at += found ? strlen(token) : 0;
    return found;
}

static long double read_name(FormulaReader *reader) {
    char name[LONGEST_FORMULAS + 1] = "";
    size_t length = 0;
    for (const char *at = reader->at; isalnum((unsigned char)*at) || (*at && strchr("_.:", *at)) ||
                                      text_starts_with(at, "->") || text_starts_with(at, "()");
         at = reader->at + length)
        length += *at == '-' || *at == '(' ? 2 : 1;
    memcpy(name, reader->at, length);
    reader->at += length;
    if (!reader->nest)
        return 1;
    SizeMeaning meaning = size_meaning(reader->nest, name);
    for (size_t s = 0; meaning.fit != FIT_NONE && !meaning.is_ambiguous && s < reader->nest->sizes.count; s++)
        if (size_is_candidate(&reader->nest->sizes.items[s], name, meaning)) {
            reader->is_assumed |= reader->bindings->sizes[s].from == FROM_ASSUMED;
            return reader->bindings->sizes[s].value;
        }
    if (!*reader->unknown)
        memcpy(reader->unknown, name, sizeof name);
    return 1;
}

static long double read_shift(FormulaReader *reader);

static long double read_atom(FormulaReader *reader) {
    if (take(reader, "(")) {
        long double value = read_shift(reader);
        reader->is_malformed |= !take(reader, ")");
        return value;
    }
    if (isalpha((unsigned char)*reader->at) || *reader->at == '_')
        return read_name(reader);
    bool is_octal = reader->at[0] == '0' && isdigit((unsigned char)reader->at[1]);
    char *end = NULL;
    long double value = strtold(reader->at, &end);
    reader->is_malformed |= !isdigit((unsigned char)*reader->at) || is_octal || value != floorl(value);
    reader->at = end;
    return value * (take(reader, "Ki") ? 1 << 10 : take(reader, "Mi") ? 1 << 20 : 1);
}

static long double read_power(FormulaReader *reader) {
    long double value = read_atom(reader);
    return take(reader, "^") || take(reader, "**") ? truncl(powl(value, read_power(reader))) : value;
}

static long double read_product(FormulaReader *reader) {
    long double value = read_power(reader);
    for (;;) {
        if (take(reader, "*"))
            value *= read_power(reader);
        else if (take(reader, "/"))
            value = truncl(value / read_power(reader));
        else if (take(reader, "%"))
            value = fmodl(value, read_power(reader));
        else
            return value;
    }
}

static long double read_sum(FormulaReader *reader) {
    long double value = read_product(reader);
    for (;;) {
        if (take(reader, "+"))
            value += read_product(reader);
        else if (take(reader, "-"))
            value -= read_product(reader);
        else
            return value;
    }
}

static long double read_shift(FormulaReader *reader) {
    long double value = read_sum(reader);
    return take(reader, "<<") ? truncl(value * powl(2, read_sum(reader))) : value;
}

bool launch_setting_values(const Setting *setting, const Nest *nest, const Bindings *bindings, LaunchValues *values,
                           Error *err) {
    static const char *const examples[KEY_NONE] = {"4096, 'n/256' or '(n+31)/32,4'", "256 or 32,8",
                                                   "1024 or '4*blockDim.x'", "40"};
    *values = (LaunchValues){.values = {setting->size, 1, 1}};
    const char *text = setting->formulas;
    LaunchKey key = launch_key(setting->name);
    if (!text || key == KEY_NONE)
        return true;
    FormulaReader reader = {text, nest, bindings, .is_malformed = strlen(text) > LONGEST_FORMULAS};
    bool is_in_range = true;
    for (int k = 0; !reader.is_malformed && k < (key <= KEY_BLOCK ? LAUNCH_AXES : 1) && (!k || take(&reader, ","));
         k++) {
        reader.is_assumed = false;
        long double value = read_shift(&reader);
        is_in_range = is_in_range && value >= 0 && value <= 0x1p62L;
        values->values[k] = is_in_range ? (int64_t)value : 1;
        values->is_assumed[k] = reader.is_assumed;
    }
    if (reader.is_malformed || *reader.at)
        error_set(err, setting->said_at, "`%.80s` is not a value for `%s`", text, flags[key] + 2);
    else if (nest && *reader.unknown)
        error_set(err, setting->said_at, "`%s %.80s` needs a size named `%s`, and `%s` has none", flags[key], text,
                  reader.unknown, nest->name);
    else if (nest && !is_in_range)
        error_set(err, setting->said_at, "`%s %.80s` is negative, too large or divides by zero", flags[key], text);
    else
        return true;
    return error_remedy(err, "write whole numbers, or formulas over the kernel's sizes, such as %s%s", examples[key],
                        *reader.unknown ? "; a macro counts as a size once `--set` or a comment gives it" : "");
}

bool launch_setting_parse(Arena *arena, LaunchKey key, const char *text, Setting pattern, SettingList *settings,
                          Error *err) {
    pattern.kind = SETTING_SIZE;
    pattern.name = flags[key];
    pattern.formulas = text;
    if (!launch_setting_values(&pattern, NULL, NULL, &(LaunchValues){0}, err))
        return false;
    VEC_PUSH(arena, *settings, pattern);
    return true;
}
