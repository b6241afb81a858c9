/* config.h: a project's .rafter.yaml. It may come from someone else's repository, so it can name nothing to run. */
#pragma once

#include "analyzer/setting.h"

typedef struct {
    const char *name;
    bool enabled;
    SourceLoc said_at;
} RuleSetting;

typedef struct {
    const char *path, *directory; /* NULL if no file was found; `directory` is absolute */
    const char *target;           /* as for --target, a file's path being ready to open; or NULL */
    SourceLoc target_said_at;
    int threads;          /* as in AnalysisOptions */
    SettingList settings; /* FROM_CONFIG */
    VEC(DeclaredCost) costs;
    VEC(RuleSetting) rules;
    StringList flags; /* as written; the front end keeps the harmless ones */
    StringList excluded;
} Config;

/* The nearest .rafter.yaml in the folder of `source_path` or above; an empty Config if there is none. NULL, with `err`
 * set, if it is malformed. */
const Config *config_find(Arena *arena, const char *source_path, Error *err);

/* Whether `path` matches one of the excluded patterns. */
bool config_excludes(const Config *config, const char *path);
