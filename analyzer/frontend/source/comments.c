#include "analyzer/frontend/source/comments.h"

#include "models/base/text.h"
#include "models/sizes/launches.h"

#include <ctype.h>
#include <string.h>

enum { MOST_COMMENT_BYTES = 4096 };

typedef struct {
    Arena *arena;
    const SourceText *source;
    const Directive *comment;
    SourceLoc at;
    Comments *comments;
} CommentReader;

/* One line, without the stars that start a block comment's lines, and without the reason after `--`. */
static char *flatten(Arena *arena, const char *text) {
    char *flat = arena_strdup(arena, text);
    bool starts_line = false;
    for (char *c = flat; *c; c++) {
        bool blank = isspace((unsigned char)*c) || (starts_line && *c == '*');
        starts_line = *c == '\n' || *c == '\r' || (starts_line && blank);
        if (blank || *c == ';')
            *c = ' ';
    }
    char *reason = strstr(flat, " --");
    if (reason)
        *reason = '\0';
    return flat + strspn(flat, " ");
}

/* A comment at file level is about the next declaration only if no empty line parts them. */
static bool has_subject(const CommentReader *reader) {
    const Directive *comment = reader->comment;
    if (range_is_empty(comment->subject) || !range_is_empty(comment->block))
        return !range_is_empty(comment->subject);
    int last = source_loc(reader->source, comment->subject.start).line;
    for (int number = source_loc(reader->source, comment->whole.end).line + 1; number < last; number++) {
        Range line = source_line(reader->source, number);
        const char *text = reader->source->text + line.start;
        if (line.start + strspn(text, " \t") >= line.end || text_starts_with(text, "#include"))
            return false;
    }
    return true;
}

static const FunctionSyntax *function_of(const CommentReader *reader) {
    const FunctionSyntax *around = source_function_around(reader->source, reader->comment->whole.start);
    return around || !has_subject(reader) ? around
                                          : source_function_around(reader->source, reader->comment->subject.start);
}

static bool read_ignore(const CommentReader *reader, char *rules, Error *err) {
    const Directive *comment = reader->comment;
    bool is_file_wide = range_is_empty(comment->block) && !function_of(reader);
    if (!is_file_wide && !has_subject(reader)) {
        error_set(err, reader->at, "nothing follows this `ignore` comment");
        return error_remedy(err, "put it above the loop or function that it is for");
    }
    SourceSpan span = source_span(reader->source, is_file_wide ? (Range){0, reader->source->length} : comment->subject);
    Ignore ignore = {reader->source->path, span.start.line, span.end.line, NULL, reader->at};
    char *rest = NULL;
    const char *rule = strtok_r(rules, " ,", &rest);
    do {
        if (rule && rule[strspn(rule, "abcdefghijklmnopqrstuvwxyz-")]) {
            error_set(err, reader->at, "`%s` is not the name of a rule", rule);
            return error_remedy(err, "write `rafter: ignore RULE, RULE -- any reason`");
        }
        ignore.rule = rule;
        VEC_PUSH(reader->arena, reader->comments->ignores, ignore);
    } while (rule && (rule = strtok_r(NULL, " ,", &rest)));
    return true;
}

static bool read_cost(const CommentReader *reader, Assignment assignment, Error *err) {
    const char *colon = strrchr(assignment.name, ':');
    DeclaredCost cost = {.function = has_subject(reader) ? reader->comment->callee : NULL};
    if (colon && colon > assignment.name)
        cost.function = arena_strndup(reader->arena, assignment.name, (size_t)(colon - assignment.name));
    if (!cost.function) {
        error_set(err, reader->at, "`flops=` is for a function without a body, and none is declared or called here");
        return error_remedy(err, "put it just above such a declaration or call, or write `FUNCTION:flops=%s`",
                            assignment.value);
    }
    if (!setting_parse_size(assignment.value, reader->at, &cost.flops, err))
        return false;
    VEC_PUSH(reader->arena, reader->comments->costs, cost);
    return true;
}

static bool read_for_statement(const CommentReader *reader, SettingKind kind, Assignment assignment, Error *err) {
    const Directive *comment = reader->comment;
    if (range_is_empty(comment->subject) || !source_function_around(reader->source, comment->subject.start) ||
        range_is_empty(comment->block)) {
        error_set(err, reader->at, "no %s follows this `%s=` comment", setting_subject(kind)->noun, assignment.name);
        return error_remedy(err, "put it on the line above the one that it is for, or at the end of that line");
    }
    SourceLoc place = source_loc(reader->source, comment->subject.start);
    ScopedSetting scoped = {
        .setting = {.kind = kind, .from = FROM_COMMENT, .place = {place.file, place.line, 0}, .said_at = reader->at},
        .source = reader->source,
        .subject = comment->subject,
    };
    if (kind == SETTING_GATHER)
        scoped.setting.last_line = source_loc(reader->source, comment->subject.end).line;
    scoped.setting.name = kind == SETTING_CALLS ? assignment.value : NULL;
    if (!scoped.setting.name && !setting_parse_value(kind, assignment.value, reader->at, &scoped.setting.value, err))
        return false;
    VEC_PUSH(reader->arena, reader->comments->settings, scoped);
    return true;
}

static void add_sizes(const CommentReader *reader, const SettingList *sizes) {
    VEC_EACH (setting, *sizes) {
        const FunctionSyntax *function = setting->function ? NULL : function_of(reader);
        if (!setting->function && !function && has_subject(reader))
            setting->function = reader->comment->callee; /* it stands above a prototype */
        VEC_PUSH(reader->arena, reader->comments->settings,
                 (ScopedSetting){.setting = *setting, .source = reader->source, .function = function});
    }
}

static bool read_size(const CommentReader *reader, Assignment assignment, Error *err) {
    if (text_ends_with(assignment.name, ":")) {
        error_set(err, reader->at, "`%s` names no size", assignment.name);
        return error_remedy(err, "write `%sNAME=%s`", assignment.name, assignment.value);
    }
    SettingList parsed = {0};
    Setting pattern = {.kind = SETTING_SIZE, .from = FROM_COMMENT, .said_at = reader->at};
    const char *text = arena_printf(reader->arena, "%s=%s", assignment.name, assignment.value);
    if (!settings_parse(reader->arena, text, pattern, &parsed, err))
        return false;
    add_sizes(reader, &parsed);
    return true;
}

/* Reads each `grid=n/32,4` and its like, which runs to the next space, and blanks it out. One plain number is left, as
 * it may be meant for a size of that name. */
static bool read_launch(const CommentReader *reader, char *text, Error *err) {
    SettingList parsed = {0};
    for (size_t length; *(text += strspn(text, " ")); text += length) {
        length = strcspn(text, " ");
        char *value = arena_strndup(reader->arena, text, length - (text[length - 1] == ','));
        LaunchKey key = launch_key(strsep(&value, "="));
        int64_t size = 0;
        if (key == KEY_NONE || !value || !*value || strchr(value, '=') ||
            setting_parse_size(value, reader->at, &size, &(Error){0}))
            continue;
        if (!launch_setting_parse(reader->arena, key, value, (Setting){.from = FROM_COMMENT, .said_at = reader->at},
                                  &parsed, err))
            return false;
        memset(text, ' ', length);
    }
    add_sizes(reader, &parsed);
    return true;
}

/* A size may be named `calls` or `gather`, so the value must tell which is meant. */
static bool is_size_value(const CommentReader *reader, Assignment assignment) {
    int64_t size = 0;
    return setting_parse_size(assignment.value, reader->at, &size, &(Error){0});
}

/* `gather=NUMBER` is a pattern only inside a function whose code does not have the word `gather`. */
static bool is_pattern(const CommentReader *reader, Assignment assignment) {
    static const char word[] = "gather";
    const FunctionSyntax *around = source_function_around(reader->source, reader->comment->whole.start);
    if (!is_size_value(reader, assignment))
        return true;
    const char *text = reader->source->text;
    for (size_t at = around ? around->name_at + 1 : 0; around && at < around->whole.end; at++) {
        if (text_starts_with(text + at, "//"))
            at += strcspn(text + at, "\n");
        else if (text_starts_with(text + at, "/*") && strstr(text + at, "*/"))
            at = (size_t)(strstr(text + at, "*/") - text);
        else if (text_starts_with(text + at, word) && !is_word_character(text[at - 1]) &&
                 !is_word_character(text[at + strlen(word)]))
            return false;
    }
    return around;
}

static bool read_assignment(const CommentReader *reader, Assignment assignment, Error *err) {
    if (text_equal(assignment.name, "trips"))
        return read_for_statement(reader, SETTING_TRIPS, assignment, err);
    if (text_equal(assignment.name, "taken"))
        return read_for_statement(reader, SETTING_TAKEN, assignment, err);
    if (text_equal(assignment.name, "gather") && is_pattern(reader, assignment))
        return read_for_statement(reader, SETTING_GATHER, assignment, err);
    if (text_equal(assignment.name, "calls") && !is_size_value(reader, assignment))
        return read_for_statement(reader, SETTING_CALLS, assignment, err);
    if (text_equal(assignment.name, "flops") || text_ends_with(assignment.name, ":flops"))
        return read_cost(reader, assignment, err);
    return read_size(reader, assignment, err);
}

bool comment_read(Arena *arena, const SourceText *source, const Directive *comment, Comments *comments, Error *err) {
    static const char ignore[] = "ignore";
    CommentReader reader = {arena, source, comment, source_loc(source, comment->whole.start), comments};
    if (strlen(comment->text) > MOST_COMMENT_BYTES) {
        error_set(err, reader.at, "a `rafter:` comment may hold %d bytes at most", MOST_COMMENT_BYTES);
        return error_remedy(err, "split it into several");
    }
    char *text = flatten(arena, comment->text);
    if (text_starts_with(text, ignore) && strchr(" ", text[strlen(ignore)]))
        return read_ignore(&reader, text + strlen(ignore), err);
    if (!strchr(text, '=')) {
        error_set(err, reader.at, "this `rafter:` comment says nothing that Rafter knows");
        return error_remedy(
            err,
            "write `n=4096`, `trips=27`, `taken=0.1`, `gather=ordered`, `calls=NAME`, `flops=20` or `ignore RULE`");
    }
    AssignmentList assignments = {0};
    if (!read_launch(&reader, text, err))
        return false;
    if (text[strspn(text, " ")] && !setting_split(arena, text, reader.at, &assignments, err))
        return false;
    VEC_EACH (assignment, assignments)
        if (!read_assignment(&reader, *assignment, err))
            return false;
    return true;
}
