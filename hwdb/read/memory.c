/* The levels and regions of a target file, which change by name those that the file inherits. */
#include "hwdb/read/reader.h"

#include "models/base/quantity.h"
#include "models/base/text.h"

#include <string.h>
#include <strings.h>

typedef VEC(YamlEntry) EntryList;

static bool add_named(TargetReader reader, EntryList *list, YamlEntry entry, const char *noun, size_t most) {
    VEC_EACH (earlier, *list)
        if (strcasecmp(earlier->key, entry.key) == 0) {
            error_set(reader.err, entry.loc, "there are two %ss named `%.60s`", noun, entry.key);
            return error_remedy(reader.err, "rename this one or the one on line %d", earlier->loc.line);
        }
    VEC_PUSH(reader.arena, *list, entry);
    if (list->count <= most)
        return true;
    error_set(reader.err, entry.loc, "there are more than %zu %ss", most, noun);
    return error_remedy(reader.err, "leave out those that matter least");
}

/* Takes a list of maps that each have a `name`, or a map from the names. */
static bool named_items(TargetReader reader, const YamlNode *node, const char *noun, const Field *table, size_t most,
                        EntryList *list) {
    if (node->kind != YAML_MAP &&
        !yaml_expect(node, YAML_LIST, arena_printf(reader.arena, "the %ss", noun), reader.err))
        return false;
    const char *what = arena_printf(reader.arena, "a %s", noun);
    FieldList fields = fields_expand(reader.arena, table);
    for (size_t k = 0; k < node->items.count + node->entries.count; k++) {
        bool listed = node->kind == YAML_LIST;
        const YamlNode *item = listed ? node->items.items[k] : node->entries.items[k].value;
        TargetReader inside = reader;
        if (!reader_enter(&inside, item, what, &fields))
            return false;
        const YamlNode *name = yaml_get(item, "name");
        YamlNode key = {.kind = YAML_TEXT, .loc = item->loc, .text = listed ? NULL : node->entries.items[k].key};
        if (listed && !name) {
            error_set(reader.err, item->loc, "this %s has no `name`", noun);
            return error_remedy(reader.err, "add one, and check that its keys are indented alike");
        }
        YamlEntry entry = {.loc = item->loc, .value = item};
        if (!reader_text(reader, name ? name : &key, "`name`", &entry.key) ||
            !add_named(reader, list, entry, noun, most))
            return false;
    }
    return true;
}

static bool wants_removal(TargetReader reader, const YamlNode *item, bool *remove) {
    const YamlNode *node = yaml_get(item, "remove");
    *remove = false;
    return !node || yaml_flag(node, "`remove`", remove, reader.err);
}

static Level *find_level(const Target *target, const char *name) {
    VEC_EACH (level, target->levels)
        if (strcasecmp(level->name, name) == 0)
            return level;
    return NULL;
}

static Level *no_such_level(TargetReader reader, SourceLoc loc, const char *name) {
    StringList names = {0};
    VEC_EACH (level, reader.target->levels)
        VEC_PUSH(reader.arena, names, level->name);
    error_set(reader.err, loc, "there is no level `%.60s` to change", name);
    error_remedy(reader.err, "use one of %s, or give a new level `before: LEVEL` or `replaces: LEVEL`",
                 strings_nearest(reader.arena, &names, name, TARGET_MOST_LEVELS));
    return NULL;
}

/* The level that `item` describes, made if it is new; NULL on a mistake. */
static Level *place_level(TargetReader reader, const YamlEntry *item, bool inherited) {
    Target *target = reader.target;
    const YamlNode *before = yaml_get(item->value, "before"), *replaces = yaml_get(item->value, "replaces");
    const YamlNode *anchor = replaces ? replaces : before;
    Level *namesake = find_level(target, item->key);
    size_t at = target->levels.count;
    if (anchor) {
        const char *name;
        if (!reader_text(reader, anchor, "a level's name", &name))
            return NULL;
        Level *other = find_level(target, name);
        if (!other)
            return no_such_level(reader, anchor->loc, name);
        if (namesake && !(replaces && namesake == other)) {
            error_set(reader.err, item->loc, "there is already a level named `%.60s`", item->key);
            error_remedy(reader.err, "choose another name");
            return NULL;
        }
        at = (size_t)(other - target->levels.items);
    } else if (inherited)
        return namesake ? namesake : no_such_level(reader, item->loc, item->key);
    if (!replaces) {
        VEC_PUSH(reader.arena, target->levels, level_blank());
        memmove(target->levels.items + at + 1, target->levels.items + at,
                (target->levels.count - 1 - at) * sizeof(Level));
    }
    target->levels.items[at] = level_blank();
    target->levels.items[at].name = item->key;
    return &target->levels.items[at];
}

/* What each loop was measured at says nothing of a level whose roof is changed. The rate of one core does, if the
 * level is shared: it is set by latency. */
static bool read_level(TargetReader reader, const YamlEntry *item, Level *level) {
    const YamlNode *bandwidth = yaml_get(item->value, "bandwidth");
    bool lone = bandwidth && bandwidth->kind != YAML_MAP;
    Figure one_core = level->bandwidth.one_core;
    for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        if (lone || yaml_get(bandwidth, "measured"))
            level->patterns[pattern].measured = UNKNOWN_FIGURE;
        if (lone || yaml_get(bandwidth, "one_core"))
            level->patterns[pattern].one_core = UNKNOWN_FIGURE;
    }
    if (!reader_group(reader, item->value, "a level", level_fields, level))
        return false;
    if (lone && level->shared_by.value > 1 && one_core.value <= rate_roof(&level->bandwidth, false).value)
        level->bandwidth.one_core = one_core;
    return true;
}

static bool settle_main_memory(TargetReader reader, SourceLoc loc, Level *level) {
    if (level->kind == LEVEL_SCRATCHPAD ||
        (figure_known(level->bytes) && (figure_known(level->line_bytes) || figure_known(level->ways)))) {
        error_set(reader.err, loc, "the last level is main memory, but `%s` is described as a %s", level->name,
                  level->kind == LEVEL_SCRATCHPAD ? "scratchpad" : "cache");
        return error_remedy(reader.err, "add a level such as `- {name: DRAM, bandwidth: 20 GB/s}` after it");
    }
    level->kind = LEVEL_MAIN;
    level->shared_by = reader.target->cores;
    return true;
}

static bool settle_fast_level(TargetReader reader, SourceLoc loc, Level *level, Figure line_above) {
    Error *err = reader.err;
    const char *name = level->name;
    if (!figure_known(level->shared_by))
        level->shared_by = (Figure){.value = 1};
    if (level->kind == LEVEL_CACHE && !figure_known(level->line_bytes))
        level->line_bytes = line_above;
    if (level->kind == LEVEL_MAIN || !figure_known(level->bytes)) {
        error_set(err, loc, level->kind == LEVEL_MAIN ? "`%s` is main memory but is not last" : "`%s` has no `size`",
                  name);
        return error_remedy(err, "list the caches first, each with a size such as `32 KiB`, and main memory last");
    }
    if (level->kind == LEVEL_CACHE && !figure_known(level->line_bytes)) {
        error_set(err, loc, "`%s` has no `line`", name);
        return error_remedy(err, "add `line: 64 B`, or `kind: scratchpad` if it is not a cache");
    }
    double set_bytes = level->line_bytes.value * figure_or(level->ways, 1);
    if (level->bytes.value < set_bytes) {
        error_set(err, loc, "`%s` holds %s, which is less than one set of its lines (%s)", name,
                  quantity_bytes(level->bytes.value).text, quantity_bytes(set_bytes).text);
        return error_remedy(err, "check the unit of `size`: write a value such as `32 KiB`");
    }
    if (level->sector_bytes.value > level->line_bytes.value || level->scratchpad_bytes.value > level->bytes.value) {
        bool sector = level->sector_bytes.value > level->line_bytes.value;
        error_set(err, loc, "the `%s` of `%s` is larger than its `%s`", sector ? "sector" : "scratchpad", name,
                  sector ? "line" : "size");
        return error_remedy(err, "it is a part of that, so make it no larger");
    }
    if (level->shared_by.value > reader.target->cores.value) {
        error_set(err, loc, "`%s` is shared by %.0f cores, but the target has %.0f", name, level->shared_by.value,
                  reader.target->cores.value);
        return error_remedy(err, "set `cores`, or write `shared_by: all`");
    }
    return true;
}

/* Fills in the defaults, and checks each level against itself and its place. */
static bool settle_levels(TargetReader reader, SourceLoc loc, const EntryList *items) {
    Target *target = reader.target;
    if (!target->levels.count || target->levels.count > TARGET_MOST_LEVELS) {
        error_set(reader.err, loc, "`memory` has %zu levels", target->levels.count);
        return error_remedy(reader.err, "give from 1 to %d, with main memory last", TARGET_MOST_LEVELS);
    }
    Figure line = UNKNOWN_FIGURE;
    VEC_EACH (level, target->levels) {
        SourceLoc own = loc;
        VEC_EACH (item, *items)
            if (strcasecmp(item->key, level->name) == 0)
                own = item->loc;
        if (!(level == &VEC_LAST(target->levels) ? settle_main_memory(reader, own, level)
                                                 : settle_fast_level(reader, own, level, line)))
            return false;
        if (level->kind == LEVEL_CACHE)
            line = level->line_bytes;
    }
    return true;
}

bool reader_levels(TargetReader reader, const YamlNode *node) {
    Target *target = reader.target;
    bool inherited = target->levels.count > 0, remove;
    EntryList items = {0};
    if (!named_items(reader, node, "level", level_fields, TARGET_MOST_LEVELS, &items))
        return false;
    VEC_EACH (item, items) {
        Level *level = place_level(reader, item, inherited);
        if (!level || !read_level(reader, item, level) || !wants_removal(reader, item->value, &remove))
            return false;
        if (remove) {
            memmove(level, level + 1, (size_t)(&VEC_LAST(target->levels) - level) * sizeof *level);
            target->levels.count--;
        }
    }
    return settle_levels(reader, node->loc, &items);
}

bool reader_regions(TargetReader reader, const YamlNode *node) {
    Target *target = reader.target;
    EntryList items = {0};
    bool remove;
    if (!named_items(reader, node, "region", region_fields, TARGET_MOST_REGIONS, &items))
        return false;
    VEC_EACH (item, items) {
        Region *region = (Region *)target_region(target, item->key);
        if (!region) {
            VEC_PUSH(reader.arena, target->regions, region_blank());
            region = &VEC_LAST(target->regions);
            region->name = item->key;
        }
        if (!reader_group(reader, item->value, "a region", region_fields, region) ||
            !wants_removal(reader, item->value, &remove))
            return false;
        if (remove) {
            memmove(region, region + 1, (size_t)(&VEC_LAST(target->regions) - region) * sizeof *region);
            target->regions.count--;
        }
    }
    return true;
}
