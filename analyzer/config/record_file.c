#include "analyzer/config/record_file.h"

#include "analyzer/config/sizes.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD_VERSION = 1 };

static const struct {
    const char *key, *comment;
} sections[] = {
    [SETTING_SIZE] = {"sizes", "by function; of several values, the largest"},
    [SETTING_TRIPS] = {"trips", "the mean for each run of the loop"},
    [SETTING_TAKEN] = {"taken", "how often the comparison held"},
    [SETTING_CALLS] = {"calls", "the most frequent callee"},
    [SETTING_GATHER] = {"gather", "ordered, random, or within so many elements of a moving point"},
    [SETTING_BASIS] = {"scaling", "a size's default, or [steps that a loop's data holds, iterations around it]"},
    [SETTING_MISSED] = {"mispredicted", "how often a branch predictor would miss the comparison"},
};

/* Reading */

/* Takes `:NUMBER` off the end of `text`; 0 if there is none. */
static int cut_number(char *text) {
    char *colon = strrchr(text, ':'), *digits = colon ? colon + 1 : text;
    long number = digits[strspn(digits, "0123456789")] ? 0 : strtol(digits, NULL, 10);
    if (number < 1 || number > INT_MAX)
        return 0;
    *(colon ? colon : text) = '\0';
    return (int)number;
}

static bool read_place(Arena *arena, const YamlEntry *entry, Setting *setting, Error *err) {
    char *file = arena_strdup(arena, entry->key);
    int last = cut_number(file), before = last ? cut_number(file) : 0;
    setting->place = (SourceLoc){*file ? file : NULL, before ? before : last, before ? last : 0};
    if (last)
        return true;
    error_set(err, entry->loc, "`%.80s` is not a place in the source", entry->key);
    return error_remedy(err, "write FILE:LINE, or FILE:LINE:COLUMN");
}

static bool read_basis(const YamlNode *node, Setting *setting, Error *err) {
    bool is_pair = node->kind == YAML_LIST && node->items.count == 2 && node->items.items[0]->kind == YAML_TEXT &&
                   node->items.items[1]->kind == YAML_TEXT;
    if (is_pair && !(setting_parse_size(node->items.items[0]->text, node->loc, &setting->size, err) &&
                     setting_parse_value(SETTING_TRIPS, node->items.items[1]->text, node->loc, &setting->value, err)))
        return false;
    if (is_pair && setting->size > 0 && setting->value > 0)
        return true;
    error_set(err, node->loc, "a line of `scaling` needs two positive numbers");
    return error_remedy(err, "write `[STEPS, ITERATIONS]`, or remove the line to keep the count as it is");
}

/* In `scaling`, a size's default has a name where a loop has its place. */
static bool is_default(Arena *arena, const YamlEntry *entry, SettingKind kind) {
    return kind == SETTING_BASIS && entry->value->kind == YAML_TEXT && !cut_number(arena_strdup(arena, entry->key));
}

static bool read_entry(Arena *arena, const YamlEntry *entry, Setting *setting, Error *err) {
    const YamlNode *value = entry->value;
    if (is_default(arena, entry, setting->kind)) {
        setting->name = entry->key;
        return setting_parse_size(value->text, value->loc, &setting->size, err);
    }
    if (!read_place(arena, entry, setting, err))
        return false;
    if (setting->kind == SETTING_BASIS)
        return read_basis(value, setting, err);
    if (!yaml_expect(value, YAML_TEXT, arena_printf(arena, "`%s`", entry->key), err))
        return false;
    if (setting->kind != SETTING_CALLS)
        return setting_parse_value(setting->kind, value->text, value->loc, &setting->value, err);
    setting->name = value->text;
    return true;
}

static bool read_places(Arena *arena, const YamlNode *node, Setting pattern, SettingList *settings, Error *err) {
    if (node->kind == YAML_NULL)
        return true;
    if (!yaml_expect(node, YAML_MAP, arena_printf(arena, "`%s`", sections[pattern.kind].key), err))
        return false;
    VEC_EACH (entry, node->entries) {
        Setting setting = pattern;
        setting.said_at = entry->loc;
        if (pattern.kind == SETTING_BASIS && !pattern.function) {
            setting.function = entry->key;
            if (!read_places(arena, entry->value, setting, settings, err))
                return false;
        } else if (read_entry(arena, entry, &setting, err))
            VEC_PUSH(arena, *settings, setting);
        else
            return false;
    }
    return true;
}

static bool check_version(const YamlNode *root, const char *path, Error *err) {
    const YamlNode *version = yaml_get(root, "version");
    if (!version || version->kind != YAML_TEXT) {
        error_set(err, version ? version->loc : (SourceLoc){.file = path}, "this is no record: it has no `version`");
        return error_remedy(err, "give a file from `rafter record`, or start it with `version: %d`", RECORD_VERSION);
    }
    char *end = NULL;
    if (strtod(version->text, &end) == RECORD_VERSION && !*end)
        return true;
    error_set(err, version->loc, "this Rafter reads version %d of a record, not `%.40s`", RECORD_VERSION,
              version->text);
    return error_remedy(err, "record the program again, or use the Rafter that wrote the file");
}

bool record_file_read(Arena *arena, const char *path, SettingList *settings, Error *err) {
    const YamlNode *root = yaml_read_file(arena, path, err);
    const char *keys[COUNT_OF(sections) + 1] = {"version"};
    for (size_t k = 0; k < COUNT_OF(sections); k++)
        keys[k + 1] = sections[k].key;
    if (!root || !check_version(root, path, err) || !yaml_check_keys(root, "a record", keys, COUNT_OF(keys), err))
        return false;
    for (SettingKind kind = 0; kind < COUNT_OF(sections); kind++) {
        const YamlNode *node = yaml_get(root, sections[kind].key);
        Setting pattern = {.kind = kind, .from = FROM_RECORD};
        if (node && node->kind != YAML_NULL &&
            !(kind == SETTING_SIZE ? config_read_sizes : read_places)(arena, node, pattern, settings, err))
            return false;
    }
    return true;
}

/* Writing */

static void write_word(Text *out, const char *word) {
    bool is_plain = is_word_character(*word) && !text_ends_with(word, ":");
    for (const char *c = word; *c; c++)
        is_plain = is_plain && (is_word_character(*c) || strchr("./:->()[]@", *c));
    if (is_plain) {
        text_printf(out, "%s", word);
        return;
    }
    text_printf(out, "'");
    for (const char *c = word; *c; c++)
        text_printf(out, "%s%c", *c == '\'' ? "'" : "", *c);
    text_printf(out, "'");
}

static void write_setting(Text *out, const Setting *setting) {
    SourceLoc place = setting->place;
    const char *column = place.column ? arena_printf(out->arena, ":%d", place.column) : "";
    text_printf(out, "%s", setting->function ? "    " : "  ");
    write_word(out, place.file ? arena_printf(out->arena, "%s:%d%s", place.file, place.line, column) : setting->name);
    text_printf(out, ": ");
    if (!place.file)
        text_printf(out, "%" PRId64, setting->size);
    else if (setting->kind == SETTING_CALLS)
        write_word(out, setting->name);
    else if (setting->kind == SETTING_BASIS)
        text_printf(out, "[%" PRId64 ", %.15g]", setting->size, setting->value);
    else if (setting->kind == SETTING_GATHER && (setting->value == 0 || isinf(setting->value)))
        text_printf(out, "%s", setting->value == 0 ? "ordered" : "random");
    else
        text_printf(out, setting->value < 1e6 ? "%.6g" : "%.0f", setting->value);
    text_printf(out, "\n");
}

void record_file_write(Text *out, const SettingList *settings, const StringList *arguments) {
    char *words = arena_strdup(out->arena, strings_join(out->arena, arguments, " "));
    for (char *c = words; *c; c++)
        *c = isprint((unsigned char)*c) ? *c : '?';
    text_printf(out, "# One run of the program%s%s, for `rafter --sizes`. It may be edited.\nversion: %d\n",
                arguments->count ? " with the arguments " : "", words, RECORD_VERSION);
    for (SettingKind kind = 0; kind < COUNT_OF(sections); kind++) {
        const Setting *last = NULL;
        VEC_EACH (setting, *settings) {
            if (setting->kind != kind)
                continue;
            if (!last)
                text_printf(out, "\n%s:  # %s\n", sections[kind].key, sections[kind].comment);
            if (setting->function && (!last || !text_equal(last->function, setting->function))) {
                text_printf(out, "  ");
                write_word(out, setting->function);
                text_printf(out, ":\n");
            }
            write_setting(out, setting);
            last = setting;
        }
    }
}
