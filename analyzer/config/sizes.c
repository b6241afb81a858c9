#include "analyzer/config/sizes.h"

bool config_read_sizes(Arena *arena, const YamlNode *node, Setting pattern, SettingList *settings, Error *err) {
    if (!yaml_expect(node, YAML_MAP, "`sizes`", err))
        return false;
    VEC_EACH (entry, node->entries) {
        Setting setting = pattern;
        setting.name = entry->key;
        setting.said_at = entry->loc;
        if (!pattern.function && entry->value->kind == YAML_MAP) {
            setting.function = entry->key;
            if (!config_read_sizes(arena, entry->value, setting, settings, err))
                return false;
        } else if (yaml_expect(entry->value, YAML_TEXT, arena_printf(arena, "`%s`", entry->key), err) &&
                   setting_parse_own_size(arena, &setting, entry->value->text, entry->value->loc, err))
            VEC_PUSH(arena, *settings, setting);
        else
            return false;
    }
    return true;
}
