/* Findings, errors and what was left out, as diagnostics. */
#include "analyzer/lsp/document/uri.h"
#include "analyzer/lsp/study/scene.h"
#include "analyzer/lsp/study/study.h"
#include "analyzer/report/json_value.h"
#include "analyzer/report/wording.h"

#include <string.h>

/* As the protocol numbers them. */
typedef enum { URGENCY_ERROR = 1, URGENCY_WARNING, URGENCY_INFORMATION, URGENCY_HINT } Urgency;

static json_t *new_diagnostic(Range range, Urgency urgency, const char *code, const char *message) {
    return json_pack("{s:o, s:i, s:s, s:s, s:o}", "range", mark_new_range(range), "severity", urgency, "source",
                     "rafter", "code", code, "message", json_from_text(message));
}

static const char *with_help(Arena *arena, const char *message, const char *help) {
    return help && *help ? arena_printf(arena, "%s\nhelp: %s", message, help) : message;
}

/* In another file only the line is given: its text is not at hand to count UTF-16 units in. */
static void add_related(const EditorScene *scene, json_t *diagnostic, SourceLoc loc, const char *message) {
    const char *uri = scene->document->uri;
    json_t *range, *related = json_object_get(diagnostic, "relatedInformation");
    if (scene_holds(scene, loc))
        range = mark_new_range(scene_place(scene, loc));
    else {
        json_t *position = json_pack("{s:i, s:i}", "line", loc.line - 1, "character", 0);
        range = json_pack("{s:O, s:o}", "start", position, "end", position);
        uri = uri_from_path(scene->arena, path_absolute(scene->arena, loc.file));
    }
    json_array_append_new(
        related ? related : json_add_array(diagnostic, "relatedInformation"),
        json_pack("{s:{s:s, s:o}, s:o}", "location", "uri", uri, "range", range, "message", json_from_text(message)));
}

/* A finding in another file is shown at its loop, or else at the call that leads there. */
static bool place_finding(const EditorScene *scene, const Finding *finding, Range *range) {
    SourceSpan span = finding->span;
    const LoopReport *loop = finding->loop;
    const Call *call = loop ? scene_call_site(scene, loop->call) : NULL;
    if (!scene_holds(scene, span.start)) {
        bool has_loop = loop && scene_holds(scene, loop->span.start);
        if (has_loop || call)
            *range = scene_place(scene, has_loop ? loop->span.start : call->site);
        return has_loop || call;
    }
    Range exact = {source_offset(scene->source, span.start), source_offset(scene->source, span.end)};
    bool is_short = span.end.line == span.start.line && !source_loop_at(scene->source, span.start);
    *range = is_short && !range_is_empty(exact) ? scene_range(scene, exact) : scene_place(scene, span.start);
    return true;
}

json_t *diagnostic_of_finding(const EditorScene *scene, const Finding *finding) {
    static const Urgency urgencies[] = {
        [SEVERITY_NOTE] = URGENCY_INFORMATION, [SEVERITY_WARNING] = URGENCY_WARNING, [SEVERITY_ERROR] = URGENCY_ERROR};
    Range range;
    if (!place_finding(scene, finding, &range))
        return NULL;
    Arena *arena = scene->arena;
    const char *message = with_help(arena, finding->message, finding->help);
    VEC_EACH (note, finding->notes)
        if (!note->loc.file || !note->loc.line)
            message = with_help(arena, arena_printf(arena, "%s\nnote: %s", message, note->message), note->remedy);
    json_t *diagnostic = new_diagnostic(range, urgencies[finding->severity], finding->rule, message);
    if (!scene_holds(scene, finding->span.start) && finding->span.start.file)
        add_related(scene, diagnostic, finding->span.start, "the code is here");
    VEC_EACH (note, finding->notes)
        if (note->loc.file && note->loc.line)
            add_related(scene, diagnostic, note->loc, with_help(arena, note->message, note->remedy));
    return diagnostic;
}

static const char *describe(Arena *arena, const Error *err, bool with_place) {
    const char *place = with_place ? wording_place(arena, (SourceLoc){err->file, err->line, err->column}, NULL) : "";
    return with_help(arena, arena_printf(arena, "%s%s%s", place, *place ? ": " : "", err->message), err->remedy);
}

/* One in a header or in .rafter.yaml is shown on the first line. */
static json_t *diagnostic_of_error(const EditorScene *scene, const Error *err) {
    SourceLoc loc = {err->file, err->line, err->column};
    bool is_here = scene_holds(scene, loc);
    Range range = is_here ? scene_place(scene, loc) : lines_around(&scene->document->lines, 0);
    json_t *diagnostic = new_diagnostic(range, URGENCY_WARNING, "bad-setting", describe(scene->arena, err, !is_here));
    if (!is_here && loc.line)
        add_related(scene, diagnostic, loc, err->message);
    return diagnostic;
}

json_t *diagnostics_of(const EditorScene *scene, const Error *rule_error) {
    json_t *diagnostics = json_array();
    VEC_EACH (finding, scene->report->findings) {
        json_t *diagnostic = diagnostic_of_finding(scene, finding);
        if (diagnostic)
            json_array_append_new(diagnostics, diagnostic);
    }
    VEC_EACH (problem, scene->frontend->errors)
        json_array_append_new(diagnostics, diagnostic_of_error(scene, &problem->error));
    if (error_is_set(rule_error))
        json_array_append_new(diagnostics, diagnostic_of_error(scene, rule_error));
    VEC_EACH (note, scene->frontend->notes)
        if (scene_holds(scene, note->loc))
            json_array_append_new(
                diagnostics, new_diagnostic(scene_place(scene, note->loc), URGENCY_HINT, NOT_ANALYSED, note->message));
    return diagnostics;
}

/* Code that is being typed seldom compiles, and clangd says so already: with an earlier result to show, this is the
 * faintest diagnostic that there is. */
json_t *study_failure(const Document *document, const Error *cause) {
    Arena arena = {0};
    const Lines *lines = &document->lines;
    bool is_at_end = text_equal(cause->file, "/dev/null"); /* which follows a text that is not on disk */
    bool is_here = is_at_end || text_equal(cause->file, document->path) || file_same(cause->file, document->path);
    size_t line = is_at_end ? SIZE_MAX : is_here && cause->line > 0 ? (size_t)cause->line - 1 : 0;
    Range range = lines_around(lines, line < lines->starts.count ? lines->starts.items[line] : lines->text.length);
    const char *message =
        arena_printf(&arena, "%s: %s",
                     document->has_result ? "Rafter's results are from an earlier version of this file"
                                          : "Rafter cannot analyse this file",
                     describe(&arena, cause, !is_here && cause->file[0]));
    Urgency urgency = is_here && document->has_result ? URGENCY_HINT : URGENCY_INFORMATION;
    json_t *diagnostic = new_diagnostic(range, urgency, NOT_ANALYSED, message);
    arena_release(&arena);
    return diagnostic;
}
