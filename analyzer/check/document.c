/* Writes the JSON document of a check: a report, with the source lines, nests and errors that merging needs. */
#include "analyzer/check/results.h"

#include "analyzer/advice/program.h"
#include "analyzer/report/json.h"
#include "analyzer/report/wording.h"
#include "analyzer/system/utf8.h"
#include "models/base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_QUOTED_BYTES = 4096 };

static int characters_in(Arena *arena, const SourceText *source, size_t start, size_t end) {
    int count = 0;
    for (const char *at = source_copy(arena, source, (Range){start, end}); *at; utf8_next(&at))
        count++;
    return count;
}

/* Of a loop, only the header is marked. */
static Quote quote_of(Arena *arena, const SourceSet *sources, SourceSpan span) {
    const SourceText *source = sources_find(sources, span.start.file);
    Range line = source ? source_line(source, span.start.line) : (Range){0};
    if (!source || range_is_empty(line) || line.end - line.start > MOST_QUOTED_BYTES)
        return (Quote){0};
    size_t start = source_offset(source, span.start), end = span.end.line ? source_offset(source, span.end) : start;
    const LoopSyntax *loop = source_loop_at(source, span.start);
    if (loop && loop->body.start > start)
        end = loop->body.start;
    end = end < line.end ? end : line.end;
    while (end > start && isspace((unsigned char)source->text[end - 1]))
        end--;
    return (Quote){source_copy(arena, source, line), characters_in(arena, source, line.start, start),
                   characters_in(arena, source, line.start, end > start ? end : start)};
}

static const char *code_of(Arena *arena, const SourceSet *sources, const LoopReport *loop) {
    const SourceText *source = loop ? sources_find(sources, loop->span.start.file) : NULL;
    if (!source)
        return "";
    const LoopSyntax *syntax = source_loop_at(source, loop->span.start);
    Range range = syntax ? syntax->whole : source_line(source, loop->span.start.line);
    uint64_t hash = 0;
    for (size_t at = range.start; at < range.end; at++)
        if (!isspace((unsigned char)source->text[at]))
            hash = hash_mix(hash, (unsigned char)source->text[at]);
    return arena_printf(arena, "%016" PRIx64, hash);
}

static NestResult nest_of(Arena *arena, const SourceSet *sources, const FunctionReport *function,
                          const LoopReport *loop) {
    NestResult nest = {
        .loc = loop->span.start,
        .last_line = loop->span.end.line,
        .quote = quote_of(arena, sources, loop->span),
        .function = function->name,
        .code = code_of(arena, sources, loop),
        .sizes = wording_sizes(arena, function),
        .verdict = wording_verdict(arena, &loop->cost),
        .held_by = wording_headline(arena, &loop->cost),
        .iterations = loop_innermost_iterations(loop),
        .sizes_assumed = function_assumes_sizes(function),
        .expected_seconds = loop->cost.expected.seconds,
    };
    VEC_EACH (level, loop->cost.traffic.levels)
        VEC_PUSH(arena, nest.traffic, (LevelTraffic){level->name, level_bytes(level)});
    StringList arrays = {0};
    VEC_EACH (array, loop->cost.traffic.arrays)
        VEC_PUSH(arena, arrays, array->name);
    strings_sort(&arrays);
    nest.arrays = strings_join(arena, &arrays, " ");
    return nest;
}

static void put_quote(json_t *object, Quote quote) {
    if (!quote.text)
        return;
    json_t *source = json_add_object(object, "source");
    json_put_text(source, "text", quote.text);
    json_put_number(source, "from", quote.from);
    json_put_number(source, "to", quote.to);
}

json_t *document_nest(const NestResult *nest) {
    json_t *object = json_object();
    json_put_place(object, nest->loc);
    json_put_number(object, "end_line", nest->last_line ? nest->last_line : NAN);
    json_put_text(object, "function", nest->function);
    json_put_text(object, "code", nest->code);
    json_put_text(object, "arrays", nest->arrays);
    json_put_text(object, "sizes", nest->sizes);
    json_put(object, "sizes_assumed", json_boolean(nest->sizes_assumed));
    json_put_number(object, "iterations", nest->iterations);
    json_t *traffic = json_add_object(object, "traffic_bytes");
    VEC_EACH (level, nest->traffic)
        json_put_number(traffic, level->level, level->bytes);
    json_put_text(object, "verdict", nest->verdict);
    json_put_text(object, "held_by", nest->held_by);
    json_put_number(object, "expected_seconds", nest->expected_seconds);
    put_quote(object, nest->quote);
    return object;
}

static json_t *error_object(const SourceError *problem) {
    const Error *err = &problem->error;
    json_t *object = json_object();
    json_put_place(object, (SourceLoc){err->file[0] ? err->file : NULL, err->line, err->column});
    json_put_text(object, "message", err->message);
    json_put_text(object, "remedy", err->remedy[0] ? err->remedy : NULL);
    json_put_text(object, "details", problem->details);
    json_put(object, "fatal", json_boolean(problem->is_fatal));
    return object;
}

json_t *document_from_results(Arena *arena, const Results *results) {
    json_t *document = json_object();
    json_put_number(document, "schema", JSON_SCHEMA);
    if (results->target && !release_is_first(&results->release))
        release_put(document, &results->release);
    json_put(document, "target", results->target ? json_incref(results->target) : json_null());
    if (results->entry)
        json_put_profile(document, results->entry, &results->profile);
    json_put(document, "functions", results->functions ? json_incref(results->functions) : json_array());
    json_t *findings = json_add_array(document, "findings"), *nests = json_add_array(document, "nests");
    VEC_EACH (diagnostic, results->diagnostics) {
        json_t *object = json_finding(&diagnostic->finding);
        json_put_text(object, "code", diagnostic->code);
        put_quote(object, diagnostic->quote);
        if (diagnostic->state != BASELINE_NONE)
            json_put_text(object, "baseline", diagnostic->state == BASELINE_NEW ? "new" : "known");
        json_array_append_new(findings, object);
    }
    VEC_EACH (nest, results->nests)
        json_array_append_new(nests, document_nest(nest));
    json_t *errors = json_add_array(document, "errors");
    VEC_EACH (problem, results->errors)
        json_array_append_new(errors, error_object(problem));
    json_put_texts(document, "files", &results->files);
    if (results->builds.count)
        json_put_texts(document, "builds", &results->builds);
    if (results->skipped_by_name.count)
        json_put_texts(document, "skipped_by_name", &results->skipped_by_name);
    if (results->dropped_flags.count)
        json_put_texts(document, "dropped_flags", &results->dropped_flags);
    json_put_text(document, "directory", path_absolute(arena, "."));
    return document;
}

json_t *document_from_failure(Arena *arena, const char *path, const Error *err) {
    Results results = {0};
    VEC_PUSH(arena, results.files, path);
    VEC_PUSH(arena, results.errors, (SourceError){.error = *err, .is_fatal = true});
    return document_from_results(arena, &results);
}

static json_t *name_of(const FunctionReport *function) {
    json_t *object = json_object();
    json_put_text(object, "name", function->name);
    json_t *sizes = json_add_object(object, "sizes");
    VEC_EACH (size, function->sizes)
        json_put(sizes, size->name, json_null());
    return object;
}

json_t *document_from_run(Arena *arena, const Frontend *frontend, const Report *report, bool in_full,
                          const Error *also) {
    const SourceSet *sources = &frontend->sources;
    Results results = {.target = json_target_summary(report->target),
                       .release = release_current(arena),
                       .functions = json_array(),
                       .skipped_by_name = report->skipped_by_name};
    if (program_is_ranked(arena, frontend, report)) {
        results.entry = report->entry->name;
        results.profile = report->profile;
    }
    VEC_EACH (function, report->functions) {
        json_array_append_new(results.functions, in_full ? json_function(*function, &(View){0}) : name_of(*function));
        if ((*function)->build)
            strings_add_once(arena, &results.builds, wording_build(arena, (*function)->build));
        VEC_EACH (note, (*function)->cost.notes)
            if (note->code == NOTE_FLAG_DROPPED)
                strings_add_once(arena, &results.dropped_flags, note->message);
        VEC_EACH (loop, (*function)->loops)
            VEC_PUSH(arena, results.nests, nest_of(arena, sources, *function, *loop));
    }
    VEC_EACH (finding, report->findings)
        VEC_PUSH(arena, results.diagnostics,
                 (Diagnostic){.finding = *finding,
                              .quote = quote_of(arena, sources, finding->span),
                              .code = code_of(arena, sources, finding->loop)});
    VEC_EACH (unit, frontend->units)
        if (!(*unit)->is_support)
            VEC_PUSH(arena, results.files, (*unit)->path);
    VEC_EACH (problem, frontend->errors)
        VEC_PUSH(arena, results.errors, *problem);
    if (error_is_set(also))
        VEC_PUSH(arena, results.errors, (SourceError){.error = *also});
    json_t *document = document_from_results(arena, &results);
    results_release(&results);
    return document;
}
