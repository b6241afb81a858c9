#include "analyzer/frontend/entry.h"

#include "models/base/text.h"

typedef struct {
    Arena *arena;
    Map callees; /* by name: a StringList of the files that its code was met in */
    const char *last_file;
    const Call *last;
    bool has_loop, stops;  /* at a limit, before its end */
    StringList with_loops; /* the callees that have loops of their own */
} EntryReach;

static void add_callees(Node *node, void *context) {
    EntryReach *reach = context;
    reach->has_loop |= node->kind == NODE_LOOP;
    reach->stops |= node->kind == NODE_NOTE && node->note.code == NOTE_NOT_EXTRACTED;
    if (node->kind == NODE_LOOP && node->call && node->loop.origin == LOOP_SOURCE)
        strings_add_once(reach->arena, &reach->with_loops, node->call->function);
    const char *file = node->loc.file;
    if (node->call == reach->last && file == reach->last_file)
        return;
    reach->last_file = file;
    for (const Call *call = node->call; call; file = call->site.file, call = call->caller) {
        StringList *files = map_get_string(&reach->callees, call->function);
        if (!files) {
            files = ARENA_NEW(reach->arena, StringList);
            map_put_string(reach->arena, &reach->callees, call->function, files);
        }
        if (file)
            strings_add_once(reach->arena, files, file);
    }
    reach->last = node->call;
}

static EntryReach reach_of(Arena *arena, const SourceFunction *entry) {
    EntryReach reach = {.arena = arena};
    if (entry)
        nodes_walk(&entry->nest->body, add_callees, &reach);
    return reach.has_loop ? reach : (EntryReach){0};
}

static bool is_typed_size(const Setting *setting) {
    return setting->kind == SETTING_SIZE &&
           (setting->from == FROM_FLAG || setting->from == FROM_COMMENT || setting->from == FROM_CONFIG);
}

/* Whether the entry has a setting of that size, which may be one that overrides this one. */
static bool takes_size(const SourceFunction *entry, const Setting *setting) {
    VEC_EACH (own, entry->settings)
        if (own->kind == SETTING_SIZE && text_equal(own->name, setting->name))
            return (own->size == setting->size || own->from < setting->from) && setting_applies(own, entry->nest);
    return false;
}

static bool is_passed_over(const SourceFunction *entry, const Setting *setting) {
    return is_typed_size(setting) ? !takes_size(entry, setting)
                                  : setting->from == FROM_FLAG && !setting_applies(setting, entry->nest);
}

/* Of functions with one name in several files, the entry may reach only some. */
static bool is_reached(const Frontend *frontend, const Nest *nest, const EntryReach *reach) {
    const StringList *files = map_get_string(&reach->callees, nest->name);
    if (!files)
        return false;
    const SourceText *own = sources_find(&frontend->sources, nest->loc.file);
    VEC_EACH (file, *files)
        if (sources_find(&frontend->sources, *file) == own)
            return true;
    return false;
}

static EntryStanding standing_of(const Frontend *frontend, const SourceFunction *function, const SourceFunction *entry,
                                 const EntryReach *reach) {
    if (function == entry)
        return STANDING_ENTRY;
    VEC_EACH (setting, function->settings)
        if (is_passed_over(entry, setting) && setting_applies(setting, function->nest))
            return STANDING_SET_APART;
    return is_reached(frontend, function->nest, reach) ? STANDING_COVERED : STANDING_UNREACHED;
}

const EntryStanding *entry_standings(Arena *arena, const Frontend *frontend) {
    const SourceFunction *entry = NULL;
    VEC_EACH (function, frontend->functions)
        entry = function->is_entry ? function : entry;
    EntryReach reach = reach_of(arena, entry);
    EntryStanding *standings = ARENA_ARRAY(arena, EntryStanding, frontend->functions.count);
    size_t unreached = 0;
    for (size_t k = 0; k < frontend->functions.count; k++) {
        standings[k] = entry && reach.has_loop ? standing_of(frontend, &frontend->functions.items[k], entry, &reach)
                                               : STANDING_UNREACHED;
        unreached += standings[k] == STANDING_UNREACHED;
    }
    for (size_t k = 0; reach.stops && unreached > reach.with_loops.count && k < frontend->functions.count; k++)
        standings[k] = STANDING_UNREACHED;
    return standings;
}

const Frontend *entry_part(Arena *arena, const Frontend *frontend, const EntryStanding *standings, unsigned kept) {
    Frontend *part = arena_copy(arena, frontend, sizeof *frontend);
    part->functions = (__typeof__(part->functions)){0};
    for (size_t k = 0; k < frontend->functions.count; k++)
        if (kept & 1U << standings[k])
            VEC_PUSH(arena, part->functions, frontend->functions.items[k]);
    return part;
}

Map entry_covered(Arena *arena, const SourceFunction *entry, const UnitList *units) {
    VEC_EACH (unit, *units)
        VEC_EACH (scoped, (*unit)->settings)
            if (is_passed_over(entry, &scoped->setting))
                return (Map){0};
    EntryReach reach = reach_of(arena, entry);
    return reach.stops ? (Map){0} : reach.callees;
}
