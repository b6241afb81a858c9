/* Reads documents, and merges them. A document may have been edited or cut, so no field is taken for granted. */
#include "analyzer/check/results.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/report/json.h"
#include "analyzer/report/wording.h"
#include "analyzer/system/utf8.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *text_at(Arena *arena, const json_t *object, const char *key, const char *otherwise) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? arena_strdup(arena, text) : otherwise;
}

static double number_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static int int_at(const json_t *object, const char *key) {
    json_int_t value = json_integer_value(json_object_get(object, key));
    return value > 0 && value < INT_MAX ? (int)value : 0;
}

static const char *file_from(Arena *arena, const char *folder, const char *file) {
    if (!file || folder)
        return file ? flags_resolve_path(arena, folder, file) : NULL;
    return source_plain_path(file);
}

static SourceLoc place_of(Arena *arena, const json_t *object, const char *folder) {
    return (SourceLoc){file_from(arena, folder, text_at(arena, object, "file", NULL)), int_at(object, "line"),
                       int_at(object, "column")};
}

static Quote quote_of(Arena *arena, const json_t *object) {
    const json_t *source = json_object_get(object, "source");
    return (Quote){text_at(arena, source, "text", NULL), int_at(source, "from"), int_at(source, "to")};
}

static Note note_of(Arena *arena, const json_t *object, const char *folder) {
    Note note = {.loc = place_of(arena, object, folder),
                 .message = text_at(arena, object, "message", ""),
                 .remedy = text_at(arena, object, "remedy", NULL)};
    for (NoteKind kind = NOTE_REMARK; kind <= NOTE_OMITTED; kind++)
        if (text_equal(json_string_value(json_object_get(object, "kind")), note_kind_name(kind)))
            note.kind = kind;
    return note;
}

Diagnostic results_read_diagnostic(Arena *arena, const json_t *object, const char *folder) {
    SourceLoc start = place_of(arena, object, folder);
    Finding finding = {
        .rule = text_at(arena, object, "rule", ""),
        .span = {start, {start.file, int_at(object, "end_line"), int_at(object, "end_column")}},
        .function = text_at(arena, object, "function", NULL),
        .message = text_at(arena, object, "message", ""),
        .help = text_at(arena, object, "help", NULL),
        .with = text_at(arena, object, "with", NULL),
        .gain = number_at(object, "gain"),
        .time_share = fmax(number_at(object, "time_share"), 0),
        .subject = text_at(arena, object, "subject", NULL),
    };
    for (Severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++)
        if (text_equal(json_string_value(json_object_get(object, "severity")), severity_name(severity)))
            finding.severity = severity;
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(object, "assumed_sizes"), index, item)
        if (json_is_string(item))
            VEC_PUSH(arena, finding.assumed_sizes, arena_strdup(arena, json_string_value(item)));
    json_array_foreach (json_object_get(object, "notes"), index, item)
        VEC_PUSH(arena, finding.notes, note_of(arena, item, folder));
    return (Diagnostic){
        .finding = finding, .quote = quote_of(arena, object), .code = text_at(arena, object, "code", "")};
}

NestResult results_read_nest(Arena *arena, const json_t *object, const char *folder) {
    NestResult nest = {
        .loc = place_of(arena, object, folder),
        .last_line = int_at(object, "end_line"),
        .quote = quote_of(arena, object),
        .function = text_at(arena, object, "function", ""),
        .code = text_at(arena, object, "code", ""),
        .arrays = text_at(arena, object, "arrays", ""),
        .sizes = text_at(arena, object, "sizes", ""),
        .verdict = text_at(arena, object, "verdict", ""),
        .held_by = text_at(arena, object, "held_by", NULL),
        .sizes_assumed = json_is_true(json_object_get(object, "sizes_assumed")),
        .iterations = number_at(object, "iterations"),
        .expected_seconds = number_at(object, "expected_seconds"),
    };
    json_t *traffic = json_object_get(object, "traffic_bytes"), *bytes;
    const char *level;
    json_object_foreach (traffic, level, bytes)
        VEC_PUSH(arena, nest.traffic, (LevelTraffic){arena_strdup(arena, level), number_at(traffic, level)});
    return nest;
}

static SourceError error_of(Arena *arena, const json_t *object, const char *folder) {
    SourceError problem = {.details = text_at(arena, object, "details", NULL),
                           .is_fatal = json_is_true(json_object_get(object, "fatal"))};
    error_set(&problem.error, place_of(arena, object, folder), "%s", text_at(arena, object, "message", "it failed"));
    error_remedy(&problem.error, "%s", text_at(arena, object, "remedy", ""));
    return problem;
}

/* One more than the index at which this thing was first put; 0 if it is new, and is to go at `index`. */
static size_t first_seen(Arena *arena, Results *results, SourceLoc loc, const char *what, size_t index) {
    const char *file = loc.file ? path_absolute(arena, loc.file) : "";
    const char *key = arena_printf(arena, "%s\n%d:%d\n%s", file, loc.line, loc.column, what);
    size_t seen = (size_t)map_get_string(&results->seen, key);
    if (!seen)
        map_put_string(arena, &results->seen, key, (void *)(index + 1));
    return seen;
}

/* Of the reports on one loop, the most severe is kept; among equals, one whose sizes are known. */
static void add_diagnostic(Arena *arena, Results *results, Diagnostic diagnostic) {
    const Finding *finding = &diagnostic.finding;
    diagnostic.program = results->programs;
    const char *what = arena_printf(arena, "finding %s %s", finding->rule, finding->subject ? finding->subject : "");
    size_t seen = first_seen(arena, results, finding->span.start, what, results->diagnostics.count);
    if (!seen) {
        VEC_PUSH(arena, results->diagnostics, diagnostic);
        return;
    }
    Diagnostic *old = &results->diagnostics.items[seen - 1];
    if (finding->severity != old->finding.severity ? finding->severity > old->finding.severity
                                                   : old->finding.assumed_sizes.count && !finding->assumed_sizes.count)
        *old = diagnostic;
}

/* A function may reach one loop through several calls, and a later document may repeat them all. */
static void add_nests(Arena *arena, Results *results, const json_t *nests, const char *folder) {
    size_t index, known = results->nests.count;
    const json_t *item;
    json_array_foreach (nests, index, item) {
        NestResult nest = results_read_nest(arena, item, folder);
        const char *what = arena_printf(arena, "nest %s", nest.function);
        size_t seen = first_seen(arena, results, nest.loc, what, results->nests.count);
        if (nest.loc.file && (!seen || seen > known))
            VEC_PUSH(arena, results->nests, nest);
    }
}

static ProfileRow row_of(Arena *arena, const json_t *object, const char *folder) {
    ProfileRow row = {.function = text_at(arena, object, "function", ""),
                      .loc = place_of(arena, object, folder),
                      .flops = fmax(number_at(object, "flops"), 0),
                      .expected_seconds = number_at(object, "expected_seconds"),
                      .time_share = number_at(object, "time_share")};
    for (Bound bound = BOUND_MEMORY; bound <= BOUND_COMPUTE; bound++)
        if (text_equal(json_string_value(json_object_get(object, "bound")), bound_name(bound)))
            row.bound = bound;
    for (Certainty certainty = CERTAINTY_DERIVED; certainty <= CERTAINTY_INCOMPLETE; certainty++)
        if (text_equal(json_string_value(json_object_get(object, "certainty")), certainty_name(certainty)))
            row.certainty = certainty;
    size_t index;
    const json_t *caller;
    json_array_foreach (json_object_get(object, "callers"), index, caller)
        if (json_is_string(caller))
            VEC_PUSH(arena, row.callers, arena_strdup(arena, json_string_value(caller)));
    return row;
}

static void add_profile(Arena *arena, Results *results, const json_t *document, const char *folder) {
    const char *entry = text_at(arena, document, "entry", NULL);
    if (!entry)
        return;
    results->entry = results->programs++ ? NULL : entry;
    results->profile = (Profile){0};
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(document, "profile"), index, item)
        if (results->entry)
            VEC_PUSH(arena, results->profile, row_of(arena, item, folder));
}

static void add_name(Arena *arena, Results *results, StringList *names, const char *kind, const char *name) {
    if (!first_seen(arena, results, NO_LOC, arena_printf(arena, "%s %s", kind, name), 0))
        VEC_PUSH(arena, *names, arena_strdup(arena, name));
}

static void move_files(Arena *arena, json_t *value, const char *folder) {
    const char *key;
    size_t index;
    json_t *item;
    json_array_foreach (value, index, item)
        move_files(arena, item, folder);
    json_object_foreach (value, key, item)
        if (text_equal(key, "file") && json_is_string(item))
            json_string_set(item, file_from(arena, folder, json_string_value(item)));
        else
            move_files(arena, item, folder);
}

static void add_function(Arena *arena, Results *results, json_t *function, const char *folder) {
    const char *name = text_at(arena, function, "name", ""), *size;
    json_t *value;
    add_name(arena, results, &results->function_names, "function", name);
    json_object_foreach (json_object_get(function, "sizes"), size, value)
        add_name(arena, results, &results->size_names, "size", size);
    if (!results->functions || first_seen(arena, results, place_of(arena, function, folder), name, 0))
        return;
    json_t *copy = folder ? json_deep_copy(function) : json_incref(function);
    if (folder)
        move_files(arena, copy, folder);
    json_array_append_new(results->functions, copy);
}

static bool take_target(Arena *arena, Results *results, const json_t *document, const char *origin, Error *err) {
    SourceLoc place = {.file = origin};
    if (int_at(document, "schema") != JSON_SCHEMA || !json_is_array(json_object_get(document, "nests")) ||
        !json_is_array(json_object_get(document, "files"))) {
        error_set(err, place, "these are not the results of a check");
        return error_remedy(err, "write them with `rafter check -o FILE.json` or `rafter cc --results FOLDER`");
    }
    json_t *target = json_object_get(document, "target");
    const char *name = json_string_value(json_object_get(target, "name"));
    Release release;
    if (!release_read(arena, document, origin, &release, err))
        return false;
    if (name)
        results->release = results->target ? release_common(arena, &results->release, &release) : release;
    if (name && !results->target)
        results->target = json_incref(target);
    if (!name || text_equal(name, results_target_name(results)))
        return true;
    error_set(err, place, "these results are for `%s`, and the earlier ones for `%s`", name,
              results_target_name(results));
    return error_remedy(err, "check every file for the same --target, and delete older results");
}

bool results_add(Arena *arena, Results *results, const json_t *document, const char *origin, Error *err) {
    if (!take_target(arena, results, document, origin, err))
        return false;
    const char *folder = json_string_value(json_object_get(document, "directory"));
    if (text_equal(folder, utf8_repair(arena, path_absolute(arena, "."))))
        folder = NULL;
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(document, "functions"), index, item)
        add_function(arena, results, item, folder);
    json_array_foreach (json_object_get(document, "taken_sizes"), index, item)
        if (json_is_string(item))
            add_name(arena, results, &results->size_names, "size", json_string_value(item));
    add_profile(arena, results, document, folder);
    json_array_foreach (json_object_get(document, "findings"), index, item)
        add_diagnostic(arena, results, results_read_diagnostic(arena, item, folder));
    add_nests(arena, results, json_object_get(document, "nests"), folder);
    json_array_foreach (json_object_get(document, "errors"), index, item) {
        SourceError problem = error_of(arena, item, folder);
        if (!first_seen(arena, results, place_of(arena, item, folder), problem.error.message, 0))
            VEC_PUSH(arena, results->errors, problem);
    }
    json_array_foreach (json_object_get(document, "files"), index, item)
        if (json_is_string(item))
            add_name(arena, results, &results->files, "file", file_from(arena, folder, json_string_value(item)));
    json_array_foreach (json_object_get(document, "dropped_flags"), index, item)
        if (json_is_string(item))
            add_name(arena, results, &results->dropped_flags, "flags", arena_strdup(arena, json_string_value(item)));
    json_array_foreach (json_object_get(document, "builds"), index, item)
        if (json_is_string(item))
            add_name(arena, results, &results->builds, "build", arena_strdup(arena, json_string_value(item)));
    json_array_foreach (json_object_get(document, "skipped_by_name"), index, item)
        if (json_is_string(item))
            add_name(arena, results, &results->skipped_by_name, "skipped",
                     arena_strdup(arena, json_string_value(item)));
    return true;
}

/* A file's summary, which has no function, comes after its findings. */
static int compare_diagnostics(const void *a, const void *b) {
    const Finding *first = &((const Diagnostic *)a)->finding, *second = &((const Diagnostic *)b)->finding;
    if (first->time_share != second->time_share)
        return first->time_share > second->time_share ? -1 : 1;
    if (text_equal(first->span.start.file, second->span.start.file) && !first->function != !second->function)
        return first->function ? -1 : 1;
    int places = loc_compare(first->span.start, second->span.start);
    return places ? places : strcmp(first->message, second->message);
}

void results_sort(Results *results) {
    if (results->diagnostics.count)
        qsort(results->diagnostics.items, results->diagnostics.count, sizeof(Diagnostic), compare_diagnostics);
}

void results_release(Results *results) {
    json_decref(results->target);
    json_decref(results->functions);
    results->target = results->functions = NULL;
}

const char *results_target_name(const Results *results) {
    return json_string_value(json_object_get(results->target, "name"));
}

size_t results_count(const Results *results, Severity severity) {
    size_t count = 0;
    VEC_EACH (diagnostic, results->diagnostics)
        count += diagnostic->finding.severity == severity && diagnostic->state != BASELINE_KNOWN;
    return count;
}
