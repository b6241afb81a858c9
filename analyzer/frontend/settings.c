/* Which of the settings from flags, comments and configuration hold for which function. */
#include "analyzer/frontend/unit.h"

#include "analyzer/frontend/names.h"
#include "analyzer/frontend/source/annotate.h"
#include "models/base/text.h"
#include "models/nest/short_names.h"

#include <stdlib.h>
#include <string.h>

/* Within one origin, what is said of one function beats what is said of a file, which beats what a header says. */
typedef enum { REACH_FUNCTION, REACH_FILE, REACH_HEADER, REACH_COUNT } SettingReach;

static SettingReach reach_of(const TranslationUnit *unit, const ScopedSetting *scoped) {
    if (scoped->function || scoped->setting.function)
        return REACH_FUNCTION;
    return scoped->source && scoped->source != unit->main ? REACH_HEADER : REACH_FILE;
}

/* Of two with the same reach, the later wins. */
static void add_in_order(Arena *arena, TranslationUnit *unit, const ScopedSettingList *settings) {
    for (SettingReach reach = 0; reach < REACH_COUNT; reach++)
        for (size_t k = settings->count; k-- > 0;)
            if (reach_of(unit, &settings->items[k]) == reach)
                VEC_PUSH(arena, unit->settings, settings->items[k]);
}

static void add_plain(Arena *arena, TranslationUnit *unit, const SettingList *settings) {
    ScopedSettingList scoped = {0};
    VEC_EACH (setting, *settings)
        if (setting->from != FROM_RECORD)
            VEC_PUSH(arena, scoped, (ScopedSetting){.setting = *setting});
    add_in_order(arena, unit, &scoped);
}

void unit_gather_settings(Arena *arena, TranslationUnit *unit) {
    enum { MOST_ERRORS = 20 };
    VEC_EACH (source, unit->sources.files)
        VEC_EACH (directive, (*source)->directives) {
            Error err;
            if (!directive->is_pragma && !comment_read(arena, *source, directive, &unit->comments, &err) &&
                unit->errors.count < MOST_ERRORS)
                unit_add_error(arena, unit, &err, NULL, false);
        }
    add_plain(arena, unit, &unit->request->settings);
    add_in_order(arena, unit, &unit->comments.settings);
    add_plain(arena, unit, &unit->result.config->settings);
    VEC_EACH (setting, unit->request->settings) /* the rest of a record changes no constant and no call */
        if (setting->from == FROM_RECORD && setting->kind == SETTING_CALLS)
            VEC_PUSH(arena, unit->settings, (ScopedSetting){.setting = *setting});
}

static bool lies_in(const TranslationUnit *unit, SourceLoc loc, const SourceText *source, Range range) {
    return sources_find(&unit->sources, loc.file) == source && source_loc(source, range.start).line <= loc.line &&
           loc.line <= source_loc(source, range.end).line;
}

bool unit_setting_holds(const TranslationUnit *unit, const ScopedSetting *setting, const char *function,
                        SourceLoc loc) {
    const char *named = setting->setting.function;
    if (named)
        return function && function_name_matches(unit_language(unit), function, named);
    return !setting->function || (function && lies_in(unit, loc, setting->source, setting->function->whole));
}

const Setting *unit_find_size(const TranslationUnit *unit, const char *name, const char *function, SourceLoc loc) {
    VEC_EACH (scoped, unit->settings)
        if (scoped->setting.kind == SETTING_SIZE && unit_same_name(unit, scoped->setting.name, name) &&
            unit_setting_holds(unit, scoped, function, loc))
            return &scoped->setting;
    return NULL;
}

bool unit_constant_value(const char *name, int64_t *value, const void *context) {
    const TranslationUnit *unit = context;
    const char *text = NULL;
    VEC_EACH (constant, unit->constants)
        if (unit_same_name(unit, constant->name, name)) {
            *value = constant->value;
            return true;
        }
    VEC_EACH (flag, unit->as_written.flags)
        if (text_starts_with(*flag, "-D") && text_starts_with(*flag + 2, name) && (*flag)[2 + strlen(name)] == '=')
            text = *flag + 3 + strlen(name);
    const char *limit = text ? text + strlen(text) : NULL;
    VEC_EACH (source, unit->sources.files)
        VEC_EACH (constant, (*source)->constants)
            if (unit_same_name(unit, constant->name, name)) {
                text = (*source)->text + constant->value.start;
                limit = (*source)->text + constant->value.end;
            }
    if (!text)
        return false;
    char *end = NULL;
    *value = strtoll(text + strspn(text, "("), &end, 0);
    return end > text && end + strspn(end, "uUlL)") >= limit;
}

/* It may span lines. */
static Range statement_head(const ScopedSetting *scoped) {
    const char *statement = scoped->source->text + scoped->subject.start;
    if (scoped->source->language == LANGUAGE_FORTRAN)
        return scoped->subject;
    return (Range){scoped->subject.start, scoped->subject.start + strcspn(statement, "{;")};
}

int unit_setting_last_line(const ScopedSetting *scoped) {
    return scoped->source ? source_loc(scoped->source, statement_head(scoped).end).line : scoped->setting.place.line;
}

/* The first place in the head of the statement that the setting could be for. */
static SourceLoc place_in_nest(Arena *arena, const TranslationUnit *unit, const ScopedSetting *scoped,
                               const Nest *nest) {
    bool is_trips = scoped->setting.kind == SETTING_TRIPS;
    Range head = statement_head(scoped);
    SourceLoc best = NO_LOC;
    SourceLocList places = setting_places(arena, scoped->setting.kind, nest);
    VEC_EACH (loc, places)
        if ((!best.file || loc->line < best.line) && lies_in(unit, *loc, scoped->source, head))
            best = (SourceLoc){loc->file, loc->line, 0};
    bool is_other_loop = is_trips && best.line != scoped->setting.place.line;
    return best.file && !is_other_loop ? best : scoped->setting.place;
}

static void remark_if_idle(Arena *arena, const TranslationUnit *unit, const ScopedSetting *scoped,
                           const Setting *setting, Nest *nest) {
    const FunctionSyntax *around = source_function_around(scoped->source, scoped->subject.start);
    if (!around || setting_applies(setting, nest) || !lies_in(unit, nest->loc, scoped->source, around->whole))
        return;
    const SettingSubject *subject = setting_subject(setting->kind);
    const char *message =
        arena_printf(arena, "`%s=` has no effect here: that line has no %s", subject->key, subject->phrase);
    annotate_note(arena, nest, &nest->body, note_new(NOTE_SETTING_UNUSED, setting->said_at, message, NULL));
}

static bool same_subject(const Nest *nest, const Setting *a, const Setting *b) {
    if (a->kind != b->kind)
        return false;
    return a->kind == SETTING_SIZE ? language_same_name(nest->language, a->name, b->name)
                                   : a->place.line == b->place.line && text_equal(a->place.file, b->place.file);
}

static bool has_size(const Nest *nest, const char *name) {
    VEC_EACH (size, nest->sizes)
        if (language_same_name(nest->language, size->name, name))
            return true;
    return false;
}

typedef struct {
    Language language;
    const char *function;
    bool found;
} CallSearch;

static void find_call(Node *node, void *context) {
    CallSearch *search = context;
    for (const Call *call = node->call; call && !search->found; call = call->caller)
        search->found = function_name_matches(search->language, call->function, search->function);
}

static bool reaches(const Nest *nest, const char *function) {
    CallSearch search = {nest->language, function, function_name_matches(nest->language, nest->name, function)};
    if (!search.found)
        nodes_walk(&nest->body, find_call, &search);
    return search.found;
}

static void add_constants(Arena *arena, const TranslationUnit *unit, Nest *nest) {
    VEC_EACH (constant, unit->constants)
        if (!has_size(nest, constant->name) && (!constant->owner || reaches(nest, constant->owner->name)))
            nest_add_size(arena, nest,
                          (Size){.name = constant->name,
                                 .loc = constant->loc,
                                 .language = nest->language,
                                 .bits = 64,
                                 .used = true,
                                 .has_default = true,
                                 .default_value = constant->value});
}

SettingList unit_settle_nest(Arena *arena, const TranslationUnit *unit, Nest *nest) {
    add_constants(arena, unit, nest);
    SettingList settings = {0};
    VEC_EACH (scoped, unit->settings) {
        if (!unit_setting_holds(unit, scoped, nest->name, nest->loc))
            continue;
        Setting setting = scoped->setting;
        setting.function = NULL;
        if (scoped->source && setting.kind != SETTING_SIZE) {
            setting.place = place_in_nest(arena, unit, scoped, nest);
            remark_if_idle(arena, unit, scoped, &setting, nest);
        }
        bool is_overridden = false;
        VEC_EACH (earlier, settings)
            is_overridden = is_overridden || same_subject(nest, earlier, &setting);
        if (!is_overridden)
            VEC_PUSH(arena, settings, setting);
    }
    for (size_t k = unit->request->settings.count; k-- > 0;) {
        const Setting *setting = &unit->request->settings.items[k];
        if (setting->from == FROM_RECORD && (!setting->function || text_equal(setting->function, nest->name)))
            VEC_PUSH(arena, settings, *setting);
    }
    return settings;
}

void unit_add_line_settings(Arena *arena, const TranslationUnit *unit, const Nest *nest, SettingList *settings) {
    VEC_EACH (scoped, unit->settings) {
        if (!scoped->source || scoped->setting.kind == SETTING_SIZE)
            continue;
        Setting setting = scoped->setting;
        setting.function = NULL;
        setting.place = place_in_nest(arena, unit, scoped, nest);
        if (setting_applies(&setting, nest))
            VEC_PUSH(arena, *settings, setting);
    }
}

static bool takes_in_full(const SourceFunction *function, const Setting *setting) {
    VEC_EACH (own, function->settings)
        if (own->kind == SETTING_SIZE && text_equal(own->name, setting->name) && own->from == setting->from &&
            own->size == setting->size && loc_equal(own->said_at, setting->said_at))
            return size_meaning(function->nest, setting->name).fit <= FIT_ALIAS;
    return false;
}

/* Whether it is a short form here, of a size that no callee knows by that name. */
static bool is_only_short(const Nest *nest, const Setting *setting) {
    if (setting->kind != SETTING_SIZE || setting->from == FROM_RECORD)
        return false;
    SizeMeaning meaning = size_meaning(nest, setting->name);
    VEC_EACH (size, nest->sizes)
        if (size_is_candidate(size, setting->name, meaning) && strings_contain(&size->locals, setting->name))
            return false;
    return meaning.fit == FIT_END_OF_PATH;
}

void settings_prefer_full_names(Arena *arena, Frontend *frontend) {
    VEC_EACH (function, frontend->functions) {
        SettingList kept = {0};
        VEC_EACH (setting, function->settings) {
            bool is_short = is_only_short(function->nest, setting), is_taken = false;
            VEC_EACH (other, frontend->functions)
                is_taken = is_taken ||
                           (is_short && takes_in_full(other, setting) && !reaches(function->nest, other->nest->name));
            if (!is_taken)
                VEC_PUSH(arena, kept, *setting);
        }
        function->settings = kept;
    }
}
