#include "analyzer/config/config.h"

#include "analyzer/config/sizes.h"
#include "analyzer/config/words.h"
#include "analyzer/system/file.h"
#include "hwdb/yaml/document.h"
#include "models/analysis.h"
#include "models/base/text.h"
#include "models/sizes/launches.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { MOST_THREADS = 1 << 20 };

typedef struct {
    Arena *arena;
    Config *config;
    Error *err;
} ConfigReader;

static bool read_target(const ConfigReader *reader, const YamlNode *node) {
    if (!yaml_expect(node, YAML_TEXT, "`target`", reader->err))
        return false;
    bool is_file = strchr(node->text, '/') || text_ends_with(node->text, ".yaml") || text_ends_with(node->text, ".yml");
    reader->config->target = is_file ? path_join(reader->arena, reader->config->directory, node->text) : node->text;
    reader->config->target_said_at = node->loc;
    if (is_file && file_exists(reader->config->target) && !file_is_ordinary(reader->config->target)) {
        error_set(reader->err, node->loc, "`%s` is not an ordinary file", node->text);
        return error_remedy(reader->err, "give a target's name, or the path of its YAML file");
    }
    return true;
}

static bool read_number(const ConfigReader *reader, const YamlNode *node, const char *name, int64_t *value) {
    return yaml_expect(node, YAML_TEXT, arena_printf(reader->arena, "`%s`", name), reader->err) &&
           setting_parse_size(node->text, node->loc, value, reader->err);
}

static bool read_threads(const ConfigReader *reader, const YamlNode *node) {
    int64_t threads = THREADS_ALL;
    bool is_all = node->kind == YAML_TEXT && strcasecmp(node->text, "all") == 0;
    if (!is_all && (!read_number(reader, node, "threads", &threads) || threads < 1 || threads > MOST_THREADS)) {
        error_set(reader->err, node->loc, "`threads` must be a positive number or `all`");
        return error_remedy(reader->err, "leave it out to run loops as they are written");
    }
    reader->config->threads = (int)threads;
    return true;
}

static bool read_sizes(const ConfigReader *reader, const YamlNode *node) {
    return config_read_sizes(reader->arena, node, (Setting){.from = FROM_CONFIG}, &reader->config->settings,
                             reader->err);
}

/* `lookup: 20` or `lookup: {flops: 20}`. */
static bool read_costs(const ConfigReader *reader, const YamlNode *node) {
    static const char *const keys[] = {"flops"};
    if (!yaml_expect(node, YAML_MAP, "`costs`", reader->err))
        return false;
    VEC_EACH (entry, node->entries) {
        const YamlNode *value = entry->value, *flops = yaml_get(value, keys[0]);
        DeclaredCost cost = {.function = entry->key};
        if ((value->kind == YAML_MAP && !yaml_check_keys(value, "a cost", keys, COUNT_OF(keys), reader->err)) ||
            !read_number(reader, flops ? flops : value, entry->key, &cost.flops))
            return false;
        VEC_PUSH(reader->arena, reader->config->costs, cost);
    }
    return true;
}

static bool read_rules(const ConfigReader *reader, const YamlNode *node) {
    if (!yaml_expect(node, YAML_MAP, "`rules`", reader->err))
        return false;
    VEC_EACH (entry, node->entries) {
        RuleSetting rule = {.name = entry->key, .said_at = entry->loc};
        if (!yaml_flag(entry->value, arena_printf(reader->arena, "`%s`", entry->key), &rule.enabled, reader->err))
            return false;
        VEC_PUSH(reader->arena, reader->config->rules, rule);
    }
    return true;
}

/* One text, or a list of them. */
static bool read_texts(const ConfigReader *reader, const YamlNode *node, const char *what, StringList *texts) {
    for (size_t k = 0; k < (node->kind == YAML_LIST ? node->items.count : 1); k++) {
        const YamlNode *item = node->kind == YAML_LIST ? node->items.items[k] : node;
        if (!yaml_expect(item, YAML_TEXT, what, reader->err))
            return false;
        VEC_PUSH(reader->arena, *texts, item->text);
    }
    return true;
}

static bool read_flags(const ConfigReader *reader, const YamlNode *node) {
    StringList texts = {0};
    if (!read_texts(reader, node, "a flag", &texts))
        return false;
    VEC_EACH (text, texts)
        if (!words_split(reader->arena, *text, &reader->config->flags)) {
            error_set(reader->err, node->loc, "a quote is not closed in `%s`", *text);
            return error_remedy(reader->err, "write flags as you would in a shell");
        }
    return true;
}

static bool read_excluded(const ConfigReader *reader, const YamlNode *node) {
    return read_texts(reader, node, "an excluded path", &reader->config->excluded);
}

/* `block: 32,8` or `block: [32, 8]`; or a map of those for one kernel, under its name. */
static bool read_launch_parts(const ConfigReader *reader, const YamlNode *node, const char *function) {
    static const char *const keys[] = {"grid", "block", "shared", "registers"};
    if (!yaml_expect(node, YAML_MAP, "`launch`", reader->err) ||
        (function && !yaml_check_keys(node, "a launch", keys, COUNT_OF(keys), reader->err)))
        return false;
    VEC_EACH (entry, node->entries) /* a kernel's own come first, and so win */
        if (!function && entry->value->kind == YAML_MAP && !read_launch_parts(reader, entry->value, entry->key))
            return false;
    VEC_EACH (entry, node->entries) {
        if (!function && entry->value->kind == YAML_MAP)
            continue;
        if (launch_key(entry->key) == KEY_NONE)
            return error_set(reader->err, entry->loc, "`%s` is not `grid`, `block`, `shared` or `registers`",
                             entry->key);
        StringList axes = {0};
        Setting pattern = {.from = FROM_CONFIG, .function = function, .said_at = entry->loc};
        if (!read_texts(reader, entry->value, "a part of a launch", &axes) ||
            !launch_setting_parse(reader->arena, launch_key(entry->key), strings_join(reader->arena, &axes, ","),
                                  pattern, &reader->config->settings, reader->err))
            return false;
    }
    return true;
}

static bool read_launch(const ConfigReader *reader, const YamlNode *node) {
    return read_launch_parts(reader, node, NULL);
}

static const struct {
    const char *key;
    bool (*read)(const ConfigReader *reader, const YamlNode *node);
} sections[] = {
    {"target", read_target}, {"threads", read_threads}, {"sizes", read_sizes},      {"costs", read_costs},
    {"rules", read_rules},   {"flags", read_flags},     {"exclude", read_excluded}, {"launch", read_launch},
};

static bool read_config(const ConfigReader *reader) {
    const YamlNode *root = yaml_read_file(reader->arena, reader->config->path, reader->err);
    if (!root || root->kind == YAML_NULL)
        return root;
    const char *keys[COUNT_OF(sections)];
    for (size_t k = 0; k < COUNT_OF(sections); k++)
        keys[k] = sections[k].key;
    if (!yaml_check_keys(root, "the configuration", keys, COUNT_OF(keys), reader->err))
        return false;
    for (size_t k = 0; k < COUNT_OF(sections); k++) {
        const YamlNode *node = yaml_get(root, keys[k]);
        if (node && node->kind != YAML_NULL && !sections[k].read(reader, node))
            return false;
    }
    return true;
}

const Config *config_find(Arena *arena, const char *source_path, Error *err) {
    static const char *const names[] = {".rafter.yaml", ".rafter.yml"};
    Config *config = ARENA_NEW(arena, Config);
    const char *folder =
        path_absolute(arena, file_is_folder(source_path) ? source_path : path_folder(arena, source_path));
    for (;; folder = path_folder(arena, folder)) {
        for (size_t k = 0; k < COUNT_OF(names); k++) {
            const char *path = path_join(arena, folder, names[k]);
            if (!file_is_ordinary(path))
                continue;
            *config = (Config){.path = path, .directory = folder};
            return read_config(&(ConfigReader){arena, config, err}) ? config : NULL;
        }
        if (strlen(folder) <= 1)
            return config;
    }
}

/* As in .gitignore, a pattern with no slash inside matches at any depth, and a folder stands for all that it holds. */
static bool pattern_matches(Arena *arena, const char *pattern, const char *path) {
    size_t length = strlen(pattern);
    pattern = arena_strndup(arena, pattern, length - text_ends_with(pattern, "/"));
    bool at_any_depth = !strchr(pattern, '/') || text_starts_with(pattern, "**/");
    pattern += text_starts_with(pattern, "**/") ? 3 : text_starts_with(pattern, "./") ? 2 : pattern[0] == '/';
    int rules = FNM_LEADING_DIR | (strstr(pattern, "**") ? 0 : FNM_PATHNAME);
    while (fnmatch(pattern, path, rules) != 0) {
        path = strchr(path, '/');
        if (!path || !at_any_depth)
            return false;
        path++;
    }
    return true;
}

bool config_excludes(const Config *config, const char *path) {
    if (!config->excluded.count)
        return false;
    Arena arena = {0};
    path = path_absolute(&arena, path);
    size_t length = strlen(config->directory) > 1 ? strlen(config->directory) : 0;
    bool excluded = false;
    if (strncmp(path, config->directory, length) == 0 && path[length] == '/')
        VEC_EACH (pattern, config->excluded)
            excluded = excluded || pattern_matches(&arena, *pattern, path + length + 1);
    arena_release(&arena);
    return excluded;
}
