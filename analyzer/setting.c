#include "analyzer/setting.h"

#include "models/base/text.h"
#include "models/sizes/gathers.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 64 };
static const char size_forms[] = "write a whole number such as 4096, 1e6, 1_000_000 or 2^20";

/* Reads a size in long double, which holds every 64-bit integer exactly. */
typedef struct {
    const char *at;
    bool whole;
    const char *doubt, *remedy; /* set once the text has turned out to be no size */
} SizeReader;

static bool skip(SizeReader *reader, const char *token) {
    bool found = text_starts_with(reader->at, token);
    reader->at += found ? strlen(token) : 0;
    return found;
}

static long double refuse(SizeReader *reader, const char *doubt, const char *remedy) {
    if (!reader->doubt)
        *reader = (SizeReader){reader->at, reader->whole, doubt, remedy};
    return 0;
}

static long double read_suffix(SizeReader *reader) {
    static const char *const binary[] = {"Ki", "Mi", "Gi", "Ti"};
    for (size_t k = 0; k < COUNT_OF(binary); k++)
        if (skip(reader, binary[k]))
            return powl(1024, (long double)k + 1);
    if (*reader->at && strchr("kKmMgG", *reader->at))
        return refuse(reader, "is ambiguous: the suffix could count in thousands or in 1024s",
                      "write 4e3 for 4000, or 4Ki for 4096");
    return 1;
}

/* A letter in quotes is its code, for the options that Fortran passes as characters. */
static long double read_number(SizeReader *reader) {
    const char *start = reader->at;
    if (*start == '\'' && isalpha((unsigned char)start[1]) && start[2] == '\'') {
        reader->at += strlen("'N'");
        return start[1];
    }
    if (*start == '-')
        return refuse(reader, "is negative", size_forms);
    if (!isdigit((unsigned char)*start))
        return refuse(reader, "is not a number", size_forms);
    if (start[0] == '0' && isdigit((unsigned char)start[1]))
        return refuse(reader, "is ambiguous: C reads a leading zero as octal", "leave out the zero");
    char *end = NULL;
    long double value = strtold(start, &end);
    reader->at = end;
    const char *point = memchr(start, '.', (size_t)(end - start));
    if (reader->whole && point && end - point == 4 && strspn(point + 1, "0123456789") == 3)
        return refuse(reader, "is ambiguous: the point could separate thousands or decimals", size_forms);
    return value * read_suffix(reader);
}

static long double read_power(SizeReader *reader) {
    long double value = read_number(reader);
    if (skip(reader, "^") || skip(reader, "**"))
        return powl(value, read_number(reader));
    return skip(reader, "<<") ? value * powl(2, read_number(reader)) : value;
}

/* Copies `text` without spaces at its ends and without separators between digits. False if it is too long. */
static bool tidy(const char *text, char out[LONGEST_NUMBER]) {
    size_t length = 0;
    for (text += strspn(text, " \t"); *text && length + 1 < LONGEST_NUMBER; text++) {
        bool between_digits = length && isdigit((unsigned char)out[length - 1]) && isdigit((unsigned char)text[1]);
        if (!between_digits || (*text != '_' && *text != '\''))
            out[length++] = *text;
    }
    while (length && isspace((unsigned char)out[length - 1]))
        length--;
    out[length] = '\0';
    return !*text;
}

static long double read_size(SizeReader *reader) {
    if (skip(reader, "true"))
        return 1;
    if (skip(reader, "false"))
        return 0;
    long double value = read_power(reader);
    while (skip(reader, "*"))
        value *= read_power(reader);
    return value;
}

static bool parse_amount(const char *text, bool whole, SourceLoc at, long double *amount, Error *err) {
    char digits[LONGEST_NUMBER] = "";
    bool fits = tidy(text, digits);
    SizeReader reader = {.at = digits, .whole = whole};
    *amount = read_size(&reader);
    if (*reader.at == ',')
        refuse(&reader, "is ambiguous: the comma could separate thousands or decimals", size_forms);
    if (*reader.at || !fits)
        refuse(&reader, "is not a number", size_forms);
    if (!(*amount <= (long double)INT64_MAX))
        refuse(&reader, "is too large", "the limit is 2^63 - 1");
    if (whole && *amount != floorl(*amount))
        refuse(&reader, "is not a whole number", size_forms);
    if (!reader.doubt)
        return true;
    error_set(err, at, "`%.80s` %s", text, reader.doubt);
    return error_remedy(err, "%s", reader.remedy);
}

bool setting_parse_size(const char *text, SourceLoc at, int64_t *size, Error *err) {
    long double amount = 0;
    if (!parse_amount(text, true, at, &amount, err))
        return false;
    *size = (int64_t)amount;
    return true;
}

bool setting_parse_own_size(Arena *arena, Setting *setting, const char *text, SourceLoc at, Error *err) {
    bool is_negated = *text == '-' && !strncasecmp(setting->name, "lbound(", strlen("lbound("));
    setting->name = is_negated ? arena_printf(arena, "-%s", setting->name) : setting->name;
    return setting_parse_size(text + is_negated, at, &setting->size, err);
}

static bool parse_frequency(const char *text, SourceLoc at, double *value, Error *err) {
    char *end = NULL;
    *value = strtod(text, &end);
    bool has_digits = end != text;
    if (*end == '/')
        *value /= strtod(end + 1, &end);
    else if (*end == '%') {
        *value /= 100;
        end++;
    }
    if (has_digits && !*end && *value >= 0 && *value <= 1)
        return true;
    error_set(err, at, "`%.80s` is not a frequency between 0 and 1", text);
    return error_remedy(err, "write how often the condition holds, as 0.1, 10%% or 1/10");
}

static bool parse_pattern(const char *text, SourceLoc at, double *window, Error *err) {
    int64_t elements = 0;
    bool is_random = !strcasecmp(text, "random");
    if (!is_random && strcasecmp(text, "ordered") != 0 && !setting_parse_size(text, at, &elements, err)) {
        if (isdigit((unsigned char)*text))
            return false;
        error_set(err, at, "`%.80s` is not a gather's pattern", text);
        return error_remedy(err, "write `ordered`, `random`, or N for within N elements of a moving point");
    }
    *window = is_random ? INFINITY : (double)elements;
    return true;
}

bool setting_parse_value(SettingKind kind, const char *text, SourceLoc at, double *value, Error *err) {
    if (kind == SETTING_GATHER)
        return parse_pattern(text, at, value, err);
    if (kind == SETTING_TAKEN || kind == SETTING_MISSED)
        return parse_frequency(text, at, value, err);
    long double amount = 0;
    bool ok = parse_amount(text, false, at, &amount, err);
    *value = (double)amount;
    return ok;
}

/* Whether `rest` goes on with the digits of a number that a comma or a space has cut in two. */
static bool continues_number(const char *rest) {
    size_t digits = strspn(rest, "0123456789");
    return digits && (!rest[digits] || strchr(",; \t", rest[digits])) &&
           rest[digits + strspn(rest + digits, " ")] != '=';
}

bool setting_split(Arena *arena, const char *text, SourceLoc at, AssignmentList *assignments, Error *err) {
    static const char separators[] = ",; \t\r\n";
    const char *rest = text + strspn(text, separators);
    do {
        size_t name_length = strcspn(rest, "=");
        const char *value = rest + name_length + (rest[name_length] == '=');
        value += strspn(value, " \t");
        size_t value_length = strcspn(value, separators);
        while (name_length && isspace((unsigned char)rest[name_length - 1]))
            name_length--;
        if (!name_length || !value_length) {
            error_set(err, at, "expected NAME=VALUE, found `%.80s`", rest);
            return error_remedy(err, "write a list such as n=4096,m=64");
        }
        Assignment found = {arena_strndup(arena, rest, name_length), arena_strndup(arena, value, value_length)};
        rest = value + value_length + strspn(value + value_length, separators);
        if (continues_number(rest)) {
            error_set(err, at, "the value of `%s` in `%.80s` is ambiguous: a comma or a space ends a value", found.name,
                      text);
            return error_remedy(err, "give one number, such as 1_000_000 or 1e6, with a point for decimals");
        }
        VEC_PUSH(arena, *assignments, found);
    } while (*rest);
    return true;
}

/* The last colon that is no part of a `::` or of a subscript, or NULL. */
static const char *lone_colon(const char *name) {
    const char *found = NULL;
    for (const char *at = name; *at && *at != '('; at++)
        if (*at == ':' && at[1] != ':' && at != name && at[-1] != ':')
            found = at;
    return found;
}

static bool parse_assignment(Arena *arena, Assignment assignment, Setting *setting, Error *err) {
    const char *colon = lone_colon(assignment.name), *name = colon ? colon + 1 : assignment.name;
    const char *scope = colon ? arena_strndup(arena, assignment.name, (size_t)(colon - assignment.name)) : NULL;
    if (setting->kind == SETTING_SIZE) {
        setting->function = scope ? scope : setting->function;
        setting->name = name;
        return setting_parse_own_size(arena, setting, assignment.value, setting->said_at, err);
    }
    char *end = NULL;
    long line = strtol(name, &end, 10);
    if (*end || line < 1 || line > INT_MAX) {
        error_set(err, setting->said_at, "`%.80s` is not a line number", name);
        return error_remedy(err,
                            "write LINE=VALUE or FILE:LINE=VALUE, with the line of the loop, branch, call or gather");
    }
    setting->place = (SourceLoc){.file = scope, .line = (int)line};
    setting->name = setting->kind == SETTING_CALLS ? assignment.value : NULL;
    return setting->kind == SETTING_CALLS ||
           setting_parse_value(setting->kind, assignment.value, setting->said_at, &setting->value, err);
}

bool settings_parse(Arena *arena, const char *text, Setting pattern, SettingList *settings, Error *err) {
    AssignmentList assignments = {0};
    if (!setting_split(arena, text, pattern.said_at, &assignments, err))
        return false;
    VEC_EACH (assignment, assignments) {
        Setting setting = pattern;
        if (!parse_assignment(arena, *assignment, &setting, err))
            return false;
        VEC_PUSH(arena, *settings, setting);
    }
    return true;
}

const SettingSubject *setting_subject(SettingKind kind) {
    static const SettingSubject subjects[] = {
        [SETTING_TRIPS] = {"trips", "loop", "loop whose trip count depends on data"},
        [SETTING_TAKEN] = {"taken", "branch", "branch that depends on data"},
        [SETTING_CALLS] = {"calls", "call", "call through a pointer that the code leaves open"},
        [SETTING_GATHER] = {"gather", "statement", "gather or scatter"},
    };
    return &subjects[kind];
}

SourceLocList setting_places(Arena *arena, SettingKind kind, const Nest *nest) {
    SourceLocList places = {0};
    VEC_EACH (size, nest->sizes)
        if (kind == SETTING_TRIPS && (size->kind == SIZE_TRIPS || size->kind == SIZE_TRIP_CAP))
            VEC_PUSH(arena, places, size->loc);
    VEC_EACH (branch, nest->branches)
        if (kind == SETTING_TAKEN)
            VEC_PUSH(arena, places, branch->loc);
    VEC_EACH (call, nest->indirect_calls)
        if (kind == SETTING_CALLS)
            VEC_PUSH(arena, places, *call);
    NodeList gathers = kind == SETTING_GATHER ? gathers_of(arena, nest) : (NodeList){0};
    VEC_EACH (gather, gathers)
        VEC_PUSH(arena, places, (*gather)->loc);
    return places;
}
