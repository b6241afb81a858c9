/* sizes.h: the `sizes` of a configuration or a record: values by name, and maps of them by function. */
#pragma once

#include "analyzer/setting.h"
#include "hwdb/yaml/document.h"

/* Each setting that it appends starts as a copy of `pattern`. False, with `err` set, if the node is malformed. */
bool config_read_sizes(Arena *arena, const YamlNode *node, Setting pattern, SettingList *settings, Error *err);
